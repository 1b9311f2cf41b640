// Reads baked light. RGBM does not interpolate, so each texel is decoded before it is filtered.

@group(1) @binding(5) var<storage> baked: array<u32>;

// The light that reaches a surface, but for the sun's and the lamps'.
struct Around {
    light: vec3f,
    // How much of the real-time sun gets through.
    sun: f32,
    // Towards the brighter side, and longer the more one-sided the light is.
    lean: vec3f,
    // From 0 where the light is the sky's to 1 where it is baked.
    share: f32,
}

fn baked_texel(index: u32) -> vec3f {
    let texel = unpack4x8unorm(baked[index]);
    return texel.rgb * (texel.a * 8.0);
}

// `place` is in texels, whose centres are at halves.
fn baked_picture(start: u32, size: vec2u, place: vec2f) -> vec3f {
    let at = clamp(place - 0.5, vec2(0.0), vec2f(size - 1u));
    let low = vec2u(at);
    let high = min(low + 1u, size - 1u);
    let rows = start + vec2(low.y, high.y) * size.x;
    let share = at - vec2f(low);
    return mix(
        mix(baked_texel(rows.x + low.x), baked_texel(rows.x + high.x), share.x),
        mix(baked_texel(rows.y + low.x), baked_texel(rows.y + high.x), share.x),
        share.y,
    );
}

// Its share fades out over one spacing past the grid's last points.
fn from_grid(position: vec3f, normal: vec3f) -> Around {
    let counts = globals.baked.counts;
    if counts.x == 0u {
        return Around();
    }
    let free = (position - globals.baked.origin) / globals.baked.spacing;
    let at = clamp(free, vec3(0.0), vec3f(counts - 1u));
    var sum = Around(vec3(0.0), 0.0, vec3(0.0), saturate(1.0 - distance(free, at)));
    if sum.share == 0.0 {
        return sum;
    }
    let faces = vec3(0u, 2u, 4u) + vec3u(normal < vec3(0.0));
    let facing = normal * normal;
    var total = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        let side = (vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1u);
        let point = min(vec3u(at) + side, counts - 1u);
        let start = globals.baked.grid_start + ((point.z * counts.y + point.y) * counts.x + point.x) * 8u;
        let near = select(1.0 - fract(at), fract(at), side == vec3(1u));
        let sun_and_presence = unpack4x8unorm(baked[start + 6u]);
        let weight = near.x * near.y * near.z * (sun_and_presence.y + 1e-4);
        sum.light += weight * (baked_texel(start + faces.x) * facing.x
            + baked_texel(start + faces.y) * facing.y
            + baked_texel(start + faces.z) * facing.z);
        sum.sun += weight * sun_and_presence.x;
        sum.lean += weight * unpack4x8snorm(baked[start + 7u]).xyz;
        total += weight;
    }
    return Around(sum.light / total, sum.sun / total, sum.lean / total, sum.share);
}

// A lightmap knows no direction, so the grid says which side of a bump is the brighter.
fn from_lightmap(place: vec2f, position: vec3f, normal: vec3f, smooth_normal: vec3f, has_relief: bool) -> Around {
    var around = Around(baked_picture(0u, globals.baked.lightmap, place), 0.0, vec3(0.0), 1.0);
    if has_relief {
        let near = from_grid(position + smooth_normal * 0.3, smooth_normal);
        let sun = near.sun * saturate(globals.air.direct.g) * step(0.0, dot(smooth_normal, globals.air.light));
        around.lean = mix(near.lean, globals.air.light, sun * 0.8);
        around.light *= max(1.0 + dot(normal - smooth_normal, around.lean * 1.3 + smooth_normal * 0.5), 0.15);
    }
    return around;
}

// What the probes that hold a point show along a ray, and where they fade, `otherwise`.
fn from_probes(position: vec3f, ray: vec3f, roughness: f32, otherwise: vec3f) -> vec3f {
    var sum = vec4(0.0);
    var cover = 0.0;
    for (var index = 0u; index < globals.baked.probe_count; index++) {
        let probe = globals.baked.probes[index];
        let depth = 1.0 - distance(position, probe.position) / probe.radius;
        if depth > 0.0 {
            let level = roughness * f32(probe.levels - 1u);
            let seen = mix(probe_level(probe, u32(level), ray), probe_level(probe, u32(ceil(level)), ray), fract(level));
            sum += vec4(seen * probe.intensity, 1.0) * (depth * depth);
            cover = max(cover, saturate(depth * 4.0));
        }
    }
    return mix(otherwise, sum.rgb / max(sum.a, 1e-12), cover);
}

fn probe_level(probe: Probe, level: u32, ray: vec3f) -> vec3f {
    var start = probe.start;
    var size = probe.size;
    for (var passed = 0u; passed < level; passed++) {
        start += 6u * size * size;
        size = max(size / 2u, 1u);
    }
    let along = abs(ray);
    var face = 4u + u32(ray.z < 0.0);
    var place = vec2(ray.x * sign(ray.z), -ray.y) / along.z;
    if along.x >= max(along.y, along.z) {
        face = u32(ray.x < 0.0);
        place = vec2(-ray.z * sign(ray.x), -ray.y) / along.x;
    } else if along.y >= along.z {
        face = 2u + u32(ray.y < 0.0);
        place = vec2(ray.x, ray.z * sign(ray.y)) / along.y;
    }
    return baked_picture(start + face * size * size, vec2(size), (place * 0.5 + 0.5) * f32(size));
}
