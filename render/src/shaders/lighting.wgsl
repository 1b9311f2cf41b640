// How a surface takes the light of the sun, the sky and the lamps.

struct Surface {
    position: vec3f,
    normal: vec3f,
    // The normal before any bumps, along which shadows are biased.
    smooth_normal: vec3f,
    albedo: vec3f,
    roughness: f32,
    metallic: f32,
}

struct Light {
    position: vec3f,
    range: f32,
    color: vec3f,
}

struct Lamplight {
    direction: vec3f,
    color: vec3f,
}

struct LightGrid {
    lights: array<Light, 128>,
    // A bit for each light, in 16 x 16 cells of the screen.
    cells: array<vec4u, 256>,
    // The same, in four shells to each doubling of the distance.
    shells: array<vec4u, 32>,
}

@group(1) @binding(0) var<uniform> grid: LightGrid;
@group(1) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(1) @binding(2) var shadow_sampler: sampler_comparison;

fn shade(surface: Surface, around: Around, pixel: vec2f) -> vec3f {
    let view = -normalize(surface.position);
    let facing = dot(surface.normal, globals.air.light);
    var color = from_around(surface, around, view);
    if facing * around.sun > 0.0 {
        color += reflected(surface, view, globals.air.light) * sunlight(surface.position, surface.smooth_normal) * around.sun;
    }
    return color * reaching_depth(surface.position) + from_lamps(surface, view, pixel);
}

// The light on a surface with no gloss, which costs far less.
fn on_matt(position: vec3f, normal: vec3f, smooth_normal: vec3f, pixel: vec2f) -> vec3f {
    return on_matt_in(light_around(position, normal), position, normal, smooth_normal, pixel);
}

fn on_matt_in(around: Around, position: vec3f, normal: vec3f, smooth_normal: vec3f, pixel: vec2f) -> vec3f {
    let facing = dot(normal, globals.air.light) * around.sun;
    var light = around.light;
    if facing > 0.0 {
        light += sunlight(position, smooth_normal) * facing;
    }
    light *= reaching_depth(position);
    for (var masks = lamps_at(position, pixel); any(masks != vec4(0u));) {
        let lamp = next_lamp(&masks, position);
        light += lamp.color * saturate(dot(normal, lamp.direction));
    }
    return light;
}

fn sunlight(position: vec3f, normal: vec3f) -> vec3f {
    return globals.air.direct * (sunlit(position, normal) * caustics(position));
}

// The sky is brighter on the sun's side, which gives shape to what is in shadow.
fn ambient_on(normal: vec3f) -> vec3f {
    let sunward = square(dot(normal, globals.air.sun) * 0.5 + 0.5);
    return mix(globals.air.bounced, globals.air.ambient, normal.y * 0.5 + 0.5) + globals.air.glow * (sunward * 0.12);
}

// The grid's light within it, and the sky's without.
fn light_around(position: vec3f, normal: vec3f) -> Around {
    let near = from_grid(position, normal);
    return Around(mix(ambient_on(normal), near.light, near.share), mix(1.0, near.sun, near.share), near.lean, near.share);
}

// What is left of the open air's light in a cell with so much of the sky's and of the blocks', from
// 0 to 1. Lamps count for less where it is bright already, as they do to an eye.
fn among_blocks(outdoors: Around, levels: vec2f) -> Around {
    let sky = levels.x * square(levels.x);
    let day = saturate(globals.air.ambient.g * 3.0) * sky;
    let lamps = globals.blocks.lamplight * (square(levels.y) * mix(0.25, 1.0, square(levels.y)) * (1.0 - 0.8 * day));
    let light = outdoors.light * sky * 1.25 + lamps + globals.blocks.gloom;
    return Around(light, outdoors.sun * smoothstep(0.25, 0.75, levels.x), outdoors.lean, max(outdoors.share, 1.0 - sky));
}

fn from_around(surface: Surface, around: Around, view: vec3f) -> vec3f {
    // What is this rough mirrors only a blur.
    if surface.roughness > 0.8 {
        return surface.albedo * around.light;
    }
    let polish = 1.0 - surface.roughness / 0.8;
    let mirror = reflect(-view, surface.normal);
    let outdoors = mix(globals.air.bounced, sky_gradient(mirror), smoothstep(-0.2, 0.1, mirror.y));
    // Baked light has no lamps to glint, so its brighter side does.
    let glint = fifth_power(square(saturate(dot(mirror, around.lean)))) * 8.0;
    let indoors = around.light * (1.0 + dot(mirror - surface.normal, around.lean) * 0.4 + glint);
    let blurred = mix(around.light, mix(outdoors, indoors, around.share), polish);
    let mirrored = from_probes(surface.position, mirror, surface.roughness, blurred);
    let head_on = mix(vec3(0.04 * polish), surface.albedo, surface.metallic);
    let grazing = fifth_power(1.0 - saturate(dot(surface.normal, view))) * square(polish);
    let gloss = mix(head_on, vec3(1.0), grazing) * mirrored;
    return surface.albedo * (1.0 - surface.metallic) * around.light + gloss;
}

fn from_lamps(surface: Surface, view: vec3f, pixel: vec2f) -> vec3f {
    var sum = vec3(0.0);
    for (var masks = lamps_at(surface.position, pixel); any(masks != vec4(0u));) {
        let lamp = next_lamp(&masks, surface.position);
        if any(lamp.color != vec3(0.0)) {
            sum += lamp.color * reflected(surface, view, lamp.direction);
        }
    }
    return sum;
}

fn lamps_at(position: vec3f, pixel: vec2f) -> vec4u {
    let cell = min(vec2u(pixel / globals.camera.size * 16.0), vec2(15u));
    let shell = min(u32(log2(max(dot(position, position), 1.0)) * 2.0), 31u);
    return grid.cells[(15u - cell.y) * 16u + cell.x] & grid.shells[shell];
}

// Takes one light out of the masks, and gives it as it arrives at `position`.
fn next_lamp(masks: ptr<function, vec4u>, position: vec3f) -> Lamplight {
    let left = *masks;
    let words = select(vec4(4u), vec4(0u, 1u, 2u, 3u), left != vec4(0u));
    let word = min(min(words.x, words.y), min(words.z, words.w));
    let own = select(vec4(0u), left, words == vec4(word));
    *masks = left & (left - min(own, vec4(1u)));

    let light = grid.lights[word * 32u + firstTrailingBit(own.x | own.y | own.z | own.w)];
    let towards = light.position - position;
    let squared = max(dot(towards, towards), 1e-6);
    let eased = square(saturate(1.0 - square(squared / square(light.range))));
    return Lamplight(towards * inverseSqrt(squared), light.color * (eased / (1.0 + squared)));
}

// Lambert and GGX, scaled so that a white surface facing a light shows that light's colour.
fn reflected(surface: Surface, view: vec3f, light: vec3f) -> vec3f {
    let half_way = normalize(view + light + 1e-6);
    let alpha_squared = square(square(clamp(surface.roughness, 0.08, 1.0)));
    let spread = square(square(saturate(dot(surface.normal, half_way))) * (alpha_squared - 1.0) + 1.0);
    let masking = max(square(dot(light, half_way)), 0.1) * (surface.roughness * 4.0 + 2.0);
    let gloss = mix(vec3(0.04), surface.albedo, surface.metallic) * min(alpha_squared / (spread * masking), 300.0);
    return (surface.albedo * (1.0 - surface.metallic) + gloss) * saturate(dot(surface.normal, light));
}

// From 0 in shadow to 1. Each cascade fades into the next, and the last into no shadow.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    let distance = length(position);
    // A cascade that is not in use ends at 0, and so is passed.
    let passed = dot(step(globals.shadows.ends, vec4(distance)), vec4(1.0));
    if passed == 4.0 {
        return 1.0;
    }
    let cascade = u32(passed) + globals.shadows.count - 4u;
    let lit = sunlit_in(cascade, position, normal);
    let fade = (distance / globals.shadows.ends[cascade] - 0.88) / 0.12;
    if fade <= 0.0 {
        return lit;
    }
    if cascade + 1u == globals.shadows.count {
        return mix(lit, 1.0, fade);
    }
    return mix(lit, sunlit_in(cascade + 1u, position, normal), fade);
}

fn sunlit_in(cascade: u32, position: vec3f, normal: vec3f) -> f32 {
    let lifted = position + (normal * 1.4 + globals.air.light * 0.7) * globals.shadows.texels[cascade];
    let at = globals.shadows.projections[cascade] * vec4(lifted, 1.0);
    let uv = at.xy * vec2(0.5, -0.5) + 0.5;
    let aside = vec2(0.55, -0.55) / f32(textureDimensions(shadow_maps).x);
    return 0.25 * (textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + aside.xx, cascade, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + aside.xy, cascade, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + aside.yx, cascade, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + aside.yy, cascade, at.z));
}

// How far under the flood a point is, or 0.
fn depth_in_flood(position: vec3f) -> f32 {
    let inside = all(position > globals.flood.min) && all(position < globals.flood.max);
    return select(0.0, globals.flood.max.y - position.y, inside);
}

// What is blended is drawn after the water, so it fades by itself when it is across the surface.
fn past_flood(position: vec3f) -> f32 {
    let flood = globals.flood;
    let depth = depth_in_flood(position);
    if flood.holds_eye == 0.0 {
        return exp(-depth * 3.0 / max(flood.clarity, 0.01));
    }
    return select(1.0, smoothstep(0.45, 0.7, normalize(position).y), position.y > flood.max.y);
}

fn reaching_depth(position: vec3f) -> vec3f {
    let depth = depth_in_flood(position);
    if depth == 0.0 {
        return vec3(1.0);
    }
    return clearness(globals.flood.color, globals.flood.clarity, depth * 0.3);
}

// The bright net that waves throw on what is under them.
fn caustics(position: vec3f) -> f32 {
    let depth = depth_in_flood(position);
    if depth == 0.0 {
        return 1.0;
    }
    let at = (position.xz + globals.camera.wrapped_eye.xz) / 4.0;
    let first = noise_at_level(at + drift(vec2(130.0, 70.0)), 2.5).x;
    let second = noise_at_level(at + drift(vec2(-110.0, -95.0)), 2.5).y;
    let net = fifth_power(saturate(1.0 - abs(first + second) * 1.6));
    return 1.0 + (net * 1.6 - 0.35) * saturate(depth * 2.0) * exp(-length(position) * 0.03);
}
