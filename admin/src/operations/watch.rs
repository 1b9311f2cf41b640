//! `world-admin watch`.

use std::io::{self, ErrorKind, Write};
use std::time::{Duration, Instant};

use demesne_client_lib::{Admin, protocol::v1};
use serde_json::json;

use crate::cli::Watch;
use crate::text;

const GAP: Duration = Duration::from_millis(100);

pub(crate) async fn run(admin: &Admin, watch: Watch, as_json: bool) -> anyhow::Result<()> {
    let (start, mut left) = (Instant::now(), watch.count.unwrap_or(u64::MAX));
    let mut request = v1::TailRequest {
        after: None,
        kinds: watch.kind,
        entity: watch.entity.map(|id| id.0),
        failed: watch.failed,
        text: watch.text.unwrap_or_default(),
    };
    loop {
        let answer = admin.tail(request.clone()).await?;
        if request.after.replace(answer.cursor).is_none() {
            _ = writeln!(io::stderr(), "Watching. Ctrl-C stops it.");
        }
        for happening in answer.happenings {
            match writeln!(io::stdout(), "{}", spell(happening, as_json)) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
                written => written?,
            }
            left -= 1;
            if left == 0 {
                return Ok(());
            }
        }
        if answer.missed > 0 {
            _ = writeln!(io::stderr(), "{} came too fast to be kept", answer.missed);
        }
        if watch.time.is_some_and(|time| start.elapsed() >= time) {
            return Ok(());
        }
        tokio::time::sleep(GAP).await;
    }
}

fn spell(happening: v1::Happening, as_json: bool) -> String {
    let v1::Happening { tick, kind, actor, target, target_type, details, error, depth } = happening;
    if as_json {
        let (actor, target) = (actor.map(|id| id.to_string()), target.to_string());
        let json = json!({
            "tick": tick, "kind": kind, "actor": actor, "target": target, "type": target_type,
            "details": details, "error": error, "depth": depth,
        });
        return json.to_string();
    }
    let kind = "  ".repeat(depth.min(8) as usize) + &kind;
    let actor = actor.map(|id| format!("{id} -> ")).unwrap_or_default();
    let error = error.map(|error| format!("  FAILED: {error}")).unwrap_or_default();
    let line = format!("{tick:>8}  {kind:<10} {actor}{target} {target_type}  {details}{error}");
    text::message(line.trim_end())
}
