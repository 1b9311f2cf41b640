//! The pieces of the HUD that every client has.

mod chat;
mod debugging;
mod names;
mod touch;

pub(crate) use self::{chat::Chat, debugging::Debugging, names::Names, touch::touch_controls};
