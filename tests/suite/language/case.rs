//! A small graph in memory, and ways to run and check it.

use frameloom::{Diagnostics, Files, Options, Planner, Runner};

use crate::support::{files, frames, open};

/// Passes over the buffers `a` and `b`, for tests that are about what runs and in which order.
pub const COUNTING: &str = "
var<storage, read_write> a: array<u32>;
var<storage> b: array<u32>;
var<uniform> digit: u32;
@compute @workgroup_size(1) fn append(@builtin(global_invocation_id) id: vec3u) { a[id.x] = a[id.x] * 10 + digit; }
@compute @workgroup_size(1) fn add(@builtin(global_invocation_id) id: vec3u) { a[id.x] += b[id.x]; }
@compute @workgroup_size(1) fn take(@builtin(global_invocation_id) id: vec3u) { a[id.x] = b[id.x] + 1; }
";

/// A pass of [`COUNTING`] that writes `digit` after those that the first element of `a` has.
pub fn append(name: &str, digit: &str, fields: &str) -> String {
    format!(
        r#"Compute(name: "{name}", shader: "s.wgsl", entry: "append", over: 1, set: {{"digit": "{digit}"}}, {fields})"#
    )
}

/// The graph `g.ron` and the shader `s.wgsl`.
pub struct Case(pub Files);

impl Case {
    /// `fields` is what stands inside `Graph()`.
    pub fn new(fields: &str, wgsl: &str) -> Self {
        Self(files(&[("s.wgsl", wgsl)])).graph("g.ron", fields)
    }

    pub fn graph(self, name: &str, fields: &str) -> Self {
        self.file(name, format!("Graph({fields})"))
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.0.put(name, contents);
        self
    }

    pub fn options(&self) -> Options {
        Options::new("g.ron").files(&self.0).size(2, 2).watch(false)
    }

    pub fn open(&self, kept: &[&str]) -> Runner {
        open(kept.iter().fold(self.options(), |options, resource| options.keep(resource)))
    }

    /// After two frames, so that what the first left behind would show.
    pub fn results<const N: usize>(&self, resources: [&str; N]) -> [Vec<f64>; N] {
        let mut runner = self.open(&resources);
        frames(&mut runner, 2);
        resources.map(|resource| read(&runner, resource))
    }

    pub fn result(&self, resource: &str) -> Vec<f64> {
        self.results([resource]).concat()
    }

    pub fn plan(&self) -> String {
        Planner::load(&self.options()).unwrap().plan().unwrap().to_string()
    }

    pub fn errors(&self) -> Diagnostics {
        frameloom::check(&self.options()).expect_err("the graph should be refused")
    }

    /// Asserts that there is one error, and that it prints all of `parts`.
    #[track_caller]
    pub fn refused(&self, parts: &[&str]) {
        let errors = self.errors();
        assert_eq!(errors.len(), 1, "{errors}");
        contains(&errors.to_string(), parts);
    }
}

pub fn read(runner: &Runner, resource: &str) -> Vec<f64> {
    runner.read(resource).unwrap().to_f64()
}

/// The first number of a resource after one more frame.
pub fn step(runner: &mut Runner, resource: &str) -> f64 {
    frames(runner, 1);
    read(runner, resource)[0]
}

#[track_caller]
pub fn contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[track_caller]
pub fn near(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{found:?} is not within {tolerance} of {expected:?}");
}
