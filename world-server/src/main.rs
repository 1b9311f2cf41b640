//! The `world-server` binary. This is the one file that names the bundled kits.

use std::process::ExitCode;

use demesne_domains::Rules;

fn main() -> ExitCode {
    demesne_server::cli::main(|| {
        demesne_gameplay::with_rulesets(Rules::builder())
            .with_kit(demesne_level::Levels)
            .with_kit(demesne_shooter::Shooter::default())
            .with_kit(demesne_voxel::Voxel)
            .with_kit(demesne_script::Scripts)
    })
}
