//! The resources that a graph file can declare. docs/language.md describes each field.

use serde::Deserialize;

use super::formula::Formula;
use super::gpu_names::{AddressMode, CompareFunction, FilterMode, TextureFormat};
use super::{Located, OneOrMany, Text};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Resource {
    Texture {
        format: Located<TextureFormat>,
        size: Option<Formula>,
        mips: Option<Formula>,
        layers: Option<Formula>,
        samples: Option<Located<u32>>,
        init: Option<Formula>,
        #[serde(default)]
        persistent: bool,
        #[serde(default)]
        reset_on: OneOrMany<Cause>,
    },
    Buffer {
        count: Option<Formula>,
        init: Option<Formula>,
        file: Option<Text>,
        #[serde(default)]
        persistent: bool,
        #[serde(default)]
        reset_on: OneOrMany<Cause>,
    },
    Image {
        file: Text,
        srgb: Option<bool>,
        format: Option<Located<TextureFormat>>,
        #[serde(default)]
        mips: bool,
    },
    Sampler {
        filter: Option<FilterMode>,
        mip_filter: Option<FilterMode>,
        address: Option<AddressMode>,
        compare: Option<CompareFunction>,
        anisotropy: Option<Located<u16>>,
    },
    /// A texture if it has a `format`, else a buffer.
    Input {
        count: Option<Formula>,
        #[serde(default)]
        queue: bool,
        format: Option<Located<TextureFormat>>,
        size: Option<Formula>,
        layers: Option<Formula>,
        init: Option<Formula>,
    },
}

/// An item of `reset_on`. Names may be written with or without quotes.
#[derive(Debug)]
pub(crate) struct Cause(pub Text);

impl<'de> Deserialize<'de> for Cause {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, span) = super::read::raw(deserializer)?;
        let bare = Some(super::leading_name(text)).filter(|name| !name.is_empty()).map(str::to_owned);
        Ok(Self(Text { value: super::read::noted(bare.or_else(|| super::read::parse_part(text)))?, span }))
    }
}
