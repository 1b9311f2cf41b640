//! Generates the game's messages from `ctf.proto`, with no need for protoc.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=ctf.proto");
    Ok(tonic_prost_build::configure().compile_fds(protox::compile(["ctf.proto"], ["."])?)?)
}
