//! The y-buffer against rays.

use frameloom::Camera;
use frameloom::glam::{DVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, Material, Scene, Shape, World};

use super::model::region;
use super::rays::caster;
use super::rig::Rig;

const SIZE: [usize; 2] = [481, 270];

fn hills() -> World {
    let height = |x: f64, z: f64| 24.0 + 14.0 * (x / 23.0).sin() * (z / 17.0).cos() + 4.0 * ((x + z) / 5.0).sin();
    let heights = (0..150 * 110).map(|index| height(f64::from(index % 150), f64::from(index / 150)) as u32);
    World::new(Scene::terrain(vec![Material::default(); 2], 150, heights.collect(), vec![(0, 1)]).unwrap())
}

/// The part of the pixels that have the same face of the same voxel by both casts, and the part whose distance is
/// within that of the rays' at the pixels around.
fn agreement(rig: &mut Rig, eye: DVec3, look: DVec3) -> (f64, f64) {
    rig.runner.resize(SIZE[0] as u32, SIZE[1] as u32);
    rig.runner.camera = Camera::looking(eye, look);
    rig.until(World::is_in_step);
    let [rays, ybuffer] = ["rays", "ybuffer"].map(|cast| {
        rig.runner.set("first_cast", cast).unwrap();
        rig.frame();
        let [visibility, distance] = ["visibility", "distance"].map(|name| rig.runner.read(name).unwrap().to_f64());
        let hit = |(bits, distance): (f64, f64)| (bits as u32 & 0x3ffff, if distance > 0.0 { distance } else { 1e30 });
        visibility.into_iter().zip(distance).map(hit).collect::<Vec<_>>()
    });
    assert!(rays.iter().filter(|hit| hit.1 < 1e30).count() > rays.len() / 20, "there is little to see from {eye}");
    let is_within = |pixel: &usize| {
        let around = [0, 1, 2]
            .map(|row| [0, 1, 2].map(|column| rays.get((pixel + column + row * SIZE[0]).wrapping_sub(SIZE[0] + 1))));
        let distances = around.as_flattened().iter().flatten().map(|hit| hit.1);
        let (least, most) = distances.fold((f64::MAX, 0.0f64), |(least, most), one| (least.min(one), most.max(one)));
        (least * 0.995..=most * 1.005).contains(&ybuffer[*pixel].1)
    };
    let same = rays.iter().zip(&ybuffer).filter(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= 1e-4 * a.1).count();
    (same as f64 / rays.len() as f64, (0..rays.len()).filter(is_within).count() as f64 / rays.len() as f64)
}

#[test]
fn on_a_heightmap_it_agrees_with_rays_from_any_angle_and_follows_edits() {
    let mut rig = caster(hills(), &[]);
    let centre = dvec3(75.0, 24.0, 55.0);
    for eye in [dvec3(20.3, 50.2, 10.6), dvec3(-40.7, 30.4, 160.1), dvec3(200.2, 6.5, 60.9)] {
        let (same, _) = agreement(&mut rig, eye, centre.with_y(eye.y));
        assert!(same > 0.9995, "a level camera at {eye} has {same}");
    }
    let rng = &mut fastrand::Rng::with_seed(60);
    let mut poses: Vec<_> = (0..8)
        .map(|_| (centre + dvec3(rng.f64() - 0.5, 0.15 + rng.f64() / 3.0, rng.f64() - 0.5) * 160.0, centre))
        .collect();
    // Straight down, steeply down, and up at a hill with the zenith in the picture's reach.
    poses
        .extend([(dvec3(70.3, 90.0, 50.6), dvec3(70.3, 0.0, 50.6)), (dvec3(70.3, 70.0, 50.6), dvec3(80.0, 0.0, 57.0))]);
    poses.push((dvec3(36.3, 17.5, 53.4), dvec3(36.0, 45.0, 106.0)));
    for (eye, look) in poses {
        let (same, within) = agreement(&mut rig, eye, look);
        assert!(same > 0.95 && within > 0.998, "from {eye}: {same} and {within}");
    }

    rig.world.edit(Edit::place(Shape::Box(region([60, 0, 40], [9, 70, 9]), 1))).unwrap();
    rig.world.edit(Edit::erase(Shape::Box(region([30, 9, 20], [14, 70, 14]), 0))).unwrap();
    let eye = dvec3(20.3, 50.2, 10.6);
    assert!(agreement(&mut rig, eye, centre.with_y(eye.y)).0 > 0.9995);
    // What it cannot show.
    rig.world.edit(Edit::place(Shape::Sphere { centre: ivec3(40, 66, 30), radius: 6.0, material: 1 })).unwrap();
    assert!(agreement(&mut rig, eye, centre.with_y(eye.y)).0 < 0.95);
}

#[test]
fn it_shows_the_endless_world_with_its_curve_and_as_it_scrolls() {
    let mut rig = caster(World::endless(), &[("voxel_pixels", 8.0)]);
    for eye in [dvec3(0.3, 16_000.0, 106_000.6), dvec3(9000.3, 16_000.0, 99_000.6), dvec3(-13_840.4, 8900.0, -13_184.7)]
    {
        let (same, _) = agreement(&mut rig, eye, eye + dvec3(0.3, 0.0, 1.0));
        assert!(same > 0.99, "from {eye}: {same}");
    }
}
