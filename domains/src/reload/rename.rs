//! Migrates entities and queued ops to the new name of a type or a property.

use serde::{Deserialize, Serialize};

use crate::props::{Name, Props, check_name, known};
use crate::rules::WORLD;
use crate::{Entity, EntityType, Error, NewEntity, Op, Patch, Rules, State, Verb};

/// A new name, which the rules of a [`Reload`](crate::Reload) have already.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rename {
    /// Entities of exactly the type `old`, inert or not, become of the type `new`.
    Type {
        /// The name that goes.
        old: String,
        /// The name that comes.
        new: String,
    },
    /// Entities that have their own value for `old` have it for `new` instead.
    Property {
        /// The name that goes.
        old: String,
        /// The name that comes.
        new: String,
        /// Only those of this type, or of one that extends it.
        on: Option<String>,
    },
}

impl Rename {
    pub(super) fn check(&self, rules: &Rules) -> Result<(), Error> {
        let (Self::Type { old, new } | Self::Property { old, new, .. }) = self;
        if old == new {
            return Err(Error::invalid("the old name and the new are the same"));
        }
        match self {
            Self::Type { .. } if [old, new].iter().any(|it| it.eq_ignore_ascii_case(WORLD)) => {
                Err(Error::invalid("the root's type cannot be renamed"))
            }
            Self::Type { .. } => {
                let hint = "first rename it in the world folder's types";
                check_name("type", old)?;
                rules.entity_type(new).map(drop).map_err(|error| error.with_hint(hint))
            }
            Self::Property { on, .. } => {
                for name in [old, new] {
                    known::check_writable(name)?;
                    if known::is_motion(name) {
                        return Err(Error::invalid("it is a part of motion").about_property(name));
                    }
                }
                on.iter().try_for_each(|on| rules.entity_type(on).map(drop))
            }
        }
    }

    /// The entity's type and own properties afterwards, if they change.
    pub(crate) fn migrate(
        &self,
        entity: Entity<'_>,
        rules: &Rules,
    ) -> Result<Option<(Name, Props)>, Error> {
        let (entity_type, props) = (entity.entity_type(), entity.stored());
        match self {
            Self::Type { old, new } if is_named(entity_type.name(), old) => {
                Ok(Some((rules.entity_type(new)?.name.clone(), props.clone())))
            }
            Self::Property { old, new, .. } if self.concerns(entity_type) => {
                let Some(value) = props.get(old) else { return Ok(None) };
                let blame = |mut error: Error| {
                    error.message = format!("entity {}: {}", entity.id(), error.message);
                    error
                };
                if props.get(new).is_some() {
                    let error = Error::conflict(format!("it has both {old:?} and {new:?}"));
                    return Err(blame(error.with_hint("remove one of them")));
                }
                let value = known::check(&rules.catalogue, new, value.clone()).map_err(blame)?;
                let props = props.with([(old[..].into(), None), (new[..].into(), Some(value))]);
                props.check_size().map_err(blame)?;
                Ok(Some((entity_type.name.clone(), props)))
            }
            _ => Ok(None),
        }
    }

    /// A queued op afterwards, if it changes.
    pub(crate) fn migrate_op(&self, op: &Op, world: &State) -> Option<Op> {
        let mut migrated = matches!(op.verb, Verb::Create(_) | Verb::Set(_)).then(|| op.clone())?;
        match &mut migrated.verb {
            Verb::Create(entity) => self.migrate_new(entity, world.rules()),
            Verb::Set(patch) => self.migrate_patch(patch, world.entity(op.to).ok()?.entity_type()),
            _ => {}
        }
        (migrated != *op).then_some(migrated)
    }

    fn migrate_new(&self, entity: &mut NewEntity, rules: &Rules) {
        match (self, rules.find_type(&entity.type_name)) {
            (Self::Type { old, new }, _) if is_named(&entity.type_name, old) => {
                entity.type_name.clone_from(new);
            }
            (_, Some(known)) => self.migrate_patch(&mut entity.props, known),
            _ => {}
        }
        entity.contents.iter_mut().for_each(|inner| self.migrate_new(inner, rules));
    }

    fn migrate_patch(&self, patch: &mut Patch, entity_type: &EntityType) {
        if let Self::Property { old, new, .. } = self
            && self.concerns(entity_type)
            && let Some(value) = patch.remove(old)
        {
            patch.entry(new.clone()).or_insert(value);
        }
    }

    fn concerns(&self, entity_type: &EntityType) -> bool {
        !matches!(self, Self::Property { on: Some(on), .. } if !entity_type.is_a(on))
    }
}

fn is_named(name: &str, wanted: &str) -> bool {
    name.eq_ignore_ascii_case(wanted)
        || !wanted.is_ascii() && name.to_lowercase() == wanted.to_lowercase()
}
