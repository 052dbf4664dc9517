//! A save is one transaction, and compiles only what it changed.

use frameloom::glam::DVec3;
use frameloom::{Camera, Options};

use super::project::{COUNTER, Folder, Project, STEP, step};
use crate::support::{PATIENCE, files, frames, open};

/// Two passes in a subgraph and one outside it. Each writes its own element of `state`.
const NESTED: [(&str, &str); 4] = [
    (
        "main.ron",
        r#"Graph(resources: {"state": Buffer(count: 3, persistent: true)}, passes: [
            Use(name: "inner", graph: "inner.ron"),
            Compute(name: "c", shader: "passes.wgsl", groups: 1),
        ])"#,
    ),
    (
        "inner.ron",
        r#"Graph(ports: ["state"], params: {"offset": Int(default: 0)}, passes: [
            Compute(name: "a", shader: "passes.wgsl", groups: 1),
            Compute(name: "b", shader: "passes.wgsl", groups: 1),
        ])"#,
    ),
    (
        "passes.wgsl",
        r#"#import "library.wgsl"
        var<uniform> offset: u32;
        var<storage, read_write> state: array<u32>;
        @compute @workgroup_size(1) fn a() { state[0] = common_part() + offset; }
        @compute @workgroup_size(1) fn b() { state[1] = common_part() + 1; }
        @compute @workgroup_size(1) fn c() { state[2] = 7; }"#,
    ),
    ("library.wgsl", "fn common_part() -> u32 { return 10; } fn unused() -> u32 { return 1000; }"),
];

#[test]
fn only_the_pipelines_that_an_edit_reaches_are_compiled() {
    let mut project = Project::new(&NESTED);
    assert_eq!(project.next("state"), [10.0, 11.0, 7.0]);
    for (file, old, new, compiles, state) in [
        ("passes.wgsl", "= 7", "= 8", 1, [10.0, 11.0, 8.0]),
        ("library.wgsl", "return 10;", "return 20;", 2, [20.0, 21.0, 8.0]),
        ("library.wgsl", "1000", "2000", 0, [20.0, 21.0, 8.0]),
        ("library.wgsl", "{ return 20;", "{ /* why */\n return 20;", 0, [20.0, 21.0, 8.0]),
        ("inner.ron", "default: 0", "default: 5", 0, [25.0, 21.0, 8.0]),
        ("main.ron", r#""inner.ron""#, r#""inner.ron", set: {"offset": 6}"#, 0, [26.0, 21.0, 8.0]),
        ("passes.wgsl", "= 8", "= 7", 0, [26.0, 21.0, 7.0]),
    ] {
        let before = project.compiled();
        project.edit(file, old, new);
        assert_eq!(project.next("state"), state, "after `{new}`");
        assert_eq!(project.compiled() - before, compiles, "after `{new}`");
        assert_eq!(project.events(), ["loaded"]);
    }
}

#[test]
fn an_error_in_code_that_no_pass_reaches_is_still_an_error() {
    let mut project = Project::new(&NESTED);
    project.edit("library.wgsl", "fn unused", "fn caller() -> u32 { return unused(); }\nfn unused");
    for (old, new, place) in [
        ("1000", "missing", "library.wgsl:2:"),
        ("unused() -> u32 { return 1000; }", "unused() {}", "library.wgsl:1:"),
        ("fn unused()", "fn renamed()", "library.wgsl:1:"),
        ("fn unused()", "fn caller() {} fn unused()", "library.wgsl:2:"),
    ] {
        let errors = project.spoil("library.wgsl", old, new);
        assert!(errors.contains(place), "{errors}");
        project.edit("library.wgsl", new, old);
    }
}

#[test]
fn an_error_points_at_the_line_that_unchanged_code_has_moved_to() {
    let mut project = Project::new(&NESTED);
    project.edit("passes.wgsl", "var<uniform>", "\n\n\nvar<uniform>");
    let errors = project.spoil("inner.ron", "offset", "other");
    assert!(errors.contains("passes.wgsl:5:"), "{errors}");
}

#[test]
fn time_camera_sliders_toggles_and_state_survive() {
    let mut project = Project::new(&[
        (
            "main.ron",
            r#"Graph(params: {"gain": Float(default: 1)}, resources: {"state": Buffer(count: 6, persistent: true)}, passes: [
                Compute(name: "note", shader: "note.wgsl", groups: 1),
                Clear(name: "wipe", target: "state"),
            ])"#,
        ),
        (
            "note.wgsl",
            "struct Now { eye: vec3f, time: f32, frame: f32, gain: f32 }
            var<uniform> now: Now;
            var<storage, read_write> state: array<f32>;
            @compute @workgroup_size(1) fn note() {
                state[0] += 1; state[1] = now.time; state[2] = now.frame; state[3] = now.eye.x; state[4] = now.gain;
                state[5] = 50;
            }",
        ),
    ]);
    project.runner.camera = Camera::looking(DVec3::new(9.0, 0.0, 0.0), DVec3::ZERO);
    project.runner.set("gain", 3.0).unwrap();
    project.runner.toggle("wipe", false).unwrap();
    frames(&mut project.runner, 4);
    project.edit("note.wgsl", "50", "60");
    project.edit(
        "main.ron",
        r#"{"gain": Float(default: 1)"#,
        r#"{"first": Int(default: 0), "gain": Float(default: 2)"#,
    );
    assert_eq!(project.next("state"), [5.0, 1.0, 4.0, 9.0, 3.0, 60.0]);
    project.runner.unset("gain");
    assert_eq!(project.next("state")[4], 2.0);
}

#[test]
fn a_bad_save_leaves_the_old_graph_running_and_shows_the_line() {
    let mut project = Project::new(&COUNTER);
    let errors = project.spoil(STEP, "1u", "missing");
    assert!(errors.contains("step.wgsl:1:14") && errors.contains("const STEP = missing;"), "{errors}");
    assert_eq!((project.state(), project.events()), (1.0, vec!["failed".to_owned()]));
    project.edit(STEP, "missing", "10u");
    assert_eq!(project.state(), 11.0);
}

#[test]
fn a_good_file_waits_for_the_bad_one_beside_it() {
    let mut project = Project::new(&COUNTER);
    project.spoil("main.ron", "groups", "grups");
    project.spoil(STEP, "1u", "10u");
    assert_eq!(project.state(), 1.0);
    project.edit("main.ron", "grups", "groups");
    assert_eq!(project.state(), 11.0);
}

#[test]
fn an_error_that_only_wgpu_finds_leaves_the_old_graph_and_its_state() {
    let mut project = Project::new(&COUNTER);
    assert_eq!(project.state(), 1.0);
    project.edit("main.ron", "persistent: true", "persistent: true, reset_on: reload");
    let errors = project.spoil(STEP, "const STEP = 1u;", "override ZERO = 0u; override STEP = 1u / ZERO;");
    assert!(errors.contains("compiler refuses") && errors.contains("count.wgsl"), "{errors}");
    assert_eq!(project.state(), 2.0);
    project.edit(STEP, "1u / ZERO", "10u + ZERO");
    assert_eq!(project.state(), 10.0);
}

#[test]
fn any_file_that_is_missing_or_broken_at_the_start_can_be_mended() {
    for (name, text) in COUNTER {
        for broken in [None, Some(""), Some("Graph( fn {")] {
            let others: Vec<_> = COUNTER.into_iter().filter(|(other, _)| *other != name).collect();
            let folder = Folder::new(&others);
            broken.inspect(|broken| folder.write(name, broken));
            let mut project = Project::start(folder, |options| options);
            assert!(!project.runner.is_ready() && !project.errors().is_empty(), "{name} as {broken:?}");
            project.folder.write(name, text);
            project.mended();
            assert_eq!(project.state(), 1.0);
        }
    }
}

#[test]
fn a_new_import_is_watched_before_and_after_it_exists() {
    let mut project = Project::new(&COUNTER);
    project.spoil(STEP, "const STEP = 1u;", r#"#import "../deep/down/more.wgsl""#);
    project.folder.write("deep/down/more.wgsl", step(10));
    project.mended();
    assert_eq!(project.state(), 10.0);
    project.edit("deep/down/more.wgsl", "10", "20");
    assert_eq!(project.state(), 30.0);
}

#[test]
fn a_config_reloads_under_what_the_host_has_set() {
    let folder = Folder::new(&COUNTER);
    folder.write("config.ron", r#"Config(set: {"gain": 2}, off: [])"#);
    let config = folder.path("config.ron");
    let mut project = Project::start(folder, |options| options.config(config));
    assert_eq!(project.state(), 2.0);
    project.edit("config.ron", "2", "10");
    assert_eq!(project.state(), 12.0);
    assert!(project.spoil("config.ron", "gain", "gian").contains("did you mean `gain`"));
    project.runner.keep("state").unwrap();
    project.edit("config.ron", r#""gian": 10}, off: []"#, r#""gain": 20}, off: ["count"]"#);
    assert_eq!(project.state(), 12.0);
    project.runner.toggle("count", true).unwrap();
    project.runner.set("gain", 100.0).unwrap();
    project.edit("config.ron", "20", "30");
    assert_eq!((project.state(), project.compiled()), (112.0, 1));
}

#[test]
fn an_image_reloads_like_a_shader() {
    let png = |width, color| {
        let mut file = std::io::Cursor::new(Vec::new());
        image::RgbImage::from_pixel(width, 1, image::Rgb(color)).write_to(&mut file, image::ImageFormat::Png).unwrap();
        file.into_inner()
    };
    let graph = r#"Graph(resources: {"photo": Image(file: "a.png")}, passes: [Copy(name: "show", from: "photo", to: "output")])"#;
    let folder = Folder::new(&[("main.ron", graph)]);
    folder.write("a.png", png(1, [255, 0, 0]));
    let mut project = Project::start(folder, |options| options);
    assert_eq!(project.next("output")[..3], [1.0, 0.0, 0.0]);
    let blue = png(3, [0, 0, 255]);
    for (file, loads, shown) in [
        (png(1, [0, 255, 0]), true, [0.0, 1.0, 0.0]),
        (blue[..40].to_vec(), false, [0.0, 1.0, 0.0]),
        (blue, true, [0.0, 0.0, 1.0]),
    ] {
        project.folder.write("a.png", file);
        project.load();
        assert_eq!(project.errors().is_empty(), loads, "{}", project.errors());
        assert_eq!(project.next("output")[..3], shown);
    }
}

#[test]
fn a_save_that_a_slider_rules_out_loads_when_the_slider_moves_back() {
    let mut project = Project::new(&COUNTER);
    project.runner.set("gain", 100_000.0).unwrap();
    let errors = project.spoil("main.ron", "groups: 1", r#"groups: "gain", set: {"gain": 7}"#);
    assert!(errors.contains("past the device's limit"), "{errors}");
    assert_eq!(project.state(), 100_000.0);
    project.runner.set("gain", 1.0).unwrap();
    assert_eq!((project.state(), project.errors()), (100_007.0, String::new()));
}

#[test]
fn frames_alone_pick_up_a_file_that_is_put_in_memory() {
    let files = files(&COUNTER);
    let mut runner = open(Options::new("main.ron").files(&files).size(1, 1));
    runner.take_events();
    files.put(STEP, step(0));
    let start = std::time::Instant::now();
    while runner.take_events().is_empty() {
        assert!(start.elapsed() < PATIENCE, "the save never came");
        frames(&mut runner, 1);
    }
    frames(&mut runner, 3);
    assert_eq!(runner.read("state").unwrap().to_f64(), [runner.frames() as f64 - 4.0]);
}
