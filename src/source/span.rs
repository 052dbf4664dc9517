//! Text files and byte ranges in them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// A text file as one build read it, without its byte-order mark.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct SourceFile {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Clone)]
pub(crate) struct Span {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl Span {
    /// Widens `range` to whole characters and cuts it to the file, so that any span can be printed.
    pub fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        let start = file.text.floor_char_boundary(range.start);
        let end = file.text.ceil_char_boundary(range.end.clamp(start, file.text.len()));
        Self { file: file.clone(), range: start..end }
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    /// Line and column of the start, in characters, counting from 1.
    pub fn position(&self) -> (usize, usize) {
        let before = &self.file.text[..self.range.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (line, column) = self.position();
        write!(f, "{}:{line}:{column}", self.file.path.display())
    }
}
