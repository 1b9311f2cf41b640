//! Where walkers can go: one grid format, its bakers, and the searches over it.

mod bake;
mod flow;
mod grid;
mod links;
mod route;
mod settings;
mod solid;
mod source;

pub use flow::FlowField;
pub use grid::NavGrid;
pub use route::{Hop, Waypoint};
pub use settings::{Build, NavSettings, Reach};
pub use solid::{Lift, Solid};
pub use source::{GridSource, Grids};
pub(crate) use source::{Grounds, NAVIGATION, level_grid, searches_of};
