//! The numbers that a schedule needs in each frame: its uniform blocks, all in one buffer, and its extents.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::clock::Moment;
use crate::lang::expr::{Env, Indices, Varies};
use crate::schedule::Schedule;
use crate::schedule::graph::{Fill, Slot};
use crate::shader::Scalar;
use crate::source::fingerprint;

pub(super) struct Uniforms {
    pub buffer: wgpu::Buffer,
    /// By pass: where each of its blocks is in the buffer. Blocks that are filled alike are one block.
    pub blocks: Vec<Vec<Range<usize>>>,
    pub bytes: Vec<u8>,
    /// By pass.
    pub extents: Vec<[u32; 3]>,
    /// What changes only with the settings, and what changes each frame.
    steady: Vec<Number>,
    restless: Vec<Number>,
    /// The settings that the steady ones were filled for.
    epoch: Option<u64>,
    changed: Option<Range<usize>>,
}

/// Something to work out.
#[derive(Clone, Copy)]
enum Number {
    Extent { pass: usize },
    Block { pass: usize, slot: usize, start: usize },
}

fn key(size: u64, fills: &[Fill], indices: &Indices) -> u64 {
    fills.iter().fold(size, |key, fill| match fill {
        Fill::Numbers { offset, scalar, lanes, value } => fingerprint((key, offset, scalar, lanes, value.key(indices))),
        Fill::Matrix { offset, size, which } => fingerprint((key, offset, size, which)),
    })
}

fn is_restless(fill: &Fill) -> bool {
    !matches!(fill, Fill::Numbers { value, .. } if value.varies != Varies::EachFrame)
}

impl Uniforms {
    pub fn new(device: &wgpu::Device, schedule: &Schedule) -> Self {
        let alignment = schedule.graph.abilities.limits.min_uniform_buffer_offset_alignment as usize;
        let (mut steady, mut restless) = (Vec::new(), Vec::new());
        let (mut blocks, mut starts, mut end) = (vec![Vec::new(); schedule.passes.len()], FxHashMap::default(), 0);
        for (pass, row, work) in schedule.running() {
            let mut note = |number, each_frame| if each_frame { restless.push(number) } else { steady.push(number) };
            if let Some(extent) = &work.extent {
                note(Number::Extent { pass }, extent.varies == Varies::EachFrame);
            }
            for (slot, block) in work.shading.iter().flat_map(|shading| &shading.slots).enumerate() {
                let Slot::Block { size, fills } = block else { continue };
                let start = *starts.entry(key(*size, fills, &row.indices)).or_insert_with(|| {
                    let start = end;
                    end += (*size as usize).next_multiple_of(alignment);
                    note(Number::Block { pass, slot, start }, fills.iter().any(is_restless));
                    start
                });
                blocks[pass].push(start..start + *size as usize);
            }
        }
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("uniforms"),
            size: end as u64,
            usage,
            mapped_at_creation: false,
        });
        Self {
            buffer,
            extents: vec![[0; 3]; blocks.len()],
            blocks,
            steady,
            bytes: vec![0; end],
            restless,
            epoch: None,
            changed: None,
        }
    }

    /// `epoch` changes whenever a setting does.
    pub fn refresh(&mut self, queue: &wgpu::Queue, schedule: &Schedule, env: &Env, moment: &Moment, epoch: u64) {
        if self.epoch.replace(epoch) != Some(epoch) {
            (0..self.steady.len()).for_each(|at| self.work_out(self.steady[at], schedule, env, moment));
        }
        (0..self.restless.len()).for_each(|at| self.work_out(self.restless[at], schedule, env, moment));
        if let Some(changed) = self.changed.take() {
            let words = changed.start / 4 * 4..changed.end.next_multiple_of(4);
            queue.write_buffer(&self.buffer, words.start as u64, &self.bytes[words]);
        }
    }

    fn work_out(&mut self, number: Number, schedule: &Schedule, env: &Env, moment: &Moment) {
        let (Number::Extent { pass } | Number::Block { pass, .. }) = number;
        let (work, indices) = (schedule.work(pass), &schedule.passes[pass].indices);
        match (number, &work.extent, &work.shading) {
            (Number::Extent { .. }, Some(extent), _) => self.extents[pass] = extent.eval(env, indices).extent(),
            (Number::Block { slot, start, .. }, _, Some(shading)) => {
                if let Slot::Block { fills, .. } = &shading.slots[slot] {
                    fills.iter().for_each(|fill| self.fill(start, fill, env, indices, moment));
                }
            }
            _ => {}
        }
    }

    fn fill(&mut self, start: usize, fill: &Fill, env: &Env, indices: &Indices, moment: &Moment) {
        match *fill {
            Fill::Numbers { offset, scalar, lanes, ref value } => {
                let (value, start) = (value.eval(env, indices), start + offset as usize);
                (0..lanes as usize)
                    .for_each(|lane| self.put(start + lane * scalar.size() as usize, scalar, value.lane(lane)));
            }
            Fill::Matrix { offset, size, which } => {
                let cells = moment.matrices[which].to_cols_array().into_iter().take(4 * size as usize).enumerate();
                cells.for_each(|(at, number)| self.put(start + offset as usize + at * 4, Scalar::F32, number));
            }
        }
    }

    fn put(&mut self, at: usize, scalar: Scalar, number: f64) {
        let (mut bytes, size) = ([0; 4], scalar.size() as usize);
        scalar.write(number, &mut bytes);
        if self.bytes[at..at + size] != bytes[..size] {
            self.bytes[at..at + size].copy_from_slice(&bytes[..size]);
            self.changed = Some(
                self.changed.take().map_or(at..at + size, |changed| changed.start.min(at)..changed.end.max(at + size)),
            );
        }
    }
}
