//! What a grid is baked for, and what one walker can do on it.

use demesne_domains::kit::Field;
use demesne_domains::{Code, Entity, Error};
use demesne_physics::{MoverSettings, WalkerBody, math};

/// How far a jump carries.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reach {
    /// The upward speed of a jump, in m/s.
    pub jump_speed: f32,
    /// In m/s².
    pub gravity: f32,
    /// The speed across the map, in m/s.
    pub run_speed: f32,
}

impl Reach {
    /// The reach of these speeds under this gravity.
    pub const fn new(jump_speed: f32, gravity: f32, run_speed: f32) -> Self {
        Self { jump_speed, gravity, run_speed }
    }

    /// The highest ledge that it gets onto: v² / 2g.
    pub fn ledge(&self) -> f32 {
        self.jump_speed * self.jump_speed / (2.0 * self.gravity.max(f32::EPSILON))
    }

    /// The widest gap that it clears when it lands `rise` higher: s (v + √(v² - 2gh)) / g. `None` if
    /// it does not get that high.
    pub fn gap(&self, rise: f32) -> Option<f32> {
        let Self { jump_speed, gravity, run_speed } = *self;
        let left = jump_speed * jump_speed - 2.0 * gravity * rise;
        (left >= 0.0).then(|| run_speed * (jump_speed + left.sqrt()) / gravity.max(f32::EPSILON))
    }
}

/// A walker, as a search has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Build {
    /// Its radius.
    pub radius: f32,
    /// Its height.
    pub height: f32,
    /// How it jumps.
    pub reach: Reach,
}

impl Build {
    /// A walker of this size and reach.
    pub const fn new(radius: f32, height: f32, reach: Reach) -> Self {
        Self { radius, height, reach }
    }

    /// That of a walker, from its bbox and speeds.
    pub fn of(walker: Entity<'_>) -> Self {
        let body = WalkerBody::fitting(walker.bbox().unwrap_or_default());
        let speed = |name| walker.number(name).unwrap_or(0.0);
        let gravity = walker.number("gravity").unwrap_or(MoverSettings::default().gravity);
        let reach = Reach::new(speed("speed-jump"), gravity, speed("speed-ground"));
        Self::new(body.radius, body.height, reach)
    }

    pub(super) fn key(&self) -> [u32; 5] {
        let Reach { jump_speed, gravity, run_speed } = self.reach;
        [self.radius, self.height, jump_speed, gravity, run_speed].map(f32::to_bits)
    }
}

/// How a grid is baked. A domain's `navigation` property has the same keys.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavSettings {
    /// The side of a cell. By default it is 0.5 m among solids, and on a heightfield that of its own
    /// cells, doubled until there are at most 1,024 along a side.
    pub cell: Option<f32>,
    /// The tallest step between level floors.
    pub step: f32,
    /// The steepest walkable slope, in radians.
    pub max_slope: f32,
    /// The mask: ground below this height is blocked.
    pub above: Option<f32>,
    /// Links are baked for this reach. Each walker keeps those that it can make itself.
    pub reach: Reach,
    /// The deepest drop that becomes a link.
    pub max_drop: f32,
    /// The least number of searches that a step may make.
    pub searches: u32,
}

impl Default for NavSettings {
    fn default() -> Self {
        let reach = Reach::new(6.0, 9.81, 8.0);
        Self {
            cell: None,
            step: 0.4,
            max_slope: 0.698,
            above: None,
            reach,
            max_drop: 6.0,
            searches: 3,
        }
    }
}

impl NavSettings {
    /// Reads a table with any of `cell`, `step`, `max-slope`, `above`, `jump-speed`, `gravity`,
    /// `run-speed`, `max-drop` and `searches`.
    pub fn read(table: &Field<'_>) -> Self {
        let mut it = Self::default();
        table.table(&[
            "cell",
            "step",
            "max-slope",
            "above",
            "jump-speed",
            "gravity",
            "run-speed",
            "max-drop",
            "searches",
        ]);
        table.fill("cell", &mut it.cell, |it| it.within(0.1..=64.0).map(Some));
        table.fill("step", &mut it.step, |it| it.within(0.0..=4.0));
        table.fill("max-slope", &mut it.max_slope, |it| it.within(0.0..=1.5));
        table.fill("above", &mut it.above, |it| it.within(-32768.0..=32768.0).map(Some));
        table.fill("jump-speed", &mut it.reach.jump_speed, |it| it.within(0.0..=100.0));
        table.fill("gravity", &mut it.reach.gravity, |it| it.within(0.1..=1000.0));
        table.fill("run-speed", &mut it.reach.run_speed, |it| it.within(0.0..=100.0));
        table.fill("max-drop", &mut it.max_drop, |it| it.within(0.0..=1000.0));
        table.fill("searches", &mut it.searches, |it| it.within(1.0..=10_000.0).and(it.whole()));
        it
    }

    /// The greatest rise between neighbouring cells of a slope.
    pub(super) fn slope_step(&self, cell: f32) -> f32 {
        math::tan(self.max_slope) * cell * 1.001
    }

    pub(super) fn checked_cell(&self, default: f32) -> Result<f32, Error> {
        let cell = self.cell.unwrap_or(default);
        if cell >= 0.01 && cell.is_finite() {
            return Ok(cell);
        }
        Err(Error::new(Code::Invalid, format!("{cell} m cannot be the side of a navigation cell")))
    }
}
