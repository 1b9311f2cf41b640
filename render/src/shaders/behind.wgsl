// What the opaque pass drew. `Depth` and `SAMPLES` are put before this, to suit the MSAA.

@group(2) @binding(0) var behind_depth: Depth;
@group(2) @binding(1) var behind_color: texture_2d<f32>;
@group(2) @binding(2) var behind_sampler: sampler;

// Of a pixel's furthest sample, since the nearer ones hide whatever asks.
fn depth_behind(pixel: vec2f) -> f32 {
    var stored = 1.0;
    for (var index = 0; index < SAMPLES; index++) {
        stored = min(stored, textureLoad(behind_depth, on_screen(pixel), index));
    }
    return metres_ahead(stored);
}

fn rough_depth_behind(pixel: vec2f) -> f32 {
    return metres_ahead(textureLoad(behind_depth, on_screen(pixel), 0));
}

fn color_behind(pixel: vec2f) -> vec3f {
    return textureSampleLevel(behind_color, behind_sampler, pixel / globals.camera.size, 0.0).rgb;
}

fn on_screen(pixel: vec2f) -> vec2i {
    return vec2i(clamp(pixel, vec2(0.0), globals.camera.size - 1.0));
}

// Along the camera's axis. The sky is as good as endlessly far.
fn metres_ahead(stored: f32) -> f32 {
    let camera = globals.camera;
    return select(camera.near * camera.far / (stored * (camera.far - camera.near) + camera.near), 1e6, stored == 0.0);
}
