//! The memory that a shader holds outside its bindings.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Handle, Module, Type, TypeInner};

use super::compose::{Composed, Joined};
use crate::source::Diagnostic;

/// Each thread has a copy of its own, which a software driver keeps on the stack.
const MAX_VALUE_BYTES: u32 = 64 << 10;

/// Refuses a variable or a value that is too large for a thread.
pub(super) fn check(
    module: &Module,
    info: &ModuleInfo,
    composed: &Composed,
    joined: &Joined,
) -> Result<(), Diagnostic> {
    let too_large = |ty: &TypeInner| ty.size(module.to_ctx()) > MAX_VALUE_BYTES;
    let declared = |ty: Handle<Type>| too_large(&module.types[ty].inner);
    let in_function = |(function, info): (&naga::Function, &FunctionInfo)| {
        let local = function.local_variables.iter().find(|(_, local)| declared(local.ty));
        let value =
            || function.expressions.iter().find(|(value, _)| too_large(info[*value].ty.inner_with(&module.types)));
        local
            .map(|(local, _)| function.local_variables.get_span(local))
            .or_else(|| Some(function.expressions.get_span(value()?.0)))
    };
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries =
        module.entry_points.iter().enumerate().map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let private =
        module.global_variables.iter().find(|(_, global)| global.space == AddressSpace::Private && declared(global.ty));
    let found = private
        .map(|(global, _)| module.global_variables.get_span(global))
        .or_else(|| functions.chain(entries).find_map(in_function));
    let Some((_, span)) = found.and_then(|span| joined.origin(composed, span.to_range().unwrap_or_default())) else {
        return Ok(());
    };
    let error = Diagnostic::at(&span, format!("this is past the limit of {MAX_VALUE_BYTES} bytes for one value"));
    Err(error.help("keep it in a buffer, and read single elements"))
}

/// The workgroup memory that an entry point uses, counted as WebGPU counts it.
pub(super) fn shared_bytes(module: &Module, info: &FunctionInfo) -> u64 {
    let shared = module
        .global_variables
        .iter()
        .filter(|(handle, global)| global.space == AddressSpace::WorkGroup && !info[*handle].is_empty());
    shared.map(|(_, global)| u64::from(module.types[global.ty].inner.size(module.to_ctx())).next_multiple_of(16)).sum()
}
