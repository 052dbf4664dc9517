//! Reads RON with the place of each value, and carries on past an entry that does not fit the schema.
//!
//! ron keeps no spans, but a `RawValue` is a slice of its input, whose address gives the offset. serde has no
//! way to pass the file along, so it waits in a thread-local for the length of a parse.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};

use super::explain::explain;
use crate::source::{Diagnostic, Diagnostics, SourceFile, Span};

/// Each level of `Repeat` takes about four.
const MAX_NESTING: usize = 96;

/// The error of a value whose real error is already noted.
pub(super) const NOTED: &str = "noted";

thread_local! {
    static READING: RefCell<Option<(Arc<SourceFile>, Diagnostics)>> = const { RefCell::new(None) };
}

fn reading<R>(with: impl FnOnce(&Arc<SourceFile>, &mut Diagnostics) -> R) -> R {
    READING.with_borrow_mut(|reading| {
        let (file, errors) = reading.as_mut().expect("the schema's types are read only by `parse`");
        with(file, errors)
    })
}

/// Parses a whole file: as much of it as fits the schema, and the errors in the rest.
pub(crate) fn parse<T: DeserializeOwned>(file: &Arc<SourceFile>) -> (Option<T>, Diagnostics) {
    if skip_blanks(&file.text).is_empty() {
        return (None, Diagnostic::at(&Span::new(file, 0..0), "the file is empty, or all comment").into());
    }
    READING.set(Some((file.clone(), Diagnostics::default())));
    let value = parse_part(&file.text);
    (value, READING.take().map(|(_, errors)| errors).unwrap_or_default())
}

/// The name that a RON text starts with, such as `Graph`.
pub(crate) fn leading_name(text: &str) -> &str {
    let mut text = skip_blanks(text);
    while let Some((_, rest)) = text.strip_prefix("#![").and_then(|attribute| attribute.split_once(']')) {
        text = skip_blanks(rest);
    }
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

pub(super) fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let length = match text.get(..2) {
            Some("//") => text.find('\n'),
            Some("/*") => block_comment(text),
            _ => return text,
        };
        text = &text[length.unwrap_or(text.len())..];
    }
}

/// The length of the comment that `text` starts with. They nest, in RON as in WGSL.
pub(crate) fn block_comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

pub(super) fn span_of(part: &str) -> Span {
    reading(|file, _| {
        let start = part.as_ptr().addr() - file.text.as_ptr().addr();
        Span::new(file, start..start + part.len())
    })
}

/// Parses a slice of the file that is being read.
pub(super) fn parse_part<T: DeserializeOwned>(part: &str) -> Option<T> {
    let options =
        ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).with_recursion_limit(MAX_NESTING);
    options.from_str(part).map_err(|error| explain(part, error).map(note)).ok()
}

pub(super) fn note(diagnostic: Diagnostic) {
    reading(|_, errors| errors.push(diagnostic));
}

/// The next value as it is written, with its place.
pub(super) fn raw<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(&'de str, Span), D::Error> {
    let text = skip_blanks(<&RawValue>::deserialize(deserializer)?.get_ron());
    Ok((text, span_of(text.trim_end())))
}

pub(super) fn noted<T, E: de::Error>(value: Option<T>) -> Result<T, E> {
    value.ok_or_else(|| E::custom(NOTED))
}

/// A value and where it is written.
#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    pub value: T,
    pub span: Span,
}

pub(crate) type Text = Located<String>;

impl<T> std::ops::Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, span) = raw(deserializer)?;
        Ok(Self { value: noted(parse_part(text))?, span })
    }
}

/// A value that is `None` if it has an error, so that its neighbours are still read.
struct Attempt<T>(Option<T>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Attempt<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, _) = raw(deserializer)?;
        Ok(Self(if reading(|_, errors| errors.is_full()) { None } else { parse_part(text) }))
    }
}

/// A list, less the items that have errors.
#[derive(Debug)]
pub(crate) struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::<Attempt<T>>::deserialize(deserializer)?.into_iter().filter_map(|item| item.0).collect()))
    }
}

/// `x` or `[x, y]`.
#[derive(Debug)]
pub(crate) struct OneOrMany<T>(pub Vec<T>);

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, _) = raw(deserializer)?;
        noted(if text.starts_with('[') { parse_part(text) } else { parse_part(text).map(|one| vec![one]) }).map(Self)
    }
}

/// A map in the order written. A value with an error is `None`: its name is still declared, so its uses add no errors.
#[derive(Debug)]
pub(crate) struct Entries<T>(pub Vec<(Text, Option<T>)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Entries<T> {
    pub fn iter(&self) -> impl Iterator<Item = (&Text, &T)> {
        self.0.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)))
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.iter().find(|(key, _)| key.value == name).map(|(_, value)| value)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: DeserializeOwned> de::Visitor<'de> for EntriesVisitor<T> {
    type Value = Entries<T>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a map, as in {\"name\": value}")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = indexmap::IndexMap::<String, (Text, Option<T>)>::new();
        while let Some((name, Attempt(value))) = map.next_entry::<Text, Attempt<T>>()? {
            match entries.get(&name.value) {
                Some((first, _)) => note(
                    Diagnostic::at(&name.span, format!("duplicate name `{}`", name.value))
                        .and(&first.span, "first written here"),
                ),
                None => drop(entries.insert(name.value.clone(), (name, value))),
            }
        }
        Ok(Entries(entries.into_values().collect()))
    }
}

/// A RON tuple of any length.
pub(super) struct Tuple<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Tuple<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(0, Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Tuple<T> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a tuple")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self.0.push(item);
        }
        Ok(self)
    }
}
