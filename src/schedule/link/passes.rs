//! The tree of passes: what all kinds have in common, groups, and the places that `extends` puts passes in.

use std::sync::Arc;

use super::{Context, Linker, Patch};
use crate::lang::expr::{Expr, MAX_REPEAT_DEPTH, Op, Varies};
use crate::lang::pass::{Kind as Written, Pass, Repeat, Run};
use crate::lang::{self, Text};
use crate::schedule::graph::{Group, Kind, Node, View};
use crate::source::{Diagnostic, Span};

/// The path that a pass asks to stand at, if it does.
fn anchors(pass: &Pass) -> impl Iterator<Item = &Text> {
    [&pass.before, &pass.replace, &pass.after].into_iter().flatten()
}

impl Patch {
    fn pass(&self) -> &Pass {
        &self.file.passes.0[self.index]
    }
}

impl Linker<'_> {
    pub(super) fn top_passes(&mut self, files: &[Arc<lang::graph::Graph>], context: &Context) -> Vec<usize> {
        let all = || {
            files.iter().flat_map(|file| file.passes.0.iter().enumerate().map(move |(index, pass)| (file, index, pass)))
        };
        let key = |anchor: &Text| format!("{}{}", context.prefix, anchor.value);
        for (file, index, pass) in all() {
            if let Some(second) = anchors(pass).nth(1) {
                self.errors
                    .push(Diagnostic::at(&second.span, "a pass takes only one of `before`, `after` and `replace`"));
            }
            if let Some(anchor) = anchors(pass).next() {
                // Those of the graphs further out were added first, and have the last word.
                let waiting = self.patches.entry(key(anchor)).or_default();
                let place = waiting.iter().take_while(|patch| patch.scope == context.scope).count();
                waiting.insert(place, Patch { scope: context.scope, file: file.clone(), index });
            }
        }
        let mut children = Vec::new();
        all()
            .filter(|(.., pass)| anchors(pass).next().is_none())
            .for_each(|(.., pass)| self.place(pass, context, &mut children));
        for anchor in all().filter_map(|(.., pass)| anchors(pass).next()) {
            if self
                .patches
                .get(&key(anchor))
                .is_some_and(|waiting| waiting.iter().any(|patch| patch.scope == context.scope))
            {
                let paths = self.graph.node_paths.keys().filter_map(|path| path.strip_prefix(&context.prefix));
                self.errors.push(
                    Diagnostic::at(&anchor.span, format!("there is no pass `{}`", anchor.value)).suggest(anchor, paths),
                );
            }
        }
        children
    }

    /// Links a pass, or what replaces it, with the passes that go before and after it.
    fn place(&mut self, pass: &Pass, context: &Context, children: &mut Vec<usize>) {
        let patches = self.patches.remove(&format!("{}{}", context.prefix, pass.name.value)).unwrap_or_default();
        let place_patch = |linker: &mut Self, patch: &Patch, children: &mut Vec<usize>| {
            let host = context.host.or(Some(context.scope));
            linker.place(patch.pass(), &Context { scope: patch.scope, host, ..context.clone() }, children);
        };
        patches
            .iter()
            .filter(|patch| patch.pass().before.is_some())
            .for_each(|patch| place_patch(self, patch, children));
        match patches.iter().rfind(|patch| patch.pass().replace.is_some() && patch.pass().before.is_none()) {
            Some(patch) => place_patch(self, patch, children),
            None => children.extend(self.pass(pass, context)),
        }
        patches
            .iter()
            .filter(|patch| anchors(patch.pass()).count() == 1 && patch.pass().after.is_some())
            .for_each(|patch| place_patch(self, patch, children));
    }

    fn add_node(&mut self, name: &str, span: &Span, context: &Context) -> usize {
        self.graph.nodes.push(Node {
            name: name.to_owned(),
            path: format!("{}{name}", context.prefix).into(),
            span: span.clone(),
            enabled: None,
            on_by_default: true,
            run: Run::Always,
            unit: context.unit,
            locked_by: context.locked_by,
            fallbacks: Vec::new(),
            kind: Kind::Use(Group::default()),
        });
        self.graph.nodes.len() - 1
    }

    /// A copy that nobody wrote as a pass. No path leads to it.
    pub(super) fn hidden_copy(
        &mut self,
        name: &str,
        from: View,
        to: View,
        span: &Span,
        context: &Context,
    ) -> Option<usize> {
        let work = self.copy((from, span), (to, span))?;
        let id = self.add_node(name, span, context);
        self.graph.nodes[id].kind = Kind::Work(work);
        self.graph.nodes[id].locked_by = Some(id);
        Some(id)
    }

    fn pass(&mut self, pass: &Pass, outer: &Context) -> Option<usize> {
        let name = &pass.name;
        self.admit(1)?;
        if name.trim().is_empty() || name.contains(['/', '[', ']']) {
            return self
                .fail(Diagnostic::at(&name.span, "the name of a pass cannot be empty, or hold `/`, `[` or `]`"));
        }
        let id = self.add_node(name, &name.span, outer);
        let path = self.graph.nodes[id].path.clone();
        if let Some(first) = self.graph.node_paths.insert(path.to_string(), id) {
            let error = Diagnostic::at(&name.span, format!("duplicate pass name `{}`", name.value));
            return self.fail(error.and(&self.graph.nodes[first].span, "first used here"));
        }
        let context = Context { unit: outer.unit.or((pass.run != Run::Always).then_some(id)), ..outer.clone() };
        let enabled = pass.enabled.as_ref().and_then(|formula| self.number(formula, outer));
        let kind = self.kind(pass, id, &context);
        let fallbacks =
            pass.fallback.iter().filter_map(|(target, source)| self.fallback(name, target, source, outer)).collect();

        let node = &mut self.graph.nodes[id];
        // A plain `enabled: false` is where the toggle starts, so that the pass can still be switched on.
        node.on_by_default = enabled.as_ref().and_then(Expr::constant).is_none_or(|value| value.x() != 0.0);
        node.enabled = enabled.filter(|enabled| enabled.constant().is_none());
        (node.run, node.unit, node.fallbacks, node.kind) = (pass.run, context.unit, fallbacks, kind?);
        Some(id)
    }

    fn fallback(
        &mut self,
        pass: &Text,
        target: &Text,
        source: &lang::formula::Formula,
        context: &Context,
    ) -> Option<usize> {
        let written = self.errors.note(lang::formula::Formula::parse(target, &target.span))?;
        let (to, from) = (self.view(&written, context), self.view(source, context));
        self.hidden_copy(&format!("{} (fallback for {})", pass.value, target.value), from?, to?, &target.span, context)
    }

    fn kind(&mut self, pass: &Pass, id: usize, context: &Context) -> Option<Kind> {
        let inner = Context { prefix: format!("{}/", self.graph.nodes[id].path), ..context.clone() };
        if let (Written::Copy(_) | Written::Clear(_) | Written::Readback(_), Some((name, _))) =
            (&pass.kind, pass.set.0.first())
        {
            self.errors.push(Diagnostic::at(&name.span, "this kind of pass has nothing to `set`"));
        }
        Some(Kind::Work(match &pass.kind {
            Written::Use(call) => {
                let inner = Context { locked_by: context.locked_by.or(call.atomic.then_some(id)), ..inner };
                let path = self.loader.snapshot.resolve(&call.graph, &call.graph.span);
                return self.subgraph(&path, Some(&call.graph.span), Some((call, &pass.set)), &inner).map(Kind::Use);
            }
            Written::Repeat(repeat) => return self.repeat(pass, repeat, inner),
            Written::Compute(compute) => self.compute(pass, compute, context)?,
            Written::Fullscreen(fullscreen) => self.fullscreen(pass, fullscreen, context)?,
            Written::Draw(draw) => self.draw(pass, draw, context)?,
            Written::Copy(copy) => {
                let (from, to) = (self.view(&copy.from, context), self.view(&copy.to, context));
                self.copy((from?, &copy.from.span), (to?, &copy.to.span))?
            }
            Written::Clear(clear) => self.clear(clear, context)?,
            Written::Readback(readback) => self.readback(readback, context)?,
            Written::Native(native) => self.native(pass, native, context)?,
        }))
    }

    fn repeat(&mut self, pass: &Pass, repeat: &Repeat, mut inner: Context) -> Option<Kind> {
        let (count, depth) = (self.number(&repeat.count, &inner), inner.repeats);
        if depth == MAX_REPEAT_DEPTH {
            return self.fail(Diagnostic::at(
                &pass.name.span,
                format!("`Repeat`s are nested past the limit of {MAX_REPEAT_DEPTH}"),
            ));
        }
        inner.repeats += 1;
        inner.locals.extend(
            repeat
                .index
                .iter()
                .map(|name| (name.value.clone(), Some(Expr::leaf(Op::Index(depth), 1, Varies::Never).into()))),
        );
        let set: Vec<_> =
            pass.set.iter().map(|(name, formula)| (name.value.clone(), self.operand(formula, &inner))).collect();
        inner.locals.extend(set);
        let mut children = Vec::new();
        for child in &repeat.passes.0 {
            if let Some(anchor) = anchors(child).next() {
                self.errors.push(Diagnostic::at(
                    &anchor.span,
                    "only a pass at the top of its graph takes `before`, `after` or `replace`",
                ));
            }
            self.place(child, &inner, &mut children);
        }
        Some(Kind::Repeat { count: count?.floor(), depth, children })
    }
}
