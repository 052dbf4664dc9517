//! The chunks of a streamed world that the tree holds, and what is to be sent next.
//!
//! Chunks make an octree. Each is sent whole and replaces its eighth of its parent, which stays in the tree until then,
//! so there is never a hole. Detail goes away by sending the parent again. The graph grows the terrain in a chunk, and
//! answers with where its surface is and which faces are open; the host lays sources and edits over it.

mod changes;
mod key;
mod overlay;
mod sending;
mod sight;
mod thrift;
mod wants;

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::wire::{Finding, Status};
use super::workers::{Pending, Workers};
use super::{Material, Region, Source};
use crate::Diagnostic;
use changes::{Change, Numbered};
use key::{Key, TOP, members};
use overlay::{Overlay, Supply};
pub(super) use sight::Sight;
use thrift::Thrift;

/// The first materials of the endless world are the terrain's, with air.
pub(super) const TERRAIN_MATERIALS: usize = 256;

/// The terrain lies within this many voxels of y = 0.
const TERRAIN_HEIGHT: i32 = 1 << 19;

/// One that has been sent. Each `u8` is a set of octants.
#[derive(Default)]
struct Chunk {
    children: u8,
    found: Option<Finding>,
    /// Where its source has a surface.
    surface: u8,
    /// The edits that reach it, where their own surfaces are, and where one has left nothing of what was there.
    edits: Vec<Arc<Numbered>>,
    edited: u8,
    covered: u8,
    /// Its edits have changed since it was sent, or the terrain has.
    dirty: bool,
    stale: bool,
    /// It was sent for an edit that does not show yet.
    unshown: bool,
}

pub(super) struct Detail {
    /// Without one, the graph grows the terrain.
    supply: Option<Supply>,
    workers: Workers,
    /// Where the terrain or the source has voxels, and where edits have put any.
    extent: Region,
    placed: Region,
    journal: Vec<Arc<Numbered>>,
    /// They wait for as long as earlier ones are on their way, so that a brush cannot keep those from ever showing.
    changes: Vec<Change>,

    chunks: FxHashMap<Key, Chunk>,
    tops: Vec<Key>,
    /// How many chunks are stale.
    stale: usize,
    /// The chunks, sent or not, that have air beside them.
    exposed: FxHashSet<Key>,
    making: FxHashMap<Key, Pending<Overlay>>,
    failure: Option<String>,
    /// By ticket, those whose findings have not come.
    awaited: FxHashMap<u32, Key>,
    /// Pieces of an edit have been sent, and not its last.
    uncommitted: bool,

    sight: Sight,
    thrift: Thrift,
    /// The terrain's materials have come, or there is no terrain.
    described: bool,
    /// Nothing was wanted at the last look, and nothing has changed since.
    settled: bool,
    progress: f64,
}

impl Detail {
    /// For an empty tree. `before` is that of the tree that was lost.
    pub fn new(
        source: Option<Arc<dyn Source>>,
        materials: &[Material],
        workers: Workers,
        before: Option<Self>,
    ) -> Self {
        let all = Region::EVERYWHERE;
        let terrain = Region { min: all.min.with_y(-TERRAIN_HEIGHT), max: all.max.with_y(TERRAIN_HEIGHT) };
        let supply = |source: Arc<dyn Source>| {
            let clear =
                materials.iter().take(source.materials().len()).map(|material| material.opacity < 1.0).collect();
            Supply { source, clear }
        };
        Self {
            extent: source.as_ref().map_or(terrain, |source| source.bounds()),
            described: source.is_some(),
            supply: source.map(supply),
            workers,
            placed: Region::default(),
            journal: Vec::new(),
            changes: Vec::new(),
            chunks: FxHashMap::default(),
            tops: Vec::new(),
            stale: 0,
            exposed: FxHashSet::default(),
            making: FxHashMap::default(),
            failure: None,
            awaited: FxHashMap::default(),
            uncommitted: false,
            sight: Sight::default(),
            thrift: before.map(|before| before.thrift).unwrap_or_default(),
            settled: false,
            progress: 0.0,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.settled && self.changes.is_empty() && self.awaited.is_empty() && !self.thrift.is_tight()
    }

    pub fn progress(&self) -> f64 {
        self.progress
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(Diagnostic::new(failure)))
    }

    pub fn width_at(&self, voxel: IVec3) -> Option<i32> {
        let mut keys = (0..=TOP).map(|grain| Key::containing(voxel, grain));
        keys.find(|key| self.chunks.contains_key(key)).map(|key| key.voxel_width())
    }

    pub fn look(&mut self, sight: Sight) {
        let sight = Sight { reach: (sight.reach * self.thrift.share).max(Sight::LEAST_REACH), ..sight };
        // Turning changes only the order of what is wanted.
        self.settled &= Sight { forward: sight.forward, ..self.sight } == sight;
        self.sight = sight;
    }

    /// The terrain has changed.
    pub fn regrow(&mut self) {
        self.chunks.values_mut().for_each(|chunk| chunk.stale = true);
        self.exposed.clear();
        (self.stale, self.described, self.settled) = (self.chunks.len(), true, false);
    }

    /// False if the world is too large even with the least detail. `is_quiet` says that no piece is on its way.
    pub fn mind_budget(&mut self, status: &Status, budget_mib: f64, is_quiet: bool) -> bool {
        let before = self.thrift.share;
        self.thrift.follow(status, budget_mib, is_quiet, is_quiet && self.is_settled());
        self.thrift.share >= before || self.sight.reach > Sight::LEAST_REACH
    }

    /// For when the tree has run out of room all the same. False if there is no detail left to give up.
    pub fn coarsen(&mut self) -> bool {
        self.thrift.coarsen();
        self.sight.reach > Sight::LEAST_REACH
    }

    pub fn receive(&mut self, findings: &[Finding]) {
        for finding in findings {
            let Some(key) = self.awaited.remove(&finding.ticket) else { continue };
            let Some(chunk) = self.chunks.get_mut(&key) else { continue };
            (chunk.found, self.settled) = (Some(*finding), false);
            for face in members(finding.open) {
                let mut next = Some(key.beside(face));
                while let Some(key) = next.filter(|key| self.exposed.insert(*key)) {
                    next = key.parent();
                }
            }
        }
        // What was exposed by chunks that are long gone is forgotten now and then.
        if self.exposed.len() > 8 * self.chunks.len() + 4096 {
            let (eye, reach) = (self.sight.eye, 2.0 * wants::SLACK * self.sight.reach + 4.0 * f64::from(key::SIDE));
            self.exposed.retain(|key| key.distance(eye) < reach * f64::from(key.voxel_width()));
        }
    }
}
