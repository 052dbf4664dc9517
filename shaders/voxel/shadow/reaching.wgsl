// How much of a light reaches a face, by the shadow maps. It is traced instead behind more than one pane, and while the
// maps are not whole.

#import "../light/paths.wgsl"
#import "views.wgsl"

override shadow_maps: bool = true;

var<uniform> shadow_views: Views;
var cascade_maps: texture_depth_2d_array;
var lamp_maps: texture_depth_2d_array;
var<storage> panes: array<u32>;

// Lights are numbered from here, with the lamps after it.
const SUN = 0u;

// A point in one map.
struct Lookup {
    view: u32,
    side: u32,
    // In texels, and its depth.
    place: vec3f,
}

// From a view's cell.
fn point_of(ray: Ray, hit: Hit, view: u32) -> vec3f {
    return vec3f(ray.cell - shadow_views.views[view].cell) + ray.fraction + ray.direction * hit.distance;
}

// It is looked up so many texels off its face, which keeps the face from shading itself.
fn look_up(ray: Ray, hit: Hit, index: u32, lift: f32) -> Lookup {
    let view = shadow_views.views[index];
    let is_lamp = index >= CASCADES;
    var point = point_of(ray, hit, index);
    let texel = 2 * select(view.reach, largest(abs(point - view.size / 2)), is_lamp) / f32(map_size(index));
    point += vec3f(face_normal(hit.face)) * lift * texel;
    let from_lamp = point - view.size / 2;
    let most = largest(abs(from_lamp));
    let axis = select(select(2u, 1u, abs(from_lamp.y) == most), 0u, abs(from_lamp.x) == most);
    let side = select(0, axis + select(0, FACING_BACK, from_lamp[axis] < 0), is_lamp);
    let clip = to_map(view, is_lamp, side, point);
    return Lookup(index, side, vec3f((vec2f(clip.x, -clip.y) / clip.w + 1) / 2 * f32(map_size(index)), clip.z / clip.w));
}

// The finest that has a hit, or `CASCADES`.
fn cascade_of(ray: Ray, hit: Hit) -> u32 {
    var found = CASCADES;
    for (var index = CASCADES; index > 0; index--) {
        let view = shadow_views.views[index - 1];
        let seen = abs(point_of(ray, hit, index - 1) * view.axes);
        found = select(found, index - 1, largest(seen / vec3f(1, 1, DEPTH_OVER_WIDTH)) < 0.97 * view.reach);
    }
    return found;
}

// Blends the four texels around.
fn unshaded_part(lookup: Lookup) -> f32 {
    let corner = lookup.place.xy - 0.5;
    var part = 0.0;
    for (var index = 0; index < 4; index++) {
        let step = vec2i(index & 1, index >> 1);
        let texel = clamp(vec2i(floor(corner)) + step, vec2i(0), vec2i(i32(map_size(lookup.view)) - 1));
        var depth = 0.0;
        if lookup.view < CASCADES {
            depth = textureLoad(cascade_maps, texel, lookup.view, 0);
        } else {
            depth = textureLoad(lamp_maps, texel, 6 * (lookup.view - CASCADES) + lookup.side, 0);
        }
        let weights = select(1 - fract(corner), fract(corner), step == vec2i(1));
        part += select(0, weights.x * weights.y, depth <= lookup.place.z);
    }
    return part;
}

const UNKNOWN_TINT = vec3f(-1);

fn tint_at(lookup: Lookup) -> vec3f {
    let texel = vec2u(clamp(lookup.place.xy + 0.5, vec2f(0), vec2f(f32(map_size(lookup.view) - 1))));
    let first = panes_index(lookup.view, lookup.side, texel);
    let entry = bitcast<f32>(panes[first]);
    if entry <= lookup.place.z {
        return vec3f(1);
    } else if panes[first + 2] / PANE != 1 {
        return UNKNOWN_TINT;
    }
    let exit = select(bitcast<f32>(~panes[first + 1]), 0, panes[first + 1] == 0);
    let length = voxels_between(shadow_views.views[lookup.view], lookup.view >= CASCADES, entry, clamp(exit, lookup.place.z, entry));
    return light_through(materials[panes[first + 2] % PANE], length);
}

fn light_reaching(ray: Ray, hit: Hit, light: u32) -> vec3f {
    var view = CASCADES + light - 1;
    var way = daylight.light_direction;
    var reach = onward_reach();
    if light == SUN {
        view = cascade_of(ray, hit);
    } else {
        let size = shadow_views.views[view].size;
        let to_lamp = size / 2 - point_of(ray, hit, view);
        way = normalize(to_lamp);
        reach = length(to_lamp) - smallest(size / 2 / abs(way)) - 0.01;
    }
    if dot(vec3f(face_normal(hit.face)), way) <= 0 {
        return vec3f(0);
    }
    var part = UNKNOWN_TINT;
    if shadow_maps && shadow_views.are_whole != 0 {
        if light == SUN && view == CASCADES {
            return vec3f(1);
        }
        part = vec3f(unshaded_part(look_up(ray, hit, view, 1.5)));
        if part.x > 0 {
            part *= tint_at(look_up(ray, hit, view, 3));
        }
    }
    if part.x < 0 {
        part = light_along(ray_off(ray, hit, way), reach);
    }
    return part;
}
