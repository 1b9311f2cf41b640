//! Where blades of grass are drawn.
//!
//! Each tile is cut into square plots, whose blades the shader scatters in a fixed order. Later
//! blades shrink away sooner, so a distant plot need draw only its first few.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Patch, Placed};
use crate::renderer::Views;
use crate::{Bounds, Terrain};

const MAX_PLOT_METRES: f32 = 8.0;
const BLADES_PER_SQUARE_METRE: f32 = 85.0;
/// Up to here every blade stands, as in `grass.wgsl`. Beyond, they thin by the distance squared.
const DENSE_METRES: f32 = 8.0;
pub(super) const BLADE_INDICES: u32 = 9;

#[derive(Clone, Copy)]
pub(in crate::renderer) struct Meadow {
    pub(in crate::renderer) plot_cells: f32,
    /// In one plot.
    pub(in crate::renderer) blades: u32,
    plots_a_side: i32,
    plot_metres: f32,
    grass_height: f32,
}

impl Meadow {
    pub(in crate::renderer) fn of(terrain: &Terrain) -> Self {
        let tile_metres = terrain.tile_cells as f32 * terrain.cell_size;
        let plots = (tile_metres / MAX_PLOT_METRES).ceil();
        let plot_metres = (tile_metres / plots).min(MAX_PLOT_METRES);
        Self {
            plot_cells: terrain.tile_cells as f32 / plots,
            blades: blades(plot_metres),
            plots_a_side: plots as i32,
            plot_metres,
            grass_height: terrain.look.grass_height,
        }
    }

    /// Ranges of distance from the eye, with the blades that a plot in each needs.
    pub(super) fn rings(self, distance: f32) -> impl Iterator<Item = (Range<f32>, u32)> {
        [0.0..1.5, 1.5..2.5, 2.5..4.0, 4.0..f32::INFINITY].into_iter().filter_map(
            move |ring: Range<f32>| {
                let metres = ring.start * DENSE_METRES..(ring.end * DENSE_METRES).min(distance);
                let blades = (self.blades as f32 / ring.start.max(1.0).powi(2)).ceil() as u32;
                (!metres.is_empty()).then_some((metres, blades))
            },
        )
    }

    /// The plots of a tile that are in a ring and in view.
    pub(super) fn plots(
        self,
        tile: &Placed,
        ring: Range<f32>,
        views: &Views,
    ) -> impl Iterator<Item = Patch> {
        let Bounds { min, max } = tile.bounds;
        let plot_at = |metres: f32| ((metres - min.xz()) / self.plot_metres).floor().as_ivec2();
        let first = plot_at(-ring.end).max(IVec2::ZERO);
        let last = plot_at(ring.end).min(IVec2::splat(self.plots_a_side - 1));
        let rows =
            (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
        rows.filter_map(move |plot| {
            let corner: Vec2 = min.xz() + plot.as_vec2() * self.plot_metres;
            let size = Vec3::new(self.plot_metres, max.y - min.y, self.plot_metres);
            let corner = Vec3::new(corner.x, min.y, corner.y);
            let roots = Bounds { min: corner, max: corner + size };
            let blades = Bounds::centred(roots.centre(), size + self.grass_height * 4.0);
            let global = tile
                .key
                .wrapping_mul(IVec2::splat(self.plots_a_side))
                .wrapping_add(plot)
                .as_uvec2();
            (ring.contains(&roots.distance()) && views.frustums[0].touches(&blades)).then(|| {
                Patch {
                    plot: plot.as_vec2() * self.plot_cells,
                    seed: global.x.wrapping_mul(0x9e37_79b1) ^ global.y.wrapping_mul(0x85eb_ca6b),
                    ..tile.patch
                }
            })
        })
    }
}

/// A blade has five corners: two at its root, two half way, and its tip.
pub(super) fn blade_indices() -> impl Iterator<Item = u32> {
    const CORNERS: [u32; BLADE_INDICES as usize] = [0, 1, 2, 2, 1, 3, 2, 3, 4];
    (0..blades(MAX_PLOT_METRES)).flat_map(|blade| CORNERS.map(|corner| blade * 5 + corner))
}

fn blades(plot_metres: f32) -> u32 {
    (plot_metres * plot_metres * BLADES_PER_SQUARE_METRE).ceil() as u32
}
