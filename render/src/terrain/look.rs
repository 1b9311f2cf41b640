//! The colours of the ground.

use crate::Color;

/// What covers the ground, by height and slope. The borders wander by a little.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainLook {
    /// Gentle ground between the shore and the snow.
    pub grass: Color,
    /// Patches among that grass.
    pub dry_grass: Color,
    /// Ground nearly steep enough for rock.
    pub soil: Color,
    /// Steep ground at any height.
    pub rock: Color,
    /// Ground below `sand_height`.
    pub sand: Color,
    /// Ground above `snow_height`.
    pub snow: Color,
    /// Where the beach ends.
    pub sand_height: f32,
    /// Where the snow begins.
    pub snow_height: f32,
    /// The slope at which rock shows, in radians.
    pub rock_slope: f32,
    /// How tall the blades of grass are, in metres. With 0 there are none.
    pub grass_height: f32,
}

impl Default for TerrainLook {
    /// A temperate island, for a sea at height 0.
    fn default() -> Self {
        Self {
            grass: Color::hex(0x4a7030),
            dry_grass: Color::hex(0x77833a),
            soil: Color::hex(0x6f5c42),
            rock: Color::hex(0x6c6964),
            sand: Color::hex(0xc2ad82),
            snow: Color::hex(0xe6ebf2),
            sand_height: 1.0,
            snow_height: 70.0,
            rock_slope: 0.7,
            grass_height: 0.3,
        }
    }
}
