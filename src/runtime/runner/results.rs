//! What a host gets from a running graph: its picture, its resources, readbacks, timings and counts.

use rustc_hash::FxHashMap;

use super::Runner;
use crate::lang::expr::Env;
use crate::runtime::ops::{Attachment, Load, Op, Recorder, Render};
use crate::runtime::transfer::{Filling, blit_draw};
use crate::runtime::{Download, FramePlan, FrameTimes, Readback};
use crate::schedule::blit::Blit;
use crate::schedule::graph::{Action, OUTPUT_FORMAT};
use crate::schedule::recipe::PipelineKey;
use crate::shader::Shape;
use crate::source::{Diagnostic, Diagnostics};

/// The draw that shows each memory that has been `output`, in each format of target.
pub(super) type Presenters = FxHashMap<(u64, wgpu::TextureFormat), crate::runtime::ops::Draw>;

/// Counts that show what a runner holds and what work it has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// The GPU memory of all resources.
    pub gpu_bytes: u64,
    /// Pipelines compiled on this device.
    pub pipelines_compiled: u64,
    /// How long wgpu took over those that saves and settings needed, by the wall clock.
    pub compile_time: std::time::Duration,
    /// Times that a plan was made into wgpu objects. It stands still while the graph and the settings do.
    pub programs_made: u64,
    /// Bytes sent to the GPU for `Input`s.
    pub input_bytes: u64,
}

impl Runner {
    /// The last frame's `output`: linear `Rgba16Float`. It may be another texture in the next frame.
    pub fn output(&self) -> Option<wgpu::TextureView> {
        Some(self.shown.as_ref()?.result("output")?.1.plain_view(0, 0))
    }

    /// Draws the last frame's `output` over all of `target`, as sRGB, or linear if `format` is `Rgba16Float`.
    /// `format` is that of the view. Before the first frame it draws black.
    pub fn present(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        format: wgpu::TextureFormat,
    ) -> Result<(), Diagnostics> {
        let (pipelines, mut draws) = (&self.backend.pipelines, Vec::new());
        if let Some((_, output)) = self.shown.as_ref().and_then(|shown| shown.result("output")) {
            let key = (output.id, format);
            if !self.presenters.contains_key(&key) {
                let blit = Blit {
                    from: OUTPUT_FORMAT,
                    dimension: wgpu::TextureDimension::D2,
                    from_samples: 1,
                    to: format,
                    to_samples: 1,
                    display: true,
                };
                let pipeline = pipelines.get(&PipelineKey::plain(&blit.recipe()))?;
                self.presenters.extend(
                    blit_draw(&pipelines.device, &pipeline, &output.plain_view(0, 0), 0).map(|draw| (key, draw)),
                );
            }
            draws.extend(self.presenters.get(&key).cloned());
        }
        let black = Filling { numbers: vec![0.0.into(); 3].into(), ..Filling::default() };
        let colors = vec![Attachment { view: target.clone(), slice: None, resolve: None, load: Load::Fill(black) }];
        let op = Op::Render(Render { label: "present".to_owned(), colors, depth: None, draws });
        Recorder::plain(&pipelines.device, &self.backend.queue, encoder, &Env::default()).record(&op, None);
        Ok(())
    }

    /// Starts to fetch a resource as the last frame left it, which must have been submitted. It is `output`, one that
    /// is [kept](Self::keep), or a persistent one that the frame used. `x.mip(1)` and `x.layer(2)` name parts.
    pub fn download(&self, resource: &str) -> Result<Download, Diagnostics> {
        Download::start(
            &self.backend,
            self.shown.as_ref().ok_or_else(|| Diagnostic::new("no frame has been recorded"))?,
            resource,
        )
    }

    /// [Downloads](Self::download) a resource, and waits for it.
    #[cfg(not(target_family = "wasm"))]
    pub fn read(&self, resource: &str) -> Result<crate::Data, Diagnostics> {
        let download = self.download(resource)?;
        while !download.is_ready() {
            self.backend
                .pipelines
                .device
                .poll(wgpu::PollType::wait_indefinitely())
                .map_err(|error| Diagnostic::new(error.to_string()))?;
        }
        Ok(download.finish()?)
    }

    /// What a `Readback` pass has brought since the last call, oldest first. Each arrives once its frame is finished
    /// and the device has been polled or submitted to. The last 256 are kept.
    pub fn take_readbacks(&mut self, pass: &str) -> Vec<Readback> {
        self.readbacks.take(pass)
    }

    /// What the `Readback` passes with `counters: true` have last brought, for those that have since the last call.
    /// Each counter is a number in a buffer's struct, by its name, in the order of the graph and the struct.
    pub fn take_counters(&mut self) -> Vec<(String, f64)> {
        let Some(graph) = self.running().cloned() else { return Vec::new() };
        let mut counters = Vec::new();
        for node in &graph.nodes {
            let Some(work) = node.work().filter(|work| matches!(work.action, Action::Readback(true))) else { continue };
            let shape = graph.resources[work.accesses[0].view.resource].buffer().map(|buffer| &*buffer.shape);
            if let (Some(Shape::Struct { members, .. }), Some(last)) = (shape, self.readbacks.take(&node.path).pop()) {
                counters.extend(members.iter().filter_map(|member| {
                    let Shape::Scalar(scalar) = member.shape else { return None };
                    let bytes = last.bytes.get(member.offset as usize..(member.offset + scalar.size()) as usize)?;
                    Some((member.name.clone(), scalar.read(bytes)))
                }));
            }
        }
        counters
    }

    /// Starts or stops timing passes, and says whether they are timed: the device needs `TIMESTAMP_QUERY`.
    /// Passes that are timed are not merged.
    pub fn set_timing(&mut self, on: bool) -> bool {
        self.timing = on && self.backend.pipelines.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        self.timing
    }

    /// The frames that have been timed since the last call, oldest first. They arrive a few frames late.
    pub fn take_timings(&mut self) -> Vec<FrameTimes> {
        self.timer.poll(&self.backend.pipelines.device, &self.backend.queue);
        self.timer.measured.drain(..).collect()
    }

    /// The plan of the last frame; after a change, that of a frame in which every pass has work.
    pub fn plan(&self) -> Option<FramePlan> {
        let latest = &self.engine.as_ref()?.latest;
        Some(FramePlan { schedule: latest.schedule.clone(), plan: latest.plan.clone(), mode: latest.mode.clone() })
    }

    /// The counts as they are now.
    pub fn stats(&self) -> Stats {
        let (pipelines_compiled, compile_time) = self.backend.pipelines.compiled();
        Stats {
            gpu_bytes: self.engine.as_ref().map_or(0, |engine| engine.store.bytes() + engine.pool.bytes()),
            pipelines_compiled,
            compile_time,
            programs_made: self.engine.as_ref().map_or(0, |engine| engine.programs_made),
            input_bytes: self.inputs.uploaded,
        }
    }
}
