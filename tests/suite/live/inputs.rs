//! Buffers, textures and queues that the host fills.

use frameloom::{Files, Options, Runner};

use crate::support::{PATIENCE, files, frames, gpu, open};

/// `tally_up` measures `list` and sums it. `append` copies `edits` to `log`, whose first element counts the others.
const GRAPH: &str = r#"Graph(
    params: {"batch": Int(default: 3), "period": Int(default: 1)},
    resources: {
        "list": Input(),
        "slots": Input(count: 4, init: 9),
        "picture": Input(format: Rgba8Uint, size: (3, 1), layers: 2),
        "edits": Input(queue: true, count: "batch"),
        "log": Buffer(count: 2000, persistent: true),
        "tally": Buffer(count: 2),
        "ticks": Buffer(persistent: true),
    },
    passes: [
        Compute(name: "tally_up", shader: "main.wgsl", over: "list"),
        Compute(name: "append", shader: "main.wgsl", over: "edits", enabled: "frame % period == 0"),
        Compute(name: "tick", shader: "main.wgsl", groups: 1),
    ],
)"#;
const SHADER: &str = "var<uniform> threads: u32;
    var<storage> list: array<vec2u>;
    var<storage> edits: array<u32>;
    var<storage, read_write> log: array<u32>;
    var<storage, read_write> tally: array<u32>;
    var<storage, read_write> ticks: u32;
    @compute @workgroup_size(64) fn tally_up(@builtin(global_invocation_id) id: vec3u) {
        if id.x > 0 { return; }
        tally[0] = arrayLength(&list);
        for (var i = 0u; i < threads; i++) { tally[1] += list[i].x * list[i].y; }
    }
    @compute @workgroup_size(64) fn append(@builtin(global_invocation_id) id: vec3u) {
        if id.x > 0 { return; }
        for (var i = 0u; i < threads; i++) { log[0]++; log[log[0]] = edits[i]; }
    }
    @compute @workgroup_size(1) fn tick() { ticks += 1; }";

fn options() -> (Options, Files) {
    let files = files(&[("main.ron", GRAPH), ("main.wgsl", SHADER)]);
    let options = Options::new("main.ron").files(&files).size(1, 1);
    (["slots", "picture", "log", "tally"].into_iter().fold(options, Options::keep), files)
}

fn next(runner: &mut Runner, resource: &str) -> Vec<u32> {
    frames(runner, 1);
    runner.read(resource).unwrap().to_f64().into_iter().map(|number| number as u32).collect()
}

fn log(runner: &mut Runner) -> Vec<u32> {
    let log = next(runner, "log");
    log[1..=log[0] as usize].to_vec()
}

#[test]
fn a_buffer_without_a_count_is_as_long_as_what_was_written() {
    let mut runner = open(options().0);
    assert_eq!(next(&mut runner, "tally"), [0, 0]);
    for (list, tally) in
        [(&[[1u32, 2], [3, 4]][..], [2, 14]), (&[[1, 1]; 100], [100, 100]), (&[[5, 5]], [1, 25]), (&[], [0, 0])]
    {
        runner.write("list", list).unwrap();
        assert_eq!(next(&mut runner, "tally"), tally);
    }
}

#[test]
fn a_buffer_with_a_count_is_init_past_what_was_written_and_is_uploaded_once() {
    let mut runner = open(options().0);
    assert_eq!(next(&mut runner, "slots"), [9; 4]);
    runner.write("slots", &[1u32, 2, 3]).unwrap();
    assert_eq!(next(&mut runner, "slots"), [1, 2, 3, 9]);
    runner.write("slots", &[5u32]).unwrap();
    frames(&mut runner, 3);
    assert_eq!((next(&mut runner, "slots"), runner.stats().input_bytes), (vec![5, 9, 9, 9], 16));
}

#[test]
fn a_texture_takes_all_its_layers_and_outlasts_reloads_and_resizes() {
    let (options, files) = options();
    let mut runner = open(options);
    runner.write("picture", &(0..24u8).collect::<Vec<_>>()).unwrap();
    assert_eq!(next(&mut runner, "picture"), (0..24).collect::<Vec<_>>());
    files.put("main.wgsl", SHADER.replace("+= 1", "+= 2"));
    assert!(runner.wait_for_load(PATIENCE));
    runner.resize(2, 2);
    assert_eq!((next(&mut runner, "picture"), runner.stats().input_bytes), ((0..24).collect(), 24));
}

#[test]
fn what_does_not_fit_is_refused_with_the_cause() {
    let mut runner = open(options().0);
    for (result, cause) in [
        (runner.write("lsit", &[0u32; 2]), "did you mean `list`"),
        (runner.write("list", &[0u32; 3]), "elements of 8 bytes"),
        (runner.write("list[0]", &[0u32; 2]), "has an index"),
        (runner.write("slots", &[0u32; 5]), "at most 16 bytes"),
        (runner.write("picture", &[0u8; 12]), "takes 24 bytes"),
        (runner.write("log", &[0u32]), "is not an `Input`"),
        (runner.push("slots", &[0u32]), "is not a queue"),
        (runner.push("edits", &[0u8; 6]), "not whole elements"),
    ] {
        let message = result.unwrap_err().message();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!((next(&mut runner, "slots"), runner.queued("edits")), (vec![9; 4], 0));
}

#[test]
fn what_is_given_before_the_first_load_is_checked_and_delivered_then() {
    let mut runner = Runner::new(&gpu().device, &gpu().queue, options().0);
    runner.write("list", &[[2u32, 3]]).unwrap();
    runner.write("picture", &[1u8]).unwrap();
    runner.push("edits", &[7u32]).unwrap();
    assert!(runner.wait_for_load(PATIENCE));
    assert!(runner.errors().to_string().contains("`picture` takes 24 bytes"));
    assert_eq!((next(&mut runner, "tally"), log(&mut runner)), (vec![1, 6], vec![7]));
}

#[test]
fn a_queue_delivers_at_most_its_count_in_a_frame_and_waits_while_its_readers_are_off() {
    let mut runner = open(options().0);
    runner.push("edits", &[1u32, 2, 3, 4, 5]).unwrap();
    assert_eq!((log(&mut runner), runner.queued("edits")), (vec![1, 2, 3], 8));
    runner.toggle("append", false).unwrap();
    assert_eq!((log(&mut runner), runner.queued("edits")), (vec![1, 2, 3], 8));
    runner.toggle("append", true).unwrap();
    assert_eq!((log(&mut runner), runner.queued("edits")), (vec![1, 2, 3, 4, 5], 0));
    runner.push("edits", &[6u32]).unwrap();
    runner.clear_queue("edits");
    assert_eq!(log(&mut runner).len(), 5);
}

#[test]
fn each_element_arrives_once_and_in_order_whatever_else_happens() {
    let (options, files) = options();
    let (mut runner, mut random, mut pushed) = (open(options), fastrand::Rng::with_seed(1), 0u32);
    for round in 0..300 {
        match random.u32(0..20) {
            0 | 1 => runner.toggle("append", random.bool()).unwrap(),
            2 | 3 => runner.set("batch", f64::from(random.u32(1..40))).unwrap(),
            4 => runner.set("period", f64::from(random.u32(1..4))).unwrap(),
            5 => runner.resize(random.u32(1..4), 1),
            6 => files.put("main.wgsl", format!("{SHADER} // {round}")),
            7 => files.put("main.wgsl", "broken"),
            _ => {}
        }
        let more = pushed + random.u32(0..8);
        runner.push("edits", &(pushed..more).collect::<Vec<_>>()).unwrap();
        pushed = more;
        frames(&mut runner, 1);
    }
    runner.toggle("append", true).unwrap();
    runner.set("period", 1.0).unwrap();
    runner.set("batch", f64::from(pushed)).unwrap();
    assert_eq!(log(&mut runner), (0..pushed).collect::<Vec<_>>());
}

#[test]
fn recording_one_pass_feeds_its_queue_and_counts_no_frame() {
    let mut runner = open(options().0);
    frames(&mut runner, 2);
    runner.push("edits", &(0..10u32).collect::<Vec<_>>()).unwrap();
    for (pass, left) in [("tally_up", 40), ("append", 28), ("append", 16), ("append", 4), ("append", 0)] {
        let mut encoder = gpu().device.create_command_encoder(&Default::default());
        assert!(runner.record_only(&mut encoder, pass).unwrap());
        gpu().queue.submit([encoder.finish()]);
        assert_eq!(runner.queued("edits"), left);
    }
    assert_eq!((runner.frames(), next(&mut runner, "ticks")), (2, vec![3]));
    assert_eq!(log(&mut runner), (0..10).collect::<Vec<_>>());
    let error = runner.record_only(&mut gpu().device.create_command_encoder(&Default::default()), "apend");
    assert!(error.unwrap_err().message().contains("did you mean `append`"));
}
