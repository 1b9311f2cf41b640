//! Finds the clusters that a straight line may join.
//!
//! All lines are sorted into narrow *beams*, by the axis that they run along most, and by their two
//! slopes. A beam is followed from portal to portal, as the rectangle within which its lines cross
//! the start of the present layer of tiles. Each step only ever keeps too many lines, so no line is
//! lost. Lengths here are in tiles.

use demesne_domains::{Aabb, Vec2, Vec3};
use rayon::prelude::*;

use super::{bit, set_bit};
use crate::bake::{Meter, Reporter, Stage};

/// Into how many ranges the slopes from 0 to 1 are cut.
const SLOPES: u32 = 4;
/// More than rounding can lose.
const SLACK: f32 = 1e-3;

pub(super) struct Cluster {
    /// The lowest corner of its tile.
    pub(super) tile: Vec3,
    pub(super) bounds: Aabb,
    /// Through the sides -x, +x, -y, +y, -z and +z.
    pub(super) portals: [Vec<Portal>; 6],
}

pub(super) struct Portal {
    /// One past the last cluster is the outside.
    pub(super) to: u32,
    pub(super) bounds: Aabb,
}

/// For each cluster and then the outside, a bit for each that it may see.
pub(super) fn rows(clusters: &[Cluster], report: Reporter<'_>) -> Vec<u8> {
    let (outside, meter) =
        (clusters.len() as u32, Meter::new(Stage::Sight, clusters.len(), report));
    let width = (outside + 1).div_ceil(8) as usize;
    let reached = |from: u32| {
        let (mut row, mut fronts) = (vec![0; width], Default::default());
        Beam::all().for_each(|beam| beam.follow(clusters, from, &mut row, &mut fronts));
        meter.add(1);
        row
    };
    let reached: Vec<Vec<u8>> = (0..outside).into_par_iter().with_max_len(1).map(reached).collect();
    // Each end has too many lines, but not the same ones.
    let reaches = |from: u32, to: u32| from == outside || bit(&reached[from as usize], to);
    let mut rows = vec![0; width * (clusters.len() + 1)];
    rows.par_chunks_mut(width).zip(0..outside + 1).for_each(|(row, from)| {
        let seen = (0..=outside).filter(|&to| reaches(from, to) && reaches(to, from));
        seen.for_each(|to| set_bit(row, to));
    });
    rows
}

/// In its own frame, it runs along +x, and rises towards +y and +z.
struct Beam {
    axes: [usize; 3],
    signs: Vec3,
    least: Vec2,
    most: Vec2,
}

#[derive(Clone, Copy)]
struct Lines {
    min: Vec2,
    max: Vec2,
}

type Front = Vec<(u32, Lines)>;

impl Beam {
    fn all() -> impl Iterator<Item = Self> {
        (0..3 * 8 * SLOPES * SLOPES).map(|number| {
            let (main, signs, slopes) = (number as usize % 3, number / 3 % 8, number / 24);
            let least =
                Vec2::new((slopes % SLOPES) as f32, (slopes / SLOPES) as f32) / SLOPES as f32;
            Self {
                axes: [main, (main + 1) % 3, (main + 2) % 3],
                signs: Vec3::from_array(
                    [1, 2, 4].map(|it| if signs & it == 0 { 1.0 } else { -1.0 }),
                ),
                least,
                most: least + 1.0 / SLOPES as f32,
            }
        })
    }

    /// Every step is one tile further from the start, so all ways into a cluster are in one front.
    fn follow(
        &self,
        clusters: &[Cluster],
        from: u32,
        row: &mut [u8],
        [front, next]: &mut [Front; 2],
    ) {
        let start = &clusters[from as usize];
        front.push((from, self.through(start.bounds, self.layer(start))));
        while !front.is_empty() {
            front.sort_unstable_by_key(|it| it.0);
            for ways in front.chunk_by(|a, b| a.0 == b.0) {
                set_bit(row, ways[0].0);
                let Some(cluster) = clusters.get(ways[0].0 as usize) else { continue };
                let lines = ways.iter().fold(ways[0].1, |all, (_, it)| Lines {
                    min: all.min.min(it.min),
                    max: all.max.max(it.max),
                });
                self.leave(cluster, lines, next);
            }
            front.clear();
            std::mem::swap(front, next);
        }
    }

    #[inline]
    fn leave(&self, cluster: &Cluster, lines: Lines, next: &mut Front) {
        let layer = self.layer(cluster);
        for own_axis in 0..3 {
            let side = 2 * self.axes[own_axis] + usize::from(self.signs[own_axis] > 0.0);
            for portal in &cluster.portals[side] {
                let admitted = self.through(portal.bounds, layer);
                let Some(mut kept) = lines.shared_with(admitted) else { continue };
                if own_axis == 0 {
                    let onward = Lines { min: kept.min + self.least, max: kept.max + self.most };
                    kept = onward
                        .shared_with(self.through(portal.bounds, layer + 1.0))
                        .unwrap_or(onward);
                }
                next.push((portal.to, kept));
            }
        }
    }

    /// Where the layer of a cluster's tile starts.
    #[inline]
    fn layer(&self, cluster: &Cluster) -> f32 {
        let low = cluster.tile[self.axes[0]];
        if self.signs.x > 0.0 { low } else { -low - 1.0 }
    }

    /// Its lines that meet a box which starts no sooner than `layer`.
    #[inline]
    fn through(&self, bounds: Aabb, layer: f32) -> Lines {
        let own =
            |it: Vec3| Vec3::new(it[self.axes[0]], it[self.axes[1]], it[self.axes[2]]) * self.signs;
        let (a, b) = (own(bounds.min), own(bounds.max));
        let (min, max) = (a.min(b), a.max(b));
        Lines {
            min: Vec2::new(min.y, min.z) - self.most * (max.x - layer) - SLACK,
            max: Vec2::new(max.y, max.z) - self.least * (min.x - layer) + SLACK,
        }
    }
}

impl Lines {
    #[inline]
    fn shared_with(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmple(max).all().then_some(Self { min, max })
    }
}
