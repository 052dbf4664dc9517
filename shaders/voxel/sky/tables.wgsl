// Tables that depend only on the air: `transmittance` from space, and the light of `multiple` scattering.

#import "air.wgsl"

var transmittance: texture_2d<f32>;
var table: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn transmit(@builtin(global_invocation_id) id: vec3u) {
    const STEPS = 48.0;
    let place = table_place(id.xy, textureDimensions(table));
    let altitude = place.y * place.y * AIR_HEIGHT;
    let rise = rise_at(altitude, place.x);
    let length = shell_crossings(altitude, rise, AIR_HEIGHT).y;
    var depth = vec3f(0);
    for (var step = 0.5; step < STEPS; step += 1) {
        // Short steps first, where the air is thick.
        let share = step / STEPS;
        depth += medium_at(altitude_along(altitude, rise, share * share * length)).extinction * 2 * share * length / STEPS;
    }
    textureStore(table, id.xy, vec4f(exp(-depth), 1));
}

// Light that has been scattered once is gathered from all round. The part that would be scattered again is the ratio
// of a geometric series, whose sum is all further orders. The table has its square root, so that twilight fits.
@compute @workgroup_size(8, 8)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    const DIRECTIONS = 48.0;
    const STEPS = 12.0;
    const GROUND_ALBEDO = 0.2;
    let place = table_place(id.xy, textureDimensions(table));
    let altitude = place.y * place.y * AIR_HEIGHT + 0.01;
    let sun_rise = (2 * place.x - 1) * abs(2 * place.x - 1);
    var once = vec3f(0);
    var again = vec3f(0);
    for (var index = 0.5; index < DIRECTIONS; index += 1) {
        let rise = 1 - 2 * index / DIRECTIONS;
        let towards_sun = rise * sun_rise + sqrt((1 - rise * rise) * (1 - sun_rise * sun_rise)) * cos(2.39996323 * index);
        let length = path_length(altitude, rise);
        var through = vec3f(1);
        for (var step = 0.5; step < STEPS; step += 1) {
            let distance = step * step / (STEPS * STEPS) * length;
            let height = altitude_along(altitude, rise, distance);
            let medium = medium_at(height);
            let kept = exp(-medium.extinction * 2 * step * length / (STEPS * STEPS));
            let scattered = through * (1 - kept) * (medium.molecules + medium.haze) / medium.extinction;
            let sun_there = ((given.radius + altitude) * sun_rise + distance * towards_sun) / (given.radius + height);
            once += scattered * light_from_space(transmittance, height, sun_there) / (4 * PI);
            again += scattered;
            through *= kept;
        }
        let on_ground = light_from_space(transmittance, 0, sun_rise) * saturate(sun_rise) * GROUND_ALBEDO / PI;
        once += through * select(vec3f(0), on_ground, rise < horizon_rise(altitude));
    }
    textureStore(table, id.xy, vec4f(sqrt(once / (DIRECTIONS - again)), 1));
}
