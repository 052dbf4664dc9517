// Noise in integers. Floats round differently from one adapter to the next, and saved edits must meet the same ground.

#import "../hash.wgsl"

var<uniform> seed: u32;

// A number with 24 bits after the point, within 128 of zero.
alias Fixed = i32;

const ONE: Fixed = 1 << 24;

// For literals. Scaling by a power of two is exact everywhere.
fn fixed(number: f32) -> Fixed {
    return i32(number * f32(ONE));
}

// Either may be a whole number instead, and then the product is one.
fn times(a: Fixed, b: Fixed) -> Fixed {
    return (a >> 12) * (b >> 12) + (((a >> 12) * (b & 4095) + (a & 4095) * (b >> 12)) >> 12);
}

fn blend(a: Fixed, b: Fixed, share: Fixed) -> Fixed {
    return a + times(b - a, share);
}

// From 0 at `start` to 1, with a slope of `steepness` on the whole, and level at both ends.
fn ramp(number: Fixed, start: f32, steepness: i32) -> Fixed {
    let straight = min(clamp(number - fixed(start), 0, ONE) * steepness, ONE);
    return times(times(straight, straight), 3 * ONE - 2 * straight);
}

fn hash(cell: vec3i, stream: u32) -> u32 {
    return hash_cell(cell, stream + (seed << 16));
}

// Evenly from 0 up to 1.
fn chance(cell: vec3i, stream: u32) -> Fixed {
    return i32(hash(cell, stream) >> 8);
}

// What one corner of a simplex gives a point at `offset` from it.
fn corner_share(cell: vec3u, offset: vec3i, stream: u32) -> Fixed {
    let reach = max(ONE - 2 * (times(offset.x, offset.x) + times(offset.y, offset.y) + times(offset.z, offset.z)), 0);
    let squared = times(reach, reach);
    let gradient = (vec3i(i32(hash(vec3i(cell), stream))) << vec3u(0, 7, 14)) >> vec3u(25);
    return times(times(squared, squared), dot(gradient, offset) >> 6);
}

// Simplex noise (Perlin, 2001), mostly within 0.6 of zero, with about 1 << scale voxels from crest to crest. `scale` is
// at most 23. The lattice wraps where 32 bits do, so there is no seam anywhere.
fn simplex(voxel: vec3i, scale: u32, stream: u32) -> Fixed {
    // Three times the usual skew, which needs no division. Each stream starts somewhere else in its lattice.
    let skewed = vec3u(3 * voxel + voxel.x + voxel.y + voxel.z) + (stream + 1) * HASH_STEPS;
    let cell = skewed >> vec3u(scale + 1);
    let last_cell = vec3u(0xffffffffu >> (scale + 1));
    let within = vec3i((skewed << vec3u(31 - scale)) >> vec3u(8));
    let offset = within - times(within.x + within.y + within.z, ONE / 6);
    let ahead = vec3(within.x >= within.y, within.y >= within.z, within.z > within.x);
    let first = vec3i(ahead & !ahead.zxy);
    let second = vec3i(ahead | !ahead.zxy);
    return 6 * (corner_share(cell, offset, stream)
        + corner_share((cell + vec3u(first)) & last_cell, offset - first * ONE + ONE / 6, stream)
        + corner_share((cell + vec3u(second)) & last_cell, offset - second * ONE + ONE / 3, stream)
        + corner_share((cell + 1) & last_cell, offset - ONE / 2, stream));
}

// A level slice of it, turned another way for each of four streams so that octaves do not line up.
fn flat_simplex(place: vec2i, scale: u32, stream: u32) -> Fixed {
    let turned = select(vec2i(place.y - 4 * place.x, 4 * place.y + place.x), 3 * vec2i(place.y - place.x, place.y + place.x), (stream & 1) == 0);
    let across = select(turned, turned.yx, (stream & 2) == 0);
    // This plane is square to the axis of the skew, so no direction in it stands out.
    return simplex(vec3i(2 * across.x + across.y, across.y - 2 * across.x, -2 * across.y), scale + 4, stream);
}

// Octaves from `coarsest` down to `finest`, each half as strong as the last.
fn octaves(place: vec2i, coarsest: u32, finest: u32, stream: u32) -> Fixed {
    var sum = 0;
    for (var scale = coarsest; scale >= finest; scale--) {
        sum += flat_simplex(place, scale, stream + scale) >> (coarsest - scale);
    }
    return sum;
}
