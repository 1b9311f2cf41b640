//! What a client gets from a server that it has no reason to trust.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use demesne_client_lib::protocol::v1;
use demesne_client_lib::{Game, Steering, Vec3};
use demesne_domains::{Input, Op};
use demesne_server::Harness;
use demesne_voxel::wire::{self, event};
use demesne_voxel::{Catalogue, Declaration, Generator, Mirror};
use prost::Message;

use crate::scenes::{Scene, play};
use crate::{join, pick, picking, split};

/// The classic blocks in a low world, since a column's time goes by its height.
static LOW: LazyLock<Declaration> = LazyLock::new(|| {
    let land = "generation = { height = 32, ground = 14, hills = 4, sea-level = 12 }";
    let mut low = Declaration::classic().extend(land).unwrap();
    (low.recipes, low.mobs) = Default::default();
    low
});

static WELCOME: LazyLock<Vec<u8>> = LazyLock::new(|| welcome(&LOW));

/// Events of the voxel kit: after a sound welcome, or with one of their own.
pub(crate) fn chunk(bytes: &[u8]) -> bool {
    let ((way, events), mut mirror) = (pick(bytes, 2), Mirror::default());
    let mut is_sound = true;
    for event in (way == 0).then_some(&WELCOME[..]).into_iter().chain(split(events)) {
        is_sound &= mirror.receive(wire::KIT, wire::EVENT, event) == Ok(true);
    }
    for chunk in mirror.take_changes().chunks.into_iter().step_by(4).take(2) {
        mirror.vicinity(chunk).expect("a chunk that is listed has one").unpack();
    }
    mirror.take_happenings();
    let eyes = Vec3::new(8.0, 30.0, 8.0);
    mirror.grid().aim(eyes, Vec3::NEG_Y, 80.0);
    mirror.collision(eyes).floor(eyes);
    is_sound
}

pub(crate) fn chunk_seeds() -> Vec<Vec<u8>> {
    let generator = Generator::new(Arc::new(Catalogue::new(LOW.clone())), 1);
    let generated = encode(event::Kind::Column(generator.column([0, 0]).to_wire([0, 0])));
    let level = |at: i32| {
        let chunk = |y| wire::Chunk { palette: vec![u32::from(y == 0)], runs: vec![4095] };
        let chunks = (0..2).map(chunk).collect();
        encode(event::Kind::Column(wire::Column { x: at % 3 - 1, z: at / 3 - 1, chunks }))
    };
    let blasts = vec![wire::Blast { x: 1.0, y: 15.0, z: 1.0, radius: 3.0 }];
    let edits =
        encode(event::Kind::Edits(wire::Edits { cells: vec![1, 15, 1, 0, 1, 1, 0, 9], blasts }));
    let forget = encode(event::Kind::Forget(wire::Forget { columns: vec![1, 1] }));
    vec![
        picking(0, join((0..9).map(level).chain([edits.clone()]))),
        picking(0, join([generated, edits.clone(), level(4), level(8), forget])),
        picking(1, join([WELCOME.clone(), level(4), edits])),
        picking(1, welcome(&Declaration::classic())),
    ]
}

fn welcome(declaration: &Declaration) -> Vec<u8> {
    let declaration = serde_json::to_string(declaration).unwrap();
    encode(event::Kind::Welcome(wire::Welcome { declaration }))
}

fn encode(kind: event::Kind) -> Vec<u8> {
    wire::Event { kind: Some(kind) }.encode_to_vec()
}

/// The frames of a play stream, between which a game steers, predicts and draws.
pub(crate) fn frame(bytes: &[u8]) -> bool {
    let (mut game, mut now, mut is_sound) = (Game::default(), Duration::ZERO, true);
    for frame in split(bytes) {
        is_sound &= v1::Frame::decode(frame).is_ok_and(|frame| game.receive(frame, now).is_ok());
        now += Duration::from_millis(40);
        game.update(now, || Steering::new(Vec3::X, Some(1.0)));
        for entity in game.replica().entities() {
            drop((game.pose(entity.id()), game.collider(entity.id()), entity.wielded()));
            drop((entity.task(), entity.amount(), entity.props().count()));
        }
        drop((game.take_intents(), game.drain_events(), game.replica().trades().count()));
    }
    for tile in game.replica().terrain().into_iter().flat_map(|it| it.tiles()) {
        let vertices = tile.vertices().count();
        assert!(tile.triangles().flatten().all(|corner| (corner as usize) < vertices));
    }
    is_sound
}

pub(crate) fn frame_seeds() -> Vec<Vec<u8>> {
    let stream = |number| {
        let scene = Scene::of(number);
        let mut server = Harness::new(scene.rules.clone());
        let root = server.root().id();
        server.step(scene.entities.iter().map(|it| Input::Admin(Op::create(root, it.clone()))));
        let take = Input::TakeCharacter { account: "ada".into(), name: "Ada".into() };
        let ada = server.input(take).unwrap().entity.unwrap().id();
        server.input(Input::Join(ada)).unwrap();
        server.connect(ada);
        play(&server, ada).into_iter().for_each(|inputs| drop(server.step(inputs)));
        let mut frames = server.take_frames(ada);
        // One tile is as good as all, and leaves the fuzzer's changes to the rest.
        let mut tiles = 1;
        for ground in frames.iter_mut().filter_map(|it| it.ground.as_mut()) {
            ground.tiles.truncate(tiles);
            tiles -= ground.tiles.len();
        }
        join(frames.iter().map(Message::encode_to_vec))
    };
    (0..2).map(stream).collect()
}
