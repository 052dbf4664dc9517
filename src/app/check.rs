//! `check` and `plan`, the commands that need no GPU.

use super::args::{Check, Heightmap, Plan, has_extension};
use super::path::CameraPath;
use super::report::{self, Failure};
use crate::{Diagnostics, Planner};

pub(super) fn check(args: &Check) -> Result<(), Failure> {
    let mut errors = Diagnostics::default();
    for file in &args.files {
        if has_extension(file, "ron") && CameraPath::is_in(file) {
            errors.note(CameraPath::open(file));
        } else if has_extension(file, "ron") || has_extension(file, "wgsl") {
            errors.note(crate::check(&args.settings.options(Some(file))));
        } else {
            errors.note(Heightmap::default().open(file));
        }
    }
    if !args.json {
        return Ok(errors.or(())?);
    }
    report::result(report::to_json(&errors))?;
    errors.or(()).map_err(|_| Failure::Quiet)
}

pub(super) fn plan(args: &Plan) -> Result<(), Failure> {
    let plan = Planner::load(&args.settings.options(args.graph.as_deref()))?.plan()?;
    report::result(if args.dot { plan.dot() } else { plan.to_string() })
}
