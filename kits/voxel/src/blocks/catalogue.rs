//! The numbers of a declaration's blocks, and what each is like.

use demesne_physics::Matter;

use crate::{BlockType, Circuit, Declaration, Form, Surface};

/// What is in one cell: a kind, and a state from 0 to 15. Kinds hold for one [`Catalogue`] only, and
/// are never stored.
///
/// A liquid's state is 0 at its source, then the cells that it has spread, or 8 as it falls. A wire's
/// is its power. For all else, an odd state is on, open or lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(pub u16);

impl Block {
    /// Nothing.
    pub const AIR: Self = Self(0);
    /// Stands for a stored block whose type is no longer declared. Nothing breaks it.
    pub const UNKNOWN: Self = Self(16);
    pub(crate) const FALLING: u8 = 8;

    /// Its place among a catalogue's [`types`](Catalogue::types).
    pub fn kind(self) -> usize {
        usize::from(self.0 >> 4)
    }

    /// From 0 to 15.
    pub fn state(self) -> u8 {
        (self.0 & 15) as u8
    }

    /// The same kind in another state.
    #[must_use]
    pub fn in_state(self, state: u8) -> Self {
        Self(self.0 & !15 | u16::from(state & 15))
    }
}

/// What a block is like in its present state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Traits {
    /// What bodies meet. A liquid says how much of its cell it fills.
    pub matter: Matter,
    /// Whether it hides its neighbours' faces, and stops light.
    pub is_opaque: bool,
    /// Whether sunlight weakens on its way down through it.
    pub dims: bool,
    /// Whether it is a part of a circuit that has power, an open door, or a lit charge.
    pub is_on: bool,
    /// Whether a block can be put in its place.
    pub gives_way: bool,
    /// The light that it gives, up to 15.
    pub light: u8,
}

impl Traits {
    /// Whether bodies collide with it.
    pub fn is_solid(self) -> bool {
        self.matter == Matter::Solid
    }

    /// Whether bodies swim in it.
    pub fn is_liquid(self) -> bool {
        matches!(self.matter, Matter::Liquid(_))
    }

    fn of(declared: &BlockType, block: Block) -> Self {
        let (state, is_liquid) = (block.state(), declared.surface == Surface::Liquid);
        let is_on = match declared.circuit {
            Some(Circuit::Source) => true,
            Some(Circuit::Wire) => state > 0,
            _ => !is_liquid && state & 1 == 1,
        };
        let is_cube = declared.form == Form::Cube && block.kind() != Block::AIR.kind();
        let is_open = declared.circuit == Some(Circuit::Door) && is_on;
        let matter = match () {
            () if is_liquid && state >= Block::FALLING => Matter::Liquid(1.0),
            () if is_liquid => Matter::Liquid(0.875 - f32::from(state) * 0.11),
            () if (is_cube || declared.form == Form::Door) && !is_open => Matter::Solid,
            () => Matter::Open,
        };
        let is_dense = matches!(declared.surface, Surface::Solid | Surface::Glowing);
        Self {
            matter,
            is_opaque: is_cube && is_dense && !is_open,
            dims: is_cube && !is_open,
            is_on,
            gives_way: is_liquid || declared.form == Form::Cross || block.kind() == 0,
            light: if declared.circuit.is_none() || is_on {
                declared.light.min(15) as u8
            } else {
                0
            },
        }
    }
}

/// A declaration, with its blocks numbered.
#[derive(Debug)]
pub struct Catalogue {
    declaration: Declaration,
    types: Vec<(String, BlockType)>,
    /// By the number of a block.
    traits: Vec<Traits>,
}

impl Catalogue {
    pub(crate) const BUILT_IN: [&str; 2] = ["air", "unknown"];

    /// Numbers air, the unknown block, and then the declared ones in order of name.
    pub fn new(declaration: Declaration) -> Self {
        let fixed = BlockType { breakable: false, color: 0xc030c0, ..BlockType::default() };
        let mut types = Vec::from(Self::BUILT_IN.map(|name| (name.to_owned(), fixed.clone())));
        types.extend(declaration.blocks.clone().into_iter().take(crate::limits::ENTRIES));
        let blocks = (0..types.len() as u16 * 16).map(Block);
        let traits = blocks.map(|block| Traits::of(&types[block.kind()].1, block)).collect();
        Self { declaration, types, traits }
    }

    /// What it was made from.
    pub fn declaration(&self) -> &Declaration {
        &self.declaration
    }

    /// The name and the type of each kind, in order.
    pub fn types(&self) -> impl ExactSizeIterator<Item = (&str, &BlockType)> {
        self.types.iter().map(|(name, declared)| (name.as_str(), declared))
    }

    /// The block of this name, in state 0.
    pub fn block(&self, name: &str) -> Option<Block> {
        let (built_in, declared) = self.types.split_at(Self::BUILT_IN.len());
        let found = declared.binary_search_by(|it| it.0.as_str().cmp(name)).ok();
        let kind = found.map(|at| at + built_in.len()).or((name == built_in[0].0).then_some(0));
        kind.map(|kind| Block(kind as u16 * 16))
    }

    /// The name of a block's type.
    pub fn name(&self, block: Block) -> &str {
        &self.types[self.known(block).kind()].0
    }

    /// A block's type.
    pub fn block_type(&self, block: Block) -> &BlockType {
        &self.types[self.known(block).kind()].1
    }

    /// What a block is like.
    #[inline]
    pub fn traits(&self, block: Block) -> Traits {
        self.traits[usize::from(self.known(block).0)]
    }

    #[inline]
    fn known(&self, block: Block) -> Block {
        if usize::from(block.0) < self.traits.len() { block } else { Block::UNKNOWN }
    }
}
