//! Small pictures of things, made from their triangles.

use std::sync::Arc;

use demesne_render::{Bounds, Color};
use egui::{Color32, Mesh, Rect, Rgba, Shape, vec2};
use glam::{Quat, Vec2, Vec3};

use crate::stage::Facet;

const MOST_FACETS: usize = 2000;

/// A picture of an entity, from [`Stage::icon`](crate::Stage::icon). Clones share it, and are equal.
#[derive(Clone, Debug, Default)]
pub struct Icon(Arc<[([Vec2; 3], Color32)]>);

impl Icon {
    /// The picture as a shape that fills a square.
    pub fn shape(&self, room: Rect) -> Shape {
        let mut mesh = Mesh::default();
        for (first, (corners, color)) in (0..).step_by(3).zip(self.0.iter()) {
            for corner in corners {
                mesh.colored_vertex(
                    room.center() + vec2(corner.x, -corner.y) * room.width(),
                    *color,
                );
            }
            mesh.add_triangle(first, first + 1, first + 2);
        }
        Shape::mesh(mesh)
    }

    /// From triangles within half a unit of the middle, with y up.
    pub(crate) fn of(triangles: impl Iterator<Item = ([Vec2; 3], Color32)>) -> Self {
        Self(triangles.collect())
    }

    /// Seen from above and one side, and painted from far to near.
    pub(crate) fn new(facets: &[Facet], tint: Color) -> Self {
        let view = Quat::from_rotation_x(0.65) * Quat::from_rotation_y(-0.8);
        let light = Vec3::new(-0.4, 0.7, 0.6);
        // At its true thickness a stick would be a hair.
        let size = extent(facets.iter().flat_map(|it| it.corners)).size().max(Vec3::splat(1e-6));
        let stretch = (size.max_element() / 7.0 / size).max(Vec3::ONE);
        let mut seen = Vec::new();
        for Facet { corners, color, glow } in facets.iter().take(MOST_FACETS) {
            let [a, b, c] = corners.map(|corner| view * (corner * stretch));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            let shade = 0.55 + 0.9 * normal.dot(light).max(0.0) + glow.min(0.5);
            let lit = Vec3::new(color.r * tint.r, color.g * tint.g, color.b * tint.b) * shade;
            seen.extend(
                (normal.z > 0.0).then_some(([a, b, c], Rgba::from_rgb(lit.x, lit.y, lit.z))),
            );
        }
        let depth = |corners: &[Vec3; 3]| corners.iter().sum::<Vec3>().z;
        seen.sort_by(|a, b| depth(&a.0).total_cmp(&depth(&b.0)));
        let all = extent(seen.iter().flat_map(|it| it.0));
        let side = all.size().truncate().max_element().max(1e-6);
        let fitted = |corner: Vec3| (corner - all.centre()).truncate() / side;
        Self(seen.iter().map(|(corners, color)| (corners.map(fitted), (*color).into())).collect())
    }
}

fn extent(points: impl Iterator<Item = Vec3> + Clone) -> Bounds {
    let [min, max] =
        [Vec3::min, Vec3::max].map(|pick| points.clone().reduce(pick).unwrap_or_default());
    Bounds::new(min, max)
}

impl PartialEq for Icon {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.is_empty() && other.0.is_empty()
    }
}
