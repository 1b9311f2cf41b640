#![doc = include_str!("../README.md")]

mod app;
mod bridge;
mod cli;
mod dialogs;
mod headless;
mod host;
mod hud;
pub mod input;
mod level;
mod notices;
mod pieces;
mod screen;
mod script;
mod settings;
mod shell;
mod shooter;
pub mod sound;
mod stage;
mod stats;
mod things;
mod view;
mod voxel;
mod window;

pub use egui;

pub use self::{
    app::App,
    bridge::{Bridge, Play},
    dialogs::DialogBridge,
    hud::{Canvas, Hud, Icon},
    level::{LevelBridge, MechanismBridge},
    notices::Notices,
    shooter::ShooterBridge,
    stage::{Aim, Files, Loading, Stage},
    stats::{FrameLog, FrameReport, Spread},
    things::ThingBridge,
    view::View,
    voxel::VoxelBridge,
};
