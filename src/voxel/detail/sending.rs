//! Turns the chunks that are wanted most into this frame's pieces.

use std::collections::BinaryHeap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::changes::{Numbered, reaching};
use super::key::{Key, members};
use super::overlay::{self, Overlay};
use super::wants::{SLACK, URGENT, Want};
use super::{Chunk, Detail};
use crate::Diagnostic;
use crate::voxel::Region;
use crate::voxel::piece::{self, Matter, Piece};

/// The voxels that a frame may look at itself, so that a click shows in it. More are left to the workers.
const OWN_WORK: u64 = 1 << 20;

/// The most chunks that the workers are given ahead.
const MAX_MAKING: usize = 256;

/// Never 0, and never one that an earlier world on the same graph still has an answer coming for.
fn new_ticket() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed).max(1)
}

/// Unless something is urgent, a frame takes a quarter of the wants, which evens out the rows of chunks that a flight meets.
fn quota(wants: &[Want]) -> usize {
    if wants.iter().any(|want| want.need >= URGENT) { usize::MAX } else { wants.len().div_ceil(4).max(4) }
}

/// What one frame has done about the wants.
#[derive(Default)]
struct Round {
    pieces: Vec<Piece>,
    /// How many wait for a worker.
    waiting: usize,
    /// Some of the pieces are for an edit, and some of what is left is.
    began_edit: bool,
    owes_edit: bool,
}

impl Detail {
    /// At most `most` chunks. An error is the first failure of the source, whose chunk then stays as coarse as it was.
    pub fn next_pieces(&mut self, most: usize) -> (Vec<Piece>, Result<(), Diagnostic>) {
        if !self.uncommitted {
            self.admit_changes();
        }
        if self.settled || !self.described {
            return (Vec::new(), Ok(()));
        }
        let (had_failed, erased) = (self.failure.is_some(), self.drop_far_tops());
        let wants = self.wants();
        self.note_progress(&wants);
        let Round { mut pieces, waiting, began_edit, owes_edit } =
            self.grow_most_wanted(quota(&wants).min(most), wants.into());
        pieces.extend(erased);
        self.settled = pieces.is_empty() && waiting == 0 && !self.thrift.is_tight();
        // What was made for a camera that has moved on is not kept.
        self.making.retain(|key, _| {
            self.sight.need(*key) * SLACK > 1.0 || self.chunks.contains_key(key) || key.parent().is_none()
        });
        if (began_edit || self.uncommitted) && !owes_edit {
            pieces.extend(pieces.is_empty().then(|| Piece::erase(Region::default())));
            self.chunks.values_mut().for_each(|chunk| chunk.unshown = false);
        }
        self.uncommitted = owes_edit;
        let last = pieces.len().wrapping_sub(1);
        pieces.iter_mut().enumerate().for_each(|(place, piece)| piece.commit = place == last && !owes_edit);
        (pieces, if had_failed { Ok(()) } else { self.check() })
    }

    fn grow_most_wanted(&mut self, quota: usize, mut wants: BinaryHeap<Want>) -> Round {
        let (mut round, mut own_work) = (Round::default(), 0);
        // Until an edit is whole nothing shows, so nothing else is sent.
        while round.pieces.len() < quota
            && round.waiting < MAX_MAKING
            && let Some(want) = wants.peek().copied().filter(|want| want.for_edit || !round.owes_edit)
        {
            wants.pop();
            // A chunk that was sent before it in this round may have taken it away.
            let is_new = !self.chunks.contains_key(&want.key);
            let has_parent = want.key.parent().is_none_or(|parent| self.chunks.contains_key(&parent));
            if !has_parent || is_new != want.is_new || (is_new && !want.for_edit && self.thrift.is_tight()) {
                continue;
            }
            match self.overlay(want.key, &mut own_work) {
                Some(Ok(overlay)) => {
                    round.pieces.push(self.grow(want, overlay));
                    round.began_edit |= want.for_edit;
                    self.add_child_wants(want.key, &self.chunks[&want.key], &mut wants);
                }
                Some(Err(failure)) => _ = self.failure.get_or_insert(failure),
                None => (round.waiting, round.owes_edit) = (round.waiting + 1, round.owes_edit || want.for_edit),
            }
        }
        round.owes_edit |= wants.peek().is_some_and(|want| want.for_edit);
        round
    }

    /// Work grows as the square of the detail. A flight that is kept up with is not loading.
    fn note_progress(&mut self, wants: &[Want]) {
        let worst = wants.iter().filter(|want| !want.for_edit).map(|want| want.need).fold(1.0, f64::max);
        if self.stale > 0 {
            self.progress = 1.0 - self.stale as f64 / (self.chunks.len() + 1) as f64;
        } else if worst > 2.0 * URGENT || self.progress < 1.0 {
            self.progress = (1.5 / worst).powi(2).min(1.0);
        }
    }

    fn drop_far_tops(&mut self) -> Vec<Piece> {
        let (eye, range) = (self.sight.eye, self.sight.range);
        let far: Vec<_> = self.tops.extract_if(.., |top| top.distance(eye) > 1.1 * range).collect();
        far.iter().for_each(|top| self.forget(*top));
        far.into_iter().map(|top| Piece::erase(top.region())).collect()
    }

    fn forget(&mut self, key: Key) {
        let Some(chunk) = self.chunks.remove(&key) else { return };
        self.stale -= usize::from(chunk.stale);
        members(chunk.children).for_each(|octant| self.forget(key.child(octant)));
    }

    fn edits_of(&self, key: Key) -> Vec<Arc<Numbered>> {
        let parent = key.parent().and_then(|parent| self.chunks.get(&parent));
        reaching(self.chunks.get(&key).or(parent).map_or(&self.journal, |chunk| &chunk.edits), key)
    }

    /// What is to lie over a chunk, if anything. `None` while a worker makes it.
    fn overlay(&mut self, key: Key, own_work: &mut u64) -> Option<Result<Option<Overlay>, String>> {
        if let Some(pending) = self.making.get(&key) {
            return Some(pending.get()?.clone().map(Some));
        }
        let (edits, supply) = (self.edits_of(key), self.supply.clone());
        if supply.is_none() {
            if edits.is_empty() {
                return Some(Ok(None));
            }
            let work = own_work.saturating_add(overlay::cost(key, &edits));
            if work <= OWN_WORK {
                *own_work = work;
                return Some(overlay::make(key, None, &edits).map(Some));
            }
        }
        self.making.insert(key, self.workers.start(move || overlay::make(key, supply.as_ref(), &edits)));
        None
    }

    /// Takes note that a chunk is sent, in all its octants but those of the children that it keeps.
    fn grow(&mut self, want: Want, overlay: Option<Overlay>) -> Piece {
        let key = want.key;
        self.making.remove(&key);
        let mut chunk = self.chunks.remove(&key).unwrap_or_else(|| self.adopt(key));
        if chunk.stale {
            (self.stale, chunk.found) = (self.stale - 1, None);
        }
        let children = self.kept_children(key, &chunk);
        members(chunk.children & !children).for_each(|octant| self.forget(key.child(octant)));
        let (ticket, surface) = (new_ticket(), overlay.as_ref().map_or(0, |overlay| overlay.surface));
        self.chunks
            .insert(key, Chunk { children, surface, dirty: false, stale: false, unshown: want.for_edit, ..chunk });
        self.awaited.insert(ticket, key);
        let (has_terrain, runs) = (self.supply.is_none(), overlay.map(|overlay| overlay.runs));
        Piece::place(
            key.region(),
            Matter::Chunk(piece::Chunk { grain: key.grain, octants: !children, ticket, has_terrain, runs }),
        )
    }

    /// A new chunk, which its parent is told of.
    fn adopt(&mut self, key: Key) -> Chunk {
        let (edits, mut chunk) = (self.edits_of(key), Chunk::default());
        match key.parent().and_then(|parent| self.chunks.get_mut(&parent)) {
            Some(parent) => parent.children |= 1 << key.octant(),
            None => self.tops.push(key),
        }
        chunk.note_edits(key, &edits);
        Chunk { edits, ..chunk }
    }
}
