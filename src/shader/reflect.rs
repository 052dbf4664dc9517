//! Reads entry points from naga's module.

use std::collections::HashSet;
use std::sync::Arc;

use naga::valid::{FunctionInfo, GlobalUse, ModuleInfo};
use naga::{AddressSpace, Binding, BuiltIn, Expression, Handle, ImageClass, ScalarKind, StorageAccess, TypeInner};

use super::compose::{Composed, Joined};
use super::{Class, Constant, Entry, Field, Override, Shape, Variable};
use crate::source::{Diagnostic, Span};

pub(super) fn entries(
    module: &naga::Module,
    info: &ModuleInfo,
    composed: &Composed,
    joined: &Joined,
) -> Result<Vec<Entry>, Diagnostic> {
    let reflector = Reflector { module, info, composed, joined };
    module
        .entry_points
        .iter()
        .enumerate()
        .map(|(index, entry)| reflector.entry(entry, info.get_entry_point(index)))
        .collect()
}

/// The names of variables, overrides and struct members.
pub(super) fn declared(module: &naga::Module) -> Vec<String> {
    let members = module.types.iter().flat_map(|(_, ty)| match &ty.inner {
        TypeInner::Struct { members, .. } => members.as_slice(),
        _ => &[],
    });
    let variables = module.global_variables.iter().map(|(_, global)| &global.name);
    let overrides = module.overrides.iter().map(|(_, constant)| &constant.name);
    variables.chain(overrides).chain(members.map(|member| &member.name)).flatten().cloned().collect()
}

struct Reflector<'a> {
    module: &'a naga::Module,
    info: &'a ModuleInfo,
    composed: &'a Composed,
    joined: &'a Joined,
}

/// How the code of an entry point uses structs, going by their types.
#[derive(Default)]
struct StructUse {
    members: HashSet<(Handle<naga::Type>, u32)>,
    copied: HashSet<Handle<naga::Type>>,
}

impl Reflector<'_> {
    fn place(&self, name: &str) -> Span {
        self.composed.name(name).map_or(&self.composed.items[0].span, |name| &name.span).clone()
    }

    fn entry(&self, entry: &naga::EntryPoint, info: &FunctionInfo) -> Result<Entry, Diagnostic> {
        let module = self.module;
        let reached = self.composed.reach(&[&entry.name]);
        let names: HashSet<&str> =
            self.composed.chosen(&reached).filter_map(|(_, item)| Some(item.name.as_ref()?.as_str())).collect();
        let is_reached = |name: &Option<String>| name.as_deref().is_some_and(|name| names.contains(name));

        let mut structs = StructUse::default();
        let functions = module.functions.iter().filter(|(_, function)| is_reached(&function.name));
        for (function, info) in
            functions.map(|(handle, function)| (function, &self.info[handle])).chain([(&entry.function, info)])
        {
            structs.add(module, function, info);
        }
        let bound = module
            .global_variables
            .iter()
            .filter(|(handle, global)| global.binding.is_some() && !info[*handle].is_empty());
        let mut variables =
            bound.map(|(handle, _)| self.variable(handle, info, &structs)).collect::<Result<Vec<_>, _>>()?;
        // So that moving a declaration leaves the pipeline's layout as it was.
        variables.sort_by(|a, b| a.name.cmp(&b.name));

        let overrides =
            module.overrides.iter().filter(|(_, constant)| is_reached(&constant.name)).map(|(_, constant)| {
                let name = constant.name.clone().unwrap_or_default();
                let kind = module.types[constant.ty].inner.scalar_kind().unwrap_or(ScalarKind::Float);
                let key = constant.id.map_or_else(|| name.clone(), |id| id.to_string());
                Override { span: self.place(&name), name, key, kind, has_default: constant.init.is_some() }
            });
        let inputs: Vec<_> = entry
            .function
            .arguments
            .iter()
            .flat_map(|argument| self.interface(argument.ty, &argument.binding))
            .collect();
        let outputs: Vec<_> =
            entry.function.result.iter().flat_map(|result| self.interface(result.ty, &result.binding)).collect();
        Ok(Entry {
            name: entry.name.clone(),
            stage: entry.stage,
            span: self.place(&entry.name),
            workgroup: std::array::from_fn(|axis| match entry.workgroup_size_overrides.and_then(|sizes| sizes[axis]) {
                Some(size) => self.constant(size),
                None => Constant::Number(entry.workgroup_size[axis].into()),
            }),
            shared_bytes: super::footprint::shared_bytes(module, info),
            variables,
            overrides: overrides.collect(),
            inputs: locations(&inputs),
            // naga's `may_kill` leaves out a `discard` that all pixels reach together.
            may_discard: self.composed.chosen(&reached).any(|(_, item)| item.mentions.contains_key("discard"))
                || outputs.iter().any(|(binding, _)| **binding == Binding::BuiltIn(BuiltIn::SampleMask)),
            outputs: locations(&outputs),
            code: self.composed.hash(&reached),
        })
    }

    fn interface<'a>(
        &'a self,
        ty: Handle<naga::Type>,
        binding: &'a Option<Binding>,
    ) -> Vec<(&'a Binding, &'a TypeInner)> {
        match (binding, &self.module.types[ty].inner) {
            (Some(binding), inner) => vec![(binding, inner)],
            (None, TypeInner::Struct { members, .. }) => {
                members.iter().flat_map(|member| self.interface(member.ty, &member.binding)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn variable(
        &self,
        handle: Handle<naga::GlobalVariable>,
        info: &FunctionInfo,
        structs: &StructUse,
    ) -> Result<Variable, Diagnostic> {
        let name_of = |handle: Handle<naga::GlobalVariable>| {
            self.module.global_variables[handle].name.clone().unwrap_or_default()
        };
        let (global, name) = (&self.module.global_variables[handle], name_of(handle));
        let span = self.place(&name);
        let class = self
            .class(global)
            .ok_or_else(|| Diagnostic::at(&span, format!("graphs have no resource of the type of `{name}`")))?;
        let mut fields = Vec::new();
        if global.space == AddressSpace::Uniform {
            let whole = Field {
                name: name.clone(),
                span: span.clone(),
                offset: 0,
                shape: Shape::words(),
                needed: true,
                wanted: true,
            };
            self.flatten(whole, global.ty, false, structs, &mut fields);
        }
        Ok(Variable {
            name,
            span,
            class,
            reads: info[handle].intersects(GlobalUse::READ | GlobalUse::ATOMIC),
            writes: info[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC),
            samplers: info
                .sampling_set
                .iter()
                .filter(|pair| pair.image == handle)
                .map(|pair| name_of(pair.sampler))
                .collect(),
            fields,
        })
    }

    fn class(&self, global: &naga::GlobalVariable) -> Option<Class> {
        let shape = || Arc::new(Shape::new(self.module, global.ty));
        Some(match (global.space, &self.module.types[global.ty].inner) {
            (_, TypeInner::BindingArray { .. }) => return None,
            (AddressSpace::Uniform, _) => Class::Uniform(shape()),
            (AddressSpace::Storage { access }, _) => {
                Class::Storage { shape: shape(), writable: access.contains(StorageAccess::STORE) }
            }
            (_, &TypeInner::Sampler { comparison }) => Class::Sampler { comparison },
            (_, &TypeInner::Image { dim, arrayed, class }) => {
                let dimension = view_dimension(dim, arrayed);
                match class {
                    ImageClass::Sampled { kind, multi } => {
                        Class::Texture { dimension, kind: Some(kind), multisampled: multi }
                    }
                    ImageClass::Depth { multi } => Class::Texture { dimension, kind: None, multisampled: multi },
                    ImageClass::Storage { format, access } => {
                        let format = wgpu_naga_bridge::map_storage_format_from_naga(format);
                        Class::StorageTexture { dimension, format, access: storage_access(access) }
                    }
                    ImageClass::External => return None,
                }
            }
            _ => return None,
        })
    }

    fn flatten(
        &self,
        outer: Field,
        ty: Handle<naga::Type>,
        copied: bool,
        structs: &StructUse,
        fields: &mut Vec<Field>,
    ) {
        let TypeInner::Struct { members, .. } = &self.module.types[ty].inner else {
            return fields.push(Field { shape: Shape::new(self.module, ty), ..outer });
        };
        let copied = copied || (outer.wanted && structs.copied.contains(&ty));
        let declaration =
            self.module.types.get_span(ty).to_range().and_then(|range| self.joined.origin(self.composed, range));
        for (index, member) in (0..).zip(members) {
            let name = member.name.clone().unwrap_or_default();
            let span = declaration
                .as_ref()
                .and_then(|(_, span)| member_span(span, &name))
                .unwrap_or_else(|| outer.span.clone());
            let needed = outer.needed && structs.members.contains(&(ty, index));
            let field = Field {
                name,
                span,
                offset: outer.offset + member.offset,
                shape: Shape::words(),
                needed,
                wanted: needed || copied,
            };
            self.flatten(field, member.ty, copied, structs, fields);
        }
    }

    fn constant(&self, handle: Handle<Expression>) -> Constant {
        use naga::{BinaryOperator as Binary, Literal, MathFunction as Math};
        let call = |name, a, b| Constant::Call(name, vec![self.constant(a), self.constant(b)]);
        match self.module.global_expressions[handle] {
            Expression::Literal(Literal::U32(number)) => Constant::Number(number.into()),
            Expression::Literal(Literal::I32(number)) => Constant::Number(number.into()),
            Expression::Literal(Literal::AbstractInt(number)) => Constant::Number(number as f64),
            Expression::Constant(constant) => self.constant(self.module.constants[constant].init),
            Expression::As { expr, .. } => self.constant(expr),
            Expression::Override(constant) => {
                let constant = &self.module.overrides[constant];
                Constant::Override(
                    constant.name.clone().unwrap_or_default(),
                    constant.init.map(|init| self.constant(init).into()),
                )
            }
            Expression::Binary { op: Binary::Add, left, right } => call("+", left, right),
            Expression::Binary { op: Binary::Subtract, left, right } => call("-", left, right),
            Expression::Binary { op: Binary::Multiply, left, right } => call("*", left, right),
            Expression::Binary { op: Binary::Divide, left, right } => {
                Constant::Call("floor", vec![call("/", left, right)])
            }
            Expression::Binary { op: Binary::ShiftLeft, left, right } => call("<<", left, right),
            Expression::Binary { op: Binary::ShiftRight, left, right } => call(">>", left, right),
            Expression::Math { fun: Math::Min, arg, arg1: Some(other), .. } => call("min", arg, other),
            Expression::Math { fun: Math::Max, arg, arg1: Some(other), .. } => call("max", arg, other),
            _ => Constant::Unknown,
        }
    }
}

impl StructUse {
    fn add(&mut self, module: &naga::Module, function: &naga::Function, info: &FunctionInfo) {
        let type_of = |expression: Handle<Expression>| match info[expression].ty.inner_with(&module.types) {
            TypeInner::Pointer { base, .. } => Some(*base),
            _ => info[expression].ty.handle(),
        };
        for (_, expression) in function.expressions.iter() {
            match *expression {
                Expression::AccessIndex { base, index } => self.members.extend(type_of(base).map(|ty| (ty, index))),
                Expression::Load { pointer } => self.copied.extend(type_of(pointer)),
                _ => {}
            }
        }
    }
}

fn locations(interface: &[(&Binding, &TypeInner)]) -> Vec<(u32, ScalarKind, u8)> {
    let located = |(binding, inner): &(&Binding, &TypeInner)| match (binding, inner.vector_size_and_scalar()?) {
        (Binding::Location { location, .. }, (size, scalar)) => {
            Some((*location, scalar.kind, size.map_or(1, |size| size as u8)))
        }
        _ => None,
    };
    interface.iter().filter_map(located).collect()
}

/// Where `name:` stands in the declaration of a struct.
fn member_span(declaration: &Span, name: &str) -> Option<Span> {
    let text = declaration.text();
    let is_member = |at: &usize| {
        text[at + name.len()..].trim_start().starts_with(':')
            && !text[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
    };
    let start = declaration.range.start + text.match_indices(name).map(|(at, _)| at).find(is_member)?;
    Some(Span::new(&declaration.file, start..start + name.len()))
}

fn view_dimension(dimension: naga::ImageDimension, arrayed: bool) -> wgpu::TextureViewDimension {
    use {naga::ImageDimension as Image, wgpu::TextureViewDimension as View};
    match (dimension, arrayed) {
        (Image::D1, _) => View::D1,
        (Image::D2, false) => View::D2,
        (Image::D2, true) => View::D2Array,
        (Image::D3, _) => View::D3,
        (Image::Cube, false) => View::Cube,
        (Image::Cube, true) => View::CubeArray,
    }
}

fn storage_access(access: StorageAccess) -> wgpu::StorageTextureAccess {
    match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE)) {
        _ if access.contains(StorageAccess::ATOMIC) => wgpu::StorageTextureAccess::Atomic,
        (true, true) => wgpu::StorageTextureAccess::ReadWrite,
        (true, false) => wgpu::StorageTextureAccess::ReadOnly,
        (false, _) => wgpu::StorageTextureAccess::WriteOnly,
    }
}
