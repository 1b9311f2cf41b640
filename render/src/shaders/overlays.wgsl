// Particles and lines.

struct SpritePoint {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    // Multiplied by its alpha. What glows has none, and so only adds.
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) depth_and_radius: vec2f,
}

struct LinePoint {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn sprite_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) ball: vec4f,
    @location(1) color: vec4f,
    @location(2) glows: f32,
) -> SpritePoint {
    let camera = globals.camera;
    let corner = vec2f(vec2(index & 1u, index >> 1u)) * 2.0 - 1.0;
    let clip = projection * vec4(ball.xyz + (camera.right * corner.x + camera.up * corner.y) * ball.w, 1.0);
    let distance = length(ball.xyz);
    let ray = ball.xyz / distance;

    var seen = vec4(color.rgb * exp(-distance * globals.air.haze), 0.0);
    if glows == 0.0 {
        let normal = normalize(vec3(0.0, 1.001, 0.0) - ray + globals.air.light);
        let light = on_matt(ball.xyz, normal, normal, pixel_of(projection * vec4(ball.xyz, 1.0)));
        seen = vec4(through_air(color.rgb * light, ball.xyz), 1.0);
    }
    let opacity = saturate(color.a) * (1.0 - fog_at(distance)) * past_flood(ball.xyz);
    return SpritePoint(clip, corner, seen * opacity, vec2(clip.w, ball.w));
}

@fragment
fn sprite_fragment(in: SpritePoint) -> @location(0) vec4f {
    // It fades as it nears a surface, so that no edge shows where the two cross.
    let clear = saturate((rough_depth_behind(in.clip.xy) - in.depth_and_radius.x) / in.depth_and_radius.y);
    return in.color * square(saturate(1.0 - dot(in.corner, in.corner))) * clear;
}

@vertex
fn line_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> LinePoint {
    var clip = projection * vec4(position, 1.0);
    // Halving the depth from the near plane takes the far plane away.
    clip.z = (clip.z + clip.w) * 0.5;
    return LinePoint(clip, color);
}

@fragment
fn line_fragment(in: LinePoint) -> @location(0) vec4f {
    let is_hidden = 0.99 / in.clip.w > depth_behind(in.clip.xy);
    return vec4(in.color.rgb, 1.0) * in.color.a * select(1.0, 0.15, is_hidden);
}
