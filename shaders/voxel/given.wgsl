// The built-ins and params that the libraries need. A pass has to be given only those that it uses.
//
// They are one uniform because lavapipe 22.3 writes out of bounds when it compiles a shader that has more than three.

struct Given {
    inverse_view: mat3x3f,
    inverse_projection: mat4x4f,
    eye_cell: vec3i,
    eye_fraction: vec3f,
    // The size of the picture in pixels.
    resolution: vec2f,
    // In voxels: the earth's radius, and how far one sees.
    earth: vec2f,
    // The earth's radius in km, and what is in its air.
    radius: f32,
    haze: f32,
    clouds: f32,
    // The sides of the shadow maps of cascades and of lamps, in texels, and how many lamps there are.
    map_sizes: vec2u,
    lamps: u32,
    // The list of pages that is being drawn, and the debug view that they are for.
    list: u32,
    show: u32,
    // The room in a pixel's stack of clear faces, and the pixels in a row of them.
    layers: u32,
    width: u32,
}

var<uniform> given: Given;
