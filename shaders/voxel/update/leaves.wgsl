// Builds the nodes of level 0, a thread for each item. Reads `items`, `edits` and `bricks`, and writes each item's
// drafts and their candidates.

#import "canonical.wgsl"
#import "edits.wgsl"
#import "palette.wgsl"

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
