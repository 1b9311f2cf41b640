use super::*;

const SHOPKEEPER: &str = "return {
    uses = { try = function(self, actor)
        self:dialog(actor, { text = 'Yes?', options = { { label = 'Bye' }, { label = 'Wares', choice = 'wares' } } })
    end },
    choices = { wares = function(self, actor)
        actor:give('coin', 7)
        self:shop(actor, {
            currency = 'coin', options = {},
            sells = { { type = 'pie', price = 3 } }, buys = { { type = 'pie', amount = 2, price = 5 } },
        })
    end },
    hooks = { sold = function(self, deal)
        if self:get('closed') then refuse(`No {deal.type} for {deal.actor.name}.`) end
    end },
}";

impl Scene {
    fn dialog(&self) -> Option<Value> {
        self.world.entity(self.ada).unwrap().prop("_dialog").cloned()
    }

    fn answer(&mut self, to: &Value, verb: &str, at: i64) -> Result<(), String> {
        let answer = Value::map([("number", to.get("number").unwrap().clone()), (verb, at.into())]);
        self.world.act(self.ada, Op::named(self.ada, "dialog", answer)).map_err(|it| it.message)
    }
}

#[test]
fn a_dialog_takes_one_answer_from_among_its_options_and_from_nearby() {
    let mut scene = Scene::of(SHOPKEEPER);
    scene.try_it().unwrap();
    let first = scene.dialog().unwrap();
    assert_eq!(
        [first.get("title"), first.get("text")],
        [Some(&"box".into()), Some(&"Yes?".into())]
    );
    for (verb, at) in [("choose", 0), ("choose", 3), ("choose", -1), ("buy", 1)] {
        assert_eq!(scene.answer(&first, verb, at), Err("the dialog has no such entry".into()));
    }
    scene.world.admin(Op::move_to(scene.ada, [9.0, 0.0, 0.0])).unwrap();
    assert_eq!(scene.answer(&first, "choose", 2), Err("box is too far away".into()));
    scene.world.admin(Op::move_to(scene.ada, [3.0, 0.0, 0.0])).unwrap();
    scene.answer(&first, "choose", 2).unwrap();
    assert_eq!(scene.answer(&first, "choose", 2), Err("that dialog is no longer open".into()));
    assert_eq!((scene.count("coin"), scene.dialog().unwrap().get("text")), (7, None));

    scene.world.input(demesne_domains::Input::Leave(scene.ada)).unwrap();
    assert_eq!(scene.dialog(), None);
}

#[test]
fn a_deal_happens_whole_or_not_at_all() {
    let mut scene = Scene::of(SHOPKEEPER);
    scene.try_it().unwrap();
    scene.answer(&scene.dialog().unwrap(), "choose", 2).unwrap();
    let shop = scene.dialog().unwrap();
    for (verb, outcome, held) in [
        ("buy", Ok(()), [4, 1]),
        ("sell", Err("that takes 2 pie, and you have 1"), [4, 1]),
        ("buy", Ok(()), [1, 2]),
        ("buy", Err("that takes 3 coin, and you have 1"), [1, 2]),
        ("sell", Ok(()), [6, 0]),
    ] {
        assert_eq!(scene.answer(&shop, verb, 1), outcome.map_err(str::to_owned));
        assert_eq!([scene.count("coin"), scene.count("pie")], held);
    }
    scene.world.admin(Op::set(scene.it, "closed", true)).unwrap();
    assert_eq!(scene.answer(&shop, "buy", 1), Err("No pie for Ada.".into()));
    assert_eq!([scene.count("coin"), scene.count("pie")], [6, 0]);
}
