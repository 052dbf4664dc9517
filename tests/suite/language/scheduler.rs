//! That the scheduler does drop, share, skip and merge, and says why.

use frameloom::{Gpu, Planner, Runner};

use super::case::{COUNTING, Case, append, contains};
use crate::support::{PATIENCE, frames};

const PAINT: &str = "var source: texture_2d<f32>;
    @fragment fn start() -> @location(0) vec4f { return vec4f(1); }
    @fragment fn more() -> @location(0) vec4f { return textureLoad(source, vec2u(), 0) + 1; }
    @fragment fn none() -> @location(0) vec4f { discard; return vec4f(); }";

fn paint(name: &str, entry: &str, fields: &str) -> String {
    format!(r#"Fullscreen(name: "{name}", shader: "s.wgsl", entry: "{entry}", {fields}),"#)
}

fn painting(passes: &[String]) -> Case {
    let resources: String =
        ["t", "u", "v", "w"].map(|name| format!(r#""{name}": Texture(format: Rgba16Float),"#)).concat();
    Case::new(&format!("resources: {{{resources}}}, passes: [{}]", passes.concat()), PAINT)
}

fn from_to(source: &str, target: &str) -> String {
    paint(&format!("to_{target}"), "more", &format!(r#"bind: {{"source": "{source}"}}, target: "{target}""#))
}

#[test]
fn passes_whose_results_nobody_sees_are_dropped_and_their_resources_never_made() {
    let case = painting(&[
        paint("unread", "start", r#"target: "t""#),
        from_to("t", "u"),
        paint("covered", "start", r#"target: "output""#),
        from_to("v", "output"),
    ]);
    let dropped = ["unread", "to_u", "covered"].map(|pass| format!("  {pass}: dropped: nothing uses what it writes"));
    contains(&case.plan(), &[&dropped[0], &dropped[1], &dropped[2], "t: not allocated", "u: not allocated"]);
    let mut runner = case.open(&[]);
    runner.set_timing(true);
    frames(&mut runner, 3);
    let timed: Vec<_> = runner.take_timings()[0].passes.iter().map(|pass| pass.path.to_string()).collect();
    assert_eq!(timed, ["to_output"]);
    let kept = Planner::load(&case.options().keep("u")).unwrap().plan().unwrap().passes();
    assert_eq!(kept.iter().map(|pass| pass.idle.is_none()).collect::<Vec<_>>(), [true, true, false, true]);
}

#[test]
fn textures_whose_lives_do_not_overlap_share_memory() {
    let case = painting(&[
        paint("first", "start", r#"target: "t""#),
        from_to("t", "u"),
        from_to("u", "v"),
        from_to("v", "w"),
        from_to("w", "output"),
    ]);
    contains(
        &case.plan(),
        &["v: Rgba16Float 2x2, 32 B", "shares memory with t", "Memory: 64 B with sharing, 160 B without"],
    );
    let bytes = [false, true].map(|naive| {
        let mut runner = crate::support::open(case.options().naive(naive));
        assert_eq!(super::case::step(&mut runner, "output"), 5.0);
        runner.stats().gpu_bytes
    });
    assert_eq!(bytes, [64, 160]);
}

#[test]
fn a_short_buffer_that_shares_a_long_one_keeps_its_own_length_and_init() {
    let case = Case::new(
        r#"resources: {"long": Buffer(count: 64, init: 9), "short": Buffer(count: 2, init: 1), "seen": Buffer(count: 1)},
        passes: [
            Compute(name: "x", shader: "s.wgsl", groups: 1, bind: {"list": "long"}),
            Compute(name: "y", shader: "s.wgsl", groups: 1, bind: {"list": "short"}),
            Readback(name: "use", from: "seen"),
        ]"#,
        "var<storage> list: array<u32>; var<storage, read_write> seen: array<u32>;
        @compute @workgroup_size(1) fn tally() { seen[0] = seen[0] * 100 + arrayLength(&list) + list[0]; }",
    );
    contains(&case.plan(), &["short: buffer, 8 B; shares memory with long"]);
    assert_eq!(case.result("seen"), [7303.0]);
}

#[test]
fn a_clear_is_skipped_folded_into_a_render_pass_or_made_as_needed() {
    let case = painting(&[
        paint("all", "start", r#"target: "t""#),
        paint("some", "none", r#"target: "u""#),
        paint("a", "more", r#"bind: {"source": "t"}, target: "output""#),
        paint("b", "more", r#"bind: {"source": "u"}, target: "output", blend: Add"#),
        paint("c", "more", r#"bind: {"source": "v"}, target: "output", blend: Add"#),
    ]);
    let plan = case.plan();
    contains(
        &plan,
        &[
            "t: Rgba16Float 2x2, 32 B; not cleared, since it is overwritten",
            "writes u; clears as it starts",
            "clear v: its init can be seen",
        ],
    );
    assert_eq!(plan.matches("  clear ").count(), 1);
    assert_eq!(case.result("output"), [4.0; 16]);
}

#[test]
fn neighbouring_passes_are_merged_unless_their_targets_differ() {
    let add = |name| paint(name, "start", r#"target: "t", blend: Add"#);
    let plan = painting(&[add("a"), add("b"), add("c"), from_to("t", "output")]).plan();
    contains(
        &plan,
        &["render pass, merged from 3 that have the same targets", "apart from the last because it has other targets"],
    );

    let resources = r#""a": Buffer(count: 1, persistent: true), "b": Buffer(count: 1, init: 2)"#;
    let passes =
        [append("x", "1", ""), append("y", "1", ""), r#"Compute(name: "add", shader: "s.wgsl", over: 1)"#.into()]
            .join(",");
    let case = Case::new(&format!("resources: {{{resources}}}, passes: [{passes}]"), COUNTING);
    contains(&case.plan(), &["  clear b: its init can be seen\n", "compute pass, merged from 3"]);
    assert!(!Planner::load(&case.options().naive(true)).unwrap().plan().unwrap().to_string().contains("merged"));
}

#[test]
fn the_plan_says_why_a_pass_does_not_run() {
    let passes = [
        append("off", "1", "enabled: false"),
        append("gated", "1", r#"enabled: "n > 0""#),
        append("later", "1", r#"enabled: "frame > 0""#),
        append("empty", "1", "").replace("over: 1", r#"over: "n""#),
    ];
    let case = Case::new(
        &format!(
            r#"params: {{"n": Int(default: 0)}}, resources: {{"a": Buffer(count: 1)}}, passes: [{}]"#,
            passes.join(",")
        ),
        COUNTING,
    );
    contains(
        &case.plan(),
        &[
            "off: switched off",
            "gated: `enabled` is false",
            "later: not in this frame",
            "empty: it has nothing to work on",
        ],
    );
}

#[test]
fn a_steady_frame_creates_no_gpu_object() {
    let passes = [
        append("seed", "1", "run: Once"),
        append("turn", "gain", r#"bind: {"a": "next(a)"}"#),
        append("seldom", "frame", r#"enabled: "frame % 3 == 0""#),
        r#"Clear(name: "paint", target: "small", value: "time"), Copy(name: "scale", from: "small", to: "output"), Readback(name: "look", from: "a")"#.into(),
    ];
    let resources = r#""a": Buffer(count: 1, persistent: true), "small": Texture(format: R8Unorm, size: (1, 1))"#;
    let case = Case::new(
        &format!(r#"params: {{"gain": Int(default: 0)}}, resources: {{{resources}}}, passes: [{}]"#, passes.join(",")),
        COUNTING,
    );
    // A device of its own, so that its counts are this graph's.
    let gpu = pollster::block_on(Gpu::new()).unwrap();
    let mut runner = Runner::open(&gpu.device, &gpu.queue, case.options()).unwrap();
    let counts: Vec<_> = (0..36)
        .map(|frame| {
            runner.set("gain", frame).unwrap();
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            assert!(runner.record(&mut encoder));
            // Counted while the encoder holds them, so that even one that is made for a single frame shows.
            let hal = gpu.device.get_internal_counters().hal;
            let made = [
                &hal.textures,
                &hal.texture_views,
                &hal.bind_groups,
                &hal.compute_pipelines,
                &hal.render_pipelines,
                &hal.samplers,
            ]
            .map(|count| count.read());
            gpu.wait(Some(gpu.queue.submit([encoder.finish()])), PATIENCE).unwrap();
            (made, gpu.device.get_internal_counters().hal.buffers.read(), runner.stats())
        })
        .collect();
    assert_ne!(counts[0], counts[12]);
    assert_eq!(counts[13..], [counts[12]; 23]);
}
