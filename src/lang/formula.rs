//! The syntax of expressions, and of the names in bindings, which share it: `next(x)`, `x.mip(level + 1)`.

use serde::{Deserialize, Deserializer};

use super::read::{Tuple, note, noted, parse_part, raw};
use crate::source::{Diagnostic, Span};

/// Keeps every walk over an expression well within the smallest stack.
const MAX_TOKENS: usize = 400;
const MAX_BRACKETS: usize = 32;

/// Weakest first. A longer sign stands before any shorter one that it starts with.
const OPERATORS: [&[&str]; 7] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["<<", ">>"], &["+", "-"], &["*", "/", "%"]];

/// An expression as written: in RON a number, a boolean, a string to parse, or a tuple or list of those.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Number(f64),
    /// `'rays'`
    Quoted(String),
    Name(String),
    /// A function or an operator. A tuple is a call of `vec`, and a negation one of `neg`.
    Call(String, Vec<Formula>),
    /// `x.size`, or with arguments `x.mip(1)`.
    Member(Box<Formula>, String, Option<Vec<Formula>>),
    /// `x[1]`
    Element(Box<Formula>, Box<Formula>),
}

impl Formula {
    /// The name that this is.
    pub fn name(&self) -> Option<&str> {
        if let Form::Name(name) = &self.form { Some(name) } else { None }
    }

    /// The items of a tuple, or else the formula itself.
    pub fn items(&self) -> &[Formula] {
        match &self.form {
            Form::Call(name, items) if name == "vec" => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Parses `text`, the value of the string literal at `literal`.
    pub fn parse(text: &str, literal: &Span) -> Result<Self, Diagnostic> {
        let mut parser = Parser { text, literal, at: 0, tokens: 0, brackets: 0 };
        let formula = parser.binary(0)?;
        if parser.rest().is_empty() {
            return Ok(formula);
        }
        Err(parser.expected("an operator").help(format!("the operators are {}", OPERATORS.concat().join(" "))))
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, span) = raw(deserializer)?;
        let tuple = |items: Vec<Formula>| Form::Call("vec".into(), items);
        let form = match text.as_bytes() {
            [b'"', ..] | [b'r', b'"' | b'#', ..] => {
                let text: String = noted(parse_part(text))?;
                return noted(Self::parse(&text, &span).map_err(note).ok());
            }
            [b'[', ..] => parse_part(text).map(tuple),
            [b'(', ..] => parse_part(text).map(|Tuple(items)| tuple(items)),
            [b'0', b'x' | b'b' | b'o', ..] => parse_part::<u32>(text).map(|number| Form::Number(number.into())),
            [first, ..] if first.is_ascii_alphabetic() => {
                let name = super::leading_name(text);
                if text[name.len()..].starts_with('(') {
                    note(Diagnostic::at(&span, "an expression needs quotes around it"));
                    return noted(None);
                }
                Some(Form::Name(name.to_owned()))
            }
            _ => parse_part(text).map(Form::Number),
        };
        Ok(Self { form: noted(form)?, span })
    }
}

struct Parser<'a> {
    text: &'a str,
    literal: &'a Span,
    at: usize,
    tokens: usize,
    brackets: usize,
}

type Parsed<T = Formula> = Result<T, Diagnostic>;

impl<'a> Parser<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    /// Escapes shift offsets, so a literal that has them is pointed at whole.
    fn span(&self, start: usize, end: usize) -> Span {
        if self.literal.text().get(1..=self.text.len()) != Some(self.text) {
            return self.literal.clone();
        }
        let base = self.literal.range.start + 1;
        Span::new(&self.literal.file, base + start..base + end)
    }

    fn made(&self, start: usize, form: Form) -> Formula {
        Formula { form, span: self.span(start, self.text[..self.at].trim_end().len()) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::at(&self.span(self.at, self.at + 1), format!("expected {what} in this expression"))
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.rest().starts_with(sign);
        self.at += if found { sign.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn name(&mut self) -> String {
        self.take_while(|c| c.is_alphanumeric() || c == '_').to_owned()
    }

    fn count_token(&mut self) -> Parsed<usize> {
        self.tokens += 1;
        self.rest();
        if self.tokens > MAX_TOKENS || self.brackets > MAX_BRACKETS {
            let limit =
                format!("this expression is past the limit of {MAX_TOKENS} terms or {MAX_BRACKETS} nested brackets");
            return Err(Diagnostic::at(self.literal, limit));
        }
        Ok(self.at)
    }

    fn binary(&mut self, strength: usize) -> Parsed {
        let Some(signs) = OPERATORS.get(strength) else { return self.unary() };
        self.rest();
        let start = self.at;
        let mut left = self.binary(strength + 1)?;
        while let Some(sign) = signs.iter().find(|sign| self.eat(sign)) {
            let right = self.binary(strength + 1)?;
            left = self.made(start, Form::Call(sign.to_string(), vec![left, right]));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let start = self.count_token()?;
        if let Some((_, name)) = [("-", "neg"), ("!", "!")].into_iter().find(|(sign, _)| self.eat(sign)) {
            let operand = self.unary()?;
            return Ok(self.made(start, Form::Call(name.into(), vec![operand])));
        }
        let mut formula = self.primary(start)?;
        loop {
            let form = if self.eat(".") {
                let name = Some(self.name()).filter(|name| !name.is_empty()).ok_or_else(|| self.expected("a name"))?;
                Form::Member(formula.into(), name, self.eat("(").then(|| self.list(")")).transpose()?)
            } else if self.eat("[") {
                let [index] = self.list("]")?.try_into().map_err(|_| self.expected("one index"))?;
                Form::Element(formula.into(), Box::new(index))
            } else {
                return Ok(formula);
            };
            formula = self.made(start, form);
            self.count_token()?;
        }
    }

    fn primary(&mut self, start: usize) -> Parsed {
        let form = match self.rest().chars().next() {
            Some('(') => {
                self.at += 1;
                match <[Formula; 1]>::try_from(self.list(")")?) {
                    Ok([inner]) => inner.form,
                    Err(items) => Form::Call("vec".into(), items),
                }
            }
            Some('\'') => {
                self.at += 1;
                let option = self.take_while(|c| c != '\'').to_owned();
                if self.eat("'") { Form::Quoted(option) } else { return Err(self.expected("a closing `'`")) }
            }
            Some('0'..='9' | '.') => Form::Number(self.number(start)?),
            Some(first) if first.is_alphabetic() || first == '_' => {
                let name = self.name();
                if self.eat("(") { Form::Call(name, self.list(")")?) } else { Form::Name(name) }
            }
            _ => return Err(self.expected("a number or a name")),
        };
        Ok(self.made(start, form))
    }

    fn number(&mut self, start: usize) -> Parsed<f64> {
        let part = |c: char| c.is_alphanumeric() || c == '.' || c == '_';
        let mantissa = self.take_while(part);
        if mantissa.ends_with(['e', 'E']) && !mantissa.starts_with("0x") && (self.eat("-") || self.eat("+")) {
            self.take_while(part);
        }
        let digits = self.text[start..self.at].replace('_', "");
        let number = match digits.strip_prefix("0x") {
            Some(hex) => u32::from_str_radix(hex, 16).map(f64::from).ok(),
            None => digits.trim_end().parse().ok(),
        };
        number.ok_or_else(|| Diagnostic::at(&self.span(start, self.at), format!("`{digits}` is not a number")))
    }

    fn list(&mut self, close: &str) -> Parsed<Vec<Formula>> {
        self.brackets += 1;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.binary(0)?);
            if !self.eat(",") && !self.rest().starts_with(close) {
                return Err(self.expected(&format!("`{close}`")));
            }
        }
        self.brackets -= 1;
        Ok(items)
    }
}
