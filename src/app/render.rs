//! `render`: frames with no window, once or after each save.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::ProgressBar;
use serde_json::json;

use super::args::Render;
use super::opening::Opened;
use super::path::CameraPath;
use super::report::{self, Failure};
use super::session::{LIVE_FRAME_LIMIT, STEP, Session, headless_gpu};
use crate::{Data, Diagnostic, Options};

pub(super) fn run(args: &Render) -> Result<(), Failure> {
    let dumps = args.dump.iter().map(|(resource, file)| (resource.as_str(), Path::new(file)));
    let files: Vec<_> = args.out.iter().map(|file| ("output", file.as_path())).chain(dumps).collect();
    files.iter().try_for_each(|(_, file)| Data::check_path(file).map(drop))?;
    let keep = |options: Options| files.iter().fold(options, |options, (resource, _)| options.keep(resource));
    let (path, opened) = (args.path.as_deref().map(CameraPath::open).transpose()?, Opened::by(&args.run)?);
    let frames = args.frames.or(path.as_ref().map(CameraPath::frames)).unwrap_or(1);
    if !args.watch {
        return render(&mut Session::batch(&args.run, opened, keep)?, path.as_ref(), frames, &files);
    }
    let gpu = || Ok(headless_gpu(args.run.native_limits)?);
    let mut session = Session::new(&args.run, LIVE_FRAME_LIMIT, |options| keep(options.fixed_step(STEP)), gpu)?;
    opened.into_iter().for_each(|opened| session.show(opened));
    session.runner.hold_saves(true);
    while session.runner.wait_for_load(Duration::MAX) {
        let Err(failure) = session.check().and_then(|()| render(&mut session, None, frames, &files)) else {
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
pub(super) fn instead_of_window(mut run: super::args::Run) -> Result<(), Failure> {
    /// Detail follows the picture's size, so this keeps the wait short.
    const SOFTWARE_SIZE: [u32; 2] = [960, 540];
    if run.settings.size.is_none() && run.files.is_empty() && headless_gpu(false)?.is_software() {
        run.settings.size = Some(SOFTWARE_SIZE);
    }
    let file = free_path(Path::new("frameloom.png"));
    self::run(&Render { run, out: Some(file.clone()), dump: Vec::new(), frames: None, path: None, watch: false })?;
    report::result(format_args!(
        "There is no display for a window, so the picture is in {}",
        std::path::absolute(&file).unwrap_or(file).display()
    ))
}

/// The file with a frame's number in place of the last `#`s of its name, if that has any.
fn numbered(file: &Path, frame: u64) -> Option<PathBuf> {
    let (start, end) = file.file_name()?.to_str()?.rsplit_once('#')?;
    let stem = start.trim_end_matches('#');
    Some(file.with_file_name(format!("{stem}{frame:0digits$}{end}", digits = start.len() - stem.len() + 1)))
}

/// Each frame of a path waits for all its detail.
fn render(
    session: &mut Session,
    path: Option<&CameraPath>,
    frames: u64,
    files: &[(&str, &Path)],
) -> Result<(), Failure> {
    let follow = |frame, session: &mut Session| path.map_or(Ok(()), |path| path.follow(frame, &mut session.runner));
    follow(0, session)?;
    session.load_world()?;
    for folder in files.iter().filter_map(|(_, file)| numbered(file, 0).and(file.parent())) {
        let unmade = |error| Diagnostic::in_file(folder, format!("cannot make `{}`: {error}", folder.display()));
        std::fs::create_dir_all(folder).map_err(unmade)?;
    }
    let bar = if frames > 1 { report::progress_bar("rendering", frames) } else { ProgressBar::hidden() };
    for frame in 0..frames {
        if path.is_some() && frame > 0 {
            follow(frame, session)?;
            session.catch_up(&ProgressBar::hidden())?;
        }
        session.runner.wait_for_settings();
        session.frame()?;
        session.check()?;
        for (resource, file) in files {
            if let Some(file) =
                numbered(file, session.runner.frames() - 1).or((frame + 1 == frames).then(|| file.into()))
            {
                session.finish()?;
                session.runner.read(resource)?.save(file)?;
            }
        }
        bar.inc(1);
    }
    session.check()
}
