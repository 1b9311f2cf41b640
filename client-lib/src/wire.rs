//! Conversions between the wire's vectors and glam's.

use demesne_protocol::v1;
use glam::{Quat, Vec3};

pub(crate) fn read_vec3(vector: v1::Vec3) -> Vec3 {
    Vec3::from_array(vector.into())
}

pub(crate) fn read_vec3_or_zero(vector: Option<v1::Vec3>) -> Vec3 {
    vector.map_or(Vec3::ZERO, read_vec3)
}

pub(crate) fn read_orientation(orientation: Option<v1::Quat>) -> Quat {
    orientation.map_or(Quat::IDENTITY, |orientation| Quat::from_array(orientation.into()))
}

pub(crate) fn write_vec3(vector: Vec3) -> v1::Vec3 {
    vector.to_array().into()
}

pub(crate) fn write_quat(orientation: Quat) -> v1::Quat {
    orientation.to_array().into()
}
