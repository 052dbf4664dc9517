// The voxels of this frame's chunks, on their way from the terrain's passes into the tree.

#import "edits.wgsl"

// For each edit, for each column with x fastest, its materials upwards, two a word.
var<storage, read_write> grown: array<u32>;

const COLUMN_WORDS = u32(CHUNK_SIDE) / 2;

// The word that has a voxel of the chunk of the edit at `place`.
fn grown_word(place: u32, voxel: vec3u) -> u32 {
    return ((place * u32(CHUNK_SIDE) + voxel.z) * u32(CHUNK_SIDE) + voxel.x) * COLUMN_WORDS + voxel.y / 2;
}

fn octant_of(voxel: vec3u) -> u32 {
    return dot(voxel / (u32(CHUNK_SIDE) / 2), vec3u(1, 2, 4));
}

// What a chunk makes of a cube of the tree. It `COVERS` the cube only if that is all of one material.
struct ChunkPart {
    covered: u32,
    material: u32,
    // The cube is within the chunk, and none of its cells has more than one voxel.
    is_node: bool,
}

// `covered` is how much of the cube is in the chunk's box.
fn part_of_chunk(place: u32, chunk: Chunk, covered: u32, corner: vec3i, width: i32) -> ChunkPart {
    // Looking through a wider cube in one thread takes longer than going down into it.
    const WIDEST_CHECKED = 8u;
    let side = max(u32(width) >> chunk.grain, 1);
    if covered != COVERS || side == u32(CHUNK_SIDE) {
        return ChunkPart(min(covered, TOUCHES), 0, false);
    }
    let first = vec3u(corner - chunk.corner) >> vec3u(chunk.grain);
    if ((chunk.octants >> octant_of(first)) & 1) == 0 {
        return ChunkPart(MISSES, 0, false);
    }
    let material = (grown[grown_word(place, first)] >> (16 * (first.y & 1))) & 0xffff;
    let bits = firstTrailingBit(side);
    var alike = side <= WIDEST_CHECKED;
    for (var pair = 0u; alike && pair < side * side * side / 2; pair++) {
        let offset = (vec3u(2 * pair) >> vec3u(bits, 0, 2 * bits)) & vec3u(side - 1);
        alike = grown[grown_word(place, first + offset)] == material * 0x10001;
    }
    return ChunkPart(select(TOUCHES, COVERS, alike), material, side <= 4);
}
