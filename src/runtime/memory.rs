//! Buffers, textures and samplers, and the pool that transient resources take theirs from.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use crate::schedule::desc::{Desc, TextureDesc};

/// A number that was never given out before, and is not zero.
pub(super) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

pub(super) struct Memory {
    pub id: u64,
    pub desc: Desc,
    handle: Handle,
    views: Mutex<FxHashMap<ViewKey, wgpu::TextureView>>,
}

enum Handle {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture),
    Sampler(wgpu::Sampler),
}

type ViewKey = (wgpu::TextureViewDimension, Range<u32>, Range<u32>);

/// Linking has checked every use against its resource's kind.
const LINKED: &str = "a resource is used as what it is";

impl Memory {
    pub fn new(device: &wgpu::Device, desc: Desc, label: &str) -> Arc<Self> {
        let label = Some(label);
        let handle = match desc {
            Desc::Buffer { size, usage } => Handle::Buffer(device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size,
                usage,
                mapped_at_creation: false,
            })),
            Desc::Texture(TextureDesc { format, dimension, size, mips, samples, usage }) => {
                Handle::Texture(device.create_texture(&wgpu::TextureDescriptor {
                    label,
                    size,
                    mip_level_count: mips,
                    sample_count: samples,
                    dimension,
                    format,
                    usage,
                    view_formats: &[],
                }))
            }
            Desc::Sampler(sampler) => Handle::Sampler(device.create_sampler(&wgpu::SamplerDescriptor {
                label,
                address_mode_u: sampler.address,
                address_mode_v: sampler.address,
                address_mode_w: sampler.address,
                mag_filter: sampler.filter,
                min_filter: sampler.filter,
                mipmap_filter: if sampler.mip_filter == wgpu::FilterMode::Linear {
                    wgpu::MipmapFilterMode::Linear
                } else {
                    wgpu::MipmapFilterMode::Nearest
                },
                compare: sampler.compare,
                anisotropy_clamp: sampler.anisotropy,
                ..Default::default()
            })),
        };
        Arc::new(Self { id: fresh_id(), desc, handle, views: Mutex::default() })
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        if let Handle::Buffer(buffer) = &self.handle { buffer } else { unreachable!("{LINKED}") }
    }

    pub fn sampler(&self) -> &wgpu::Sampler {
        if let Handle::Sampler(sampler) = &self.handle { sampler } else { unreachable!("{LINKED}") }
    }

    pub fn texture(&self) -> (&wgpu::Texture, TextureDesc) {
        if let (Handle::Texture(texture), Desc::Texture(desc)) = (&self.handle, self.desc) {
            (texture, desc)
        } else {
            unreachable!("{LINKED}")
        }
    }

    pub fn view(
        &self,
        dimension: wgpu::TextureViewDimension,
        mips: Range<u32>,
        layers: Range<u32>,
    ) -> wgpu::TextureView {
        let (texture, desc) = self.texture();
        let layers = if desc.is_volume() { 0..1 } else { layers };
        let descriptor = wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            base_mip_level: mips.start,
            mip_level_count: Some(mips.len() as u32),
            base_array_layer: layers.start,
            array_layer_count: Some(layers.len() as u32),
            ..Default::default()
        };
        self.views
            .lock()
            .unwrap()
            .entry((dimension, mips, layers))
            .or_insert_with(|| texture.create_view(&descriptor))
            .clone()
    }

    /// One mip of one layer, or of all of a 3D texture.
    pub fn plain_view(&self, mip: u32, layer: u32) -> wgpu::TextureView {
        self.view(crate::schedule::blit::plain_view(self.texture().1.dimension), mip..mip + 1, layer..layer + 1)
    }
}

/// Lets plans use the same memory, since only one runs at a time. It owns none: memory goes with its last program.
#[derive(Clone, Default)]
pub(super) struct Pool(FxHashMap<(Desc, usize), Weak<Memory>>);

impl Pool {
    /// Memory for each slot of a plan. `label` names a slot.
    pub fn take<'a>(
        &mut self,
        device: &wgpu::Device,
        slots: &[Desc],
        label: impl Fn(usize) -> &'a str,
    ) -> Vec<Arc<Memory>> {
        self.0.retain(|_, memory| memory.strong_count() > 0);
        let mut counts = FxHashMap::<Desc, usize>::default();
        let mut take = |slot: usize, desc: Desc| {
            let number = *counts.entry(desc).and_modify(|count| *count += 1).or_default();
            let known = self.0.entry((desc, number)).or_default();
            let memory = known.upgrade().unwrap_or_else(|| Memory::new(device, desc, label(slot)));
            *known = Arc::downgrade(&memory);
            memory
        };
        slots.iter().enumerate().map(|(slot, desc)| take(slot, *desc)).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.0.values().filter_map(Weak::upgrade).map(|memory| memory.desc.bytes()).sum()
    }
}
