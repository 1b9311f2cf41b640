// Blocks. A vertex holds its place in sixteenths of a metre, wrapped at 16 bits, so its difference
// from the eye's is exact and a region needs no transform.

const ATLAS_COLUMNS = 64u;
const CROSSED = 6u;

@group(3) @binding(0) var atlas: texture_2d<f32>;
// Each paint's variation and glow.
@group(3) @binding(1) var<storage> finishes: array<vec2f>;

struct BlockPoint {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    // In cells, from a multiple of 256 near the eye.
    @location(1) @interpolate(perspective, centroid) grid: vec3f,
    // Across and down the face, in cells. It is only for derivatives, which a centroid would spoil.
    @location(2) spread: vec2f,
    // The sky's light, the blocks', and how open the corner is, each from 0 to 1.
    @location(3) @interpolate(perspective, centroid) light: vec3f,
    @location(4) @interpolate(flat) finish: u32,
}

struct LeafShadowPoint {
    @builtin(position) clip: vec4f,
    @location(0) spread: vec2f,
    @location(1) @interpolate(flat) finish: u32,
}

@vertex
fn block_vertex(@location(0) place: vec4u, @location(1) shade: u32) -> BlockPoint {
    let facing = place.w & 7u;
    let grid = block_grid(place.xyz);
    var position = block_position(place.xyz);
    let corner = vec2f(vec2(shade >> 16u, shade >> 17u) & vec2(1u));
    if facing == CROSSED {
        let gust = sin(fract(globals.camera.phase * 900.0) * TAU + (grid.x + grid.z * 2.0) * (TAU / 16.0));
        position += vec3(0.05, 0.0, 0.03) * gust * corner.y;
    } else {
        // Merged faces meet in T-joints. Growing each by a fraction of a pixel closes the cracks.
        let out = (corner * 2.0 - 1.0) * length(position) * 6e-5;
        position += select(select(vec3(out, 0.0), vec3(out.x, 0.0, out.y), facing < 4u), vec3(0.0, out.yx), facing < 2u);
    }
    let open = f32((shade >> 12u) & 7u);
    let light = vec2f(vec2(shade >> 6u, shade) & vec2(63u)) / (max(open, 1.0) * 15.0);
    return BlockPoint(projection * vec4(position, 1.0), position, grid, on_face(grid, facing), vec3(light, open / 4.0), place.w);
}

@vertex
fn block_shadow_vertex(@location(0) place: vec4u) -> @builtin(position) vec4f {
    return projection * vec4(block_position(place.xyz), 1.0);
}

@vertex
fn leaf_shadow_vertex(@location(0) place: vec4u) -> LeafShadowPoint {
    let clip = projection * vec4(block_position(place.xyz), 1.0);
    return LeafShadowPoint(clip, on_face(block_grid(place.xyz), place.w & 7u), place.w);
}

@fragment
fn solid_fragment(in: BlockPoint) -> @location(0) vec4f {
    return lit_block(in, painted(in, blur_of(in.spread)), normal_of(in.finish & 7u));
}

@fragment
fn leaf_fragment(in: BlockPoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let blur = blur_of(in.spread);
    let color = painted(in, blur);
    // Far off, thin things would average away to nothing.
    if color.a < 0.5 - blur * 0.06 {
        discard;
    }
    let is_inside = !is_front && (in.finish & 7u) != CROSSED;
    return lit_block(in, vec4(color.rgb * select(1.0, 0.55, is_inside), color.a), normal_of(in.finish & 7u) * select(1.0, -1.0, is_inside));
}

@fragment
fn glowing_fragment(in: BlockPoint) -> @location(0) vec4f {
    let color = painted(in, blur_of(in.spread)).rgb * finishes[in.finish >> 3u].y;
    return vec4(through_air(color, in.position), 1.0);
}

@fragment
fn leaf_shadow_fragment(in: LeafShadowPoint) {
    if texel_of(in.finish >> 3u, fract(in.spread), 0u).a < 0.5 {
        discard;
    }
}

@fragment
fn liquid_fragment(in: BlockPoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let facing = in.finish & 7u;
    let flat_normal = normal_of(facing);
    // Ripples are as coarse as the texels around them, and run down the sides.
    let running = select(drift(vec2(0.0, -1800.0)), vec2(0.0), facing == 3u);
    let coarse = floor(on_face(in.grid, facing) * 16.0) / 16.0;
    let level = blur_of(in.spread);
    let swell = noise_at_level(coarse / 16.0 + drift(vec2(70.0, 21.0)) + running, level + 1.0);
    let ripple = noise_at_level(turned(coarse) / 32.0 + drift(vec2(-130.0, 90.0)) + running, level + 1.0);
    let slope = swell.zw * 0.06 + ripple.zw * 0.05;
    let normal = normalize(flat_normal - vec3(slope.x, 0.0, slope.y));
    let paint = texel_of(in.finish >> 3u, vec2(0.0), 4u);
    let distance = length(in.position);
    let ray = in.position / distance;
    let fade = 1.0 - fog_at(distance);
    if !is_front {
        if globals.flood.holds_eye == 0.0 {
            discard;
        }
        let whole = WaterPoint(in.clip, in.position, vec4(paint.rgb, 1.0), 1.0);
        return vec4(from_below(whole, normal, in.clip.xy), 1.0) * fade;
    }

    let ahead = dot(in.position, globals.camera.forward);
    var pixel = in.clip.xy + slope * globals.camera.size.y * saturate((rough_depth_behind(in.clip.xy) - ahead) * 0.5) / (ahead + 3.0);
    if rough_depth_behind(pixel) < ahead {
        pixel = in.clip.xy;
    }
    let wet = max(depth_behind(pixel) / dot(ray, globals.camera.forward) - distance, 0.0);
    let crossed = select(min(wet, 1.5), mix(wet * abs(ray.y), wet, 0.4), facing == 3u) + 0.5;
    let around = among_blocks(Around(ambient_on(flat_normal), 1.0, vec3(0.0), 0.0), in.light.xy);
    let sun = globals.air.direct * sunlit(in.position, flat_normal) * around.sun;
    let body = paint.rgb * (around.light * 0.6 + sun * 0.16 + finishes[in.finish >> 3u].y) * (1.0 + ripple.x * 0.3);
    let under = mix(body, color_behind(pixel), clearness(paint.rgb, mix(16.0, 0.3, paint.a), crossed));

    var mirror = reflect(ray, normalize(normal + flat_normal * min(distance * 0.04, 3.0)));
    mirror.y = abs(mirror.y);
    var mirrored = mix(around.light * 0.3, with_clouds(sky_gradient(mirror), mirror), around.sun);
    if globals.camera.mirrors_screen != 0.0 && facing == 3u {
        mirrored = mirrored_screen(in.position, mirror, mirrored);
    }
    let fresnel = 0.03 + 0.7 * fifth_power(1.0 - saturate(dot(normal, -ray)));
    let glints = reflected(Surface(in.position, normal, normal, vec3(0.0), 0.15, 0.0), -ray, globals.air.light) * sun;
    let color = mix(under, mirrored, fresnel) + glints;
    return vec4(mix(sky_gradient(ray), color, exp(-distance * globals.air.haze)), 1.0) * fade;
}

fn sixteenths_from_eye(place: vec3u) -> vec3i {
    return bitcast<vec3i>((place - globals.blocks.eye) << vec3(16u)) >> vec3(16u);
}

fn block_position(place: vec3u) -> vec3f {
    return vec3f(sixteenths_from_eye(place)) / 16.0 - globals.blocks.past;
}

fn block_grid(place: vec3u) -> vec3f {
    return vec3f(sixteenths_from_eye(place) + vec3i(globals.blocks.eye & vec3(4095u))) / 16.0;
}

// A plant is lit as the ground under it is.
fn normal_of(facing: u32) -> vec3f {
    let along = vec3f(vec3(facing >> 1u) == vec3(0u, 1u, 2u)) * (f32(facing & 1u) * 2.0 - 1.0);
    return select(along, vec3(0.0, 1.0, 0.0), facing == CROSSED);
}

// To the right and down, as the face is seen from outside.
fn on_face(grid: vec3f, facing: u32) -> vec2f {
    let across = select(grid.x, grid.z, facing < 2u) * select(1.0, -1.0, facing == 1u || facing == 4u);
    return vec2(across, select(-grid.y, grid.z, (facing >> 1u) == 1u));
}

// The level of the atlas, leaning to the sharper way so that slanting ground keeps its grain.
fn blur_of(spread: vec2f) -> f32 {
    let steps = vec2(length(dpdx(spread)), length(dpdy(spread))) * 16.0;
    return clamp(log2(mix(min(steps.x, steps.y), max(steps.x, steps.y), 0.6) + 1e-6), 0.0, 4.0);
}

fn texel_of(paint: u32, within: vec2f, level: u32) -> vec4f {
    let corner = vec2(paint % ATLAS_COLUMNS, paint / ATLAS_COLUMNS) * 16u;
    return textureLoad(atlas, (corner + min(vec2u(within * 16.0), vec2(15u))) >> vec2(level), level);
}

// Each block's brightness is hashed from its cell here, so that it does not keep faces apart.
fn painted(in: BlockPoint, blur: f32) -> vec4f {
    let facing = in.finish & 7u;
    let paint = in.finish >> 3u;
    let within = fract(on_face(in.grid, facing));
    var color = texel_of(paint, within, u32(blur));
    if blur > 0.0 {
        color = mix(color, texel_of(paint, within, u32(ceil(blur))), fract(blur));
    }
    let inward = normal_of(facing) * select(0.02, 0.0, facing == CROSSED);
    let cell = bitcast<vec3u>(vec3i(floor(in.grid - inward))) & vec3(255u);
    let luck = unpack4x8snorm(hash(cell.x | (cell.y << 8u) | (cell.z << 16u)));
    return vec4(color.rgb * (1.0 + (luck.x + luck.y * vec3(0.4, 0.0, -0.2)) * finishes[paint].x), color.a);
}

fn lit_block(in: BlockPoint, albedo: vec4f, normal: vec3f) -> vec4f {
    var around = among_blocks(Around(ambient_on(normal), 1.0, vec3(0.0), 0.0), saturate(in.light.xy));
    let open = square(1.0 - globals.blocks.occlusion * min((1.0 - in.light.z) * 1.2, 1.0));
    // Lamplight has no direction, so the sides differ a little to keep their edges.
    around.light *= open * (1.0 - 0.14 * abs(normal.x) - 0.04 * abs(normal.z));
    around.sun *= mix(open, 1.0, 0.45);
    let light = on_matt_in(around, in.position, normal, normal, in.clip.xy);
    let glow = finishes[in.finish >> 3u].y * saturate(albedo.a * 2.0 - 1.0);
    return vec4(through_air(albedo.rgb * (light + glow), in.position), 1.0);
}
