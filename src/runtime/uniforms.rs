//! The numbers that a schedule needs in each frame: its uniform blocks, all in one buffer, and its extents.

use std::ops::Range;

use super::clock::Moment;
use crate::lang::expr::{Env, Varies};
use crate::schedule::Schedule;
use crate::schedule::graph::{Fill, Slot, Work};
use crate::shader::Scalar;

pub(super) struct Uniforms {
    pub buffer: wgpu::Buffer,
    /// By pass: where its blocks are. Each starts at a multiple of `alignment`.
    pub blocks: Vec<Range<usize>>,
    pub alignment: usize,
    pub bytes: Vec<u8>,
    /// By pass.
    pub extents: Vec<[u32; 3]>,
    /// The passes that have something that changes each frame.
    restless: Vec<usize>,
    /// The settings that the other passes were filled for.
    epoch: Option<u64>,
    changed: Option<Range<usize>>,
}

fn blocks(work: &Work) -> impl Iterator<Item = (usize, &[Fill])> {
    work.shading.iter().flat_map(|shading| &shading.slots).filter_map(|slot| match slot {
        Slot::Block { size, fills } => Some((*size as usize, fills.as_slice())),
        Slot::Access(_) => None,
    })
}

impl Uniforms {
    pub fn new(device: &wgpu::Device, schedule: &Schedule) -> Self {
        let alignment = schedule.graph.abilities.limits.min_uniform_buffer_offset_alignment as usize;
        let (mut places, mut restless, mut end) = (vec![0..0; schedule.passes.len()], Vec::new(), 0);
        for (index, _, work) in schedule.running() {
            places[index] = end..end + blocks(work).map(|(size, _)| size.next_multiple_of(alignment)).sum::<usize>();
            end = places[index].end;
            let varies =
                |fill: &Fill| !matches!(fill, Fill::Numbers { value, .. } if value.varies != Varies::EachFrame);
            if blocks(work).flat_map(|(_, fills)| fills).any(varies)
                || work.extent.as_ref().is_some_and(|extent| extent.varies == Varies::EachFrame)
            {
                restless.push(index);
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
            extents: vec![[0; 3]; places.len()],
            blocks: places,
            alignment,
            bytes: vec![0; end],
            restless,
            epoch: None,
            changed: None,
        }
    }

    /// `epoch` changes whenever a setting does.
    pub fn refresh(&mut self, queue: &wgpu::Queue, schedule: &Schedule, env: &Env, moment: &Moment, epoch: u64) {
        if self.epoch.replace(epoch) == Some(epoch) {
            (0..self.restless.len()).for_each(|at| self.fill(schedule, self.restless[at], env, moment));
        } else {
            schedule.running().for_each(|(index, ..)| self.fill(schedule, index, env, moment));
        }
        if let Some(changed) = self.changed.take() {
            let words = changed.start / 4 * 4..changed.end.next_multiple_of(4);
            queue.write_buffer(&self.buffer, words.start as u64, &self.bytes[words]);
        }
    }

    fn fill(&mut self, schedule: &Schedule, index: usize, env: &Env, moment: &Moment) {
        let pass = &schedule.passes[index];
        let Some(work) = schedule.graph.nodes[pass.node].work() else { return };
        if let Some(extent) = &work.extent {
            self.extents[index] = extent.eval(env, &pass.indices).extent();
        }
        let mut start = self.blocks[index].start;
        for (size, fills) in blocks(work) {
            for fill in fills {
                match *fill {
                    Fill::Numbers { offset, scalar, lanes, ref value } => {
                        let value = value.eval(env, &pass.indices);
                        (0..lanes as usize).for_each(|lane| {
                            self.put(start + offset as usize + lane * scalar.size() as usize, scalar, value.lane(lane))
                        });
                    }
                    Fill::Matrix { offset, size, which } => {
                        let cells = moment.matrices[which]
                            .to_cols_array()
                            .into_iter()
                            .enumerate()
                            .filter(|(at, _)| at / 4 < size as usize);
                        cells.for_each(|(at, number)| self.put(start + offset as usize + at * 4, Scalar::F32, number));
                    }
                }
            }
            start += size.next_multiple_of(self.alignment);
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
