//! The bound on every size in a world folder. `docs/world-folders.md` lists them.

/// The newest `format` that this release reads.
pub(super) const FORMAT: u64 = 1;
/// Bytes in one TOML file.
pub(super) const TEXT_BYTES: u64 = 32 << 20;
/// Bytes in one heightmap file.
pub(super) const IMAGE_BYTES: u64 = 512 << 20;
/// Files in `types/`.
pub(super) const TYPE_FILES: usize = 1024;
/// Files and folders in a directory that a kit lists.
pub(super) const KIT_FILES: usize = 4096;
/// Characters in a world's name.
pub(super) const NAME_CHARS: usize = 64;
/// Samples in a terrain that a file holds.
pub(super) const SAMPLES: u64 = 8193 * 8193;
/// Samples in a terrain that is generated.
pub(super) const GENERATED_SAMPLES: u64 = 2049 * 2049;
/// Tables in `[terrains]`.
pub(super) const TERRAINS: usize = 16;
/// Bytes in one model file, and in its buffers together.
pub(super) const MODEL_BYTES: u64 = 256 << 20;
/// Files and folders under `models/`.
pub(super) const MODEL_FILES: usize = 4096;
/// Folders inside each other there. Deeper ones are not read.
pub(super) const MODEL_FOLDER_DEPTH: usize = 8;
/// Bytes in one file that clients fetch.
pub(super) const ASSET_BYTES: u64 = 64 << 20;
/// Bytes in all of those, which the server holds in memory.
pub(super) const ALL_ASSET_BYTES: u64 = 512 << 20;
/// Files and folders under `models/` and `sounds/` together.
pub(super) const ASSET_FILES: usize = 8192;
/// Triangles in one model.
pub(super) const TRIANGLES: usize = 1_000_000;
/// Triangles in all models.
pub(super) const ALL_TRIANGLES: usize = 10_000_000;
/// Hulls in the compound of one model.
pub(super) const HULLS: usize = 1024;
/// `[[scatter]]` tables.
pub(super) const SCATTERS: usize = 256;
/// Clear zones of one scatter.
pub(super) const CLEAR_ZONES: usize = 64;
/// Entities that all scatters make together, contents included.
pub(super) const SCATTERED: u64 = 1_000_000;
/// Errors that one run lists, and warnings likewise. The rest are counted.
pub(super) const PROBLEMS: usize = 500;
/// Zones of one world.
pub(super) const ZONES: usize = 1024;
/// Files and folders that they share, and the bytes of one.
pub(super) const SHARED_FILES: usize = 8192;
pub(super) const SHARED_FILE_BYTES: u64 = 64 << 20;
