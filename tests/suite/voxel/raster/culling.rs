//! Culling changes no pixel, takes much away, and can be frozen.

use frameloom::glam::{DVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, Material, Scene, Shape, World};

use super::{agreement, random_way, raster};
use crate::voxel::model::{random_point, region};
use crate::voxel::rig::Rig;

const TESTS: [&str; 3] = ["portal_cull/frustum", "portal_cull/portals", "cast/raster/hi_z"];

/// Rock with hollows in it, of which some meet and some are filled with glass. Gives their middles.
fn caves(rng: &mut fastrand::Rng) -> (World, Vec<DVec3>) {
    let materials = vec![Material::default(), Material::default(), Material::default().glass(0.1, 1.5)];
    let mut world = World::new(Scene::new(materials, std::iter::empty).unwrap());
    world.edit(Edit::place(Shape::Box(region([-160, -100, -160], [320, 200, 320]), 1))).unwrap();
    let mut hollow = |number: u32| {
        let centre = random_point(rng, region([-170, -90, -170], [340, 180, 340]));
        let shape = Shape::Sphere { centre, radius: 4.0 + 24.0 * rng.f64(), material: 2 };
        world.edit(if number % 8 == 7 { Edit::paint(shape) } else { Edit::erase(shape) }).unwrap();
        centre.as_dvec3() + 0.4
    };
    let middles = (0..220).map(&mut hollow).collect();
    (world, middles)
}

fn unculled(rig: &mut Rig) -> Vec<super::Seen> {
    TESTS.into_iter().for_each(|test| rig.runner.set(test, false).unwrap());
    let counters = rig.counted_frame();
    assert_eq!(["frustum", "portals"].map(|test| counters[&format!("culled_by_{test}")]), [0.0; 2]);
    TESTS.into_iter().for_each(|test| rig.runner.set(test, true).unwrap());
    rig.hits()
}

#[test]
fn each_test_culls_and_none_changes_a_pixel_as_the_eye_moves_and_the_rock_is_dug() {
    let rng = &mut fastrand::Rng::with_seed(74);
    let (world, middles) = caves(rng);
    let (mut rig, mut culled) = (raster(world, &[]), [0.0; 3]);
    for (pose, middle) in middles.into_iter().step_by(8).take(20).enumerate() {
        let eye = if pose % 5 == 4 { random_way(rng) * 700.0 } else { middle };
        let look = if pose % 5 == 4 { DVec3::ZERO } else { eye + random_way(rng) };
        // What the last frame hid is a guess that this one must put right.
        rig.aim(eye + random_way(rng) * 3.0, look);
        (0..2).for_each(|_| rig.frame());
        let centre = (eye + (look - eye).normalize() * 30.0).as_ivec3();
        rig.world.edit(Edit::erase(Shape::Sphere { centre, radius: 22.0, material: 0 })).unwrap();
        rig.aim(eye, look);
        let (counters, hits) = (rig.counted_frame(), rig.hits());
        culled = [0, 1, 2]
            .map(|test| culled[test] + counters[["culled_by_frustum", "culled_by_portals", "culled_by_hi_z"][test]]);
        assert!(
            counters["cast_fell_back_to_rays"] == 0.0 && agreement(&hits, &unculled(&mut rig)) == 1.0,
            "from {eye}"
        );
    }
    assert!(culled.iter().all(|chunks| *chunks > 200.0), "{culled:?}");
}

#[test]
fn underground_portals_remove_nine_tenths_of_the_chunks_in_the_frustum() {
    let mut rig = raster(World::endless(), &[]);
    rig.world.edit(Edit::erase(Shape::Box(region([100, -200, 800], [90, 12, 12]), 0))).unwrap();
    // In a mine, and in one of the terrain's own caves.
    for (eye, way) in [(dvec3(104.0, -194.0, 806.0), DVec3::X), (dvec3(-4278.0, 520.0, 4782.0), dvec3(0.5, 0.0, 1.0))] {
        rig.aim(eye, eye + way);
        let (counters, hits) = (rig.counted_frame(), rig.hits());
        let in_frustum = counters["chunks"] - counters["culled_by_frustum"];
        assert!(in_frustum > 1000.0 && counters["culled_by_portals"] >= 0.9 * in_frustum, "from {eye}: {counters:?}");
        assert!(hits.iter().all(|hit| hit.1 > 0.5) && hits == unculled(&mut rig));
    }
}

#[test]
fn switching_the_pass_off_freezes_what_it_culled() {
    let mut world = World::new(Scene::new(vec![Material::default(); 2], std::iter::empty).unwrap());
    let ball = |z| Edit::place(Shape::Sphere { centre: ivec3(16, 16, z), radius: 12.0, material: 1 });
    let wall = Edit::place(Shape::Box(region([-64, -64, -90], [160, 160, 1]), 1));
    world.edit_all(vec![ball(-48), ball(112), wall, ball(-208)]).unwrap();
    let mut rig = raster(world, &[]);
    rig.aim(dvec3(16.0, 16.0, 20.0), dvec3(16.0, 16.0, -48.0));
    (0..2).for_each(|_| rig.frame());
    let balls_seen = |rig: &mut Rig| {
        [-48.0, 112.0, -208.0].map(|z| {
            rig.aim(dvec3(50.0, 16.0, z), dvec3(16.0, 16.0, z));
            rig.frame();
            rig.hits()[200 * 60 + 100].1 > 0.0
        })
    };
    rig.runner.toggle("portal_cull", false).unwrap();
    assert_eq!(balls_seen(&mut rig), [true, false, false]);
    rig.runner.toggle("portal_cull", true).unwrap();
    assert_eq!(balls_seen(&mut rig), [true; 3]);
}
