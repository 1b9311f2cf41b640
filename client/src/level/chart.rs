//! The automap: the level's floors, wherever the character has seen them.

use std::collections::{BTreeMap, HashMap};

use demesne_client_lib::{Entity, Value};
use demesne_gameplay::Automap;
use egui::{Align2, Color32, FontId, Mesh, Pos2, Rect, Shape, Stroke, vec2};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::hud::{ACCENT, DIM};
use crate::{Canvas, Hud, Play};

/// From the top of the screen to the bottom.
const SPAN_M: f32 = 56.0;
/// A floor further than this over the feet would cover the one that is walked on.
const HEADROOM_M: f32 = 2.2;
const MOST_TILES: usize = 1_000_000;
const EDGE: Color32 = Color32::from_rgb(226, 200, 150);

/// Floors cut along the automap's cells, each with its height.
pub(super) struct Floors(HashMap<IVec2, Vec<(Vec<Vec2>, f32)>>);

#[derive(PartialEq)]
struct Shown {
    feet: Vec3,
    yaw: f32,
    /// Empty in a world that keeps no automap, where all is shown.
    seen: Option<Vec<u8>>,
    /// The corners and the colour of each mechanism.
    marks: Vec<([Vec3; 2], Color32)>,
    hint: String,
}

impl Floors {
    pub(super) fn new(polygons: &[Vec<Vec3>]) -> Self {
        let (mut tiles, mut count) = (HashMap::<_, Vec<_>>::new(), 0);
        for polygon in polygons {
            let cells = polygon.iter().map(|corner| cell_of(*corner));
            let (low, high) =
                cells.fold((IVec2::MAX, IVec2::MIN), |all, it| (all.0.min(it), all.1.max(it)));
            for cell in between(low, high).take(MOST_TILES - count) {
                let corner = cell.as_vec2() * Automap::CELL_M;
                let part = [0, 1].into_iter().fold(polygon.clone(), |rest, axis| {
                    let rest = clipped(&rest, |it| it.xz()[axis] - corner[axis]);
                    clipped(&rest, |it| corner[axis] + Automap::CELL_M - it.xz()[axis])
                });
                let height = part.iter().map(|it| it.y).sum::<f32>() / part.len() as f32;
                let outline = Vec::from_iter(part.iter().map(|it| it.xz()));
                let area: f32 =
                    edges(&outline).map(|(a, b)| (a - corner).perp_dot(b - corner)).sum();
                if area.abs() > 0.01 {
                    tiles.entry(cell).or_default().push((outline, height));
                }
                count += 1;
            }
        }
        Self(tiles)
    }

    pub(super) fn show(&self, hud: &mut Hud<'_>, play: &Play<'_>, hint: String) {
        let replica = play.client.replica();
        let Some(character) = replica.character() else { return };
        let Some(feet) = play.stage.place(character.id()).map(|it| it.position.as_vec3()) else {
            return;
        };
        let mark = |entity: &Entity| {
            let color = mark_color(entity)?;
            let (at, room) = play.stage.place(entity.id()).zip(play.stage.bounds(entity.id()))?;
            Some(([room.min, room.max].map(|it| it + at.position.as_vec3()), color))
        };
        let seen = character.prop(Automap::PROPERTY).and_then(Value::as_bytes).map(<[u8]>::to_vec);
        let marks = replica.entities().filter_map(mark).collect();
        let shown = Shown { feet, yaw: play.view.yaw, seen, marks, hint };
        hud.readout("automap", shown, |shown, canvas| self.paint(shown, canvas));
    }

    fn paint(&self, Shown { feet, yaw, seen, marks, hint }: &Shown, canvas: &mut Canvas<'_>) {
        let (screen, seen) = (canvas.screen(), seen.as_deref().map(Automap::decode));
        let (zoom, turn) = (screen.height() / SPAN_M, Vec2::from_angle(*yaw));
        let place = |point: Vec2| {
            let aside = turn.rotate(point - feet.xz()) * zoom;
            screen.center() + vec2(aside.x, aside.y)
        };
        let is_seen = |floor: Vec3| {
            let is_revealed =
                |it: &Automap| [1.2, 3.0].iter().any(|&up| it.is_revealed(floor + Vec3::Y * up));
            seen.as_ref().is_none_or(is_revealed)
        };
        canvas.add(Shape::rect_filled(screen, 0.0, Color32::from_black_alpha(190)));

        let reach = (screen.size().length() / 2.0 / zoom).min(4.0 * SPAN_M);
        let mut storeys = BTreeMap::<i32, Vec<Vec<Pos2>>>::new();
        for cell in between(cell_of(feet - reach), cell_of(feet + reach)) {
            let middle = (cell.as_vec2() + 0.5) * Automap::CELL_M;
            let tiles = self.0.get(&cell).into_iter().flatten();
            let tiles = tiles.filter(|it| is_seen(Vec3::new(middle.x, it.1, middle.y)));
            let lowest = tiles.clone().map(|it| it.1).fold(f32::MAX, f32::min);
            for (outline, height) in tiles.filter(|it| it.1 < lowest.max(feet.y) + HEADROOM_M) {
                let outline = outline.iter().copied().map(place).collect();
                storeys.entry((height * 2.0).round() as i32).or_default().push(outline);
            }
        }
        // Each height's floors cover the inner halves of their own edges, which leaves an outline.
        for (storey, outlines) in storeys {
            let light = (1.0 + (storey as f32 / 2.0 - feet.y) * 0.15).clamp(0.45, 1.6);
            let [r, g, b] = [58.0, 66.0, 80.0].map(|it| (it * light) as u8);
            let mut mesh = Mesh::default();
            for outline in outlines {
                let first = mesh.vertices.len() as u32;
                outline
                    .iter()
                    .for_each(|&corner| mesh.colored_vertex(corner, Color32::from_rgb(r, g, b)));
                (2..outline.len() as u32)
                    .for_each(|at| mesh.add_triangle(first, first + at - 1, first + at));
                edges(&outline)
                    .for_each(|(a, b)| canvas.add(Shape::line_segment([a, b], (2.5_f32, EDGE))));
            }
            canvas.add(mesh);
        }
        for &([min, max], color) in marks {
            let middle = min.midpoint(max).with_y(min.y);
            let around = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|it| middle + it);
            let corners = [min.xz(), Vec2::new(max.x, min.z), max.xz(), Vec2::new(min.x, max.z)];
            if around.into_iter().any(is_seen) {
                canvas.add(Shape::closed_line(
                    corners.map(place).into(),
                    Stroke::new(3.0_f32, color),
                ));
            }
        }
        let arrow =
            [vec2(0.0, -10.0), vec2(6.5, 7.0), vec2(-6.5, 7.0)].map(|it| screen.center() + it);
        canvas.add(Shape::convex_polygon(arrow.into(), ACCENT, (1.5_f32, Color32::BLACK)));
        let top = Rect::shrink(screen, 14.0).center_top();
        canvas.text(top, Align2::CENTER_TOP, hint, FontId::proportional(14.0), DIM);
    }
}

fn mark_color(entity: &Entity) -> Option<Color32> {
    let lock = entity.prop("lock").and_then(Value::as_str).filter(|_| super::is_locked(entity));
    Some(match super::kind_of(entity)?.to_lowercase().as_str() {
        "door" => lock.map_or(Color32::from_rgb(120, 200, 230), super::key_color),
        "lift" => Color32::from_rgb(170, 150, 240),
        "exit" => Color32::from_rgb(110, 230, 130),
        _ => return None,
    })
}

fn cell_of(point: Vec3) -> IVec2 {
    (point.xz() / Automap::CELL_M).floor().as_ivec2()
}

fn between(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}

fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// The part where `inside` is not negative.
fn clipped(polygon: &[Vec3], inside: impl Fn(Vec3) -> f32) -> Vec<Vec3> {
    let mut kept = Vec::new();
    for (from, to) in edges(polygon) {
        let (here, there) = (inside(from), inside(to));
        kept.extend((here >= 0.0).then_some(from));
        kept.extend((here * there < 0.0).then(|| from.lerp(to, here / (here - there))));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_is_cut_into_the_cells_that_it_covers_each_at_its_own_height() {
        let ramp =
            [(0.0, 0.0), (4.0, 0.0), (4.0, 2.0), (0.0, 2.0)].map(|(x, z)| Vec3::new(x, x, z));
        let Floors(tiles) = Floors::new(&[ramp.into()]);
        assert_eq!(tiles.len(), 2);
        assert_eq!([IVec2::ZERO, IVec2::X].map(|cell| tiles[&cell][0].1), [1.0, 3.0]);
    }
}
