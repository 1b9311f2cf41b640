use super::*;

const TYPES: &str = "
[coin]
amount = 1
[pie]
[baker]
bbox = [-0.5, 0, -0.5, 0.5, 2, 0.5]
mode = 'planted'
uses.talk = {}
script = 'baker'";

const BAKER: &str = "return {
    uses = { talk = function(self, actor)
        self:dialog(actor, { text = 'Hungry?', options = { { label = 'No' }, { label = 'Yes', choice = 'pies' } } })
    end },
    choices = { pies = function(self, actor)
        actor:give('coin', 5)
        self:shop(actor, { currency = 'coin', sells = { { type = 'pie', price = 3 } } })
    end },
}";

#[test]
fn a_dialog_is_answered_by_its_digit_and_a_shop_by_keyboard_until_escape_closes_it() {
    let world = "rulesets = ['script']\nentities = [{ type = 'baker', pos = [0, -1.5] }]";
    let files = [("types/a.toml", TYPES.as_bytes()), ("scripts/baker.luau", BAKER.as_bytes())];
    let mut bench = Bench::in_field(world, &files);
    let is_open =
        |it: &mut Bench| it.play().client.replica().character().unwrap().prop("_dialog").is_some();
    bench.run(10);
    bench.press(KeyCode::KeyE);
    bench.until("the dialog shows", |it| it.shell.overlay.has_panel());
    bench.run(3);
    bench.type_keys(&[Key::Num2]);
    bench.until("the shop shows", |it| it.find("coin").is_some() && it.shell.overlay.has_panel());
    bench.run(3);
    bench.type_keys(&[Key::Tab, Key::Enter]);
    bench.until("she has a pie", |it| it.find("pie").is_some());
    assert_eq!(bench.find("coin").unwrap().amount(), 2);

    bench.press(KeyCode::Escape);
    bench.until("it is closed on the server", |it| !is_open(it));
    assert!(!bench.shell.overlay.has_panel());
}
