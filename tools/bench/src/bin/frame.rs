//! The CPU time of a frame of 200 small passes, beside the same frame in hand-written wgpu.

use frameloom::{Files, Gpu, Options, Runner, wgpu};
use frameloom_bench::{PATIENCE, cpu_ms, interleave, median};

const PASSES: u32 = 200;
const KERNELS: u32 = 8;
const ELEMENTS: u32 = 64;
const ROUNDS: usize = 101;
/// Frames in a row for each contestant, since the first inherits the command pools of the one before.
const RUN: usize = 15;

/// Each pass reads what the last wrote, with another pipeline, a number of its own, and the frame's number.
fn shader() -> String {
    let kernel = |kernel| {
        format!(
            "@compute @workgroup_size({ELEMENTS}) fn kernel{kernel}(@builtin(local_invocation_index) i: u32) {{
                after[i] = before[i] * {kernel} + before[i] + own + frame + i;
            }}\n"
        )
    };
    let variables = "@group(0) @binding(0) var<storage> before: array<u32>;
        @group(0) @binding(1) var<storage, read_write> after: array<u32>;
        @group(0) @binding(2) var<uniform> own: u32;
        @group(0) @binding(3) var<uniform> frame: u32;\n";
    variables.to_owned() + &(0..KERNELS).map(kernel).collect::<String>()
}

fn graph() -> String {
    let pass = |pass: u32| {
        let (kernel, from, to) = (pass % KERNELS, pass % 2, 1 - pass % 2);
        format!(
            r#"Compute(name: "pass{pass}", shader: "main.wgsl", entry: "kernel{kernel}", groups: 1,
                bind: {{"before": "data{from}", "after": "data{to}"}}, set: {{"own": {pass}}}),"#
        )
    };
    let (buffer, passes) = (format!("Buffer(count: {ELEMENTS}, persistent: true)"), (0..PASSES).map(pass));
    format!(r#"Graph(resources: {{"data0": {buffer}, "data1": {buffer}}}, passes: [{}])"#, passes.collect::<String>())
}

/// All objects are made once, the pipelines share one layout, and a frame uploads four bytes.
struct ByHand {
    dispatches: Vec<(wgpu::ComputePipeline, wgpu::BindGroup)>,
    data: [wgpu::Buffer; 2],
    frame_buffer: wgpu::Buffer,
    frame: u32,
}

impl ByHand {
    fn new(Gpu { device, queue, .. }: &Gpu) -> Self {
        use wgpu::{BufferBindingType::*, BufferUsages as Usage};
        let buffer = |size: u32, usage| {
            let usage = usage | Usage::COPY_DST | Usage::COPY_SRC;
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: size.into(),
                usage,
                mapped_at_creation: false,
            })
        };
        let step = device.limits().min_uniform_buffer_offset_alignment;
        let data = [0, 1].map(|_| buffer(4 * ELEMENTS, Usage::STORAGE));
        let (own, frame_buffer) = (buffer(step * PASSES, Usage::UNIFORM), buffer(4, Usage::UNIFORM));
        let entries: Vec<_> = (0..)
            .zip([Storage { read_only: true }, Storage { read_only: false }, Uniform, Uniform])
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: false,
                    min_binding_size: wgpu::BufferSize::new(4),
                },
                count: None,
            })
            .collect();
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&bindings)], ..Default::default() };
        let (layout, module) = (device.create_pipeline_layout(&layout), frameloom_bench::module(device, &shader()));
        let pipeline = |kernel| frameloom_bench::pipeline(device, &module, &format!("kernel{kernel}"), Some(&layout));
        let pipelines: Vec<_> = (0..KERNELS).map(pipeline).collect();
        let dispatch = |pass: u32| {
            let (from, offset) = (pass as usize % 2, u64::from(pass * step));
            queue.write_buffer(&own, offset, &pass.to_le_bytes());
            let slices =
                [data[from].slice(..), data[1 - from].slice(..), own.slice(offset..offset + 4), frame_buffer.slice(..)];
            (pipelines[(pass % KERNELS) as usize].clone(), frameloom_bench::bind_group(device, &bindings, &slices))
        };
        Self { dispatches: (0..PASSES).map(dispatch).collect(), data, frame_buffer, frame: 0 }
    }

    fn record(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, dispatches_a_pass: u32) {
        queue.write_buffer(&self.frame_buffer, 0, &self.frame.to_le_bytes());
        self.frame += 1;
        for dispatches in self.dispatches.chunks(dispatches_a_pass as usize) {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for (pipeline, bindings) in dispatches {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bindings, &[]);
                pass.dispatch_workgroups(1, 1, 1);
            }
        }
    }

    fn result(&self, gpu: &Gpu) -> Vec<f64> {
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&gpu.device, &gpu.queue, &self.data[0].slice(..), move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec::<u8, u32>(&bytes.unwrap())).unwrap()
        });
        gpu.wait(None, PATIENCE).unwrap();
        receiver.recv().unwrap().into_iter().map(f64::from).collect()
    }
}

/// The time to record and submit a frame. The GPU's own work is waited for outside it.
fn frame_ms(gpu: &Gpu, mut record: impl FnMut(&mut wgpu::CommandEncoder)) -> f64 {
    let frame = |_| {
        let time = cpu_ms(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            gpu.queue.submit([encoder.finish()]);
        });
        gpu.wait(None, PATIENCE).unwrap();
        time
    };
    median((0..RUN).map(frame).collect())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (gpu, files) = (pollster::block_on(Gpu::new())?, Files::embedded());
    files.put("main.ron", graph());
    files.put("main.wgsl", shader());
    let mut runner = Runner::open(&gpu.device, &gpu.queue, Options::new("main.ron").files(&files).size(1, 1))?;
    let (mut apart, mut together) = (ByHand::new(&gpu), ByHand::new(&gpu));
    let [ours, pass_each, one_pass] = interleave(
        ROUNDS,
        [
            &mut || frame_ms(&gpu, |encoder| assert!(runner.record(encoder))),
            &mut || frame_ms(&gpu, |encoder| apart.record(&gpu.queue, encoder, 1)),
            &mut || frame_ms(&gpu, |encoder| together.record(&gpu.queue, encoder, PASSES)),
        ],
    );
    let result = runner.read("data0")?.to_f64();
    assert!(result == apart.result(&gpu) && result == together.result(&gpu), "the three did not do the same work");

    println!("{}; {PASSES} passes; medians of {ROUNDS} runs of {RUN} frames\n", gpu.name());
    println!("| Recorded by | CPU ms a frame | Frameloom's ratio | Target |\n| --- | --- | --- | --- |");
    println!("| Frameloom | {ours:.3} | | |");
    println!("| wgpu by hand, a pass each | {pass_each:.3} | {:.2} | 0.5 |", ours / pass_each);
    println!("| wgpu by hand, all in one pass | {one_pass:.3} | {:.2} | 1.2 |", ours / one_pass);
    Ok(())
}
