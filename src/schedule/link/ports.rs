//! The names of a graph's resources: `output`, its ports and its own.

use super::resources::zero;
use super::{Context, Linker, Named};
use crate::lang::Text;
use crate::lang::expr::{Expr, Op, Varies};
use crate::lang::pass::Use;
use crate::schedule::graph::{Body, Life, OUTPUT_FORMAT, Version, View};
use crate::source::{Diagnostic, SourceFile, Span};
use std::sync::Arc;

impl Linker<'_> {
    /// Names the ports and resources of a scope. Returns the passes that ports need before and after its own.
    pub(super) fn declare_resources(
        &mut self,
        context: &Context,
        call: Option<&Use>,
        caller: &Context,
    ) -> (Vec<usize>, Vec<usize>) {
        let files = self.scopes[context.scope].files.clone();
        let mut around = (Vec::new(), Vec::new());
        let output = match call {
            Some(call) => self.port(
                &Text { value: "output".into(), span: call.graph.span.clone() },
                call,
                caller,
                context,
                &mut around,
            ),
            None => Some(self.output(context.scope)),
        };
        self.scopes[context.scope].resources.insert("output".into(), Named::Linked(output));
        for (number, file) in files.iter().enumerate() {
            for port in file.ports.iter().filter(|port| port.value != "output") {
                self.check_name(port, context.scope);
                let view = match call {
                    Some(call) => self.port(port, call, caller, context, &mut around),
                    None => {
                        self.graph.open_port.get_or_insert(port.clone());
                        Some(self.add_resource(
                            context.scope,
                            port,
                            (Body::Unknown, Life::Transient, zero(), Vec::new()),
                        ))
                    }
                };
                self.scopes[context.scope].resources.insert(port.value.clone(), Named::Linked(view));
            }
            for (entry, (name, _)) in file.resources.0.iter().enumerate() {
                if self.check_name(name, context.scope).is_some() {
                    self.scopes[context.scope]
                        .resources
                        .insert(name.value.clone(), Named::Declared { file: number, entry });
                }
            }
        }
        let ports: Vec<&str> =
            files.iter().flat_map(|file| &file.ports).map(|port| port.as_str()).chain(["output"]).collect();
        for (call, (name, _)) in call.iter().flat_map(|call| call.bind.0.iter().map(move |entry| (call, entry))) {
            if !ports.contains(&name.as_str()) {
                let error = Diagnostic::at(&name.span, format!("`{}` has no port `{}`", call.graph.value, name.value));
                self.errors.push(error.help(format!("its ports are {}", ports.join(", "))).suggest(name, &ports));
            }
        }
        around
    }

    fn output(&mut self, scope: usize) -> View {
        // It is declared nowhere, so errors about it show this.
        let text = "output: Texture(format: Rgba16Float)".to_owned();
        let span = Span::new(&Arc::new(SourceFile { path: "(built in)".into(), text }), 0..6);
        let texture = self.plain_texture(OUTPUT_FORMAT, Expr::leaf(Op::OutputSize, 2, Varies::Never));
        self.add_resource(
            scope,
            &Text { value: "output".into(), span },
            (Body::Texture(texture), Life::Transient, zero(), Vec::new()),
        )
    }

    fn port(
        &mut self,
        port: &Text,
        call: &Use,
        caller: &Context,
        inner: &Context,
        around: &mut (Vec<usize>, Vec<usize>),
    ) -> Option<View> {
        let Some((_, bound)) = call.bind.0.iter().find(|(name, _)| name.value == port.value) else {
            let Some(scope) = self.scope_of(port, caller) else {
                let error = Diagnostic::at(&call.graph.span, format!("nothing is bound to the port `{}`", port.value))
                    .and(&port.span, "the port");
                return self.fail(error.help(format!("add `bind: {{\"{}\": \"a resource\"}}`", port.value)));
            };
            return self.resource_in(scope, port);
        };
        let formula = bound.as_ref()?;
        let view = self.view(formula, caller)?;
        if view.version != Version::Next {
            return Some(view);
        }
        // For a subgraph, `next(x)` is a resource of its own, copied from x as it starts and to x as it ends.
        let original = self.resource(&view);
        let name = Text { value: format!("next({})", original.name), span: original.span.clone() };
        let copy = self.add_resource(
            inner.scope,
            &name,
            (original.body.clone(), Life::Transient, original.init.clone(), Vec::new()),
        );
        self.graph.resources[copy.resource].stands_for = Some(view.resource);
        let whole = View { resource: view.resource, ..View::default() };
        around.0.extend(self.hidden_copy(
            &format!("({} in)", port.value),
            whole.clone(),
            copy.clone(),
            &formula.span,
            inner,
        ));
        around.1.extend(self.hidden_copy(&format!("({} out)", port.value), copy.clone(), whole, &formula.span, inner));
        Some(View { resource: copy.resource, version: Version::Current, ..view })
    }
}
