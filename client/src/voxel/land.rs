//! The mirror of the blocks, and the scene's copy of that.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use demesne_client_lib::Event;
use demesne_render::blocks::{BlockLook, BlockSettings, Blocks, Palette};
use demesne_render::{Bounds, Color, Water};
use demesne_voxel::{Block, CHUNK, Declaration, Mirror, cell_at, column_of, wire};
use glam::{DVec3, IVec3, Vec3};

use super::items::{ItemLook, ItemLooks};
use super::looks;
use crate::Play;

/// Lighting columns may take this much of a frame, or a quarter of one that is slow anyway.
const INTAKE: Duration = Duration::from_micros(1000);
/// Past so many, messages are taken in whatever that costs.
const MOST_WAITING: usize = 8192;

#[derive(Default)]
pub(super) struct Land {
    pub(super) mirror: Mirror,
    looks: Vec<BlockLook>,
    items: ItemLooks,
    /// In order, since a reply must not undo a guess before the edit that bears it out.
    waiting: VecDeque<News>,
    is_whole: bool,
}

enum News {
    Message(Vec<u8>),
    Reply(u64),
}

impl Land {
    pub(super) fn declaration(&self) -> &Declaration {
        self.mirror.catalogue().declaration()
    }

    pub(super) fn item(&mut self, name: &str) -> Rc<ItemLook> {
        self.items.of(name, self.mirror.catalogue(), &self.looks)
    }

    /// The room that the block in a cell is drawn in, from the cell's least corner.
    pub(super) fn extent(&self, cell: IVec3) -> Bounds {
        let around = |step| self.mirror.grid().block(cell + step).unwrap_or(Block::AIR);
        let look = self.looks.get(usize::from(looks::faced(self.mirror.catalogue(), around).0));
        looks::extent(look.unwrap_or(&BlockLook::Empty))
    }

    /// Whether all that the fog does not hide has come and is drawn.
    pub(super) fn is_whole(&self) -> bool {
        self.is_whole
    }

    pub(super) fn hear(&mut self, event: &Event) {
        match event {
            Event::Message { kit, kind, bytes } if kit == wire::KIT && kind == wire::EVENT => {
                self.waiting.push_back(News::Message(bytes.clone()));
            }
            Event::Replied { number, .. } => self.waiting.push_back(News::Reply(*number)),
            _ => {}
        }
    }

    pub(super) fn take_in(&mut self, play: &mut Play<'_>) {
        let (began, allowed) = (Instant::now(), INTAKE.max(Duration::from_secs_f32(play.dt / 4.0)));
        while let Some(news) = self.waiting.pop_front() {
            match news {
                News::Message(bytes) => {
                    let taken = self.mirror.receive(wire::KIT, wire::EVENT, &bytes);
                    taken.map(drop).unwrap_or_else(|error| play.notices.warn(error.to_string()));
                }
                News::Reply(number) => self.mirror.settle(number),
            }
            if began.elapsed() > allowed && self.waiting.len() < MOST_WAITING {
                break;
            }
        }
    }

    pub(super) fn draw(&mut self, play: &mut Play<'_>) {
        let changes = self.mirror.take_changes();
        if changes.is_reset {
            self.start(play);
        }
        let (camera, catalogue) = (*play.scene.camera(), self.mirror.catalogue());
        let Some(blocks) = &mut play.scene.blocks else { return };
        let layers = self.declaration().generation.height as i32 / CHUNK;
        for ([x, z], y) in changes.dropped.iter().flat_map(|it| (0..layers).map(move |y| (*it, y)))
        {
            blocks.remove_chunk(IVec3::new(x, y, z));
        }
        for chunk in changes.chunks {
            let Some(vicinity) = self.mirror.vicinity(chunk) else { continue };
            let catalogue = catalogue.clone();
            blocks.set_chunk(chunk, move |cells| looks::fill(&vicinity, &catalogue, cells));
        }
        blocks.update(camera.position);
        blocks.immersion = self.liquid_around(camera.position);
        self.is_whole = self.waiting.is_empty()
            && blocks.progress().is_idle()
            && (self.is_whole || self.has_columns(camera.position.as_vec3(), camera.view_distance));
    }

    fn start(&mut self, play: &mut Play<'_>) {
        (self.looks, self.items) = (looks::looks(self.mirror.catalogue()), ItemLooks::default());
        let (graphics, mut settings) = (&self.declaration().graphics, BlockSettings::default());
        settings.region_side = graphics.region.min(8) as u8;
        settings.budget =
            Duration::try_from_secs_f32(graphics.rebuild_ms / 1e3).unwrap_or_default();
        let palette = Palette::new(&self.looks).inspect_err(|it| play.notices.warn(it.to_string()));
        play.scene.blocks = palette.ok().map(|it| Blocks::new(it, settings));
        play.scene.blocks.iter_mut().for_each(|it| it.occlusion = graphics.occlusion);
        play.view.horizon = (graphics.view_radius * CHUNK as u32) as f32;
        play.view.fog_start = Some(graphics.fog);
        self.is_whole = false;
    }

    fn has_columns(&self, eye: Vec3, within: f32) -> bool {
        let ([x, z], radius) = (column_of(cell_at(eye)), within as i32 / CHUNK);
        let square =
            (-radius..=radius).flat_map(|east| (-radius..=radius).map(move |south| (east, south)));
        let mut disc =
            square.filter(|(east, south)| east * east + south * south <= radius * radius);
        disc.all(|(east, south)| self.mirror.grid().column([x + east, z + south]).is_some())
    }

    fn liquid_around(&self, eye: DVec3) -> Option<Water> {
        let grid = self.mirror.grid();
        let liquid = self.mirror.catalogue().block_type(grid.liquid_at(eye.as_vec3())?);
        let surface = (grid as &dyn demesne_physics::Blocks).liquid_surface(eye.as_vec3())?;
        let mut water = Water::pool(eye - 256.0, (eye + 256.0).with_y(f64::from(surface) + 0.001));
        let sky = self.mirror.light(cell_at(eye.as_vec3())).map_or(15, |it| it.sky());
        let (brightness, clarity) = match liquid.light {
            0 => (0.05 + f32::from(sky) / 15.0, 16.0),
            _ => (4.0, 0.8),
        };
        (water.color, water.clarity) = (Color::hex(liquid.color).scaled(brightness), clarity);
        Some(water)
    }
}
