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

struct LightGrid {
    lights: array<Light, 128>,
    // A bit for each light, in 16 x 16 cells of the screen.
    cells: array<vec4u, 256>,
}

@group(1) @binding(0) var<uniform> grid: LightGrid;
@group(1) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(1) @binding(2) var shadow_sampler: sampler_comparison;

fn shade(surface: Surface, pixel: vec2f) -> vec3f {
    let air = globals.air;
    let view = -normalize(surface.position);
    let daylight = reaching_depth(surface.position);
    var color = from_sky(surface, view) * daylight;
    if dot(surface.normal, air.light) > 0.0 {
        let sun = air.direct * sunlit(surface.position, surface.smooth_normal) * caustics(surface.position);
        color += reflected(surface, view, air.light) * sun * daylight;
    }
    return color + from_lamps(surface, view, pixel);
}

fn from_sky(surface: Surface, view: vec3f) -> vec3f {
    let air = globals.air;
    // The sky is brighter on the sun's side, which gives shape to what is in shadow.
    let sunward = square(dot(surface.normal, air.sun) * 0.5 + 0.5);
    let around = mix(air.bounced, air.ambient, surface.normal.y * 0.5 + 0.5) + air.glow * sunward * 0.12;
    let mirror = reflect(-view, surface.normal);
    let mirrored = mix(air.bounced, sky_gradient(mirror), smoothstep(-0.2, 0.1, mirror.y));
    let head_on = mix(vec3(0.03), surface.albedo, surface.metallic);
    let grazing = fifth_power(1.0 - saturate(dot(surface.normal, view))) * square(1.0 - surface.roughness);
    let gloss = mix(head_on, vec3(1.0), grazing) * mix(mirrored, around, surface.roughness);
    return surface.albedo * (1.0 - surface.metallic) * around + gloss * mix(1.0 - surface.roughness, 1.0, surface.metallic);
}

fn from_lamps(surface: Surface, view: vec3f, pixel: vec2f) -> vec3f {
    let cell = min(vec2u(pixel / globals.camera.size * 16.0), vec2(15u));
    let masks = grid.cells[(15u - cell.y) * 16u + cell.x];
    var sum = vec3(0.0);
    for (var word = 0u; word < 4u; word++) {
        for (var mask = masks[word]; mask != 0u; mask &= mask - 1u) {
            let light = grid.lights[word * 32u + firstTrailingBit(mask)];
            let towards = light.position - surface.position;
            let squared = max(dot(towards, towards), 1e-6);
            let eased = square(saturate(1.0 - square(squared / square(light.range))));
            sum += light.color * eased / (1.0 + squared) * reflected(surface, view, towards * inverseSqrt(squared));
        }
    }
    return sum;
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
    var lit = 0.0;
    var left = 1.0;
    for (var cascade = 0u; cascade < globals.shadows.count && left > 0.0; cascade++) {
        let share = left * saturate((1.0 - distance / globals.shadows.ends[cascade]) / 0.15);
        if share > 0.0 {
            lit += share * sunlit_in(cascade, position, normal);
            left -= share;
        }
    }
    return lit + left;
}

fn sunlit_in(cascade: u32, position: vec3f, normal: vec3f) -> f32 {
    let lifted = position + (normal * 1.6 + globals.air.light * 0.7) * globals.shadows.texels[cascade];
    let at = globals.shadows.projections[cascade] * vec4(lifted, 1.0);
    let uv = at.xy * vec2(0.5, -0.5) + 0.5;
    let texel = 1.0 / f32(textureDimensions(shadow_maps).x);
    var sum = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2(tap % 3, tap / 3) - 1) * texel;
        sum += textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + offset, cascade, at.z);
    }
    return sum / 9.0;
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
    return clearness(globals.flood.color, max(globals.flood.clarity, 0.01), depth_in_flood(position) * 0.3);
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
