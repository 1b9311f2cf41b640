//! The ground as rapier sees it: a half-space, or patches of triangles under the awake bodies.
//!
//! Patches are meshes, not parry's heightfields, whose outer edges stop a sliding box.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{ColliderHandle, PhysicsWorld, Shape, SharedShape, TriMesh, TriMeshFlags};
use serde::{Deserialize, Serialize};

use super::groups;
use super::lattice::Lattice;
use crate::terrain::ground::Facet;
use crate::{Aabb, Ground, Heightfield};

/// The cells from one patch to the next.
const PITCH: i32 = 8;
/// Enough to overlap the next patch by a cell.
const SAMPLES: i32 = PITCH + 2;
/// A change of gradient that makes an edge a ridge, and a gradient on which a ball can linger.
const SHARP: f32 = 0.05;
const GENTLE: f32 = 0.03;

/// The level, and the row and column among the patches of that level.
type Key = (u8, i32, i32);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Patches {
    kind: Option<Kind>,
    plane: Option<ColliderHandle>,
    patches: BTreeMap<Key, Patch>,
    /// Where the heights may have changed since the last step.
    doubted: Option<Aabb>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Flat(f32),
    Terrain(Lattice),
}

#[derive(Serialize, Deserialize)]
struct Patch {
    collider: ColliderHandle,
    heights: Vec<f32>,
    last_wanted: u64,
}

impl Patches {
    pub(super) fn doubt(&mut self, region: Aabb) {
        self.doubted = Some(self.doubted.map_or(region, |old| old.union(&region)));
    }

    /// Drops what no longer matches `ground`, and says whether bodies need to load it again.
    pub(super) fn refresh(&mut self, world: &mut PhysicsWorld, ground: &Ground) -> bool {
        let kind = match ground {
            Ground::Flat(height) => Kind::Flat(*height),
            Ground::Terrain(terrain) => Kind::Terrain(Lattice::of(terrain)),
        };
        let doubted = self.doubted.take();
        if self.kind.replace(kind) != Some(kind) {
            self.retain(world, |_, _| false);
            if let Some(plane) = self.plane.take() {
                world.remove_collider(plane);
            }
            if let Kind::Flat(height) = kind {
                let plane = groups::obstacle(SharedShape::halfspace(Vec3::Y), groups::STATIC);
                self.plane = Some(world.colliders.insert(plane.translation(Vec3::Y * height)));
            }
            return true;
        }
        let (Some(region), Kind::Terrain(lattice)) = (doubted, kind) else { return false };
        // Often only the water has changed, and comparing is far cheaper than building.
        let before = self.patches.len();
        self.retain(world, |key, patch| {
            let low = lattice.place(key.0, first_sample(key)).as_vec2();
            let high = low + lattice.cell(key.0) * SAMPLES as f32;
            let apart = high.cmplt(region.min.xz()).any() || low.cmpgt(region.max.xz()).any();
            apart || patch.heights == heights(&lattice, ground, key)
        });
        self.patches.len() < before
    }

    /// The level of detail for something `width` metres across, and the width of its cells.
    pub(super) fn level_for(&self, width: f32) -> (u8, f32) {
        let Some(Kind::Terrain(lattice)) = self.kind else { return (0, f32::INFINITY) };
        let level = lattice.level_for(width);
        (level, lattice.cell(level))
    }

    #[inline]
    pub(super) fn facet(&self, ground: &Ground, level: u8, point: Vec3) -> Facet {
        match &self.kind {
            Some(Kind::Terrain(lattice)) => lattice.facet(ground, level, point.xz().as_dvec2()),
            _ => ground.facet(DVec2::ZERO),
        }
    }

    /// Gives rapier the terrain under `region`.
    pub(super) fn load(
        &mut self,
        world: &mut PhysicsWorld,
        ground: &Ground,
        level: u8,
        region: &Aabb,
        now: u64,
    ) {
        let Some(Kind::Terrain(lattice)) = self.kind else { return };
        let patch_at = |place: Vec2| {
            (lattice.cells(level, place.as_dvec2()) / f64::from(PITCH)).floor().as_ivec2()
        };
        let (low, high) = (patch_at(region.min.xz()), patch_at(region.max.xz()));
        for row in low.y..=high.y {
            for column in low.x..=high.x {
                let key = (level, row, column);
                if let Some(patch) = self.patches.get_mut(&key) {
                    patch.last_wanted = now;
                    continue;
                }
                let heights = heights(&lattice, ground, key);
                if heights.iter().any(|&height| height >= region.min.y)
                    && let Some(collider) = build(world, &lattice, key, &heights)
                {
                    self.patches.insert(key, Patch { collider, heights, last_wanted: now });
                }
            }
        }
    }

    pub(super) fn drop_unwanted(&mut self, world: &mut PhysicsWorld, since: u64) {
        self.retain(world, |_, patch| patch.last_wanted >= since);
    }

    fn retain(&mut self, world: &mut PhysicsWorld, keep: impl Fn(Key, &Patch) -> bool) {
        for (_, patch) in self.patches.extract_if(.., |&key, patch| !keep(key, patch)) {
            world.remove_collider(patch.collider);
        }
    }
}

/// Of all the meshes that rapier is given, only terrain has an inside.
#[inline]
pub(super) fn as_patch(shape: &dyn Shape) -> Option<&TriMesh> {
    shape.as_trimesh().filter(|mesh| mesh.flags().contains(TriMeshFlags::ORIENTED))
}

fn first_sample((_, row, column): Key) -> IVec2 {
    IVec2::new(column, row) * PITCH
}

/// The x and z of a patch's samples, row by row.
fn places(lattice: &Lattice, key: Key) -> impl Iterator<Item = DVec2> {
    (0..SAMPLES * SAMPLES).map(move |index| {
        lattice.place(key.0, first_sample(key) + IVec2::new(index % SAMPLES, index / SAMPLES))
    })
}

fn heights(lattice: &Lattice, ground: &Ground, key: Key) -> Vec<f32> {
    places(lattice, key).map(|place| ground.facet(place).height as f32).collect()
}

fn build(
    world: &mut PhysicsWorld,
    lattice: &Lattice,
    key: Key,
    heights: &[f32],
) -> Option<ColliderHandle> {
    // Vertices count from the patch's middle, so they are as exact far from the origin as near it.
    let middle = lattice.place(key.0, first_sample(key) + PITCH / 2).as_vec2();
    let vertices = places(lattice, key).zip(heights).map(|(place, height)| {
        let across = (place - middle.as_dvec2()).as_vec2();
        Vec3::new(across.x, height - heights[0], across.y)
    });
    let (side, cell) = (SAMPLES as u32, lattice.cell(key.0));
    let [columns, rows] = [(1, side), (side, 1)].map(|(across, along)| {
        PITCH as u32 + u32::from(ends_on_ridge(heights, cell, across, along))
    });
    let triangles = (0..columns * rows).flat_map(|cell| {
        let first = cell / columns * side + cell % columns;
        Heightfield::CELL_TRIANGLES
            .map(|corners| corners.map(|[column, row]| first + row * side + column))
    });
    let flags = TriMeshFlags::ORIENTED | TriMeshFlags::FIX_INTERNAL_EDGES;
    let mesh = SharedShape::trimesh_with_flags(vertices.collect(), triangles.collect(), flags);
    let collider = groups::obstacle(mesh.ok()?, groups::terrain(key.0));
    Some(world.colliders.insert(collider.translation(Vec3::new(middle.x, heights[0], middle.y))))
}

/// Whether a patch must overlap the next. Parry finds a ball's contact with a ridge only in a mesh
/// that has both its sides, but bodies on an overlap pay for their triangles twice.
///
/// `across` and `along` are the steps in `heights` over the seam and along it.
fn ends_on_ridge(heights: &[f32], cell: f32, across: u32, along: u32) -> bool {
    let gradient = |from: u32| (heights[(from + across) as usize] - heights[from as usize]) / cell;
    (0..=PITCH as u32).map(|edge| PITCH as u32 * across + edge * along).any(|start| {
        // Of the two triangles that share the edge.
        let (before, after) = (gradient(start - across), gradient(start + along));
        before > after && (before - after > SHARP || before.abs().min(after.abs()) < GENTLE)
    })
}
