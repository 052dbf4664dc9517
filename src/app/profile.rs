//! `profile`: what a frame costs, and each pass in it.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use indicatif::ProgressIterator;
use serde_json::{Value, json};

use super::args::Profile;
use super::opening::Opened;
use super::path::CameraPath;
use super::report::{self, Failure};
use super::session::Session;
use crate::schedule::desc::Bytes;
use crate::{Diagnostic, FrameTimes, PassInfo};

/// These frames compile, fill caches and run `Once` passes, and are not counted.
const WARM_UP: u64 = 3;

/// Of a path, the passes are timed in so many of its first frames.
const MOST_TIMED: u64 = 200;

pub(super) fn run(args: &Profile) -> Result<(), Failure> {
    let path = args.path.as_deref().map(CameraPath::open).transpose()?;
    let session = &mut Session::batch(&args.run, Opened::by(&args.run)?, |options| options)?;
    let path = path.as_ref();
    let warm = start(session, path)?;
    let frames = args.frames.or(path.map(CameraPath::frames)).unwrap_or(((500.0 / warm.whole_ms) as u64).clamp(5, 200));

    // Whole frames are measured with their passes merged, as they really run. Timing each pass keeps them apart.
    let measured = (0..frames).progress_with(report::progress_bar("measuring", frames));
    let measured = measured.map(|number| frame(session, path, number)).collect::<Result<Vec<_>, _>>()?;
    let share =
        |part: f64, of: fn(&Measured) -> f64| percentile(measured.iter().map(of).collect(), part).unwrap_or_default();
    let (cpu_ms, frame_ms, p99_ms) =
        (share(0.5, |frame| frame.cpu_ms), share(0.5, |frame| frame.whole_ms), share(0.99, |frame| frame.whole_ms));
    let [least_gpu_bytes, gpu_bytes] = [0.0, 1.0].map(|part| share(part, |frame| frame.gpu_bytes as f64) as u64);
    let counters = session.runner.take_counters();
    if path.is_some() {
        start(session, path)?;
    }
    let timed = time_passes(session, path, if path.is_some() { frames.min(MOST_TIMED) } else { frames })?;
    if let Some(file) = &args.trace {
        write_trace(file, &timed)?;
    }

    let mut samples = HashMap::<&str, Vec<f64>>::new();
    timed
        .iter()
        .flat_map(|frame| &frame.passes)
        .for_each(|pass| samples.entry(&pass.path).or_default().extend(pass.ms()));
    let passes = session.runner.plan().map(|plan| plan.passes()).unwrap_or_default();
    let times = PassInfo::sum_groups(&passes, |pass| percentile(samples.get(&*pass.path)?.clone(), 0.5));
    let ran = |pass: &PassInfo| samples.contains_key(&*pass.path) || pass.idle.is_none();
    if args.json {
        let list = |groups: bool| -> Value {
            let rows = passes
                .iter()
                .zip(&times)
                .filter(|(pass, ms)| pass.is_group == groups && if groups { ms.is_some() } else { ran(pass) });
            rows.map(|(pass, ms)| json!({"path": *pass.path, "gpu_ms": ms})).collect()
        };
        let (adapter, size) = (session.gpu.name(), session.runner.size());
        let counters: serde_json::Map<_, _> = counters.into_iter().map(|(name, value)| (name, value.into())).collect();
        let each_frame: Vec<_> = measured.iter().map(|frame| frame.whole_ms).collect();
        let all = json!({"adapter": adapter, "size": size, "frames": frames, "frame_ms": frame_ms, "p99_ms": p99_ms, "cpu_ms": cpu_ms, "gpu_bytes": gpu_bytes, "least_gpu_bytes": least_gpu_bytes, "each_frame_ms": each_frame, "counters": counters, "passes": list(false), "groups": list(true)});
        return report::result(all);
    }
    let [width, height] = session.runner.size();
    let mut text = format!("{}\n{width}x{height}, medians of {frames} frames\n\n", session.gpu.name());
    text += &table(&passes, &times);
    text.extend((!counters.is_empty()).then_some('\n'));
    text.extend(counters.iter().map(|(name, value)| format!("{name:28}{:>12}\n", (value * 100.0).round() / 100.0)));
    report::result(format_args!(
        "{text}\nframe {frame_ms:.3} ms, of which {cpu_ms:.3} ms to record and submit; 99% within {p99_ms:.3} ms; {} of GPU memory",
        Bytes(gpu_bytes)
    ))
}

struct Measured {
    /// Until the frame is submitted, and until it is finished.
    cpu_ms: f64,
    whole_ms: f64,
    gpu_bytes: u64,
}

/// Loads the world at the start of the path, and gives the last frame of the warm-up.
fn start(session: &mut Session, path: Option<&CameraPath>) -> Result<Measured, Failure> {
    path.map_or(Ok(()), |path| path.follow(0, &mut session.runner))?;
    session.load_world()?;
    (1..WARM_UP).try_for_each(|_| frame(session, path, 0).map(drop))?;
    frame(session, path, 0)
}

/// On a path the world streams in as it would in the window, and deciding what to send is part of the frame.
fn frame(session: &mut Session, path: Option<&CameraPath>, number: u64) -> Result<Measured, Failure> {
    let start = Instant::now();
    if let Some(path) = path {
        path.follow(number, &mut session.runner)?;
        session.update_world()?;
    }
    session.submit_frame();
    let cpu_ms = start.elapsed().as_secs_f64() * 1e3;
    session.finish()?;
    let whole_ms = start.elapsed().as_secs_f64() * 1e3;
    session.check()?;
    Ok(Measured { cpu_ms, whole_ms, gpu_bytes: session.runner.stats().gpu_bytes })
}

fn time_passes(session: &mut Session, path: Option<&CameraPath>, frames: u64) -> Result<Vec<FrameTimes>, Failure> {
    let mut timed = Vec::new();
    if !session.runner.set_timing(true) {
        report::note("this adapter has no timestamp queries, so passes have no times");
        return Ok(timed);
    }
    for number in (0..frames).progress_with(report::progress_bar("timing passes", frames)) {
        frame(session, path, number)?;
        session.runner.poll();
        session.finish()?;
        timed.extend(session.runner.take_timings());
    }
    Ok(timed)
}

/// The sample that `part` of them are below.
fn percentile(mut samples: Vec<f64>, part: f64) -> Option<f64> {
    samples.sort_by(f64::total_cmp);
    samples.get((samples.len() as f64 * part) as usize).or(samples.last()).copied()
}

fn table(passes: &[PassInfo], times: &[Option<f64>]) -> String {
    let name = |pass: &PassInfo| format!("{}{}", "  ".repeat(pass.depth), pass.name());
    let width = passes.iter().map(|pass| name(pass).chars().count()).fold(4, Ord::max);
    let mut text = format!("{:width$}  {:>10}\n", "pass", "GPU ms");
    let mut silent_below = usize::MAX;
    for (pass, ms) in passes.iter().zip(times).filter(|(pass, ms)| {
        let shown = pass.depth <= silent_below;
        silent_below = if !shown {
            silent_below
        } else if ms.is_none() {
            pass.depth
        } else {
            usize::MAX
        };
        shown
    }) {
        let _ = match ms {
            Some(ms) => writeln!(text, "{:width$}  {ms:10.3}", name(pass)),
            None => writeln!(
                text,
                "{:width$}  {:>10}  {}",
                name(pass),
                "-",
                pass.idle.unwrap_or(if pass.is_group { "nothing in it was timed" } else { "unavailable" })
            ),
        };
    }
    text
}

/// The frames stand end to end, without the waits between them.
fn write_trace(file: &Path, frames: &[FrameTimes]) -> Result<(), Diagnostic> {
    let (mut events, mut start) = (Vec::new(), 0.0);
    let event = |name: &str, start: f64, ms: f64| json!({"name": name, "ph": "X", "pid": 1, "tid": 1, "ts": start * 1e3, "dur": ms * 1e3});
    for frame in frames {
        let spans = || frame.passes.iter().filter_map(|pass| Some((&pass.path, pass.span.clone()?)));
        let length = spans().map(|(_, span)| span.end).fold(0.0, f64::max);
        events.push(event(&format!("frame {}", frame.frame), start, length));
        events.extend(spans().map(|(path, span)| event(path, start + span.start, span.end - span.start)));
        start += length;
    }
    let text = json!({"traceEvents": events, "displayTimeUnit": "ms"}).to_string();
    crate::source::write_atomically(file, text.as_bytes())
        .map_err(|error| Diagnostic::in_file(file, format!("cannot write `{}`: {error}", file.display())))
}
