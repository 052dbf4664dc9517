//! Keeps the tree of a running graph in step with a world, and asks it questions.

use glam::{DVec3, IVec3};

use super::{EVERYWHERE, Refusal, World};
use crate::voxel::pick::{Answer, Question};
use crate::voxel::piece::{Matter, Piece};
use crate::voxel::stream::{Stream, Trouble};
use crate::voxel::wire::{Link, action};
use crate::voxel::{Pick, Region, Usage};
use crate::{Diagnostic, Runner};

pub(super) const WINDOW: &str = "tree_update/window";

impl World {
    /// Sends a region anew: nothing, then the scene, then each edit.
    pub(super) fn restore(&mut self, region: Region) {
        let region = region.meet(self.bounds);
        if self.window.is_some() && !region.is_empty() {
            let edits = self.journal.iter().flat_map(|entry| entry.pieces(region));
            // The last piece shows it all, so that must be one which stays one.
            let (start, end) = (Piece::erase(region), Piece::erase(Region::default()));
            self.stream
                .add_whole([start].into_iter().chain(self.scene_pieces(region)).chain(edits).chain([end]), false);
        }
    }

    /// A small region is read at once, so that undoing a click shows in the next frame.
    fn scene_pieces(&self, within: Region) -> Vec<Piece> {
        const SMALL: u64 = 1 << 20;
        let Some(scene) = self.base.scene().cloned() else { return Vec::new() };
        if within.meet(scene.bounds()).volume() > SMALL {
            return vec![Piece::place(within, Matter::Blocks(self.workers.start(move || Ok(scene.blocks(within))), 0))];
        }
        let matter = |clip, material: Option<_>| {
            material.map_or_else(|| Matter::Dense(scene.voxels(clip).into()), Matter::Plain)
        };
        scene.blocks(within).into_iter().map(|(clip, material)| Piece::place(clip, matter(clip, material))).collect()
    }

    /// Waits until the workers have done all that they were given. A host that renders offline calls it before each
    /// [`update`](Self::update), so that no round is spent on nothing.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait_for_workers(&self, timeout: std::time::Duration) {
        self.workers.wait(timeout);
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

    /// Whether the tree is known to hold the whole world, in all the detail that the last update's camera needs.
    pub fn is_in_step(&self) -> bool {
        self.window.is_some()
            && self.past_budget.is_none()
            && self.stream.waiting() == 0
            && self.detail.as_ref().is_none_or(|detail| detail.is_settled())
    }

    /// Fails for as long as the world as a whole does not fit the budget, or its source has failed.
    /// [`update`](Self::update) says so only once.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.detail.as_ref().map_or(Ok(()), |detail| detail.check())?;
        let Some(budget) = self.past_budget else { return Ok(()) };
        let fault =
            format!("the world does not fit the voxel tree's budget of {budget} MiB, so only part of it is shown");
        Err(Diagnostic::new(fault).help("raise the param `budget_mib`"))
    }

    /// How many pieces of the scene and its edits the tree has taken since it was last empty.
    pub fn pieces_applied(&self) -> u32 {
        self.stream.status.applied
    }

    /// How many pieces are on their way to the tree, or still to be sent.
    pub fn pieces_waiting(&self) -> usize {
        self.stream.waiting()
    }

    /// How much of the world has reached the tree since that was last empty, from 0 to 1.
    pub fn progress(&self) -> f64 {
        if let Some(detail) = &self.detail {
            detail.progress()
        } else if self.window.is_some() {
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
    /// It never waits for a source. An error means that one has failed, that the world as a whole does not fit the
    /// budget, or that the graph's inputs have been changed.
    pub fn update(&mut self, runner: &mut Runner) -> Result<(), Diagnostic> {
        let Some(mut link) = Link::find(runner) else {
            self.questions.clear();
            return Ok(());
        };
        if (link.param("endless")? != 0.0) != self.is_endless() {
            self.window = None;
            return link.set("endless", f64::from(self.is_endless()));
        }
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
        let followed = self.follow_camera(&mut link);
        if !self.is_endless() {
            let size = self.bounds.size();
            link.set("extent", (size.x.max(size.z).max(64) as u32).next_power_of_two().into())?;
        }
        if !self.materials_sent {
            link.runner.write(&link.path("materials"), &self.materials)?;
            self.materials_sent = true;
        }
        if self.window.is_some() {
            self.base.scene().map_or(Ok(()), |scene| self.stream.read_ahead(scene, &self.workers))?;
            self.load = if self.load > 0 { self.load.max(self.stream.waiting()) } else { 0 };
            self.stream.send(&mut link)?;
        }
        self.exchange_picks(&mut link).and(followed)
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
        let before = self.detail.take();
        self.past_budget = None;
        Stream::clear_queues(link);
        if link.param("streamed")? != 0.0 {
            return self.start_streaming(link, before);
        }
        if self.is_endless() {
            return Err(Diagnostic::new("this world has no end, so it can be shown only with `streamed` on"));
        }
        let Some(window) = self.window_of(link.param(WINDOW)? as i32) else {
            return link.set("levels", link.param("levels")? + 1.0);
        };
        self.window = Some(window);
        self.stream.add([Piece::control(action::SCROLL, window.min)].into_iter().chain(self.scene_pieces(EVERYWHERE)));
        self.journal.iter().for_each(|entry| self.stream.add_whole(entry.pieces(EVERYWHERE), !entry.applied));
        self.load = self.stream.waiting();
        Ok(())
    }

    /// A window of this width with the world in its middle, if that holds all of it. Windows start at multiples of a
    /// sixteenth of their width.
    fn window_of(&self, width: i32) -> Option<Region> {
        let step = (width / 16).max(1);
        let min = (self.bounds.min + (self.bounds.size() - width + step) / 2).div_euclid(IVec3::splat(step)) * step;
        Some(Region::new(min, IVec3::splat(width))).filter(|window| window.join(self.bounds) == *window)
    }

    /// Scrolls the window if the world has grown out of it, or starts anew with a wider one.
    pub(super) fn keep_in_window(&mut self, window: Region) {
        if window.join(self.bounds) != window {
            self.window = self.window_of(window.size().x);
            self.stream.add(self.window.map(|window| Piece::control(action::SCROLL, window.min)));
        }
    }

    fn refuse(&mut self, entry: Option<u64>, budget: f64) -> Result<(), Diagnostic> {
        if self.detail.as_mut().is_some_and(|detail| detail.coarsen()) {
            self.window = None;
            return Ok(());
        }
        // An undo needs room for a region as it is and as it was. An empty tree needs room for only one of them.
        if entry.is_none() && self.detail.is_none() && self.load == 0 && self.past_budget.is_none() {
            self.window = None;
            return Ok(());
        }
        let Some(id) = entry else {
            self.past_budget = Some(budget);
            return self.check();
        };
        // If it has been undone meanwhile, the pieces that follow put its region right.
        if let Some(place) = self.journal.iter().position(|entry| entry.id == id) {
            let refused = self.journal.remove(place);
            self.journal.get_mut(place).into_iter().for_each(|next| next.joined &= refused.joined);
            self.refusals.push(Refusal {
                edits: refused.edits,
                message: format!("an edit was refused: it does not fit the voxel tree's budget of {budget} MiB"),
            });
        }
        Ok(())
    }
}
