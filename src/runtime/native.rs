//! Passes that the host writes in Rust.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::memory::Memory;
use crate::lang::Value;
use crate::lang::expr::{Env, Expr, Indices};
use crate::schedule::desc::Desc;
use crate::schedule::{Touch, blit};

#[cfg(not(target_family = "wasm"))]
pub(super) type Callback = Box<dyn FnMut(&mut NativePass<'_>) + Send>;
#[cfg(target_family = "wasm")]
pub(super) type Callback = Box<dyn FnMut(&mut NativePass<'_>)>;

pub(super) type Natives = FxHashMap<String, Callback>;

pub(super) struct NativeCall {
    pub name: String,
    pub resources: Vec<(String, Arc<Memory>, Touch)>,
    pub values: Vec<(String, Expr)>,
    pub indices: Indices,
}

/// What a `Native` pass has to work with. Its resources go by the text that names them in `reads` and `writes`.
///
/// The memory behind a name can differ from one frame to the next. wgpu's handles can be compared and hashed, so
/// key any bind groups that you keep by them.
pub struct NativePass<'a> {
    /// The runner's device.
    pub device: &'a wgpu::Device,
    /// The runner's queue. What is written through it arrives before the whole frame, not at this pass.
    pub queue: &'a wgpu::Queue,
    /// The frame's encoder.
    pub encoder: &'a mut wgpu::CommandEncoder,
    call: &'a NativeCall,
    env: &'a Env,
}

impl NativeCall {
    pub fn run(
        &self,
        natives: &mut Natives,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        env: &Env,
    ) {
        if let Some(callback) = natives.get_mut(&self.name) {
            callback(&mut NativePass { device, queue, encoder, call: self, env });
        }
    }
}

impl<'a> NativePass<'a> {
    fn find(&self, name: &str) -> Option<(&'a Memory, &'a Touch)> {
        self.call.resources.iter().find(|(known, ..)| known == name).map(|(_, memory, touch)| (&**memory, touch))
    }

    /// A buffer, or the part of one that was named. The slice may be shorter than the `wgpu::Buffer` that it is in.
    pub fn buffer(&self, name: &str) -> Option<wgpu::BufferSlice<'a>> {
        let (memory, touch) = self.find(name).filter(|(memory, _)| matches!(memory.desc, Desc::Buffer { .. }))?;
        Some(memory.buffer().slice(touch.bytes.clone()))
    }

    /// A view of a texture, or of the mip and the layer that were named.
    pub fn view(&self, name: &str) -> Option<wgpu::TextureView> {
        let (memory, touch) = self.find(name)?;
        let Desc::Texture(desc) = memory.desc else { return None };
        let dimension =
            if touch.layers.len() > 1 { wgpu::TextureViewDimension::D2Array } else { blit::plain_view(desc.dimension) };
        Some(memory.view(dimension, touch.mips.clone(), touch.layers.clone()))
    }

    /// A sampler.
    pub fn sampler(&self, name: &str) -> Option<&'a wgpu::Sampler> {
        self.find(name)
            .filter(|(memory, _)| matches!(memory.desc, Desc::Sampler(_)))
            .map(|(memory, _)| memory.sampler())
    }

    /// A value of the pass's `set:`.
    pub fn value(&self, name: &str) -> Option<Value> {
        self.call
            .values
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.eval(self.env, &self.call.indices))
    }
}
