//! What passes between the host and the graph. shaders/voxel/update/wire.wgsl is the other side.

use bytemuck::{Pod, Zeroable};

use crate::{Diagnostic, Runner};

/// What an element of `edits` does.
pub(super) mod action {
    pub const PLACE: u32 = 0;
    pub const ERASE: u32 = 1;
    pub const PAINT: u32 = 2;
    /// Moves the window, the part of space that the tree holds, to start at `origin`.
    pub const SCROLL: u32 = 3;
    /// Takes back all since the last commit. Like `SCROLL`, it is the first of its batch.
    pub const ABORT: u32 = 4;
    /// Does nothing and takes no number, but is out of order like any other if the tree has been reset.
    pub const PROBE: u32 = 5;
}

pub(super) mod shape {
    pub const BOX: u32 = 0;
    pub const SPHERE: u32 = 1;
    pub const BRICK: u32 = 2;
    /// Its `origin` is its grain, its octants and its ticket, and its `material` has the bits of [`chunk`](super::chunk).
    pub const CHUNK: u32 = 3;
}

pub(super) mod chunk {
    pub const HAS_TERRAIN: u16 = 1;
    pub const HAS_RUNS: u16 = 2;
}

/// Why a batch changed nothing.
pub(super) mod fault {
    pub const OUT_OF_ORDER: u32 = 1;
    pub const TOO_MUCH_WORK: u32 = 2;
    pub const POOL_FULL: u32 = 4;
    /// The tree holds another world, or its pool has been cut short. It takes nothing until it is reset.
    pub const STALE: u32 = 8;
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct WireEdit {
    /// It touches nothing outside `min..max`.
    pub min: [i32; 3],
    /// One more than that of the edit before. Number 1 is for an empty tree.
    pub number: u32,
    pub max: [i32; 3],
    /// New each time that the host goes back, so that it can tell old answers from new.
    pub attempt: u32,
    /// A sphere's centre, a brick's least corner, or the window's.
    pub origin: [i32; 3],
    /// A sphere's radius squared, or the place of its first brick among those of the batch.
    pub detail: u32,
    pub action: u32,
    pub shape: u32,
    pub material: u32,
    /// On the last of a batch: all so far is to be shown.
    pub commit: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Status {
    /// That of the last batch seen, or 0 in a tree that was reset.
    pub attempt: u32,
    pub applied: u32,
    pub faults: u32,
    /// 1 when no garbage is left to collect.
    pub tidy: u32,
    /// How many collections have ended.
    pub collections: u32,
    pub usage: Usage,
}

/// What the graph found in a chunk. Each is a set of octants, or of faces.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Finding {
    /// 0 in the places that no chunk used.
    pub ticket: u32,
    /// Where the terrain's surface may be.
    pub surface: u8,
    /// What is not all air.
    pub filled: u8,
    /// The faces with air on them: +x, +y, +z, -x, -y and -z.
    pub open: u8,
    unused: u8,
}

/// What the GPU's tree holds, garbage that is not collected yet included.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Usage {
    /// Distinct nodes of occupancy.
    pub geometry_nodes: u32,
    /// What rays read of them.
    pub geometry_bytes: u32,
    /// Distinct nodes of materials.
    pub material_nodes: u32,
    /// What rays read of them.
    pub material_bytes: u32,
    /// The part of the top grid that rays read.
    pub root_bytes: u32,
    /// What only sharing and collection read: the hash table, its links in the pool, symmetries and marks.
    pub table_bytes: u32,
    /// The part of the pool that is free.
    pub slack_bytes: u32,
    /// The size of the pool.
    pub pool_bytes: u32,
}

impl Usage {
    /// All that a ray reads of the tree.
    pub fn tree_bytes(&self) -> u64 {
        [self.geometry_bytes, self.material_bytes, self.root_bytes].map(u64::from).into_iter().sum()
    }
}

/// A graph that has the tree of graphs/voxel/tree.ron, by the path of the subgraph that it is in.
pub(super) struct Link<'a> {
    pub runner: &'a mut Runner,
    prefix: String,
}

impl<'a> Link<'a> {
    pub fn find(runner: &'a mut Runner) -> Option<Self> {
        let prefix = runner
            .resources()
            .find_map(|path| path.strip_suffix("tree_update/edits"))
            .filter(|_| runner.is_ready())?
            .to_owned();
        Some(Self { runner, prefix })
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    pub fn param(&self, name: &str) -> Result<f64, Diagnostic> {
        let missing =
            || Diagnostic::new(format!("the graph lacks the param `{}`, which a voxel world needs", self.path(name)));
        self.runner.param(&self.path(name)).map(|value| value.x()).ok_or_else(missing)
    }

    pub fn set(&mut self, name: &str, value: f64) -> Result<(), Diagnostic> {
        self.runner.set(&self.path(name), value)
    }

    pub fn push<T: Pod>(&mut self, queue: &str, elements: &[T]) -> Result<(), Diagnostic> {
        self.runner.push(&self.path(queue), elements)
    }

    /// The elements that the last run of a `Readback` pass has brought, if it has run.
    pub fn take_last<T: Pod>(&mut self, pass: &str) -> Option<Vec<T>> {
        Some(bytemuck::pod_collect_to_vec(&self.runner.take_readbacks(&self.path(pass)).pop()?.bytes))
    }

    /// The values that a `Readback` pass has brought, frame by frame.
    pub fn take<T: Pod>(&mut self, pass: &str) -> Vec<T> {
        let readbacks = self.runner.take_readbacks(&self.path(pass));
        readbacks
            .iter()
            .flat_map(|readback| readback.bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned))
            .collect()
    }
}
