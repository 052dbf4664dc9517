//! All that it takes to compile a pipeline. Equal hashes mean equal pipelines, within a build and across reloads.

use std::sync::Arc;

use crate::shader::Shader;
use crate::source::{Diagnostic, Span, fingerprint};

/// The vertex stage of a `Fullscreen` pass: one triangle over the whole target, at the far plane.
pub(crate) const FULLSCREEN_ENTRY: &str = "frameloom_fullscreen";
const FULLSCREEN: &str = "
struct FrameloomCorner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex
fn frameloom_fullscreen(@builtin(vertex_index) corner: u32) -> FrameloomCorner {
    let uv = vec2f(f32((corner << 1) & 2), f32(corner & 2));
    return FrameloomCorner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}
";

pub(crate) struct Recipe {
    pub hash: u64,
    pub label: String,
    /// The pass and the entry point, for errors that only wgpu finds.
    pub places: Vec<Span>,
    pub layout: Vec<wgpu::BindGroupLayoutEntry>,
    pub stages: Stages,
    code: Code,
}

pub(crate) enum Code {
    /// `hash` is that of the code that the entry points reach, and `bound` names the variable of each binding.
    Shader {
        shader: Arc<Shader>,
        hash: u64,
        bound: Vec<String>,
    },
    Text(String),
}

#[derive(Hash)]
pub(crate) enum Stages {
    Compute(String),
    Render(Raster),
}

#[derive(Hash)]
pub(crate) struct Raster {
    pub vertex: String,
    pub fragment: Option<String>,
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub primitive: wgpu::PrimitiveState,
    pub samples: u32,
}

impl Recipe {
    pub fn new(
        label: &str,
        places: Vec<Span>,
        code: Code,
        layout: Vec<wgpu::BindGroupLayoutEntry>,
        stages: Stages,
    ) -> Arc<Self> {
        let text = match &code {
            Code::Shader { hash, .. } => *hash,
            Code::Text(text) => fingerprint(text),
        };
        Arc::new(Self {
            hash: fingerprint((text, &layout, &stages)),
            label: label.to_owned(),
            places,
            layout,
            stages,
            code,
        })
    }

    /// Changes when the code that it reaches does, and with nothing else.
    pub fn code_hash(&self) -> u64 {
        if let Code::Shader { hash, .. } = self.code { hash } else { self.hash }
    }

    /// An error at its entry point and its pass.
    pub fn error(&self, message: String) -> Diagnostic {
        self.places
            .iter()
            .zip(["", "in this pass"])
            .fold(Diagnostic::new(message), |error, (span, label)| error.and(span, label))
    }

    pub fn source(&self) -> String {
        let entries = match &self.stages {
            Stages::Compute(entry) => vec![entry.as_str()],
            Stages::Render(raster) => [raster.vertex.as_str()].into_iter().chain(raster.fragment.as_deref()).collect(),
        };
        let text = match &self.code {
            Code::Shader { shader, bound, .. } => shader.source(&entries, bound),
            Code::Text(text) => text.clone(),
        };
        text + if entries[0] == FULLSCREEN_ENTRY { FULLSCREEN } else { "" }
    }
}

/// A recipe with the values of its `override`s.
#[derive(Clone)]
pub(crate) struct PipelineKey {
    pub hash: u64,
    pub recipe: Arc<Recipe>,
    pub constants: Vec<(String, f64)>,
}

impl PipelineKey {
    pub fn new(recipe: &Arc<Recipe>, constants: Vec<(String, f64)>) -> Self {
        let hash = constants.iter().fold(recipe.hash, |hash, (key, value)| fingerprint((hash, key, value.to_bits())));
        Self { hash, recipe: recipe.clone(), constants }
    }

    pub fn plain(recipe: &Arc<Recipe>) -> Self {
        Self::new(recipe, Vec::new())
    }
}

pub(crate) fn layout_entry(
    binding: usize,
    visibility: wgpu::ShaderStages,
    ty: wgpu::BindingType,
) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry { binding: binding as u32, visibility, ty, count: None }
}
