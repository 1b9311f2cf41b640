use super::*;

#[test]
fn every_bundled_world_loads_without_a_warning() {
    for name in Source::bundled_names() {
        let builder = Rules::builder().with_ruleset(demesne_gameplay::Wander);
        let world = load(&Source::parse(name).unwrap(), builder).unwrap();
        assert!(world.warnings.is_empty(), "{}", world.warnings);
    }
}
