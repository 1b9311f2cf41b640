use super::*;

#[test]
fn at_120_hz_a_walk_a_turn_and_both_in_third_person_have_no_judder_and_no_still_frames() {
    let mut bench = Bench::in_field("", &[]);
    for (pace, turn) in [(1.0, 0.0), (0.0, 0.8), (1.0, 0.8)] {
        let Play { input, view, .. } = bench.play();
        input.hold(Control::FORWARD, pace);
        input.set_turn(turn, 0.0);
        view.is_third_person = pace * turn > 0.0;
        bench.run(90);
        let before = *bench.shell.seat.scene.camera();
        bench.run(120);
        let (report, after) = (bench.shell.seat.log.report(120), bench.shell.seat.scene.camera());
        assert!(report.judder < 0.05 && report.still_frames == 0, "{report}");
        let (turned, went) = (
            before.rotation.angle_between(after.rotation),
            before.position.distance(after.position),
        );
        assert!((turned - turn).abs() < 0.01 && (went > 3.5) == (pace > 0.0), "{turned} {went}");
    }
}

#[test]
fn the_eye_bobs_during_a_walk_unless_the_settings_say_not() {
    let mut bench = Bench::in_field("", &[]);
    bench.play().input.hold(Control::FORWARD, 1.0);
    let [bobbing, level] = [true, false].map(|view_bob| {
        bench.shell.seat.settings.view_bob = view_bob;
        bench.run(90);
        let heights = Vec::from_iter((0..60).map(|_| {
            bench.run(1);
            bench.shell.seat.scene.camera().position.y
        }));
        heights.iter().copied().fold(0.0, f64::max) - heights.iter().copied().fold(9.0, f64::min)
    });
    assert!((0.02..0.08).contains(&bobbing) && level < 0.001, "{bobbing} {level}");
}

#[test]
fn the_camera_behind_the_character_pulls_in_at_a_wall_and_at_the_ground() {
    let wall = "{ type = 'thing', pos = [0, 0, 2], props = { mode = 'fixed', bbox = [-3, 0, 0, 3, 4, 1] } }";
    let mut bench = Bench::in_field(&format!("entities = [{wall}]"), &[]);
    bench.press(KeyCode::KeyV);
    bench.run(60);
    let eye = |bench: &Bench| bench.shell.seat.scene.camera().position;
    assert!((1.7..1.95).contains(&eye(&bench).z), "{}", eye(&bench));

    bench.play().view.yaw = std::f32::consts::PI;
    bench.until("it has gone out again", |it| eye(it).z < -4.0);
    bench.play().view.pitch = 1.2;
    bench.run(1);
    assert!((0.1..0.3).contains(&eye(&bench).y), "{}", eye(&bench));
}
