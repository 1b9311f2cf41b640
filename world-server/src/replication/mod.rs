//! Turns a tick's output into one frame for each client. It does no I/O.
//!
//! It decides nothing about sight: the output names each audience. Each change is encoded once, if
//! some client is in its audience, and its bytes are shared ([`news`]). A client that cannot take a
//! change now is owed that entity instead, which it gets later as it is by then ([`debts`]).

mod budget;
mod colliders;
mod debts;
mod ground;
mod news;
mod parts;
mod states;
mod tiles;
mod viewer;

use std::sync::Arc;

use demesne_domains::{EntityId, TickOutput, World};
use demesne_physics::Lookup;
use demesne_protocol::v1;

use news::News;
use states::States;
use tiles::TileCache;
pub(crate) use viewer::Viewer;

#[derive(Default)]
pub(crate) struct Replicator {
    viewers: Viewers,
    news: News,
    states: States,
    tiles: TileCache,
    /// Counts the outputs, which ticks do not while the world is paused.
    turn: u64,
}

#[derive(Default)]
struct Viewers {
    /// Finds a viewer for each member of each audience, so it has to be quick.
    places: Lookup<EntityId, usize>,
    all: Vec<Viewer>,
}

impl Replicator {
    /// Starts a stream for the welcome's character, which is owed its whole view.
    pub(crate) fn add(&mut self, welcome: v1::Welcome, budget_bytes_per_s: u32) -> &mut Viewer {
        let character = EntityId(welcome.character);
        self.remove(character);
        let Viewers { places, all } = &mut self.viewers;
        let place = all.len();
        places.insert(character, place);
        all.push(Viewer::new(welcome, budget_bytes_per_s, self.turn));
        &mut all[place]
    }

    pub(crate) fn remove(&mut self, character: EntityId) -> Option<Viewer> {
        let Viewers { places, all } = &mut self.viewers;
        let place = places.remove(&character)?;
        let removed = all.swap_remove(place);
        if let Some(moved) = all.get(place) {
            places.insert(moved.character, place);
        }
        Some(removed)
    }

    pub(crate) fn viewer(&mut self, character: EntityId) -> Option<&mut Viewer> {
        self.viewers.get(character)
    }

    /// Returns how many clients it goes to.
    pub(crate) fn announce(&mut self, root: EntityId, text: String) -> usize {
        let part = Arc::new(parts::announcement(root, text));
        self.viewers.all.iter_mut().for_each(|viewer| viewer.perceive(part.clone()));
        self.viewers.all.len()
    }

    /// The number that the next output will have.
    pub(crate) fn turn(&self) -> u64 {
        self.turn
    }

    /// Whether some client has more to come even if nothing happens.
    pub(crate) fn owes_any(&self) -> bool {
        self.viewers.all.iter().any(Viewer::is_owed)
    }

    /// Gives each client that has news its [frame](Viewer::take_frame). `world` must be as `output`
    /// left it, and every output must come here.
    pub(crate) fn replicate(&mut self, world: &World, output: &TickOutput) -> &mut [Viewer] {
        let Self { viewers, news, states, tiles, turn } = self;
        news.gather(world, output, viewers);
        states.forget_entities();
        for sightings in output.sightings.chunk_by(|a, b| a.observer == b.observer) {
            if let Some(viewer) = viewers.get(sightings[0].observer) {
                viewer.sight(world, sightings, *turn);
            }
        }
        if let Some(reloaded) = &output.reloaded {
            (*states, *tiles) = Default::default();
            viewers.all.iter_mut().for_each(|viewer| viewer.relearn(world, reloaded, *turn));
        }
        for delivery in &output.deliveries {
            let mut part = None;
            for &observer in &delivery.audience {
                if let Some(viewer) = viewers.get(observer) {
                    let encode = || Arc::new(parts::perception(&delivery.perception));
                    viewer.perceive(part.get_or_insert_with(encode).clone());
                }
            }
        }
        for reshaped in &output.reshaped {
            let block = tiles.forget(world, reshaped);
            viewers.all.iter_mut().for_each(|it| it.ground.reshape(reshaped.holder, block));
        }
        viewers.all.iter_mut().for_each(|viewer| viewer.add_ground(world, tiles));
        if let Some(ground) = world.block_ground() {
            viewers.all.iter_mut().for_each(|viewer| viewer.add_blocks(world, ground, output));
        }
        world.share_work(&mut viewers.all, |viewer| viewer.build(world, news, states, *turn));
        *turn += 1;
        &mut viewers.all
    }
}

impl Viewers {
    #[inline]
    fn get(&mut self, character: EntityId) -> Option<&mut Viewer> {
        self.places.get(&character).map(|&place| &mut self.all[place])
    }

    fn has_any_of(&self, audience: &[EntityId]) -> bool {
        audience.iter().any(|observer| self.places.contains(observer))
    }
}
