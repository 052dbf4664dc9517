//! The passes that a graph file can declare. docs/language.md describes each field.

use serde::Deserialize;

use super::formula::Formula;
use super::gpu_names::{Blend, CompareFunction, Face, FrontFace, PrimitiveTopology};
use super::read::{note, noted, parse_part, raw, span_of};
use super::{Entries, List, Located, OneOrMany, Text, leading_name};
use crate::source::Diagnostic;

/// When a pass that is on does its work.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
pub(crate) enum Run {
    #[default]
    Always,
    Once,
    OnChange,
}

/// Declares the kinds of pass, each with the fields that all passes have. serde's `flatten` would do that too,
/// but loses the places of values and the names of unknown fields.
macro_rules! passes {
    (@pass { $($(#[$meta:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Debug)]
        pub(crate) struct Pass { $(pub $field: $type,)* pub kind: Kind }
    };
    (@kind { $($(#[$shared_meta:meta])* $shared:ident: $shared_type:ty,)* }
        $kind:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* }
    ) => {
        #[derive(Debug)]
        pub(crate) struct $kind { $(pub $field: $type,)* }

        impl $kind {
            fn parse(text: &str) -> Option<Pass> {
                #[derive(Deserialize)]
                #[serde(deny_unknown_fields)]
                struct $kind { $($(#[$shared_meta])* $shared: $shared_type,)* $($(#[$meta])* $field: $type,)* }

                let $kind { $($shared,)* $($field,)* } = parse_part(text)?;
                Some(Pass { $($shared,)* kind: Kind::$kind(Self { $($field,)* }) })
            }
        }
    };
    ($common:tt $($kind:ident $fields:tt)*) => {
        passes!(@pass $common);
        $(passes!(@kind $common $kind $fields);)*

        #[derive(Debug)]
        #[allow(clippy::large_enum_variant, reason = "passes are read once and then only borrowed")]
        pub(crate) enum Kind { $($kind($kind)),* }

        impl<'de> Deserialize<'de> for Pass {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let (text, _) = raw(deserializer)?;
                noted(match leading_name(text) {
                    $(stringify!($kind) => $kind::parse(text),)*
                    other => {
                        let kinds = [$(stringify!($kind)),*];
                        let error = Diagnostic::at(&span_of(other), format!("`{other}` is not a kind of pass"));
                        note(error.help(format!("expected one of {}", kinds.join(", "))).suggest(other, kinds));
                        None
                    }
                })
            }
        }
    };
}

passes! {
    {
        name: Text,
        #[serde(default)] set: Entries<Formula>,
        enabled: Option<Formula>,
        #[serde(default)] run: Run,
        #[serde(default)] fallback: Entries<Formula>,
        before: Option<Text>,
        after: Option<Text>,
        replace: Option<Text>,
    }
    Compute {
        shader: Text,
        entry: Option<Text>,
        #[serde(default)] bind: Entries<Formula>,
        #[serde(default)] discard: bool,
        over: Option<Formula>,
        groups: Option<Formula>,
        indirect: Option<Formula>,
    }
    Fullscreen {
        shader: Text,
        entry: Option<Text>,
        #[serde(default)] bind: Entries<Formula>,
        #[serde(default)] discard: bool,
        #[serde(default, alias = "targets")] target: OneOrMany<Formula>,
        #[serde(default)] blend: OneOrMany<Located<Blend>>,
        #[serde(default)] resolve: OneOrMany<Formula>,
        depth: Option<Formula>,
        depth_test: Option<CompareFunction>,
        depth_write: Option<bool>,
    }
    Draw {
        shader: Text,
        entry: Option<Text>,
        vertex: Option<Text>,
        fragment: Option<Text>,
        #[serde(default)] bind: Entries<Formula>,
        #[serde(default)] discard: bool,
        #[serde(default, alias = "targets")] target: OneOrMany<Formula>,
        #[serde(default)] blend: OneOrMany<Located<Blend>>,
        #[serde(default)] resolve: OneOrMany<Formula>,
        depth: Option<Formula>,
        depth_test: Option<CompareFunction>,
        depth_write: Option<bool>,
        depth_bias: Option<(i32, f32)>,
        topology: Option<PrimitiveTopology>,
        cull: Option<Face>,
        front: Option<FrontFace>,
        vertices: Option<Formula>,
        instances: Option<Formula>,
        indices: Option<Formula>,
        indirect: Option<Formula>,
    }
    Copy {
        from: Formula,
        to: Formula,
    }
    Clear {
        target: Formula,
        value: Option<Formula>,
    }
    Readback {
        from: Formula,
        #[serde(default)] counters: bool,
    }
    Use {
        graph: Text,
        #[serde(default)] bind: Entries<Formula>,
        #[serde(default)] atomic: bool,
    }
    Repeat {
        count: Formula,
        index: Option<Text>,
        passes: List<Pass>,
    }
    Native {
        call: Option<Text>,
        #[serde(default)] reads: OneOrMany<Formula>,
        #[serde(default)] writes: OneOrMany<Formula>,
    }
}
