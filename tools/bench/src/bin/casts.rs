//! The other first casts beside rays at 1920x1080: their times, and how far their pictures agree.
//!
//! `casts [--level] [--cubes] SCENE...`, where a scene is `hills-N`, `ground`, `peak`, `air` or a file. `--level` takes
//! the camera's tilt away.

use frameloom::voxel::GRAPH;
use frameloom::{Gpu, Options, Runner};
use frameloom_bench::interleave;
use frameloom_bench::scenes::{load, only_cast, subject, time_passes};

const ROUNDS: usize = 5;
/// The bits of `visibility` that say which face of which voxel.
const HIT_BITS: u32 = (1 << 18) - 1;

fn main() {
    let gpu = &pollster::block_on(Gpu::new()).unwrap();
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    println!("{}\n", gpu.name());
    println!("| Scene | Cast | Rays, ms | Its own, ms | Its first frame | Same voxel and face | Distance within 1% |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for name in names {
        let mut subject = subject(&name);
        let options = Options::new(GRAPH).watch(false).size(1920, 1080).keep("visibility").keep("distance");
        let runner = &mut Runner::open(&gpu.device, &gpu.queue, options).unwrap();
        only_cast(runner);
        runner.camera = subject.camera;
        runner.camera.pitch *= f64::from(!has("--level"));
        load(gpu, runner, &mut subject.world);
        let runner = std::cell::RefCell::new(runner);
        // With all that it needs before it: chunks, culling and meshes.
        let time = |cast: &str| {
            let runner = &mut *runner.borrow_mut();
            runner.set("first_cast", cast).unwrap();
            let ms = time_passes(gpu, runner, &["chunking", "portal_cull", "mesh", "cast"]);
            let fell_back = runner.take_counters().contains(&("cast_fell_back_to_rays".into(), 1.0));
            assert!(!fell_back, "rays stood in for {cast}");
            ms
        };
        let picture = |cast: &str| {
            time(cast);
            ["visibility", "distance"].map(|name| runner.borrow().read(name).unwrap().to_f64())
        };
        for cast in ["ybuffer", "raster"].into_iter().chain(has("--cubes").then_some("cubes")) {
            let first = time(cast);
            let [rays_ms, own_ms] = interleave(ROUNDS, [&mut || time("rays"), &mut || time(cast)]);
            let (rays, own) = (picture("rays"), picture(cast));
            let agreeing = |texture: usize, agree: fn(f64, f64) -> bool| {
                let pairs = rays[texture].iter().zip(&own[texture]);
                100.0 * pairs.filter(|(a, b)| agree(**a, **b)).count() as f64 / rays[texture].len() as f64
            };
            let same = agreeing(0, |a, b| (a as u32 ^ b as u32) & HIT_BITS == 0);
            let near = agreeing(1, |a, b| (a - b).abs() <= 0.01 * a);
            println!(
                "| {} | {cast} | {rays_ms:.0} | {own_ms:.0} | {first:.0} | {same:.4}% | {near:.4}% |",
                subject.name
            );
        }
    }
}
