//! The bound on every size in an import. `docs/importing.md` lists them.

/// Bytes in a dump, and in all rule files together.
pub(super) const BYTES: u64 = 64 << 20;
/// Elements inside each other. A level of the entity tree takes two.
pub(super) const XML_DEPTH: usize = 128;
/// Entities in a dump.
pub(super) const ENTITIES: usize = 50_000;
/// Files and folders under the folder of rules.
pub(super) const RULE_FILES: usize = 20_000;
/// Folders inside each other there.
pub(super) const RULE_FOLDER_DEPTH: usize = 16;
/// Types, stand-ins included.
pub(super) const TYPES: usize = 10_000;
/// Attributes of one type or entity, with those that it inherits. The world's own limit is higher,
/// which leaves room for what is derived from them.
pub(super) const ATTRIBUTES: usize = 400;
/// Terrains besides the root's, as in a world folder.
pub(super) const TERRAINS: usize = 16;
/// Files in `types/`.
pub(super) const TYPE_FILES: usize = 256;
/// Metres from the origin on any axis: a whole number of terrain segments, inside the world's limit.
pub(super) const COORDINATE: f64 = 32_704.0;
