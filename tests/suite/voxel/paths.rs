//! Scripted camera paths, and numbered frames.

use std::path::Path;

use crate::support::{run, succeed};

/// Writes the eye, the way ahead, the slope of the field of view and a param to `seen`.
fn watcher(path: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let graph = r#"Graph(params: {"gain": Float(default: 7)}, resources: {"seen": Buffer(count: 8)},
        passes: [Compute(name: "watch", shader: "a.wgsl", groups: 1)])"#;
    let shader = "struct P { eye: vec3f, gain: f32, inverse_view: mat3x3f, inverse_projection: mat4x4f }
        var<uniform> p: P; var<storage, read_write> seen: array<f32>;
        @compute @workgroup_size(1) fn watch() {
            for (var i = 0; i < 3; i++) { seen[i] = p.eye[i]; seen[3 + i] = -p.inverse_view[2][i]; }
            seen[6] = p.inverse_projection[1].y; seen[7] = p.gain;
        }";
    for (name, text) in [("a.ron", graph), ("a.wgsl", shader), ("path.ron", path)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn numbers(file: &Path) -> Vec<f32> {
    npyz::NpyFile::new(&std::fs::read(file).unwrap()[..]).unwrap().into_vec().unwrap()
}

#[test]
fn a_path_goes_through_its_keys_smoothly_and_jumps_at_a_cut() {
    let folder = watcher(
        "\u{feff}Path(keys: [\r\n\
        (time: 0, eye: (0, 0, 0), look: (100, 0, 0), fov: 30, set: {\"gain\": 1}),\r\n\
        (time: 0.2, eye: (12, 0, 0)),\r\n\
        (time: 0.2, eye: (0, 50, 0), look: (0, 50, -100), fov: 90),\r\n\
        (time: 0.6, eye: (24, 50, 0)),\r\n\
        (time: 1, eye: (24, 50, 24), set: {\"gain\": 4}),\r\n])",
    );
    succeed(folder.path(), "check path.ron");
    succeed(folder.path(), "render a.ron --path path.ron --dump seen=out/seen-###.npy --size 4x4 --out last.png");
    assert_eq!(std::fs::read_dir(folder.path().join("out")).unwrap().count(), 61);
    let seen: Vec<_> = (0..=60).map(|frame| numbers(&folder.path().join(format!("out/seen-{frame:03}.npy")))).collect();
    let is_near = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!((0..12).all(|frame| is_near(&seen[frame], &[frame as f32, 0.0, 0.0])), "even and straight up to the cut");
    assert!(is_near(&seen[0][3..], &[1.0, 0.0, 0.0, 15f32.to_radians().tan(), 1.0]));
    assert!(is_near(&seen[12], &[0.0, 50.0, 0.0, 0.0, 0.0, -1.0, 1.0, 1.6]), "{:?}", seen[12]);
    assert!(is_near(&seen[36], &[24.0, 50.0, 0.0]) && is_near(&seen[60], &[24.0, 50.0, 24.0]));
    let turns = seen[12..]
        .windows(3)
        .flat_map(|three| [0, 2].map(|axis| three[0][axis] - 2.0 * three[1][axis] + three[2][axis]));
    assert!(turns.map(f32::abs).fold(0.0, f32::max) < 0.1, "no corner");
    assert!(folder.path().join("last.png").exists());
}

#[test]
fn a_bad_path_is_named_with_its_line() {
    for (path, expected) in [
        ("", "empty"),
        ("Path(keys: [])", "at least one key"),
        ("Path(keys: [(time: 2),\n(time: 1)])", "path.ron:2:1"),
        ("Path(keys: [(time: NaN)])", "time must be"),
        ("Path(keys: [(time: 0, eye: (1e20, 0, 0))])", "within 2^31"),
        ("Path(keys: [(time: 0, fov: 200)])", "`fov`"),
        ("Path(keys: [(time: 0, eyes: (0, 0, 0))])", "eyes"),
        ("Path(keys: [(time: 0,\nset: {\"gian\": 1})])", "path.ron:2:7"),
    ] {
        let folder = watcher(path);
        let output = run(folder.path(), "render a.ron --path path.ron --out x.png");
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains(expected) && said.contains("path.ron"),
            "{path}: {said}"
        );
    }
}

#[test]
fn a_flight_renders_the_same_frames_each_time_and_is_profiled_as_it_streams() {
    let folder =
        watcher("Path(keys: [(time: 0, eye: (148, 200, 868), look: (0, 0, 0)), (time: 0.1, eye: (648, 300, 868))])");
    let frames = |options: &str| {
        succeed(folder.path(), &format!("render --path path.ron --size 64x36 --config mobile {options} --out f#.png"));
        [0, 3, 6].map(|frame| std::fs::read(folder.path().join(format!("f{frame}.png"))).unwrap())
    };
    let first = frames("");
    assert!(first[0] != first[1] && first == frames("--set tree_update/chunks_per_frame=5"));

    let profile = succeed(folder.path(), "profile --path path.ron --size 64x36 --config mobile --json");
    let profile: serde_json::Value = serde_json::from_str(&profile).unwrap();
    assert!(profile["frames"] == 7 && profile["p99_ms"].as_f64() >= profile["frame_ms"].as_f64(), "{profile}");
    assert!(profile["passes"].as_array().unwrap().iter().any(|pass| pass["path"] == "tree_update/terrain/grow"));
}
