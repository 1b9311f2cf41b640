//! The inventory and the open containers, with drag and drop.

use std::collections::BTreeMap;

use demesne_client_lib::{Entity, EntityId, HAND, Value};
use egui::{
    Align2, Context, DragAndDrop, FontId, Id, LayerId, Order, Rect, Response, RichText, ScrollArea,
    Sense, Ui, Vec2, vec2,
};

use super::belt::short;
use super::deeds::{Deed, is_container};
use crate::hud::{ACCENT, DIM, TEXT, cell, window};
use crate::stage::{label, words};
use crate::{Hud, Icon, Play};

const CELL: f32 = 52.0;
const GAP: f32 = 6.0;
const COLUMNS: usize = 4;
/// Of one holder. Any more show as these are taken out.
const MOST_SHOWN: usize = 256;
const HINT: &str = "Drag things, or click them. Shift moves half a stack.";

#[derive(PartialEq)]
struct Shelves {
    own: Shelf,
    containers: Vec<Shelf>,
    /// Those that are filled, or that a thing on the shelves is for.
    slots: BTreeMap<String, Option<Item>>,
}

#[derive(PartialEq)]
struct Shelf {
    holder: EntityId,
    name: String,
    capacity: Option<usize>,
    items: Vec<Item>,
}

#[derive(Clone, PartialEq)]
struct Item {
    id: EntityId,
    holder: EntityId,
    name: String,
    amount: u64,
    icon: Icon,
    /// The slot that it is for, and the one that it is in.
    slot: String,
    worn_in: Option<String>,
    is_container: bool,
}

/// Returns what the player has asked for in this frame.
pub(super) fn show(hud: &mut Hud<'_>, play: &Play<'_>, open: &[EntityId]) -> Option<Deed> {
    let mut deed = None;
    hud.panel("bag", Shelves::read(play, open)?, |shelves, context| deed = shelves.show(context));
    deed
}

impl Shelves {
    fn read(play: &Play<'_>, open: &[EntityId]) -> Option<Self> {
        let replica = play.client.replica();
        let character = replica.character()?;
        let outfit = character.prop("outfit").and_then(Value::as_map);
        let shelf = |holder: &Entity| {
            let item = |it: &Entity| Item {
                id: it.id(),
                holder: holder.id(),
                name: label(it),
                amount: it.amount(),
                icon: play.stage.icon(it.id()),
                slot: play.stage.slot(it.id()).unwrap_or(HAND).to_lowercase(),
                worn_in: (outfit.into_iter().flatten())
                    .find(|(_, worn)| worn.as_entity() == Some(it.id().0))
                    .map(|(slot, _)| slot.clone()),
                is_container: is_container(it),
            };
            Shelf {
                holder: holder.id(),
                name: label(holder),
                capacity: holder.prop("capacity").and_then(|it| it.as_i64()?.try_into().ok()),
                items: replica.children(holder.id()).take(MOST_SHOWN).map(item).collect(),
            }
        };
        let own = shelf(character);
        let containers =
            Vec::from_iter(open.iter().filter_map(|&id| replica.entity(id)).map(shelf));
        let wanted = own.items.iter().map(|it| it.slot.clone()).chain([HAND.into()]);
        let worn = own.items.iter().filter_map(|it| Some((it.worn_in.clone()?, Some(it.clone()))));
        let slots = wanted.map(|slot| (slot, None)).chain(worn).collect();
        Some(Self { own, containers, slots })
    }

    fn show(&self, context: &Context) -> Option<Deed> {
        let mut deed = None;
        let height = (context.content_rect().height() - 130.0).max(CELL);
        let id = if self.containers.is_empty() { "bag" } else { "bag and containers" };
        let shown = window(id).show(context, |ui| {
            ui.horizontal_top(|ui| {
                let mut column = |ui: &mut Ui, name, add: &dyn Fn(&mut Ui) -> Option<Deed>| {
                    ui.vertical(|ui| {
                        ui.set_width(COLUMNS as f32 * (CELL + GAP) + GAP);
                        ui.spacing_mut().item_spacing = Vec2::splat(GAP);
                        let rows = ScrollArea::vertical().id_salt(name).max_height(height);
                        deed = rows.min_scrolled_height(height).show(ui, add).inner.or(deed.take());
                    });
                };
                column(ui, "own", &|ui| self.outfit(ui).or(self.shelf(ui, &self.own)));
                if !self.containers.is_empty() {
                    let all = |ui: &mut Ui| {
                        self.containers.iter().fold(None, |deed, it| self.shelf(ui, it).or(deed))
                    };
                    column(ui, "containers", &all);
                }
            });
            ui.label(RichText::new(HINT).size(10.0));
        });
        let (pointer, is_released) =
            context.input(|it| (it.pointer.interact_pos(), it.pointer.any_released()));
        let Some((item, pointer)) = DragAndDrop::payload::<Item>(context).zip(pointer) else {
            return deed;
        };
        let painter = context.layer_painter(LayerId::new(Order::Tooltip, Id::unique("dragged")));
        painter.add(item.icon.shape(Rect::from_center_size(pointer, Vec2::splat(CELL - 8.0))));
        let is_outside = shown.is_some_and(|it| !it.response.rect.contains(pointer));
        deed.or((is_released && is_outside).then(|| Deed::Drop(item.id, item.part(context))))
    }

    fn outfit(&self, ui: &mut Ui) -> Option<Deed> {
        ui.heading(RichText::new("Outfit").color(ACCENT));
        grid(ui, self.slots.iter(), |ui, (slot, item)| {
            let response = draw_cell(ui, item.as_ref(), &words(slot));
            match response.dnd_release_payload::<Item>() {
                Some(it) if it.holder != self.own.holder => Some(Deed::Take(it.id, None)),
                Some(it) => Some(Deed::Outfit(slot.clone(), Some(it.id))),
                None => {
                    (response.clicked() && item.is_some()).then(|| Deed::Outfit(slot.clone(), None))
                }
            }
        })
    }

    fn shelf(&self, ui: &mut Ui, shelf: &Shelf) -> Option<Deed> {
        let is_own = shelf.holder == self.own.holder;
        let name = if is_own { "Carried" } else { &shelf.name };
        let count = shelf.capacity.map(|most| format!("  {} of {most}", shelf.items.len()));
        ui.heading(RichText::new(format!("{name}{}", count.unwrap_or_default())).color(ACCENT));
        let items = Vec::from_iter(shelf.items.iter().filter(|it| it.worn_in.is_none()));
        let roomy = (items.len() + 1).next_multiple_of(COLUMNS).max(2 * COLUMNS);
        let cells = shelf.capacity.filter(|&it| it <= 24).unwrap_or(roomy).max(items.len());
        grid(ui, (0..cells).map(|at| items.get(at).copied()), |ui, item| {
            let response = draw_cell(ui, item, "");
            if let Some(dragged) = response.dnd_release_payload::<Item>() {
                return match &dragged.worn_in {
                    Some(slot) if is_own => Some(Deed::Outfit(slot.clone(), None)),
                    _ if dragged.holder == shelf.holder => None,
                    _ => Some(self.moving(&dragged, shelf.holder, ui.ctx())),
                };
            }
            let item = item?;
            let to = if is_own { self.containers.last() } else { Some(&self.own) };
            let to = to.map(|it| it.holder).filter(|&id| id != item.id);
            if item.is_container
                && (response.secondary_clicked() || response.clicked() && to.is_none())
            {
                return Some(Deed::Use(item.id, "open".into()));
            }
            response.clicked().then(|| match to {
                Some(to) => self.moving(item, to, ui.ctx()),
                None => Deed::Outfit(item.slot.clone(), Some(item.id)),
            })
        })
    }

    fn moving(&self, item: &Item, to: EntityId, context: &Context) -> Deed {
        let part = item.part(context);
        if to == self.own.holder { Deed::Take(item.id, part) } else { Deed::Put(item.id, to, part) }
    }
}

impl Item {
    /// Half of a stack, while Shift is held.
    fn part(&self, context: &Context) -> Option<u64> {
        (self.amount > 1 && context.input(|it| it.modifiers.shift)).then_some(self.amount / 2)
    }
}

fn grid<T>(
    ui: &mut Ui,
    cells: impl Iterator<Item = T>,
    add: impl Fn(&mut Ui, T) -> Option<Deed>,
) -> Option<Deed> {
    ui.horizontal_wrapped(|ui| cells.fold(None, |deed, cell| add(ui, cell).or(deed))).inner
}

fn draw_cell(ui: &mut Ui, item: Option<&Item>, caption: &str) -> Response {
    let sense = if item.is_some() { Sense::click_and_drag() } else { Sense::hover() };
    let (room, response) = ui.allocate_exact_size(Vec2::splat(CELL), sense);
    let (painter, font) = (ui.painter(), FontId::proportional);
    painter.add(cell(room, response.contains_pointer() || response.has_focus()));
    if let Some(item) = item.filter(|_| !response.dragged()) {
        painter.add(item.icon.shape(room.shrink(8.0)));
        let amount = if item.amount > 1 { short(item.amount) } else { String::new() };
        painter.text(room.max - vec2(4.0, 3.0), Align2::RIGHT_BOTTOM, amount, font(12.0), TEXT);
    }
    painter.text(room.min + vec2(4.0, 3.0), Align2::LEFT_TOP, caption, font(10.0), DIM);
    let Some(item) = item else { return response };
    response.dnd_set_drag_payload(item.clone());
    let opening = if item.is_container { "\nRight-click to open" } else { "" };
    response.on_hover_text(format!("{}{opening}", item.name))
}
