//! Joins a file and its imports into one text, with a way back from offsets to the files.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::items::{self, Item, ItemKind, Parsed};
use crate::lang::Text;
use crate::source::{Diagnostic, Snapshot, Span, fingerprint};

const MAX_IMPORT_DEPTH: usize = 64;
const MAX_ITEMS: usize = 20_000;
const MAX_MENTION_DEPTH: u32 = 500;

/// Drivers inline every call, so a few lines in which each function calls the last twice would keep one busy for ever.
const MAX_INLINED_TOKENS: u64 = 2_000_000;

/// The file at `path` and all that it imports, each once, and each after its own imports.
pub(super) fn gather(
    snapshot: &mut Snapshot,
    cache: &mut HashMap<PathBuf, Arc<Parsed>>,
    path: &Path,
    named_at: Option<&Span>,
) -> Result<Vec<Arc<Parsed>>, Diagnostic> {
    let mut gatherer = Gatherer { snapshot, cache, open: Vec::new(), done: Vec::new(), files: Vec::new() };
    gatherer.visit(path, named_at)?;
    Ok(gatherer.files)
}

struct Gatherer<'a> {
    snapshot: &'a mut Snapshot,
    cache: &'a mut HashMap<PathBuf, Arc<Parsed>>,
    /// The chain of imports that leads here. Like `done` it holds real paths, since a file has many spellings.
    open: Vec<PathBuf>,
    done: Vec<PathBuf>,
    files: Vec<Arc<Parsed>>,
}

impl Gatherer<'_> {
    fn visit(&mut self, path: &Path, named_at: Option<&Span>) -> Result<(), Diagnostic> {
        // Read even if it is done under another spelling, so that the link is watched.
        let file = self.snapshot.text(path, named_at)?;
        let real = self.snapshot.real_path(path);
        if self.done.contains(&real) {
            return Ok(());
        }
        if let (Some(start), Some(span)) = (self.open.iter().position(|open| *open == real), named_at) {
            let names = self.open[start..]
                .iter()
                .chain([&real])
                .map(|path| path.file_name().unwrap_or_default().to_string_lossy());
            return Err(Diagnostic::at(span, format!("import cycle: {}", names.collect::<Vec<_>>().join(" -> "))));
        }
        if let Some(span) = named_at.filter(|_| self.open.len() > MAX_IMPORT_DEPTH) {
            return Err(Diagnostic::at(span, format!("imports are nested past the limit of {MAX_IMPORT_DEPTH}")));
        }
        let parsed = match self.cache.get(path).filter(|parsed| parsed.file == file) {
            Some(parsed) => parsed.clone(),
            None => Arc::new(items::parse(file)?),
        };
        self.cache.insert(path.to_owned(), parsed.clone());
        self.open.push(real);
        for import in &parsed.imports {
            self.visit(&self.snapshot.resolve(import, &import.span), Some(&import.span))?;
        }
        self.done.extend(self.open.pop());
        self.files.push(parsed);
        Ok(())
    }
}

/// The declarations of a file and its imports. A set of them is a `bool` for each.
pub(super) struct Composed {
    pub items: Vec<Arc<Item>>,
    by_name: HashMap<String, usize>,
}

impl Composed {
    pub fn new(files: &[Arc<Parsed>]) -> Result<Self, Diagnostic> {
        let mut items: Vec<_> = files.iter().flat_map(|file| file.items.iter().cloned()).collect();
        items.sort_by_key(|item| item.kind != ItemKind::Directive);
        if let Some(item) = items.get(MAX_ITEMS) {
            return Err(Diagnostic::at(
                &item.span,
                format!("this shader is past the limit of {MAX_ITEMS} declarations"),
            ));
        }
        let names =
            items.iter().enumerate().filter_map(|(index, item)| Some((item.name.as_ref()?.value.clone(), index)));
        let composed = Self { by_name: names.collect(), items };
        let mut costs = vec![None; composed.items.len()];
        (0..costs.len()).try_for_each(|index| composed.cost(index, 0, &mut costs).map(drop))?;
        Ok(composed)
    }

    pub fn name(&self, name: &str) -> Option<&Text> {
        self.items[*self.by_name.get(name)?].name.as_ref()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    pub fn mentioned(&self, index: usize) -> impl Iterator<Item = (usize, u64)> {
        self.items[index].mentions.iter().filter_map(|(name, times)| Some((*self.by_name.get(name)?, *times)))
    }

    /// The tokens of an item with all calls written out, and the longest chain of declarations under it.
    fn cost(&self, index: usize, depth: u32, costs: &mut [Option<(u64, u32)>]) -> Result<(u64, u32), Diagnostic> {
        if let Some(cost) = costs[index] {
            return Ok(cost);
        }
        // A cycle counts as nothing here; naga reports it.
        costs[index] = Some((0, 0));
        let item = &self.items[index];
        let (mut tokens, mut height) = (item.tokens, 0);
        for (other, times) in self.mentioned(index).filter(|_| depth < MAX_MENTION_DEPTH) {
            let (other_tokens, other_height) = self.cost(other, depth + 1, costs)?;
            tokens += if self.items[other].kind == ItemKind::Inlined { other_tokens * times } else { 0 };
            height = height.max(other_height + 1);
        }
        let place = item.name.as_ref().map_or(&item.span, |name| &name.span);
        if height >= MAX_MENTION_DEPTH {
            return Err(Diagnostic::at(
                place,
                format!("declarations build on each other past the limit of {MAX_MENTION_DEPTH} deep"),
            ));
        }
        if tokens > MAX_INLINED_TOKENS {
            return Err(Diagnostic::at(
                place,
                format!(
                    "with its calls, constants and types written out, this is past the limit of {MAX_INLINED_TOKENS} tokens"
                ),
            ));
        }
        costs[index] = Some((tokens, height));
        Ok((tokens, height))
    }

    /// The directives, the declarations named, and all that those mention.
    pub fn reach(&self, names: &[&str]) -> Vec<bool> {
        self.reach_from(names.iter().filter_map(|name| self.by_name.get(*name).copied()).collect())
    }

    pub fn reach_from(&self, mut waiting: Vec<usize>) -> Vec<bool> {
        let mut reached: Vec<_> = self.items.iter().map(|item| item.kind == ItemKind::Directive).collect();
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                waiting.extend(self.mentioned(index).map(|(other, _)| other));
            }
        }
        reached
    }

    pub fn chosen<'a>(&'a self, set: &'a [bool]) -> impl Iterator<Item = (usize, &'a Item)> {
        self.items.iter().enumerate().filter(|(index, _)| set[*index]).map(|(index, item)| (index, &**item))
    }

    /// The same whatever the order of the declarations.
    pub fn hash(&self, set: &[bool]) -> u64 {
        fingerprint(self.chosen(set).map(|(_, item)| item.hash).collect::<std::collections::BTreeSet<_>>())
    }

    /// Writes out a set of declarations. Variables in `bound` get their places there as bindings, the rest later ones.
    pub fn text(&self, set: &[bool], bound: &[String]) -> Joined {
        let mut joined = Joined { text: String::new(), pieces: Vec::new() };
        let mut spare = bound.len()..;
        for (index, item) in self.chosen(set) {
            if item.kind == ItemKind::Resource {
                let place = item.name.as_ref().and_then(|name| bound.iter().position(|bound| *bound == name.value));
                let _ =
                    write!(joined.text, "@group(0) @binding({}) ", place.or_else(|| spare.next()).unwrap_or_default());
            }
            let start = joined.text.len();
            joined.pieces.push((start, index));
            joined.text.push_str(item.span.text());
            for range in item.numbering.iter().filter(|_| item.kind == ItemKind::Resource) {
                let at = start + range.start - item.span.range.start;
                joined.text.replace_range(at..at + range.len(), &" ".repeat(range.len()));
            }
            joined.text.push('\n');
        }
        joined
    }
}

pub(super) struct Joined {
    pub text: String,
    /// Where each declaration's own text starts, and which it is.
    pieces: Vec<(usize, usize)>,
}

impl Joined {
    /// The declaration that a range of the text is in, and the same range in its file.
    pub fn origin(&self, composed: &Composed, range: Range<usize>) -> Option<(usize, Span)> {
        let item_end = |(start, index): &(usize, usize)| start + composed.items[*index].span.range.len();
        let (start, index) = *self
            .pieces
            .get(self.pieces.partition_point(|piece| item_end(piece) < range.start))
            .or(self.pieces.last())?;
        let span = &composed.items[index].span;
        let inside = |offset: usize| (span.range.start + offset.saturating_sub(start)).min(span.range.end);
        Some((index, Span::new(&span.file, inside(range.start)..inside(range.end))))
    }
}
