//! The faces that are not merged: the sides and undersides of fluids, plants, and boxes.

use glam::IVec3;

use super::mesher::{INNER, beyond, next};
use super::palette::Form;
use super::quads::{CROSSED, Quads};
use super::survey::{Rows, STEPS, Survey, bits};
use super::{CHUNK, Cells};

pub(super) fn banks(survey: &Survey, cells: &Cells, forms: &[Form], quads: &mut Quads) {
    for (y, z) in rows(&survey.fluid) {
        bank::<0>(survey, cells, forms, quads, [y, z]);
        bank::<1>(survey, cells, forms, quads, [y, z]);
        bank::<2>(survey, cells, forms, quads, [y, z]);
        bank::<4>(survey, cells, forms, quads, [y, z]);
        bank::<5>(survey, cells, forms, quads, [y, z]);
    }
}

/// A fluid shows wherever it stands higher than the next cell's.
#[inline(always)]
fn bank<const FACING: usize>(
    Survey { opaque, fluid, .. }: &Survey,
    cells: &Cells,
    forms: &[Form],
    quads: &mut Quads,
    [y, z]: [usize; 2],
) {
    let (wet, covered) = (beyond::<FACING>(fluid, y, z), beyond::<FACING>(fluid, y + 1, z));
    for x in bits(fluid[y][z] & !beyond::<FACING>(opaque, y, z) & !(wet & covered) & INNER) {
        let cell = x + y * STEPS[1] + z * STEPS[2];
        let form = &forms[usize::from(cells.blocks[cell])];
        let top = if fluid[y + 1][z] >> x & 1 == 1 { 16 } else { form.height };
        let foot = match wet >> x & 1 {
            0 => 0,
            _ => forms[usize::from(cells.blocks[next::<FACING>(cell)])].height,
        };
        if top > foot {
            let light = u16::from(cells.light[cell].max(cells.light[next::<FACING>(cell)]));
            let corners = [4 * (1 << 12 | light >> 4 << 6 | light & 15); 4];
            let room = [[0, foot, 0], [16, top, 16]].map(|it| placed([x, y, z], it));
            quads.push_side(FACING, (form.surface, form.paints[FACING]), room, corners);
        }
    }
}

pub(super) fn shaped(survey: &Survey, cells: &Cells, forms: &[Form], quads: &mut Quads) {
    for (y, z) in rows(&survey.shaped) {
        for x in bits(survey.shaped[y][z] & INNER) {
            let cell = x + y * STEPS[1] + z * STEPS[2];
            let (form, light) = (&forms[usize::from(cells.blocks[cell])], survey.even(cell));
            let Some(pieces) = &form.pieces else {
                for [near, far] in [[2, 14], [14, 2]] {
                    let corners = [[2, 0, near], [14, 0, far], [2, 16, near], [14, 16, far]];
                    let corners = corners.map(|it| placed([x, y, z], it));
                    quads.push(CROSSED, (form.surface, form.paints[0]), corners, light);
                }
                continue;
            };
            let is_joined = |way: IVec3| {
                let beside = IVec3::new(x as i32, y as i32, z as i32) - 1 + way;
                (-1..=1).any(|rise| {
                    let block = cells.blocks[Cells::index(beside + IVec3::Y * rise)];
                    forms.get(usize::from(block)).is_some_and(|it| it.family == form.family)
                })
            };
            let is_drawn =
                |way: Option<IVec3>| way.is_none_or(|it| form.family != 0 && is_joined(it));
            for piece in pieces.iter().filter(|it| is_drawn(it.towards)) {
                let room = piece.corners.map(|it| placed([x, y, z], it));
                for (facing, paint) in piece.paints.into_iter().enumerate() {
                    quads.push_side(facing, (piece.surface, paint), room, light);
                }
            }
        }
    }
}

/// The padded y and z of the chunk's own rows that have any bit.
fn rows(rows: &Rows) -> impl Iterator<Item = (usize, usize)> {
    let all = (1..=CHUNK).flat_map(|y| (1..=CHUNK).map(move |z| (y, z)));
    all.filter(|&(y, z)| rows[y][z] & INNER != 0)
}

/// From sixteenths within a padded cell to those within the chunk.
fn placed(cell: [usize; 3], within: [u8; 3]) -> [u16; 3] {
    std::array::from_fn(|axis| (cell[axis] as u16 - 1) * 16 + u16::from(within[axis]))
}
