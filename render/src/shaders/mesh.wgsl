// Instanced meshes, rigid or skinned.

const SKINNED = 1u;
const UNLIT = 2u;
const MIRRORED = 4u;
const NORMAL_MAPPED = 8u;
const TEXTURED = 16u;
const LIGHTMAPPED = 32u;
// The two high bytes of the flags are then the sky's light and the blocks'.
const AMONG_BLOCKS = 64u;
const MAX_GLOW = 16.0;

struct Instance {
    // The rows of an affine transform, so a vector goes on its left.
    place: mat3x4f,
    color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    roughness: f32,
    metallic: f32,
    first_joint: u32,
    flags: u32,
}

@group(0) @binding(2) var<storage> instances: array<Instance>;
@group(0) @binding(3) var<storage> joints: array<mat3x4f>;
@group(2) @binding(0) var color_texture: texture_2d<f32>;
@group(2) @binding(1) var color_sampler: sampler;
@group(2) @binding(2) var surface_texture: texture_2d<f32>;
@group(2) @binding(3) var surface_sampler: sampler;
@group(2) @binding(4) var normal_texture: texture_2d<f32>;
@group(2) @binding(5) var normal_sampler: sampler;
@group(2) @binding(6) var emissive_texture: texture_2d<f32>;
@group(2) @binding(7) var emissive_sampler: sampler;

struct MeshVertex {
    @location(0) position: vec3f,
    @location(1) normal_and_glow: vec4f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
    @location(6) instance: u32,
}

struct MeshPoint {
    @builtin(position) clip: vec4f,
    // At the centroid, or MSAA would shade thin triangles from far outside them.
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal_and_glow: vec4f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(perspective, centroid) color: vec4f,
    @location(4) @interpolate(flat) instance: u32,
    @location(5) @interpolate(perspective, centroid) lightmap: vec2f,
}

struct ShadowPoint {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) alpha_and_cutoff: vec2f,
}

@vertex
fn mesh_vertex(in: MeshVertex) -> MeshPoint {
    let place = placed(in);
    let position = vec4(in.position, 1.0) * place;
    let normal = vec4(normalize(carried(in.normal_and_glow.xyz, place)), in.normal_and_glow.w);
    let color = in.color * instances[in.instance].color;
    let lightmap = vec2f(vec2(dot(in.joints, vec4(1u, 0x100u, 0x10000u, 0x1000000u)), pack4x8unorm(in.weights))) / 65536.0;
    return MeshPoint(projection * vec4(position, 1.0), position, normal, in.uv, color, in.instance, lightmap);
}

@vertex
fn opaque_shadow_vertex(in: MeshVertex) -> @builtin(position) vec4f {
    return projection * vec4(vec4(in.position, 1.0) * placed(in), 1.0);
}

@vertex
fn cutout_shadow_vertex(in: MeshVertex) -> ShadowPoint {
    let instance = &instances[in.instance];
    let clip = projection * vec4(vec4(in.position, 1.0) * placed(in), 1.0);
    return ShadowPoint(clip, in.uv, vec2(in.color.a * instance.color.a, instance.cutoff));
}

@fragment
fn opaque_fragment(in: MeshPoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return vec4(mesh_color(in, is_front).rgb, 1.0);
}

@fragment
fn cutout_fragment(in: MeshPoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = mesh_color(in, is_front);
    if color.a < instances[in.instance].cutoff {
        discard;
    }
    return vec4(color.rgb, 1.0);
}

@fragment
fn blend_fragment(in: MeshPoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = mesh_color(in, is_front);
    return vec4(color.rgb, 1.0) * saturate(color.a) * (1.0 - fog_at(length(in.position))) * past_flood(in.position);
}

@fragment
fn cutout_shadow_fragment(in: ShadowPoint) {
    if textureSample(color_texture, color_sampler, in.uv).a * in.alpha_and_cutoff.x < in.alpha_and_cutoff.y {
        discard;
    }
}

// The instance's transform, after that of the vertex's joints if it has any.
fn placed(in: MeshVertex) -> mat3x4f {
    let instance = &instances[in.instance];
    let total = dot(in.weights, vec4(1.0));
    if total == 0.0 || (instance.flags & SKINNED) == 0u {
        return instance.place;
    }
    let at = in.joints + instance.first_joint;
    let share = in.weights / total;
    let bend = joints[at.x] * share.x + joints[at.y] * share.y + joints[at.z] * share.z + joints[at.w] * share.w;
    return mat4x4f(bend[0], bend[1], bend[2], vec4(0.0, 0.0, 0.0, 1.0)) * instance.place;
}

// A normal under a transform that may stretch or mirror: the inverse transpose, up to its length.
fn carried(normal: vec3f, rows: mat3x4f) -> vec3f {
    let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    return normal * cofactors * select(1.0, -1.0, dot(rows[0].xyz, cofactors[0]) < 0.0);
}

// The flags are the same all over a triangle, so derivatives under them are sound.
@diagnostic(off, derivative_uniformity)
fn mesh_color(in: MeshPoint, is_front: bool) -> vec4f {
    let instance = &instances[in.instance];
    let flags = instance.flags;
    var albedo = in.color;
    var finish = vec2(instance.roughness, instance.metallic);
    var emitted = instance.emissive;
    if (flags & TEXTURED) != 0u {
        albedo *= textureSample(color_texture, color_sampler, in.uv);
        finish *= textureSample(surface_texture, surface_sampler, in.uv).gb;
        emitted *= textureSample(emissive_texture, emissive_sampler, in.uv).rgb;
    }
    let is_outside = is_front != ((flags & MIRRORED) != 0u);
    let smooth_normal = normalize(in.normal_and_glow.xyz) * select(-1.0, 1.0, is_outside);
    var normal = smooth_normal;
    if (flags & NORMAL_MAPPED) != 0u {
        normal = bumped(in, smooth_normal);
    }

    var color = albedo.rgb;
    if (flags & UNLIT) == 0u {
        finish = saturate(finish);
        let is_matt = finish.x > 0.8 && finish.y == 0.0;
        var around: Around;
        if (flags & LIGHTMAPPED) != 0u && globals.baked.grid_start > 0u {
            around = from_lightmap(in.lightmap, in.position, normal, smooth_normal, !is_matt || (flags & NORMAL_MAPPED) != 0u);
        } else {
            around = light_around(in.position, normal);
        }
        if (flags & AMONG_BLOCKS) != 0u {
            around = among_blocks(around, unpack4x8unorm(flags).zw);
        }
        if is_matt {
            color *= on_matt_in(around, in.position, normal, smooth_normal, in.clip.xy);
        } else {
            color = shade(Surface(in.position, normal, smooth_normal, color, finish.x, finish.y), around, in.clip.xy);
        }
    }
    color += emitted + albedo.rgb * (in.normal_and_glow.w * MAX_GLOW);
    return vec4(through_air(color, in.position), albedo.a);
}

// The texture's axes come from how it lies on the screen, so that meshes need no tangents.
@diagnostic(off, derivative_uniformity)
fn bumped(in: MeshPoint, normal: vec3f) -> vec3f {
    let bump = textureSample(normal_texture, normal_sampler, in.uv).xyz * 2.0 - 1.0;
    let along_x = cross(dpdy(in.position), normal);
    let along_y = cross(normal, dpdx(in.position));
    let handedness = sign(dot(along_x, dpdx(in.position)));
    let across = (along_x * dpdx(in.uv.x) + along_y * dpdy(in.uv.x)) * handedness;
    let down = (along_x * dpdx(in.uv.y) + along_y * dpdy(in.uv.y)) * handedness;
    let scale = inverseSqrt(max(max(dot(across, across), dot(down, down)), 1e-30));
    return normalize((across * bump.x - down * bump.y) * scale + normal * max(bump.z, 0.01));
}
