//! What an entry point needs and what it does.

use super::Shape;
use crate::source::Span;
use naga::ScalarKind;
use std::sync::Arc;

pub(crate) struct Entry {
    pub name: String,
    pub stage: naga::ShaderStage,
    pub span: Span,
    pub workgroup: [Constant; 3],
    /// Of its `var<workgroup>`s.
    pub shared_bytes: u64,
    /// Only those that it uses.
    pub variables: Vec<Variable>,
    pub overrides: Vec<Override>,
    /// Its `@location`s, in and out, with their kinds and widths.
    pub inputs: Vec<(u32, ScalarKind, u8)>,
    pub outputs: Vec<(u32, ScalarKind, u8)>,
    /// Whether it may leave some of its pixels or samples unwritten.
    pub may_discard: bool,
    /// Changes when any code that it reaches does.
    pub code: u64,
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub span: Span,
    pub class: Class,
    pub reads: bool,
    pub writes: bool,
    /// For a texture, the samplers that it is sampled with.
    pub samplers: Vec<String>,
    /// For a uniform, what would fill it if no resource does.
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub(crate) enum Class {
    Uniform(Arc<Shape>),
    Storage {
        shape: Arc<Shape>,
        writable: bool,
    },
    /// `kind` is `None` for a depth texture.
    Texture {
        dimension: wgpu::TextureViewDimension,
        kind: Option<ScalarKind>,
        multisampled: bool,
    },
    StorageTexture {
        dimension: wgpu::TextureViewDimension,
        format: wgpu::TextureFormat,
        access: wgpu::StorageTextureAccess,
    },
    Sampler {
        comparison: bool,
    },
}

/// A member of a uniform, with nested structs flattened.
#[derive(Clone)]
pub(crate) struct Field {
    pub name: String,
    pub span: Span,
    pub offset: u32,
    pub shape: Shape,
    /// The code names it, so something must fill it.
    pub needed: bool,
    /// The code names it or copies a struct that holds it, so it is filled if anything can.
    pub wanted: bool,
}

#[derive(Clone)]
pub(crate) struct Override {
    pub name: String,
    /// What wgpu calls it: its `@id` if it has one.
    pub key: String,
    pub span: Span,
    pub kind: ScalarKind,
    pub has_default: bool,
}

/// A whole number that may depend on `override`s.
pub(crate) enum Constant {
    Number(f64),
    Override(String, Option<Box<Constant>>),
    /// One of the expression language's operators or functions.
    Call(&'static str, Vec<Constant>),
    Unknown,
}
