// Builds the nodes of one level from their cells, a thread for each item. What the pool has already is found through
// `table`; the rest is left in `scratch` as candidates. Nothing shared is written here.

#import "../tree/read.wgsl"
#import "canonical.wgsl"
#import "edits.wgsl"
#import "work.wgsl"

override sharing: bool = true;

var<storage> table: array<u32>;

// By cell, as the world has them. The materials of an empty cell are 0.
var<private> cell_materials: array<Materials, 64>;
var<private> cell_geometry: array<Geometry, 64>;
var<private> cell_symmetries: array<Transforms, 64>;

var<private> palette_entries: array<Materials, 64>;

// Room for a candidate, or 0 if there is none.
fn new_candidate(kind: Kind, length: u32) -> u32 {
    let candidate = atomicAdd(&state.batch.scratch_words, CANDIDATE_RECORD + length);
    if candidate + CANDIDATE_RECORD + length > arrayLength(&scratch) {
        fail(TOO_MUCH_WORK);
        return 0;
    }
    scratch[candidate + CANDIDATE_KIND] = kind;
    scratch[candidate + CANDIDATE_LENGTH] = length;
    return candidate;
}

fn put_mask(place: u32, mask: Mask) {
    scratch[place] = mask.x;
    scratch[place + 1] = mask.y;
}

// Hashes a finished candidate, and notes the address of an equal record if the pool has one. A record's first words
// give its length, so comparing as many as the candidate has is enough.
fn look_up(candidate: u32) {
    let kind = scratch[candidate + CANDIDATE_KIND];
    let length = scratch[candidate + CANDIDATE_LENGTH];
    let record = candidate + CANDIDATE_RECORD;
    var hash = kind;
    for (var index = 0u; index < length; index++) {
        hash = hash_word(hash, scratch[record + index]);
    }
    hash = finish_hash(hash);
    var address = select(0, table[bucket_of(hash, state.buckets)], sharing);
    while address != 0 {
        let link = word(address - 1);
        var same = 0u;
        while link_kind(link) == kind && same < length && word(address + same) == scratch[record + same] {
            same++;
        }
        if same == length {
            break;
        }
        address = link_next(link);
    }
    scratch[candidate + CANDIDATE_HASH] = hash;
    scratch[candidate + CANDIDATE_WINNER] = candidate;
    scratch[candidate + CANDIDATE_ADDRESS] = address;
}

// Writes bits into a candidate, each word once.
struct BitWriter {
    place: u32,
    bits: u32,
    count: u32,
}

fn put_bits(writer: ptr<function, BitWriter>, bits: u32, count: u32) {
    writer.bits |= bits << writer.count;
    writer.count += count;
    if writer.count >= 32 {
        scratch[writer.place] = writer.bits;
        writer.count -= 32;
        writer.place++;
        writer.bits = bits >> (count - writer.count);
    }
}

// Leaves each occupied cell's index in `cell_materials`.
fn draft_materials(occupied: Mask) -> Draft {
    var palette = Palette(0, cell_count(occupied), 0);
    var all_bits = 0u;
    // Neighbours are mostly alike, so the last entry is tried first.
    var entry = 0u;
    var last = 0u;
    for (var rest = occupied; !is_empty(rest); rest = without_first_cell(rest)) {
        let materials = cell_materials[first_cell(rest)];
        if materials != last {
            for (entry = 0; entry < palette.entries && palette_entries[entry] != materials; entry++) {}
            palette_entries[entry] = materials;
            palette.entries = max(palette.entries, entry + 1);
            all_bits |= materials;
            last = materials;
        }
        cell_materials[first_cell(rest)] = entry;
    }
    if palette.entries <= 1 && materials_address(last) == 0 {
        return Draft(0, last);
    }
    palette.entry_bits = bits_for(all_bits);
    let candidate = new_candidate(OF_MATERIALS | at.level, palette_words(palette));
    if candidate != 0 {
        var writer = BitWriter(candidate + CANDIDATE_RECORD, pack_palette(palette), PALETTE_HEADER_BITS);
        for (entry = 0; entry < palette.entries; entry++) {
            put_bits(&writer, palette_entries[entry], palette.entry_bits);
        }
        for (var rest = occupied; !is_empty(rest); rest = without_first_cell(rest)) {
            put_bits(&writer, cell_materials[first_cell(rest)], bits_for(palette.entries - 1));
        }
        put_bits(&writer, 0, 31);
        look_up(candidate);
    }
    return Draft(candidate, materials_at(0));
}

fn is_plain(occupied: Mask, mixed: Mask) -> bool {
    return is_empty(mixed) && (is_empty(occupied) || is_empty(~occupied));
}

fn plain_draft(occupied: Mask) -> Draft {
    return Draft(0, select(SOLID, EMPTY, is_empty(occupied)));
}

fn draft_leaf(occupied: Mask) -> Draft {
    if is_plain(occupied, NO_CELLS) {
        return plain_draft(occupied);
    }
    let least = least_view(occupied, ALL_CELLS);
    let candidate = new_candidate(0, LEAF_WORDS);
    if candidate != 0 {
        put_mask(candidate + CANDIDATE_RECORD, least.mask);
        look_up(candidate);
    }
    return Draft(candidate, invert(first_cell(least.through)));
}

// Reads the item's old voxels from the tree, and runs its edits over them.
@compute @workgroup_size(ITEM_GROUP)
fn build_leaves(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id.x);
    if index == NO_ITEM {
        return;
    }
    let item = items[index];
    var occupied = occupied_cells(item.before.geometry);
    var rank = 0u;
    for (var rest = occupied; !is_empty(rest); rest = without_first_cell(rest)) {
        cell_materials[first_cell(rest)] = child_materials(item.before.materials, rank);
        rank++;
    }
    for (var number = item.first_edit; number <= item.last_edit; number++) {
        let edit = edits[number];
        if coverage(edit, item.corner, 4) == MISSES {
            continue;
        }
        occupied = NO_CELLS;
        for (var cell = 0u; cell < 64; cell++) {
            let material = edited(edit, item.corner + vec3i(cell_position(cell)), only_material(cell_materials[cell]));
            cell_materials[cell] = all_of(material);
            occupied |= select(NO_CELLS, only_cell(cell), material != 0);
        }
    }
    items[index].drafts = array(draft_leaf(occupied), draft_materials(occupied));
}

// The child in `cell` of the node as seen through `view`. Its transform is not reduced yet.
fn seen_child(view: Transform, cell: u32) -> Geometry {
    let child = cell_geometry[map_cell(frame_of(view), cell)];
    return geometry_at(geometry_address(child), compose(view, geometry_transform(child)));
}

fn seen_symmetries(view: Transform, cell: u32) -> Transforms {
    return cell_symmetries[map_cell(frame_of(view), cell)];
}

fn reduced_child(view: Transform, cell: u32) -> Geometry {
    let child = seen_child(view, cell);
    return geometry_at(geometry_address(child), reduced(geometry_transform(child), seen_symmetries(view, cell)));
}

// The cells of `mixed` from the first on in which two views of the node differ.
fn from_first_difference(a: Transform, b: Transform, mixed: Mask) -> Mask {
    var rest = mixed;
    for (; !is_empty(rest); rest = without_first_cell(rest)) {
        let one = seen_child(a, first_cell(rest));
        let other = seen_child(b, first_cell(rest));
        let between = compose(invert(geometry_transform(one)), geometry_transform(other));
        if geometry_address(one) != geometry_address(other) || !has_cell(seen_symmetries(a, first_cell(rest)), between) {
            break;
        }
    }
    return rest;
}

// Of the views that give the least masks, those that give the least children too.
fn break_ties(views: Transforms, mixed: Mask) -> Transforms {
    var ties = only_cell(first_cell(views));
    for (var rest = without_first_cell(views); !is_empty(rest); rest = without_first_cell(rest)) {
        let view = first_cell(rest);
        let differing = from_first_difference(view, first_cell(ties), mixed);
        if is_empty(differing) {
            ties |= only_cell(view);
        } else if reduced_child(view, first_cell(differing)) < reduced_child(first_cell(ties), first_cell(differing)) {
            ties = only_cell(view);
        }
    }
    return ties;
}

fn draft_branch(occupied: Mask, mixed: Mask) -> Draft {
    if is_plain(occupied, mixed) {
        return plain_draft(occupied);
    }
    for (var rest = mixed; !is_empty(rest); rest = without_first_cell(rest)) {
        let address = geometry_address(cell_geometry[first_cell(rest)]);
        if at.level == 1 {
            cell_symmetries[first_cell(rest)] = leaf_symmetries(mask_at(address));
        } else {
            cell_symmetries[first_cell(rest)] = mask_at(address - words_before(at.level - 1));
        }
    }
    let least_occupied = least_view(occupied, ALL_CELLS);
    let least_mixed = least_view(mixed, least_occupied.through);
    let ties = break_ties(least_mixed.through, least_mixed.mask);
    let view = first_cell(ties);

    let has_solids = any(occupied != mixed);
    let mask_words = select(2u, 4u, has_solids);
    let candidate = new_candidate(at.level | select(WITHOUT_SOLIDS, 0, has_solids), mask_words + cell_count(mixed));
    if candidate != 0 {
        put_mask(candidate + CANDIDATE_SYMMETRIES, stored_symmetries(ties, view));
        put_mask(candidate + CANDIDATE_RECORD, least_occupied.mask);
        put_mask(candidate + CANDIDATE_RECORD + mask_words - 2, least_mixed.mask);
        var place = candidate + CANDIDATE_RECORD + mask_words;
        for (var rest = least_mixed.mask; !is_empty(rest); rest = without_first_cell(rest)) {
            scratch[place] = reduced_child(view, first_cell(rest));
            place++;
        }
        look_up(candidate);
    }
    return Draft(candidate, invert(view));
}

// Reads the item's cells from `slots`.
@compute @workgroup_size(ITEM_GROUP)
fn build_branches(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id.x);
    if index == NO_ITEM {
        return;
    }
    var occupied = NO_CELLS;
    var mixed = NO_CELLS;
    for (var cell = 0u; cell < 64; cell++) {
        let cube = slots[first_slot(index) + cell];
        cell_geometry[cell] = cube.geometry;
        cell_materials[cell] = cube.materials;
        occupied |= select(NO_CELLS, only_cell(cell), cube.geometry != EMPTY);
        mixed |= select(NO_CELLS, only_cell(cell), geometry_address(cube.geometry) != 0);
    }
    items[index].drafts = array(draft_branch(occupied, mixed), draft_materials(occupied));
}
