//! Meshing a whole scene on the GPU, beside `binary-greedy-meshing` on one core.
//!
//! `meshes SCENE...`, where a scene is `hills-N` or a file.

use std::collections::BTreeSet;

use binary_greedy_meshing::{Mesher, compute_opaque_mask, compute_transparent_mask, pad_linearize};
use frameloom::glam::IVec3;
use frameloom::voxel::{Region, SURVEY_GRAPH, World};
use frameloom::{Gpu, Options, Runner};
use frameloom_bench::scenes::{load, subject, time_passes};
use frameloom_bench::{interleave, ms};

const ROUNDS: usize = 7;

fn main() {
    let gpu = &pollster::block_on(Gpu::new()).unwrap();
    println!("{}\n", gpu.name());
    println!(
        "| Scene | Its quads at 32 | Ours | Ratio | Its ms at 32 | At 62 | Ours, ms | Our rate over its best | Finding chunks, ms |"
    );
    println!("|{}", " --- |".repeat(9));
    for name in std::env::args().skip(1) {
        let mut subject = subject(&name);
        let (mut small, mut large) = (Peer::<32>::new(&subject.world), Peer::<62>::new(&subject.world));
        let runner = &mut Runner::open(&gpu.device, &gpu.queue, Options::new(SURVEY_GRAPH).watch(false)).unwrap();
        ["measure", "count"].into_iter().for_each(|pass| runner.toggle(pass, false).unwrap());
        load(gpu, runner, &mut subject.world);
        // A pool of another size starts empty.
        let mut afresh = |passes: &[&str]| {
            runner.set("quad_mib", 129.0 - runner.param("quad_mib").unwrap().x()).unwrap();
            time_passes(gpu, runner, passes)
        };
        let chunking = [(); 3].map(|()| afresh(&["chunking"]))[2];
        let [small_ms, large_ms, ours_ms] = interleave(
            ROUNDS,
            [&mut || small.time(), &mut || large.time(), &mut || afresh(&["mesh/ask", "mesh/build"])],
        );
        let quads = runner.take_counters().into_iter().find(|(name, _)| name == "quads_made").unwrap().1;
        println!(
            "| {} | {} | {quads} | {:.2} | {small_ms:.1} | {large_ms:.1} | {ours_ms:.1} | {:.2} | {chunking:.1} |",
            subject.name,
            small.quads,
            quads / small.quads as f64,
            small_ms.min(large_ms) / ours_ms
        );
    }
}

/// Of the opaque voxels, and of the clear ones.
type Masks = [Box<[u64]>; 2];

/// The chunks that have any face, with their masks, which are made beforehand and not timed.
struct Peer<const SIDE: usize> {
    mesher: Mesher<SIDE>,
    chunks: Vec<(Vec<u16>, Masks)>,
    quads: usize,
}

impl<const SIDE: usize> Peer<SIDE> {
    fn new(world: &World) -> Self {
        let is_clear = |id: &u16| world.materials()[usize::from(*id)].opacity < 1.0;
        let clear: BTreeSet<_> = (1..world.materials().len() as u16).filter(is_clear).collect();
        let (side, mut peer) = (SIDE as i32, Self { mesher: Mesher::new(), chunks: Vec::new(), quads: 0 });
        for chunk in Region::new(IVec3::ZERO, (world.bounds().max + side - 1) / side).voxels() {
            let padded = Region::new(chunk * side - 1, IVec3::splat(side + 2));
            let mut voxels = vec![0; padded.volume() as usize];
            for (at, material) in padded.voxels().zip(world.read(padded).materials) {
                let [x, y, z] = (at - padded.min).as_usizevec3().to_array();
                // It adds the padding itself.
                voxels[pad_linearize::<SIDE>(x, y, z) - pad_linearize::<SIDE>(0, 0, 0)] = material;
            }
            let masks =
                [compute_opaque_mask::<SIDE>(&voxels, &clear), compute_transparent_mask::<SIDE>(&voxels, &clear)];
            peer.mesher.clear();
            peer.mesher.fast_mesh(&voxels, &masks[0], &masks[1]);
            let quads: usize = peer.mesher.quads.iter().map(Vec::len).sum();
            peer.quads += quads;
            peer.chunks.extend((quads > 0).then_some((voxels, masks)));
        }
        peer
    }

    fn time(&mut self) -> f64 {
        ms(|| {
            for (voxels, [opaque, clear]) in &self.chunks {
                self.mesher.clear();
                self.mesher.fast_mesh(voxels, opaque, clear);
            }
        })
    }
}
