//! Entities as `world.toml` writes them: in `[[entities]]`, in `contents` and in the starting kit.

use demesne_domains::{NewEntity, Quat, Vec2, Vec3};
use demesne_physics::math::yaw_rotation;

use super::document::{Kind, Node};
use super::links::{self, MARK};
use super::problem::{Problem, Report};
use super::props::{self, Props};
use super::table::{ANYWHERE, Table};
use super::text::Place;

const PLACED_KEYS: &[&str] = &["type", "label", "pos", "orientation", "yaw", "props", "contents"];
const CONTENT_KEYS: &[&str] =
    &["type", "label", "pos", "orientation", "yaw", "props", "contents", "slot"];
const KEYED_KEYS: &[&str] =
    &["type", "key", "label", "pos", "orientation", "yaw", "props", "contents", "slot"];
const KIT_KEYS: &[&str] = &["type", "props", "contents", "slot"];

/// An entity to create, with the place of each of its parts.
pub(super) struct Template<'a> {
    pub(super) at: &'a Place,
    /// `None` after a mistake. Its other parts can still be checked.
    pub(super) type_name: Option<(&'a str, &'a Place)>,
    pub(super) label: Option<(&'a str, &'a Place)>,
    pub(super) pos: Option<(Position, &'a Place)>,
    pub(super) orientation: Option<Quat>,
    pub(super) slot: Option<(&'a str, &'a Place)>,
    pub(super) props: Props,
    /// The properties that refer to labels, and so are set once all entities exist.
    pub(super) references: Props,
    pub(super) contents: Vec<Template<'a>>,
    /// Whether all that its author wrote for it, its contents aside, was understood.
    pub(super) is_sound: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Position {
    Exact(Vec3),
    OnGround(Vec2),
}

/// The children of the root.
pub(super) fn read_all<'a>(list: Option<&'a Node>, report: &'a Report) -> Vec<Template<'a>> {
    read_list(list, "an entity", PLACED_KEYS, report)
}

/// The members of a group, whose label may be written as `key`.
pub(super) fn read_keyed<'a>(list: Option<&'a Node>, report: &'a Report) -> Vec<Template<'a>> {
    read_list(list, "an entity", KEYED_KEYS, report)
}

/// What a new character carries.
pub(super) fn read_kit<'a>(list: Option<&'a Node>, report: &'a Report) -> Vec<Template<'a>> {
    let kit = read_list(list, "an item of the kit", KIT_KEYS, report);
    for item in Template::flatten(&kit) {
        links::refuse(&item.references, "the kit", report);
    }
    kit
}

fn read_list<'a>(
    list: Option<&'a Node>,
    what: &'a str,
    keys: &[&'a str],
    report: &'a Report,
) -> Vec<Template<'a>> {
    let read = |node: &'a Node| {
        if let Ok(name) = node.text() {
            return Some(Template { type_name: Some((name, &node.at)), ..Template::empty(node) });
        }
        let table = Table::open(node, what, keys, report)?;
        // The kit goes into the settings before there is any ground to put things on.
        let inner_keys = if keys == PLACED_KEYS { CONTENT_KEYS } else { keys };
        Some(Template::read(&table, inner_keys))
    };
    list.map_or(&[][..], Node::items).iter().filter_map(read).collect()
}

impl<'a> Template<'a> {
    /// The entity that a scatter makes copies of.
    pub(super) fn of_scatter(table: &Table<'a>) -> Self {
        Self::read(table, CONTENT_KEYS)
    }

    /// It alone, with no position.
    pub(super) fn bare(&self) -> NewEntity {
        let mut entity = NewEntity::of(self.type_name.map_or("", |(name, _)| name));
        entity.orientation = self.orientation;
        entity.slot = self.slot.map(|(slot, _)| slot.to_owned());
        entity.props =
            self.props.iter().map(|(name, prop)| (name.clone(), prop.value.clone())).collect();
        if self.label.is_some() || !self.references.is_empty() {
            entity.props.insert(MARK.to_owned(), self.mark().into());
        }
        entity
    }

    /// A number that no other template has.
    pub(super) fn mark(&self) -> i64 {
        // A zone's entities are in two files.
        self.at.file.fingerprint.wrapping_add(self.at.span.start as i64)
    }

    /// Each of `templates`, followed by all that is inside it.
    pub(super) fn flatten<'t>(templates: impl IntoIterator<Item = &'t Self>) -> Vec<&'t Self> {
        let family = |it: &'t Self| std::iter::once(it).chain(Self::flatten(&it.contents));
        templates.into_iter().flat_map(family).collect()
    }

    /// It and all inside it, with no positions.
    pub(super) fn with_contents(&self) -> NewEntity {
        self.contents.iter().map(Self::with_contents).fold(self.bare(), NewEntity::holding)
    }

    /// How many entities it makes.
    pub(super) fn size(&self) -> u64 {
        1 + self.contents.iter().map(Self::size).sum::<u64>()
    }

    fn read(table: &Table<'a>, inner_keys: &[&'a str]) -> Self {
        let text = |node: &'a Node| Ok((node.text()?, &node.at));
        let entries = table.read("props", |node| match &node.kind {
            Kind::Table { entries, .. } => Ok(entries),
            _ => Err(node.expected("a table such as { mass = 12 }")),
        });
        let mut props = props::read(entries.into_iter().flatten(), table.report);
        Self {
            at: &table.node.at,
            type_name: table.require("type", "\"thing\"", text),
            label: (inner_keys == KEYED_KEYS)
                .then(|| table.read("key", text))
                .flatten()
                .or_else(|| table.read("label", text)),
            pos: table.read("pos", |node| Ok((position(node)?, &node.at))),
            orientation: orientation(table),
            slot: table.read("slot", text),
            references: links::take_references(&mut props),
            props,
            is_sound: table.is_sound() && !table.value("props").is_some_and(Node::is_damaged),
            contents: read_list(table.value("contents"), "an entity", inner_keys, table.report),
        }
    }

    fn empty(node: &'a Node) -> Self {
        Self {
            at: &node.at,
            type_name: None,
            label: None,
            pos: None,
            orientation: None,
            slot: None,
            props: Props::new(),
            references: Props::new(),
            contents: Vec::new(),
            is_sound: true,
        }
    }
}

fn position(node: &Node) -> Result<Position, Problem> {
    match node.items().len() {
        2 => node.point().map(Position::OnGround),
        _ => Ok(Position::Exact(node.numbers("[x, y, z], or [x, z] for on the ground")?.into())),
    }
}

fn orientation(table: &Table<'_>) -> Option<Quat> {
    let yaw = table.read("yaw", |node| node.number(ANYWHERE));
    if let Some(yaw) = yaw.filter(|yaw| yaw.abs() > 6.3) {
        let warning = Problem::warning(table.place("yaw"), "`yaw` is more than a full turn");
        let help = format!("it is in radians: {yaw} degrees is {:.4}", yaw.to_radians());
        table.report.add(warning.with_help(help));
    }
    let turn = table.read("orientation", |node| {
        if yaw.is_some() {
            return Err(Problem::error(&node.at, "`yaw` is set too").with_help("keep one of them"));
        }
        let turn = Quat::from_array(node.numbers("a quaternion [x, y, z, w]")?);
        if turn.length() < 1e-3 {
            return Err(Problem::error(&node.at, "this is not a rotation")
                .with_help("no turn at all is [0, 0, 0, 1]"));
        }
        Ok(turn)
    });
    turn.or(yaw.map(yaw_rotation))
}
