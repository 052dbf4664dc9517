//! The plain wgpu that hand-written peers share.

use frameloom::wgpu;

/// Longer than any one wait of a benchmark.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(600);

pub fn module(device: &wgpu::Device, text: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(text.into()),
    })
}

pub fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    entry: &str,
    layout: Option<&wgpu::PipelineLayout>,
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout,
        module,
        entry_point: Some(entry),
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Binds `slices` in order, from binding 0.
pub fn bind_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    slices: &[wgpu::BufferSlice<'_>],
) -> wgpu::BindGroup {
    let entry = |(binding, slice): (u32, _)| {
        let resource = wgpu::BindingResource::Buffer(bound(slice));
        wgpu::BindGroupEntry { binding, resource }
    };
    let entries: Vec<_> = (0..).zip(slices).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn bound<'a>(slice: &wgpu::BufferSlice<'a>) -> wgpu::BufferBinding<'a> {
    wgpu::BufferBinding { buffer: slice.buffer(), offset: slice.offset(), size: wgpu::BufferSize::new(slice.size()) }
}
