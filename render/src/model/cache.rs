//! Loads each model once.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Model, ModelError};
use crate::Texture;

/// Models by a hash of their file, of any length. One that failed is the
/// [placeholder](Model::placeholder), and is warned of once. Equal textures are shared among them.
#[derive(Debug, Default)]
pub struct ModelCache {
    models: HashMap<Box<[u8]>, Model>,
    textures: Vec<Texture>,
}

impl ModelCache {
    /// The model with this hash, if it has been loaded or has failed.
    pub fn get(&self, hash: &[u8]) -> Option<&Model> {
        self.models.get(hash)
    }

    /// The model with this hash, from `load` if it is new. `name` is for the warning.
    pub fn get_or_load(
        &mut self,
        hash: &[u8],
        name: &str,
        load: impl FnOnce() -> Result<Model, ModelError>,
    ) -> Model {
        self.get(hash).cloned().unwrap_or_else(|| self.insert(hash, name, load()))
    }

    /// Keeps the outcome of a load that was done elsewhere, in place of any before it.
    pub fn insert(&mut self, hash: &[u8], name: &str, loaded: Result<Model, ModelError>) -> Model {
        let mut model = loaded.unwrap_or_else(|error| {
            tracing::warn!("a placeholder stands in for the model {name:?}: {error}");
            Model::placeholder()
        });
        for piece in Arc::get_mut(&mut model.0).into_iter().flat_map(|data| &mut data.pieces) {
            piece.material.textures_mut().into_iter().flatten().for_each(|it| self.share(it));
        }
        self.models.insert(hash.into(), model.clone());
        model
    }

    /// The memory that its models' meshes, clips and textures take, apart from the GPU's copies.
    pub fn bytes(&self) -> usize {
        let pixels = self.textures.iter().flat_map(|texture| &texture.0.levels).map(Vec::len);
        pixels.chain(self.models.values().map(|model| model.0.bytes)).sum()
    }

    /// Drops the models that nothing else holds.
    pub fn forget_unused(&mut self) {
        self.models.retain(|_, model| model.is_shared());
        self.textures.retain(|texture| Arc::strong_count(&texture.0) > 1);
    }

    /// The models of a pack often have one atlas between them.
    fn share(&mut self, texture: &mut Texture) {
        let (new, known) = (&*texture.0, self.textures.iter());
        let equal = known.map(|it| &it.0).find(|it| {
            it.id == new.id
                || (it.size, it.options) == (new.size, new.options) && it.levels[0] == new.levels[0]
        });
        match equal {
            Some(equal) => texture.0 = equal.clone(),
            None => self.textures.push(texture.clone()),
        }
    }
}
