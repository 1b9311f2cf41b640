#![doc = include_str!("../README.md")]

mod authored;
mod scenes;
mod sent;
mod stored;

use std::fs;
use std::path::Path;

/// Between the parts of an input. A fuzzer splices parts better with this than with lengths.
const SEPARATOR: &[u8] = b"\n--part--\n";
/// More would only repeat the same code.
const MOST_PARTS: usize = 48;

/// One family of parsers.
#[derive(Clone, Copy)]
pub struct Target {
    /// Its name, and that of its folders.
    pub name: &'static str,
    /// Reads an input, and uses what comes of it. Returns whether it was accepted.
    pub run: fn(&[u8]) -> bool,
    seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    /// Every one.
    pub const ALL: [Self; 8] = [
        Self { name: "folder", run: authored::folder, seeds: authored::folder_seeds },
        Self { name: "level", run: authored::level, seeds: authored::level_seeds },
        Self { name: "heightmap", run: authored::heightmap, seeds: authored::heightmap_seeds },
        Self { name: "atlas", run: authored::atlas, seeds: authored::atlas_seeds },
        Self { name: "save", run: stored::save, seeds: stored::save_seeds },
        Self { name: "recording", run: stored::recording, seeds: stored::recording_seeds },
        Self { name: "chunk", run: sent::chunk, seeds: sent::chunk_seeds },
        Self { name: "frame", run: sent::frame, seeds: sent::frame_seeds },
    ];

    /// Adds sound inputs, as today's code makes them, to its corpus.
    pub fn write_seeds(&self) {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(self.name);
        fs::create_dir_all(&corpus).expect("the corpus can be made");
        for (number, seed) in (self.seeds)().into_iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed).expect("a seed can be written");
        }
    }
}

/// The first byte of an input picks one of so many ways to read the rest.
fn pick(bytes: &[u8], ways: u8) -> (u8, &[u8]) {
    bytes.split_first().map_or((0, bytes), |(first, rest)| (first % ways, rest))
}

fn split(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while parts.len() + 1 < MOST_PARTS
        && let Some(at) = bytes.windows(SEPARATOR.len()).position(|it| it == SEPARATOR)
    {
        parts.push(&bytes[..at]);
        bytes = &bytes[at + SEPARATOR.len()..];
    }
    parts.push(bytes);
    parts
}

fn join(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<u8> {
    Vec::from_iter(parts.into_iter().map(|it| it.as_ref().to_vec())).join(SEPARATOR)
}

fn picking(way: u8, rest: impl AsRef<[u8]>) -> Vec<u8> {
    [&[way], rest.as_ref()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_seed_is_accepted_so_that_fuzzing_starts_from_sound_inputs() {
        for target in Target::ALL {
            for (number, seed) in (target.seeds)().iter().enumerate() {
                assert!((target.run)(seed), "seed {number} of {}", target.name);
            }
            assert!(!(target.run)(b"\0world.toml\n\xff"), "{} accepts anything", target.name);
        }
    }
}
