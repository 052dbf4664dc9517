//! Edits survive whatever happens to the graph, and one that does not fit changes nothing.

use std::sync::Arc;

use frameloom::glam::IVec3;
use frameloom::voxel::{Edit, Region, Scene, Shape, Voxels, World};
use frameloom::{Files, Gpu, Options};

use super::model::{Model, region};
use super::rig::{READ_BACK, Rig, empty_world};
use super::tree::{ARENA, churn};
use crate::support::PATIENCE;

fn noise(block: Region, seed: u64) -> Edit {
    let rng = &mut fastrand::Rng::with_seed(seed);
    Edit::place(Shape::Dense(Arc::new(Voxels::from_fn(block, |_| rng.u16(..4)))))
}

#[test]
fn at_the_budget_an_edit_is_refused_whole_and_its_neighbours_are_kept() {
    // Four bricks a frame, so the edit that is too large has been partly built when the pool runs out.
    let settings = [("pool_kib", 16.0), ("budget_mib", 0.0625), ("tree_update/bricks_per_frame", 4.0)];
    let (mut rig, mut model) = (Rig::tree(empty_world(3), &settings), Model::new(ARENA));
    let (before, too_large, after) =
        (noise(region([0; 3], [16; 3]), 1), noise(ARENA, 2), noise(region([-9, 3, 1], [20, 9, 12]), 3));
    model.apply(&before);
    rig.world.edit(before).unwrap();
    rig.assert_holds(&model);

    rig.world.edit(too_large.clone()).unwrap();
    rig.world.edit(after.clone()).unwrap();
    let mut frames = 0;
    let refusals = loop {
        model.assert_is(&rig.peek(ARENA), "while the edit is being tried, the tree");
        frames += 1;
        rig.world.update(&mut rig.runner).unwrap();
        match rig.world.take_refusals() {
            none if none.is_empty() => assert!(frames < 500),
            some => break some,
        }
    };
    assert!(frames > 4 && refusals.len() == 1 && refusals[0].edits == [too_large]);
    assert!(refusals[0].message.contains("budget of 0.0625 MiB"), "{}", refusals[0].message);
    model.apply(&after);
    rig.assert_holds(&model);
    model.assert_is(&rig.world.read(ARENA).materials, "the host's world");
    assert_eq!((rig.world.history(), rig.world.usage().pool_bytes), ((2, 0), 64 << 10));
    assert!(rig.world.take_refusals().is_empty());
}

#[test]
fn a_scene_that_is_past_the_budget_is_an_error() {
    let mut rig = Rig::tree(World::new(Scene::showcase()), &[("budget_mib", 0.03)]);
    let error = (0..300).find_map(|_| {
        let error = rig.world.update(&mut rig.runner).err();
        crate::support::frames(&mut rig.runner, 1);
        error
    });
    assert!(error.unwrap().message().contains("does not fit the voxel tree's budget"));
    (0..3).for_each(|_| rig.update(true));
    assert!(!rig.world.is_in_step());

    rig.runner.unset("budget_mib");
    let part = region([120, 0, 120], [60, 80, 60]);
    rig.assert_holds(&Model { region: part, cells: rig.world.read(part).materials });
}

#[test]
fn an_undo_that_has_no_room_beside_what_it_replaces_still_comes_through() {
    let mut rig = Rig::tree(empty_world(3), &[("pool_kib", 64.0), ("budget_mib", 0.0625)]);
    let (block, mut model) = (region([0; 3], [48, 48, 32]), Model::new(ARENA));
    model.apply(&noise(block, 1));
    for edit in [noise(block, 1), Edit::erase(Shape::Box(block, 0)), noise(block, 2)] {
        rig.world.edit(edit).unwrap();
        rig.until(World::is_tidy);
    }
    assert!(rig.world.take_refusals().is_empty() && rig.world.usage().slack_bytes < 32 << 10);
    rig.world.merge_last(2);
    rig.world.undo();
    rig.assert_holds(&model);
}

#[test]
fn the_pool_grows_past_one_binding_of_128_mib_at_default_limits() {
    let (mut rig, rng) = (Rig::tree(empty_world(65_535), &[]), &mut fastrand::Rng::with_seed(21));
    let voxels = Arc::new(Voxels::from_fn(region([0; 3], [384, 336, 384]), |_| rng.u16(..)));
    rig.world.edit(Edit::place(Shape::Dense(voxels.clone()))).unwrap();
    for part in [region([0; 3], [40; 3]), region([350, 300, 350], [40; 3])] {
        rig.assert_holds(&Model { region: part, cells: part.voxels().map(|at| voxels.get(at)).collect() });
    }
    assert!(rig.world.usage().tree_bytes() > 128 << 20);
}

#[test]
fn edits_survive_reloads_resets_lost_devices_and_toggles_while_they_are_made() {
    let new_gpu = || pollster::block_on(Gpu::new()).unwrap();
    let mut rig =
        Rig::on(&new_gpu(), Options::new("read.ron").keep("voxels").size(1, 1), empty_world(6), &[("pool_kib", 32.0)]);
    let (mut model, rng) = (Model::new(ARENA), &mut fastrand::Rng::with_seed(20));
    let layout = "@/shaders/voxel/tree/layout.wgsl";
    let layout_text = String::from_utf8(Files::default().read(layout).unwrap().to_vec()).unwrap();
    rig.frame();
    for round in 0..14 {
        churn(&mut rig, &mut model, rng, 3);
        match round % 7 {
            0 => rig.files.put("read.wgsl", format!("{}\nconst ROUND = {round};", READ_BACK[1].1)),
            1 => rig.files.put(layout, format!("{layout_text}// {round}")),
            2 => rig.runner.set("pool_kib", 4).unwrap(),
            3 => rig.runner.set("tree_update/edits_per_frame", rng.u32(1..9)).unwrap(),
            4 if round < 7 => {
                rig.gpu.device.destroy();
                rig.gpu = new_gpu();
                rig.runner.recover(&rig.gpu.device, &rig.gpu.queue, "a test");
                rig.runner.wait_for_settings();
            }
            _ => rig.runner.toggle("tree_update", false).unwrap(),
        }
        assert!(round % 7 > 1 || rig.runner.wait_for_load(PATIENCE));
        churn(&mut rig, &mut model, rng, 2);
        rig.runner.toggle("tree_update", true).unwrap();
        if round % 2 == 0 {
            rig.assert_holds(&model);
        }
    }
    rig.assert_holds(&model);
}

#[test]
fn a_new_world_takes_the_place_of_the_old_on_a_running_graph() {
    let mut rig = Rig::tree(empty_world(3), &[]);
    for seed in 0..3 {
        let (edit, mut model) =
            (noise(Region::new(IVec3::splat(seed as i32 * 7), IVec3::splat(12)), seed), Model::new(ARENA));
        model.apply(&edit);
        rig.world = empty_world(3);
        rig.world.edit(edit).unwrap();
        rig.assert_holds(&model);
    }
}
