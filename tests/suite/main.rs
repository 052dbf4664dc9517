//! The integration tests. They are one binary, because linking is slow.

mod support;

mod basics;
mod language;
mod library;
mod live;
mod voxel;
