//! The standard library and the examples, natively and in a browser.

#[cfg(unix)]
mod browser;
mod examples;
mod features;
mod filters;
mod new;
mod outlines;
mod picture;
mod prefix_sum;
mod pyramids;
mod taa;
#[cfg(unix)]
mod web;

use std::path::PathBuf;
use std::process::Command;

use frameloom::voxel::World;
use frameloom::{Files, Options, Runner};
use serde_json::Value;

use crate::support::{files, frames};

/// Runs cargo on this package, and gives its standard output.
fn cargo(args: &str) -> String {
    let mut command = Command::new(env!("CARGO"));
    let output =
        command.current_dir(env!("CARGO_MANIFEST_DIR")).args(args.split_whitespace()).arg("--locked").output().unwrap();
    assert!(output.status.success(), "cargo {args}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The file that a cargo command makes for the target called `name`.
fn artifact(args: &str, name: &str) -> PathBuf {
    let messages = cargo(&format!("{args} --message-format json-render-diagnostics"));
    let messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut own = messages.filter(|message| message["target"]["name"] == name);
    own.find_map(|message| message["filenames"][0].as_str().map(PathBuf::from)).unwrap()
}

/// A graph that is given as text.
fn graph(text: &str) -> Options {
    Options::new("test.ron").files(&files(&[("test.ron", text)])).watch(false)
}

/// Runs frames until one has shown the whole world.
fn run_world(world: &mut World, runner: &mut Runner) {
    let shown = (0..100).any(|_| {
        world.update(runner).unwrap();
        frames(runner, 1);
        world.is_in_step()
    });
    assert!(shown, "the world does not load");
}

/// The files of the library under `folder`, of which there must be some.
fn shipped(folder: &str) -> Vec<String> {
    let paths = Vec::from_iter(Files::library().into_iter().filter(|path| path.starts_with(folder)));
    assert!(!paths.is_empty(), "nothing is in {folder}");
    paths
}

#[test]
fn every_standard_graph_and_example_passes_check() {
    for path in [shipped("@/graphs/std/"), shipped("@/graphs/examples/")].concat() {
        assert_eq!(frameloom::check(&Options::new(&path)).map_err(|errors| errors.to_string()), Ok(()), "{path}");
    }
}
