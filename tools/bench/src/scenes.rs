//! The scenes of the voxel benchmarks, and running a graph on one.

use std::path::Path;
use std::time::Duration;

use frameloom::glam::{DVec3, dvec3};
use frameloom::voxel::{Material, Scene, World};
use frameloom::{Camera, Files, Gpu, Runner};

/// A world with its name and the camera that it is measured from.
pub struct Subject {
    pub name: String,
    pub world: World,
    pub camera: Camera,
    /// For hills, the height of each column.
    pub heights: Option<Vec<u32>>,
}

/// Places in the endless world, each with the way to look.
const VIEWS: [(&str, DVec3, DVec3); 3] = [
    ("ground", dvec3(148.0, 172.0, 868.0), dvec3(-80.0, 18.0, -180.0)),
    ("peak", dvec3(-13_840.0, 8800.0, -13_184.0), dvec3(0.8, -0.1, 0.5)),
    ("air", dvec3(0.0, 16_000.0, 106_000.0), dvec3(-0.2, -0.16, -1.0)),
];

/// `hills-N`, `ground`, `peak` or `air`, or the path of a scene file.
pub fn subject(name: &str) -> Subject {
    if let Some((_, eye, way)) = VIEWS.into_iter().find(|view| view.0 == name) {
        return Subject {
            name: name.into(),
            world: World::endless(),
            camera: Camera::looking(eye, eye + way),
            heights: None,
        };
    }
    let Some(side) = name.strip_prefix("hills-").and_then(|side| side.parse::<usize>().ok()) else {
        let world = World::open(&Files::default(), name, &Default::default()).unwrap_or_else(|error| panic!("{error}"));
        let (eye, look) = world.framing(60.0, 16.0 / 9.0);
        let name = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into();
        return Subject { name, world, camera: Camera::looking(eye, look), heights: None };
    };
    let n = side as f64;
    let height = |column: usize| {
        let (mut x, mut z, mut amplitude, mut value) =
            (9.0 * (column % side) as f64 / n, 9.0 * (column / side) as f64 / n, 0.03, 0.07);
        for _ in 0..7 {
            value += amplitude * f64::sin(x) * f64::cos(z);
            (x, z, amplitude) = (1.6 * x + 1.2 * z + 1.0, -1.2 * x + 1.6 * z + 2.0, amplitude * 0.48);
        }
        (value * n) as u32
    };
    let heights: Vec<u32> = (0..side * side).map(height).collect();
    let materials = [0xffffff, 0xc2b280, 0x5c8f3e, 0x85765f, 0xf0f2f5].map(Material::hex).to_vec();
    let layers = (0..4).map(|layer| ((31 * layer * side / 1024) as i32, layer as u16 + 1)).collect();
    let world = World::new(Scene::terrain(materials, side, heights.clone(), layers).unwrap());
    let eye = dvec3(0.1, 0.16, 0.1) * n + DVec3::splat(0.3);
    Subject {
        name: name.to_owned(),
        world,
        camera: Camera::looking(eye, eye + dvec3(1.0, -0.45, 1.1)),
        heights: Some(heights),
    }
}

/// Submits what `record` records, and waits for it.
pub fn submit(gpu: &Gpu, record: impl FnOnce(&mut frameloom::wgpu::CommandEncoder)) {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    record(&mut encoder);
    gpu.wait(Some(gpu.queue.submit([encoder.finish()])), Duration::from_secs(600)).unwrap();
}

/// Runs `tree_update` until the tree holds the world and no garbage.
pub fn load(gpu: &Gpu, runner: &mut Runner, world: &mut World) {
    world.update(runner).unwrap();
    while !world.is_tidy() {
        update(gpu, runner, world);
    }
}

/// Runs `tree_update` once, and hands its answers to the world.
pub fn update(gpu: &Gpu, runner: &mut Runner, world: &mut World) {
    runner.wait_for_settings();
    submit(gpu, |encoder| assert!(runner.record_only(encoder, "tree_update").unwrap(), "{}", runner.errors()));
    world.wait_for_workers(crate::PATIENCE);
    world.update(runner).unwrap();
}

/// Switches off all that comes after the first cast.
pub fn only_cast(runner: &mut Runner) {
    let passes = runner.plan().unwrap().passes();
    let later = passes.iter().skip_while(|pass| &*pass.path != "cast").skip(1);
    later
        .filter(|pass| pass.depth == 0 && pass.toggle.is_some())
        .for_each(|pass| runner.toggle(&pass.path, false).unwrap());
}

/// Runs a frame, and gives the GPU milliseconds of the passes whose paths start with one of `prefixes`.
pub fn time_passes(gpu: &Gpu, runner: &mut Runner, prefixes: &[&str]) -> f64 {
    assert!(runner.set_timing(true), "the adapter has no timestamps");
    runner.wait_for_settings();
    submit(gpu, |encoder| assert!(runner.record(encoder), "{}", runner.errors()));
    runner.poll();
    submit(gpu, |_| ());
    let frame = runner.take_timings().pop().unwrap();
    frame
        .passes
        .iter()
        .filter(|pass| prefixes.iter().any(|prefix| pass.path.starts_with(prefix)))
        .map(|pass| pass.ms().unwrap())
        .sum()
}
