//! The first cast against a plain walk in f64: the same voxel and the same face, unless a ray grazes an edge.

use frameloom::glam::{DVec3, IVec3, dvec3};
use frameloom::voxel::{Edit, GRAPH, Scene, Shape, World};
use frameloom::{Camera, Options};

use super::model::{Model, random_edit, region};
use super::rig::{Rig, empty_world, island_folder};
use super::tree::ARENA;
use crate::support::{gpu, succeed};

const SIZE: [u32; 2] = [97, 61];
const GRAZING: f64 = 0.001;

/// The renderer with nothing but its first cast.
pub fn caster(world: World, settings: &[(&str, f64)]) -> Rig {
    let options = Options::new(GRAPH).size(SIZE[0], SIZE[1]).keep("visibility").keep("distance");
    let mut rig = Rig::on(
        gpu(),
        ["shade", "bloom", "tone_map"].iter().fold(options, |options, pass| options.toggle(pass, false)),
        world,
        settings,
    );
    rig.until(World::is_in_step);
    rig
}

/// Worked out from the eye, the target and the field of view alone.
pub fn pixel_directions(eye: DVec3, look: DVec3, fov: f64, [width, height]: [u32; 2]) -> impl Iterator<Item = DVec3> {
    let ahead = (look - eye).normalize();
    let right = ahead.cross(DVec3::Y).try_normalize().unwrap_or(DVec3::X);
    let step = 2.0 * (fov.to_radians() / 2.0).tan() / f64::from(height);
    let across = move |pixel: u32, side: u32| (f64::from(pixel) + 0.5 - f64::from(side) / 2.0) * step;
    (0..width * height).map(move |pixel| {
        (ahead + right * across(pixel % width, width) - right.cross(ahead) * across(pixel / width, height)).normalize()
    })
}

/// Returns the pixels that hit, and the steps of all.
fn assert_matches(rig: &mut Rig, model: &Model, eye: DVec3, look: DVec3, fov: f64) -> (usize, u32) {
    rig.runner.camera = Camera { fov, ..Camera::looking(eye, look) };
    rig.frame();
    let (distances, visibility) =
        (rig.runner.read("distance").unwrap().to_f64(), rig.runner.read("visibility").unwrap().to_f64());
    let (mut hits, mut excused) = (0, 0);
    for (pixel, direction) in pixel_directions(eye, look, fov, SIZE).enumerate() {
        let (walk, bits) = (model.walk(eye, direction), visibility[pixel] as i32);
        let face = (bits >> 15 & 7) as usize;
        let agrees = match walk.hit {
            None => distances[pixel] == 0.0 && face == 7,
            Some((voxel, normal, distance)) => {
                let normals = [IVec3::X, IVec3::Y, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Y, IVec3::NEG_Z, IVec3::ZERO];
                // A direction in f32 is off by about 2e-7, which moves a hit the more the flatter it comes in.
                let slack = 1e-4 + 1e-6 * distance / direction.dot(normal.as_dvec3()).abs().max(1e-9);
                let near = distances[pixel] > 0.0 && (distances[pixel] - distance).abs() <= slack;
                near && normals.get(face) == Some(&normal) && IVec3::new(bits, bits >> 5, bits >> 10) & 31 == voxel & 31
            }
        };
        assert!(
            agrees || walk.clearance < GRAZING,
            "pixel {pixel} from {eye}: {:?}, but distance {} and face {face}",
            walk.hit,
            distances[pixel]
        );
        (hits, excused) = (hits + usize::from(walk.hit.is_some()), excused + usize::from(!agrees));
    }
    assert!(excused <= distances.len() / 50, "{excused} rays from {eye} were excused");
    (hits, visibility.iter().map(|bits| *bits as u32 >> 18).sum())
}

pub fn random_world(seed: u64, shift: IVec3) -> (World, Model) {
    let arena = frameloom::voxel::Region::new(ARENA.min + shift, ARENA.size());
    let (mut world, mut model, rng) = (empty_world(3), Model::new(arena), &mut fastrand::Rng::with_seed(seed));
    for _ in 0..60 {
        let edit = random_edit(rng, arena, 3);
        model.apply(&edit);
        world.edit(edit).unwrap();
    }
    (world, model)
}

fn assert_matches_from_many_poses(rig: &mut Rig, model: &Model, shift: DVec3) -> u32 {
    let rng = &mut fastrand::Rng::with_seed(30);
    let mut point = |reach: f64| (dvec3(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0) * reach;
    let mut poses: Vec<_> = (0..12)
        .map(|pose| (point([35.0, 90.0, 400.0][pose % 3]), point(20.0), [100.0, 60.0, 15.0][pose % 3]))
        .collect();
    // The middle pixel of these has two components that are zero, and the first starts on the corner of a voxel.
    poses.extend(
        [(dvec3(3.0, 2.0, 90.0), -DVec3::Z), (dvec3(0.5, 80.25, 0.5), -DVec3::Y), (dvec3(-77.3, 4.5, 8.5), DVec3::X)]
            .map(|(eye, way)| (eye, eye + way, 47.0)),
    );
    let results: Vec<_> =
        poses.into_iter().map(|(eye, look, fov)| assert_matches(rig, model, eye + shift, look + shift, fov)).collect();
    assert!(results.iter().all(|(hits, _)| *hits > 100), "{results:?}");
    results.iter().map(|(_, steps)| steps).sum()
}

#[test]
fn every_switch_finds_the_same_voxels_as_the_walk_and_saves_steps() {
    let (world, model) = random_world(31, IVec3::ZERO);
    let mut rig = caster(world, &[("cast/skip_groups", 0.0), ("cast/direction_masks", 0.0)]);
    rig.runner.toggle("cast/beam", false).unwrap();
    let mut steps = vec![assert_matches_from_many_poses(&mut rig, &model, DVec3::ZERO)];
    for switch in ["cast/skip_groups", "cast/direction_masks", "cast/beam"] {
        rig.runner.set(switch, true).or_else(|_| rig.runner.toggle(switch, true)).unwrap();
        steps.push(assert_matches_from_many_poses(&mut rig, &model, DVec3::ZERO));
    }
    assert!(steps.is_sorted_by(|more, fewer| more > fewer), "{steps:?}");
    for (tile, coarseness) in [(2, 0), (5, 16), (64, 0)] {
        rig.runner.set("cast/tile", tile).and(rig.runner.set("cast/coarseness", coarseness)).unwrap();
        assert_matches_from_many_poses(&mut rig, &model, DVec3::ZERO);
    }
}

#[test]
fn rays_are_as_exact_far_from_the_origin_and_in_trees_of_any_depth() {
    let shift = IVec3::new(1 << 28, -(1 << 27) + 77, 123_456_789);
    let (world, model) = random_world(32, shift);
    let mut rig = caster(world, &[]);
    for levels in [2, 3, 6] {
        rig.runner.set("levels", levels).unwrap();
        rig.until(World::is_in_step);
        assert_matches_from_many_poses(&mut rig, &model, shift.as_dvec3());
    }
}

#[test]
fn beams_miss_no_lone_voxel_between_their_corners() {
    let (mut world, mut model, rng) =
        (empty_world(1), Model::new(region([-150, -150, -20], [300, 300, 40])), &mut fastrand::Rng::with_seed(33));
    for _ in 0..3000 {
        let edit = Edit::place(Shape::voxel(super::model::random_point(rng, model.region), 1));
        model.apply(&edit);
        world.edit(edit).unwrap();
    }
    let mut rig = caster(world, &[]);
    for eye in [dvec3(3.3, 9.1, 260.7), dvec3(-190.2, 120.4, -150.9), dvec3(0.4, 0.3, 0.2)] {
        assert!(assert_matches(&mut rig, &model, eye, dvec3(10.0, 0.0, 0.0), 60.0).0 > 20);
    }
}

#[test]
fn the_dumped_distance_agrees_with_the_walk_on_the_showcase() {
    let world = World::new(Scene::showcase());
    let model = Model { region: world.bounds(), cells: world.read(world.bounds()).materials };
    let folder = island_folder();
    succeed(
        folder.path(),
        "render island.loom --size 160x90 --eye -20.3,90.6,310.2 --look 150,30,140 --fov 45 --off shade --dump distance=d.npy",
    );
    let bytes = std::fs::read(folder.path().join("d.npy")).unwrap();
    let distances: Vec<f32> = npyz::NpyFile::new(&bytes[..]).unwrap().into_vec().unwrap();
    let eye = dvec3(-20.3, 90.6, 310.2);
    for (direction, distance) in pixel_directions(eye, dvec3(150.0, 30.0, 140.0), 45.0, [160, 90]).zip(&distances) {
        let walk = model.walk(eye, direction);
        assert!((walk.hit.map_or(0.0, |hit| hit.2) - f64::from(*distance)).abs() < 0.002 || walk.clearance < GRAZING);
    }
    assert!((3000..13_000).contains(&distances.iter().filter(|distance| **distance > 0.0).count()));
}

#[test]
fn picks_give_the_voxel_its_face_and_its_material() {
    let (world, model) = random_world(34, IVec3::ZERO);
    let (mut rig, eye) = (caster(world, &[]), dvec3(70.3, 50.1, 60.9));
    // More than the queue delivers in a frame.
    let rays: Vec<_> = pixel_directions(eye, DVec3::ZERO, 50.0, [20, 15])
        .map(|direction| (rig.world.pick(eye, direction * 3.0), model.walk(eye, direction)))
        .collect();
    (0..3).for_each(|_| rig.frame());
    let picks = rig.world.take_picks();
    assert_eq!(picks.len(), rays.len());
    for (pick, (ticket, walk)) in picks.iter().zip(&rays).filter(|(_, (_, walk))| walk.clearance >= GRAZING) {
        let expected = walk.hit.map(|(voxel, normal, _)| (voxel, normal, model.get(voxel)));
        assert_eq!((pick.ticket, pick.hit.map(|hit| (hit.voxel, hit.normal, hit.material))), (*ticket, expected));
    }
    assert!(picks.iter().any(|pick| pick.hit.is_some()) && picks.iter().any(|pick| pick.hit.is_none()));
}
