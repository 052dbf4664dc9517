//! The tree holds what the edits say, and the host sends no more than those.

use std::sync::Arc;

use frameloom::glam::IVec3;
use frameloom::voxel::{Edit, Material, Region, Scene, Shape, Voxels, World};

use super::model::{Model, random_edit, region};
use super::rig::{Rig, empty_world};

/// Across the origin, where four cubes of the top grid meet on each axis.
pub const ARENA: Region = Region { min: IVec3::new(-40, -24, -30), max: IVec3::new(44, 40, 36) };

/// Random edits in bursts, of which the tree is sent some before it has answered for others.
pub fn churn(rig: &mut Rig, model: &mut Model, rng: &mut fastrand::Rng, bursts: u32) {
    for _ in 0..bursts {
        for _ in 0..rng.u32(1..12) {
            let edit = random_edit(rng, model.region, rig.world.materials().len() as u16 - 1);
            model.apply(&edit);
            rig.world.edit(edit).unwrap();
        }
        rig.update(rng.bool());
    }
}

#[test]
fn random_edits_leave_every_voxel_as_in_a_dense_array() {
    let (mut rig, mut model, rng) =
        (Rig::tree(empty_world(300), &[]), Model::new(ARENA), &mut fastrand::Rng::with_seed(1));
    for _ in 0..6 {
        churn(&mut rig, &mut model, rng, 8);
        rig.assert_holds(&model);
    }
    assert!(model.cells.iter().filter(|cell| **cell != 0).count() > 20_000);
    model.assert_is(&rig.world.read(ARENA).materials, "the host's world");
}

#[test]
fn a_full_batch_of_edits_on_the_same_voxels_applies_in_order() {
    let spot = region([-3, 1, 2], [9, 7, 8]);
    let (mut rig, mut model, rng) =
        (Rig::tree(empty_world(9), &[]), Model::new(spot), &mut fastrand::Rng::with_seed(2));
    for _ in 0..1500 {
        let edit = random_edit(rng, spot, 9);
        model.apply(&edit);
        rig.world.edit(edit).unwrap();
    }
    rig.assert_holds(&model);
}

#[test]
fn undo_and_redo_walk_the_history_over_a_scene() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let heights: Vec<u32> = (0..44 * 36).map(|column| 10 + column % 44 / 3 + column / 44 % 7).collect();
    let scene =
        Scene::terrain(vec![Material::default(); 6], 44, heights.clone(), vec![(0, 1), (7, 2), (18, 3)]).unwrap();
    let mut rig = Rig::tree(World::new(scene), &[]);
    let ground = |at: IVec3| at.min_element() >= 0 && at.y < heights[(at.z * 44 + at.x) as usize] as i32;
    let cells = ARENA
        .voxels()
        .map(|at| if ground(at) { 1 + u16::from(at.y >= 7) + u16::from(at.y >= 18) } else { 0 })
        .collect();
    let (mut history, mut now) = (vec![Model { region: ARENA, cells }], 0);
    for step in 0..120 {
        match rng.u8(..4) {
            0 => now -= usize::from(rig.world.undo()),
            1 => now += usize::from(rig.world.redo()),
            _ => {
                let (edit, mut next) = (random_edit(rng, ARENA, 5), history[now].clone());
                next.apply(&edit);
                rig.world.edit(edit).unwrap();
                now += 1;
                history.splice(now.., [next]);
            }
        }
        assert_eq!(rig.world.history(), (now, history.len() - 1 - now));
        rig.update(false);
        if step % 20 == 19 {
            rig.assert_holds(&history[now]);
        }
    }
    rig.world.merge_last(now);
    assert!(rig.world.undo() && !rig.world.undo() && !rig.world.is_unsaved());
    rig.assert_holds(&history[0]);
}

#[test]
fn all_65535_materials_come_back() {
    let block = region([3, 5, -7], [48, 48, 32]);
    let voxels = Voxels::from_fn(block, |at| (block.index(at) * 7 % 65_535 + 1) as u16);
    let (mut rig, model) =
        (Rig::tree(empty_world(65_535), &[]), Model { region: block, cells: voxels.materials.clone() });
    assert!(model.cells.contains(&65_535));
    rig.world.edit(Edit::place(Shape::Dense(Arc::new(voxels)))).unwrap();
    rig.assert_holds(&model);
    assert!(rig.world.material(Material::hex(1).glowing(3.0)).unwrap_err().message().contains("65,536"));
}

#[test]
fn an_aligned_solid_of_any_size_is_one_leaf() {
    let mut rig = Rig::tree(empty_world(1), &[]);
    // A cube of the grid needs no node, and a smaller one only those that lead down to it.
    for (width, nodes) in [(1024, 0), (128, 1), (64, 1), (32, 2), (16, 2), (4, 3), (2, 4), (1, 4)] {
        rig.world.edit(Edit::place(Shape::Box(Region::new(IVec3::splat(width), IVec3::splat(width)), 1))).unwrap();
        rig.until(World::is_tidy);
        assert_eq!((rig.world.usage().geometry_nodes, rig.world.usage().material_nodes), (nodes, 0), "{width} wide");
        assert_eq!(
            rig.peek(Region::new(IVec3::new(width - 1, width, 2 * width - 1), IVec3::new(2, 1, 2))),
            [0, 1, 0, 0]
        );
        rig.world.undo();
    }
}

#[test]
fn an_edit_shows_in_the_next_frame_and_a_still_world_uploads_nothing() {
    let mut rig = Rig::tree(World::new(Scene::showcase()), &[]);
    rig.until(World::is_tidy);
    let spot = region([140, 110, 140], [1, 1, 1]);
    assert_eq!(rig.peek(spot), [0]);
    let before = rig.runner.stats();
    (0..40).for_each(|_| rig.frame());
    assert_eq!(rig.runner.stats(), before);

    rig.world.edit(Edit::place(Shape::Sphere { centre: spot.min, radius: 9.0, material: 3 })).unwrap();
    assert_eq!(rig.peek(spot), [3]);
    assert_eq!(rig.runner.stats().input_bytes - before.input_bytes, 64);
}

#[test]
fn edits_wait_while_tree_update_is_off() {
    let (mut rig, mut model, rng) =
        (Rig::tree(empty_world(4), &[]), Model::new(ARENA), &mut fastrand::Rng::with_seed(4));
    churn(&mut rig, &mut model, rng, 3);
    rig.assert_holds(&model);
    let frozen = model.clone();
    rig.runner.toggle("tree_update", false).unwrap();
    churn(&mut rig, &mut model, rng, 40);
    assert!(model != frozen && !rig.world.is_in_step());
    frozen.assert_is(&rig.peek(ARENA), "the frozen tree");
    rig.runner.toggle("tree_update", true).unwrap();
    rig.assert_holds(&model);
}

#[test]
fn the_grid_scrolls_and_then_widens_to_hold_far_edits() {
    let mut rig = Rig::tree(empty_world(2), &[]);
    let mut models = Vec::new();
    // The first two fit a window of 8192 only if it moves, and the third needs a wider one.
    for (x, levels) in [(0, 4.0), (7000, 4.0), (-20_000, 5.0)] {
        let (edit, mut model) = (
            Edit::place(Shape::Sphere { centre: IVec3::new(x, 5, -3), radius: 7.5, material: 2 }),
            Model::new(region([x - 9, -4, -12], [19; 3])),
        );
        model.apply(&edit);
        models.push(model);
        let sent = rig.runner.stats().input_bytes;
        rig.world.edit(edit).unwrap();
        models.iter().for_each(|model| rig.assert_holds(model));
        assert_eq!(rig.runner.param("levels").unwrap().x(), levels);
        assert!(x != 7000 || rig.runner.stats().input_bytes - sent == 2 * 64, "scrolling sends nothing again");
    }
    // Where the grid wraps around there is no copy.
    rig.assert_holds(&Model::new(region([7000 - 32_768 - 9, -4, -12], [19; 3])));
}

#[test]
fn bad_edits_are_refused_with_the_cause() {
    let mut world = empty_world(2);
    let sphere = |radius| Shape::Sphere { centre: IVec3::ZERO, radius, material: 1 };
    world.edit(Edit::place(sphere(1.0))).unwrap();
    let short = Voxels { region: region([0; 3], [2; 3]), materials: vec![1; 7] };
    for (shape, cause) in [
        (Shape::voxel(IVec3::ZERO, 3), "no material 3"),
        (Shape::voxel(IVec3::ZERO, 0), "erase instead"),
        (Shape::voxel(IVec3::splat(200_000), 1), "too large"),
        (Shape::Box(Region { min: IVec3::MIN, max: IVec3::MAX }, 1), "too large"),
        (sphere(f64::NAN), "radius"),
        (sphere(1e9), "radius"),
        (Shape::Dense(Arc::new(short)), "7 materials"),
    ] {
        let message = world.edit(Edit::place(shape)).unwrap_err().message();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(world.history(), (1, 0));

    let mut rig = Rig::tree(world, &[]);
    rig.world.edit(Edit::erase(Shape::Box(Region { min: IVec3::MIN, max: IVec3::MAX }, 0))).unwrap();
    rig.assert_holds(&Model::new(region([-2; 3], [5; 3])));
}
