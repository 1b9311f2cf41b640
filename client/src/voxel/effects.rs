//! Chips, blasts and their sounds.

use std::collections::VecDeque;

use demesne_render::{Color, Emitter, Material, Mesh, PointLight, ShadowCasting, Transform};
use demesne_voxel::{Aim, Block, BlockType, Happening, cell_at};
use glam::{DVec3, Vec3};

use super::land::Land;
use crate::Play;
use crate::sound::Wave::{Crackle, Noise, Saw, Sine, Square};
use crate::sound::{Audio, Clip, Tone};
use crate::stage::luck;

const MOST_CHIPS: usize = 512;
/// Of one frame's edits, so many are shown and heard.
const MOST_EDITS: usize = 12;
const EDIT_RANGE_M: f64 = 40.0;
const PACE_M: f32 = 1.7;
const FLASH_S: f64 = 0.35;

/// A world may define any of these names again.
const SOUNDS: &[(&str, &[Tone])] = &[
    ("dig", &[Tone::new(Noise, [1500.0, 400.0], 0.07, 0.3)]),
    (
        "break",
        &[Tone::new(Crackle, [2200.0, 300.0], 0.2, 0.5), Tone::new(Sine, [150.0, 70.0], 0.1, 0.3)],
    ),
    (
        "place",
        &[Tone::new(Sine, [210.0, 90.0], 0.09, 0.55), Tone::new(Noise, [900.0, 300.0], 0.05, 0.2)],
    ),
    ("switch", &[Tone::new(Square, [1300.0, 800.0], 0.03, 0.15)]),
    (
        "craft",
        &[
            Tone::new(Sine, [440.0; 2], 0.07, 0.25),
            Tone::new(Sine, [660.0; 2], 0.14, 0.25).after(0.06),
        ],
    ),
    ("attack", &[Tone::new(Noise, [500.0, 1800.0], 0.14, 0.25)]),
    ("hurt", &[Tone::new(Saw, [210.0, 120.0], 0.18, 0.3)]),
    ("died", &[Tone::new(Saw, [170.0, 45.0], 0.6, 0.35)]),
    (
        "eat",
        &[
            Tone::new(Crackle, [1400.0, 600.0], 0.1, 0.4),
            Tone::new(Crackle, [1200.0, 500.0], 0.1, 0.4).after(0.18),
        ],
    ),
    (
        "explosion",
        &[Tone::new(Noise, [1800.0, 50.0], 1.3, 1.0), Tone::new(Sine, [90.0, 26.0], 0.8, 0.9)],
    ),
];

pub(super) struct Effects {
    cube: Mesh,
    chips: VecDeque<Chip>,
    thrown: u64,
    /// The last blast: where, how large and when.
    flash: Option<(DVec3, f32, f64)>,
    walked: f32,
}

struct Chip {
    position: DVec3,
    velocity: Vec3,
    color: Color,
    seconds_left: f32,
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            cube: Mesh::cuboid(Vec3::ONE),
            chips: VecDeque::new(),
            thrown: 0,
            flash: None,
            walked: 0.0,
        }
    }
}

impl Effects {
    pub(super) fn define_sounds(audio: &mut Audio) {
        for (name, tones) in SOUNDS {
            if !audio.is_defined(name) {
                audio.define(name, Clip::synthesise(tones));
            }
        }
    }

    /// A swing has landed on a block.
    pub(super) fn strike(&mut self, aim: &Aim, land: &Land, play: &mut Play<'_>) {
        let block = land.mirror.catalogue().block_type(aim.block);
        let face = aim.cell.as_dvec3() + 0.5 + aim.normal.as_dvec3() * 0.56;
        self.throw(block, face, 1.0 - aim.normal.as_vec3().abs(), 3);
        play.audio.play_at(block.sound.as_deref().unwrap_or("dig"), face);
    }

    pub(super) fn draw(&mut self, land: &mut Land, play: &mut Play<'_>) {
        let (eye, mut shown) = (play.scene.camera().position, 0);
        for happening in land.mirror.take_happenings() {
            match happening {
                Happening::Blast { pos, radius } => self.blast(pos.as_dvec3(), radius, play),
                Happening::Edit { cell, from, to } if shown < MOST_EDITS => {
                    let middle = cell.as_dvec3() + 0.5;
                    if middle.distance(eye) < EDIT_RANGE_M {
                        shown += usize::from(self.edit(middle, [from, to], land, play.audio));
                    }
                }
                _ => {}
            }
        }
        self.tread(land, play);
        if let Some((place, radius, at)) = self.flash.filter(|it| play.seconds < it.2 + FLASH_S) {
            let left = (1.0 - (play.seconds - at) / FLASH_S) as f32;
            let color = Color::linear(40.0, 20.0, 6.0).scaled(left * radius);
            play.scene.draw_light(PointLight::new(place, color, radius * 6.0));
        }
        self.chips.retain_mut(|chip| {
            chip.velocity.y -= 18.0 * play.dt;
            let next = chip.position + (chip.velocity * play.dt).as_dvec3();
            match land.mirror.grid().traits(cell_at(next.as_vec3())).is_some_and(|it| it.is_solid())
            {
                true => chip.velocity *= -0.2,
                false => chip.position = next,
            }
            let mut material = Material::new(chip.color);
            material.shadow = ShadowCasting::Off;
            let size = Vec3::splat(0.09 * (chip.seconds_left * 4.0).min(1.0));
            play.scene.draw_mesh(
                &self.cube,
                &material,
                &Transform::at(chip.position).with_scale(size),
            );
            chip.seconds_left -= play.dt;
            chip.seconds_left > 0.0
        });
    }

    /// Returns whether there was anything to show or hear. Liquids and wires change in silence.
    fn edit(&mut self, place: DVec3, blocks: [Block; 2], land: &Land, audio: &mut Audio) -> bool {
        let catalogue = land.mirror.catalogue();
        let [from, to] = blocks.map(|it| {
            (it != Block::AIR && !catalogue.traits(it).is_liquid())
                .then(|| catalogue.block_type(it))
        });
        let (sound, block) = match (from, to) {
            (_, Some(to)) if blocks[0].kind() != blocks[1].kind() => ("place", Some(to)),
            (_, Some(to)) if to.is_operable() => ("switch", None),
            (Some(from), None) => {
                self.throw(from, place, Vec3::ONE, 18);
                ("break", Some(from))
            }
            _ => return false,
        };
        let own = block.and_then(|it| it.sound.as_deref());
        own.into_iter().chain([sound]).for_each(|name| audio.play_at(name, place));
        true
    }

    /// The stage sounds every footfall. This adds the sound of the block under the player's own.
    fn tread(&mut self, land: &Land, play: &mut Play<'_>) {
        let Some(own) = play.client.replica().character().map(|it| it.id()) else { return };
        self.walked += play.stage.pace(own) * play.dt;
        if let Some(feet) =
            play.stage.place(own).map(|it| it.position).filter(|_| self.walked > PACE_M)
        {
            self.walked = 0.0;
            let under = land.mirror.grid().block(cell_at(feet.as_vec3() - Vec3::Y * 0.1));
            let sound =
                under.and_then(|it| land.mirror.catalogue().block_type(it).sound.as_deref());
            sound.into_iter().for_each(|name| play.audio.play_at(name, feet - DVec3::Y * 2.0));
        }
    }

    fn throw(&mut self, block: &BlockType, middle: DVec3, room: Vec3, count: u64) {
        for seed in self.thrown..self.thrown + count {
            let aside = Vec3::from([0, 1, 2].map(|axis| luck(seed, axis) - 0.5));
            let color = block.top.filter(|_| seed % 3 == 0).unwrap_or(block.color);
            self.chips.push_back(Chip {
                position: middle + (aside * room * 0.7).as_dvec3(),
                velocity: aside * 4.0 + Vec3::Y * 2.2,
                color: Color::hex(color).scaled(0.6 + 0.6 * luck(seed, 3)),
                seconds_left: 0.5 + 0.5 * luck(seed, 4),
            });
        }
        self.thrown += count;
        self.chips.drain(..self.chips.len().saturating_sub(MOST_CHIPS));
    }

    fn blast(&mut self, place: DVec3, radius: f32, play: &mut Play<'_>) {
        let [mut fire, mut smoke] = [Emitter::default(); 2];
        (fire.glows, fire.radius, fire.spread, fire.drag) = (true, radius * 0.4, radius * 3.0, 4.0);
        (fire.lifetime, fire.size) = ([0.2, 0.5], [radius * 0.6, 0.3]);
        fire.color = [Color::linear(5.0, 2.0, 0.4), Color::linear(1.0, 0.1, 0.0).with_alpha(0.0)];
        (smoke.radius, smoke.spread, smoke.drag) = (radius * 0.7, radius, 2.0);
        (smoke.acceleration, smoke.lifetime, smoke.size) = (Vec3::Y * 2.0, [1.0, 2.2], [1.0, 2.6]);
        smoke.color = [0.6, 0.0].map(|it| Color::hex(0x77777a).with_alpha(it));
        [fire, smoke].iter().for_each(|it| play.stage.particles.emit(it, place, 40));
        play.audio.play_at("explosion", place);
        self.flash = Some((place, radius, play.seconds));
    }
}
