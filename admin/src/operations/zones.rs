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

pub(super) fn list(v1::ListZonesResponse { zones, servers }: &v1::ListZonesResponse) -> Report {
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
    let server = |it: &v1::ServerStatus| json!({ "address": it.address, "draining": it.draining, "this": it.this });
    let json = json!({ "zones": Vec::from_iter(zones.iter().map(zone)), "servers": Vec::from_iter(servers.iter().map(server)) });

    let zone_rows = zones.iter().map(|it| {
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
    let server_rows = servers.iter().map(|it| {
        let owned = zones.iter().filter(|zone| zone.server.as_ref() == Some(&it.address));
        [
            it.address.clone(),
            if it.draining { "draining" } else { "serving" }.to_owned(),
            owned.count().to_string(),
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
    Report::new(
        json,
        format!(
            "{}\n\n{}",
            headed(headings, zone_rows),
            headed(["SERVER", "STATE", "ZONES"], server_rows)
        ),
    )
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

pub(super) async fn send(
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
