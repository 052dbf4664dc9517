//! `Fullscreen` and `Draw`: targets, depth and what is drawn.

use naga::{ScalarKind, ShaderStage};
use wgpu::{TextureFormatFeatureFlags as Flags, TextureUsages};

use super::shading::Program;
use super::uniforms::Values;
use super::{Context, Linker};
use crate::lang::expr::Expr;
use crate::lang::formula::Formula;
use crate::lang::gpu_names::{Blend, CompareFunction};
use crate::lang::pass::{Draw, Fullscreen, Pass};
use crate::lang::{Located, Text};
use crate::schedule::blit::channel_type;
use crate::schedule::graph::{Access, Action, Body, Role, Version, Work};
use crate::schedule::recipe::{FULLSCREEN_ENTRY, Raster, Stages};
use crate::shader::Entry;
use crate::source::Diagnostic;

/// The fields that both kinds have.
struct Targets<'a> {
    colors: &'a [Formula],
    blends: &'a [Located<Blend>],
    resolves: &'a [Formula],
    depth: Option<&'a Formula>,
    depth_test: CompareFunction,
    depth_write: bool,
}

macro_rules! targets_of {
    ($pass:expr) => {
        Targets {
            colors: &$pass.target.0,
            blends: &$pass.blend.0,
            resolves: &$pass.resolve.0,
            depth: $pass.depth.as_ref(),
            // Depth is reversed, so nearer is greater.
            depth_test: $pass.depth_test.unwrap_or(CompareFunction::GreaterEqual),
            depth_write: $pass.depth_write.unwrap_or(true),
        }
    };
}

impl Linker<'_> {
    pub(super) fn fullscreen(&mut self, pass: &Pass, fullscreen: &Fullscreen, context: &Context) -> Option<Work> {
        let shader = self.shader(&fullscreen.shader);
        let fragment = shader.as_ref().and_then(|shader| {
            self.entry(shader, &fullscreen.shader, ShaderStage::Fragment, fullscreen.entry.as_ref(), &pass.name)
        });
        let every_pixel = fragment.is_some_and(|fragment| !fragment.may_discard) && fullscreen.depth.is_none();
        let targets =
            self.targets(&targets_of!(fullscreen), &pass.name, fragment, every_pixel, fullscreen.discard, context);
        let fragment = fragment?;
        if fragment.inputs.iter().any(|input| *input != (0, ScalarKind::Float, 2)) {
            let error = Diagnostic::at(
                &fragment.span,
                "a `Fullscreen` shader gets only `@location(0) uv: vec2f` and built-ins",
            );
            self.errors.push(error.and(&pass.name.span, "in this pass"));
        }
        let program = Program {
            pass,
            shader: shader.as_ref()?,
            entries: vec![fragment],
            bind: &fullscreen.bind,
            discard: fullscreen.discard,
        };
        self.raster_work(Action::Fullscreen, &program, targets, None, context)
    }

    pub(super) fn draw(&mut self, pass: &Pass, draw: &Draw, context: &Context) -> Option<Work> {
        let drawn = self.drawn(draw, &pass.name, context);
        let shader = self.shader(&draw.shader)?;
        let names_vertex = |name: &&Text| {
            shader.entries.iter().any(|entry| entry.name == name.value && entry.stage == ShaderStage::Vertex)
        };
        let vertex = self.entry(
            &shader,
            &draw.shader,
            ShaderStage::Vertex,
            draw.vertex.as_ref().or(draw.entry.as_ref().filter(names_vertex)),
            &pass.name,
        );
        let named = draw.fragment.as_ref().or(draw.entry.as_ref().filter(|name| !names_vertex(name)));
        // A pass that writes only depth needs no fragment shader, and does not take one that was meant for colour.
        let mut fragments = shader.entries.iter().filter(|entry| entry.stage == ShaderStage::Fragment);
        let meant = fragments.clone().any(|entry| entry.name == pass.name.value)
            || (fragments.clone().count() == 1 && fragments.all(|entry| entry.outputs.is_empty()));
        let fragment = match named.is_some() || meant || !draw.target.0.is_empty() {
            true => Some(self.entry(&shader, &draw.shader, ShaderStage::Fragment, named, &pass.name)?),
            false => None,
        };
        let vertex = vertex?;
        self.check_interface(vertex, fragment);

        let (buffers, extent) = drawn.map_or((None, None), |(buffers, extent)| (Some(buffers), extent));
        let targets = self
            .targets(&targets_of!(draw), &pass.name, fragment, false, draw.discard, context)
            .zip(buffers)
            .map(|((accesses, mut raster), buffers)| {
                let topology = draw.topology.map_or(wgpu::PrimitiveTopology::TriangleList, Into::into);
                raster.vertex = vertex.name.clone();
                raster.primitive = wgpu::PrimitiveState {
                    topology,
                    strip_index_format: (topology.is_strip() && draw.indices.is_some())
                        .then_some(wgpu::IndexFormat::Uint32),
                    front_face: draw.front.map_or(wgpu::FrontFace::Ccw, Into::into),
                    cull_mode: draw.cull.map(Into::into),
                    ..Default::default()
                };
                if let (Some(depth), Some((constant, slope_scale))) = (&mut raster.depth, draw.depth_bias) {
                    depth.bias = wgpu::DepthBiasState { constant, slope_scale, clamp: 0.0 };
                }
                ([accesses, buffers].concat(), raster)
            });
        let program = Program {
            pass,
            shader: &shader,
            entries: [vertex].into_iter().chain(fragment).collect(),
            bind: &draw.bind,
            discard: draw.discard,
        };
        self.raster_work(Action::Draw, &program, targets, extent, context)
    }

    /// Binds the shader even if the targets have an error, to report its errors too.
    fn raster_work(
        &mut self,
        action: Action,
        program: &Program<'_>,
        targets: Option<(Vec<Access>, Raster)>,
        extent: Option<Expr>,
        context: &Context,
    ) -> Option<Work> {
        let whole = targets.is_some();
        let (mut accesses, stages) = targets
            .map_or((Vec::new(), Stages::Compute(String::new())), |(accesses, raster)| {
                (accesses, Stages::Render(raster))
            });
        let resolution =
            accesses.first().and_then(|target| self.size_of(&target.view, &target.span)).map(|size| size.resized(2));
        let values = Values::new(self, program, context, resolution, None);
        let shading = self.shading(program, &values, stages, &mut accesses).filter(|_| whole)?;
        Some(Work { action, accesses, shading: Some(shading), extent })
    }

    /// The buffers of a draw, and its vertices and instances unless it is indirect.
    fn drawn(&mut self, draw: &Draw, pass: &Text, context: &Context) -> Option<(Vec<Access>, Option<Expr>)> {
        let indices = draw.indices.as_ref().map(|formula| self.buffer_access(formula, Role::Indices, context));
        let mut buffers = Vec::from_iter(indices.clone());
        let mut count = |formula: &Formula| self.size(formula, context).and_then(|size| self.single(size, formula));
        let extent = match (&draw.indirect, draw.vertices.as_ref().or(draw.indices.as_ref())) {
            (Some(formula), _) if draw.vertices.is_none() && draw.instances.is_none() => {
                buffers.push(self.buffer_access(
                    formula,
                    Role::Indirect(if indices.is_some() { 20 } else { 16 }),
                    context,
                ));
                None
            }
            (None, Some(vertices)) => {
                let (vertices, instances) = (count(vertices), draw.instances.as_ref().map_or(Some(1.0.into()), count));
                Some(Expr::join(vec![vertices?, instances?]))
            }
            _ => {
                return self.fail(Diagnostic::at(
                    &pass.span,
                    "a `Draw` needs `vertices` or `indices`, with optional `instances`; or else `indirect`",
                ));
            }
        };
        Some((buffers.into_iter().collect::<Option<_>>()?, extent))
    }

    fn check_interface(&mut self, vertex: &Entry, fragment: Option<&Entry>) {
        if !vertex.inputs.is_empty() {
            let error =
                Diagnostic::at(&vertex.span, "graphs have no vertex buffers, so a vertex shader takes no `@location`");
            self.errors.push(error.help("read a storage buffer at `@builtin(vertex_index)`"));
        }
        for (fragment, input) in
            fragment.iter().flat_map(|fragment| fragment.inputs.iter().map(move |input| (fragment, input)))
        {
            if !vertex.outputs.contains(input) {
                let error = Diagnostic::at(
                    &fragment.span,
                    format!(
                        "`{}` takes an `@location({})` that the vertex shader does not give with that type",
                        fragment.name, input.0
                    ),
                );
                self.errors.push(error.and(&vertex.span, "the vertex shader"));
            }
        }
    }

    fn targets(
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
