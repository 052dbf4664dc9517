// Tests the chunks against `pyramid`, the depth of those that were seen in the last frame. Writes their `hidden`, and
// in `chosen` the meshes of those that have come out from behind something.

#import "../mesh/choose.wgsl"

var<uniform> hi_z: u32;
var pyramid: texture_2d<f32>;

fn is_occluded(box: SightBox) -> bool {
    let outline = outline_of(box);
    // With a pixel more all round, since quads are drawn a little larger than they are.
    let first = saturate(outline.first - 1 / given.resolution);
    let last = saturate(outline.last + 1 / given.resolution);
    // The mip at which it is up to about four texels wide.
    let texels = (last - first) * vec2f(textureDimensions(pyramid));
    let mip = min(u32(max(ceil(log2(max(max(texels.x, texels.y), 1))) - 2, 0)), textureNumLevels(pyramid) - 1);
    let size = max(textureDimensions(pyramid) >> vec2u(mip), vec2u(1));
    let start = min(vec2u(first * vec2f(size)), size - 1);
    let span = min(vec2u(last * vec2f(size)), size - 1) - start + 1;
    var deepest = 1.0;
    for (var index = 0u; index < span.x * span.y; index++) {
        deepest = min(deepest, textureLoad(pyramid, start + vec2u(index % span.x, index / span.x), mip).x);
    }
    return deepest * outline.nearest > 1.001 * NEAR;
}

@compute @workgroup_size(64)
fn test(@builtin(global_invocation_id) id: vec3u) {
    if !is_drawable(id.x) {
        return;
    }
    let chunk = &chunks[id.x];
    let before = chunk.hidden;
    // With `portal_cull` off, all stays as that left it.
    if ledger.culled == ledger.frame && (before == SHOWN || before == OCCLUDED) {
        chunk.hidden = select(SHOWN, OCCLUDED, hi_z != 0 && is_occluded(sight_box(chunk.corner, chunk_width(chunk.grain))));
    }
    chosen[id.x] = select(0, meshes_seen(id.x), before == OCCLUDED && chunk.hidden == SHOWN);
    tally(select(chunk.hidden, SHOWN, before == SHOWN), 1);
}
