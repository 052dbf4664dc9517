//! The y-buffer beside rays at 1920x1080: their times, and how far their pictures agree.
//!
//! `ybuffer SCENE...`, where a scene is `hills-N`, `ground`, `peak`, `air` or a file.

use frameloom::voxel::GRAPH;
use frameloom::{Gpu, Options, Runner};
use frameloom_bench::interleave;
use frameloom_bench::scenes::{load, only_cast, subject, time_passes};

const ROUNDS: usize = 7;
/// The bits of `visibility` that say which face of which voxel.
const HIT_BITS: u32 = (1 << 18) - 1;

fn main() {
    let gpu = &pollster::block_on(Gpu::new()).unwrap();
    println!("{}\n", gpu.name());
    println!(
        "| Scene | Camera | Rays, ms | Y-buffer, ms | Its first frame | Same voxel and face | Distance within 1% |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for name in std::env::args().skip(1) {
        let [mut rays, mut ybuffer] = ["rays", "ybuffer"].map(|cast| {
            let options = Options::new(GRAPH).watch(false).size(1920, 1080).keep("visibility").keep("distance");
            let mut runner = Runner::open(&gpu.device, &gpu.queue, options.set("first_cast", cast)).unwrap();
            let mut subject = subject(&name);
            only_cast(&mut runner);
            runner.camera = subject.camera;
            load(gpu, &mut runner, &mut subject.world);
            runner
        });
        let first = time_passes(gpu, &mut ybuffer, "cast");
        for (label, pitch) in [("as given", rays.camera.pitch), ("level", 0.0)] {
            (rays.camera.pitch, ybuffer.camera.pitch) = (pitch, pitch);
            let [rays_ms, ybuffer_ms] = interleave(
                ROUNDS,
                [&mut || time_passes(gpu, &mut rays, "cast"), &mut || time_passes(gpu, &mut ybuffer, "cast")],
            );
            let agreeing = |name: &str, agree: fn(f64, f64) -> bool| {
                let [a, b] = [&rays, &ybuffer].map(|runner| runner.read(name).unwrap().to_f64());
                100.0 * a.iter().zip(&b).filter(|(a, b)| agree(**a, **b)).count() as f64 / a.len() as f64
            };
            let same = agreeing("visibility", |a, b| (a as u32 ^ b as u32) & HIT_BITS == 0);
            let near = agreeing("distance", |a, b| (a - b).abs() <= 0.01 * a);
            println!("| {name} | {label} | {rays_ms:.0} | {ybuffer_ms:.0} | {first:.0} | {same:.3}% | {near:.3}% |");
        }
    }
}
