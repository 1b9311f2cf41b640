// Passes over the whole picture.

override BLOOM: bool = false;
// Whether the target's format turns linear light into sRGB by itself.
override TARGET_ENCODES: bool = false;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
@group(1) @binding(0) var bloom: texture_2d<f32>;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Point {
    let uv = vec2f(vec2(index & 1u, index >> 1u)) * 2.0;
    return Point(vec4(uv * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), uv);
}

@fragment
fn brights(in: Point) -> @location(0) vec4f {
    // Held to a range, so that one wild pixel cannot flash across the screen.
    let color = min(max(blurred(in.uv, 1.0), vec3(0.0)), vec3(24.0));
    return vec4(color * smoothstep(0.9, 3.0, max(color.r, max(color.g, color.b))), 1.0);
}

@fragment
fn shrink(in: Point) -> @location(0) vec4f {
    return vec4(blurred(in.uv, 1.0), 1.0);
}

@fragment
fn grow(in: Point) -> @location(0) vec4f {
    return vec4(blurred(in.uv, 0.75), 0.62);
}

@fragment
fn grade(in: Point) -> @location(0) vec4f {
    var color = max(read(in.uv), vec3(0.0));
    if BLOOM {
        color += textureSampleLevel(bloom, smoothly, in.uv, 0.0).rgb * 0.3;
    }
    // Under a step of noise hides the bands in a dark sky.
    let dither = fract(dot(floor(in.clip.xy), vec2(0.7548777, 0.5698403))) - 0.5;
    return finished(saturate(to_srgb(tone_mapped(color)) + dither / 255.0));
}

// Blurs along the edge that runs through a pixel, if there is one.
@fragment
fn fxaa(in: Point) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(picture));
    let centre = read(in.uv);
    let corners = vec4(
        luma(read(in.uv + texel * vec2(-0.5, -0.5))),
        luma(read(in.uv + texel * vec2(0.5, -0.5))),
        luma(read(in.uv + texel * vec2(-0.5, 0.5))),
        luma(read(in.uv + texel * vec2(0.5, 0.5))),
    );
    let darkest = min(luma(centre), min(min(corners.x, corners.y), min(corners.z, corners.w)));
    let lightest = max(luma(centre), max(max(corners.x, corners.y), max(corners.z, corners.w)));
    if lightest - darkest < max(0.03, lightest * 0.1) {
        return finished(centre);
    }
    let edge = vec2(dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)), dot(corners, vec4(1.0, -1.0, 1.0, -1.0)));
    let along = clamp(edge / (min(abs(edge.x), abs(edge.y)) + lightest * 0.1), vec2(-6.0), vec2(6.0)) * texel;
    let near = (read(in.uv + along / 6.0) + read(in.uv - along / 6.0)) * 0.5;
    let wide = near * 0.5 + (read(in.uv + along * 0.5) + read(in.uv - along * 0.5)) * 0.25;
    return finished(select(wide, near, luma(wide) < darkest || luma(wide) > lightest));
}

// A filmic curve: a slight toe, and a long shoulder on which bright colours pale towards white.
fn tone_mapped(color: vec3f) -> vec3f {
    let peak = max(color.r, max(color.g, color.b));
    let paled = min(color + max(peak - 1.0, 0.0) * 0.03, vec3(100.0));
    let lifted = paled * (paled + 0.012) / (paled + 0.024) * 1.15;
    return lifted * inverseSqrt(1.0 + lifted * lifted);
}

fn blurred(uv: vec2f, texels: f32) -> vec3f {
    let step = texels / vec2f(textureDimensions(picture));
    let across = step * vec2(1.0, -1.0);
    return (read(uv) + read(uv + step) + read(uv - step) + read(uv + across) + read(uv - across)) * 0.2;
}

fn read(uv: vec2f) -> vec3f {
    return textureSampleLevel(picture, smoothly, uv, 0.0).rgb;
}

fn luma(color: vec3f) -> f32 {
    return dot(color, vec3(0.299, 0.587, 0.114));
}

fn to_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308));
}

fn finished(srgb: vec3f) -> vec4f {
    let light = select(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, srgb <= vec3(0.04045));
    return vec4(select(srgb, light, TARGET_ENCODES), 1.0);
}
