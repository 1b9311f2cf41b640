//! Loads each model once.

use std::collections::HashMap;

use super::{Model, ModelError};

/// Models by a hash of their file, of any length. One that failed is the
/// [placeholder](Model::placeholder), and is warned of once.
#[derive(Debug, Default)]
pub struct ModelCache {
    models: HashMap<Box<[u8]>, Model>,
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
        let model = loaded.unwrap_or_else(|error| {
            tracing::warn!("a placeholder stands in for the model {name:?}: {error}");
            Model::placeholder()
        });
        self.models.insert(hash.into(), model.clone());
        model
    }

    /// Drops the models that nothing else holds.
    pub fn forget_unused(&mut self) {
        self.models.retain(|_, model| model.is_shared());
    }
}
