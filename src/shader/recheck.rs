//! Spares naga what it has accepted before. Without this a save of a library would cost a run over the whole library
//! for each shader that imports it.

use std::sync::{Arc, Mutex};

use naga::valid::ModuleInfo;
use rustc_hash::FxHashSet;

use super::compose::{Composed, Joined};
use super::items::ItemKind;
use super::{footprint, validate};
use crate::source::{Diagnostics, fingerprint};

/// What naga made of a text.
pub(super) struct Compiled {
    pub module: naga::Module,
    pub info: ModuleInfo,
    text: String,
}

/// This thread takes part, and does all of it where there are no others to be had.
pub(super) fn on_all_cores<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Sync) {
    let cores = if items.len() > 1 { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    let (threads, waiting) = (cores.min(items.len()), Mutex::new(items.iter_mut()));
    let run = || std::iter::from_fn(|| waiting.lock().ok()?.next()).for_each(&work);
    if threads <= 1 {
        return run();
    }
    std::thread::scope(|scope| {
        for _ in 1..threads {
            let _ = std::thread::Builder::new().stack_size(super::STACK_BYTES).spawn_scoped(scope, run);
        }
        run();
    });
}

/// For each declaration, a hash of it, of all that it builds on, and of the directives.
pub(super) fn deep_hashes(composed: &Composed) -> Vec<u64> {
    fn visit(composed: &Composed, index: usize, hashes: &mut [Option<u64>]) -> u64 {
        if let Some(hash) = hashes[index] {
            return hash;
        }
        let own = composed.items[index].hash;
        hashes[index] = Some(own);
        let hash =
            composed.mentioned(index).fold(own, |hash, (other, _)| fingerprint((hash, visit(composed, other, hashes))));
        *hashes[index].insert(hash)
    }
    let (directives, mut hashes) = (composed.hash(&composed.reach(&[])), vec![None; composed.items.len()]);
    (0..hashes.len()).map(|index| visit(composed, index, &mut hashes) ^ directives).collect()
}

/// Checks a shader, and gives a module with all that reflection needs. `unchecked` says which declarations are not
/// known to be valid, and `last` is what this gave for the same file before.
pub(super) fn check(
    composed: &Composed,
    unchecked: impl Fn(usize) -> bool,
    last: Option<Arc<Compiled>>,
    features: wgpu::Features,
) -> Result<(Arc<Compiled>, Joined), Diagnostics> {
    let compile = |joined: &Joined| {
        let (module, info) = validate::compile(&joined.text, features).ok()?;
        footprint::check(&module, &info, composed, joined).ok()?;
        Some(Arc::new(Compiled { module, info, text: joined.text.clone() }))
    };
    let in_parts = || {
        let mut names = FxHashSet::default();
        composed
            .items
            .iter()
            .filter_map(|item| item.name.as_ref())
            .all(|name| names.insert(name.as_str()))
            .then_some(())?;
        let all = || composed.items.iter().enumerate();
        // Of functions, only entry points start with an attribute that matters.
        let roots = all().filter(|(_, item)| item.kind != ItemKind::Inlined || item.span.text().starts_with('@'));
        let needed = composed.reach_from(roots.map(|(index, _)| index).collect());
        let others: Vec<_> = (0..needed.len()).filter(|index| !needed[*index] && unchecked(*index)).collect();
        if !others.is_empty() {
            compile(&composed.text(&composed.reach_from(others), &[]))?;
        }
        let joined = composed.text(&needed, &[]);
        Some((last.filter(|last| last.text == joined.text).or_else(|| compile(&joined))?, joined))
    };
    if let Some(checked) = in_parts() {
        return Ok(checked);
    }
    // Errors are explained from the whole.
    let (module, info, joined) = validate::validate(composed, features)?;
    footprint::check(&module, &info, composed, &joined)?;
    Ok((Arc::new(Compiled { module, info, text: joined.text.clone() }), joined))
}
