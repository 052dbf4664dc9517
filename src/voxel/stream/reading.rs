//! Has the workers read a scene a little ahead of what is sent, so that no frame waits for it.

use std::sync::Arc;

use super::Stream;
use crate::Diagnostic;
use crate::voxel::piece::{Matter, Piece};
use crate::voxel::workers::Workers;
use crate::voxel::{Scene, source};

/// The pieces past those on their way that are made ready.
const AHEAD: usize = 2048;

impl Stream {
    pub fn read_ahead(&mut self, scene: &Arc<Scene>, workers: &Workers) -> Result<(), Diagnostic> {
        let mut place = self.sent;
        while place < self.pieces.len().min(self.sent + AHEAD) {
            if self.unfold(place)? {
                continue;
            }
            let piece = &mut self.pieces[place];
            if let Matter::Unread(pending) = &mut piece.matter {
                let clip = piece.clip;
                let pending = pending.get_or_insert_with(|| {
                    let scene = scene.clone();
                    workers.start(move || source::fill(&*scene, scene.materials.len(), clip, 1).map(Arc::new))
                });
                if let Some(voxels) = pending.get() {
                    piece.matter = Matter::Dense(voxels.clone().map_err(Diagnostic::new)?);
                }
            }
            place += 1;
        }
        Ok(())
    }

    /// Puts the next blocks of the list at `place` before it, or in its stead. False if no finished list is there.
    fn unfold(&mut self, place: usize) -> Result<bool, Diagnostic> {
        let Matter::Blocks(pending, first) = &self.pieces[place].matter else { return Ok(false) };
        let (pending, first, list) = (pending.clone(), *first, self.pieces[place].clone());
        let Some(blocks) = pending.get() else { return Ok(false) };
        let blocks = &blocks.as_ref().map_err(Diagnostic::new)?[first..];
        let (now, later) = blocks.split_at(blocks.len().min(AHEAD));
        self.listed = later.len();
        let rest = Piece { matter: Matter::Blocks(pending.clone(), first + now.len()), ..list.clone() };
        let pieces = now.iter().map(|(clip, material)| Piece {
            clip: *clip,
            matter: material.map_or(Matter::Unread(None), Matter::Plain),
            ..list.clone()
        });
        let mut front: Vec<_> = self.pieces.drain(..=place).collect();
        front.splice(place.., pieces.chain((!later.is_empty()).then_some(rest)));
        front.into_iter().rev().for_each(|piece| self.pieces.push_front(piece));
        Ok(true)
    }
}
