//! Resolves what names a resource or a part of one: `x`, `bloom/chain.mip(1)`, `next(x)`, `args.draws[2]`.

use super::{Context, Linker};
use crate::lang::Text;
use crate::lang::expr::{Expr, Op, Varies};
use crate::lang::formula::{Form, Formula};
use crate::schedule::graph::{Body, Life, Selector, Version, View};
use crate::source::{Diagnostic, Span};

const PROPERTIES: [&str; 7] = ["size", "count", "width", "height", "depth", "mips", "layers"];

impl Linker<'_> {
    pub(super) fn scope_of(&self, name: &str, context: &Context) -> Option<usize> {
        [Some(context.scope), context.host]
            .into_iter()
            .flatten()
            .find(|scope| self.scopes[*scope].resources.contains_key(name))
    }

    pub(super) fn resource_names(&self, context: &Context) -> Vec<String> {
        [Some(context.scope), context.host]
            .into_iter()
            .flatten()
            .flat_map(|scope| self.scopes[scope].resources.keys().cloned())
            .collect()
    }

    /// Whether a formula that stands where a number could names a resource instead.
    pub(super) fn is_view(&self, formula: &Formula, context: &Context) -> bool {
        match &formula.form {
            Form::Name(name) => {
                self.scope_of(name, context).is_some() && !context.locals.iter().any(|(local, _)| local == name)
            }
            Form::Call(..) if let Some((_, rest)) = self.split_path(formula, context) => {
                !matches!(rest.form, Form::Member(_, _, None))
            }
            Form::Call(name, _) => name == "previous" || name == "next",
            Form::Member(base, _, Some(_)) => self.is_view(base, context),
            _ => false,
        }
    }

    /// The path of a pass above, and what follows it, for a formula that would otherwise be a division.
    pub(super) fn split_path<'f>(&self, formula: &'f Formula, context: &Context) -> Option<(String, &'f Formula)> {
        let Form::Call(sign, sides) = &formula.form else { return None };
        let passes = Some(sides).filter(|_| sign == "/")?[0].span.text().replace(' ', "");
        let is_pass = self.graph.node_paths.contains_key(&format!("{}{passes}", self.scopes[context.scope].prefix));
        (is_pass && self.lookup(&passes, context).is_none()).then(|| (passes + "/", &sides[1]))
    }

    pub(super) fn view(&mut self, formula: &Formula, context: &Context) -> Option<View> {
        self.view_under("", formula, context)
    }

    /// `passes` is the part of a path that leads to the subgraph that has the resource.
    pub(super) fn view_under(&mut self, passes: &str, formula: &Formula, context: &Context) -> Option<View> {
        let span = &formula.span;
        match &formula.form {
            Form::Name(name) if passes.is_empty() => match self.scope_of(name, context) {
                Some(scope) => self.resource_in(scope, name),
                None => self.fail(
                    Diagnostic::at(span, format!("unknown resource `{name}`"))
                        .suggest(name, self.resource_names(context)),
                ),
            },
            Form::Name(name) => self.resource_at(&format!("{}{passes}{name}", self.scopes[context.scope].prefix), span),
            Form::Call(sign, sides) if sign == "/" => {
                self.view_under(&format!("{passes}{}/", sides[0].span.text().replace(' ', "")), &sides[1], context)
            }
            Form::Call(name, inner) if inner.len() == 1 && (name == "previous" || name == "next") => {
                let view = self.view(&inner[0], context)?;
                self.versioned(view, if name == "next" { Version::Next } else { Version::Previous }, span)
            }
            Form::Member(base, part, Some(index)) if index.len() == 1 && (part == "mip" || part == "layer") => {
                let (view, index) = (self.view_under(passes, base, context), self.number(&index[0], context));
                let (mut view, index) = (view?, index?.floor());
                if !matches!(self.resource(&view).body, Body::Texture(_) | Body::Unknown) {
                    return self.fail(Diagnostic::at(
                        span,
                        format!("`{}` is not a texture, so it has no {part}s", self.resource(&view).path),
                    ));
                }
                // A port may be a part already, and then this counts from there.
                let chosen = if part == "mip" { &mut view.mip } else { &mut view.layer };
                *chosen = Some(chosen.as_ref().map_or(index.clone(), |first| first.with("+", index)));
                Some(view)
            }
            Form::Member(base, member, None) => {
                self.select(passes, base, Selector::Member(Text { value: member.clone(), span: span.clone() }), context)
            }
            Form::Element(base, index) => {
                let index = self.number(index, context)?.floor();
                self.select(passes, base, Selector::Element(index, span.clone()), context)
            }
            _ => self.fail(
                Diagnostic::at(span, "expected a resource")
                    .help("write `x`, `x.mip(n)`, `x.layer(n)`, `previous(x)` or `next(x)`"),
            ),
        }
    }

    fn resource_at(&mut self, path: &str, span: &Span) -> Option<View> {
        if let Some(&resource) = self.graph.resource_paths.get(path) {
            let in_repeat = path.match_indices('/').any(|(at, _)| {
                self.graph
                    .node_paths
                    .get(&path[..at])
                    .is_some_and(|node| self.graph.nodes[*node].kind_name() == "Repeat")
            });
            let error = Diagnostic::at(span, format!("`{path}` is in a `Repeat`, so there is one for each round"));
            return if in_repeat { self.fail(error) } else { Some(View { resource, ..View::default() }) };
        }
        let error = Diagnostic::at(span, format!("no subgraph above this has a resource `{path}`"));
        self.fail(error.suggest(path, self.graph.resource_paths.keys()))
    }

    fn select(&mut self, passes: &str, base: &Formula, selector: Selector, context: &Context) -> Option<View> {
        let mut view = self.view_under(passes, base, context)?;
        if !matches!(self.resource(&view).body, Body::Buffer(_) | Body::Unknown) {
            return self.fail(
                Diagnostic::at(&base.span, "only a buffer has members and elements")
                    .help("parts of a texture are `.mip(n)` and `.layer(n)`"),
            );
        }
        view.selectors.push(selector);
        Some(view)
    }

    fn versioned(&mut self, view: View, version: Version, span: &Span) -> Option<View> {
        let resource = self.resource(&view);
        let error = match (version, resource.life) {
            _ if view.version != Version::Current => {
                Diagnostic::at(span, format!("this is a `previous` or `next` of `{}` already", resource.path))
            }
            _ if matches!(resource.body, Body::Unknown) => return Some(View { version, ..view }),
            (_, Life::Persistent) | (Version::Next, Life::Transient) => return Some(View { version, ..view }),
            (Version::Next, _) => {
                Diagnostic::at(span, format!("passes cannot write `{}`, so it has no `next`", resource.path))
            }
            _ => {
                Diagnostic::at(span, format!("`previous` needs a persistent resource, and `{}` is not", resource.path))
                    .help("add `persistent: true`")
            }
        };
        self.fail(error.and(&resource.span, "declared here"))
    }

    /// A texture's size at the view's mip, a buffer's count, or what a queue delivers in this frame.
    pub(super) fn size_of(&mut self, view: &View, span: &Span) -> Option<Expr> {
        let resource = self.resource(view);
        let length = |varies| Expr::leaf(Op::Length(self.original(view.resource)), 1, varies);
        Some(match &resource.body {
            Body::Texture(texture) => view
                .mip
                .as_ref()
                .map_or(texture.size.clone(), |mip| texture.size.with(">>", mip.clone()).with("max", 1.0)),
            Body::Buffer(_) if resource.life == Life::Queue => length(Varies::EachFrame),
            Body::Buffer(buffer) => buffer.count.clone().unwrap_or_else(|| length(Varies::WithSettings)),
            Body::Sampler(_) => return self.fail(Diagnostic::at(span, "a sampler has no size")),
            Body::Unknown => return None,
        })
    }

    pub(super) fn property(&mut self, view: &View, name: &str, span: &Span) -> Option<Expr> {
        let size = self.size_of(view, span)?;
        let one_if = |chosen: &Option<Expr>, all: &Expr| if chosen.is_some() { 1.0.into() } else { all.clone() };
        Some(match (name, self.resource(view).texture()) {
            ("size", _) | ("count", None) => size,
            ("width", Some(_)) => size.resized(3).swizzle(&[0]),
            ("height", Some(_)) => size.resized(3).swizzle(&[1]),
            ("depth", Some(_)) => size.resized(3).swizzle(&[2]),
            ("mips", Some(texture)) => one_if(&view.mip, &texture.mips),
            ("layers", Some(texture)) => one_if(&view.layer, &texture.layers),
            _ => {
                return self.fail(
                    Diagnostic::at(span, format!("`{}` has no `{name}`", self.resource(view).path))
                        .suggest(name, PROPERTIES),
                );
            }
        })
    }
}
