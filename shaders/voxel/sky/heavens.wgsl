// What is seen in the sky besides the air: the discs of the sun and the moon, stars, and a layer of high cloud.

#import "../hash.wgsl"
#import "sky.wgsl"

var cloud_noise: texture_2d<f32>;
var repeating: sampler;

const CLOUD_ALTITUDE = 7.0;

// Both discs are about twice as wide as in nature, as they seem to be.
fn sun_disc(direction: vec3f) -> vec3f {
    return min(daylight.sun * 40, vec3f(4000)) * smoothstep(-0.011, -0.009, -length(direction - daylight.sun_direction));
}

fn moon_disc(direction: vec3f) -> vec3f {
    const RADIUS = 0.014;
    let offset = (direction - daylight.moon_direction) / RADIUS;
    let out = dot(offset, offset);
    let normal = offset - daylight.moon_direction * sqrt(saturate(1 - out));
    let seas = textureSampleLevel(cloud_noise, repeating, (offset.xy + offset.zz) * 0.12, 0).x;
    let face = smoothstep(-0.05, 0.2, dot(normal, daylight.sun_direction)) * (0.3 + seas) * smoothstep(-1, -0.85, -out);
    return vec3f(1, 0.97, 0.9) * (face * (0.3 + 30 * daylight.moon.g) + daylight.moon.g * 0.6 / (1 + out / 8));
}

// One in some of the cells of a grid over the sky.
fn stars(direction: vec3f) -> vec3f {
    let point = direction * 260;
    let luck = unpack4x8unorm(hash_cell(vec3i(floor(point)), 0));
    let spot = saturate(1 - 2.2 * length(fract(point) - 0.5));
    let brightness = select(0, 0.3 + 6 * pow(luck.y, 8), luck.w > 0.975) * spot;
    return mix(vec3f(1, 0.8, 0.6), vec3f(0.7, 0.85, 1), luck.z) * brightness * min(daylight.sun.g * 1.8e-4, 0.5);
}

// The light of the clouds in a direction, and how much they hide of what is behind.
fn clouds_towards(direction: vec3f) -> vec4f {
    // The noise repeats after this many voxels, so the eye's place in it is exact however far that has gone.
    const TILE = 1 << 19;
    let distance = shell_crossings(daylight.altitude, direction.y, CLOUD_ALTITUDE).y;
    let uv = (vec2f(given.eye_cell.xz & vec2i(TILE - 1)) + direction.xz * distance * VOXELS_A_KM) / TILE;
    let to_light = daylight.light_direction.xz * 0.004;
    let broad = textureSampleLevel(cloud_noise, repeating, uv, 0).x;
    let fine = textureSampleLevel(cloud_noise, repeating, uv.yx * 7, 0).x - 0.5;
    let thickness = saturate((broad + 0.22 * fine - 0.72 + 0.45 * given.clouds) * 5);
    let shading = saturate(0.75 + 9 * (broad - textureSampleLevel(cloud_noise, repeating, uv + to_light, 0).x) - 0.3 * thickness);
    let cosine = dot(direction, daylight.light_direction);
    let light_rise = daylight.light_direction.y + distance * cosine / given.radius;
    let lit = daylight.light * light_from_space(transmittance, CLOUD_ALTITUDE, light_rise) * (0.5 + 0.25 / (1.15 - cosine) * (1 - 0.7 * thickness));
    // They fade into the air far away, and as the eye comes up to them.
    let shown = exp(-distance / 110) * saturate(CLOUD_ALTITUDE - daylight.altitude) * saturate(20 * given.clouds);
    return vec4f(lit * shading + daylight.ambient[1], 1) * thickness * (2 - thickness) * 0.9 * shown;
}

// All that is seen in a direction in which there is no voxel. What is mirrored leaves out the sun, which has a glint.
fn heavens_towards(direction: vec3f, with_sun: bool) -> vec3f {
    let air_light = sky_radiance(direction);
    if direction.y < horizon_rise(daylight.altitude) {
        return air_light;
    }
    let beyond = select(vec3f(0), sun_disc(direction), with_sun) + moon_disc(direction) + stars(direction);
    let clouds = clouds_towards(direction);
    return (air_light + beyond * light_from_space(transmittance, daylight.altitude, direction.y)) * (1 - clouds.a) + clouds.rgb;
}
