//! The crafting grid, and the book of recipes that fills it.

use std::collections::BTreeSet;

use demesne_voxel::wire::{Craft, intent::Kind as Intent};
use demesne_voxel::{Recipe, cell_at, limits};
use egui::{Align2, FontId, Pos2, Rect, ScrollArea, Sense, Stroke, UiBuilder, vec2};
use glam::{IVec3, Vec3};

use super::{HEADING, Sheet, is_dropped_on};
use crate::hud::{DIM, TROUBLE};
use crate::stage::words;
use crate::voxel::bag::{Shelf, Stack};
use crate::voxel::land::Land;

const BOOK_COLUMNS: usize = 4;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Crafting {
    grid: [String; 9],
    /// The blocks that recipes need and that are within reach, and the cell that they were sought from.
    benches: BTreeSet<String>,
    surveyed_from: Option<IVec3>,
}

impl Crafting {
    pub(super) fn survey(&mut self, eye: Vec3, land: &Land) {
        if self.surveyed_from.replace(cell_at(eye)) != Some(cell_at(eye)) {
            let (declaration, grid) = (land.declaration(), land.mirror.grid());
            self.benches = declaration.recipes.values().filter_map(|it| it.at.clone()).collect();
            self.benches.retain(|it| grid.has_near(it, eye, declaration.player.reach));
        }
    }

    /// `all` is the whole sheet, and `corner` that of the room above the bag.
    pub(super) fn show(
        &mut self,
        sheet: &mut Sheet<'_>,
        all: Rect,
        corner: Pos2,
        bag: &Shelf,
        carried: Option<&Stack>,
        land: &mut Land,
    ) -> Option<Intent> {
        let book = Rect::from_min_max(
            all.min + vec2(0.0, HEADING),
            [corner.x - 4.0, all.bottom() - 14.0].into(),
        );
        self.book(sheet, book, bag, land);
        for at in 0..self.grid.len() {
            let item = &self.grid[at];
            let icon = (!item.is_empty()).then(|| land.item(item).icon.clone());
            let place = vec2((at % 3 + 1) as f32, (at / 3) as f32);
            let response = sheet.slot(corner, place, icon.as_ref().map(|it| (it, 1)));
            if icon.is_some()
                && self.grid[..=at].iter().filter(|it| *it == item).count() as u32 > bag.count(item)
            {
                sheet.dim(&response);
            }
            if is_dropped_on(&response) {
                let laid = carried.map(|it| it.item.clone()).filter(|it| it != item);
                self.grid[at] = laid.unwrap_or_default();
            } else if icon.is_some() {
                response.on_hover_text(words(item));
            }
        }
        let (catalogue, pitch) = (land.mirror.catalogue().clone(), sheet.pitch);
        sheet.ui.painter().arrow(
            corner + vec2(4.5, 1.5) * pitch,
            vec2(pitch, 0.0),
            Stroke::new(2.5_f32, DIM),
        );
        let found = catalogue.declaration().recipe_for(self.grid.each_ref().map(String::as_str));
        let made = found.map(|(recipe, item)| (land.item(item).icon.clone(), recipe.amount));
        let response = sheet.slot(corner, vec2(6.0, 1.0), made.as_ref().map(|it| (&it.0, it.1)));
        let (recipe, item) = found?;
        let (times, lack) = (self.times(recipe, bag), self.lack(recipe, bag));
        let (text, color) = lack.map_or((words(item), DIM), |it| (it, TROUBLE));
        let font = FontId::proportional((pitch * 0.3).min(14.0));
        sheet.ui.painter().text(
            corner + vec2(6.5, 2.15) * pitch,
            Align2::CENTER_TOP,
            text,
            font,
            color,
        );
        if times == 0 {
            sheet.dim(&response);
        }
        let times = if response.ctx.input(|it| it.modifiers.shift) { times } else { times.min(1) };
        (response.clicked() && times > 0)
            .then(|| Intent::Craft(Craft { grid: self.grid.to_vec(), times }))
    }

    fn book(&mut self, sheet: &mut Sheet<'_>, room: Rect, bag: &Shelf, land: &mut Land) {
        sheet.heading(room.min, "Recipes");
        let (catalogue, pitch) = (land.mirror.catalogue().clone(), sheet.pitch);
        let recipes = &catalogue.declaration().recipes;
        let mut ui = sheet.ui.new_child(UiBuilder::new().max_rect(room));
        ScrollArea::vertical().auto_shrink(false).show(&mut ui, |ui| {
            let size =
                vec2(BOOK_COLUMNS as f32, recipes.len().div_ceil(BOOK_COLUMNS) as f32) * pitch;
            let (corner, seen) =
                (ui.allocate_exact_size(size, Sense::hover()).0.min, ui.clip_rect());
            let mut sheet = Sheet { ui, pitch };
            for (at, (name, recipe)) in recipes.iter().enumerate() {
                let place = vec2((at % BOOK_COLUMNS) as f32, (at / BOOK_COLUMNS) as f32);
                if !seen.expand(pitch).contains(corner + place * pitch) {
                    continue;
                }
                let item = recipe.makes.as_ref().unwrap_or(name);
                let response =
                    sheet.slot(corner, place, Some((&land.item(item).icon, recipe.amount)));
                if self.times(recipe, bag) == 0 {
                    sheet.dim(&response);
                }
                if response.clicked() {
                    self.grid = recipe.grid().map(str::to_owned);
                }
                response.on_hover_text(words(item));
            }
        });
    }

    /// How often it can be made, here and now.
    fn times(&self, recipe: &Recipe, bag: &Shelf) -> u32 {
        let most = if recipe.at.as_ref().is_none_or(|it| self.benches.contains(it)) {
            limits::CRAFTS
        } else {
            0
        };
        recipe.needs().into_iter().map(|(item, each)| bag.count(item) / each).fold(most, u32::min)
    }

    fn lack(&self, recipe: &Recipe, bag: &Shelf) -> Option<String> {
        let short = recipe.needs().into_iter().find(|(item, each)| bag.count(item) < *each);
        let short = short
            .map(|(item, each)| format!("Needs {} more {}", each - bag.count(item), words(item)));
        let bench = recipe.at.as_ref().filter(|it| !self.benches.contains(*it));
        short.or(bench.map(|it| format!("Needs a {} nearby", words(it))))
    }
}
