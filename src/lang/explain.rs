//! ron's errors, with their places and in words that say what to do.

use super::leading_name;
use super::read::{NOTED, skip_blanks, span_of};
use crate::source::Diagnostic;

pub(super) fn explain(part: &str, error: ron::error::SpannedError) -> Option<Diagnostic> {
    let offset = |at: ron::error::Position| {
        let line: usize = part.split_inclusive('\n').take(at.line - 1).map(str::len).sum();
        line + part[line..].chars().take(at.col - 1).map(char::len_utf8).sum::<usize>()
    };
    let (start, end) = (offset(error.span.start), offset(error.span.end));
    let span = span_of(skip_blanks(&part[start.min(end)..end]));
    let at_end_of_file = part.len() == span.file.text.len() && skip_blanks(&part[end..]).is_empty();
    Some(match error.code {
        ron::Error::Message(message) if message == NOTED => return None,
        ron::Error::NoSuchStructField { expected, found, outer } => {
            let message = format!("`{}` has no field `{found}`", outer.unwrap_or_default());
            Diagnostic::at(&span, message)
                .help(format!("its fields are {}", expected.join(", ")))
                .suggest(&found, expected)
        }
        ron::Error::NoSuchEnumVariant { expected, found, .. } => {
            Diagnostic::at(&span, format!("`{found}` is not known here"))
                .help(format!("expected one of {}", expected.join(", ")))
                .suggest(&found, expected)
        }
        ron::Error::MissingStructField { field, outer } => Diagnostic::at(
            &span_of(leading_name(part)),
            format!("`{}` needs the field `{field}`", outer.unwrap_or_default()),
        ),
        ron::Error::ExceededRecursionLimit => Diagnostic::at(&span, "brackets are nested deeper than the limit"),
        ron::Error::TrailingCharacters if part.starts_with(|c: char| c.is_ascii_digit()) => {
            Diagnostic::at(&span_of(part), "expected a whole number")
        }
        code if at_end_of_file => Diagnostic::at(&span, format!("the file ends too early: {}", syntax(&code, "").0)),
        code => {
            let (message, help) = syntax(&code, &span.file.text[span.range.start..]);
            help.into_iter().fold(Diagnostic::at(&span, message), Diagnostic::help)
        }
    })
}

/// The message and the advice for a mistake in RON's syntax, which `rest` starts with.
fn syntax(error: &ron::Error, rest: &str) -> (String, Option<&'static str>) {
    use ron::Error;
    let (message, help) = match error {
        Error::ExpectedComma if rest.starts_with(['.', '+', '-', '*', '/', '%', '<', '>', '=', '&', '|']) => {
            ("expected a comma", "an expression needs quotes around it")
        }
        Error::ExpectedComma => ("expected a comma", "or else a bracket or a quote before this is still open"),
        Error::ExpectedMapColon => {
            ("expected a colon", "write `field: value`; or else a bracket before this is still open")
        }
        Error::ExpectedString | Error::ExpectedChar => ("expected a string", "put it in double quotes"),
        Error::ExpectedIdentifier if rest.starts_with('"') => ("expected a name", "write it without quotes"),
        Error::ExpectedIdentifier | Error::SuggestRawIdentifier(_) => {
            ("expected a name", "a value says what it is and names its fields, as in `Float(default: 1)`")
        }
        Error::ExpectedMap => ("expected `{`", "this is a map, as in `{\"name\": value}`"),
        Error::ExpectedArray => ("expected `[`", "this is a list, as in `[first, second]`"),
        Error::ExpectedStructLike => {
            ("expected `(`", "fields and pairs stand in round brackets, as in `Sampler()` and `(0, 1)`")
        }
        Error::ExpectedBoolean => ("expected a boolean", "write `true` or `false`"),
        Error::ExpectedAttribute => ("expected `Graph` or `Config`", "a comment starts with `//`"),
        Error::InvalidEscape(_) => ("unknown escape in a string", "write paths with `/`"),
        other => {
            let message = other.to_string();
            let (first, rest) = message.split_at(message.ceil_char_boundary(1));
            return (first.to_lowercase() + rest, None);
        }
    };
    (message.to_owned(), Some(help))
}
