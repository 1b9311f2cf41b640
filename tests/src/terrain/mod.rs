//! Terrain streams to a replica in tiles, and the replica's ground is the server's to the bit.

mod random_journeys;

use demesne_client_lib::{Event, Replica, Terrain, TileChange};
use demesne_domains::{
    EntityId, Heightfield, Input, NewEntity, Op, Rules, TypeDeclaration, Value, Vec2, Vec3,
};
use demesne_server::Harness;
use prost::Message;

/// A server with one client.
struct Stage {
    server: Harness,
    character: EntityId,
    replica: Replica,
}

impl Stage {
    /// The root has the first terrain, and the second is named `other`.
    fn new(terrain: Heightfield) -> Self {
        let rules = Rules::builder()
            .with_terrain("land", terrain)
            .with_terrain("other", hills(70, 0.7))
            .with_type(TypeDeclaration::new("world").with("terrain", "land"));
        let mut server = Harness::new(rules.build().unwrap());
        let made =
            server.input(Input::Admin(Op::create(server.root().id(), NewEntity::of("character"))));
        let character = made.unwrap().entity.unwrap().id();
        server.connect(character);
        Self { server, character, replica: Replica::default() }
    }

    fn must(&mut self, op: Op) -> Option<EntityId> {
        self.server.input(Input::Admin(op)).unwrap().entity.map(|entity| entity.id())
    }

    /// Applies frames until no tile is pending. Returns the bytes and the events of each.
    fn settle(&mut self) -> Vec<(usize, Vec<Event>)> {
        let mut frames = Vec::new();
        loop {
            for frame in self.server.take_frames(self.character) {
                frames.push((frame.encoded_len(), self.replica.apply(frame).unwrap()));
            }
            if self.replica.terrain().is_none_or(|terrain| terrain.pending() == 0) {
                return frames;
            }
            assert!(frames.len() < 1000, "the tiles never end");
            self.server.idle();
        }
    }

    /// How many tiles came, changed and went on the way to being settled.
    fn changes(&mut self) -> [usize; 3] {
        let events = Vec::from_iter(self.settle().into_iter().flat_map(|(_, events)| events));
        [TileChange::Came, TileChange::Changed, TileChange::Went].map(|kind| {
            events
                .iter()
                .filter(|it| matches!(it, Event::Tile { change, .. } if *change == kind))
                .count()
        })
    }

    fn terrain(&self) -> &Terrain {
        self.replica.terrain().unwrap()
    }
}

/// Rough ground about the origin, which no two tiles share, with its corner off the cells' lattice.
fn hills(side: u32, cell_size: f32) -> Heightfield {
    let heights = (0..side * side)
        .map(|at| (at.wrapping_mul(2_654_435_761) >> 20) as f32 * 1e-4 * cell_size.min(4.0));
    let origin = Vec2::new(-0.503, -0.497) * (side - 1) as f32 * cell_size;
    Heightfield::new(side, side, cell_size, origin, heights.collect()).unwrap()
}

fn level(side: u32) -> Heightfield {
    let heights = vec![2.5; (side * side) as usize];
    Heightfield::new(side, side, 1.0, Vec2::splat((side - 1) as f32 / -2.0), heights).unwrap()
}

#[test]
fn tiles_come_nearest_first_in_frames_of_bounded_size_whatever_the_cell_size() {
    // 256 m, but at least 2 tiles and at most 12.
    for (cell_size, range_tiles) in [(0.01, 12), (1.0, 8), (64.0, 2)] {
        let mut stage = Stage::new(hills(900, cell_size));
        let frames = stage.settle();
        assert!(frames.iter().all(|(bytes, _)| *bytes < 38 * 1024));
        let key_of =
            |event: &Event| if let Event::Tile { key, .. } = event { Some(*key) } else { None };
        let keys = Vec::from_iter(frames.iter().flat_map(|(_, events)| events).filter_map(key_of));
        assert_eq!((keys[0].column, keys[0].row), (452 / 32, 446 / 32));
        let distances = keys.iter().map(|key| {
            key.column.abs_diff(keys[0].column).pow(2) + key.row.abs_diff(keys[0].row).pow(2)
        });
        assert!(distances.clone().is_sorted());
        assert_eq!(distances.max(), Some(range_tiles * range_tiles));
    }
}

#[test]
fn level_tiles_cost_almost_nothing_and_a_settled_client_gets_no_frames() {
    let mut stage = Stage::new(level(1025));
    let bytes: usize = stage.settle().iter().map(|(bytes, _)| bytes).sum();
    assert!(bytes < 25 * stage.terrain().tiles().len(), "{bytes} bytes");
    (0..5).for_each(|_| _ = stage.server.step([]));
    stage.settle();
    (0..5).for_each(|_| _ = stage.server.step([]));
    assert_eq!(stage.server.take_frames(stage.character), []);
}

#[test]
fn pacing_across_a_tile_edge_resends_nothing_but_tiles_far_behind_are_dropped() {
    let mut stage = Stage::new(level(1025));
    let mut go_to = |x: f32| {
        stage.must(Op::move_to(stage.character, Vec3::X * x));
        stage.changes()
    };
    go_to(1.0);
    // A circle of 8 tiles gains one in each of its 17 rows.
    assert_eq!(go_to(-1.0), [17, 0, 0]);
    assert_eq!([1.0, -1.0, 1.0].map(&mut go_to), [[0; 3]; 3]);
    assert!(go_to(400.0)[2] > 100);
    assert_eq!([0.0, 200.0].map(|x| stage.replica.ground(x, 0.0).is_some()), [false, true]);
}

#[test]
fn only_the_tiles_that_a_modifier_changes_are_sent_again() {
    let mut stage = Stage::new(level(1025));
    stage.settle();
    let root = stage.server.root().id();
    // In a tile, on an edge, on a corner, and out of range.
    for (pos, changed) in [
        ([16.0, 0.0, 16.0], 1),
        ([64.0, 0.0, 16.0], 2),
        ([64.0, 0.0, 64.0], 4),
        ([450.0, 0.0, 0.0], 0),
    ] {
        let id = stage.must(Op::create(root, mound(3.0).at(pos))).unwrap();
        assert_eq!(stage.changes(), [0, changed, 0]);
        stage.must(Op::delete(id));
        assert_eq!(stage.changes(), [0, changed, 0]);
    }
}

#[test]
fn the_ground_follows_a_character_that_rides_in_something_that_it_cannot_see() {
    let mut stage = Stage::new(level(1025));
    let cart = NewEntity::of("thing").with("visibility", "private");
    let cart = stage.must(Op::create(stage.server.root().id(), cart)).unwrap();
    stage.must(Op::move_to(stage.character, cart));
    stage.settle();
    stage.must(Op::move_to(cart, Vec3::X * 500.0));
    stage.settle();
    assert_eq!(stage.replica.ground(500.0, 0.0).map(|ground| ground.height), Some(2.5));
}

fn mound(radius: f32) -> NewEntity {
    let keys = [("type", "adjust".into()), ("height", 0.3.into()), ("disc", radius.into())];
    NewEntity::of("thing").with("mode", "planted").with("terrain-mod", Value::map(keys))
}
