use glam::{DVec3, UVec2, UVec3, Vec3};

use super::assert_near;
use crate::{BakedLight, LightGrid, Lightmap, ReflectionProbe, Sky};

#[test]
fn baked_light_that_does_not_fill_its_size_is_refused() {
    let texels = &[[0; 4]; 24];
    let lightmap = |x, y| Some(Lightmap { size: UVec2::new(x, y), texels });
    let (position, counts) = (DVec3::ZERO, UVec3::MAX);
    let grid = LightGrid { origin: position, spacing: Vec3::ONE, counts, points: &[None] };
    let probe =
        ReflectionProbe { position, radius: 1.0, intensity: 1.0, size: 2, levels: 1, texels };
    assert!(BakedLight::new(lightmap(6, 4), None, &[probe]).is_ok());
    for (made, words) in [
        (BakedLight::new(lightmap(5, 5), None, &[]), "the lightmap needs 25 values, and has 24"),
        (BakedLight::new(lightmap(1 << 16, 1 << 16), None, &[]), "4096 a side"),
        (BakedLight::new(None, Some(grid), &[]), "the grid needs"),
        (BakedLight::new(None, None, &[ReflectionProbe { levels: 2, ..probe }]), "needs 30"),
        (BakedLight::new(None, None, &[ReflectionProbe { radius: f32::NAN, ..probe }]), "radius"),
    ] {
        assert!(made.unwrap_err().to_string().contains(words), "{words}");
    }
}

#[test]
fn the_sun_can_be_put_anywhere_above_the_horizon() {
    for towards in [Vec3::Y, Vec3::new(-3.0, 1.0, 2.0), Vec3::new(0.0, 1.0, -4.0)] {
        assert_near(Sky::with_sun(towards).sun(), towards.normalize());
    }
}
