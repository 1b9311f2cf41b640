use glam::{DVec3, UVec2, UVec3, Vec2, Vec3};

use super::{RED, Stage, at, is_red, light_of};
use crate::{
    BakedLight, Camera, Color, LightGrid, LightPoint, Lightmap, Material, Mesh, PointLight,
    ReflectionProbe, Rgbm, Transform, Vertex,
};

const DARK: Rgbm = [0; 4];

fn grey(light: f32) -> Rgbm {
    [255, 255, 255, (light / 8.0 * 255.0).round() as u8]
}

/// Two points along x, 8 m apart about the origin, and alike along y and z.
fn grid_of(ends: [Option<LightPoint>; 2], probes: &[ReflectionProbe<'_>]) -> Option<BakedLight> {
    let (origin, spacing) = (at(-4.0, -4.0, -4.0), Vec3::splat(8.0));
    let grid = LightGrid { origin, spacing, counts: UVec3::splat(2), points: &ends.repeat(4) };
    Some(BakedLight::new(None, Some(grid), probes).unwrap())
}

#[track_caller]
fn assert_light(byte: i32, expected: f32) {
    assert!((light_of(byte) - expected).abs() < 0.04, "{} is not {expected}", light_of(byte));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_lightmap_is_decoded_before_it_is_filtered_and_only_lamps_add_to_it() {
    let mut stage = Stage::new(at(0.0, 9.0, 0.0), at(0.0, 0.0, 0.0));
    // Both bytes differ, so filtering them first would give a quarter half way, and not a half.
    let texels = [DARK, DARK, grey(0.8), grey(0.8)];
    let lightmap = Lightmap { size: UVec2::new(4, 1), texels: &texels };
    stage.scene.baked = Some(BakedLight::new(Some(lightmap), None, &[]).unwrap());
    let corners = [(-4.0, 4.0), (4.0, 4.0), (4.0, -4.0), (-4.0, -4.0)].map(|(x, z)| Vertex {
        lightmap: Vec2::new(x / 2.0 + 2.0, 0.5),
        ..Vertex::new(Vec3::new(x, 0.0, z), Vec3::Y)
    });
    let floor = Mesh::new(&corners, vec![0, 1, 2, 0, 2, 3]).unwrap();
    let material = Material { lightmapped: true, ..Material::default() };
    stage.scene.draw_mesh(&floor, &material, &Transform::at(at(0.0, 0.0, 0.0)));
    let picture = stage.draw();
    for (x, light) in [(-2.0, 0.0), (0.0, 0.41), (2.0, 0.82)] {
        assert_light(picture.at(at(x, 0.0, 0.0)).y, light);
    }
    stage.scene.draw_light(PointLight::new(at(-3.0, 1.0, 0.0), RED, 9.0));
    assert_light(stage.draw().at(at(-3.0, 0.0, 0.0)).x, 0.5);
    stage.scene.baked = None;
    assert!(stage.draw().at(at(-2.0, 0.0, 0.0)).y > 200, "with no bake, the sun lights it");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_mesh_in_the_grid_takes_the_face_that_it_turns_to_and_ignores_absent_points() {
    let mut stage = Stage::new(at(0.0, 0.0, 0.0), at(0.0, 0.0, -1.0));
    let lights = [0.125, 0.25, 0.375, 0.5, 0.625, 0.75];
    stage.scene.baked = grid_of([Some(LightPoint { faces: lights.map(grey), sun: 0 }), None], &[]);
    let ways = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    for (way, light) in ways.zip(lights) {
        let centre = at(2.0, 0.0, 0.0);
        stage.scene.begin(Camera::looking_at(centre + way * 3.0, centre), 0.0);
        stage.block(centre, [1.0; 3], &Material::default());
        assert_light(stage.draw().at(centre).y, light);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn the_grid_scales_the_sun_and_leaves_what_is_outside_it_to_the_sky() {
    let mut stage = Stage::new(at(0.0, 30.0, 0.0), at(0.0, 0.0, 0.0));
    stage.floor(0.0);
    let open = stage.draw();
    stage.scene.baked =
        grid_of([0, 255].map(|sun| Some(LightPoint { faces: [DARK; 6], sun })), &[]);
    let picture = stage.draw();
    // Albedo 0.3 under a sun of 1.65, which leans by 0.6.
    let sun = 0.3 * 1.65 * 0.6_f32.cos();
    for (x, share) in [(-4.0, 0.0), (0.0, 0.5), (4.0, 1.0)] {
        assert_light(picture.at(at(x, 0.0, 0.0)).y, sun * share);
    }
    assert_eq!(picture.at(at(-14.0, 0.0, 0.0)), open.at(at(-14.0, 0.0, 0.0)));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_mirror_shows_the_probe_that_holds_it_and_indoors_never_the_sky() {
    let mut stage = Stage::new(at(0.0, 0.0, 0.0), at(0.0, 0.0, -1.0));
    let indoors = [Some(LightPoint { faces: [DARK; 6], sun: 0 }); 2];
    // From Vulkan's table of cube faces: the ray through the top left quarter of each.
    let rays = [[2, 1, 1], [-2, 1, -1], [-1, 2, -1], [-1, -2, 1], [-1, 1, 2], [1, 1, -2]];
    let mut mirrored = |ray: Vec3, roughness: f32, baked: Option<BakedLight>| {
        // Seen head on, a mirror shows what is behind the eye.
        let camera = Camera::looking_at(at(ray.x, ray.y, ray.z), at(0.0, 0.0, 0.0));
        stage.scene.begin(camera, 0.0);
        stage.scene.baked = baked;
        let metal = Material { roughness, metallic: 1.0, ..Material::default() };
        let place = Transform::at(at(0.0, 0.0, 0.0)).with_rotation(camera.rotation);
        stage.scene.draw_mesh(&Mesh::cuboid(Vec3::new(1.0, 1.0, 0.01)), &metal, &place);
        stage.draw().at(at(0.0, 0.0, 0.0))
    };
    for (face, ray) in rays.into_iter().enumerate() {
        let ray = glam::IVec3::from(ray).as_vec3();
        let mut texels = [[DARK; 24].as_slice(), &[[0, 0, 255, 64]; 6]].concat();
        texels[face * 4] = [255, 0, 0, 16];
        let probe = |x| ReflectionProbe {
            position: at(x, 0.0, 0.0),
            radius: 5.0,
            intensity: 1.5,
            size: 2,
            levels: 2,
            texels: &texels,
        };
        let sharp = mirrored(ray, 0.0, grid_of(indoors, &[probe(0.0)]));
        assert!(is_red(sharp), "face {face} shows {sharp}");
        assert_light(sharp.x, 0.75);
        assert!(mirrored(ray, 0.6, grid_of(indoors, &[probe(0.0)])).z > sharp.z + 80);
        assert!(mirrored(ray, 0.0, grid_of(indoors, &[probe(6.0)])).max_element() < 3);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_sky_with_its_own_light_gives_that_and_with_no_sun_draws_no_shadows() {
    let mut stage = Stage::new(at(0.0, 5.0, 0.0), at(0.0, 0.0, 0.0));
    stage.floor(0.0);
    (stage.scene.sky.sunlight, stage.scene.sky.skylight) = (Some(Color::BLACK), Some(RED));
    let picture = stage.draw();
    assert_light(picture.at(at(0.0, 0.0, 0.0)).x, 0.3);
    assert_eq!(picture.stats.shadows[0].draws, 0);
}
