//! The ops that fill and copy memory.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use wgpu::util::DeviceExt;

use super::memory::Memory;
use super::ops::{Amount, Attachment, Draw, Load, Op, Render};
use super::pipelines::Pipeline;
use crate::lang::expr::{Env, Expr, Indices};
use crate::schedule::desc::{Desc, TextureDesc};
use crate::schedule::graph::{Init, Resource};
use crate::schedule::{Size, texel};
use crate::shader::Shape;

/// About how much of a buffer's `init` is written out. The rest is more copies of that.
const PATTERN_BYTES: u64 = 1 << 20;

/// The numbers that something is filled with. They may change from frame to frame.
#[derive(Clone, Default)]
pub(super) struct Filling {
    pub numbers: Arc<[Expr]>,
    pub indices: Indices,
}

impl Filling {
    pub fn init_of(resource: &Resource, indices: Indices) -> Self {
        Self {
            numbers: if let Init::Numbers(numbers) = &resource.init { numbers.clone() } else { Arc::default() },
            indices,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.numbers.iter().all(|number| number.constant() == Some(0.0.into()))
    }

    /// One number is for every channel, and three have an alpha of 1.
    pub fn color(&self, env: &Env) -> [f64; 4] {
        let count = self.numbers.len();
        std::array::from_fn(|channel| match self.numbers.get(if count == 1 { 0 } else { channel }) {
            Some(number) => number.eval(env, &self.indices).x(),
            None => f64::from(count == 3),
        })
    }
}

/// A buffer that holds a filling, to copy from.
pub(super) struct Pattern {
    buffer: wgpu::Buffer,
    filling: Filling,
    layout: Layout,
    /// The numbers that it holds.
    written: Mutex<Vec<u64>>,
}

enum Layout {
    Texels(wgpu::TextureFormat),
    Scalars(Arc<Shape>, u64),
}

impl Pattern {
    fn op(device: &wgpu::Device, size: u64, filling: &Filling, layout: Layout) -> (wgpu::Buffer, Op) {
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("init"),
            size,
            usage,
            mapped_at_creation: false,
        });
        (buffer.clone(), Op::Refresh(Self { buffer, filling: filling.clone(), layout, written: Mutex::default() }))
    }

    pub fn refresh(&self, queue: &wgpu::Queue, env: &Env) {
        let numbers: Vec<f64> =
            self.filling.numbers.iter().map(|number| number.eval(env, &self.filling.indices).x()).collect();
        let bits: Vec<u64> = numbers.iter().map(|number| number.to_bits()).collect();
        if self.filling.is_zero() || std::mem::replace(&mut *self.written.lock().unwrap(), bits.clone()) == bits {
            return;
        }
        let size = self.buffer.size() as usize;
        let bytes = match &self.layout {
            Layout::Texels(format) => {
                let mut one = Vec::new();
                texel::encode(*format, self.filling.color(env), &mut one);
                one.repeat(size / one.len())
            }
            Layout::Scalars(shape, elements) => scalars(shape, *elements, size, &numbers),
        };
        queue.write_buffer(&self.buffer, 0, &bytes);
    }
}

/// `numbers`, over and over, as the scalars of a buffer.
fn scalars(shape: &Shape, elements: u64, size: usize, numbers: &[f64]) -> Vec<u8> {
    let (mut bytes, mut numbers) = (vec![0; size], numbers.iter().cycle());
    shape.visit(0, elements, &mut |offset, scalar| {
        scalar.write(numbers.next().copied().unwrap_or(0.0), &mut bytes[offset..])
    });
    bytes
}

/// Fills a buffer with `filling`; without one, with the resource's `init` or file.
pub(super) fn fill_buffer(
    device: &wgpu::Device,
    resource: &Resource,
    size: Size,
    memory: &Memory,
    filling: &Filling,
    from_file: bool,
) -> Vec<Op> {
    let (bytes, to) = (size.desc.bytes(), memory.buffer());
    let copy = |from: &wgpu::Buffer, from_offset, to_offset, size| Op::CopyBuffer {
        from: from.clone(),
        from_offset,
        to: to.clone(),
        to_offset,
        size,
    };
    let Some(shape) = resource.buffer().map(|buffer| &buffer.shape) else { return Vec::new() };
    let mut contents = match &resource.init {
        Init::Table(table) if from_file => scalars(shape, size.elements, bytes as usize, table),
        Init::Bytes(contents) if from_file => contents.to_vec(),
        _ if filling.is_zero() => return vec![Op::Zero { buffer: to.clone(), size: bytes }],
        _ => {
            // A run of elements that holds the numbers a whole number of times, and ends on a word, can be repeated.
            let (header, stride) = (shape.size(0), shape.size(1) - shape.size(0));
            let period = 2 * filling.numbers.len() as u64;
            let run = if header % 4 == 0 {
                (PATTERN_BYTES / stride.max(1)).max(1).next_multiple_of(period).min(size.elements)
            } else {
                size.elements
            };
            let first = if run == size.elements { bytes } else { shape.size(run) };
            let (from, refresh) = Pattern::op(device, first, filling, Layout::Scalars(shape.clone(), run));
            let rest = (first..bytes)
                .step_by((run * stride).max(1) as usize)
                .map(|at| copy(&from, header, at, (run * stride).min(bytes - at)));
            return [refresh, copy(&from, 0, 0, first)].into_iter().chain(rest).collect();
        }
    };
    contents.resize(bytes as usize, 0);
    let from = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(&resource.path),
        contents: &contents,
        usage: wgpu::BufferUsages::COPY_SRC,
    });
    vec![copy(&from, 0, 0, bytes)]
}

pub(super) fn place(texture: &wgpu::Texture, mip: u32, layer: u32) -> wgpu::TexelCopyTextureInfoBase<wgpu::Texture> {
    wgpu::TexelCopyTextureInfoBase {
        texture: texture.clone(),
        mip_level: mip,
        origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
        aspect: wgpu::TextureAspect::All,
    }
}

/// The slices of a mip of a 3D texture, or else the layers given.
pub(super) fn slices(desc: &TextureDesc, mip: u32, layers: Range<u32>) -> Range<u32> {
    if desc.is_volume() { 0..desc.mip_size(mip).depth_or_array_layers } else { layers }
}

/// A pass that has one mip of one layer or slice as its only target.
fn render_into(memory: &Memory, mip: u32, layer: u32, filling: &Filling, label: &str, draws: Vec<Draw>) -> Op {
    let desc = memory.texture().1;
    let target = Attachment {
        view: memory.plain_view(mip, layer),
        slice: desc.is_volume().then_some(layer),
        resolve: None,
        load: Load::Fill(filling.clone()),
    };
    let (colors, depth) =
        if desc.format.has_depth_aspect() { (Vec::new(), Some(target)) } else { (vec![target], None) };
    Op::Render(Render { label: label.to_owned(), colors, depth, draws })
}

/// Fills the mips and layers that `wanted` picks. The web has no `clear_texture`.
pub(super) fn fill_texture(
    device: &wgpu::Device,
    memory: &Memory,
    filling: &Filling,
    wanted: impl Fn(u32, u32) -> bool,
) -> Vec<Op> {
    let (texture, desc) = memory.texture();
    let parts = (0..desc.mips)
        .flat_map(|mip| (0..desc.layers()).map(move |layer| (mip, layer)))
        .filter(|(mip, layer)| wanted(*mip, *layer));
    if desc.dimension == wgpu::TextureDimension::D2 && desc.is_drawable() {
        return parts.map(|(mip, layer)| render_into(memory, mip, layer, filling, "clear", Vec::new())).collect();
    }
    let row_bytes = (desc.size.width * desc.texel_bytes()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let (from, refresh) =
        Pattern::op(device, u64::from(row_bytes) * u64::from(desc.size.height), filling, Layout::Texels(desc.format));
    let paints = parts
        .flat_map(|(mip, layer)| slices(&desc, mip, layer..layer + 1).map(move |slice| (mip, slice)))
        .map(|(mip, slice)| {
            let size = wgpu::Extent3d { depth_or_array_layers: 1, ..desc.mip_size(mip) };
            Op::Paint { from: from.clone(), row_bytes, to: place(texture, mip, slice), size }
        });
    [refresh].into_iter().chain(paints).collect()
}

/// Some mips and layers of a texture.
#[derive(Clone)]
pub(super) struct Part<'a> {
    pub memory: &'a Memory,
    pub mips: Range<u32>,
    pub layers: Range<u32>,
}

impl<'a> Part<'a> {
    pub fn whole(memory: &'a Memory) -> Self {
        let desc = memory.texture().1;
        Self { memory, mips: 0..desc.mips, layers: 0..desc.layers() }
    }
}

/// Copies between parts of one shape.
pub(super) fn copy_texture(from: &Part<'_>, to: &Part<'_>) -> Vec<Op> {
    let ((source, desc), (target, _)) = (from.memory.texture(), to.memory.texture());
    let copy = |(from_mip, to_mip)| {
        let size = wgpu::Extent3d {
            depth_or_array_layers: slices(&desc, from_mip, from.layers.clone()).len() as u32,
            ..desc.mip_size(from_mip)
        };
        Op::CopyTexture {
            from: place(source, from_mip, from.layers.start),
            to: place(target, to_mip, to.layers.start),
            size,
        }
    };
    from.mips.clone().zip(to.mips.clone()).map(copy).collect()
}

/// Copies all of a resource of the description `desc`.
pub(super) fn duplicate(desc: Desc, from: &Memory, to: &Memory) -> Vec<Op> {
    match desc {
        Desc::Buffer { size, .. } => vec![Op::CopyBuffer {
            from: from.buffer().clone(),
            from_offset: 0,
            to: to.buffer().clone(),
            to_offset: 0,
            size,
        }],
        _ => copy_texture(&Part::whole(from), &Part::whole(to)),
    }
}

/// The draw that shows a view, or one slice of it, over a whole target.
pub(super) fn blit_draw(
    device: &wgpu::Device,
    pipeline: &Pipeline,
    source: &wgpu::TextureView,
    slice: u32,
) -> Option<Draw> {
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(source) }];
    let bindings =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("copy"), layout: &pipeline.layout, entries });
    Some(Draw { pipeline: pipeline.render.clone()?, bindings, indices: None, amount: Amount::Fixed([3, 1, slice]) })
}

/// Draws each mip and layer of `to` from the one of `from` that is nearest to it.
pub(super) fn blit(device: &wgpu::Device, pipeline: &Pipeline, from: &Part<'_>, to: &Part<'_>, label: &str) -> Vec<Op> {
    let mut ops = Vec::new();
    for (step, mip) in (0..).zip(to.mips.clone()) {
        let from_mip = (from.mips.start + step).min(from.mips.end - 1);
        let (sources, targets) = (
            slices(&from.memory.texture().1, from_mip, from.layers.clone()),
            slices(&to.memory.texture().1, mip, to.layers.clone()),
        );
        for (step, layer) in targets.clone().enumerate() {
            let source = sources.start + ((2 * step + 1) * sources.len() / (2 * targets.len())) as u32;
            let draw = blit_draw(device, pipeline, &from.memory.plain_view(from_mip, source), source);
            ops.push(render_into(to.memory, mip, layer, &Filling::default(), label, draw.into_iter().collect()));
        }
    }
    ops
}
