#![doc = include_str!("../README.md")]

mod app;
mod bridge;
mod cli;
mod headless;
mod host;
mod hud;
pub mod input;
mod notices;
mod pieces;
mod screen;
mod script;
mod settings;
mod shell;
pub mod sound;
mod stage;
mod stats;
mod things;
mod view;
mod window;

pub use egui;

pub use self::{
    app::App,
    bridge::{Bridge, Play},
    hud::{Canvas, Hud, Icon},
    notices::Notices,
    stage::{Aim, Stage},
    stats::{FrameLog, FrameReport, Spread},
    things::Things,
    view::View,
};
