use std::f32::consts::{FRAC_PI_2, FRAC_PI_8};

use glam::{DVec3, Quat, Vec3};

use super::files::Gltf;
use super::{assert_near, load, point_on};
use crate::{Motion, Playback, Pose, Transform};

const AT_ONCE: Playback = Playback { looping: false, speed: 1.0, fade: 0.0 };

fn arm() -> Pose {
    Pose::new(&load(&Gltf::arm().glb()))
}

#[test]
fn a_clip_turns_a_joint_at_an_even_rate_and_then_holds_or_loops() {
    let quarter_way = Vec3::new(-FRAC_PI_8.sin(), 1.0 + FRAC_PI_8.cos(), 0.0);
    for (looping, later) in [(false, Vec3::new(-1.0, 1.0, 0.0)), (true, quarter_way)] {
        let mut pose = arm();
        assert!(pose.play("bend", Playback { looping, ..AT_ONCE }));
        pose.advance(0.25);
        assert_near(point_on(&pose, "tip", Vec3::ZERO), quarter_way);
        pose.advance(1.0);
        assert_near(point_on(&pose, "tip", Vec3::ZERO), later);
        assert_eq!(pose.clip(), looping.then_some("Armature|Bend"));
    }
    assert!(!arm().play("fly", AT_ONCE));
}

#[test]
fn step_and_cubic_curves_follow_the_specification() {
    // From 0 leaving at 4 to 1 arriving at 2, Hermite's weights at a quarter are 9, 10 and -3 64ths.
    let cubic = [7.0, 0.0, 4.0, 2.0, 1.0, 7.0];
    for (curve, keys, x) in
        [("STEP", &[5.0, 6.0][..], 5.0), ("CUBICSPLINE", &cubic, (36.0 + 10.0 - 6.0) / 64.0)]
    {
        let mut file = Gltf::square();
        let values: Vec<f32> = keys.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
        file.clip("slide", 0, "translation", curve, &values);
        let mut pose = Pose::new(&load(&file.glb()));
        pose.play("slide", AT_ONCE);
        pose.advance(0.25);
        assert_near(point_on(&pose, "square", Vec3::ZERO), Vec3::X * x);
    }
}

#[test]
fn a_cross_fade_is_half_done_at_half_time_and_does_not_jump_when_interrupted() {
    let (mut pose, fade) = (arm(), Playback { fade: 0.4, ..Playback::default() });
    let mut after = |clip: Option<(&str, Playback)>, dt: f32| {
        if let Some((name, playback)) = clip {
            pose.play(name, playback);
        }
        pose.advance(dt);
        point_on(&pose, "root", Vec3::ZERO)
    };
    assert_near(after(Some(("idle", AT_ONCE)), 0.1), Vec3::Z);
    assert_near(after(Some(("walk", fade)), 0.2), Vec3::Z * 1.5);
    assert_near(after(Some(("swim", fade)), 0.0), Vec3::Z * 1.5);
    assert_near(after(None, 0.4), Vec3::Z * 3.0);
}

#[test]
fn the_clip_follows_the_motion_and_falls_back_to_one_that_the_model_has() {
    let mut pose = arm();
    for (speed, swimming, action, clip) in [
        (0.0, false, None, "idle"),
        (1.0, false, None, "walk"),
        (1.0, true, None, "swim"),
        (9.0, false, None, "walk"),
        (1.0, true, Some("bend"), "Armature|Bend"),
        (0.0, false, Some("sing"), "idle"),
    ] {
        pose.follow(&Motion { speed, swimming, action, ..Motion::default() }, 0.1);
        assert_eq!(pose.clip(), Some(clip));
    }
}

#[test]
fn an_attachment_follows_its_node_and_the_body() {
    let mut pose = arm();
    assert!(pose.turn("elbow", Quat::from_rotation_z(FRAC_PI_2)));
    let place = DVec3::new(30_000.0, 5.0, 0.0);
    let body = Transform::at(place).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let held = pose.attachment("tip", &body.with_scale(Vec3::splat(2.0))).unwrap();
    // The forearm points along the body's -x, which a left turn makes +z.
    assert_near((held.position - place).as_vec3(), Vec3::new(0.0, 2.0, 2.0));
    assert_near(held.rotation * Vec3::Y, Vec3::Z);
    assert_eq!(pose.attachment("tail", &body), None);
}
