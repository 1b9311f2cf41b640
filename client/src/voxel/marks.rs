//! The outline of what is aimed at, and the cracks in what is being mined.

use demesne_client_lib::Entity;
use demesne_render::{Alpha, Bounds, Color, Material, Mesh, Texture, TextureOptions, Transform};
use demesne_voxel::names;
use glam::{DVec3, IVec3, UVec2, Vec2, Vec3};

use super::land::Land;
use super::work::Target;
use crate::Play;
use crate::stage::luck;

const STAGES: usize = 8;

pub(super) struct Marks {
    cube: Mesh,
    cracks: [Material; STAGES],
}

impl Default for Marks {
    fn default() -> Self {
        // Each texel cracks when the first of some crooked lines from the middle reaches it.
        let mut reached = [usize::MAX; 256];
        for line in 0..7 {
            let (mut at, mut angle) = (Vec2::splat(8.0), line as f32 * 0.9);
            for step in 0..10 {
                let first = &mut reached[(at.y as usize).min(15) * 16 + (at.x as usize).min(15)];
                *first = (*first).min((step + line as usize % 3) * STAGES / 12);
                angle += (luck(line, step as u64) - 0.5) * 1.3;
                at += Vec2::from_angle(angle);
            }
        }
        let cracks = std::array::from_fn(|stage| {
            let mut options = TextureOptions::default();
            options.pixelated = true;
            let texels =
                reached.map(|it| [0, 0, 0, if it <= stage { 215 } else { 6 * stage as u8 }]);
            let mut material = Material::unlit(Color::WHITE);
            material.color_texture = Texture::new(UVec2::splat(16), texels.concat(), options).ok();
            material.alpha = Alpha::Blend;
            material
        });
        Self { cube: Mesh::cuboid(Vec3::ONE), cracks }
    }
}

impl Marks {
    pub(super) fn outline(target: Target, land: &Land, play: &mut Play<'_>) {
        let (room, at, color) = match target {
            Target::Block(aim) => {
                let room = land.extent(aim.cell);
                // Half of each bar lies within the block, which leaves a finer line.
                let room = Bounds::new(room.min + 0.004, room.max - 0.004);
                (Some(room), Some(Transform::at(aim.cell.as_dvec3())), Color::BLACK.with_alpha(0.7))
            }
            Target::Creature(id) => {
                (play.stage.bounds(id), play.stage.place(id), Color::WHITE.with_alpha(0.14))
            }
        };
        room.zip(at).into_iter().for_each(|(room, at)| play.scene.draw_outline(room, &at, color));
    }

    /// The player's own, as far as it has got, and those of whoever else is seen to mine.
    pub(super) fn cracks(&self, own: Option<(IVec3, f32)>, land: &Land, play: &mut Play<'_>) {
        let (replica, tick) = (play.client.replica(), play.client.shown_tick());
        let others =
            replica.entities().filter(|it| Some(it.id()) != replica.character().map(Entity::id));
        for (cell, progress) in others.filter_map(|it| mining(it, tick)).chain(own) {
            let room = land.extent(cell);
            let at = Transform::at(cell.as_dvec3() + room.centre().as_dvec3());
            let crack = &self.cracks[((progress * STAGES as f32) as usize).min(STAGES - 1)];
            play.scene.draw_mesh(&self.cube, crack, &at.with_scale(room.size() + 0.004));
        }
    }
}

/// The cell that a character mines, and how far it has got.
pub(super) fn mining(miner: &Entity, tick: f64) -> Option<(IVec3, f32)> {
    let mining = miner.prop(names::MINING)?.as_map()?;
    let (since, until) = (mining.get("since")?.as_f64()?, mining.get("until")?.as_f64()?);
    let [x, y, z] = mining.get("cell")?.as_list()? else { return None };
    let cell = DVec3::new(x.as_f64()?, y.as_f64()?, z.as_f64()?);
    Some((
        cell.clamp(DVec3::splat(-1e6), DVec3::splat(1e6)).as_ivec3(),
        ((tick - since) / (until - since)) as f32,
    ))
}
