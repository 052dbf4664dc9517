//! Keeps, for each chunk, the edits of the journal that reach it.

use std::sync::Arc;

use glam::IVec3;

use super::key::{Key, members};
use super::{Chunk, Detail};
use crate::voxel::{Action, Edit, MaterialId, Region, Shape};

/// An edit with the id of its entry. Ids rise along the journal.
pub(super) struct Numbered {
    pub entry: u64,
    pub edit: Edit,
    pub bounds: Region,
}

impl Numbered {
    /// Its material at a voxel, if it has the voxel.
    pub fn at(&self, voxel: IVec3) -> Option<MaterialId> {
        self.bounds.contains(voxel).then(|| self.edit.shape.at(voxel)).flatten()
    }
}

/// What has happened to the journal.
pub(super) enum Change {
    Added(Vec<Arc<Numbered>>),
    /// This entry and all after it.
    TakenBack(u64),
}

/// An edit just outside a chunk counts too, since it may lay the chunk's face bare.
pub(super) fn reaching(edits: &[Arc<Numbered>], key: Key) -> Vec<Arc<Numbered>> {
    let around = key.region().grown(1);
    edits.iter().filter(|edit| !edit.bounds.meet(around).is_empty()).cloned().collect()
}

fn hides_all(edit: &Edit, region: Region) -> bool {
    edit.action != Action::Paint && edit.shape.covers(region)
}

/// The edits from the last one on that leaves nothing of a region as it was.
pub(super) fn since_last_cover(edits: &[Arc<Numbered>], region: Region) -> &[Arc<Numbered>] {
    &edits[edits.iter().rposition(|edit| hides_all(&edit.edit, region)).unwrap_or(0)..]
}

impl Chunk {
    /// Takes note of what further edits do to each octant.
    pub(super) fn note_edits(&mut self, key: Key, edits: &[Arc<Numbered>]) {
        for octant in members(if key.grain > 0 && !edits.is_empty() { u8::MAX } else { 0 }) {
            let (around, bit) = (key.child(octant).region().grown(1), 1 << octant);
            for Numbered { edit, bounds, .. } in since_last_cover(edits, around).iter().map(Arc::as_ref) {
                if hides_all(edit, around) {
                    (self.covered, self.edited) = (self.covered | bit, self.edited & !bit);
                } else if self.edited & bit == 0 && !bounds.meet(around).is_empty() && !edit.shape.covers(around) {
                    let is_dense = matches!(edit.shape, Shape::Dense(_));
                    self.edited |= if is_dense || edit.shape.voxel_in(around).is_some() { bit } else { 0 };
                }
            }
        }
    }
}

impl Detail {
    pub fn add(&mut self, entry: u64, edits: &[Edit]) {
        let numbered = |edit: &Edit| Arc::new(Numbered { entry, edit: edit.clone(), bounds: edit.shape.bounds() });
        self.changes.push(Change::Added(edits.iter().map(numbered).collect()));
    }

    pub fn take_back(&mut self, first_entry: u64) {
        self.changes.push(Change::TakenBack(first_entry));
    }

    /// Brings the chunks' lists up to date, and marks those that show the difference.
    pub(super) fn admit_changes(&mut self) {
        for change in std::mem::take(&mut self.changes) {
            let (edits, added) = match change {
                Change::Added(edits) => (edits, true),
                Change::TakenBack(first) => {
                    (self.journal.split_off(self.journal.partition_point(|edit| edit.entry < first)), false)
                }
            };
            if added {
                self.journal.extend_from_slice(&edits);
                let placed = edits.iter().filter(|edit| edit.edit.action == Action::Place);
                self.placed = placed.fold(self.placed, |all, edit| all.join(edit.bounds));
            }
            self.making.retain(|key, _| reaching(&edits, *key).is_empty());
            self.tops.clone().into_iter().for_each(|top| self.change(top, &edits, added));
            self.settled = false;
        }
    }

    fn change(&mut self, key: Key, edits: &[Arc<Numbered>], added: bool) {
        let edits = reaching(edits, key);
        let Some(chunk) = self.chunks.get_mut(&key).filter(|_| !edits.is_empty()) else { return };
        if added {
            chunk.note_edits(key, &edits);
            chunk.edits.extend_from_slice(&edits);
        } else {
            let mut kept = std::mem::take(&mut chunk.edits);
            kept.truncate(kept.len() - edits.len());
            (chunk.edited, chunk.covered) = (0, 0);
            chunk.note_edits(key, &kept);
            chunk.edits = kept;
        }
        chunk.dirty |=
            key.grain == 0 || members(!chunk.children).any(|own| !reaching(&edits, key.child(own)).is_empty());
        members(chunk.children).for_each(|octant| self.change(key.child(octant), &edits, added));
    }
}
