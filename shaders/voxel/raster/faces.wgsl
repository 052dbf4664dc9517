// Faces as the eye sees them, for the passes that draw them.
//
// A face is drawn a little larger than it is, which closes the cracks at T-junctions, and then each fragment's own ray
// is tested against the true one. So its hit is the one that a ray would find, whatever the rasteriser rounds, and no
// two faces share a pixel at their edge: the picture does not depend on the order of drawing.

#import "../cull/sight_box.wgsl"
#import "../hash.wgsl"
#import "../mesh/pull.wgsl"

struct Fragment {
    @builtin(position) position: vec4f,
    // The face's voxels, from the eye's cell.
    @location(0) @interpolate(flat) low: vec3i,
    @location(1) @interpolate(flat) high: vec3i,
    // Its face, then `IS_CURVED`, and from bit 4 on what a debug view shows of it.
    @location(2) @interpolate(flat) bits: u32,
}

// It reaches past the first knot of the earth's curve.
const IS_CURVED = 8u;

// As in graphs/voxel/voxel.ron.
const SHOW_QUADS = 4u;
const SHOW_CHUNKS = 5u;

fn tag_of(face: Patch) -> u32 {
    let place = select(chunks[face.chunk].corner, face.low + 3 * face.high + i32(face.face), given.show == SHOW_QUADS);
    return select(chunks[face.chunk].grain, hash_cell(place, 0) >> 18, given.show == SHOW_QUADS || given.show == SHOW_CHUNKS);
}

fn face_vertex(face: Patch, corner: u32) -> Fragment {
    if !face.is_there {
        return Fragment(NOWHERE, vec3i(), vec3i(), 0);
    }
    let low = face.low - given.eye_cell;
    let high = face.high - given.eye_cell;
    let way = corner_of(face.face, corner);
    let is_normal = vec3u(face.face % 3) == vec3u(0, 1, 2);
    var point = vec3f(select(low, high, way > vec3i(0))) - given.eye_fraction;
    let is_curved = curved && length(vec2f(max(high.xz, -low.xz)) + 1) > knot_distance(1);

    let distance = length(point);
    var angle = edge_slopes().y / (8 * given.resolution.y);
    // It stays flat, and is lowered as its middle is: by `.y`, and by `.xz` for each voxel along those axes.
    var drop = vec3f(0);
    if is_curved {
        let middle = vec2f(low.xz + high.xz) / 2 - given.eye_fraction.xz;
        let line = drop_line(stretch_at(length(middle)));
        drop = vec3f(middle.x, 0, middle.y) * line.y / max(length(middle), 1) + vec3f(0, line.x, 0);
        angle += 2 * abs(drop_at(length(point.xz)) - dot(drop, vec3f(point.x, 1, point.z))) / distance;
    }

    // Each edge moves out by that angle, which takes the more of the face's plane the flatter that is seen.
    let off_plane = max(abs(dot(point - vec3f(0, drop.y, 0), vec3f(is_normal))), 1e-9);
    let growth = distance * min(angle * sqrt(point * point + off_plane * off_plane) / off_plane, vec3f(0.5));
    point += select(growth * vec3f(way), vec3f(0), is_normal);
    point.y -= dot(drop, vec3f(point.x, 1, point.z));
    return Fragment(to_clip(point), low, high, face.face | select(0, IS_CURVED, is_curved) | (tag_of(face) << 4));
}

@vertex
fn quad_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Fragment {
    return face_vertex(patch_of(vertex, instance), vertex & 3);
}

// Where the fragment's ray goes through the face, from either side. Its `steps` are the face's tag.
fn hit_at(fragment: Fragment) -> Hit {
    let face = fragment.bits & 7;
    let axes = vec3u(0, 1, 2);
    let is_normal = axes == vec3u(face % 3);
    let plane = select(fragment.high, fragment.low, face >= FACING_BACK);
    let ahead = towards(fragment.position.xy);
    var ray = Ray(vec3i(0), given.eye_fraction, normalize(ahead));
    if curved && (fragment.bits & IS_CURVED) != 0 {
        // The depth that it is drawn at finds about the right stretch, and that the true one.
        let level = length(ray.direction.xz);
        let about = bent_ray(ray, stretch_at(NEAR / fragment.position.z * length(ahead.xz)));
        let along = dot(vec3f(plane - about.cell) - about.fraction, vec3f(is_normal)) / dot(about.direction, vec3f(is_normal));
        ray = bent_ray(ray, stretch_at(max(along, 0) * level));
    }
    // Every face works out the same distance for a plane, so of two that meet, just one has the ray. Axes break ties.
    let up = rising(ray);
    let is_mirrored = up.mirror != vec3i(0);
    let low = select(fragment.low, -fragment.high, is_mirrored);
    let high = select(fragment.high, -fragment.low, is_mirrored);
    let all_planes = crossings(up, select(plane, -plane, is_mirrored));
    let distance = vec3f(select(select(all_planes.z, all_planes.y, is_normal.y), all_planes.x, is_normal.x));
    let wins_ties = axes > vec3u(face % 3);
    let is_past_low = select((crossings(up, low) < distance), (crossings(up, low) <= distance), wins_ties);
    let is_past_high = select((crossings(up, high) < distance), (crossings(up, high) <= distance), wins_ties);
    let is_on_it = all(is_normal | (is_past_low & !is_past_high)) && distance.x > 0 && distance.x <= farthest();
    let voxel = clamp(select(voxel_on(up, distance.x) ^ up.mirror, plane, is_normal), fragment.low, fragment.high - 1);
    return Hit(given.eye_cell + voxel, select(FACE_NONE, face, is_on_it), distance.x, fragment.bits >> 4);
}
