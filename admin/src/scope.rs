//! Which zones a command is about.

use demesne_client_lib::{Admin, Code, EntityId, Error};

pub(crate) struct Scope {
    /// At least one, each with its zone's name if there are several.
    pub(crate) zones: Vec<(Option<String>, Admin)>,
    /// Those that it would be about if they ran.
    pub(crate) missing: Vec<String>,
    /// Whether the subject had to be looked for, and was found.
    was_found: bool,
}

impl Scope {
    /// The zone that is `named`, or else the subject's, or else all or the first.
    pub(crate) async fn of(
        admin: Admin,
        named: Option<String>,
        subject: Option<EntityId>,
        is_world_wide: bool,
    ) -> Result<Self, Error> {
        let only =
            |admin| Self { zones: vec![(None, admin)], missing: Vec::new(), was_found: false };
        if let Some(zone) = named {
            return Ok(only(admin.in_zone(&zone)));
        } else if subject.is_none() && !is_world_wide {
            return Ok(only(admin));
        }
        let (running, missing): (Vec<_>, Vec<_>) =
            admin.zones().await?.zones.into_iter().partition(|it| it.running);
        if running.is_empty() || running.len() + missing.len() == 1 {
            return Ok(only(admin));
        }
        let missing = missing.into_iter().map(|it| it.zone).collect();
        let Some(id) = subject else {
            let zones = running
                .into_iter()
                .map(|it| (Some(it.zone.clone()), admin.in_zone(&it.zone)))
                .collect();
            return Ok(Self { zones, missing, was_found: false });
        };
        Ok(match admin.zone_of(id).await? {
            Some(zone) => Self { was_found: true, ..only(admin.in_zone(&zone)) },
            None => Self { missing, ..only(admin.in_zone(&running[0].zone)) },
        })
    }

    /// Whether the command may have failed only because its subject crossed after it was found.
    pub(crate) fn may_have_lost_its_subject(&self, error: &anyhow::Error) -> bool {
        self.was_found && error.downcast_ref().and_then(Error::code) == Some(Code::NotFound)
    }

    pub(crate) fn is_world_wide(&self) -> bool {
        self.zones[0].0.is_some()
    }

    pub(crate) fn first(&self) -> &Admin {
        &self.zones[0].1
    }
}
