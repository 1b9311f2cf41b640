use demesne_domains::{Harness, Input, Op, Rules, TypeDeclaration, Zones};
use demesne_gameplay::Post;

#[test]
fn chat_passes_over_a_zone_that_has_long_been_down() {
    let root = TypeDeclaration::new("world").with("rulesets", ["post"]);
    let mut home =
        Harness::new(Rules::builder().with_ruleset(Post).with_type(root).build().unwrap());
    let mut zones = Zones::new("home", ["home", "down", "up"]);
    zones.down.push("down".into());
    home.input(Input::Zones(zones.into())).unwrap();
    let ada = home.join("Ada").unwrap();
    for _ in 0..10 {
        home.step((0..1000).map(|_| Input::Admin(Op::talk(ada, "/all Hello"))));
    }
    let targets =
        |home: &Harness, after| Vec::from_iter(home.outbox(after).map(|it| it.unwrap().to));
    let last = home.letters_sent();
    assert_eq!(targets(&home, last - 2), [Some("down".into()), Some("up".into())]);
    home.input(Input::Forget(vec![last])).unwrap();

    home.act(ada, Op::talk(ada, "/all Still here")).unwrap();
    assert_eq!(targets(&home, last), [Some("up".into())]);
}
