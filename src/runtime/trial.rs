//! Knows the last graph and settings that finished a frame, to go back to when the device is lost or hangs.

use std::collections::VecDeque;
use std::sync::Arc;

use super::planner::Setup;
use super::readback::Transit;
use crate::schedule::{Graph, Settings};

#[derive(Clone)]
pub(super) struct Tried {
    pub graph: Arc<Graph>,
    pub settings: Settings,
}

#[derive(Default)]
pub(super) struct Trials {
    pub proven: Option<Tried>,
    /// The last that gave the GPU any work.
    latest: Option<Tried>,
    /// Whether a whole frame of `latest` is being followed, or has been.
    followed: bool,
    /// The proof of a frame is a buffer that gets mapped after it. wgpu's callback for finished work would not do,
    /// since it is also called for the work of a device that is lost.
    on_the_way: VecDeque<(Transit, Tried)>,
    spare: Vec<wgpu::Buffer>,
}

impl Trials {
    /// Notes that `setup` has been recorded.
    pub fn ran(&mut self, setup: &Setup) {
        let known = |latest: &Tried| Arc::ptr_eq(&latest.graph, &setup.graph) && latest.settings == setup.settings;
        if !self.latest.as_ref().is_some_and(known) {
            self.latest = Some(Tried { graph: setup.graph.clone(), settings: setup.settings.clone() });
            self.followed = false;
        }
    }

    /// Follows the whole frame that is in `encoder`, if it is the first of its graph and settings.
    pub fn follow(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        if let Some(tried) = self.latest.as_ref().filter(|_| !std::mem::replace(&mut self.followed, true)) {
            self.on_the_way.push_back((Transit::receipt(device, encoder, self.spare.pop()), tried.clone()));
        }
    }

    pub fn collect(&mut self) {
        while let Some((receipt, tried)) = self.on_the_way.pop_front_if(|(receipt, _)| receipt.is_over()) {
            if receipt.has_arrived() {
                self.proven = Some(tried);
                self.spare.extend(receipt.take().map(|_| receipt.buffer));
            } else {
                // Its encoder was dropped, so the next frame has to be the proof.
                self.followed = false;
            }
        }
    }

    /// Lets go of the device, and gives what ran on it last.
    pub fn end(&mut self) -> Option<Tried> {
        let arrived = self.on_the_way.drain(..).rfind(|(receipt, _)| receipt.has_arrived());
        self.proven = arrived.map(|(_, tried)| tried).or(self.proven.take());
        self.spare.clear();
        self.latest.take()
    }
}
