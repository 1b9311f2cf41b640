// What every shader of the world reads. Positions are in metres from the eye, along the world's axes.

const TAU = 6.2831853;

struct Camera {
    right: vec3f,
    near: f32,
    up: vec3f,
    far: f32,
    forward: vec3f,
    // The clock, from 0 to 1 each hour. Whatever moves must repeat a whole number of times in that.
    phase: f32,
    // The eye, with x and z wrapped at 2048 m. Patterns must repeat a whole number of times in that.
    wrapped_eye: vec3f,
    mirrors_screen: f32,
    tangents: vec2f,
    size: vec2f,
}

struct Air {
    sun: vec3f,
    night: f32,
    // Towards the sun or the moon, whichever is up.
    light: vec3f,
    clouds: f32,
    direct: vec3f,
    haze: f32,
    zenith: vec3f,
    fog_start: f32,
    horizon: vec3f,
    fog_end: f32,
    glow: vec3f,
    ambient: vec3f,
    bounced: vec3f,
    // The axis about which the stars turn, and their angle.
    pole: vec4f,
}

struct Shadows {
    projections: array<mat4x4f, 4>,
    ends: vec4f,
    texels: vec4f,
    count: u32,
}

// The water that the eye is in, or else the sea. With neither, its box is empty.
struct Flood {
    min: vec3f,
    holds_eye: f32,
    max: vec3f,
    clarity: f32,
    color: vec3f,
}

struct Probe {
    position: vec3f,
    radius: f32,
    start: u32,
    size: u32,
    levels: u32,
    intensity: f32,
}

// With no baked light, all is zero.
struct Baked {
    origin: vec3f,
    grid_start: u32,
    spacing: vec3f,
    probe_count: u32,
    counts: vec3u,
    lightmap: vec2u,
    probes: array<Probe, 8>,
}

struct Ground {
    grass: vec3f,
    sand_height: f32,
    dry_grass: vec3f,
    snow_height: f32,
    soil: vec3f,
    rock_slope: f32,
    rock: vec3f,
    grass_height: f32,
    sand: vec3f,
    cell_size: f32,
    snow: vec3f,
    row_samples: u32,
    eye_in_cell: vec2f,
    plot_cells: f32,
    blades: f32,
    grass_distance: f32,
}

struct Blocks {
    // In sixteenths of a metre, wrapped at 16 bits, and the metres that the eye is past that.
    eye: vec3u,
    past: vec3f,
    lamplight: vec3f,
    gloom: vec3f,
    occlusion: f32,
}

struct Globals {
    camera: Camera,
    air: Air,
    shadows: Shadows,
    flood: Flood,
    baked: Baked,
    ground: Ground,
    blocks: Blocks,
}

@group(0) @binding(0) var<uniform> globals: Globals;
// The camera's, or a cascade's.
@group(0) @binding(1) var<uniform> projection: mat4x4f;
@group(1) @binding(3) var noise_texture: texture_2d<f32>;
@group(1) @binding(4) var noise_sampler: sampler;

// Two patterns and the first one's slope, each from -1 to 1, repeating at whole numbers.
fn noise(at: vec2f) -> vec4f {
    return textureSample(noise_texture, noise_sampler, at) * 2.0 - 1.0;
}

// The same where there are no derivatives to choose a level by.
fn noise_at_level(at: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(noise_texture, noise_sampler, at, level) * 2.0 - 1.0;
}

// Turned by 37 degrees and five times as fine, so that it still repeats where the original does.
fn turned(at: vec2f) -> vec2f {
    return vec2(4.0 * at.x + 3.0 * at.y, 4.0 * at.y - 3.0 * at.x);
}

// How far a pattern has moved, at so many repeats an hour.
fn drift(repeats: vec2f) -> vec2f {
    return fract(repeats * globals.camera.phase);
}

// The nearest pixel of the picture to a projected point.
fn pixel_of(clip: vec4f) -> vec2f {
    return saturate(clip.xy / max(clip.w, 1e-4) * vec2(0.5, -0.5) + 0.5) * globals.camera.size;
}

fn hash(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn square(value: f32) -> f32 {
    return value * value;
}

fn fifth_power(value: f32) -> f32 {
    return square(square(value)) * value;
}
