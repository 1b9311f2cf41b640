//! The map of what each player has been near enough to see.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use demesne_domains::{Context, Entity, Error, Op, Phase, Ruleset, Schedule, Value, Vec3};
use demesne_physics::math::sin_cos;

use crate::events::{feet, is_governed, is_turn_of};

const NAME: &str = "automap";
const SWEEP_S: f32 = 0.25;
const RAYS: u64 = 16;
/// The fan turns by this share of the angle between two rays, from one sweep to the next.
const TURNS: u64 = 4;
const RANGE_M: f32 = 16.0;
const EYE_M: f32 = 1.2;
/// Past this, the block furthest from the player is forgotten.
const MOST_BLOCKS: usize = 1024;
const BLOCK_BYTES: usize = 22;

/// The ruleset `automap`, which reveals an [`Automap`] around each player.
#[derive(Clone, Copy, Debug, Default)]
pub struct Automapping;

/// The cells that a player has seen, as its `_automap` has them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Automap {
    /// Blocks of 8 x 8 cells by x, layer and z: which cells are seen, and which have a wall.
    blocks: BTreeMap<[i16; 3], [u64; 2]>,
}

/// One cell that has been seen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapCell {
    /// Its middle.
    pub centre: Vec3,
    /// Whether sight ended at a wall in it.
    pub has_wall: bool,
}

impl Automap {
    /// The property, of bytes, that holds it. Only the player's own client gets it.
    pub const PROPERTY: &'static str = "_automap";
    /// The side of a cell, in metres.
    pub const CELL_M: f32 = 2.0;
    /// The height of a layer of cells, in metres.
    pub const LAYER_M: f32 = 4.0;

    /// That of a player.
    pub fn of(player: Entity<'_>) -> Self {
        match player.prop(Self::PROPERTY) {
            Some(Value::Bytes(bytes)) => Self::decode(bytes),
            _ => Self::default(),
        }
    }

    /// Reads the property. Each block is three `i16` and two `u64`, little-endian.
    pub fn decode(bytes: &[u8]) -> Self {
        let block = |bytes: &[u8; BLOCK_BYTES]| {
            let place = [0, 2, 4].map(|at| i16::from_le_bytes([bytes[at], bytes[at + 1]]));
            (place, [6, 14].map(|at| u64::from_le_bytes(std::array::from_fn(|it| bytes[at + it]))))
        };
        Self { blocks: bytes.as_chunks().0.iter().take(MOST_BLOCKS).map(block).collect() }
    }

    /// Whether the cell of `point` has been seen.
    pub fn is_revealed(&self, point: Vec3) -> bool {
        let (block, bit) = address(point);
        self.blocks.get(&block).is_some_and(|[seen, _]| seen & bit != 0)
    }

    /// Every cell that has been seen.
    pub fn cells(&self) -> impl Iterator<Item = MapCell> {
        self.blocks.iter().flat_map(|(&[x, y, z], &[seen, walls])| {
            (0..64).filter(move |bit| seen >> bit & 1 == 1).map(move |bit: i32| {
                let cell = [i32::from(x) * 8 + bit % 8, i32::from(y), i32::from(z) * 8 + bit / 8];
                let centre = (Vec3::from_array(cell.map(|it| it as f32)) + 0.5) * CELL;
                MapCell { centre, has_wall: walls >> bit & 1 == 1 }
            })
        })
    }

    fn encode(&self) -> Vec<u8> {
        let block = |(place, bits): (&[i16; 3], &[u64; 2])| {
            place
                .map(i16::to_le_bytes)
                .into_iter()
                .flatten()
                .chain(bits.map(u64::to_le_bytes).into_iter().flatten())
        };
        self.blocks.iter().flat_map(block).collect()
    }

    /// Says whether that is news.
    fn reveal(&mut self, point: Vec3, is_wall: bool) -> bool {
        let (block, bit) = address(point);
        let bits = self.blocks.entry(block).or_default();
        let before = *bits;
        *bits = [before[0] | bit, before[1] | if is_wall { bit } else { 0 }];
        *bits != before
    }

    fn forget_far_from(&mut self, point: Vec3) {
        let here = address(point).0;
        while self.blocks.len() > MOST_BLOCKS {
            let distance = |it: &[i16; 3]| {
                (0..3).map(|axis| u32::from(it[axis].abs_diff(here[axis]))).sum::<u32>()
            };
            let furthest = self.blocks.keys().copied().max_by_key(distance);
            self.blocks.remove(&furthest.unwrap_or(here));
        }
    }
}

const CELL: Vec3 = Vec3::new(Automap::CELL_M, Automap::LAYER_M, Automap::CELL_M);

fn address(point: Vec3) -> ([i16; 3], u64) {
    let [x, y, z] = (point / CELL).floor().to_array().map(|it| it as i32);
    ([(x >> 3) as i16, y as i16, (z >> 3) as i16], 1 << ((z & 7) * 8 + (x & 7)))
}

impl Ruleset for Automapping {
    fn name(&self) -> &str {
        NAME
    }

    fn schedule(&self, schedule: &mut Schedule) {
        schedule.add(Phase::Placement, sweep);
    }
}

fn sweep(context: &mut Context<'_>) -> Result<(), Error> {
    let (tick, period) = (context.tick(), context.ticks_in(SWEEP_S));
    for id in context.online().into_iter().filter(|&it| is_turn_of(it, tick, period)) {
        let Ok(player) = context.entity(id) else { continue };
        let holder = player
            .parent()
            .filter(|it| it.bounds().is_some() && is_governed(player, context.holder(), NAME));
        let (Some(holder), Some(eye)) = (holder, feet(player).map(|it| it + Vec3::Y * EYE_M))
        else {
            continue;
        };
        let mut map = Automap::of(player);
        let is_newcomer = map.reveal(eye, false);
        if !is_newcomer && player.velocity() == Vec3::ZERO {
            continue;
        }
        let (mut has_news, turn) = (is_newcomer, tick / period % TURNS);
        for ray in
            (0..RAYS * TURNS).filter(|it| is_newcomer && map_is_new(player) || it % TURNS == turn)
        {
            let (z, x) = sin_cos(ray as f32 * TAU / (RAYS * TURNS) as f32);
            let is_scenery = |it: Entity<'_>| {
                it.is_solid() && it.mover_state().is_none() && it.prop("mass").is_none()
            };
            let hit = holder.cast_ray(eye, Vec3::new(x, 0.0, z), RANGE_M, is_scenery)?;
            // A wall is marked on its near side, so that nothing behind it shows.
            let length = hit.map_or(RANGE_M, |it| (it.distance - 0.01).max(0.0));
            for metres in (1..length as u32).map(|it| it as f32).chain([length]) {
                has_news |= map
                    .reveal(eye + Vec3::new(x, 0.0, z) * metres, hit.is_some() && metres == length);
            }
        }
        if has_news {
            map.forget_far_from(eye);
            context.apply(Op::set(id, Automap::PROPERTY, Value::Bytes(map.encode())))?;
        }
    }
    Ok(())
}

fn map_is_new(player: Entity<'_>) -> bool {
    player.prop(Automap::PROPERTY).is_none()
}
