//! Edits of the endless world: near, from afar, after leaving, and saved.

use frameloom::Files;
use frameloom::glam::{DVec3, IVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, Material, Region, Scene, Shape, World};

use super::{FLAT, KM, RIDGES, caster, ridge_height, tree};
use crate::support::{run, succeed};
use crate::voxel::model::{Model, random_edit, region};
use crate::voxel::rig::island_folder;

fn ridges(part: Region) -> Model {
    let material = |at: IVec3| match ridge_height(at) - at.y {
        ..=0 => 0,
        1 => 2,
        _ => 1,
    };
    Model { region: part, cells: part.voxels().map(material).collect() }
}

#[test]
fn random_edits_and_undos_match_the_model_also_after_leaving_and_after_saving() {
    let folder = tempfile::tempdir().unwrap();
    // Far enough out that the sum of two coordinates does not fit 32 bits.
    let arena = region([(1 << 30) + 60, -36, -36], [72; 3]);
    let (eye, rng) = (arena.min.as_dvec3() + 36.0, &mut fastrand::Rng::with_seed(50));
    let mut rig = tree(World::endless(), Some(RIDGES), &[("voxel_pixels", 2.0)]);
    let ids: Vec<_> = (1..=3).map(|shade| rig.world.material(Material::hex(shade << 6)).unwrap()).collect();
    rig.settle(eye, DVec3::X);
    let mut models = vec![ridges(arena)];
    for round in 0..120 {
        if round % 5 == 4 {
            rig.world.undo();
            models.pop();
        } else {
            let mut edit = random_edit(rng, arena, 3);
            if let Shape::Box(_, material) | Shape::Sphere { material, .. } = &mut edit.shape {
                *material = ids[usize::from(*material - 1)];
            }
            models.push(models.last().unwrap().clone());
            models.last_mut().unwrap().apply(&edit);
            rig.world.edit(edit).unwrap();
        }
        (0..rng.u8(..3)).for_each(|_| rig.update(false));
        if round % 10 == 9 {
            rig.assert_holds(models.last().unwrap());
        }
    }
    for away in [300.0, 20.0 * KM, -2e9] {
        rig.settle(eye + DVec3::X * away, DVec3::X);
        assert_ne!(rig.world.detail_at(arena.min + 36), Some(1));
        rig.go(eye, DVec3::X);
        rig.assert_holds(models.last().unwrap());
    }

    let file = folder.path().join("a.loom");
    rig.world.save(&file).unwrap();
    rig.world = World::open(&Files::default(), &file, &Default::default()).unwrap();
    rig.assert_holds(models.last().unwrap());
    assert!(rig.world.undo() && rig.world.materials()[usize::from(ids[2])] == Material::hex(3 << 6));
    rig.assert_holds(&models[models.len() - 2]);
    let refused = run(folder.path(), "info a.loom");
    assert!(refused.status.code() == Some(1) && String::from_utf8_lossy(&refused.stderr).contains("no end"));
}

#[test]
fn a_click_shows_in_the_next_frame_and_no_edit_ever_shows_in_part_or_too_coarse() {
    let mut rig = tree(World::endless(), Some(RIDGES), &[("voxel_pixels", 1.0)]);
    rig.settle(dvec3(128.0, 20.0, 64.0), DVec3::X);
    let mut model = ridges(region([88, -60, 58], [80, 180, 12]));
    let click = Edit::place(Shape::Sphere { centre: ivec3(140, -25, 64), radius: 3.4, material: 3 });
    model.apply(&click);
    rig.world.edit(click).unwrap();
    model.assert_is(&rig.peek(model.region), "the next frame");

    // In air that had only coarse voxels, and in ground that was buried, with too few chunks a frame for either.
    rig.runner.set("tree_update/chunks_per_frame", 1).unwrap();
    let pit = Edit::erase(Shape::Sphere { centre: ivec3(128, -20, 64), radius: 38.0, material: 0 });
    for edit in [Edit::place(Shape::voxel(ivec3(100, 110, 60), 3)), pit] {
        let before = model.clone();
        model.apply(&edit);
        rig.world.edit(edit).unwrap();
        let frames = (0..200).map(|_| rig.peek(model.region)).take_while(|voxels| *voxels != model.cells);
        let frames = frames.inspect(|voxels| before.assert_is(voxels, "a frame on the way")).count();
        assert!((1..200).contains(&frames), "{frames} frames");
    }
}

#[test]
fn a_pole_shows_from_afar_until_it_is_erased() {
    let mut rig = caster(World::endless(), Some(FLAT), [128, 72], &[]);
    let pole = Shape::Box(region([0, 0, -10 * 4000], [1, 8000, 1]), 3);
    let mut above_horizon = |edit: Edit| {
        rig.world.edit(edit).unwrap();
        rig.settle(DVec3::Y * 8.0, -DVec3::Z);
        rig.sights().iter().filter(|(way, distance)| way.y > 0.0 && *distance > 0.0).count()
    };
    assert!((10..70).contains(&above_horizon(Edit::place(pole.clone()))));
    assert_eq!(above_horizon(Edit::erase(pole)), 0);
}

#[test]
fn no_sky_is_seen_from_inside_shells_one_voxel_thick_while_their_detail_changes() {
    let (centre, rng) = (ivec3(37, 5003, -11), &mut fastrand::Rng::with_seed(51));
    let ball = |radius| Shape::Sphere { centre, radius, material: 3 };
    let cube = |half: i32| Shape::Box(Region::new(centre - half, IVec3::splat(2 * half)), 3);
    for (outer, inner) in [(cube(1501), cube(1500)), (ball(902.0), ball(900.0))] {
        let mut world = World::endless();
        world.edit_all(vec![Edit::place(outer), Edit::erase(inner)]).unwrap();
        let mut rig = caster(world, Some(FLAT), [96, 96], &[("tree_update/chunks_per_frame", 16.0)]);
        rig.runner.camera.fov = 100.0;
        rig.settle(centre.as_dvec3(), DVec3::X);
        for _ in 0..12 {
            let mut way = || (dvec3(rng.f64(), rng.f64(), rng.f64()) - 0.5).normalize();
            let eye = centre.as_dvec3() + way() * 850.0;
            for _ in 0..6 {
                rig.go(eye, way());
                let sights = rig.sights();
                assert!(sights.iter().all(|(_, distance)| (1e-7..4500.0).contains(distance)), "a leak from {eye}");
                rig.world.wait_for_workers(crate::support::PATIENCE);
            }
        }
        rig.until(World::is_in_step);
        assert!(rig.sights().iter().all(|(_, distance)| *distance > 40.0), "it is hollow");
    }
}

#[test]
fn a_scene_is_placed_in_the_terrain_with_its_materials_as_one_edit() {
    let (mut island, corner) = (World::new(Scene::showcase()), ivec3(-141, 3, -150));
    island.edit(Edit::erase(Shape::Sphere { centre: ivec3(150, 30, 150), radius: 9.0, material: 0 })).unwrap();
    let mut rig = tree(World::endless(), Some(FLAT), &[("voxel_pixels", 2.0)]);
    rig.world.place(&island.to_scene().unwrap(), corner).unwrap();
    rig.settle(DVec3::Y * 40.0, DVec3::X);
    let part = region([-30, 3, -30], [60, 70, 60]);
    let (placed, own) = (rig.peek(part), island.read(Region::new(part.min - corner, part.size())).materials);
    let material = |world: &World, id: &u16| (*id != 0).then(|| world.materials()[usize::from(*id)]);
    assert!(placed.iter().map(|id| material(&rig.world, id)).eq(own.iter().map(|id| material(&island, id))));
    assert!(own.iter().filter(|id| **id != 0).count() > 50_000 && rig.world.undo());
    rig.until(World::is_in_step);
    assert!(rig.peek(part).iter().all(|id| *id == 0));

    let folder = island_folder();
    let picture = |options: &str| {
        let view = "--size 64x36 --config mobile --eye 0,30000,400 --look 0,30000,0 --out x.png";
        succeed(folder.path(), &format!("render {view} {options}"));
        std::fs::read(folder.path().join("x.png")).unwrap()
    };
    assert!(picture("--place island.loom@-144,29950,-144") != picture(""));
    let missing = run(folder.path(), "render --place castle.vox@0,0,0 --out x.png");
    assert!(missing.status.code() == Some(1) && String::from_utf8_lossy(&missing.stderr).contains("castle.vox"));
}
