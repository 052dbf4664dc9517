//! A world on a runner, and a graph that reads every voxel of a box back from the GPU's tree.

use frameloom::glam::IVec3;
use frameloom::voxel::{Material, Region, Scene, World};
use frameloom::{Files, Gpu, Options, Runner};

use crate::support::{PATIENCE, files, gpu};

pub const READ_BACK: [(&str, &str); 2] = [
    (
        "read.ron",
        r#"Graph(
            extends: "@/graphs/voxel/tree.ron",
            params: {"corner": Vec3(default: 0), "sides": Vec3(default: 1)},
            resources: {"voxels": Buffer(count: "sides.x * sides.y * sides.z")},
            passes: [Compute(name: "read", shader: "read.wgsl", over: "sides")],
        )"#,
    ),
    (
        "read.wgsl",
        r#"#import "@/shaders/voxel/tree/read.wgsl"
        struct Params { corner: vec3i, sides: vec3u }
        var<uniform> params: Params;
        var<storage, read_write> voxels: array<u32>;
        @compute @workgroup_size(8, 4, 2) fn read(@builtin(global_invocation_id) id: vec3u) {
            if all(id < params.sides) {
                voxels[id.x + params.sides.x * (id.y + params.sides.y * id.z)] = sample_voxel(params.corner + vec3i(id)).material;
            }
        }"#,
    ),
];

pub struct Rig {
    pub gpu: Gpu,
    pub runner: Runner,
    pub world: World,
    pub files: Files,
}

/// A world with no voxels, and with `count` plain materials besides air.
pub fn empty_world(count: u32) -> World {
    let materials = (0..=count).map(|id| Material::hex(id.wrapping_mul(0x9e3779) | 0x404040)).collect();
    World::new(Scene::new(materials, std::iter::empty).unwrap())
}

/// A folder with the showcase in it as `island.loom`.
pub fn island_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    World::new(Scene::showcase()).save(folder.path().join("island.loom")).unwrap();
    folder
}

impl Rig {
    /// The tree alone, with the pass that reads it back.
    pub fn tree(world: World, settings: &[(&str, f64)]) -> Self {
        Self::on(gpu(), Options::new("read.ron").keep("voxels").size(1, 1), world, settings)
    }

    pub fn on(gpu: &Gpu, options: Options, world: World, settings: &[(&str, f64)]) -> Self {
        Self::with_files(gpu, files(&READ_BACK), options, world, settings)
    }

    pub fn with_files(gpu: &Gpu, files: Files, options: Options, world: World, settings: &[(&str, f64)]) -> Self {
        let options = settings
            .iter()
            .fold(options.files(&files).fixed_step(1.0 / 60.0), |options, (param, value)| options.set(param, *value));
        Self { gpu: gpu.clone(), runner: Runner::open(&gpu.device, &gpu.queue, options).unwrap(), world, files }
    }

    fn submit(&mut self, wait: bool, record: impl FnOnce(&mut Runner, &mut frameloom::wgpu::CommandEncoder) -> bool) {
        self.world.update(&mut self.runner).unwrap();
        self.runner.wait_for_settings();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        assert!(record(&mut self.runner, &mut encoder), "{}", self.runner.errors());
        let submission = self.gpu.queue.submit([encoder.finish()]);
        if wait {
            self.gpu.wait(Some(submission), PATIENCE).unwrap();
        }
    }

    pub fn frame(&mut self) {
        self.submit(true, Runner::record);
    }

    /// One round of `tree_update`. Without `wait`, the next is sent before this one's answer is known.
    pub fn update(&mut self, wait: bool) {
        self.submit(wait, |runner, encoder| runner.record_only(encoder, "tree_update").unwrap());
    }

    pub fn until(&mut self, done: fn(&World) -> bool) {
        for round in 0..20_000 {
            self.update(true);
            self.world.wait_for_workers(PATIENCE);
            if round > 0 && done(&self.world) {
                return;
            }
        }
        panic!("the tree never caught up with the world");
    }

    /// The materials that the tree has in `region` after one more frame.
    pub fn peek(&mut self, region: Region) -> Vec<u16> {
        let triple = |vector: IVec3| frameloom::Value::new(vector.as_dvec3().to_array());
        self.runner.set("corner", triple(region.min)).unwrap();
        self.runner.set("sides", triple(region.size())).unwrap();
        self.frame();
        self.runner.read("voxels").unwrap().to_f64().into_iter().map(|material| material as u16).collect()
    }

    /// Checks every voxel of `expected`'s box, once the tree has caught up.
    #[track_caller]
    pub fn assert_holds(&mut self, expected: &crate::voxel::model::Model) {
        self.until(World::is_in_step);
        expected.assert_is(&self.peek(expected.region), "the GPU's tree");
    }
}
