use glam::{DVec3, Quat, Vec2, Vec3Swizzles};

use super::Random;
use crate::renderer::cascades::fit;
use crate::{Camera, GraphicsSettings, ShadowSettings, Sky};

fn camera(random: &mut Random) -> Camera {
    let position = DVec3::new(30_000.0, 10.0, -30_000.0) + f64::from(random.signed());
    let rotation =
        Quat::from_rotation_y(random.signed() * 3.0) * Quat::from_rotation_x(random.signed());
    Camera::new(position, rotation)
}

#[test]
fn each_cascade_holds_all_that_is_in_view_up_to_its_end_and_what_casts_on_it() {
    let (mut random, sun) = (Random(1), Sky::at(0.3).caster(0.0));
    for (preset, field_of_view) in
        [(GraphicsSettings::desktop(), 1.4), (GraphicsSettings::phone(), 0.4)]
    {
        let (settings, size) = (preset.shadows, Vec2::new(16.0, 9.0));
        for _ in 0..50 {
            let camera = Camera { field_of_view, ..camera(&mut random) };
            let cascades = &fit(&settings, &camera.lens(16.0 / 9.0), camera.position, sun)
                [..settings.cascades as usize];
            assert!(cascades.is_sorted_by(|a, b| a.end < b.end));
            assert_eq!(cascades.last().unwrap().end, settings.distance);
            for (cascade, place) in
                cascades.iter().flat_map(|it| [Vec2::ZERO, size / 2.0, size].map(|at| (it, at)))
            {
                let end = camera.ray(place, size) * cascade.end;
                for point in [end * 0.0, end, end + sun.as_vec3() * 300.0] {
                    let on_map = cascade.projection.transform_point3(point);
                    assert!(
                        on_map.xy().abs().max_element() < 1.0 && (0.0..1.0).contains(&on_map.z)
                    );
                }
            }
        }
    }
}

#[test]
fn a_point_keeps_its_place_within_a_texel_however_the_camera_moves() {
    let (mut random, settings, sun) =
        (Random(2), ShadowSettings::default(), Sky::at(0.4).caster(0.0));
    let point = DVec3::new(30_001.3, 9.0, -30_002.7);
    let texels = |camera: Camera| {
        fit(&settings, &camera.lens(1.5), camera.position, sun).map(|cascade| {
            cascade.projection.transform_point3((point - camera.position).as_vec3()).xy() * 1024.0
        })
    };
    let first = texels(camera(&mut random));
    for _ in 0..50 {
        for (before, after) in first.iter().zip(texels(camera(&mut random))) {
            let moved = after - before;
            assert!(moved.abs_diff_eq(moved.round(), 0.01), "{moved}");
        }
    }
}

#[test]
fn shadows_follow_the_sun_in_steps() {
    // From 9 to 10 o'clock the sun turns 0.2618 radians, which is 26 steps of 0.01.
    let skies = (0..=1000).map(|share| Sky::at((9.0 + f64::from(share) / 1000.0) / 24.0));
    let mut seen: Vec<DVec3> = skies.clone().map(|sky| sky.caster(0.01)).collect();
    assert!(
        skies.zip(&seen).all(|(sky, stepped)| sky.sun().as_dvec3().distance(*stepped) < 0.0051)
    );
    seen.dedup();
    assert!((27..=28).contains(&seen.len()), "{}", seen.len());
}
