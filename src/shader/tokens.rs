//! Splits WGSL into words and signs, which is all that finding its declarations takes.

use std::ops::Range;
use std::sync::Arc;

use crate::lang::block_comment;
use crate::source::{Diagnostic, SourceFile, Span};

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// A name, a number, a string with its quotes, or one other character.
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| is_word(c) && !c.is_ascii_digit())
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || (!c.is_ascii() && !c.is_whitespace())
}

pub(super) fn tokens(file: &Arc<SourceFile>) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens = Vec::new();
    let mut rest = file.text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = file.text.len() - rest.len();
        let unclosed =
            |what| Diagnostic::at(&Span::new(file, start..start + 1), format!("this {what} is never closed"));
        let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
        let length = if rest.starts_with("//") {
            line()
        } else if rest.starts_with("/*") {
            block_comment(rest).ok_or_else(|| unclosed("comment"))?
        } else {
            let length = match first {
                '"' => rest[1..line()].find('"').ok_or_else(|| unclosed("string"))? + 2,
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            tokens.push(Token { text: &rest[..length], start });
            length
        };
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}
