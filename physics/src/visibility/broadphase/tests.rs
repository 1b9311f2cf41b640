//! What the public API cannot show: that idle entries cost no work, and that nothing piles up.

use glam::Vec3;

use super::Broadphase;

#[test]
fn setting_the_same_values_leaves_nothing_to_do() {
    let mut broadphase = Broadphase::default();
    let handles = [false, true].map(|eyes| broadphase.insert(eyes.into(), Vec3::X, 10.0, eyes));
    broadphase.update(&mut Vec::new());
    for (handle, observes) in handles.into_iter().zip([false, true]) {
        broadphase.move_to(handle, Vec3::X);
        broadphase.set_radius(handle, 10.0);
        broadphase.set_observes(handle, observes);
    }
    assert!(!broadphase.changed);
}

#[test]
fn entries_that_stop_changing_are_no_longer_visited() {
    let mut broadphase = Broadphase::default();
    let handles: Vec<_> = (0..50).map(|key| broadphase.insert(key, Vec3::X, 10.0, true)).collect();
    for tick in 0..30 {
        broadphase.move_to(handles[0], Vec3::Z * tick as f32);
        broadphase.update(&mut Vec::new());
    }
    assert_eq!(broadphase.movers.len(), 1);
}

#[test]
fn endless_walking_and_churn_leave_nothing_behind() {
    let mut broadphase = Broadphase::default();
    let walker = broadphase.insert(0, Vec3::ZERO, 64.0, true);
    let mut recent = std::collections::VecDeque::new();
    // The debug form lists every cell, slot and cached sphere, so its length measures them all.
    let mut size_after = |ticks: std::ops::Range<u32>| {
        for tick in ticks {
            let pos = Vec3::X * (tick as f32 * 2.0);
            broadphase.move_to(walker, pos);
            recent.push_back(broadphase.insert(tick, pos, (tick % 5 * 40) as f32, tick % 3 == 0));
            if recent.len() > 40 {
                broadphase.remove(recent.pop_front().unwrap());
            }
            broadphase.update(&mut Vec::new());
        }
        format!("{broadphase:?}").len()
    };
    let (early, late) = (size_after(1..300), size_after(300..3000));
    assert!(late < early * 3 / 2, "grew from {early} to {late}");
}
