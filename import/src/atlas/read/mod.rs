//! From files to Atlas values, with y up.

mod dump;
mod rules;
mod text;
mod upright;
mod xml;

pub(super) use dump::{Dump, Dumped};
pub(super) use rules::RuleBook;
