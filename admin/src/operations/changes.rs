//! `world-admin reload`, `rename` and `apply`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use demesne_client_lib::{Admin, Value, protocol::v1};
use serde_json::{Value as Json, json};

use super::{Report, counted};
use crate::cli::Named;
use crate::{props, text};

/// What fits in one message to the server.
const FILE_BYTES: u64 = 4_000_000;

pub(super) fn rename(
    what: Named,
    old_name: String,
    new_name: String,
    on_type: Option<String>,
) -> anyhow::Result<v1::Rename> {
    let property = what == Named::Property;
    ensure!(property || on_type.is_none(), "--type goes with `rename property`");
    Ok(v1::Rename { property, old_name, new_name, on_type })
}

pub(super) async fn reload(
    admin: &Admin,
    rename: Option<v1::Rename>,
    dry_run: bool,
) -> anyhow::Result<Report> {
    let is_renaming = rename.is_some();
    let done = admin.reload(v1::ReloadRequest { dry_run, rename }).await?;
    let entities = |count| counted(count, "entity", "entities");
    let value = |value: &Option<Value>| value.as_ref().map_or(Json::Null, props::to_json);
    let mut lines = Vec::new();
    let changes = Json::from_iter(done.changes.iter().map(|it| {
        lines.push(format!("{:<8} {}", word(it.difference()), it.part));
        json!({ "part": it.part, "change": word(it.difference()) })
    }));
    let types = Json::from_iter(done.types.iter().map(|it| {
        let change = word(it.difference());
        lines.push(format!("{change:<8} the type {:?}, with {}", it.name, entities(it.instances)));
        let defaults = Json::from_iter(it.defaults.iter().map(|it| {
            let (old, new) = (value(&it.old_value), value(&it.new_value));
            let [was, is] = [&old, &new].map(|it| text::cell(&it.to_string()));
            lines.push(format!("{:<10} {}: {was} -> {is}, for {}", "", it.name, it.reaches));
            json!({ "name": it.name, "old": old, "new": new, "reaches": it.reaches })
        }));
        json!({ "name": it.name, "change": change, "instances": it.instances, "defaults": defaults })
    }));
    lines.extend(is_renaming.then(|| format!("migrated {}", entities(done.migrated))));
    lines.extend((done.revived > 0).then(|| format!("revived  {}", entities(done.revived))));
    lines.extend((done.made_inert > 0).then(|| {
        format!(
            "inert    {}, whose type has gone, or something that they name",
            entities(done.made_inert)
        )
    }));
    let json = json!({
        "applied": done.applied, "changes": changes, "types": types, "migrated": done.migrated,
        "made_inert": done.made_inert, "revived": done.revived,
    });
    Ok(report(json, lines, &done.problems, dry_run, "the old rules go on"))
}

pub(super) async fn apply(admin: &Admin, path: &Path, dry_run: bool) -> anyhow::Result<Report> {
    let mut file = Vec::new();
    let read = File::open(path).and_then(|it| it.take(FILE_BYTES + 1).read_to_end(&mut file));
    let length = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(length as u64 <= FILE_BYTES, "{} is over 4 MB; split it into groups", path.display());
    let file_name = path.display().to_string();
    let done = admin.apply(v1::ApplyRequest { file_name, file, dry_run }).await?;
    let mut lines = Vec::new();
    let changes = Json::from_iter(done.changes.iter().map(|it| {
        let (change, id) = (word(it.difference()), it.entity.map(|id| id.to_string()));
        let entity = id.as_ref().map(|id| format!(" (entity {id})")).unwrap_or_default();
        let fields =
            if it.fields.is_empty() { "".into() } else { format!(": {}", it.fields.join(", ")) };
        lines.push(format!("{change:<8} {}{entity}{fields}", it.key));
        json!({ "key": it.key, "change": change, "id": id, "fields": it.fields })
    }));
    let json = json!({
        "applied": done.applied, "group": done.group, "changes": changes, "unchanged": done.unchanged,
    });
    Ok(report(json, lines, &done.problems, dry_run, "nothing was placed"))
}

fn report(
    mut json: Json,
    lines: Vec<String>,
    problems: &[v1::Problem],
    dry_run: bool,
    consequence: &str,
) -> Report {
    let mut remarks = Vec::new();
    json["problems"] = Json::from_iter(problems.iter().map(|problem| {
        let v1::Problem { warning, file, line, column, message, help } = problem;
        let severity = if *warning { "warning" } else { "error" };
        remarks.push(text::message(&format!("{file}:{line}:{column}: {severity}: {message}")));
        remarks.extend(help.iter().map(|help| format!("  help: {}", text::message(help))));
        json!({
            "severity": severity, "file": file, "line": line, "column": column,
            "message": message, "help": help,
        })
    }));
    let errors = problems.iter().filter(|problem| !problem.warning).count() as u64;
    if errors > 0 {
        remarks
            .push(format!("error: {}, so {consequence}", counted(errors, "mistake", "mistakes")));
    }
    let list = String::from_iter(lines.iter().map(|line| text::message(line) + "\n"));
    let text = match (lines.is_empty(), dry_run) {
        _ if errors > 0 => String::new(),
        (true, _) => "Nothing differs.".to_owned(),
        (false, true) => format!("{list}\nThat was a dry run: nothing has changed."),
        (false, false) => format!("{list}\nDone."),
    };
    Report { json, text, remarks, has_failed: errors > 0 }
}

fn word(difference: v1::Difference) -> String {
    difference.as_str_name().trim_start_matches("DIFFERENCE_").to_lowercase()
}
