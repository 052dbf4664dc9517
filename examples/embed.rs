//! A host with a device, a target and an encoder of its own runs embed.ron: `cargo run --example embed`.

use frameloom::{FrameTimes, NativePass, Options, Runner, wgpu};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

fn paint_sky(pass: &mut NativePass<'_>) {
    let view = &pass.view("sky").expect("embed.ron has it in `writes`");
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLUE), store: wgpu::StoreOp::Store };
    let sky = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    pass.encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(sky)], ..Default::default() });
}

pub async fn run() -> Result<(Vec<u32>, Vec<FrameTimes>), Box<dyn std::error::Error>> {
    let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
    let (device, queue) =
        adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }).await?;
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("target"),
        size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });

    let options = Options::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/embed.ron"));
    let mut runner = Runner::open(&device, &queue, options.size(64, 64).native("paint_sky", paint_sky))?;
    runner.set("gain", 0.5)?;
    runner.set_timing(true);
    for frame in 0..4u32 {
        runner.write("samples", &[frame, 10, 100])?;
        let mut encoder = device.create_command_encoder(&Default::default());
        runner.record(&mut encoder);
        runner.present(&mut encoder, &target.create_view(&Default::default()), FORMAT)?;
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?; // A window would wait for its surface instead.
    }
    let totals = runner.take_readbacks("report").iter().flat_map(|total| total.values::<u32>()).collect();
    Ok((totals, runner.take_timings()))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (totals, timings) = pollster::block_on(run())?;
    println!("totals: {totals:?}\nlast frame that was timed: {:#?}", timings.last());
    Ok(())
}
