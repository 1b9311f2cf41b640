//! Seeded mutations of sound files.

use glam::Vec3;
use serde_json::{Value, json};

use super::Random;
use super::files::{Gltf, vox_scene};
use crate::{Color, Model, Motion, Pose, Scene, Transform};

const ROUNDS: u64 = 1500;

#[test]
fn a_gltf_file_with_wild_values_never_panics_or_takes_much_memory() {
    let sound = Gltf::arm().with_own_texture();
    check(ROUNDS, 16 << 20, |random| {
        let mut file = Gltf { json: sound.json.clone(), binary: sound.binary.clone() };
        (0..=random.below(2)).for_each(|_| mutate_value(&mut file.json, random));
        file.glb()
    });
}

#[test]
fn a_glb_file_with_wild_bytes_never_panics_or_takes_much_memory() {
    let sound = Gltf::arm().with_own_texture().glb();
    check(ROUNDS, 16 << 20, |random| mutate_bytes(&sound, random));
}

#[test]
fn a_vox_file_with_wild_bytes_never_panics_or_takes_much_memory() {
    let sound = vox_scene();
    check(ROUNDS, 16 << 20, |random| mutate_bytes(&sound, random));
}

/// Loads each mutant, and poses and draws those that load.
pub(super) fn check(rounds: u64, max_bytes: u64, mutant: impl Fn(&mut Random) -> Vec<u8>) {
    let (mut scene, mut loaded) = (Scene::default(), 0);
    for seed in 0..rounds {
        let file = mutant(&mut Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let memory = allocation_counter::measure(|| {
            if let Ok(model) = Model::load(&file, |_| Some(super::files::quarters())) {
                let mut pose = Pose::new(&model);
                for action in model.clips().map(Some).chain([None]) {
                    pose.follow(&Motion { action, ..Motion::default() }, 0.4);
                }
                scene.begin(Default::default(), 0.0);
                scene.draw_pose(&pose, &Transform::at(Vec3::ZERO), Color::WHITE);
                loaded += 1;
            }
        });
        assert!(memory.bytes_max < max_bytes, "seed {seed}: {memory:?}");
    }
    // The mutations must reach both deep enough to be refused and shallow enough to load.
    assert!((rounds / 50..rounds * 49 / 50).contains(&loaded), "{loaded} of {rounds} loaded");
}

pub(super) fn mutate_bytes(sound: &[u8], random: &mut Random) -> Vec<u8> {
    let mut file = sound.to_vec();
    for _ in 0..=random.below(3) {
        let at = random.below(file.len());
        match random.below(8) {
            0 => file.truncate(at + 1),
            1..=3 => {
                let word = [0, 1, 255, 65_536, 0x7fc0_0000, 0x7f7f_ffff, u32::MAX][random.below(7)];
                file[at / 4 * 4..]
                    .iter_mut()
                    .zip(word.to_le_bytes())
                    .for_each(|(to, byte)| *to = byte);
            }
            4 => file[at] ^= 1 << random.below(8),
            _ => file[at] = random.below(256) as u8,
        }
    }
    file
}

fn mutate_value(value: &mut Value, random: &mut Random) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) if random.below(12) == 0 => return items.truncate(random.below(3)),
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => {
            let wild = json!([
                null,
                -1,
                1e38,
                255,
                65_536,
                2_999_999,
                u32::MAX,
                u64::MAX,
                5120,
                5125,
                "MAT4",
                "CUBICSPLINE"
            ]);
            *value = if random.below(2) == 0 {
                random.below(9).into()
            } else {
                wild[random.below(12)].clone()
            };
            return;
        }
    };
    let chosen = random.below(children.len().max(1));
    if let Some(child) = children.into_iter().nth(chosen) {
        mutate_value(child, random);
    }
}
