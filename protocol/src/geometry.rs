//! Vectors and quaternions to and from arrays, which every maths library accepts.

use crate::v1::{Quat, Vec3};

impl From<[f32; 3]> for Vec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for [f32; 3] {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}

impl From<[f32; 4]> for Quat {
    fn from([x, y, z, w]: [f32; 4]) -> Self {
        Self { x, y, z, w }
    }
}

impl From<Quat> for [f32; 4] {
    fn from(Quat { x, y, z, w }: Quat) -> Self {
        [x, y, z, w]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_are_in_the_order_x_y_z_w() {
        let vector = Vec3 { x: 1.0, y: 2.0, z: 3.0 };
        assert_eq!(Vec3::from([1.0, 2.0, 3.0]), vector);
        assert_eq!(<[f32; 3]>::from(vector), [1.0, 2.0, 3.0]);

        let quaternion = Quat { x: 1.0, y: 2.0, z: 3.0, w: 4.0 };
        assert_eq!(Quat::from([1.0, 2.0, 3.0, 4.0]), quaternion);
        assert_eq!(<[f32; 4]>::from(quaternion), [1.0, 2.0, 3.0, 4.0]);
    }
}
