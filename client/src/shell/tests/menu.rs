use std::net::TcpListener;

use Key::{Enter, Tab};

use super::*;

#[test]
fn a_world_that_is_hosted_from_the_menu_carries_on_from_its_save_slot() {
    let mut bench = Bench::at_menu();
    let place = |bench: &mut Bench| bench.find("character").and_then(|it| it.pos()).unwrap();
    bench.run(5);
    // "Host a world"; then past the name, sharing, the slot and the world to "Start".
    bench.type_keys(&[Tab, Enter, Tab, Tab, Tab, Tab, Tab, Enter]);
    bench.until("it has arrived", |it| it.shell.has_arrived());
    bench.play().input.hold(Control::FORWARD, 1.0);
    bench.until("she has walked", |it| place(it).z < -2.0);

    bench.press(KeyCode::Escape);
    // Past "Resume" to "Leave this world".
    bench.type_keys(&[Tab, Tab, Enter]);
    assert!(!bench.shell.has_arrived() && bench.shell.host.is_none());
    assert_eq!(bench.shell.seat.home.slots(), ["Save 1"]);

    bench.shell.seat.input.hold(Control::FORWARD, 0.0);
    bench.type_keys(&[Tab, Enter, Tab, Tab, Tab, Enter]);
    bench.until("it has arrived again", |it| it.shell.has_arrived());
    assert!(place(&mut bench).z < -2.0);
}

#[test]
fn a_slot_is_named_plainly_and_only_once() {
    let bench = Bench::at_menu();
    let home = &bench.shell.seat.home;
    for name in ["", "..", "a/b", &"x".repeat(33)] {
        assert!(home.new_slot(name).unwrap_err().to_string().contains("1 to 32"), "{name}");
    }
    fs::create_dir_all(home.new_slot(" Zoë ").unwrap()).unwrap();
    assert!(home.new_slot("Zoë").unwrap_err().to_string().contains("already"));
}

#[test]
fn a_trip_that_fails_ends_in_the_menu_with_its_cause() {
    let mut bench = Bench::at_menu();
    let nobody = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let data = bench.folder.path().join("data");
    let save = |world: &str| {
        Some(Save { world: Some(world.into()), data: data.clone(), is_shared: false })
    };
    for (name, save, words) in [
        ("Ada", None, "check the address, and that world-server runs there"),
        ("Ada", save("blnak"), "did you mean \"blank\"?"),
        (&*"x".repeat(40), save("blank"), "32"),
    ] {
        bench.shell.go(Trip { login: ClientOptions::new(&nobody, name), save });
        bench.until("it has failed", |it| it.shell.menu.trouble.is_some());
        let trouble = bench.shell.menu.trouble.as_ref().unwrap();
        assert!(trouble.contains(words), "{trouble}");
        assert!(bench.shell.situation() == Situation::Title);
    }
}

#[test]
fn a_lost_connection_is_shown_while_it_is_tried_again_and_then_ends_in_the_menu() {
    let mut host = Bench::in_field("", &[]);
    let mut login = ClientOptions::new(host.shell.host.as_ref().unwrap().address().unwrap(), "Bo");
    login.reconnect_for = Duration::from_secs(3);
    let mut guest = Bench::at_menu();
    guest.shell.go(Trip { login, save: None });
    guest.until("he has arrived", |it| it.shell.has_arrived());

    host.shell.leave().unwrap();
    guest.until("he is told", |it| it.shell.overlay.has_readout("reconnecting"));
    guest.until("it gives up", |it| {
        assert!(!(it.shell.has_arrived() && it.has_notice("https://")));
        it.shell.menu.trouble.is_some()
    });
    assert!(
        guest.shell.menu.trouble.unwrap().starts_with("lost the connection to http://127.0.0.1")
    );
}

#[test]
fn a_control_is_rebound_in_the_settings_and_stays_so() {
    let mut bench = Bench::at_menu();
    bench.run(5);
    // "Settings", its third tab, and the first control there.
    bench.type_keys(&[Tab, Tab, Tab, Enter, Tab, Tab, Tab, Enter, Tab, Enter]);
    bench.press(KeyCode::KeyZ);
    bench.press(KeyCode::Escape);
    let again = Shell::new(App::new("Test"), bench.shell.seat.home.clone()).unwrap();
    assert_eq!(again.seat.input.hint(Control::FORWARD), "Z");
}

#[test]
fn the_settings_file_keeps_its_comments_and_its_graphics_unless_they_are_changed() {
    let mut bench = Bench::at_menu();
    let (path, text) = (bench.shell.seat.home.settings(), "# mine\nvolume = 0.8\n");
    fs::write(&path, text).unwrap();
    let phone = GraphicsSettings::phone();
    (bench.shell.seat.lent_graphics, bench.shell.seat.settings.graphics) = (Some(phone), phone);
    bench.run(5);
    bench.type_keys(&[Tab, Tab, Tab, Enter]);
    bench.press(KeyCode::Escape);
    assert_eq!(fs::read_to_string(&path).unwrap(), text);

    bench.shell.seat.settings.volume = 0.5;
    bench.type_keys(&[Tab, Tab, Tab, Enter]);
    bench.press(KeyCode::Escape);
    let saved = Settings::load(&path, &[]).unwrap();
    assert_eq!((saved.volume, saved.graphics), (0.5, GraphicsSettings::desktop()));
}
