//! One test on several things at once, in a form that the compiler turns into vector instructions.

use std::hint::black_box;

/// How many are tested together.
pub(crate) const LANES: usize = 8;

/// Calls `visit` with the index and block of each lane that passes `test`.
///
/// Testing a batch before visiting any of it keeps mispredicted branches from holding up the loads.
#[inline(always)]
pub(crate) fn select_lanes<B>(
    blocks: &[B],
    test: impl Fn(&B, usize) -> bool,
    mut visit: impl FnMut(usize, &B),
) {
    const BATCH: usize = u64::BITS as usize / LANES;
    for (number, batch) in blocks.chunks(BATCH).enumerate() {
        let mut bits = 0;
        for (offset, block) in batch.iter().enumerate() {
            bits |= passing_lanes(
                block,
                #[inline(always)]
                |block, lane| test(block, lane),
            ) << (offset * LANES);
        }
        while bits != 0 {
            let index = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            visit(number * BATCH * LANES + index, &batch[index / LANES]);
        }
    }
}

/// A bit for each lane of `block` that passes `test`.
///
/// The compiler vectorises `test` when it sees eight inlined copies whose results are stored side by
/// side. So `test` must be `#[inline(always)]`, the lanes are written out, and `black_box` keeps the
/// store. Take any of these away and it may run a lane at a time, at half the speed.
#[inline(always)]
pub(crate) fn passing_lanes<B>(block: &B, test: impl Fn(&B, usize) -> bool) -> u64 {
    let mut flags = [
        u8::from(test(block, 0)),
        u8::from(test(block, 1)),
        u8::from(test(block, 2)),
        u8::from(test(block, 3)),
        u8::from(test(block, 4)),
        u8::from(test(block, 5)),
        u8::from(test(block, 6)),
        u8::from(test(block, 7)),
    ];
    // The product lines up bytes of 0 or 1 as the bits of its top byte.
    u64::from_le_bytes(*black_box(&mut flags)).wrapping_mul(0x0102_0408_1020_4080) >> 56
}
