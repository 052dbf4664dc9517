//! Quads and cubes against rays, and what happens when they do not fit.

use std::sync::Arc;

use frameloom::Files;
use frameloom::glam::{DVec3, IVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, Region, Scene, Shape, Voxels, World};

use super::{agreement, random_way, raster};
use crate::voxel::model::region;
use crate::voxel::rays::random_world;
use crate::voxel::rig::empty_world;

#[test]
fn quads_and_cubes_find_the_hits_of_rays_also_far_from_the_origin() {
    let (shift, rng) = (ivec3(1 << 30, -77_777, 12), &mut fastrand::Rng::with_seed(71));
    let mut rig = raster(random_world(72, shift).0, &[]);
    for pose in 0..9 {
        let centre = shift.as_dvec3() + random_way(rng) * 10.0;
        rig.runner.camera.fov = [100.0, 60.0, 15.0][pose % 3];
        rig.aim(centre + random_way(rng) * [30.0, 90.0, 400.0][pose % 3], centre);
        let rays = rig.by_rays();
        for cast in ["raster", "cubes"] {
            let same = agreement(&rig.drawn_by(cast), &rays);
            assert!(same >= 0.999, "{same} of {cast} in pose {pose}");
        }
    }
}

#[test]
fn they_agree_with_rays_on_the_showcase_and_over_the_corpus() {
    let files = std::env::var_os("FRAMELOOM_CORPUS").into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let scenes = files
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "vox" || end == "schem"));
    let corpus = scenes.map(|path| (World::open(&Files::default(), &path, &Default::default()).unwrap(), path));
    let mut rig = raster(empty_world(1), &[]);
    for (world, path) in corpus
        .chain([(World::new(Scene::showcase()), "showcase".into())])
        .filter(|(world, _)| !world.bounds().is_empty())
    {
        let (eye, look) = world.framing(60.0, 1.6);
        rig.world = world;
        rig.aim(eye.lerp(look, 0.2), look);
        let same = agreement(&rig.drawn_by("raster"), &rig.by_rays());
        assert!(same >= 0.999, "{same} of {}", path.display());
    }
}

#[test]
fn they_show_the_endless_world_as_it_streams_and_curves() {
    let mut rig = raster(World::endless(), &[]);
    for (eye, way) in [
        (dvec3(148.3, 172.6, 868.2), dvec3(-0.4, -0.2, -1.0)),
        (dvec3(0.3, 16_000.0, 106_000.0), dvec3(1.0, -0.2, 0.3)),
    ] {
        for step in 0..3 {
            let eye = eye + way.with_y(0.0) * 50.0 * f64::from(step);
            rig.aim(eye, eye + way);
            let (drawn, rays) = (rig.drawn_by("raster"), rig.by_rays());
            assert!(agreement(&drawn, &rays) >= 0.999, "{} from {eye}", agreement(&drawn, &rays));
            assert!(drawn.iter().zip(&rays).all(|(drawn, ray)| ray.1 == 0.0 || drawn.1 > 0.0), "a hole from {eye}");
        }
    }
    rig.aim(dvec3(148.3, 172.6, 868.2), dvec3(148.0, 0.0, 800.0));
    assert!(agreement(&rig.drawn_by("cubes"), &rig.by_rays()) >= 0.999);
}

#[test]
fn no_sky_shows_through_the_t_junctions_of_a_sealed_shell() {
    let (mut world, rng) = (empty_world(1), &mut fastrand::Rng::with_seed(73));
    let ball = |radius| Shape::Sphere { centre: ivec3(3, 5, 7), radius, material: 1 };
    world.edit_all(vec![Edit::place(ball(151.8)), Edit::erase(ball(150.0))]).unwrap();
    let mut rig = raster(world, &[]);
    rig.runner.resize(400, 300);
    for _ in 0..24 {
        let eye = random_way(rng) * (140.0 - 139.0 * rng.f64().powi(3));
        rig.runner.camera.fov = 10.0 + 110.0 * rng.f64();
        rig.aim(eye, eye + random_way(rng));
        assert!(rig.drawn_by("raster").iter().all(|hit| hit.1 > 0.0), "a crack from {eye}");
    }
}

#[test]
fn an_eye_on_a_face_or_inside_a_voxel_sees_what_rays_do() {
    let mut world = empty_world(1);
    world.edit(Edit::place(Shape::Box(region([-50, -20, -50], [100, 20, 100]), 1))).unwrap();
    let mut rig = raster(world, &[]);
    for height in [0.01, 0.0005, 0.0, -3.3] {
        rig.aim(dvec3(0.3, height, 0.6), dvec3(9.0, -4.0, 5.0));
        rig.frame();
        assert!(agreement(&rig.hits(), &rig.by_rays()) >= 0.999, "at {height}");
    }
}

#[test]
fn a_checkerboard_is_drawn_whole_and_rays_stand_in_for_a_full_pool_until_there_is_room() {
    let board = Voxels::from_fn(Region::new(IVec3::ZERO, ivec3(64, 32, 32)), |at| (at.element_sum() % 2) as u16);
    let mut world = empty_world(1);
    world.edit(Edit::place(Shape::Dense(Arc::new(board)))).unwrap();
    let (mut rig, eye) = (raster(world, &[("cast/raster/hi_z", 0.0)]), dvec3(80.3, 50.1, 60.7));
    rig.aim(eye, DVec3::splat(16.0));
    let rays = rig.by_rays();
    assert!(agreement(&rig.drawn_by("raster"), &rays) >= 0.999);
    let counters = rig.counted_frame();
    assert_eq!(counters["quads_drawn"], 98_304.0);
    assert_eq!(counters["pool_used_kib"], 98_304.0 * 4.0 / 1024.0);

    rig.runner.set("quad_mib", 0.3).unwrap();
    for _ in 0..3 {
        assert!(rig.counted_frame()["cast_fell_back_to_rays"] == 1.0 && agreement(&rig.hits(), &rays) >= 0.999);
    }
    // Each side fits, once what the other left in the pool has been taken back.
    rig.runner.set("quad_mib", 0.4).unwrap();
    for eye in [eye, -eye, eye] {
        rig.aim(eye, DVec3::splat(16.0));
        let rays = rig.by_rays();
        for _ in 0..3 {
            rig.frame();
            assert!(agreement(&rig.hits(), &rays) >= 0.999);
        }
        rig.drawn_by("raster");
    }

    rig.runner.set("cast/cubes/most", 1000).unwrap();
    rig.runner.set("first_cast", "cubes").unwrap();
    assert!(rig.counted_frame()["cast_fell_back_to_rays"] == 1.0 && agreement(&rig.hits(), &rays) >= 0.999);
}

#[test]
fn rays_stand_in_for_a_world_of_too_many_chunks() {
    let mut world = empty_world(1);
    world.edit(Edit::place(Shape::Box(region([0; 3], [12_800, 1, 12_800]), 1))).unwrap();
    let mut rig = raster(world, &[]);
    rig.aim(dvec3(-100.3, 3000.0, -100.7), dvec3(6400.0, 0.0, 6400.0));
    let rays = rig.by_rays();
    assert!(rig.counted_frame()["chunks_ran_out"] == 1.0 && agreement(&rig.hits(), &rays) >= 0.999);
    rig.world.edit(Edit::erase(Shape::Box(region([256, 0, 0], [12_800, 1, 12_800]), 0))).unwrap();
    rig.until(World::is_in_step);
    rig.frame();
    assert!(agreement(&rig.drawn_by("raster"), &rig.by_rays()) >= 0.999);
}
