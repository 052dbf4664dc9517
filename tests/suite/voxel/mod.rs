//! The voxel renderer against its oracles, and the window.

mod bad_files;
mod builders;
mod endless;
mod faults;
mod files;
mod light;
mod model;
mod paths;
mod raster;
mod rays;
mod rig;
mod sharing;
mod sky;
mod tree;
mod window;
mod ybuffer;
