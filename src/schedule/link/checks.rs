//! What can be settled only once every pass has had its say: buffer types, parts of buffers, who may write what.

use rustc_hash::FxHashMap;
use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureUsages};

use super::Linker;
use crate::lang::Text;
use crate::lang::expr::{Expr, Op, Varies};
use crate::lang::pass::Run;
use crate::schedule::graph::{Access, Body, Graph, Init, Kind, Life, OUTPUT, Resource, Role, Selector, Version, Work};
use crate::shader::Shape;
use crate::source::Diagnostic;

impl Linker<'_> {
    pub(super) fn finish(&mut self) {
        // A pass with an error may be the one that would have given a buffer its type.
        let all_typed = self.errors.is_empty() && self.graph.open_port.is_none();
        let mut used = vec![false; self.graph.resources.len()];
        let Graph { nodes, resources, .. } = &mut self.graph;
        for node in nodes.iter_mut() {
            let Kind::Work(work) = &mut node.kind else { continue };
            for access in &mut work.accesses {
                used[access.view.resource] = true;
                let resource = &resources[access.view.resource];
                self.errors.note(check_write(access, resource));
                if all_typed || resource.buffer().is_some_and(|buffer| buffer.typed_at.is_some()) {
                    self.errors.note(locate(access, resource));
                }
            }
        }
        for (index, resource) in resources.iter_mut().enumerate() {
            self.errors.note(settle_buffer(resource, index, all_typed && used[index]));
        }
        for work in self.graph.nodes.iter().filter_map(|node| node.work()) {
            // Where both name a part, it takes the numbers to tell.
            let certain = |a: usize, b: usize| {
                [a, b].iter().all(|access| {
                    work.accesses[*access].view.mip.is_none() && work.accesses[*access].view.layer.is_none()
                })
            };
            self.errors.note(check_overlaps(&self.graph, work, certain));
        }
        self.check_units();
        self.share_usages();
    }

    fn check_units(&mut self) {
        let Graph { nodes, resources, .. } = &mut self.graph;
        let accesses = || {
            nodes
                .iter()
                .filter_map(|node| Some((node, node.work()?)))
                .flat_map(|(node, work)| work.accesses.iter().map(move |access| (node, work, access)))
        };
        let mut scratch = FxHashMap::default();
        for (node, work, access) in accesses().filter(|(.., access)| access.writes) {
            let (Some(unit), resource) = (node.unit, &mut resources[access.view.resource]) else { continue };
            if resource.life == Life::Transient && !matches!(resource.body, Body::Unknown) {
                scratch.entry(access.view.resource).or_insert_with(Vec::new).push(unit);
            } else if nodes[unit].run == Run::Once {
                resource.seeded_by.extend(work.shading.as_ref().map(|shading| shading.recipe.code_hash()));
            }
        }
        let readers =
            accesses().filter(|(.., access)| access.reads).map(|(node, _, access)| (access.view.resource, Some(node)));
        for (index, reader) in readers.chain([(OUTPUT, None)]) {
            let Some(units) = scratch
                .get(&index)
                .filter(|units| reader.and_then(|reader| reader.unit).is_none_or(|own| !units.contains(&own)))
            else {
                continue;
            };
            let (writer, resource) = (&nodes[units[0]], &resources[index]);
            let message = format!(
                "`{}` runs {:?}, so `{}`, which it writes for others, must be persistent",
                writer.path, writer.run, resource.path
            );
            self.errors.push(match reader {
                Some(reader) if index != OUTPUT => Diagnostic::at(&writer.span, message)
                    .and(&resource.span, "add `persistent: true`")
                    .and(&reader.span, "read here"),
                _ => Diagnostic::at(&writer.span, message)
                    .help("write to a persistent texture, and `Copy` that to `output`"),
            });
        }
    }

    /// Textures share memory only if their usages are equal too, so those that might get the same.
    fn share_usages(&mut self) {
        let mut usages = FxHashMap::<_, TextureUsages>::default();
        for _ in 0..2 {
            for resource in self.graph.resources.iter_mut().filter(|resource| resource.life == Life::Transient) {
                if let Body::Texture(texture) = &mut resource.body {
                    let shared =
                        usages.entry((texture.format, texture.dimension, texture.samples)).or_insert(texture.usage);
                    *shared |= texture.usage;
                    texture.usage = *shared;
                }
            }
        }
    }

    pub(super) fn check_binding_limits(&mut self, layout: &[wgpu::BindGroupLayoutEntry], pass: &Text) {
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
}

fn check_write(access: &Access, resource: &Resource) -> Result<(), Diagnostic> {
    let why = match (resource.life, access.view.version) {
        _ if !access.writes => return Ok(()),
        (_, Version::Previous) => "this is its `previous`",
        (Life::Constant, _) => "it never changes",
        (Life::Input | Life::Queue, _) => "the host fills it",
        _ => return Ok(()),
    };
    Err(Diagnostic::at(&access.span, format!("a pass cannot write `{}`: {why}", resource.path))
        .and(&resource.span, "declared here"))
}

/// Turns the members and elements that name a part of a buffer into bytes.
fn locate(access: &mut Access, resource: &Resource) -> Result<(), Diagnostic> {
    let Some(buffer) = resource.buffer().filter(|_| !access.view.selectors.is_empty()) else { return Ok(()) };
    let (mut shape, mut offset) = (&*buffer.shape, Expr::from(0.0));
    for selector in &access.view.selectors {
        let (inner, step) = match (selector, shape) {
            (Selector::Element(index, _), Shape::Array { element, stride, .. }) => {
                (&**element, index.with("*", f64::from(*stride)))
            }
            (Selector::Element(_, span), _) => return Err(Diagnostic::at(span, "this is not an array")),
            (Selector::Member(name), _) => {
                let members = if let Shape::Struct { members, .. } = shape { members.as_slice() } else { &[] };
                let unknown = || {
                    let error = Diagnostic::at(
                        &name.span,
                        format!("the type of `{}` has no member `{}` here", resource.path, name.value),
                    );
                    buffer
                        .typed_at
                        .iter()
                        .fold(error, |error, span| error.and(span, "its type"))
                        .suggest(name, members.iter().map(|member| &member.name))
                };
                let member = members.iter().find(|member| member.name == name.value).ok_or_else(unknown)?;
                (&member.shape, f64::from(member.offset).into())
            }
        };
        (shape, offset) = (inner, offset.with("+", step));
    }
    access.view.bytes = Some((offset, shape.tail().is_none().then(|| shape.size(0))));
    Ok(())
}

/// Checks a buffer's declaration against the type that shaders gave it, and gives it a count if its data has one.
fn settle_buffer(resource: &mut Resource, index: usize, used: bool) -> Result<(), Diagnostic> {
    let Body::Buffer(buffer) = &mut resource.body else { return Ok(()) };
    let tail = buffer.shape.tail().map(|(offset, element, _)| (offset, element.scalar_count(0)));
    let sized_by_data = resource.life == Life::Input || !matches!(resource.init, Init::Numbers(_));
    let fault = match (&resource.init, tail) {
        _ if !used && buffer.typed_at.is_none() => None,
        (_, Some(_)) if buffer.count.is_none() && !sized_by_data => {
            Some("needs a `count` for its runtime-sized array".to_owned())
        }
        (_, None) if buffer.count.is_some() => {
            Some("has a `count`, but its type has no runtime-sized array".to_owned())
        }
        (_, Some((1.., _))) if resource.life == Life::Queue => {
            Some("is a queue, so its type must be a plain `array<T>`".to_owned())
        }
        (Init::Table(table), _) => {
            let (numbers, fixed) = (table.len() as u64, buffer.shape.scalar_count(0));
            match tail {
                Some((_, each)) if numbers <= fixed || !(numbers - fixed).is_multiple_of(each) => {
                    Some(format!("has {numbers} numbers in its file, which do not fill whole elements of {each}"))
                }
                None if numbers != fixed => {
                    Some(format!("has {numbers} numbers in its file, and its type has {fixed}"))
                }
                _ => None,
            }
        }
        (Init::Bytes(bytes), _) => {
            let (length, stride) = (bytes.len() as u64, buffer.shape.size(1) - buffer.shape.size(0));
            let fits = length >= buffer.shape.size(1) && (length - buffer.shape.size(0)).is_multiple_of(stride);
            (!fits)
                .then(|| format!("has {length} bytes in its file, which do not fill its type, or whole elements of it"))
        }
        _ => None,
    };
    if tail.is_some() && buffer.count.is_none() {
        resource.sized_by_data = true;
        buffer.count = Some(Expr::leaf(Op::Length(index), 1, Varies::WithSettings).with("max", 1.0));
    }
    let error = fault.map(|fault| Diagnostic::at(&resource.span, format!("`{}` {fault}", resource.path)));
    error.map_or(Ok(()), |error| Err(buffer.typed_at.iter().fold(error, |error, span| error.and(span, "its type"))))
}

/// Refuses a pass that writes what it also uses in another way. `overlap` tells whether two accesses of one
/// resource meet.
pub(in crate::schedule) fn check_overlaps(
    graph: &Graph,
    work: &Work,
    overlap: impl Fn(usize, usize) -> bool,
) -> Result<(), Diagnostic> {
    for (index, a) in work.accesses.iter().enumerate().filter(|(_, access)| access.role != Role::Native) {
        for (other, b) in work.accesses[..index].iter().enumerate().filter(|(_, b)| b.view.resource == a.view.resource)
        {
            let (writer, user) = if a.exclusive { (a, b) } else { (b, a) };
            let resource = &graph.resources[a.view.resource];
            let (message, help) = match (writer.view.version, user.view.version) {
                (Version::Current, Version::Next) if writer.writes => {
                    ("writes both `x` and `next(x)`", "write only one of them")
                }
                (Version::Next, Version::Current) if user.writes => {
                    ("writes both `x` and `next(x)`", "write only one of them")
                }
                _ if !writer.exclusive => continue,
                (Version::Previous, _) => ("binds `previous(x)` as writable", "declare the variable read-only"),
                (Version::Current, Version::Previous) if !writer.writes => (
                    "binds `x` as writable beside `previous(x)`, and never writes it",
                    "declare the variable read-only",
                ),
                (one, two) if one != two || !overlap(index, other) => continue,
                _ if matches!(user.role, Role::Indirect(_)) => {
                    ("has `x` as its arguments and as writable storage", "keep the arguments in a buffer of their own")
                }
                _ => ("uses `x` as writable and in another way at once", "read `x` and write `next(x)`"),
            };
            let named = |text: &str| {
                text.replace("`x`", &format!("`{}`", resource.name)).replace("(x)", &format!("({})", resource.name))
            };
            return Err(Diagnostic::at(&writer.span, format!("this pass {}", named(message)))
                .and(&user.span, "the other use")
                .help(named(help)));
        }
    }
    Ok(())
}
