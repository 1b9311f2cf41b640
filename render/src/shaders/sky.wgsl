// One triangle on the far plane, for wherever nothing else was drawn.

struct SkyPoint {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyPoint {
    let camera = globals.camera;
    let corner = vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0;
    let aside = corner * camera.tangents;
    return SkyPoint(vec4(corner, 0.0, 1.0), camera.forward + camera.right * aside.x + camera.up * aside.y);
}

@fragment
fn sky_fragment(in: SkyPoint) -> @location(0) vec4f {
    return vec4(backdrop(normalize(in.ray)), 1.0);
}
