//! Hashes of what a bake depends on. They go by numbers alone, so they hold from release to release.

use demesne_domains::Vec3;
use xxhash_rust::xxh3::Xxh3;

use crate::convex::Solid;
use crate::scenery::{Part, Scenery};
use crate::{Falloff, Material};

/// Raised whenever the same level would get another atlas, or other light.
const BAKER: u32 = 1;

#[derive(Default)]
pub(crate) struct Fingerprint(Xxh3);

impl Scenery {
    /// Of all that affects its light. A bake with another is stale.
    pub(crate) fn light_fingerprint(&self) -> u64 {
        let (mut print, level) = (Fingerprint::default(), self.level());
        let bake = level.bake;
        print.words([BAKER, bake.samples, bake.bounces]).floats([bake.texel_size, bake.ambient]);
        for sky in level.sky.iter() {
            print.text("sky").floats([sky.hour, sky.latitude, sky.sun]);
            print.words([sky.sun_color, sky.color]);
        }
        for land in level.heightfield.iter() {
            print.text("land").floats([land.origin.x, land.origin.y, land.cell_size]);
            land.heights.iter().for_each(|row| _ = print.text("row").floats(row.iter().copied()));
            print.material(level.material(land.material.as_deref()));
        }
        for part in self.parts.iter().filter(|it| it.is_shown() || it.stops_light()) {
            print.part(part).words([part.shadow as u32, part.fixture.is_some().into()]);
            part.materials(level).for_each(|material| print.material(material));
        }
        for light in &level.lights {
            print.text("light").point(light.pos).floats([
                light.strength,
                light.range,
                light.radius,
            ]);
            print.words([light.color, (light.falloff == Falloff::Linear).into()]);
            light.spot.iter().for_each(|spot| _ = print.point(spot.direction).floats([spot.angle]));
        }
        for (pos, probe) in level.probes() {
            print.text("probe").point(pos).words([probe.face_size(), probe.levels()]);
            print.floats([probe.radius(), probe.intensity(), probe.near(), probe.far()]);
        }
        print.finish()
    }

    /// Of all that affects what can be seen from where. A bake with another is stale.
    pub(crate) fn sight_fingerprint(&self) -> u64 {
        let mut print = Fingerprint::default();
        print.words([BAKER]).floats([self.level().bake.cell_size]);
        for (part, shutter) in self.occluders() {
            print.part(part).text(&format!("{shutter:?}"));
        }
        print.finish()
    }
}

impl Fingerprint {
    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.words([text.len() as u32]).0.update(text.as_bytes());
        self
    }

    pub(crate) fn solid(&mut self, solid: &Solid) -> &mut Self {
        self.text("solid");
        for (plane, _) in solid.planes() {
            let numbers = plane.normal.extend(plane.offset).to_array();
            numbers.iter().for_each(|number| self.0.update(&(number + 0.0).to_le_bytes()));
        }
        self
    }

    pub(crate) fn finish(&self) -> u64 {
        self.0.digest()
    }

    fn part(&mut self, part: &Part) -> &mut Self {
        self.solid(&part.solid).words([part.is_breakable.into()])
    }

    fn material(&mut self, material: &Material) {
        self.point(material.albedo()).point(material.emission()).words([material.hidden.into()]);
    }

    fn point(&mut self, point: Vec3) -> &mut Self {
        self.floats(point.to_array())
    }

    fn floats(&mut self, numbers: impl IntoIterator<Item = f32>) -> &mut Self {
        self.words(numbers.into_iter().map(|number| (number + 0.0).to_bits()))
    }

    fn words(&mut self, words: impl IntoIterator<Item = u32>) -> &mut Self {
        words.into_iter().for_each(|word| self.0.update(&word.to_le_bytes()));
        self
    }
}
