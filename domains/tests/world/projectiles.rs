//! Projectiles.

use demesne_domains::*;

use crate::support::*;

fn arrow(velocity: [f32; 3]) -> NewEntity {
    new("thing").with("mode", "projectile").with("velocity", velocity).at([0.0, 1.0, 0.0])
}

/// Who was hit by whom, and where.
fn take_hits(world: &mut Harness) -> Vec<(EntityId, EntityId, Vec3)> {
    let hits = world.take_events().into_iter().filter_map(|event| match event {
        Event::Hit { by, target, data, .. } => Some((target, by?, data.get("pos")?.as_vec3()?)),
        _ => None,
    });
    hits.collect()
}

#[test]
fn the_fastest_projectile_hits_the_thinnest_wall_and_both_are_told() {
    let mut world = world();
    let wall = new("thing").with("bbox", [0.0, 0.0, -5.0, 0.001, 5.0, 5.0]).with("mode", "fixed");
    world.add(wall.clone().with("solid", false).at([20.0, 0.0, 0.0]));
    let wall = world.add(wall.at([50.0, 0.0, 0.0]));
    let archer = world.add(new("character"));
    let id = world.add(arrow([1000.0, 0.0, 0.0]).with("gravity", 0).with("launched-by", archer));
    world.run(10);
    let hits = take_hits(&mut world);
    assert_eq!(hits.iter().map(|hit| (hit.0, hit.1)).collect::<Vec<_>>(), [(wall, id), (id, wall)]);
    assert_close(hits[0].2, [50.0, 1.0, 0.0]);
    assert_close(world.pos(id), [50.0, 1.0, 0.0]);
    assert_eq!(
        (world.get(id).prop("mode"), world.get(id).velocity()),
        (Some(&"free".into()), Vec3::ZERO)
    );
}

#[test]
fn a_projectile_flies_its_arc_across_a_crash_and_lands_where_ballistics_says() {
    let mut world = world();
    let id = world.add(arrow([10.0, 9.81, 0.0]).at(Vec3::ZERO));
    world.run(40);
    world.crash();
    world.run(60);
    let [(target, by, pos)] = take_hits(&mut world)[..] else { panic!("one hit") };
    assert_eq!((target, by), (id, world.root_id()));
    assert!(pos.abs_diff_eq(Vec3::X * 20.0, 0.02), "{pos}");
}

#[test]
fn a_projectile_hits_a_walker_and_stops_at_the_edge_of_the_world() {
    let mut world = Harness::new(ground_at(0.0));
    let walker = world.add(new("character").at([30.0, 0.0, 0.0]));
    let [hit, miss] = [200.0, -200.0].map(|x| world.add(arrow([x, 0.0, 0.0]).with("gravity", 0)));
    world.run(30);
    let hits = take_hits(&mut world);
    assert_eq!(hits.iter().map(|hit| hit.0).collect::<Vec<_>>(), [walker, hit, miss]);
    assert_near(world.pos(miss).x, -100.0, 1e-3);
}

#[test]
fn a_ruleset_may_delete_either_party_as_it_is_hit() {
    let on_op = |context: &mut Context<'_>, op: &mut Op| match op.verb {
        Verb::Hit(_) => context.apply(Op::delete(op.to)).map(|_| Flow::Handled),
        _ => Ok(Flow::Continue),
    };
    let mut world = Script { on_op, ..Script::default() }.world();
    world.add(new("cube").at([5.0, 1.0, 0.0]));
    world.add(arrow([30.0, 0.0, 0.0]));
    let eye = world.add(new("eye"));
    world.run(10);
    assert_eq!((world.entity_count(), world.take_sights(eye)), (2, vec!["hit".into(); 2]));
}
