//! Brings a resource to the host as the last frame left it.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureSampleType, TextureUsages};

use super::data::{Data, Numbers};
use super::engine::Backend;
use super::memory::Memory;
use super::ops::Recorder;
use super::readback::{Source, Transit};
use super::transfer::{self, Part};
use super::variant::Recording;
use crate::lang::expr::Env;
use crate::schedule::blit::{Blit, channel_type};
use crate::schedule::desc::{Desc, TextureDesc};
use crate::schedule::recipe::PipelineKey;
use crate::shader::Shape;
use crate::source::{Diagnostic, Diagnostics};

/// A texture comes in bands of at most this size, since a buffer may be smaller than a texture.
const BAND_BYTES: u32 = 64 << 20;

/// A resource on its way to the host.
pub struct Download {
    transits: Vec<Transit>,
    layout: Layout,
}

enum Layout {
    Buffer(Arc<Shape>, u64),
    /// The texels that arrive are of this format, of which the shape may keep fewer channels.
    Texture(TextureFormat, Vec<usize>),
}

/// A resource's path, and the `.mip(n)` and `.layer(n)` that follow it.
pub(super) fn split_parts(mut name: &str) -> (&str, Option<u32>, Option<u32>) {
    let (mut mip, mut layer) = (None, None);
    while let Some((rest, (part, number))) = name
        .strip_suffix(')')
        .and_then(|name| name.rsplit_once('.'))
        .and_then(|(rest, call)| Some((rest, call.split_once('(')?)))
    {
        match (part, number.trim().parse().ok()) {
            ("mip", number @ Some(_)) => mip = number,
            ("layer", number @ Some(_)) => layer = number,
            _ => break,
        }
        name = rest;
    }
    (name, mip, layer)
}

impl Recording {
    /// The instance at `path`, and the memory that holds it after the frame.
    pub fn result(&self, path: &str) -> Option<(usize, &Arc<Memory>)> {
        let instance = self.schedule.instances.iter().position(|instance| *instance.path == *path)?;
        let storage = self.plan.allocation.last[instance]
            .filter(|storage| self.plan.allocation.storages[*storage].span.1 > self.schedule.passes.len())?;
        Some((instance, &self.program.memories[storage]))
    }
}

impl Download {
    pub(super) fn start(backend: &Backend, recording: &Recording, name: &str) -> Result<Self, Diagnostics> {
        let (path, mip, layer) = split_parts(name);
        let graph = &recording.schedule.graph;
        let resource = &graph.resources[graph.find_resource(path)?];
        let error = |fault: &str| Diagnostic::at(&resource.span, format!("`{name}` {fault}"));
        let gone =
            || error("did not outlast the last frame").help("`keep` it, with the index of each `Repeat` that it is in");
        let (instance, memory) = recording.result(path).ok_or_else(gone)?;
        let device = &backend.pipelines.device;
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("download") });
        let download = match (memory.desc, resource.buffer(), recording.schedule.bound.sizes[instance]) {
            (_, Some(buffer), Some(size)) if path == name => {
                let transit =
                    Source::Buffer(memory.buffer().clone(), 0..size.desc.bytes()).send(device, &mut encoder, None);
                Self { transits: vec![transit], layout: Layout::Buffer(buffer.shape.clone(), size.elements) }
            }
            (Desc::Texture(desc), ..) if mip.unwrap_or(0) < desc.mips && layer.unwrap_or(0) < desc.layers() => {
                let mip = mip.unwrap_or(0);
                Self::texture(
                    backend,
                    &mut encoder,
                    &Part {
                        memory,
                        mips: mip..mip + 1,
                        layers: layer.map_or(0..desc.layers(), |layer| layer..layer + 1),
                    },
                )?
            }
            (desc, ..) => return Err(error(&format!("cannot be read from a {desc}")).into()),
        };
        backend.queue.submit([encoder.finish()]);
        Ok(download)
    }

    /// Formats that the host does not decode are first drawn into one of 32 bits a channel.
    fn texture(backend: &Backend, encoder: &mut wgpu::CommandEncoder, part: &Part<'_>) -> Result<Self, Diagnostics> {
        use TextureFormat::{Rgba16Float, Rgba32Float, Rgba32Sint, Rgba32Uint};
        let (device, desc) = (&backend.pipelines.device, part.memory.texture().1);
        let Source::Texture(mut place, size) = part.source() else { unreachable!("a part is of a texture") };
        let plain = crate::schedule::texel::is_plain(desc.format)
            && desc.texel_bytes() == 4 * u32::from(desc.format.components());
        let format = match channel_type(desc.format).1 {
            _ if desc.samples == 1 && (plain || desc.format == Rgba16Float) => desc.format,
            TextureSampleType::Uint => Rgba32Uint,
            TextureSampleType::Sint => Rgba32Sint,
            _ => Rgba32Float,
        };
        if format != desc.format || desc.samples > 1 {
            let dimension = if desc.is_volume() { desc.dimension } else { wgpu::TextureDimension::D2 };
            let wide = TextureDesc {
                format,
                dimension,
                size,
                mips: 1,
                samples: 1,
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            };
            let wide = Memory::new(device, Desc::Texture(wide), "download");
            let blit = Blit {
                from: desc.format,
                dimension: desc.dimension,
                from_samples: desc.samples,
                to: format,
                to_samples: 1,
                display: false,
            };
            let ops = transfer::blit(
                device,
                &backend.pipelines.get(&PipelineKey::plain(&blit.recipe()))?,
                part,
                &Part::whole(&wide),
                "download",
            );
            Recorder::plain(device, &backend.queue, encoder, &Env::default()).record_all(&ops);
            place = transfer::place(wide.texture().0, 0, 0);
        }
        let rows = BAND_BYTES / (size.width * 16).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bands = (0..size.depth_or_array_layers)
            .flat_map(|slice| (0..size.height).step_by(rows as usize).map(move |y| (slice, y)));
        let transits = bands.map(|(slice, y)| {
            let origin = wgpu::Origin3d { x: 0, y, z: place.origin.z + slice };
            let band = wgpu::Extent3d { height: rows.min(size.height - y), depth_or_array_layers: 1, ..size };
            Source::Texture(wgpu::TexelCopyTextureInfoBase { origin, ..place.clone() }, band)
                .send(device, encoder, None)
        });
        let depth = (desc.is_volume() || size.depth_or_array_layers > 1).then_some(size.depth_or_array_layers);
        let shape = depth
            .into_iter()
            .chain([size.height, size.width, desc.format.components().into()])
            .map(|side| side as usize)
            .collect();
        Ok(Self { transits: transits.collect(), layout: Layout::Texture(format, shape) })
    }

    /// Whether [`Self::finish`] has its answer. Natively that changes only when the device is polled or submitted to.
    pub fn is_ready(&self) -> bool {
        self.transits.iter().all(Transit::is_over)
    }

    /// The contents, once it [is ready](Self::is_ready).
    pub fn finish(self) -> Result<Data, Diagnostic> {
        let parts: Option<Vec<_>> = self.transits.iter().map(Transit::take).collect();
        let bytes =
            parts.ok_or_else(|| Diagnostic::new("the download has not arrived, or the device was lost"))?.concat();
        let (format, shape) = match self.layout {
            Layout::Buffer(shape, elements) => return Ok(Data::of_buffer(&shape, elements, &bytes)),
            Layout::Texture(format, shape) => (format, shape),
        };
        if format == TextureFormat::Rgba16Float {
            use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
            let halves: Vec<u16> = bytemuck::pod_collect_to_vec(&bytes);
            return Ok(Data { shape, numbers: Numbers::F32(halves.reinterpret_cast::<half::f16>().to_f32_vec()) });
        }
        let (words, kept): (Vec<u32>, _) = (bytemuck::pod_collect_to_vec(&bytes), shape[shape.len() - 1]);
        let words: Vec<u32> =
            words.chunks(format.components().into()).flat_map(|texel| &texel[..kept]).copied().collect();
        let numbers = match channel_type(format).1 {
            TextureSampleType::Uint => Numbers::U32(words),
            TextureSampleType::Sint => Numbers::I32(bytemuck::cast_vec(words)),
            _ => Numbers::F32(bytemuck::cast_vec(words)),
        };
        Ok(Data { shape, numbers })
    }
}
