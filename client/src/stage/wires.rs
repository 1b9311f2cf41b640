//! Colliders and visibility spheres, for the debug overlay.

use demesne_client_lib::{Collider, Game, Value};
use demesne_render::{Bounds, Color, Scene, Transform};
use glam::Vec3;

use super::Stage;
use super::body::{Body, point};

const COLLIDERS: usize = 200;
const SPHERES: usize = 12;
/// A collider with more triangles is shown as its box.
const MOST_TRIANGLES: usize = 2000;

impl Stage {
    /// The nearest: solids in green, walkers in yellow and pools in blue.
    pub(crate) fn draw_colliders(&self, scene: &mut Scene) {
        let [green, yellow, blue] = [0x50ff70, 0xffe050, 0x50b0ff].map(Color::hex);
        for (body, at) in self.nearest(COLLIDERS) {
            match &body.dress.collider {
                Some(Collider::Solid(shape)) if body.dress.wires().len() > MOST_TRIANGLES => {
                    scene.draw_wire_box(
                        Bounds::new(shape.bounds().min, shape.bounds().max),
                        at,
                        green,
                    );
                }
                Some(Collider::Solid(_)) => {
                    for [a, b, c] in
                        body.dress.wires().iter().map(|it| it.corners.map(|it| point(at, it)))
                    {
                        [(a, b), (b, c), (c, a)]
                            .into_iter()
                            .for_each(|(from, to)| scene.draw_line(from, to, green));
                    }
                }
                Some(Collider::Walker(room)) => {
                    let feet = Transform::at(point(at, Vec3::Y * room.min.y));
                    scene.draw_wire_cylinder(room.max.x, room.size().y, &feet, yellow);
                }
                Some(Collider::Water(Some(pool))) => {
                    scene.draw_wire_box(Bounds::new(pool.min, pool.max), at, blue)
                }
                _ => {}
            }
        }
    }

    /// From how far each of the nearest entities is seen, by the server's rule.
    pub(crate) fn draw_spheres(&self, game: &Game, scene: &mut Scene) {
        for (body, at) in self.nearest(SPHERES) {
            let stated = game
                .replica()
                .entity(body.id)
                .and_then(|it| it.prop("vis-dist"))
                .and_then(Value::as_f64);
            let by_size =
                body.dress.bounds.map_or(25.0, |it| (57.29 * it.size().length() / 2.0).max(10.0));
            scene.draw_wire_sphere(
                at.position,
                stated.map_or(by_size, |it| it as f32),
                Color::hex(0xff70e0),
            );
        }
    }

    fn nearest(&self, count: usize) -> impl Iterator<Item = (&Body, &Transform)> {
        let mut placed =
            Vec::from_iter(self.bodies.values().filter_map(|it| Some((it, it.place.as_ref()?))));
        let distance = |at: &Transform| at.position.distance_squared(self.camera.position);
        placed.sort_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        placed.into_iter().take(count)
    }
}
