//! The voxel kit's bridge.

mod bag;
mod cast;
mod effects;
mod hand;
mod items;
mod land;
mod looks;
mod marks;
mod patterns;
mod readouts;
mod screens;
mod work;

use demesne_client_lib::{Action, Entity, Event, Steering};
use demesne_voxel::names;
use demesne_voxel::wire::{self, intent};
use glam::Vec3;

use self::work::{Target, Work};
use self::{cast::Cast, effects::Effects, hand::Hand, land::Land};
use self::{marks::Marks, readouts::Readouts, screens::Screens};
use crate::input::Source::{Hold, Key, Mouse, Pad as P, Tap};
use crate::input::{Control, KeyCode, MouseButton, Pad, StepInput};
use crate::stage::is_dead;
use crate::things::controls::{BELT, DROP, NEXT, PREVIOUS};
use crate::{Bridge, Hud, Play};

const MINE: Control =
    Control::new("mine", "Mine or strike", &[Mouse(MouseButton::Left), P(Pad::RightTrigger), Hold]);
const PLACE: Control =
    Control::new("place", "Place or use", &[Mouse(MouseButton::Right), P(Pad::LeftTrigger), Tap]);
const BAG: Control =
    Control::new("bag", "Bag", &[Key(KeyCode::KeyE), Key(KeyCode::Tab), P(Pad::North)])
        .with_button();
const NINTH: Control = Control::new("wield-9", "Wield 9", &[Key(KeyCode::Digit9)]);
const HOTBAR: [Control; 9] =
    [BELT[0], BELT[1], BELT[2], BELT[3], BELT[4], BELT[5], BELT[6], BELT[7], NINTH];
const CONTROLS: &[Control] = &[
    MINE, PLACE, BAG, DROP, NEXT, PREVIOUS, BELT[0], BELT[1], BELT[2], BELT[3], BELT[4], BELT[5],
    BELT[6], BELT[7], NINTH,
];

/// The bridge for the ruleset `voxel`: the blocks, mining and placing, the bag, chests and crafting.
///
/// It takes the keys of [`ThingBridge`](crate::ThingBridge), so add that
/// [`except_under`](crate::ThingBridge::except_under) `voxel`.
#[derive(Default)]
pub struct VoxelBridge {
    land: Land,
    work: Work,
    screens: Screens,
    /// They are made at the start, since a bridge is also made only to list its controls.
    props: Option<Props>,
    /// Whether the character is in a world of blocks, and whether it is dead there.
    is_there: bool,
    is_dead: bool,
}

#[derive(Default)]
struct Props {
    cast: Cast,
    effects: Effects,
    hand: Hand,
    marks: Marks,
    readouts: Readouts,
}

impl Bridge for VoxelBridge {
    fn controls(&self) -> &'static [Control] {
        CONTROLS
    }

    fn applies_to(&self, rulesets: &[&str]) -> bool {
        rulesets.contains(&names::RULESET)
    }

    fn start(&mut self, play: &mut Play<'_>) {
        Effects::define_sounds(play.audio);
        (self.props, self.is_there) = (Some(Props::default()), true);
        let [mine, place, bag] = [MINE, PLACE, BAG].map(|it| play.input.hint(it));
        play.notices
            .tell(format!("{mine} mine  ·  {place} place or use  ·  {bag} bag and crafting"));
    }

    fn dismiss(&mut self, play: &mut Play<'_>) -> bool {
        self.screens.close(play)
    }

    fn update(&mut self, play: &mut Play<'_>) {
        let replica = play.client.replica();
        let Some(own) = replica.character() else { return };
        let rulesets = own.parent().and_then(|id| replica.entity(id)?.prop("rulesets")?.as_list());
        let is_there = rulesets.into_iter().flatten().any(|it| it.as_str() == Some(names::RULESET));
        let feet = play.client.pose(own.id()).map_or(Vec3::ZERO, |it| it.pos);
        self.is_dead = is_there && is_dead(own);
        if std::mem::replace(&mut self.is_there, is_there) && !is_there {
            (self.land, self.work, self.screens, play.scene.blocks) = Default::default();
            (play.view.horizon, play.view.fog_start, play.view.shows_hand) =
                (f32::INFINITY, None, true);
        }
        if !is_there {
            return;
        }
        self.land.take_in(play);
        play.client.set_blocks(self.land.mirror.collision(feet));
        while play.input.take(BAG) {
            self.screens.is_open = !self.screens.close(play);
        }
        if self.is_dead {
            self.screens.close(play);
        }
    }

    fn steer(&mut self, _: &StepInput, steering: &mut Steering) {
        if self.is_dead {
            *steering = Steering::new(Vec3::ZERO, None);
        }
    }

    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        self.land.hear(event);
        self.work.hear(event);
        self.screens.hear(event, play);
        self.props.iter_mut().for_each(|it| it.cast.hear(event, play));
    }

    fn step(&mut self, input: &StepInput, play: &mut Play<'_>) {
        if !self.is_there || self.is_dead || self.screens.is_open {
            self.work.stop(play);
        } else if let Some(opened) = self.work.step(input, &mut self.land, play) {
            self.screens.open(opened);
        }
    }

    fn is_loaded(&self) -> bool {
        !self.is_there || self.land.is_whole()
    }

    fn draws(&self, entity: &Entity) -> bool {
        self.is_there && Cast::takes(entity)
    }

    fn draw(&mut self, play: &mut Play<'_>) {
        let Self { land, work, props: Some(props), is_there: true, .. } = self else { return };
        (play.view.shows_hand, play.scene.terrain) = (false, None);
        play.view.slump =
            if self.is_dead { (play.view.slump + play.dt * 2.5).min(1.0) } else { 0.0 };
        land.draw(play);
        props.cast.draw(land, play);
        props.effects.draw(land, play);
        let own = work.mining.as_ref().map(|it| (it.aim.cell, it.progress(play.seconds)));
        props.marks.cracks(own, land, play);
        if self.is_dead {
            return;
        }
        Target::find(land, play).into_iter().for_each(|target| Marks::outline(target, land, play));
        let has_landed = props.hand.advance(
            work.held(play),
            work.swung_at.take().is_some(),
            own.is_some(),
            play.dt,
        );
        if let Some(mining) = work.mining.as_ref().filter(|_| has_landed) {
            props.effects.strike(&mining.aim, land, play);
        }
        if !play.view.shows_body() {
            props.hand.draw(land, play);
        }
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        let Some(props) = self.props.as_mut().filter(|_| self.land.mirror.is_welcomed()) else {
            return;
        };
        if self.screens.is_open {
            self.screens.show(hud, &mut self.land, play);
        } else {
            props.readouts.show(hud, self.work.slot(play), &mut self.land, play);
        }
    }
}

fn send(intent: intent::Kind, play: &mut Play<'_>) -> Option<u64> {
    play.act(Action::message(wire::KIT, wire::INTENT, intent.into_bytes()))
}
