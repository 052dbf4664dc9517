//! Compiles recipes, each once. Builds and frames share this cache.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::gpu::scoped;
#[cfg(not(target_family = "wasm"))]
use super::job::Crew;
use crate::schedule::Schedule;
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
    cache: Mutex<Cache>,
    #[cfg(not(target_family = "wasm"))]
    for_builds: Crew,
    /// Apart, so that a frame never waits behind a build.
    #[cfg(not(target_family = "wasm"))]
    for_frames: Crew,
}

#[derive(Default)]
struct Cache {
    /// Each with the number of the request that last wanted it.
    pipelines: FxHashMap<u64, (Pipeline, u64)>,
    requests: u64,
    /// Shared, since wgpu has less to do in going from one pipeline to the next if they have the same.
    layouts: FxHashMap<Vec<wgpu::BindGroupLayoutEntry>, (wgpu::BindGroupLayout, wgpu::PipelineLayout)>,
    /// Those of the last build, which may not have been swapped in yet.
    reserved: FxHashSet<u64>,
    /// By pass that has `override`s: the recipe and the pipeline that it last ran with.
    overridden: FxHashMap<Arc<str>, (u64, u64)>,
    compiled: u64,
    compile_time: Duration,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Arc<Self> {
        Arc::new(Self {
            device: device.clone(),
            cache: Mutex::default(),
            #[cfg(not(target_family = "wasm"))]
            for_builds: Crew::new(),
            #[cfg(not(target_family = "wasm"))]
            for_frames: Crew::new(),
        })
    }

    /// How many were compiled, and how long builds and changes have waited for that.
    pub fn compiled(&self) -> (u64, Duration) {
        let cache = self.cache.lock().unwrap();
        (cache.compiled, cache.compile_time)
    }

    fn cached(&self, key: &PipelineKey) -> Option<Pipeline> {
        let Cache { pipelines, requests, .. } = &mut *self.cache.lock().unwrap();
        let (pipeline, wanted) = pipelines.get_mut(&key.hash)?;
        *requests += 1;
        *wanted = *requests;
        Some(pipeline.clone())
    }

    /// Keeps these from being trimmed, until the next call.
    pub fn reserve(&self, keys: &[PipelineKey]) {
        self.cache.lock().unwrap().reserved = keys.iter().map(|key| key.hash).collect();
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
        Ok(self.compile_on(&self.for_frames, std::slice::from_ref(key)).swap_remove(0)?)
    }

    #[cfg(not(target_family = "wasm"))]
    fn compile_on(self: &Arc<Self>, crew: &Crew, keys: &[PipelineKey]) -> Vec<Result<Pipeline, Diagnostic>> {
        let task = |key: &PipelineKey| {
            let (pipelines, key) = (self.clone(), key.clone());
            move || pollster::block_on(pipelines.compile_one(&key))
        };
        let jobs = crew.spawn(keys.iter().map(task).collect()).into_iter().zip(keys);
        jobs.map(|(job, key)| job.join().unwrap_or_else(|panic| Err(refused(key, &panic)))).collect()
    }

    /// Natively it uses every core, and holds the thread that it is awaited on.
    pub async fn compile(self: &Arc<Self>, keys: &[PipelineKey]) -> Result<(), Diagnostics> {
        if keys.is_empty() {
            return Ok(());
        }
        let (start, mut errors) = (web_time::Instant::now(), Diagnostics::default());
        #[cfg(target_family = "wasm")]
        for key in keys {
            errors.note(self.compile_one(key).await);
        }
        #[cfg(not(target_family = "wasm"))]
        errors.extend(self.compile_on(&self.for_builds, keys).into_iter().filter_map(Result::err));
        self.cache.lock().unwrap().compile_time += start.elapsed();
        errors.or(())
    }

    async fn compile_one(&self, key: &PipelineKey) -> Result<Pipeline, Diagnostic> {
        let (pipeline, verdict) = scoped(&self.device, || self.create(key));
        match verdict.await {
            Some(error) => {
                // If the layout is at fault, the next attempt is to hear that again and not that it is invalid.
                self.cache.lock().unwrap().layouts.remove(&key.recipe.layout);
                Err(refused(key, &error))
            }
            None => Ok(self.insert(key, pipeline)),
        }
    }

    fn insert(&self, key: &PipelineKey, pipeline: Pipeline) -> Pipeline {
        let Cache { pipelines, requests, compiled, .. } = &mut *self.cache.lock().unwrap();
        (*requests, *compiled) = (*requests + 1, *compiled + 1);
        pipelines.insert(key.hash, (pipeline.clone(), *requests));
        pipeline
    }

    /// Drops all but the pipelines of a schedule's graph and a few recent ones. Passes that are off keep theirs, so
    /// that switching them on again compiles nothing.
    pub fn trim(&self, schedule: &Schedule) {
        let Cache { pipelines, reserved, overridden, layouts, .. } = &mut *self.cache.lock().unwrap();
        let recipes = schedule.graph.nodes.iter().filter_map(|node| node.work()?.recipe());
        let mut wanted: FxHashSet<u64> = recipes.map(|recipe| recipe.hash).collect();
        overridden.retain(|_, (recipe, _)| wanted.contains(recipe));
        for (pass, bound) in schedule.passes.iter().zip(&schedule.bound.passes) {
            if let Some(key) = bound.pipeline.as_ref().filter(|key| !key.constants.is_empty()) {
                overridden.insert(pass.path.clone(), (key.recipe.hash, key.hash));
            }
        }
        wanted.extend(overridden.values().map(|(_, pipeline)| pipeline).chain(&*reserved));
        let others = pipelines.iter().filter(|(hash, _)| !wanted.contains(hash));
        let mut others: Vec<_> = others.map(|(hash, (_, when))| (*when, *hash)).collect();
        others.sort_unstable();
        others.iter().rev().skip(SPARE).for_each(|(_, hash)| drop(pipelines.remove(hash)));
        layouts.retain(|_, (bindings, _)| pipelines.values().any(|(pipeline, _)| pipeline.layout == *bindings));
    }

    fn layouts(&self, entries: &[wgpu::BindGroupLayoutEntry]) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
        let create = || {
            let bindings =
                self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
            let layout =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&bindings)], ..Default::default() };
            let layout = self.device.create_pipeline_layout(&layout);
            (bindings, layout)
        };
        self.cache.lock().unwrap().layouts.entry(entries.to_vec()).or_insert_with(create).clone()
    }

    fn create(&self, key: &PipelineKey) -> Pipeline {
        let (device, recipe) = (&self.device, &key.recipe);
        let label = Some(recipe.label.as_str());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(recipe.source().into()),
        });
        let (bindings, layout) = self.layouts(&recipe.layout);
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
    key.recipe.error(format!("the GPU's compiler refuses `{}`: {cause}", key.recipe.label))
}
