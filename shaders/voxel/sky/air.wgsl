// The air, and how its tables are laid out. Lengths are in kilometres.
//
// The model and its figures follow Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering
// Technique" (2020): molecules, haze and ozone, with all scattering after the first taken as even.

#import "../given.wgsl"

var bilinear: sampler;

const PI = 3.14159265;
const VOXELS_A_KM = 4000.0;
const AIR_HEIGHT = 80.0;

// For each kilometre.
struct Medium {
    molecules: vec3f,
    haze: f32,
    extinction: vec3f,
}

fn medium_at(altitude: f32) -> Medium {
    let above_sea = max(altitude, 0);
    let molecules = vec3f(5.802e-3, 13.558e-3, 33.1e-3) * exp(-above_sea / 8);
    let haze = 3.996e-3 * given.haze * exp(-above_sea / 1.2);
    let ozone = vec3f(0.65e-3, 1.881e-3, 0.085e-3) * saturate(1 - abs(altitude - 25) / 15);
    return Medium(molecules, haze, molecules + 1.11 * haze + ozone);
}

// `rise` is always the sine of a direction's angle above the level.
fn horizon_rise(altitude: f32) -> f32 {
    return -sqrt(altitude * (2 * given.radius + altitude)) / (given.radius + altitude);
}

// Written so that the radius, which is far larger, never has to cancel.
fn altitude_along(altitude: f32, rise: f32, distance: f32) -> f32 {
    let start = given.radius + altitude;
    let gain = distance * (distance + 2 * start * rise);
    return altitude + gain / (sqrt(max(start * start + gain, 0)) + start);
}

// Where a ray goes down through a height, and where it comes up through it.
fn shell_crossings(altitude: f32, rise: f32, height: f32) -> vec2f {
    let middle = -(given.radius + altitude) * rise;
    let half = sqrt(max(middle * middle + (height - altitude) * (2 * given.radius + height + altitude), 0));
    return middle + vec2f(-half, half);
}

// How far a ray goes before it meets the ground or leaves the air.
fn path_length(altitude: f32, rise: f32) -> f32 {
    return select(shell_crossings(altitude, rise, AIR_HEIGHT).y, shell_crossings(altitude, rise, 0).x, rise < horizon_rise(altitude));
}

// From 0 to 1 across a table, to the middles of its first and last texels, and back.
fn table_uv(place: vec2f, size: vec2u) -> vec2f {
    return (saturate(place) * vec2f(size - 1) + 0.5) / vec2f(size);
}

fn table_place(texel: vec2u, size: vec2u) -> vec2f {
    return vec2f(texel) / vec2f(size - 1);
}

// The tables of light from space are by the light's rise across, and by altitude down.
fn altitude_place(altitude: f32) -> f32 {
    return sqrt(max(altitude, 0) / AIR_HEIGHT);
}

// A place from -1 straight down to 1 straight up, with the most room near the horizon, and back.
fn rise_place(altitude: f32, rise: f32) -> f32 {
    let horizon = horizon_rise(altitude);
    let side = select(-1.0, 1.0, rise >= horizon);
    return side * sqrt((rise - horizon) / (side - horizon));
}

fn rise_at(altitude: f32, place: f32) -> f32 {
    let horizon = horizon_rise(altitude);
    return horizon + place * place * (select(-1.0, 1.0, place >= 0) - horizon);
}

// The part of a light in space that gets to an altitude.
fn light_from_space(transmittance: texture_2d<f32>, altitude: f32, rise: f32) -> vec3f {
    const DISC = 0.005;
    let height = clamp(altitude, 0, AIR_HEIGHT);
    let uv = table_uv(vec2f(rise_place(height, rise), altitude_place(height)), textureDimensions(transmittance));
    return textureSampleLevel(transmittance, bilinear, uv, 0).rgb * smoothstep(-DISC, DISC, rise - horizon_rise(height));
}

// The tables of the view are by the bearing from the sun across, on either side, and by `rise_place` down.
fn view_place(altitude: f32, direction: vec3f, sun: vec3f) -> vec2f {
    let cosine = dot(direction.xz, sun.xz) * inverseSqrt(max(dot(direction.xz, direction.xz) * dot(sun.xz, sun.xz), 1e-12));
    return vec2f(sqrt(saturate(0.5 - 0.5 * cosine)), 0.5 + 0.5 * rise_place(altitude, clamp(direction.y, -1, 1)));
}

// Their slices are at distances that grow as cubes.
const SLICES = 32.0;
const FARTHEST_SLICE = 1100.0;

fn slice_distance(slice: f32) -> f32 {
    let share = slice / (SLICES - 1);
    return share * share * share * FARTHEST_SLICE;
}

// What all that is lit needs to know of the sky. Light is in units that make white in the midday sun about 1.
struct Daylight {
    sun_direction: vec3f,
    // The eye's.
    altitude: f32,
    moon_direction: vec3f,
    // Before they come into the air.
    sun: vec3f,
    moon: vec3f,
    // The brighter of the two, which casts the shadows.
    light_direction: vec3f,
    light: vec3f,
    // What the open sky and the ground give a surface, by the face that it looks like.
    ambient: array<vec3f, 6>,
}
