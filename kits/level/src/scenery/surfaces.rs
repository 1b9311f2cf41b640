//! Patches as triangles for a renderer. Brushes and the ground give the same kind of surface.

use std::collections::BTreeMap;
use std::ops::Range;

use demesne_domains::{Aabb, Heightfield, Vec2, Vec3};
use glam::DVec3;

use super::patches::{SQUARE_M, map_axes};
use super::{Atlas, Chart, Patch, Scenery, Source};
use crate::convex::{self, Plane, Polygon};
use crate::{Cells, Cut, Shadow};

/// Patches overlap by this, in metres, or light would sparkle where a corner meets an edge.
const OVERLAP_M: f64 = 0.0007;

/// A part of the level that stands still, about 16 m each way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Region {
    /// The least box around it.
    pub bounds: Aabb,
    /// Unless one of these is [in sight](crate::InSight::holds), none of it shows.
    pub cells: Cells,
    /// In the level's frame.
    pub surfaces: Vec<Surface>,
}

/// All the triangles of a region or a fixture that have one material and cast shadows alike.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Surface {
    /// For [`Level::material`](crate::Level::material).
    pub material: Option<String>,
    /// How it casts shadows.
    pub shadow: Shadow,
    /// Its corners.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle, anticlockwise seen from the front.
    pub indices: Vec<u32>,
}

/// A corner of a [`Surface`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// The way that the surface faces.
    pub normal: Vec3,
    /// Its place on the material's texture, from the top left corner.
    pub uv: Vec2,
    /// Its place in the lightmap, in texels whose centres are at halves.
    pub lightmap: Vec2,
}

impl Scenery {
    /// All that belongs to no fixture.
    pub fn regions(&self) -> Vec<Region> {
        let mut regions: BTreeMap<[i32; 3], (Builder<'_>, Cells)> = BTreeMap::new();
        let is_still = |patch: &Patch| match patch.source {
            Source::Face(part, _) => self.parts[part].fixture.is_none(),
            Source::Ground(..) => true,
        };
        for (patch, chart) in self.charted().filter(|it| is_still(it.0)) {
            let (min, max) = convex::extent(patch.corners.iter().copied());
            let square = (min.midpoint(max) / SQUARE_M).floor().as_ivec3().to_array();
            let new = || (Builder::new(self, Vec3::ZERO), Cells::default());
            let (builder, cells) = regions.entry(square).or_insert_with(new);
            let bounds = builder.patch(patch, chart);
            // The room in front of a face shows it.
            let front = patch.plane.normal.as_vec3() * 0.01;
            let front = Aabb::new(bounds.min + front, bounds.max + front);
            self.visibility().iter().for_each(|it| cells.add(&it.cells_touching(front)));
        }
        let region = |(builder, cells): (Builder<'_>, Cells)| {
            let surfaces = builder.finish();
            Region {
                bounds: bounds_of(surfaces.iter().flat_map(|it| &it.vertices)),
                cells,
                surfaces,
            }
        };
        regions.into_values().map(region).collect()
    }

    /// Those of the entity whose property `fixture` is `key`, about its own origin, after the `cuts`
    /// that its property of that name lists. What was there before keeps its light.
    pub fn fixture_surfaces(&self, key: i64, cuts: &[Cut]) -> Vec<Surface> {
        let Some(fixture) = self.fixture(key) else { return Vec::new() };
        let (mut builder, parts) = (Builder::new(self, fixture.origin), &fixture.parts);
        let is_own =
            |patch: &Patch| matches!(patch.source, Source::Face(part, _) if parts.contains(&part));
        let own = Vec::from_iter(self.charted().filter(|it| is_own(it.0)));
        let part = &self.parts[parts.start];
        if cuts.is_empty() || !part.is_breakable {
            own.iter().for_each(|(patch, chart)| _ = builder.patch(patch, chart));
            return builder.finish();
        }
        for piece in self.pieces(key, cuts) {
            for face in &piece.solid.faces {
                let style = (part.material_name(self.level(), face), part.shadow);
                if face.side.is_none() && part.is_shown() {
                    builder.polygon(style, face.plane, &face.corners, None);
                }
                for (patch, chart) in
                    own.iter().filter(|it| face.side.is_some() && it.0.plane == face.plane)
                {
                    let kept = piece
                        .solid
                        .planes()
                        .fold(patch.corners.clone(), |rest, it| it.0.clip(rest));
                    builder.polygon(style, face.plane, &kept, Some(chart));
                }
            }
        }
        builder.finish()
    }

    /// The faces that can be stood on, as convex polygons, for a map.
    pub fn floors(&self) -> Vec<Vec<Vec3>> {
        let is_floor = |patch: &&Patch| match patch.source {
            Source::Face(part, _) => patch.plane.normal.y > 0.6 && self.parts[part].is_solid,
            Source::Ground(..) => false,
        };
        let floors = self.layout().patches.iter().filter(is_floor);
        floors.map(|patch| patch.corners.iter().map(|it| it.as_vec3()).collect()).collect()
    }

    pub(crate) fn charted(&self) -> impl Iterator<Item = (&Patch, &Chart)> {
        self.layout().patches.iter().zip(&self.layout().atlas.charts)
    }
}

/// A material's name, and how shadows are cast.
type Style<'a> = (Option<&'a str>, Shadow);

struct Builder<'a> {
    scenery: &'a Scenery,
    origin: DVec3,
    surfaces: BTreeMap<(Option<String>, Shadow), Surface>,
}

impl<'a> Builder<'a> {
    fn new(scenery: &'a Scenery, origin: Vec3) -> Self {
        Self { scenery, origin: origin.as_dvec3(), surfaces: BTreeMap::new() }
    }

    /// Returns the box around it.
    fn patch(&mut self, patch: &Patch, chart: &Chart) -> Aabb {
        let (scenery, level) = (self.scenery, self.scenery.level());
        match (&patch.source, &scenery.land) {
            (&Source::Face(part, face), _) => {
                let part = &scenery.parts[part];
                let style = (part.material_name(level, &part.solid.faces[face]), part.shadow);
                self.polygon(style, patch.plane, &patch.corners, Some(chart));
                convex::aabb(convex::extent(patch.corners.iter().copied()))
            }
            (Source::Ground(columns, rows), Some(land)) => self.ground(land, columns, rows, chart),
            (Source::Ground(..), None) => Aabb::default(),
        }
    }

    /// With no chart, it takes the neutral texel.
    fn polygon(
        &mut self,
        style: Style<'_>,
        plane: Plane,
        corners: &Polygon,
        chart: Option<&Chart>,
    ) {
        let (origin, scale) = (self.origin, self.scenery.level().material(style.0).scale);
        let (surface, count) = (self.surface(style), corners.len());
        let first = surface.vertices.len() as u32;
        for (at, &corner) in corners.iter().enumerate() {
            let outward = |along: DVec3| along.cross(plane.normal).normalize_or_zero();
            let (before, after) = (corners[(at + count - 1) % count], corners[(at + 1) % count]);
            let grown = corner + (outward(corner - before) + outward(after - corner)) * OVERLAP_M;
            surface.vertices.push(Vertex {
                position: (grown - origin).as_vec3(),
                normal: plane.normal.as_vec3(),
                uv: texture_place(grown, plane.normal) / scale,
                lightmap: chart.map_or(Atlas::NEUTRAL, |chart| chart.place(corner)),
            });
        }
        surface
            .indices
            .extend((2..count as u32).flat_map(|at| [0, at - 1, at].map(|it| first + it)));
    }

    fn ground(
        &mut self,
        land: &Heightfield,
        columns: &Range<u32>,
        rows: &Range<u32>,
        chart: &Chart,
    ) -> Aabb {
        let level = self.scenery.level();
        let name = level.heightfield.as_ref().and_then(|it| it.material.as_deref());
        let (surface, scale) = (self.surface((name, Shadow::On)), level.material(name).scale);
        let (first, width) = (surface.vertices.len() as u32, columns.len() as u32 + 1);
        for (row, column) in (rows.start..=rows.end)
            .flat_map(|row| (columns.start..=columns.end).map(move |it| (row, it)))
        {
            let flat = land.origin() + Vec2::new(column as f32, row as f32) * land.cell_size();
            let position = Vec3::new(flat.x, land.sample(column, row), flat.y);
            let (normal, lightmap) = (smooth_normal(land, flat), chart.place(position.as_dvec3()));
            surface.vertices.push(Vertex { position, normal, uv: flat / scale, lightmap });
        }
        for cell in (0..rows.len() as u32)
            .flat_map(|row| (0..width - 1).map(move |it| first + row * width + it))
        {
            let corners = Heightfield::CELL_TRIANGLES.as_flattened().iter();
            surface.indices.extend(corners.map(|[x, z]| cell + z * width + x));
        }
        bounds_of(&surface.vertices[first as usize..])
    }

    fn surface(&mut self, (name, shadow): Style<'_>) -> &mut Surface {
        let material = name.map(|name| name.trim().to_ascii_lowercase());
        let new = Surface { material: material.clone(), shadow, vertices: vec![], indices: vec![] };
        self.surfaces.entry((material, shadow)).or_insert(new)
    }

    fn finish(self) -> Vec<Surface> {
        self.surfaces.into_values().filter(|surface| !surface.indices.is_empty()).collect()
    }
}

/// In metres. On a wall the texture is upright, and reads from left to right.
fn texture_place(point: DVec3, normal: DVec3) -> Vec2 {
    let [u, v] = match map_axes(normal) {
        [0, 2] => [point.x, point.z],
        [2, _] => [-point.z * normal.x.signum(), -point.y],
        _ => [point.x * normal.z.signum(), -point.y],
    };
    Vec2::new(u as f32, v as f32)
}

/// From the heights a cell to each side.
pub(crate) fn smooth_normal(land: &Heightfield, at: Vec2) -> Vec3 {
    let (bounds, cell) = (land.bounds(), land.cell_size());
    let height = |aside: Vec2| {
        let point = bounds.clamp(Vec3::new(at.x + aside.x, 0.0, at.y + aside.y));
        land.height(point.x, point.z).unwrap_or(bounds.min.y)
    };
    let fall = |way: Vec2| height(-way * cell) - height(way * cell);
    Vec3::new(fall(Vec2::X), 2.0 * cell, fall(Vec2::Y)).normalize()
}

fn bounds_of<'a>(vertices: impl IntoIterator<Item = &'a Vertex>) -> Aabb {
    convex::aabb(convex::extent(vertices.into_iter().map(|it| it.position.as_dvec3())))
}
