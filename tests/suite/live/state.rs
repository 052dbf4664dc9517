//! What becomes of persistent resources when their types, counts and sizes change.

use super::project::{COUNTER, Project};
use crate::support::frames;

/// Runs `fill` once on a buffer of two elements of the type `State` in `before`, and changes that to `after`.
/// Gives the numbers that the buffer then holds, and what was reported as reset. Its `init` is 9.
fn carry(before: &str, fill: &str, after: &str) -> (Vec<f64>, Vec<String>) {
    let shader = format!(
        "{before}
        var<storage, read_write> state: State;
        @compute @workgroup_size(1) fn touch() {{ _ = &state; {fill} }}"
    );
    let graph = r#"Graph(
        resources: {"state": Buffer(count: 2, init: 9, persistent: true)},
        passes: [Compute(name: "touch", shader: "touch.wgsl", groups: 1)],
    )"#;
    let mut project = Project::new(&[("main.ron", graph), ("touch.wgsl", &shader)]);
    assert_eq!(project.errors(), "");
    project.runner.keep("state").unwrap();
    frames(&mut project.runner, 1);
    project.edit("touch.wgsl", &shader, &shader.replace(before, after).replace(fill, ""));
    let numbers = project.next("state");
    (numbers, project.events().iter().filter_map(|event| Some(event.strip_prefix("reset ")?.to_owned())).collect())
}

/// The same for an array of `Item`s with these members.
fn carry_items(before: &str, fill: &str, after: &str) -> (Vec<f64>, Vec<String>) {
    let types = |members| format!("struct Item {{ {members} }} alias State = array<Item>;");
    carry(&types(before), fill, &types(after))
}

fn kept(numbers: &[i32], reset: &[&str]) -> (Vec<f64>, Vec<String>) {
    (numbers.iter().map(|number| f64::from(*number)).collect(), reset.iter().map(|path| path.to_string()).collect())
}

const PAIR: &str = "a: u32, b: f32";
const PAIRS: &str = "state[0] = Item(1, 2); state[1] = Item(3, -4);";

#[test]
fn reordered_members_keep_their_values() {
    assert_eq!(carry_items(PAIR, PAIRS, "b: f32, a: u32"), kept(&[2, 1, -4, 3], &[]));
}

#[test]
fn an_inserted_member_starts_from_init_and_is_reported() {
    let numbers = [1, 9, 9, 9, 2, 3, 9, 9, 9, -4];
    assert_eq!(carry_items(PAIR, PAIRS, "a: u32, c: vec3f, b: f32"), kept(&numbers, &["state.c"]));
}

#[test]
fn a_removed_member_leaves_the_others() {
    assert_eq!(carry_items(PAIR, PAIRS, "b: f32"), kept(&[2, -4], &[]));
}

#[test]
fn a_retyped_member_is_converted() {
    assert_eq!(carry_items(PAIR, PAIRS, "a: f32, b: i32"), kept(&[1, 2, 3, -4], &[]));
    assert_eq!(carry_items(PAIR, PAIRS, "a: atomic<u32>, b: vec2f"), kept(&[1, 2, 9, 3, -4, 9], &[]));
}

#[test]
fn vectors_matrices_and_arrays_keep_their_leading_parts() {
    let (before, after) = ("v: vec3f, m: mat2x2f, list: array<u32, 2>", "list: array<u32, 3>, m: mat2x3f, v: vec2f");
    let fill = "state[1] = Item(vec3f(1, 2, 3), mat2x2f(4, 5, 6, 7), array(10, 11));";
    let (numbers, reset) = carry_items(before, fill, after);
    assert_eq!((numbers[11..].to_vec(), reset), kept(&[10, 11, 9, 4, 5, 9, 6, 7, 9, 1, 2], &[]));
}

#[test]
fn nested_members_carry_over_by_name() {
    let before = "struct In { x: u32, y: u32 } struct Item { id: u32, ins: array<In, 2> } alias State = array<Item>;";
    let after =
        "struct In { z: u32, y: u32, x: u32 } struct Item { ins: array<In, 2>, id: u32 } alias State = array<Item>;";
    let fill = "state[0] = Item(1, array(In(2, 3), In(4, 5))); state[1].ins[1].x = 6;";
    assert_eq!(carry(before, fill, after), kept(&[9, 3, 2, 9, 5, 4, 1, 9, 9, 9, 9, 9, 6, 9], &["state.ins.z"]));
}

#[test]
fn a_header_and_its_array_change_together() {
    let before = "struct Item { a: u32, b: u32 } struct State { used: u32, items: array<Item> }";
    let after = "struct Item { b: u32, a: u32 } struct State { low: vec2u, used: u32, items: array<Item> }";
    let fill = "state.used = 7; state.items[0] = Item(1, 2); state.items[1] = Item(3, 4);";
    assert_eq!(carry(before, fill, after), kept(&[9, 9, 7, 2, 1, 4, 3], &["state.low"]));
}

#[test]
fn an_array_can_gain_and_lose_a_header() {
    let (bare, headed) = ("alias State = array<u32>;", "struct State { used: u32, items: array<u32> }");
    assert_eq!(carry(bare, "state[0] = 1; state[1] = 2;", headed), kept(&[9, 1, 2], &["state.used"]));
    assert_eq!(carry(headed, "state.items[0] = 1; state.items[1] = 2;", bare), kept(&[1, 2], &[]));
}

#[test]
fn a_type_with_nothing_in_common_is_a_reset() {
    assert_eq!(carry_items(PAIR, PAIRS, "c: u32"), kept(&[9, 9], &["state"]));
}

/// Each frame adds `index + 1` to each element of `list`, and 1 to the textures.
const SIZED: [(&str, &str); 2] = [
    (
        "main.ron",
        r#"Graph(
            params: {"length": Int(default: 3), "level": Int(default: 0)},
            resources: {
                "list": Buffer(count: "length", init: 100, persistent: true),
                "fixed": Texture(format: R32Uint, size: (1, 1), persistent: true),
                "screen": Texture(format: R32Float, persistent: true, reset_on: [camera, level]),
            },
            passes: [Compute(name: "add", shader: "add.wgsl", over: "list")],
        )"#,
    ),
    (
        "add.wgsl",
        "struct Item { value: u32 }
        var<storage, read_write> list: array<Item>;
        var fixed: texture_storage_2d<r32uint, read_write>;
        var screen: texture_storage_2d<r32float, read_write>;
        @compute @workgroup_size(64) fn add(@builtin(global_invocation_id) id: vec3u) {
            if id.x < arrayLength(&list) { list[id.x].value += id.x + 1; }
            if id.x == 0 {
                textureStore(fixed, vec2u(), textureLoad(fixed, vec2u()) + 1);
                textureStore(screen, vec2u(), textureLoad(screen, vec2u()) + 1);
            }
        }",
    ),
];

#[test]
fn a_new_count_keeps_the_leading_elements() {
    let mut project = Project::new(&SIZED);
    assert_eq!(project.next("list"), [101.0, 102.0, 103.0]);
    project.edit("main.ron", "default: 3", "default: 2");
    assert_eq!(project.next("list"), [102.0, 104.0]);
    project.runner.set("length", 4.0).unwrap();
    assert_eq!(project.next("list"), [103.0, 106.0, 103.0, 104.0]);
    assert_eq!(project.events(), ["loaded"]);
}

#[test]
fn a_large_buffer_changes_its_type_while_its_pass_is_off() {
    const LENGTH: usize = 200_000;
    let mut project = Project::new(&SIZED);
    project.runner.set("length", LENGTH as f64).unwrap();
    frames(&mut project.runner, 1);
    project.runner.toggle("add", false).unwrap();
    project.edit("add.wgsl", "{ value: u32 }", "{ fresh: u32, value: u32 }");
    frames(&mut project.runner, 1);
    project.runner.set("length", LENGTH as f64 + 1.0).unwrap();
    project.runner.toggle("add", true).unwrap();
    let expected = (1..=LENGTH).flat_map(|step| [100, 100 + 2 * step]).chain([100, 101 + LENGTH]);
    assert!(project.next("list").into_iter().eq(expected.map(|number| number as f64)));
}

#[test]
fn a_resize_resets_only_what_depends_on_the_size() {
    let mut project = Project::new(&SIZED);
    frames(&mut project.runner, 2);
    project.runner.resize(3, 1);
    assert_eq!(project.next("screen"), [1.0, 0.0, 0.0]);
    assert_eq!((project.next("fixed")[0], project.next("list")[0]), (4.0, 105.0));
    assert_eq!(project.events(), ["reset screen"]);
}

#[test]
fn each_cause_resets_and_is_reported() {
    let mut project = Project::new(&SIZED);
    let causes: [fn(&mut Project); 3] = [
        |project| project.runner.camera.yaw += 1.0,
        |project| project.runner.set("level", 1.0).unwrap(),
        |project| project.edit("main.ron", "R32Float,", "R32Float, size: (4, 4),"),
    ];
    frames(&mut project.runner, 1);
    for cause in causes {
        assert_eq!(project.next("screen")[0], 2.0);
        cause(&mut project);
        assert_eq!(project.next("screen")[0], 1.0);
        assert_eq!(project.events().iter().filter(|event| *event != "loaded").collect::<Vec<_>>(), ["reset screen"]);
    }
}

#[test]
fn a_texture_that_gains_a_use_keeps_its_contents() {
    let mut project = Project::new(&[(
        "main.ron",
        r#"Graph(resources: {"kept": Texture(format: R32Uint, size: (1, 1), persistent: true)}, passes: [
            Clear(name: "set", target: "kept", value: 5, enabled: "frame == 0"), // more
        ])"#,
    )]);
    project.folder.write(
        "add.wgsl",
        "var kept: texture_storage_2d<r32uint, read_write>;
        @compute @workgroup_size(1) fn add() { textureStore(kept, vec2u(), textureLoad(kept, vec2u()) + 1); }",
    );
    assert_eq!(project.next("kept"), [5.0]);
    project.edit("main.ron", "// more", r#"Compute(name: "add", shader: "add.wgsl", groups: 1)"#);
    assert_eq!((project.next("kept"), project.events()), (vec![6.0], vec!["loaded".to_owned()]));
}

#[test]
fn state_that_the_graph_drops_is_reported() {
    let mut project = Project::new(&COUNTER);
    frames(&mut project.runner, 2);
    project.edit("main.ron", "persistent: true", "persistent: false");
    assert_eq!(project.events(), ["loaded", "reset state"]);
    project.edit("main.ron", "persistent: false", "persistent: true");
    assert_eq!(project.state(), 1.0);
}

#[test]
fn only_an_edit_that_a_once_pass_reaches_seeds_again() {
    let mut project = Project::new(&COUNTER);
    let seed = "@compute @workgroup_size(1) fn seed() { state = 500; }\n@compute";
    project.edit("count.wgsl", "@compute", seed);
    project.edit(
        "main.ron",
        "[Compute",
        r#"[Compute(name: "seed", shader: "count.wgsl", groups: 1, run: Once), Compute"#,
    );
    assert_eq!(project.state(), 501.0);
    project.edit("count.wgsl", "STEP * gain", "2 * STEP * gain");
    assert_eq!(project.state(), 503.0);
    project.events();
    project.edit("count.wgsl", "500", "700");
    assert_eq!((project.state(), project.events()), (702.0, vec!["loaded".to_owned(), "reset state".to_owned()]));
}

#[test]
fn an_edit_to_init_shows_only_where_there_is_no_state_to_lose() {
    let graph = r#"Graph(
        resources: {
            "table": Buffer(count: 1, init: 4, persistent: true),
            "given": Input(count: 2, init: 4),
            "state": Buffer(count: 1, init: 4, persistent: true),
        },
        passes: [Clear(name: "set", target: "state", value: 1, enabled: "frame == 0")],
    )"#;
    let mut project = Project::new(&[("main.ron", graph)]);
    let names = ["table", "given", "state"];
    names.iter().for_each(|name| project.runner.keep(name).unwrap());
    project.runner.write("given", &[2u32]).unwrap();
    assert_eq!(names.map(|name| project.next(name)).concat(), [4.0, 2.0, 4.0, 1.0]);
    project.edit("main.ron", "init: 4", "init: 5");
    assert_eq!(names.map(|name| project.next(name)).concat(), [5.0, 2.0, 5.0, 1.0]);
}
