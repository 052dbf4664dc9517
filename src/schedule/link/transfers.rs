//! The passes that have no shader of the user's: `Copy`, `Clear`, `Readback` and `Native`.

use rustc_hash::FxHashMap;
use wgpu::{TextureDimension, TextureUsages};

use super::{Context, Linker};
use crate::lang::pass::{Clear, Native, Pass, Readback};
use crate::schedule::blit::Blit;
use crate::schedule::graph::{Access, Action, Body, Kind, Role, View, Work};
use crate::source::{Diagnostic, Span};

fn work(action: Action, accesses: Vec<Access>) -> Work {
    Work { action, accesses, shading: None, extent: None }
}

impl Linker<'_> {
    pub(super) fn copy(&mut self, (from, from_span): (View, &Span), (to, to_span): (View, &Span)) -> Option<Work> {
        let (source, target) = (self.resource(&from), self.resource(&to));
        match (&source.body, &target.body) {
            (Body::Texture(_), Body::Texture(_))
            | (Body::Buffer(_), Body::Buffer(_))
            | (Body::Unknown, _)
            | (_, Body::Unknown) => {}
            _ => {
                let error =
                    Diagnostic::at(to_span, "a copy goes from a texture to a texture, or from a buffer to a buffer");
                return self.fail(error.and(&source.span, "from this").and(&target.span, "to this"));
            }
        }
        let accesses = vec![
            Access::new(from, Role::Transfer, from_span).reading(),
            Access::new(to, Role::Transfer, to_span).writing(true),
        ];
        Some(work(Action::Copy(None), accesses))
    }

    /// Gives each copy between textures a shader that converts and scales. That waits until dimensions are known.
    pub(super) fn settle_copies(&mut self) {
        let mut recipes = FxHashMap::default();
        for id in 0..self.graph.nodes.len() {
            let Some(Work { action: Action::Copy(_), accesses, .. }) = self.graph.nodes[id].work() else { continue };
            let to = accesses[1].view.resource;
            let Some((source, target)) =
                self.resource(&accesses[0].view).texture().zip(self.graph.resources[to].texture())
            else {
                continue;
            };
            if target.dimension == TextureDimension::D1
                || !self.allowed_usages(target.format).contains(TextureUsages::RENDER_ATTACHMENT)
            {
                continue;
            }
            let blit = Blit {
                from: source.format,
                dimension: source.dimension,
                from_samples: source.samples,
                to: target.format,
                to_samples: target.samples,
                display: false,
            };
            let recipe = recipes.entry(blit).or_insert_with_key(Blit::recipe).clone();
            if let (Kind::Work(work), Body::Texture(target)) =
                (&mut self.graph.nodes[id].kind, &mut self.graph.resources[to].body)
            {
                work.action = Action::Copy(Some(recipe));
                target.usage |= TextureUsages::RENDER_ATTACHMENT;
            }
        }
    }

    pub(super) fn clear(&mut self, clear: &Clear, context: &Context) -> Option<Work> {
        let view = self.view(&clear.target, context)?;
        if !view.selectors.is_empty() {
            return self.fail(Diagnostic::at(&clear.target.span, "a buffer is cleared whole"));
        }
        let value = match (&clear.value, self.resource(&view).texture().cloned()) {
            (Some(formula), Some(texture)) => Some(self.texel(&texture, formula, context)?),
            (Some(formula), None) => Some(self.numbers(formula, context)?),
            (None, _) => None,
        };
        Some(work(Action::Clear(value), vec![Access::new(view, Role::Transfer, &clear.target.span).writing(true)]))
    }

    pub(super) fn readback(&mut self, readback: &Readback, context: &Context) -> Option<Work> {
        let (mut view, span) = (self.view(&readback.from, context)?, &readback.from.span);
        match &self.resource(&view).body {
            Body::Texture(texture) if texture.samples > 1 || texture.format == wgpu::TextureFormat::Depth24Plus => {
                return self.fail(
                    Diagnostic::at(span, "this texture cannot be read back as it is")
                        .help("`Copy` it to a plain one first"),
                );
            }
            Body::Texture(_) => view.mip = view.mip.or(Some(0.0.into())),
            Body::Sampler(_) => return self.fail(Diagnostic::at(span, "a sampler cannot be read back")),
            _ => {}
        }
        if readback.counters && (self.resource(&view).texture().is_some() || !view.selectors.is_empty()) {
            return self.fail(Diagnostic::at(span, "counters are the members of a whole buffer's struct"));
        }
        Some(work(Action::Readback(readback.counters), vec![Access::new(view, Role::Transfer, span).reading()]))
    }

    pub(super) fn native(&mut self, pass: &Pass, native: &Native, context: &Context) -> Option<Work> {
        let (mut names, mut accesses) = (Vec::<String>::new(), Vec::<Option<Access>>::new());
        for (formula, writes) in native
            .reads
            .0
            .iter()
            .map(|formula| (formula, false))
            .chain(native.writes.0.iter().map(|formula| (formula, true)))
        {
            let name = formula.span.text();
            let place = names.iter().position(|known| known == name).unwrap_or_else(|| {
                names.push(name.to_owned());
                accesses.push(self.view(formula, context).map(|view| Access::new(view, Role::Native, &formula.span)));
                names.len() - 1
            });
            accesses[place] =
                accesses[place].take().map(|access| if writes { access.writing(false) } else { access.reading() });
        }
        // There is no shader to tell how it uses them, so it may use them in every way.
        for access in accesses.iter().flatten() {
            let allowed = self.resource(&access.view).texture().map(|texture| self.allowed_usages(texture.format));
            match (&mut self.graph.resources[access.view.resource].body, allowed) {
                (Body::Texture(texture), Some(allowed))
                    if texture.samples == 1 && texture.dimension != TextureDimension::D1 =>
                {
                    texture.usage |= allowed & (TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT);
                }
                (Body::Buffer(buffer), _) => {
                    buffer.usage |= wgpu::BufferUsages::UNIFORM
                        | wgpu::BufferUsages::VERTEX
                        | wgpu::BufferUsages::INDEX
                        | wgpu::BufferUsages::INDIRECT
                }
                _ => {}
            }
        }
        let values: Vec<_> =
            pass.set.iter().map(|(name, formula)| Some((name.value.clone(), self.expr(formula, context)?))).collect();
        let call = native.call.as_ref().unwrap_or(&pass.name).clone();
        Some(work(
            Action::Native { call, names, values: values.into_iter().collect::<Option<_>>()? },
            accesses.into_iter().collect::<Option<_>>()?,
        ))
    }
}
