//! Files by path, the places inside them, and what to tell the user about those places.

mod diagnostic;
mod files;
mod snapshot;
mod span;
#[cfg(not(target_family = "wasm"))]
mod watch;

pub use diagnostic::{Diagnostic, Diagnostics};
pub use files::Files;
pub(crate) use files::write_atomically;
pub(crate) use snapshot::Snapshot;
pub(crate) use span::{SourceFile, Span};
#[cfg(not(target_family = "wasm"))]
pub(crate) use watch::{LONGEST_SAVE, Watcher};

/// A hash that stands in for the value when only "has it changed?" is asked.
pub(crate) fn fingerprint(value: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
