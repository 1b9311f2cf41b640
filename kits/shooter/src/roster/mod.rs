//! What a game declares: its weapons, monsters and pickups, as values.

mod check;
mod read;
mod types;

use std::collections::BTreeMap;

pub(crate) use check::find;

/// All that a game declares. `docs/shooter.md` explains each field, and names are in lower case.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Roster {
    /// The rules of a round.
    pub game: Game,
    /// What a player starts with.
    pub player: Loadout,
    /// Where a ray does more damage, and where less.
    pub zones: HitZones,
    /// The most of each kind of ammo that one can carry.
    pub ammo: BTreeMap<String, u32>,
    /// Each is also a type, which can be carried or lie in a level.
    pub weapons: BTreeMap<String, Weapon>,
    /// The bestiary. Each is also a type.
    pub monsters: BTreeMap<String, Monster>,
    /// Each is also a type.
    pub pickups: BTreeMap<String, Pickup>,
}

/// Who fights whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Players against monsters, until one takes an exit.
    Coop,
    /// Each against all.
    Deathmatch,
}

/// The rules of a round.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Game {
    /// Who fights whom.
    pub mode: Mode,
    /// Whether players hurt each other in co-operative play.
    pub friendly_fire: bool,
    /// Seconds from a player's death to its return.
    pub respawn: f32,
    /// How many bots play.
    pub bots: u32,
    /// The kills that win a deathmatch, or 0 for no limit.
    pub kill_limit: u32,
    /// Seconds from the end of a round to the next.
    pub intermission: f32,
    /// Multiplies melee damage under the power `berserk`.
    pub berserk: f32,
    /// Whether blasts cut breakable walls.
    pub breaches: bool,
}

impl Default for Game {
    fn default() -> Self {
        Self {
            mode: Mode::Coop,
            friendly_fire: false,
            respawn: 3.0,
            bots: 0,
            kill_limit: 0,
            intermission: 10.0,
            berserk: 4.0,
            breaches: true,
        }
    }
}

/// What a player starts each life with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loadout {
    /// Its health, and the most that it can have.
    pub health: f32,
    /// The most armour that it can have.
    pub max_armour: f32,
    /// The share of each hit that armour takes.
    pub armour_share: f32,
    /// It wields the last.
    pub weapons: Vec<String>,
    /// By kind.
    pub ammo: BTreeMap<String, u32>,
}

impl Default for Loadout {
    fn default() -> Self {
        Self {
            health: 100.0,
            max_armour: 100.0,
            armour_share: 1.0,
            weapons: Vec::new(),
            ammo: BTreeMap::new(),
        }
    }
}

/// The hit zones of every walker.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitZones {
    /// Multiplies damage to the head.
    pub head: f32,
    /// The share of its height at which the head begins.
    pub head_above: f32,
    /// Multiplies damage to the legs.
    pub legs: f32,
    /// The share of its height at which the legs end.
    pub legs_below: f32,
}

impl Default for HitZones {
    fn default() -> Self {
        Self { head: 2.0, head_above: 0.82, legs: 0.75, legs_below: 0.35 }
    }
}

impl HitZones {
    /// The name and the multiplier of the zone at this share of a body's height.
    pub fn at(&self, share: f32) -> (&'static str, f32) {
        match share {
            _ if share >= self.head_above => ("head", self.head),
            _ if share < self.legs_below => ("legs", self.legs),
            _ => ("body", 1.0),
        }
    }
}

/// How a weapon delivers its damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Behaviour {
    /// By rays, at once.
    Hitscan,
    /// By a short, wide ray.
    Melee,
    /// By something that flies.
    Projectile,
}

const BEHAVIOURS: [(&str, Behaviour); 3] = [
    ("hitscan", Behaviour::Hitscan),
    ("melee", Behaviour::Melee),
    ("projectile", Behaviour::Projectile),
];

/// A weapon, of a player or of a monster.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weapon {
    /// How it delivers its damage.
    pub behaviour: Behaviour,
    /// The number key that selects it. An empty weapon falls back to one in a higher slot first.
    pub slot: u32,
    /// The kind of ammo that it uses, if any.
    pub ammo: Option<String>,
    /// How much one shot uses.
    pub ammo_per_shot: u32,
    /// How much comes with it when it is picked up.
    pub ammo_given: u32,
    /// Of each ray, or of a projectile's direct hit.
    pub damage: f32,
    /// Shots a second.
    pub rate: f32,
    /// Whether holding the trigger fires it.
    pub automatic: bool,
    /// Rays, or projectiles, in a shot.
    pub rays: u32,
    /// The furthest that each strays from the aim, in radians.
    pub spread: f32,
    /// In metres.
    pub range: f32,
    /// Damage starts to fall here. By default it does not fall.
    pub falloff_start: Option<f32>,
    /// And has fallen to `min_fraction` here; by default, at its range.
    pub falloff_end: Option<f32>,
    /// The share of its damage that is left beyond that.
    pub min_fraction: f32,
    /// The speed that a whole shot, or the middle of a blast, gives what it hits, in m/s.
    pub knockback: f32,
    /// The type of its projectiles. By default, its own name and `-shot`.
    pub projectile: Option<String>,
    /// Their speed, in m/s.
    pub speed: f32,
    /// Their fall, in m/s².
    pub gravity: f32,
    /// The damage at the middle of their blast.
    pub blast_damage: f32,
    /// Where that has fallen to nothing.
    pub blast_radius: f32,
    /// The radius of the hole that a blast cuts. By default, 0.4 of `blast_radius`.
    pub breach_radius: Option<f32>,
}

impl Weapon {
    /// A weapon of one ray, that needs no ammo. Its range is 2 m for melee, and otherwise 100 m.
    pub fn new(behaviour: Behaviour, damage: f32, rate: f32) -> Self {
        Self {
            behaviour,
            slot: 1,
            ammo: None,
            ammo_per_shot: 1,
            ammo_given: 10,
            damage,
            rate,
            automatic: false,
            rays: 1,
            spread: 0.0,
            range: if behaviour == Behaviour::Melee { 2.0 } else { 100.0 },
            falloff_start: None,
            falloff_end: None,
            min_fraction: 0.0,
            knockback: 0.0,
            projectile: None,
            speed: 25.0,
            gravity: 0.0,
            blast_damage: 0.0,
            blast_radius: 0.0,
            breach_radius: None,
        }
    }

    /// What one ray does at this distance.
    pub fn damage_at(&self, distance: f32) -> f32 {
        let (start, end) = match (self.falloff_start, self.falloff_end) {
            _ if distance > self.range => return 0.0,
            (None, None) => return self.damage,
            (start, end) => (start.unwrap_or(0.0), end.unwrap_or(self.range)),
        };
        let fallen =
            if distance <= start { 0.0 } else { ((distance - start) / (end - start)).min(1.0) };
        self.damage * (1.0 - fallen * (1.0 - self.min_fraction))
    }

    /// The share of its blast that is left this far from the middle.
    pub(crate) fn blast_share(&self, distance: f32) -> f32 {
        if distance < self.blast_radius { 1.0 - distance / self.blast_radius } else { 0.0 }
    }

    pub(crate) fn projectile_type(&self, name: &str) -> String {
        self.projectile.clone().unwrap_or_else(|| format!("{name}-shot"))
    }
}

/// A kind of monster.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Monster {
    /// Its health.
    pub health: f32,
    /// In m/s.
    pub speed: f32,
    /// Its upward speed as it jumps. With 0 it does not.
    pub jump: f32,
    /// In metres.
    pub radius: f32,
    /// In metres.
    pub height: f32,
    /// How far it sees, all round.
    pub sight: f32,
    /// The name of its weapon, which needs no ammo in its hands.
    pub attack: String,
    /// Seconds from seeing a player to the chase, before difficulty.
    pub alert_time: f32,
    /// Seconds for which pain stops it.
    pub hurt_time: f32,
    /// The chance that a wound causes pain.
    pub pain_chance: f32,
    /// Seconds from one pain until it can feel the next.
    pub pain_cooldown: f32,
    /// Seconds for which it chases a player that it does not see.
    pub memory: f32,
    /// The points for killing it.
    pub bounty: f32,
    /// The pickup or weapon that it leaves.
    pub drop: Option<String>,
}

impl Monster {
    /// A monster the size of a person, that walks at 3 m/s.
    pub fn new(health: f32, attack: impl Into<String>) -> Self {
        Self {
            health,
            speed: 3.0,
            jump: 0.0,
            radius: 0.35,
            height: 1.8,
            sight: 24.0,
            attack: attack.into(),
            alert_time: 0.4,
            hurt_time: 0.3,
            pain_chance: 0.5,
            pain_cooldown: 0.6,
            memory: 8.0,
            bounty: 100.0,
            drop: None,
        }
    }
}

/// Something that lies in a level and gives a [`Gift`](crate::Gift) to who walks over it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pickup {
    /// The name of the gift.
    pub gift: String,
    /// Which ammo, key, power or weapon.
    pub of: Option<String>,
    /// By default, the gift's own.
    pub amount: Option<f32>,
    /// What the HUD announces, in place of the gift's own words.
    pub message: Option<String>,
    /// Seconds until it is back; if negative, never. By default 20 in a deathmatch, and otherwise
    /// never, but for keys and weapons, which are back for the next player after 10.
    pub respawn: Option<f32>,
}

impl Pickup {
    /// The default amount of this gift.
    pub fn new(gift: impl Into<String>) -> Self {
        Self { gift: gift.into(), of: None, amount: None, message: None, respawn: None }
    }
}
