//! Sliders, toggles and sizes: when they show, what they compile, and what happens to a bad one.

use frameloom::{Options, Runner};

use super::project::events;
use crate::support::{PATIENCE, files, frames, gpu, open};

const FILES: [(&str, &str); 2] = [
    (
        "main.ron",
        r#"Graph(
            params: {"gain": Int(default: 1), "divisor": Int(default: 1), "length": Int(default: 4)},
            resources: {"seen": Buffer(count: "length")},
            passes: [
                Compute(name: "plain", shader: "main.wgsl", groups: 1),
                Compute(name: "tuned", shader: "main.wgsl", groups: 1),
                Compute(name: "extra", shader: "main.wgsl", groups: 1),
                Repeat(name: "many", count: 20, index: "round", passes: [Compute(name: "add", shader: "main.wgsl", groups: 1)]),
            ],
        )"#,
    ),
    (
        "main.wgsl",
        "var<uniform> gain: u32;
        var<storage, read_write> seen: array<u32>;
        override divisor: u32;
        override quotient = 60u / divisor;
        override round: u32;
        @compute @workgroup_size(1) fn plain() { seen[0] = gain; }
        @compute @workgroup_size(1) fn tuned() { seen[1] = quotient; }
        @compute @workgroup_size(1) fn extra() { seen[2] = 9; }
        @compute @workgroup_size(1) fn add() { seen[3] += round; }",
    ),
];

fn start() -> Runner {
    let options = Options::new("main.ron").files(&files(&FILES)).size(1, 1).keep("seen");
    let mut runner = open(options.toggle("extra", false).toggle("many", false));
    runner.take_events();
    runner
}

/// The very next frame, with no waiting for settings.
fn next(runner: &mut Runner) -> Vec<f64> {
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    assert!(runner.record(&mut encoder));
    gpu().wait(Some(gpu().queue.submit([encoder.finish()])), PATIENCE).unwrap();
    runner.read("seen").unwrap().to_f64()
}

fn settled(runner: &mut Runner) -> Vec<f64> {
    runner.wait_for_settings();
    next(runner)
}

#[test]
fn a_slider_shows_in_the_next_frame_and_makes_nothing() {
    let mut runner = start();
    next(&mut runner);
    let before = runner.stats();
    for gain in [5.0, 6.0, 7.0] {
        runner.set("gain", gain).unwrap();
        assert_eq!(next(&mut runner)[0], gain);
    }
    assert_eq!(runner.stats(), before);
}

#[test]
fn a_toggle_compiles_only_the_first_time_that_it_starts_a_pass() {
    let mut runner = start();
    assert_eq!((next(&mut runner)[2], runner.stats().pipelines_compiled), (0.0, 2));
    runner.toggle("extra", true).unwrap();
    runner.toggle("many", true).unwrap();
    assert_eq!(settled(&mut runner), [1.0, 60.0, 9.0, 190.0]);
    for on in [false, true, false, true] {
        runner.toggle("extra", on).unwrap();
        runner.toggle("many", on).unwrap();
        assert_eq!(next(&mut runner)[2..], if on { [9.0, 190.0] } else { [0.0, 0.0] });
    }
    assert_eq!(runner.stats().pipelines_compiled, 23);
}

#[test]
fn a_slider_that_feeds_an_override_compiles_that_pass_once_for_each_value() {
    let mut runner = start();
    for (divisor, quotient, compiled) in [(2.0, 30.0, 3), (3.0, 20.0, 4), (2.0, 30.0, 4)] {
        runner.set("divisor", divisor).unwrap();
        assert_eq!((settled(&mut runner)[1], runner.stats().pipelines_compiled), (quotient, compiled));
    }
}

#[test]
fn a_slider_does_not_wait_for_an_earlier_change_that_compiles() {
    let mut runner = start();
    runner.toggle("many", true).unwrap();
    runner.poll();
    assert!(runner.is_compiling());
    runner.set("gain", 5.0).unwrap();
    assert_eq!(next(&mut runner)[0], 5.0);
    assert_eq!(settled(&mut runner), [5.0, 60.0, 0.0, 190.0]);
}

#[test]
fn a_setting_that_cannot_be_planned_is_undone_alone_and_reported_once() {
    let mut runner = start();
    for gain in [5.0, 6.0] {
        runner.set("length", 1e9).unwrap();
        runner.set("gain", gain).unwrap();
        assert_eq!(next(&mut runner), [gain, 60.0, 0.0, 0.0]);
        assert!(runner.errors().to_string().contains("past the device's limit"));
    }
    assert_eq!((events(&mut runner), runner.is_set("length")), (vec!["failed".to_owned()], false));
    runner.set("length", 5.0).unwrap();
    assert_eq!((next(&mut runner).len(), runner.errors().len()), (5, 0));
}

#[test]
fn a_setting_that_wgpu_refuses_is_undone_and_the_size_stays() {
    let mut runner = start();
    runner.set("divisor", 0.0).unwrap();
    runner.resize(3, 2);
    assert_eq!((settled(&mut runner)[1], runner.size()), (60.0, [3, 2]));
    assert!(runner.errors().to_string().contains("compiler refuses"), "{}", runner.errors());
}

#[test]
fn a_size_that_is_too_large_at_the_start_can_be_put_right() {
    let options = Options::new("main.ron").files(&files(&FILES)).toggle("many", false).size(100_000, 1);
    let mut runner = Runner::new(&gpu().device, &gpu().queue, options);
    assert!(runner.wait_for_load(PATIENCE) && !runner.is_ready());
    runner.resize(2, 1);
    frames(&mut runner, 1);
    assert_eq!((runner.read("output").unwrap().shape, runner.errors().len()), (vec![1, 2, 4], 0));
}

#[test]
fn the_error_of_one_frame_goes_with_that_frame() {
    let files = files(&FILES);
    files.put("main.ron", FILES[0].1.replacen("groups: 1", r#"groups: "1 + (frame % 2) * 100000""#, 1));
    let mut runner = open(Options::new("main.ron").files(&files).size(1, 1).keep("seen").toggle("many", false));
    next(&mut runner);
    assert!(!runner.record(&mut gpu().device.create_command_encoder(&Default::default())));
    assert!(runner.errors().to_string().contains("100001"));
    assert_eq!((next(&mut runner)[0], runner.errors().len()), (1.0, 0));
}
