//! Finds a pass's entry points, and what each of their variables binds to.

use std::sync::Arc;

use naga::ShaderStage;
use wgpu::{BindingType, BufferBindingType, BufferUsages, ShaderStages};

use super::uniforms::Values;
use super::{Context, Linker};
use crate::lang::formula::Formula;
use crate::lang::pass::Pass;
use crate::lang::{Entries, Text};
use crate::schedule::graph::{Access, Body, Role, Shading, Slot, Version, View};
use crate::schedule::recipe::{Code, Recipe, Stages, layout_entry};
use crate::shader::{Class, Entry, Shader, Variable};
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
pub(super) type Found = (Variable, ShaderStages, Option<(View, Span)>);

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
        Some(Shading { recipe, slots, overrides: overrides?, workgroup: None })
    }

    fn check_binding_limits(&mut self, layout: &[wgpu::BindGroupLayoutEntry], pass: &Text) {
        let limits = &self.graph.abilities.limits;
        let kind = |ty: &BindingType| match ty {
            BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => {
                ("uniform buffers", limits.max_uniform_buffers_per_shader_stage)
            }
            BindingType::Buffer { .. } => ("storage buffers", limits.max_storage_buffers_per_shader_stage),
            BindingType::StorageTexture { .. } => ("storage textures", limits.max_storage_textures_per_shader_stage),
            BindingType::Sampler(_) => ("samplers", limits.max_samplers_per_shader_stage),
            _ => ("textures", limits.max_sampled_textures_per_shader_stage),
        };
        for entry in layout {
            let limit = limits.max_uniform_buffer_binding_size;
            if let BindingType::Buffer { ty: BufferBindingType::Uniform, min_binding_size: Some(size), .. } = entry.ty
                && size.get() > limit
            {
                let message = format!("this pass has a uniform of {size} bytes, past the device's limit of {limit}");
                self.errors.push(Diagnostic::at(&pass.span, message));
            }
        }
        for stage in [ShaderStages::VERTEX, ShaderStages::FRAGMENT, ShaderStages::COMPUTE] {
            let kinds: Vec<_> =
                layout.iter().filter(|entry| entry.visibility.contains(stage)).map(|entry| kind(&entry.ty)).collect();
            for &(what, limit) in &kinds {
                let count = kinds.iter().filter(|other| other.0 == what).count();
                if count > limit as usize {
                    self.errors.push(Diagnostic::at(
                        &pass.span,
                        format!("this pass uses {count} {what} in one stage, past the device's limit of {limit}"),
                    ));
                }
            }
        }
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
}
