//! What a host that turns the default features off is spared.

use super::{artifact, cargo};

#[test]
fn without_default_features_no_window_panel_or_scene_crate_is_built() {
    let optional = ["winit", "egui", "egui-wgpu", "egui-winit", "clap", "fastnbt"];
    let present = |flags: &str| {
        let tree = cargo(&format!("tree --edges normal --prefix none {flags}"));
        Vec::from_iter(
            optional.into_iter().filter(|name| tree.lines().any(|line| line.split(' ').next() == Some(name))),
        )
    };
    assert_eq!(present(""), optional);
    assert_eq!(present("--no-default-features"), [""; 0]);
}

#[test]
fn without_default_features_no_voxel_panel_or_app_code_is_compiled() {
    let metadata = artifact("check --lib --no-default-features", "frameloom");

    // Beside `libNAME.rmeta`, the compiler lists the files that it read in `NAME.d`.
    let name = metadata.file_name().unwrap().to_str().unwrap().strip_prefix("lib").unwrap();
    let read = std::fs::read_to_string(metadata.with_file_name(name).with_extension("d")).unwrap();
    assert!(read.contains("src/runtime/"), "{read}");
    for folder in ["src/voxel", "src/debugger", "src/app"] {
        assert!(!read.contains(folder), "{folder} is compiled");
    }
}
