//! The fight's world, and what its players and its keeper do.

use std::f32::consts::TAU;

use anyhow::{Context, Result, anyhow};
use demesne_domains::{
    Entity, EntityId, Input, NewEntity, Op, Random, Rules, Settings, TypeDeclaration, Value, Vec3,
    World,
};
use demesne_gameplay::with_rulesets;
use demesne_level::{Levels, Scenery};
use demesne_physics::math::sin_cos;
use demesne_server::folder::{self, Source};
use demesne_shooter::wire::{Fire, Select, intent, select};
use demesne_shooter::{Arsenal, Roster, Shooter, eye};

use super::Options;
use crate::dungeon::{ROOM_M, dungeon};

const WEAPONS: [&str; 3] = ["pistol", "shotgun", "launcher"];
const MONSTERS: [&str; 5] = ["runner", "runner", "runner", "imp", "tank"];
const RULESETS: [&str; 7] =
    ["level", "mechanisms", "actors", "health", "scoring", "automap", "shooter"];
const TURN_TICKS: u64 = 120;
const LAG_TICKS: f64 = 9.0;

pub(super) struct Arena {
    pub(super) world: World,
    pub(super) players: Vec<EntityId>,
    /// A few more than are to be awake, since one that is replaced is not for two ticks.
    monsters: usize,
    side: u32,
    random: Random,
}

impl Arena {
    pub(super) fn new(options: Options) -> Result<Self> {
        let (mut random, count) = (Random::new(options.seed), options.monsters as usize);
        let side = (f64::from(options.players + options.monsters) / 6.0).sqrt().ceil() as u32;
        let mut level = dungeon(side, &mut random);
        // The server needs only the bake's visibility.
        (level.bake.texel_size, level.bake.samples, level.bake.bounces) = (2.0, 8, 0);
        let scenery = Scenery::new(level).map_err(|all| anyhow!("{}", all[0]))?;
        let bake = scenery.bake(|_| {});

        let mut settings = Settings::default();
        settings.tick_rate = 60;
        let rules = with_rulesets(Rules::builder()).with_settings(settings);
        let rules =
            Shooter::default().install(rules, roster()?).map_err(|it| anyhow!("{}", it[0]))?;
        let (rules, seeds) = Levels::install(rules, scenery.with_bake(bake));
        let rules = rules.with_type(TypeDeclaration::new("world").with("rulesets", RULESETS));
        let mut world = World::new(rules.build().map_err(|it| anyhow!("{}", it[0]))?, 1..1 << 40)?;
        let root = world.root().id();
        apply(&mut world, seeds.into_iter().map(|it| Input::Admin(Op::create(root, it))))?;

        let monsters = count + count / 100 + 1;
        let mut arena = Self { world, players: Vec::new(), monsters, side, random };
        (0..options.players as usize).try_for_each(|number| arena.join(number))?;
        Ok(arena)
    }

    fn join(&mut self, number: usize) -> Result<()> {
        let (account, name) = (format!("p{number}"), format!("p{number}"));
        apply(&mut self.world, [Input::TakeCharacter { account, name }])?;
        let newest = self.world.root().children().filter(|it| it.is_player()).map(Entity::id).max();
        let id = newest.context("no character was made")?;
        let choice = Some(select::Choice::Weapon(WEAPONS[number % 3].to_owned()));
        let (place, select) = (self.place(), act(id, intent::Kind::Select(Select { choice })));
        apply(&mut self.world, [Input::Join(id), Input::Admin(Op::move_to(id, place)), select])?;
        self.players.push(id);
        Ok(())
    }

    /// In the lane of some room that its ramp and its pillar leave clear.
    fn place(&mut self) -> Vec3 {
        let [x, z] = [(); 2].map(|()| self.random.below(self.side.into()) as f32 * ROOM_M as f32);
        Vec3::new(x + self.random.between(1.0, 8.5), 0.0, z + self.random.between(4.0, 6.0))
    }

    fn monsters(&self) -> impl Iterator<Item = (Entity<'_>, &str)> {
        let all = self.world.having("monster");
        all.filter_map(|it| Some((it, it.prop("state").and_then(Value::as_str)?)))
    }

    pub(super) fn awake(&self) -> usize {
        self.monsters().filter(|it| !matches!(it.1, "idle" | "dead")).count()
    }

    /// Those of the next tick.
    pub(super) fn inputs(&mut self) -> Vec<Input> {
        let (mut inputs, root) = (Vec::new(), self.world.root().id());
        for (monster, state) in self.monsters() {
            let players = self.players.iter().filter_map(|&it| self.world.entity(it).ok());
            match (state, || nearest(monster, players)) {
                ("dead", _) => inputs.push(Input::Admin(Op::delete(monster.id()))),
                ("idle", prey) => inputs.extend(prey().map(|prey| {
                    let scratch = Op::hit(monster.id(), Value::map([("damage", 0.01.into())]));
                    Input::Admin(scratch.by(prey.id()))
                })),
                _ => {}
            }
        }
        for _ in self.monsters().filter(|it| it.1 != "dead").count()..self.monsters {
            let kind = MONSTERS[self.random.below(MONSTERS.len() as u64) as usize];
            inputs.push(Input::Admin(Op::create(root, NewEntity::of(kind).at(self.place()))));
        }
        for &entity in &self.players {
            if (self.world.tick() + entity.0 * 7).is_multiple_of(TURN_TICKS) {
                let yaw = self.random.between(0.0, TAU);
                let (sin, cos) = sin_cos(yaw);
                inputs.push(Input::Steer {
                    entity,
                    propel: Vec3::new(-sin, 0.0, -cos),
                    yaw: Some(yaw),
                });
            }
            inputs.extend(self.shot(entity));
        }
        inputs
    }

    fn shot(&self, id: EntityId) -> Option<Input> {
        let (player, tick) = (self.world.entity(id).ok()?, self.world.tick());
        Arsenal::of(player).filter(|it| it.ready_at() <= tick as f64)?;
        let seen = self.monsters().filter(|it| it.1 != "dead" && player.sees(it.0)).map(|it| it.0);
        let (target, then) = (nearest(player, seen)?, (tick as f64 - LAG_TICKS).max(0.0));
        let feet = target.pose_at(then).map(|it| it.0).or(target.pos())?;
        let direction = Some((feet + Vec3::Y - eye(player)?).into());
        let fire = intent::Kind::Fire(Fire { number: tick, direction, ..Fire::default() });
        let mut op = Op::message(id, fire.into_message());
        op.seen_tick = Some(then);
        Some(Input::Act { character: id, number: None, op })
    }
}

/// The bundled world's, with players that last.
fn roster() -> Result<Roster> {
    let kits = with_rulesets(Rules::builder()).with_kit(Levels).with_kit(Shooter::default());
    let world =
        folder::load(&Source::parse("bundled:shooter")?, kits).map_err(|it| anyhow!("{it:?}"))?;
    let mut roster = Shooter::roster(&world.rules).context("it has no roster")?.clone();
    roster.ammo.values_mut().for_each(|most| *most = 10_000);
    (roster.player.health, roster.player.ammo) = (1e6, roster.ammo.clone());
    roster.player.weapons = WEAPONS.map(String::from).into();
    // Nobody would take them, and they would pile up.
    roster.monsters.values_mut().for_each(|it| it.drop = None);
    Ok(roster)
}

fn nearest<'w>(to: Entity<'_>, others: impl Iterator<Item = Entity<'w>>) -> Option<Entity<'w>> {
    let from = to.pos()?;
    others.min_by_key(|it| it.pos().map_or(u32::MAX, |pos| pos.distance(from).to_bits()))
}

fn act(character: EntityId, intent: intent::Kind) -> Input {
    Input::Act { character, number: None, op: Op::message(character, intent.into_message()) }
}

fn apply(world: &mut World, inputs: impl IntoIterator<Item = Input>) -> Result<()> {
    Ok(world.step(inputs).outcomes.into_iter().try_for_each(|it| it.map(drop))?)
}
