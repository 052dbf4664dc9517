//! GPU times from timestamp queries. A frame is timed if a set of queries is free, and never waits for one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::readback::{Source, Transit};

const FRAMES_IN_FLIGHT: usize = 4;
const MAX_UNTAKEN: usize = 256;
const SET_SIZE: u32 = wgpu::QUERY_SET_MAX_QUERIES;
const STAMP_BYTES: u64 = wgpu::QUERY_SIZE as u64;

/// What the passes of one frame took.
#[derive(Clone, Debug)]
pub struct FrameTimes {
    /// The frame's number.
    pub frame: u64,
    /// The passes that ran, in order.
    pub passes: Vec<PassTime>,
}

/// What a pass took, with the clears and copies that it needed.
#[derive(Clone, Debug)]
pub struct PassTime {
    /// The pass's path.
    pub path: Arc<str>,
    /// Milliseconds from the start of the frame's first pass, or `None` if the GPU's timestamps made no sense.
    pub span: Option<std::ops::Range<f64>>,
}

impl PassTime {
    /// How long it took, in milliseconds.
    pub fn ms(&self) -> Option<f64> {
        self.span.as_ref().map(|span| span.end - span.start)
    }
}

/// The queries that an op writes.
#[derive(Clone, Copy)]
pub(super) struct Stamps<'a> {
    pub set: &'a wgpu::QuerySet,
    pub begin: Option<u32>,
    pub end: Option<u32>,
}

/// The queries of one frame, two for each pass.
pub(super) struct Queries {
    sets: Vec<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    staging: Option<wgpu::Buffer>,
}

struct InFlight {
    frame: u64,
    paths: Arc<[Arc<str>]>,
    queries: Queries,
    finished: Arc<AtomicBool>,
    transit: Option<Transit>,
}

#[derive(Default)]
pub(super) struct Timer {
    free: Vec<Queries>,
    in_flight: VecDeque<InFlight>,
    pub measured: VecDeque<FrameTimes>,
}

impl Queries {
    pub fn stamps(&self, pass: usize, begins: bool, ends: bool) -> Option<Stamps<'_>> {
        let (set, first) = (2 * pass as u32 / SET_SIZE, 2 * pass as u32 % SET_SIZE);
        (begins || ends).then(|| Stamps {
            set: &self.sets[set as usize],
            begin: begins.then_some(first),
            end: ends.then_some(first + 1),
        })
    }
}

impl Timer {
    pub fn has_room(&self) -> bool {
        self.in_flight.len() < FRAMES_IN_FLIGHT
    }

    /// Queries for a frame of so many passes.
    pub fn start(&mut self, device: &wgpu::Device, passes: usize) -> Queries {
        let count = (2 * passes as u32).next_power_of_two().max(64);
        self.free.retain(|queries| queries.resolved.size() >= u64::from(count) * STAMP_BYTES);
        self.free.pop().unwrap_or_else(|| {
            let (label, usage) = (Some("timestamps"), wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
            let set = || {
                device.create_query_set(&wgpu::QuerySetDescriptor {
                    label,
                    ty: wgpu::QueryType::Timestamp,
                    count: count.min(SET_SIZE),
                })
            };
            let resolved = device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size: u64::from(count) * STAMP_BYTES,
                usage,
                mapped_at_creation: false,
            });
            Queries { sets: (0..count.div_ceil(SET_SIZE)).map(|_| set()).collect(), resolved, staging: None }
        })
    }

    pub fn finish(&mut self, encoder: &wgpu::CommandEncoder, frame: u64, paths: Arc<[Arc<str>]>, queries: Queries) {
        let finished = Arc::new(AtomicBool::new(false));
        let report = finished.clone();
        encoder.on_submitted_work_done(move || report.store(true, Ordering::Release));
        self.in_flight.push_back(InFlight { frame, paths, queries, finished, transit: None });
    }

    /// Moves each frame on as far as it can go. Queries are resolved only once their frame is finished, because
    /// Metal gives stale values before that.
    pub fn poll(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) {
        let never_submitted =
            |frame: &InFlight| Arc::strong_count(&frame.finished) == 1 && !frame.finished.load(Ordering::Acquire);
        self.in_flight.retain(|frame| !never_submitted(frame));
        for frame in
            self.in_flight.iter_mut().filter(|frame| frame.transit.is_none() && frame.finished.load(Ordering::Acquire))
        {
            let (mut encoder, queries) = (device.create_command_encoder(&Default::default()), &mut frame.queries);
            let used = 2 * frame.paths.len() as u32;
            for (set, first) in queries.sets.iter().zip((0..used).step_by(SET_SIZE as usize)) {
                encoder.resolve_query_set(
                    set,
                    0..(used - first).min(SET_SIZE),
                    &queries.resolved,
                    u64::from(first) * STAMP_BYTES,
                );
            }
            frame.transit = Some(Source::Buffer(queries.resolved.clone(), 0..queries.resolved.size()).send(
                device,
                &mut encoder,
                queries.staging.take(),
            ));
            queue.submit([encoder.finish()]);
        }
        while let Some(frame) =
            self.in_flight.pop_front_if(|frame| frame.transit.as_ref().is_some_and(Transit::is_over))
        {
            let Some((bytes, transit)) = frame.transit.and_then(|transit| Some((transit.take()?, transit))) else {
                continue;
            };
            let passes =
                spans(&bytemuck::pod_collect_to_vec(&bytes)[..2 * frame.paths.len()], queue.get_timestamp_period());
            let passes =
                frame.paths.iter().zip(passes).map(|(path, span)| PassTime { path: path.clone(), span }).collect();
            self.measured.drain(..(self.measured.len() + 1).saturating_sub(MAX_UNTAKEN));
            self.measured.push_back(FrameTimes { frame: frame.frame, passes });
            self.free.push(Queries { staging: Some(transit.buffer), ..frame.queries });
        }
    }
}

/// Pairs of ticks as milliseconds. A zero is a query that was never written.
fn spans(ticks: &[u64], nanoseconds: f32) -> Vec<Option<std::ops::Range<f64>>> {
    let pairs = || ticks.chunks(2).map(|pair| Some(pair).filter(|pair| pair[0] != 0 && pair[0] <= pair[1]));
    let start = pairs().flatten().map(|pair| pair[0]).min().unwrap_or(0);
    let ms = |tick: u64| (tick - start) as f64 * f64::from(nanoseconds) / 1e6;
    pairs().map(|pair| pair.map(|pair| ms(pair[0])..ms(pair[1]))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn unwritten_and_reversed_timestamps_give_no_number() {
        let ticks = [1_000_000, 3_000_000, 0, 0, 9_000_000, 4_000_000, 3_000_000, 3_500_000];
        assert_eq!(super::spans(&ticks, 2.0), [Some(0.0..4.0), None, None, Some(4.0..5.0)]);
    }
}
