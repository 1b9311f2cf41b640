//! A world's zones and servers. Any server takes these calls, and those about any zone.

use std::collections::BTreeMap;

use demesne_protocol::v1;

use super::{Admin, Filter};
use crate::{Description, EntityId, Error, Vec3, wire};

impl Admin {
    /// An admin whose calls are about this zone, and not the first. A wrong name shows at the first call.
    #[must_use]
    pub fn in_zone(&self, zone: &str) -> Self {
        let mut bearer = self.bearer.clone();
        bearer.zone = zone.trim().escape_default().to_string().parse().ok();
        Self::over(bearer, self.connection.clone())
    }

    /// The zones with their owners and load, and the servers. A world that declares none is one zone.
    pub async fn zones(&self) -> Result<v1::ListZonesResponse, Error> {
        Ok(self.operations().list_zones(v1::ListZonesRequest {}).await?.into_inner())
    }

    /// The zone that an entity is in, of those that run. One that is crossing is not missed.
    pub async fn zone_of(&self, id: EntityId) -> Result<Option<String>, Error> {
        for zone in self.there_and_back().await? {
            if !self.in_zone(&zone).outlines(&[id]).await?.is_empty() {
                return Ok(Some(zone));
            }
        }
        Ok(None)
    }

    /// As [`find`](Self::find) in every zone that runs, or with a `limit` as
    /// [`find_first`](Self::find_first). An entity that crosses meanwhile is found once.
    pub async fn find_everywhere(
        &self,
        filter: Filter,
        limit: Option<u32>,
    ) -> Result<Vec<Description>, Error> {
        let mut found = BTreeMap::new();
        for zone in self.there_and_back().await? {
            let (admin, filter) = (self.in_zone(&zone), filter.clone());
            let part = match limit {
                Some(limit) => admin.find_first(filter, limit).await?,
                None => admin.find(filter).await?,
            };
            found.extend(part.into_iter().map(|it| (it.id, it)));
        }
        Ok(found.into_values().take(limit.map_or(usize::MAX, |it| it as usize)).collect())
    }

    /// The zones that run, in an order that asks each both before and after every other. So whenever
    /// a traveller crosses, its old zone is asked before that or its new one after.
    async fn there_and_back(&self) -> Result<Vec<String>, Error> {
        let running = self.zones().await?.zones.into_iter().filter(|it| it.running);
        let there = Vec::from_iter(running.map(|it| it.zone));
        Ok(there.iter().chain(there.iter().rev().skip(1)).cloned().collect())
    }

    /// Has a server start to give its zones to the others, and returns its address. `None` is the
    /// one that this is connected to.
    pub async fn drain(&self, server: Option<&str>) -> Result<String, Error> {
        self.set_draining(server, true).await
    }

    /// Lets a server that was drained have zones again.
    pub async fn undrain(&self, server: Option<&str>) -> Result<String, Error> {
        self.set_draining(server, false).await
    }

    /// Sends an entity with all inside it to `pos` in another zone, or else to a spawn point there.
    /// It returns once that is on its way.
    pub async fn travel(&self, id: EntityId, zone: &str, pos: Option<Vec3>) -> Result<(), Error> {
        let request =
            v1::TravelRequest { id: id.0, zone: zone.to_owned(), pos: pos.map(wire::write_vec3) };
        self.operations().travel(request).await?;
        Ok(())
    }

    async fn set_draining(&self, server: Option<&str>, is_draining: bool) -> Result<String, Error> {
        let request = v1::DrainRequest { server: server.map(str::to_owned), undo: !is_draining };
        Ok(self.operations().drain(request).await?.into_inner().server)
    }
}
