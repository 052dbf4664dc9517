//! What the host has given for each `Input`. It is kept here, so that it outlasts reloads and devices.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::memory::fresh_id;
use super::store::{Stored, write_texture};
use crate::lang::expr::{Env, Indices};
use crate::schedule::desc::Desc;
use crate::schedule::graph::{Life, Resource};
use crate::schedule::{Graph, Settings};
use crate::source::{Diagnostic, Diagnostics};

#[derive(Default)]
pub(super) struct Inputs {
    /// Each with a number that is new for each write.
    contents: FxHashMap<String, (u64, Vec<u8>)>,
    queues: FxHashMap<String, VecDeque<u8>>,
    pub uploaded: u64,
    /// Something was given when there was no graph to check it against.
    pub unchecked: bool,
}

pub(super) fn stride(resource: &Resource) -> usize {
    resource.buffer().and_then(|buffer| buffer.shape.tail()).map_or(1, |(_, _, stride)| stride as usize)
}

/// Checks what the host wants to give against the graph.
pub(super) fn check(graph: &Graph, env: &Env, path: &str, life: Life, bytes: usize) -> Result<(), Diagnostic> {
    let resource = &graph.resources[graph.find_resource(path)?];
    let eval = |expr: &crate::lang::expr::Expr| expr.eval(env, &Indices::default());
    let fault = match (resource.texture(), resource.buffer()) {
        _ if resource.life != life => Some(
            if life == Life::Queue { "is not a queue" } else { "is not an `Input` that keeps its contents" }.to_owned(),
        ),
        _ if *resource.path != *path => Some("has an index, but the rounds of a `Repeat` share one input".to_owned()),
        (Some(texture), _) => {
            let texels = eval(&texture.size).lanes().iter().product::<f64>() * eval(&texture.layers).x();
            let needed = texels as usize * texture.format.block_copy_size(None).unwrap_or(4) as usize;
            (bytes != needed).then(|| format!("takes {needed} bytes, not {bytes}"))
        }
        (_, Some(buffer)) if buffer.typed_at.is_some() || !resource.sized_by_data => {
            let (header, stride) = (buffer.shape.size(0) as usize, stride(resource));
            let room = buffer
                .count
                .as_ref()
                .filter(|_| !resource.sized_by_data)
                .map_or(u64::MAX, |count| eval(count).x() as u64);
            let room = buffer.shape.size(room).min(graph.abilities.limits.max_storage_buffer_binding_size);
            match life {
                Life::Input if bytes as u64 > room => Some(format!("holds at most {room} bytes, not {bytes}")),
                _ if !bytes.saturating_sub(header).is_multiple_of(stride) => {
                    Some(format!("has elements of {stride} bytes, and {bytes} bytes are not whole elements"))
                }
                _ => None,
            }
        }
        _ => None,
    };
    fault.map_or(Ok(()), |fault| Err(Diagnostic::at(&resource.span, format!("`{path}` {fault}"))))
}

impl Inputs {
    /// Checks what was taken on trust, and forgets what does not fit.
    pub fn check_unchecked(&mut self, graph: &Graph, settings: &Settings) -> Result<(), Diagnostics> {
        let mut errors = Diagnostics::default();
        if std::mem::take(&mut self.unchecked) {
            let env = settings.env(graph);
            let mut fits = |path: &str, life, bytes| errors.note(check(graph, &env, path, life, bytes)).is_some();
            self.contents.retain(|path, (_, bytes)| fits(path, Life::Input, bytes.len()));
            self.queues.retain(|path, waiting| waiting.is_empty() || fits(path, Life::Queue, waiting.len()));
        }
        errors.or(())
    }

    pub fn write(&mut self, path: &str, bytes: &[u8]) {
        self.contents.insert(path.to_owned(), (fresh_id(), bytes.to_vec()));
    }

    pub fn queue(&mut self, path: &str) -> &mut VecDeque<u8> {
        self.queues.entry(path.to_owned()).or_default()
    }

    pub fn queued_bytes(&self, path: &str) -> usize {
        self.queues.get(path).map_or(0, VecDeque::len)
    }

    /// How many elements a queue would deliver in this frame.
    pub fn offer(&self, resource: &Resource, env: &Env) -> f64 {
        let most = resource
            .buffer()
            .and_then(|buffer| buffer.count.as_ref())
            .map_or(0.0, |count| count.eval(env, &Indices::default()).x());
        most.min((self.queued_bytes(&resource.path) / stride(resource)) as f64)
    }

    /// The host's contents for an input, unless `stored` has them. A texture that has changed its size stays at its `init`.
    pub fn news(&self, resource: &Resource, stored: &Stored) -> Option<usize> {
        let (stamp, bytes) = self.contents.get(&*resource.path).filter(|_| resource.life == Life::Input)?;
        let fits = !matches!(stored.homes[0].desc, desc @ Desc::Texture(_) if desc.bytes() != bytes.len() as u64);
        (fits && stored.fed.0 != *stamp).then_some(bytes.len())
    }

    pub fn upload(&mut self, queue: &wgpu::Queue, resource: &Resource, stored: &mut Stored) {
        let (stamp, bytes) = &self.contents[&*resource.path];
        match stored.homes[0].desc {
            Desc::Buffer { size, .. } => write_buffer(queue, stored, &bytes[..bytes.len().min(size as usize)], 0),
            _ => write_texture(queue, &stored.homes[0], 0, bytes),
        }
        (stored.fed, stored.version) = ((*stamp, bytes.len()), fresh_id());
        self.uploaded += bytes.len() as u64;
    }

    /// Puts a queue's next `elements` in its buffer, with zeros where the last delivery was longer.
    pub fn deliver(&mut self, queue: &wgpu::Queue, resource: &Resource, elements: f64, stored: &mut Stored) {
        let length = elements as usize * stride(resource);
        // Unwrapping the ring moves all that waits, so that is done only when a delivery reaches the seam.
        let waiting = match self.queues.get_mut(&*resource.path) {
            Some(waiting) if waiting.as_slices().0.len() < length => &*waiting.make_contiguous(),
            waiting => waiting.map_or(&[][..], |waiting| waiting.as_slices().0),
        };
        write_buffer(queue, stored, &waiting[..length], stored.fed.1);
        stored.fed.1 = length;
        self.uploaded += length as u64;
    }

    pub fn consume(&mut self, resource: &Resource, elements: f64) {
        if let Some(waiting) = self.queues.get_mut(&*resource.path) {
            waiting.drain(..elements as usize * stride(resource));
            waiting.shrink_to(waiting.len() * 4);
        }
    }
}

/// Writes `bytes`, and zeros after them up to `at_least`.
fn write_buffer(queue: &wgpu::Queue, stored: &Stored, bytes: &[u8], at_least: usize) {
    let buffer = stored.homes[0].buffer();
    let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
    let mut tail = rest.to_vec();
    tail.resize(bytes.len().max(at_least).next_multiple_of(4) - words.len(), 0);
    for (offset, part) in [(0, words), (words.len(), &tail)].into_iter().filter(|(_, part)| !part.is_empty()) {
        queue.write_buffer(buffer, offset as u64, part);
    }
}
