//! `frameloom new`.

use std::fs;
use std::path::{Path, PathBuf};

use super::shipped;
use crate::support::{program, run, succeed};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn the_starter_renders_and_an_edit_to_its_shader_shows() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    assert_eq!(succeed(root, "new a/b").trim(), "a/b/starter.ron");
    assert_eq!(files_in(root).len(), 2);
    let corner = || {
        succeed(root, "render a/b/starter.ron --size 8x8 --out out.png");
        image::open(root.join("out.png")).unwrap().into_rgb8()[(0, 0)].0
    };
    assert!(corner().is_sorted(), "the sky is blue");

    let shader = root.join("a/b/shaders/starter.wgsl");
    fs::write(&shader, fs::read_to_string(&shader).unwrap().replace("shade(eye, direction), 1", "1, 0, 0, 1")).unwrap();
    assert_eq!(corner(), [255, 0, 0]);
}

#[test]
fn a_copy_plans_as_its_original_does_with_no_library_at_all() {
    for original in shipped("@/graphs/examples/").into_iter().chain([frameloom::voxel::GRAPH.to_owned()]) {
        let (folder, nothing) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let name = Path::new(&original).file_stem().unwrap().to_str().unwrap();
        succeed(folder.path(), &format!("new . --from {name}"));
        let alone = |graph: &str| {
            program(folder.path()).env("FRAMELOOM_LIBRARY", nothing.path()).args(["plan", graph]).output().unwrap()
        };
        assert_eq!(alone(&original).status.code(), Some(1), "the library should be out of reach");
        let copy = alone(&format!("{name}.ron"));
        assert_eq!(String::from_utf8_lossy(&copy.stderr), "");
        assert_eq!(String::from_utf8_lossy(&copy.stdout), succeed(folder.path(), &format!("plan {original}")));
    }
}

#[test]
fn an_edit_to_a_copy_of_the_voxel_renderer_shows() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    assert_eq!(succeed(root, "new mine --from voxel").trim(), "mine/voxel.ron");
    // Of all the copies this is the furthest from the graph: an import of a shader of a standard subgraph.
    let import = root.join("mine/shaders/std/color.wgsl");
    let green = fs::read_to_string(&import).unwrap().replace("fn finite(", "fn unused(");
    fs::write(&import, green + "fn finite(color: vec3f) -> vec3f { return vec3f(0, 1, 0); }").unwrap();
    image::GrayImage::new(4, 4).save(root.join("flat.png")).unwrap();
    succeed(root, "render mine/voxel.ron flat.png --size 2x1 --set tone_map/curve=clamp --out out.png");
    assert_eq!(image::open(root.join("out.png")).unwrap().into_rgb8().into_raw(), [0, 255, 0, 0, 255, 0]);
}

#[test]
fn nothing_is_written_if_any_file_is_in_the_way() {
    let folder = tempfile::tempdir().unwrap();
    let mine = folder.path().join("starter.ron");
    fs::write(&mine, "mine").unwrap();
    let output = run(folder.path(), "new .");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("starter.ron` is there already"));
    assert_eq!(fs::read_to_string(&mine).unwrap(), "mine");
    assert_eq!(files_in(folder.path()), [mine]);
}

#[test]
fn a_file_for_a_folder_and_an_unknown_name_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("taken"), "").unwrap();
    for (args, status, words) in [("new taken", 1, "cannot write `taken/"), ("new fresh --from fluids", 2, "particles")]
    {
        let output = run(folder.path(), args);
        assert_eq!(output.status.code(), Some(status));
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
    }
    assert_eq!(files_in(folder.path()).len(), 1);
}
