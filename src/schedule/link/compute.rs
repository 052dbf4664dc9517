//! `Compute`: how many workgroups a pass dispatches.

use super::shading::Program;
use super::uniforms::Values;
use super::{Context, Linker};
use crate::lang::expr::Expr;
use crate::lang::formula::Formula;
use crate::lang::pass::{Compute, Pass};
use crate::schedule::graph::{Action, Role, Work};
use crate::schedule::recipe::Stages;
use crate::shader::Entry;
use crate::source::Diagnostic;
use naga::ShaderStage;

impl Linker<'_> {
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
        self.check_shared_memory(entry);
        if let (Some(groups), Some(workgroup)) = (&groups, &workgroup) {
            values.set_threads(groups.resized(3).with("*", workgroup.clone()));
        }
        let mut shading = self.shading(&program, &values, Stages::Compute(entry.name.clone()), &mut accesses)?;
        shading.workgroup = workgroup.clone();
        let extent = match (threads, groups) {
            (Some(threads), _) => Some(Expr::call("ceil", [threads.resized(3).with("/", workgroup?)])),
            (None, groups) => groups,
        };
        Some(Work { action: Action::Compute, accesses, shading: Some(shading), extent })
    }

    fn check_shared_memory(&mut self, entry: &Entry) {
        let (bytes, limit) = (entry.shared_bytes, self.graph.abilities.limits.max_compute_workgroup_storage_size);
        if bytes > limit.into() {
            let message =
                format!("`{}` uses {bytes} bytes of workgroup memory, past the device's limit of {limit}", entry.name);
            self.errors.push(Diagnostic::at(&entry.span, message));
        }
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
}
