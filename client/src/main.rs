//! The `world-client` binary. This is the one file that names the bundled kits.

use std::collections::HashMap;
use std::process::ExitCode;

use demesne_client::{
    App, Bridge, DialogBridge, LevelBridge, MechanismBridge, Play, ShooterBridge, ThingBridge,
    VoxelBridge,
};
use demesne_client_lib::{Entity, EntityId, Event, Value, Vec3};
use demesne_domains::Rules;
use demesne_render::{Color, Emitter};

fn main() -> ExitCode {
    App::new("Demesne")
        .with_hosting("demo", || {
            demesne_gameplay::with_rulesets(Rules::builder())
                .with_kit(demesne_level::Levels)
                .with_kit(demesne_shooter::Shooter::default())
                .with_kit(demesne_voxel::Voxel)
                .with_kit(demesne_script::Scripts)
        })
        .with_world_choices(["demo", "voxel", "shooter", "realms"])
        .with_bridge(LevelBridge::default)
        .with_bridge(|| ThingBridge::except_under(&["shooter", "voxel"]))
        .with_bridge(MechanismBridge::default)
        .with_bridge(ShooterBridge::default)
        .with_bridge(VoxelBridge::default)
        .with_bridge(DialogBridge::default)
        .with_bridge(Harvesting::default)
        .main()
}

/// The gameplay kit's bridge: chips fly from whatever has just been harvested.
#[derive(Default)]
struct Harvesting {
    /// The harvests that are gone from each thing in sight. They fall as it regrows.
    spent: HashMap<EntityId, i64>,
}

impl Bridge for Harvesting {
    fn applies_to(&self, rulesets: &[&str]) -> bool {
        rulesets.contains(&"harvest")
    }

    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        match event {
            Event::Appeared(entity) => _ = self.spent.insert(entity.id(), spent(entity)),
            Event::Disappeared(entity) => _ = self.spent.remove(&entity.id()),
            Event::Updated { id, .. } => {
                let Some(now) = play.client.replica().entity(*id).map(spent) else { return };
                let is_harvest = self.spent.insert(*id, now).is_some_and(|before| now > before);
                if let Some(at) = play.stage.place(*id).filter(|_| is_harvest) {
                    let place = at.position.with_y(at.position.y + 1.5);
                    play.stage.particles.emit(&chips(), place, 36);
                }
            }
            _ => {}
        }
    }
}

fn spent(entity: &Entity) -> i64 {
    let by_verb = entity.prop("harvested").and_then(Value::as_map).into_iter().flatten();
    by_verb.filter_map(|(_, count)| count.as_i64()).fold(0, i64::saturating_add)
}

fn chips() -> Emitter {
    let mut chips = Emitter::default();
    (chips.radius, chips.velocity, chips.spread) = (0.6, Vec3::Y * 1.5, 2.2);
    (chips.acceleration, chips.size) = (Vec3::NEG_Y * 9.8, [0.09, 0.05]);
    chips.color = [Color::hex(0xc9a36a); 2];
    chips
}
