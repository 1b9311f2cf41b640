// Instanced meshes, rigid or skinned.

const SKINNED = 1u;
const UNLIT = 2u;
const MIRRORED = 4u;
const NORMAL_MAPPED = 8u;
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
}

struct ShadowPoint {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) alpha_and_cutoff: vec2f,
}

@vertex
fn mesh_vertex(in: MeshVertex) -> MeshPoint {
    let instance = instances[in.instance];
    let bend = skin(in, instance);
    let position = vec4(vec4(in.position, 1.0) * bend, 1.0) * instance.place;
    let normal = normalize(carried(carried(in.normal_and_glow.xyz, bend), instance.place));
    let color = in.color * instance.color;
    return MeshPoint(projection * vec4(position, 1.0), position, vec4(normal, in.normal_and_glow.w), in.uv, color, in.instance);
}

@vertex
fn mesh_shadow_vertex(in: MeshVertex) -> ShadowPoint {
    let instance = instances[in.instance];
    let position = vec4(vec4(in.position, 1.0) * skin(in, instance), 1.0) * instance.place;
    return ShadowPoint(projection * vec4(position, 1.0), in.uv, vec2(in.color.a * instance.color.a, instance.cutoff));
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

fn skin(in: MeshVertex, instance: Instance) -> mat3x4f {
    let total = dot(in.weights, vec4(1.0));
    if (instance.flags & SKINNED) == 0u || total == 0.0 {
        return mat3x4f(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0));
    }
    let at = in.joints + instance.first_joint;
    let share = in.weights / total;
    return joints[at.x] * share.x + joints[at.y] * share.y + joints[at.z] * share.z + joints[at.w] * share.w;
}

// A normal under a transform that may stretch or mirror: the inverse transpose, up to its length.
fn carried(normal: vec3f, rows: mat3x4f) -> vec3f {
    let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    return normal * cofactors * select(1.0, -1.0, dot(rows[0].xyz, cofactors[0]) < 0.0);
}

fn mesh_color(in: MeshPoint, is_front: bool) -> vec4f {
    let instance = instances[in.instance];
    let albedo = in.color * textureSample(color_texture, color_sampler, in.uv);
    let finish = textureSample(surface_texture, surface_sampler, in.uv);
    let emitted = instance.emissive * textureSample(emissive_texture, emissive_sampler, in.uv).rgb;
    let is_outside = is_front != ((instance.flags & MIRRORED) != 0u);
    let smooth_normal = normalize(in.normal_and_glow.xyz) * select(-1.0, 1.0, is_outside);
    let normal = select(smooth_normal, bumped(in, smooth_normal), (instance.flags & NORMAL_MAPPED) != 0u);

    var color = albedo.rgb;
    if (instance.flags & UNLIT) == 0u {
        let roughness = saturate(instance.roughness * finish.g);
        let metallic = saturate(instance.metallic * finish.b);
        color = shade(Surface(in.position, normal, smooth_normal, albedo.rgb, roughness, metallic), in.clip.xy);
    }
    color += emitted + albedo.rgb * in.normal_and_glow.w * MAX_GLOW;
    return vec4(through_air(color, in.position), albedo.a);
}

// The texture's axes come from how it lies on the screen, so that meshes need no tangents.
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
