//! The crowd's scene as a world folder, for a real server to run under `world-admin load`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use demesne_domains::Random;

use super::{
    BOX_HALF_WIDTH_M, BOX_HEIGHT_M, BOX_TYPE, SIGHT_M, STANDARD_STATICS, rolling_ground, side_m,
};

pub(crate) fn write_folder(dir: &Path) -> Result<()> {
    let side_m = side_m(STANDARD_STATICS);
    let ground = rolling_ground(side_m, &mut Random::new(1))?;
    let (low, high, corner) = (ground.bounds().min.y, ground.bounds().max.y, ground.origin().x);
    let samples = (0..=side_m).flat_map(|row| (0..=side_m).map(move |column| (column, row)));
    let level =
        |(column, row)| (ground.sample(column, row) - low) / (high - low) * f32::from(u16::MAX);
    let image: Vec<u8> = samples.flat_map(|at| (level(at).round() as u16).to_le_bytes()).collect();
    let manifest = format!(
        "format = 1\nname = \"crowd\"\n\n\
         [terrain]\nimage = \"ground.r16\"\nheight-range = [{low}, {high}]\norigin = [{corner}, {corner}]\n\n\
         [[scatter]]\ntype = \"{BOX_TYPE}\"\ncount = {STANDARD_STATICS}\n"
    );
    let half = BOX_HALF_WIDTH_M;
    let types = format!(
        "[character]\nvis-dist = {SIGHT_M}\n\n\
         [{BOX_TYPE}]\nmode = \"planted\"\nvis-dist = {SIGHT_M}\n\
         bbox = [-{half}, 0, -{half}, {half}, {BOX_HEIGHT_M}, {half}]\n"
    );
    fs::create_dir(dir)
        .with_context(|| format!("cannot make {dir:?}; name a folder that is not there"))?;
    fs::create_dir(dir.join("types"))?;
    fs::write(dir.join("ground.r16"), image)?;
    fs::write(dir.join("types/crowd.toml"), types)?;
    Ok(fs::write(dir.join("world.toml"), manifest)?)
}
