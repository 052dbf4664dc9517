//! The voxel renderer against its oracles, and the window.

mod bad_files;
mod builders;
mod faults;
mod files;
mod light;
mod model;
mod rays;
mod rig;
mod sharing;
mod tree;
mod window;
