//! The attachments of a render pass: targets, depth and resolves.

use super::{Context, Linker};
use crate::lang::formula::Formula;
use crate::lang::gpu_names::{Blend, CompareFunction};
use crate::lang::{Located, Text};
use crate::schedule::blit::channel_type;
use crate::schedule::graph::{Access, Body, Role, Version};
use crate::schedule::recipe::{FULLSCREEN_ENTRY, Raster};
use crate::shader::Entry;
use crate::source::Diagnostic;
use naga::ScalarKind;
use wgpu::{TextureFormatFeatureFlags as Flags, TextureUsages};

/// The fields that `Fullscreen` and `Draw` both have.
pub(super) struct Targets<'a> {
    pub colors: &'a [Formula],
    pub blends: &'a [Located<Blend>],
    pub resolves: &'a [Formula],
    pub depth: Option<&'a Formula>,
    pub depth_test: CompareFunction,
    pub depth_write: bool,
}

impl Linker<'_> {
    pub(super) fn targets(
        &mut self,
        targets: &Targets<'_>,
        pass: &Text,
        fragment: Option<&Entry>,
        every_pixel: bool,
        discard: bool,
        context: &Context,
    ) -> Option<(Vec<Access>, Raster)> {
        let count = targets.colors.len();
        if count == 0 && targets.depth.is_none() {
            return self.fail(Diagnostic::at(&pass.span, "this pass needs a `target` or a `depth`"));
        }
        if (targets.blends.len() > 1 && targets.blends.len() != count) || targets.resolves.len() > count {
            return self.fail(Diagnostic::at(
                &pass.span,
                "`blend` is one for all targets or one for each, and `resolve` at most one for each",
            ));
        }
        let colors = targets.colors.iter().map(|formula| (formula, Role::Target));
        let resolves = targets.resolves.iter().enumerate().map(|(target, formula)| (formula, Role::Resolve(target)));
        let all = colors.chain(targets.depth.map(|formula| (formula, Role::Depth))).chain(resolves);
        let attached: Vec<_> = all.map(|(formula, role)| self.attachment(formula, role, context)).collect();
        let mut accesses: Vec<Access> = attached.into_iter().collect::<Option<_>>()?;

        let samples = self.resource(&accesses[0].view).texture()?.samples;
        let vertex = FULLSCREEN_ENTRY.to_owned();
        let mut raster = Raster {
            vertex,
            fragment: fragment.map(|entry| entry.name.clone()),
            targets: Vec::new(),
            depth: None,
            primitive: Default::default(),
            samples,
        };
        for (index, access) in accesses.iter_mut().enumerate() {
            let resource = &self.graph.resources[access.view.resource];
            let texture = resource.texture()?;
            let format = texture.format;
            let flags = format.guaranteed_format_features(self.graph.abilities.features).flags;
            let promised = discard && access.view.version == Version::Next;
            let fault = match access.role {
                Role::Resolve(target) => {
                    *access = access.clone().writing(true);
                    let fits = samples > 1
                        && texture.samples == 1
                        && raster.targets[target].as_ref().is_some_and(|target| target.format == format);
                    (!fits || !flags.contains(Flags::MULTISAMPLE_RESOLVE)).then(|| {
                        "cannot be resolved into: that takes a target with `samples`, of the same blendable format"
                            .to_owned()
                    })
                }
                _ if texture.samples != samples => {
                    Some(format!("has {} samples, and the first target has {samples}", texture.samples))
                }
                Role::Depth => {
                    *access = if targets.depth_write {
                        access.clone().writing(promised).reading()
                    } else {
                        access.clone().reading()
                    };
                    let (depth_write_enabled, depth_compare) =
                        (Some(targets.depth_write), Some(targets.depth_test.into()));
                    raster.depth = Some(wgpu::DepthStencilState {
                        format,
                        depth_write_enabled,
                        depth_compare,
                        stencil: Default::default(),
                        bias: Default::default(),
                    });
                    None
                }
                _ => {
                    let blend = targets.blends.get(index).or(targets.blends.first()).and_then(|blend| blend.state());
                    *access = Access {
                        reads: blend.is_some(),
                        ..access.clone().writing(blend.is_none() && (every_pixel || promised))
                    };
                    raster.targets.push(Some(wgpu::ColorTargetState {
                        format,
                        blend,
                        write_mask: wgpu::ColorWrites::ALL,
                    }));
                    if let Some(error) = fragment.and_then(|fragment| check_output(fragment, index, format)) {
                        self.errors
                            .push(error.and(&access.span, "the target").and(&resource.span, format!("{format:?}")));
                    }
                    (blend.is_some() && !flags.contains(Flags::BLENDABLE))
                        .then(|| format!("is {format:?}, which cannot be blended"))
                }
            };
            self.errors.extend(fault.map(|fault| {
                Diagnostic::at(&access.span, format!("`{}` {fault}", resource.path))
                    .and(&resource.span, "declared here")
            }));
        }
        Some((accesses, raster))
    }

    fn attachment(&mut self, formula: &Formula, role: Role, context: &Context) -> Option<Access> {
        let view = self.view(formula, context)?;
        let drawable = self
            .resource(&view)
            .texture()
            .is_some_and(|texture| self.allowed_usages(texture.format).contains(TextureUsages::RENDER_ATTACHMENT));
        let fault = match &mut self.graph.resources[view.resource].body {
            Body::Unknown => return None,
            Body::Texture(texture) if !drawable => format!("is {:?}, which cannot be drawn to", texture.format),
            Body::Texture(texture) if texture.format.has_depth_aspect() == (role == Role::Depth) => {
                texture.usage |= TextureUsages::RENDER_ATTACHMENT;
                return Some(Access::new(view, role, &formula.span));
            }
            Body::Texture(_) if role == Role::Depth => "has no depth format".to_owned(),
            Body::Texture(_) => "has a depth format, so it goes in `depth`".to_owned(),
            _ => "is not a texture".to_owned(),
        };
        let resource = self.resource(&view);
        self.fail(
            Diagnostic::at(&formula.span, format!("`{}` {fault}", resource.path)).and(&resource.span, "declared here"),
        )
    }
}

fn check_output(fragment: &Entry, location: usize, format: wgpu::TextureFormat) -> Option<Diagnostic> {
    let (channel, channels) = (channel_type(format).0, format.components());
    let kind = match channel {
        "u32" => ScalarKind::Uint,
        "i32" => ScalarKind::Sint,
        _ => ScalarKind::Float,
    };
    let fits =
        fragment.outputs.iter().any(|output| (output.0 as usize, output.1) == (location, kind) && output.2 >= channels);
    (!fits).then(|| {
        Diagnostic::at(
            &fragment.span,
            format!("`{}` must return at least {channels} of {channel} at `@location({location})`", fragment.name),
        )
    })
}
