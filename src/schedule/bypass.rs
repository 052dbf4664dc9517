//! Decides which fallbacks stand in for passes that are off.
//!
//! Nothing else is needed to take a pass out: a read sees the latest write above it, whichever that is.

use super::expand::{Expanded, State};
use super::graph::{Graph, Version, Work};

pub(super) fn bypass(graph: &Graph, expanded: &mut Expanded) {
    if !expanded.passes.iter().any(|pass| pass.is_fallback) {
        return;
    }
    // By instance: the first pass that writes it, and whether any makes it anew. A pass further down that only
    // changes what it finds there, as a vignette does, needs the fallback as much as any reader.
    let mut first_writer = vec![usize::MAX; expanded.instances.len()];
    let mut made = vec![false; expanded.instances.len()];
    for (index, pass) in
        expanded.passes.iter().enumerate().filter(|(_, pass)| pass.state == State::On && !pass.is_fallback)
    {
        let Some(work) = graph.nodes[pass.node].work() else { continue };
        for (access, &instance) in work.accesses.iter().zip(&expanded.accessed[pass.accessed.clone()]) {
            if access.writes {
                made[instance] |= first_writer[instance] == usize::MAX && !changes(graph, work, access.view.resource);
                first_writer[instance] = first_writer[instance].min(index);
            }
        }
    }
    for (index, pass) in expanded.passes.iter_mut().enumerate().filter(|(_, pass)| pass.is_fallback) {
        let target = expanded.accessed[pass.accessed.end - 1];
        if made[target] || first_writer[target] < index {
            pass.state = State::NotNeeded;
        }
    }
}

fn changes(graph: &Graph, work: &Work, resource: usize) -> bool {
    let read = work.accesses.iter().filter(|access| access.reads && access.view.version != Version::Previous);
    read.map(|access| access.view.resource)
        .any(|read| read == resource || graph.resources[read].stands_for == Some(resource))
}
