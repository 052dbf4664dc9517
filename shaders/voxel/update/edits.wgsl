// What an edit does to a cube or a voxel. Reads `edits` and `bricks`.

#import "wire.wgsl"

var<storage> edits: array<Edit>;
var<storage> bricks: array<Brick>;

const MISSES = 0u;
const TOUCHES = 1u;
const COVERS = 2u;

fn length_squared(offset: vec3i) -> u32 {
    return u32(dot(offset, offset));
}

// How much of a cube an edit has.
fn coverage(edit: Edit, corner: vec3i, width: i32) -> u32 {
    let low = max(corner, edit.low);
    let high = min(corner + width, edit.high);
    if any(low >= high) {
        return MISSES;
    }
    let whole = all(high - low == vec3i(width));
    if edit.shape != SPHERE {
        return select(TOUCHES, COVERS, whole && edit.shape != BRICK);
    }
    if length_squared(clamp(edit.origin, low, high - 1) - edit.origin) > edit.detail {
        return MISSES;
    }
    let farthest = max(abs(low - edit.origin), abs(high - 1 - edit.origin));
    return select(TOUCHES, COVERS, whole && length_squared(farthest) <= edit.detail);
}

// The material of a voxel after an edit. 0 is air.
fn edited(edit: Edit, voxel: vec3i, before: u32) -> u32 {
    var inside = all(voxel >= edit.low) && all(voxel < edit.high);
    var material = edit.material;
    let offset = voxel - edit.origin;
    if edit.shape == SPHERE {
        inside &= length_squared(offset) <= edit.detail;
    } else if edit.shape == BRICK && inside {
        let index = u32(offset.x + BRICK_WIDTH * (offset.y + BRICK_WIDTH * offset.z));
        material = (bricks[edit.detail].voxels[index / 2] >> (16 * (index & 1))) & 0xffff;
        inside = material != 0;
    }
    let stays = !inside || (edit.action == PAINT && before == 0);
    return select(select(material, 0, edit.action == ERASE), before, stays);
}
