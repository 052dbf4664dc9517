// What the air does to the sight of a thing far away. Reads the tables of the view.

#import "sky.wgsl"

var veil: texture_3d<f32>;
var clearness: texture_3d<f32>;

struct Veil {
    light: vec3f,
    // The part of the thing's own light that gets through.
    clearness: vec3f,
}

// Over so many voxels from the eye.
fn air_along(direction: vec3f, voxels: f32) -> Veil {
    // The air nearer than this is left out: it may be in a cave or a room, where no sun lights it.
    const INDOORS = 0.06;
    let away = voxels / VOXELS_A_KM;
    if away <= INDOORS {
        return Veil(vec3f(0), vec3f(1));
    }
    let length = away - INDOORS * INDOORS / away;
    let slice = floor(pow(length / FARTHEST_SLICE, 1.0 / 3) * (SLICES - 1));
    let between = (length - slice_distance(slice)) / (slice_distance(slice + 1) - slice_distance(slice));
    let place = view_place(daylight.altitude, direction, daylight.sun_direction);
    let uvw = vec3f(table_uv(place, textureDimensions(veil).xy), (slice + between + 0.5) / SLICES);
    return Veil(textureSampleLevel(veil, bilinear, uvw, 0).rgb, textureSampleLevel(clearness, bilinear, uvw, 0).rgb);
}
