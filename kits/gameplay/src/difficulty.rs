//! How hard a game is.

use demesne_domains::kit::Field;
use demesne_domains::{Entity, Value};

pub(crate) const DIFFICULTY: &str = "difficulty";

/// How hard a game is, on four axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difficulty {
    /// Multiplies the damage that players take, but for what they do to each other.
    pub damage_taken: f32,
    /// Multiplies the damage that players deal to all else.
    pub damage_dealt: f32,
    /// Multiplies the time that opponents take to react.
    pub reaction_time: f32,
    /// How much the game helps, from 0 to 1. Each game gives it a meaning.
    pub assistance: f32,
}

impl Difficulty {
    /// Half damage, slow opponents and full assistance.
    pub const EASY: Self = Self::new(0.5, 1.25, 1.5, 1.0);
    /// The numbers as they are written.
    pub const NORMAL: Self = Self::new(1.0, 1.0, 1.0, 0.0);
    /// Half as much damage again, and quick opponents.
    pub const HARD: Self = Self::new(1.5, 0.9, 0.7, 0.0);
    /// Double damage, and opponents that hardly hesitate.
    pub const NIGHTMARE: Self = Self::new(2.0, 0.75, 0.4, 0.0);
    /// The presets by name, easiest first.
    pub const PRESETS: &[(&str, Self)] = &[
        ("easy", Self::EASY),
        ("normal", Self::NORMAL),
        ("hard", Self::HARD),
        ("nightmare", Self::NIGHTMARE),
    ];

    /// A difficulty with these axes, in the order of the fields.
    pub const fn new(
        damage_taken: f32,
        damage_dealt: f32,
        reaction_time: f32,
        assistance: f32,
    ) -> Self {
        Self { damage_taken, damage_dealt, reaction_time, assistance }
    }

    /// The `difficulty` of the nearest domain around `entity` that has one, or else normal.
    pub fn of(entity: Entity<'_>) -> Self {
        let mut holders =
            std::iter::once(entity).chain(entity.ancestors()).filter(|it| it.domain().is_some());
        let value = holders.find_map(|it| it.prop(DIFFICULTY));
        value.map_or(Self::NORMAL, |it| Field::read(it, |it| Self::read(&it)).0)
    }

    /// The difficulty at a slider from 0 to 1, along which the presets lie evenly.
    pub fn at(slider: f32) -> Self {
        let along = if slider > 0.0 { slider.min(1.0) * 3.0 } else { 0.0 };
        let below = (along as usize).min(2);
        Self::PRESETS[below].1.blend(Self::PRESETS[below + 1].1, along - below as f32)
    }

    /// Each axis, `share` of the way to that of `other`.
    #[must_use]
    pub fn blend(self, other: Self, share: f32) -> Self {
        let mix = |axis: fn(&Self) -> f32| axis(&self) * (1.0 - share) + axis(&other) * share;
        let (taken, dealt) = (mix(|it| it.damage_taken), mix(|it| it.damage_dealt));
        Self::new(taken, dealt, mix(|it| it.reaction_time), mix(|it| it.assistance))
    }

    /// Reads the name of a preset, a slider's number, or a table of axes over either as `preset`.
    pub fn read(field: &Field<'_>) -> Self {
        let preset = |it: &Field<'_>| match it.value() {
            Value::Int(_) | Value::Float(_) => it.within(0.0..=1.0).map(Self::at),
            _ => it.word(Self::PRESETS),
        };
        let mut it = Self::NORMAL;
        if field.value().as_map().is_none() {
            return preset(field).unwrap_or(it);
        }
        field.table(&["preset", "damage-taken", "damage-dealt", "reaction-time", "assistance"]);
        field.fill("preset", &mut it, preset);
        field.fill("damage-taken", &mut it.damage_taken, |it| it.within(0.0..=1000.0));
        field.fill("damage-dealt", &mut it.damage_dealt, |it| it.within(0.0..=1000.0));
        field.fill("reaction-time", &mut it.reaction_time, |it| it.within(0.0..=1000.0));
        field.fill("assistance", &mut it.assistance, |it| it.within(0.0..=1.0));
        it
    }
}

impl Default for Difficulty {
    fn default() -> Self {
        Self::NORMAL
    }
}
