//! A graph that runs from a folder of its own, as under an editor.

use std::path::PathBuf;

use frameloom::{Event, Options, Runner};

use crate::support::{PATIENCE, frames, gpu};

/// Each frame adds `STEP * gain` to `state`, so one number shows which code ran and whether state was kept.
pub const COUNTER: [(&str, &str); 3] = [
    (
        "main.ron",
        r#"Graph(
            params: {"gain": Int(default: 1)},
            resources: {"state": Buffer(persistent: true)},
            passes: [Compute(name: "count", shader: "count.wgsl", groups: 1)],
        )"#,
    ),
    (
        "count.wgsl",
        r#"#import "lib/step.wgsl"
        var<uniform> gain: u32;
        var<storage, read_write> state: u32;
        @compute @workgroup_size(1) fn count() { state += STEP * gain; }"#,
    ),
    (STEP, "const STEP = 1u;"),
];
pub const STEP: &str = "lib/step.wgsl";

pub fn step(step: u32) -> String {
    format!("const STEP = {step}u;")
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new(texts: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        texts.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Replaces a file in one step, so that it is one save however the threads are scheduled.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path("unsaved"), contents).unwrap();
        std::fs::rename(self.path("unsaved"), self.path(name)).unwrap();
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = std::fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "`{name}` has no `{old}`");
        self.write(name, text.replace(old, new));
    }

    pub fn options(&self) -> Options {
        Options::new(self.path("main.ron")).size(2, 2).fixed_step(0.25)
    }
}

pub struct Project {
    pub runner: Runner,
    pub folder: Folder,
}

impl Project {
    pub fn new(texts: &[(&str, &str)]) -> Self {
        Self::start(Folder::new(texts), |options| options)
    }

    /// Waits for the first load, which may fail.
    pub fn start(folder: Folder, adjust: impl FnOnce(Options) -> Options) -> Self {
        let mut runner = Runner::new(&gpu().device, &gpu().queue, adjust(folder.options()));
        // Or a frame could take the save that the test is about to wait for.
        runner.hold_saves(true);
        let mut project = Self { runner, folder };
        project.load();
        project.runner.take_events();
        project
    }

    pub fn load(&mut self) {
        assert!(self.runner.wait_for_load(PATIENCE), "no save was noticed");
    }

    /// Waits until a save loads, past any that fail.
    pub fn mended(&mut self) {
        self.load();
        while !self.runner.errors().is_empty() {
            self.load();
        }
    }

    /// Saves an edit that must load.
    pub fn edit(&mut self, name: &str, old: &str, new: &str) {
        self.folder.replace(name, old, new);
        self.load();
        assert_eq!(self.errors(), "");
    }

    /// Saves an edit that must not load, and gives the errors.
    pub fn spoil(&mut self, name: &str, old: &str, new: &str) -> String {
        self.folder.replace(name, old, new);
        self.load();
        assert_ne!(self.errors(), "");
        self.errors()
    }

    pub fn errors(&self) -> String {
        self.runner.errors().to_string()
    }

    /// A resource after one more frame.
    pub fn next(&mut self, resource: &str) -> Vec<f64> {
        frames(&mut self.runner, 1);
        self.runner.read(resource).unwrap().to_f64()
    }

    pub fn state(&mut self) -> f64 {
        self.next("state")[0]
    }

    pub fn compiled(&self) -> u64 {
        self.runner.stats().pipelines_compiled
    }

    pub fn events(&mut self) -> Vec<String> {
        events(&mut self.runner)
    }
}

/// What has happened since the last call: `loaded`, `failed` or `reset PATH`.
pub fn events(runner: &mut Runner) -> Vec<String> {
    let name = |event| match event {
        Event::Loaded => "loaded".to_owned(),
        Event::Failed(_) => "failed".to_owned(),
        Event::Reset { path, .. } => format!("reset {path}"),
    };
    runner.take_events().into_iter().map(name).collect()
}
