//! Making a new world folder from another world.
//!
//! The folder is put together and checked in memory, so the disk only ever gets a sound one.

mod edit;
mod write;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use demesne_domains::{RulesBuilder, Vec2};

use super::document::Document;
use super::files::{Contents, FileError, Files, read_bounded};
use super::problem::Report;
use super::source::name_after;
use super::terrain::heightmap::{self, HeightmapError, Layout};
use super::terrain::{IMAGE_CELL_SIZE, IMAGE_RANGE};
use super::{GROUND, LoadedWorld, MANIFEST, Problems, Source, limits, load_files};
use edit::{Edits, Refit};

/// For editors, in a world that has scripts.
const DEFINITIONS_FILE: &str = "scripts/demesne.d.luau";

/// A heightmap to replace the ground of the world that is copied.
pub(crate) struct Heightmap {
    pub(crate) path: PathBuf,
    pub(crate) cell_size: Option<f32>,
    pub(crate) height_range: Option<[f32; 2]>,
    /// Columns and rows.
    pub(crate) size: Option<[u32; 2]>,
}

pub(crate) struct Created {
    pub(crate) world: LoadedWorld,
    /// The paths of its files, within its folder.
    pub(crate) files: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CreateError {
    #[error("{0:?} exists, and is not an empty folder")]
    Occupied(PathBuf),
    #[error("cannot write {0:?}: {1}")]
    Write(PathBuf, io::Error),
    #[error("cannot read {0:?}: {1}")]
    Read(PathBuf, FileError),
    #[error("cannot read the heightmap {0:?}: {1}")]
    Heightmap(PathBuf, HeightmapError),
    #[error("the world to copy has mistakes")]
    Template(Problems),
    #[error("the new world would have mistakes, so it was not made")]
    Unsound(Problems),
}

impl CreateError {
    pub(crate) fn help(&self) -> Option<String> {
        match self {
            Self::Occupied(_) => Some("name a new folder, or an empty one".to_owned()),
            Self::Heightmap(_, error) => error.help("--size COLUMNS,ROWS"),
            _ => None,
        }
    }

    pub(crate) fn problems(&self) -> Option<&Problems> {
        match self {
            Self::Template(problems) | Self::Unsound(problems) => Some(problems),
            _ => None,
        }
    }
}

/// Writes a copy of `template` that passes its checks into `directory`, or else writes nothing.
pub(crate) fn create(
    directory: &Path,
    template: &Source,
    heightmap: Option<&Heightmap>,
    builder: &impl Fn() -> RulesBuilder,
) -> Result<Created, CreateError> {
    let absolute = write::check_vacant(directory)?;
    let name = name_after(&absolute);
    let files = template.files();
    let original = load_files(&files, &name, builder()).map_err(CreateError::Template)?;
    let manifest = Document::read(&files, MANIFEST, &Report::default()).root;

    // Only what the world is made of is copied: a data folder beside it holds secrets.
    let image = manifest.entry("terrain").and_then(|terrain| terrain.value.entry("image"));
    let old_image = image.and_then(|image| files.find(image.value.text().ok()?).ok());
    let mut contents = Contents::new();
    for path in files.used().into_iter().filter(|path| !path.eq_ignore_ascii_case(MANIFEST)) {
        if heightmap.is_none() || old_image.as_ref() != Some(&path) {
            let bytes = files.read(&path, limits::IMAGE_BYTES);
            let bytes =
                bytes.map_err(|error| CreateError::Read(files.show(&path).into(), error))?;
            contents.insert(path, bytes.into_owned().into());
        }
    }

    if contents.keys().any(|path| path.to_lowercase().ends_with(".luau")) {
        contents.insert(DEFINITIONS_FILE.to_owned(), demesne_script::DEFINITIONS.as_bytes().into());
    }

    let mut edits = Edits::default();
    edits.rename(&manifest, &name);
    if let Some(heightmap) = heightmap {
        let (table, size) = heightmap.add_to(&mut contents)?;
        let old = original.rules.terrain(GROUND).map(|terrain| terrain.bounds());
        edits.refit(&manifest, &Refit::new(old, size));
        edits.replace_terrain(&manifest, &table);
    }
    let text = edits.apply(&manifest.at.file.text);
    let (world, contents) = settle(directory, text, contents, builder)?;
    write::write_all(directory, &contents)?;
    Ok(Created { world, files: contents.into_keys().collect() })
}

/// Writes the files that `make` gives into `directory` if they pass their checks, or else nothing.
pub(crate) fn create_from<E: From<CreateError>>(
    directory: &Path,
    make: impl FnOnce() -> Result<BTreeMap<String, String>, E>,
    builder: RulesBuilder,
) -> Result<Created, E> {
    let name = name_after(&write::check_vacant(directory)?);
    let contents: Contents =
        make()?.into_iter().map(|(path, text)| (path, text.into_bytes().into())).collect();
    let files = Files::in_memory(directory, contents.clone());
    let world = load_files(&files, &name, builder).map_err(CreateError::Unsound)?;
    write::write_all(directory, &contents)?;
    Ok(Created { world, files: contents.into_keys().collect() })
}

/// Loads the new world, thinning out the scatters for which its ground has no room.
fn settle(
    directory: &Path,
    mut manifest: String,
    mut contents: Contents,
    builder: &impl Fn() -> RulesBuilder,
) -> Result<(LoadedWorld, Contents), CreateError> {
    loop {
        contents.insert(MANIFEST.to_owned(), manifest.clone().into_bytes().into());
        let files = Files::in_memory(directory, contents.clone());
        let problems = match load_files(&files, "", builder()) {
            Ok(world) => return Ok((world, contents)),
            Err(problems) => problems,
        };
        // Each fix lowers a count, so this ends.
        let mut edits = Edits::default();
        for problem in problems.iter() {
            problem.fix.iter().for_each(|fix| edits.replace(problem.at.span.clone(), fix));
        }
        let fixed = edits.apply(&manifest);
        if fixed == manifest {
            return Err(CreateError::Unsound(problems));
        }
        manifest = fixed;
    }
}

impl Heightmap {
    /// Adds the file. Returns the `[terrain]` table that names it, and its size in metres.
    fn add_to(&self, contents: &mut Contents) -> Result<(String, Vec2), CreateError> {
        let bytes = read_bounded(&self.path, limits::IMAGE_BYTES)
            .map_err(|error| CreateError::Read(self.path.clone(), error))?;
        let name = self.file_name();
        let layout = Layout {
            columns: self.size.map(|[columns, _]| columns),
            rows: self.size.map(|[_, rows]| rows),
        };
        let map = heightmap::decode(&name, &bytes, layout)
            .map_err(|error| CreateError::Heightmap(self.path.clone(), error))?;

        let cell_size = self.cell_size.unwrap_or(IMAGE_CELL_SIZE);
        let [low, high] = self.height_range.unwrap_or(IMAGE_RANGE);
        let mut table = format!(
            "[terrain]\n\
             # The first pixel is at x = 0, z = 0. Columns run along x, and rows along z.\n\
             image = \"{name}\"\n"
        );
        if self.size.is_some() {
            table += &format!("columns = {}\nrows = {}\n", map.columns, map.rows);
        }
        table += &format!(
            "# Metres from one pixel to the next.\n\
             cell-size = {cell_size}\n\
             # The heights of black and of white.\n\
             height-range = [{low}, {high}]"
        );
        contents.insert(name, bytes.into());
        Ok((table, Vec2::new((map.columns - 1) as f32, (map.rows - 1) as f32) * cell_size))
    }

    /// Its own name, if that is safe in any file system and in TOML.
    fn file_name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let is_raw = ["raw", "r16", "r8"].iter().any(|raw| extension.eq_ignore_ascii_case(raw));
        let extension =
            if is_raw || extension.eq_ignore_ascii_case("png") { extension } else { "png" };
        let is_plain = stem.starts_with(char::is_alphanumeric)
            && stem.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c));
        format!("{}.{extension}", if is_plain { stem } else { "heightmap" })
    }
}
