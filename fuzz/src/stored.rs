//! What a server writes and reads again: saves, backups, letters, checkpoints and recordings.
//!
//! Inputs are given their checksums here, or a fuzzer would never get past those.

use std::sync::LazyLock;

use demesne_domains::blocks::Arrival;
use demesne_domains::{
    Checkpoint, Input, Letter, Op, Passage, Recorder, Replay, Save, Turn, World, Zones,
};
use demesne_persistence::Backup;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::scenes::{Scene, WORLDS, carry_on, play};
use crate::{join, pick, picking, split};

const BACKUP: &[u8] = include_bytes!("../../persistence/fixtures/format-2.backup");
const BACKUP_HEAD: usize = 20;
const RECORDING_HEAD: usize = 22;

/// The rows of a save under each world's rules, a backup in either form, or a letter.
pub(crate) fn save(bytes: &[u8]) -> bool {
    match pick(bytes, WORLDS + 3) {
        (world @ ..WORLDS, rows) => {
            let mut save = Save::default();
            let mut add = |row: &[u8]| {
                let (&length, row) = row.split_first()?;
                let (key, value) = row.split_at_checked(length.into())?;
                save.add_row(key, value).ok()
            };
            let is_read = split(rows).into_iter().all(|row| add(row).is_some());
            let opened = is_read.then(|| World::open(Scene::of(world).rules.clone(), save));
            let Some(Ok(mut world)) = opened else { return false };
            // A kit may read its records only when their column comes.
            let players = world.passports(None).into_iter().take(1);
            let place = players.filter_map(|it| world.entity(it.id).ok()?.pos()).next();
            let column =
                demesne_voxel::column_of(demesne_voxel::cell_at(place.unwrap_or_default()));
            world.apply([Input::Load(Arrival::of(column))]);
            carry_on(world);
            true
        }
        (3, lines) => Backup::read(lines).is_ok(),
        (4, records) => Backup::read(&*sealed_backup(records)).is_ok(),
        (_, letter) => {
            let Ok(letter) = Letter::from_bytes(letter) else { return false };
            let (mut world, _) = Scene::of(1).world();
            world.apply([zones("east"), Input::Receive(vec![letter])]);
            carry_on(world);
            true
        }
    }
}

pub(crate) fn save_seeds() -> Vec<Vec<u8>> {
    let saved = |number| {
        let (mut world, ada) = Scene::of(number).world();
        play(&world, ada).into_iter().for_each(|inputs| drop(world.step(inputs)));
        let save = world.save();
        let rows = save.rows().filter_map(|it| Some((it.key, it.value?)));
        picking(number, join(rows.map(|(key, value)| [vec![key.len() as u8], key, value].concat())))
    };
    let (mut records, mut rest) = (Vec::new(), &BACKUP[BACKUP_HEAD..]);
    while let Some((length, after)) = rest.split_first_chunk() {
        let (record, after) = after.split_at(u32::from_le_bytes(*length) as usize);
        records.push(record);
        rest = &after[8..];
    }
    let mut world = World::new(Scene::of(0).rules.clone(), 20_000..30_000).unwrap();
    let take = Input::TakeCharacter { account: "bo".into(), name: "Bo".into() };
    let bo = world.apply([zones("west"), take]).outcomes.remove(1).unwrap().entity.unwrap().id();
    let left = world.apply([Input::Admin(Op::travel(bo, Passage::to("east")))]);
    let others = [
        picking(3, include_bytes!("../../persistence/fixtures/format-2.jsonl")),
        picking(4, join(records)),
        picking(5, left.changes.letters().pop().unwrap().to_bytes()),
    ];
    (0..WORLDS).map(saved).chain(others).collect()
}

fn zones(here: &str) -> Input {
    Input::Zones(Box::new(Zones::new(here, ["west", "east"])))
}

fn sealed_backup(records: &[u8]) -> Vec<u8> {
    let (mut file, mut checksum) = (BACKUP[..BACKUP_HEAD].to_vec(), 2);
    for record in split(records) {
        checksum = xxh3_64_with_seed(record, checksum);
        file.extend(
            [&(record.len() as u32).to_le_bytes(), record, &checksum.to_le_bytes()].concat(),
        );
    }
    file
}

/// Under each world's rules: the frames that follow a sound start, a checkpoint, or a whole file.
pub(crate) fn recording(bytes: &[u8]) -> bool {
    static STARTS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let start = |at| Recorder::start(&mut Scene::of(at).world().0, "").take_bytes();
        (0..WORLDS).map(start).collect()
    });
    let (way, rest) = pick(bytes, 3 * WORLDS);
    let scene = Scene::of(way);
    match way / WORLDS {
        0 => {
            let frames = split(rest).into_iter().flat_map(sealed_frame);
            replay(scene, &Vec::from_iter(STARTS[usize::from(way)].iter().copied().chain(frames)))
        }
        1 => World::restore(scene.rules.clone(), &Checkpoint::from_bytes(rest.to_vec()))
            .map(carry_on)
            .is_ok(),
        _ => replay(scene, rest),
    }
}

pub(crate) fn recording_seeds() -> Vec<Vec<u8>> {
    let seeds = |number| {
        let (mut world, ada) = Scene::of(number).world();
        let mut recorder = Recorder::start(&mut world, "");
        for inputs in play(&world, ada) {
            recorder.play(&mut world, Turn::Step(inputs));
        }
        let file = recorder.finish();
        let (mut frames, mut rest) = (Vec::new(), &file[RECORDING_HEAD..]);
        while let Some((head, after)) = rest.split_first_chunk::<16>() {
            let (frame, after) = after.split_at(u32::from_le_bytes(head.as_chunks().0[0]) as usize);
            frames.push(frame);
            rest = after;
        }
        [
            picking(number, join(&frames[2..])),
            picking(WORLDS + number, world.checkpoint().as_bytes()),
            picking(2 * WORLDS + number, &file),
        ]
    };
    (0..WORLDS).flat_map(seeds).collect()
}

fn sealed_frame(contents: &[u8]) -> Vec<u8> {
    let length = contents.len() as u64;
    let head = [length | xxh3_64(&length.to_le_bytes()) << 40, xxh3_64(contents)];
    [head.map(u64::to_le_bytes).as_flattened(), contents].concat()
}

/// A turn that has been changed diverges, so it is the last that is played.
fn replay(scene: &Scene, file: &[u8]) -> bool {
    let Ok(mut replay) = Replay::open(file) else { return false };
    let Ok(mut world) = replay.start(scene.rules.clone()) else { return false };
    while let Ok(Some(turn)) = replay.next_turn()
        && replay.check(&world.play(turn)).is_ok_and(|agrees| agrees)
    {}
    carry_on(world);
    replay.ending() == Some(&demesne_domains::Ending::Complete)
}
