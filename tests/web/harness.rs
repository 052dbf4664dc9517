//! The library as wasm. It carries out the steps that a test sends and returns what each gave, so that all the
//! expectations stay in tests/suite/library/web.rs.

#![cfg(target_family = "wasm")]

use std::collections::BTreeMap;
use std::error::Error;

use frameloom::voxel::{OpenOptions, World};
use frameloom::{Camera, Event, Files, Gpu, Options, Runner, wgpu};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[wasm_bindgen]
extern "C" {
    /// Ends the test.
    fn fail(error: &str);
    /// Lets the browser run, since nothing may block.
    async fn pause();
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    /// Puts a file in memory before there is a graph.
    Put(String, String),
    /// Starts a graph, and gives the events of its load.
    Open { graph: String, size: [u32; 2], keep: Vec<String> },
    /// Saves a file of the running graph, and gives the events of the reload.
    Save(String, String),
    /// Opens a scene file, and runs frames until one has shown all of it.
    Show { name: String, bytes: Vec<u8>, eye: [f64; 3], look: [f64; 3] },
    /// Runs so many frames.
    Frames(u32),
    /// Gives the numbers of a resource.
    Read(String),
    /// Compiles WGSL, and a pipeline for each of these compute entry points. Gives the browser's error, if any.
    Compile { source: String, kernels: BTreeMap<String, Vec<String>> },
}

struct Page {
    gpu: Gpu,
    files: Files,
    runner: Option<Runner>,
    world: Option<World>,
}

/// Takes a JSON list of steps, and gives `{"results": [...]}`.
#[wasm_bindgen]
pub async fn run(steps: String) -> Result<String, String> {
    std::panic::set_hook(Box::new(|panic| fail(&panic.to_string())));
    carry_out(&steps).await.map_err(|error| error.to_string())
}

async fn carry_out(steps: &str) -> Outcome<String> {
    let mut page = Page { gpu: Gpu::new().await?, files: Files::embedded(), runner: None, world: None };
    page.gpu.device.on_uncaptured_error(std::sync::Arc::new(|error: wgpu::Error| fail(&error.to_string())));
    let mut results = Vec::new();
    for step in serde_json::from_str::<Vec<Step>>(steps)? {
        results.push(page.step(step).await?);
    }
    Ok(json!({"results": results}).to_string())
}

impl Page {
    async fn step(&mut self, step: Step) -> Outcome<Value> {
        match step {
            Step::Put(path, text) => self.files.put(path, text),
            Step::Open { graph, size: [width, height], keep } => {
                let options = Options::new(graph).files(&self.files).size(width, height).fixed_step(1.0 / 60.0);
                let options = keep.iter().fold(options, |options, resource| options.keep(resource));
                self.runner = Some(Runner::new(&self.gpu.device, &self.gpu.queue, options));
                return self.load().await;
            }
            Step::Save(path, text) => {
                self.files.put(path, text);
                return self.load().await;
            }
            Step::Show { name, bytes, eye, look } => {
                self.files.put(&name, bytes);
                self.world = Some(World::open(&self.files, &name, &OpenOptions::default())?);
                self.runner()?.camera = Camera::looking(eye.into(), look.into());
                while !self.world.as_ref().is_some_and(World::is_in_step) {
                    self.frame()?;
                    // Waits for the frame, so that they do not pile up.
                    self.read("output").await?;
                }
            }
            Step::Frames(count) => (0..count).try_for_each(|_| self.frame())?,
            Step::Read(resource) => return self.read(&resource).await,
            Step::Compile { source, kernels } => return Ok(self.compile(&source, &kernels).await.into()),
        }
        Ok(Value::Null)
    }

    fn runner(&mut self) -> Outcome<&mut Runner> {
        Ok(self.runner.as_mut().ok_or("no graph is open")?)
    }

    async fn load(&mut self) -> Outcome<Value> {
        let (runner, mut events) = (self.runner()?, Vec::new());
        while !events.iter().any(|event| matches!(event, Event::Loaded | Event::Failed(_))) {
            pause().await;
            runner.poll();
            events.extend(runner.take_events());
        }
        Ok(events.iter().map(Event::to_string).collect())
    }

    fn frame(&mut self) -> Outcome<()> {
        if let (Some(world), Some(runner)) = (&mut self.world, &mut self.runner) {
            world.update(runner)?;
        }
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        if !self.runner()?.record(&mut encoder) {
            return Err(format!("no frame was recorded: {}", self.runner()?.errors()).into());
        }
        self.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }

    async fn read(&mut self, resource: &str) -> Outcome<Value> {
        let download = self.runner()?.download(resource)?;
        while !download.is_ready() {
            pause().await;
        }
        Ok(download.finish()?.to_f64().into())
    }

    /// Each kernel comes with those of its overrides that have no default.
    async fn compile(&self, source: &str, kernels: &BTreeMap<String, Vec<String>>) -> Option<String> {
        let device = &self.gpu.device;
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        for (entry, overrides) in kernels {
            let constants = &Vec::from_iter(overrides.iter().map(|name| (name.as_str(), 1.0)));
            let _pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
                cache: None,
            });
        }
        scope.pop().await.map(|error| error.to_string())
    }
}
