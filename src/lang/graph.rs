//! The top of a graph file, and its params.

use serde::Deserialize;

use super::formula::Formula;
use super::pass::Pass;
use super::resource::Resource;
use super::{Entries, List, Text};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Graph {
    pub extends: Option<Text>,
    pub ports: Vec<Text>,
    pub params: Entries<Param>,
    pub resources: Entries<Resource>,
    pub passes: List<Pass>,
}

macro_rules! params {
    ($($kind:ident)*) => {
        #[derive(Debug, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) enum Param {
            $($kind { default: Formula, range: Option<(f64, f64)>, doc: Option<String> },)*
            Choice { default: Text, options: Vec<Text>, doc: Option<String> },
        }

        impl Param {
            pub fn doc(&self) -> &str {
                match self {
                    $(Self::$kind { doc, .. })|* | Self::Choice { doc, .. } => doc.as_deref().unwrap_or_default(),
                }
            }

            /// The default and the range of any param but a `Choice`.
            pub fn numbers(&self) -> Option<(&Formula, Option<(f64, f64)>)> {
                match self {
                    $(Self::$kind { default, range, .. })|* => Some((default, *range)),
                    Self::Choice { .. } => None,
                }
            }
        }
    };
}

params!(Float Int Bool Vec2 Vec3 Vec4 Color);
