//! Commands with all their wgpu objects at hand, and their recording. This is all that a steady frame runs.

use std::sync::Arc;

use super::native::{NativeCall, Natives};
use super::readback::{Readbacks, Source};
use super::timing::Stamps;
use super::transfer::{Filling, Pattern};
use crate::lang::expr::Env;

pub(super) enum Op {
    Compute {
        label: String,
        dispatches: Vec<Dispatch>,
    },
    Render(Render),
    Zero {
        buffer: wgpu::Buffer,
        size: u64,
    },
    CopyBuffer {
        from: wgpu::Buffer,
        from_offset: u64,
        to: wgpu::Buffer,
        to_offset: u64,
        size: u64,
    },
    CopyTexture {
        from: wgpu::TexelCopyTextureInfoBase<wgpu::Texture>,
        to: wgpu::TexelCopyTextureInfoBase<wgpu::Texture>,
        size: wgpu::Extent3d,
    },
    Paint {
        from: wgpu::Buffer,
        row_bytes: u32,
        to: wgpu::TexelCopyTextureInfoBase<wgpu::Texture>,
        size: wgpu::Extent3d,
    },
    /// Brings the source of the copies that follow up to date.
    Refresh(Pattern),
    Readback {
        path: Arc<str>,
        source: Source,
    },
    Native(NativeCall),
}

pub(super) struct Dispatch {
    pub pipeline: wgpu::ComputePipeline,
    pub bindings: wgpu::BindGroup,
    pub amount: Amount,
}

pub(super) struct Render {
    pub label: String,
    pub colors: Vec<Attachment>,
    pub depth: Option<Attachment>,
    pub draws: Vec<Draw>,
}

pub(super) struct Attachment {
    pub view: wgpu::TextureView,
    pub slice: Option<u32>,
    pub resolve: Option<wgpu::TextureView>,
    pub load: Load,
}

pub(super) enum Load {
    Keep,
    ReadOnly,
    Fill(Filling),
}

#[derive(Clone)]
pub(super) struct Draw {
    pub pipeline: wgpu::RenderPipeline,
    pub bindings: wgpu::BindGroup,
    pub indices: Option<(wgpu::Buffer, std::ops::Range<u64>)>,
    pub amount: Amount,
}

#[derive(Clone)]
pub(super) enum Amount {
    /// What this pass's expressions come to in this frame.
    OfPass(usize),
    /// Workgroups; or vertices, instances and the first instance.
    Fixed([u32; 3]),
    Indirect(wgpu::Buffer, u64),
}

/// What recording needs besides the ops.
pub(super) struct Recorder<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub env: &'a Env,
    /// By pass.
    pub extents: &'a [[u32; 3]],
    /// `None` where the host is not to notice.
    pub host: Option<Host<'a>>,
}

pub(super) struct Host<'a> {
    pub frame: u64,
    pub natives: &'a mut Natives,
    pub readbacks: &'a mut Readbacks,
}

pub(super) fn texel_place(place: &wgpu::TexelCopyTextureInfoBase<wgpu::Texture>) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo {
        texture: &place.texture,
        mip_level: place.mip_level,
        origin: place.origin,
        aspect: place.aspect,
    }
}

impl<'a> Recorder<'a> {
    /// For ops of the framework's own, which belong to no pass.
    pub fn plain(
        device: &'a wgpu::Device,
        queue: &'a wgpu::Queue,
        encoder: &'a mut wgpu::CommandEncoder,
        env: &'a Env,
    ) -> Self {
        Self { device, queue, encoder, env, extents: &[], host: None }
    }

    pub fn record_all(&mut self, ops: &[Op]) {
        ops.iter().for_each(|op| self.record(op, None));
    }

    pub fn record(&mut self, op: &Op, stamps: Option<Stamps<'_>>) {
        match op {
            Op::Compute { label, dispatches } => self.compute(label, dispatches, stamps),
            Op::Render(render) => self.render(render, stamps),
            // Only passes can write timestamps everywhere, so empty ones stand on either side of the rest.
            _ => {
                stamps
                    .filter(|stamps| stamps.begin.is_some())
                    .inspect(|stamps| self.compute("", &[], Some(Stamps { end: None, ..*stamps })));
                self.transfer(op);
                stamps
                    .filter(|stamps| stamps.end.is_some())
                    .inspect(|stamps| self.compute("", &[], Some(Stamps { begin: None, ..*stamps })));
            }
        }
    }

    fn transfer(&mut self, op: &Op) {
        match (op, &mut self.host) {
            (Op::Zero { buffer, size }, _) => self.encoder.clear_buffer(buffer, 0, Some(*size)),
            (Op::CopyBuffer { from, from_offset, to, to_offset, size }, _) => {
                self.encoder.copy_buffer_to_buffer(from, *from_offset, to, *to_offset, *size)
            }
            (Op::CopyTexture { from, to, size }, _) => {
                self.encoder.copy_texture_to_texture(texel_place(from), texel_place(to), *size)
            }
            (Op::Paint { from, row_bytes, to, size }, _) => {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(*row_bytes),
                    rows_per_image: Some(size.height),
                };
                self.encoder.copy_buffer_to_texture(
                    wgpu::TexelCopyBufferInfo { buffer: from, layout },
                    texel_place(to),
                    *size,
                );
            }
            (Op::Refresh(pattern), _) => pattern.refresh(self.queue, self.env),
            (Op::Readback { path, source }, Some(host)) => {
                host.readbacks.request(self.device, self.encoder, path, host.frame, source)
            }
            (Op::Native(call), Some(host)) => call.run(host.natives, self.device, self.queue, self.encoder, self.env),
            _ => {}
        }
    }

    fn compute(&mut self, label: &str, dispatches: &[Dispatch], stamps: Option<Stamps<'_>>) {
        let timestamp_writes = stamps.map(|Stamps { set, begin, end }| wgpu::ComputePassTimestampWrites {
            query_set: set,
            beginning_of_pass_write_index: begin,
            end_of_pass_write_index: end,
        });
        let mut pass =
            self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes });
        let mut current = None;
        for dispatch in dispatches {
            if current.replace(&dispatch.pipeline) != Some(&dispatch.pipeline) {
                pass.set_pipeline(&dispatch.pipeline);
            }
            pass.set_bind_group(0, &dispatch.bindings, &[]);
            let [x, y, z] = match &dispatch.amount {
                Amount::OfPass(index) => self.extents[*index],
                Amount::Fixed(groups) => *groups,
                Amount::Indirect(buffer, offset) => {
                    pass.dispatch_workgroups_indirect(buffer, *offset);
                    continue;
                }
            };
            pass.dispatch_workgroups(x, y, z);
        }
    }

    fn render(&mut self, render: &Render, stamps: Option<Stamps<'_>>) {
        fn operations<T>(load: &Load, env: &Env, clear: impl Fn([f64; 4]) -> T) -> wgpu::Operations<T> {
            let load = if let Load::Fill(filling) = load {
                wgpu::LoadOp::Clear(clear(filling.color(env)))
            } else {
                wgpu::LoadOp::Load
            };
            wgpu::Operations { load, store: wgpu::StoreOp::Store }
        }
        let colors: Vec<_> = (render.colors.iter())
            .map(|color| {
                let ops = operations(&color.load, self.env, |[r, g, b, a]| wgpu::Color { r, g, b, a });
                Some(wgpu::RenderPassColorAttachment {
                    view: &color.view,
                    depth_slice: color.slice,
                    resolve_target: color.resolve.as_ref(),
                    ops,
                })
            })
            .collect();
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&render.label),
            color_attachments: &colors,
            depth_stencil_attachment: render.depth.as_ref().map(|depth| {
                let ops = operations(
                    &depth.load,
                    self.env,
                    |[depth, ..]| if depth > 0.0 { depth.min(1.0) as f32 } else { 0.0 },
                );
                wgpu::RenderPassDepthStencilAttachment {
                    view: &depth.view,
                    depth_ops: (!matches!(depth.load, Load::ReadOnly)).then_some(ops),
                    stencil_ops: None,
                }
            }),
            timestamp_writes: stamps.map(|Stamps { set, begin, end }| wgpu::RenderPassTimestampWrites {
                query_set: set,
                beginning_of_pass_write_index: begin,
                end_of_pass_write_index: end,
            }),
            ..Default::default()
        });
        for draw in &render.draws {
            pass.set_pipeline(&draw.pipeline);
            pass.set_bind_group(0, &draw.bindings, &[]);
            if let Some((buffer, bytes)) = &draw.indices {
                pass.set_index_buffer(buffer.slice(bytes.clone()), wgpu::IndexFormat::Uint32);
            }
            let [vertices, instances, first] = match &draw.amount {
                Amount::OfPass(index) => [self.extents[*index][0], self.extents[*index][1], 0],
                Amount::Fixed(counts) => *counts,
                Amount::Indirect(buffer, offset) => {
                    if draw.indices.is_some() {
                        pass.draw_indexed_indirect(buffer, *offset)
                    } else {
                        pass.draw_indirect(buffer, *offset)
                    }
                    continue;
                }
            };
            match &draw.indices {
                Some((_, bytes)) => pass.draw_indexed(
                    0..vertices.min(((bytes.end - bytes.start) / 4) as u32),
                    0,
                    first..first + instances,
                ),
                None => pass.draw(0..vertices, first..first + instances),
            }
        }
    }
}
