//! A config file: a graph's name, with params and toggles for it.

use serde::{Deserialize, Deserializer};

use super::read::{Tuple, noted, parse_part, raw};
use super::{Entries, Located, Setting, Text};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Config {
    pub graph: Option<Text>,
    #[serde(alias = "params")]
    pub set: Entries<Located<Literal>>,
    pub off: Vec<Text>,
    pub on: Vec<Text>,
}

/// A number, a boolean, a tuple of numbers, or the option of a `Choice`.
#[derive(Debug)]
pub(crate) struct Literal(pub Setting);

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, _) = raw(deserializer)?;
        let numbers =
            |numbers: Vec<f64>| Setting::Text(numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(","));
        noted(match text.as_bytes() {
            [b'"', ..] => parse_part(text).map(Setting::Text),
            [b'(', ..] => parse_part(text).map(|Tuple(items)| numbers(items)),
            [b'[', ..] => parse_part(text).map(numbers),
            [first, ..] if first.is_ascii_alphabetic() => Some(super::leading_name(text).into()),
            _ => parse_part::<f64>(text).map(Setting::from),
        })
        .map(Self)
    }
}
