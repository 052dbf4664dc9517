//! Coming back after the device is lost. Each test has devices of its own to lose.

use frameloom::{Files, Gpu, Options, Runner};

use super::project::events;
use crate::support::{PATIENCE, files};

const GRAPH: &str = r#"Graph(
    params: {"gain": Int(default: 1)},
    resources: {"state": Buffer(persistent: true), "given": Input(), "edits": Input(queue: true, count: 1)},
    passes: [Compute(name: "count", shader: "count.wgsl", groups: 1), Readback(name: "report", from: "state")],
)"#;
const SHADER: &str = "var<uniform> gain: u32;
    var<storage> given: array<u32>;
    var<storage> edits: array<u32>;
    var<storage, read_write> state: u32;
    @compute @workgroup_size(1) fn count() { state += given[0] * gain + edits[0] + 0; }";

struct Host {
    gpu: Gpu,
    files: Files,
    runner: Runner,
}

impl Host {
    fn new() -> Self {
        let (gpu, files) =
            (pollster::block_on(Gpu::new()).unwrap(), files(&[("main.ron", GRAPH), ("count.wgsl", SHADER)]));
        let options = Options::new("main.ron").files(&files).size(1, 1).fixed_step(1.0);
        let mut runner = Runner::open(&gpu.device, &gpu.queue, options).unwrap();
        runner.write("given", &[10u32]).unwrap();
        runner.set_timing(true);
        Self { gpu, files, runner }
    }

    /// Whether the frame finished.
    fn frame(&mut self) -> bool {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.runner.record(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.wait(None, PATIENCE).is_ok()
    }

    fn state(&mut self) -> f64 {
        assert!(self.frame());
        self.runner.read("state").unwrap().to_f64()[0]
    }

    fn save(&mut self, extra: u32) {
        self.files.put("count.wgsl", SHADER.replace("+ 0", &format!("+ {extra}")));
        assert!(self.runner.wait_for_load(PATIENCE));
    }

    /// Loses the device, and records so many frames before it notices.
    fn lose_and_recover(&mut self, frames: u32) -> Vec<String> {
        self.runner.take_events();
        self.gpu.device.destroy();
        (0..frames).for_each(|_| assert!(!self.frame()));
        self.gpu = pollster::block_on(Gpu::new()).unwrap();
        self.runner.recover(&self.gpu.device, &self.gpu.queue, "the test destroyed the device");
        self.runner.wait_for_settings();
        events(&mut self.runner)
    }
}

#[test]
fn one_finished_frame_is_enough_to_come_back_with_inputs_params_and_time() {
    let mut host = Host::new();
    host.runner.set("gain", 2.0).unwrap();
    host.runner.push("edits", &[1u32, 2, 3]).unwrap();
    assert_eq!(host.state(), 21.0);
    assert_eq!(host.lose_and_recover(0), ["reset state"]);
    assert_eq!((host.state(), host.runner.time(), host.runner.errors().len()), (22.0, 1.0, 0));
    let readbacks = host.runner.take_readbacks("report");
    assert_eq!(readbacks.iter().map(|readback| readback.values::<u32>()[0]).collect::<Vec<_>>(), [22]);
}

#[test]
fn a_graph_that_never_finished_a_frame_gives_way_until_the_next_save() {
    let mut host = Host::new();
    host.save(100);
    assert_eq!(host.state(), 110.0);
    host.save(200);
    assert_eq!(host.lose_and_recover(3), ["failed", "reset state"]);
    assert_eq!(host.state(), 110.0);
    assert!(host.runner.errors().to_string().contains("never finished a frame: the test destroyed the device"));
    host.save(300);
    assert_eq!((host.state(), host.runner.errors().len()), (420.0, 0));
}

#[test]
fn a_param_that_never_finished_a_frame_is_undone() {
    let mut host = Host::new();
    assert_eq!(host.state(), 10.0);
    host.runner.set("gain", 5.0).unwrap();
    assert_eq!(host.lose_and_recover(2), ["failed", "reset state"]);
    assert_eq!(host.state(), 10.0);
}

#[test]
fn a_save_that_had_no_part_in_the_loss_is_kept() {
    let mut host = Host::new();
    assert_eq!(host.state(), 10.0);
    host.save(100);
    assert_eq!(host.lose_and_recover(0), ["reset state"]);
    assert_eq!(host.state(), 110.0);
}

#[test]
fn a_save_and_a_resize_on_a_lost_device_come_with_the_next() {
    let mut host = Host::new();
    assert_eq!(host.state(), 10.0);
    host.gpu.device.destroy();
    host.save(100);
    host.runner.resize(4, 4);
    assert_eq!(host.lose_and_recover(2), ["reset state", "loaded"]);
    assert_eq!((host.state(), host.runner.size()), (110.0, [4, 4]));
}

#[test]
fn a_first_graph_that_never_finished_a_frame_waits_for_a_save() {
    let mut host = Host::new();
    host.lose_and_recover(1);
    assert!(!host.runner.is_ready() && host.runner.errors().len() == 1);
    host.save(100);
    assert_eq!(host.state(), 110.0);
}
