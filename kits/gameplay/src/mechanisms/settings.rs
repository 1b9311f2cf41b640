//! The `mechanism` property.

use demesne_domains::kit::Field;
use demesne_domains::{Entity, TypeDeclaration, Value, Vec3};

use super::{MECHANISM, USE};

const MOST_TARGETS: usize = 256;
const MESSAGE_BYTES: usize = 1024;

/// The kinds of mechanism.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MechanismKind {
    /// Slides open, and shuts again.
    Door,
    /// Travels when it is stood on, and returns.
    Lift,
    /// Sets off its targets when it is used.
    Button,
    /// Sets off its targets when a walker comes into it.
    Trigger,
    /// Ends a player's way through a level.
    Exit,
}

const KINDS: [(&str, MechanismKind); 5] = [
    ("door", MechanismKind::Door),
    ("lift", MechanismKind::Lift),
    ("button", MechanismKind::Button),
    ("trigger", MechanismKind::Trigger),
    ("exit", MechanismKind::Exit),
];

/// What an entity's `mechanism` property says.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mechanism {
    /// What it is.
    pub kind: MechanismKind,
    /// How far it moves from its rest. By default a door rises by its height, and nothing else moves.
    pub travel: Option<Vec3>,
    /// In m/s.
    pub speed: f32,
    /// Seconds until it returns, or can be set off again. If negative, it never does.
    pub wait: f32,
    /// What other mechanisms call it in their `targets`.
    pub tag: Option<String>,
    /// The tags of the mechanisms that it sets off.
    pub targets: Vec<String>,
    /// Whether it works only once.
    pub once: bool,
    /// Whether a walker sets it off by coming near, or by standing on a lift.
    pub auto: bool,
    /// Shown to the player who sets it off.
    pub message: Option<String>,
    /// Where it sends whoever sets it off.
    pub teleport: Option<Vec3>,
    /// Which way they then face.
    pub yaw: Option<f32>,
}

impl Mechanism {
    /// That of an entity, if it is one.
    pub fn of(entity: Entity<'_>) -> Option<Self> {
        Field::read(entity.prop(MECHANISM)?, |it| Self::read(&it)).0
    }

    /// Reads the table.
    pub fn read(table: &Field<'_>) -> Option<Self> {
        table.table(&[
            "kind", "travel", "speed", "wait", "tag", "targets", "once", "auto", "message",
            "teleport", "yaw",
        ])?;
        let kind = table.need("kind").and_then(|it| it.word(&KINDS));
        let mut it = Self {
            kind: kind.unwrap_or(MechanismKind::Door),
            travel: None,
            speed: 2.0,
            wait: if matches!(kind, Some(MechanismKind::Door | MechanismKind::Lift)) {
                3.0
            } else {
                1.0
            },
            tag: None,
            targets: Vec::new(),
            once: false,
            auto: kind == Some(MechanismKind::Lift),
            message: None,
            teleport: None,
            yaw: None,
        };
        let tag = |it: &Field<'_>| {
            it.value()
                .as_i64()
                .map(|it| it.to_string())
                .or_else(|| it.text().map(str::to_lowercase))
        };
        table.fill("travel", &mut it.travel, |it| match it.point()? {
            far if far.length() > 10_000.0 => it.expected("a travel of at most 10,000 m"),
            travel => Some(Some(travel)),
        });
        table.fill("speed", &mut it.speed, |it| it.within(0.01..=1000.0));
        table.fill("wait", &mut it.wait, |it| it.within(-1e6..=1e6));
        table.fill("tag", &mut it.tag, |it| tag(it).map(Some));
        table.fill("targets", &mut it.targets, |it| {
            Some(it.items(MOST_TARGETS).iter().filter_map(tag).collect())
        });
        table.fill("once", &mut it.once, Field::flag);
        table.fill("auto", &mut it.auto, Field::flag);
        table.fill("message", &mut it.message, |it| match it.text()? {
            long if long.len() > MESSAGE_BYTES => it.expected("a message of at most 1,024 bytes"),
            text => Some(Some(text.to_owned())),
        });
        table.fill("teleport", &mut it.teleport, |it| it.point().map(Some));
        table.fill("yaw", &mut it.yaw, |it| it.within(-100.0..=100.0).map(Some));
        kind.map(|_| it)
    }

    pub(super) fn travel_of(&self, entity: Entity<'_>) -> Vec3 {
        let height =
            entity.bbox().filter(|_| self.kind == MechanismKind::Door).map(|it| it.size().y);
        self.travel.unwrap_or(Vec3::Y * height.unwrap_or(0.0))
    }
}

/// The types `door`, `lift`, `button`, `trigger` and `exit`, for a kit or a game to declare as
/// [base types](demesne_domains::RulesBuilder::with_base_type). Their entities need only a shape.
pub fn mechanism_types() -> impl Iterator<Item = TypeDeclaration> {
    KINDS.into_iter().map(|(name, kind)| {
        let settings = Value::map([("kind", name.into())]);
        let base = TypeDeclaration::new(name).with("mode", "fixed").with(MECHANISM, settings);
        let uses = Value::map([(USE, Value::Map(Default::default()))]);
        match kind {
            MechanismKind::Trigger => base.with("trigger", true).with("visibility", "private"),
            MechanismKind::Exit => base.with("trigger", true).with("uses", uses),
            _ => base.with("uses", uses),
        }
    })
}
