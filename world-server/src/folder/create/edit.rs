//! Changes to the text of a sound `world.toml` that leave its comments and layout alone.

use std::ops::Range;

use demesne_domains::{Aabb, Vec2};

use crate::folder::document::{Entry, Kind, Node};
use crate::folder::table::DISTANCE;

/// Replacements of spans that do not overlap.
#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, String)>);

/// Takes places on one ground to another that starts at zero: middle to middle, and drawn closer
/// together only if the new ground is smaller.
pub(super) struct Refit {
    from: Vec2,
    size: Vec2,
    scale: Vec2,
}

impl Edits {
    pub(super) fn rename(&mut self, manifest: &Node, name: &str) {
        // A name holds no control characters, so only these two need escaping.
        let name = format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
        match manifest.entry("name") {
            Some(entry) => self.replace(entry.value.at.span.clone(), &name),
            None => self.replace(0..0, &format!("name = {name}\n")),
        }
    }

    pub(super) fn replace_terrain(&mut self, manifest: &Node, table: &str) {
        let file = &manifest.at.file;
        let lines = |entry: &Entry| {
            file.line_at(entry.at.span.start).1.start..file.line_at(entry.value.at.span.end).1.end
        };
        if let Some(old) = manifest.entry("terrain") {
            let (header, entries) = (lines(old), old.value.entries());
            if old.value.at.text().starts_with('[') {
                let end = entries.last().map_or(header.end, |last| lines(last).end);
                return self.replace(header.start..end, table);
            } else if old.value.at.text().starts_with('{') {
                self.replace(header, "");
            } else {
                entries.iter().for_each(|dotted| self.replace(lines(dotted), ""));
            }
        }
        self.replace(file.text.len()..file.text.len(), &format!("\n{table}\n"));
    }

    /// Moves the entities and the scatters onto the new ground.
    pub(super) fn refit(&mut self, manifest: &Node, refit: &Refit) {
        for pos in items(manifest, "entities").filter_map(|entity| value(entity, "pos")) {
            if let [x, .., z] = pos.items() {
                self.move_point(x, z, refit);
            }
        }
        for scatter in items(manifest, "scatter") {
            for zones in ["area", "clear"].into_iter().filter_map(|key| value(scatter, key)) {
                self.move_areas(zones, refit);
            }
            let count = value(scatter, "count")
                .and_then(|node| Some((node, node.whole(0..=u64::MAX).ok()?)));
            if let Some((node, count)) = count {
                let thinned = (count as f32 * refit.scale.element_product()).ceil();
                self.replace(node.at.span.clone(), &thinned.to_string());
            }
        }
    }

    pub(super) fn replace(&mut self, span: Range<usize>, text: &str) {
        self.0.push((span, text.to_owned()));
    }

    pub(super) fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut edited, mut done) = (String::new(), 0);
        for (span, replacement) in self.0 {
            edited += text.get(done..span.start).unwrap_or_default();
            edited += &replacement;
            done = span.end;
        }
        edited + text.get(done..).unwrap_or_default()
    }

    /// `node` is a disc, a rectangle, or a list of those.
    fn move_areas(&mut self, node: &Node, refit: &Refit) {
        if let (Some(centre), Some(radius)) = (value(node, "centre"), value(node, "radius")) {
            if let ([x, z], Ok(old)) = (centre.items(), radius.number(DISTANCE)) {
                self.move_point(x, z, refit);
                let new = down_to_centimetres(old * refit.scale.min_element());
                self.replace(radius.at.span.clone(), &new.to_string());
            }
        } else if let Kind::List(items) = &node.kind {
            match &items[..] {
                [a, b, c, d] if matches!(a.kind, Kind::Integer(_) | Kind::Float(_)) => {
                    self.move_point(a, b, refit);
                    self.move_point(c, d, refit);
                }
                areas => areas.iter().for_each(|area| self.move_areas(area, refit)),
            }
        }
    }

    fn move_point(&mut self, x: &Node, z: &Node, refit: &Refit) {
        let [Ok(old_x), Ok(old_z)] = [x, z].map(|node| node.number(f32::MIN..=f32::MAX)) else {
            return;
        };
        let moved = (Vec2::new(old_x, old_z) - refit.from) * refit.scale + refit.size * 0.5;
        let moved = moved.min(refit.size).max(Vec2::ZERO);
        self.replace(x.at.span.clone(), &down_to_centimetres(moved.x).to_string());
        self.replace(z.at.span.clone(), &down_to_centimetres(moved.y).to_string());
    }
}

impl Refit {
    /// `old` is `None` for endless ground.
    pub(super) fn new(old: Option<Aabb>, size: Vec2) -> Self {
        let Some(old) = old else { return Self { from: Vec2::ZERO, size, scale: Vec2::ONE } };
        let scale = (size / Vec2::new(old.size().x, old.size().z)).min(Vec2::ONE);
        Self { from: Vec2::new(old.centre().x, old.centre().z), size, scale }
    }
}

fn value<'a>(table: &'a Node, key: &str) -> Option<&'a Node> {
    table.entry(key).map(|entry| &entry.value)
}

fn items<'a>(table: &'a Node, key: &str) -> impl Iterator<Item = &'a Node> {
    value(table, key).into_iter().flat_map(Node::items)
}

/// Rounding down keeps a place on the ground's far edge from passing it.
fn down_to_centimetres(metres: f32) -> f64 {
    (f64::from(metres) * 100.0).floor() / 100.0
}
