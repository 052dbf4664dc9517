//! Means of the last frames' GPU times. Single times jump about, and browsers round them to 0.1 ms.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::FrameTimes;

const FRAMES: usize = 30;

#[derive(Default)]
pub(super) struct Times {
    frames: VecDeque<FrameTimes>,
    /// By pass: the sum and the number of its times.
    sums: HashMap<Arc<str>, (f64, u32)>,
}

impl Times {
    pub fn add(&mut self, frames: Vec<FrameTimes>) {
        if frames.is_empty() {
            return;
        }
        self.frames.extend(frames);
        self.frames.drain(..self.frames.len().saturating_sub(FRAMES));
        self.sums.clear();
        for (path, ms) in
            self.frames.iter().flat_map(|frame| &frame.passes).filter_map(|pass| Some((&pass.path, pass.ms()?)))
        {
            let (sum, count) = self.sums.entry(path.clone()).or_default();
            (*sum, *count) = (*sum + ms, *count + 1);
        }
    }

    /// What a pass takes when it runs.
    pub fn mean(&self, path: &str) -> Option<f64> {
        self.sums.get(path).map(|(sum, count)| sum / f64::from(*count))
    }
}
