//! The declarations of textures and images.

use super::resources::{Parts, zero};
use super::{Context, Linker};
use crate::lang::expr::Expr;
use crate::lang::formula::Formula;
use crate::lang::gpu_names::TextureFormat;
use crate::lang::{Located, Text, Value};
use crate::schedule::graph::{Body, Cause, Init, Life, Texture};
use crate::schedule::picture::Decoding;
use crate::schedule::texel;
use crate::source::Diagnostic;
use std::sync::Arc;
use wgpu::{TextureDimension, TextureUsages};

impl Linker<'_> {
    /// Drawing is how a 2D texture is cleared, so each that can be a target is made as one.
    pub(super) fn plain_texture(&self, format: wgpu::TextureFormat, size: Expr) -> Texture {
        let dimension = if size.width == 3 { TextureDimension::D3 } else { TextureDimension::D2 };
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        if dimension == TextureDimension::D2 {
            usage |= self.allowed_usages(format) & TextureUsages::RENDER_ATTACHMENT;
        }
        Texture { format, dimension, size, mips: 1.0.into(), layers: 1.0.into(), samples: 1, usage }
    }

    pub(super) fn allowed_usages(&self, format: wgpu::TextureFormat) -> TextureUsages {
        format.guaranteed_format_features(self.graph.abilities.features).allowed_usages
    }

    pub(super) fn texture(
        &mut self,
        format: &Located<TextureFormat>,
        [size, mips, layers]: [&Option<Formula>; 3],
        samples: Option<&Located<u32>>,
        context: &Context,
    ) -> Option<Texture> {
        let size = match size {
            Some(formula) => {
                let size = self.size(formula, context);
                self.dimension(size, formula)?
            }
            None => {
                let output = self.resource_in(context.scope, "output")?;
                self.size_of(&output, &format.span)?
            }
        };
        let mut texture = self.plain_texture(format.value.into(), size.clone());
        if let Some(formula) = mips {
            let longest = (0..size.width).map(|axis| size.swizzle(&[axis])).reduce(|a, b| a.with("max", b))?;
            let all = Expr::call("log2", [longest]).floor().with("+", 1.0);
            texture.mips = if matches!(formula.name(), Some("All" | "all" | "true")) {
                all
            } else {
                self.count(formula, context)?.with("min", all)
            };
        }
        if let Some(formula) = layers {
            texture.layers = self.count(formula, context)?;
        }
        let volume = texture.dimension == TextureDimension::D3;
        if volume && (layers.is_some() || texture.format.has_depth_aspect()) {
            return self
                .fail(Diagnostic::at(&format.span, "a 3D texture can have neither `layers` nor a depth format"));
        }
        if let Some(samples) = samples.filter(|samples| samples.value != 1) {
            let flags = texture.format.guaranteed_format_features(self.graph.abilities.features).flags;
            if !flags.sample_count_supported(samples.value) {
                return self.fail(Diagnostic::at(
                    &samples.span,
                    format!("{:?} can have {:?} samples", texture.format, flags.supported_sample_counts()),
                ));
            }
            if volume || mips.is_some() || layers.is_some() {
                return self
                    .fail(Diagnostic::at(&samples.span, "a texture with `samples` is 2D, with no `mips` or `layers`"));
            }
            texture.samples = samples.value;
        }
        Some(texture)
    }

    pub(super) fn texture_init(
        &mut self,
        texture: &Texture,
        formula: Option<&Formula>,
        context: &Context,
    ) -> Option<Init> {
        formula.map_or(Some(zero()), |formula| self.texel(texture, formula, context).map(Init::Numbers))
    }

    /// What to fill a texture with.
    pub(super) fn texel(&mut self, texture: &Texture, formula: &Formula, context: &Context) -> Option<Arc<[Expr]>> {
        let numbers = self.numbers(formula, context)?;
        let cleared_by_drawing =
            texture.dimension == TextureDimension::D2 && texture.usage.contains(TextureUsages::RENDER_ATTACHMENT);
        if numbers.len() > 4 {
            self.fail(Diagnostic::at(&formula.span, "a texel has at most four numbers"))
        } else if !cleared_by_drawing && !texel::is_plain(texture.format) {
            self.fail(Diagnostic::at(
                &formula.span,
                format!("this {:?} texture can only be filled with zero", texture.format),
            ))
        } else {
            Some(numbers)
        }
    }

    pub(super) fn image(
        &mut self,
        file: &Text,
        srgb: bool,
        format: Option<&Located<TextureFormat>>,
        mips: bool,
    ) -> Option<Parts> {
        let is_float = |format: wgpu::TextureFormat| {
            matches!(format.sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }))
        };
        if let Some(format) =
            format.filter(|format| !texel::is_plain(format.value.into()) || !is_float(format.value.into()))
        {
            return self.fail(Diagnostic::at(
                &format.span,
                "an image needs a float or normalised format with 8, 16 or 32 bits a channel",
            ));
        }
        let picture = self.errors.note(
            self.loader.picture(file, Decoding { srgb, format: format.map(|format| format.value.into()), mips }),
        )?;
        let (_, hash) = self.loader.bytes(file).ok()?;
        let texture = Texture {
            mips: (picture.mips.len() as f64).into(),
            ..self.plain_texture(picture.format, Value::new(picture.size.map(f64::from)).into())
        };
        Some((
            Body::Texture(texture),
            Life::Constant,
            Init::Picture(picture),
            vec![Cause::File(file.value.clone(), hash ^ u64::from(srgb))],
        ))
    }
}
