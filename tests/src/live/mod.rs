//! Operating and changing a running world, through the real binaries.

mod applying;
mod pages;
mod reloading;
mod settings;
mod tutorial;
mod watching;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::TestServer;

const MANIFEST: &str =
    "format = 1\nrulesets = ['script']\n[terrain]\nsource = 'flat'\nsize = 128\n";

/// A world folder with level ground that runs scripts.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (path, text) in [("world.toml", MANIFEST)].iter().chain(files) {
            folder.write(path, text);
        }
        folder
    }

    fn path(&self, path: &str) -> String {
        self.0.path().join(path).to_str().unwrap().to_owned()
    }

    /// Returns its full path.
    fn write(&self, path: &str, text: &str) -> String {
        let path = PathBuf::from(self.path(path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    }

    fn serve(&self, args: &[&str]) -> TestServer {
        TestServer::start(&[&["--world", &self.path("")], args].concat())
    }
}
