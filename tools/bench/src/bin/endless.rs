//! The endless world at 1920x1080: what a view takes and shows, and how it keeps up with a flight and a jump.
//!
//! `endless VIEW...`, where a view is `ground`, `peak` or `air`.

use frameloom::glam::{DVec3, dvec3};
use frameloom::voxel::{GRAPH, World};
use frameloom::{Gpu, Options, Runner};
use frameloom_bench::scenes::{load, only_cast, subject, submit, time_passes, update};
use frameloom_bench::{median, ms};

const SIZE: [u32; 2] = [1920, 1080];
const KM: f64 = 4000.0;
const MIB: f64 = (1 << 20) as f64;

fn main() {
    let gpu = &pollster::block_on(Gpu::new()).unwrap();
    println!("{}\n", gpu.name());
    println!(
        "| View | Load, s | Tree, MiB | World data, MiB | Farthest, km | Cast, ms | Widest voxel | Flying | 10 frames after a jump | Changed by twice the distance |"
    );
    println!("|{}", " --- |".repeat(10));
    for name in std::env::args().skip(1) {
        let options = Options::new(GRAPH).watch(false).size(SIZE[0], SIZE[1]).keep("visibility").keep("distance");
        let (runner, subject) = (&mut Runner::open(&gpu.device, &gpu.queue, options).unwrap(), subject(&name));
        let (world, camera) = (&mut { subject.world }, subject.camera);
        runner.camera = camera;
        let seconds = ms(|| load(gpu, runner, world)) / 1e3;
        // Nothing of the picture has been allocated yet.
        let (tree, all) = (world.usage().tree_bytes() as f64 / MIB, runner.stats().gpu_bytes as f64 / MIB);
        let changed = changed_by_twice_the_distance(gpu, runner, world);

        only_cast(runner);
        let cast = median((0..7).map(|_| time_passes(gpu, runner, &["cast"])).collect());
        let farthest = runner.read("distance").unwrap().to_f64().into_iter().fold(0.0, f64::max) / KM;
        let (still, flying) = (widest_voxel(gpu, runner, world), widest_in_flight(gpu, runner, world));

        runner.camera.set_eye(DVec3::new(3e8, 9000.0, -7e7));
        (0..20).for_each(|_| update(gpu, runner, world));
        runner.camera = camera;
        world.update(runner).unwrap();
        (0..9).for_each(|_| update(gpu, runner, world));
        let jumped = widest_voxel(gpu, runner, world);
        println!(
            "| {name} | {seconds:.1} | {tree:.1} | {all:.0} | {farthest:.0} | {cast:.0} | {still:.2} | {flying:.2} | {jumped:.0} | {changed:.3}% |"
        );
    }
}

fn frame(gpu: &Gpu, runner: &mut Runner) {
    runner.wait_for_settings();
    submit(gpu, |encoder| assert!(runner.record(encoder), "{}", runner.errors()));
}

/// The percentage of the pixels that differ at all once they are saved.
fn changed_by_twice_the_distance(gpu: &Gpu, runner: &mut Runner, world: &mut World) -> f64 {
    let usual = runner.param("view_distance").unwrap().x();
    let [doubled, usual] = [2.0 * usual, usual].map(|distance| {
        runner.set("view_distance", distance).unwrap();
        runner.wait_for_settings();
        load(gpu, runner, world);
        frame(gpu, runner);
        let to_byte = |linear: f64| {
            (255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055).max(12.92 * linear.min(0.003_130_8))).round()
        };
        runner.read("output").unwrap().to_f64().into_iter().map(to_byte).collect::<Vec<_>>()
    });
    100.0 * usual.chunks(4).zip(doubled.chunks(4)).filter(|(a, b)| a != b).count() as f64 / (usual.len() / 4) as f64
}

/// Ten seconds at 100 m/s, 60 m higher, looked at twice a second.
fn widest_in_flight(gpu: &Gpu, runner: &mut Runner, world: &mut World) -> f64 {
    let step = runner.camera.forward().with_y(0.0).normalize() * 400.0 / 60.0;
    runner.camera.set_eye(runner.camera.eye() + DVec3::Y * 240.0);
    load(gpu, runner, world);
    let half_a_second = |_| {
        for _ in 0..30 {
            runner.camera.set_eye(runner.camera.eye() + step);
            update(gpu, runner, world);
        }
        widest_voxel(gpu, runner, world)
    };
    (0..20).map(half_a_second).fold(0.0, f64::max)
}

/// Runs a frame. Of all its pixels' voxels but the finest: the greatest width over distance, in pixels.
fn widest_voxel(gpu: &Gpu, runner: &mut Runner, world: &World) -> f64 {
    frame(gpu, runner);
    let [visibility, distance] = ["visibility", "distance"].map(|name| runner.read(name).unwrap().to_f64());
    let (camera, radius) = (runner.camera, runner.param("earth_radius").unwrap().x() * KM);
    let [width, height] = SIZE.map(f64::from);
    let (axes, ahead) = (camera.axes(), height / 2.0 / (camera.fov.to_radians() / 2.0).tan());
    let looks = |pixel: usize| {
        let (x, y) = ((pixel % SIZE[0] as usize) as f64 + 0.5, (pixel / SIZE[0] as usize) as f64 + 0.5);
        let offset = (axes * dvec3(x - width / 2.0, height / 2.0 - y, -ahead)).normalize() * distance[pixel];
        let (rise, face) =
            (offset.with_y(0.0).length_squared() / (2.0 * radius), (visibility[pixel] as usize >> 15) & 7);
        // The curve is followed to 1/4000, so a point just inside the face is a little deeper far away.
        let inwards = DVec3::AXES[face % 3] * if face < 3 { -1.0 } else { 1.0 } * (0.5 + distance[pixel] / 3000.0);
        let voxel = world.detail_at((camera.eye() + offset + DVec3::Y * rise + inwards).floor().as_ivec3()).unwrap();
        if voxel > 1 { f64::from(voxel) * ahead / distance[pixel] } else { 0.0 }
    };
    (0..distance.len()).filter(|pixel| distance[*pixel] > 0.0).map(looks).fold(0.0, f64::max)
}
