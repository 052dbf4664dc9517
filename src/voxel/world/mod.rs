//! A scene with its edits. This file has the journal, and `mirror` keeps a graph's tree in step with it.

mod base;
mod framing;
mod mirror;
mod placing;
mod streaming;

use std::sync::Arc;

use super::detail::{Detail, TERRAIN_MATERIALS};
use super::pick::Question;
use super::piece::Piece;
use super::scene::{checked_materials, checked_size};
use super::stream::Stream;
use super::workers::Workers;
use super::{Action, Edit, Material, MaterialId, Pick, Region, Scene, Source, Voxels};
use crate::Diagnostic;
pub(super) use base::Base;

/// The tree visits each, so a box with more would hold up all later edits for a very long time.
const MAX_CUT_FACES: u64 = 1 << 30;
const EVERYWHERE: Region = Region::EVERYWHERE;

/// A scene, the endless terrain or a [`Source`], and the journal of its edits. Call [`update`](Self::update) before each frame of the runner that shows it.
pub struct World {
    pub(super) base: Base,
    pub(super) materials: Vec<Material>,
    pub(super) journal: Vec<Entry>,
    /// The steps that were undone, the latest last.
    undone: Vec<Vec<Entry>>,
    next_id: u64,
    /// The last entry as of the last save.
    pub(super) saved: Option<u64>,
    /// Holds the scene and all that was ever placed.
    bounds: Region,

    stream: Stream,
    /// The chunks that the tree has, while detail falls with distance.
    detail: Option<Detail>,
    workers: Workers,
    share: f64,
    /// What the tree holds of space, once the stream has been started.
    window: Option<Region>,
    materials_sent: bool,
    /// The pieces that there were to send at the start, until they have all arrived.
    load: usize,
    /// The budget that the world did not fit, so that it is tried again under another.
    past_budget: Option<f64>,
    questions: Vec<Question>,
    picks: Vec<Pick>,
    refusals: Vec<Refusal>,
}

/// Edits that are applied together, or refused together.
#[derive(Clone)]
pub(super) struct Entry {
    pub id: u64,
    pub edits: Vec<Edit>,
    /// It has been in a tree, or in a save. Only a new entry is ever refused, so no smaller budget can lose old ones.
    pub applied: bool,
    /// It is undone with the entry before it.
    pub joined: bool,
}

/// Edits that did not fit the budget. The world is as if they had never been made.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The edits.
    pub edits: Vec<Edit>,
    /// The reason, for the user.
    pub message: String,
}

impl Entry {
    fn bounds(&self) -> Region {
        self.edits.iter().fold(Region::default(), |bounds, edit| bounds.join(edit.shape.bounds())).meet(EVERYWHERE)
    }

    fn pieces(&self, within: Region) -> impl Iterator<Item = Piece> {
        self.edits
            .iter()
            .flat_map(move |edit| Piece::of_edit(edit, within))
            .map(|piece| Piece { entry: Some(self.id), ..piece })
    }
}

impl World {
    /// A world that has not been edited.
    pub fn new(scene: Scene) -> Self {
        Self::on(scene.materials.clone(), scene.bounds(), Base::Scene(Arc::new(scene)))
    }

    /// The terrain that the graph grows on the GPU. Its materials have the ids up to 255, and come with the first frames.
    pub fn endless() -> Self {
        Self::on(vec![Material::default(); TERRAIN_MATERIALS], Region::default(), Base::Terrain)
    }

    /// A world of any size whose detail falls with distance. It fails if the source has no materials, or too many.
    pub fn streamed(source: Arc<dyn Source>) -> Result<Self, Diagnostic> {
        let materials = checked_materials(source.materials(), 0)
            .map_err(|fault| Diagnostic::new(format!("cannot use this source: {fault}")))?;
        let (bounds, own_materials) = (source.bounds().meet(EVERYWHERE), materials.len());
        Ok(Self::on(materials, bounds, Base::Source { source, own_materials }))
    }

    pub(super) fn on(materials: Vec<Material>, bounds: Region, base: Base) -> Self {
        Self {
            materials,
            bounds,
            base,
            detail: None,
            workers: Workers::default(),
            share: 1.0,
            journal: Vec::new(),
            undone: Vec::new(),
            next_id: 0,
            saved: None,
            stream: Stream::new(),
            window: None,
            materials_sent: false,
            load: 0,
            past_budget: None,
            questions: Vec::new(),
            picks: Vec::new(),
            refusals: Vec::new(),
        }
    }

    /// A box that holds all its voxels but those of the endless terrain. Erasing does not shrink it.
    pub fn bounds(&self) -> Region {
        self.bounds
    }

    /// Whether it is the terrain or a [`Source`], and not a scene.
    pub fn is_endless(&self) -> bool {
        self.base.scene().is_none()
    }

    /// Its materials, by id. The first stands for air.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The id of a material, which is added if it is new. There can be 65,535 besides air.
    pub fn material(&mut self, material: Material) -> Result<MaterialId, Diagnostic> {
        let material = material.sane();
        // Those of the terrain and of a source may be others tomorrow, and an edit must not change with them.
        let first = self.base.own_materials();
        let known = self.materials[first..].iter().position(|known| *known == material);
        let place = known.map_or(self.materials.len(), |place| first + place);
        let id = MaterialId::try_from(place)
            .map_err(|_| Diagnostic::new("the world has 65,536 materials already, which is the limit"))?;
        if place == self.materials.len() {
            self.materials.push(material);
            self.materials_sent = false;
        }
        Ok(id)
    }

    /// Makes an edit. It shows in the next frame, unless it is very large or earlier ones still wait.
    pub fn edit(&mut self, edit: Edit) -> Result<(), Diagnostic> {
        self.edit_all(vec![edit])
    }

    /// Makes edits, in order, that show together and are undone together.
    pub fn edit_all(&mut self, edits: Vec<Edit>) -> Result<(), Diagnostic> {
        let refuse = |fault: String| Diagnostic::new(format!("cannot make this edit: {fault}"));
        edits.iter().find_map(|edit| edit.fault(self.materials.len())).map_or(Ok(()), |fault| Err(refuse(fault)))?;
        let placed = edits.iter().filter(|edit| edit.action == Action::Place).map(|edit| edit.shape.bounds());
        let bounds = placed.fold(self.bounds, |bounds, placed| bounds.join(placed));
        if !self.is_endless() {
            checked_size(bounds.size())
                .map_err(|fault| refuse(format!("with it the world would be too large: {fault}")))?;
        }
        if !bounds.is_empty() && bounds.meet(EVERYWHERE) != bounds {
            return Err(refuse(format!("it is more than {} voxels from the origin", EVERYWHERE.max.x)));
        }
        if !self.is_endless() && edits.iter().any(|edit| edit.cut_faces(bounds) > MAX_CUT_FACES) {
            return Err(refuse(format!(
                "the sides of its box are past the limit of {MAX_CUT_FACES} faces; corners at multiples of 16 make far fewer"
            )));
        }
        if edits.is_empty() {
            return Ok(());
        }
        self.bounds = bounds;
        self.undone.clear();
        self.next_id += 1;
        self.append(Entry { id: self.next_id, edits, applied: false, joined: false });
        Ok(())
    }

    fn append(&mut self, entry: Entry) {
        if let Some(detail) = &mut self.detail {
            detail.add(entry.id, &entry.edits);
        } else if let Some(window) = self.window {
            self.keep_in_window(window);
            self.stream.add_whole(entry.pieces(EVERYWHERE), true);
        }
        self.journal.push(entry);
    }

    /// Makes the last `count` steps of the journal one, as the dabs of a brush stroke are: one undo takes all back.
    pub fn merge_last(&mut self, count: usize) {
        let start = self.steps().rev().take(count).last().unwrap_or(self.journal.len());
        self.journal.iter_mut().skip(start + 1).for_each(|entry| entry.joined = true);
    }

    /// Where each step of undo starts in the journal.
    pub(super) fn steps(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.journal.len()).filter(|place| *place == 0 || !self.journal[*place].joined)
    }

    /// Takes back the last edit. False if there is none.
    pub fn undo(&mut self) -> bool {
        let Some(start) = self.steps().next_back() else { return false };
        let step = self.journal.split_off(start);
        match &mut self.detail {
            Some(detail) => detail.take_back(step[0].id),
            None => self.restore(step.iter().fold(Region::default(), |bounds, entry| bounds.join(entry.bounds()))),
        }
        self.undone.push(step);
        true
    }

    /// Makes the last edit that was undone again. False if there is none.
    pub fn redo(&mut self) -> bool {
        self.undone
            .pop()
            .map(|step| step.into_iter().for_each(|entry| self.append(Entry { applied: false, ..entry })))
            .is_some()
    }

    /// How many edits can be undone, and how many redone.
    pub fn history(&self) -> (usize, usize) {
        (self.steps().count(), self.undone.len())
    }

    /// Whether it has changed since it was made, opened or saved.
    pub fn is_unsaved(&self) -> bool {
        self.revision() != self.saved
    }

    /// Tells apart the states that edits, undo and redo take it through. `None` is the scene alone.
    pub fn revision(&self) -> Option<u64> {
        self.journal.last().map(|entry| entry.id)
    }

    /// The same voxels and journal, not shown by any graph, as for saving on another thread. The scene is shared.
    pub fn copy(&self) -> Self {
        Self {
            journal: self.journal.clone(),
            next_id: self.next_id,
            saved: self.saved,
            ..Self::on(self.materials.clone(), self.bounds, self.base.clone())
        }
    }

    /// The voxels of a region, from the host's own record. It takes two bytes for each. The endless terrain is only on
    /// the GPU and reads as air, as does what a source fails to give.
    pub fn read(&self, region: Region) -> Voxels {
        self.edited(self.base.voxels(region).unwrap_or_else(|_| Voxels::empty(region)))
    }

    pub(super) fn edited(&self, mut voxels: Voxels) -> Voxels {
        self.journal.iter().flat_map(|entry| &entry.edits).for_each(|edit| voxels.apply(edit));
        voxels
    }
}
