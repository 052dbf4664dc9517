//! A linked graph: subgraphs are in place, every name is resolved, and only `Repeat`s are left to unroll.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::desc::SamplerDesc;
use super::picture::Picture;
use super::recipe::Recipe;
use super::{Abilities, Param};
use crate::lang::expr::Expr;
use crate::lang::pass::Run;
use crate::lang::{Text, Value};
use crate::shader::{Scalar, Shape};
use crate::source::Span;

/// The place of `output` among a graph's resources, and among a schedule's instances.
pub(crate) const OUTPUT: usize = 0;
pub(crate) const OUTPUT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

#[derive(Default)]
pub(crate) struct Graph {
    pub file: PathBuf,
    pub abilities: Abilities,
    pub params: Vec<Param>,
    pub resources: Vec<Resource>,
    pub nodes: Vec<Node>,
    pub top: Group,
    /// Params, resources and passes by path. Paths here have no `Repeat` indices.
    pub param_paths: FxHashMap<String, usize>,
    pub resource_paths: FxHashMap<String, usize>,
    pub node_paths: FxHashMap<String, usize>,
    /// What the config sets.
    pub preset_params: Vec<(usize, Value)>,
    pub preset_toggles: Vec<(String, bool)>,
    /// A port that nothing is bound to. Such a graph can be checked, but runs only inside another.
    pub open_port: Option<Text>,
    /// Changes when any of its files does.
    pub contents: u64,
}

pub(crate) struct Resource {
    pub name: String,
    pub path: Arc<str>,
    pub span: Span,
    pub body: Body,
    pub life: Life,
    pub init: Init,
    pub reset_on: Vec<Cause>,
    /// The code of each `Once` pass that writes it.
    pub seeded_by: Vec<u64>,
    /// It is a buffer that is as long as its file, or as what the host wrote.
    pub sized_by_data: bool,
    /// For the copy that a port bound to `next(x)` works on: x.
    pub stands_for: Option<usize>,
}

#[derive(Clone)]
pub(crate) enum Body {
    Texture(Texture),
    Buffer(Buffer),
    Sampler(SamplerDesc),
    /// An open port, or a declaration with an error. Nothing that is done with it is an error.
    Unknown,
}

#[derive(Clone)]
pub(crate) struct Texture {
    pub format: wgpu::TextureFormat,
    pub dimension: wgpu::TextureDimension,
    pub size: Expr,
    pub mips: Expr,
    pub layers: Expr,
    pub samples: u32,
    pub usage: wgpu::TextureUsages,
}

#[derive(Clone)]
pub(crate) struct Buffer {
    pub count: Option<Expr>,
    pub shape: Arc<Shape>,
    /// The variable that gave it its shape.
    pub typed_at: Option<Span>,
    /// The most that any variable needs, whatever the count.
    pub least_size: u64,
    pub usage: wgpu::BufferUsages,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Transient,
    Persistent,
    /// An image or a sampler.
    Constant,
    Input,
    Queue,
}

#[derive(Clone)]
pub(crate) enum Init {
    /// Repeated over the channels of a texture or the scalars of a buffer. No numbers mean zero.
    Numbers(Arc<[Expr]>),
    /// One for each scalar.
    Table(Arc<[f64]>),
    Bytes(Arc<[u8]>),
    Picture(Arc<Picture>),
}

/// Something whose change resets a persistent resource.
#[derive(Clone)]
pub(crate) enum Cause {
    Param(String, Expr),
    File(String, u64),
    Camera,
    Reload,
}

pub(crate) struct Node {
    pub name: String,
    pub path: Arc<str>,
    pub span: Span,
    pub enabled: Option<Expr>,
    pub on_by_default: bool,
    pub run: Run,
    /// The outermost `Once` or `OnChange` node that it is, or is in.
    pub unit: Option<usize>,
    /// The `atomic` node that it is in.
    pub locked_by: Option<usize>,
    /// Copies that follow it, each if no pass writes its target.
    pub fallbacks: Vec<usize>,
    pub kind: Kind,
}

pub(crate) enum Kind {
    Use(Group),
    /// `depth` counts the `Repeat`s around it.
    Repeat {
        count: Expr,
        depth: usize,
        children: Vec<usize>,
    },
    Work(Work),
}

#[derive(Default)]
pub(crate) struct Group {
    pub resources: Vec<usize>,
    pub children: Vec<usize>,
}

pub(crate) struct Work {
    pub action: Action,
    pub accesses: Vec<Access>,
    pub shading: Option<Shading>,
    /// Workgroups, or vertices and instances. `None` if a buffer gives them, or the action has none.
    pub extent: Option<Expr>,
}

pub(crate) enum Action {
    Compute,
    Fullscreen,
    Draw,
    /// The recipe converts and scales, and is `None` between resources where that cannot be done.
    Copy(Option<Arc<Recipe>>),
    Clear(Option<Arc<[Expr]>>),
    /// With `true` it brings counters.
    Readback(bool),
    Native {
        call: Text,
        names: Vec<String>,
        values: Vec<(String, Expr)>,
    },
}

/// One use of a resource by a pass.
#[derive(Clone)]
pub(crate) struct Access {
    pub view: View,
    pub role: Role,
    pub reads: bool,
    pub writes: bool,
    /// It writes all of the view, and what was there does not matter.
    pub covers: bool,
    /// wgpu lets the pass use the view in no other way. A `read_write` variable is so even if it is only read.
    pub exclusive: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Storage,
    Uniform {
        size: u64,
    },
    Sampled(wgpu::TextureViewDimension),
    StorageTexture(wgpu::TextureViewDimension),
    Sampler,
    Target,
    /// The target of this number is resolved into it.
    Resolve(usize),
    Depth,
    /// Arguments of so many bytes.
    Indirect(u64),
    Indices,
    Transfer,
    Native,
}

impl Role {
    pub fn is_attachment(self) -> bool {
        matches!(self, Self::Target | Self::Resolve(_) | Self::Depth)
    }
}

/// A resource, or a part or a version of one.
#[derive(Clone, Default)]
pub(crate) struct View {
    pub resource: usize,
    pub version: Version,
    pub mip: Option<Expr>,
    pub layer: Option<Expr>,
    /// The way to a part of a buffer. It becomes `bytes` once all shaders have had their say about the buffer's type.
    pub selectors: Vec<Selector>,
    /// The offset of the part, and its size unless it runs to the end.
    pub bytes: Option<(Expr, Option<u64>)>,
}

#[derive(Clone)]
pub(crate) enum Selector {
    Member(Text),
    Element(Expr, Span),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Version {
    #[default]
    Current,
    Previous,
    Next,
}

/// A pipeline and what fills it.
pub(crate) struct Shading {
    pub recipe: Arc<Recipe>,
    /// By binding.
    pub slots: Vec<Slot>,
    pub overrides: Vec<(String, Expr)>,
    /// The threads of a compute shader's workgroup.
    pub workgroup: Option<Expr>,
}

pub(crate) enum Slot {
    /// One of the pass's accesses.
    Access(usize),
    Block {
        size: u64,
        fills: Vec<Fill>,
    },
}

/// A field of a uniform block.
pub(crate) enum Fill {
    Numbers {
        offset: u32,
        scalar: Scalar,
        lanes: u8,
        value: Expr,
    },
    /// The top left of one of [`MATRICES`](crate::lang::expr::MATRICES).
    Matrix {
        offset: u32,
        size: u8,
        which: usize,
    },
}

impl Node {
    pub fn work(&self) -> Option<&Work> {
        if let Kind::Work(work) = &self.kind { Some(work) } else { None }
    }

    /// What the graph file calls this kind of pass.
    pub fn kind_name(&self) -> &'static str {
        match &self.kind {
            Kind::Use(_) => "Use",
            Kind::Repeat { .. } => "Repeat",
            Kind::Work(work) => match work.action {
                Action::Compute => "Compute",
                Action::Fullscreen => "Fullscreen",
                Action::Draw => "Draw",
                Action::Copy(_) => "Copy",
                Action::Clear(_) => "Clear",
                Action::Readback(_) => "Readback",
                Action::Native { .. } => "Native",
            },
        }
    }
}

impl Work {
    pub fn recipe(&self) -> Option<&Arc<Recipe>> {
        if let Action::Copy(recipe) = &self.action {
            recipe.as_ref()
        } else {
            self.shading.as_ref().map(|shading| &shading.recipe)
        }
    }
}

impl Resource {
    pub fn texture(&self) -> Option<&Texture> {
        if let Body::Texture(texture) = &self.body { Some(texture) } else { None }
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let Body::Buffer(buffer) = &self.body { Some(buffer) } else { None }
    }
}

impl Access {
    pub fn new(view: View, role: Role, span: &Span) -> Self {
        Self { view, role, reads: false, writes: false, covers: false, exclusive: false, span: span.clone() }
    }

    pub fn reading(self) -> Self {
        Self { reads: true, ..self }
    }

    pub fn writing(self, covers: bool) -> Self {
        Self { writes: true, exclusive: true, covers, ..self }
    }
}

/// A path without the indices of its `Repeat`s.
pub(crate) fn without_indices(path: &str) -> String {
    path.split('/').map(|part| part.split('[').next().unwrap_or(part)).collect::<Vec<_>>().join("/")
}
