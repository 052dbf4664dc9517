//! Binds the variables of a pass's entry points, and links `Compute`.

use std::sync::Arc;

use naga::{ScalarKind, ShaderStage};
use wgpu::{
    BindingType, BufferBindingType, BufferUsages, SamplerBindingType, ShaderStages, TextureDimension,
    TextureSampleType, TextureUsages,
};

use super::uniforms::Values;
use super::{Context, Linker};
use crate::lang::expr::Expr;
use crate::lang::formula::Formula;
use crate::lang::pass::{Compute, Pass};
use crate::lang::{Entries, Text};
use crate::schedule::graph::{Access, Action, Body, Role, Shading, Slot, Version, View, Work};
use crate::schedule::recipe::{Code, Recipe, Stages, layout_entry};
use crate::shader::{Class, Entry, Shader, Shape, Variable};
use crate::source::{Diagnostic, Span, fingerprint};

/// The entry points of a pass, and what the pass says of their names.
pub(super) struct Program<'a> {
    pub pass: &'a Pass,
    pub shader: &'a Arc<Shader>,
    pub entries: Vec<&'a Entry>,
    pub bind: &'a Entries<Formula>,
    pub discard: bool,
}

/// A variable with the resource that it binds to, if it does, and where that is said.
type Found = (Variable, ShaderStages, Option<(View, Span)>);

impl Linker<'_> {
    pub(super) fn shader(&mut self, name: &Text) -> Option<Arc<Shader>> {
        let path = self.loader.snapshot.resolve(name, &name.span);
        self.errors.note(self.loader.shader(&path, Some(&name.span)))
    }

    /// The entry point that is `named`, else the one called like the pass, else the only one of its stage.
    pub(super) fn entry<'s>(
        &mut self,
        shader: &'s Shader,
        file: &Text,
        stage: ShaderStage,
        named: Option<&Text>,
        pass: &Text,
    ) -> Option<&'s Entry> {
        let all: Vec<_> = shader.entries.iter().filter(|entry| entry.stage == stage).collect();
        let (stage, names) =
            (format!("{stage:?}").to_lowercase(), all.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>());
        let error = match (all.iter().find(|entry| entry.name == named.unwrap_or(pass).value), named, all.as_slice()) {
            (Some(entry), ..) | (None, None, [entry]) => return Some(entry),
            (None, Some(name), _) => {
                Diagnostic::at(&name.span, format!("`{}` has no @{stage} entry point `{}`", file.value, name.value))
                    .suggest(name, &names)
            }
            (None, None, []) if shader.declared.is_empty() && shader.entries.is_empty() => Diagnostic::at(
                &file.span,
                format!("`{}` has no @{stage} entry point: it is empty, or only a library", file.value),
            ),
            (None, None, []) => Diagnostic::at(&file.span, format!("`{}` has no @{stage} entry point", file.value)),
            (None, None, _) => {
                let error = Diagnostic::at(
                    &pass.span,
                    format!("`{}` has several @{stage} entry points, and none is called `{}`", file.value, pass.value),
                );
                error.help(format!("name one of {}", names.join(", "))).suggest(pass, &names)
            }
        };
        self.fail(error)
    }

    pub(super) fn compute(&mut self, pass: &Pass, compute: &Compute, context: &Context) -> Option<Work> {
        let mut accesses = Vec::new();
        let (mut threads, mut groups) = (None, None);
        match (&compute.over, &compute.groups, &compute.indirect) {
            (Some(over), None, None) => threads = self.over(over, context),
            (None, Some(formula), None) => groups = self.size(formula, context),
            (None, None, Some(formula)) => accesses.extend(self.buffer_access(formula, Role::Indirect(12), context)),
            _ => self.errors.push(Diagnostic::at(
                &pass.name.span,
                "a `Compute` pass needs exactly one of `over`, `groups` and `indirect`",
            )),
        }
        let shader = self.shader(&compute.shader)?;
        let entry = self.entry(&shader, &compute.shader, ShaderStage::Compute, compute.entry.as_ref(), &pass.name)?;
        let program =
            Program { pass, shader: &shader, entries: vec![entry], bind: &compute.bind, discard: compute.discard };

        let resolution = if compute.over.is_some() { threads.clone() } else { self.output_size(context) };
        let mut values =
            Values::new(self, &program, context, resolution, compute.over.is_some().then_some(threads.clone()));
        let workgroup = values.workgroup(self, entry);
        if let (Some(groups), Some(workgroup)) = (&groups, &workgroup) {
            values.set_threads(groups.resized(3).with("*", workgroup.clone()));
        }
        let shading = self.shading(&program, &values, Stages::Compute(entry.name.clone()), &mut accesses)?;
        let extent = match (threads, groups) {
            (Some(threads), _) => Some(Expr::call("ceil", [threads.resized(3).with("/", workgroup?)])),
            (None, groups) => groups,
        };
        Some(Work { action: Action::Compute, accesses, shading: Some(shading), extent })
    }

    /// A thread for each element or texel. The layers of a texture count as its depth.
    fn over(&mut self, formula: &Formula, context: &Context) -> Option<Expr> {
        let size = self.size(formula, context)?;
        let view = self
            .is_view(formula, context)
            .then(|| self.view(formula, context))
            .flatten()
            .filter(|view| view.layer.is_none());
        let layers = view
            .and_then(|view| Some(self.resource(&view).texture()?.layers.clone()))
            .filter(|layers| layers.constant() != Some(1.0.into()));
        Some(layers.map_or(size.clone(), |layers| Expr::join(vec![size.resized(2), layers])))
    }

    fn output_size(&mut self, context: &Context) -> Option<Expr> {
        let output = self.resource_in(context.scope, "output")?;
        let span = self.resource(&output).span.clone();
        self.size_of(&output, &span)
    }

    /// A buffer of arguments or of indices.
    pub(super) fn buffer_access(&mut self, formula: &Formula, role: Role, context: &Context) -> Option<Access> {
        let view = self.view(formula, context)?;
        match &mut self.graph.resources[view.resource].body {
            Body::Buffer(buffer) => {
                buffer.usage |= if role == Role::Indices { BufferUsages::INDEX } else { BufferUsages::INDIRECT }
            }
            Body::Unknown => {}
            _ => {
                return self.fail(
                    Diagnostic::at(&formula.span, "expected a buffer").and(&self.resource(&view).span, "declared here"),
                );
            }
        }
        Some(Access::new(view, role, &formula.span).reading())
    }

    pub(super) fn shading(
        &mut self,
        program: &Program<'_>,
        values: &Values<'_>,
        stages: Stages,
        accesses: &mut Vec<Access>,
    ) -> Option<Shading> {
        for name in program.bind.0.iter().map(|entry| &entry.0).chain(program.pass.set.0.iter().map(|entry| &entry.0)) {
            if !program.shader.declared.contains(name) {
                self.errors.push(
                    Diagnostic::at(&name.span, format!("the shader declares no `{}`", name.value))
                        .suggest(name, &program.shader.declared),
                );
            }
        }
        let found = self.find_resources(program, values.context);
        let any_next = accesses
            .iter()
            .map(|access| &access.view)
            .chain(found.iter().flatten().filter_map(|found| Some(&found.2.as_ref()?.0)))
            .any(|view| view.version == Version::Next);
        let mut bindings = Vec::new();
        for (variable, _, bound) in found.iter().flatten() {
            bindings.push(match bound {
                None => values.block(self, variable),
                Some((view, span)) => self.binding(variable, view, span, &found).map(|(role, ty)| {
                    let exclusive = matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { read_only: false }, .. })
                        || matches!(ty, BindingType::StorageTexture { access, .. } if access != wgpu::StorageTextureAccess::ReadOnly);
                    // `discard` speaks of `next(x)`; in a pass that has none, of all that it writes and does not read.
                    let covers = program.discard && if any_next { view.version == Version::Next } else { variable.writes && !variable.reads };
                    let reads = variable.reads && !covers;
                    accesses.push(Access { reads, writes: variable.writes || covers, covers, exclusive, ..Access::new(view.clone(), role, span) });
                    (Slot::Access(accesses.len() - 1), ty)
                }),
            });
        }
        let overrides = values.overrides(self, &program.entries);
        let found: Vec<_> = found.into_iter().collect::<Option<_>>()?;
        let (slots, types): (Vec<_>, Vec<_>) = bindings.into_iter().collect::<Option<_>>()?;
        let layout: Vec<_> = types
            .into_iter()
            .zip(&found)
            .enumerate()
            .map(|(binding, (ty, found))| layout_entry(binding, found.1, ty))
            .collect();
        self.check_binding_limits(&layout, &program.pass.name);

        let hash = fingerprint(program.entries.iter().map(|entry| entry.code).collect::<Vec<_>>());
        let code = Code::Shader {
            shader: program.shader.clone(),
            hash,
            bound: found.into_iter().map(|found| found.0.name).collect(),
        };
        let places = program
            .entries
            .iter()
            .rev()
            .map(|entry| entry.span.clone())
            .take(1)
            .chain([program.pass.name.span.clone()])
            .collect();
        let recipe =
            Recipe::new(&format!("{}{}", values.context.prefix, program.pass.name.value), places, code, layout, stages);
        Some(Shading { recipe, slots, overrides: overrides? })
    }

    fn find_resources(&mut self, program: &Program<'_>, context: &Context) -> Vec<Option<Found>> {
        let mut merged = indexmap::IndexMap::<&str, (Variable, ShaderStages)>::new();
        for (entry, variable) in
            program.entries.iter().flat_map(|entry| entry.variables.iter().map(move |variable| (entry, variable)))
        {
            let (known, stages) =
                merged.entry(&variable.name).or_insert_with(|| (variable.clone(), ShaderStages::NONE));
            *stages |= wgpu_naga_bridge::map_naga_stage(entry.stage);
            (known.reads, known.writes) = (known.reads | variable.reads, known.writes | variable.writes);
            known.samplers.extend(variable.samplers.iter().cloned());
            for (field, other) in known.fields.iter_mut().zip(&variable.fields) {
                (field.needed, field.wanted) = (field.needed | other.needed, field.wanted | other.wanted);
            }
        }
        let pass = &program.pass.name;
        let mut find = |variable: Variable, stages: ShaderStages| {
            let name = variable.name.as_str();
            let bound = match (
                program.bind.0.iter().find(|(key, _)| key.value == name),
                self.scope_of(name, context),
                &variable.class,
            ) {
                (Some((_, formula)), ..) => {
                    Some((self.view(formula.as_ref()?, context)?, formula.as_ref()?.span.clone()))
                }
                (None, Some(scope), _) => Some((self.resource_in(scope, name)?, variable.span.clone())),
                (None, None, Class::Uniform(_)) => None,
                (None, None, _) => {
                    let error = Diagnostic::at(&variable.span, format!("no resource is called `{name}`"))
                        .and(&pass.span, "in this pass");
                    let help = format!("declare it, or add `bind: {{\"{name}\": \"a resource\"}}` to the pass");
                    return self.fail(error.help(help).suggest(name, self.resource_names(context)));
                }
            };
            if stages.contains(ShaderStages::VERTEX) && matches!(variable.class, Class::Storage { writable: true, .. })
            {
                return self.fail(
                    Diagnostic::at(
                        &variable.span,
                        format!("a vertex shader cannot use `{name}`, which is `read_write`"),
                    )
                    .and(&pass.span, "in this pass"),
                );
            }
            Some((variable, stages, bound))
        };
        merged.into_values().map(|(variable, stages)| find(variable, stages)).collect()
    }

    /// Checks a variable against its resource, and lets the resource learn its type and usage from it.
    fn binding(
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
            self.learn_shape(view.resource, shape, &variable.span)?;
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

type Texture = crate::schedule::graph::Texture;

fn fit_dimension(texture: &mut Texture, wanted: wgpu::TextureViewDimension, view: &View) -> Result<(), String> {
    let wanted = wanted.compatible_texture_dimension();
    // A size of one number is a row of a 2D texture, which can do more, unless a shader asks for 1D.
    if wanted == TextureDimension::D1 && texture.size.width == 1 && !texture.format.has_depth_aspect() {
        texture.dimension = wanted;
        texture.usage -= TextureUsages::RENDER_ATTACHMENT;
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
