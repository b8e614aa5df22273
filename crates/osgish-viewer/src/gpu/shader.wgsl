// Everything is in the camera's frame. The sums are those of the ray caster's `daylight.rs`.

struct Layer {
    projection: mat4x4f,
    up: vec4f,
    to_sun: vec4f,
}

@group(0) @binding(0) var<uniform> layer: Layer;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;

struct Vertex {
    @location(0) position: vec3f,
    // Zero if the geometry has none.
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

struct Instance {
    @location(4) x: vec3f,
    @location(5) y: vec3f,
    @location(6) z: vec3f,
    @location(7) origin: vec3f,
    @location(8) color: vec4f,
    // The cutoff; and 1 or 0 for whether it blends, is lit, and has a sphere map.
    @location(9) paint: vec4f,
    // 1 or 0 for whether counter-clockwise faces are culled, clockwise ones are, and vertex colours show.
    @location(10) faces: vec3f,
    // The colour for BLEND, and the texture mode.
    @location(11) texturing: vec4f,
}

struct Point {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat) paint: vec4f,
    @location(5) @interpolate(flat) culled: vec2f,
    @location(6) @interpolate(flat) texturing: vec4f,
}

struct Painted {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

// Where a pixel's four samples are, in sixteenths.
const SAMPLES = array(vec2f(-2, -6), vec2f(6, -2), vec2f(-6, 2), vec2f(2, 6));

// The texture modes, of which 0 is to modulate.
const REPLACE = 1u;
const DECAL = 2u;
const BLEND = 3u;
const ADD = 4u;

fn textured(color: vec3f, texel: vec4f, texturing: vec4f) -> vec3f {
    switch u32(texturing.w) {
        case REPLACE: { return texel.rgb; }
        case DECAL: { return mix(color, texel.rgb, texel.a); }
        case BLEND: { return mix(color, texturing.rgb, texel.rgb); }
        case ADD: { return color + texel.rgb; }
        default: { return color * texel.rgb; }
    }
}

fn direction(vector: vec3f, otherwise: vec3f) -> vec3f {
    let size = max(abs(vector.x), max(abs(vector.y), abs(vector.z)));
    return select(otherwise, normalize(vector / size), size > 0.0);
}

@vertex
fn place(vertex: Vertex, it: Instance) -> Point {
    let position = mat3x3f(it.x, it.y, it.z) * vertex.position + it.origin;
    let cofactors = mat3x3f(cross(it.y, it.z), cross(it.z, it.x), cross(it.x, it.y));
    let normal = direction(cofactors * vertex.normal, vec3f());
    let clip = layer.projection * vec4f(position, 1.0);
    let color = select(it.color, vertex.color * it.color, it.faces.z > 0.0);
    return Point(clip, position, normal, vertex.uv, color, it.paint, it.faces.xy, it.texturing);
}

@fragment
fn surface(point: Point, @builtin(front_facing) is_counter_clockwise: bool) -> Painted {
    let to_eye = direction(-point.position, vec3f(0.0, 0.0, 1.0));
    // The window's y runs down, so this faces the eye.
    let face = direction(cross(dpdy(point.position), dpdx(point.position)), to_eye);
    let normal = direction(point.normal * sign(dot(point.normal, face)), face);
    let mirrored = normalize(reflect(-to_eye, normal) + vec3f(0.0, 0.0, 1.0)).xy * 0.5 + 0.5;
    let uv = select(point.uv, mirrored, point.paint.w > 0.0);
    let color = saturate(point.color);
    let texel = textureSample(image, filtering, uv);
    let is_decal = u32(point.texturing.w) == DECAL;
    let alpha = color.a * select(texel.a, 1.0, is_decal);
    let per_pixel = mat2x2f(dpdx(uv), dpdy(uv));
    var samples = 15u;
    // Each sample asks the full texture, since a cut-out would grow or shrink in a smaller one.
    for (var sample = 0u; sample < 4u && point.paint.x > 0.0; sample++) {
        let texel = textureSampleLevel(image, filtering, uv + per_pixel * SAMPLES[sample] / 16.0, 0.0);
        samples ^= u32(color.a * select(texel.a, 1.0, is_decal) < point.paint.x) << sample;
    }
    if select(point.culled.y, point.culled.x, is_counter_clockwise) > 0.0 {
        samples = 0u;
    }
    let light = mix(LIGHT_FROM_BELOW, LIGHT_FROM_ABOVE, 0.5 + 0.5 * dot(normal, layer.up.xyz))
        + LIGHT_FROM_THE_EYE * max(dot(normal, to_eye), 0.0)
        + LIGHT_FROM_THE_SUNS_SIDE * (0.5 + 0.5 * dot(normal, layer.to_sun.xyz))
        + SUNLIGHT * max(dot(normal, layer.to_sun.xyz), 0.0);
    let lit = select(color.rgb, color.rgb * pow(light, 1.0 / GAMMA), point.paint.z > 0.0);
    return Painted(vec4f(textured(lit, texel, point.texturing), select(1.0, alpha, point.paint.y > 0.0)), samples);
}

@fragment
fn stroke(point: Point) -> Painted {
    let color = vec4f(point.color.rgb, select(1.0, point.color.a, point.paint.y > 0.0));
    return Painted(color, select(15u, 0u, point.color.a < point.paint.x));
}

struct Sight {
    @builtin(position) clip: vec4f,
    @location(0) toward: vec3f,
}

@vertex
fn whole_window(@builtin(vertex_index) corner: u32) -> Sight {
    let place = vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0;
    let zoom = vec2f(layer.projection[0].x, layer.projection[1].y);
    return Sight(vec4f(place, 0.5, 1.0), vec3f(place / zoom, -1.0));
}

@fragment
fn sky(sight: Sight) -> @location(0) vec4f {
    let rise = dot(normalize(sight.toward), layer.up.xyz);
    return vec4f(mix(HORIZON, select(NADIR, ZENITH, rise > 0.0), sqrt(abs(rise))), 1.0);
}
