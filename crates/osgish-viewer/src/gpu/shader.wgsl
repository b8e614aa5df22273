// The viewer's shaders, for meshes and for the sky. All shading is done in the camera's frame.
//
// The lighting formulas are the same as in osgish-render's `raycast/daylight.rs`. `pipelines.rs`
// prepends that crate's constants, such as SUNLIGHT and GAMMA, to this file.

// The uniforms of one layer, which is a run of draws that share a camera.
struct Layer {
    projection: mat4x4f,
    up: vec4f,
    to_sun: vec3f,
    // 1 if only the edges of triangles are drawn.
    is_wireframe: f32,
}

@group(0) @binding(0) var<uniform> layer: Layer;
@group(1) @binding(0) var color_texture: texture_2d<f32>;
@group(1) @binding(1) var color_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    // The normal is zero if the geometry has no normals.
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

// The layout must match `InstanceData` in `instance.rs`. Each flag is 0 or 1.
struct Instance {
    // The four columns of the affine matrix from the mesh's frame to the camera's frame.
    @location(4) x_axis: vec3f,
    @location(5) y_axis: vec3f,
    @location(6) z_axis: vec3f,
    @location(7) origin: vec3f,
    @location(8) color: vec4f,
    // x: the alpha cutoff. y: is blended. z: is lit. w: is sphere-mapped.
    @location(9) material: vec4f,
    // x: culls counter-clockwise faces. y: culls clockwise faces. z: uses vertex colours.
    @location(10) flags: vec3f,
    // xyz: the colour for MODE_BLEND. w: the texture mode.
    @location(11) texture_env: vec4f,
    // xyz: the highlight's colour. w: is highlighted.
    @location(12) highlight: vec4f,
}

struct MeshFragment {
    @builtin(position) @invariant clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // In a wireframe, the barycentric coordinates in the triangle.
    @location(4) barycentric: vec3f,
    // The remaining fields are copied from the instance.
    @location(5) @interpolate(flat) material: vec4f,
    @location(6) @interpolate(flat) cull_flags: vec2f,
    @location(7) @interpolate(flat) texture_env: vec4f,
    @location(8) @interpolate(flat) highlight: vec4f,
}

struct FragmentOutput {
    @location(0) color: vec4f,
    @builtin(sample_mask) sample_mask: u32,
}

// The standard 4x MSAA sample positions, in sixteenths of a pixel from the pixel's centre.
const SAMPLE_OFFSETS = array(vec2f(-2, -6), vec2f(6, -2), vec2f(-6, 2), vec2f(2, 6));
const ALL_SAMPLES = 15u;
const NO_SAMPLES = 0u;

// The distance from an edge within which a wireframe's triangle is drawn.
const WIRE_PIXELS = 0.7;
// The background of a wireframe. Thin, pale lines would be hard to see against the sky.
const WIREFRAME_BACKGROUND = vec3f(0.1, 0.12, 0.2);
// The share of a highlight's colour in the colour of a highlighted surface.
const HIGHLIGHT_STRENGTH = 0.7;

// The texture modes. Mode 0, which multiplies the colour by the texture, is the default.
const MODE_REPLACE = 1u;
const MODE_DECAL = 2u;
const MODE_BLEND = 3u;
const MODE_ADD = 4u;

// Combines a lit colour with a texel, as OpenGL's texture environment does.
fn apply_texture(color: vec3f, texel: vec4f, texture_env: vec4f) -> vec3f {
    switch u32(texture_env.w) {
        case MODE_REPLACE: { return texel.rgb; }
        case MODE_DECAL: { return mix(color, texel.rgb, texel.a); }
        case MODE_BLEND: { return mix(color, texture_env.rgb, texel.rgb); }
        case MODE_ADD: { return color + texel.rgb; }
        default: { return color * texel.rgb; }
    }
}

// Tints a colour. The tint is shaded as the surface is, so that the shape stays clear.
fn apply_highlight(color: vec3f, shade: vec3f, highlight: vec4f) -> vec3f {
    return mix(color, highlight.rgb * shade, HIGHLIGHT_STRENGTH * highlight.w);
}

// Normalises a vector, or returns `fallback` if the vector is zero. Dividing by the largest
// component first prevents the squared length from overflowing or underflowing.
fn normalize_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let largest = max(abs(vector.x), max(abs(vector.y), abs(vector.z)));
    return select(fallback, normalize(vector / largest), largest > 0.0);
}

@vertex
fn vs_mesh(@builtin(vertex_index) index: u32, vertex: Vertex, instance: Instance) -> MeshFragment {
    let x = instance.x_axis;
    let y = instance.y_axis;
    let z = instance.z_axis;
    let position = mat3x3f(x, y, z) * vertex.position + instance.origin;
    // Transform the normal by the cofactor matrix. That is the inverse transpose up to a scale, but
    // it exists even if the instance's matrix is singular.
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let uses_vertex_colors = instance.flags.z > 0.0;
    return MeshFragment(
        layer.projection * vec4f(position, 1.0),
        position,
        normalize_or(cofactors * vertex.normal, vec3f()),
        vertex.uv,
        select(instance.color, vertex.color * instance.color, uses_vertex_colors),
        vec3f(vec3u(index % 3u) == vec3u(0u, 1u, 2u)),
        instance.material,
        instance.flags.xy,
        instance.texture_env,
        instance.highlight,
    );
}

@fragment
fn fs_triangle(
    in: MeshFragment,
    @builtin(front_facing) is_counter_clockwise: bool,
) -> FragmentOutput {
    let alpha_cutoff = in.material.x;
    let is_blended = in.material.y > 0.0;
    let is_lit = in.material.z > 0.0;
    let is_sphere_mapped = in.material.w > 0.0;
    let is_decal = u32(in.texture_env.w) == MODE_DECAL;

    // Find the normal on the eye's side of the surface. The window's y axis points down, so this
    // order of the cross product gives a face normal that points towards the eye.
    let to_eye = normalize_or(-in.position, vec3f(0.0, 0.0, 1.0));
    let face_normal = normalize_or(cross(dpdy(in.position), dpdx(in.position)), to_eye);
    let normal = normalize_or(in.normal * sign(dot(in.normal, face_normal)), face_normal);

    // Sample the texture.
    let sphere_uv = normalize(reflect(-to_eye, normal) + vec3f(0.0, 0.0, 1.0)).xy * 0.5 + 0.5;
    let uv = select(in.uv, sphere_uv, is_sphere_mapped);
    let texel = textureSample(color_texture, color_sampler, uv);
    let color = saturate(in.color);
    let alpha = color.a * select(texel.a, 1.0, is_decal);

    // Run the alpha test for each MSAA sample. The test reads mip level 0, because the filtering in
    // the smaller levels would change the size of the holes that the test cuts in the surface.
    let uv_per_pixel = mat2x2f(dpdx(uv), dpdy(uv));
    var sample_mask = ALL_SAMPLES;
    for (var index = 0u; index < 4u && alpha_cutoff > 0.0; index++) {
        let sample_uv = uv + uv_per_pixel * SAMPLE_OFFSETS[index] / 16.0;
        let sample_texel = textureSampleLevel(color_texture, color_sampler, sample_uv, 0.0);
        let sample_alpha = color.a * select(sample_texel.a, 1.0, is_decal);
        sample_mask ^= u32(sample_alpha < alpha_cutoff) << index;
    }

    // In a wireframe, drop each sample that is far from all three edges.
    let barycentric_per_pixel = mat2x3f(dpdx(in.barycentric), dpdy(in.barycentric));
    if layer.is_wireframe > 0.0 {
        let along_x = barycentric_per_pixel[0];
        let along_y = barycentric_per_pixel[1];
        let wire_width = WIRE_PIXELS * sqrt(along_x * along_x + along_y * along_y);
        for (var index = 0u; index < 4u; index++) {
            let at_sample = in.barycentric + barycentric_per_pixel * SAMPLE_OFFSETS[index] / 16.0;
            sample_mask &= ~(u32(all(at_sample > wire_width)) << index);
        }
    }

    let is_culled = select(in.cull_flags.y, in.cull_flags.x, is_counter_clockwise) > 0.0;
    if is_culled {
        sample_mask = NO_SAMPLES;
    }

    // Light the surface, and then apply the texture.
    let light = mix(GROUND_AMBIENT, SKY_AMBIENT, 0.5 + 0.5 * dot(normal, layer.up.xyz))
        + HEADLIGHT * max(dot(normal, to_eye), 0.0)
        + FILL_LIGHT * (0.5 + 0.5 * dot(normal, layer.to_sun))
        + SUNLIGHT * max(dot(normal, layer.to_sun), 0.0);
    let shade = select(vec3f(1.0), pow(light, 1.0 / GAMMA), is_lit);
    let textured_color = apply_texture(color.rgb * shade, texel, in.texture_env);
    let tinted_color = apply_highlight(textured_color, shade, in.highlight);
    return FragmentOutput(vec4f(tinted_color, select(1.0, alpha, is_blended)), sample_mask);
}

// Lines and points are unlit and untextured.
@fragment
fn fs_line_or_point(in: MeshFragment) -> FragmentOutput {
    let alpha_cutoff = in.material.x;
    let is_blended = in.material.y > 0.0;
    let tinted_color = apply_highlight(in.color.rgb, vec3f(1.0), in.highlight);
    let color = vec4f(tinted_color, select(1.0, in.color.a, is_blended));
    return FragmentOutput(color, select(ALL_SAMPLES, NO_SAMPLES, in.color.a < alpha_cutoff));
}

struct SkyFragment {
    @builtin(position) clip_position: vec4f,
    @location(0) view_direction: vec3f,
}

// Generates one triangle that covers the whole window.
@vertex
fn vs_sky(@builtin(vertex_index) index: u32) -> SkyFragment {
    let clip_xy = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    let focal_lengths = vec2f(layer.projection[0].x, layer.projection[1].y);
    return SkyFragment(vec4f(clip_xy, 0.5, 1.0), vec3f(clip_xy / focal_lengths, -1.0));
}

@fragment
fn fs_sky(in: SkyFragment) -> @location(0) vec4f {
    if layer.is_wireframe > 0.0 {
        return vec4f(WIREFRAME_BACKGROUND, 1.0);
    }
    let sin_elevation = dot(normalize(in.view_direction), layer.up.xyz);
    let pole_color = select(NADIR_COLOR, ZENITH_COLOR, sin_elevation > 0.0);
    return vec4f(mix(HORIZON_COLOR, pole_color, sqrt(abs(sin_elevation))), 1.0);
}
