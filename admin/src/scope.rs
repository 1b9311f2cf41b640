//! Which zones a command is about.

use demesne_client_lib::{Admin, EntityId, Error};

pub(crate) struct Scope {
    /// At least one, each with its zone's name if there are several.
    pub(crate) zones: Vec<(Option<String>, Admin)>,
    /// Those that it would be about if they ran.
    pub(crate) missing: Vec<String>,
}

impl Scope {
    /// The zone that is `named`, or else the subject's, or else all or the first.
    pub(crate) async fn of(
        admin: Admin,
        named: Option<String>,
        subject: Option<EntityId>,
        is_world_wide: bool,
    ) -> Result<Self, Error> {
        let only = |admin| Ok(Self { zones: vec![(None, admin)], missing: Vec::new() });
        if let Some(zone) = named {
            return only(admin.in_zone(&zone));
        } else if subject.is_none() && !is_world_wide {
            return only(admin);
        }
        let (running, missing): (Vec<_>, Vec<_>) =
            admin.zones().await?.zones.into_iter().partition(|it| it.running);
        if running.is_empty() || running.len() + missing.len() == 1 {
            return only(admin);
        }
        let missing = missing.into_iter().map(|it| it.zone).collect();
        let Some(id) = subject else {
            let zones = running
                .into_iter()
                .map(|it| (Some(it.zone.clone()), admin.in_zone(&it.zone)))
                .collect();
            return Ok(Self { zones, missing });
        };
        match admin.zone_of(id).await? {
            Some(zone) => only(admin.in_zone(&zone)),
            None => Ok(Self { zones: vec![(None, admin.in_zone(&running[0].zone))], missing }),
        }
    }

    pub(crate) fn first(&self) -> &Admin {
        &self.zones[0].1
    }
}
