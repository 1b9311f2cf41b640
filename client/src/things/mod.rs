//! Picking up, using, wielding and storing things.

mod bag;
mod belt;
pub(crate) mod controls;
mod deeds;
mod prompt;

use std::collections::{BTreeMap, HashMap};

use demesne_client_lib::{Action, EntityId, Event, HAND, Vec3};
use demesne_render::{Bounds, Color};

use self::controls::{BELT, DROP, INVENTORY, NEXT, OTHER_USE, PREVIOUS, USE};
pub(crate) use self::deeds::is_in_reach;
use self::deeds::{Deed, Target};
use crate::input::{Control, StepInput};
use crate::stage::label;
use crate::{Bridge, Hud, Play};

/// Containers that are open at once, such as a chest and a pouch in it.
const MOST_OPEN: usize = 3;

/// The bridge for the core's things: the outline and prompt on what is aimed at, the belt of what
/// is carried, and the inventory and open containers, with drag and drop.
#[derive(Default)]
pub struct ThingBridge {
    /// The rulesets under which it is not wanted.
    excepted: &'static [&'static str],
    target: Option<Target>,
    belt: Vec<EntityId>,
    shows_bag: bool,
    /// The server does not say who has a container open, so this follows the replies.
    open: Vec<EntityId>,
    /// By the number of their actions.
    opening: HashMap<u64, EntityId>,
    /// What will be in the hand once the action of this number is done, for quick presses to count from.
    wielding: Option<(u64, Option<EntityId>)>,
    /// How many of each thing the character had, once that is known.
    carried: Option<BTreeMap<String, u64>>,
}

impl Bridge for ThingBridge {
    fn controls(&self) -> &'static [Control] {
        controls::ALL
    }

    fn applies_to(&self, rulesets: &[&str]) -> bool {
        !self.excepted.iter().any(|name| rulesets.contains(name))
    }

    fn start(&mut self, play: &mut Play<'_>) {
        let keys = [Control::FORWARD, Control::LEFT, Control::BACK, Control::RIGHT];
        let walk = keys.map(|it| play.input.hint(it)).join(" ");
        let [used, bag, view, menu] =
            [USE, INVENTORY, Control::VIEW, Control::MENU].map(|it| play.input.hint(it));
        play.notices.tell(format!(
            "{walk} walk  ·  {used} use  ·  {bag} inventory  ·  {view} view  ·  {menu} menu"
        ));
    }

    fn dismiss(&mut self, play: &mut Play<'_>) -> bool {
        // The inner ones close with the outer, so they go first.
        while let Some(container) = self.open.pop() {
            play.act(Action::use_entity(container, "close"));
        }
        std::mem::take(&mut self.shows_bag)
    }

    fn update(&mut self, play: &mut Play<'_>) {
        while play.input.take(INVENTORY) {
            self.shows_bag = !self.dismiss(play);
        }
        let was_open = !self.open.is_empty();
        self.open.retain(|&id| deeds::stays_open(id, play));
        self.shows_bag &= !(was_open && self.open.is_empty());
        self.count_gains(play);
        belt::follow(&mut self.belt, play);
    }

    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        match event {
            Event::Replied { number, outcome } => {
                self.wielding.take_if(|(awaited, _)| awaited == number);
                if let Some(id) = self.opening.remove(number).filter(|_| outcome.is_ok()) {
                    self.open.retain(|&other| other != id);
                    self.open.drain(..(self.open.len() + 1).saturating_sub(MOST_OPEN));
                    self.open.push(id);
                    self.shows_bag = true;
                    play.audio.play("open");
                }
            }
            Event::Moved { id, reparented: true, .. } => self.open.retain(|other| other != id),
            Event::StreamLost(_) => self.open.clear(),
            _ => {}
        }
    }

    fn step(&mut self, input: &StepInput, play: &mut Play<'_>) {
        if self.shows_bag && input.is_pressed(USE) {
            self.dismiss(play);
            return;
        }
        for (at, control) in [USE, OTHER_USE].into_iter().enumerate() {
            let offer = self.target.as_ref().and_then(|it| it.offers.get(at));
            if let Some(offer) = offer.filter(|_| input.is_pressed(control)) {
                self.perform(offer.deed.clone(), play);
            }
        }
        for control in BELT.into_iter().chain([NEXT, PREVIOUS]).filter(|&it| input.is_pressed(it)) {
            let (belt, wielded) = (&self.belt, self.wielded(play));
            // An empty hand comes after the last thing.
            let now = belt.iter().position(|&it| Some(it) == wielded).unwrap_or(belt.len());
            let turns = belt.len() + 1;
            let chosen = match BELT.iter().position(|&it| it == control) {
                Some(at) if at == now => belt.len(),
                Some(at) => at,
                None if control == NEXT => (now + 1) % turns,
                None => (now + turns - 1) % turns,
            };
            let item = belt.get(chosen).copied();
            if item != wielded {
                self.perform(Deed::Outfit(HAND.into(), item), play);
            }
        }
        if let Some(item) = self.wielded(play).filter(|_| input.is_pressed(DROP)) {
            self.perform(Deed::Drop(item, None), play);
        }
    }

    fn draw(&mut self, play: &mut Play<'_>) {
        self.target = if self.shows_bag { None } else { Target::find(play) };
        let Some(id) = self.target.as_ref().filter(|it| it.is_aimed_at).map(|it| it.id) else {
            return;
        };
        if let Some((at, room)) = play.stage.place(id).zip(play.stage.bounds(id)) {
            let room = Bounds::new(room.min - 0.04, room.max + 0.04);
            play.scene.draw_outline(room, &at, Color::hex(0xffe6b0).with_alpha(0.55));
        }
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        if self.shows_bag {
            if let Some(deed) = bag::show(hud, play, &self.open) {
                self.perform(deed, play);
            }
        } else {
            belt::show(hud, play, &self.belt);
            prompt::show(hud, play, self.target.as_ref());
        }
    }
}

impl ThingBridge {
    /// One that stays out of worlds with any of these rulesets, whose bridges need its controls.
    pub fn except_under(rulesets: &'static [&'static str]) -> Self {
        Self { excepted: rulesets, ..Self::default() }
    }

    fn wielded(&self, play: &Play<'_>) -> Option<EntityId> {
        let shown = play.client.replica().character().and_then(|it| it.wielded());
        self.wielding.map_or(shown, |(_, item)| item)
    }

    fn perform(&mut self, deed: Deed, play: &mut Play<'_>) {
        let character = play.client.replica().character();
        let Some((own, Some(around))) = character.map(|it| (it.id(), it.parent())) else { return };
        let action = match &deed {
            Deed::Take(item, amount) => Action::move_entity(*item, own, None, *amount),
            Deed::Put(item, to, amount) => Action::move_entity(*item, *to, None, *amount),
            Deed::Drop(item, amount) => Action::move_entity(*item, around, ahead(play), *amount),
            Deed::Use(target, verb) => Action::use_entity(*target, verb),
            Deed::Outfit(slot, item) => Action::equip(slot, *item),
        };
        let Some(number) = play.act(action) else { return };
        match deed {
            Deed::Outfit(ref slot, item) if slot == HAND => self.wielding = Some((number, item)),
            Deed::Drop(item, None) if self.wielded(play) == Some(item) => {
                self.wielding = Some((number, None));
            }
            _ => {}
        }
        match deed {
            Deed::Use(target, verb) if verb.eq_ignore_ascii_case("open") => {
                self.opening.insert(number, target);
            }
            Deed::Use(_, verb) => play.stage.gesture(own, &verb),
            Deed::Take(..) => play.stage.gesture(own, "take"),
            Deed::Put(..) | Deed::Drop(..) => play.audio.play("drop"),
            Deed::Outfit(..) => play.audio.play("wield"),
        }
    }

    /// Tells the player of whatever has come into the inventory, however it came.
    fn count_gains(&mut self, play: &mut Play<'_>) {
        let replica = play.client.replica();
        let Some(own) = replica.character().filter(|_| replica.first_view_pending() == 0) else {
            return;
        };
        let mut now = BTreeMap::<_, u64>::new();
        for item in replica.children(own.id()) {
            let count = now.entry(label(item)).or_default();
            *count = count.saturating_add(item.amount());
        }
        for (name, count) in &now {
            let had = self.carried.as_ref().map_or(*count, |it| it.get(name).copied().unwrap_or(0));
            if *count > had {
                play.notices.tell(format!("+{} {name}", count - had));
                play.audio.play("take");
            }
        }
        self.carried = Some(now);
    }
}

/// A place to put something down: a pace ahead on about the same level, or else `None`, the feet.
fn ahead(play: &Play<'_>) -> Option<Vec3> {
    let replica = play.client.replica();
    let (character, feet) = replica.character().and_then(|it| Some((it, it.pos()?)))?;
    let pace = character.orientation() * Vec3::NEG_Z * deeds::reach(character).min(2.0) / 2.0;
    let knees = play.stage.place(character.id())?.position + Vec3::Y.as_dvec3() / 2.0;
    let way = play.stage.domain(play.client).rotation * pace;
    let is_clear = play.stage.clearance(play.client, knees, way, 0.2, |_| true) >= way.length();
    let place = feet + pace;
    let ground = replica.ground(place.x, place.z)?.height;
    (is_clear && (ground - feet.y).abs() < 0.6).then_some(place.with_y(ground))
}
