//! Places, extents and the volumes that culling tests.

use glam::{Affine3A, DVec3, Mat4, Quat, Vec3, Vec4};

/// Where something stands in the world. The position has double precision, so that what moves
/// between two steps moves smoothly far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In metres.
    pub position: DVec3,
    /// Unturned, a thing faces -z.
    pub rotation: Quat,
    /// Along the thing's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// Unturned and at its own size.
    pub fn at(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The same with another rotation.
    #[must_use]
    pub fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same with another scale.
    #[must_use]
    pub fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    pub(crate) fn relative_to(&self, eye: DVec3) -> Affine3A {
        let offset = (self.position - eye).as_vec3();
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, offset)
    }
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box between two opposite corners.
    pub fn new(a: Vec3, b: Vec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The box of this size about a centre.
    pub fn centred(centre: Vec3, size: Vec3) -> Self {
        Self::new(centre - size / 2.0, centre + size / 2.0)
    }

    /// Its middle.
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    /// The length of its sides.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The least box around the points, or an empty one at the origin if there are none.
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|point| Self { min: point, max: point });
        boxes.reduce(Self::union).unwrap_or_default()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Bits 0, 1 and 2 of `index` choose the greater x, y and z.
    pub(crate) fn corner(&self, index: usize) -> Vec3 {
        Vec3::from_array(std::array::from_fn(|axis| {
            if index >> axis & 1 == 0 { self.min[axis] } else { self.max[axis] }
        }))
    }

    /// The twelve edges, each from its lesser end.
    pub(crate) fn edges(self) -> impl Iterator<Item = [Vec3; 2]> {
        (0..8).flat_map(move |from| {
            let ends = [1, 2, 4].into_iter().filter(move |bit| from & bit == 0);
            ends.map(move |bit| [self.corner(from), self.corner(from | bit)])
        })
    }

    pub(crate) fn transformed(&self, by: &Affine3A) -> Self {
        let centre = by.transform_point3(self.centre());
        let reach = by.matrix3.abs().mul_vec3(self.size() / 2.0);
        Self { min: centre - reach, max: centre + reach }
    }

    /// How far it is from the origin, which in a frame is the eye.
    pub(crate) fn distance(&self) -> f32 {
        self.min.max(-self.max).max(Vec3::ZERO).length()
    }
}

/// The six planes around what a projection shows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frustum([Vec4; 6]);

impl Frustum {
    pub(crate) fn of(projection: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| projection.row(row));
        Self([w + x, w - x, z, w - z, w + y, w - y])
    }

    /// Stretched without end towards a light, to hold all that could cast a shadow into it.
    pub(crate) fn towards(&self, light: Vec3) -> Self {
        Self(self.0.map(|plane| if plane.truncate().dot(light) < 0.0 { Vec4::W } else { plane }))
    }

    /// Whether any of the box may be inside. One that is not a number is not.
    pub(crate) fn touches(&self, Bounds { min, max }: &Bounds) -> bool {
        self.0.iter().all(|plane| {
            let x = if plane.x < 0.0 { min.x } else { max.x };
            let y = if plane.y < 0.0 { min.y } else { max.y };
            let z = if plane.z < 0.0 { min.z } else { max.z };
            plane.x * x + plane.y * y + plane.z * z + plane.w >= 0.0
        })
    }
}

/// Holds a setting to a range, with `low` for one that is not a number.
pub(crate) fn within(value: f32, low: f32, high: f32) -> f32 {
    value.max(low).min(high)
}

/// Eases from 0 at `from` to 1 at `to`.
pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = within((value - from) / (to - from), 0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
