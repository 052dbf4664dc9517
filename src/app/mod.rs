//! The `frameloom` program: its command line, its window and its headless runs.

mod args;
mod check;
mod info;
mod new;
mod opening;
mod path;
mod profile;
mod render;
mod report;
mod session;
mod window;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::Parser;
use report::Failure;

/// Runs the command line. The status is 0, 1 for bad input, or 2 for bad usage.
pub fn main() -> ExitCode {
    let Cli { command, run } = Cli::parse();
    let result = match command {
        None => window::run(run),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Profile(args)) => profile::run(&args),
        Some(Command::Check(args)) => check::check(&args),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Plan(args)) => check::plan(&args),
        Some(Command::New(args)) => new::run(&args),
    };
    result.map_or_else(Failure::exit, |()| ExitCode::SUCCESS)
}
