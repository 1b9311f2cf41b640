//! Ores, caves, trees and plants.

use demesne_domains::Random;
use glam::IVec3;

use super::noise::blend;
use super::{Draft, Generator, SOIL_DEPTH, Spot};
use crate::blocks::{SIDES, cells_in};
use crate::{Block, CHUNK};

/// Caves are sampled this many cells apart, and blended between.
const STRIDE: i32 = 4;
/// Each square of this side has room for one tree.
const PLOT: i32 = 5;
const CROWN: i32 = 2;

impl Generator {
    pub(super) fn add_ores(&self, draft: &mut Draft) {
        for (block, ore, noise) in &self.ores {
            let mut random = Random::new(noise.bits(draft.corner));
            for _ in 0..ore.veins {
                let start = [16, ore.below.into(), 16].map(|bound| random.below(bound) as i32);
                let mut cell = draft.corner + IVec3::from(start);
                for _ in 0..ore.size {
                    if let Some(rock) = draft.at(cell).filter(|it| **it == self.rock) {
                        *rock = *block;
                    }
                    cell += SIDES[random.below(6) as usize];
                }
            }
        }
    }

    /// A tunnel runs where two fields of noise are both near zero.
    pub(super) fn carve_caves(&self, draft: &mut Draft, spots: &[Spot<'_>; 256]) {
        let width = self.catalogue.declaration().generation.caves * 0.22;
        let top = spots.iter().map(|it| it.height).max().filter(|_| width > 0.0).unwrap_or(-STRIDE);
        let samples =
            Vec::from_iter(cells_in(IVec3::ZERO, IVec3::new(4, top / STRIDE + 1, 4)).map(|at| {
                let at = (draft.corner + at * STRIDE).as_vec3();
                [0.0, 0.5].map(|shift| {
                    let tunnels = self.tunnels[usize::from(shift > 0.0)];
                    tunnels.space(at.x / 28.0 + shift, at.y / 16.0 + shift, at.z / 28.0 + shift)
                })
            }));
        for cube in cells_in(IVec3::ZERO, IVec3::new(3, top / STRIDE, 3)) {
            let corners = [0, 1, 5, 6, 25, 26, 30, 31]
                .map(|step| samples[(cube.y * 25 + cube.z * 5 + cube.x + step) as usize]);
            let fields = [0, 1].map(|field| corners.map(|it| it[field]));
            let is_far =
                |it: &[f32; 8]| it.iter().all(|&it| it > width) || it.iter().all(|&it| it < -width);
            if fields.iter().any(is_far) {
                continue;
            }
            for step in cells_in(IVec3::ZERO, IVec3::splat(STRIDE - 1)) {
                let (local, share) = (cube * STRIDE + step, step.as_vec3() / STRIDE as f32);
                let [a, b] = fields.map(|it| {
                    let row = |at: usize| blend(it[at], it[at + 1], share.x);
                    blend(blend(row(0), row(2), share.z), blend(row(4), row(6), share.z), share.y)
                });
                if a * a + b * b < width * width
                    && (1..self.cave_roof(&spots[(local.z * 16 + local.x) as usize]))
                        .contains(&local.y)
                {
                    draft.at(draft.corner + local).into_iter().for_each(|it| *it = Block::AIR);
                }
            }
        }
    }

    /// Caves open to the sky only where that neither lets the sea in nor takes the ground from a tree.
    fn cave_roof(&self, spot: &Spot<'_>) -> i32 {
        let is_high = self.sea.is_none_or(|(_, level)| spot.height > level + 2 * SOIL_DEPTH);
        if is_high && spot.country.trees < 0.002 {
            spot.height
        } else {
            spot.height - 2 * SOIL_DEPTH
        }
    }

    pub(super) fn add_trees(&self, draft: &mut Draft) {
        let plot_of = |cell: IVec3| cell.div_euclid(IVec3::splat(PLOT)).with_y(0);
        for plot in cells_in(plot_of(draft.corner - CROWN), plot_of(draft.corner + CHUNK + CROWN)) {
            let Some((foot, spot)) = self.tree_in(plot) else { continue };
            let tall = 4 + (self.trees.bits(foot) % 3) as i32;
            let crown = cells_in(IVec3::new(-CROWN, -2, -CROWN), IVec3::new(CROWN, 1, CROWN));
            for (step, leaves) in crown.filter_map(|step| Some((step, spot.country.leaves?))) {
                let (cell, reach) =
                    (foot + step + IVec3::Y * tall, if step.y < 0 { CROWN } else { 1 });
                let is_corner = step.x.abs() == reach && step.z.abs() == reach;
                let is_bare = is_corner && (step.y == 1 || self.trees.bits(cell) & 1 == 0);
                if step.x.abs().max(step.z.abs()) <= reach && !is_bare {
                    draft
                        .at(cell)
                        .filter(|it| **it == Block::AIR)
                        .into_iter()
                        .for_each(|it| *it = leaves);
                }
            }
            for (y, trunk) in (0..tall).filter_map(|y| Some((y, spot.country.trunk?))) {
                draft.at(foot + IVec3::Y * y).into_iter().for_each(|it| *it = trunk);
            }
        }
    }

    /// The foot of a tree whose crown may be over a place.
    pub(super) fn tree_near(&self, x: i32, z: i32) -> Option<IVec3> {
        let plot = IVec3::new(x, 0, z).div_euclid(IVec3::splat(PLOT));
        let plots = cells_in((plot - 1).with_y(0), (plot + 1).with_y(0));
        let mut feet = plots.filter_map(|plot| Some(self.tree_in(plot)?.0));
        feet.find(|foot| (foot.x - x).abs().max((foot.z - z).abs()) <= CROWN)
    }

    fn tree_in(&self, plot: IVec3) -> Option<(IVec3, Spot<'_>)> {
        let bits = self.trees.bits(plot.with_y(-1));
        let foot = plot * PLOT + IVec3::new((bits & 3) as i32, 0, (bits >> 2 & 3) as i32);
        let spot = self.spot(foot.x, foot.z);
        let stands =
            self.trees.fraction(plot.with_y(-2)) < spot.country.trees * (PLOT * PLOT) as f32;
        (stands && !spot.is_shore).then(|| (foot.with_y(spot.height), spot))
    }

    pub(super) fn add_plants(&self, draft: &mut Draft, spots: &[Spot<'_>; 256]) {
        for (at, spot) in (0..).zip(spots).filter(|(_, spot)| !spot.is_shore) {
            let cell = draft.corner + IVec3::new(at % 16, spot.height, at / 16);
            let mut roll = self.plants.fraction(cell);
            let plant = spot.country.plants.iter().find(|(_, share)| {
                roll -= share;
                roll < 0.0
            });
            if let Some(&(plant, _)) = plant
                && draft.at(cell - IVec3::Y).is_some_and(|it| *it != Block::AIR)
            {
                draft
                    .at(cell)
                    .filter(|it| **it == Block::AIR)
                    .into_iter()
                    .for_each(|it| *it = plant);
            }
        }
    }
}
