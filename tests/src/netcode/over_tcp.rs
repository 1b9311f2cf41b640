//! A `Client` in a plain loop, and the real server behind a lagging proxy.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use demesne_client_lib::{Action, Client, ClientOptions, Code, Error, Event, Steering, Vec3};
use serde_json::json;

use super::rig::heading;
use crate::support::{PATIENCE, Proxy, TestServer};

/// Runs the game loop until `done`.
fn play(
    client: &mut Client,
    steering: Steering,
    mut done: impl FnMut(&mut Client) -> bool,
) -> Result<(), Error> {
    let deadline = Instant::now() + PATIENCE;
    while !done(client) {
        assert!(Instant::now() < deadline, "it never came to that");
        std::thread::sleep(Duration::from_millis(8));
        client.update(|| steering)?;
    }
    Ok(())
}

fn settle(client: &mut Client) {
    let is_settled = |it: &mut Client| {
        let (replica, is_quiet) = (it.replica(), it.is_live() && it.stats().inputs_in_flight == 0);
        is_quiet
            && replica.first_view_pending() == 0
            && replica.mover().is_some_and(|it| it.grounded)
    };
    play(client, Steering::default(), is_settled).unwrap();
}

fn join(url: &str) -> Client {
    let mut client = Client::connect(ClientOptions::new(url, "Ada"));
    settle(&mut client);
    client
}

#[test]
fn walking_over_hills_and_around_statics_needs_no_correction_above_a_centimetre() {
    let server = TestServer::field(0, &[]);
    for at in 0..6 {
        let mound = json!({"type": "crater", "depth": 0.8, "disc": 4});
        server.make(
            format!("thing --pos {},0,1", at * 3),
            json!({"mode": "planted", "terrain-mod": mound}),
        );
        let (shape, bbox) =
            (["box", "ball", "cylinder"][at % 3], [-0.5, -0.5, -0.5, 0.5, 1.5, 0.5]);
        let place = format!("thing --pos {},0,{}", 2 + at * 2, at % 2);
        server.make(place, json!({"mode": "planted", "bbox": bbox, "shape": shape}));
    }
    let proxy = Proxy::to(&server.url);
    let mut client = join(&proxy.url);
    let (id, before) = (client.replica().character().unwrap().id(), client.stats().corrected_m);
    for way in [[0.95, 0.0, 0.3], [0.95, 0.0, -0.3], [0.95, 0.0, 0.3], [0.95, 0.0, -0.3]] {
        let until = client.replica().last_input() + 35;
        play(&mut client, heading(way), |it| it.replica().last_input() >= until).unwrap();
    }
    settle(&mut client);
    let (stats, pos) = (client.stats(), client.pose(id).unwrap().pos);
    assert!(pos.x > 8.0 && stats.corrected_m - before < 0.01, "{pos}, {stats:?}");
    assert!(stats.round_trip.unwrap() >= Duration::from_millis(120));
    client.leave();
    assert_eq!(server.run("status")["clients"], 0);
}

#[test]
fn a_client_comes_back_after_a_cut_and_a_crash_with_each_action_applied_once() {
    let mut server = TestServer::blank();
    let heap = server.make("thing --pos 1,0,0", json!({"amount": 100}));
    let proxy = Proxy::to(&server.url);
    let mut client = join(&proxy.url);
    let ada = client.replica().character().unwrap().id();
    let mut events = Vec::new();
    for round in 0..4 {
        for _ in 0..10 {
            client.act(Action::move_entity(heap, ada, None, Some(1))).unwrap();
            std::thread::sleep(Duration::from_millis(15));
        }
        if round % 2 == 1 {
            server.restart(&[]);
        }
        proxy.cut_and_lead_to(&server.url);
        let has_all_replies = |it: &mut Client| {
            events.extend(it.drain_events());
            let replies =
                events.iter().filter(|it| matches!(it, Event::Replied { outcome: Ok(_), .. }));
            replies.count() == 10 * (round + 1) && it.is_live()
        };
        play(&mut client, Steering::default(), has_all_replies).unwrap();
    }
    assert_eq!(events.iter().filter(|it| matches!(it, Event::StreamLost(_))).count(), 4);
    assert_eq!(server.run(format!("get {heap}"))["props"]["amount"], 60);
    assert_eq!(server.run("find --type character").as_array().unwrap().len(), 1);
    settle(&mut client);
    assert_eq!(Vec::from_iter(client.replica().children(ada).map(|it| it.amount())), [40]);

    // A second login takes the character over, for good, and sees the same.
    let second = join(&server.url);
    let ended = play(&mut client, Steering::default(), |_| false).unwrap_err();
    assert_eq!(ended.code(), Some(Code::Aborted));
    assert!(client.replica().entities().eq(second.replica().entities()));
    assert_eq!(second.pose(ada).unwrap().pos, Vec3::ZERO);
}

#[test]
fn a_client_that_was_cut_off_does_not_take_its_character_back_from_a_later_login() {
    let mut server = TestServer::blank();
    let (proxy, dead_end) = (Proxy::to(&server.url), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut first = join(&proxy.url);
    proxy.cut_and_lead_to(&dead_end.local_addr().unwrap().to_string());
    join(&server.url).leave();
    server.restart(&[]);
    proxy.cut_and_lead_to(&server.url);
    let ended = play(&mut first, Steering::default(), |_| false).unwrap_err();
    assert_eq!(ended.code(), Some(Code::Aborted));
}

#[test]
fn a_refused_login_is_not_tried_again() {
    let server = TestServer::blank();
    let mut client = Client::connect(ClientOptions::new(&server.url, "no/such/name"));
    let refusal = play(&mut client, Steering::default(), |_| false).unwrap_err();
    assert_eq!(refusal.code(), Some(Code::InvalidArgument));
}

#[test]
fn load_drives_bots_that_walk_and_leave() {
    let server = TestServer::blank();
    let report = server.run("load --bots 5 --seconds 2 --together");
    assert_eq!((&report["connected"], &report["dropped"]), (&json!(5), &json!(0)));
    for key in ["bytes_per_client_s", "frames_per_client_s", "walked_m_per_client_s"] {
        assert!(report[key].as_f64().unwrap() > 0.0, "{report}");
    }
    assert!(
        report["ack_ms"]["p99"].as_f64() >= report["ack_ms"]["p50"].as_f64().or(Some(f64::MAX))
    );
    assert_eq!(server.run("find --type character").as_array().unwrap().len(), 5);
}
