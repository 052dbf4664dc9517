//! `profile`: what a frame costs, and each pass in it.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use super::args::Profile;
use super::report::{self, Failure};
use super::session::Session;
use crate::schedule::desc::Bytes;
use crate::{Diagnostic, FrameTimes, PassInfo};

/// These frames compile, fill caches and run `Once` passes, and are not counted.
const WARM_UP: u64 = 3;

pub(super) fn run(args: &Profile) -> Result<(), Failure> {
    let session = &mut Session::batch(&args.run, |options| options)?;
    let warm = (0..WARM_UP).map(|_| frame(session)).collect::<Result<Vec<_>, _>>()?;
    let frames = args.frames.unwrap_or_else(|| ((500.0 / warm[warm.len() - 1].1) as u64).clamp(5, 200));

    // Whole frames are measured with their passes merged, as they really run. Timing each pass keeps them apart.
    let (cpu, whole): (Vec<_>, Vec<_>) = (0..frames).map(|_| frame(session)).collect::<Result<_, _>>()?;
    let (cpu_ms, frame_ms, gpu_bytes) =
        (median(cpu).unwrap_or_default(), median(whole).unwrap_or_default(), session.runner.stats().gpu_bytes);
    let timed = time_passes(session, frames)?;
    if let Some(file) = &args.trace {
        write_trace(file, &timed)?;
    }

    let mut samples = HashMap::<&str, Vec<f64>>::new();
    timed
        .iter()
        .flat_map(|frame| &frame.passes)
        .for_each(|pass| samples.entry(&pass.path).or_default().extend(pass.ms()));
    let passes = session.runner.plan().map(|plan| plan.passes()).unwrap_or_default();
    let times = PassInfo::sum_groups(&passes, |pass| median(samples.get(&*pass.path)?.clone()));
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
        let all = json!({"adapter": adapter, "size": size, "frames": frames, "frame_ms": frame_ms, "cpu_ms": cpu_ms, "gpu_bytes": gpu_bytes, "passes": list(false), "groups": list(true)});
        return report::result(all);
    }
    let [width, height] = session.runner.size();
    let mut text = format!("{}\n{width}x{height}, medians of {frames} frames\n\n", session.gpu.name());
    text += &table(&passes, &times);
    report::result(format_args!(
        "{text}\nframe {frame_ms:.3} ms, of which {cpu_ms:.3} ms to record and submit; {} of GPU memory",
        Bytes(gpu_bytes)
    ))
}

/// The milliseconds until a frame is submitted, and until it is finished.
fn frame(session: &mut Session) -> Result<(f64, f64), Failure> {
    let start = Instant::now();
    session.submit_frame();
    let submitted = start.elapsed();
    session.finish()?;
    let finished = start.elapsed();
    session.check()?;
    Ok((submitted.as_secs_f64() * 1e3, finished.as_secs_f64() * 1e3))
}

fn time_passes(session: &mut Session, frames: u64) -> Result<Vec<FrameTimes>, Failure> {
    let mut timed = Vec::new();
    if !session.runner.set_timing(true) {
        report::note("this adapter has no timestamp queries, so passes have no times");
        return Ok(timed);
    }
    for _ in 0..frames {
        frame(session)?;
        session.runner.poll();
        session.finish()?;
        timed.extend(session.runner.take_timings());
    }
    Ok(timed)
}

fn median(mut samples: Vec<f64>) -> Option<f64> {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied()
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
