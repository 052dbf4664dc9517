//! What edits cost on the GPU, with sharing on: a click of the brush, and unaligned spheres that change 4.7 M voxels.
//!
//! `edits hills-N...`

use frameloom::glam::ivec3;
use frameloom::voxel::{Edit, Shape, World};
use frameloom::{Gpu, Options, Runner};
use frameloom_bench::median;
use frameloom_bench::scenes::{load, subject, time_passes};

const ROUNDS: i32 = 9;
const CHANGED: usize = 4_700_000;

fn main() {
    let gpu = &pollster::block_on(Gpu::new()).unwrap();
    println!(
        "{}\n\n| Scene | Click, ms | Spheres | Voxels changed | Spheres, ms | Collecting, worst frame, ms |",
        gpu.name()
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for name in std::env::args().skip(1) {
        let subject = subject(&name);
        let (mut world, heights) = (subject.world, subject.heights.expect("hills"));
        let side = world.bounds().max.x;
        let runner =
            &mut Runner::open(&gpu.device, &gpu.queue, Options::new("@/graphs/voxel/tree.ron").watch(false).size(1, 1))
                .unwrap();
        load(gpu, runner, &mut world);
        // On the surface, at places and of sizes that have nothing to do with the nodes' own.
        let sphere = |number: i32, radius: f64| {
            let (x, z) = (70 + number * 331 % (side - 140), 70 + number * 577 % (side - 140));
            let shape = Shape::Sphere {
                centre: ivec3(x, heights[(z * side + x) as usize] as i32, z),
                radius: radius + f64::from(number % 7) * 0.37,
                material: 4,
            };
            if number % 2 == 0 { Edit::place(shape) } else { Edit::erase(shape) }
        };
        let (mut clicks, mut bursts, mut collecting, mut last) = (Vec::new(), Vec::new(), Vec::new(), (0, 0));
        for round in 0..ROUNDS {
            clicks.push(time_edits(gpu, runner, &mut world, vec![sphere(round, 4.0)]).0);
            let (mut burst, mut changed) = (Vec::new(), 0);
            while changed < CHANGED {
                let edit = sphere(100 * round + burst.len() as i32, 50.0);
                let mut voxels = world.read(edit.shape.bounds());
                burst.iter().for_each(|earlier| voxels.apply(earlier));
                let before = voxels.clone();
                voxels.apply(&edit);
                changed += voxels.materials.iter().zip(&before.materials).filter(|(a, b)| a != b).count();
                burst.push(edit);
            }
            last = (burst.len(), changed);
            let (apply, collect) = time_edits(gpu, runner, &mut world, burst);
            bursts.push(apply);
            collecting.push(collect);
        }
        println!(
            "| {name} | {:.2} | {} | {} | {:.2} | {:.2} |",
            median(clicks),
            last.0,
            last.1,
            median(bursts),
            median(collecting)
        );
    }
}

/// The GPU time of applying the edits, in however many frames, and that of the longest frame of collecting after them.
/// The edits are undone afterwards.
fn time_edits(gpu: &Gpu, runner: &mut Runner, world: &mut World, edits: Vec<Edit>) -> (f64, f64) {
    world.edit_all(edits).unwrap();
    let (mut applying, mut collecting) = (0.0, 0.0f64);
    world.update(runner).unwrap();
    while !world.is_tidy() {
        let (sent, ms) = (world.is_in_step(), time_passes(gpu, runner, &["tree_update"]));
        if sent {
            collecting = collecting.max(ms)
        } else {
            applying += ms
        }
        world.update(runner).unwrap();
    }
    runner.set_timing(false);
    world.undo();
    load(gpu, runner, world);
    (applying, collecting)
}
