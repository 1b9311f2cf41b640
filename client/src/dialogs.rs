//! The dialogs and shops that scripts open. The server keeps the open one in the character's `_dialog`.

use demesne_client_lib::{Action, EntityId, Event, Props, Replica, Value};
use egui::{Button, Context, Grid, Key, RichText, ScrollArea, Ui};

use crate::hud::{ACCENT, DIM, one_line, window};
use crate::stage::words;
use crate::{Bridge, Hud, Play};

const MOST_LETTERS: usize = 2000;
const MOST_ENTRIES: usize = 64;
const DIGITS: [Key; 9] = [
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
    Key::Num7,
    Key::Num8,
    Key::Num9,
];

/// The bridge for the script kit's dialogs and shops.
#[derive(Default)]
pub struct DialogBridge {
    /// The number of the dialog that has been closed or answered here, though the server has yet to
    /// say so, and that of the action that did it.
    left: Option<(i64, u64)>,
}

#[derive(PartialEq)]
struct Page {
    number: i64,
    title: String,
    text: String,
    options: Vec<String>,
    /// What a shop is paid in, and how much of it the character has.
    purse: Option<(String, u64)>,
    sells: Vec<Ware>,
    buys: Vec<Ware>,
    is_in_range: bool,
}

#[derive(PartialEq)]
struct Ware {
    name: String,
    amount: u64,
    price: u64,
    /// How many the character has.
    owned: u64,
}

/// `choose`, `buy` or `sell`, and which. `None` closes it.
type Answer = Option<(&'static str, usize)>;

impl Bridge for DialogBridge {
    fn dismiss(&mut self, play: &mut Play<'_>) -> bool {
        self.page(play).inspect(|page| self.answer(page.number, None, play)).is_some()
    }

    fn update(&mut self, play: &mut Play<'_>) {
        if let Some(page) = self.page(play).filter(|page| !page.is_in_range) {
            self.answer(page.number, None, play);
        }
    }

    fn event(&mut self, event: &Event, _: &mut Play<'_>) {
        // If it was refused, the dialog is still open.
        if let Event::Replied { number, .. } = event {
            self.left.take_if(|(_, action)| action == number);
        }
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        let Some(page) = self.page(play) else { return };
        let (number, mut answer) = (page.number, None);
        hud.panel("dialog", page, |page, context| answer = page.show(context));
        answer.into_iter().for_each(|answer| self.answer(number, answer, play));
    }
}

impl DialogBridge {
    fn page(&self, play: &Play<'_>) -> Option<Page> {
        let page = Page::read(play.client.replica()).filter(|_| play.client.is_live());
        page.filter(|page| self.left.is_none_or(|(left, _)| left != page.number))
    }

    fn answer(&mut self, number: i64, answer: Answer, play: &mut Play<'_>) {
        let mut data = Props::from([("number".to_owned(), number.into())]);
        data.extend(answer.map(|(verb, at)| (verb.to_owned(), (at as i64 + 1).into())));
        let action = play.act(Action::named_op("dialog", None, data.into()));
        if answer.is_none_or(|(verb, _)| verb == "choose") {
            self.left = action.map(|action| (number, action));
        }
    }
}

impl Page {
    fn read(replica: &Replica) -> Option<Self> {
        let own = replica.character()?;
        let dialog = own.prop("_dialog")?.as_map()?;
        let text =
            |of: &Props, key| of.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
        let list = |key| {
            let items = dialog.get(key).and_then(Value::as_list).into_iter().flatten();
            items.take(MOST_ENTRIES).filter_map(Value::as_map)
        };
        let owned = |type_name: &str| {
            let held = replica.children(own.id()).filter(|it| it.is_a(type_name));
            held.map(|it| it.amount()).fold(0, u64::saturating_add)
        };
        let ware = |ware: &Props| {
            let count = |key| ware.get(key).and_then(Value::as_i64).map_or(0, i64::unsigned_abs);
            let name = text(ware, "type");
            Ware {
                name: words(&name),
                amount: count("amount"),
                price: count("price"),
                owned: owned(&name),
            }
        };
        let with = dialog.get("with").and_then(Value::as_entity).map(EntityId);
        let with = with.and_then(|id| replica.entity(id));
        let places =
            with.filter(|it| it.parent() == own.parent()).and_then(|it| it.pos()).zip(own.pos());
        let range = dialog.get("range").and_then(Value::as_f64).unwrap_or(f64::INFINITY);
        let currency = dialog.get("currency").and_then(Value::as_str);
        let lines = text(dialog, "text");
        let lines = lines.lines().take(MOST_ENTRIES).map(|line| one_line(line, MOST_LETTERS));
        Some(Self {
            number: dialog.get("number")?.as_i64()?,
            title: one_line(&text(dialog, "title"), 60),
            text: Vec::from_iter(lines).join("\n"),
            options: list("options").map(|it| one_line(&text(it, "label"), 200)).collect(),
            purse: currency.map(|name| (words(name), owned(name))),
            sells: list("sells").map(ware).collect(),
            buys: list("buys").map(ware).collect(),
            is_in_range: replica.first_view_pending() > 0
                || with.is_some() && places.is_none_or(|(a, b)| f64::from(a.distance(b)) <= range),
        })
    }

    /// Returns what the player has asked for in this frame.
    fn show(&self, context: &Context) -> Option<Answer> {
        let (room, mut answer) = (context.content_rect().size(), None);
        window("dialog").show(context, |ui| {
            ui.set_width((room.x - 60.0).clamp(60.0, 420.0));
            ui.label(RichText::new(&self.title).heading().color(ACCENT));
            ScrollArea::vertical().max_height((room.y - 140.0).max(60.0)).show(ui, |ui| {
                if !self.text.is_empty() {
                    ui.label(&self.text);
                }
                if let Some((currency, has)) = &self.purse {
                    ui.label(RichText::new(format!("{currency}: {has}")).color(ACCENT));
                    let bought = wares(ui, "Buy", &self.sells, |it| it.price <= *has);
                    let sold = wares(ui, "Sell", &self.buys, |it| it.amount <= it.owned);
                    answer = bought.map(|at| ("buy", at)).or(sold.map(|at| ("sell", at))).map(Some);
                }
                ui.separator();
                for (at, label) in self.options.iter().enumerate() {
                    let is_typed =
                        DIGITS.get(at).is_some_and(|&key| ui.input(|it| it.key_pressed(key)));
                    if ui.add(Button::new(format!("{}.  {label}", at + 1)).wrap()).clicked()
                        || is_typed
                    {
                        answer = Some(Some(("choose", at)));
                    }
                }
                if self.options.is_empty() && ui.button("Close").clicked() {
                    answer = Some(None);
                }
            });
        });
        answer
    }
}

/// Returns the one whose button was pressed.
fn wares(
    ui: &mut Ui,
    verb: &str,
    wares: &[Ware],
    is_possible: impl Fn(&Ware) -> bool,
) -> Option<usize> {
    let mut pressed = None;
    if !wares.is_empty() {
        ui.separator();
    }
    Grid::new(verb).min_col_width(120.0).show(ui, |ui| {
        for (at, ware @ Ware { name, amount, price, owned }) in wares.iter().enumerate() {
            ui.label(if *amount == 1 { name.clone() } else { format!("{amount} × {name}") });
            ui.label(RichText::new(format!("you have {owned}")).color(DIM));
            if ui
                .add_enabled(is_possible(ware), Button::new(format!("{verb} for {price}")))
                .clicked()
            {
                pressed = Some(at);
            }
            ui.end_row();
        }
    });
    pressed
}
