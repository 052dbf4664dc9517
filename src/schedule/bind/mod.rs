//! Gives numbers to what the running passes use: sizes, mips, layers, offsets and overrides.

mod sizes;

use std::ops::Range;

use super::Request;
use super::desc::{Bytes, Desc, TextureDesc};
use super::expand::{Expanded, Pass, State};
use super::graph::{Access, Action, Graph, OUTPUT, Role, Shading, Version, Work};
use super::guard::Guards;
use super::recipe::PipelineKey;
use crate::lang::expr::{Expr, Indices};
use crate::source::{Diagnostic, Diagnostics};

#[derive(Default)]
pub(crate) struct Bound {
    /// By pass.
    pub passes: Vec<BoundPass>,
    pub touches: Vec<Touch>,
    /// By instance, for those that are used.
    pub sizes: Vec<Option<Size>>,
    /// The instances that must outlast the frame.
    pub kept: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct BoundPass {
    pub touches: Range<usize>,
    /// Also for a pass that may run in another frame. For a copy, only if it has to convert or scale.
    pub pipeline: Option<PipelineKey>,
}

#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub desc: Desc,
    /// Of a buffer's runtime-sized array.
    pub elements: u64,
}

/// A set of a texture's mips and layers. Past 128 of them several share a bit, so sets are only ever too large.
pub(crate) type Parts = u128;

/// An access with its numbers.
#[derive(Clone)]
pub(crate) struct Touch {
    pub instance: usize,
    pub version: Version,
    pub reads: bool,
    pub writes: bool,
    pub mips: Range<u32>,
    /// Array layers, or the slice of a 3D target.
    pub layers: Range<u32>,
    pub bytes: Range<u64>,
    pub parts: Parts,
    /// The parts that it overwrites.
    pub covered: Parts,
}

impl Size {
    pub fn all_parts(&self) -> Parts {
        match self.desc {
            Desc::Texture(texture) => parts(&texture, 0..texture.mips, 0..texture.layers()),
            _ => 1,
        }
    }
}

pub(crate) fn parts(texture: &TextureDesc, mips: Range<u32>, layers: Range<u32>) -> Parts {
    let in_one_layer = ((1 << mips.len()) - 1 as Parts) << mips.start;
    layers.fold(0, |parts, layer| parts | in_one_layer.rotate_left(layer * texture.mips))
}

pub(super) fn bind(
    graph: &Graph,
    expanded: &Expanded,
    request: Request<'_>,
    guards: &mut Guards,
    mut errors: Diagnostics,
) -> Result<Bound, Diagnostics> {
    let out = Bound {
        passes: Vec::with_capacity(expanded.passes.len()),
        touches: Vec::with_capacity(expanded.accessed.len()),
        sizes: vec![None; expanded.instances.len()],
        kept: Vec::new(),
    };
    let mut binder = Binder { graph, expanded, request, guards, out };

    if request.solo.is_none() {
        let named = request
            .kept
            .iter()
            .filter_map(|path| expanded.instances.iter().position(|instance| *instance.path == **path));
        for instance in [OUTPUT].into_iter().chain(named) {
            errors.note(binder.size(instance));
            binder.out.kept.push(instance);
        }
    }
    for pass in &expanded.passes {
        let bound = match (graph.nodes[pass.node].work(), pass.state) {
            (Some(work), State::On) => errors.note(binder.pass(pass, work)),
            (Some(work), State::NotNow) => Some(BoundPass {
                touches: 0..0,
                pipeline: work.shading.as_ref().map(|shading| binder.pipeline(shading, pass)),
            }),
            _ => None,
        };
        binder.out.passes.push(bound.unwrap_or_default());
        if errors.is_full() {
            break;
        }
    }
    errors.or(binder.out)
}

struct Binder<'a> {
    graph: &'a Graph,
    expanded: &'a Expanded,
    request: Request<'a>,
    guards: &'a mut Guards,
    out: Bound,
}

impl Binder<'_> {
    fn number(&mut self, expr: &Expr, indices: &Indices) -> f64 {
        self.guards.value(expr, self.request.env, indices).x()
    }

    fn pass(&mut self, pass: &Pass, work: &Work) -> Result<BoundPass, Diagnostic> {
        let start = self.out.touches.len();
        for (access, &instance) in work.accesses.iter().zip(&self.expanded.accessed[pass.accessed.clone()]) {
            let touch = self.touch(access, instance, &pass.indices)?;
            self.out.touches.push(touch);
        }
        let touches = start..self.out.touches.len();
        super::link::check_overlaps(self.graph, work, |a, b| {
            overlap(&self.out.touches[start + a], &self.out.touches[start + b])
        })?;
        let pipeline = match &work.action {
            Action::Copy(recipe) => {
                let cannot = || {
                    Diagnostic::at(
                        &work.accesses[1].span,
                        "this texture cannot be drawn to, so a copy into it cannot convert or scale",
                    )
                };
                self.copy_converts(start)
                    .then(|| recipe.as_ref().map(PipelineKey::plain).ok_or_else(cannot))
                    .transpose()?
            }
            _ => work.shading.as_ref().map(|shading| self.pipeline(shading, pass)),
        };
        if let Action::Fullscreen | Action::Draw = work.action {
            self.check_attachments(work, start)?;
        }
        Ok(BoundPass { touches, pipeline })
    }

    fn pipeline(&mut self, shading: &Shading, pass: &Pass) -> PipelineKey {
        let constants = shading.overrides.iter().map(|(key, value)| (key.clone(), self.number(value, &pass.indices)));
        PipelineKey::new(&shading.recipe, constants.collect())
    }

    fn texture_of(&self, touch: &Touch) -> Option<TextureDesc> {
        if let Desc::Texture(texture) = self.out.sizes[touch.instance]?.desc { Some(texture) } else { None }
    }

    /// Whether a copy needs a shader. One between buffers is cut to the shorter here.
    fn copy_converts(&mut self, start: usize) -> bool {
        let (from, to) = (&self.out.touches[start], &self.out.touches[start + 1]);
        let (Some(source), Some(target)) = (self.texture_of(from), self.texture_of(to)) else {
            let end = to.bytes.start + from.bytes.end - from.bytes.start;
            let to = &mut self.out.touches[start + 1];
            if end < to.bytes.end {
                (to.bytes.end, to.covered) = (end, 0);
            }
            return false;
        };
        let shape = |texture: TextureDesc, touch: &Touch| {
            let size = texture.mip_size(touch.mips.start);
            let depth = if texture.is_volume() { size.depth_or_array_layers } else { touch.layers.len() as u32 };
            (texture.format, texture.dimension, texture.samples, size.width, size.height, depth, touch.mips.len())
        };
        shape(source, from) != shape(target, to)
    }

    fn check_attachments(&self, work: &Work, start: usize) -> Result<(), Diagnostic> {
        let attached =
            work.accesses.iter().zip(&self.out.touches[start..]).filter(|(access, _)| access.role.is_attachment());
        let mut sizes = attached.filter_map(|(access, touch)| {
            let size = self.texture_of(touch)?.mip_size(touch.mips.start);
            Some((access, (size.width, size.height)))
        });
        let Some((first, (width, height))) = sizes.next() else { return Ok(()) };
        match sizes.find(|(_, size)| *size != (width, height)) {
            Some((other, size)) => {
                let message =
                    format!("the targets of a pass must have one size, and this one is {}x{}", size.0, size.1);
                Err(Diagnostic::at(&other.span, message).and(&first.span, format!("{width}x{height}")))
            }
            None => Ok(()),
        }
    }

    fn touch(&mut self, access: &Access, instance: usize, indices: &Indices) -> Result<Touch, Diagnostic> {
        let size = self.size(instance)?;
        let Access { reads, writes, .. } = *access;
        let version = access.view.version;
        let mut touch =
            Touch { instance, version, reads, writes, mips: 0..1, layers: 0..1, bytes: 0..0, parts: 1, covered: 0 };
        let whole_parts = match size.desc {
            Desc::Texture(texture) => self.touch_texture(&mut touch, access, &texture, indices)?,
            Desc::Buffer { size, .. } => self.touch_buffer(&mut touch, access, size, indices)?,
            Desc::Sampler(_) => false,
        };
        touch.covered = if access.covers && whole_parts { touch.parts } else { 0 };
        Ok(touch)
    }

    /// Returns whether the view is all of its parts.
    fn touch_texture(
        &mut self,
        touch: &mut Touch,
        access: &Access,
        texture: &TextureDesc,
        indices: &Indices,
    ) -> Result<bool, Diagnostic> {
        use wgpu::TextureViewDimension as Dimension;
        let path = &self.expanded.instances[touch.instance].path;
        let mut pick = |chosen: &Option<Expr>, count: u32, single: bool, what: &str| match chosen {
            None => Ok(0..if single { 1 } else { count }),
            Some(chosen) => match self.number(chosen, indices) {
                index if (0.0..count.into()).contains(&index) => Ok(index as u32..index as u32 + 1),
                index => Err(Diagnostic::at(
                    &access.span,
                    format!("`{path}` has no {what} {index}: it has {count}, counted from 0"),
                )),
            },
        };
        let attached = access.role.is_attachment();
        touch.mips =
            pick(&access.view.mip, texture.mips, attached || matches!(access.role, Role::StorageTexture(_)), "mip")?;
        let slices = if attached { texture.mip_size(touch.mips.start).depth_or_array_layers } else { texture.layers() };
        touch.layers = pick(&access.view.layer, slices, false, "layer")?;

        let layers = touch.layers.len();
        let wanted = match access.role {
            _ if attached => (layers != 1).then_some("one, chosen with `.layer(n)`"),
            Role::Sampled(Dimension::D2) | Role::StorageTexture(Dimension::D2) => {
                (layers != 1).then_some("one, chosen with `.layer(n)`")
            }
            Role::Sampled(Dimension::Cube) => {
                (layers != 6 || texture.size.width != texture.size.height).then_some("6 square ones")
            }
            Role::Sampled(Dimension::CubeArray) => (!layers.is_multiple_of(6)
                || texture.size.width != texture.size.height)
                .then_some("square ones in sixes"),
            _ => None,
        };
        if let Some(wanted) = wanted {
            let declared = &self.graph.resources[access.view.resource].span;
            let message = format!(
                "`{path}` has {layers} layers of {}x{}, and this needs {wanted}",
                texture.size.width, texture.size.height
            );
            return Err(Diagnostic::at(&access.span, message).and(declared, "declared here"));
        }
        touch.parts = parts(texture, touch.mips.clone(), if texture.is_volume() { 0..1 } else { touch.layers.clone() });
        let everything = touch.mips.len() as u32 == texture.mips && layers as u32 == slices;
        Ok(everything
            || if texture.is_volume() {
                layers as u32 == slices
            } else {
                texture.mips * texture.layers() <= Parts::BITS
            })
    }

    fn touch_buffer(
        &mut self,
        touch: &mut Touch,
        access: &Access,
        size: u64,
        indices: &Indices,
    ) -> Result<bool, Diagnostic> {
        let (start, length) = match &access.view.bytes {
            Some((offset, length)) => (self.number(offset, indices), *length),
            None => (0.0, None),
        };
        let length = match access.role {
            Role::Indirect(needed) | Role::Uniform { size: needed } => Some(needed),
            _ => length,
        };
        let resource = &self.graph.resources[access.view.resource];
        let error = |message| Err(Diagnostic::at(&access.span, message).and(&resource.span, "declared here"));
        let end = length.map_or(size as f64, |length| start + length as f64);
        if !(0.0 <= start && start < end && end <= size as f64) {
            return error(format!("this needs bytes {start} to {end} of `{}`, which has {size}", resource.path));
        }
        let limit = self.graph.abilities.limits.max_storage_buffer_binding_size;
        if access.role == Role::Storage && size > limit {
            return error(format!(
                "`{}` is {}, past the device's limit of {} for a binding",
                resource.path,
                Bytes(size),
                Bytes(limit)
            ));
        }
        touch.bytes = start as u64..end as u64;
        Ok(touch.bytes == (0..size))
    }
}

fn overlap(a: &Touch, b: &Touch) -> bool {
    let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
    meet(&a.mips, &b.mips) && meet(&a.layers, &b.layers)
}
