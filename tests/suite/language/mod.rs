//! The graph language, the scheduler, diagnostics and the command line.

mod bad_files;
mod case;
mod command_line;
mod compute;
mod diagnostics;
mod examples;
mod files;
mod limits;
mod random;
mod raster;
mod scheduler;
mod state;
mod structure;
mod textures;
mod values;
