//! Spells out and filters what has happened.

use demesne_domains::{Destination, Event, Value, Verb, closest};
use demesne_protocol::v1;
use tonic::Status;

use crate::wire;
use crate::zone::{Happening, What, ZoneHandle};

/// These are kept even while nobody watches.
const NOTABLE: [&str; 3] = ["error", "print", "reload"];
const OTHERS: &str = "create delete move set update look talk use wield hit tick trade enter leave \
                      timer named message joined left event failure";
const DETAIL_BYTES: usize = 400;

pub(super) async fn read(
    zone: &ZoneHandle,
    v1::TailRequest { after, kinds, entity, failed, text }: v1::TailRequest,
) -> Result<v1::TailResponse, Status> {
    let kinds = kinds.iter().map(|kind| known_kind(kind)).collect::<Result<Vec<_>, _>>()?;
    let wants_ops = kinds.is_empty() || kinds.iter().any(|kind| !NOTABLE.contains(kind));
    let (mut found, cursor) =
        zone.watch(move |_, watch| Ok(watch.happenings(after, wants_ops))).await?;
    found.sort_unstable_by_key(|happening| happening.number);
    let since = after.filter(|_| wants_ops).map_or(0, |after| cursor.saturating_sub(after));
    let text = text.to_lowercase();
    let passes = |it: &v1::Happening| {
        let words = [&it.kind, &it.details, &it.target_type].into_iter().chain(&it.error);
        (kinds.is_empty() || kinds.contains(&&*it.kind))
            && entity.is_none_or(|id| it.target == id || it.actor == Some(id))
            && (!failed || it.error.is_some())
            && words.into_iter().any(|words| words.to_lowercase().contains(&text))
    };
    let happenings = found.iter().map(|it| describe(it)).filter(passes).collect();
    Ok(v1::TailResponse { happenings, cursor, missed: since.saturating_sub(found.len() as u64) })
}

fn known_kind(written: &str) -> Result<&'static str, Status> {
    let all = || OTHERS.split(' ').chain(NOTABLE);
    all().find(|kind| kind.eq_ignore_ascii_case(written.trim())).ok_or_else(|| {
        Status::invalid_argument(match closest(written, all()) {
            Some(meant) => format!("there is no such kind; did you mean {meant:?}?"),
            None => format!("there is no such kind; use: {}", Vec::from_iter(all()).join(", ")),
        })
    })
}

fn describe(happening: &Happening) -> v1::Happening {
    let (kind, mut details, error) = match &happening.what {
        What::Op(traced) => {
            let (kind, details) = spell(&traced.op.verb);
            (kind, details, traced.error.as_ref().map(ToString::to_string))
        }
        What::Event(Event::Joined(_)) => ("joined", String::new(), None),
        What::Event(Event::Left(_)) => ("left", String::new(), None),
        What::Event(Event::Failed { error, .. }) => ("failure", "".into(), Some(error.to_string())),
        What::Event(Event::Named { name, data, .. }) => ("event", named(name, data), None),
        What::Event(_) => ("event", String::new(), None),
        What::Remark(remark) if remark.is_error => ("error", "".into(), Some(remark.text.clone())),
        What::Remark(remark) => ("print", remark.text.clone(), None),
        What::Reload => ("reload", String::new(), None),
    };
    if details.len() > DETAIL_BYTES {
        details.replace_range(details.floor_char_boundary(DETAIL_BYTES).., "…");
    }
    let traced = if let What::Op(traced) = &happening.what { Some(traced) } else { None };
    v1::Happening {
        tick: happening.tick,
        kind: kind.to_owned(),
        actor: traced.and_then(|it| it.op.from).map(|id| id.0),
        target: happening.target.0,
        target_type: happening.target_type.clone(),
        details,
        error,
        depth: traced.map_or(0, |it| it.depth),
    }
}

fn spell(verb: &Verb) -> (&'static str, String) {
    match verb {
        Verb::Create(new) if new.props.is_empty() => ("create", new.type_name.clone()),
        Verb::Create(new) => ("create", named(&new.type_name, &new.props.clone().into())),
        Verb::Delete => ("delete", String::new()),
        Verb::Move(to) => ("move", destination(to)),
        Verb::Set(patch) => ("set", json(&patch.clone().into())),
        Verb::Update => ("update", String::new()),
        Verb::Look => ("look", String::new()),
        Verb::Talk(text) => ("talk", text.clone()),
        Verb::Use(verb) => ("use", verb.clone()),
        Verb::Wield { slot, item: Some(item), .. } => ("wield", format!("{slot}: #{item}")),
        Verb::Wield { slot, .. } => ("wield", format!("{slot}: nothing")),
        Verb::Hit(data) => ("hit", json(data)),
        Verb::Tick(name) => ("tick", name.clone()),
        Verb::Trade(step) => ("trade", format!("{step:?}")),
        Verb::Travel(passage) => ("travel", passage.zone.clone()),
        Verb::Enter => ("enter", String::new()),
        Verb::Leave => ("leave", String::new()),
        Verb::Timer(timer) => ("timer", timer.to_string()),
        Verb::Named { name, data, .. } => ("named", named(name, data)),
        Verb::Message(message) => ("message", format!("{} {}", message.kit, message.kind)),
        other => ("named", format!("{other:?}")),
    }
}

fn destination(to: &Destination) -> String {
    let parts = [
        to.amount.map(|amount| amount.to_string()),
        to.parent.map(|parent| format!("into #{parent}")),
        to.pos.map(|pos| format!("to {:.2},{:.2},{:.2}", pos.x, pos.y, pos.z)),
        to.orientation.map(|_| "turning".to_owned()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}

fn named(name: &str, data: &Value) -> String {
    if *data == Value::Null { name.to_owned() } else { format!("{name} {}", json(data)) }
}

fn json(value: &Value) -> String {
    wire::json(&wire::write_value(value)).to_string()
}
