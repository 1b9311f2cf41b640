//! What the character carries, with the shots and the choice that the server has yet to answer.

use std::collections::BTreeMap;

use demesne_client_lib::{Entity, EntityId, Replica, Value};

use super::models::Gun;

/// A guess that the server has not borne out by then is dropped.
const PATIENCE_S: f64 = 1.5;
/// A press this long before the weapon has cooled still fires it.
const EARLY_S: f64 = 0.15;
/// A held trigger keeps its rhythm over frames as long as this.
const LATE_S: f64 = 0.05;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Weapon {
    pub(super) id: EntityId,
    pub(super) name: String,
    pub(super) gun: Gun,
    pub(super) slot: u32,
    /// Its kind, and how much a shot takes.
    pub(super) ammo: Option<(String, i64)>,
    pub(super) period_s: f64,
    pub(super) is_automatic: bool,
    pub(super) rays: u64,
    pub(super) spread: f32,
    pub(super) range: f32,
}

#[derive(Default)]
pub(super) struct Arsenal {
    /// In order of slot.
    pub(super) weapons: Vec<Weapon>,
    /// As the server last said.
    ammo: BTreeMap<String, i64>,
    wielded: Option<EntityId>,
    /// With when it was chosen.
    chosen: Option<(EntityId, f64)>,
    unanswered: Vec<Unanswered>,
    last_number: u64,
    ready_at: f64,
    pressed_at: Option<f64>,
}

struct Unanswered {
    number: u64,
    cost: Option<(String, i64)>,
    fired_at: f64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Pull {
    Nothing,
    Dry,
    Fired { number: u64, is_held: bool },
}

impl Weapon {
    pub(super) fn of(entity: &Entity) -> Option<Self> {
        let table = entity.prop("weapon")?.as_map()?;
        let text = |key: &str| table.get(key).and_then(Value::as_str);
        let number = |key: &str, usual| table.get(key).and_then(Value::as_f64).unwrap_or(usual);
        let is_automatic = table.get("automatic").and_then(Value::as_bool) == Some(true);
        let rays = (number("rays", 1.0) as u64).clamp(1, 64);
        Some(Self {
            id: entity.id(),
            name: text("name")?.to_owned(),
            gun: match text("behaviour") {
                Some("melee") => Gun::Fists,
                Some("projectile") => Gun::Launcher,
                _ if rays > 1 => Gun::Shotgun,
                _ if is_automatic && number("rate", 1.0) > 5.0 => Gun::Rifle,
                _ => Gun::Pistol,
            },
            slot: number("slot", 0.0) as u32,
            ammo: text("ammo").map(|kind| (kind.to_owned(), number("ammo-per-shot", 1.0) as i64)),
            period_s: (1.0 / number("rate", 1.0)).clamp(1e-3, 3600.0),
            is_automatic,
            rays,
            spread: number("spread", 0.0) as f32,
            range: number("range", 100.0).min(1000.0) as f32,
        })
    }
}

/// The child of the character that holds its health and ammo.
pub(super) fn vitals(replica: &Replica) -> Option<&Entity> {
    replica.entity(EntityId(replica.character()?.prop("_vitals")?.as_entity()?))
}

impl Arsenal {
    pub(super) fn follow(&mut self, replica: &Replica, now: f64) {
        let Some((character, vitals)) = replica.character().zip(vitals(replica)) else { return };
        self.weapons = replica.children(character.id()).filter_map(Weapon::of).collect();
        self.weapons.sort_by_key(|weapon| (weapon.slot, weapon.id));
        let counts = vitals.prop("ammo").and_then(Value::as_map).into_iter().flatten();
        self.ammo =
            counts.map(|(kind, it)| (kind.clone(), it.as_f64().unwrap_or(0.0) as i64)).collect();
        self.wielded = character.wielded();
        self.chosen.take_if(|&mut (id, at)| Some(id) == self.wielded || now - at > PATIENCE_S);
        self.answered(vitals.prop("last-shot").and_then(Value::as_i64).unwrap_or(0) as u64, now);
    }

    pub(super) fn wielded(&self) -> Option<&Weapon> {
        let id = self.chosen.map(|it| it.0).or(self.wielded)?;
        self.weapons.iter().find(|weapon| weapon.id == id)
    }

    /// `None` if it needs none.
    pub(super) fn ammo(&self, weapon: &Weapon) -> Option<i64> {
        let kind = &weapon.ammo.as_ref()?.0;
        let spent =
            self.unanswered.iter().filter_map(|it| it.cost.as_ref()).filter(|it| it.0 == *kind);
        let known = self.ammo.get(kind).copied().unwrap_or(0);
        Some(spent.fold(known, |left, it| left.saturating_sub(it.1)).max(0))
    }

    pub(super) fn can_fire(&self, weapon: &Weapon) -> bool {
        self.ammo(weapon).zip(weapon.ammo.as_ref()).is_none_or(|(left, cost)| left >= cost.1)
    }

    /// Wields the next accepted weapon that can fire, forwards or back, and returns its name.
    pub(super) fn choose(
        &mut self,
        is_forward: bool,
        accept: impl Fn(&Weapon) -> bool,
        now: f64,
    ) -> Option<String> {
        let (count, wielded) = (self.weapons.len(), self.wielded());
        let at = self.weapons.iter().position(|it| Some(it) == wielded).unwrap_or(0);
        let turns = (1..=count).map(|step| if is_forward { at + step } else { at + count - step });
        let mut others =
            turns.map(|at| &self.weapons[at % count]).filter(|&it| Some(it) != wielded);
        let (id, name) =
            others.find(|it| accept(it) && self.can_fire(it)).map(|it| (it.id, it.name.clone()))?;
        self.chosen = Some((id, now));
        Some(name)
    }

    pub(super) fn pull(&mut self, is_pressed: bool, is_down: bool, now: f64) -> Pull {
        self.pressed_at =
            is_pressed.then_some(now).or(self.pressed_at.filter(|at| now - at < EARLY_S));
        let Some(weapon) = self.wielded().filter(|_| now >= self.ready_at).cloned() else {
            return Pull::Nothing;
        };
        let is_held = self.pressed_at.take().is_none();
        if is_held && !(is_down && weapon.is_automatic) {
            return Pull::Nothing;
        }
        if !self.can_fire(&weapon) {
            return if is_held { Pull::Nothing } else { Pull::Dry };
        }
        let is_in_rhythm = now - self.ready_at < LATE_S;
        self.ready_at = if is_in_rhythm { self.ready_at } else { now } + weapon.period_s;
        self.last_number = self.last_number.wrapping_add(1);
        self.unanswered.push(Unanswered {
            number: self.last_number,
            cost: weapon.ammo,
            fired_at: now,
        });
        Pull::Fired { number: self.last_number, is_held }
    }

    fn answered(&mut self, last_shot: u64, now: f64) {
        self.unanswered.retain(|it| it.number > last_shot && now - it.fired_at < PATIENCE_S);
        self.last_number = self.last_number.max(last_shot);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn armed(is_automatic: bool, shells: i64) -> Arsenal {
        let weapon = |id: u64, ammo| Weapon {
            id: EntityId(id),
            name: format!("gun {id}"),
            gun: Gun::Pistol,
            slot: id as u32,
            ammo,
            period_s: 0.11,
            is_automatic,
            rays: 1,
            spread: 0.0,
            range: 10.0,
        };
        let weapons = vec![
            weapon(1, Some(("shells".into(), 2))),
            weapon(2, Some(("cells".into(), 1))),
            weapon(3, None),
        ];
        let (ammo, wielded) = ([("shells".into(), shells)].into(), Some(EntityId(1)));
        Arsenal { weapons, ammo, wielded, ..Arsenal::default() }
    }

    /// How many shots a trigger gives that is held for a second of 60 steps.
    fn hold(arsenal: &mut Arsenal) -> usize {
        let pulls = (0..60).map(|step| arsenal.pull(step == 0, true, 1.0 + f64::from(step) / 60.0));
        pulls.filter(|it| matches!(it, Pull::Fired { .. })).count()
    }

    #[test]
    fn a_held_trigger_fires_at_the_weapons_rate_if_it_is_automatic_and_has_ammo() {
        assert_eq!(
            [armed(true, 99), armed(false, 99), armed(true, 7)].map(|mut it| hold(&mut it)),
            [9, 1, 3]
        );
    }

    #[test]
    fn ammo_falls_at_once_and_not_again_when_the_server_answers() {
        let mut arsenal = armed(false, 3);
        arsenal.answered(40, 0.0);
        assert_eq!(arsenal.pull(true, true, 1.0), Pull::Fired { number: 41, is_held: false });
        assert_eq!(arsenal.ammo(&arsenal.weapons[0]), Some(1));
        arsenal.ammo.insert("shells".into(), 1);
        arsenal.answered(41, 1.2);
        assert_eq!(arsenal.ammo(&arsenal.weapons[0]), Some(1));
        assert_eq!(arsenal.pull(true, true, 1.3), Pull::Dry);
    }

    #[test]
    fn the_wheel_passes_over_a_weapon_that_is_dry() {
        let mut arsenal = armed(false, 2);
        let names = [true, true, false].map(|way| arsenal.choose(way, |_| true, 0.0).unwrap());
        assert_eq!(names, ["gun 3", "gun 1", "gun 3"]);
    }
}
