//! What can be done with a thing.

use demesne_protocol::v1;

use crate::Error;

/// One way in which an actor can use an entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Use {
    /// Its name.
    pub verb: String,
    /// How near the actor must be, in metres.
    pub reach: f32,
    /// Seconds until it takes effect. Meanwhile it is the actor's [`Task`](crate::Task).
    pub duration_s: f32,
    /// Seconds after that until the actor can use this verb again.
    pub cooldown_s: f32,
    /// The type of what the actor must wield.
    pub tool: Option<String>,
    /// The [`Error::Refused`] that it would get right now, for reach, a lock, a tool or a cooldown.
    /// With none it can be begun, though the verb's handler may still refuse it.
    pub refusal: Option<Error>,
}

impl From<v1::Use> for Use {
    fn from(terms: v1::Use) -> Self {
        let v1::Use { verb, reach, duration_s, cooldown_s, tool, refusal } = terms;
        Self { verb, reach, duration_s, cooldown_s, tool, refusal: refusal.map(Error::from) }
    }
}
