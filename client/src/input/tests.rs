use winit::event::TouchPhase::{Cancelled, Ended, Moved, Started};

use super::*;

const SPACE: Source = Source::Key(KeyCode::Space);
const POKE: Control = Control::new("poke", "Poke", &[Source::Tap]);
const MINE: Control = Control::new("mine", "Mine", &[Source::Hold]);
const MIDDLE: Vec2 = Vec2::new(400.0, 200.0);

fn input() -> Input {
    let controls = [&Control::BUILT_IN[..], &[POKE, MINE]].concat();
    let mut input = Input::new(controls.clone(), Bindings::new());
    input.set_touch_layout(TouchLayout::new(MIDDLE * 2.0, controls.into_iter()));
    input
}

#[test]
fn each_press_goes_to_exactly_one_step_at_any_frame_rate() {
    for frames_a_second in [5, 24, 30, 61, 144, 1000] {
        let (mut input, mut pressed, mut steps, mut jumps) = (input(), 0, 0, 0);
        for frame in 1..=4 * frames_a_second {
            // For three seconds, a burst of three in each sixth of one.
            while pressed < 54 && pressed / 3 * frames_a_second <= frame * 6 {
                input.pulse(SPACE);
                pressed += 1;
            }
            while steps * frames_a_second < frame * 30 {
                jumps += u32::from(input.take_step().is_pressed(Control::JUMP));
                steps += 1;
            }
        }
        assert_eq!(jumps, 54, "at {frames_a_second} Hz");
    }
}

#[test]
fn a_held_key_is_pressed_once_and_a_flick_is_held_for_one_step() {
    let mut input = input();
    let next = |input: &mut Input| {
        let step = input.take_step();
        (step.is_pressed(Control::JUMP), step.is_held(Control::JUMP))
    };
    input.set(SPACE, 1.0);
    input.set(SPACE, 1.0);
    assert_eq!([next(&mut input), next(&mut input)], [(true, true), (false, true)]);
    input.release_all();
    input.pulse(SPACE);
    assert_eq!([next(&mut input), next(&mut input)], [(true, true), (false, false)]);
}

#[test]
fn mouse_stick_and_code_add_up_to_one_turn_that_is_taken_once() {
    let mut input = input();
    input.move_mouse(Vec2::new(60.0, 0.0));
    input.move_mouse(Vec2::new(40.0, -50.0));
    let inverted = Vec2::new(2.0, -2.0);
    assert!(input.take_look(0.5, inverted).abs_diff_eq(Vec2::new(-0.44, -0.22), 1e-6));
    assert_eq!(input.take_look(0.5, inverted), Vec2::ZERO);
    input.set(Source::Pad(Pad::RightStickLeft), 0.25);
    input.set_turn(1.0, 0.0);
    assert!(input.take_look(0.5, Vec2::ONE).abs_diff_eq(Vec2::new(0.3 + 0.5, 0.0), 1e-6));
}

#[test]
fn a_rebound_control_answers_to_its_new_source_only() {
    let mut input = input();
    input.listen(true);
    input.pulse(Source::Key(KeyCode::KeyV));
    assert!(!input.take(Control::VIEW));
    input.rebind(Control::JUMP, input.heard().unwrap());
    input.listen(false);
    input.pulse(SPACE);
    assert!(!input.take(Control::JUMP));
    input.pulse(Source::Key(KeyCode::KeyV));
    assert!(input.take(Control::JUMP) && !input.take(Control::VIEW));
    assert_eq!(input.hint(Control::JUMP), "V");
    assert!(input.sources(Control::JUMP).contains(&Source::Pad(Pad::South)));
}

#[test]
fn every_source_reads_back_from_its_name() {
    for source in Source::all() {
        assert_eq!(source.to_string().to_uppercase().parse(), Ok(source));
    }
    let names = [Source::Key(KeyCode::ShiftLeft), Source::Pad(Pad::LeftStickUp)].map(String::from);
    assert_eq!(names, ["shift-left", "pad-left-stick-up"]);
}

#[test]
fn a_tap_presses_a_still_hold_holds_a_drag_looks_and_a_cancelled_touch_is_dropped() {
    // Each is how far it moves, for how long, and how it ends; then what it comes to.
    for (moved, seconds, end, pokes, mines, looks) in [
        (3.0, 0.1, Ended, true, false, false),
        (0.0, 1.0, Ended, false, true, false),
        (80.0, 0.1, Ended, false, false, true),
        (80.0, 1.0, Ended, false, false, true),
        (3.0, 0.1, Cancelled, false, false, false),
    ] {
        let (mut input, place) = (input(), MIDDLE + Vec2::X * moved);
        input.touch(7, Started, MIDDLE, 0.0);
        input.touch(7, Moved, place, 0.05);
        input.age_touches(seconds);
        let is_mining = input.take_step().is_held(MINE);
        input.touch(7, end, place, seconds);
        let (step, look) = (input.take_step(), input.take_look(0.1, Vec2::ONE));
        assert_eq!((step.is_pressed(POKE), is_mining, look.x < 0.0), (pokes, mines, looks));
        assert!(!step.is_held(MINE));
    }
}

#[test]
fn the_on_screen_stick_and_buttons_feed_the_controls_that_keys_do() {
    let mut input = input();
    let layout = input.on_screen().0.clone();
    let (stick, (_, jump)) = (layout.stick.unwrap(), layout.buttons[0]);
    input.touch(1, Started, stick, 0.0);
    input.touch(1, Moved, stick - Vec2::Y * TouchLayout::STICK_RADIUS / 2.0, 0.1);
    input.touch(2, Started, jump, 0.1);
    input.age_touches(2.0);
    let step = input.take_step();
    assert_eq!((step.level(Control::FORWARD), step.is_pressed(Control::JUMP)), (0.5, true));
    assert!(!step.is_held(MINE) && input.take_look(0.1, Vec2::ONE) == Vec2::ZERO);
    input.touch(1, Cancelled, stick, 2.0);
    input.touch(2, Ended, jump, 2.0);
    assert_eq!(input.take_step(), StepInput::default());
}
