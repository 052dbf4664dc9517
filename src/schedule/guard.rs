//! Records each decision that a schedule takes on a value that can change.
//!
//! Checking the guards says whether a schedule still holds, at a small part of the cost of making one. So a slider
//! that only feeds uniforms replans nothing, and `enabled: "frame % 8 == cascade"` cycles through eight schedules.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::Value;
use crate::lang::expr::{Env, Expr, Indices, Varies};

#[derive(Default)]
pub(crate) struct Guards {
    with_settings: Vec<Guard>,
    each_frame: Vec<Guard>,
    /// Most passes ask what others have asked, such as the workgroups over `output`. These go by [`Expr::key`].
    values: FxHashMap<u64, Value>,
    recorded: FxHashSet<(u64, Outcome)>,
}

struct Guard {
    expr: Expr,
    indices: Indices,
    outcome: Outcome,
}

/// As much of a value as the decision depended on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outcome {
    Exactly([u64; 4]),
    Truth(bool),
    Extent(u32, Extent),
}

/// What an amount of work comes to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    Nothing,
    Fits,
    TooLarge,
}

impl Extent {
    fn of(value: Value, limit: u32) -> Self {
        if !value.lanes().iter().all(|lane| *lane >= 1.0) {
            Self::Nothing
        } else if value.lanes().iter().all(|lane| lane.floor() <= limit.into()) {
            Self::Fits
        } else {
            Self::TooLarge
        }
    }
}

impl Guard {
    fn holds(&self, env: &Env) -> bool {
        let value = self.expr.eval(env, &self.indices);
        match self.outcome {
            Outcome::Exactly(bits) => value.bits() == bits,
            Outcome::Truth(truth) => (value.x() != 0.0) == truth,
            Outcome::Extent(limit, extent) => Extent::of(value, limit) == extent,
        }
    }
}

impl Guards {
    pub fn hold_for_settings(&self, env: &Env) -> bool {
        self.with_settings.iter().all(|guard| guard.holds(env))
    }

    pub fn hold_for_frame(&self, env: &Env) -> bool {
        self.each_frame.iter().all(|guard| guard.holds(env))
    }

    fn record(&mut self, expr: &Expr, indices: &Indices, outcome: Outcome) {
        let guards = match expr.varies {
            Varies::Never => return,
            Varies::WithSettings => &mut self.with_settings,
            Varies::EachFrame => &mut self.each_frame,
        };
        if self.recorded.insert((expr.key(indices), outcome)) {
            guards.push(Guard { expr: expr.clone(), indices: *indices, outcome });
        }
    }

    /// All the guards of a schedule are recorded in one `env`.
    fn eval(&mut self, expr: &Expr, env: &Env, indices: &Indices) -> Value {
        expr.constant()
            .unwrap_or_else(|| *self.values.entry(expr.key(indices)).or_insert_with(|| expr.eval(env, indices)))
    }

    pub(super) fn value(&mut self, expr: &Expr, env: &Env, indices: &Indices) -> Value {
        let value = self.eval(expr, env, indices);
        self.record(expr, indices, Outcome::Exactly(value.bits()));
        value
    }

    pub(super) fn truth(&mut self, expr: &Expr, env: &Env, indices: &Indices) -> bool {
        let truth = self.eval(expr, env, indices).x() != 0.0;
        self.record(expr, indices, Outcome::Truth(truth));
        truth
    }

    pub(super) fn extent(&mut self, expr: &Expr, env: &Env, indices: &Indices, limit: u32) -> Extent {
        let extent = Extent::of(self.eval(expr, env, indices), limit);
        self.record(expr, indices, Outcome::Extent(limit, extent));
        extent
    }
}
