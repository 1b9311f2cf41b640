//! The columns that are present, and questions about them.

use std::sync::Arc;

use demesne_physics::{Blocks, Lookup, Matter, cells_along};
use glam::{IVec3, Vec3};

use super::{Block, CHUNK, Catalogue, Column, SIDES, Traits, cell_at, cells_in, column_of};
use crate::Form;

/// The part of a block world that is loaded on a server, or that a client has.
#[derive(Clone, Debug)]
pub struct Grid {
    catalogue: Arc<Catalogue>,
    pub(crate) columns: Lookup<[i32; 2], Column>,
}

/// The block that a ray meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Aim {
    /// Its cell.
    pub cell: IVec3,
    /// What is there.
    pub block: Block,
    /// The step out of the face that the ray came in by, or zero if it began in the cell.
    pub normal: IVec3,
    /// How far the ray got, in metres.
    pub distance: f32,
    /// The cell in which a block would be placed.
    pub before: IVec3,
}

impl Grid {
    pub(crate) fn new(catalogue: Arc<Catalogue>) -> Self {
        Self { catalogue, columns: Lookup::default() }
    }

    /// What its blocks are.
    pub fn catalogue(&self) -> &Arc<Catalogue> {
        &self.catalogue
    }

    /// The column at this x and z, if it is present.
    pub fn column(&self, column: [i32; 2]) -> Option<&Column> {
        self.columns.get(&column)
    }

    /// How many columns are present.
    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// The block in a cell, if its column is present.
    #[inline]
    pub fn block(&self, cell: IVec3) -> Option<Block> {
        Some(self.columns.get(&column_of(cell))?.block(cell))
    }

    /// The name of the block in a cell, if its column is present.
    pub fn name_at(&self, cell: IVec3) -> Option<&str> {
        Some(self.catalogue.name(self.block(cell)?))
    }

    /// What the block in a cell is like, if its column is present.
    #[inline]
    pub fn traits(&self, cell: IVec3) -> Option<Traits> {
        Some(self.catalogue.traits(self.block(cell)?))
    }

    /// The liquid that a point is under.
    pub fn liquid_at(&self, point: Vec3) -> Option<Block> {
        (self as &dyn Blocks).liquid_surface(point).and(self.block(cell_at(point)))
    }

    /// The first block along a ray that is neither air nor a liquid. Each counts as a whole cell.
    pub fn aim(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Aim> {
        for (cell, distance, normal) in cells_along(origin, direction, reach) {
            let block = self.block(cell)?;
            let traits = self.catalogue.traits(block);
            if block != Block::AIR && !traits.is_liquid() {
                let before = if traits.gives_way { cell } else { cell + normal };
                return Some(Aim { cell, block, normal, distance, before });
            }
        }
        None
    }

    /// Whether no solid block lies between two points, but for those that they are in.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let ends = [from, to].map(cell_at);
        let is_open =
            |cell| ends.contains(&cell) || self.traits(cell).is_some_and(|it| !it.is_solid());
        cells_along(from, to - from, from.distance(to)).all(|(cell, ..)| is_open(cell))
    }

    /// Whether `block` may be put in `cell`, as far as other blocks have a say: the cell is in the
    /// world, what is there gives way, and there is something for it to rest on or against.
    pub fn admits(&self, cell: IVec3, block: Block) -> bool {
        let is_firm = |side: &IVec3| self.traits(cell + *side).is_some_and(|it| !it.gives_way);
        (0..self.height()).contains(&cell.y)
            && self.traits(cell).is_some_and(|it| it.gives_way)
            && (cell.y == 0 || SIDES.iter().any(is_firm))
            && self.bears(cell, block)
    }

    /// Whether `block` has the support in `cell` that its form needs.
    pub(crate) fn bears(&self, cell: IVec3, block: Block) -> bool {
        let is_solid = |side: &IVec3| self.traits(cell + *side).is_none_or(Traits::is_solid);
        match self.catalogue.block_type(block).form {
            Form::Cube | Form::Door => true,
            Form::Cross | Form::Plate => is_solid(&IVec3::NEG_Y),
            Form::Post => is_solid(&IVec3::NEG_Y) || SIDES[..4].iter().any(is_solid),
        }
    }

    /// Whether a block of this name is within `reach` of a point, as a recipe may need.
    pub fn has_near(&self, name: &str, point: Vec3, reach: f32) -> bool {
        let is_near = |cell: &IVec3| distance_to(*cell, point) <= reach;
        let wanted = self.catalogue.block(name).map(Block::kind);
        let cells = cells_in(cell_at(point - reach), cell_at(point + reach));
        wanted.is_some()
            && cells.filter(is_near).any(|it| self.block(it).map(Block::kind) == wanted)
    }

    /// Whether some part of a cell is within `reach` of `eyes`, with no solid block between them.
    pub fn is_in_reach(&self, eyes: Vec3, cell: IVec3, reach: f32) -> bool {
        let point = |at: IVec3| cell.as_vec3() + 0.5 + at.as_vec3() * 0.48;
        distance_to(cell, eyes) <= reach
            && cells_in(IVec3::NEG_ONE, IVec3::ONE).any(|at| self.is_clear(eyes, point(at)))
    }

    /// Returns whether that changed it.
    pub(crate) fn set(&mut self, cell: IVec3, block: Block) -> bool {
        self.columns.get_mut(&column_of(cell)).is_some_and(|column| column.set(cell, block))
    }
}

fn distance_to(cell: IVec3, point: Vec3) -> f32 {
    point.distance(point.clamp(cell.as_vec3(), cell.as_vec3() + 1.0))
}

impl Blocks for Grid {
    fn height(&self) -> i32 {
        self.catalogue.declaration().generation.height as i32
    }

    fn matter(&self, cell: IVec3) -> Option<Matter> {
        self.traits(cell).map(|it| it.matter)
    }

    /// Looks each column up once.
    fn visit_solids(&self, low: IVec3, high: IVec3, visit: &mut dyn FnMut(IVec3)) -> bool {
        let ([west, north], [east, south], mut is_whole) = (column_of(low), column_of(high), true);
        for (x, z) in (north..=south).flat_map(|z| (west..=east).map(move |x| (x, z))) {
            let Some(column) = self.column([x, z]) else {
                is_whole = false;
                continue;
            };
            let corner = IVec3::new(x, 0, z) * CHUNK;
            let from = low.max(corner);
            let to = high.min(corner + IVec3::new(CHUNK, column.height(), CHUNK) - 1);
            cells_in(from, to).for_each(|cell| {
                if self.catalogue.traits(column.block(cell)).is_solid() {
                    visit(cell);
                }
            });
        }
        is_whole
    }
}
