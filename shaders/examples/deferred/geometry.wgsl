// Reads `objects` and draws them: from the sun into the shadow map, and from the eye into the G-buffer.

#import "shapes.wgsl"
#import "surface.wgsl"

struct Params {
    sun: vec3f,
    resolution: vec2f,
}

var<uniform> params: Params;
var<storage> objects: array<Object>;

@vertex
fn from_sun(@builtin(vertex_index) index: u32, @builtin(instance_index) object: u32) -> @builtin(position) vec4f {
    return sun_clip(object_vertex(objects[object], index).position, params.sun);
}

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) @interpolate(flat) object: u32,
}

@vertex
fn from_eye(@builtin(vertex_index) index: u32, @builtin(instance_index) object: u32) -> Varying {
    let vertex = object_vertex(objects[object], index);
    let clip = camera.view_projection * vec4f(vertex.position, 1);
    return Varying(jittered(clip, camera.jitter, params.resolution), vertex.normal, object);
}

@fragment
fn g_buffer(fragment: Varying) -> Packed {
    return pack(objects[fragment.object].material, normalize(fragment.normal));
}
