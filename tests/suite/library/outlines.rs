//! The example that extends the voxel renderer.

use frameloom::glam::{IVec3, dvec3};
use frameloom::voxel::{Material, Region, Scene, World};
use frameloom::{Camera, Files, Options};

use super::picture::{Picture, places};
use super::run_world;
use crate::support::open;

const GRAPH: &str = "@/graphs/examples/outlines.ron";

#[test]
fn the_graph_has_at_most_ten_lines() {
    assert!(String::from_utf8_lossy(&Files::default().read(GRAPH).unwrap()).lines().count() <= 10);
}

#[test]
fn ink_lies_on_a_cubes_outline_and_crease_and_nowhere_else() {
    let [plain, (inked, distance)] = [false, true].map(|on| {
        let cube = || Region::new(IVec3::ZERO, IVec3::splat(2)).voxels().map(|voxel| (voxel, 1));
        let mut world = World::new(Scene::new(vec![Material::hex(0xffffff); 2], cube).unwrap());
        let options = Options::new(GRAPH).size(41, 41).set("ink", 0.5).toggle("outline", on);
        let mut runner = open(options.keep("hdr").keep("distance"));
        // Level with its middle and facing an edge, which then runs down the middle column.
        runner.camera = Camera::looking(dvec3(4.0, 1.0, 4.0), dvec3(1.0, 1.0, 1.0));
        run_world(&mut world, &mut runner);
        (Picture::read(&runner, "hdr"), Picture::read(&runner, "distance"))
    });
    let is_sky = |x, y| distance.at(x, y).x == 0.0;
    let mut counts = [0; 3];
    for (x, y) in places([41, 41]) {
        let on_outline =
            [(-1, 0), (1, 0), (0, -1), (0, 1)].iter().any(|(dx, dy)| is_sky(x + dx, y + dy) != is_sky(x, y));
        let (kind, expected) = match () {
            () if on_outline => (0, 0.49..0.51),
            () if x == 20 && !is_sky(x, y) => (1, 0.49..0.7),
            () => (2, 1.0..1.001),
        };
        let kept = inked.at(x, y).z / plain.0.at(x, y).z;
        assert!(expected.contains(&kept), "({x}, {y}) keeps {kept} of its light");
        counts[kind] += 1;
    }
    assert!(counts.iter().all(|count| *count > 15), "{counts:?}");
}
