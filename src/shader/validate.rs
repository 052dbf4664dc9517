//! Runs naga over a shader, and turns its errors into ours.

use std::error::Error;

use naga::valid::{ModuleInfo, ValidationError, ValidationFlags};

use super::compose::{Composed, Joined};
use super::wording::in_wgsl_terms;
use crate::source::{Diagnostic, Diagnostics};

const MAX_ERRORS: usize = 10;

/// naga stops at its first error. To find the others, the declaration that has it is left out, with all that
/// depend on it, and the rest is tried again.
pub(super) fn validate(
    composed: &Composed,
    features: wgpu::Features,
) -> Result<(naga::Module, ModuleInfo, Joined), Diagnostics> {
    let mut errors = Diagnostics::default();
    let mut kept = vec![true; composed.items.len()];
    for _ in 0..MAX_ERRORS {
        let joined = composed.text(&kept, &[]);
        let fault = match compile(&joined.text, features) {
            Ok((module, info)) => return errors.or((module, info, joined)),
            Err(fault) => fault,
        };
        let (diagnostic, culprit) = fault.explain(composed, &joined);
        errors.push(diagnostic);
        let Some(culprit) = culprit else { break };
        kept[culprit] = false;
        while let Some(user) =
            (0..kept.len()).find(|&index| kept[index] && composed.mentioned(index).any(|(other, _)| !kept[other]))
        {
            kept[user] = false;
        }
    }
    Err(errors)
}

pub(super) struct Fault {
    message: String,
    /// The first is the place of the error.
    labels: Vec<(naga::Span, String)>,
    notes: Vec<String>,
    /// The function that it is in, for an error that has no place of its own.
    function: Option<String>,
}

pub(super) fn compile(text: &str, features: wgpu::Features) -> Result<(naga::Module, ModuleInfo), Fault> {
    let capabilities = wgpu_naga_bridge::features_to_naga_capabilities(features, wgpu::DownlevelFlags::compliant());
    let options = naga::front::wgsl::Options { capabilities, ..naga::front::wgsl::Options::new() };
    let module = naga::front::wgsl::Frontend::new_with_options(options).parse(text).map_err(|error| Fault {
        message: error.message().to_owned(),
        labels: error.labels().map(|(span, label)| (span, label.to_owned())).collect(),
        notes: error.notes().map(str::to_owned).collect(),
        function: None,
    })?;
    let mut validator =
        wgpu_naga_bridge::create_validator(features, wgpu::DownlevelFlags::compliant(), ValidationFlags::all());
    let info = validator.validate(&module).map_err(|error| invalid(&error, &module))?;
    Ok((module, info))
}

/// A validation error is a chain from the function to the cause, with a span for each link. The last says most.
fn invalid(error: &naga::WithSpan<ValidationError>, module: &naga::Module) -> Fault {
    let first: &(dyn Error + 'static) = error.as_inner();
    let chain: Vec<_> = std::iter::successors(Some(first), |&error| error.source()).map(ToString::to_string).collect();
    let causes = chain.iter().skip(usize::from(chain.len() > 1)).filter(|cause| !cause.starts_with("Expression ["));
    let message = Some(causes.cloned().collect::<Vec<_>>().join(": ")).filter(|causes| !causes.is_empty());
    Fault {
        message: in_wgsl_terms(&message.unwrap_or_else(|| chain.join(": ")), module),
        labels: error.spans().last().map(|(span, _)| (*span, String::new())).into_iter().collect(),
        notes: Vec::new(),
        function: match error.as_inner() {
            ValidationError::Function { name, .. } | ValidationError::EntryPoint { name, .. } => Some(name.clone()),
            _ => None,
        },
    }
}

impl Fault {
    fn explain(self, composed: &Composed, joined: &Joined) -> (Diagnostic, Option<usize>) {
        let placed = |(span, label): (naga::Span, String)| Some((joined.origin(composed, span.to_range()?)?, label));
        let mut labels: Vec<_> = self.labels.into_iter().filter_map(placed).collect();
        if labels.is_empty() {
            let named =
                composed.items.iter().enumerate().filter_map(|(index, item)| Some((index, item.name.as_ref()?)));
            let function = named.filter(|(_, name)| Some(&name.value) == self.function.as_ref());
            labels.extend(function.map(|(index, name)| ((index, name.span.clone()), String::new())));
        }
        let root = composed.items.last().map(|item| item.span.file.path.clone()).unwrap_or_default();
        let mut diagnostic = Diagnostic::in_file(root, &self.message);
        for ((_, span), label) in &labels {
            diagnostic = diagnostic.and(span, if *label == self.message { "" } else { label });
        }
        if !self.notes.is_empty() {
            diagnostic =
                diagnostic.help(self.notes.join("; ").replace(":; allowed type:", ":").replace("; allowed type:", ","));
        }
        let Some(((culprit, span), _)) = labels.first() else { return (diagnostic, None) };
        if self.message.contains("no definition in scope") || self.message.starts_with("unknown") {
            let nearby = composed.items[*culprit].mentions.keys().map(String::as_str);
            diagnostic = diagnostic.suggest(span.text(), composed.names().chain(nearby));
        }
        (diagnostic, Some(*culprit))
    }
}
