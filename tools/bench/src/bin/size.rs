//! The bytes of the GPU's tree, materials included, beside those of the `tree64` crate with its `caching` feature.
//!
//! `size [--switches] SCENE...`, where a scene is `hills-N` or a file. `--switches` also measures it without symmetry
//! and without sharing.

use frameloom::glam::IVec3;
use frameloom::voxel::{SURVEY_GRAPH, Voxels};
use frameloom::{Gpu, Options, Runner};
use frameloom_bench::ms;
use frameloom_bench::scenes::{load, subject};

/// Every scene here has at most 255 materials, so `tree64` gets one byte a voxel.
struct Model(Voxels);

impl tree64::VoxelModel<u8> for &Model {
    fn dimensions(&self) -> [u32; 3] {
        self.0.region.size().as_uvec3().into()
    }

    fn access(&self, at: [usize; 3]) -> Option<u8> {
        Some(u8::try_from(self.0.get(IVec3::from(at.map(|side| side as i32)))).unwrap())
            .filter(|material| *material != 0)
    }
}

fn main() {
    let gpu = &pollster::block_on(Gpu::new()).unwrap();
    let args: Vec<String> = std::env::args().skip(1).collect();
    let variants = [("default", true, true), ("no symmetry", true, false), ("no sharing", false, false)];
    println!(
        "{}\n\n| Scene | Tree | tree64 | Frameloom | Ratio | Geometry | Materials | Tables | Slack | Load, ms |",
        gpu.name()
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |");
    for name in args.iter().filter(|arg| !arg.starts_with("--")) {
        let world = subject(name).world;
        let peer = tree64::Tree64::new(&Model(world.read(world.bounds())));
        let peer = peer.nodes.len() * 12 + peer.data.len();
        for (label, sharing, symmetry) in
            variants.into_iter().take(if args.iter().any(|arg| arg == "--switches") { 3 } else { 1 })
        {
            let options =
                Options::new(SURVEY_GRAPH).watch(false).size(1, 1).set("sharing", sharing).set("symmetry", symmetry);
            let mut runner = Runner::open(&gpu.device, &gpu.queue, options).unwrap();
            // A first small world has the driver compile the shaders.
            load(gpu, &mut runner, &mut subject("hills-64").world);
            let mut subject = subject(name);
            let took = ms(|| load(gpu, &mut runner, &mut subject.world));
            let usage = subject.world.usage();
            let (ours, geometry) = (usage.tree_bytes(), usage.geometry_bytes + usage.root_bytes);
            let (materials, tables, slack) = (usage.material_bytes, usage.table_bytes, usage.slack_bytes);
            println!(
                "| {} | {label} | {peer} | {ours} | {:.2} | {geometry} | {materials} | {tables} | {slack} | {took:.0} |",
                subject.name,
                ours as f64 / peer as f64
            );
        }
    }
}
