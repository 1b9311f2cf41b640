//! The `world-server` binary. This is the one file that names the bundled kits.

use std::process::ExitCode;

use demesne_domains::Rules;
use demesne_gameplay::{Harvest, Wander};

fn main() -> ExitCode {
    demesne_server::cli::main(|| Rules::builder().with_ruleset(Harvest).with_ruleset(Wander))
}
