//! Checks a WGSL variable against its resource, which learns its type and usage from it.

use super::Linker;
use super::shading::Found;
use crate::lang::expr::Expr;
use crate::schedule::graph::Texture;
use crate::schedule::graph::{Body, Role, View};
use crate::shader::{Class, Shape, Variable};
use crate::source::{Diagnostic, Span};
use naga::ScalarKind;
use std::sync::Arc;
use wgpu::{
    BindingType, BufferBindingType, BufferUsages, SamplerBindingType, TextureDimension, TextureSampleType,
    TextureUsages,
};

impl Linker<'_> {
    /// Checks a variable against its resource, and lets the resource learn its type and usage from it.
    pub(super) fn binding(
        &mut self,
        variable: &Variable,
        view: &View,
        span: &Span,
        all: &[Option<Found>],
    ) -> Option<(Role, BindingType)> {
        let filters = |name: &String| {
            let bound = all.iter().flatten().find(|found| found.0.name == *name).and_then(|found| found.2.as_ref());
            bound.is_some_and(|(view, _)| matches!(self.resource(view).body, Body::Sampler(sampler) if sampler.filters() && sampler.compare.is_none()))
        };
        let filterable = variable.samplers.iter().any(filters);
        let features = self.graph.abilities.features;
        let resource = &mut self.graph.resources[view.resource];
        let fitted = match (&variable.class, &mut resource.body) {
            (_, Body::Unknown) => return None,
            _ if !view.selectors.is_empty() => {
                Err("is bound whole: only `indirect`, `Copy` and `Readback` take a part of a buffer".to_owned())
            }
            (Class::Uniform(shape), Body::Buffer(buffer)) => {
                buffer.usage |= BufferUsages::UNIFORM;
                Ok((Role::Uniform { size: shape.size(0) }, buffer_binding(BufferBindingType::Uniform, shape)))
            }
            (Class::Storage { shape, writable }, Body::Buffer(_)) => {
                Ok((Role::Storage, buffer_binding(BufferBindingType::Storage { read_only: !writable }, shape)))
            }
            (&Class::Texture { dimension, kind, multisampled }, Body::Texture(texture)) => {
                fit_dimension(texture, dimension, view).and_then(|()| {
                    let sample_type = sample_type(texture.format, kind, filterable, features)?;
                    if multisampled != (texture.samples > 1) {
                        return Err(format!("has {} samples a texel", texture.samples));
                    }
                    Ok((
                        Role::Sampled(dimension),
                        BindingType::Texture { sample_type, view_dimension: dimension, multisampled },
                    ))
                })
            }
            (&Class::StorageTexture { dimension, format, access }, Body::Texture(texture)) => {
                fit_dimension(texture, dimension, view).and_then(|()| {
                    fit_storage(texture, format, access, features)?;
                    texture.usage |= TextureUsages::STORAGE_BINDING;
                    Ok((
                        Role::StorageTexture(dimension),
                        BindingType::StorageTexture { access, format, view_dimension: dimension },
                    ))
                })
            }
            (&Class::Sampler { comparison }, Body::Sampler(sampler)) => match (comparison, sampler.compare.is_some()) {
                (true, true) => Ok(SamplerBindingType::Comparison),
                (false, false) => {
                    Ok(if sampler.filters() { SamplerBindingType::Filtering } else { SamplerBindingType::NonFiltering })
                }
                (_, compares) => Err(format!("has {} `compare`", if compares { "a" } else { "no" })),
            }
            .map(|ty| (Role::Sampler, BindingType::Sampler(ty))),
            (_, Body::Buffer(_)) => Err("is a buffer".to_owned()),
            (_, Body::Texture(_)) => Err("is a texture".to_owned()),
            (_, Body::Sampler(_)) => Err("is a sampler".to_owned()),
        };
        let fitted = fitted.map_err(|cause| {
            let error = Diagnostic::at(
                &variable.span,
                format!("`{}` does not fit the resource `{}`, which {cause}", variable.name, resource.path),
            );
            let error = error.and(&resource.span, "the resource");
            if Arc::ptr_eq(&span.file, &variable.span.file) { error } else { error.and(span, "bound here") }
        });
        let fitted = self.errors.note(fitted)?;
        if let Class::Uniform(shape) | Class::Storage { shape, .. } = &variable.class {
            self.learn_shape(self.original(view.resource), shape, &variable.span)?;
        }
        Some(fitted)
    }

    /// Several variables may see one buffer, as long as they agree on what `count` counts.
    fn learn_shape(&mut self, resource: usize, shape: &Arc<Shape>, span: &Span) -> Option<()> {
        let resource = &mut self.graph.resources[resource];
        let Body::Buffer(buffer) = &mut resource.body else { return None };
        let array = |shape: &Shape| shape.tail().map(|(offset, _, stride)| (offset, stride));
        if let (Some(first), Some(theirs), Some(ours)) = (&buffer.typed_at, array(&buffer.shape), array(shape))
            && theirs != ours
        {
            let describe = |(offset, stride)| format!("elements of {stride} bytes from byte {offset}");
            let error = Diagnostic::at(
                span,
                format!("shaders disagree on the layout of `{}`: this one has {}", resource.path, describe(ours)),
            );
            let error = error.and(first, describe(theirs)).and(&resource.span, "the resource");
            return self.fail(error);
        }
        buffer.least_size = buffer.least_size.max(least_size(shape));
        let rank = |shape: &Shape| (shape.tail().is_some(), shape.names(), shape.size(1));
        if buffer.typed_at.is_none() || rank(shape) > rank(&buffer.shape) {
            (buffer.shape, buffer.typed_at) = (shape.clone(), Some(span.clone()));
        }
        Some(())
    }
}

fn least_size(shape: &Shape) -> u64 {
    if let Shape::Struct { size, .. } = shape { (*size).into() } else { shape.size(1) }
}

/// With the size in the layout, wgpu checks it once rather than at every dispatch.
pub(super) fn buffer_binding(ty: BufferBindingType, shape: &Shape) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: wgpu::BufferSize::new(least_size(shape)) }
}

fn fit_dimension(texture: &mut Texture, wanted: wgpu::TextureViewDimension, view: &View) -> Result<(), String> {
    let wanted = wanted.compatible_texture_dimension();
    // A size of one number is a row of a 2D texture, which can do more, unless a shader asks for 1D.
    let single = |count: &Expr| count.constant() == Some(1.0.into());
    if wanted == TextureDimension::D1 && texture.size.width == 1 {
        if !(single(&texture.mips)
            && single(&texture.layers)
            && texture.samples == 1
            && crate::schedule::texel::is_plain(texture.format))
        {
            return Err("cannot be 1D with `mips`, `layers`, `samples`, or a packed or depth format".to_owned());
        }
        texture.dimension = wanted;
    }
    match texture.dimension {
        TextureDimension::D3 if view.layer.is_some() => {
            Err("is 3D, and only a target can be one slice of it".to_owned())
        }
        dimension if dimension == wanted => Ok(()),
        dimension => Err(format!("is {}D", dimension as u8 + 1)),
    }
}

fn sample_type(
    format: wgpu::TextureFormat,
    kind: Option<ScalarKind>,
    filterable: bool,
    features: wgpu::Features,
) -> Result<TextureSampleType, String> {
    match (format.sample_type(None, Some(features)), kind) {
        (Some(TextureSampleType::Float { filterable: false } | TextureSampleType::Depth), _) if filterable => {
            Err(format!("is {format:?} and cannot be filtered; use `textureLoad` or `Sampler(filter: Nearest)`"))
        }
        (Some(TextureSampleType::Float { .. } | TextureSampleType::Depth), Some(ScalarKind::Float)) => {
            Ok(TextureSampleType::Float { filterable })
        }
        (Some(fits @ TextureSampleType::Depth), None)
        | (Some(fits @ TextureSampleType::Uint), Some(ScalarKind::Uint))
        | (Some(fits @ TextureSampleType::Sint), Some(ScalarKind::Sint)) => Ok(fits),
        _ => Err(format!("is {format:?} and so holds {}", crate::schedule::blit::channel_type(format).0)),
    }
}

fn fit_storage(
    texture: &Texture,
    format: wgpu::TextureFormat,
    access: wgpu::StorageTextureAccess,
    features: wgpu::Features,
) -> Result<(), String> {
    let abilities = format.guaranteed_format_features(features);
    if texture.format != format {
        Err(format!("is {:?}, not {format:?}", texture.format))
    } else if texture.samples > 1 || !abilities.allowed_usages.contains(TextureUsages::STORAGE_BINDING) {
        Err(format!("is {}{format:?} and cannot be storage", if texture.samples > 1 { "multisampled " } else { "" }))
    } else if access == wgpu::StorageTextureAccess::ReadWrite
        && !abilities.flags.contains(wgpu::TextureFormatFeatureFlags::STORAGE_READ_WRITE)
    {
        Err(format!("is {format:?}, and only R32 formats can be `read_write`; read it and write its `next`"))
    } else {
        Ok(())
    }
}
