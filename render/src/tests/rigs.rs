use glam::{Quat, Vec3};

use super::files::Gltf;
use super::{assert_near, load, point_on};
use crate::rig::{Biped, Gait, Part, Quadruped, RigError, Rigs, Role};
use crate::{Color, Model, Motion, Pose, Transform};

fn settled(model: &Model, motion: Motion<'_>) -> Pose {
    let mut pose = Pose::new(model);
    (0..300).for_each(|_| pose.follow(&motion, 0.01));
    pose
}

/// How far forward a limb points, as the sine of its angle.
fn forwardness(pose: &Pose, limb: &str) -> f32 {
    point_on(pose, limb, Vec3::ZERO).z - point_on(pose, limb, Vec3::NEG_Y).z
}

#[test]
fn equal_looks_share_a_model_and_like_limbs_a_shape() {
    let mut rigs = Rigs::default();
    let (usual, blond) = (Biped::default(), Biped { hair: Color::WHITE, ..Biped::default() });
    assert_eq!(rigs.biped(&usual), rigs.biped(&usual));
    assert_ne!(rigs.biped(&usual), rigs.biped(&blond));
    let shapes = |models: &[Model]| {
        let pieces = models.iter().flat_map(|model| &model.0.pieces);
        pieces.map(|piece| piece.mesh.0.id).collect::<std::collections::HashSet<_>>().len()
    };
    // Body, arm, leg, shin and two heads; then body, head, tail and leg.
    assert_eq!(shapes(&[rigs.biped(&usual), rigs.biped(&blond)]), 6);
    assert_eq!(shapes(&[rigs.quadruped(&Quadruped::default())]), 4);
}

#[test]
fn ready_made_rigs_stand_on_the_origin_at_their_height_and_face_minus_z() {
    let mut rigs = Rigs::default();
    let person = rigs.biped(&Biped { height: 1.2, ..Biped::default() }).bounds();
    assert_near(Vec3::new(person.centre().x, person.min.y, person.max.y), Vec3::Z * 1.2);
    let beast = rigs.quadruped(&Quadruped { height: 1.5, ..Quadruped::default() });
    assert!(beast.bounds().min.y.abs() < 1e-4);
    assert_near(point_on(&Pose::new(&beast), "back", Vec3::ZERO), Vec3::Y * 1.5);
    assert!(point_on(&Pose::new(&beast), "mouth", Vec3::ZERO).z < -0.55);
}

#[test]
fn legs_swing_against_each_other_once_in_each_stride_and_rest_when_standing() {
    let (look, mut rigs) = (Biped::default(), Rigs::default());
    let (gait, mut pose) = (look.gait(), settled(&rigs.biped(&look), Motion::at_speed(2.0)));
    let mut swings = Vec::new();
    for _ in 0..1000 {
        pose.follow(&Motion::at_speed(2.0), gait.stride / 2.0 / 200.0);
        let left = forwardness(&pose, "leg.left");
        assert!((left + forwardness(&pose, "leg.right")).abs() < 1e-3);
        assert!(left.abs() < 0.1 || left * forwardness(&pose, "arm.left") < 0.0);
        swings.push(left);
    }
    // That was five strides' distance.
    let ends = swings.iter().zip(swings.iter().cycle().skip(1));
    assert_eq!(ends.filter(|&(before, after)| *before < 0.0 && *after >= 0.0).count(), 5);
    assert!((swings.iter().copied().fold(0.0, f32::max) - gait.leg_swing.sin()).abs() < 0.01);
    (0..100).for_each(|_| pose.follow(&Motion::default(), 0.02));
    assert!(forwardness(&pose, "leg.left").abs() < 1e-3);
}

#[test]
fn a_beast_trots_on_diagonal_pairs() {
    let pose = settled(&Rigs::default().quadruped(&Quadruped::default()), Motion::at_speed(1.0));
    let front = forwardness(&pose, "leg.front.left");
    assert!(front.abs() > 0.1);
    let others =
        ["leg.hind.right", "leg.front.right", "leg.hind.left"].map(|leg| forwardness(&pose, leg));
    assert_near(others.into(), Vec3::new(front, -front, -front));
}

#[test]
fn a_person_looks_about_raises_the_main_hand_to_act_and_leans_to_swim() {
    let (model, still) = (Rigs::default().biped(&Biped::default()), Motion::default());
    let looking = settled(&model, Motion { look_yaw: 1.0, ..still });
    let gaze = point_on(&looking, "head", Vec3::NEG_Z) - point_on(&looking, "head", Vec3::ZERO);
    assert_near(gaze, Vec3::new(-1_f32.sin(), 0.0, -1_f32.cos()));
    let acting = settled(&model, Motion { action: Some("chop"), ..still });
    assert!(forwardness(&acting, "arm.right") > 0.6 && forwardness(&acting, "arm.left") < 0.1);
    assert!(
        point_on(&settled(&model, Motion { swimming: true, ..still }), "head", Vec3::ZERO).z < -0.5
    );
}

#[test]
fn a_part_must_hang_from_an_earlier_one() {
    let parts = [Part::new("wing", Some("body"), Vec3::ZERO, Role::Wing(1.0))];
    let expected = RigError::Parent { part: "wing".into(), parent: "body".into() };
    assert_eq!(Rigs::default().build(&parts, Gait::default()), Err(expected));
}

#[test]
fn posing_allocates_nothing() {
    for model in [Rigs::default().biped(&Biped::default()), load(&Gltf::arm().glb())] {
        let mut pose = Pose::new(&model);
        let node = model.nodes().last().unwrap();
        let memory = allocation_counter::measure(|| {
            for step in 0..50 {
                let action = (step % 7 == 0).then_some("bend");
                pose.follow(&Motion { action, ..Motion::at_speed(step as f32 / 10.0) }, 0.05);
                assert!(pose.turn(node, Quat::from_rotation_x(0.1)));
                assert!(pose.attachment(node, &Transform::at(Vec3::ZERO)).is_some());
            }
        });
        assert_eq!(memory.count_total, 0);
    }
}
