//! The landscape as rapier's colliders, for the baselines.

use demesne_physics::{Heightfield, Vec3};
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, ColliderSet, SharedShape};

use super::{BOX_HALF_WIDTH_M, BOX_HEIGHT_M, Landscape, TILE_M};

impl Landscape {
    /// Adds the ground and the boxes. `added` is given each box in turn.
    pub(crate) fn add_colliders(
        &self,
        colliders: &mut ColliderSet,
        mut added: impl FnMut(ColliderHandle),
    ) {
        let tiles = self.side_m / TILE_M;
        for at in 0..tiles * tiles {
            colliders.insert(tile(&self.ground, at % tiles * TILE_M, at / tiles * TILE_M));
        }
        let cuboid = SharedShape::cuboid(BOX_HALF_WIDTH_M, BOX_HEIGHT_M / 2.0, BOX_HALF_WIDTH_M);
        for base in self.statics() {
            let centre = base + Vec3::Y * (BOX_HEIGHT_M / 2.0);
            added(colliders.insert(ColliderBuilder::new(cuboid.clone()).translation(centre)));
        }
    }
}

/// The tile whose first sample is at `column`, `row` of `ground`, with the very same triangles.
fn tile(ground: &Heightfield, column: u32, row: u32) -> ColliderBuilder {
    // parry's samples are column-major, and its heightfield is centred on its origin.
    let heights = (column..=column + TILE_M)
        .flat_map(|column| (row..=row + TILE_M).map(move |row| ground.sample(column, row)));
    let (samples, side) = (TILE_M as usize + 1, TILE_M as f32);
    let heights = Array2::new(samples, samples, heights.collect());
    let mut field = HeightField::new(heights, Vec3::new(side, 1.0, side));
    *field.cells_statuses_mut() =
        Array2::repeat(samples - 1, samples - 1, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
    let centre = ground.origin() + side / 2.0;
    let centre = Vec3::new(centre.x + column as f32, 0.0, centre.y + row as f32);
    ColliderBuilder::new(SharedShape::new(field)).translation(centre)
}

#[cfg(test)]
mod tests {
    use rapier3d::prelude::Ray;

    use super::*;

    #[test]
    fn a_tile_has_the_triangles_of_the_ground() {
        let heights = (0..129 * 129_u32).map(|at| (at * at % 7) as f32).collect();
        let ground = Heightfield::new(129, 129, 1.0, [-64.0, -64.0].into(), heights).unwrap();
        let tile = tile(&ground, 64, 0).build();
        for (x, z) in [(0.2, -0.3), (10.7, -50.9), (33.4, -7.2), (63.6, -63.5)] {
            let ray = Ray::new(Vec3::new(x, 10.0, z), Vec3::NEG_Y);
            let drop = tile.shape().cast_ray(tile.position(), &ray, 20.0, true).unwrap();
            assert!((10.0 - drop - ground.height(x, z).unwrap()).abs() < 1e-3, "at {x}, {z}");
        }
    }
}
