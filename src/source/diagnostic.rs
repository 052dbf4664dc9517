//! Errors for users: a cause, the places that it concerns, and a way out.

use std::fmt;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Span;

/// More errors than this are the echo of one mistake, and take long to print.
const MAX_DIAGNOSTICS: usize = 100;

/// One error. It prints in rustc's style.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    message: String,
    /// The file, for an error that has no place inside one.
    file: Option<PathBuf>,
    /// The first is the place of the error; the rest explain it.
    labels: Vec<(Span, String)>,
    help: Option<String>,
}

impl Diagnostic {
    /// An error that concerns no file.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), file: None, labels: Vec::new(), help: None }
    }

    /// An error about a file as a whole.
    pub fn in_file(file: impl AsRef<Path>, message: impl Into<String>) -> Self {
        Self { file: Some(file.as_ref().to_owned()), ..Self::new(message) }
    }

    pub(crate) fn at(span: &Span, message: impl Into<String>) -> Self {
        Self::new(message).and(span, "")
    }

    /// Adds a place.
    pub(crate) fn and(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.labels.push((span.clone(), label.into()));
        self
    }

    /// Adds advice.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Advises the candidate that `written` is most likely a misspelling of, if any is near.
    pub(crate) fn suggest(self, written: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let lower = written.to_lowercase();
        let distance = |name: &str| match name.rsplit_once('/') {
            Some((_, last)) if last == written => 1,
            _ if name.len().abs_diff(written.len()) > 8 || name.len() > 200 => usize::MAX,
            _ => strsim::osa_distance(&lower, &name.to_lowercase()),
        };
        let nearest = candidates
            .into_iter()
            .filter(|name| name.as_ref() != written)
            .map(|name| (distance(name.as_ref()), name.as_ref().to_owned()))
            .min();
        match nearest {
            Some((distance, name)) if distance <= written.len().div_ceil(3).min(3) && distance < written.len() => {
                self.help(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }

    /// The cause, followed by the advice if there is any.
    pub fn message(&self) -> String {
        match &self.help {
            Some(help) => format!("{}; {help}", self.message),
            None => self.message.clone(),
        }
    }

    /// The file that the error is in.
    pub fn file(&self) -> Option<&Path> {
        self.labels.first().map(|(span, _)| span.file.path.as_path()).or(self.file.as_deref())
    }

    /// Line and column in [`Self::file`], counting characters from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.labels.first().map(|(span, _)| span.position())
    }

    /// The error with its source lines, with or without terminal colours.
    pub fn render(&self, colour: bool) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        for (index, (span, label)) in self.labels.iter().enumerate() {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let annotation = kind.span(span.range.clone()).label((!label.is_empty()).then_some(label.as_str()));
            let path = span.file.path.display().to_string();
            group = group.element(Snippet::source(&span.file.text).path(path).annotation(annotation));
        }
        if let Some(file) = self.file.as_ref().filter(|_| self.labels.is_empty()) {
            group = group.element(Origin::path(file.display().to_string()));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }

    fn repeats(&self, other: &Self) -> bool {
        let start = |diagnostic: &Self| diagnostic.labels.first().map(|(span, _)| span.range.start);
        self.message == other.message && self.file() == other.file() && start(self) == start(other)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

/// Every error of one attempt, each once.
#[derive(Clone, Default)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Adds an error, unless it is here already.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        if !self.is_full() && !self.0.iter().any(|known| known.repeats(&diagnostic)) {
            self.0.push(diagnostic);
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() >= MAX_DIAGNOSTICS
    }

    /// Notes the error of `result`, if it is one, so that work can go on.
    pub(crate) fn note<T>(&mut self, result: Result<T, impl Into<Self>>) -> Option<T> {
        result.map_err(|errors| self.extend(errors.into().0)).ok()
    }

    /// `value`, unless an error was noted.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns the errors print them legibly.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}
