//! What a terrain modifier does, and where.

use glam::Vec2;

use super::outline::Outline;
use crate::MAX_COORDINATE;

const MAX_WIDTH: f32 = 1024.0;
const MIN_POINTS: usize = 3;
const MAX_POINTS: usize = 256;

/// A change to the ground about its owner, for [`Scene::reshape`](crate::Scene::reshape).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundMod {
    pub(super) effect: GroundEffect,
    pub(super) area: GroundArea,
    /// For a crater in a polygon, how far its middle is from its rim.
    pub(super) inradius: f64,
}

/// What happens to the samples in an area. The datum is the unmodified ground under the owner.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum GroundEffect {
    /// Makes them level.
    Level {
        /// Their height above the datum.
        height: f32,
    },
    /// Raises them.
    Adjust {
        /// What is added to each.
        height: f32,
    },
    /// Puts them on a tilted plane.
    Slope {
        /// The plane's height above the datum at the owner.
        height: f32,
        /// Its rise in a metre along the owner's x, and along its z.
        gradient: Vec2,
    },
    /// Lowers those that are above a bowl whose rim is at the datum.
    Crater {
        /// How far its middle is below the datum.
        depth: f32,
    },
}

/// An area in the owner's x and z, which turns with its yaw. Its edges belong to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GroundArea {
    /// A disc.
    Disc {
        /// Its middle.
        centre: Vec2,
        /// Its radius.
        radius: f32,
    },
    /// A rectangle.
    Box {
        /// The corner with the least coordinates.
        min: Vec2,
        /// The corner with the greatest coordinates.
        max: Vec2,
    },
    /// The inside of 3 to 256 points, in either order. It may be concave.
    Polygon(Vec<Vec2>),
}

/// Why an effect and an area do not make a [`GroundMod`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GroundModError {
    /// The number with this name is not finite or lies beyond [`MAX_COORDINATE`].
    #[error("the {0} of a terrain modifier must be finite and within {MAX_COORDINATE} of zero")]
    OutOfRange(&'static str),
    /// A crater's depth is negative.
    #[error("the depth of a crater is measured downwards, so it cannot be {0}")]
    NegativeDepth(f32),
    /// A disc's radius is not positive.
    #[error("the radius of a disc must be more than zero, not {0}")]
    Radius(f32),
    /// A box is empty or inside out.
    #[error("a box's min must be less than its max in both x and z, but they are {min} and {max}")]
    Corners {
        /// The corner given as the least.
        min: Vec2,
        /// The corner given as the greatest.
        max: Vec2,
    },
    /// A polygon has too few or too many points.
    #[error("a polygon has {MIN_POINTS} to {MAX_POINTS} points, not {0}")]
    PointCount(usize),
    /// A polygon encloses nothing.
    #[error("the points of the polygon lie on one line; it needs some area")]
    NoArea,
    /// The area is this many metres across, which is too many.
    #[error("a terrain modifier is at most {MAX_WIDTH} m across, not {0} m")]
    TooWide(f32),
}

impl GroundMod {
    /// `effect` over `area`.
    ///
    /// # Errors
    /// Unless every number is within [`MAX_COORDINATE`], a crater's depth is not negative, and the
    /// area encloses something and is at most 1024 m across in x and in z.
    pub fn new(effect: GroundEffect, area: GroundArea) -> Result<Self, GroundModError> {
        effect.check()?;
        area.check()?;
        let inradius = match (&effect, &area) {
            (GroundEffect::Crater { .. }, GroundArea::Polygon(points)) => {
                Outline::new(points.iter().map(|point| point.as_dvec2())).inradius()
            }
            _ => 0.0,
        };
        Ok(Self { effect, area, inradius })
    }

    /// What it does.
    pub fn effect(&self) -> GroundEffect {
        self.effect
    }

    /// Where it does it.
    pub fn area(&self) -> &GroundArea {
        &self.area
    }
}

impl GroundEffect {
    fn check(&self) -> Result<(), GroundModError> {
        match *self {
            Self::Level { height } | Self::Adjust { height } => in_range("height", &[height]),
            Self::Slope { height, gradient } => {
                in_range("height", &[height]).and(in_range("gradient", &gradient.to_array()))
            }
            Self::Crater { depth } if depth < 0.0 => Err(GroundModError::NegativeDepth(depth)),
            Self::Crater { depth } => in_range("depth", &[depth]),
        }
    }
}

impl GroundArea {
    fn check(&self) -> Result<(), GroundModError> {
        let width = match *self {
            Self::Disc { centre, radius } => {
                in_range("centre", &centre.to_array()).and(in_range("radius", &[radius]))?;
                if radius <= 0.0 {
                    return Err(GroundModError::Radius(radius));
                }
                2.0 * radius
            }
            Self::Box { min, max } => {
                in_range("corners", &[min.x, min.y, max.x, max.y])?;
                if min.cmpge(max).any() {
                    return Err(GroundModError::Corners { min, max });
                }
                (max - min).max_element()
            }
            Self::Polygon(ref points) => {
                if !(MIN_POINTS..=MAX_POINTS).contains(&points.len()) {
                    return Err(GroundModError::PointCount(points.len()));
                }
                points.iter().try_for_each(|point| in_range("points", &point.to_array()))?;
                let mut spokes = points.iter().map(|point| point.as_dvec2() - points[0].as_dvec2());
                let first = spokes.find(|spoke| spoke.length_squared() > 0.0).unwrap_or_default();
                if spokes.all(|spoke| spoke.perp_dot(first) == 0.0) {
                    return Err(GroundModError::NoArea);
                }
                let (min, max) = Outline::new(points.iter().map(|point| point.as_dvec2())).bounds();
                (max - min).max_element() as f32
            }
        };
        if width > MAX_WIDTH { Err(GroundModError::TooWide(width)) } else { Ok(()) }
    }
}

fn in_range(name: &'static str, values: &[f32]) -> Result<(), GroundModError> {
    let fits = values.iter().all(|value| value.abs() <= MAX_COORDINATE);
    if fits { Ok(()) } else { Err(GroundModError::OutOfRange(name)) }
}
