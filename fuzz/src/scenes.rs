//! Small runs of the bundled worlds, from which seeds are taken and in which inputs are tried.

use std::sync::{Arc, LazyLock};

use demesne_domains::blocks::Arrival;
use demesne_domains::{
    Destination, EntityId, Input, NewEntity, Op, Rules, RulesBuilder, Vec3, World,
};
use demesne_server::folder::{self, Source};
use demesne_voxel::wire as voxel;

pub(crate) const WORLDS: u8 = 3;

static SCENES: LazyLock<[Scene; WORLDS as usize]> =
    LazyLock::new(|| ["demo", "shooter", "voxel"].map(Scene::load));

pub(crate) struct Scene {
    pub(crate) rules: Arc<Rules>,
    /// One entity of each of its first types.
    pub(crate) entities: Vec<NewEntity>,
}

pub(crate) fn kits() -> RulesBuilder {
    demesne_gameplay::with_rulesets(Rules::builder())
        .with_kit(demesne_level::Levels)
        .with_kit(demesne_shooter::Shooter::default())
        .with_kit(demesne_voxel::Voxel)
        .with_kit(demesne_script::Scripts)
}

impl Scene {
    pub(crate) fn of(number: u8) -> &'static Self {
        &SCENES[usize::from(number % WORLDS)]
    }

    fn load(name: &str) -> Self {
        let loaded = folder::load(&Source::parse(format!("bundled:{name}")).unwrap(), kits());
        let loaded = loaded.unwrap_or_else(|problems| panic!("{problems}"));
        let mut entities: Vec<NewEntity> = Vec::new();
        for entity in loaded.entities {
            if entities.len() < 24 && entities.iter().all(|it| it.type_name != entity.type_name) {
                entities.push(entity);
            }
        }
        Self { rules: loaded.rules, entities }
    }

    /// With a player in it.
    pub(crate) fn world(&self) -> (World, EntityId) {
        let mut world = World::new(self.rules.clone(), 1..10_000).unwrap();
        let root = world.root().id();
        world.apply(self.entities.iter().map(|it| Input::Admin(Op::create(root, it.clone()))));
        let take = Input::TakeCharacter { account: "ada".into(), name: "Ada".into() };
        let ada = world.apply([take]).outcomes.remove(0).unwrap().entity.unwrap().id();
        world.apply([Input::Join(ada)]);
        (world, ada)
    }
}

/// The inputs of a few ticks.
pub(crate) fn play(world: &World, ada: EntityId) -> Vec<Vec<Input>> {
    let (root, character) = (world.root().id(), world.entity(ada).unwrap());
    let pos = character.pos().unwrap();
    let act = |op| Input::Act { character: ada, number: None, op };
    let item = character.children().next().map_or(ada, |it| it.id());
    let mut down = Destination::from(pos + Vec3::X);
    down.parent = Some(root);
    let cell = demesne_voxel::cell_at(pos + Vec3::X);
    let column = demesne_voxel::column_of(cell);
    let place = voxel::intent::Kind::Place(voxel::Cell { x: cell.x, y: cell.y, z: cell.z });
    vec![
        vec![Input::Load(Arrival::of(column)), act(Op::talk(ada, "Hello"))],
        vec![Input::Steer { entity: ada, propel: Vec3::Z, yaw: Some(1.0) }],
        vec![act(Op::message(ada, place.into_message())), act(Op::wield(ada, "hand", Some(item)))],
        vec![act(Op::move_to(item, down)), Input::Admin(Op::set(ada, "notes", [1.5, 2.5]))],
        vec![Input::Admin(Op::delete(item)), act(Op::use_as(ada, "open"))],
    ]
}

/// Has a world do what a server would next, and holds it to opening again.
pub(crate) fn carry_on(mut world: World) {
    let ids = Input::Ids(1 << 62..(1 << 62) + 1000);
    let players = world.passports(None).into_iter().map(|it| Input::Join(it.id));
    world.apply([ids, Input::LeaveAll].into_iter().chain(players));
    for _ in 0..3 {
        world.step([]);
    }
    let mut save = demesne_domains::Save::default();
    for row in world.save().rows() {
        row.value.iter().for_each(|value| save.add_row(&row.key, value).unwrap());
    }
    World::open(world.rules().clone(), save).expect("what a world saves opens");
}
