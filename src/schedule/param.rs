//! A graph's params, and which values they accept.

use std::sync::Arc;

use crate::lang::expr::Expr;
use crate::lang::{Setting, Value};
use crate::source::Diagnostic;

/// A param of the running graph or of one of its subgraphs.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its name, after those of the passes that lead to it: `bloom/levels`.
    pub path: String,
    /// Its type.
    pub kind: ParamKind,
    /// The least and the most that each of its numbers may be.
    pub range: Option<(f64, f64)>,
    /// What the graph file says of it.
    pub doc: String,
    /// Whether the pass that uses its graph gives it a value, or its default follows other values. Setting the param overrides that.
    pub driven: bool,
    pub(crate) value: Expr,
}

/// The type of a [`Param`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// A number.
    Float,
    /// A whole number.
    Int,
    /// 0 or 1.
    Bool,
    /// Two, three or four numbers.
    Vector(u8),
    /// Linear red, green, blue and alpha.
    Color,
    /// The index of one of these options.
    Choice(Arc<[String]>),
}

impl ParamKind {
    pub(crate) fn width(&self) -> u8 {
        match self {
            Self::Vector(width) => *width,
            Self::Color => 4,
            _ => 1,
        }
    }
}

impl Param {
    /// The value that `setting` stands for, or why it does not fit.
    pub(crate) fn accept(&self, setting: &Setting) -> Result<Value, String> {
        let width = self.kind.width() as usize;
        let mut numbers = match (setting, &self.kind) {
            (Setting::Numbers(value), _) => value.lanes().to_vec(),
            (Setting::Text(text), ParamKind::Choice(options)) => {
                let index = options.iter().position(|option| option == text.trim_matches('\''));
                vec![index.ok_or_else(|| self.unknown_option(text, options))? as f64]
            }
            (Setting::Text(text), _) => self.parse(text)?,
        };
        match (numbers.len(), &self.kind) {
            (1, ParamKind::Color) => numbers = vec![numbers[0], numbers[0], numbers[0], 1.0],
            (3, ParamKind::Color) => numbers.push(1.0),
            (1, _) => numbers.resize(width, numbers[0]),
            _ => {}
        }
        let (low, high) = match &self.kind {
            ParamKind::Bool => (0.0, 1.0),
            ParamKind::Choice(options) => (0.0, options.len() as f64 - 1.0),
            _ => self.range.unwrap_or((f64::MIN, f64::MAX)),
        };
        let whole = matches!(self.kind, ParamKind::Int | ParamKind::Bool | ParamKind::Choice(_));
        // An f32 from the host may lie a hair outside a bound that was written in decimal.
        let outside = |number: &f64| {
            !(low as f32..=high as f32).contains(&(*number as f32)) || (whole && !(low..=high).contains(number))
        };
        let path = &self.path;
        if numbers.len() != width {
            Err(format!("`{path}` takes {width} number{}, not {}", if width == 1 { "" } else { "s" }, numbers.len()))
        } else if let Some(number) =
            numbers.iter().find(|number| !number.is_finite() || (whole && number.fract() != 0.0))
        {
            Err(format!("`{path}` takes a {} number, not {number}", if whole { "whole" } else { "finite" }))
        } else if let Some(number) = numbers.iter().find(|number| outside(number)) {
            Err(format!("{number} is outside the range of `{path}`, {low} to {high}"))
        } else {
            Ok(Value::new(numbers))
        }
    }

    fn parse(&self, text: &str) -> Result<Vec<f64>, String> {
        let number = |word: &str| match word.trim() {
            "true" | "on" => Ok(1.0),
            "false" | "off" => Ok(0.0),
            word => word.parse().map_err(|_| format!("`{word}` is not a number, which `{}` takes", self.path)),
        };
        text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']).split(',').map(number).collect()
    }

    fn unknown_option(&self, text: &str, options: &[String]) -> String {
        let error = Diagnostic::new(format!("`{text}` is not an option of `{}`", self.path));
        error.help(format!("its options are {}", options.join(", "))).suggest(text, options).message()
    }
}
