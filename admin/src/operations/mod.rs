//! Carrying out the commands for a live world, and spelling what they answer.

mod changes;
mod tree;
pub(crate) mod watch;
mod zones;

use demesne_client_lib::{Admin, protocol::v1};
use serde_json::{Value as Json, json};

use crate::cli::Operation;
use crate::props;
use crate::scope::Scope;
use crate::tables::{fields, headed};

/// An answer in both its forms.
#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) json: Json,
    /// Safe for a terminal, as are the remarks.
    pub(crate) text: String,
    /// For stderr.
    pub(crate) remarks: Vec<String>,
    pub(crate) has_failed: bool,
}

impl Report {
    fn new(json: Json, text: String) -> Self {
        Self { json, text, remarks: Vec::new(), has_failed: false }
    }
}

pub(crate) async fn run(scope: &Scope, operation: Operation) -> anyhow::Result<Report> {
    let admin = scope.first();
    Ok(match operation {
        Operation::Tree { id, depth, limit, after } => {
            tree::read(admin, id, depth, limit, after).await?
        }
        Operation::Types => types(&admin.types().await?),
        Operation::Players => players(scope).await?,
        Operation::Zones => zones::list(&admin.zones().await?.zones),
        Operation::Servers => zones::servers(&admin.zones().await?),
        Operation::Drain { address, undo } => zones::drain(admin, address.as_deref(), undo).await?,
        Operation::Travel { id, to, pos } => zones::travel(admin, id, &to, pos).await?,
        Operation::Announce { text } => {
            let mut told = 0;
            for (_, admin) in &scope.zones {
                told += admin.announce(&text).await?;
            }
            Report::new(
                json!({ "players": told }),
                format!("Told {}.", counted(told, "player", "players")),
            )
        }
        Operation::Metrics { seconds } => metrics(admin.history().await?, seconds as usize),
        Operation::Audit { limit, who, action } => {
            let (who, action) = (who.unwrap_or_default(), action.unwrap_or_default());
            audit(admin, v1::AuditRequest { before: None, limit, who, action }).await?
        }
        Operation::Reload(how) => changes::reload(admin, None, how.dry_run).await?,
        Operation::Rename { what, old, new, on, dry_run } => {
            changes::reload(admin, Some(changes::rename(what, old, new, on)?), dry_run.dry_run)
                .await?
        }
        Operation::Apply { file, dry_run } => changes::apply(admin, &file, dry_run.dry_run).await?,
    })
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn types(types: &[v1::TypeOutline]) -> Report {
    let json = |it: &v1::TypeOutline| json!({ "name": it.name, "extends": it.extends, "props": props::map_to_json(&it.props) });
    let rows = types.iter().map(|it| [it.name.clone(), it.extends.join(", ")]);
    Report::new(types.iter().map(json).collect(), headed(["NAME", "EXTENDS"], rows))
}

async fn players(scope: &Scope) -> anyhow::Result<Report> {
    let (mut rows, mut json) = (Vec::new(), Vec::new());
    for (zone, admin) in &scope.zones {
        for v1::PlayingCharacter { character, account } in admin.players().await? {
            let character = character.unwrap_or_default();
            let (id, name) = (character.id.to_string(), character.name.unwrap_or_default());
            let mut player = json!({ "id": id, "account": account, "name": name });
            zone.iter().for_each(|zone| player["zone"] = json!(zone));
            json.push(player);
            rows.push([id, account, name, zone.clone().unwrap_or_default()]);
        }
    }
    let text = match scope.zones[0].0 {
        _ if rows.is_empty() => "Nobody is playing.".to_owned(),
        Some(_) => headed(["ID", "ACCOUNT", "NAME", "ZONE"], rows.into_iter()),
        None => headed(
            ["ID", "ACCOUNT", "NAME"],
            rows.into_iter().map(|[id, account, name, _]| [id, account, name]),
        ),
    };
    Ok(Report::new(json.into(), text))
}

fn metrics(history: v1::HistoryResponse, seconds: usize) -> Report {
    let samples = &history.samples[history.samples.len().saturating_sub(seconds)..];
    let json = |sample: &v1::Sample| {
        let phases = history.phases.iter().cloned().zip(sample.phase_ms.iter().copied());
        json!({
            "time_ms": sample.time_ms,
            "ticks": sample.ticks,
            "phase_ms": Json::from_iter(phases),
            "longest_tick_ms": sample.longest_tick_ms,
            "clients": sample.clients,
            "entities": sample.entities,
            "sent_bytes_per_s": sample.sent_bytes_per_s,
            "store_lag_ms": sample.store_lag_ms,
            "commits_per_s": sample.commits_per_s,
            "written_bytes_per_s": sample.written_bytes_per_s,
        })
    };
    let sum = |read: &dyn Fn(&v1::Sample) -> f32| samples.iter().map(read).sum::<f32>().max(0.0);
    let most = |read: fn(&v1::Sample) -> f32| samples.iter().map(read).fold(0.0, f32::max);
    let (ticks, count) = (sum(&|it| it.ticks as f32), samples.len().max(1) as f32);
    let phases = history.phases.iter().enumerate().map(|(at, name)| {
        let spent = sum(&|it| it.phase_ms.get(at).unwrap_or(&0.0) * it.ticks as f32);
        [name.clone(), format!("{:.3}", spent / ticks.max(1.0))]
    });
    let head = fields([
        ("seconds", samples.len().to_string()),
        ("ticks", ticks.to_string()),
        ("longest tick", format!("{:.3} ms", most(|it| it.longest_tick_ms))),
        ("most clients", most(|it| it.clients as f32).to_string()),
        ("bandwidth", format!("{:.1} KiB/s", sum(&|it| it.sent_bytes_per_s) / count / 1024.0)),
        ("longest store lag", format!("{:.0} ms", most(|it| it.store_lag_ms))),
    ]);
    let text = format!("{head}\n\n{}", headed(["PHASE", "MS A TICK"], phases));
    Report::new(samples.iter().map(json).collect(), text)
}

async fn audit(admin: &Admin, mut request: v1::AuditRequest) -> anyhow::Result<Report> {
    let mut entries = Vec::new();
    loop {
        let page = admin.audit(request.clone()).await?;
        request.limit = request.limit.saturating_sub(page.entries.len() as u32);
        request.before = page.next_before;
        entries.extend(page.entries);
        if request.limit == 0 || request.before.is_none() {
            break;
        }
    }
    entries.reverse();
    let json = entries.iter().map(|v1::AuditEntry { time, who, from, action, details, error }| {
        let details: Json = serde_json::from_str(details).unwrap_or_default();
        json!({ "time": time, "who": who, "from": from, "action": action, "details": details, "error": error })
    });
    let rows = entries.iter().cloned().map(|it| {
        let refusal = it.error.map(|error| format!("refused: {error} "));
        [it.time, it.who, it.from, it.action, refusal.unwrap_or_default() + &it.details]
    });
    Ok(match entries.is_empty() {
        true => Report::new(json.collect(), "No entries.".to_owned()),
        false => {
            Report::new(json.collect(), headed(["WHEN", "WHO", "FROM", "WHAT", "DETAILS"], rows))
        }
    })
}
