// The sky, and what air and water do to light on its way to the eye.

// A colour as it arrives from `position`. In full fog it is exactly the sky behind it.
fn through_air(color: vec3f, position: vec3f) -> vec3f {
    let distance = length(position);
    let ray = position / distance;
    let hazy = mix(sky_gradient(ray), color, exp(-distance * globals.air.haze));
    var seen = through_flood(hazy, ray, distance);
    let fog = fog_at(distance);
    if fog > 0.0 {
        seen = mix(seen, backdrop(ray), fog);
    }
    return seen;
}

fn fog_at(distance: f32) -> f32 {
    return saturate((distance - globals.air.fog_start) / (globals.air.fog_end - globals.air.fog_start));
}

// What shows where nothing is drawn.
fn backdrop(ray: vec3f) -> vec3f {
    return through_flood(sky(ray), ray, 1e5);
}

fn through_flood(color: vec3f, ray: vec3f, distance: f32) -> vec3f {
    let flood = globals.flood;
    if flood.holds_eye == 0.0 {
        return color;
    }
    let walls = select(-flood.min, flood.max, ray > vec3(0.0)) / max(abs(ray), vec3(1e-6));
    let wet = min(distance, min(walls.x, min(walls.y, walls.z)));
    // The water is brighter towards its surface, and darker the deeper the eye.
    let dimming = exp(-flood.max.y * 0.25 / flood.clarity) * (1.2 + 0.8 * ray.y);
    return mix(murk(flood.color) * dimming, color, clearness(flood.color, flood.clarity, wet * 0.6));
}

// The share of each primary that crosses so many metres of water. Its own hue goes furthest.
fn clearness(color: vec3f, clarity: f32, metres: f32) -> vec3f {
    let hue = color / max(max(color.r, color.g), max(color.b, 1e-4));
    return exp((hue * 0.72 - 1.0) * (metres * 4.0 / clarity));
}

// The light that deep water sends back.
fn murk(color: vec3f) -> vec3f {
    return color * (globals.air.ambient * 0.7 + globals.air.direct * globals.air.light.y * 0.25);
}

fn sky(ray: vec3f) -> vec3f {
    var color = sky_gradient(ray);
    if ray.y > 0.0 {
        color += (sun_disc(ray) + night_lights(ray)) * smoothstep(0.0, 0.03, ray.y);
        color = with_clouds(color, ray);
    }
    return color;
}

fn sky_gradient(ray: vec3f) -> vec3f {
    let air = globals.air;
    let height = max(ray.y, 0.0);
    let sunward = dot(ray, air.sun) * 0.5 + 0.5;
    let low = exp(-height * 4.5);
    let halo = fifth_power(fifth_power(sunward) * sunward);
    return mix(air.zenith, air.horizon, low) + air.glow * (fifth_power(sunward) * low * 0.75 + halo * 0.4);
}

fn sun_disc(ray: vec3f) -> vec3f {
    let angle = distance(ray, globals.air.sun);
    let color = mix(vec3(1.0, 0.42, 0.12), vec3(1.0, 0.92, 0.78), smoothstep(0.0, 0.3, ray.y));
    return color * (30.0 * (1.0 - smoothstep(0.016, 0.021, angle)) + 1.2 * exp(-angle * 28.0));
}

fn night_lights(ray: vec3f) -> vec3f {
    let air = globals.air;
    if air.night == 0.0 {
        return vec3(0.0);
    }
    // Undoing the sky's turn gives a direction among the fixed stars.
    let pole = air.pole.xyz;
    let along = pole * dot(pole, ray);
    let among = along + (ray - along) * cos(air.pole.w) - cross(pole, ray) * sin(air.pole.w);

    let cell = vec3u(vec3i(floor(among * 70.0)) + 128);
    let luck = unpack4x8unorm(hash(cell.x | (cell.y << 8u) | (cell.z << 16u)));
    let star = floor(among * 70.0) + 0.25 + luck.xyz * 0.5;
    let spark = square(saturate(1.0 - distance(among * 70.0, star) / 0.16));
    let stars = mix(vec3(1.0, 0.8, 0.6), vec3(0.6, 0.8, 1.0), luck.x) * spark * (0.12 + 2.5 * fifth_power(luck.w));

    let angle = distance(ray, -air.sun);
    let disc = 1.0 - smoothstep(0.026, 0.028, angle);
    let face = 1.5 + 1.6 * noise_at_level(among.yz * 7.0, 2.0).x;
    let moon = vec3(0.75, 0.85, 1.0) * (disc * face + 0.1 * exp(-angle * 11.0));
    return (stars * (1.0 - disc) * smoothstep(0.0, 0.25, ray.y) + moon) * air.night;
}

fn with_clouds(behind: vec3f, ray: vec3f) -> vec3f {
    let air = globals.air;
    let at = ray.xz / (ray.y + 0.16) * 0.11;
    let thickness = cloud_at(at);
    if thickness <= 0.0 {
        return behind;
    }
    // A cloud is lit where it is thinner towards the light.
    let lit = saturate(0.6 + (thickness - cloud_at(at + air.light.xz * 0.012)) * 2.6 - thickness * 0.55);
    let sunward = fifth_power(dot(ray, air.sun) * 0.5 + 0.5);
    let shade = air.ambient * 0.55 + air.horizon * 0.32;
    let color = shade + (air.direct * 0.5 + air.glow * (0.15 + sunward * 0.9)) * lit;
    return mix(behind, color, smoothstep(0.0, 0.3, thickness) * smoothstep(0.0, 0.16, ray.y));
}

fn cloud_at(at: vec2f) -> f32 {
    let broad = noise_at_level(at + drift(vec2(3.0, 1.0)), 0.0).x;
    let ragged = noise_at_level(turned(at) + drift(vec2(22.0, -3.0)), 0.0).y;
    return broad + ragged * 0.2 + globals.air.clouds * 2.0 - 1.0 - step(globals.air.clouds, 0.0);
}
