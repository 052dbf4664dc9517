//! The window's surface, and egui's drawing on it. It goes with the device, and is made anew when that is.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use crate::app::report::Failure;
use crate::{Gpu, Runner};

pub(super) struct Screen {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    painter: egui_wgpu::Renderer,
}

/// What egui made of a frame.
pub(super) struct Overlay {
    pub primitives: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

impl Screen {
    pub fn new(window: &Arc<Window>, native_limits: bool) -> Result<(Self, Gpu), Failure> {
        // Without a driver there is no surface either, and it is the driver that the user must hear of.
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone());
        let gpu = pollster::block_on(Gpu::on(&instance, surface.as_ref().ok(), native_limits))?;
        let surface = surface.map_err(super::no_window)?;
        let mut config = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .ok_or_else(|| super::no_window("the adapter cannot draw to it"))?;
        // egui blends in sRGB's own numbers, so it looks right on a format that does not encode.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = surface
            .get_capabilities(&gpu.adapter)
            .formats
            .into_iter()
            .find(|format| plain.contains(format))
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let painter = egui_wgpu::Renderer::new(&gpu.device, config.format, Default::default());
        Ok((Self { surface, config, configured: false, painter }, gpu))
    }

    /// Shows the runner's last frame under the overlay. False if the window cannot be drawn to just now.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        runner: &mut Runner,
        mut overlay: Overlay,
    ) -> Result<bool, Failure> {
        let (device, queue) = (&gpu.device, &gpu.queue);
        for (id, deltas) in overlay.textures.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
        }
        let drawn = self.acquire(device, size).map(|texture| self.paint(gpu, texture, runner, &overlay));
        overlay.textures.free.drain().for_each(|id| self.painter.free_texture(&id));
        Ok(drawn.transpose()?.is_some())
    }

    fn acquire(&mut self, device: &wgpu::Device, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        let size = size.map(|side| side.min(device.limits().max_texture_dimension_2d));
        if size.contains(&0) {
            return None;
        }
        if !std::mem::replace(&mut self.configured, true) || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(device, &self.config);
        }
        let current = self.surface.get_current_texture();
        self.configured = matches!(
            current,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => Some(texture),
            _ => None,
        }
    }

    fn paint(
        &mut self,
        gpu: &Gpu,
        texture: wgpu::SurfaceTexture,
        runner: &mut Runner,
        overlay: &Overlay,
    ) -> Result<(), Failure> {
        let view = texture.texture.create_view(&Default::default());
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("window") });
        runner.present(&mut encoder, &view, self.config.format)?;

        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [self.config.width, self.config.height],
            pixels_per_point: overlay.pixels_per_point,
        };
        let uploads = self.painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &overlay.primitives, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let target = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("egui"),
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), &overlay.primitives, &screen);
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        gpu.queue.present(texture);
        Ok(())
    }
}
