//! The bag, with a chest or with crafting above it.
//!
//! Nothing moves until the server says so. A stack that is picked up stays in its slot, and the
//! crafting grid holds only the names of what is to be taken from the bag.

mod crafting;

use demesne_client_lib::{Action, Entity, EntityId, Event};
use demesne_voxel::wire::{Shift, Toss, intent::Kind as Intent};
use demesne_voxel::{PlayerType, cell_at, names};
use egui::{
    Align2, Color32, FontId, Id, LayerId, Order, Pos2, Rect, Response, Sense, Ui, Vec2, vec2,
};
use glam::IVec3;

use self::crafting::Crafting;
use super::bag::{Shelf, Stack};
use super::land::Land;
use super::send;
use super::work::Opened;
use crate::hud::{ACCENT, DIM, TEXT, cell, window};
use crate::stage::words;
use crate::{Hud, Icon, Play};

const COLUMNS: usize = PlayerType::HOTBAR as usize;
/// In points: a heading, and all that is around the slots.
const HEADING: f32 = 24.0;
const SURROUND: f32 = 110.0;
const HINT: &str =
    "Click or drag. The right button takes half or puts one, and Shift sends across.";

#[derive(Default)]
pub(super) struct Screens {
    pub(super) is_open: bool,
    chest: Option<EntityId>,
    /// The action that opens one, and its cell.
    opening: Option<(u64, IVec3)>,
    /// So many of this stack go with the pointer.
    carried: Option<(EntityId, u32)>,
    crafting: Crafting,
}

/// Where slots go, and what they are drawn on.
struct Sheet<'a> {
    ui: &'a mut Ui,
    pitch: f32,
}

impl Screens {
    pub(super) fn open(&mut self, opened: Opened) {
        match opened {
            Opened::Chest(action, cell) => self.opening = Some((action, cell)),
            Opened::Bench => self.is_open = true,
        }
    }

    /// Returns whether it was open.
    pub(super) fn close(&mut self, play: &mut Play<'_>) -> bool {
        if let Some(chest) = self.chest.filter(|it| play.client.replica().contains(*it)) {
            play.act(Action::use_entity(chest, "close"));
        }
        std::mem::take(self).is_open
    }

    pub(super) fn hear(&mut self, event: &Event, play: &mut Play<'_>) {
        let Event::Replied { number, outcome } = event else { return };
        if let Some((_, cell)) =
            self.opening.take_if(|it| it.0 == *number).filter(|_| outcome.is_ok())
        {
            let is_there =
                |it: &&Entity| it.is_a(names::CHEST) && it.pos().map(cell_at) == Some(cell);
            self.chest = play.client.replica().entities().find(is_there).map(Entity::id);
            self.is_open |= self.chest.is_some();
            play.audio.play("open");
        }
    }

    pub(super) fn show(&mut self, hud: &mut Hud<'_>, land: &mut Land, play: &mut Play<'_>) {
        let (replica, eye) = (play.client.replica(), play.view.eye(play.client, play.stage));
        let Some((bag, eye)) = Shelf::of_character(replica, land).zip(eye) else { return };
        let reach = f64::from(land.declaration().player.reach) + 0.9;
        let is_near = |id: &EntityId| {
            play.stage.place(*id).is_some_and(|it| it.position.distance(eye) < reach)
        };
        let chest = self.chest.filter(is_near).and_then(|id| Shelf::of_chest(id, replica, land));
        if self.chest.is_some() && chest.is_none() {
            self.close(play);
            return;
        }
        let stacks = || bag.slots.iter().chain(chest.iter().flat_map(|it| &it.slots)).flatten();
        let carried = self.carried.and_then(|(id, amount)| {
            stacks()
                .find(|it| it.id == id)
                .map(|it| Stack { amount: amount.min(it.amount), ..it.clone() })
        });
        self.carried = carried.as_ref().map(|it| (it.id, it.amount));
        self.crafting.survey(eye.as_vec3(), land);

        let (shows, mut intent) = ((bag, chest, carried, self.crafting.clone()), None);
        hud.panel("blocks", shows, |(bag, chest, carried, _), context| {
            let rows = |shelf: &Shelf| shelf.slots.len().div_ceil(COLUMNS) as f32;
            let (upper, book) = chest.as_ref().map_or((3.0, 4.5), |it| (rows(it), 0.0));
            let (cells, room) =
                (vec2(9.0 + book, upper + rows(bag) + 0.2), context.content_rect().size());
            let pitch =
                ((room - Vec2::splat(SURROUND)) / cells).min_elem().clamp(8.0, 54.0).floor();
            let shown =
                window(if chest.is_some() { "chest" } else { "crafting" }).show(context, |ui| {
                    let (all, _) = ui.allocate_exact_size(
                        cells * pitch + vec2(0.0, 2.0 * HEADING + 14.0),
                        Sense::hover(),
                    );
                    let mut sheet = Sheet { ui, pitch };
                    let corner = all.min + vec2(book * pitch, HEADING);
                    let lower = corner + vec2(0.0, upper * pitch + HEADING);
                    sheet.heading(corner, if chest.is_some() { "Chest" } else { "Crafting" });
                    sheet.heading(lower, "Bag");
                    sheet.ui.painter().text(
                        all.center_bottom() + vec2(0.0, 4.0),
                        Align2::CENTER_BOTTOM,
                        HINT,
                        FontId::proportional((pitch / 4.5).min(11.0)),
                        DIM,
                    );
                    intent = match chest {
                        Some(chest) => {
                            self.shelf(&mut sheet, corner, chest, Some(bag), carried.as_ref())
                        }
                        None => {
                            self.crafting.show(&mut sheet, all, corner, bag, carried.as_ref(), land)
                        }
                    };
                    intent = self
                        .shelf(&mut sheet, lower, bag, chest.as_ref(), carried.as_ref())
                        .or(intent.take());
                });
            let (pointer, is_released) =
                context.input(|it| (it.pointer.interact_pos(), it.pointer.any_released()));
            let Some((stack, pointer)) = carried.as_ref().zip(pointer) else { return };
            let painter =
                context.layer_painter(LayerId::new(Order::Tooltip, Id::unique("carried")));
            paint(
                &painter,
                Rect::from_center_size(pointer, Vec2::splat(pitch)),
                &stack.icon,
                stack.amount,
            );
            if is_released && shown.is_some_and(|it| !it.response.rect.contains(pointer)) {
                intent = Some(Intent::Toss(Toss { item: stack.id.0, amount: Some(stack.amount) }));
                self.carried = None;
            }
        });
        if let Some(intent) = intent {
            play.audio.play(if matches!(intent, Intent::Craft(_)) { "craft" } else { "drop" });
            send(intent, play);
        }
    }

    /// The hotbar of a bag goes under its other rows.
    fn shelf(
        &mut self,
        sheet: &mut Sheet<'_>,
        corner: Pos2,
        shelf: &Shelf,
        other: Option<&Shelf>,
        carried: Option<&Stack>,
    ) -> Option<Intent> {
        let is_bag = Some(shelf.holder) != self.chest;
        let (rows, mut intent) = (shelf.slots.len().div_ceil(COLUMNS), None);
        for (at, stack) in shelf.slots.iter().enumerate() {
            let row = match (at / COLUMNS) as f32 {
                0.0 if is_bag => rows as f32 - 0.8,
                row => row - f32::from(is_bag),
            };
            let lifted = carried.filter(|it| stack.as_ref().is_some_and(|stack| stack.id == it.id));
            let left =
                stack.as_ref().map(|it| (&it.icon, it.amount - lifted.map_or(0, |it| it.amount)));
            let response =
                sheet.slot(corner, vec2((at % COLUMNS) as f32, row), left.filter(|it| it.1 > 0));
            let shift = |stack: &Stack, to: EntityId, slot: Option<usize>, amount| {
                Some(Intent::Shift(Shift {
                    item: stack.id.0,
                    to: to.0,
                    slot: slot.map(|it| it as u32),
                    amount,
                }))
            };
            let is_clicked = response.clicked() || response.secondary_clicked();
            match (carried, stack) {
                (Some(_), _) if lifted.is_some() && is_clicked => self.carried = None,
                (Some(carried), _) if lifted.is_none() && is_dropped_on(&response) => {
                    let amount = if response.secondary_clicked() { 1 } else { carried.amount };
                    intent = shift(carried, shelf.holder, Some(at), Some(amount));
                    self.carried =
                        (amount < carried.amount).then(|| (carried.id, carried.amount - amount));
                }
                (None, Some(stack))
                    if is_clicked && response.ctx.input(|it| it.modifiers.shift) =>
                {
                    let mut across =
                        if at < COLUMNS { COLUMNS..shelf.slots.len() } else { 0..COLUMNS };
                    intent = match other {
                        Some(other) => shift(stack, other.holder, None, None),
                        None => across
                            .find(|it| shelf.slots[*it].is_none())
                            .and_then(|free| shift(stack, shelf.holder, Some(free), None)),
                    };
                }
                (None, Some(stack)) if is_clicked || response.drag_started() => {
                    self.carried = Some((
                        stack.id,
                        stack.amount.div_ceil(1 + u32::from(response.secondary_clicked())),
                    ));
                }
                (None, Some(stack)) => _ = response.on_hover_text(words(&stack.item)),
                _ => {}
            }
        }
        intent
    }
}

impl Sheet<'_> {
    fn heading(&self, corner: Pos2, text: &str) {
        self.ui.painter().text(
            corner + vec2(2.0, -3.0),
            Align2::LEFT_BOTTOM,
            text,
            FontId::proportional(15.0),
            ACCENT,
        );
    }

    /// So many slots across and down from a corner.
    fn slot(&mut self, corner: Pos2, place: Vec2, shown: Option<(&Icon, u32)>) -> Response {
        let room = Rect::from_min_size(corner + place * self.pitch, Vec2::splat(self.pitch));
        let id = self.ui.make_persistent_id([corner.y, place.x, place.y].map(f32::to_bits));
        let response = self.ui.interact(room, id, Sense::click_and_drag());
        self.ui
            .painter()
            .add(cell(room.shrink(1.5), response.contains_pointer() || response.has_focus()));
        shown.into_iter().for_each(|(icon, amount)| paint(self.ui.painter(), room, icon, amount));
        response
    }

    fn dim(&self, response: &Response) {
        self.ui.painter().rect_filled(
            response.rect.shrink(3.0),
            5.0,
            Color32::from_rgba_unmultiplied(30, 33, 40, 200),
        );
    }
}

/// Whether it was clicked, or a drag has ended over it.
fn is_dropped_on(response: &Response) -> bool {
    let has_ended = response.contains_pointer() && response.ctx.drag_stopped_id().is_some();
    has_ended || response.clicked() || response.secondary_clicked()
}

fn paint(painter: &egui::Painter, room: Rect, icon: &Icon, amount: u32) {
    painter.add(icon.shape(room.shrink(room.width() * 0.16)));
    for (inset, color) in [(3.0, Color32::BLACK), (4.0, TEXT)].into_iter().filter(|_| amount > 1) {
        let font = FontId::proportional(room.width() * 0.29);
        painter.text(
            room.max - vec2(inset + 1.0, inset - 2.0),
            Align2::RIGHT_BOTTOM,
            amount,
            font,
            color,
        );
    }
}
