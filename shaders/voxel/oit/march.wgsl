// The borders between materials along a line of sight, one after another, from the tree.

#import "../material.wgsl"
#import "../trace/borders.wgsl"
#import "../trace/sight.wgsl"

// Its face is `FACE_NONE` if there is none.
fn next_border(ray: Ray, last: Border) -> Border {
    let bent = bent_ray(ray, stretch_at(last.hit.distance * length(ray.direction.xz)));
    if last.material != 0 {
        return cross_material(bent, last.hit.voxel, last.material, FAR);
    }
    // From the middle of its way through the voxel of air, which no rounding takes for the one before.
    let along = rising(bent);
    let leaving = smallest(crossings(along, (last.hit.voxel ^ along.mirror) + 1));
    let hit = sight(ray, (last.hit.distance + leaving) / 2 + 1e-6 * last.hit.distance);
    return Border(hit, select(material_of(hit.voxel), 0, hit.face == FACE_NONE));
}
