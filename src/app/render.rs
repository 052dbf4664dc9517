//! `render`: frames with no window, once or after each save.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::args::Render;
use super::report::{self, Failure};
use super::session::{LIVE_FRAME_LIMIT, STEP, Session, headless_gpu};
use crate::{Data, Options};

pub(super) fn run(args: &Render) -> Result<(), Failure> {
    let dumps = args.dump.iter().map(|(resource, file)| (resource.as_str(), Path::new(file)));
    let files: Vec<_> = args.out.iter().map(|file| ("output", file.as_path())).chain(dumps).collect();
    files.iter().try_for_each(|(_, file)| Data::check_path(file).map(drop))?;
    let keep = |options: Options| files.iter().fold(options, |options, (resource, _)| options.keep(resource));
    if !args.watch {
        return render(&mut Session::batch(&args.run, keep)?, args.frames, &files);
    }
    let gpu = || Ok(headless_gpu(args.run.native_limits)?);
    let mut session = Session::new(&args.run, LIVE_FRAME_LIMIT, |options| keep(options.fixed_step(STEP)), gpu)?;
    session.runner.hold_saves(true);
    while session.runner.wait_for_load(Duration::MAX) {
        let Err(failure) = session
            .check()
            .and_then(|()| session.load_world())
            .and_then(|()| render(&mut session, args.frames, &files))
        else {
            report::result(json!({"event": "rendered"}))?;
            continue;
        };
        let mut errors = failure.diagnostics();
        if let Failure::Gpu(cause) = failure {
            session.recover(gpu()?, &cause);
            session.runner.wait_for_settings();
            errors = session.check().err().map_or(errors, |given_up| given_up.diagnostics());
        }
        report::errors(&errors);
        report::result(json!({"event": "error", "diagnostics": report::to_json(&errors)}))?;
    }
    Ok(())
}

/// `wanted`, or the first of `wanted-2`, `wanted-3` and so on that is not there, so that nothing is overwritten unasked.
pub(super) fn free_path(wanted: &Path) -> PathBuf {
    let (stem, extension) =
        (wanted.file_stem().unwrap_or_default().display(), wanted.extension().unwrap_or_default().display());
    let numbered = (2u64..).map(|number| wanted.with_file_name(format!("{stem}-{number}.{extension}")));
    [wanted.to_owned()].into_iter().chain(numbered).find(|path| !path.exists()).unwrap_or_default()
}

/// Renders what the window would have shown, where there is no display for one.
pub(super) fn instead_of_window(run: super::args::Run) -> Result<(), Failure> {
    let file = free_path(Path::new("frameloom.png"));
    self::run(&Render { run, out: Some(file.clone()), dump: Vec::new(), frames: 1, watch: false })?;
    report::result(format_args!(
        "There is no display for a window, so the picture is in {}",
        std::path::absolute(&file).unwrap_or(file).display()
    ))
}

fn render(session: &mut Session, frames: u64, files: &[(&str, &Path)]) -> Result<(), Failure> {
    for _ in 0..frames {
        session.frame()?;
        session.check()?;
    }
    session.finish()?;
    for (resource, file) in files {
        session.runner.read(resource)?.save(file)?;
    }
    session.check()
}
