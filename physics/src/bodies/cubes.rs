//! Blocks as rapier sees them: a static cube for each that has an open side.

use std::sync::LazyLock;

use glam::{IVec3, Quat, Vec3};
use rapier3d::math::Pose;

use crate::scene::among_blocks::cells_of;
use crate::{Aabb, Matter, Scene, Shape};

/// The ids of cubes, which no entity has, start here.
pub(super) const FIRST_ID: u64 = 1 << 63;

static CUBE: LazyLock<Shape> = LazyLock::new(|| Shape::cuboid(Aabb::new(Vec3::ZERO, Vec3::ONE)));

/// Adds those in `region` to `found`.
pub(super) fn gather(scene: &Scene, region: &Aabb, found: &mut Vec<(u64, Shape, Pose)>) {
    let Some(blocks) = scene.blocks() else { return };
    let (low, high) = cells_of(region);
    blocks.visit_solids(low, high, &mut |cell| {
        let mut sides = IVec3::AXES.into_iter().flat_map(|axis| [cell + axis, cell - axis]);
        if sides.any(|side| blocks.matter(side) != Some(Matter::Solid)) {
            let packed = cell.to_array().iter().fold(0, |id, &it| id << 20 | it as u64 & 0xf_ffff);
            let pose = Pose::from_parts(cell.as_vec3(), Quat::IDENTITY);
            found.push((FIRST_ID | packed, CUBE.clone(), pose));
        }
    });
}
