//! The packed records of [`Frame::moved`](crate::v1::Frame::moved) and `placed`. `play.proto` gives
//! their layout.

use std::f32::consts::FRAC_1_SQRT_2;

use prost::encoding::{decode_varint, encode_varint};

const HEAD_BITS: u32 = 8;
const YAW_BITS: u32 = 16;
const COMPONENT_BITS: u32 = 9;
const ROTATION_BITS: u32 = 2 + 3 * COMPONENT_BITS;
/// The steps of a component from zero to either end.
const COMPONENT_STEPS: f32 = 255.0;

/// One entity's motion, without its id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Motion {
    /// In 1/1024 m, each within ±2^28: a displacement in `moved`, and a position in `placed`.
    pub steps: [i32; 3],
    /// Its new orientation, if it turned.
    pub turn: Option<Turn>,
    /// Whether its velocity is now zero.
    pub stopped: bool,
}

/// A whole orientation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// In 65536ths of a turn about +y.
    Yaw(u16),
    /// Any other, to within half a degree.
    Rotation(Rotation),
}

/// A unit quaternion in 29 bits: which component is the largest, and the other three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rotation(u32);

/// The bytes end inside a record, or hold one that no server writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

impl Motion {
    /// Appends the part of its record that is the same for every client.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let numbers = self.steps.map(|steps| ((steps << 1) ^ (steps >> 31)) as u32);
        let width = (32 - (numbers[0] | numbers[1] | numbers[2]).leading_zeros()).min(30);
        let (kind, turn) = match self.turn {
            None => (0, 0),
            Some(Turn::Yaw(yaw)) => (1, yaw.into()),
            Some(Turn::Rotation(Rotation(bits))) => (2, bits),
        };
        let head = width | kind << 5 | u32::from(self.stopped) << 7;
        let fields = numbers.iter().rev();
        let body =
            fields.fold(u128::from(turn), |bits, &number| bits << width | u128::from(number));
        let length = length(head).expect("this head was made from a known kind");
        bytes.extend(&(body << HEAD_BITS | u128::from(head)).to_le_bytes()[..length]);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        let head = u32::from(*bytes.first()?);
        let record = bytes.split_off(..length(head)?)?;
        let all = record.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let width = head & 31;
        let field = |at: u32, width: u32| (all >> (HEAD_BITS + at)) as u32 & ((1 << width) - 1);
        let steps = [0, 1, 2].map(|axis| field(axis * width, width));
        let turn = match head >> 5 & 3 {
            0 => None,
            1 => Some(Turn::Yaw(field(3 * width, YAW_BITS) as u16)),
            _ => Some(Turn::Rotation(Rotation(field(3 * width, ROTATION_BITS)))),
        };
        Some(Self { steps: steps.map(unzigzag), turn, stopped: head >> 7 == 1 })
    }
}

/// Appends a record to a list whose last record is of the id `previous`, or 0 if it is empty. `id`
/// must be above that, and `motion` is what [`Motion::write`] gave.
#[inline]
pub fn append(list: &mut Vec<u8>, previous: u64, id: u64, motion: &[u8]) {
    encode_varint(id - previous, list);
    list.extend_from_slice(motion);
}

/// The records of a list, each with its entity's id.
pub fn read(mut list: &[u8]) -> Result<Vec<(u64, Motion)>, Malformed> {
    let (mut records, mut id) = (Vec::new(), 0_u64);
    while !list.is_empty() {
        let gap = decode_varint(&mut list).ok().filter(|&gap| gap > 0);
        id = gap.and_then(|gap| id.checked_add(gap)).ok_or(Malformed)?;
        records.push((id, Motion::read(&mut list).ok_or(Malformed)?));
    }
    Ok(records)
}

impl Rotation {
    /// The nearest to a unit quaternion `[x, y, z, w]`.
    pub fn new(quaternion: [f32; 4]) -> Self {
        let size = |&at: &usize| quaternion[at].abs();
        let largest = (0..4).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or_default();
        let scale = COMPONENT_STEPS / FRAC_1_SQRT_2 * quaternion[largest].signum();
        let steps =
            |at: usize| (quaternion[at] * scale).round().clamp(-COMPONENT_STEPS, COMPONENT_STEPS);
        let others = (0..4).rev().filter(|&at| at != largest);
        let bits = others
            .fold(0, |bits, at| bits << COMPONENT_BITS | (steps(at) + COMPONENT_STEPS) as u32);
        Self(bits << 2 | largest as u32)
    }

    /// As `[x, y, z, w]`, of unit length unless it came from no quaternion.
    pub fn to_array(self) -> [f32; 4] {
        let (largest, mut quaternion) = (self.0 as usize & 3, [0.0; 4]);
        for (at, place) in (0..4).filter(|&at| at != largest).zip(0..) {
            let steps = self.0 >> (2 + place * COMPONENT_BITS) & ((1 << COMPONENT_BITS) - 1);
            quaternion[at] = (steps as f32 - COMPONENT_STEPS) * FRAC_1_SQRT_2 / COMPONENT_STEPS;
        }
        quaternion[largest] =
            (1.0 - quaternion.iter().map(|it| it * it).sum::<f32>()).max(0.0).sqrt();
        quaternion
    }
}

/// The bytes in a record that starts with `head`.
fn length(head: u32) -> Option<usize> {
    let turn_bits = *[0, YAW_BITS, ROTATION_BITS].get(head as usize >> 5 & 3)?;
    let width = Some(head & 31).filter(|&width| width <= 30)?;
    Some((HEAD_BITS + 3 * width + turn_bits).div_ceil(8) as usize)
}

fn unzigzag(number: u32) -> i32 {
    (number >> 1) as i32 ^ -((number & 1) as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(records: &[(u64, Motion)]) -> Vec<u8> {
        let (mut list, mut previous) = (Vec::new(), 0);
        for &(id, motion) in records {
            let mut bytes = Vec::new();
            motion.write(&mut bytes);
            append(&mut list, std::mem::replace(&mut previous, id), id, &bytes);
        }
        list
    }

    #[test]
    fn a_record_is_laid_out_as_the_proto_file_says() {
        let motion = Motion { steps: [1, 0, -2], turn: Some(Turn::Yaw(0x4000)), stopped: true };
        // Width 2, kind 1 and stopped; then 2, 0 and 3 in two bits each; then the yaw.
        let number: u32 = (2 | 1 << 5 | 1 << 7) | (2 | 3 << 4) << 8 | 0x4000 << 14;
        assert_eq!(list(&[(300, motion)]), [&[0xac, 0x02][..], &number.to_le_bytes()].concat());
    }

    #[test]
    fn records_of_every_width_read_back_and_none_reads_when_cut() {
        let turns = [None, Some(Turn::Yaw(65_535)), Some(Turn::Rotation(Rotation::new([0.5; 4])))];
        for (shift, turn) in (0..29).flat_map(|shift| turns.map(|turn| (shift, turn))) {
            let motion =
                Motion { steps: [1 << shift, -(1 << shift), 0], turn, stopped: shift == 3 };
            let records = [(7, motion), (u64::MAX, Motion::default())];
            assert_eq!(read(&list(&records)), Ok(records.into()));
            let one = list(&records[..1]);
            assert!((1..one.len()).all(|length| read(&one[..length]) == Err(Malformed)));
        }
    }

    #[test]
    fn running_and_turning_or_tumbling_takes_at_most_eight_bytes() {
        let tumble = Turn::Rotation(Rotation::new([0.5; 4]));
        for (speed_m_s, turn, most) in
            [(7, None, 5), (29, Some(Turn::Yaw(9)), 8), (7, Some(tumble), 8)]
        {
            let mut bytes = Vec::new();
            Motion { steps: [speed_m_s * 1024 / 30; 3], turn, stopped: false }.write(&mut bytes);
            assert!(bytes.len() <= most, "{} bytes at {speed_m_s} m/s", bytes.len());
        }
    }

    #[test]
    fn a_rotation_is_right_to_half_a_degree() {
        for at in 0..2401 {
            let raw = [at % 7, at / 7 % 7, at / 49 % 7, at / 343].map(|it| f64::from(it) - 2.9);
            let length = raw.iter().map(|it| it * it).sum::<f64>().sqrt();
            let exact = raw.map(|it| it / length);
            let found = Rotation::new(exact.map(|it| it as f32)).to_array();
            let dot: f64 = exact.iter().zip(found).map(|(a, b)| a * f64::from(b)).sum();
            assert!(2.0 * dot.abs().min(1.0).acos().to_degrees() < 0.5, "{exact:?}");
        }
    }
}
