//! Copies to the host that never make a frame wait.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::gpu::is_lost;
use super::ops::texel_place;

/// For each pass. A host that takes none loses the oldest, not its memory.
const MAX_UNTAKEN: usize = 256;
const MAX_UNTAKEN_BYTES: usize = 256 << 20;

/// What a `Readback` pass saw.
#[derive(Clone, Debug)]
pub struct Readback {
    /// The frame in which the pass ran.
    pub frame: u64,
    /// A buffer as WGSL lays it out, or the texels of a texture row after row, with no padding.
    pub bytes: Vec<u8>,
}

impl Readback {
    /// The bytes as values of one type.
    pub fn values<T: bytemuck::Pod>(&self) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.bytes)
    }
}

pub(super) enum Source {
    Buffer(wgpu::Buffer, Range<u64>),
    Texture(wgpu::TexelCopyTextureInfoBase<wgpu::Texture>, wgpu::Extent3d),
}

/// One copy on its way.
pub(super) struct Transit {
    pub buffer: wgpu::Buffer,
    /// The bytes of a row, without and with its padding.
    row: (usize, usize),
    /// Set by wgpu's callback, which holds the other reference until it is called or dropped.
    mapped: Arc<OnceLock<bool>>,
}

impl Source {
    fn row(&self) -> (usize, usize) {
        match self {
            Self::Buffer(_, bytes) => ((bytes.end - bytes.start) as usize, (bytes.end - bytes.start) as usize),
            Self::Texture(place, size) => {
                let bytes = size.width * place.texture.format().block_copy_size(None).unwrap_or(4);
                (bytes as usize, bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT) as usize)
            }
        }
    }

    pub fn size(&self) -> u64 {
        let rows = if let Self::Texture(_, size) = self {
            u64::from(size.height) * u64::from(size.depth_or_array_layers)
        } else {
            1
        };
        self.row().1 as u64 * rows
    }

    /// Records the copy, into `spare` if there is one.
    pub fn send(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        spare: Option<wgpu::Buffer>,
    ) -> Transit {
        let transit = Transit::start(device, encoder, spare, self.size(), self.row());
        let buffer = &transit.buffer;
        match self {
            Self::Buffer(from, bytes) => encoder.copy_buffer_to_buffer(from, bytes.start, buffer, 0, self.size()),
            Self::Texture(place, size) => {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(self.row().1 as u32),
                    rows_per_image: Some(size.height),
                };
                encoder.copy_texture_to_buffer(texel_place(place), wgpu::TexelCopyBufferInfo { buffer, layout }, *size);
            }
        }
        transit
    }
}

impl Transit {
    /// The buffer is mapped once `encoder` has been submitted and finished.
    fn start(
        device: &wgpu::Device,
        encoder: &wgpu::CommandEncoder,
        spare: Option<wgpu::Buffer>,
        size: u64,
        row: (usize, usize),
    ) -> Self {
        let (is_new, usage) = (spare.is_none(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let descriptor = wgpu::BufferDescriptor { label: Some("readback"), size, usage, mapped_at_creation: false };
        let buffer = spare.unwrap_or_else(|| device.create_buffer(&descriptor));
        let mapped = Arc::new(OnceLock::new());
        // To map a buffer that a lost device made is an error, which would panic in the host's `submit`.
        if !(is_new && is_lost(device)) {
            let report = mapped.clone();
            encoder
                .map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = report.set(result.is_ok()));
        }
        Self { buffer, row, mapped }
    }

    /// One that carries nothing, and arrives only if the GPU finishes all that is in `encoder`.
    pub fn receipt(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, spare: Option<wgpu::Buffer>) -> Self {
        const BYTES: usize = wgpu::COPY_BUFFER_ALIGNMENT as usize;
        let receipt = Self::start(device, encoder, spare, BYTES as u64, (BYTES, BYTES));
        encoder.clear_buffer(&receipt.buffer, 0, None);
        receipt
    }

    pub fn has_arrived(&self) -> bool {
        self.mapped.get() == Some(&true)
    }

    /// Whether it has arrived or never will, as when its encoder was dropped.
    pub fn is_over(&self) -> bool {
        self.mapped.get().is_some() || Arc::strong_count(&self.mapped) == 1
    }

    /// The bytes, if it has arrived.
    pub fn take(&self) -> Option<Vec<u8>> {
        self.has_arrived().then_some(())?;
        let padded = self.buffer.get_mapped_range(..).ok()?;
        let bytes = padded.chunks(self.row.1).map(|row| &row[..self.row.0]).collect::<Vec<_>>().concat();
        drop(padded);
        self.buffer.unmap();
        Some(bytes)
    }
}

#[derive(Default)]
pub(super) struct Readbacks {
    on_the_way: VecDeque<(Arc<str>, u64, Transit)>,
    spare: FxHashMap<u64, Vec<wgpu::Buffer>>,
    arrived: FxHashMap<Arc<str>, VecDeque<Readback>>,
}

impl Readbacks {
    pub fn request(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        path: &Arc<str>,
        frame: u64,
        source: &Source,
    ) {
        let spare = self.spare.get_mut(&source.size()).and_then(Vec::pop);
        self.on_the_way.push_back((path.clone(), frame, source.send(device, encoder, spare)));
    }

    pub fn collect(&mut self) {
        while let Some((path, frame, transit)) = self.on_the_way.pop_front_if(|(.., transit)| transit.is_over()) {
            let Some(bytes) = transit.take() else { continue };
            let arrived = self.arrived.entry(path).or_default();
            let room = MAX_UNTAKEN.min(MAX_UNTAKEN_BYTES / bytes.len()).max(1);
            arrived.drain(..(arrived.len() + 1).saturating_sub(room));
            arrived.push_back(Readback { frame, bytes });
            self.spare.entry(transit.buffer.size()).or_default().push(transit.buffer);
        }
    }

    pub fn take(&mut self, path: &str) -> Vec<Readback> {
        self.collect();
        self.arrived.get_mut(path).map_or(Vec::new(), |arrived| arrived.drain(..).collect())
    }

    /// Frees what a new plan may have no use for.
    pub fn trim(&mut self, exists: impl Fn(&str) -> bool) {
        self.spare.clear();
        self.arrived.retain(|path, _| exists(path));
    }
}
