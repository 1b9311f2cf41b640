//! Ground that is a grid of cubes, each a metre wide.

use std::fmt::Debug;

use glam::{DVec3, IVec3, Vec3};

use crate::{Aabb, Impact, MAX_COORDINATE};

/// What fills a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Matter {
    /// Nothing that a body meets.
    Open,
    /// A cube.
    Solid,
    /// Water, up to this share of the cell's height unless there is more above.
    Liquid(f32),
}

/// A grid of blocks that need not all be present. Whatever comes to a part that is missing waits.
pub trait Blocks: Debug + Send + Sync {
    /// Only the cells from y = 0 up to this may be other than open.
    fn height(&self) -> i32;

    /// What fills the cell whose least corner is `cell`. `None` if it is missing, and then so are all
    /// the cells above and below it.
    fn matter(&self, cell: IVec3) -> Option<Matter>;

    /// Visits the solid cells from `low` to `high`, in an order that depends on nothing else. Returns
    /// false if some cell there is missing.
    fn visit_solids(&self, low: IVec3, high: IVec3, visit: &mut dyn FnMut(IVec3)) -> bool {
        let mut is_whole = true;
        for (x, z) in (low.z..=high.z).flat_map(|z| (low.x..=high.x).map(move |x| (x, z))) {
            is_whole &= self.matter(IVec3::new(x, 0, z)).is_some();
            let cells = (low.y.max(0)..=high.y.min(self.height())).map(|y| IVec3::new(x, y, z));
            cells.filter(|&cell| self.matter(cell) == Some(Matter::Solid)).for_each(&mut *visit);
        }
        is_whole
    }
}

impl dyn Blocks + '_ {
    /// Whether all within a metre of `point` is present.
    pub fn is_present_around(&self, point: Vec3) -> bool {
        let corners = [(-1, -1), (-1, 1), (1, -1), (1, 1)].map(|(x, z)| IVec3::new(x, 0, z));
        corners.iter().all(|&step| self.matter(cell_at(point) + step).is_some())
    }

    /// Where a ray meets a solid cell other than the one that it starts in. It ends at one that is
    /// missing, and meets nothing.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Impact> {
        for (cell, distance, normal) in cells_along(origin, direction, max_distance).skip(1) {
            if cell.y < 0 && direction.y <= 0.0 || cell.y >= self.height() && direction.y >= 0.0 {
                break;
            }
            if self.matter(cell)? == Matter::Solid {
                return Some(Impact::new(distance.into(), normal.as_dvec3()));
            }
        }
        None
    }

    /// The top of the solid cells that `point` is in or above, or 0. `None` if they are missing.
    pub fn floor(&self, point: Vec3) -> Option<f32> {
        let cell = cell_at(point);
        self.matter(cell)?;
        let is_solid = |y: &i32| self.matter(cell.with_y(*y)) == Some(Matter::Solid);
        let below = (0..=cell.y.min(self.height())).rev().find(is_solid);
        Some(below.map_or(0, |y| y + (y..=self.height()).take_while(is_solid).count() as i32) as f32)
    }

    /// The y of the surface of the liquid that holds `point`, if one does.
    pub fn liquid_surface(&self, point: Vec3) -> Option<f32> {
        let (mut cell, mut surface) = (cell_at(point), None);
        while let Some(Matter::Liquid(fill)) = self.matter(cell) {
            surface = Some(cell.y as f32 + fill);
            cell.y += 1;
        }
        surface.filter(|&surface| surface >= point.y)
    }
}

/// The cells that a ray passes through, in order. Each comes with the distance at which the ray enters
/// it, and the step out of the face that it enters by. For the first, both are zero.
pub fn cells_along(
    origin: Vec3,
    direction: Vec3,
    max_distance: f32,
) -> impl Iterator<Item = (IVec3, f32, IVec3)> {
    let direction = direction.as_dvec3().normalize_or_zero();
    let (mut cell, steps) = (cell_at(origin), direction.signum().as_ivec3());
    let spans = direction.abs().recip();
    let faces = (cell + steps.max(IVec3::ZERO)).as_dvec3();
    let ahead = (faces - origin.as_dvec3()).abs() * spans;
    let mut ahead = DVec3::select(spans.is_finite_mask(), ahead, DVec3::INFINITY);
    let furthest = f64::from(max_distance).min(4.0 * f64::from(MAX_COORDINATE));
    std::iter::once((cell, 0.0, IVec3::ZERO)).chain(std::iter::from_fn(move || {
        let axis = ahead.min_position();
        let distance = Some(ahead[axis]).filter(|&it| it <= furthest)?;
        cell[axis] += steps[axis];
        ahead[axis] += spans[axis];
        Some((cell, distance as f32, IVec3::AXES[axis] * -steps[axis]))
    }))
}

#[inline]
pub(crate) fn cell_at(point: Vec3) -> IVec3 {
    let near = point.max(Vec3::splat(-2.0 * MAX_COORDINATE)).min(Vec3::splat(2.0 * MAX_COORDINATE));
    IVec3::from(near.to_array().map(|it| crate::math::floor(it.into())))
}

#[inline]
pub(crate) fn cube(cell: IVec3) -> Aabb {
    Aabb::new(cell.as_vec3(), (cell + 1).as_vec3())
}
