//! No walker may be inside a box, the ground or another walker. This shares no collision code with
//! the mover.

use anyhow::{Result, ensure};
use demesne_physics::{Vec2, Vec3};

use crate::crowd::scene::{Scene, WALKER_HEIGHT_M, WALKER_RADIUS_M};
use crate::landscape::{BOX_HALF_WIDTH_M, BOX_HEIGHT_M, TICK_RATE};

/// Positions are rounded to about a millimetre.
const TOLERANCE_M: f32 = 0.002;
/// Nobody jumps and no box is low enough to climb, so walkers stay within a step of the ground.
const MAX_CLEARANCE_M: f32 = 0.4;
/// A run at least this long must end with its pile apart.
const TIME_TO_PART_TICKS: u32 = 10 * TICK_RATE;

pub(super) struct Penetration<'s> {
    scene: &'s Scene,
    statics: Cells,
    ticks: u32,
    ticks_until_apart: Option<u32>,
    deepest_m: f32,
}

impl<'s> Penetration<'s> {
    pub(super) fn new(scene: &'s Scene, statics: impl Iterator<Item = Vec3>) -> Self {
        let ticks_until_apart = (!scene.plan.together).then_some(0);
        Self { scene, statics: Cells::new(statics), ticks: 0, ticks_until_apart, deepest_m: 0.0 }
    }

    /// The walkers of a pile may overlap until the first tick in which no two do, and never again.
    pub(super) fn check_tick(&mut self, walkers: &[Vec3]) -> Result<()> {
        self.ticks += 1;
        let crowd = Cells::new(walkers.iter().copied());
        let mut overlaps = Vec::new();
        for (walker, &feet) in walkers.iter().enumerate() {
            let clearance = self.scene.land.clearance_m(feet);
            ensure!(clearance <= MAX_CLEARANCE_M, "the walker at {feet} has left the ground");
            self.allow(feet, -clearance, "the ground")?;

            let boxes = self.statics.near(feet).map(|(_, base)| depth_in_box(feet, base));
            self.allow(feet, boxes.fold(0.0, f32::max), "a box")?;

            let others = crowd.near(feet).filter(|&(other, _)| other > walker);
            let depth = others.map(|(_, other)| depth_in_walker(feet, other)).fold(0.0, f32::max);
            if self.ticks_until_apart.is_some() {
                self.allow(feet, depth, "another walker")?;
            }
            overlaps.extend((depth > TOLERANCE_M).then_some((feet, depth)));
        }
        let is_last = self.ticks == self.scene.plan.all_ticks();
        match overlaps.first() {
            None => _ = self.ticks_until_apart.get_or_insert(self.ticks),
            Some((feet, depth_m)) => ensure!(
                !is_last || self.ticks < TIME_TO_PART_TICKS,
                "the pile has not come apart: {} walkers are still in others, such as the one at \
                 {feet} by {depth_m:.3} m; raise --ticks to find how long it takes",
                overlaps.len()
            ),
        }
        Ok(())
    }

    pub(super) fn ticks_until_apart(&self) -> Option<u32> {
        self.ticks_until_apart
    }

    pub(super) fn deepest_m(&self) -> f32 {
        self.deepest_m
    }

    fn allow(&mut self, feet: Vec3, depth_m: f32, what: &str) -> Result<()> {
        ensure!(depth_m <= TOLERANCE_M, "the walker at {feet} is {depth_m:.3} m into {what}");
        if depth_m > self.deepest_m {
            self.deepest_m = depth_m;
        }
        Ok(())
    }
}

/// The shortest way out of the box on `base`, for an upright cylinder; negative if it is clear.
fn depth_in_box(feet: Vec3, base: Vec3) -> f32 {
    let offset = feet - base;
    let beyond = Vec2::new(offset.x, offset.z).abs() - BOX_HALF_WIDTH_M;
    let to_side = beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0);
    (WALKER_RADIUS_M - to_side).min(BOX_HEIGHT_M - offset.y).min(WALKER_HEIGHT_M + offset.y)
}

fn depth_in_walker(feet: Vec3, other: Vec3) -> f32 {
    let offset = feet - other;
    (2.0 * WALKER_RADIUS_M - offset.with_y(0.0).length()).min(WALKER_HEIGHT_M - offset.y.abs())
}

/// Numbered places, sorted by the row and column of their square metre.
struct Cells(Vec<([i32; 2], usize, Vec3)>);

impl Cells {
    fn new(places: impl Iterator<Item = Vec3>) -> Self {
        let mut cells: Vec<_> = places.enumerate().map(|(at, pos)| (cell(pos), at, pos)).collect();
        cells.sort_unstable_by_key(|&(cell, ..)| cell);
        Self(cells)
    }

    /// At least all within 1 m along both x and z, which is further than anything here can touch.
    fn near(&self, pos: Vec3) -> impl Iterator<Item = (usize, Vec3)> {
        let [row, column] = cell(pos);
        (row - 1..=row + 1).flat_map(move |row| {
            let first = self.0.partition_point(|&(cell, ..)| cell < [row, column - 1]);
            let run = self.0[first..].iter().take_while(move |entry| entry.0 <= [row, column + 1]);
            run.map(|&(_, at, pos)| (at, pos))
        })
    }
}

fn cell(pos: Vec3) -> [i32; 2] {
    [pos.z.floor() as i32, pos.x.floor() as i32]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assert_fails;
    use crate::crowd::tests::tiny_scene;

    fn standing(scene: &Scene, x: f32, z: f32) -> Vec3 {
        Vec3::new(x, scene.land.ground.height(x, z).unwrap(), z)
    }

    #[test]
    fn a_walker_a_centimetre_into_anything_fails() {
        let scene = tiny_scene();
        let at = |x, z| standing(&scene, x, z);
        let check = |walkers: &[Vec3]| {
            Penetration::new(&scene, [at(0.0, 0.0)].into_iter()).check_tick(walkers)
        };
        check(&[at(0.81, 0.0), at(-0.72, -0.72), at(5.7, 5.0), at(6.31, 5.0)]).unwrap();
        assert_fails(check(&[at(-0.79, 0.0)]), "0.010 m into a box");
        assert_fails(check(&[at(0.7, -0.7)]), "into a box");
        assert_fails(check(&[at(0.0, 0.0)]), "0.800 m into a box");
        assert_fails(check(&[at(5.0, 5.7), at(5.0, 6.29)]), "0.010 m into another walker");
        assert_fails(check(&[at(5.0, 5.0) - Vec3::Y * 0.01]), "0.010 m into the ground");
        assert_fails(check(&[at(5.0, 5.0) + Vec3::Y]), "has left the ground");
        assert_fails(check(&[Vec3::X * 1000.0]), "has left the ground");
    }

    #[test]
    fn a_pile_must_come_apart_and_stay_apart() {
        let mut scene = tiny_scene();
        (scene.plan.together, scene.plan.warm_up, scene.plan.ticks) = (true, 0, 300);
        let pile = [standing(&scene, 0.0, 0.0); 2];
        let apart = [pile[0], standing(&scene, 1.0, 0.0)];

        let mut check = Penetration::new(&scene, std::iter::empty());
        [pile, pile, apart, apart].iter().try_for_each(|feet| check.check_tick(feet)).unwrap();
        assert_eq!(check.ticks_until_apart(), Some(3));
        assert_fails(check.check_tick(&pile), "into another walker");

        let mut check = Penetration::new(&scene, std::iter::empty());
        assert_fails((0..300).try_for_each(|_| check.check_tick(&pile)), "has not come apart");
    }
}
