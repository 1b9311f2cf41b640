//! The camera, the settings and the sky.

use glam::{DVec3, UVec2, Vec2, Vec3};

use super::assert_near;
use crate::{Antialiasing, Camera, Gpu, GpuError, GraphicsSettings, Sky};

#[test]
fn the_fog_band_is_a_tenth_of_the_view_distance_from_4_to_64_metres() {
    for (view_distance, start) in [(20.0, 16.0), (40.0, 36.0), (300.0, 270.0), (2000.0, 1936.0)] {
        let camera = Camera { view_distance, ..Camera::default() };
        assert_eq!(camera.fog_band(), start..view_distance);
        assert_eq!(camera.far(), view_distance + 1.0);
    }
}

#[test]
fn points_and_rays_meet_on_the_picture_far_from_the_origin() {
    let (eye, size) = (DVec3::new(30_000.0, 2.0, -30_000.0), Vec2::new(200.0, 100.0));
    let camera =
        Camera { field_of_view: 90_f32.to_radians(), ..Camera::looking_at(eye, eye + DVec3::X) };
    // Facing +x, +z is to the right, and the picture is 40 by 20 m at 10 m.
    let place = camera.project(eye + DVec3::new(10.0, 5.0, 10.0), size).unwrap();
    assert_near(place.extend(0.0), Vec3::new(150.0, 25.0, 0.0));
    assert_near(camera.ray(place, size), Vec3::new(2.0, 1.0, 2.0) / 3.0);
    assert_eq!(camera.project(eye - DVec3::X, size), None);
}

#[test]
fn the_presets_have_their_stated_shadows_and_smoothing() {
    for (name, smoothing, shadows) in [
        ("desktop", Antialiasing::Msaa, (4, 2048, 110.0)),
        ("phone", Antialiasing::Fxaa, (2, 1024, 48.0)),
    ] {
        let preset = GraphicsSettings::preset(name).unwrap();
        assert_eq!(preset.antialiasing, smoothing);
        assert_eq!(
            (preset.shadows.cascades, preset.shadows.resolution, preset.shadows.distance),
            shadows
        );
    }
    assert_eq!(GraphicsSettings::preset("toaster"), None);
}

#[test]
fn the_drawn_size_follows_the_render_scale_and_the_pixel_ratio_cap() {
    let (phone, screen) = (GraphicsSettings::phone(), UVec2::new(1200, 2400));
    assert_eq!(phone.drawn_size(screen, 3.0), UVec2::new(600, 1200));
    assert_eq!(phone.drawn_size(screen, 1.0), screen);
    assert_eq!(
        GraphicsSettings { render_scale: 0.5, ..phone }.drawn_size(screen, 3.0),
        UVec2::new(300, 600)
    );
}

#[test]
fn a_settings_file_may_leave_fields_out_and_is_held_to_the_ranges() {
    let text = r#"{ "antialiasing": "fxaa", "render_scale": 50, "shadows": { "cascades": 9 } }"#;
    let read: GraphicsSettings = serde_json::from_str(text).unwrap();
    let expected = GraphicsSettings {
        antialiasing: Antialiasing::Fxaa,
        render_scale: 2.0,
        ..Default::default()
    };
    assert_eq!(read.in_range(), expected);
}

#[test]
fn the_sun_rises_towards_x_and_the_moon_casts_the_shadows_at_night() {
    let sky = |time_of_day| Sky { latitude: 0.5, ..Sky::at(time_of_day) };
    let noon = Vec3::new(0.0, 0.5_f32.cos(), 0.5_f32.sin());
    assert_near(sky(0.25).sun(), Vec3::X);
    assert_near(sky(7.5).sun(), noon);
    assert_near(sky(0.75).sun(), Vec3::NEG_X);
    assert_near(sky(0.0).caster(0.0).as_vec3(), noon);
}

#[test]
fn the_light_changes_smoothly_all_through_the_day() {
    let light = |second: u32| Sky::at(f64::from(second) / 86_400.0).daylight();
    for second in (0..86_400).step_by(10) {
        let (now, next) = (light(second), light(second + 10));
        assert!(
            now.direct.abs_diff_eq(next.direct, 0.1) && now.horizon.abs_diff_eq(next.horizon, 0.01)
        );
    }
}

#[test]
fn with_no_driver_the_error_says_what_to_install() {
    let mut none = wgpu::InstanceDescriptor::new_without_display_handle();
    none.backends = wgpu::Backends::empty();
    let error = Gpu::open(&wgpu::Instance::new(none), None).unwrap_err();
    assert!(matches!(error, GpuError::NoAdapter(_)) && error.to_string().contains("install"));
}
