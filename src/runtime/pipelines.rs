//! Compiles recipes, each once. Builds and frames share this cache.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::gpu::scoped;
use crate::schedule::recipe::{PipelineKey, Stages};
use crate::source::{Diagnostic, Diagnostics};

/// How many pipelines are kept that the graph has no use for, so that undoing an edit compiles nothing.
const SPARE: usize = 16;

#[derive(Clone)]
pub(super) struct Pipeline {
    pub layout: wgpu::BindGroupLayout,
    pub compute: Option<wgpu::ComputePipeline>,
    pub render: Option<wgpu::RenderPipeline>,
}

pub(super) struct Pipelines {
    pub device: wgpu::Device,
    /// Each with the number of the request that last wanted it.
    cache: Mutex<FxHashMap<u64, (Pipeline, u64)>>,
    requests: AtomicU64,
    compiled: AtomicU64,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Arc<Self> {
        Arc::new(Self { device: device.clone(), cache: Mutex::default(), requests: 0.into(), compiled: 0.into() })
    }

    pub fn compiled(&self) -> u64 {
        self.compiled.load(Relaxed)
    }

    fn cached(&self, key: &PipelineKey) -> Option<Pipeline> {
        let mut cache = self.cache.lock().unwrap();
        let (pipeline, wanted) = cache.get_mut(&key.hash)?;
        *wanted = self.requests.fetch_add(1, Relaxed);
        Some(pipeline.clone())
    }

    pub fn missing<'a>(&self, keys: impl IntoIterator<Item = &'a PipelineKey>) -> Vec<PipelineKey> {
        let mut seen = FxHashSet::default();
        keys.into_iter().filter(|key| seen.insert(key.hash) && self.cached(key).is_none()).cloned().collect()
    }

    /// Compiles on the spot what no build has compiled: the framework's own small shaders, mostly.
    pub fn get(self: &Arc<Self>, key: &PipelineKey) -> Result<Pipeline, Diagnostics> {
        if let Some(pipeline) = self.cached(key) {
            return Ok(pipeline);
        }
        #[cfg(target_family = "wasm")]
        return Ok(self.insert(key, self.create(key)));
        #[cfg(not(target_family = "wasm"))]
        self.start(key.clone()).join().unwrap_or_else(|panic| Err(refused(key, &panic))).map_err(Into::into)
    }

    #[cfg(not(target_family = "wasm"))]
    fn start(self: &Arc<Self>, key: PipelineKey) -> super::Job<Result<Pipeline, Diagnostic>> {
        let pipelines = self.clone();
        super::Job::spawn(async move || pipelines.compile_one(&key).await)
    }

    /// Natively it uses every core, and holds the thread that it is awaited on.
    pub async fn compile(self: &Arc<Self>, keys: &[PipelineKey]) -> Result<(), Diagnostics> {
        let mut errors = Diagnostics::default();
        #[cfg(target_family = "wasm")]
        for key in keys {
            errors.note(self.compile_one(key).await);
        }
        #[cfg(not(target_family = "wasm"))]
        {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let mut jobs: std::collections::VecDeque<_> =
                keys.iter().take(cores).map(|key| self.start(key.clone())).collect();
            for (index, key) in keys.iter().enumerate() {
                let Some(job) = jobs.pop_front() else { break };
                errors.note(job.join().unwrap_or_else(|panic| Err(refused(key, &panic))));
                jobs.extend(keys.get(index + cores).map(|key| self.start(key.clone())));
            }
        }
        errors.or(())
    }

    async fn compile_one(&self, key: &PipelineKey) -> Result<Pipeline, Diagnostic> {
        let (pipeline, verdict) = scoped(&self.device, || self.create(key));
        match verdict.await {
            Some(error) => Err(refused(key, &error)),
            None => Ok(self.insert(key, pipeline)),
        }
    }

    fn insert(&self, key: &PipelineKey, pipeline: Pipeline) -> Pipeline {
        self.compiled.fetch_add(1, Relaxed);
        self.cache.lock().unwrap().insert(key.hash, (pipeline.clone(), self.requests.fetch_add(1, Relaxed)));
        pipeline
    }

    /// Drops all but the `wanted` pipelines and a few recent ones.
    pub fn trim(&self, wanted: &FxHashSet<u64>) {
        let mut cache = self.cache.lock().unwrap();
        let mut others: Vec<_> =
            cache.iter().filter(|(hash, _)| !wanted.contains(hash)).map(|(hash, (_, when))| (*when, *hash)).collect();
        others.sort_unstable();
        others.iter().rev().skip(SPARE).for_each(|(_, hash)| drop(cache.remove(hash)));
    }

    fn create(&self, key: &PipelineKey) -> Pipeline {
        let (device, recipe) = (&self.device, &key.recipe);
        let label = Some(recipe.label.as_str());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(recipe.source().into()),
        });
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &recipe.layout });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        });
        let constants: Vec<_> = key.constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let mut pipeline = Pipeline { layout: bindings, compute: None, render: None };
        match &recipe.stages {
            Stages::Compute(entry) => {
                let (layout, entry_point) = (Some(&layout), Some(entry.as_str()));
                let descriptor = wgpu::ComputePipelineDescriptor {
                    label,
                    layout,
                    module,
                    entry_point,
                    compilation_options: options(),
                    cache: None,
                };
                pipeline.compute = Some(device.create_compute_pipeline(&descriptor));
            }
            Stages::Render(raster) => {
                let fragment = |entry| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: options(),
                    targets: &raster.targets,
                };
                pipeline.render = Some(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label,
                    layout: Some(&layout),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some(&raster.vertex),
                        compilation_options: options(),
                        buffers: &[],
                    },
                    fragment: raster.fragment.as_deref().map(fragment),
                    primitive: raster.primitive,
                    depth_stencil: raster.depth.clone(),
                    multisample: wgpu::MultisampleState { count: raster.samples, ..Default::default() },
                    multiview_mask: None,
                    cache: None,
                }));
            }
        }
        pipeline
    }
}

fn refused(key: &PipelineKey, cause: &str) -> Diagnostic {
    let error = Diagnostic::new(format!("the GPU's compiler refuses `{}`: {cause}", key.recipe.label));
    key.recipe.places.iter().zip(["", "in this pass"]).fold(error, |error, (span, label)| error.and(span, label))
}
