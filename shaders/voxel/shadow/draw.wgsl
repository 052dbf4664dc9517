// Redraws the dirty tiles of one shadow map: wipes them, and draws the depth of the opaque faces.

#import "../mesh/pull.wgsl"
#import "views.wgsl"

struct Map {
    view: u32,
    side: u32,
}

override is_lamp: bool = false;

var<uniform> map: Map;
var<uniform> shadow_views: Views;
var<storage> dirt: array<Dirt, VIEWS>;

fn is_dirty(tile: vec2u) -> bool {
    return ((dirt[map.view].now[tile.y] >> tile.x) & 1) != 0;
}

// A lamp's map is one tile.
@vertex
fn tile_vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let tile = vec2u(vertex / 4 % TILES, vertex / 4 / TILES);
    let place = vec2f(tile + vec2u(corner_of(2, vertex & 3).xy > vec2i(0))) / select(f32(TILES), 1, is_lamp) * 2 - 1;
    return select(NOWHERE, vec4f(place.x, -place.y, 0, 1), is_dirty(tile));
}

struct Fragment {
    @builtin(position) position: vec4f,
    // From the view's cell.
    @location(0) point: vec3f,
    @location(1) @interpolate(flat) low: vec3i,
    @location(2) @interpolate(flat) high: vec3i,
    @location(3) @interpolate(flat) faces_light: u32,
}

// `growth` is in texels.
fn map_vertex(vertex: u32, instance: u32, growth: f32) -> Fragment {
    let face = patch_of(vertex, instance);
    let view = shadow_views.views[map.view];
    let way = corner_of(face.face, vertex & 3);
    let normal = vec3f(face_normal(face.face));
    let low = face.low - view.cell;
    let high = face.high - view.cell;
    var point = vec3f(select(low, high, way > vec3i(0)));
    let to_light = select(view.axes[2], view.size / 2 - point, is_lamp);
    let texel = 2 * select(view.reach, length(to_light), is_lamp) / f32(map_size(map.view));
    point += (vec3f(way) - normal) * growth * texel;

    // No face in the planes of a lamp's own box shades it, if it looks away.
    let is_own = is_lamp && dot(normal, to_light) <= 0 && all(low < vec3i(view.size)) && all(high > vec3i(0)) && dot(normal, -to_light) <= dot(abs(normal), view.size) / 2 + 0.01;
    var position = to_map(view, is_lamp, map.side, point);
    position.z = select(min(position.z, 1), position.z, is_lamp);
    return Fragment(select(NOWHERE, position, face.is_there && !is_own), point, low, high, u32(dot(normal, to_light) > 0));
}

// A little larger than they are, so that no light gets through at T-junctions.
@vertex
fn opaque_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> @builtin(position) vec4f {
    return map_vertex(vertex, instance, 0.05).position;
}
