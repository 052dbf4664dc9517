//! `Compute`, buffers and their parts, and the passes that move them.

use frameloom::Numbers;

use super::case::{Case, read};
use crate::support::{frames, open};

/// `[workgroups, threads, resolution]` of a pass with workgroups of 4x2x1.
fn extent(fields: &str) -> Vec<f64> {
    let fields = format!(
        r#"resources: {{"seen": Buffer(), "list": Buffer(count: 9), "stack": Texture(format: R8Unorm, size: (10, 6), layers: 3, mips: 2)}},
        passes: [Compute(name: "measure", shader: "s.wgsl", {fields})]"#
    );
    let wgsl = "struct Asked { threads: vec3u, resolution: vec3u } var<uniform> asked: Asked; var<storage, read_write> seen: array<vec3u, 3>;
        @compute @workgroup_size(4, 2) fn measure(@builtin(num_workgroups) groups: vec3u) { seen = array(groups, asked.threads, asked.resolution); }";
    Case::new(&fields, wgsl).result("seen")
}

#[test]
fn over_counts_threads_and_groups_counts_workgroups() {
    for (fields, expected) in [
        (r#"over: "list""#, [3, 1, 1, 9, 1, 1, 9, 1, 1]),
        (r#"over: "stack""#, [3, 3, 3, 10, 6, 3, 10, 6, 3]),
        (r#"over: "stack.mip(1).layer(2)""#, [2, 2, 1, 5, 3, 1, 5, 3, 1]),
        (r#"over: "stack.size / 4""#, [1, 1, 1, 2, 1, 1, 2, 1, 1]),
        (r#"over: (5, "frame + 2", 2)"#, [2, 2, 2, 5, 3, 2, 5, 3, 2]),
        ("groups: (2, 3)", [2, 3, 1, 8, 6, 1, 2, 2, 1]),
        ("over: (4, 0)", [0; 9]),
        (r#"groups: "1 - frame""#, [0; 9]),
    ] {
        assert_eq!(extent(fields), expected.map(f64::from), "{fields}");
    }
}

#[test]
fn an_indirect_dispatch_reads_a_buffer_or_a_part_of_one() {
    let case = Case::new(
        r#"resources: {"work": Buffer(count: 2), "whole": Buffer(count: 3, init: (7, 1, 1)), "total": Buffer()},
        passes: [
            Compute(name: "ask", shader: "s.wgsl", groups: 1),
            Compute(name: "a", shader: "s.wgsl", entry: "count", indirect: "whole", set: {"weight": 1}),
            Compute(name: "b", shader: "s.wgsl", entry: "count", indirect: "work.first", set: {"weight": 10}),
            Repeat(name: "rest", count: "work.count", index: "i", passes: [
                Compute(name: "count", shader: "s.wgsl", indirect: "work.rest[i].groups", set: {"weight": "pow(10, i + 2)"}),
            ]),
        ]"#,
        "struct Job { id: u32, groups: vec3u } struct Work { id: u32, first: array<u32, 3>, rest: array<Job> }
        var<storage, read_write> work: Work; var<storage, read_write> total: atomic<u32>; var<uniform> weight: u32;
        @compute @workgroup_size(1) fn ask() { work.first = array(2, 3, 1); work.rest[0].groups = vec3u(1, 1, 5); work.rest[1].groups = vec3u(2, 1, 2); }
        @compute @workgroup_size(1) fn count() { atomicAdd(&total, weight); }",
    );
    assert_eq!(case.result("total"), [4567.0]);
}

#[test]
fn overrides_are_filled_by_name_and_size_workgroups() {
    let case = Case::new(
        r#"params: {"side": Int(default: 4), "twice": Bool(default: true)}, resources: {"seen": Buffer()},
        passes: [Compute(name: "measure", shader: "s.wgsl", over: 20, set: {"gain": "side / 8"})]"#,
        "override side: u32; override twice = false; @id(7) override gain: f32; override left = 3; override unused: f32;
        var<storage, read_write> seen: vec4f;
        @compute @workgroup_size(side * 2) fn measure(@builtin(num_workgroups) groups: vec3u) { seen = vec4f(f32(groups.x), f32(twice), gain, f32(left)); }",
    );
    let mut runner = case.open(&["seen"]);
    frames(&mut runner, 1);
    assert_eq!(read(&runner, "seen"), [3.0, 1.0, 0.5, 3.0]);
    runner.set("side", 2).unwrap();
    runner.set("twice", false).unwrap();
    frames(&mut runner, 1);
    assert_eq!(read(&runner, "seen"), [5.0, 0.0, 0.25, 3.0]);
}

const BODIES: &str = "struct Body { at: vec3f, id: u32, spin: i32 } var<storage, read_write> bodies: array<Body>;
    @compute @workgroup_size(1) fn number(@builtin(global_invocation_id) id: vec3u) { bodies[id.x].id += id.x; }";

#[test]
fn init_is_repeated_over_the_scalars_of_a_buffer_in_their_own_types() {
    let case = Case::new(
        r#"resources: {"bodies": Buffer(count: 40000, init: (0.5, 1.5, 2.5, 7, -2))}, passes: [Compute(name: "number", shader: "s.wgsl", over: 2)]"#,
        BODIES,
    );
    let mut expected = [0.5, 1.5, 2.5, 7.0, -2.0].repeat(40000);
    expected[8] = 8.0;
    assert!(case.result("bodies") == expected);
}

#[test]
fn a_buffer_that_is_only_copied_takes_the_type_of_the_other() {
    let case = Case::new(
        r#"resources: {"bodies": Buffer(count: 2), "start": Buffer(count: 2, init: 0.5), "saved": Buffer(count: 2), "again": Buffer(count: 3, init: 9)},
        passes: [
            Copy(name: "load", from: "start", to: "bodies"),
            Compute(name: "number", shader: "s.wgsl", over: "bodies"),
            Copy(name: "save", from: "bodies", to: "saved"),
            Copy(name: "more", from: "saved", to: "again"),
        ]"#,
        BODIES,
    );
    assert_eq!(case.result("again"), [[0.5, 0.5, 0.5, 0.0, 0.0], [0.5, 0.5, 0.5, 1.0, 0.0], [9.0; 5]].concat());
}

#[test]
fn parts_of_buffers_are_copied_and_read_back() {
    let case = Case::new(
        r#"resources: {"bodies": Buffer(count: 3), "words": Buffer(count: 3)},
        passes: [
            Clear(name: "fill", target: "words", value: ("frame", 8)),
            Compute(name: "number", shader: "s.wgsl", over: "bodies"),
            Copy(name: "pick", from: "bodies[2].id", to: "words[1]"),
            Readback(name: "all", from: "words"),
            Readback(name: "one", from: "bodies[1].id"),
            Clear(name: "paint", target: "output", value: (0, 0, 0, 2)),
            Readback(name: "picture", from: "output"),
        ]"#,
        BODIES,
    );
    let mut runner = case.open(&[]);
    frames(&mut runner, 2);
    let mut taken = |pass| {
        runner
            .take_readbacks(pass)
            .iter()
            .map(|readback| (readback.frame, readback.values::<u32>()))
            .collect::<Vec<_>>()
    };
    assert_eq!(taken("all"), [(0, vec![0, 2, 0]), (1, vec![1, 2, 1])]);
    assert_eq!(taken("one"), [(0, vec![1]), (1, vec![1])]);
    assert_eq!(taken("picture")[0].1, [0, 0x4000_0000].repeat(4));
}

#[test]
fn a_uniform_that_is_named_like_a_buffer_binds_to_it() {
    let case = Case::new(
        r#"resources: {"light": Buffer(), "seen": Buffer()},
        passes: [Compute(name: "aim", shader: "s.wgsl", groups: 1, bind: {"aimed": "light"}), Compute(name: "look", shader: "s.wgsl", groups: 1)]"#,
        "struct Light { power: f32, toward: vec3f } var<storage, read_write> aimed: Light; var<uniform> light: Light; var<storage, read_write> seen: f32;
        @compute @workgroup_size(1) fn aim() { aimed = Light(2, vec3f(0, 0, 3)); }
        @compute @workgroup_size(1) fn look() { seen = light.power * light.toward.z; }",
    );
    assert_eq!(case.result("seen"), [6.0]);
}

#[test]
fn inputs_and_native_passes_take_their_place_in_the_order() {
    let case = Case::new(
        r#"resources: {"given": Input(count: 2, init: 5), "tile": Input(format: R8Uint, size: (2, 1)), "asked": Input(count: 2, queue: true), "seen": Buffer(count: 3)},
        passes: [
            Native(name: "move", reads: "given", writes: "seen", set: {"bytes": "given.count * 4"}),
            Compute(name: "add", shader: "s.wgsl", over: "asked"),
        ]"#,
        "var tile: texture_2d<u32>; var<storage> asked: array<u32>; var<storage, read_write> seen: array<u32>;
        @compute @workgroup_size(1) fn add(@builtin(global_invocation_id) id: vec3u) { seen[id.x] += asked[id.x] + textureLoad(tile, id.xy, 0).x; }",
    );
    let mut runner = open(case.options().keep("seen").native("move", |pass| {
        let (from, to) = (pass.buffer("given").unwrap(), pass.buffer("seen").unwrap());
        pass.encoder.copy_buffer_to_buffer(from.buffer(), 0, to.buffer(), 0, pass.value("bytes").unwrap().x() as u64);
    }));
    runner.write("given", &[1u32]).unwrap();
    runner.write("tile", &[10u8, 20]).unwrap();
    runner.push("asked", &[100u32, 200, 300]).unwrap();
    for expected in [[111, 225, 0], [311, 5, 0], [1, 5, 0]] {
        frames(&mut runner, 1);
        assert_eq!(runner.read("seen").unwrap().numbers, Numbers::U32(expected.into()));
    }
}
