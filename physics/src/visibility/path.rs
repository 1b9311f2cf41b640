//! What happened between two updates, and where to search for its consequences.

use glam::Vec3;

use super::sphere::{Sphere, distance_squared};

/// A longer move is searched at each end, rather than in one widened search. In metres.
const LONGEST_STEP: f32 = 8.0;

/// A value at the last update, and now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change<T> {
    pub(super) was: T,
    pub(super) now: T,
}

impl<T: Copy + PartialEq> Change<T> {
    #[inline(always)]
    pub(super) fn still(value: T) -> Self {
        Self { was: value, now: value }
    }

    pub(super) fn is_still(&self) -> bool {
        self.was == self.now
    }
}

impl Change<Sphere> {
    #[inline]
    pub(super) fn path(&self) -> Path {
        Path { was: self.was.centre, now: self.now.centre }
    }

    /// The greater of the two reaches.
    #[inline]
    pub(super) fn reach(&self) -> f32 {
        if self.was.radius > self.now.radius { self.was.reach() } else { self.now.reach() }
    }
}

/// The two ends of a move. It starts nowhere if the entry is new.
pub(super) type Path = Change<Vec3>;

impl Path {
    /// The distance between the ends: NaN from nowhere.
    #[inline]
    pub(super) fn length(&self) -> f32 {
        distance_squared(self.was, self.now).sqrt()
    }

    /// Calls `search` for the one or two places that together cover both ends.
    #[inline]
    pub(super) fn for_each_leg(&self, mut search: impl FnMut(Leg)) {
        let length = self.length();
        if length <= LONGEST_STEP {
            return search(Leg { centre: self.now, spread: length, finds: Finds::Both });
        }
        search(Leg { centre: self.now, spread: 0.0, finds: Finds::Entering });
        if !length.is_nan() {
            search(Leg { centre: self.was, spread: 0.0, finds: Finds::Leaving });
        }
    }
}

/// A ball around one end of a path, or around both.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub(super) centre: Vec3,
    pub(super) spread: f32,
    pub(super) finds: Finds,
}

impl Leg {
    /// No less than the length of the whole path, and never NaN.
    #[inline]
    pub(super) fn shift(self) -> f32 {
        if self.finds == Finds::Both { self.spread } else { f32::MAX }
    }
}

/// The crossings that a leg answers for, so that the two legs of a jump never report a pair twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finds {
    Entering,
    Leaving,
    Both,
}

impl Finds {
    /// Whether the leg answers for a pair that has [`crossed`], and now stands as given.
    #[inline]
    pub(super) fn includes(self, observer: Vec3, target: Sphere) -> bool {
        self == Self::Both || (self == Self::Entering) == target.contains(observer)
    }
}

/// Whether the pair has become inside, or has become outside. Free of branches, so it vectorises.
#[inline(always)]
pub(super) fn crossed(observer: Path, target: Change<Sphere>) -> bool {
    let entered = target.now.contains(observer.now) & !target.was.contains(observer.was);
    let left = target.was.reaches(observer.was) & !target.now.reaches(observer.now);
    entered | left
}
