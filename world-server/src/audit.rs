//! The audit log: one line of JSON for each change that an admin makes or is refused.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use demesne_persistence::Store;
use demesne_protocol::v1;
use serde_json::{Value as Json, json};
use tokio::sync::{mpsc, oneshot};
use tonic::{Request, Status};

use crate::limits;
use crate::realm::{Hosted, unreachable_store};

/// How long an answer waits for the shared log.
const SHARING: Duration = Duration::from_secs(2);
/// How much of the file one page looks through.
const PAGE_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub(crate) struct Audit {
    path: PathBuf,
    /// In a world with zones, where the lines of all servers go too.
    shared: Option<Store>,
    /// It holds one line for each call that is open, and those are bounded.
    lines: mpsc::UnboundedSender<(String, oneshot::Sender<()>)>,
}

/// Who makes an admin call.
#[derive(Clone)]
pub(crate) struct Operator {
    pub(crate) name: String,
    pub(crate) from: String,
    pub(crate) role: v1::Role,
}

/// A change that is under way. It is logged even if its caller hangs up.
pub(crate) struct Entry {
    audit: Audit,
    /// `None` once it has been logged.
    line: Option<Json>,
}

impl Audit {
    /// It must be called inside a tokio runtime.
    pub(crate) fn start(path: PathBuf, shared: Option<Store>) -> Self {
        let (lines, mut waiting) = mpsc::unbounded_channel::<(String, oneshot::Sender<()>)>();
        let (file, store) = (path.clone(), shared.clone());
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while waiting.recv_many(&mut batch, usize::MAX).await > 0 {
                let (text, callers): (String, Vec<_>) = batch.drain(..).unzip();
                let file = file.clone();
                if let Some(store) = &store {
                    let shared = tokio::time::timeout(
                        SHARING,
                        store.audit(text.lines().map(str::to_owned).collect()),
                    );
                    if !matches!(shared.await, Ok(Ok(()))) {
                        tracing::error!(
                            "cannot reach the shared audit log; these lines are only in this server's file"
                        );
                    }
                }
                // A full disk must not keep an admin from putting things right.
                let write = move || {
                    let lost = |error| tracing::error!(%error, lines = ?text, "cannot write the audit log");
                    append(&file, &text).unwrap_or_else(lost);
                };
                _ = tokio::task::spawn_blocking(write).await;
                drop(callers);
            }
        });
        Self { path, shared, lines }
    }

    pub(crate) fn begin<T>(&self, request: &Request<T>, action: &str, mut details: Json) -> Entry {
        if let Some(hosted) =
            request.extensions().get::<Arc<Hosted>>().filter(|it| !it.name.is_empty())
        {
            details["zone"] = (*hosted.name).into();
        }
        let operator = request.extensions().get::<Operator>();
        let (who, from) = operator.map_or(("unknown", ""), |it| (&it.name, &it.from));
        self.begin_as(who, from, action, details)
    }

    pub(crate) fn begin_as(&self, who: &str, from: &str, action: &str, details: Json) -> Entry {
        let line =
            json!({ "time": "", "who": who, "from": from, "action": action, "details": details });
        Entry { audit: self.clone(), line: Some(line) }
    }

    pub(crate) async fn read(&self, wanted: v1::AuditRequest) -> Result<v1::AuditResponse, Status> {
        if let Some(store) = &self.shared {
            let before = wanted.before.unwrap_or(u64::MAX);
            let lines = store
                .audited(before, limits::AUDIT_PAGE as u32)
                .await
                .map_err(unreachable_store)?;
            let (mut page, limit) = (v1::AuditResponse::default(), limit_of(&wanted));
            for (number, line) in &lines {
                if page.entries.len() < limit {
                    page.entries.extend(parse(line.as_bytes()).filter(|it| passes(it, &wanted)));
                    page.next_before = Some(*number).filter(|&it| it > 1);
                }
            }
            return Ok(page);
        }
        let path = self.path.clone();
        let read = tokio::task::spawn_blocking(move || read_page(&path, &wanted)).await;
        read.map_err(io::Error::other).flatten().map_err(|error| {
            Status::failed_precondition(format!("cannot read the audit log: {error}"))
        })
    }
}

impl Entry {
    /// Adds what is known only afterwards.
    pub(crate) fn note(&mut self, key: &str, value: impl Into<Json>) {
        if let Some(line) = &mut self.line {
            line["details"][key] = value.into();
        }
    }

    /// Logs how `work` ends, and returns that once the line is on disk.
    pub(crate) async fn around<T>(
        self,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let outcome = work.await;
        self.end(outcome.as_ref().err().map(Status::message)).await;
        outcome
    }

    pub(crate) async fn end(mut self, error: Option<&str>) {
        _ = self.send(error).await;
    }

    fn send(&mut self, error: Option<&str>) -> oneshot::Receiver<()> {
        let (written, on_disk) = oneshot::channel();
        let Some(mut line) = self.line.take() else { return on_disk };
        let cut = |text: &str| text[..text.floor_char_boundary(limits::AUDITED_BYTES)].to_owned();
        if let Some(details) = line["details"].as_object_mut() {
            details.retain(|_, value| !value.is_null());
            for value in details.values_mut() {
                let long = Some(value.to_string()).filter(|it| it.len() > limits::AUDITED_BYTES);
                long.into_iter().for_each(|text| *value = format!("{}…", cut(&text)).into());
            }
        }
        line["time"] = humantime::format_rfc3339_millis(SystemTime::now()).to_string().into();
        line["error"] = error.map(cut).into();
        _ = self.audit.lines.send((format!("{line}\n"), written));
        on_disk
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.send(Some("its caller hung up, so it may or may not have been done"));
    }
}

/// The file is opened for each write, so that it can be rotated by moving it.
fn append(path: &Path, text: &str) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    // A crash may have left half a line.
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    file.write_all([if last == *b"\n" { "" } else { "\n" }, text].concat().as_bytes())?;
    file.sync_data()
}

/// A page's cursor is the offset of its oldest line.
fn read_page(path: &Path, wanted: &v1::AuditRequest) -> io::Result<v1::AuditResponse> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Default::default()),
        file => file?,
    };
    let end = wanted.before.unwrap_or(u64::MAX).min(file.metadata()?.len());
    let (start, mut bytes) = (end.saturating_sub(PAGE_BYTES), Vec::new());
    file.seek(SeekFrom::Start(start))?;
    file.take(end - start).read_to_end(&mut bytes)?;

    let limit = limit_of(wanted);
    let (mut entries, mut cursor) = (Vec::new(), end);
    for line in bytes.split_inclusive(|&byte| byte == b'\n').rev() {
        let is_partial = start > 0 && cursor < end && cursor - line.len() as u64 == start;
        if is_partial || entries.len() == limit {
            break;
        }
        cursor -= line.len() as u64;
        entries.extend(parse(line).filter(|it| passes(it, wanted)));
    }
    Ok(v1::AuditResponse { entries, next_before: (cursor > 0 && cursor < end).then_some(cursor) })
}

fn limit_of(wanted: &v1::AuditRequest) -> usize {
    let most = limits::AUDIT_PAGE;
    Some(wanted.limit as usize).filter(|it| (1..most).contains(it)).unwrap_or(most)
}

fn passes(entry: &v1::AuditEntry, wanted: &v1::AuditRequest) -> bool {
    let is = |found: &str, wanted: &str| {
        wanted.is_empty() || found.to_lowercase() == wanted.trim().to_lowercase()
    };
    is(&entry.who, &wanted.who) && is(&entry.action, &wanted.action)
}

fn parse(line: &[u8]) -> Option<v1::AuditEntry> {
    let line: Json = serde_json::from_slice(line).ok()?;
    let text = |key| line.get(key)?.as_str().map(str::to_owned);
    Some(v1::AuditEntry {
        time: text("time")?,
        who: text("who")?,
        from: text("from")?,
        action: text("action")?,
        details: line.get("details")?.to_string(),
        error: text("error"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn pages_give_each_entry_once_past_a_torn_line_and_a_caller_that_hung_up() {
        let folder = tempfile::TempDir::new().unwrap();
        let path = folder.path().join("audit.jsonl");
        std::fs::write(&path, "{\"time\": \"torn").unwrap();
        let audit = Audit::start(path, None);
        let details = |number| json!({ "number": number, "long": "é".repeat(9000) });
        // Over a page's bytes in all.
        (0..400).for_each(|number| drop(audit.begin_as("Ada", "local", "set", details(number))));
        audit.begin_as("Bo", "local", "kick", json!({})).end(None).await;

        let mut request = v1::AuditRequest { who: "ADA".into(), ..Default::default() };
        let mut numbers = Vec::new();
        loop {
            let page = audit.read(request.clone()).await.unwrap();
            for entry in page.entries {
                assert!(entry.error.unwrap().contains("hung up"));
                numbers
                    .push(serde_json::from_str::<Json>(&entry.details).unwrap()["number"].clone());
            }
            request.before = page.next_before;
            if request.before.is_none() {
                break;
            }
        }
        assert_eq!(numbers, Vec::from_iter((0..400).rev().map(Json::from)));
    }
}
