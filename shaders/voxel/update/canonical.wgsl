// Finds the one way in which a node is stored, whichever of the 48 ways round the world has it.
//
// That is the way in which it is least: by its masks, and then by its children in order. A child that is symmetric
// has several transforms that mean the same, and always counts as having the least of them. Without that, equal
// nodes would differ.

#import "../tree/symmetry.wgsl"

override symmetry: bool = true;

// A set of transforms has a bit for each, as a set of cells does.
alias Transforms = Mask;

const ONLY_IDENTITY = Transforms(1, 0);

// The least that a mask can be seen as, and the transforms that it is seen so through.
struct Least {
    mask: Mask,
    through: Transforms,
}

fn is_less(a: Mask, b: Mask) -> bool {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

// Tries each transform of `among`. Swapping xy and yz in turn walks through all orders of the axes.
fn least_view(mask: Mask, among: Transforms) -> Least {
    const ORDERS_ON_THE_WALK = 0x526140u;
    if !symmetry {
        return Least(mask, ONLY_IDENTITY);
    }
    var least = Least(ALL_CELLS, NO_CELLS);
    for (var mirrors = 0u; mirrors < 8; mirrors++) {
        var seen = mirrored(mask, mirrors);
        for (var step = 0u; step < 6; step++) {
            let transform = (((ORDERS_ON_THE_WALK >> (4 * step)) & 7) << 3) | mirrors;
            if has_cell(among, transform) && !is_less(least.mask, seen) {
                least = Least(seen, only_cell(transform) | select(NO_CELLS, least.through, all(seen == least.mask)));
            }
            seen = select(swap_yz(seen), swap_xy(seen), (step & 1) == 0);
        }
    }
    return least;
}

// The transforms that leave a stored leaf as it is. It is its own least view, so they are those that give that.
fn leaf_symmetries(mask: Mask) -> Transforms {
    return least_view(mask, ALL_CELLS).through;
}

// The least transform that shows a node with these symmetries as `transform` does.
fn reduced(transform: Transform, symmetries: Transforms) -> Transform {
    var least = transform;
    for (var rest = without_first_cell(symmetries); !is_empty(rest); rest = without_first_cell(rest)) {
        least = min(least, compose(transform, first_cell(rest)));
    }
    return least;
}

// The symmetries of a node as it is stored, given all transforms that show it so, of which `chosen` is one.
fn stored_symmetries(ties: Transforms, chosen: Transform) -> Transforms {
    let back = invert(chosen);
    var symmetries = NO_CELLS;
    for (var rest = ties; !is_empty(rest); rest = without_first_cell(rest)) {
        symmetries |= only_cell(compose(first_cell(rest), back));
    }
    return symmetries;
}
