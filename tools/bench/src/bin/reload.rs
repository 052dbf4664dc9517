//! The time from a save on disk to its picture, beside the time that wgpu alone takes over the same pipelines.
//!
//! Every edit has a constant that no earlier run had, so no cache of shaders helps either side.
//! `reload WORD` makes only those edits to the voxel graph whose names have that word.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, SystemTime};

use frameloom::{Files, Gpu, Options, Runner};
use frameloom_bench::scenes::{load, subject};
use frameloom_bench::{PATIENCE, median, ms};

const ROUNDS: usize = 11;

/// For each edit to the voxel graph: its name, its file, the function that gets a first statement, and that statement.
const VOXEL_EDITS: [[&str; 4]; 4] = [
    ["a comment in a library", "tree/mask.wgsl", "fn cell_count(", "/* EDIT */"],
    ["a leaf shader", "light/shadows.wgsl", "fn shadows(", "if thread.group.x == EDIT { return; }"],
    ["a library, where few passes reach it", "tree/mask.wgsl", "fn cell_box(", "if low.x == EDIT { return Mask(); }"],
    ["a library, where many do", "tree/mask.wgsl", "fn cell_count(", "if mask.x == EDIT { return 0; }"],
];

const SMALL_GRAPH: &str = r#"Graph(
    resources: {"orbits": Buffer(count: 64, persistent: true)},
    passes: [Compute(name: "orbit", shader: "small.wgsl", groups: 1)],
)"#;
const SMALL_SHADER: &str = "@group(0) @binding(0) var<storage, read_write> orbits: array<vec2f>;
    @compute @workgroup_size(64) fn orbit(@builtin(local_invocation_index) i: u32) {
        var z = orbits[i];
        for (var step = 0; step < 16; step++) { z = sin(z.yx * 1.7 + f32(i)) * EDIT * 1e-7 + cos(z); }
        orbits[i] = z;
    }";

/// `text` with a number for `EDIT` that is new each time.
fn freshened(text: &str) -> String {
    text.replace("EDIT", &(1_000_000 + SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros() % 9_999_991).to_string())
}

/// One save, in milliseconds.
struct Sample {
    /// From before the file is written until the GPU has finished the first frame that shows it.
    total: f64,
    /// wgpu's calls that make the pipelines, on all cores, and what the driver put off until their first use.
    compile: f64,
    /// A frame with nothing new in it.
    frame: f64,
    pipelines: f64,
}

/// The time until a frame is finished, and the part of that which is spent waiting for the GPU.
fn frame_ms(gpu: &Gpu, runner: &mut Runner) -> (f64, f64) {
    let mut waited = 0.0;
    let total = ms(|| {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        assert!(runner.record(&mut encoder));
        let commands = encoder.finish();
        waited = ms(|| gpu.wait(Some(gpu.queue.submit([commands])), PATIENCE).unwrap());
    });
    (total, waited)
}

fn save(gpu: &Gpu, runner: &mut Runner, file: &Path, text: &str) -> Sample {
    // Nobody saves twice in a blink.
    std::thread::sleep(Duration::from_millis(50));
    let ((frame, steady_wait), before, mut first_wait) = (frame_ms(gpu, runner), runner.stats(), 0.0);
    let total = ms(|| {
        std::fs::write(file, text).unwrap();
        assert!(runner.wait_for_load(PATIENCE) && runner.errors().is_empty(), "{}", runner.errors());
        first_wait = frame_ms(gpu, runner).1;
    });
    let after = runner.stats();
    let compile = (after.compile_time - before.compile_time).as_secs_f64() * 1e3 + first_wait - steady_wait;
    Sample { total, compile, frame, pipelines: (after.pipelines_compiled - before.pipelines_compiled) as f64 }
}

/// The small graph's floor with no Frameloom in it: a module, a pipeline, a bind group and a first dispatch.
fn by_hand(gpu: &Gpu, orbits: &frameloom::wgpu::Buffer, text: &str) -> f64 {
    std::thread::sleep(Duration::from_millis(50));
    ms(|| {
        let pipeline =
            frameloom_bench::pipeline(&gpu.device, &frameloom_bench::module(&gpu.device, text), "orbit", None);
        let bindings =
            frameloom_bench::bind_group(&gpu.device, &pipeline.get_bind_group_layout(0), &[orbits.slice(..)]);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        gpu.wait(Some(gpu.queue.submit([encoder.finish()])), PATIENCE).unwrap();
    })
}

fn report(edit: &str, samples: &[Sample]) {
    let of = |value: fn(&Sample) -> f64| median(samples.iter().map(value).collect());
    let (pipelines, total, compile, frame) = (of(|s| s.pipelines), of(|s| s.total), of(|s| s.compile), of(|s| s.frame));
    let (extra, ratio) = (of(|s| s.total - s.compile - s.frame), of(|s| s.total / (s.compile + s.frame + 15.0)));
    println!("| {edit} | {pipelines} | {total:.1} | {compile:.1} | {frame:.1} | {extra:.1} | {ratio:.2} |");
}

fn small(gpu: &Gpu, folder: &Path) -> Result<(), Box<dyn Error>> {
    use frameloom::wgpu::{BufferDescriptor, BufferUsages};
    let (file, edited) = (folder.join("small.wgsl"), || freshened(SMALL_SHADER));
    std::fs::write(folder.join("small.ron"), SMALL_GRAPH)?;
    std::fs::write(&file, edited())?;
    let mut runner = Runner::open(&gpu.device, &gpu.queue, Options::new(folder.join("small.ron")).size(64, 64))?;
    frame_ms(gpu, &mut runner);
    let orbits = BufferDescriptor { label: None, size: 512, usage: BufferUsages::STORAGE, mapped_at_creation: false };
    let orbits = gpu.device.create_buffer(&orbits);
    let round = |_| (save(gpu, &mut runner, &file, &edited()), by_hand(gpu, &orbits, &edited()));
    let (samples, floors): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    report("Small graph", &samples);
    let samples: Vec<_> =
        samples.into_iter().zip(floors).map(|(sample, compile)| Sample { compile, ..sample }).collect();
    report("Small graph, against wgpu by hand", &samples);
    Ok(())
}

/// Edits the copy of the standard library that is in `folder`.
fn voxel(gpu: &Gpu, folder: &Path) -> Result<(), Box<dyn Error>> {
    for path in Files::library() {
        let copy = folder.join(&path["@/".len()..]);
        std::fs::create_dir_all(copy.parent().unwrap_or(folder))?;
        std::fs::write(copy, Files::embedded().read(&path)?)?;
    }
    let mut runner = Runner::open(&gpu.device, &gpu.queue, Options::new(frameloom::voxel::GRAPH).size(160, 90))?;
    let mut hills = subject("hills-64");
    runner.camera = hills.camera;
    load(gpu, &mut runner, &mut hills.world);
    frame_ms(gpu, &mut runner);
    let wanted = std::env::args().nth(1).unwrap_or_default();
    for [name, file, function, statement] in VOXEL_EDITS.into_iter().filter(|[name, ..]| name.contains(&wanted)) {
        let file = folder.join("shaders/voxel").join(file);
        let mut text = std::fs::read_to_string(&file)?;
        let start = text.find(function).ok_or(format!("{} has no `{function}`", file.display()))?;
        text.insert_str(start + text[start..].find('{').unwrap_or_default() + 1, statement);
        let samples: Vec<_> = (0..ROUNDS).map(|_| save(gpu, &mut runner, &file, &freshened(&text))).collect();
        report(&format!("Voxel graph: {name}"), &samples);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("FRAMELOOM_LIBRARY", folder.path()) };
    let gpu = pollster::block_on(Gpu::new())?;
    println!("{}; milliseconds, medians of {ROUNDS} saves\n", gpu.name());
    println!(
        "| Edit | Pipelines | Save to picture | wgpu alone | A frame | Beyond both (target 15) | Ratio to target |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    small(&gpu, folder.path())?;
    voxel(&gpu, folder.path())
}
