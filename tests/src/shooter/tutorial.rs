//! Carries out docs/shooter-tutorial.md.

use demesne_client_lib::Steering;

use super::Fighter;
use crate::support::{TestServer, follow_tutorial};

/// Takes the nail gun, kills the warden, and leaves with the key that it drops.
fn play(server: &TestServer) {
    let mut ada = Fighter::join(&server.url, "Ada");
    ada.until("she has the gun", |it| {
        it.head_for([0.0, 4.0]) && it.carried().any(|it| it.is_a("nail-gun"))
    });
    ada.wield("nail-gun");
    let key = |it: &Fighter| it.client.replica().entities().find(|it| it.is_a("red-key"))?.pos();
    ada.until("the warden has dropped its key", |it| {
        it.steering = Steering::default();
        it.target().map(|target| it.fire_at(target));
        key(it).is_some()
    });
    let key = key(&ada).unwrap();
    for place in [[key.x, key.z], [0.0, -6.0]] {
        ada.until("she is there", |it| it.head_for(place));
    }
    ada.until("she is out", |it| {
        it.head_for([0.0, -11.0]);
        it.result().is_some()
    });
    assert_eq!(ada.result().unwrap().statistics["kills"], 1);
}

#[test]
fn every_step_of_the_tutorial_does_what_the_page_says() {
    assert_eq!(
        follow_tutorial(include_str!("../../../docs/shooter-tutorial.md"), |server, _| play(
            server
        )),
        1
    );
}
