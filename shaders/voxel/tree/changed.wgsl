// Reads `changes`.

#import "changes.wgsl"

var<storage> changes: Changes;

// Whether some of those from number `since` on are no longer listed.
fn has_lost_track(since: u32) -> bool {
    return changes.drafted - since > KEPT_CHANGES;
}

// Whether the tree may have changed in a box, from change number `since` on.
fn has_changed(since: u32, low: vec3i, high: vec3i) -> bool {
    var found = has_lost_track(since);
    for (var change = since; change != changes.shown && !found; change++) {
        let box = changes.boxes[change % KEPT_CHANGES];
        found = all(box.low < high) && all(low < box.high);
    }
    return found;
}
