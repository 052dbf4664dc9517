// Reads the G-buffer, `openness`, `shadow_map` and the lamps among `objects`, and writes `hdr`.

#import "surface.wgsl"

struct Params {
    sun: vec3f,
    lamps: u32,
    show: u32,
}

var<uniform> params: Params;
var<storage> objects: array<Object>;
var openness: texture_2d<f32>;
var shadow_map: texture_depth_2d;
var shadow_test: sampler_comparison;
var hdr: texture_storage_2d<rgba16float, write>;

const SHOW_ALBEDO = 1u;
const SHOW_NORMALS = 2u;
const SHOW_OCCLUSION = 3u;

const SUNLIGHT = vec3f(2.0, 1.4, 0.82);
const ZENITH = vec3f(0.06, 0.16, 0.42);
const HORIZON = vec3f(0.46, 0.46, 0.5);
const GROUND = vec3f(0.16, 0.13, 0.11);
const LAMP_POWER = 0.22;
const LAMP_GLOW = 24.0;

struct Shaded {
    point: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    diffuse: vec3f,
    // What it reflects when seen head on.
    specular: vec3f,
    roughness: f32,
}

// `blur` is 0 for the sky itself, and 1 for the light that a matt surface gathers from it.
fn sky(direction: vec3f, blur: f32) -> vec3f {
    let above = mix(HORIZON, ZENITH, 1 - exp(-5 * max(direction.y, 0)));
    let sharp = mix(above, GROUND, smoothstep(0.0, 0.4, -direction.y));
    return mix(sharp, mix(GROUND, mix(HORIZON, ZENITH, 0.7), direction.y / 2 + 0.5), blur);
}

fn fresnel(head_on: vec3f, cosine: f32) -> vec3f {
    return mix(head_on, vec3f(1), pow(saturate(1 - cosine), 5.0));
}

// Lambert and GGX, scaled so that white facing a light of 1 is 1.
fn reflected(at: Shaded, to_light: vec3f) -> vec3f {
    let halfway = normalize(to_light + at.to_eye);
    let facing_light = saturate(dot(at.normal, to_light));
    let facing_eye = max(dot(at.normal, at.to_eye), 1e-3);
    let alpha = at.roughness * at.roughness;
    let peak = alpha / mix(1, alpha * alpha, pow(saturate(dot(at.normal, halfway)), 2.0));
    let visible = 0.5 / mix(2 * facing_light * facing_eye, facing_light + facing_eye, alpha);
    return facing_light * (at.diffuse + peak * peak * visible * fresnel(at.specular, dot(halfway, to_light)));
}

fn sun_visibility(at: Shaded) -> f32 {
    // Off the surface a little, so that it does not shadow itself.
    const LIFT = 0.025;
    let clip = sun_clip(at.point + LIFT * at.normal, params.sun);
    if any(abs(clip.xy) > vec2f(1)) {
        return 1;
    }
    var sum = 0.0;
    for (var i = 0; i < 9; i++) {
        let offset = vec2f(vec2i(i % 3, i / 3) - 1) / vec2f(textureDimensions(shadow_map));
        sum += textureSampleCompareLevel(shadow_map, shadow_test, uv_of_clip(clip) + offset, clip.z);
    }
    return sum / 9;
}

fn lamplight(at: Shaded) -> vec3f {
    var sum = vec3f(0);
    for (var index = arrayLength(&objects) - params.lamps; index < arrayLength(&objects); index++) {
        let to_lamp = objects[index].centre - at.point;
        sum += objects[index].material.color * reflected(at, normalize(to_lamp)) / dot(to_lamp, to_lamp);
    }
    return sum * LAMP_POWER;
}

fn skylight(at: Shaded) -> vec3f {
    let mirror = mix(fresnel(at.specular, dot(at.normal, at.to_eye)), at.specular, at.roughness);
    return at.diffuse * sky(at.normal, 1) + mirror * sky(reflect(-at.to_eye, at.normal), at.roughness);
}

fn shade(pixel: vec2i) -> vec3f {
    const HAZE = vec2f(7, 26);
    let point = point_at(pixel);
    let to_eye = normalize(camera.eye - point);
    let backdrop = sky(vec3f(0, max(-to_eye.y, 0), 0), 0);
    let material = material_at(pixel);
    if is_sky(pixel) {
        return backdrop;
    } else if material.kind == LAMP {
        return material.color * LAMP_GLOW;
    }
    let metal = f32(material.kind == METAL);
    let specular = mix(vec3f(0.04), material.color, metal);
    let at = Shaded(point, normal_at(pixel), to_eye, material.color * (1 - metal), specular, material.roughness);
    let sunlight = SUNLIGHT * reflected(at, towards(params.sun)) * sun_visibility(at);
    let light = sunlight + (skylight(at) + lamplight(at)) * textureLoad(openness, pixel, 0).x;
    return mix(light, backdrop, smoothstep(HAZE.x, HAZE.y, length(point)));
}

@compute @workgroup_size(8, 8)
fn light(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(hdr)) {
        return;
    }
    let pixel = vec2i(id.xy);
    var color: vec3f;
    switch params.show {
        case SHOW_ALBEDO: { color = material_at(pixel).color; }
        case SHOW_NORMALS: { color = normal_at(pixel) / 2 + 0.5; }
        case SHOW_OCCLUSION: { color = textureLoad(openness, pixel, 0).xxx; }
        default: { color = shade(pixel); }
    }
    textureStore(hdr, pixel, vec4f(color, 1));
}
