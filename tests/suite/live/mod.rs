//! Reloading and embedding. The long run of reloads is `tests/endurance.rs`, since it needs a process to itself.

mod editors;
mod host;
mod inputs;
mod project;
mod recovery;
mod saves;
mod settings;
mod state;
mod watch;
