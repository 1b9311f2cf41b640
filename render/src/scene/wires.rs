//! Lines and wire shapes, for debug overlays.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::Scene;
use crate::{Bounds, Color, Transform};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LineVertex {
    position: Vec3,
    color: Color,
}

/// All the lines of a frame are one draw, a pixel wide, unlit and free of fog. Where something
/// hides them they are faint.
impl Scene {
    /// Draws a line between two points.
    pub fn draw_line(&mut self, from: impl Into<DVec3>, to: impl Into<DVec3>, color: Color) {
        let ends = [from.into(), to.into()].map(|end| (end - self.camera.position).as_vec3());
        self.push_line(ends, color);
    }

    /// Draws the edges of a box in the frame of `at`.
    pub fn draw_wire_box(&mut self, bounds: Bounds, at: &Transform, color: Color) {
        self.draw_wires(bounds.edges(), at, color);
    }

    /// Draws three circles around a ball.
    pub fn draw_wire_sphere(&mut self, centre: impl Into<DVec3>, radius: f32, color: Color) {
        let [x, y, z] = Vec3::AXES.map(|axis| axis * radius);
        let circles =
            [(x, y), (y, z), (z, x)].into_iter().flat_map(|(a, b)| circle(Vec3::ZERO, a, b));
        self.draw_wires(circles, &Transform::at(centre), color);
    }

    /// Draws a cylinder that stands on the origin of `at`.
    pub fn draw_wire_cylinder(&mut self, radius: f32, height: f32, at: &Transform, color: Color) {
        let (x, top, z) = (Vec3::X * radius, Vec3::Y * height, Vec3::Z * radius);
        let sides = [x, z, -x, -z].map(|foot| [foot, foot + top]);
        self.draw_wires(circle(Vec3::ZERO, x, z).chain(circle(top, x, z)).chain(sides), at, color);
    }

    fn draw_wires(&mut self, wires: impl Iterator<Item = [Vec3; 2]>, at: &Transform, color: Color) {
        let place = at.relative_to(self.camera.position);
        wires.for_each(|ends| self.push_line(ends.map(|end| place.transform_point3(end)), color));
    }

    fn push_line(&mut self, ends: [Vec3; 2], color: Color) {
        if self.lines.len() < Self::CAPACITY {
            self.lines.push(ends.map(|position| LineVertex { position, color }));
        }
    }
}

fn circle(centre: Vec3, a: Vec3, b: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
    const SEGMENTS: u8 = 32;
    let point = move |index: u8| {
        let (sin, cos) = (f32::from(index) / f32::from(SEGMENTS) * TAU).sin_cos();
        centre + a * cos + b * sin
    };
    (0..SEGMENTS).map(move |index| [point(index), point(index + 1)])
}
