//! The commands that take a graph: their outputs, their streams and their exit statuses.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::case::{contains, near};
use crate::support::{program, run, succeed};

/// A folder with a copy of tests/graphs.
fn graphs() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/graphs")).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
    }
    folder
}

#[test]
fn a_resource_is_dumped_as_npy_exr_or_png() {
    let folder = graphs();
    succeed(
        folder.path(),
        "render invert.ron --size 2x1 --set source/blue=1 --dump positive=p.npy --dump positive=p.EXR --dump positive=p.png",
    );
    let linear = [0.25, 0.5, 1.0, 1.0, 0.75, 0.5, 1.0, 1.0];
    let npy = npyz::NpyFile::new(std::fs::File::open(folder.path().join("p.npy")).unwrap()).unwrap();
    assert_eq!((npy.shape().to_vec(), npy.into_vec::<f32>().unwrap()), (vec![1, 2, 4], linear.to_vec()));
    assert_eq!(image::open(folder.path().join("p.EXR")).unwrap().into_rgba32f().into_raw(), linear);
    assert_eq!(
        image::open(folder.path().join("p.png")).unwrap().into_rgb8().into_raw(),
        [137, 188, 255, 225, 188, 255]
    );
}

#[test]
fn the_same_call_gives_the_same_bytes_and_so_does_a_naive_one() {
    let folder = graphs();
    let pictures = ["", "", "--naive"].map(|more| {
        succeed(folder.path(), &format!("render life.ron --size 64x64 --frames 9 --out x.png {more}"));
        std::fs::read(folder.path().join("x.png")).unwrap()
    });
    assert!(pictures[0] == pictures[1] && pictures[0] == pictures[2]);
    assert_eq!(
        image::load_from_memory(&pictures[0]).unwrap().into_luma8().iter().filter(|code| **code == 255).count(),
        5
    );
}

#[test]
fn options_override_a_config_and_place_the_camera() {
    let folder = graphs();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("c.ron", r#"Config(graph: "look.ron", set: {"gain": 2}, off: ["show"])"#);
    write(
        "look.ron",
        r#"Graph(params: {"gain": Float(default: 1)}, passes: [Fullscreen(name: "show", shader: "look.wgsl", target: "output")])"#,
    );
    write("look.wgsl", "struct U { gain: f32, eye: vec3f, inverse_view: mat4x4f, projection: mat4x4f } var<uniform> u: U;
        @fragment fn show() -> @location(0) vec4f { return vec4f(u.gain, u.eye.x, u.inverse_view[2].y, u.projection[1].y); }");
    let pixel = |args: &str| {
        succeed(folder.path(), &format!("render {args} --size 1x1 --out x.exr --eye -3,1,0 --look -3,-4,0 --fov 90"));
        image::open(folder.path().join("x.exr")).unwrap().into_rgba32f()[(0, 0)].0.map(f64::from)
    };
    near(&pixel("c.ron"), &[0.0; 4], 0.0);
    near(&pixel("--config c.ron --on show"), &[2.0, -3.0, 1.0, 1.0], 1e-3);
    near(&pixel("look.ron --config c.ron --on show --set gain=-5"), &[-5.0, -3.0, 1.0, 1.0], 1e-3);
}

#[test]
fn check_needs_no_gpu_and_gives_json_and_render_says_what_to_install() {
    let folder = graphs();
    std::fs::write(folder.path().join("bad one.ron"), "Graph(passes: [\n  Clear(name: \"é\", target: \"outpt\")])")
        .unwrap();
    let without_gpu = |args: &[&str]| {
        let none = folder.path().join("none.json");
        program(folder.path())
            .args(args)
            .env("WGPU_BACKEND", "vulkan")
            .env("VK_ICD_FILENAMES", &none)
            .env("VK_DRIVER_FILES", &none)
            .output()
            .unwrap()
    };
    let good = without_gpu(&["check", "--json", "life.ron", "scan.ron", "sums.wgsl"]);
    assert_eq!((good.status.code(), good.stdout), (Some(0), b"[]\n".to_vec()));
    let bad = without_gpu(&["check", "--json", "bad one.ron", "life.ron", "gone.wgsl"]);
    let errors: Value = serde_json::from_slice(&bad.stdout).unwrap();
    assert_eq!((bad.status.code(), &errors[1]["file"], &errors[2]), (Some(1), &json!("gone.wgsl"), &Value::Null));
    assert_eq!(
        errors[0],
        json!({"file": "bad one.ron", "line": 2, "column": 29, "message": "unknown resource `outpt`; did you mean `output`?"})
    );
    assert!(without_gpu(&["plan", "life.ron"]).status.success());
    let render = without_gpu(&["render", "life.ron", "--out", "x.png"]);
    assert_eq!(render.status.code(), Some(1));
    contains(&String::from_utf8_lossy(&render.stderr), &["no GPU adapter", "mesa-vulkan-drivers"]);
}

#[test]
fn plan_prints_text_or_a_graphviz_graph() {
    let folder = graphs();
    contains(
        &succeed(folder.path(), "plan sums.ron --keep numbers --set length=4"),
        &["scan/levels[1]/gather (Compute)", "with sharing"],
    );
    let dot = succeed(folder.path(), "plan invert.ron --dot");
    assert!(dot.starts_with("digraph frame {") && dot.ends_with("}\n"));
    contains(
        &dot,
        &[r#"p1 [shape=box, label="source/ramps"]"#, r#"r1 [label="positive"]"#, "p1 -> r1;", "r1 -> p2;", "p2 -> r0;"],
    );
}

#[test]
fn profile_times_each_pass_that_runs() {
    let folder = graphs();
    let profile: Value =
        serde_json::from_str(&succeed(folder.path(), "profile life.ron --size 8x8 --frames 3 --json --trace t.json"))
            .unwrap();
    let passes = profile["passes"].as_array().unwrap();
    assert_eq!(passes.iter().map(|pass| pass["path"].as_str().unwrap()).collect::<Vec<_>>(), ["step", "draw"]);
    assert!(passes.iter().map(|pass| &pass["gpu_ms"]).chain([&profile["cpu_ms"]]).all(Value::is_f64), "{profile}");
    assert!(profile["frame_ms"].as_f64() >= profile["cpu_ms"].as_f64() && profile["adapter"].is_string());
    assert_eq!(profile["gpu_bytes"], 2 * 64 * 64 * 4 + 8 * 8 * 8);
    let trace: Value = serde_json::from_slice(&std::fs::read(folder.path().join("t.json")).unwrap()).unwrap();
    let steps = trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["name"] == "step" && event["ph"] == "X" && event["dur"].is_f64());
    assert_eq!(steps.count(), 3);
    contains(
        &succeed(folder.path(), "profile life.ron --size 8x8 --frames 1"),
        &["GPU ms", "\nstep ", "its result is up to date"],
    );
}

#[test]
fn bad_usage_exits_with_2_and_bad_input_with_1() {
    let folder = graphs();
    for (args, status, cause) in [
        ("render life.ron", 2, "--out"),
        ("render life.ron --out x.png --size 0x4", 2, "1280x720"),
        ("render life.ron --out x.png --frames 0", 2, "--frames"),
        ("render life.ron --out x.png --eye 1,2", 2, "three numbers"),
        ("render life.ron --out x.png --fov 180", 2, "below 180"),
        ("render life.ron --out x.png --set blue", 2, "`=`"),
        ("render life.ron sums.ron --out x.png", 2, "at most one graph"),
        ("render life.ron --wat", 2, "--wat"),
        ("check", 2, "FILE"),
        ("render life.ron --out x.gif", 1, ".png, .exr or .npy"),
        ("render life.ron --size 1x1 --out none/x.png", 1, "cannot write `none/x.png`"),
        ("render life.ron --dump cell=x.npy", 1, "did you mean `cells`"),
        ("render life.ron --dump cells.mip(1)=x.npy --size 1x1", 1, "cells.mip(1)"),
        ("render life.ron --out x.png --off stpe", 1, "did you mean `step`"),
        ("render life.ron --out x.png --size 9000x1", 1, "limit of 8192"),
        ("render gradient.ron --out x.png --set blue=2", 1, "outside the range"),
        ("render gradient.ron --out x.png --config none", 1, "none.ron"),
        ("render scan.ron --out x.png", 1, "only when another graph `Use`s it"),
    ] {
        let output = run(folder.path(), args);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{args}");
        contains(&String::from_utf8_lossy(&output.stderr), &[cause]);
    }
}
