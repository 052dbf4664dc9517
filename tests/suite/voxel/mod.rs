//! The voxel renderer against its oracles, and the window.
