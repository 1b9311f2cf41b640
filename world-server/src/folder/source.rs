//! Where a world comes from: this binary, or a directory.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::{fmt, io};

use demesne_domains::closest;
use include_dir::{Dir, include_dir};

use super::files::{Contents, Files};
use super::{MANIFEST, escape, limits};

static WORLDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/worlds");

/// Those that a game has [added](bundle). They belong to the program, as `WORLDS` do.
static ADDED: RwLock<Vec<(&str, Contents)>> = RwLock::new(Vec::new());

/// Marks a name as that of a bundled world, whatever directories there are.
const BUNDLED: &str = "bundled:";

/// A bundled world, or a directory that holds a `world.toml`; or one zone of either.
#[derive(Clone, Debug)]
pub struct Source(Origin, pub(super) Option<String>);

#[derive(Clone, Debug)]
enum Origin {
    Bundled(&'static str),
    Directory { given: PathBuf, absolute: PathBuf },
}

/// Why a name or a path gives no world.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// It is neither a directory nor a bundled world.
    #[error(
        "there is no world {name:?}; {}give a folder that holds a world.toml, or a bundled world: {}",
        closest(name, Source::bundled_names()).map_or(String::new(), |name| format!("did you mean {name:?}? Otherwise ")),
        Source::bundled_names().collect::<Vec<_>>().join(", ")
    )]
    Unknown {
        /// What was asked for.
        name: String,
    },
    /// It is a directory with no `world.toml`, or some other file.
    #[error(
        "{path:?} is not a world folder, as it holds no world.toml; make one with `world-server new DIR`, or give a bundled world: {}",
        Source::bundled_names().collect::<Vec<_>>().join(", ")
    )]
    NoManifest {
        /// What was asked for.
        path: PathBuf,
    },
    /// The directory cannot be read.
    #[error("cannot open {path:?}: {cause}")]
    Unreadable {
        /// The directory.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
}

/// Adds a world to those that are bundled in this program, or replaces one. Call it at the start of
/// `main`. Each file has its path in the world's folder, with `/` between the parts.
///
/// The first that is added takes the place of `demo` as the world for new data.
pub fn bundle<'a>(name: &'static str, files: impl IntoIterator<Item = (&'a str, &'static [u8])>) {
    let contents = files.into_iter().map(|(path, bytes)| (path.to_owned(), bytes.into())).collect();
    let mut added = ADDED.write().unwrap_or_else(PoisonError::into_inner);
    match added.iter_mut().find(|it| it.0 == name) {
        Some(known) => known.1 = contents,
        None => added.push((name, contents)),
    }
}

fn added<T>(read: impl FnOnce(&[(&'static str, Contents)]) -> T) -> T {
    read(&ADDED.read().unwrap_or_else(PoisonError::into_inner))
}

impl Source {
    /// The world for new data.
    pub(crate) fn usual() -> Self {
        Self(Origin::Bundled(added(|all| all.first().map_or("demo", |it| it.0))), None)
    }

    /// The directory `name` if it holds a `world.toml`, or else the bundled world `name`. The path
    /// of a `world.toml` stands for its directory. `WORLD#ZONE` is one zone of a world.
    pub fn parse(name: impl AsRef<OsStr>) -> Result<Self, SourceError> {
        Self::whole(name.as_ref()).or_else(|error| {
            let parts = name.as_ref().to_str().and_then(|it| it.rsplit_once('#'));
            parts
                .and_then(|(world, zone)| Some(Self::whole(world.as_ref()).ok()?.zone(zone)))
                .ok_or(error)
        })
    }

    /// One of its zones.
    #[must_use]
    pub fn zone(&self, name: &str) -> Self {
        Self(self.0.clone(), Some(name.trim().to_lowercase()))
    }

    fn whole(name: &OsStr) -> Result<Self, SourceError> {
        let path = Path::new(name);
        let name = path.to_string_lossy();
        let unknown = || SourceError::Unknown { name: name.to_string() };
        if let Some(name) = name.strip_prefix(BUNDLED) {
            return Self::bundled(name).ok_or_else(unknown);
        }
        if let Some(directory) = Self::directory(path)? {
            return Ok(directory);
        }
        match Self::bundled(&name) {
            Some(bundled) => Ok(bundled),
            None if path.exists() => Err(SourceError::NoManifest { path: path.to_owned() }),
            None => Err(unknown()),
        }
    }

    /// The names of the worlds inside this binary, in order.
    pub(crate) fn bundled_names() -> impl Iterator<Item = &'static str> {
        let own = added(|all| Vec::from_iter(all.iter().map(|it| it.0)));
        let ours = WORLDS.dirs().filter_map(|world| world.path().to_str());
        own.clone().into_iter().chain(ours.filter(move |it| !own.contains(it)))
    }

    /// Text that [`parse`](Self::parse) turns into this same world from any working directory:
    /// `bundled:NAME`, or an absolute path. A path that is not Unicode does not survive it.
    pub(crate) fn locator(&self) -> String {
        let zone = self.1.as_ref().map(|zone| format!("#{zone}")).unwrap_or_default();
        match &self.0 {
            Origin::Bundled(name) => format!("{BUNDLED}{name}{zone}"),
            Origin::Directory { absolute, .. } => format!("{}{zone}", absolute.to_string_lossy()),
        }
    }

    /// Its directory, unless it is bundled.
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Origin::Directory { absolute, .. } = &self.0 { Some(absolute) } else { None }
    }

    /// What the world is called if its `world.toml` does not say.
    pub(super) fn name(&self) -> String {
        match &self.0 {
            Origin::Bundled(name) => (*name).to_owned(),
            Origin::Directory { absolute, .. } => name_after(absolute),
        }
    }

    pub(super) fn files(&self) -> Files {
        match &self.0 {
            Origin::Bundled(name) => {
                let own = added(|all| Some(all.iter().find(|it| it.0 == *name)?.1.clone()));
                let contents = own.unwrap_or_else(|| {
                    let mut contents = Default::default();
                    WORLDS.get_dir(name).into_iter().for_each(|it| gather(it, "", &mut contents));
                    contents
                });
                Files::in_memory(format!("{BUNDLED}{name}"), contents)
            }
            Origin::Directory { given, absolute } => Files::on_disk(given, absolute),
        }
    }

    pub(super) fn bundled(name: &str) -> Option<Self> {
        let found = Self::bundled_names().find(|known| known.eq_ignore_ascii_case(name.trim()));
        found.map(|name| Self(Origin::Bundled(name), None))
    }

    fn directory(path: &Path) -> Result<Option<Self>, SourceError> {
        let is_manifest = |name: &OsStr| name.eq_ignore_ascii_case(MANIFEST);
        let given = match path.parent() {
            Some(parent) if path.file_name().is_some_and(is_manifest) && path.is_file() => {
                if parent.as_os_str().is_empty() { Path::new(".") } else { parent }
            }
            _ if path.is_dir() => path,
            _ => return Ok(None),
        };
        let unreadable = |cause| SourceError::Unreadable { path: given.to_owned(), cause };
        let absolute = given.canonicalize().map_err(unreadable)?;
        let mut entries = absolute.read_dir().map_err(unreadable)?.flatten();
        let is_world = entries.any(|entry| is_manifest(&entry.file_name()));
        Ok(is_world.then(|| Self(Origin::Directory { given: given.to_owned(), absolute }, None)))
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.locator() == other.locator()
    }
}

impl Eq for Source {}

/// The bundled name, or the path as it was given.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Origin::Bundled(name) => f.write_str(name),
            Origin::Directory { given, .. } => f.write_str(&escape(&given.to_string_lossy())),
        }
    }
}

/// A valid name for the world in the directory at `absolute`.
pub(super) fn name_after(absolute: &Path) -> String {
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(|c| !c.is_control()).take(limits::NAME_CHARS).collect();
    if name.trim().is_empty() { "world".to_owned() } else { name.trim().to_owned() }
}

fn gather(directory: &'static Dir<'static>, prefix: &str, contents: &mut Contents) {
    let join = |path: &Path| format!("{prefix}{}", path.file_name().unwrap_or_default().display());
    for file in directory.files() {
        contents.insert(join(file.path()), Cow::Borrowed(file.contents()));
    }
    for inner in directory.dirs() {
        gather(inner, &format!("{}/", join(inner.path())), contents);
    }
}
