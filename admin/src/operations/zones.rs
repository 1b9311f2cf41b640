//! The commands about zones and servers.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use demesne_client_lib::{Admin, EntityId, Vec3, protocol::v1};
use serde_json::json;

use super::Report;
use crate::tables::headed;
use crate::text;

const POLL: Duration = Duration::from_millis(100);
/// A large zone takes a while to be saved and opened.
const DRAIN_PATIENCE: Duration = Duration::from_secs(300);
/// Longer than a zone waits before it recalls a traveller.
const TRAVEL_PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn list(zones: &[v1::ZoneStatus]) -> Report {
    let zone = |it: &v1::ZoneStatus| {
        json!({
            "zone": it.zone,
            "server": it.server,
            "fence": it.fence,
            "running": it.running,
            "entities": it.entities,
            "clients": it.clients,
            "tick_ms": it.tick_ms,
            "commits_per_s": it.commits_per_s,
            "written_bytes_per_s": it.written_bytes_per_s,
        })
    };
    let rows = zones.iter().map(|it| {
        [
            it.zone.clone(),
            if it.running { "running" } else { "down" }.to_owned(),
            it.server.clone().unwrap_or_else(|| "-".to_owned()),
            it.fence.to_string(),
            it.entities.to_string(),
            it.clients.to_string(),
            format!("{:.2}", it.tick_ms),
            format!("{:.1}", it.commits_per_s),
            format!("{:.1}", it.written_bytes_per_s / 1024.0),
        ]
    });

    let headings = [
        "ZONE",
        "STATE",
        "SERVER",
        "FENCE",
        "ENTITIES",
        "CLIENTS",
        "TICK MS",
        "COMMITS/S",
        "KIB/S",
    ];
    Report::new(zones.iter().map(zone).collect(), headed(headings, rows))
}

pub(super) fn servers(v1::ListZonesResponse { zones, servers }: &v1::ListZonesResponse) -> Report {
    let zones_of = |server: &v1::ServerStatus| {
        let owned = zones.iter().filter(|it| it.server.as_ref() == Some(&server.address));
        Vec::from_iter(owned.map(|it| it.zone.as_str()))
    };
    let json = servers.iter().map(|it| {
        json!({ "server": it.address, "draining": it.draining, "this": it.this, "zones": zones_of(it) })
    });
    let rows = servers.iter().map(|it| {
        let state = if it.draining { "draining" } else { "serving" };
        [it.address.clone(), state.to_owned(), zones_of(it).join(", ")]
    });
    Report::new(json.collect(), headed(["SERVER", "STATE", "ZONES"], rows))
}

pub(super) async fn drain(admin: &Admin, address: Option<&str>, undo: bool) -> Result<Report> {
    let server = if undo { admin.undrain(address).await? } else { admin.drain(address).await? };
    let (shown, json) = (text::message(&server), json!({ "server": server, "draining": !undo }));
    if undo {
        return Ok(Report::new(json, format!("{shown} takes zones again.")));
    }
    let deadline = Instant::now() + DRAIN_PATIENCE;
    loop {
        let zones = admin.zones().await?.zones;
        match zones.iter().find(|it| !it.running || it.server.as_ref() == Some(&server)) {
            None => {
                return Ok(Report::new(json, format!("{shown} has no zones, and can be stopped.")));
            }
            Some(zone) if Instant::now() > deadline => {
                bail!(
                    "the zone {:?} runs on no other server yet; see their logs, and `world-admin zones`",
                    zone.zone
                )
            }
            Some(_) => tokio::time::sleep(POLL).await,
        }
    }
}

pub(super) async fn travel(
    admin: &Admin,
    id: EntityId,
    zone: &str,
    pos: Option<Vec3>,
) -> Result<Report> {
    admin.travel(id, zone, pos).await?;
    let (deadline, there) = (Instant::now() + TRAVEL_PATIENCE, admin.in_zone(zone));
    while there.outlines(&[id]).await.unwrap_or_default().is_empty() {
        if Instant::now() > deadline {
            bail!(
                "entity {id} has not arrived; if it was turned back, `world-admin watch --kind event` shows why"
            );
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(Report::new(
        json!({ "id": id.to_string(), "zone": zone }),
        format!("Entity {id} is in {}.", text::message(zone)),
    ))
}
