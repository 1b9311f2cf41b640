//! The state of rulesets: versioned, keyed records.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, limits};

/// Keyed by `owner/key`. No owner's name holds a slash.
pub(crate) type Records = BTreeMap<String, Record>;

pub(crate) fn full_key(owner: &str, key: &str) -> String {
    [owner, "/", key].concat()
}

/// One piece of a ruleset's state: MessagePack, and the version of its layout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    bytes: Arc<serde_bytes::ByteBuf>,
}

impl Record {
    /// Encodes `value`, with its fields named so that later versions can add some.
    pub fn encode(version: u32, value: &impl Serialize) -> Result<Self, Error> {
        let bytes = rmp_serde::to_vec_named(value)
            .map_err(|error| Error::invalid(format!("the record cannot be encoded: {error}")))?;
        if bytes.len() > limits::RECORD_BYTES {
            return Err(Error::limit("the record", limits::RECORD_BYTES, "bytes"));
        }
        Ok(Self { version, bytes: Arc::new(bytes.into()) })
    }

    /// The version that it was written with. It says which type to decode it as.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Decodes it.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Error> {
        rmp_serde::from_slice(&self.bytes).map_err(|error| {
            Error::conflict(format!("a version {} record cannot be decoded: {error}", self.version))
        })
    }
}
