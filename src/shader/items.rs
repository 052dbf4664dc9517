//! One WGSL file as its imports and top-level declarations.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::tokens::{Token, tokens};
use crate::lang::Text;
use crate::source::{Diagnostic, SourceFile, Span, fingerprint};

/// Compilers recurse over a chain of operators or of `else if`s. Natively they get a stack that fits this many.
const MAX_CHAIN: usize = if cfg!(target_family = "wasm") { 250 } else { 5_000 };

/// A little under what naga and browsers take.
const MAX_BRACKETS: usize = 120;

pub(super) struct Parsed {
    pub file: Arc<SourceFile>,
    pub imports: Vec<Text>,
    pub items: Vec<Arc<Item>>,
}

pub(super) struct Item {
    pub span: Span,
    pub kind: ItemKind,
    pub name: Option<Text>,
    /// The names in it that may be those of other declarations, and how often each stands there.
    pub mentions: BTreeMap<String, u64>,
    /// Where `@group` and `@binding` stand. They are replaced, since names do the binding.
    pub numbering: Vec<Range<usize>>,
    pub tokens: u64,
    /// The same whatever the comments and the layout.
    pub hash: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ItemKind {
    /// `enable` and the like, which must come first.
    Directive,
    /// A `var` that needs a binding.
    Resource,
    /// A function, a constant or a type: compilers write it out at each use.
    Inlined,
    Other,
}

pub(super) fn parse(file: Arc<SourceFile>) -> Result<Parsed, Diagnostic> {
    let all = tokens(&file)?;
    let (mut imports, mut items) = (Vec::new(), Vec::new());
    let mut rest = &all[..];
    while let [first, others @ ..] = rest {
        rest = match (first.text, others) {
            (";", _) => others,
            ("#", [keyword, path, others @ ..]) if keyword.text == "import" && path.text.starts_with('"') => {
                imports
                    .push(Text { value: path.text.trim_matches('"').to_owned(), span: Span::new(&file, path.range()) });
                others
            }
            ("#", _) => {
                return Err(Diagnostic::at(&Span::new(&file, first.range()), "expected `#import \"file.wgsl\"`"));
            }
            _ => {
                let (item, others) = rest.split_at(item_length(&file, rest)?);
                items.push(Arc::new(describe(&file, item)));
                others
            }
        };
    }
    Ok(Parsed { file: file.clone(), imports, items })
}

/// The tokens in the first declaration. Brackets are matched here, because once files are joined naga would
/// report one that is left open in whichever file comes next.
fn item_length(file: &Arc<SourceFile>, tokens: &[Token<'_>]) -> Result<usize, Diagnostic> {
    let span = |token: &Token<'_>| Span::new(file, token.range());
    // For each open bracket, the length that the chain had outside it.
    let mut open: Vec<(&Token<'_>, usize)> = Vec::new();
    let mut chain = 0;
    for (index, token) in tokens.iter().enumerate() {
        let outside = open.last().map_or(0, |(_, outside)| *outside);
        match token.text {
            "(" | "[" | "{" => open.push((token, chain)),
            ")" | "]" | "}" => match open.pop() {
                Some((opener, _)) if ["()", "[]", "{}"].contains(&[opener.text, token.text].concat().as_str()) => {
                    let goes_on = token.text != "}" || tokens.get(index + 1).is_some_and(|next| next.text == "else");
                    chain = if goes_on {
                        outside + usize::from(token.text == "]")
                    } else {
                        open.last().map_or(0, |(_, outside)| *outside)
                    };
                }
                Some((opener, _)) => {
                    let error =
                        Diagnostic::at(&span(token), format!("this `{}` does not match the open bracket", token.text));
                    return Err(error.and(&span(opener), "still open"));
                }
                None => return Err(Diagnostic::at(&span(token), format!("this `{}` closes nothing", token.text))),
            },
            ";" | "," => chain = outside,
            "else" | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" => chain += 1,
            "." if !tokens[index.saturating_sub(1)].text.starts_with(|c: char| c.is_ascii_digit()) => chain += 1,
            _ => {}
        }
        if open.len() > MAX_BRACKETS {
            return Err(Diagnostic::at(&span(token), format!("brackets are nested past the limit of {MAX_BRACKETS}")));
        }
        if chain + open.len() > MAX_CHAIN {
            let error = Diagnostic::at(
                &span(token),
                format!("this statement is past the limit of {MAX_CHAIN} chained operators"),
            );
            return Err(error.help("split it with `let`"));
        }
        if open.is_empty() && matches!(token.text, ";" | "}") {
            return Ok(index + 1);
        }
    }
    Err(match open.pop() {
        Some((opener, _)) => {
            Diagnostic::at(&span(opener), format!("the file ends before this `{}` is closed", opener.text))
        }
        None => Diagnostic::at(&span(&tokens[tokens.len() - 1]), "the file ends in the middle of a declaration"),
    })
}

fn describe(file: &Arc<SourceFile>, tokens: &[Token<'_>]) -> Item {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let after = |start: usize, close: &str| {
        let mut depth = 0;
        let closed = |token: &Token<'_>| {
            depth += i32::from(token.text == text(start)) - i32::from(token.text == close);
            depth == 0
        };
        tokens[start..].iter().position(closed).map_or(tokens.len(), |length| start + length + 1)
    };
    let (mut at, mut numbering) = (0, Vec::new());
    while text(at) == "@" && at + 2 < tokens.len() {
        let end = if text(at + 2) == "(" { after(at + 2, ")") } else { at + 2 };
        if matches!(text(at + 1), "group" | "binding") {
            numbering.push(tokens[at].start..tokens[end - 1].range().end);
        }
        at = end;
    }
    let kind = match (text(at), text(at + 1), text(at + 2)) {
        ("enable" | "requires" | "diagnostic", ..) => ItemKind::Directive,
        ("var", "<", "uniform" | "storage") => ItemKind::Resource,
        ("var", "<", _) => ItemKind::Other,
        ("var", ..) => ItemKind::Resource,
        ("fn" | "const" | "override" | "struct" | "alias", ..) => ItemKind::Inlined,
        _ => ItemKind::Other,
    };
    let name_at = if text(at + 1) == "<" { after(at + 1, ">") } else { at + 1 };
    let named = matches!(text(at), "var" | "fn" | "const" | "override" | "struct" | "alias");
    let name = tokens.get(name_at).filter(|_| named);

    let mut mentions = BTreeMap::new();
    for (index, token) in tokens.iter().enumerate().filter(|(index, token)| token.is_name() && *index != name_at) {
        let member =
            matches!(text(index.wrapping_sub(1)), "." | "@") || (text(at) == "struct" && text(index + 1) == ":");
        if !member {
            *mentions.entry(token.text.to_owned()).or_default() += 1;
        }
    }
    let meaningful = tokens.iter().filter(|token| !numbering.iter().any(|range| range.contains(&token.start)));
    Item {
        span: Span::new(file, tokens[0].start..tokens[tokens.len() - 1].range().end),
        kind,
        name: name.map(|token| Text { value: token.text.to_owned(), span: Span::new(file, token.range()) }),
        mentions,
        tokens: tokens.len() as u64,
        hash: fingerprint(meaningful.map(|token| token.text).collect::<Vec<_>>()),
        numbering,
    }
}
