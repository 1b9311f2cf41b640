//! Why a shape is refused.

use super::composite::{MAX_PARTS, MAX_TRIANGLES};
use super::hull::{MAX_POINTS, MIN_POINTS};
use crate::MAX_COORDINATE;

/// Why points, parts or triangles do not make a [`Shape`](crate::Shape).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// There are too few or too many points.
    #[error("a hull has {MIN_POINTS} to {MAX_POINTS} points, not {0}")]
    PointCount(usize),
    /// The point with this index is not finite or lies beyond [`MAX_COORDINATE`].
    #[error("point {0} of the hull must be finite and within {MAX_COORDINATE} m of zero")]
    PointOutOfRange(usize),
    /// The points enclose no volume.
    #[error("the points of the hull lie in one plane; a hull needs some thickness")]
    Flat,
    /// A compound has no parts, or too many.
    #[error("a compound has 1 to {MAX_PARTS} parts, counting those of the compounds in it")]
    PartCount,
    /// The part with this index is a mesh.
    #[error("part {0} of the compound is a mesh; parts must be convex")]
    MeshPart(usize),
    /// The pose of the part with this index is not finite or lies beyond [`MAX_COORDINATE`].
    #[error("part {0} of the compound needs a finite pose within {MAX_COORDINATE} m of zero")]
    PartOutOfRange(usize),
    /// There are too few or too many triangles.
    #[error("a mesh has 1 to {MAX_TRIANGLES} triangles, not {0}")]
    TriangleCount(usize),
    /// The vertex with this index is not finite or lies beyond [`MAX_COORDINATE`].
    #[error("vertex {0} of the mesh must be finite and within {MAX_COORDINATE} m of zero")]
    VertexOutOfRange(usize),
    /// The triangle with this index names a vertex that is not there.
    #[error("triangle {0} of the mesh names a vertex that does not exist")]
    MissingVertex(usize),
    /// Every triangle is a line or a point.
    #[error("no triangle of the mesh has any area")]
    NoArea,
}
