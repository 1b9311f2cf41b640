//! The HUD: pieces that are built again only when what they show changes.
//!
//! egui lays out all or nothing, so there are two of its contexts. One paints readouts, each of
//! which keeps its shapes. The other runs the panels, and only when they could look different.

mod canvas;
mod icon;
mod layer;
mod painter;
#[cfg(test)]
mod tests;
mod theme;

use std::any::Any;

use egui::{Context, Event, RawInput, Shape};

use self::layer::Layer;
pub(crate) use self::painter::Painter;
pub(crate) use self::theme::{ACCENT, DIM, TEXT, TROUBLE, cell, window};
pub use self::{canvas::Canvas, icon::Icon};

/// Takes the pieces of one frame's HUD. A piece that is not listed in a frame goes.
///
/// Each has a name of its own, and a value that holds all that it `shows`. Its closure runs only when
/// it may look different, so it should draw from that value and do nothing else but answer input.
pub struct Hud<'a> {
    readouts: &'a Context,
    /// `None` while the panels stay as they are.
    panels: Option<&'a Context>,
    last: &'a mut Pieces,
    next: Pieces,
    have_readouts_changed: bool,
    have_panels_changed: bool,
}

#[derive(Default)]
struct Pieces {
    readouts: Vec<Piece>,
    panels: Vec<Piece>,
}

struct Piece {
    name: &'static str,
    shows: Box<dyn Any>,
    /// Only a readout has any.
    shapes: Vec<Shape>,
}

impl Hud<'_> {
    /// A piece that takes no input, such as a health bar. It is built when `shows` changes.
    pub fn readout<T: PartialEq + 'static>(
        &mut self,
        name: &'static str,
        shows: T,
        build: impl FnOnce(&T, &mut Canvas<'_>),
    ) {
        let piece = take_same(&mut self.last.readouts, name, &shows).unwrap_or_else(|| {
            let mut canvas = Canvas { context: self.readouts, shapes: Vec::new() };
            build(&shows, &mut canvas);
            self.have_readouts_changed = true;
            Piece { name, shows: Box::new(shows), shapes: canvas.shapes }
        });
        self.next.readouts.push(piece);
    }

    /// A piece with egui's windows and widgets. While there is one, the mouse is free. Panels are
    /// built together: on input, while egui animates, and in the frame after one's `shows` changes.
    pub fn panel<T: PartialEq + 'static>(
        &mut self,
        name: &'static str,
        shows: T,
        build: impl FnOnce(&T, &Context),
    ) {
        if let Some(context) = self.panels {
            build(&shows, context);
        }
        let piece = take_same(&mut self.last.panels, name, &shows).unwrap_or_else(|| {
            self.have_panels_changed = true;
            Piece { name, shows: Box::new(shows), shapes: Vec::new() }
        });
        self.next.panels.push(piece);
    }

    /// The screen, in points.
    pub fn screen(&self) -> egui::Rect {
        self.readouts.content_rect()
    }
}

fn take_same<T: PartialEq + 'static>(
    last: &mut Vec<Piece>,
    name: &str,
    shows: &T,
) -> Option<Piece> {
    let at =
        last.iter().position(|it| it.name == name && it.shows.downcast_ref() == Some(shows))?;
    Some(last.remove(at))
}

/// The HUD from frame to frame.
#[derive(Default)]
pub(crate) struct Overlay {
    readouts: Layer,
    panels: Layer,
    pieces: Pieces,
    /// When the panels must be built even with no input.
    panels_due: f64,
    /// The size and scale that all was built for.
    screen: (Option<egui::Rect>, Option<f32>),
}

impl Overlay {
    /// The one that gets input.
    pub(crate) fn context(&self) -> &Context {
        &self.panels.context
    }

    pub(crate) fn has_panel(&self) -> bool {
        !self.pieces.panels.is_empty()
    }

    #[cfg(test)]
    pub(crate) fn has_readout(&self, name: &str) -> bool {
        self.pieces.readouts.iter().any(|it| it.name == name)
    }

    pub(crate) fn is_typing(&self) -> bool {
        self.has_panel() && self.context().text_edit_focused()
    }

    /// Returns what egui asks of the window, if the panels were built.
    pub(crate) fn run(
        &mut self,
        mut input: RawInput,
        mut list: impl FnMut(&mut Hud<'_>),
    ) -> Option<egui::PlatformOutput> {
        let now = input.time.unwrap_or_default();
        let screen = (input.screen_rect, input.viewport().native_pixels_per_point);
        if std::mem::replace(&mut self.screen, screen) != screen {
            self.forget_readouts();
            self.panels_due = now;
        }
        if !self.has_panel() {
            // The key that opens a panel is not for that panel.
            input.events.retain(is_state);
        }
        let is_due = !input.events.is_empty() || now >= self.panels_due;
        let quiet = RawInput { events: Vec::new(), ..input.clone() };

        let (last, mut outcome) = (&mut self.pieces, None);
        let mut run = |readouts: &Context, panels: Option<&Context>| {
            let (next, last) = (Pieces::default(), &mut *last);
            let mut hud = Hud {
                readouts,
                panels,
                last,
                next,
                have_readouts_changed: false,
                have_panels_changed: false,
            };
            list(&mut hud);
            let gone = std::mem::replace(hud.last, hud.next);
            let readouts = hud.have_readouts_changed || !gone.readouts.is_empty();
            outcome = Some((readouts, hud.have_panels_changed || !gone.panels.is_empty()));
        };
        let (mut input, mut built) = (Some(input).filter(|_| is_due), None);
        let passed = self.readouts.pass(quiet, |readouts| match input.take() {
            Some(input) => {
                built = Some(self.panels.pass(input, |panels| run(readouts, Some(panels))))
            }
            None => run(readouts, None),
        });

        let (have_readouts_changed, have_panels_changed) = outcome.unwrap_or_default();
        if have_readouts_changed || passed.has_new_atlas {
            self.readouts.show(self.pieces.readouts.iter().flat_map(|it| &it.shapes));
        }
        if passed.has_new_atlas {
            // Text that was kept points into the old one.
            self.forget_readouts();
        }
        let platform = built.map(|built| {
            self.panels_due = now + built.repaint_after_s;
            self.panels.show_clipped(built.shapes);
            built.platform
        });
        if have_panels_changed {
            self.panels_due = now;
        }
        platform
    }

    fn forget_readouts(&mut self) {
        self.pieces.readouts.iter_mut().for_each(|piece| piece.shows = Box::new(Forgotten));
    }
}

/// Equal to nothing that a piece can show.
struct Forgotten;

/// Whether egui would have the wrong idea of what is held, if it missed the event.
fn is_state(event: &Event) -> bool {
    matches!(
        event,
        Event::Key { pressed: false, .. }
            | Event::PointerButton { pressed: false, .. }
            | Event::ModifiersChanged(_)
            | Event::WindowFocused(_)
    )
}

/// Someone else's text as one line of at most so many characters.
pub(crate) fn one_line(text: &str, most: usize) -> String {
    let mut letters = text.chars().map(|it| if it.is_control() { ' ' } else { it });
    let line: String = letters.by_ref().take(most).collect();
    if letters.next().is_some() { line + "…" } else { line }
}
