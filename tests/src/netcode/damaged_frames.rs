//! Whatever a server sends, a client refuses it or carries on.

use std::cell::RefCell;
use std::rc::Rc;

use demesne_client_lib::Game;
use demesne_domains::{NewEntity, Random};
use demesne_protocol::v1;
use prost::Message;

use super::rig::{FRAME, Rig, builder, heading, scenery};

#[test]
fn frames_with_random_damage_are_refused_or_played() {
    let mut random = Random::new(1);
    let mut entities = scenery(&mut random);
    entities.truncate(15);
    entities.push(NewEntity::of("character").at([1.0, 3.0, 1.0]).with("propel", [0.1, 0.0, 0.0]));
    let (mut rig, tape) = (Rig::new(builder(), 1, entities), Rc::new(RefCell::new(Vec::new())));
    let recording = tape.clone();
    rig.tamper = Box::new(move |frame| {
        // Heights would take nearly all the damage.
        let mut frame = frame.clone();
        frame
            .ground
            .iter_mut()
            .flat_map(|it| &mut it.tiles)
            .for_each(|tile| tile.heights.truncate(1));
        recording.borrow_mut().push(frame.encode_to_vec());
    });
    rig.reconnect(false);
    rig.run(0.4, heading([1.0, 0.0, 0.0]));

    let seeds = std::env::var("DEMESNE_SEEDS").map_or(600, |count| count.parse().unwrap());
    let mut outcomes = [0, 0];
    for seed in 0..seeds {
        let (mut game, mut frames, mut random) =
            (Game::default(), tape.borrow().clone(), Random::new(seed));
        for _ in 0..=random.below(3) {
            let frame = random.below(frames.len() as u64 * 2).saturating_sub(frames.len() as u64);
            damage(&mut frames[frame as usize], &mut random);
        }
        let played = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            frames.iter().zip(1..).all(|(bytes, tick)| {
                let now = FRAME * 4 * tick;
                let is_taken =
                    v1::Frame::decode(&bytes[..]).is_ok_and(|it| game.receive(it, now).is_ok());
                game.update(now, || heading([0.5, 0.2, 0.5]));
                let mut poses = game.replica().entities().filter_map(|it| game.pose(it.id()));
                assert!(poses.all(|it| it.pos.is_finite() && it.orientation.is_finite()));
                is_taken
            })
        }));
        outcomes[usize::from(played.unwrap_or_else(|_| panic!("seed {seed}")))] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > seeds / 10), "{outcomes:?}");
}

fn damage(bytes: &mut [u8], random: &mut Random) {
    let floats = [f32::NAN, f32::INFINITY, -1e30, 1e-30, 0.0, 32_768.0, -1.0];
    // The tag of a float in one of the first fields.
    let is_tag = |&at: &usize| bytes[at] & 0x87 == 5 && bytes[at] < 0x60;
    let tags = Vec::from_iter((0..bytes.len().saturating_sub(4)).filter(is_tag));
    match tags.get(random.below(2 * tags.len() as u64) as usize) {
        Some(&at) => {
            bytes[at + 1..at + 5].copy_from_slice(&floats[random.below(7) as usize].to_le_bytes())
        }
        None => bytes[random.below(bytes.len() as u64) as usize] = random.bits() as u8,
    }
}
