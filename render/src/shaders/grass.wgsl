// Blades of grass, scattered over plots of the terrain near the eye.

const DENSE_METRES = 8.0;

struct GrassPoint {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) color: vec3f,
}

@vertex
fn grass_vertex(@builtin(vertex_index) index: u32, tile: Patch) -> GrassPoint {
    let ground = globals.ground;
    let blade = index / 5u;
    let bits = hash(tile.seed + hash(blade));
    let luck = unpack4x8unorm(hash(bits));
    let cell = tile.plot + unpack2x16unorm(bits) * ground.plot_cells;
    let place = (vec2f(tile.first) + cell) * ground.cell_size - ground.eye_in_cell;
    let height = height_at(tile, cell);
    let root = vec3(place.x, height - globals.camera.wrapped_eye.y, place.y);

    let world = place + globals.camera.wrapped_eye.xz;
    let normal = normal_at(tile.base, tile.cells, cell);
    let middle = noise_at_level(turned(world) / 128.0, 0.0);
    let fine = noise_at_level(world / 2.0, 2.0);
    let cover = cover_at(height, normal, noise_at_level(world / 256.0, 0.0), middle, fine.y);
    let bare = max(max(cover.soil, cover.sand), max(cover.snow, cover.rock));

    let distance = length(root);
    let reach = min(DENSE_METRES * sqrt(ground.blades / f32(blade + 1u)), ground.grass_distance);
    let grows = bare < luck.x * 0.6 && all(cell <= vec2f(tile.cells)) && depth_in_flood(root) == 0.0;
    let size = select(0.0, saturate((1.0 - distance / reach) * 4.0), grows);
    if size == 0.0 {
        return GrassPoint(vec4(2.0, 2.0, 0.0, 1.0), vec3(0.0));
    }

    let corner = index % 5u;
    let up = f32(corner / 2u) * 0.5;
    let side = select(f32(corner % 2u) * 2.0 - 1.0, 0.0, corner == 4u) * (1.0 - up * 0.4);
    let tall = ground.grass_height * size * (0.45 + luck.y * 0.7) * (1.0 + middle.y * 0.8 + fine.x * 0.7);
    // Fewer blades far off are wider, so that the ground stays as well covered.
    let half_width = 0.012 * size * max(1.0, distance / DENSE_METRES);
    let across = vec2(cos(luck.z * TAU), sin(luck.z * TAU));
    let gust = noise_at_level(world / 32.0 - drift(vec2(260.0, 110.0)), 2.0).x;
    let lean = vec2(-across.y, across.x) * (0.2 + luck.w * 0.6) + vec2(0.9, 0.4) * (gust + 0.2);
    let offset = across * side * half_width + lean * tall * up * up;
    let position = root + vec3(offset.x, tall * up, offset.y);

    let color = mix(cover.grass_color, ground.dry_grass * 1.2, fifth_power(luck.w) * up) * (0.72 + up * 0.65);
    let facing = normalize(normal + vec3(lean.x, 0.0, lean.y) * 0.22);
    // Blades are many and thin, so they are lit at their corners and not at each pixel.
    let clip = projection * vec4(position, 1.0);
    let light = on_matt(position, facing, normal, pixel_of(clip));
    return GrassPoint(clip, through_air(color * light, position));
}

@fragment
fn grass_fragment(in: GrassPoint) -> @location(0) vec4f {
    return vec4(in.color, 1.0);
}

// On the cell's own two triangles.
fn height_at(tile: Patch, place: vec2f) -> f32 {
    let cell = min(vec2i(place), tile.cells - 1);
    let within = place - vec2f(cell);
    let between = select(vec2(0, 1), vec2(1, 0), within.x >= within.y);
    let near = sample_at(tile.base, cell).height;
    let middle = sample_at(tile.base, cell + between).height;
    let far = sample_at(tile.base, cell + 1).height;
    return near + (middle - near) * max(within.x, within.y) + (far - middle) * min(within.x, within.y);
}
