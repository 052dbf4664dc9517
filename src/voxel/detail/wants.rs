//! Which chunks are to be grown, and in what order.

use std::cmp::Ordering;

use glam::IVec3;

use super::key::{Key, TOP, members};
use super::{Chunk, Detail};
use crate::voxel::Region;

/// A chunk stays until it is this many times further away than it came in at, so that none comes and goes.
pub(super) const SLACK: f64 = 1.25;

/// From this need on, a chunk is sent as soon as can be. Lesser needs are spread over the next frames.
pub(super) const URGENT: f64 = 1.7;

/// A chunk to grow, for the first time or again.
#[derive(Clone, Copy)]
pub(super) struct Want {
    pub key: Key,
    /// It is part of showing an edit.
    pub for_edit: bool,
    pub is_new: bool,
    pub need: f64,
    rank: f64,
}

impl Ord for Want {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |want: &Self| (want.key.grain, want.key.cell.to_array());
        let ranks = self.for_edit.cmp(&other.for_edit).then(self.rank.total_cmp(&other.rank));
        ranks.then_with(|| place(self).cmp(&place(other)))
    }
}

impl PartialOrd for Want {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Want {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Want {}

impl Detail {
    /// What looks worst goes first, and what is ahead before what is behind. But a changed terrain grows outwards.
    fn want(&self, key: Key, need: f64, for_edit: bool) -> Want {
        let rank = match self.stale {
            0 if key.grain == TOP => f64::MAX,
            0 => need * if self.sight.faces(key) { 1.5 } else { 1.0 },
            _ => -self.shown_distance(key),
        };
        Want { key, for_edit, is_new: !self.chunks.contains_key(&key), need, rank }
    }

    /// To the nearest octant that is a chunk's own. One that has none comes after the nearest of its children.
    fn shown_distance(&self, key: Key) -> f64 {
        let Some(children) = self.chunks.get(&key).map(|chunk| chunk.children).filter(|children| *children != 0) else {
            return key.distance(self.sight.eye);
        };
        let own = members(!children).map(|octant| key.child(octant).distance(self.sight.eye));
        own.reduce(f64::min).unwrap_or(key.distance(self.sight.eye) + f64::from(key.region().size().x / 2))
    }

    /// Whether finer voxels could show anything in an octant. `None` until the chunk has been heard of.
    fn hides_detail(&self, chunk: &Chunk, child: Key) -> Option<bool> {
        let has = |set: u8| set >> child.octant() & 1 != 0;
        if has(chunk.edited) || has(chunk.covered) {
            return Some(has(chunk.edited));
        }
        let found = chunk.found?;
        let is_exposed = || self.sight.is_next_to(child) || self.exposed.contains(&child);
        Some(has(found.surface | chunk.surface) || (has(found.filled) && is_exposed()))
    }

    /// The children that a chunk keeps when it is grown again.
    pub(super) fn kept_children(&self, key: Key, chunk: &Chunk) -> u8 {
        let keeps = |octant: &u8| {
            let child = key.child(*octant);
            self.sight.need(child) * SLACK > 1.0 && self.hides_detail(chunk, child) != Some(false)
        };
        members(chunk.children).filter(keeps).map(|octant| 1 << octant).sum()
    }

    /// The children that a chunk lacks.
    pub(super) fn add_child_wants(&self, key: Key, chunk: &Chunk, wants: &mut impl Extend<Want>) {
        // No child is nearer than its parent, and each has voxels of half the width.
        if key.grain == 0 || self.sight.need(key) <= 2.0 {
            return;
        }
        wants.extend(members(!chunk.children).filter_map(|octant| {
            let child = key.child(octant);
            let (need, for_edit) = (self.sight.need(child), chunk.unshown && chunk.edited >> octant & 1 != 0);
            let wanted = need > 1.0 && self.hides_detail(chunk, child).unwrap_or_else(|| self.sight.is_next_to(child));
            wanted.then(|| self.want(child, need, for_edit))
        }));
    }

    /// The top chunks that are in range, and may have anything in them.
    pub(super) fn tops_in_range(&self) -> impl Iterator<Item = Key> {
        let (eye, range) = (self.sight.eye, self.sight.range);
        let seen = Region { min: (eye - range).floor().as_ivec3(), max: (eye + range + 1.0).as_ivec3() };
        let width = Key::containing(IVec3::ZERO, TOP).region().size().x;
        let keys = seen.meet(Region::EVERYWHERE).coarsened(width).voxels().map(|cell| Key { cell, grain: TOP });
        keys.filter(move |key| {
            let holds = |part: &Region| !part.meet(key.region()).is_empty();
            key.distance(eye) <= range && [self.extent, self.placed].iter().any(holds)
        })
    }

    pub(super) fn wants(&self) -> Vec<Want> {
        let missing = self.tops_in_range().filter(|key| !self.chunks.contains_key(key));
        let mut wants: Vec<_> = missing.map(|key| self.want(key, self.sight.reach, false)).collect();
        for (key, chunk) in &self.chunks {
            if chunk.dirty || chunk.stale {
                wants.push(self.want(*key, URGENT, chunk.dirty));
            } else if chunk.children != 0 && self.kept_children(*key, chunk) == 0 {
                // Coarse ones first, since each takes all under it away.
                wants.push(self.want(*key, 1.0 + f64::from(key.grain) / 32.0, false));
            }
            if !chunk.stale && !chunk.dirty {
                self.add_child_wants(*key, chunk, &mut wants);
            }
        }
        wants
    }
}
