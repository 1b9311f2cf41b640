//! Meshes and compounds: how they are checked, and walking through a modelled house.

use super::*;

#[derive(Default)]
struct Model {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Model {
    /// A parallelogram, cut into triangles of about 37 cm.
    fn panel(&mut self, corner: [f32; 3], u: [f32; 3], v: [f32; 3]) {
        let (corner, u, v) = (Vec3::from(corner), Vec3::from(u), Vec3::from(v));
        let [columns, rows] = [u, v].map(|side| (side.length() / 0.37).ceil() as u32);
        let first = self.vertices.len() as u32;
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |x| (row, x))) {
            let (s, t) = (column as f32 / columns as f32, row as f32 / rows as f32);
            self.vertices.push(corner + u * s + v * t);
            if row < rows && column < columns {
                let (a, b) = (first + row * (columns + 1) + column, columns + 1);
                self.triangles.extend([[a, a + 1, a + b + 1], [a, a + b, a + b + 1]]);
            }
        }
    }
}

/// Its floor is at y 0.2, from -4 to 4 in x and 0 to 10 in z, with a door 0.8 m wide at the origin.
/// Stairs on the -x side and a ramp on the +x side rise from z 3 to a landing at y 2.2 from z 7.
fn house() -> Shape {
    let mut model = Model::default();
    model.panel([-4.0, 0.2, 0.0], [8.0, 0.0, 0.0], [0.0, 0.0, 10.0]);
    for (x, width, y, height) in
        [(-4.0, 3.6, 0.0, 5.0), (0.4, 3.6, 0.0, 5.0), (-0.4, 0.8, 2.2, 2.8)]
    {
        model.panel([x, y, 0.0], [width, 0.0, 0.0], [0.0, height, 0.0]);
    }
    model.panel([-4.0, 0.0, 10.0], [8.0, 0.0, 0.0], [0.0, 5.0, 0.0]);
    for x in [-4.0, 4.0] {
        model.panel([x, 0.0, 0.0], [0.0, 0.0, 10.0], [0.0, 5.0, 0.0]);
    }
    for step in 0..10 {
        let (y, z) = (0.2 + step as f32 * 0.2, 3.0 + step as f32 * 0.4);
        model.panel([-4.0, y, z], [2.0, 0.0, 0.0], [0.0, 0.2, 0.0]);
        model.panel([-4.0, y + 0.2, z], [2.0, 0.0, 0.0], [0.0, 0.0, 0.4]);
    }
    model.panel([2.0, 0.2, 3.0], [2.0, 0.0, 0.0], [0.0, 2.0, 4.0]);
    model.panel([-4.0, 2.2, 7.0], [8.0, 0.0, 0.0], [0.0, 0.0, 3.0]);
    Shape::mesh(&model.vertices, &model.triangles).unwrap()
}

/// Checks the walk of 60 steps from `start`, in the house's frame, with the house turned each way.
fn check(start: [f32; 3], propel: Vec3, verify: impl Fn(&[MoverState])) {
    let house = house();
    for (yaw, pos) in [(0.0, Vec3::ZERO), (0.7, Vec3::X * 3.3), (-2.1, Vec3::new(900.0, 0.0, 77.0))]
    {
        let turn = math::yaw_rotation(yaw);
        let mut course = Course::new(Ground::Flat(0.0), pos + turn * Vec3::from(start));
        course.add(house.clone(), pos, turn);
        course.settle();
        let mut states = course.run(turn * propel, 60);
        for state in &mut states {
            assert!(state.grounded, "yaw {yaw}: {state:?}");
            state.pos = turn.inverse() * (state.pos - pos);
            state.velocity = turn.inverse() * state.velocity;
        }
        verify(&states);
        course.settle();
    }
}

#[track_caller]
fn assert_steady(states: &[MoverState], velocity: Vec3) {
    for state in states {
        assert!(state.velocity.abs_diff_eq(velocity, 0.06), "{state:?}");
    }
}

#[test]
fn a_walker_goes_through_the_door_and_across_the_floor_without_a_bump() {
    check([0.05, 0.0, -1.5], Vec3::Z, |states| {
        assert_steady(states, Vec3::Z * 4.0);
        for state in &states[15..] {
            assert_eq!((state.pos.y, state.ground_normal), (states[15].pos.y, Vec3::Y));
        }
        assert_near(states[59].pos.y, 0.206, 0.001);
    });
}

#[test]
fn a_walker_slides_along_a_wall_without_catching_on_its_seams() {
    check([-3.5, 2.3, 9.69], Vec3::new(0.6, 0.0, 0.8), |states| {
        assert_steady(&states[1..], Vec3::X * 2.4);
        assert_near(states[59].pos.z, 9.694, 0.003);
    });
}

#[test]
fn a_walker_keeps_its_pace_up_and_down_stairs_and_ramps() {
    for x in [-3.0, 3.0] {
        for (y, z, way, end) in [(0.3, 1.0, 1.0, 2.206), (2.3, 9.0, -1.0, 0.206)] {
            check([x, y, z], Vec3::Z * way, |states| {
                assert_steady(states, Vec3::Z * way * 4.0);
                assert_near(states[59].pos.y, end, 0.002);
            });
        }
    }
}

#[test]
fn both_sides_of_a_wall_stop_a_walker() {
    check([2.0, 0.0, -2.0], Vec3::Z, |states| assert_near(states[59].pos.z, -0.306, 0.003));
    check([2.0, 0.3, 2.0], Vec3::NEG_Z, |states| assert_near(states[59].pos.z, 0.306, 0.003));
}

#[test]
fn a_walker_passes_under_a_compound_arch_and_is_stopped_by_its_posts() {
    let part = |size, x, y| (Shape::cuboid(size), Vec3::new(x, y, 0.0), Quat::IDENTITY);
    let posts = Shape::compound([-1.0, 1.0].map(|x| part(centred(0.5, 2.0, 0.5), x, 1.0))).unwrap();
    let lintel = part(centred(2.5, 0.5, 0.5), 0.0, 2.25);
    let arch = Shape::compound([(posts, Vec3::ZERO, Quat::IDENTITY), lintel]).unwrap();
    for (x, end) in [(0.0, 4.0), (1.0, 1.444)] {
        let mut course = Course::new(Ground::Flat(0.0), Vec3::X * x);
        course.add(arch.clone(), Vec3::Z * 2.0, Quat::IDENTITY);
        assert_near(course.run(Vec3::Z, 30)[29].pos.z, end, 0.02);
    }
}

#[test]
fn no_ray_slips_through_a_seam() {
    let (house, mut random) = (house(), Random(21));
    for _ in 0..300 {
        let turn = random.orientation();
        let corner = [22, 28].map(|count| (1 + random.below(4)) as f32 / count as f32);
        let target = Vec3::new(-4.0 + 8.0 * corner[0], 0.2, 10.0 * corner[1]);
        let back = random.vector(-0.3, 0.3).with_y(0.2);
        let (origin, direction) = (turn * (target + back), turn * -back.normalize());
        let impact = house.cast_ray(Vec3::ZERO, turn, origin, direction, 9.0).unwrap();
        assert_near(impact.distance, back.length(), 1e-4);
        assert!(impact.normal.abs_diff_eq(turn * Vec3::Y, 1e-5));
    }
}

#[test]
fn bad_meshes_and_compounds_are_refused() {
    use ShapeError::*;
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Z];
    assert_eq!(Shape::mesh(&corners, &[]), Err(TriangleCount(0)));
    assert_eq!(Shape::mesh(&corners, &vec![[0, 1, 2]; 1_000_001]), Err(TriangleCount(1_000_001)));
    assert_eq!(Shape::mesh(&corners, &[[0, 1, 2], [0, 1, 3]]), Err(MissingVertex(1)));
    assert_eq!(Shape::mesh(&[Vec3::X, Vec3::NAN], &[[0, 0, 1]]), Err(VertexOutOfRange(1)));
    assert_eq!(Shape::mesh(&corners, &[[0, 1, 1]]), Err(NoArea));

    let part = |shape: &Shape| (shape.clone(), Vec3::ZERO, Quat::IDENTITY);
    let mesh = Shape::mesh(&corners, &[[0, 1, 2], [2, 2, 2]]).unwrap();
    let ball = Shape::ball(centred(1.0, 1.0, 1.0));
    let full = Shape::compound(vec![part(&ball); 1024]).unwrap();
    assert_eq!(Shape::compound([]), Err(PartCount));
    assert_eq!(Shape::compound([part(&full), part(&ball)]), Err(PartCount));
    assert_eq!(Shape::compound([part(&ball), part(&mesh)]), Err(MeshPart(1)));
    assert_eq!(Shape::compound([(ball, Vec3::NAN, Quat::IDENTITY)]), Err(PartOutOfRange(0)));
}
