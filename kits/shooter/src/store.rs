//! The ruleset's records, and other small ways to write.

use demesne_domains::{Context, EntityId, Error, Op, Record, State, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::names::NAME;

/// What it keeps about an entity, each under `KIND/ID`.
pub(crate) const BRAIN: &str = "brain";
pub(crate) const INTENTS: &str = "intents";
pub(crate) const IMPACT: &str = "impact";
pub(crate) const ROUND: &str = "round";
pub(crate) const BOARD: &str = "board";

pub(crate) fn load<T: DeserializeOwned>(state: &State, kind: &str, id: EntityId) -> Option<T> {
    state.record(NAME, &format!("{kind}/{id}"))?.decode().ok()
}

pub(crate) fn save(
    context: &mut Context<'_>,
    kind: &str,
    id: EntityId,
    value: &impl Serialize,
) -> Result<(), Error> {
    context.put_record(&format!("{kind}/{id}"), Record::encode(1, value)?)
}

pub(crate) fn forget(context: &mut Context<'_>, kind: &str, id: EntityId) {
    context.remove_record(&format!("{kind}/{id}"));
}

/// The entities that have a record of this kind, in order of id.
pub(crate) fn having(state: &State, kind: &str) -> Vec<EntityId> {
    let keys = state.records(NAME, &format!("{kind}/")).map(|it| &it.0[kind.len() + 1..]);
    let mut ids = Vec::from_iter(keys.filter_map(|it| it.parse().ok().map(EntityId)));
    ids.sort_unstable();
    ids
}

pub(crate) fn set<const N: usize>(
    context: &mut Context<'_>,
    id: EntityId,
    props: [(&str, Value); N],
) -> Result<(), Error> {
    context
        .apply(Op::patch(id, props.map(|(name, value)| (name.to_owned(), value)).into()))
        .map(drop)
}

/// Does `work` for each, so that one that fails holds up no other. Its error becomes an event.
pub(crate) fn each(
    context: &mut Context<'_>,
    ids: impl IntoIterator<Item = EntityId>,
    mut work: impl FnMut(&mut Context<'_>, EntityId) -> Result<(), Error>,
) {
    for id in ids {
        if context.entity(id).is_ok()
            && let Err(error) = context.attempt(|context| work(context, id))
        {
            context.emit("shooter-failed", id, error.to_string());
        }
    }
}
