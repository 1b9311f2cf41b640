use demesne_domains::blocks::Feed;
use demesne_domains::{Random, TickOutput, Vec3};
use demesne_voxel::wire::event::Kind;
use demesne_voxel::{Block, IVec3, Mirror, names};

use crate::support::{Game, builder};

struct Client {
    feed: Box<dyn Feed>,
    mirror: Mirror,
}

impl Client {
    fn of(game: &mut Game) -> Self {
        game.take_outputs();
        Self { feed: game.block_ground().unwrap().feed(), mirror: Mirror::default() }
    }

    /// What it is sent for each turn since the last call, or for an idle one.
    fn hear(&mut self, game: &mut Game, credit: Option<i64>) -> Vec<Kind> {
        let mut outputs = game.take_outputs();
        outputs.extend(outputs.is_empty().then(TickOutput::default));
        let messages = Vec::from_iter(
            outputs.iter().flat_map(|it| self.feed.advance(game.get(game.ada), it, credit)),
        );
        messages
            .iter()
            .for_each(|it| assert_eq!(self.mirror.receive(&it.kit, &it.kind, &it.bytes), Ok(true)));
        messages.iter().map(|it| Kind::read(&it.kit, &it.kind, &it.bytes).unwrap()).collect()
    }

    fn name(&self, cell: [i32; 3]) -> Option<&str> {
        self.mirror.grid().name_at(cell.into())
    }
}

const PLENTY: Option<i64> = Some(i64::MAX);

#[test]
fn columns_come_nearest_first_as_credit_allows_and_are_forgotten_behind() {
    let mut game = Game::new("");
    let (mut client, mut distances) = (Client::of(&mut game), Vec::new());
    while client.feed.is_owing() {
        let [.., Kind::Column(column)] = &client.hear(&mut game, Some(1))[..] else { panic!() };
        distances.push(column.x.pow(2) + column.z.pow(2));
    }
    // The whole numbers within 3.5 of the origin.
    assert!(distances.is_sorted() && distances.len() == 37, "{distances:?}");
    game.put([200.0, 8.0, 0.0]);
    game.load_blocks();
    client.hear(&mut game, PLENTY);
    assert_eq!(
        (client.mirror.grid().column_count(), client.name([0, 7, 0]), client.name([200, 7, 0])),
        (37, None, Some("stone"))
    );
}

#[test]
fn an_explosion_of_over_120_cells_is_one_message_and_an_edit_far_off_is_none() {
    let mut game = Game::new("generation.ground = 20");
    let mut client = Client::of(&mut game);
    client.hear(&mut game, PLENTY);
    game.command(
        names::EXPLODE,
        [("pos", Vec3::new(16.5, 10.5, 0.5).into()), ("radius", 3.1.into())],
    );
    let [Kind::Edits(edits)] = &client.hear(&mut game, Some(0))[..] else { panic!() };
    assert_eq!(
        (edits.cells.len() / 4, edits.blasts.len(), client.name([14, 10, -1])),
        (123, 1, Some("air"))
    );

    let bo = game.join("Bo").unwrap();
    game.admin(demesne_domains::Op::move_to(bo, [300.0, 20.0, 0.0])).unwrap();
    game.load_blocks();
    game.set([300, 5, 0], "wool");
    assert_eq!(client.hear(&mut game, PLENTY), []);
}

#[test]
fn a_client_that_was_not_reading_gets_what_it_missed_and_a_reload_starts_it_afresh() {
    let mut game = Game::new("");
    let mut client = Client::of(&mut game);
    client.hear(&mut game, PLENTY);
    game.set([20, 9, 0], "wool");
    assert_eq!(client.hear(&mut game, None), []);
    assert_eq!((client.hear(&mut game, PLENTY).len(), client.name([20, 9, 0])), (1, Some("wool")));

    let rules = builder(&game.declaration.clone().extend("blocks.amber = {}").unwrap());
    game.reload(rules.build().unwrap()).unwrap();
    game.load_blocks();
    client.hear(&mut game, PLENTY);
    assert_eq!(
        (client.mirror.catalogue().block("amber"), client.name([20, 9, 0])),
        (Some(Block(32)), Some("wool"))
    );
}

#[test]
fn a_predicted_edit_stays_if_the_server_makes_it_and_is_undone_if_not() {
    let mut game = Game::new("");
    let mut client = Client::of(&mut game);
    client.hear(&mut game, PLENTY);
    let cells = [[1, 7, 0], [2, 7, 0]];
    (1..)
        .zip(cells)
        .for_each(|(action, cell)| client.mirror.predict(action, cell.into(), Block::AIR));
    assert_eq!(cells.map(|it| client.name(it)), [Some("air"); 2]);
    game.set(cells[0], "air");
    client.hear(&mut game, PLENTY);
    [1, 2].into_iter().for_each(|action| client.mirror.settle(action));
    assert_eq!(cells.map(|it| client.name(it)), [Some("air"), Some("stone")]);
}

#[test]
fn light_that_a_client_mends_edit_by_edit_is_what_a_fresh_client_and_the_servers_search_find() {
    let (mut game, mut random) = (Game::new(""), Random::new(2));
    let mut old = Client::of(&mut game);
    old.hear(&mut game, PLENTY);
    game.fill([10, 12, -6], [21, 12, 5], "stone");
    for _ in 0..400 {
        let [x, y, z, block] = [12, 9, 12, 12].map(|it| random.below(it) as i32);
        game.set(
            [x + 10, y + 5, z - 6],
            ["furnace", "air", "air", "air", "air"].get(block as usize).unwrap_or(&"stone"),
        );
        old.hear(&mut game, PLENTY);
    }
    let mut fresh = Client::of(&mut game);
    fresh.hear(&mut game, PLENTY);
    for cell in (0..16 * 16 * 12).map(|it| IVec3::new(it % 16 + 8, it / 256 + 3, it / 16 % 16 - 8))
    {
        assert_eq!(old.mirror.light(cell), fresh.mirror.light(cell), "{cell}");
        if cell.element_sum() % 7 == 0 && game.name(cell.into()) == "air" {
            assert_eq!(old.mirror.light(cell), Some(game.grid().light_at(cell)), "{cell}");
        }
    }
}

#[test]
fn no_damaged_message_panics_a_mirror() {
    let (mut game, mut random) = (Game::new(""), Random::new(3));
    let mut client = Client::of(&mut game);
    let mut sent = client.hear(&mut game, Some(1));
    game.set([1, 8, 1], "torch");
    sent.extend(client.hear(&mut game, Some(0)));
    let mut refused = 0;
    for round in 0..3000 {
        let mut message = sent[if round < 100 { 0 } else { 1 + round % 2 }].clone().into_message();
        let at = random.below(message.bytes.len() as u64) as usize;
        message.bytes[at] = random.bits() as u8;
        refused +=
            u32::from(client.mirror.receive(&message.kit, &message.kind, &message.bytes).is_err());
    }
    assert!(refused > 100, "{refused}");
}
