//! Generates the kit's messages from `proto/`, with no need for protoc.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let files = protox::compile(["demesne/voxel/v1/voxel.proto"], ["proto"])?;
    let config = tonic_prost_build::configure().build_client(false).build_server(false);
    Ok(config.btree_map(".").enum_attribute(".", "#[non_exhaustive]").compile_fds(files)?)
}
