//! Answers as tables, for a person to read.

use comfy_table::{Table, presets};
use demesne_client_lib::{
    Description, Surface, Use, Value,
    admin::{Explanation, RayHit, WorldStatus},
};

use crate::{
    accounts,
    commands::{self, Answer},
    props, text,
};

pub(crate) fn render(answer: &Answer) -> String {
    match answer {
        Answer::Report(report) => report.text.clone(),
        Answer::Status(world) => status(world),
        Answer::Entity(one) => entity(one),
        Answer::Entities(all) => entities(all),
        Answer::Ids(ids) => table(ids.iter().map(|id| [id.to_string()])),
        Answer::Backup { tick } => format!("Backed up tick {tick}."),
        Answer::Account(one) => headed(accounts::HEADINGS, std::iter::once(accounts::row(one))),
        Answer::Accounts(all) if all.is_empty() => "No accounts.".to_owned(),
        Answer::Accounts(all) => headed(accounts::HEADINGS, all.iter().map(accounts::row)),
        Answer::Loaded(loaded) => fields(loaded.rows()),
        Answer::Deleted(id) => format!("Deleted entity {id}."),
        Answer::Why(explanation) => why(explanation),
        Answer::Ground(triangle) => ground(triangle),
        Answer::Uses(all) => uses(all),
        Answer::Ray(hit) => hit.as_ref().map_or_else(|| "The ray meets nothing.".to_owned(), ray),
        Answer::Nearest(None) => "No entity.".to_owned(),
        Answer::Nearest(Some(found)) => fields([
            ("entity", found.entity.to_string()),
            ("distance", format!("{} m", decimal(found.distance))),
        ]),
    }
}

fn status(status: &WorldStatus) -> String {
    let (p50, p99) = (status.tick_ms_p50, status.tick_ms_p99);
    let backlog = indicatif::BinaryBytes(status.store.backlog_bytes);
    let digest = status.digest.map(|digest| ("digest", format!("{digest:016x}")));
    let rows = [
        ("world", status.world.clone()),
        ("state", if status.paused { "paused" } else { "running" }.to_owned()),
        ("tick", status.tick.to_string()),
        ("tick rate", format!("{} Hz", status.tick_rate)),
        ("tick time", format!("{p50:.3} ms median, {p99:.3} ms p99")),
        ("overruns", status.overruns.to_string()),
        ("entities", status.entities.to_string()),
        ("root", status.root.to_string()),
        ("clients", status.clients.to_string()),
        ("unwritten", format!("{backlog}, at most {:.0} ms old", status.store.lag_ms)),
    ];
    let table = fields(rows.into_iter().chain(digest));
    // A cell would cut off the remedy.
    match &status.store.trouble {
        Some(trouble) => format!("{table}\n\nChanges are refused: {}", text::message(trouble)),
        None => table,
    }
}

fn entity(entity: &Description) -> String {
    let head = fields([
        ("id", entity.id.to_string()),
        ("type", entity.type_name.clone()),
        ("parent", or_dash(entity.parent)),
        ("pos", or_dash(entity.pos.map(|pos| vector(pos.to_array())))),
        ("orientation", vector(entity.orientation.to_array())),
        ("velocity", vector(entity.velocity.to_array())),
    ]);
    if entity.props.is_empty() {
        return head;
    }
    let rows = entity.props.iter();
    let rows = rows.map(|(name, value)| [name.clone(), props::to_json(value).to_string()]);
    format!("{head}\n\n{}", headed(["PROPERTY", "VALUE"], rows))
}

fn entities(entities: &[Description]) -> String {
    let rows = entities.iter().map(|entity| {
        [
            entity.id.to_string(),
            entity.type_name.clone(),
            or_dash(entity.parent),
            or_dash(entity.pos.map(|pos| vector(pos.to_array()))),
            // Last, so that right-to-left text cannot reorder the other columns.
            or_dash(entity.prop("name").and_then(Value::as_str)),
        ]
    });
    let list = headed(["ID", "TYPE", "PARENT", "POS", "NAME"], rows);
    match entities.len() {
        0 => "No entities.".to_owned(),
        1 => format!("{list}\n\n1 entity."),
        count => format!("{list}\n\n{count} entities."),
    }
}

fn why(why: &Explanation) -> String {
    let rows = why.steps.iter().map(|step| {
        [
            step.entity.to_string(),
            or_dash(step.holder),
            or_dash(step.domain.as_ref()),
            if step.visible { "yes" } else { "no" }.to_owned(),
            or_dash(step.distance.map(decimal)),
            or_dash(step.radius.map(decimal)),
            or_dash(step.margin.map(decimal)),
            step.rule.clone(),
        ]
    });
    let head = ["ENTITY", "HOLDER", "DOMAIN", "VISIBLE", "DISTANCE", "RADIUS", "MARGIN", "RULE"];
    let verdict = if why.visible { "Visible." } else { "Not visible." };
    format!("{verdict}\n\n{}", headed(head, rows))
}

fn ground(ground: &Surface) -> String {
    let (radians, degrees) = (decimal(ground.slope()), ground.slope().to_degrees());
    fields([
        ("height", format!("{} m", decimal(ground.height))),
        ("normal", vector(ground.normal.to_array())),
        ("slope", format!("{radians} rad ({degrees:.1} degrees)")),
    ])
}

fn uses(uses: &[Use]) -> String {
    if uses.is_empty() {
        return "No uses.".to_owned();
    }
    let rows = uses.iter().map(|terms| {
        [
            terms.verb.clone(),
            format!("{} m", decimal(terms.reach)),
            format!("{} s", decimal(terms.duration_s)),
            format!("{} s", decimal(terms.cooldown_s)),
            or_dash(terms.tool.as_ref()),
            commands::obstacle(terms).map_or_else(|| "yes".to_owned(), |why| format!("no: {why}")),
        ]
    });
    headed(["VERB", "REACH", "DURATION", "COOLDOWN", "TOOL", "USABLE"], rows)
}

fn ray(hit: &RayHit) -> String {
    fields([
        ("meets", hit.entity.map_or_else(|| "the ground".to_owned(), |id| format!("entity {id}"))),
        ("distance", format!("{} m", decimal(hit.distance))),
        ("pos", vector(hit.pos.to_array())),
        ("normal", vector(hit.normal.to_array())),
    ])
}

pub(crate) fn fields(rows: impl IntoIterator<Item = (&'static str, String)>) -> String {
    table(rows.into_iter().map(|(label, value)| [label.to_owned(), value]))
}

pub(crate) fn headed<const N: usize>(
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    table(std::iter::once(head.map(str::to_owned)).chain(rows))
}

/// Every cell passes through here, so none reaches the terminal unescaped.
fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).add_rows(rows.map(|row| row.map(|cell| text::cell(&cell))));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

/// In the form that `--pos` takes.
fn vector<const N: usize>(components: [f32; N]) -> String {
    components.map(decimal).join(",")
}

/// To three places, without trailing zeros.
fn decimal(number: f32) -> String {
    match format!("{number:.3}").trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".to_owned(),
        digits => digits.to_owned(),
    }
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

#[cfg(test)]
mod tests {
    use demesne_client_lib::protocol::v1;

    use super::*;

    fn named(name: &str) -> Description {
        let entity = v1::Entity {
            id: 12,
            r#type: "axe".into(),
            parent: Some(1),
            pos: Some([0.6, -0.0001, -100.0].into()),
            props: [("name".into(), name.into())].into(),
            ..Default::default()
        };
        entity.into()
    }

    #[test]
    fn a_list_has_one_aligned_row_for_each_entity() {
        let root = v1::Entity { id: 1, r#type: "island".into(), ..Default::default() };
        let expected = "\
ID  TYPE    PARENT  POS         NAME
1   island  -       -           -
12  axe     1       0.6,0,-100  Biter

2 entities.";
        assert_eq!(render(&Answer::Entities(vec![root.into(), named("Biter")])), expected);
        assert_eq!(render(&Answer::Entities(Vec::new())), "No entities.");
    }

    #[test]
    fn what_players_wrote_stays_text_in_every_table() {
        let hostile = "a\x1b[2J\u{9b}\u{202e}\r\nb";
        let mut entity = named(hostile);
        entity.props.insert(hostile.into(), hostile.repeat(1000).into());
        for answer in [Answer::Entity(entity.clone()), Answer::Entities(vec![entity])] {
            let output = render(&answer);
            assert!(output.chars().all(|c| c == '\n' || c == ' ' || c.is_ascii_graphic()));
            assert!(!output.contains("\nb") && output.len() < 1000, "{output}");
        }
    }
}
