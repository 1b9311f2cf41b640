//! What can be done with a thing, as far as its properties tell. The server has the last word.

use demesne_client_lib::{Entity, EntityId, Replica, Value};

use crate::Play;
use crate::hud::one_line;
use crate::stage::{label, walks, words};

/// From the camera, which may be on its boom.
const AIM_M: f32 = 12.0;
/// As the server's limit on the depth of the tree.
const DEEPEST: usize = 32;

/// Each amount is that of a part of a stack.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Deed {
    Take(EntityId, Option<u64>),
    Put(EntityId, EntityId, Option<u64>),
    Drop(EntityId, Option<u64>),
    Use(EntityId, String),
    Outfit(String, Option<EntityId>),
}

/// What the use controls would act on.
pub(super) struct Target {
    pub(super) id: EntityId,
    pub(super) name: String,
    /// False for the vehicle that the character is in.
    pub(super) is_aimed_at: bool,
    pub(super) offers: Vec<Offer>,
}

pub(super) struct Offer {
    pub(super) deed: Deed,
    pub(super) text: String,
    /// Whether its tool is in hand.
    pub(super) is_ready: bool,
}

impl Target {
    pub(super) fn find(play: &Play<'_>) -> Option<Self> {
        let replica = play.client.replica();
        let actor = replica.character()?;
        let aim = play.stage.aim(play.client, AIM_M, |it| !offers(it, actor, play).is_empty());
        let around = actor.parent().filter(|&id| has(replica.entity(id), "entrance"));
        let entity = replica.entity(aim.map(|it| it.id).or(around)?)?;
        let offers = match aim {
            Some(_) => offers(entity, actor, play),
            None => vec![use_offer(entity, "exit", actor, replica)],
        };
        let name = match entity.amount() {
            1 => label(entity),
            amount => format!("{} × {amount}", label(entity)),
        };
        Some(Self { id: entity.id(), name, is_aimed_at: aim.is_some(), offers })
    }
}

/// Whether the server would still have a container open for the character.
pub(super) fn stays_open(id: EntityId, play: &Play<'_>) -> bool {
    let replica = play.client.replica();
    let (Some(actor), Some(container)) = (replica.character(), replica.entity(id)) else {
        return false;
    };
    let outwards = std::iter::successors(Some(container), |it| replica.entity(it.parent()?));
    let outermost = outwards.take(DEEPEST).find(|it| it.parent() == actor.parent());
    !is(container, "locked")
        && outermost.is_some_and(|it| gap(it, actor, play) <= reach_for(container, "open", actor))
}

pub(super) fn is_container(entity: &Entity) -> bool {
    says(entity, "domain", "container")
}

pub(super) fn reach(actor: &Entity) -> f32 {
    actor.prop("reach").and_then(Value::as_f64).unwrap_or(0.0) as f32
}

/// Those within reach, the most usual first.
fn offers(entity: &Entity, actor: &Entity, play: &Play<'_>) -> Vec<Offer> {
    // A mechanism has a bridge of its own.
    if has(Some(entity), "mechanism") {
        return Vec::new();
    }
    let is_locked = is(entity, "locked");
    let declared = entity.prop("uses").and_then(Value::as_map).into_iter().flatten();
    let built_in = ["open", "close", "enter", "exit", "lock", "unlock", "stop"];
    let mut verbs = Vec::from_iter(is_locked.then_some("unlock"));
    if !is_locked {
        verbs.extend(is_container(entity).then_some("open"));
        verbs.extend(has(Some(entity), "entrance").then_some("enter"));
        let own = declared.map(|(verb, _)| verb.as_str());
        verbs.extend(own.filter(|verb| !built_in.iter().any(|it| it.eq_ignore_ascii_case(verb))));
        verbs.extend(has(Some(entity), "lock").then_some("lock"));
    }
    let gap = gap(entity, actor, play);
    verbs.retain(|verb| gap <= reach_for(entity, verb, actor));
    let take = (is_portable(entity) && gap <= reach(actor)).then(|| Offer {
        deed: Deed::Take(entity.id(), None),
        text: "Take".into(),
        is_ready: true,
    });
    let uses = verbs.into_iter().map(|verb| use_offer(entity, verb, actor, play.client.replica()));
    take.into_iter().chain(uses).take(2).collect()
}

fn use_offer(entity: &Entity, verb: &str, actor: &Entity, replica: &Replica) -> Offer {
    let wielded = actor.wielded().and_then(|id| replica.entity(id));
    let tool = term(entity, verb, "tool").and_then(Value::as_str);
    let lacking = tool.filter(|tool| !wielded.is_some_and(|it| it.is_a(tool)));
    let needs = lacking.map(|tool| format!(" (wield: {})", one_line(tool, 40))).unwrap_or_default();
    let deed = Deed::Use(entity.id(), verb.to_owned());
    Offer { deed, text: words(verb) + &needs, is_ready: lacking.is_none() }
}

fn is_portable(entity: &Entity) -> bool {
    let is_free = entity.prop("mode").is_none() || says(entity, "mode", "free");
    let is_lifeless = !walks(entity) && !says(entity, "domain", "physical");
    let is_plain = !["perceptive", "trigger", "water-body"].iter().any(|name| is(entity, name));
    let usual = (is_free || is(entity, "floats")) && is_lifeless && is_plain;
    entity.prop("portable").and_then(Value::as_bool).unwrap_or(usual)
}

pub(crate) fn is_in_reach(entity: &Entity, verb: &str, play: &Play<'_>) -> bool {
    let actor = play.client.replica().character();
    actor.is_some_and(|actor| gap(entity, actor, play) <= reach_for(entity, verb, actor))
}

/// From the actor's origin to the entity's box.
fn gap(entity: &Entity, actor: &Entity, play: &Play<'_>) -> f32 {
    let Some((at, hand)) = play.stage.place(entity.id()).zip(play.stage.place(actor.id())) else {
        return f32::INFINITY;
    };
    let local = at.rotation.inverse() * (hand.position - at.position).as_vec3();
    let room = play.stage.bounds(entity.id());
    local.distance(room.map(|it| local.max(it.min).min(it.max)).unwrap_or_default())
}

fn reach_for(entity: &Entity, verb: &str, actor: &Entity) -> f32 {
    term(entity, verb, "reach").and_then(Value::as_f64).map_or(reach(actor), |it| it as f32)
}

pub(super) fn term<'a>(entity: &'a Entity, verb: &str, key: &str) -> Option<&'a Value> {
    let named = |map: &'a Value, name: &str| {
        let found = map.as_map()?.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value)
    };
    named(named(entity.prop("uses")?, verb)?, key)
}

fn has(entity: Option<&Entity>, name: &str) -> bool {
    entity.is_some_and(|it| it.prop(name).is_some())
}

fn is(entity: &Entity, name: &str) -> bool {
    entity.prop(name).and_then(Value::as_bool) == Some(true)
}

fn says(entity: &Entity, name: &str, word: &str) -> bool {
    entity.prop(name).and_then(Value::as_str).is_some_and(|it| it.trim().eq_ignore_ascii_case(word))
}
