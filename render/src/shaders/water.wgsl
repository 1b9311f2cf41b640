// The surface of water, from above and from below.

struct WaterPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat) color_and_clarity: vec4f,
    @location(2) @interpolate(flat) waves: f32,
}

@vertex
fn water_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) corners: vec4f,
    @location(1) color_and_clarity: vec4f,
    @location(2) level_and_waves: vec2f,
) -> WaterPoint {
    let place = select(corners.xy, corners.zw, vec2(index & 1u, index >> 1u) == vec2(1u));
    let position = vec3(place.x, level_and_waves.x, place.y);
    return WaterPoint(projection * vec4(position, 1.0), position, color_and_clarity, level_and_waves.y);
}

@fragment
fn water_fragment(in: WaterPoint) -> @location(0) vec4f {
    let world = in.position.xz + globals.camera.wrapped_eye.xz;
    let swell = noise(world / vec2(32.0, 64.0) + drift(vec2(52.0, 9.0)));
    let chop = noise(turned(world) / 64.0 + drift(vec2(-95.0, 70.0)));
    let ripple = noise(world / 8.0 + drift(vec2(120.0, -170.0)));
    let slope = (swell.zw * 0.1 + chop.zw * 0.085 + ripple.zw * 0.06) * in.waves;
    let normal = normalize(vec3(-slope.x, 1.0, -slope.y));

    // What is seen through the surface is shifted by its slope, unless that lands on something nearer.
    let ahead = dot(in.position, globals.camera.forward);
    let gap = rough_depth_behind(in.clip.xy) - ahead;
    var pixel = in.clip.xy + slope * globals.camera.size.y * saturate(gap * 0.5) / (ahead + 2.0);
    if rough_depth_behind(pixel) < ahead {
        pixel = in.clip.xy;
    }

    var color: vec3f;
    if in.position.y < 0.0 {
        color = from_above(in, normal, pixel, chop.y + ripple.y);
    } else {
        color = from_below(in, normal, pixel);
    }
    // Fog thins the water to whatever is behind it, which is in fog itself.
    return vec4(color, 1.0) * (1.0 - fog_at(length(in.position)));
}

fn from_above(in: WaterPoint, normal: vec3f, pixel: vec2f, froth: f32) -> vec3f {
    let air = globals.air;
    let distance = length(in.position);
    let ray = in.position / distance;
    let wet = max(depth_behind(pixel) / dot(ray, globals.camera.forward) - distance, 0.0);
    let depth = wet * -ray.y;
    let around = from_grid(in.position, vec3(0.0, 1.0, 0.0));
    let indoors = around.share * (1.0 - around.sun);
    let sun = air.direct * sunlit(in.position, vec3(0.0, 1.0, 0.0)) * (1.0 - indoors);
    let tint = in.color_and_clarity.rgb;
    // Light bends down as it enters, so it crosses less water than the straight ray does.
    let under = mix(mix(murk(tint), tint * around.light, indoors), color_behind(pixel), clearness(tint, in.color_and_clarity.a, mix(depth, wet, 0.4)));

    // Far off, the faces of waves that slope away are hidden, so the surface looks calmer.
    var mirror = reflect(ray, normalize(normal + vec3(0.0, 0.6 + min(distance * 0.04, 3.0), 0.0)));
    mirror.y = abs(mirror.y);
    var mirrored = mix(with_clouds(sky_gradient(mirror), mirror), around.light * 0.5, indoors);
    mirrored = from_probes(in.position, mirror, 0.1, mirrored);
    if globals.camera.mirrors_screen != 0.0 {
        mirrored = mirrored_screen(in.position, mirror, mirrored);
    }
    let shore = smoothstep(0.0, 0.06, depth);
    let fresnel = (0.02 + 0.85 * fifth_power(1.0 - saturate(dot(normal, -ray)))) * shore;
    let gloss = Surface(in.position, normal, normal, vec3(0.0), 0.13, 0.0);
    let glints = reflected(gloss, -ray, air.light) * sun + from_lamps(gloss, -ray, in.clip.xy);
    var color = mix(under, mirrored, fresnel) + glints * shore;

    let lapping = sin(depth * 22.0 + fract(globals.camera.phase * 900.0) * TAU + froth * 3.0);
    let foam = smoothstep(0.45, 0.95, 1.0 - depth * 3.2 + froth * 0.55 + lapping * 0.18) * shore;
    color = mix(color, (mix(air.ambient, around.light, indoors) + sun * air.light.y) * 0.7, foam * 0.6 * saturate(in.waves));
    return mix(sky_gradient(ray), color, exp(-distance * air.haze));
}

// Straight up, the world above shows through a window. Beyond that the surface mirrors the deep.
fn from_below(in: WaterPoint, normal: vec3f, pixel: vec2f) -> vec3f {
    let distance = length(in.position);
    let ray = in.position / distance;
    let facing = dot(ray, normalize(normal * vec3(2.5, 1.0, 2.5)));
    let sheen = murk(in.color_and_clarity.rgb) * (1.0 + 2.5 * saturate(facing));
    return mix(through_flood(sheen, ray, distance), color_behind(pixel), smoothstep(0.45, 0.7, facing));
}

// Follows a ray across the screen in growing steps, until it passes behind something.
fn mirrored_screen(start: vec3f, ray: vec3f, otherwise: vec3f) -> vec3f {
    var before = 0.0;
    var along = 0.25 + length(start) * 0.01;
    for (var tries = 0; tries < 16; tries++) {
        let at = on_picture(start + ray * along);
        // Past the sides of the screen, its last column is a better guess than the sky.
        if at.z <= 0.0 || at.y < 0.0 || at.y > globals.camera.size.y {
            break;
        }
        let gap = at.z - rough_depth_behind(at.xy);
        if gap > 0.0 && gap < (along - before) * 1.5 {
            let hit = crossing(start, ray, before, along);
            return mix(otherwise, color_behind(hit), saturate(hit.y / globals.camera.size.y * 12.0));
        }
        before = along;
        along = along * 1.45 + 0.2;
    }
    return otherwise;
}

fn crossing(start: vec3f, ray: vec3f, before: f32, after: f32) -> vec2f {
    var span = vec2(before, after);
    for (var halvings = 0; halvings < 4; halvings++) {
        let middle = (span.x + span.y) * 0.5;
        let at = on_picture(start + ray * middle);
        span = select(vec2(middle, span.y), vec2(span.x, middle), at.z > rough_depth_behind(at.xy));
    }
    return on_picture(start + ray * span.y).xy;
}

// A point's pixel, and its depth in metres.
fn on_picture(position: vec3f) -> vec3f {
    let clip = projection * vec4(position, 1.0);
    return vec3((clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * globals.camera.size, clip.w);
}
