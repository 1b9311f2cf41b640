//! Whole matches, with no server.

use demesne_domains::{Code, EntityId, Harness, Input, Message, Op, Perception, Vec3};
use demesne_server::folder::{self, Source};
use prost::Message as _;

use crate::wire::Whereabouts::{self, Carried, Dropped, Home};
use crate::wire::{Board, Tag};
use crate::{GAME, bundle_world, rules};

const RED_BASE: f32 = 28.0;
const BLUE_BASE: f32 = -28.0;

struct Field(Harness);

impl Field {
    /// With a red player and a blue one.
    fn new() -> (Self, EntityId, EntityId) {
        bundle_world();
        let loaded = folder::load(&Source::parse(GAME).unwrap(), rules()).unwrap();
        assert!(loaded.warnings.is_empty(), "{}", loaded.warnings);
        let mut world = Harness::new(loaded.rules);
        loaded.entities.into_iter().for_each(|it| _ = world.create(it).unwrap());
        let [red, blue] = ["Ada", "Bo"].map(|name| world.join(name).unwrap());
        (Self(world), red, blue)
    }

    fn go(&mut self, player: EntityId, x: f32, z: f32) {
        self.0.admin(Op::move_to(player, Vec3::new(x, 0.0, z))).unwrap();
        self.0.run(1);
    }

    fn tag(&mut self, player: EntityId, target: EntityId) -> Result<(), Code> {
        let message = Message::new(GAME, "tag", Tag { target: target.0 }.encode_to_vec());
        self.0.act(player, Op::message(player, message)).map_err(|error| error.code)
    }

    /// The last that was sent.
    fn board(&mut self) -> (Vec<(u32, Whereabouts)>, String) {
        let deliveries = self.0.take_outputs().into_iter().flat_map(|it| it.deliveries);
        let boards = deliveries.filter_map(|it| match it.perception {
            Perception::Message(message) => Board::decode(&*message.bytes).ok(),
            _ => None,
        });
        let board = boards.last().unwrap();
        (board.sides.iter().map(|it| (it.captures, it.flag())).collect(), board.news)
    }
}

#[test]
fn three_captures_win_and_a_restart_keeps_the_score() {
    let (mut field, red, _) = Field::new();
    for captures in [1, 2, 0] {
        field.go(red, 0.0, BLUE_BASE);
        assert_eq!(field.board().0[1], (0, Carried));
        field.go(red, 0.0, RED_BASE);
        let (sides, news) = field.board();
        assert_eq!(sides, [(captures, Home), (0, Home)]);
        assert_eq!(news == "Ada wins the match for red", captures == 0);
        let rules = field.0.rules().clone();
        field.0.restart(rules).unwrap();
        assert_eq!(field.0.join("Ada"), Ok(red));
    }
}

#[test]
fn nobody_scores_while_its_own_flag_is_away() {
    let (mut field, red, blue) = Field::new();
    field.go(blue, 0.0, RED_BASE);
    field.go(blue, 0.0, 10.0);
    field.go(red, 0.0, BLUE_BASE);
    field.go(red, 0.0, RED_BASE);
    assert_eq!(field.board().0, [(0, Carried), (0, Carried)]);

    field.0.input(Input::Leave(blue)).unwrap();
    assert_eq!(field.board().0[0], (0, Dropped));
    field.go(red, 0.0, 10.0);
    field.go(red, 0.0, RED_BASE);
    assert_eq!(field.board().0, [(1, Home), (0, Home)]);
}

#[test]
fn a_tag_needs_an_opponent_in_sight_and_reach_who_is_not_safe() {
    let (mut field, red, blue) = Field::new();
    assert_eq!(field.tag(blue, red), Err(Code::NotFound));
    field.go(red, 0.0, 5.0);
    field.go(blue, 0.0, 9.0);
    assert_eq!(field.tag(red, blue), Err(Code::OutOfReach));
    field.go(blue, 0.0, 7.0);
    assert_eq!([field.tag(blue, red), field.tag(red, red)], [Err(Code::Forbidden); 2]);
    assert_eq!(field.tag(red, blue), Ok(()));
    assert!(field.0.entity(blue).unwrap().pos().unwrap().z < BLUE_BASE);
}

#[test]
fn a_carrier_cannot_hide_its_flag_and_drops_it_when_tagged_on_any_half() {
    let (mut field, red, blue) = Field::new();
    field.go(red, 0.0, BLUE_BASE);
    assert!(field.0.act(red, Op::wield(red, "hand", None)).is_err());
    field.go(red, 0.0, 5.0);
    field.go(blue, 2.0, 5.0);
    field.tag(blue, red).unwrap();
    assert_eq!(field.board(), (vec![(0, Home), (0, Dropped)], "Ada is tagged".to_owned()));
}
