//! Keeps a streamed world within its budget, by giving up detail and taking it back.

use crate::voxel::wire::Status;

#[derive(Clone, Copy)]
pub(super) struct Thrift {
    /// The part of the detail asked for that is given. Memory goes with its square.
    pub share: f64,
    /// While the pool is nearly full: the graph's count of collections when that began, or when detail
    /// was last given up. Nothing is refined then.
    tight: Option<u32>,
    /// The budget under which the share was lowered.
    budget_mib: f64,
}

impl Default for Thrift {
    fn default() -> Self {
        Self { share: 1.0, tight: None, budget_mib: 0.0 }
    }
}

impl Thrift {
    const STEP: f64 = 0.8;

    pub fn is_tight(&self) -> bool {
        self.tight.is_some()
    }

    pub fn coarsen(&mut self) {
        (self.share, self.tight) = (self.share * Self::STEP, None);
    }

    /// `is_quiet` says that the graph has taken all that was sent, and `is_whole` that nothing more is wanted.
    pub fn follow(&mut self, status: &Status, budget_mib: f64, is_quiet: bool, is_whole: bool) {
        const TIGHT: f64 = 0.75;
        /// So low that a step finer does not come near `TIGHT`.
        const ROOMY: f64 = 0.3;
        if self.budget_mib != budget_mib {
            *self = Self { budget_mib, ..Self::default() };
        }
        let used = f64::from(status.usage.pool_bytes - status.usage.slack_bytes) / (budget_mib * f64::from(1 << 20));
        self.tight = (used > TIGHT).then(|| self.tight.unwrap_or(status.collections));
        // What is in use may be garbage, until a whole collection has been through it.
        let is_known = |since: u32| (is_quiet && status.tidy != 0) || status.collections.wrapping_sub(since) > 2;
        if self.tight.is_some_and(is_known) {
            self.share *= Self::STEP;
            self.tight = Some(status.collections);
        } else if is_whole && used < ROOMY {
            self.share = (self.share / Self::STEP).min(1.0);
        }
    }
}
