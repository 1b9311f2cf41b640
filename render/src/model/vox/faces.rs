//! Turns voxels into few, large faces.

use dot_vox::DotVoxData;
use glam::Vec3;

use super::{Budget, ModelError, VOXEL_METRES, Y_UP, at_most, ensure, limits};
use crate::mesh::{PackedVertex, Quads};
use crate::{Bounds, Color, Mesh};

pub(super) struct Mesher {
    /// The colour and glow of each palette index.
    paints: [(Color, f32); 256],
    /// A bit for each of the 256³ cells that a model can have. Clear between models.
    solid: Vec<u64>,
}

/// A rectangle of like faces. `across` and `along` are the two axes after the one that it faces.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Patch {
    layer: u8,
    paint: u8,
    /// The first and last cell.
    across: [u8; 2],
    along: [u8; 2],
}

impl Mesher {
    pub(super) fn new(vox: &DotVoxData) -> Self {
        let mut paints = [(Color::WHITE, 0.0); 256];
        for (paint, color) in paints.iter_mut().zip(&vox.palette) {
            paint.0 = Color::hex(u32::from_be_bytes([0, color.r, color.g, color.b]));
        }
        for material in vox.materials.iter().filter(|it| it.material_type() == Some("_emit")) {
            // Materials count from 1, as the file's indices do.
            if let Some(paint) = paints.get_mut(material.id.wrapping_sub(1) as usize) {
                let power = 1.0 + material.radiant_flux().unwrap_or(0.0);
                paint.1 = material.emission().or(material.weight()).unwrap_or(1.0) * power * 2.0;
            }
        }
        Self { paints, solid: vec![0; (1 << 24) / 64] }
    }

    /// The mesh has its origin where MagicaVoxel has the model's pivot.
    pub(super) fn mesh(
        &mut self,
        model: &dot_vox::Model,
        budget: &mut Budget,
    ) -> Result<Mesh, ModelError> {
        let size = [model.size.x, model.size.y, model.size.z];
        ensure(size.iter().all(|&side| side <= 256), "a model is over 256 voxels a side")?;
        budget.take::<Patch>(model.voxels.len() * 2)?;
        let cells = || model.voxels.iter().map(|voxel| ([voxel.x, voxel.y, voxel.z], voxel.i));
        cells().for_each(|(cell, _)| self.solid[bit(cell) / 64] |= 1 << (bit(cell) % 64));

        let pivot = Vec3::from(size.map(|side| (side / 2) as f32));
        let (mut quads, mut triangles) = (Quads::default(), 0);
        for (axis, step) in [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)] {
            let exposed = cells().filter(|&(cell, _)| !self.is_covered(cell, axis, step));
            let patches = merged(exposed.map(|(cell, paint)| Patch {
                layer: cell[axis],
                paint,
                across: [cell[(axis + 1) % 3]; 2],
                along: [cell[(axis + 2) % 3]; 2],
            }));
            triangles += patches.len() * 2;
            at_most(triangles, limits::TRIANGLES, "triangles")?;
            budget.take::<([PackedVertex; 4], [u32; 12])>(patches.len())?;
            let normal = Y_UP * Vec3::AXES[axis] * f32::from(step);
            let (facing, greater) = (normal.abs().max_position(), normal.element_sum() > 0.0);
            for patch in patches {
                let (color, glow) = self.paints[usize::from(patch.paint)];
                quads.push_face(patch.bounds(axis, pivot), facing, greater, color, glow);
            }
        }
        cells().for_each(|(cell, _)| self.solid[bit(cell) / 64] = 0);
        Ok(quads.into_mesh())
    }

    fn is_covered(&self, mut cell: [u8; 3], axis: usize, step: i8) -> bool {
        let Some(next) = cell[axis].checked_add_signed(step) else { return false };
        cell[axis] = next;
        self.solid[bit(cell) / 64] >> (bit(cell) % 64) & 1 == 1
    }
}

fn bit([x, y, z]: [u8; 3]) -> usize {
    usize::from(x) | usize::from(y) << 8 | usize::from(z) << 16
}

/// Joins faces into strips, and then strips of the same length into rectangles.
fn merged(faces: impl Iterator<Item = Patch>) -> Vec<Patch> {
    let mut patches: Vec<Patch> = faces.collect();
    for _ in 0..2 {
        patches.sort_unstable();
        patches.dedup_by(|next, kept| {
            let joins = (next.layer, next.paint, next.across)
                == (kept.layer, kept.paint, kept.across)
                && next.along[0] <= kept.along[1].saturating_add(1);
            if joins {
                kept.along[1] = next.along[1];
            }
            joins
        });
        patches.iter_mut().for_each(|patch| std::mem::swap(&mut patch.across, &mut patch.along));
    }
    patches
}

impl Patch {
    /// The box of its voxels, in metres along our axes.
    fn bounds(&self, axis: usize, pivot: Vec3) -> Bounds {
        let [min, max] = [0, 1].map(|end| {
            let mut corner = [self.layer, self.across[end], self.along[end]].map(f32::from);
            corner.rotate_right(axis);
            Y_UP * (Vec3::from(corner) + end as f32 - pivot) * VOXEL_METRES
        });
        Bounds::new(min, max)
    }
}
