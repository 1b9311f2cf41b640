//! The files of one world, on disk or in memory, found as they would be on Windows or macOS.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use demesne_domains::closest;

use super::Copies;

/// Files by their path in the folder, with `/` between its parts.
pub(super) type Contents = BTreeMap<String, Cow<'static, [u8]>>;

pub(super) struct Files {
    /// What messages call the folder.
    shown: PathBuf,
    store: Store,
    /// What a zone gets from its world, each with what messages call it.
    added: BTreeMap<String, (String, Vec<u8>)>,
    used: RefCell<BTreeSet<String>>,
    copy: RefCell<Option<Copies>>,
}

enum Store {
    Memory(Contents),
    Disk(PathBuf),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("there is no such file")]
    Missing { similar: Option<String> },
    #[error("it could be {0:?} or {1:?}, which differ only in letter case")]
    Ambiguous(String, String),
    #[error("it lies outside the world's folder")]
    Outside,
    #[error("it is not a plain file")]
    NotAFile,
    #[error("it is over the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl FileError {
    pub(super) fn help(&self) -> Option<String> {
        Some(match self {
            Self::Missing { similar: Some(name) } => format!("did you mean {name:?}?"),
            Self::Missing { .. } => "paths start at the folder that holds world.toml".to_owned(),
            Self::Ambiguous(..) => "remove or rename one of them".to_owned(),
            Self::Outside => "copy the file into the folder, and give its path from there".into(),
            Self::NotAFile | Self::TooLarge(_) | Self::Io(_) => return None,
        })
    }
}

impl Files {
    pub(super) fn in_memory(shown: impl Into<PathBuf>, contents: Contents) -> Self {
        Self::of(shown.into(), Store::Memory(contents))
    }

    /// `absolute` must have no links in it.
    pub(super) fn on_disk(shown: &Path, absolute: &Path) -> Self {
        Self::of(shown.into(), Store::Disk(absolute.into()))
    }

    fn of(shown: PathBuf, store: Store) -> Self {
        let (added, used, copy) = Default::default();
        Self { shown, store, added, used, copy }
    }

    /// Those of the folder at a true path.
    pub(super) fn inside(&self, folder: &str) -> Self {
        let store = match &self.store {
            Store::Disk(root) => {
                Store::Disk(root.join(folder).canonicalize().unwrap_or_else(|_| root.join(folder)))
            }
            Store::Memory(contents) => {
                let inside = |(path, bytes): (&String, &Cow<'static, [u8]>)| {
                    Some((path.strip_prefix(folder)?.strip_prefix('/')?.to_owned(), bytes.clone()))
                };
                Store::Memory(contents.iter().filter_map(inside).collect())
            }
        };
        Self::of(self.shown.join(folder), store)
    }

    /// Adds a file, unless there is one at that path.
    pub(super) fn add(&mut self, path: &str, shown: String, bytes: Vec<u8>) {
        if self.find(path).is_err() {
            // Its folder may be here already, in another letter case.
            let (folder, name) = path.rsplit_once('/').unwrap_or_default();
            let folder = self.find(folder).unwrap_or_else(|_| folder.to_owned());
            self.added.insert(format!("{folder}/{name}"), (shown, bytes));
        }
    }

    /// A file that has been added, here or in the files that these are a copy of.
    pub(super) fn read_added(&self, path: &str) -> Option<Cow<'_, [u8]>> {
        let is_copied =
            matches!(&self.store, Store::Memory(contents) if contents.contains_key(path));
        (is_copied || self.added.contains_key(path)).then(|| self.read(path, u64::MAX).ok())?
    }

    pub(super) fn is_on_disk(&self) -> bool {
        matches!(self.store, Store::Disk(_))
    }

    /// What messages call the file at `path`.
    pub(super) fn show(&self, path: &str) -> String {
        let added = self.added.get(path).map(|it| it.0.clone());
        added.unwrap_or_else(|| self.shown.join(path).to_string_lossy().into_owned())
    }

    /// The true path of what an author wrote as `written`, in any letter case and with either slash.
    pub(super) fn find(&self, written: &str) -> Result<String, FileError> {
        let written = written.trim();
        if written.starts_with(['/', '\\']) || written.as_bytes().get(1) == Some(&b':') {
            return Err(FileError::Outside);
        }
        let mut parts: Vec<String> = Vec::new();
        for part in written.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop().ok_or(FileError::Outside)?),
                _ => parts.push(choose(part, &self.list(&parts.join("/"))?)?),
            }
        }
        Ok(parts.join("/"))
    }

    /// As [`find`](Self::find), and no link on the way may lead out of the folder.
    pub(super) fn find_inside(&self, written: &str) -> Result<String, FileError> {
        let path = self.find(written)?;
        match &self.store {
            _ if self.added.contains_key(&path)
                || names_in(self.added.keys(), &path).next().is_some() =>
            {
                Ok(path)
            }
            Store::Disk(root) if !root.join(&path).canonicalize()?.starts_with(root) => {
                Err(FileError::Outside)
            }
            _ => Ok(path),
        }
    }

    /// The names in a directory, in order.
    pub(super) fn list(&self, directory: &str) -> Result<BTreeSet<String>, FileError> {
        let mut names = BTreeSet::from_iter(names_in(self.added.keys(), directory));
        match &self.store {
            Store::Memory(contents) => names.extend(names_in(contents.keys(), directory)),
            Store::Disk(root) => match root.join(directory).read_dir() {
                Err(_) if !names.is_empty() => {}
                entries => {
                    for entry in entries? {
                        names.insert(entry?.file_name().to_string_lossy().into_owned());
                    }
                }
            },
        }
        Ok(names)
    }

    /// The file at a true path, unless it has more than `limit` bytes.
    pub(super) fn read(&self, path: &str, limit: u64) -> Result<Cow<'_, [u8]>, FileError> {
        let added = self.added.get(path).map(|it| &it.1);
        self.used.borrow_mut().extend(added.is_none().then(|| path.to_owned()));
        let bytes = match (added, &self.store) {
            (Some(bytes), _) => Cow::Borrowed(&**bytes),
            (None, Store::Memory(contents)) => {
                Cow::Borrowed(&**contents.get(path).ok_or(FileError::NotAFile)?)
            }
            (None, Store::Disk(root)) => Cow::Owned(read_bounded(&root.join(path), limit)?),
        };
        // No rule depends on a sound.
        if let Some(copy) = self.copy.borrow_mut().as_mut().filter(|_| !path.starts_with("sounds/"))
        {
            copy.entry(path.to_owned()).or_insert_with(|| bytes.to_vec());
        }
        Ok(bytes)
    }

    /// Keeps all that is read from now on.
    pub(super) fn copying(self) -> Self {
        Self { copy: Some(Copies::new()).into(), ..self }
    }

    pub(super) fn is_copying(&self) -> bool {
        self.copy.borrow().is_some()
    }

    pub(super) fn take_copy(&self) -> Option<Copies> {
        self.copy.take()
    }

    /// Counts the file at a true path as part of the world, though the server does not read it.
    pub(super) fn keep(&self, path: String) {
        if !self.added.contains_key(&path)
            && !self.list(&path).is_ok_and(|inside| !inside.is_empty())
        {
            self.used.borrow_mut().insert(path);
        }
    }

    /// The paths that have been read: after a load, all that the world is made of.
    pub(super) fn used(&self) -> BTreeSet<String> {
        self.used.borrow().clone()
    }
}

/// What comes next in those of `paths` that are in `directory`.
fn names_in<'a>(
    paths: impl Iterator<Item = &'a String>,
    directory: &str,
) -> impl Iterator<Item = String> {
    let prefix = if directory.is_empty() { "".into() } else { format!("{directory}/") };
    paths
        .filter_map(move |path| Some(path.strip_prefix(&prefix)?.split('/').next()?.to_owned()))
        .filter(|it| !it.is_empty())
}

/// Reads a plain file of at most `limit` bytes. A pipe or a device could block, or never end.
pub(super) fn read_bounded(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(FileError::NotAFile);
    }
    if metadata.len() > limit {
        return Err(FileError::TooLarge(limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether an editor or an operating system left this name behind.
pub(crate) fn is_litter(name: &str) -> bool {
    name.starts_with(['.', '~', '#'])
        || name.ends_with('~')
        || ["thumbs.db", "desktop.ini", "__macosx"].contains(&name.to_lowercase().as_str())
}

fn choose(wanted: &str, names: &BTreeSet<String>) -> Result<String, FileError> {
    if names.contains(wanted) {
        return Ok(wanted.to_owned());
    }
    let folded = wanted.to_lowercase();
    let mut alike = names.iter().filter(|name| name.to_lowercase() == folded).cloned();
    match (alike.next(), alike.next()) {
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => Err(FileError::Ambiguous(first, second)),
        (None, _) => {
            let similar = closest(wanted, names.iter().map(String::as_str)).map(str::to_owned);
            Err(FileError::Missing { similar })
        }
    }
}
