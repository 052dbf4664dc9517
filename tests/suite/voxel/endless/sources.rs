//! Sources that a host writes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, RwLock};

use frameloom::Files;
use frameloom::glam::{DVec3, IVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, Material, Region, Scene, Shape, Source, Voxels, World};

use super::{ridge_height, tree};
use crate::support::PATIENCE;
use crate::voxel::model::{Model, region};

type Spoil = fn(&mut Voxels) -> Result<(), String>;

struct Ridges {
    materials: usize,
    /// Whoever holds it for writing stops the source.
    gate: RwLock<()>,
    calls: AtomicUsize,
    host: std::thread::ThreadId,
    /// What it does to its finest voxels.
    spoil: Spoil,
}

fn ridges(materials: usize, spoil: Spoil) -> Arc<Ridges> {
    Arc::new(Ridges { materials, gate: RwLock::new(()), calls: 0.into(), host: std::thread::current().id(), spoil })
}

impl Source for Ridges {
    fn materials(&self) -> Vec<Material> {
        vec![Material::hex(0x808080); self.materials]
    }

    fn bounds(&self) -> Region {
        Region::EVERYWHERE
    }

    fn fill(&self, voxels: &mut Voxels, width: i32) -> Result<(), String> {
        assert_ne!(std::thread::current().id(), self.host);
        let _passing = self.gate.read();
        self.calls.fetch_add(1, Ordering::Relaxed);
        *voxels = Voxels::from_fn(voxels.region, |at| (at.y * width < ridge_height(at * width)).into());
        if width == 1 { (self.spoil)(voxels) } else { Ok(()) }
    }
}

const PART: Region = Region { min: IVec3::splat(-24), max: ivec3(24, 60, 24) };
const EYE: DVec3 = dvec3(0.0, 30.0, 0.0);

#[test]
fn frames_go_on_while_a_source_is_stuck_and_its_edits_are_saved_without_it() {
    let source = ridges(2, |_| Ok(()));
    let mut rig = tree(World::streamed(source.clone()).unwrap(), None, &[("view_distance", 2.0)]);
    rig.go(EYE, DVec3::X);
    let stopped = source.gate.write();
    (0..20).for_each(|_| rig.frame());
    assert!(!rig.world.is_in_step() && rig.world.progress() < 0.1);
    drop(stopped);
    let mut model = Model { region: PART, cells: PART.voxels().map(|at| (at.y < ridge_height(at)).into()).collect() };
    rig.assert_holds(&model);
    assert!(rig.world.progress() == 1.0 && source.calls.load(Ordering::Relaxed) < 600, "{:?}", source.calls);

    let gold = Material::hex(0xf0c040).metal(0.1);
    let paint = |material| Edit::paint(Shape::Sphere { centre: ivec3(0, 44, 0), radius: 9.0, material });
    let id = rig.world.material(gold).unwrap();
    rig.world.edit(paint(id)).unwrap();
    model.apply(&paint(id));
    rig.assert_holds(&model);

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.loom");
    rig.world.save(&file).unwrap();
    let refusal = World::open(&Files::default(), &file, &Default::default()).err().unwrap().message();
    assert!(refusal.contains("a.loom") && refusal.contains("source"), "{refusal}");
    // The source has gained materials since, and the gold must not become one of them.
    rig.world = World::open_streamed(&Files::default(), &file, ridges(5, |_| Ok(()))).unwrap();
    model.apply(&paint(5));
    rig.assert_holds(&model);
    assert!(rig.world.materials()[5] == gold && model.cells.contains(&5));
}

#[test]
fn a_source_that_fails_is_named_once_and_leaves_coarse_ground() {
    let faults: [(Spoil, &str); 4] = [
        (|_| Err("the disk is gone".into()), "the disk is gone"),
        (|_| std::panic::resume_unwind(Box::new("it broke")), "it broke"),
        (|voxels| (voxels.materials.fill(9), Ok(())).1, "material 9"),
        (|voxels| (voxels.materials.clear(), Ok(())).1, "changed their box"),
    ];
    let mut rig = tree(World::endless(), None, &[("view_distance", 1.0), ("endless", 1.0)]);
    for (spoil, expected) in faults {
        rig.world = World::streamed(ridges(2, spoil)).unwrap();
        rig.go(EYE, DVec3::X);
        let mut errors = Vec::new();
        for _ in 0..80 {
            errors.extend(rig.world.update(&mut rig.runner).err().map(|error| error.message()));
            crate::support::frames(&mut rig.runner, 1);
            rig.world.wait_for_workers(PATIENCE);
        }
        assert!(errors.len() == 1 && errors[0].contains(expected) && rig.world.check().is_err(), "{errors:?}");
        assert_eq!(rig.peek(region([0, 30, 0], [1; 3])), [1]);
    }
    assert!(World::streamed(ridges(0, |_| Ok(()))).is_err());
}

#[test]
fn a_scene_can_lose_detail_with_distance_too() {
    let heights = (0..512 * 512).map(|index| (ridge_height(ivec3(index % 512, 0, index / 512)) + 31) as u32).collect();
    let hills = Scene::terrain(vec![Material::default(); 3], 512, heights, vec![(0, 1), (40, 2)]).unwrap();
    for scene in [Scene::showcase(), hills] {
        let mut rig = tree(World::new(scene), None, &[("streamed", 1.0)]);
        let (near, far) = (region([130, 10, 130], [40, 50, 40]), region([60, 0, 60], [1, 200, 1]));
        rig.go(dvec3(150.0, 35.0, 150.0), DVec3::X);
        rig.until(World::is_in_step);
        let (tree, own) = (rig.peek(near), rig.world.read(near).materials);
        assert!(tree.iter().zip(&own).all(|(tree, own)| (*tree == 0) == (*own == 0)) && own.iter().any(|id| *id != 0));
        let top = |column: Vec<u16>| column.iter().rposition(|id| *id != 0).unwrap() as i32;
        let (coarse, fine) = (top(rig.peek(far)), top(rig.world.read(far).materials));
        assert!((coarse - fine).abs() <= 8 && rig.world.detail_at(far.min.with_y(fine)) == Some(4), "{coarse} {fine}");

        rig.runner.set("streamed", false).unwrap();
        rig.until(World::is_in_step);
        assert_eq!(rig.peek(far), rig.world.read(far).materials);
    }
}
