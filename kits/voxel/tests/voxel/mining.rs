use demesne_domains::{Code, Context, Error, Hook, Op, Ruleset, TypeDeclaration, Value};
use demesne_voxel::wire::intent::Kind::{Finish, Mine, Place, Select};
use demesne_voxel::{IVec3, Voxel, names};

use crate::support::{Game, builder, cell, level};

const BESIDE: [i32; 3] = [1, 7, 0];

#[test]
fn a_block_takes_its_hardness_over_the_speed_of_the_right_tool_and_drops_only_for_its_tier() {
    // Stone has a hardness of 5 and the tier 1, and iron ore 8 and 2.
    for (block, tool, seconds, drop, dropped) in [
        ("stone", "stick", 5.0, "cobble", 0),
        ("stone", "stone-axe", 5.0, "cobble", 0),
        ("stone", "wood-pick", 1.25, "cobble", 1),
        ("iron-ore", "wood-pick", 2.0, "iron-ore", 0),
        ("iron-ore", "diamond-pick", 0.5, "iron-ore", 1),
    ] {
        let mut game = Game::new("");
        game.set(BESIDE, block);
        game.give(tool, 1);
        game.send(Mine(cell(BESIDE))).unwrap();
        game.wait(seconds - 0.15);
        assert!(game.refusal(Finish(cell(BESIDE))).contains("to mine"), "{block} with {tool}");
        game.wait(0.15);
        game.send(Finish(cell(BESIDE))).unwrap();
        game.wait(1.0);
        assert_eq!(
            (game.name(BESIDE), game.carried(drop), game.lying(drop)),
            ("air", dropped, 0),
            "{block} with {tool}"
        );
    }
}

#[test]
fn time_spent_on_one_block_breaks_no_other() {
    let mut game = Game::new("");
    game.send(Mine(cell(BESIDE))).unwrap();
    game.wait(6.0);
    assert!(game.refusal(Finish(cell([0, 7, 1]))).contains("to mine"));
}

#[test]
fn what_is_far_hidden_or_unbreakable_is_refused() {
    let mut game = Game::new("");
    game.set([0, 8, 1], "bedrock");
    for (at, cause) in [
        ([8, 7, 0], "out of reach"),
        ([1, 6, 0], "out of reach"),
        ([i32::MAX, i32::MIN, 0], "out of reach"),
        ([0, i32::MAX, 0], "out of reach"),
        ([0, 8, 1], "nothing breaks"),
        ([1, 9, 0], "no block"),
    ] {
        assert!(game.refusal(Mine(cell(at))).contains(cause), "{at:?}");
    }
}

#[test]
fn placing_uses_up_a_block_and_never_puts_it_in_a_body_or_in_mid_air() {
    let mut game = Game::new("mobs.pig.goals = []");
    game.give("dirt", 2);
    game.spawn("pig", [0.5, 8.0, 2.5]);
    for (at, cause) in [
        ([0, 8, 0], "in the way"),
        ([0, 8, 2], "in the way"),
        ([2, 10, 0], "cannot go"),
        (BESIDE, "cannot go"),
    ] {
        assert!(game.refusal(Place(cell(at))).contains(cause), "{at:?}");
    }
    game.send(Place(cell([1, 8, 0]))).unwrap();
    assert_eq!((game.name([1, 8, 0]), game.carried("dirt")), ("dirt", 1));
    game.send(Select(1)).unwrap();
    assert!(game.refusal(Place(cell([2, 8, 0]))).contains("no block in hand"));
}

#[test]
fn a_player_cannot_send_the_ops_that_are_for_scripts() {
    let mut game = Game::new("");
    let (ada, data) = (game.ada, Value::map([("item", "diamond".into()), ("amount", 9.into())]));
    assert_eq!(game.act(ada, Op::named(ada, names::GIVE, data)).unwrap_err().code, Code::Forbidden);
}

/// Nobody may build with sand, and a poppy leaves a diamond and a torch.
struct Warden;

impl Ruleset for Warden {
    fn name(&self) -> &str {
        "warden"
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        match (hook.name, hook.data.get("block").and_then(Value::as_str)) {
            (names::BLOCK_PLACED, Some("sand")) => Err(Error::new(Code::Forbidden, "no sand")),
            (names::BLOCK_BROKEN, Some("poppy")) => {
                Voxel::set_block(context, IVec3::new(1, 8, 0), "torch")?;
                Voxel::give(context, hook.subject, "diamond", 1)
            }
            (names::TICK, _) => {
                context.apply(Op::set(hook.subject, "ticked", context.tick() as i64)).map(drop)
            }
            _ => Ok(()),
        }
    }
}

#[test]
fn a_games_own_ruleset_gets_the_hooks_and_can_veto_or_add_to_an_edit() {
    let root = TypeDeclaration::new("world").with("rulesets", ["voxel", "warden"]);
    let mut game = Game::under(builder(&level("")).with_ruleset(Warden).with_type(root), level(""));
    game.give("sand", 1);
    assert_eq!(game.refusal(Place(cell([1, 8, 0]))), "no sand");
    assert_eq!((game.name([1, 8, 0]), game.carried("sand")), ("air", 1));

    game.set([1, 8, 0], "poppy");
    game.send(Finish(cell([1, 8, 0]))).unwrap();
    assert_eq!((game.name([1, 8, 0]), game.carried("diamond")), ("torch", 1));
    assert_eq!(game.root().number("ticked"), Some(2.0));
}
