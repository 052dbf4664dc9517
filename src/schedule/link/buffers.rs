//! The types, counts and parts of buffers, which are known only once every shader has had its say.

use super::Linker;
use crate::lang::expr::{Expr, Op, Varies};
use crate::schedule::graph::{Access, Body, Graph, Init, Kind, Life, Resource, Selector};
use crate::schedule::graph::{Action, Buffer};
use crate::shader::Shape;
use crate::source::Diagnostic;
use rustc_hash::FxHashMap;

impl Linker<'_> {
    pub(super) fn settle_buffers(&mut self) {
        // A pass with an error may be the one that would have given a buffer its type.
        let all_typed = self.errors.is_empty() && self.graph.open_port.is_none();
        self.spread_types();
        let Graph { nodes, resources, .. } = &mut self.graph;
        let mut used = vec![false; resources.len()];
        nodes
            .iter()
            .filter_map(|node| node.work())
            .flat_map(|work| &work.accesses)
            .for_each(|access| used[access.view.resource] = true);
        for index in 0..resources.len() {
            let original = resources[index].stands_for.and_then(|original| resources[original].buffer()).cloned();
            match (original, &mut resources[index].body) {
                (Some(original), Body::Buffer(buffer)) => {
                    *buffer = Buffer { usage: buffer.usage | original.usage, ..original }
                }
                _ => _ = self.errors.note(settle_buffer(&mut resources[index], index, all_typed && used[index])),
            }
        }
        for node in nodes {
            let Kind::Work(work) = &mut node.kind else { continue };
            for access in &mut work.accesses {
                let resource = &resources[access.view.resource];
                if all_typed || resource.buffer().is_some_and(|buffer| buffer.typed_at.is_some()) {
                    self.errors.note(locate(access, resource));
                }
            }
        }
    }

    /// A buffer that no shader names takes the type of one that it is copied from or to.
    fn spread_types(&mut self) {
        let mut partners = FxHashMap::<usize, Vec<usize>>::default();
        for work in self.graph.nodes.iter().filter_map(|node| node.work()) {
            if let (Action::Copy(_), [from, to]) = (&work.action, &work.accesses[..])
                && from.view.selectors.is_empty()
                && to.view.selectors.is_empty()
            {
                let (from, to) = (self.original(from.view.resource), self.original(to.view.resource));
                partners.entry(from).or_default().push(to);
                partners.entry(to).or_default().push(from);
            }
        }
        let resources = &mut self.graph.resources;
        let mut waiting: Vec<_> = (0..resources.len()).rev().collect();
        while let Some(index) = waiting.pop() {
            let Some(typed) = resources[index].buffer().filter(|buffer| buffer.typed_at.is_some()).cloned() else {
                continue;
            };
            for partner in partners.remove(&index).unwrap_or_default() {
                if let Body::Buffer(buffer) = &mut resources[partner].body
                    && buffer.typed_at.is_none()
                    && (typed.shape.tail().is_some() || buffer.count.is_none())
                {
                    (buffer.shape, buffer.typed_at) = (typed.shape.clone(), typed.typed_at.clone());
                    waiting.push(partner);
                }
            }
        }
    }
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
