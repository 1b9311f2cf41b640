//! A world's zones and servers. Any server takes these calls, and those about any zone.

use demesne_protocol::v1;

use super::Admin;
use crate::{EntityId, Error, Vec3, wire};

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

    /// The zone that an entity is in, of those that run.
    pub async fn zone_of(&self, id: EntityId) -> Result<Option<String>, Error> {
        for zone in self.zones().await?.zones.into_iter().filter(|it| it.running) {
            if !self.in_zone(&zone.zone).outlines(&[id]).await?.is_empty() {
                return Ok(Some(zone.zone));
            }
        }
        Ok(None)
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
