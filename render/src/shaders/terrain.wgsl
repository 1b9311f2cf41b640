// Tiles of terrain, whose vertices are looked up by their index.

struct Sample {
    height: f32,
    normal: u32,
}

@group(0) @binding(4) var<storage> samples: array<Sample>;

struct Patch {
    @location(0) first: vec2i,
    @location(1) cells: vec2i,
    @location(2) base: u32,
    // Towards -x, +x, -z and +z.
    @location(3) edge_levels: vec4u,
    @location(4) plot: vec2f,
    @location(5) seed: u32,
}

struct TerrainPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) cell: vec2f,
    @location(2) @interpolate(flat) cells: vec2i,
    @location(3) @interpolate(flat) base: u32,
}

// What lies on the ground. Each share covers those before it, and what is left is grass.
struct Cover {
    soil: f32,
    sand: f32,
    snow: f32,
    rock: f32,
    grass_color: vec3f,
}

@vertex
fn terrain_vertex(@builtin(vertex_index) index: u32, tile: Patch) -> TerrainPoint {
    let named = min(vec2i(vec2(index & 1023u, index >> 10u)), tile.cells);
    // On an edge, a vertex slides back to the last one that the coarser neighbour has too.
    let on_first = named == vec2(0);
    let on_last = named == tile.cells;
    let edges = select(select(vec2(0u), tile.edge_levels.yw, on_last), tile.edge_levels.xz, on_first);
    let at = select((named >> edges.yx) << edges.yx, named, on_last);

    let place = vec2f(tile.first + at) * globals.ground.cell_size - globals.ground.eye_in_cell;
    let position = vec3(place.x, sample_at(tile.base, at).height - globals.camera.wrapped_eye.y, place.y);
    return TerrainPoint(projection * vec4(position, 1.0), position, vec2f(at), tile.cells, tile.base);
}

@fragment
fn terrain_fragment(in: TerrainPoint) -> @location(0) vec4f {
    let ground = globals.ground;
    let world = in.position + globals.camera.wrapped_eye;
    let footprint = max(length(dpdx(in.position)), length(dpdy(in.position)) * 0.5);
    let smooth_normal = normal_at(in.base, in.cells, in.cell);
    let middle = noise(turned(world.xz) / 128.0);
    let fine = noise(world.xz / 2.0);
    let cover = cover_at(world.y, smooth_normal, noise(world.xz / 256.0), middle, fine.y);

    let speckle = fine.x * 0.45;
    var albedo = cover.grass_color * (0.92 + speckle);
    albedo = mix(albedo, ground.soil * (1.0 + speckle * 1.3), cover.soil);
    albedo = mix(albedo, ground.sand * (1.0 + speckle * 0.3 + middle.y * 0.15), cover.sand);
    albedo = mix(albedo, ground.snow, cover.snow);
    let bumps = (middle.zw * 0.16 + fine.zw * 0.18) * (1.0 - 0.65 * max(cover.sand, cover.snow));
    var slope = vec3(bumps.x, 0.0, bumps.y);

    if cover.rock > 0.0 {
        // Cliffs take their pattern from the side.
        let sideways = square(smooth_normal.x) / (dot(smooth_normal.xz, smooth_normal.xz) + 1e-5);
        let facing_z = strata(world.xy, footprint);
        let facing_x = strata(world.zy, footprint);
        let crag = mix(facing_z, facing_x, sideways);
        let rock = ground.rock * (1.0 + crag.x * 0.55) * mix(vec3(1.0), vec3(1.15, 1.0, 0.85), crag.y);
        albedo = mix(albedo, rock, cover.rock);
        slope = mix(slope, mix(vec3(facing_z.zw, 0.0), vec3(0.0, facing_x.wz), sideways) * 0.7, cover.rock);
    }
    if is_over_flood(in.position) {
        albedo *= 0.65 + 0.35 * smoothstep(0.05, 0.35, in.position.y - globals.flood.max.y);
    }
    let light = on_matt(in.position, normalize(smooth_normal - slope), smooth_normal, in.clip.xy);
    return vec4(through_air(albedo * light, in.position), 1.0);
}

// `footprint` is the metres that a pixel covers.
fn strata(at: vec2f, footprint: f32) -> vec4f {
    let level = log2(footprint * 256.0 / 48.0);
    return noise_at_level(at / vec2(64.0, 40.0), level) + noise_at_level(at / vec2(8.0, 5.0), level + 3.0) * 0.5;
}

fn cover_at(height: f32, normal: vec3f, broad: vec4f, middle: vec4f, fine: f32) -> Cover {
    let ground = globals.ground;
    let ragged = middle.x + fine * 0.4;
    let steepness = (acos(min(normal.y, 1.0)) + ragged * 0.16) - ground.rock_slope;
    let snow = smoothstep(-1.5, 1.5, height - ground.snow_height + broad.y * 14.0 + ragged * 6.0);
    let dryness = smoothstep(-0.35, 0.55, broad.x + middle.y * 0.5);
    return Cover(
        smoothstep(-0.16, -0.02, steepness),
        1.0 - smoothstep(-0.2, 0.2, height - ground.sand_height + ragged * 0.7),
        snow,
        smoothstep(-0.04, 0.05, steepness - snow * 0.15),
        mix(ground.grass, ground.dry_grass, dryness) * (1.0 + middle.x * 0.3),
    );
}

fn is_over_flood(position: vec3f) -> bool {
    return all(position > globals.flood.min) && all(position.xz < globals.flood.max.xz);
}

// From the full grid, so that shading does not change with the level of detail.
fn normal_at(base: u32, cells: vec2i, place: vec2f) -> vec3f {
    let cell = clamp(vec2i(place), vec2(0), cells - 1);
    let within = saturate(place - vec2f(cell));
    let near = mix(lean_at(base, cell), lean_at(base, cell + vec2(1, 0)), within.x);
    let far = mix(lean_at(base, cell + vec2(0, 1)), lean_at(base, cell + 1), within.x);
    let lean = mix(near, far, within.y);
    return vec3(lean.x, sqrt(saturate(1.0 - dot(lean, lean))), lean.y);
}

fn lean_at(base: u32, at: vec2i) -> vec2f {
    return unpack2x16snorm(sample_at(base, at).normal);
}

fn sample_at(base: u32, at: vec2i) -> Sample {
    return samples[base + u32(at.y) * globals.ground.row_samples + u32(at.x)];
}
