//! Generates the messages and services from `proto/`, with no need for protoc.

use std::{env, error::Error, fs, path::PathBuf};

/// The others come in as their imports.
const FILES: [&str; 4] = [
    "demesne/v1/assets.proto",
    "demesne/v1/play.proto",
    "demesne/v1/admin.proto",
    "demesne/v1/operations.proto",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let grpc = env::var_os("CARGO_FEATURE_GRPC").is_some();

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).include_imports(true).open_files(FILES)?;
    fs::write(out_dir.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;

    tonic_prost_build::configure()
        .build_client(grpc)
        .build_server(false)
        .btree_map(".")
        .enum_attribute(".", "#[non_exhaustive]")
        .skip_debug([".demesne.v1.LoginRequest", ".demesne.v1.LoginResponse"])
        .skip_debug([".demesne.v1.ChangePasswordRequest", ".demesne.v1.ResetPasswordRequest"])
        .compile_fds(compiler.file_descriptor_set())?;

    // The servers have a pass of their own, because only they see `Frame` as bytes.
    if grpc {
        let servers_dir = out_dir.join("servers");
        fs::create_dir_all(&servers_dir)?;
        tonic_prost_build::configure()
            .build_client(false)
            .out_dir(servers_dir)
            .codec_path("crate::codec::ServerCodec")
            .extern_path(".demesne.v1", "crate::v1")
            .extern_path(".demesne.v1.Frame", "crate::EncodedFrame")
            .compile_fds(compiler.file_descriptor_set())?;
    }
    Ok(())
}
