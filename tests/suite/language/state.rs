//! What lasts from frame to frame, and what makes a pass run: `previous`, `next`, `enabled`, `run` and `reset_on`.

use frameloom::Event;

use super::case::{COUNTING, Case, append, read, step};
use crate::support::{PATIENCE, frames, open};

const KEPT: &str = r#""a": Buffer(count: 1, persistent: true)"#;

fn counting(params: &str, resources: &str, passes: &[&str]) -> Case {
    Case::new(&format!("params: {{{params}}}, resources: {{{resources}}}, passes: [{}]", passes.join(",")), COUNTING)
}

#[test]
fn a_transient_resource_starts_from_init_in_each_frame_and_a_persistent_one_once() {
    let resources = r#""a": Buffer(count: 1, init: 7), "p": Buffer(count: 1, init: 7, persistent: true)"#;
    let case = counting("", resources, &[&append("x", "1", ""), &append("y", "1", r#"bind: {"a": "p"}"#)]);
    assert_eq!(case.results(["a", "p"]).concat(), [71.0, 711.0]);
}

#[test]
fn previous_is_what_the_last_frame_left_wherever_it_is_read() {
    let resources = format!(r#"{KEPT}, "old": Buffer(count: 1)"#);
    let copy = r#"Copy(name: "look", from: "previous(a)", to: "old")"#;
    let mut runner =
        counting("", &resources, &[&append("x", "frame + 1", ""), copy, &append("y", "0", "")]).open(&["old"]);
    assert_eq!([0; 4].map(|_| step(&mut runner, "old")), [0.0, 10.0, 1020.0, 102030.0]);
    assert_eq!(read(&runner, "a"), [10203040.0]);
}

#[test]
fn next_starts_as_a_copy_unless_the_pass_discards_it() {
    let take = |fields| format!(r#"Compute(name: "take", shader: "s.wgsl", bind: {{"a": "next(b)"}}, {fields})"#);
    let resources = r#""b": Buffer(count: 2, init: 5, persistent: true)"#;
    let (partly, wholly) =
        (counting("", resources, &[&take("over: 1")]), counting("", resources, &[&take("over: 2, discard: true")]));
    assert_eq!((partly.result("b"), wholly.result("b")), (vec![7.0, 5.0], vec![7.0, 7.0]));
    assert_eq!([partly, wholly].map(|case| case.plan().contains("copy b")), [true, false]);
}

#[test]
fn a_port_can_be_bound_to_previous_and_to_next() {
    let case = Case::new(
        r#"resources: {"state": Buffer(persistent: true, init: (1, 2)), "list": Buffer(count: 2, init: 0.5)},
        passes: [Use(name: "turn", graph: "turn.ron", bind: {"old": "previous(state)", "now": "state", "after": "next(state)", "list": "next(list)"})]"#,
        "var<storage> old: vec2u; var<storage> now: vec2u; var<storage, read_write> after: vec2u; var<storage, read_write> list: array<vec2f>;
        @compute @workgroup_size(1) fn first() { after.x = old.x + old.y; }
        @compute @workgroup_size(1) fn second(@builtin(global_invocation_id) id: vec3u) { list[id.x].y = f32(now.x + after.x); }",
    )
    .graph(
        "turn.ron",
        r#"ports: ["old", "now", "after", "list"],
        passes: [Compute(name: "first", shader: "s.wgsl", over: "after"), Compute(name: "second", shader: "s.wgsl", over: "list")]"#,
    );
    assert_eq!(case.results(["state", "list"]).concat(), [5.0, 2.0, 0.5, 8.0, 0.5, 8.0]);
}

#[test]
fn enabled_follows_params_and_frames_and_what_is_persistent_freezes() {
    let passes = [append("x", "1", r#"enabled: "frame % 2 == 0""#), append("y", "2", r#"enabled: "both""#)];
    let mut runner = counting(r#""both": Bool(default: false)"#, KEPT, &[&passes[0], &passes[1]]).open(&["a"]);
    assert_eq!([0; 3].map(|_| step(&mut runner, "a")), [1.0, 1.0, 11.0]);
    runner.set("both", true).unwrap();
    assert_eq!([0; 2].map(|_| step(&mut runner, "a")), [112.0, 11212.0]);
    ["x", "y"].iter().for_each(|pass| runner.toggle(pass, false).unwrap());
    assert_eq!([0; 2].map(|_| step(&mut runner, "a")), [11212.0; 2]);
}

#[test]
fn once_runs_when_its_resource_is_created_or_reset() {
    let resources = r#""a": Buffer(count: 1, persistent: true, init: "start", reset_on: [start, camera])"#;
    let params = r#""start": Int(default: 3), "other": Int(default: 1)"#;
    let mut runner =
        counting(params, resources, &[&append("seed", "other", "run: Once"), &append("grow", "0", "")]).open(&[]);
    assert_eq!([0; 2].map(|_| step(&mut runner, "a")), [310.0, 3100.0]);
    runner.set("other", 2).unwrap();
    assert_eq!(step(&mut runner, "a"), 31000.0);
    runner.set("start", 4).unwrap();
    assert_eq!([0; 2].map(|_| step(&mut runner, "a")), [420.0, 4200.0]);
    runner.camera.yaw += 1.0;
    assert_eq!(step(&mut runner, "a"), 420.0);
    let resets = runner.take_events().into_iter().filter(|event| matches!(event, Event::Reset { .. }));
    assert_eq!(
        resets.map(|event| event.to_string()).collect::<Vec<_>>(),
        ["reset `a`: `start` changed", "reset `a`: the camera moved"]
    );
}

#[test]
fn reset_on_names_files_and_reloads() {
    let resources = r#""a": Buffer(count: 1, persistent: true, reset_on: "notes.txt"), "r": Buffer(count: 1, persistent: true, reset_on: reload)"#;
    let case = counting("", resources, &[&append("x", "1", ""), &append("y", "1", r#"bind: {"a": "r"}"#)])
        .file("notes.txt", "one");
    let mut runner = open(case.options().watch(true));
    frames(&mut runner, 2);
    for (file, text, expected) in
        [("s.wgsl", format!("{COUNTING} // more"), [111.0, 1.0]), ("notes.txt", "two".into(), [1.0, 1.0])]
    {
        case.0.put(file, text);
        assert!(runner.wait_for_load(PATIENCE));
        assert_eq!([step(&mut runner, "a"), read(&runner, "r")[0]], expected);
    }
}

#[test]
fn a_once_group_runs_again_for_an_edit_inside_it_and_not_for_a_toggle() {
    let resources = format!(r#"{KEPT}, "p": Buffer(count: 1, persistent: true), "scratch": Buffer(count: 1)"#);
    let group = format!(
        r#"Repeat(name: "setup", count: 1, run: Once, passes: [{}, Copy(name: "keep", from: "scratch", to: "a"), {}])"#,
        append("work", "5", r#"bind: {"a": "scratch"}"#),
        r#"Clear(name: "other", target: "p")"#,
    );
    let case = counting("", &resources, &[&group, &append("grow", "0", "")]);
    let mut runner = open(case.options().watch(true));
    assert_eq!(step(&mut runner, "a"), 50.0);
    for (on, expected) in [(false, 500.0), (true, 5000.0)] {
        runner.toggle("setup/other", on).unwrap();
        assert_eq!(step(&mut runner, "a"), expected);
    }
    case.0.put("s.wgsl", COUNTING.replace("+ digit", "+ digit + 1"));
    assert!(runner.wait_for_load(PATIENCE));
    assert_eq!(step(&mut runner, "a"), 61.0);
}

#[test]
fn a_pass_that_once_hides_in_the_first_frame_runs_in_the_second() {
    let resources = format!(r#"{KEPT}, "b": Buffer(count: 1, persistent: true, init: 4)"#);
    let passes = [
        r#"Compute(name: "add", shader: "s.wgsl", over: 1)"#,
        r#"Clear(name: "seed", target: "a", value: 1, run: Once)"#,
    ];
    assert_eq!(counting("", &resources, &passes).result("a"), [5.0]);
}

#[test]
fn on_change_runs_for_new_uniforms_new_inputs_and_new_code() {
    let resources = format!(r#"{KEPT}, "b": Buffer(count: 1, persistent: true)"#);
    let passes = [
        r#"Clear(name: "source", target: "b", value: "amount", run: OnChange)"#,
        r#"Compute(name: "add", shader: "s.wgsl", over: 1, run: OnChange)"#,
    ];
    let case = counting(r#""amount": Int(default: 1), "other": Int(default: 1)"#, &resources, &passes);
    let mut runner = open(case.options().watch(true));
    assert_eq!([0; 2].map(|_| step(&mut runner, "a")), [1.0; 2]);
    runner.set("other", 2).unwrap();
    assert_eq!(step(&mut runner, "a"), 1.0);
    runner.set("amount", 10).unwrap();
    assert_eq!([0; 2].map(|_| step(&mut runner, "a")), [11.0; 2]);
    for (from, to, expected) in [("* 10", "* 20", 11.0), ("+= b", "+= 10 * b", 111.0)] {
        case.0.put("s.wgsl", COUNTING.replace(from, to));
        assert!(runner.wait_for_load(PATIENCE));
        assert_eq!([0; 2].map(|_| step(&mut runner, "a")), [expected; 2]);
    }
}

#[test]
fn on_change_sees_a_transient_input_that_it_also_writes() {
    let group = format!(
        r#"Repeat(name: "group", count: 1, run: OnChange, passes: [{}, Copy(name: "keep", from: "a", to: "p")])"#,
        append("x", "1", "")
    );
    let resources = r#""a": Buffer(count: 1), "p": Buffer(count: 1, persistent: true)"#;
    assert_eq!(
        counting("", resources, &[r#"Clear(name: "now", target: "a", value: "frame + 1")"#, &group]).result("p"),
        [21.0]
    );
}

#[test]
fn a_port_bound_to_next_is_cleared_to_the_init_of_its_resource() {
    let passes = [&append("x", "1", ""), r#"Use(name: "u", graph: "wipe.ron", bind: {"port": "next(a)"})"#];
    let wipe = r#"ports: ["port"], passes: [Clear(name: "wipe", target: "port")]"#;
    assert_eq!(counting("", r#""a": Buffer(count: 1, init: 7)"#, &passes).graph("wipe.ron", wipe).result("a"), [7.0]);
}
