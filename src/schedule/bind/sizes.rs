//! The sizes of resources, held against the device's limits.

use super::{Binder, Size};
use crate::schedule::desc::{Bytes, Desc, TextureDesc};
use crate::schedule::expand::Instance;
use crate::schedule::graph::{Body, Buffer, Life, Texture};
use crate::source::Diagnostic;

impl Binder<'_> {
    pub(super) fn size(&mut self, index: usize) -> Result<Size, Diagnostic> {
        if let Some(size) = self.out.sizes[index] {
            return Ok(size);
        }
        let instance = &self.expanded.instances[index];
        let resource = &self.graph.resources[instance.resource];
        let size = match &resource.body {
            Body::Texture(texture) => {
                self.texture(texture, instance).map(|texture| Size { desc: Desc::Texture(texture), elements: 0 })
            }
            Body::Buffer(buffer) => self.buffer(buffer, instance),
            Body::Sampler(sampler) => Ok(Size { desc: Desc::Sampler(*sampler), elements: 0 }),
            Body::Unknown => Err("is a port that nothing is bound to".to_owned()),
        };
        let size = size.map_err(|cause| Diagnostic::at(&resource.span, format!("`{}` {cause}", resource.path)))?;
        self.out.sizes[index] = Some(size);
        Ok(size)
    }

    fn texture(&mut self, texture: &Texture, instance: &Instance) -> Result<TextureDesc, String> {
        let limits = &self.graph.abilities.limits;
        let size = self.guards.value(&texture.size, self.request.env, &instance.indices);
        let layers = self.number(&texture.layers, &instance.indices);
        let limit = match texture.dimension {
            wgpu::TextureDimension::D1 => limits.max_texture_dimension_1d,
            wgpu::TextureDimension::D2 => limits.max_texture_dimension_2d,
            wgpu::TextureDimension::D3 => limits.max_texture_dimension_3d,
        };
        if !size.lanes().iter().all(|side| *side <= limit.into()) {
            return Err(format!("has the size ({size}), past the device's limit of {limit} a side"));
        }
        if !(1.0..=limits.max_texture_array_layers.into()).contains(&layers) {
            return Err(format!("has {layers} layers, past the device's limit of {}", limits.max_texture_array_layers));
        }
        let [width, height, depth] = size.extent();
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: depth * layers as u32 };
        let mips = (self.number(&texture.mips, &instance.indices) as u32).clamp(1, size.max_mips(texture.dimension));
        Ok(TextureDesc {
            format: texture.format,
            dimension: texture.dimension,
            size,
            mips,
            samples: texture.samples,
            usage: texture.usage,
        })
    }

    fn buffer(&mut self, buffer: &Buffer, instance: &Instance) -> Result<Size, String> {
        let count = buffer.count.as_ref().map_or(1.0, |count| self.number(count, &instance.indices));
        let size = buffer.shape.size(count as u64).max(buffer.least_size);
        let limit = self.graph.abilities.limits.max_buffer_size;
        if count.is_nan() {
            return Err("has a count that is not a number".to_owned());
        }
        if size > limit {
            let queue = self.graph.resources[instance.resource].life == Life::Queue;
            let per_frame = if queue { " a frame" } else { "" };
            return Err(format!(
                "is {} with {count} elements{per_frame}, past the device's limit of {}",
                Bytes(size),
                Bytes(limit)
            ));
        }
        Ok(Size { desc: Desc::Buffer { size: size.next_multiple_of(4), usage: buffer.usage }, elements: count as u64 })
    }
}
