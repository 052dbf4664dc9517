//! Sends pieces of edits to the graph, a batch a frame, and goes back when the graph could not apply one.
//!
//! A piece is kept until the graph has said that it is applied. A batch that fails changes nothing, and neither do
//! those that were sent behind it, so going back is sending the same pieces again: with a larger pool, in smaller
//! batches, or once garbage is collected.

mod reading;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::IVec3;

use super::Region;
use super::piece::{BRICK_WORDS, Matter, Piece};
use super::wire::{Link, Status, WireEdit, action, fault};
use crate::Diagnostic;

const EDITS: &str = "tree_update/edits";
const BRICKS: &str = "tree_update/bricks";
const STATUS: &str = "tree_update/status";

/// Updates without an answer after which the graph is asked whether it is still the one that was sent to.
const PATIENCE: u32 = 16;

/// What the world must see to.
pub(super) enum Trouble {
    /// The tree is empty, and all must be sent again.
    Reset,
    /// This entry does not fit the budget, and has been taken back. Without one, the world itself does not.
    Refused(Option<u64>),
}

pub(super) struct Stream {
    /// Those that are not known to be applied, the first `sent` of which are on their way.
    pieces: VecDeque<Piece>,
    sent: usize,
    /// The blocks of the scene that have been listed, and are not pieces yet.
    listed: usize,
    /// The length of each batch that is on its way.
    batches: VecDeque<usize>,
    applied: u32,
    attempt: u32,
    /// The graph has answered since the first piece.
    heard: bool,
    silence: u32,
    /// The most pieces in a batch. It halves when one is too much work, and creeps back.
    batch_limit: usize,
    pressure: Pressure,
    pub status: Status,
}

/// The steps towards a refusal, once the pool can grow no more.
#[derive(Clone, Copy, PartialEq)]
enum Pressure {
    None,
    /// Nothing is sent until the garbage is collected.
    Collecting,
    /// The first entry goes alone into a tidy pool. If it fails now it cannot fit.
    LastTry,
}

fn new_attempt() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Stream {
    pub fn new() -> Self {
        let (pieces, batches, pressure) = (VecDeque::new(), VecDeque::new(), Pressure::None);
        Self {
            pieces,
            sent: 0,
            listed: 0,
            batches,
            applied: 0,
            attempt: new_attempt(),
            heard: false,
            silence: 0,
            batch_limit: usize::MAX,
            pressure,
            status: Status::default(),
        }
    }

    /// Adds pieces that are to show all at once.
    pub fn add_whole(&mut self, pieces: impl IntoIterator<Item = Piece>, is_new: bool) {
        let before = self.pieces.len();
        self.pieces.extend(pieces.into_iter().map(|piece| Piece { commit: false, is_new, ..piece }));
        self.pieces.range_mut(before..).next_back().into_iter().for_each(|last| last.commit = true);
    }

    /// Adds pieces that may show as they come.
    pub fn add(&mut self, pieces: impl IntoIterator<Item = Piece>) {
        self.pieces.extend(pieces);
    }

    pub fn waiting(&self) -> usize {
        self.pieces.len() + self.listed
    }

    /// Whether all its pieces are on their way, and few enough that more may follow.
    pub fn wants_more(&self) -> bool {
        const MOST_BATCHES: usize = 4;
        self.sent == self.pieces.len() && self.batches.len() < MOST_BATCHES && self.pressure != Pressure::Collecting
    }

    pub fn is_tidy(&self) -> bool {
        self.pieces.is_empty() && self.status.tidy != 0
    }

    /// Takes back what an earlier stream has left in the queues.
    pub fn clear_queues(link: &mut Link<'_>) {
        for queue in [EDITS, BRICKS] {
            link.runner.clear_queue(&link.path(queue));
        }
    }

    pub fn receive(&mut self, link: &mut Link<'_>) -> Result<Option<Trouble>, Diagnostic> {
        for status in link.take::<Status>(STATUS) {
            if status.attempt != self.attempt {
                // Once this stream has been heard, no answer from before it can follow.
                if self.heard && status.attempt == 0 {
                    return Ok(Some(Trouble::Reset));
                }
                continue;
            }
            if status.faults & fault::STALE != 0 {
                link.set("generation", link.param("generation")? + 1.0)?;
                return Ok(Some(Trouble::Reset));
            }
            let Some(newly) = status
                .applied
                .checked_sub(self.applied)
                .map(|newly| newly as usize)
                .filter(|newly| *newly <= self.sent)
            else {
                return Ok(Some(Trouble::Reset));
            };
            (self.heard, self.status) = (true, status);
            self.acknowledge(newly);
            if status.faults != 0 && self.pressure != Pressure::Collecting {
                return self.go_back(link, status.faults);
            }
            if self.pressure == Pressure::Collecting && status.tidy != 0 {
                (self.pressure, self.attempt) = (Pressure::LastTry, new_attempt());
            }
        }
        // Grown ahead of need, so that no click has to wait for it.
        let usage = self.status.usage;
        if usage.slack_bytes < usage.pool_bytes / 4 && self.pressure == Pressure::None {
            self.grow(link)?;
        }
        Ok(None)
    }

    fn acknowledge(&mut self, mut count: usize) {
        if self.pieces.drain(..count).filter(|piece| piece.commit).count() > 0 && self.pressure == Pressure::LastTry {
            self.pressure = Pressure::None;
        }
        (self.sent, self.applied) = (self.sent - count, self.applied + count as u32);
        while let Some(length) = self.batches.pop_front_if(|length| *length <= count) {
            (count, self.silence) = (count - length, 0);
            self.batch_limit = self.batch_limit.saturating_add(self.batch_limit.div_ceil(8));
        }
    }

    /// Doubles the pool that the last status speaks of. False if that is as large as the budget lets it be.
    fn grow(&mut self, link: &mut Link<'_>) -> Result<bool, Diagnostic> {
        let bytes = f64::from(self.status.usage.pool_bytes);
        let wanted = (bytes * 2.0 / 1024.0).min((link.param("budget_mib")? * 1024.0).floor());
        let raises = wanted > link.param("pool_kib")?;
        if raises {
            link.set("pool_kib", wanted)?;
        }
        Ok(raises || link.param("pool_words")? * 4.0 > bytes)
    }

    fn go_back(&mut self, link: &mut Link<'_>, faults: u32) -> Result<Option<Trouble>, Diagnostic> {
        let length = self.batches.front().copied().unwrap_or(0);
        self.batches.clear();
        self.sent = 0;
        Self::clear_queues(link);
        let mut trouble = None;
        if faults & fault::TOO_MUCH_WORK != 0 {
            self.batch_limit = (length / 2).max(1);
            if length == 1 {
                self.split_first()?;
            }
        } else if faults & fault::POOL_FULL != 0 && !self.grow(link)? {
            if self.pressure == Pressure::None {
                // Smaller batches close in on the edit that does not fit, in few collections.
                (self.pressure, self.batch_limit) = (Pressure::Collecting, (length / 2).max(1));
                return Ok(None);
            }
            trouble = Some(Trouble::Refused(self.take_back_first()));
        } else if faults & fault::OUT_OF_ORDER != 0 && self.status.applied == 0 {
            trouble = Some(Trouble::Reset);
        }
        self.attempt = new_attempt();
        Ok(trouble)
    }

    fn split_first(&mut self) -> Result<(), Diagnostic> {
        let too_small = |what| Diagnostic::new(format!("the graph's `tree_update/work` is too small for {what}"));
        if let Matter::Chunk(_) = self.pieces[0].matter {
            return Err(too_small("one chunk"));
        }
        let [low, high] = self.pieces[0].clip.halves().ok_or_else(|| too_small("an edit of one voxel"))?;
        self.pieces[0].clip = high;
        self.pieces.push_front(Piece { clip: low, commit: false, ..self.pieces[0].clone() });
        Ok(())
    }

    fn take_back_first(&mut self) -> Option<u64> {
        let entry = self.pieces.front().filter(|piece| piece.is_new).and_then(|piece| piece.entry);
        let length = self
            .pieces
            .iter()
            .position(|piece| piece.commit)
            .filter(|_| entry.is_some())
            .map_or(self.pieces.len(), |last| last + 1);
        self.pieces.drain(..length);
        self.listed = 0;
        // Undoing a later edit sends this one again, among all those before it.
        self.pieces
            .iter_mut()
            .filter(|piece| piece.entry == entry && !piece.is_new)
            .for_each(|piece| piece.clip = Region::default());
        self.pieces.push_front(Piece::control(action::ABORT, IVec3::ZERO));
        self.pressure = Pressure::None;
        entry
    }

    /// Sends the next batch, if the graph has taken the last.
    pub fn send(&mut self, link: &mut Link<'_>) -> Result<(), Diagnostic> {
        if self.pieces.is_empty() || link.runner.queued(&link.path(EDITS)) > 0 {
            return Ok(());
        }
        let length = if self.pressure == Pressure::Collecting { 0 } else { self.next_batch(link)? };
        if length == 0 {
            self.silence += 1;
            let probe = self.wire(&Piece::control(action::PROBE, IVec3::ZERO), self.sent);
            return if self.silence.is_multiple_of(PATIENCE) { link.push(EDITS, &[probe]) } else { Ok(()) };
        }
        let (mut edits, mut bricks) = (Vec::new(), Vec::new());
        for (place, piece) in self.pieces.iter().enumerate().skip(self.sent).take(length) {
            let edit = edits.push_mut(self.wire(piece, place));
            if piece.brick_count() > 0 {
                edit.detail = (bricks.len() / (1 + BRICK_WORDS)) as u32;
                piece.add_bricks(edit.number, &mut bricks);
            }
        }
        link.runner.clear_queue(&link.path(BRICKS));
        link.push(BRICKS, &bricks)?;
        link.push(EDITS, &edits)?;
        self.sent += length;
        self.batches.push_back(length);
        Ok(())
    }

    /// How many pieces go next. A commit counts only at the end of a batch, so a batch ends at its last one.
    fn next_batch(&self, link: &Link<'_>) -> Result<usize, Diagnostic> {
        let last_try = self.pressure == Pressure::LastTry;
        if last_try && self.pieces.range(..self.sent).any(|piece| piece.commit) {
            return Ok(0);
        }
        let most = self.batch_limit.min(link.param("tree_update/edits_per_frame")? as usize);
        let chunks = link.param("tree_update/chunks_per_frame")? as usize;
        let mut bricks = link.param("tree_update/bricks_per_frame")? as usize;
        let (mut length, mut committed) = (0, None);
        for piece in self.pieces.range(self.sent..).take(most) {
            if length == 0 && piece.brick_count() > bricks {
                return Err(Diagnostic::new("the graph's `tree_update/bricks_per_frame` is too small for one chunk"));
            }
            if (length > 0 && piece.action >= action::SCROLL)
                || !piece.is_ready()
                || piece.brick_count() > bricks
                || (matches!(piece.matter, Matter::Chunk(_)) && length >= chunks)
                || (last_try && committed.is_some())
            {
                break;
            }
            bricks -= piece.brick_count();
            length += 1;
            committed = piece.commit.then_some(length).or(committed);
            // An abort goes alone, so that it cannot fail with what follows.
            if piece.action == action::ABORT {
                break;
            }
        }
        Ok(committed.unwrap_or(length))
    }

    fn wire(&self, piece: &Piece, place: usize) -> WireEdit {
        piece.wire(self.applied + 1 + place as u32, self.attempt)
    }
}
