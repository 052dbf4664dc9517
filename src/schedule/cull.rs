//! Finds, from the bottom up, which contents can still be seen. That drops passes, clears and copies.

use super::bind::Parts;
use super::graph::{Action, Life, Version, Work};
use super::{Mode, Schedule, Touch};

pub(crate) struct Liveness {
    /// By pass.
    pub runs: Vec<bool>,
    /// By touch that writes: what the resource held before must be there to write over.
    pub(super) inherits: Vec<bool>,
    /// By instance: the parts whose contents at the start of the frame can be seen.
    pub(super) at_start: Vec<Parts>,
}

pub(super) fn cull(schedule: &Schedule, mode: &Mode) -> Liveness {
    let all = |instance: usize| schedule.bound.sizes[instance].map_or(0, |size| size.all_parts());
    let outlasts = |instance: usize| mode.naive || schedule.resource(instance).life != Life::Transient;
    let mut seen: Vec<Parts> =
        (0..schedule.instances.len()).map(|instance| if outlasts(instance) { all(instance) } else { 0 }).collect();
    schedule.bound.kept.iter().for_each(|&instance| seen[instance] = all(instance));

    let mut runs = vec![false; schedule.passes.len()];
    let mut inherits = vec![true; schedule.bound.touches.len()];
    let (mut unit, mut seen_below_unit) = (None, Vec::new());
    for (index, pass, work) in schedule.running().rev() {
        let touches = schedule.touches(index);
        // What a unit overwrites stays seen above it, as it is when the unit rests. So no plan runs a pass or uses a
        // resource that the plan in which nothing rests does not.
        if std::mem::replace(&mut unit, pass.unit) != pass.unit {
            seen_below_unit.drain(..).for_each(|(instance, parts): (usize, Parts)| seen[instance] |= parts);
            let inside = unit
                .into_iter()
                .flat_map(|unit| schedule.units[unit].passes.clone())
                .flat_map(|pass| schedule.touches(pass));
            seen_below_unit.extend(inside.map(|touch| (touch.instance, seen[touch.instance])));
        }
        let resting = pass.unit.is_some_and(|unit| mode.resting.get(unit) == Some(&true));
        let matters = || touches.iter().any(|touch| touch.writes && seen[touch.instance] & touch.parts != 0);
        runs[index] = !resting && (mode.naive || matters() || has_effects(schedule, work, touches));
        if !runs[index] || mode.naive {
            continue;
        }
        // Reading `next(x)` and writing over it concerns the copy; reading `x` beside it concerns the original.
        touches.iter().for_each(|touch| seen[touch.instance] &= !touch.covered);
        for version in [Version::Next, Version::Current] {
            touches
                .iter()
                .filter(|touch| touch.reads && touch.version == version)
                .for_each(|touch| seen[touch.instance] |= touch.parts);
            for (at, touch) in
                schedule.bound.passes[index].touches.clone().zip(touches).filter(|(_, touch)| touch.version == version)
            {
                inherits[at] = seen[touch.instance] != 0;
            }
        }
    }
    Liveness { runs, inherits, at_start: seen }
}

/// Whether the host can tell that a pass ran, whatever becomes of what it writes.
fn has_effects(schedule: &Schedule, work: &Work, touches: &[Touch]) -> bool {
    match work.action {
        Action::Readback(_) => true,
        Action::Native { .. } if !touches.iter().any(|touch| touch.writes) => true,
        _ => touches.iter().any(|touch| schedule.resource(touch.instance).life == Life::Queue),
    }
}
