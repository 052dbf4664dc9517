//! The sun, the moon and the air.

use frameloom::Options;
use frameloom::glam::{DVec3, Vec3, dvec3};
use frameloom::voxel::{GRAPH, Material, Scene, World};

use super::light::{add, light_at};
use super::rig::Rig;
use crate::support::gpu;

fn floor(settings: &[(&str, f64)]) -> Rig {
    let mut world = World::new(Scene::default());
    add(&mut world, [-200, -1, -200], [400, 1, 400], Material::default());
    add(&mut world, [20, 30, -5], [10, 1, 10], Material::default());
    let settings = [&[("clouds", 0.0), ("latitude", 0.0), ("hour", 12.0)], settings].concat();
    let mut rig = Rig::on(gpu(), Options::new(GRAPH).size(8, 8).keep("hdr"), world, &settings);
    rig.until(World::is_in_step);
    rig
}

fn towards(rig: &mut Rig, way: DVec3) -> Vec3 {
    light_at(rig, DVec3::Y * 60.0, DVec3::Y * 60.0 + way)
}

fn ground(rig: &mut Rig, x: f64) -> Vec3 {
    light_at(rig, dvec3(x, 12.0, 20.0), dvec3(x, 0.0, 0.0))
}

/// What the published air lets through from space to the sea, in small steps.
fn transmittance(degrees_up: f64, haze: f64) -> DVec3 {
    let step = DVec3::new(degrees_up.to_radians().cos(), degrees_up.to_radians().sin(), 0.0) * 0.02;
    let altitudes = (0..).map(|index| (DVec3::Y * 6371.0 + step * (f64::from(index) + 0.5)).length() - 6371.0);
    let extinction = |altitude: f64| {
        dvec3(5.802, 13.558, 33.1) * (-altitude / 8.0).exp()
            + 4.44 * haze * (-altitude / 1.2).exp()
            + dvec3(0.65, 1.881, 0.085) * (1.0 - (altitude - 25.0).abs() / 15.0).max(0.0)
    };
    (altitudes.take_while(|altitude| *altitude < 100.0).map(extinction).sum::<DVec3>() * -0.02e-3).exp()
}

#[test]
fn sunlight_is_dimmed_and_reddened_as_the_air_s_figures_say() {
    let mut rig = floor(&[("sky_color", 0.0), ("haze", 6.0)]);
    rig.runner.toggle("sky_light", false).unwrap();
    let noon = ground(&mut rig, 0.0).as_dvec3() / transmittance(90.0, 6.0);
    // At the equator the sun sinks 15 degrees an hour. The eye gets used to dusk, so there only colours compare.
    for degrees in [60.0f64, 30.0, 10.0, 4.0] {
        rig.runner.set("hour", 18.0 - degrees / 15.0).unwrap();
        let expected = noon * transmittance(degrees, 6.0) * degrees.to_radians().sin();
        let ratio = ground(&mut rig, -100.0).as_dvec3() / expected;
        assert!(ratio.max_element() < 1.03 * ratio.min_element(), "{ratio} at {degrees}");
        assert!(degrees < 25.0 || (ratio.x - 1.0).abs() < 0.02, "{ratio} at {degrees}");
    }
}

#[test]
fn the_day_is_blue_the_sunset_red_and_the_moon_casts_shadows_at_night() {
    let mut rig = floor(&[("moon_phase", 0.5)]);
    let (high, low) = (towards(&mut rig, dvec3(0.0, 1.0, 1.0)), towards(&mut rig, dvec3(0.0, 0.05, 1.0)));
    assert!(high.z > 2.0 * high.x && low.x > 2.0 * high.x, "{high} above and {low} near the horizon");
    assert!(towards(&mut rig, DVec3::Y).min_element() > 5.0, "the sun is overhead");

    rig.runner.set("hour", 17.9).unwrap();
    let (west, east) = (towards(&mut rig, dvec3(-1.0, 0.04, 0.1)), towards(&mut rig, dvec3(1.0, 0.04, 0.1)));
    assert!(west.x > 2.0 * west.z && west.x > 3.0 * east.x, "{west} in the west and {east} in the east");

    rig.runner.set("hour", 24).unwrap();
    let (lit, shaded, moon) = (ground(&mut rig, 0.0), ground(&mut rig, 25.0), towards(&mut rig, DVec3::Y));
    assert!((0.02..0.25).contains(&lit.y) && shaded.y < 0.4 * lit.y, "{lit} in moonlight and {shaded} in its shadow");
    assert!(moon.y > 10.0 * towards(&mut rig, dvec3(0.0, 1.0, 1.0)).y);

    // Twelve hours in 360 frames.
    rig.runner.set("hours_a_minute", 120).unwrap();
    (rig.runner.frames()..360).for_each(|_| rig.frame());
    assert!(ground(&mut rig, 0.0).y > 0.9);
}

#[test]
fn a_black_wall_fades_into_the_sky_with_distance() {
    let mut world = World::new(Scene::default());
    add(&mut world, [-32_768, 0, -64], [65_536, 65_536, 64], Material { ior: 1.0, ..Material::hex(0) });
    let settings = [("streamed", 1.0), ("clouds", 0.0), ("curved", 0.0)];
    let mut rig = Rig::on(gpu(), Options::new(GRAPH).size(8, 8).keep("hdr"), world, &settings);
    let mut from = |km: f64, x: f64| {
        let eye = dvec3(x, 4000.0, km * 4000.0);
        rig.runner.camera.set_eye(eye);
        rig.until(World::is_in_step);
        light_at(&mut rig, eye, eye - DVec3::Z)
    };
    let veils = [0.01, 1.0, 10.0, 100.0, 300.0].map(|km| from(km, 0.0));
    assert!(veils[0] == Vec3::ZERO && veils.is_sorted_by(|near, far| near.x < far.x), "{veils:?}");
    assert!(
        veils[1].z > 1.5 * veils[1].x && (veils[4] / from(300.0, 1e5) - 1.0).abs().max_element() < 0.05,
        "{veils:?}"
    );
}
