//! The files that clients fetch, and the properties that tell them what to draw and play.

use std::collections::BTreeMap;

use bytes::Bytes;
use demesne_domains::closest;
use demesne_protocol::look::{self, Sound};
use sha2::{Digest, Sha256};

use super::files::{Files, is_litter};
use super::limits;
use super::problem::{Problem, Report};
use super::props::Prop;
use super::text::{Place, quote};
use crate::wire;

const FOLDERS: [&str; 2] = ["models", "sounds"];
/// Nothing else is handed out, so that an author's notes and sources stay private.
const EXTENSIONS: [&str; 9] = ["glb", "gltf", "bin", "png", "jpg", "jpeg", "vox", "ogg", "wav"];

/// The files under `models/` and `sounds/`, by path.
#[derive(Clone, Default)]
pub(crate) struct Assets(pub(crate) BTreeMap<String, Asset>);

#[derive(Clone)]
pub(crate) struct Asset {
    pub(crate) hash: [u8; 32],
    pub(crate) bytes: Bytes,
}

impl Assets {
    /// A file that cannot be served is a warning: the world runs, and clients do without.
    pub(super) fn read(files: &Files, report: &Report) -> Self {
        let (mut assets, mut bytes_left) = (Self::default(), limits::ALL_ASSET_BYTES);
        for path in paths(files, report) {
            let read = files.find_inside(&path).and_then(|it| files.read(&it, limits::ASSET_BYTES));
            let fault = match read {
                Ok(bytes) if bytes.len() as u64 <= bytes_left => {
                    bytes_left -= bytes.len() as u64;
                    let hash = Sha256::digest(&bytes).into();
                    assets.0.insert(path, Asset { hash, bytes: bytes.into_owned().into() });
                    continue;
                }
                Ok(_) => format!("all are over {} MiB together", limits::ALL_ASSET_BYTES >> 20),
                Err(error) => error.to_string(),
            };
            let message = format!("clients cannot fetch this file: {fault}");
            report.add(Problem::warning(&Place::whole(files.show(&path)), message));
        }
        assets
    }

    /// Adds a file that a kit has made.
    pub(super) fn add(&mut self, path: String, bytes: Vec<u8>, files: &Files, report: &Report) {
        let held: usize = self.0.values().map(|asset| asset.bytes.len()).sum();
        let (one, all) = (limits::ASSET_BYTES, limits::ALL_ASSET_BYTES);
        if bytes.len() as u64 > one.min(all.saturating_sub(held as u64)) {
            let (one, all) = (one >> 20, all >> 20);
            let message = format!(
                "clients cannot fetch this: it is over {one} MiB, or all are over {all} MiB"
            );
            return report.add(Problem::error(&Place::whole(files.show(&path)), message));
        }
        self.0.insert(path, Asset { hash: Sha256::digest(&bytes).into(), bytes: bytes.into() });
    }

    /// Warns of each file that the property `name` names, and that clients will not get.
    pub(super) fn check_named(&self, name: &str, prop: &Prop, files: &Files, report: &Report) {
        let mut named = Vec::new();
        if name == "model" {
            named.extend(prop.value.as_str().map(str::to_owned));
        } else if name == "sounds" {
            for sound in look::read_sounds(&wire::write_value(&prop.value)).into_iter().flatten() {
                named.extend(if let Sound::File(path) = sound.1 { Some(path) } else { None });
            }
        }
        let is_served = |path: &String| files.find(path).is_ok_and(|it| self.0.contains_key(&it));
        for path in named.into_iter().filter(|path| !is_served(path)) {
            let message = format!("clients will not find {} in models/ or sounds/", quote(&path));
            let similar = closest(&path, self.0.keys().map(String::as_str));
            let help = similar.map(|path| format!("did you mean {path:?}?"));
            report.add(Problem::warning(&prop.node.at, message).or_help(help));
        }
    }
}

/// Warns if clients could not read it as the property `name`.
pub(super) fn check_look(name: &str, prop: &Prop, report: &Report) {
    if look::PROPERTIES.contains(&name)
        && let Err(error) = look::check(name, &wire::write_value(&prop.value))
    {
        let place = error.path.iter().fold(&prop.node, |node, key| node.inner(key).unwrap_or(node));
        let message = format!("clients will ignore this `{name}`: {error}");
        report.add(Problem::warning(&place.at, message));
    }
}

fn paths(files: &Files, report: &Report) -> Vec<String> {
    let mut waiting = Vec::from_iter(FOLDERS.iter().filter_map(|it| files.find_inside(it).ok()));
    let mut paths = Vec::new();
    for _ in 0..limits::ASSET_FILES {
        let Some(path) = waiting.pop() else { return paths };
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        if EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)) {
            paths.push(path);
        } else if path.matches('/').count() < limits::MODEL_FOLDER_DEPTH {
            let names = files.list(&path).into_iter().flatten().filter(|name| !is_litter(name));
            waiting.extend(names.map(|name| format!("{path}/{name}")));
        }
    }
    if let Some(path) = waiting.pop() {
        let most = limits::ASSET_FILES;
        let message = format!("clients cannot fetch this: there are over {most} files and folders");
        report.add(Problem::warning(&Place::whole(files.show(&path)), message));
    }
    paths
}
