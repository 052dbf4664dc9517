//! `Fullscreen` and `Draw`: their stages, and what is drawn.

use naga::{ScalarKind, ShaderStage};

use super::shading::Program;
use super::targets::Targets;
use super::uniforms::Values;
use super::{Context, Linker};
use crate::lang::Text;
use crate::lang::expr::Expr;
use crate::lang::formula::Formula;
use crate::lang::gpu_names::CompareFunction;
use crate::lang::pass::{Draw, Fullscreen, Pass};
use crate::schedule::graph::{Access, Action, Life, Role, Work};
use crate::schedule::recipe::{Raster, Stages};
use crate::shader::Entry;
use crate::source::Diagnostic;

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
        let instances = draw.instances.as_ref().map_or(Some(1.0.into()), &mut count);
        let vertices = draw.vertices.as_ref().map(count).or_else(|| Some(self.all_indices(indices.as_ref()?.as_ref())));
        let extent = match (&draw.indirect, vertices) {
            (Some(formula), _) if draw.vertices.is_none() && draw.instances.is_none() => {
                buffers.push(self.buffer_access(
                    formula,
                    Role::Indirect(if indices.is_some() { 20 } else { 16 }),
                    context,
                ));
                None
            }
            (None, Some(vertices)) => Some(Expr::join(vec![vertices?, instances?])),
            _ => {
                return self.fail(Diagnostic::at(
                    &pass.span,
                    "a `Draw` needs `vertices` or `indices`, with optional `instances`; or else `indirect`",
                ));
            }
        };
        Some((buffers.into_iter().collect::<Option<_>>()?, extent))
    }

    /// An element may hold several indices, so this asks for too many, and recording stops at the end of the buffer.
    fn all_indices(&mut self, indices: Option<&Access>) -> Option<Expr> {
        let Access { view, span, .. } = indices?;
        let elements = self.size_of(view, span)?;
        let is_queue = self.resource(view).life == Life::Queue;
        Some(if is_queue { elements } else { elements.with("min", 1.0).with("*", f64::from(u32::MAX)) })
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
}
