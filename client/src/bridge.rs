//! How a game adds to the client.

use demesne_client_lib::{Action, Client, Entity, Event, Steering};
use demesne_render::Scene;

use crate::input::{Control, Input, StepInput};
use crate::sound::Audio;
use crate::{FrameLog, Hud, Notices, Stage, View};

/// One game's or one kit's part of a client. A new one is made for each visit to a world.
///
/// In each frame the methods are called in the order below, on every bridge in the order in which
/// they were [added](crate::App::with_bridge).
#[expect(unused_variables, reason = "the names are documentation")]
pub trait Bridge {
    /// Its controls, which players can rebind like any other. Several controls may share a key.
    fn controls(&self) -> &'static [Control] {
        &[]
    }

    /// Whether it is wanted in a domain that runs these rulesets. Once it is, it stays for the visit.
    fn applies_to(&self, rulesets: &[&str]) -> bool {
        true
    }

    /// Called once, before all that follow. It is the place to define sounds.
    fn start(&mut self, play: &mut Play<'_>) {}

    /// The player has backed out, as with Escape. Return true if that closed something; otherwise
    /// the menu opens.
    fn dismiss(&mut self, play: &mut Play<'_>) -> bool {
        false
    }

    /// Called before the view turns and the steps are taken. Code that plays by itself feeds
    /// [`Play::input`] here, and a control that needs no step is [taken](Input::take) here.
    fn update(&mut self, play: &mut Play<'_>) {}

    /// May change how the character moves in one step.
    fn steer(&mut self, input: &StepInput, steering: &mut Steering) {}

    /// Something that the character perceived.
    fn event(&mut self, event: &Event, play: &mut Play<'_>) {}

    /// Acts on the input of one step. A frame may have none or several.
    fn step(&mut self, input: &StepInput, play: &mut Play<'_>) {}

    /// Whether all of its own that is on its way has come. `--frames` counts from then.
    fn is_loaded(&self) -> bool {
        true
    }

    /// Whether it draws this entity itself, in place of the entity's `look` and `model`.
    fn draws(&self, entity: &Entity) -> bool {
        false
    }

    /// Adds to [`Play::scene`], which has this frame's camera and all that the stage draws.
    fn draw(&mut self, play: &mut Play<'_>) {}

    /// Lists its pieces of the HUD.
    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {}
}

/// All that a [`Bridge`] works with.
#[non_exhaustive]
pub struct Play<'a> {
    /// The connection, with the replica. The library updates it and drains its events.
    pub client: &'a mut Client,
    /// The player's controls.
    pub input: &'a mut Input,
    /// Where the player looks, and from where.
    pub view: &'a mut View,
    /// The entities as they are drawn.
    pub stage: &'a mut Stage,
    /// What this frame shows.
    pub scene: &'a mut Scene,
    /// What is heard.
    pub audio: &'a mut Audio,
    /// The lines of text at the corner of the screen.
    pub notices: &'a mut Notices,
    /// What the last frames cost.
    pub log: &'a FrameLog,
    /// The time of this frame, on a steady clock.
    pub seconds: f64,
    /// The seconds since the last frame.
    pub dt: f32,
}

impl Play<'_> {
    /// Has the character do something, and returns the number of its [`Event::Replied`]. If it cannot
    /// be sent, or is refused later, the player is told why.
    pub fn act(&mut self, action: Action) -> Option<u64> {
        self.client.act(action).inspect_err(|error| self.notices.refuse(error)).ok()
    }
}
