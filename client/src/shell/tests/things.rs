use egui::vec2;

use super::*;

const TYPES: &str = "
axe.bbox = [-0.1, 0, -0.4, 0.1, 0.1, 0.4]
coin.amount = 1
log.amount = 1
chest = { domain = 'container', mode = 'planted', capacity = 8, bbox = [-0.5, 0, -0.3, 0.5, 2, 0.3] }
[oak]
mode = 'planted'
bbox = [-0.5, 0, -0.5, 0.5, 5, 0.5]
uses.chop = { duration = 0.2, tool = 'axe' }
yields.chop = { type = 'log', amount = 2 }
";

fn among(entities: &str) -> Bench {
    let world = format!("rulesets = ['harvest']\nentities = [{entities}]");
    Bench::in_field(&world, &[("types/things.toml", TYPES.as_bytes())])
}

fn is_in(bench: &mut Bench, item: &str, holder: &str) -> bool {
    bench.find(item).and_then(|it| it.parent()) == Some(bench.id(holder))
}

#[test]
fn what_is_aimed_at_within_reach_is_taken_wielded_used_and_dropped() {
    let mut bench = among("{ type = 'axe', pos = [-1.6, 0] }, { type = 'oak', pos = [0, -2] }");
    bench.press(KeyCode::KeyE);
    bench.until("she is told what chopping takes", |it| it.has_notice("takes a wielded \"axe\""));

    let view = bench.play().view;
    (view.yaw, view.pitch) = (1.57, -0.78);
    bench.run(1);
    bench.press(KeyCode::KeyE);
    bench.until("she has the axe", |it| it.has_notice("+1 Axe"));
    bench.press(KeyCode::Digit1);
    let wields = |it: &mut Bench| it.find("character").unwrap().wielded().is_some();
    bench.until("it is in her hand", wields);
    for is_wielded in [false, true] {
        bench.shell.seat.input.pulse(Source::WheelDown);
        bench.until("the wheel has changed that", |it| wields(it) == is_wielded);
    }

    let view = bench.play().view;
    (view.yaw, view.pitch) = (0.0, 0.0);
    bench.run(1);
    bench.press(KeyCode::KeyE);
    bench.until("she has logs", |it| it.has_notice("+2 Log"));
    bench.press(KeyCode::KeyQ);
    bench.until("the axe is down", |it| is_in(it, "axe", "world"));
}

#[test]
fn each_of_several_quick_presses_counts_before_the_server_has_answered() {
    let world = "players.kit = ['coin', 'log', 'axe']";
    let mut bench = Bench::in_field(world, &[("types/things.toml", TYPES.as_bytes())]);
    bench.run(1);
    let ada = bench.id("character");
    let third = bench.play().client.replica().children(ada).nth(2).unwrap().id();
    (0..3).for_each(|_| bench.shell.seat.input.pulse(Source::WheelDown));
    // A late frame takes several steps at once.
    bench.shell.now += 8 * PERIOD;
    bench.until("it is the third", |it| it.find("character").unwrap().wielded() == Some(third));
}

#[test]
fn things_are_dragged_between_a_chest_the_inventory_a_slot_and_the_ground() {
    let mut bench = among("{ type = 'chest', pos = [0, -1.5], contents = ['axe'] }");
    bench.press(KeyCode::KeyE);
    bench.until("it is open", |it| it.shell.overlay.has_panel() && it.find("axe").is_some());
    bench.run(5);
    let corner = bench.shell.overlay.context().memory(|it| {
        let windows =
            it.areas().visible_layer_ids().into_iter().filter_map(|layer| it.area_rect(layer.id));
        windows.min_by(|a, b| a.width().total_cmp(&b.width())).unwrap().min
    });
    let [hand, carried, stored] =
        [(40.0, 70.0), (40.0, 156.0), (290.0, 70.0)].map(|(x, y)| corner + vec2(x, y));

    bench.drag(stored, carried);
    bench.until("it is taken", |it| is_in(it, "axe", "character"));
    bench.run(3);
    bench.drag(carried, hand);
    bench.until("it is wielded", |it| it.find("character").unwrap().wielded().is_some());
    bench.run(3);
    bench.drag(hand, stored);
    bench.until("it is put back", |it| is_in(it, "axe", "chest"));
    bench.run(3);
    bench.drag(stored, pos2(10.0, 10.0));
    bench.until("it is dropped", |it| is_in(it, "axe", "world"));
}

#[test]
fn a_chest_closes_on_escape_and_when_it_is_left_behind() {
    let mut bench = among("{ type = 'chest', pos = [0, -1.5], contents = ['coin'] }");
    let is_open = |it: &mut Bench| it.shell.overlay.has_panel() && it.find("coin").is_some();
    let is_closed = |it: &mut Bench| !it.shell.overlay.has_panel() && it.find("coin").is_none();
    bench.press(KeyCode::KeyE);
    bench.until("it is open", is_open);
    bench.press(KeyCode::Escape);
    bench.until("it is closed", is_closed);
    bench.press(KeyCode::KeyE);
    bench.until("it is open again", is_open);
    bench.play().input.hold(Control::BACK, 1.0);
    bench.until("it is left behind", is_closed);
}
