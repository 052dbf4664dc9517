//! Descriptions of GPU memory. Two resources can share memory if theirs are equal.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Desc {
    Buffer { size: u64, usage: wgpu::BufferUsages },
    Texture(TextureDesc),
    Sampler(SamplerDesc),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureDesc {
    pub format: wgpu::TextureFormat,
    pub dimension: wgpu::TextureDimension,
    pub size: wgpu::Extent3d,
    pub mips: u32,
    pub samples: u32,
    pub usage: wgpu::TextureUsages,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SamplerDesc {
    pub filter: wgpu::FilterMode,
    pub mip_filter: wgpu::FilterMode,
    pub address: wgpu::AddressMode,
    pub compare: Option<wgpu::CompareFunction>,
    pub anisotropy: u16,
}

impl SamplerDesc {
    pub fn filters(&self) -> bool {
        self.filter == wgpu::FilterMode::Linear || self.mip_filter == wgpu::FilterMode::Linear
    }
}

impl TextureDesc {
    pub fn is_volume(&self) -> bool {
        self.dimension == wgpu::TextureDimension::D3
    }

    /// Array layers. The slices of a 3D texture are not such.
    pub fn layers(&self) -> u32 {
        if self.is_volume() { 1 } else { self.size.depth_or_array_layers }
    }

    pub fn mip_size(&self, mip: u32) -> wgpu::Extent3d {
        self.size.mip_level_size(mip, self.dimension)
    }

    pub fn texel_bytes(&self) -> u32 {
        self.format.block_copy_size(None).unwrap_or(4)
    }

    pub fn is_drawable(&self) -> bool {
        self.usage.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
    }
}

impl Desc {
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Buffer { size, .. } => *size,
            Self::Texture(texture) => {
                let texels = |size: wgpu::Extent3d| {
                    u64::from(size.width) * u64::from(size.height) * u64::from(size.depth_or_array_layers)
                };
                let all: u64 = (0..texture.mips).map(|mip| texels(texture.mip_size(mip))).sum();
                all * u64::from(texture.texel_bytes() * texture.samples)
            }
            Self::Sampler(_) => 0,
        }
    }
}

impl fmt::Display for Desc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Texture(texture) = self else {
            return f.write_str(if let Self::Buffer { .. } = self { "buffer" } else { "sampler" });
        };
        write!(f, "{:?} {}x{}", texture.format, texture.size.width, texture.size.height)?;
        let depth = if texture.is_volume() { "deep" } else { "layers" };
        let extras =
            [(texture.size.depth_or_array_layers, depth), (texture.mips, "mips"), (texture.samples, "samples")];
        extras.iter().filter(|(count, _)| *count > 1).try_for_each(|(count, what)| write!(f, ", {count} {what}"))
    }
}

/// Prints a number of bytes for people.
pub(crate) struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| self.0 >> shift > 0) {
            Some((shift, unit)) => f.pad(&format!("{:.1} {unit}", self.0 as f64 / f64::from(1 << shift))),
            None => f.pad(&format!("{} B", self.0)),
        }
    }
}
