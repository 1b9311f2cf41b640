//! The mesher's first pass: each row of cells as bits, and each cell's light as a sample.
//!
//! A sample is 0 for an opaque cell, and otherwise `1 << 12 | sky << 6 | block`. The sum of the four
//! around a corner then holds its ambient occlusion and both lights, and the shader divides.

use super::Cells;
use super::palette::{CLEAR, FLUID, OPAQUE, SHAPED};

const SIDE: usize = Cells::SIDE;
/// From a cell to the next along x, y and z.
pub(super) const STEPS: [usize; 3] = [1, SIDE * SIDE, SIDE];
/// A power of two, so that a masked index needs no check.
const ROOM: usize = Cells::COUNT.next_power_of_two();

/// A bit for each cell along x, by y and z.
pub(super) type Rows = [[u32; SIDE]; SIDE];

pub(super) struct Survey {
    pub(super) opaque: Rows,
    pub(super) clear: Rows,
    pub(super) fluid: Rows,
    pub(super) shaped: Rows,
    /// The classes that any cell has.
    pub(super) found: u8,
    classes: [u8; Cells::COUNT],
    samples: [u16; ROOM],
}

impl Survey {
    pub(super) fn new() -> Self {
        let [opaque, clear, fluid, shaped] = [[[0; SIDE]; SIDE]; 4];
        let (classes, samples) = ([0; Cells::COUNT], [0; ROOM]);
        Self { opaque, clear, fluid, shaped, found: 0, classes, samples }
    }

    pub(super) fn classify(&mut self, cells: &Cells, table: &[u8]) {
        let class_of = |block: u16| table.get(usize::from(block)).copied().unwrap_or(0);
        let rows = cells.blocks.as_chunks::<SIDE>().0.iter();
        self.found = 0;
        for (row, (blocks, classes)) in rows.zip(self.classes.as_chunks_mut::<SIDE>().0).enumerate()
        {
            let is_even = blocks.iter().fold(0, |odd, it| odd | (it ^ blocks[0])) == 0;
            let [opaque, clear, fluid, shaped] = if is_even {
                let class = class_of(blocks[0]);
                *classes = [class; SIDE];
                self.found |= class;
                [OPAQUE, CLEAR, FLUID, SHAPED]
                    .map(|it| u32::from(class & it != 0) * ((1 << SIDE) - 1))
            } else {
                // Cell by cell into words, since reading fresh bytes back as a word stalls.
                let mut words = [0_u64; 3];
                for (x, block) in blocks.iter().enumerate() {
                    words[x / 8] |= u64::from(class_of(*block)) << (x % 8 * 8);
                }
                classes[..8].copy_from_slice(&words[0].to_le_bytes());
                classes[8..16].copy_from_slice(&words[1].to_le_bytes());
                classes[16..].copy_from_slice(&words[2].to_le_bytes()[..2]);
                let any = words[0] | words[1] | words[2];
                [0, 1, 2, 3].map(|bit| {
                    if any >> bit & LOW_BITS == 0 {
                        return 0;
                    }
                    self.found |= 1 << bit;
                    let [low, middle, high] = words.map(|it| gathered(it >> bit));
                    low | middle << 8 | high << 16
                })
            };
            self.opaque.as_flattened_mut()[row] = opaque;
            self.clear.as_flattened_mut()[row] = clear;
            self.fluid.as_flattened_mut()[row] = fluid;
            self.shaped.as_flattened_mut()[row] = shaped;
        }
    }

    pub(super) fn sample(&mut self, cells: &Cells) {
        for ((sample, light), class) in self.samples.iter_mut().zip(&cells.light).zip(&self.classes)
        {
            let light = u16::from(*light);
            let open = u16::from(class & OPAQUE).wrapping_sub(1);
            *sample = (1 << 12 | (light & 0xf0) << 2 | light & 0x0f) & open;
        }
    }

    /// The corners of a face that this cell is in front of: across first, and then up.
    #[inline(always)]
    pub(super) fn corners(&self, cell: usize, across: usize, up: usize) -> [u16; 4] {
        let at = |index: usize| self.samples[index % ROOM];
        let (middle, left, right) = (at(cell), at(cell - across), at(cell + across));
        let (below, above) = (at(cell - up), at(cell + up));
        // No light comes through the crack between two opaque cells.
        let corner = |first: u16, second: u16, between: usize| {
            middle + first + second + at(between) * u16::from(first | second != 0)
        };
        [
            corner(left, below, cell - across - up),
            corner(right, below, cell + across - up),
            corner(left, above, cell - across + up),
            corner(right, above, cell + across + up),
        ]
    }

    /// The corners of a face that is lit evenly by this cell.
    pub(super) fn even(&self, cell: usize) -> [u16; 4] {
        [self.samples[cell] * 4; 4]
    }
}

const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// The lowest bit of each byte, as one byte.
fn gathered(bytes: u64) -> u32 {
    ((bytes & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
}

/// The places of a word's set bits, from the lowest.
pub(super) fn bits(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}
