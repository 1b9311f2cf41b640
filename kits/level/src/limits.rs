//! The bound on every size in a level. Past one, the validator names the place.

/// The newest `format` that this release reads.
pub const FORMAT: u32 = 1;
/// How far from the origin anything may be, in metres.
pub const EXTENT_M: f32 = 2048.0;
/// Brushes in a level, those of its entities included.
pub const BRUSHES: usize = 65_536;
/// Brushes of one entity.
pub(crate) const ENTITY_BRUSHES: usize = 1024;
/// Planes of one brush.
pub const PLANES: usize = 128;
/// Points of one brush.
pub const POINTS: usize = 32;
/// Faces of all brushes, each counted once for every square of 16 m that it reaches into.
pub const FACES: usize = 500_000;
/// Materials.
pub const MATERIALS: usize = 4096;
/// Lights.
pub(crate) const LIGHTS: usize = 8192;
/// Entities.
pub const ENTITIES: usize = 16_384;
/// Reflection probes.
pub const PROBES: usize = 64;
/// Samples along a side of the heightfield.
pub(crate) const HEIGHTFIELD_SIDE: usize = 513;
/// Bytes in the file of one texture.
pub(crate) const TEXTURE_BYTES: u64 = 64 << 20;
/// Bytes in a bake, and in a level as clients fetch it.
pub const PACKED_BYTES: u64 = 64 << 20;
/// Cuts in one breakable brush. The last takes all that is left of it.
pub const CUTS: usize = 32;
