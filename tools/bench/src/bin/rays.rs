//! Primary rays at 1920x1080: the renderer's first cast, its beams included, beside the plain 64-tree.
//!
//! `rays [--switches] [PARAM=VALUE...] SCENE...`, where a scene is `hills-N` or a file. `--switches` also measures the
//! cast with each of its switches turned.

use std::collections::BTreeMap;

use frameloom::glam::{DVec3, IVec3, dvec3, ivec3};
use frameloom::voxel::{GRAPH, Region};
use frameloom::{Camera, Gpu, Options, Runner};
use frameloom_bench::interleave;
use frameloom_bench::scenes::{Subject, load, only_cast, subject, time_passes};

const SIZE: [u32; 2] = [1920, 1080];
const ROUNDS: usize = 9;
/// The bits of `visibility` that say which face of which voxel.
const HIT_BITS: u32 = (1 << 18) - 1;

fn main() {
    let gpu = &pollster::block_on(Gpu::new()).unwrap();
    let args: Vec<String> = std::env::args().skip(1).collect();
    println!(
        "{}\n\n| Scene | Cast | Plain, Mrays/s | Frameloom, Mrays/s | Ratio | Steps a ray | Hits that differ |\n| --- | --- | --- | --- | --- | --- | --- |",
        gpu.name()
    );
    for name in args.iter().filter(|arg| !arg.starts_with("--") && !arg.contains('=')) {
        let mut subject = subject(name);
        let options =
            |file: &str| Options::new(file).watch(false).size(SIZE[0], SIZE[1]).keep("visibility").keep("distance");
        let (nodes, levels) = plain_tree(&subject);
        let mut plain = Runner::open(
            &gpu.device,
            &gpu.queue,
            options(concat!(env!("CARGO_MANIFEST_DIR"), "/plain/plain.ron")).set("levels", levels),
        )
        .unwrap();
        plain.write("nodes", &nodes).unwrap();
        let settings = args.iter().filter_map(|arg| arg.split_once('='));
        let mut ours = Runner::open(
            &gpu.device,
            &gpu.queue,
            settings.fold(options(GRAPH), |options, (param, value)| options.set(param, value)),
        )
        .unwrap();
        only_cast(&mut ours);
        (plain.camera, ours.camera) = (subject.camera, subject.camera);
        load(gpu, &mut ours, &mut subject.world);

        let mut row = |label: &str, ours: &mut Runner| {
            println!("| {} | {label} | {} |", subject.name, compare(gpu, &mut plain, ours))
        };
        row("default", &mut ours);
        if args.iter().any(|arg| arg == "--switches") {
            for param in ["cast/skip_groups", "cast/direction_masks"] {
                let on = ours.param(param).unwrap().x() == 0.0;
                ours.set(param, on).unwrap();
                row(&format!("`{param}` {}", if on { "on" } else { "off" }), &mut ours);
                ours.set(param, !on).unwrap();
            }
            ours.toggle("cast/beam", false).unwrap();
            row("`cast/beam` off", &mut ours);
        }
    }
}

fn compare(gpu: &Gpu, plain: &mut Runner, ours: &mut Runner) -> String {
    let (mut time_plain, mut time_ours) = (|| time_passes(gpu, plain, &["cast"]), || time_passes(gpu, ours, &["cast"]));
    interleave(1, [&mut time_plain, &mut time_ours]);
    let [plain_rate, our_rate] =
        interleave(ROUNDS, [&mut time_plain, &mut time_ours]).map(|ms| f64::from(SIZE[0] * SIZE[1]) / ms / 1e3);
    let camera = ours.camera;
    let [theirs, ours] = [plain, ours].map(|runner| {
        let [visibility, distance] = ["visibility", "distance"].map(|name| runner.read(name).unwrap().to_f64());
        visibility.into_iter().map(|texel| texel as u32).zip(distance).collect::<Vec<_>>()
    });
    let differing = (0..ours.len()).filter(|pixel| (theirs[*pixel].0 ^ ours[*pixel].0) & HIT_BITS != 0);
    let (grazing, wrong): (Vec<_>, Vec<_>) =
        differing.partition(|pixel| [theirs[*pixel], ours[*pixel]].iter().any(|hit| grazes(&camera, *pixel, *hit)));
    let steps = ours.iter().map(|(texel, _)| f64::from(texel >> 18)).sum::<f64>() / ours.len() as f64;
    format!(
        "{plain_rate:.1} | {our_rate:.1} | {:.2} | {steps:.1} | {} (+{} grazing)",
        our_rate / plain_rate,
        wrong.len(),
        grazing.len()
    )
}

/// Whether a pixel's ray, in f64, passes within 0.001 of an edge of the voxel that a cast gave for it.
fn grazes(camera: &Camera, pixel: usize, (visibility, distance): (u32, f64)) -> bool {
    let [width, height] = SIZE.map(f64::from);
    let (x, y) = ((pixel % SIZE[0] as usize) as f64 + 0.5, (pixel / SIZE[0] as usize) as f64 + 0.5);
    let ahead = height / 2.0 / (camera.fov.to_radians() / 2.0).tan();
    let direction = (camera.axes() * dvec3(x - width / 2.0, height / 2.0 - y, -ahead)).normalize();
    let near = (camera.eye() + direction * distance).floor().as_ivec3();
    let voxel = near + (((IVec3::splat(visibility as i32) >> ivec3(0, 5, 10)) - near + 16) & 31) - 16;
    let corners = Region::new(voxel, IVec3::splat(2)).voxels();
    let mut edges = corners.flat_map(|corner| DVec3::AXES.map(|axis| (corner.as_dvec3(), axis)));
    distance > 0.0
        && edges.any(|(corner, axis)| (corner - camera.eye()).dot(direction.cross(axis).normalize()).abs() < 0.001)
}

/// The nodes of a plain 64-tree, the root first, and its levels. Of hills it holds each column's top four voxels, and
/// more where a neighbour is lower than that.
fn plain_tree(subject: &Subject) -> (Vec<[u32; 3]>, u32) {
    let bounds = subject.world.bounds();
    let levels = (bounds.max.max_element() as u32 - 1).ilog2() / 2 + 1;
    // The cells that lead to a voxel, the highest level first, so that sorting puts siblings together.
    let path = |at: IVec3| {
        (0..levels)
            .rev()
            .map(|level| at >> (2 * level) & 3)
            .fold(0u64, |path, cell| path << 6 | (cell.x | cell.y << 2 | cell.z << 4) as u64)
    };
    let mut masks = BTreeMap::<u64, u64>::new();
    let add = |masks: &mut BTreeMap<u64, u64>, path: u64| *masks.entry(path >> 6).or_default() |= 1 << (path & 63);
    if let Some(heights) = &subject.heights {
        let side = bounds.max.x;
        let height = |x: i32, z: i32| heights[(z.clamp(0, side - 1) * side + x.clamp(0, side - 1)) as usize] as i32;
        for (x, z) in (0..side).flat_map(|z| (0..side).map(move |x| (x, z))) {
            let lowest = [(1, 0), (-1, 0), (0, 1), (0, -1)]
                .map(|(dx, dz)| height(x + dx, z + dz))
                .into_iter()
                .fold(height(x, z) - 4, i32::min);
            (lowest.max(0)..height(x, z)).for_each(|y| add(&mut masks, path(ivec3(x, y, z))));
        }
    } else {
        bounds
            .voxels()
            .zip(subject.world.read(bounds).materials)
            .filter(|(_, material)| *material != 0)
            .for_each(|(at, _)| add(&mut masks, path(at)));
    }
    let mut by_level = vec![masks];
    for _ in 1..levels {
        let mut parents = BTreeMap::new();
        by_level[0].keys().for_each(|path| add(&mut parents, *path));
        by_level.insert(0, parents);
    }
    let mut next_child = 1u32;
    let node = |mask: &u64| {
        next_child = next_child.wrapping_add(mask.count_ones());
        [next_child.wrapping_sub(mask.count_ones()), *mask as u32, (mask >> 32) as u32]
    };
    (by_level.iter().flat_map(BTreeMap::values).map(node).collect(), levels)
}
