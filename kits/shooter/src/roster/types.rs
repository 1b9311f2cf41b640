//! The entity types that a roster declares.

use demesne_domains::{TypeDeclaration, Value};

use super::{BEHAVIOURS, Behaviour, Mode, Monster, Pickup, Roster, Weapon};
use crate::names::*;

/// Types that exist already, in a world with a shooter.
pub(super) const RESERVED: [&str; 19] = [
    "thing",
    "world",
    "character",
    "container",
    "water",
    "spawn-point",
    "door",
    "lift",
    "button",
    "trigger",
    "exit",
    "start",
    BOT,
    MONSTER,
    WEAPON,
    PICKUP,
    SHOT,
    VITALS_TYPE,
    KEY_TYPE,
];
/// Small things are seen from further than their size alone would let them be.
const SEEN_M: f32 = 150.0;

impl Roster {
    pub(crate) fn types(&self) -> Vec<TypeDeclaration> {
        let counted =
            |event: &str, of: &str| Value::map([("event", event.into()), ("of", of.into())]);
        let statistics = Value::map([
            ("kills", counted("died", MONSTER)),
            ("deaths", counted("died", "character")),
            ("shots", FIRED.into()),
            ("hits", STRUCK.into()),
            ("pickups", PICKED_UP.into()),
        ]);
        let scoring = Value::map([("combo", Value::map([("window", 3.into())]))]);
        let bounty = if self.game.mode == Mode::Deathmatch { 100 } else { 0 };
        let loose = |name| TypeDeclaration::new(name).with("mode", "fixed").with("portable", false);
        let mut types = vec![
            TypeDeclaration::new("world").with("statistics", statistics).with("scoring", scoring),
            TypeDeclaration::new("character").with("bounty", bounty).with("vis-dist", SEEN_M),
            TypeDeclaration::new(BOT)
                .extending("character")
                .with(BOT, true)
                .with("perceptive", false),
            loose(VITALS_TYPE)
                .with("health", self.player.health)
                .with("max-health", self.player.health)
                .with("armour", 0)
                .with("max-armour", self.player.max_armour)
                .with("armour-share", self.player.armour_share),
            loose(KEY_TYPE),
            loose(PICKUP)
                .with("solid", false)
                .with("bbox", [-0.3, 0.0, -0.3, 0.3, 0.5, 0.3])
                .with("vis-dist", SEEN_M / 2.0),
            TypeDeclaration::new(WEAPON).extending(PICKUP),
            TypeDeclaration::new(MONSTER).with(STATE, "idle").with("vis-dist", SEEN_M),
            loose(SHOT).with("mode", "projectile").with("solid", false).with("vis-dist", SEEN_M),
        ];
        for (name, weapon) in &self.weapons {
            let gift = Pickup { of: Some(name.clone()), ..Pickup::new(WEAPON) };
            let declared = TypeDeclaration::new(name).extending(WEAPON).with(GIFT, gift.to_value());
            types.push(declared.with(WEAPON, weapon.for_clients(name)));
            if weapon.behaviour == Behaviour::Projectile {
                types.push(TypeDeclaration::new(weapon.projectile_type(name)).extending(SHOT));
            }
        }
        types.extend(self.monsters.iter().map(|(name, it)| it.declare(name)));
        let pickup = |(name, it): (&String, &Pickup)| {
            TypeDeclaration::new(name).extending(PICKUP).with(GIFT, it.to_value())
        };
        types.extend(self.pickups.iter().map(pickup));
        types
    }

    /// The same names with harmless numbers, so that what names them is not wrong too.
    pub(crate) fn stand_in_types(&self) -> Vec<TypeDeclaration> {
        let shots = self.weapons.iter().map(|(name, it)| it.projectile_type(name));
        let names =
            self.weapons.keys().chain(self.monsters.keys()).chain(self.pickups.keys()).cloned();
        let names = names.chain(shots).filter(|it| !it.is_empty());
        Self::default().types().into_iter().chain(names.map(TypeDeclaration::new)).collect()
    }
}

impl Weapon {
    /// What a client needs in order to predict and draw its shots.
    fn for_clients(&self, name: &str) -> Value {
        let behaviour = BEHAVIOURS.iter().find(|it| it.1 == self.behaviour).map_or("", |it| it.0);
        let entries = [
            ("name", name.into()),
            ("behaviour", behaviour.into()),
            ("slot", i64::from(self.slot).into()),
            ("ammo-per-shot", i64::from(self.ammo_per_shot).into()),
            ("rate", self.rate.into()),
            ("automatic", self.automatic.into()),
            ("rays", i64::from(self.rays).into()),
            ("spread", self.spread.into()),
            ("range", self.range.into()),
        ];
        Value::map(entries.into_iter().chain(self.ammo.as_deref().map(|it| (AMMO, it.into()))))
    }
}

impl Monster {
    fn declare(&self, name: &str) -> TypeDeclaration {
        let Self { radius, height, .. } = *self;
        TypeDeclaration::new(name)
            .extending(MONSTER)
            .with(MONSTER, name)
            .with("bbox", [-radius, 0.0, -radius, radius, height, radius])
            .with("health", self.health)
            .with("speed-ground", self.speed)
            .with("speed-jump", self.jump)
            .with("bounty", self.bounty)
    }
}

impl Pickup {
    fn to_value(&self) -> Value {
        let entries = [
            ("kind", Some(self.gift.as_str().into())),
            ("of", self.of.as_deref().map(Value::from)),
            ("amount", self.amount.map(Value::from)),
            ("message", self.message.as_deref().map(Value::from)),
            ("respawn", self.respawn.map(Value::from)),
        ];
        Value::map(entries.into_iter().filter_map(|(key, value)| Some((key, value?))))
    }
}
