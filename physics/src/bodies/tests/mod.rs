//! Tests of rigid bodies through the public API, and what they share.

mod checkpoints;
mod extremes;
mod falling;
mod footing;
mod ground;
mod shapes;
mod sleeping;
mod walkers;
mod water;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::tests::{DT, EVERYWHERE, Random, assert_near, centred};
use crate::*;

const GRAVITY: f32 = 9.81;

/// A scene and its bodies, kept in step as a domain keeps them.
struct Yard {
    scene: Scene,
    bodies: Bodies,
    things: BTreeMap<u64, Thing>,
    next_id: u64,
}

#[derive(Clone)]
struct Thing {
    shape: Shape,
    state: BodyState,
    solid: bool,
    handle: Handle,
}

#[derive(Clone, Copy)]
enum Handle {
    Static(StaticHandle),
    Ghost(GhostHandle),
}

impl Yard {
    fn flat() -> Self {
        Self::new(Ground::Flat(0.0))
    }

    fn new(ground: Ground) -> Self {
        let scene = Scene::new(ground, EVERYWHERE);
        Self { scene, bodies: Bodies::default(), things: BTreeMap::new(), next_id: 0 }
    }

    /// Adds a static box.
    fn block(&mut self, min: [f32; 3], max: [f32; 3]) -> u64 {
        self.fix(Shape::cuboid(Aabb::new(min.into(), max.into())), Vec3::ZERO)
    }

    fn fix(&mut self, shape: Shape, pos: Vec3) -> u64 {
        let id = self.index(&shape, at(pos), true);
        self.bodies.disturb(&self.scene, Some(id), self.bounds(id));
        id
    }

    /// Adds a 1 m crate of 20 kg, with its origin at the bottom centre.
    fn add_crate(&mut self, state: BodyState) -> u64 {
        self.add(&crate_shape(), weighing(20.0), state)
    }

    fn add(&mut self, shape: &Shape, settings: BodySettings, state: BodyState) -> u64 {
        let id = self.index(shape, state, settings.solid);
        self.bodies.insert(id, shape, &settings, &state);
        id
    }

    fn index(&mut self, shape: &Shape, state: BodyState, solid: bool) -> u64 {
        self.next_id += 1;
        let handle = place(&mut self.scene, self.next_id, shape, &state, solid);
        self.things.insert(self.next_id, Thing { shape: shape.clone(), state, solid, handle });
        self.next_id
    }

    fn unindex(&mut self, id: u64) {
        match self.things.remove(&id).unwrap().handle {
            Handle::Static(handle) => self.scene.remove_static(handle),
            Handle::Ghost(handle) => self.scene.remove_ghost(handle),
        }
    }

    fn delete_body(&mut self, id: u64) {
        self.unindex(id);
        self.bodies.remove(id);
    }

    fn delete_static(&mut self, id: u64) {
        let region = self.bounds(id);
        self.unindex(id);
        self.bodies.disturb(&self.scene, Some(id), region);
    }

    fn state(&self, id: u64) -> BodyState {
        self.things[&id].state
    }

    fn pos(&self, id: u64) -> Vec3 {
        self.state(id).pos
    }

    fn bounds(&self, id: u64) -> Aabb {
        let Thing { shape, state, .. } = &self.things[&id];
        shape.bounds_at(state.pos, state.orientation)
    }

    /// One step, whose report must be well formed.
    fn step_by(&mut self, dt: f32) -> Vec<(u64, BodyState)> {
        let mut moved = Vec::new();
        self.bodies.step(&self.scene, dt, &mut moved);
        assert!(moved.is_sorted_by(|a, b| a.0 < b.0));
        for &(id, state) in &moved {
            assert!(self.scene.bounds().contains(state.pos), "{state:?}");
            assert!((state.orientation.length() - 1.0).abs() < 1e-5, "{state:?}");
            assert!(state.velocity.length() <= 200.001 && state.spin.length() <= 200.001);
            assert!(!state.asleep || (state.velocity, state.spin) == (Vec3::ZERO, Vec3::ZERO));
            let thing = self.things.get_mut(&id).unwrap();
            match thing.handle {
                Handle::Static(it) => self.scene.move_static(it, state.pos, state.orientation),
                Handle::Ghost(it) => self.scene.move_ghost(it, state.pos, state.orientation),
            }
            thing.state = state;
        }
        moved
    }

    fn step(&mut self) -> Vec<(u64, BodyState)> {
        self.step_by(DT)
    }

    fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| drop(self.step()));
    }

    /// Steps until all sleep, which must take no more than `seconds`.
    #[track_caller]
    fn settle(&mut self, seconds: usize) {
        let mut last = Vec::new();
        for _ in 0..seconds * 30 {
            last = self.step();
            if self.bodies.is_idle() {
                return;
            }
        }
        panic!("{} are restless, such as {:?}", last.len(), last.first());
    }
}

fn place(scene: &mut Scene, id: u64, shape: &Shape, state: &BodyState, solid: bool) -> Handle {
    let (shape, BodyState { pos, orientation, .. }) = (shape.clone(), *state);
    if solid {
        Handle::Static(scene.insert_static(id, shape, pos, orientation))
    } else {
        Handle::Ghost(scene.insert_ghost(id, Some(shape), pos, orientation))
    }
}

fn crate_shape() -> Shape {
    Shape::cuboid(Aabb::new(Vec3::new(-0.5, 0.0, -0.5), Vec3::new(0.5, 1.0, 0.5)))
}

/// One of each kind of shape, centred, and `size` across.
fn every_shape(size: f32) -> Vec<Shape> {
    let bbox = centred(size, size, size);
    let corners = Vec3::AXES.map(|axis| [axis * size * 0.5, axis * size * -0.5]).concat();
    vec![
        Shape::cuboid(bbox),
        Shape::ball(bbox),
        Shape::capsule(centred(size * 0.5, size, size * 0.5)),
        Shape::cylinder(bbox),
        Shape::hull(&corners).unwrap(),
        Shape::compound([
            (
                Shape::cuboid(centred(size, size * 0.5, size)),
                Vec3::Y * size * -0.25,
                Quat::IDENTITY,
            ),
            (Shape::cylinder(centred(size * 0.5, size, size * 0.5)), Vec3::ZERO, Quat::IDENTITY),
        ])
        .unwrap(),
        Shape::mesh(&corners, &[[0, 2, 4], [1, 3, 5], [0, 3, 5], [1, 2, 4]]).unwrap(),
    ]
}

/// A level mesh of `cells` by `cells` squares about the origin, facing down.
fn sheet(cells: u32, width: f32) -> Shape {
    let (side, place) = (cells + 1, |at: u32| (at as f32 / cells as f32 - 0.5) * width);
    let vertices: Vec<_> =
        (0..side * side).map(|at| Vec3::new(place(at % side), 0.0, place(at / side))).collect();
    let firsts = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let triangles: Vec<_> = firsts
        .flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]])
        .collect();
    Shape::mesh(&vertices, &triangles).unwrap()
}

fn weighing(mass: f32) -> BodySettings {
    BodySettings { mass, ..BodySettings::default() }
}

fn at(pos: impl Into<Vec3>) -> BodyState {
    BodyState { pos: pos.into(), ..BodyState::default() }
}

fn thrown(pos: impl Into<Vec3>, velocity: impl Into<Vec3>) -> BodyState {
    BodyState { velocity: velocity.into(), ..at(pos) }
}

fn asleep(pos: impl Into<Vec3>) -> BodyState {
    BodyState { asleep: true, ..at(pos) }
}

/// `cells` by `cells`, about the origin.
fn terrain(cells: u32, cell_size: f32, height: impl Fn(f32, f32) -> f32) -> Ground {
    let (side, first) = (cells + 1, cells as f32 * cell_size * -0.5);
    let place = |sample: u32| first + sample as f32 * cell_size;
    let heights = (0..side * side).map(|i| height(place(i % side), place(i / side))).collect();
    let terrain = Heightfield::new(side, side, cell_size, Vec2::splat(first), heights);
    Ground::Terrain(Arc::new(terrain.unwrap()))
}

fn hills(x: f32, z: f32) -> f32 {
    2.0 * math::sin(x * 0.2) * math::cos(z * 0.15)
}

impl Random {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Each part is within `limit` of zero.
    fn offset(&mut self, limit: f32) -> Vec3 {
        self.vector(-1.0, 1.0) * limit
    }

    fn tilt(&mut self) -> Quat {
        Quat::from_scaled_axis(self.offset(2.0))
    }
}
