//! What a host gets from a graph, and adds to it: readbacks, timings, its picture and native passes.

use frameloom::{NativePass, Options, Runner, wgpu};

use super::project::COUNTER;
use crate::support::{PATIENCE, files, frames, gpu, open};

#[path = "../../../examples/embed.rs"]
#[allow(dead_code, reason = "its `main` only prints")]
mod example;

fn graph(text: &str) -> Options {
    let files = files(&COUNTER);
    files.put("main.ron", text);
    Options::new("main.ron").files(&files).size(3, 2)
}

fn counter_and(passes: &str) -> Options {
    graph(&COUNTER[0].1.replace("groups: 1)", &format!("groups: 1), {passes}")))
}

fn readbacks(runner: &mut Runner, pass: &str) -> Vec<(u64, Vec<u32>)> {
    runner.take_readbacks(pass).iter().map(|readback| (readback.frame, readback.values())).collect()
}

#[test]
fn the_example_gets_its_sums_and_timings_in_under_60_lines() {
    let (totals, timings) = pollster::block_on(example::run()).unwrap();
    assert_eq!(totals, [110, 111, 112, 113]);
    let paths: Vec<_> = timings[0].passes.iter().map(|pass| &*pass.path).collect();
    assert_eq!(paths, ["paint_sky", "sum", "report", "brighten"]);
    assert!(include_str!("../../../examples/embed.rs").lines().count() < 60);
}

#[test]
fn a_runner_can_move_to_another_thread() {
    let mut runner = open(counter_and(""));
    frames(&mut runner, 1);
    let thread = std::thread::spawn(move || {
        frames(&mut runner, 1);
        runner.read("state").unwrap().to_f64()
    });
    assert_eq!(thread.join().unwrap(), [2.0]);
}

#[test]
fn readbacks_come_in_order_and_see_their_place_in_the_frame() {
    let mut runner = open(counter_and(
        r#"Readback(name: "half", from: "state"),
        Compute(name: "again", entry: "count", shader: "count.wgsl", groups: 1),
        Readback(name: "whole", from: "state", enabled: "frame != 1")"#,
    ));
    // With no wait between them, so that several are on their way at once.
    for _ in 0..3 {
        let mut encoder = gpu().device.create_command_encoder(&Default::default());
        runner.record(&mut encoder);
        gpu().queue.submit([encoder.finish()]);
    }
    let mut half = Vec::new();
    finish(&mut runner, |runner| (half.extend(readbacks(runner, "half")), half.len() == 3).1);
    assert_eq!(half, [(0, vec![1]), (1, vec![3]), (2, vec![5])]);
    let mut whole = Vec::new();
    finish(&mut runner, |runner| (whole.extend(readbacks(runner, "whole")), whole.len() == 2).1);
    assert_eq!(whole, [(0, vec![2]), (2, vec![6])]);
}

/// Polls until `done`. Another test's thread may be the one that calls back for the shared device.
fn finish(runner: &mut Runner, mut done: impl FnMut(&mut Runner) -> bool) {
    let start = std::time::Instant::now();
    while !done(runner) {
        assert!(start.elapsed() < PATIENCE, "it never arrived");
        gpu().wait(None, PATIENCE).unwrap();
    }
}

fn first_readback(runner: &mut Runner, pass: &str) -> (u64, Vec<u32>) {
    let mut arrived = Vec::new();
    finish(runner, |runner| {
        arrived = readbacks(runner, pass);
        !arrived.is_empty()
    });
    arrived.remove(0)
}

#[test]
fn a_texture_is_read_back_without_padding_and_a_dropped_frame_holds_nothing_up() {
    let mut runner = open(graph(
        r#"Graph(resources: {"ids": Texture(format: R32Uint, init: "frame + 5")}, passes: [Readback(name: "report", from: "ids")])"#,
    ));
    runner.record(&mut gpu().device.create_command_encoder(&Default::default()));
    frames(&mut runner, 1);
    assert_eq!(first_readback(&mut runner, "report"), (1, vec![6; 6]));
}

#[test]
fn a_native_pass_runs_in_its_place_with_its_resources_and_values() {
    let copy = |pass: &mut NativePass<'_>| {
        let (from, to) = (pass.buffer("state").unwrap(), pass.buffer("copies").unwrap());
        assert!(pass.buffer("other").is_none() && pass.view("state").is_none());
        let offset = to.offset() + 4 * pass.value("slot").unwrap().x() as u64;
        pass.encoder.copy_buffer_to_buffer(from.buffer(), from.offset(), to.buffer(), offset, 4);
    };
    let text = r#"Graph(
        params: {"gain": Int(default: 1)},
        resources: {"state": Buffer(), "copies": Buffer(count: 4, init: 9)},
        passes: [Repeat(name: "rounds", count: 3, index: "round", passes: [
            Compute(name: "count", shader: "count.wgsl", groups: 1),
            Native(name: "note", call: "copy", reads: "state", writes: "copies", set: {"slot": "3 - round"}),
        ])],
    )"#;
    let mut runner = open(graph(text).keep("copies").native("copy", copy));
    frames(&mut runner, 2);
    assert_eq!(runner.read("copies").unwrap().to_f64(), [9.0, 3.0, 2.0, 1.0]);

    let errors = Runner::open(&gpu().device, &gpu().queue, graph(text).native("coppy", copy)).err().unwrap();
    assert!(errors[0].message().contains("no native pass `copy`; did you mean `coppy`"), "{errors}");
}

#[test]
fn a_native_pass_is_called_once_a_frame_and_never_for_a_trial() {
    let (sender, calls) = std::sync::mpsc::channel();
    let note = move |pass: &mut NativePass<'_>| sender.send(pass.value("now").unwrap().x()).unwrap();
    let mut runner = open(counter_and(r#"Native(name: "note", set: {"now": "frame"})"#).native("note", note));
    for width in 1..4 {
        runner.resize(width, 1);
        frames(&mut runner, 1);
    }
    assert_eq!(calls.try_iter().collect::<Vec<_>>(), [0.0, 1.0, 2.0]);
}

#[test]
fn timings_name_the_passes_that_ran_in_each_frame() {
    let mut runner = open(counter_and(r#"Clear(name: "odd", target: "output", value: 1, enabled: "frame % 2 == 1")"#));
    frames(&mut runner, 1);
    assert!(runner.set_timing(true));
    frames(&mut runner, 2);
    let mut timed = Vec::new();
    finish(&mut runner, |runner| (timed.extend(runner.take_timings()), timed.len() == 2).1);
    let ran = |at: usize| (timed[at].frame, timed[at].passes.iter().map(|pass| &*pass.path).collect::<Vec<_>>());
    assert_eq!([ran(0), ran(1)], [(1, vec!["count", "odd"]), (2, vec!["count"])]);
    assert!(timed[1].passes[0].ms().is_some());
}

/// The first texel of a host's target of `format`, after `runner` has presented to it.
fn presented(runner: &mut Runner, format: wgpu::TextureFormat) -> Vec<u32> {
    let (sender, receiver) = std::sync::mpsc::channel();
    // A second graph stands in for the host: it owns the target, and reads it back.
    let text = format!(
        r#"Graph(resources: {{"target": Texture(format: {format:?}, size: (5, 4), persistent: true)}}, passes: [
            Native(name: "lend", writes: "target", enabled: "frame == 0"),
            Readback(name: "report", from: "target", enabled: "frame == 1"),
        ])"#
    );
    let mut host = open(graph(&text).native("lend", move |pass| sender.send(pass.view("target").unwrap()).unwrap()));
    frames(&mut host, 1);
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    runner.present(&mut encoder, &receiver.recv().unwrap(), format).unwrap();
    gpu().queue.submit([encoder.finish()]);
    frames(&mut host, 1);
    let words = first_readback(&mut host, "report").1;
    let texel = &words[..words.len() / 20];
    assert!(words.chunks(texel.len()).all(|other| other == texel), "it does not cover the target");
    texel.to_vec()
}

#[test]
fn the_picture_is_presented_as_srgb_in_any_format_and_is_black_before_the_first_frame() {
    use wgpu::TextureFormat::{Bgra8UnormSrgb, Rgba8Unorm, Rgba16Float};
    let mut runner = open(graph(r#"Graph(passes: [Clear(name: "fill", target: "output", value: (1, 0.25, 0, 1))])"#));
    assert_eq!(presented(&mut runner, Rgba8Unorm), [u32::from_le_bytes([0, 0, 0, 255])]);
    frames(&mut runner, 1);
    assert_eq!(presented(&mut runner, Rgba8Unorm), [u32::from_le_bytes([255, 137, 0, 255])]);
    assert_eq!(presented(&mut runner, Bgra8UnormSrgb), [u32::from_le_bytes([0, 137, 255, 255])]);
    assert_eq!(presented(&mut runner, Rgba16Float), [0x3400_3c00, 0x3c00_0000]);
}

#[test]
fn counters_come_by_the_names_of_their_struct() {
    let graph = |from: &str| {
        let text = format!(
            r#"Graph(resources: {{"tally": Buffer(persistent: true)}}, passes: [
                Compute(name: "add", shader: "a.wgsl", groups: 3), Readback(name: "counts", from: "{from}", counters: true)])"#
        );
        let shader =
            "struct Tally { threads: atomic<u32>, left_out: vec2f, half: f32 } var<storage, read_write> tally: Tally;
            @compute @workgroup_size(2) fn add() { atomicAdd(&tally.threads, 1); tally.half = -0.5; }";
        frameloom::Options::new("a.ron").files(&crate::support::files(&[("a.ron", &text), ("a.wgsl", shader)]))
    };
    let mut runner = crate::support::open(graph("tally"));
    crate::support::frames(&mut runner, 2);
    assert_eq!(runner.take_counters(), [("threads".to_owned(), 12.0), ("half".to_owned(), -0.5)]);
    assert_eq!(runner.take_counters(), []);
    assert!(frameloom::check(&graph("tally.half")).unwrap_err().to_string().contains("whole buffer"));
}
