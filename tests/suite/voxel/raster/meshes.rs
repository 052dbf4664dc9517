//! Quads, expanded to unit faces, against those of a dense array.

use std::collections::HashMap;

use frameloom::Options;
use frameloom::glam::{DVec3, IVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, Material, Region, Scene, Shape, World};

use super::raster;
use crate::support::{files, gpu, succeed};
use crate::voxel::model::{Model, random_edit, region};
use crate::voxel::rig::{Rig, island_folder};

const LIST: [(&str, &str); 2] = [
    (
        "list.ron",
        r#"Graph(
            extends: "@/graphs/voxel/survey.ron",
            resources: {"listed": Buffer(count: "2 * 262144")},
            passes: [Repeat(name: "lists", count: 2, index: "list", passes: [
                Compute(name: "expand", shader: "list.wgsl", over: 262144, bind: {"ranges": "mesh/ranges", "entries": "mesh/entries"}),
            ])],
        )"#,
    ),
    (
        "list.wgsl",
        r#"#import "@/shaders/voxel/mesh/pull.wgsl"
        var<storage, read_write> listed: array<array<i32, 8>>;
        @compute @workgroup_size(64) fn expand(@builtin(global_invocation_id) id: vec3u) {
            let found = patch_of(4 * (id.x % (PAGE_QUADS * INSTANCE_PAGES)), id.x / (PAGE_QUADS * INSTANCE_PAGES));
            if found.is_there {
                listed[262144 * given.list + id.x] = array(found.low.x, found.low.y, found.low.z, found.high.x, found.high.y, found.high.z, i32(found.face), i32(found.chunk));
            }
        }"#,
    ),
];

const NORMALS: [IVec3; 6] = [IVec3::X, IVec3::Y, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Y, IVec3::NEG_Z];

/// Materials 1 and 2 are opaque, and 3 and 4 clear.
fn world() -> World {
    let materials = (0..5).map(|id| Material { opacity: if id < 3 { 1.0 } else { 0.3 }, ..Material::hex(id * 50) });
    World::new(Scene::new(materials.collect(), std::iter::empty).unwrap())
}

/// Returns how many quads there are.
fn assert_meshed(rig: &mut Rig, model: &Model) -> usize {
    rig.until(World::is_in_step);
    rig.frame();
    let (mut faces, mut quads, mut before) = (HashMap::new(), 0, None);
    for (index, numbers) in rig.runner.read("listed").unwrap().to_f64().chunks(8).enumerate() {
        let [min, max] = [0, 3].map(|start| DVec3::from_slice(&numbers[start..]).as_ivec3());
        if min == max {
            continue;
        }
        let (face, mesh) = (numbers[6] as usize, (index / 262_144, numbers[6], numbers[7]));
        let mut skin = Region { min, max };
        if face < 3 {
            skin.min[face] = max[face] - 1
        } else {
            skin.max[face - 3] = min[face - 3] + 1
        }
        skin.voxels().for_each(|voxel| {
            assert!(faces.insert((voxel, face), mesh.0 == 1).is_none(), "{voxel} has face {face} twice")
        });
        let depth = -min.dot(NORMALS[face]);
        assert!(
            before.replace((mesh, depth)).is_none_or(|before| before.0 != mesh || before.1 <= depth),
            "front to back"
        );
        quads += 1;
    }
    let mut expected = 0;
    for (voxel, own) in model.region.voxels().zip(&model.cells).filter(|(_, own)| **own != 0) {
        for (face, normal) in NORMALS.into_iter().enumerate() {
            let beyond = model.get(voxel + normal);
            if beyond == 0 || (beyond >= 3 && beyond != *own) {
                assert_eq!(faces.get(&(voxel, face)), Some(&(*own >= 3)), "face {face} of {voxel}");
                expected += 1;
            }
        }
    }
    assert_eq!(faces.len(), expected);
    quads
}

fn lister() -> Rig {
    Rig::with_files(gpu(), files(&LIST), Options::new("list.ron").keep("listed").size(1, 1), world(), &[])
}

#[test]
fn quads_are_exactly_the_visible_faces_after_each_few_random_edits() {
    let (mut rig, rng) = (lister(), &mut fastrand::Rng::with_seed(70));
    let mut model = Model::new(region([-40, -8, 20], [80, 48, 60]));
    for _ in 0..12 {
        for _ in 0..rng.u8(1..12) {
            let edit = random_edit(rng, model.region, 4);
            model.apply(&edit);
            rig.world.edit(edit).unwrap();
        }
        assert_meshed(&mut rig, &model);
    }
    rig.world.edit(Edit::erase(Shape::Box(model.region, 0))).unwrap();
    rig.until(World::is_in_step);
    let counters = rig.counted_frame();
    assert!(counters["pool_used_kib"] == 0.0 && counters["chunks"] == 0.0, "{counters:?}");
}

#[test]
fn large_voxels_make_large_quads_and_a_change_beside_them_is_seen() {
    let (mut rig, mut model) = (lister(), Model::new(region([0; 3], [129, 128, 128])));
    let mut apply = |rig: &mut Rig, edit: Edit| {
        model.apply(&edit);
        rig.world.edit(edit).unwrap();
        assert_meshed(rig, &model)
    };
    assert_eq!(apply(&mut rig, Edit::place(Shape::Box(region([0; 3], [128; 3]), 1))), 6);
    // A lake, whose bed is not hidden: its top, and on each side the water's and the ground's, over the bed.
    assert_eq!(apply(&mut rig, Edit::paint(Shape::Box(region([0, 64, 0], [128, 64, 128]), 3))), 11);
    apply(&mut rig, Edit::place(Shape::voxel(ivec3(128, 70, 31), 3)));
    apply(&mut rig, Edit::place(Shape::voxel(ivec3(128, 32, 32), 2)));
    assert_eq!(apply(&mut rig, Edit::erase(Shape::Box(region([128, 0, 0], [1, 128, 128]), 0))), 11);
}

#[test]
fn a_direction_is_meshed_only_when_it_is_dirty_and_about_to_be_drawn() {
    let mut rig = raster(world(), &[("cast/raster/hi_z", 0.0)]);
    let ball = |x| Edit::place(Shape::Sphere { centre: ivec3(x, 16, 16), radius: 9.0, material: 1 });
    [16, 48, 1040].into_iter().for_each(|x| rig.world.edit(ball(x)).unwrap());
    let remeshed = |rig: &mut Rig, eye: DVec3| {
        rig.aim(eye, dvec3(32.0, 16.0, 16.0));
        let counters = rig.counted_frame();
        (counters["chunks_remeshed"], counters["directions_remeshed"])
    };
    let (front, back) = (dvec3(100.0, 90.0, 120.0), dvec3(100.0, 90.0, -120.0));
    assert_eq!(
        [front, front, back, front].map(|eye| remeshed(&mut rig, eye)),
        [(2.0, 6.0), (0.0, 0.0), (2.0, 2.0), (0.0, 0.0)]
    );
    // On the face of its chunk: all of that, and the one direction of the next that looks at it.
    rig.world.edit(Edit::place(Shape::voxel(ivec3(32, 16, 16), 1))).unwrap();
    assert_eq!([front, back].map(|eye| remeshed(&mut rig, eye)), [(2.0, 4.0), (1.0, 1.0)]);
}

#[test]
fn info_counts_the_quads() {
    let folder = island_folder();
    let slab = Scene::new(vec![Material::default(); 3], || {
        region([0; 3], [40, 3, 5]).voxels().map(|at| (at, 1 + at.x as u16 % 2))
    });
    World::new(slab.unwrap()).save(folder.path().join("slab.loom")).unwrap();
    let info = |file| {
        serde_json::from_str::<serde_json::Value>(&succeed(folder.path(), &format!("info {file} --json"))).unwrap()
    };
    // Stripes of colour merge, and four of its sides are cut in two by a chunk's edge.
    assert_eq!(info("slab.loom")["quads"], 10);
    let island = info("island.loom");
    assert!(
        (1000..island["exposed_faces"].as_u64().unwrap() / 2).contains(&island["quads"].as_u64().unwrap()),
        "{island}"
    );
}
