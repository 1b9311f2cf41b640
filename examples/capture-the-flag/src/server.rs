//! The game's server. It has all the commands of `world-server`.

fn main() -> std::process::ExitCode {
    demesne_ctf::bundle_world();
    demesne_server::cli::main(demesne_ctf::rules)
}
