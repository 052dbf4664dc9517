//! A render graph for wgpu that you write in RON and WGSL and edit while it runs.
//!
//! A [`Runner`] loads a graph onto your device, records its frames into your encoder, and reloads it when its
//! files are saved. A [`Planner`] and [`check`] work with no GPU. `docs/embedding.md` is the guide to this API, and
//! `docs/language.md` the reference for graphs.
//!
//! ```
//! use frameloom::{Files, Gpu, Options, Runner};
//!
//! let files = Files::default();
//! files.put("red.ron", r#"Graph(passes: [Clear(name: "red", target: "output", value: (1, 0, 0))])"#);
//! let gpu = pollster::block_on(Gpu::new())?;
//! let mut runner = Runner::open(&gpu.device, &gpu.queue, Options::new("red.ron").files(&files).size(1, 1))?;
//!
//! let mut encoder = gpu.device.create_command_encoder(&Default::default());
//! runner.record(&mut encoder);
//! gpu.queue.submit([encoder.finish()]);
//! assert_eq!(runner.read("output")?.to_f64(), [1.0, 0.0, 0.0, 1.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]
#![cfg_attr(
    target_family = "wasm",
    allow(clippy::arc_with_non_send_sync, reason = "one code base, threaded on native")
)]

#[cfg(all(feature = "app", not(target_family = "wasm")))]
pub mod app;
#[cfg(feature = "debugger")]
pub mod debugger;
mod lang;
mod runtime;
mod schedule;
mod shader;
mod source;
#[cfg(feature = "voxel")]
pub mod voxel;

pub use lang::{Setting, Value};
pub use runtime::{
    Camera, Data, Download, Event, FramePlan, FrameTimes, Gpu, GpuError, Job, NativePass, Numbers, Options, PassInfo,
    PassTime, Planner, Readback, Runner, Stats, check,
};
pub use schedule::{Param, ParamKind};
pub use source::{Diagnostic, Diagnostics, Files};
pub use {glam, wgpu};
