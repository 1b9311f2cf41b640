//! Who sees what: the one rule, the audiences that follow from it, and the views that record it.

mod audience;
mod narrowing;
mod refresh;
mod seen;
mod views;
mod walk;

pub(crate) use audience::hearers;
pub(crate) use narrowing::may_narrow_otherwise;
pub(crate) use refresh::refresh_views;
pub(crate) use views::Views;
pub use walk::{Explanation, SightStep};
