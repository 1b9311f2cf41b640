//! What players are to call things.

use demesne_client_lib::Entity;

use crate::hud::one_line;

const MOST_LETTERS: usize = 40;

/// Its name, or else that of its type.
pub(crate) fn label(entity: &Entity) -> String {
    let name = entity.name().filter(|it| !it.trim().is_empty());
    name.map_or_else(|| words(entity.type_name()), |name| one_line(name, MOST_LETTERS))
}

/// `walking-stick` as `Walking stick`.
pub(crate) fn words(name: &str) -> String {
    let spaced = one_line(name, MOST_LETTERS).replace(['-', '_'], " ");
    let mut letters = spaced.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
