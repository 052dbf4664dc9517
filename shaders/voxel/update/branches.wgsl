// Builds the nodes of a level above 0, a thread for each item. Reads `items` and `slots`, and writes each item's
// drafts and their candidates.

#import "canonical.wgsl"
#import "palette.wgsl"

// By cell, as the world has them.
var<private> cell_geometry: array<Geometry, 64>;
var<private> cell_symmetries: array<Transforms, 64>;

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
    // With a `break` and `rest` as the result, lavapipe 22.3 gets this wrong for some threads of a group.
    var differing = NO_CELLS;
    for (var rest = mixed; !is_empty(rest) && is_empty(differing); rest = without_first_cell(rest)) {
        let one = seen_child(a, first_cell(rest));
        let other = seen_child(b, first_cell(rest));
        let between = compose(invert(geometry_transform(one)), geometry_transform(other));
        if geometry_address(one) != geometry_address(other) || !has_cell(seen_symmetries(a, first_cell(rest)), between) {
            differing = rest;
        }
    }
    return differing;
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
    items[index].drafts = array(draft_branch(occupied, mixed), draft_materials(occupied, at.level));
}
