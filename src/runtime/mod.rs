//! Plans made into wgpu objects, and frames recorded from them.
//!
//! [`Runner`] is what a host holds. It keeps the graph and the settings that are wanted, and swaps in an
//! `Engine` for them between two frames once all their pipelines are compiled.

mod camera;
mod clock;
mod data;
mod download;
mod due;
mod engine;
mod gpu;
mod inputs;
mod job;
mod memory;
mod migrate;
mod native;
mod ops;
mod options;
mod pipelines;
mod planner;
mod program;
mod readback;
mod reload;
mod runner;
mod store;
mod timing;
mod transfer;
mod trial;
mod uniforms;
mod variant;

pub use camera::Camera;
pub use data::{Data, Numbers};
pub use download::Download;
pub use gpu::{Gpu, GpuError};
pub use job::Job;
#[cfg(feature = "voxel")]
pub(crate) use job::catch;
pub use native::NativePass;
pub use options::Options;
pub use planner::{FramePlan, PassInfo, Planner, check};
pub use readback::Readback;
pub use runner::{Event, Runner, Stats};
pub use timing::{FrameTimes, PassTime};
