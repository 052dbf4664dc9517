//! The terrain's function: what the tree makes of it, its noise, and saving it.

use frameloom::glam::{DVec3, IVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, Material, Shape, World};
use frameloom::{Options, Value};

use super::{FLAT, RIDGES, Terrain, ridge_height, tree};
use crate::support::{PATIENCE, files, frames, open};
use crate::voxel::model::region;

#[test]
fn each_voxel_is_what_the_function_gives_for_the_middle_of_one_of_its_width() {
    let mut rig = tree(World::endless(), Some(RIDGES), &[]);
    rig.settle(dvec3(-3.0, 50.0, 9.0), DVec3::X);
    let mut widths = std::collections::BTreeSet::new();
    for part in [region([-700, -80, 3], [1400, 160, 2]), region([-40, -40, -40], [80, 100, 80])] {
        for (at, material) in part.voxels().zip(rig.peek(part)) {
            let width = rig.world.detail_at(at).unwrap();
            let middle = (at & -width) + width / 2;
            let depth = ridge_height(middle) - middle.y;
            assert_eq!(material, if depth <= 0 { 0 } else { 1 + u16::from(depth <= width) }, "at {at}, {width} wide");
            widths.extend((material == 2).then_some(width));
        }
    }
    assert_eq!(Vec::from_iter(widths), [1, 2, 4, 8, 16]);
    assert_eq!(rig.world.materials()[2].color, [0.5; 3]);
}

#[test]
fn a_save_grows_the_world_again_from_the_eye_outwards_and_keeps_the_edits() {
    let mut rig = tree(World::endless(), Some(FLAT), &[("tree_update/chunks_per_frame", 4.0)]);
    let red = rig.world.material(Material::hex(0xff0000)).unwrap();
    rig.world.edit(Edit::place(Shape::Box(region([4, 0, 0], [1, 20, 1]), red))).unwrap();
    rig.world.edit(Edit::erase(Shape::Box(region([6, -20, 0], [1, 40, 1]), 0))).unwrap();
    rig.settle(dvec3(0.5, 10.0, 0.5), DVec3::X);

    Terrain("0", "3").save(&rig.files);
    assert!(rig.runner.wait_for_load(PATIENCE));
    let mut arrived = [None; 4];
    for _ in 0..200 {
        for (when, x) in arrived.iter_mut().zip([0, 100, 1000, 20_000]).filter(|(when, _)| when.is_none()) {
            let ground = rig.peek(region([x, -x / 8 - 4, 0], [1, 1, 1]));
            assert!(ground == [1] || ground == [3], "there is {ground:?} at {x}");
            *when = (ground == [3]).then_some(rig.runner.frames());
        }
    }
    assert!(arrived[0].is_some() && arrived.is_sorted_by(|near, far| near < far), "{arrived:?}");
    rig.until(World::is_in_step);
    assert_eq!(rig.peek(region([4, -5, 0], [3, 1, 1])), [3, 3, 0]);

    Terrain("12", "3").save(&rig.files);
    assert!(rig.runner.wait_for_load(PATIENCE));
    rig.until(World::is_in_step);
    assert_eq!(rig.peek(region([4, 11, 0], [3, 2, 1])), [red, 2, 0, red, 0, 0]);
}

/// If this fails, edits that users have saved no longer meet the ground that they were made on.
#[test]
fn the_shipped_terrain_has_the_same_voxels_on_every_adapter_and_all_kinds_of_matter() {
    let mut rig = tree(World::endless(), None, &[]);
    let (mut sum, mut kinds, mut roofed) = (0u64, [false; 4], 0);
    for centre in PLACES {
        rig.settle(centre.as_dvec3(), DVec3::X);
        let part = frameloom::voxel::Region::new(centre - 24, IVec3::splat(48));
        let voxels = rig.peek(part);
        sum = voxels.iter().fold(sum, |sum, material| sum.wrapping_mul(0x100_0000_01b3) ^ u64::from(*material));
        for material in voxels.iter().filter(|id| **id != 0).map(|id| rig.world.materials()[usize::from(*id)]) {
            let is = [
                material.ior < 1.4,
                material.opacity < 1.0 && material.ior > 1.4,
                material.metalness > 0.0,
                material.emission > 0.0,
            ];
            kinds = [0, 1, 2, 3].map(|kind| kinds[kind] || is[kind]);
        }
        let is_stone = |at: IVec3| part.contains(at) && voxels[part.index(at)] / 8 == 4;
        roofed += part.voxels().filter(|at| voxels[part.index(*at)] == 0 && is_stone(at + IVec3::Y)).count();
    }
    assert!(kinds == [true; 4] && roofed > 100, "water, glass, metal and light: {kinds:?}; {roofed} voxels under rock");
    assert_eq!(sum, 11_668_469_015_297_976_658);

    let part = region([138, 60, 858], [20, 60, 20]);
    rig.settle(part.min.as_dvec3(), DVec3::X);
    let before = rig.peek(part);
    rig.runner.set("tree_update/terrain/seed", 2).unwrap();
    rig.until(World::is_in_step);
    assert!(rig.peek(part) != before);
}

/// A wood, a shore, a cave and a crystal.
const PLACES: [IVec3; 4] = [ivec3(148, 100, 868), ivec3(52, 0, 356), ivec3(-4353, 590, 4785), ivec3(-4245, 660, 4726)];

/// Simplex noise as it is published, in f64, with the shader's own hash for its gradients.
fn plain_simplex(voxel: IVec3, scale: u32, stream: u32) -> f64 {
    let steps = [0x8da6_b343u32, 0xd816_3841, 0xcb1a_b31f];
    let (cell_width, cells) = (f64::from(2 << scale), (1u64 << (31 - scale)) as f64);
    let start = DVec3::from(steps.map(|step| f64::from(step.wrapping_mul(stream + 1))));
    let skewed = (3.0 * voxel.as_dvec3() + voxel.as_dvec3().element_sum() + start) / cell_width;
    let share = |corner: IVec3| {
        let cell = skewed.floor() + corner.as_dvec3();
        let offset = (skewed - cell) - (skewed - cell).element_sum() / 6.0;
        let seeded = (stream + (1 << 16)).wrapping_mul(0x9e37_79b1);
        let sum =
            |bits: u32, axis: usize| bits.wrapping_add((cell[axis].rem_euclid(cells) as u32).wrapping_mul(steps[axis]));
        let bits = (0..3).fold(seeded, sum);
        let bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
        let bits = (bits ^ bits >> 13).wrapping_mul(0x297a_2d39);
        let gradient =
            DVec3::from([0, 7, 14].map(|shift| f64::from(((bits ^ bits >> 15) << shift) as i32 >> 25) / 64.0));
        (1.0 - 2.0 * offset.length_squared()).max(0.0).powi(4) * gradient.dot(offset)
    };
    // All eight corners of the skewed cube: those that are not of the simplex are out of reach.
    6.0 * region([0; 3], [2; 3]).voxels().map(share).sum::<f64>()
}

#[test]
fn the_integer_noise_is_simplex_noise_all_the_way_out() {
    let graph = r#"Graph(
        params: {"seed": Int(default: 1), "first": Vec3(default: 0), "scale": Int(default: 4)},
        resources: {"noise": Buffer(count: 1024)},
        passes: [Compute(name: "sample", shader: "noise.wgsl", over: "noise")],
    )"#;
    let shader = r#"#import "@/shaders/voxel/terrain/noise.wgsl"
        struct Params { first: vec3i, scale: u32 }
        var<uniform> params: Params;
        var<storage, read_write> noise: array<i32>;
        @compute @workgroup_size(64) fn sample(@builtin(global_invocation_id) id: vec3u) {
            noise[id.x] = simplex(params.first + ((vec3i(3, -1, 2) * i32(id.x)) << vec3u(params.scale - 4)), params.scale, 7);
        }"#;
    let files = files(&[("noise.ron", graph), ("noise.wgsl", shader)]);
    let mut runner = open(Options::new("noise.ron").files(&files).keep("noise"));
    for (first, scale) in [(ivec3(-900, 200, -700), 4), (ivec3(1 << 30, 77, -(1 << 30)), 9), (IVec3::splat(-5), 20)] {
        runner.set("first", Value::new(first.as_dvec3().to_array())).unwrap();
        runner.set("scale", scale).unwrap();
        frames(&mut runner, 1);
        let noise = runner.read("noise").unwrap().to_f64();
        for (index, bits) in (0..).zip(&noise) {
            let expected = plain_simplex(first + ((ivec3(3, -1, 2) * index) << (scale - 4)), scale as u32, 7);
            assert!((bits / f64::from(1 << 24) - expected).abs() < 2e-5, "{index} at scale {scale}: {expected}");
        }
        assert!(noise.iter().any(|bits| *bits > 8e6) && noise.iter().any(|bits| *bits < -8e6));
    }
}
