//! A scene with its edits, kept in step with the tree of a running graph.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3};

use super::pick::{Answer, Question};
use super::scene::checked_size;
use super::stream::{Matter, Piece, Stream, Trouble};
use super::wire::{Link, action};
use super::{Action, Edit, Material, MaterialId, Pick, Region, Scene, Usage, Voxels};
use crate::{Camera, Diagnostic, Runner};

const WINDOW: &str = "tree_update/window";

/// No edit reaches further from the origin, so that sums of coordinates fit 32 bits.
const REACH: i32 = 1 << 29;
const EVERYWHERE: Region = Region { min: IVec3::splat(-REACH), max: IVec3::splat(REACH) };

/// A scene and the journal of its edits. Call [`update`](Self::update) before each frame of the runner that shows it.
pub struct World {
    pub(super) scene: Arc<Scene>,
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
        Self {
            materials: scene.materials.clone(),
            bounds: scene.bounds(),
            scene: Arc::new(scene),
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

    /// A box that holds all its voxels. Erasing does not shrink it.
    pub fn bounds(&self) -> Region {
        self.bounds
    }

    /// Where to stand, and what to look at, to see all of it in a picture `aspect` times as wide as high.
    pub fn framing(&self, fov: f64, aspect: f64) -> (DVec3, DVec3) {
        const MARGIN: f64 = 0.98;
        let axes = Camera::looking(DVec3::new(0.62, 0.56, 0.9), DVec3::ZERO).axes();
        let slopes = DVec2::new(aspect, 1.0) * (fov.to_radians() / 2.0).tan() * MARGIN;
        let placed = self.journal.iter().flat_map(|entry| &entry.edits).filter(|edit| edit.action == Action::Place);
        let mut boxes: Vec<_> = self
            .scene
            .blocks(EVERYWHERE)
            .into_iter()
            .map(|block| block.0)
            .chain(placed.map(|edit| edit.shape.bounds()))
            .collect();
        boxes.extend(boxes.is_empty().then(|| Region::new(IVec3::splat(-8), IVec3::splat(16))));
        let corners = boxes.iter().flat_map(|part| {
            Region::new(IVec3::ZERO, IVec3::splat(2)).voxels().map(|corner| part.min + corner * part.size())
        });
        let centre = (self.bounds.min + self.bounds.max).as_dvec3() / 2.0;
        let seen = corners.map(|corner| axes.transpose() * (corner.as_dvec3() - centre));
        (
            centre
                + axes.z_axis * seen.map(|at| at.z + (at.truncate().abs() / slopes).max_element()).fold(1.0, f64::max),
            centre,
        )
    }

    /// Its materials, by id. The first stands for air.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The id of a material, which is added if it is new. There can be 65,535 besides air.
    pub fn material(&mut self, material: Material) -> Result<MaterialId, Diagnostic> {
        let material = material.sane();
        let place = self
            .materials
            .iter()
            .skip(1)
            .position(|known| *known == material)
            .map_or(self.materials.len(), |place| place + 1);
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
        checked_size(bounds.size())
            .map_err(|fault| refuse(format!("with it the world would be too large: {fault}")))?;
        if !bounds.is_empty() && bounds.meet(EVERYWHERE) != bounds {
            return Err(refuse(format!("it is more than {REACH} voxels from the origin")));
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
        if let Some(window) = self.window {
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
        self.restore(step.iter().fold(Region::default(), |bounds, entry| bounds.join(entry.bounds())));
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
        self.journal.last().map(|entry| entry.id) != self.saved
    }

    /// Sends a region anew: nothing, then the scene, then each edit.
    fn restore(&mut self, region: Region) {
        let region = region.meet(self.bounds);
        if self.window.is_some() && !region.is_empty() {
            let nothing =
                Piece { clip: region, matter: Matter::Plain(0), ..Piece::control(action::ERASE, IVec3::ZERO) };
            let edits = self.journal.iter().flat_map(|entry| entry.pieces(region));
            self.stream
                .add_whole([nothing].into_iter().chain(Piece::of_scene(&self.scene, region)).chain(edits), false);
        }
    }

    /// The voxels of a region, from the scene and the journal. It takes two bytes for each.
    pub fn read(&self, region: Region) -> Voxels {
        let mut voxels = Voxels::empty(region);
        self.scene.read(&mut voxels);
        self.journal.iter().flat_map(|entry| &entry.edits).for_each(|edit| voxels.apply(edit));
        voxels
    }

    /// Asks for the first voxel along a ray. The answer has the number returned, and comes a few frames later.
    pub fn pick(&mut self, from: DVec3, direction: DVec3) -> u32 {
        self.next_id += 1;
        let ticket = (self.next_id as u32).max(1);
        self.questions.push(Question::new(ticket, from, direction));
        ticket
    }

    /// The answers that have come since the last call, oldest first.
    pub fn take_picks(&mut self) -> Vec<Pick> {
        std::mem::take(&mut self.picks)
    }

    /// The edits that were refused since the last call.
    pub fn take_refusals(&mut self) -> Vec<Refusal> {
        std::mem::take(&mut self.refusals)
    }

    /// Whether the tree is known to hold the whole world.
    pub fn is_in_step(&self) -> bool {
        self.window.is_some() && self.past_budget.is_none() && self.stream.waiting() == 0
    }

    /// How much of the world has reached the tree since that was last empty, from 0 to 1.
    pub fn progress(&self) -> f64 {
        if self.window.is_some() {
            1.0 - self.stream.waiting().min(self.load) as f64 / self.load.max(1) as f64
        } else {
            0.0
        }
    }

    /// Whether it [is in step](Self::is_in_step), and the tree has no garbage left.
    pub fn is_tidy(&self) -> bool {
        self.is_in_step() && self.stream.is_tidy()
    }

    /// What the tree held a few frames ago.
    pub fn usage(&self) -> Usage {
        self.stream.status.usage
    }

    /// The path of the pass that applies edits, if the runner's graph has the voxel tree.
    pub fn update_pass(runner: &mut Runner) -> Option<String> {
        Link::find(runner).map(|link| link.path("tree_update"))
    }

    /// Reads the graph's answers and sends it the next changes. With a graph that has no tree it does nothing.
    ///
    /// An error means that the world as a whole does not fit the budget, or that the graph's inputs have been changed.
    pub fn update(&mut self, runner: &mut Runner) -> Result<(), Diagnostic> {
        let Some(mut link) = Link::find(runner) else {
            self.questions.clear();
            return Ok(());
        };
        match self.stream.receive(&mut link)? {
            Some(Trouble::Reset) => self.window = None,
            Some(Trouble::Refused(entry)) => self.refuse(entry, link.param("budget_mib")?)?,
            None => {}
        }
        if self.past_budget.take_if(|budget| link.param("budget_mib").is_ok_and(|now| now != *budget)).is_some() {
            self.window = None;
        }
        if self.is_in_step() {
            self.load = 0;
            self.journal.iter_mut().rev().take_while(|entry| !entry.applied).for_each(|entry| entry.applied = true);
        }
        if self.window.is_none_or(|window| f64::from(window.size().x) != link.param(WINDOW).unwrap_or(0.0)) {
            self.start(&mut link)?;
        }
        if !self.materials_sent {
            link.runner.write(&link.path("materials"), &self.materials)?;
            self.materials_sent = true;
        }
        if self.window.is_some() {
            self.stream.send(&mut link, &self.scene)?;
        }
        self.exchange_picks(&mut link)
    }

    fn exchange_picks(&mut self, link: &mut Link<'_>) -> Result<(), Diagnostic> {
        /// For a host that asks and never listens, or a graph whose `pick` is off.
        const MAX_WAITING: usize = 4096;
        let (questions, queue) = (std::mem::take(&mut self.questions), link.path("pick/questions"));
        if link.runner.resources().any(|path| path == queue) && !questions.is_empty() {
            if link.runner.queued(&queue) > MAX_WAITING * size_of::<Question>() {
                link.runner.clear_queue(&queue);
            }
            link.runner.push(&queue, &questions)?;
        }
        self.picks.drain(..self.picks.len().saturating_sub(MAX_WAITING));
        self.picks.extend(link.take::<Answer>("pick/answer").into_iter().filter_map(Answer::pick));
        Ok(())
    }

    /// Starts the tree from nothing, once its window is wide enough.
    fn start(&mut self, link: &mut Link<'_>) -> Result<(), Diagnostic> {
        (self.stream, self.window, self.materials_sent) = (Stream::new(), None, false);
        Stream::clear_queues(link);
        let Some(window) = self.window_of(link.param(WINDOW)? as i32) else {
            return link.set("levels", link.param("levels")? + 1.0);
        };
        self.window = Some(window);
        self.stream.add(
            [Piece::control(action::SCROLL, window.min)].into_iter().chain(Piece::of_scene(&self.scene, EVERYWHERE)),
        );
        self.journal.iter().for_each(|entry| self.stream.add_whole(entry.pieces(EVERYWHERE), !entry.applied));
        self.load = self.stream.waiting();
        Ok(())
    }

    /// A window of this width with the world in its middle, if that holds all of it. Windows start at multiples of a
    /// sixteenth of their width.
    fn window_of(&self, width: i32) -> Option<Region> {
        let step = (width / 16).max(1);
        let min = ((self.bounds.min + self.bounds.max - width + step) / 2).div_euclid(IVec3::splat(step)) * step;
        Some(Region::new(min, IVec3::splat(width))).filter(|window| window.join(self.bounds) == *window)
    }

    /// Scrolls the window if the world has grown out of it, or starts anew with a wider one.
    fn keep_in_window(&mut self, window: Region) {
        if window.join(self.bounds) != window {
            self.window = self.window_of(window.size().x);
            self.stream.add(self.window.map(|window| Piece::control(action::SCROLL, window.min)));
        }
    }

    fn refuse(&mut self, entry: Option<u64>, budget: f64) -> Result<(), Diagnostic> {
        let full = format!("the voxel tree's budget of {budget} MiB");
        // An undo needs room for a region as it is and as it was. An empty tree needs room for only one of them.
        if entry.is_none() && self.load == 0 && self.past_budget.is_none() {
            self.window = None;
            return Ok(());
        }
        let Some(id) = entry else {
            self.past_budget = Some(budget);
            return Err(Diagnostic::new(format!("the world does not fit {full}, so only part of it is shown"))
                .help("raise the param `budget_mib`"));
        };
        // If it has been undone meanwhile, the pieces that follow put its region right.
        if let Some(place) = self.journal.iter().position(|entry| entry.id == id) {
            let refused = self.journal.remove(place);
            self.journal.get_mut(place).into_iter().for_each(|next| next.joined &= refused.joined);
            self.refusals.push(Refusal {
                edits: refused.edits,
                message: format!("an edit was refused: it does not fit {full}"),
            });
        }
        Ok(())
    }
}
