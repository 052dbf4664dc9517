//! How the program speaks: results on standard output, all else on standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

use crate::{Diagnostic, Diagnostics, GpuError};

/// Why a command ends badly.
pub(super) enum Failure {
    Input(Diagnostics),
    Gpu(GpuError),
    Usage(String),
    /// All has been said, or nobody is listening any more.
    Quiet,
}

impl From<Diagnostics> for Failure {
    fn from(errors: Diagnostics) -> Self {
        Self::Input(errors)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Input(error.into())
    }
}

impl From<GpuError> for Failure {
    fn from(error: GpuError) -> Self {
        Self::Gpu(error)
    }
}

impl Failure {
    pub fn diagnostics(&self) -> Diagnostics {
        match self {
            Self::Input(errors) => errors.clone(),
            Self::Gpu(error) => Diagnostic::new(error.to_string()).into(),
            Self::Usage(message) => Diagnostic::new(message).into(),
            Self::Quiet => Diagnostics::default(),
        }
    }

    pub fn exit(self) -> ExitCode {
        errors(&self.diagnostics());
        ExitCode::from(if let Self::Usage(_) = self { 2 } else { 1 })
    }
}

pub(super) fn note(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// It shows only on a terminal, and goes when it is dropped.
pub(super) fn progress_bar(what: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left").expect("the template is good");
    ProgressBar::new(length).with_style(style).with_message(what).with_finish(ProgressFinish::AndClear)
}

pub(super) fn errors(errors: &Diagnostics) {
    let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    errors.iter().for_each(|error| note(format_args!("{}\n", error.render(colour))));
}

pub(super) fn result(text: impl Display) -> Result<(), Failure> {
    writeln!(std::io::stdout(), "{}", text.to_string().trim_end()).map_err(|_| Failure::Quiet)
}

/// An error about a file as a whole stands at its start.
pub(super) fn to_json(errors: &Diagnostics) -> Value {
    let entry = |error: &Diagnostic| {
        let (file, (line, column)) =
            (error.file().map(|file| file.to_string_lossy()).unwrap_or_default(), error.position().unwrap_or((1, 1)));
        json!({"file": file, "line": line, "column": column, "message": error.message()})
    };
    errors.iter().map(entry).collect()
}
