//! A convex solid as its author writes it.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::convex::{Plane, Solid, Unsolid};
use crate::limits;

/// A face that leans less than 45° from level is a top or a bottom.
const LEVEL: f64 = 0.7;

/// A convex solid, and what its faces are made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Brush {
    /// Its shape.
    pub form: Form,
    /// The name of the material of each face that is given no other.
    pub material: Option<String>,
    /// That of the faces which look up.
    pub top: Option<String>,
    /// That of the faces which look down.
    pub bottom: Option<String>,
    /// None, or one for each plane. A box's are -x, +x, -y, +y, -z and +z.
    pub materials: Vec<String>,
    /// Unset, it casts shadows as with [`Shadow::On`].
    pub shadow: Option<Shadow>,
    /// Whether blasts cut it, whatever its material.
    pub breakable: bool,
    /// If false, it is only drawn.
    pub solid: bool,
}

/// The shape of a brush.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Form {
    /// `[min x, y, z, max x, y, z]`.
    Box([f64; 6]),
    /// The half of such a box that lies under a slope.
    Ramp([f64; 6], Rise),
    /// The convex hull of these.
    Points(Vec<[f64; 3]>),
    /// For each `[a, b, c, d]`, all that has ax + by + cz <= d.
    Planes(Vec<[f64; 4]>),
}

/// The way in which a ramp rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Rise {
    PlusX,
    MinusX,
    PlusZ,
    MinusZ,
}

/// Whether a brush casts shadows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shadow {
    /// It does.
    On,
    /// Light passes through it.
    Off,
    /// It does, with the backs of its faces too.
    DoubleSided,
    /// It does, and is not drawn.
    ShadowsOnly,
}

impl Rise {
    pub(super) const WORDS: [(&str, Self); 4] =
        [("+x", Self::PlusX), ("-x", Self::MinusX), ("+z", Self::PlusZ), ("-z", Self::MinusZ)];
}

impl Shadow {
    pub(super) const WORDS: [(&str, Self); 4] = [
        ("on", Self::On),
        ("off", Self::Off),
        ("double-sided", Self::DoubleSided),
        ("shadows-only", Self::ShadowsOnly),
    ];
}

impl Brush {
    /// A solid brush of the plain material.
    pub fn new(form: Form) -> Self {
        let (material, top, bottom, materials, shadow) = Default::default();
        Self { form, material, top, bottom, materials, shadow, breakable: false, solid: true }
    }

    /// Names its material.
    #[must_use]
    pub fn of(self, material: impl Into<String>) -> Self {
        Self { material: Some(material.into()), ..self }
    }

    /// The name of the material of the face that comes from plane number `side`.
    pub(crate) fn material_name(&self, side: usize, normal: DVec3) -> Option<&str> {
        let by_facing = match normal.y {
            LEVEL.. => &self.top,
            y if y <= -LEVEL => &self.bottom,
            _ => &None,
        };
        let name = self.materials.get(side).or(by_facing.as_ref()).or(self.material.as_ref());
        name.map(String::as_str)
    }
}

impl Form {
    /// Its corners, or else why it is no solid within the level's limits.
    pub fn corners(&self) -> Result<Vec<DVec3>, String> {
        self.solid().map(|solid| solid.corners())
    }

    pub(crate) fn solid(&self) -> Result<Solid, String> {
        let planes = self.planes()?.into_iter().zip((0..).map(Some));
        let extent = limits::EXTENT_M;
        match Solid::new(planes) {
            Ok(solid) if solid.min.min(-solid.max).min_element() >= -f64::from(extent) => Ok(solid),
            Ok(_) => Err(format!("it reaches further than {extent} m from the origin")),
            Err(Unsolid::Open) => Err("its planes leave it open on some side".to_owned()),
            Err(Unsolid::Empty) => Err("it encloses nothing, or is under 1 mm thick".to_owned()),
        }
    }

    fn planes(&self) -> Result<Vec<Plane>, String> {
        let numbers = match self {
            Self::Box(bounds) | Self::Ramp(bounds, _) => bounds,
            Self::Points(points) => points.as_flattened(),
            Self::Planes(planes) => planes.as_flattened(),
        };
        if numbers.iter().any(|number| number.is_nan() || number.abs() > 1e12) {
            return Err("its numbers must be finite, and within ±10¹²".to_owned());
        }
        let count = |what, count: usize, most| match (4..=most).contains(&count) {
            true => Ok(()),
            false => Err(format!("a brush has 4 to {most} {what}, not {count}")),
        };
        match self {
            Self::Box(bounds) => box_planes(bounds),
            Self::Ramp(bounds, rise) => {
                let mut planes = box_planes(bounds)?;
                planes[3] = slope(bounds, *rise);
                Ok(planes)
            }
            Self::Points(points) => {
                count("points", points.len(), limits::POINTS)?;
                hull(&Vec::from_iter(points.iter().copied().map(DVec3::from_array)))
            }
            Self::Planes(planes) => {
                count("planes", planes.len(), limits::PLANES)?;
                let plane = |(&[a, b, c, d], number): (&[f64; 4], usize)| {
                    let plane = Plane::new(DVec3::new(a, b, c), d);
                    plane.ok_or_else(|| format!("plane {number} has no normal"))
                };
                planes.iter().zip(1..).map(plane).collect()
            }
        }
    }
}

fn box_planes(bounds: &[f64; 6]) -> Result<Vec<Plane>, String> {
    let (min, max) = (DVec3::from_slice(bounds), DVec3::from_slice(&bounds[3..]));
    match (0..3).find(|&axis| min[axis] >= max[axis]) {
        Some(axis) => Err(format!(
            "min {0} is not below max {0}; the order is [min x, y, z, max x, y, z]",
            ["x", "y", "z"][axis]
        )),
        None => Ok(Plane::of_box(min, max).into()),
    }
}

fn slope(bounds: &[f64; 6], rise: Rise) -> Plane {
    let (min, max) = (DVec3::from_slice(bounds), DVec3::from_slice(&bounds[3..]));
    let uphill = match rise {
        Rise::PlusX => DVec3::X,
        Rise::MinusX => DVec3::NEG_X,
        Rise::PlusZ => DVec3::Z,
        Rise::MinusZ => DVec3::NEG_Z,
    };
    let size = max - min;
    let normal = (DVec3::Y * size.dot(uphill.abs()) - uphill * size.y).normalize_or(DVec3::Y);
    Plane { normal, offset: normal.dot(min.midpoint(max)) }
}

/// Each plane through three of the points that has none in front of it.
fn hull(points: &[DVec3]) -> Result<Vec<Plane>, String> {
    let mut planes: Vec<Plane> = Vec::new();
    for (at, &a) in points.iter().enumerate() {
        for (next, &b) in points.iter().enumerate().skip(at + 1) {
            for &c in &points[next + 1..] {
                let normal = (b - a).cross(c - a);
                let Some(plane) = Plane::new(normal, normal.dot(a)) else { continue };
                for plane in [plane, plane.flipped()] {
                    if points.iter().all(|&point| plane.height(point) < 1e-7)
                        && !planes.iter().any(|known| known.is(&plane))
                    {
                        planes.push(plane);
                    }
                }
            }
        }
    }
    if planes.len() < 4 { Err("its points all lie in one plane".to_owned()) } else { Ok(planes) }
}
