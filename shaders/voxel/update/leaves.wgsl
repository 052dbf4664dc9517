// Builds the nodes that have nothing under them, a thread for each item. Reads `items`, `edits`, and `bricks` or
// `grown`, and writes each item's drafts and their candidates.

#import "canonical.wgsl"
#import "edits.wgsl"
#import "grown.wgsl"
#import "palette.wgsl"

// A node whose cells are all empty or solid. Above level 0 it is the record that `draft_branch` would make.
fn draft_leaf(occupied: Mask, level: u32) -> Draft {
    if is_plain(occupied, NO_CELLS) {
        return plain_draft(occupied);
    }
    let least = least_view(occupied, ALL_CELLS);
    let view = first_cell(least.through);
    let candidate = new_candidate(level, select(2 * LEAF_WORDS, LEAF_WORDS, level == 0));
    if candidate != 0 {
        put_mask(candidate + CANDIDATE_RECORD, least.mask);
        if level > 0 {
            put_mask(candidate + CANDIDATE_RECORD + LEAF_WORDS, NO_CELLS);
            put_mask(candidate + CANDIDATE_SYMMETRIES, stored_symmetries(least.through, view));
        }
        look_up(candidate);
    }
    return Draft(candidate, invert(view));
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
    items[index].drafts = array(draft_leaf(occupied, 0), draft_materials(occupied, 0));
}

// Takes the item's cells from its chunk in `grown`.
@compute @workgroup_size(ITEM_GROUP)
fn build_grown(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id.x);
    if index == NO_ITEM {
        return;
    }
    let place = items[index].first_edit;
    let chunk = chunk_of(edits[place]);
    let first = vec3u(items[index].corner - chunk.corner) >> vec3u(chunk.grain);
    // At an odd grain a voxel is two cells wide.
    let doubled = chunk.grain & 1;
    var occupied = NO_CELLS;
    for (var column = 0u; column < 16; column++) {
        let foot = vec3u(column & 3, 0, column >> 2);
        let word = grown_word(place, first + (foot >> vec3u(doubled)));
        let words = vec2u(grown[word], grown[word + 1 - doubled]);
        let halves = select(vec4u(0, 16, 0, 16), vec4u(0, 0, 16, 16), doubled == 1);
        let column_materials = (words.xxyy >> halves) & vec4u(0xffff);
        for (var y = 0u; y < 4; y++) {
            let cell = cell_index(foot) + 4 * y;
            cell_materials[cell] = all_of(column_materials[y]);
            occupied |= select(NO_CELLS, only_cell(cell), column_materials[y] != 0);
        }
    }
    items[index].drafts = array(draft_leaf(occupied, chunk.grain / 2), draft_materials(occupied, chunk.grain / 2));
}
