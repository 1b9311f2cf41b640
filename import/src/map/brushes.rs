//! A map's brushes as a level's.

use std::collections::BTreeMap;

use demesne_level::{Brush, Form, Material, limits};
use glam::DVec3;

use super::materials::{self, Role};
use super::notes::{Notes, Topic};
use super::read::{self, Face};
use super::{Scale, tidy, upright};

/// A box's faces, in the level's order.
const SIDES: [DVec3; 6] = [DVec3::NEG_X, DVec3::X, DVec3::NEG_Y, DVec3::Y, DVec3::NEG_Z, DVec3::Z];

#[derive(Clone)]
pub(super) struct Solid {
    pub(super) brush: Brush,
    pub(super) role: Role,
    pub(super) min: DVec3,
    pub(super) max: DVec3,
}

pub(super) struct Builder<'a> {
    pub(super) scale: Scale,
    pub(super) notes: &'a Notes,
    pub(super) materials: BTreeMap<String, Material>,
}

impl Builder<'_> {
    /// One that is no solid is listed with its line.
    pub(super) fn solid(&mut self, brush: &read::Brush) -> Option<Solid> {
        // As Quake's compiler does, pass over a face with no plane and a plane that comes again.
        let mut sides: Vec<(DVec3, f64, &Face)> = Vec::new();
        for face in brush.faces.iter().take(4 * limits::PLANES) {
            let [a, b, c] = face.points;
            let normal = (a - b).cross(c - b);
            let normal = (normal / normal.abs().max_element()).map(tidy);
            let side = (upright(normal), self.scale.metres(normal.dot(b)), face);
            if normal.is_finite() && !sides.iter().any(|it| (it.0, it.1) == (side.0, side.1)) {
                sides.push(side);
            }
        }
        let square = SIDES.map(|normal| sides.iter().find(|side| side.0 == normal).copied());
        let form = match square.into_iter().collect::<Option<Vec<_>>>() {
            Some(square) if sides.len() == 6 && square.chunks(2).all(|it| -it[0].1 < it[1].1) => {
                sides = square;
                let at = |side: usize| sides[side].1;
                Form::Box([0.0 - at(0), 0.0 - at(2), 0.0 - at(4), at(1), at(3), at(5)])
            }
            _ => Form::Planes(sides.iter().map(|it| it.0.extend(it.1).to_array()).collect()),
        };
        let skip = |why| self.notes.add(Topic::SkippedBrush, format!("line {}: {why}", brush.line));
        let corners = form.corners().map_err(skip).ok()?;
        let (min, max) = extent(corners.into_iter())?;

        let faces = Vec::from_iter(sides.iter().map(|side| (side.2, materials::role(side.2))));
        let (usual, role) = faces.iter().copied().rev().max_by_key(|it| it.1)?;
        let mut brush = Brush::new(form);
        match role {
            Role::Clip | Role::Sky => {
                let name = if role == Role::Sky { "(sky)" } else { "(clip)" };
                self.materials.entry(name.into()).or_insert_with(materials::hidden);
                brush.material = Some(name.into());
            }
            Role::Wall | Role::Mist | Role::Liquid(materials::Liquid::Lava) => {
                // A face that was not to be drawn is like the rest, so that the brush stops sight.
                let shown = faces.iter().map(|it| if it.1 < Role::Wall { usual } else { it.0 });
                let names = Vec::from_iter(shown.filter_map(|face| self.material(face)));
                brush.material = names.first().cloned();
                if names.len() == faces.len() && names.iter().any(|name| *name != names[0]) {
                    brush.materials = names;
                }
                brush.solid = role == Role::Wall;
            }
            _ => {}
        }
        Some(Solid { brush, role, min, max })
    }

    fn material(&mut self, face: &Face) -> Option<String> {
        let name = materials::name(face);
        if !self.materials.contains_key(&name) {
            if self.materials.len() + 2 >= limits::MATERIALS {
                self.notes.add(Topic::Dropped, format!("the texture {name}: there are too many"));
                return None;
            }
            self.notes.add(Topic::GuessedTexture, &name);
            self.materials.insert(name.clone(), materials::guess(face));
        }
        Some(name)
    }
}

impl Solid {
    pub(super) fn moved(mut self, by: DVec3) -> Self {
        match &mut self.brush.form {
            Form::Box(bounds) => (0..6).for_each(|at| bounds[at] = tidy(bounds[at] + by[at % 3])),
            Form::Planes(planes) => {
                planes
                    .iter_mut()
                    .for_each(|it| it[3] = tidy(it[3] + DVec3::from_slice(it).dot(by)));
            }
            _ => {}
        }
        Self { min: self.min + by, max: self.max + by, ..self }
    }
}

pub(super) fn bounds(solids: &[Solid]) -> Option<(DVec3, DVec3)> {
    extent(solids.iter().flat_map(|solid| [solid.min, solid.max]))
}

fn extent(points: impl Iterator<Item = DVec3>) -> Option<(DVec3, DVec3)> {
    let (min, max) = points.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    Some((min.map(tidy), max.map(tidy)))
}
