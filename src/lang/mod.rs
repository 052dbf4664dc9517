//! The graph language as it is written: the RON schema, configs and expressions. Names are not resolved here.

pub(crate) mod config;
mod explain;
pub(crate) mod expr;
pub(crate) mod formula;
pub(crate) mod gpu_names;
pub(crate) mod graph;
pub(crate) mod pass;
mod read;
pub(crate) mod resource;
mod value;

pub(crate) use read::{Entries, List, Located, OneOrMany, Text, block_comment, leading_name, parse};
pub use value::{Setting, Value};
