// Runs the functions of terrain.wgsl over the chunks among `edits`, lays the host's voxels from `bricks` over them, and
// writes `grown` and `findings`.

#import "../update/grown.wgsl"
#import "terrain.wgsl"

struct Growing {
    origin: vec3i,
    request: u32,
}

var<uniform> growing: Growing;
var<storage, read_write> palette: array<Material>;
var<storage, read_write> findings: array<Finding>;

fn first_square(chunk: Chunk) -> vec2i {
    return ((chunk.corner - growing.origin).xz >> vec2u(SITE_BITS)) - 1;
}

fn middle_of(chunk: Chunk, voxel: vec3i) -> vec3i {
    return chunk.corner - growing.origin + (voxel << vec3u(chunk.grain)) + (1 << chunk.grain) / 2;
}

// Writes `palette`. The graph runs it when the code or the params that it reaches change, so it reaches them all.
@compute @workgroup_size(64)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    palette[id.x] = terrain_material(id.x);
    _ = growing.request;
    if false {
        _ = voxel_at(growing.origin, 1, column_at(vec2i(), 1, Ground(land_at(vec2i(), 1), 0, 0)));
    }
}

// Writes `lands`.
@compute @workgroup_size(64)
fn lay_out(@builtin(global_invocation_id) id: vec3u) {
    let chunk = chunk_of(edits[id.y]);
    let is_site = i32(id.x) >= APRON_COUNT;
    let index = i32(id.x) % APRON_COUNT;
    let cell = vec2i(index % APRON_SIDE, index / APRON_SIDE);
    if edits[id.y].shape != CHUNK || !chunk.has_terrain || i32(id.x) >= 2 * APRON_COUNT {
        return;
    }
    let squares = ((middle_of(chunk, vec3i(CHUNK_SIDE - 1)).xz >> vec2u(SITE_BITS)) + 2) - first_square(chunk);
    if is_site && (chunk.grain > SITE_BITS || any(cell >= squares)) {
        return;
    }
    let place = select(middle_of(chunk, vec3i(cell.x, 0, cell.y) - 1).xz, site_place(first_square(chunk) + cell), is_site);
    lands[2 * u32(APRON_COUNT) * id.y + id.x] = land_at(place, select(1 << chunk.grain, 1, is_site));
}

// Bit 0 for the lower half of a chunk and bit 2 for the upper, if a span from its floor needs finer voxels there.
fn halves_with_surface(span: Span, width: i32) -> u32 {
    // For what lies between the middles of the columns.
    let margin = 2 * width;
    let starts = vec2i(0, CHUNK_SIDE / 2 * width);
    let ends = starts + CHUNK_SIDE / 2 * width;
    let ground = (starts < vec2i(span.high + margin)) & (ends > vec2i(span.low - margin));
    let water = (starts < vec2i(span.water)) & (ends >= vec2i(span.water)) & vec2(span.water > span.low);
    return dot(vec2u(ground | water), vec2u(1, 4));
}

fn run_word(first_brick: u32, index: u32) -> u32 {
    return bricks[first_brick + index / BRICK_WORDS].voxels[index % BRICK_WORDS];
}

// `filled` has a bit for each voxel of the column that is not air.
fn report(place: u32, column: vec2u, filled: u32, surface: u32) {
    let octant = octant_of(vec3u(column.x, 0, column.y));
    let halves = u32((filled & 0xffff) != 0) | (u32(filled > 0xffff) << 2);
    let sides = dot(vec2u(column == vec2u(u32(CHUNK_SIDE) - 1)), vec2u(1, 4)) | dot(vec2u(column == vec2u(0)), vec2u(8, 32));
    let open = select(0, sides, ~filled != 0) | ((~filled >> 31) << 1) | ((~filled & 1) << 4);
    let bits = (surface << (SURFACE_BITS + octant)) | (halves << (FILLED_BITS + octant)) | (open << OPEN_BITS);
    if (bits & ~atomicLoad(&findings[place].bits)) != 0 {
        atomicOr(&findings[place].bits, bits);
    }
}

@compute @workgroup_size(8, 8)
fn grow(@builtin(global_invocation_id) id: vec3u) {
    let edit = edits[id.z];
    if edit.shape != CHUNK {
        return;
    }
    let chunk = chunk_of(edit);
    let width = 1 << chunk.grain;
    let foot = middle_of(chunk, vec3i(vec3u(id.x, 0, id.y)));
    var column = Column();
    var surface = 0u;
    // The voxels up to here may have terrain in them.
    var top = 0;
    if chunk.has_terrain {
        let first_land = 2 * APRON_COUNT * i32(id.z);
        sites = vec3i(first_square(chunk), first_land + APRON_COUNT);
        column = column_at(foot.xz, width, ground_at(first_land + dot(vec2i(id.xy) + 1, vec2i(1, APRON_SIDE)), chunk.grain));
        let base = foot.y - width / 2;
        let span = Span(column.span.low - base, column.span.high - base, column.span.water - base);
        surface = halves_with_surface(span, width);
        top = (max(span.high, span.water) + width - 1) >> chunk.grain;
    }

    var run = Run(select(CHUNK_SIDE, 0, chunk.has_runs), KEEP, 0);
    var next_run = 0u;
    if chunk.has_runs {
        next_run = run_word(edit.detail, id.x + u32(CHUNK_SIDE) * id.y);
    }
    var filled = 0u;
    var pair = 0u;
    for (var y = 0; y < CHUNK_SIDE; y++) {
        if y >= run.end {
            run = unpack_run(run_word(edit.detail, next_run));
            next_run++;
        }
        var material = select(0, run.material, run.action == PLACE);
        if y < top && run.action != PLACE {
            material = min(voxel_at(foot + vec3i(0, y * width, 0), width, column), 255);
            material = select(material, run.material, run.action == PAINT && material != 0);
        }
        filled |= u32(material != 0) << u32(y);
        pair = (pair >> 16) | (material << 16);
        if (y & 1) == 1 {
            grown[grown_word(id.z, vec3u(id.x, u32(y), id.y))] = pair;
        }
    }
    report(id.z, id.xy, filled, surface);
    if all(id.xy == vec2u(0)) {
        findings[id.z].ticket = chunk.ticket;
    }
}
