// The air as the eye sees it in this frame. Writes the `sky` in each direction; for slices of distance the `veil` of
// light that lies over what is there, and the `clearness` of the way; and `daylight`.

#import "../trace/ray.wgsl"
#import "air.wgsl"

struct Params {
    altitude: f32,
    sun_direction: vec3f,
    moon_direction: vec3f,
    sun_color: vec3f,
    sky_color: vec3f,
    ground_color: vec3f,
}

var<uniform> params: Params;
var transmittance: texture_2d<f32>;
var multiple: texture_2d<f32>;
var sky: texture_storage_2d<rgba16float, write>;
var veil: texture_storage_3d<rgba16float, write>;
var clearness: texture_storage_3d<rgba16float, write>;
var seen_sky: texture_2d<f32>;
var<storage, read_write> daylight: Daylight;

// The eye gets used to dusk and night. That brightens the sun and the moon here, so that lamps come to stand out.
fn adaptation() -> f32 {
    let degrees = degrees(asin(clamp(params.sun_direction.y, -1, 1)) - asin(horizon_rise(params.altitude)));
    return exp2(1.9 * smoothstep(-22, 3, -degrees) + 9.1 * saturate(-degrees / 8.5));
}

// White is balanced for a sun that stands high.
fn sun_in_space() -> vec3f {
    return params.sun_color * vec3f(1.26, 1.37, 1.56) * adaptation();
}

// Far brighter than it is, and bluish, as it seems to be.
fn moon_in_space() -> vec3f {
    let lit = 0.5 - 0.5 * dot(params.sun_direction, params.moon_direction);
    return vec3f(3.7e-5, 5.5e-5, 8.6e-5) * (0.15 + lit) * adaptation();
}

// The phase function of haze, by Cornette and Shanks (1992).
fn haze_phase(cosine: f32) -> f32 {
    const G = 0.76;
    return 3 / (8 * PI) * (1 - G * G) * (1 + cosine * cosine) / ((2 + G * G) * pow(1 + G * G - 2 * G * cosine, 1.5));
}

// What a kilometre of a medium sends to the eye of a light of strength 1.
fn scattered(medium: Medium, altitude: f32, light_rise: f32, phases: vec2f) -> vec3f {
    let place = vec2f(0.5 + 0.5 * sign(light_rise) * sqrt(abs(light_rise)), altitude_place(altitude));
    let root = textureSampleLevel(multiple, bilinear, table_uv(place, textureDimensions(multiple)), 0).rgb;
    let once = (medium.molecules * phases.x + medium.haze * phases.y) * light_from_space(transmittance, altitude, light_rise);
    return PI * (once + (medium.molecules + medium.haze) * root * root);
}

@compute @workgroup_size(8, 8)
fn march(@builtin(global_invocation_id) id: vec3u) {
    let place = table_place(id.xy, textureDimensions(sky));
    let altitude = params.altitude;
    let rise = rise_at(altitude, 2 * place.y - 1);
    let sun_rise = params.sun_direction.y;
    let cosine = rise * sun_rise + sqrt(saturate((1 - rise * rise) * (1 - sun_rise * sun_rise))) * (1 - 2 * place.x * place.x);
    let phases = vec2f(3 / (16 * PI) * (1 + cosine * cosine), haze_phase(cosine));
    let to_ground = select(FAR, path_length(altitude, rise), place.y < 0.5);
    let sun = sun_in_space();
    let moon = moon_in_space();
    let ground = params.ground_color * (sun * light_from_space(transmittance, 0, sun_rise) * saturate(sun_rise));

    var light = vec3f(0);
    var through = vec3f(1);
    var seen = vec3f(0);
    // The slices go on under the ground, so that those on both sides of it are fit to be blended.
    for (var slice = 0.0; slice < SLICES; slice += 1) {
        textureStore(veil, vec3u(id.xy, u32(slice)), vec4f(light, 1));
        textureStore(clearness, vec3u(id.xy, u32(slice)), vec4f(through, 1));
        let near = slice_distance(slice);
        let far = slice_distance(slice + 1);
        let distance = (near + far) / 2;
        let height = altitude_along(altitude, rise, distance);
        let medium = medium_at(height);
        let sun_there = clamp(((given.radius + altitude) * sun_rise + distance * cosine) / (given.radius + max(height, 0)), -1, 1);
        let from_moon = moon * scattered(medium, height, params.moon_direction.y, vec2f(1 / (4 * PI)));
        let glow = params.sky_color * (sun * scattered(medium, height, sun_there, phases) + from_moon) / max(medium.extinction, vec3f(1e-12));
        if near <= to_ground {
            let kept = exp(-medium.extinction * (min(far, to_ground) - near));
            seen = light + through * (glow * (1 - kept) + select(vec3f(0), ground * kept, far > to_ground));
        }
        let kept = exp(-medium.extinction * (far - near));
        light += through * glow * (1 - kept);
        through *= kept;
    }
    textureStore(sky, id.xy, vec4f(seen, 1));
}

@compute @workgroup_size(6)
fn sum_up(@builtin(local_invocation_index) face: u32) {
    const DIRECTIONS = 128.0;
    var sum = vec3f(0);
    for (var index = 0.5; index < DIRECTIONS; index += 1) {
        let rise = 1 - 2 * index / DIRECTIONS;
        let direction = vec3f(cos(2.39996323 * index), 0, sin(2.39996323 * index)) * sqrt(1 - rise * rise) + vec3f(0, rise, 0);
        let uv = table_uv(view_place(params.altitude, direction, params.sun_direction), textureDimensions(seen_sky));
        sum += textureSampleLevel(seen_sky, bilinear, uv, 0).rgb * saturate(dot(direction, vec3f(face_normal(face))));
    }
    daylight.ambient[face] = sum * 4 / DIRECTIONS;
    if face == 0 {
        // The sun has left the highest peaks by then, and the moon comes in gently.
        const DUSK = -0.06;
        let by_day = params.sun_direction.y > DUSK;
        daylight.sun_direction = params.sun_direction;
        daylight.altitude = params.altitude;
        daylight.moon_direction = params.moon_direction;
        daylight.sun = sun_in_space();
        daylight.moon = moon_in_space();
        daylight.light_direction = select(params.moon_direction, params.sun_direction, by_day);
        daylight.light = select(moon_in_space() * saturate(20 * (DUSK - params.sun_direction.y)), sun_in_space(), by_day);
    }
}
