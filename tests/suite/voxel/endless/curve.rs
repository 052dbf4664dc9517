//! The earth's curve against a sphere's geometry, and what must not depend on where the world is or ends.

use frameloom::glam::{DVec3, dvec3};
use frameloom::voxel::{GRAPH, World};
use frameloom::{Options, Value};

use super::{FLAT, KM, caster, rig_of};
use crate::voxel::rig::Rig;

#[test]
fn flat_ground_is_seen_as_a_sphere_of_the_radius_set() {
    let mut rig = caster(World::endless(), Some(FLAT), [8, 400], &[]);
    for (radius, height, fov) in [(6371.0, 4.0, 6.0), (6371.0, 0.05, 1.5), (300.0, 0.2, 10.0)] {
        rig.runner.set("earth_radius", radius).unwrap();
        let (radius, height) = (radius * KM, height * KM);
        let dip = (radius / (radius + height)).acos();
        rig.runner.camera.fov = fov;
        rig.settle(dvec3(77.0, height, -9.0), dvec3(0.6, -dip.tan(), 0.8));
        let to_sphere = |below: f64| {
            let (middle, half) = ((radius + height) * below.sin(), (radius + height) * below.cos());
            middle - (radius * radius - half * half).sqrt()
        };
        // The curve is followed to 1/4000 of a radian.
        const OFF: f64 = 2.7e-4;
        let (mut ground, mut sky) = (0, 0);
        for (way, distance) in rig.sights() {
            let below = -way.y.asin();
            if below > dip + OFF {
                let (least, most) = (to_sphere(below + OFF), to_sphere(below - OFF));
                assert!((least * 0.998..=most * 1.002).contains(&distance), "{distance} is not {least} to {most}");
                ground += 1;
            } else if below < dip - OFF {
                assert_eq!(distance, 0.0, "{below} is above the horizon at {dip}");
                sky += 1;
            }
        }
        assert!(ground > 1500 && sky > 1500);
        let faces = rig.runner.read("visibility").unwrap().to_f64();
        assert!(faces.iter().all(|bits| matches!(*bits as u32 >> 15 & 7, 1 | 7)), "flat ground has only tops");
    }
    let (way, distance) = rig.sights()[8 * 220];
    rig.world.pick(rig.runner.camera.eye(), way);
    (0..3).for_each(|_| rig.frame());
    let hit = rig.world.take_picks()[0].hit.unwrap();
    assert!((f64::from(hit.distance) / distance - 1.0).abs() < 1e-4 && hit.voxel.y == -1 && hit.material == 2);

    rig.runner.set("curved", false).unwrap();
    assert!(rig.sights().iter().all(|(way, distance)| way.y > -0.001 || (distance * way.y + 0.2 * KM).abs() < 0.1));
}

#[test]
fn beams_change_no_hit_on_a_curved_world() {
    let mut rig = caster(World::endless(), None, [160, 90], &[]);
    for (radius, eye) in [(6371.0, dvec3(0.0, 4.0 * KM, 0.0)), (100.0, dvec3(148.0, 3000.0, 868.0))] {
        rig.runner.set("earth_radius", radius).unwrap();
        rig.settle(eye, dvec3(0.3, -0.1, 1.0));
        let [with, without] = [true, false].map(|on| (rig.runner.toggle("cast/beam", on).unwrap(), rig.sights()).1);
        let differing = with.iter().zip(&without).filter(|(a, b)| (a.1 - b.1).abs() > 1e-5 * a.1).count();
        assert!(differing <= 1 && with.iter().filter(|sight| sight.1 > 0.0).count() > 3000, "{differing} differ");
    }
}

fn picture(rig: &mut Rig, eye: DVec3, way: DVec3) -> Vec<f64> {
    rig.settle(eye, way);
    rig.frame();
    rig.runner.read("output").unwrap().to_f64()
}

#[test]
fn the_picture_is_the_same_with_the_world_moved_by_2_to_the_30() {
    let [here, there] = [DVec3::ZERO, dvec3(1.0, 0.0, -1.0) * f64::from(1 << 30)].map(|origin| {
        let options =
            Options::new(GRAPH).size(128, 72).set("tree_update/terrain/origin", Value::new(origin.to_array()));
        picture(&mut rig_of(World::endless(), None, options, &[]), origin + dvec3(148.25, 172.5, 868.75), -DVec3::Z)
    });
    assert!(here == there && here.chunks(4).filter(|texel| texel[1] > texel[2]).count() > 1000);
}

#[test]
fn doubling_the_view_distance_changes_under_a_thousandth_of_the_picture() {
    let mut rig = rig_of(World::endless(), None, Options::new(GRAPH).size(256, 144), &[]);
    let far = rig.runner.param("view_distance").unwrap().x();
    let [short, usual, doubled] = [30.0, far, 2.0 * far].map(|distance| {
        rig.runner.set("view_distance", distance).unwrap();
        picture(&mut rig, dvec3(0.0, 4.0 * KM, 106_000.0), DVec3::X)
    });
    // Half of one of 255 steps, where those are the finest in a daylit picture.
    let changed = |a: &[f64], b: &[f64]| {
        a.chunks(4).zip(b.chunks(4)).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| (a - b).abs() > 0.002)).count()
    };
    assert!(changed(&usual, &doubled) < 37 && changed(&short, &usual) > 1000, "{}", changed(&usual, &doubled));
}
