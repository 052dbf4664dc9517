//! Four graphs with known results, through the program. They are those of tests/graphs, and also those of the same
//! names in the folder that `FRAMELOOM_EXAMPLES` names, if it is set.

use std::path::{Path, PathBuf};

use super::case::near;
use crate::support::program;

/// For each folder, the file `saved` after `render` has run with `args`.
fn render(graph: &str, args: &str, saved: &str) -> Vec<Vec<u8>> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/graphs");
    let given = std::env::var_os("FRAMELOOM_EXAMPLES").map(|folder| std::path::absolute(folder).unwrap());
    let render = |graphs: PathBuf| {
        let folder = tempfile::tempdir().unwrap();
        let output =
            program(folder.path()).arg("render").arg(graphs.join(graph)).args(args.split(' ')).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        std::fs::read(folder.path().join(saved)).unwrap()
    };
    [own].into_iter().chain(given).map(render).collect()
}

#[track_caller]
fn assert_pixel(graph: &str, args: &str, expected: [f64; 3]) {
    for png in render(graph, format!("--size 256x256 --out x.png {args}").trim_end(), "x.png") {
        near(&image::load_from_memory(&png).unwrap().into_rgb8()[(128, 64)].0.map(f64::from), &expected, 1.0);
    }
}

fn words(npy: &[u8]) -> (Vec<u64>, Vec<u32>) {
    let file = npyz::NpyFile::new(npy).unwrap();
    (file.shape().to_vec(), file.into_vec().unwrap())
}

#[test]
fn gradient_follows_its_param() {
    assert_pixel("gradient.ron", "", [188.0, 137.0, 137.0]);
    assert_pixel("gradient.ron", "--set blue=1", [188.0, 137.0, 255.0]);
}

#[test]
fn invert_falls_back_to_its_source() {
    assert_pixel("invert.ron", "", [187.0, 224.0, 225.0]);
    assert_pixel("invert.ron", "--off invert", [188.0, 137.0, 137.0]);
}

#[test]
fn the_glider_moves_ten_cells_in_forty_frames() {
    for npy in render("life.ron", "--size 8x8 --frames 40 --dump cells=x.npy", "x.npy") {
        let (shape, cells) = words(&npy);
        let live: Vec<_> = (0..cells.len()).filter(|at| cells[*at] == 1).map(|at| (at % 64, at / 64)).collect();
        assert_eq!(shape, [64, 64, 1]);
        assert_eq!(live, [(11, 10), (12, 11), (10, 12), (11, 12), (12, 12)]);
    }
}

#[test]
fn a_subgraph_sums_in_place_unless_it_is_off() {
    for npy in render("sums.ron", "--dump numbers=x.npy", "x.npy") {
        assert_eq!(words(&npy), (vec![1000], (0..1000).map(|i| i * (i + 1) / 2).collect()));
    }
    for npy in render("sums.ron", "--off scan --dump numbers=x.npy", "x.npy") {
        assert_eq!(words(&npy), (vec![1000], (0..1000).collect()));
    }
}
