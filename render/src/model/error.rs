//! Why a model was not loaded, and the checks that say so.

use super::limits;
use crate::{MeshError, TextureError};

/// Why there is no model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The model, or a file that it names, could not be had.
    #[error("the file {0:?} is missing")]
    Missing(String),
    /// The file breaks the rules of its format.
    #[error("the file is broken: {0}")]
    Broken(String),
    /// The file needs something that this crate does not read.
    #[error("the file needs {0}, which is not supported")]
    Unsupported(String),
    /// The file passes one of the [`limits`].
    #[error("the model has more than {limit} {what}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most that there may be.
        limit: usize,
    },
    /// One of its meshes is unsound.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// One of its images is unsound.
    #[error(transparent)]
    Texture(#[from] TextureError),
}

pub(super) fn broken(why: impl ToString) -> ModelError {
    ModelError::Broken(why.to_string())
}

pub(super) fn ensure(holds: bool, otherwise: &str) -> Result<(), ModelError> {
    if holds { Ok(()) } else { Err(broken(otherwise)) }
}

pub(super) fn at_most(count: usize, limit: usize, what: &'static str) -> Result<(), ModelError> {
    if count <= limit { Ok(()) } else { Err(ModelError::TooLarge { what, limit }) }
}

/// Counts what one model has taken so far.
#[derive(Default)]
pub(super) struct Budget {
    bytes: usize,
    triangles: usize,
    pieces: usize,
}

impl Budget {
    /// Call it before making room for `count` values.
    pub(super) fn take<T>(&mut self, count: usize) -> Result<(), ModelError> {
        self.bytes = self.bytes.saturating_add(count.saturating_mul(size_of::<T>()));
        at_most(self.bytes, limits::DECODED_BYTES, "bytes when decoded")
    }

    pub(super) fn take_piece(&mut self, triangles: usize) -> Result<(), ModelError> {
        self.pieces += 1;
        self.triangles += triangles;
        at_most(self.pieces, limits::PIECES, "meshes")?;
        at_most(self.triangles, limits::TRIANGLES, "triangles")
    }
}
