// The sun, the moon and the sky, for passes that light things. They need the resources of graphs/voxel/sky.ron.

#import "air.wgsl"

var<uniform> daylight: Daylight;
var transmittance: texture_2d<f32>;
var sky: texture_2d<f32>;

// The light of the sun or the moon on a surface that faces it, so many voxels above the sea.
fn direct_light(height: i32) -> vec3f {
    return daylight.light * light_from_space(transmittance, f32(height) / VOXELS_A_KM, daylight.light_direction.y);
}

// The air's own light in a direction.
fn sky_radiance(direction: vec3f) -> vec3f {
    let place = view_place(daylight.altitude, direction, daylight.sun_direction);
    return textureSampleLevel(sky, bilinear, table_uv(place, textureDimensions(sky)), 0).rgb;
}

// What the open sky and the ground give a surface.
fn open_sky(normal: vec3f) -> vec3f {
    let faces = vec3u(0, 1, 2) + select(vec3u(0), vec3u(3), normal < vec3f(0));
    return mat3x3f(daylight.ambient[faces.x], daylight.ambient[faces.y], daylight.ambient[faces.z]) * (normal * normal);
}
