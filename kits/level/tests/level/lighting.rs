use demesne_domains::{Vec2, Vec3};
use demesne_level::{
    Brush, Form, Land, Level, LevelEntity, Light, Material, Scenery, Shadow, Sky, decode_rgbm,
};

use crate::support::{baked, cuboid, room, shown, still_surfaces};

fn on_floor(level: &Level, places: &[[f32; 2]]) -> Vec<Vec3> {
    let scenery = baked(level);
    let surfaces = still_surfaces(&scenery);
    let light =
        |&[x, z]: &[f32; 2]| shown(&scenery, &surfaces, Vec3::new(x, 0.0, z), Vec3::Y).unwrap();
    places.iter().map(light).collect()
}

fn floor() -> Level {
    let mut level = Level::default();
    level.brushes.push(cuboid([-5.0, -1.0, -5.0, 5.0, 0.0, 5.0]));
    level.bake.samples = 16;
    level
}

#[track_caller]
fn assert_near(found: f32, expected: f32, share: f32) {
    assert!((found - expected).abs() <= expected * share, "{found} is not {expected}");
}

#[test]
fn a_lamp_lights_a_floor_by_its_distance_and_angle() {
    let (mut level, mut lamp) = (floor(), Light::at([0.0, 3.0, 0.0]));
    lamp.range = 1000.0;
    level.lights.push(lamp);
    let light = on_floor(&level, &[[0.0, 0.0], [4.0, 0.0]]);
    assert_near(light[0].x, 8.0 / (1.0 + 9.0), 0.02);
    assert_near(light[1].x, 8.0 / (1.0 + 25.0) * 0.6, 0.02);
}

#[test]
fn a_brush_casts_a_shadow_unless_its_mode_is_off() {
    for (mode, casts) in [
        (Shadow::On, true),
        (Shadow::Off, false),
        (Shadow::DoubleSided, true),
        (Shadow::ShadowsOnly, true),
    ] {
        let (mut level, mut roof) = (floor(), cuboid([-1.0, 1.0, -1.0, 1.0, 1.2, 1.0]));
        (roof.shadow, level.bake.bounces) = (Some(mode), 0);
        level.brushes.push(roof);
        level.lights.push(Light::at([0.0, 3.0, 0.0]));
        assert_eq!(on_floor(&level, &[[0.0, 0.0]])[0] == Vec3::ZERO, casts, "{mode:?}");
    }
}

#[test]
fn each_bounce_in_a_glowing_room_adds_the_next_term_of_its_albedos_series() {
    // sRGB's 0xbc is a half.
    let (mut level, mut grey) = (room([0.0, 0.0, 0.0, 3.0, 2.0, 3.0]), Material::new(0xbcbcbc));
    grey.glow = 2.0;
    level.materials.insert("grey".into(), grey);
    level.brushes.iter_mut().for_each(|it| it.material = Some("grey".into()));
    for (bounces, expected) in [(1, 1.0), (2, 1.5), (4, 1.875)] {
        level.bake.bounces = bounces;
        for light in on_floor(&level, &[[1.5, 1.5], [0.01, 0.01]]) {
            assert_near(light.y, expected, 0.02);
        }
    }
    level.entities.push(LevelEntity::of("reflection-probe").at([1.0, 1.0, 1.0]));
    let scenery = baked(&level);
    let (grid, probe) = (&scenery.light().unwrap().grid, &scenery.light().unwrap().probes[0]);
    let lit = Vec::from_iter(
        grid.points().flatten().map(|it| decode_rgbm(it.0[2]).y).filter(|&it| it > 1.5),
    );
    assert!(lit.len() >= 4);
    lit.into_iter().for_each(|it| assert_near(it, 1.9375, 0.08));
    assert_eq!(
        Vec::from_iter(probe.levels().map(<[_]>::len)),
        [64, 32, 16, 8, 4, 2].map(|it| 6 * it * it)
    );
    probe.levels().flatten().for_each(|&it| assert_near(decode_rgbm(it).y, 1.9375, 0.03));
}

#[test]
fn a_red_wall_reddens_the_floor_beside_it() {
    let mut level = room([0.0, 0.0, 0.0, 6.0, 3.0, 3.0]);
    level.materials.insert("red".into(), Material::new(0xff0000));
    level.brushes[0].material = Some("red".into());
    level.lights.push(Light::at([3.0, 2.0, 1.5]));
    let light = on_floor(&level, &[[0.2, 1.5], [5.8, 1.5]]);
    assert!(light[0].x > 1.2 * light[0].y && light[1].x < 1.08 * light[1].y, "{light:?}");
}

#[test]
fn no_light_leaks_past_a_wall_thinner_than_a_texel_at_any_angle() {
    for (lean, offset) in [(0.0, 2.0), (0.0, 2.13), (0.4, 2.71), (-0.7, 1.2)] {
        let mut level = room([0.0, 0.0, 0.0, 5.0, 2.0, 3.0]);
        let sides = [[1.0, 0.0, lean, offset + 0.02], [-1.0, 0.0, -lean, -offset]];
        let rest = [
            [0.0, 1.0, 0.0, 2.0],
            [0.0, -1.0, 0.0, 0.0],
            [0.0, 0.0, 1.0, 3.0],
            [0.0, 0.0, -1.0, 0.0],
        ];
        level.brushes.push(Brush::new(Form::Planes([&sides[..], &rest].concat())));
        level.lights.push(Light::at([0.5, 1.0, 1.5]));
        let along = |gap: f64| {
            Vec::from_iter(
                (0..30)
                    .map(|it| 0.01 + f64::from(it) * 0.1)
                    .map(|z| [(offset - lean * z + gap) as f32, z as f32]),
            )
        };
        assert!(
            on_floor(&level, &along(-0.005)).iter().all(|it| it.x > 0.1),
            "the lit side is dark"
        );
        assert!(
            on_floor(&level, &along(0.025)).iter().all(|it| *it == Vec3::ZERO),
            "{lean} {offset}"
        );
    }
}

#[test]
fn light_does_not_jump_where_two_brushes_meet() {
    let mut level = Level::default();
    level.brushes =
        vec![cuboid([-3.0, -1.0, -3.0, 0.07, 0.0, 3.0]), cuboid([0.07, -1.0, -3.0, 3.0, 0.0, 3.0])];
    level.lights.push(Light::at([1.0, 1.0, 0.0]));
    let light = on_floor(&level, &[[0.068, 0.4], [0.072, 0.4]]);
    assert_near(light[0].x, light[1].x, 0.01);
}

#[test]
fn the_ground_takes_the_sun_and_the_sky_as_a_brush_does() {
    let mut sky = Sky::default();
    (sky.hour, sky.latitude, sky.sun, sky.sun_color, sky.color) =
        (8.0, 0.0, 2.0, 0xffffff, 0xbcbcbc);
    let (mut brush, mut ground) = (floor(), floor());
    ground.brushes.clear();
    ground.heightfield = Some(Land::new(Vec2::splat(-5.0), 5.0, vec![vec![0.0; 3]; 3]));
    (brush.sky, ground.sky) = (Some(sky), Some(sky));
    // At 8 the sun stands 30° high.
    [brush, ground]
        .iter()
        .for_each(|it| assert_near(on_floor(it, &[[1.0, 2.0]])[0].x, 2.0 * 0.5 + 0.5, 0.02));
}

#[test]
fn a_bake_is_the_same_on_any_number_of_threads() {
    let mut level = room([0.0, 0.0, 0.0, 6.0, 3.0, 3.0]);
    level.brushes.push(cuboid([2.0, 0.0, 1.0, 3.0, 2.0, 2.0]));
    level.lights.push(Light::at([1.0, 2.0, 1.5]));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Scenery::new(level.clone()).unwrap().bake(|_| {}).to_bytes())
    });
    assert!(one == three);
}

#[test]
fn a_bake_goes_stale_with_just_what_affects_it() {
    let mut level = floor();
    level.lights.push(Light::at([0.0, 3.0, 0.0]));
    level.materials.insert("a".into(), Material::new(0x808080));
    level.brushes[0].material = Some("a".into());
    let bake = Scenery::new(level.clone()).unwrap().bake(|_| {});
    let fresh_after = |edit: fn(&mut Level)| {
        let mut level = level.clone();
        edit(&mut level);
        let scenery = Scenery::new(level).unwrap().with_bake(bake.clone());
        [scenery.light().is_some(), scenery.visibility().is_some()]
    };
    assert_eq!(fresh_after(|it| it.entities.push(LevelEntity::of("start").at(Vec3::Y))), [true; 2]);
    assert_eq!(
        fresh_after(|it| it.materials.values_mut().for_each(|it| it.roughness = 0.1)),
        [true; 2]
    );
    let relighting: [fn(&mut Level); 6] = [
        |it| it.lights[0].pos.x += 0.01,
        |it| it.lights[0].color = 0xff0000,
        |it| it.materials.values_mut().for_each(|it| it.color = 0x818080),
        |it| it.brushes[0].shadow = Some(Shadow::Off),
        |it| it.sky = Some(Sky::default()),
        |it| it.bake.bounces += 1,
    ];
    relighting.into_iter().for_each(|edit| assert_eq!(fresh_after(edit), [false, true]));
    assert_eq!(
        fresh_after(|it| it.brushes[0].form = Form::Box([-5.0, -1.0, -5.0, 5.0, 0.0, 5.1])),
        [false; 2]
    );
}
