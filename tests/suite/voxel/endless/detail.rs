//! How much detail is where, as the camera stands, flies and jumps, and within a budget.

use frameloom::glam::{DVec3, IVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, Shape, World};

use super::{KM, RIDGES, Terrain, caster, tree};
use crate::voxel::model::region;

const SIZE: [u32; 2] = [256, 144];
const GROUND: DVec3 = dvec3(148.0, 172.0, 868.0);

#[test]
fn no_coarse_voxel_looks_wider_than_four_pixels_out_to_256_km() {
    let mut rig = caster(World::endless(), None, SIZE, &[]);
    for eye in [GROUND, dvec3(-13_840.0, 8800.0, -13_184.0), dvec3(0.0, 4.0 * KM, 106_000.0)] {
        rig.settle(eye, -DVec3::Z);
        let mut farthest = 0.0;
        // Turning round needs nothing that is not there.
        for way in [DVec3::X, DVec3::Z, -DVec3::X, -DVec3::Z, -DVec3::Y] {
            rig.go(eye, way - DVec3::Y * 0.1);
            let widest = rig.widest_voxel();
            assert!((2.0..=4.0).contains(&widest) && rig.world.is_in_step(), "{widest} pixels from {eye} along {way}");
            farthest = rig.sights().iter().map(|sight| sight.1).fold(farthest, f64::max);
        }
        assert!(eye.y < 4.0 * KM || farthest > 256.0 * KM, "{farthest}");
    }
}

#[test]
fn a_flight_has_no_holes_no_voxel_past_eight_pixels_and_no_growth() {
    let mut rig = caster(World::endless(), Some(RIDGES), [128, 72], &[]);
    // 100 m/s. The ridges repeat, so each part of the way takes the same memory.
    let (start, step) = (dvec3(0.0, 90.0, 0.0), dvec3(0.8, 0.0, -0.6) * 400.0 / 60.0);
    rig.settle(start, step);
    let mut bytes = Vec::new();
    for frame in 0..1200 {
        rig.go(start + step * f64::from(frame), step - DVec3::Y);
        if frame % 8 == 0 {
            assert!(rig.widest_voxel() <= 8.0, "in frame {frame}");
            assert!(
                rig.sights().iter().all(|(way, distance)| way.y > -0.02 || *distance > 0.0),
                "a hole in frame {frame}"
            );
        } else {
            rig.update(true);
        }
        bytes.push(rig.runner.stats().gpu_bytes);
    }
    assert_eq!(bytes[400], bytes[1199]);
}

#[test]
fn ten_frames_after_a_jump_there_is_a_coarse_view_of_everything() {
    let mut rig = caster(World::endless(), None, SIZE, &[]);
    rig.settle(dvec3(3e8, 9000.0, -7e7), DVec3::X);
    rig.go(GROUND + DVec3::Y * 400.0, dvec3(-0.4, 0.0, -0.9));
    (0..8).for_each(|_| rig.frame());
    let (early, widest) = (rig.sights(), rig.widest_voxel());
    rig.until(World::is_in_step);
    let late = rig.sights();
    let alike = early.iter().zip(&late).filter(|(early, late)| (early.1 - late.1).abs() <= 0.25 * late.1).count();
    assert!(widest < 16.0 && alike * 100 > late.len() * 85, "voxels of {widest} pixels, and {alike} pixels alike");
    assert!(early.iter().all(|(way, distance)| way.y > -0.02 || *distance > 0.0));
}

#[test]
fn buried_ground_is_not_refined_until_it_is_dug_into() {
    // A sealed tunnel along x, with a floor of material 3.
    let tunnel = "select(1, select(0, 3, voxel.y == -125), abs(voxel.z) < 5 && abs(voxel.y + 120) <= 5)";
    let mut rig = tree(World::endless(), Some(Terrain("0", tunnel)), &[("voxel_pixels", 1.0)]);
    let (eye, far_along) = (dvec3(0.0, 10.0, 0.0), ivec3(100, -125, 0));
    rig.settle(eye, DVec3::X);
    assert_eq!(rig.world.detail_at(far_along.with_y(-1)), Some(1));
    assert!(rig.world.detail_at(far_along) >= Some(4) && rig.peek(region(far_along.into(), [1; 3])) != [3]);

    rig.world.edit(Edit::erase(Shape::Box(region([-2, -120, -2], [4, 120, 4]), 0))).unwrap();
    rig.until(World::is_in_step);
    assert_eq!(rig.peek(region(far_along.into(), [1, 2, 1])), [3, 0]);
    assert!(rig.world.detail_at(ivec3(0, -125, 100)) > Some(1), "the rock beside the tunnel is still buried");
}

#[test]
fn a_small_budget_takes_detail_away_and_a_larger_one_brings_it_back() {
    let mut rig = caster(World::endless(), None, SIZE, &[("budget_mib", 1.0)]);
    rig.settle(GROUND, -DVec3::Z);
    assert!(rig.widest_voxel() > 4.0 && rig.world.usage().pool_bytes <= 1 << 20);
    assert!(rig.sights().iter().all(|(way, distance)| way.y > -0.02 || *distance > 0.0));
    rig.runner.set("budget_mib", 64).unwrap();
    rig.until(World::is_in_step);
    assert!(rig.widest_voxel() <= 4.0);

    let failed = crate::support::run(&std::env::temp_dir(), "profile --size 64x36 --set budget_mib=0.02");
    assert!(failed.status.code() == Some(1) && String::from_utf8_lossy(&failed.stderr).contains("does not fit"));
}

#[test]
fn a_still_camera_sends_nothing_and_a_reset_tree_is_grown_again() {
    let mut rig = tree(World::endless(), Some(RIDGES), &[]);
    rig.settle(DVec3::Y * 60.0, DVec3::X);
    let part = frameloom::voxel::Region::new(IVec3::splat(-40), IVec3::splat(80));
    let (before, sent) = (rig.peek(part), rig.runner.stats().input_bytes);
    (0..40).for_each(|_| rig.update(true));
    assert_eq!(rig.runner.stats().input_bytes, sent);
    rig.runner.set("symmetry", false).unwrap();
    rig.until(World::is_in_step);
    assert!(rig.peek(part) == before && rig.runner.stats().input_bytes > sent);
}
