//! Settles what has to wait for every pass: the last step of linking.

use rustc_hash::FxHashMap;
use wgpu::TextureUsages;

use super::Linker;
use super::hazards::{check_overlaps, check_write};
use crate::schedule::graph::{Body, Life, Resource, Role};
use crate::source::Diagnostic;
use rustc_hash::FxHashSet;
use wgpu::TextureDimension;

impl Linker<'_> {
    pub(super) fn finish(&mut self) {
        self.settle_buffers();
        self.settle_rows();
        self.settle_copies();
        for work in self.graph.nodes.iter().filter_map(|node| node.work()) {
            for access in &work.accesses {
                self.errors.note(check_write(access, &self.graph.resources[access.view.resource]));
            }
            // Where both name a part, it takes the numbers to tell.
            let whole = |at: usize| work.accesses[at].view.mip.is_none() && work.accesses[at].view.layer.is_none();
            self.errors.note(check_overlaps(&self.graph, work, |a, b| whole(a) && whole(b)));
        }
        self.check_units();
        self.share_usages();
    }

    /// A texture that some shader has made 1D must be so for all.
    fn settle_rows(&mut self) {
        let is_row =
            |resource: &Resource| resource.texture().is_some_and(|texture| texture.dimension == TextureDimension::D1);
        let all = 0..self.graph.resources.len();
        let rows: FxHashSet<_> = all
            .clone()
            .filter(|index| is_row(&self.graph.resources[*index]))
            .map(|index| self.original(index))
            .collect();
        for index in all {
            if rows.contains(&self.original(index))
                && let Body::Texture(texture) = &mut self.graph.resources[index].body
            {
                texture.dimension = TextureDimension::D1;
                texture.usage -= TextureUsages::RENDER_ATTACHMENT;
            }
        }
        for access in self.graph.nodes.iter().filter_map(|node| node.work()).flat_map(|work| &work.accesses) {
            let as_plane = match access.role {
                Role::Sampled(view) | Role::StorageTexture(view) => view != wgpu::TextureViewDimension::D1,
                role => role.is_attachment(),
            };
            let resource = &self.graph.resources[access.view.resource];
            if as_plane && is_row(resource) {
                let message = format!("`{}` is used as 2D here, and as 1D by a shader", resource.path);
                self.errors.push(Diagnostic::at(&access.span, message).and(&resource.span, "declared here"));
            }
        }
    }

    /// Textures share memory only if their usages are equal too, so those that might get the same.
    fn share_usages(&mut self) {
        let mut usages = FxHashMap::<_, TextureUsages>::default();
        for _ in 0..2 {
            for resource in self.graph.resources.iter_mut().filter(|resource| resource.life == Life::Transient) {
                if let Body::Texture(texture) = &mut resource.body {
                    let shared =
                        usages.entry((texture.format, texture.dimension, texture.samples)).or_insert(texture.usage);
                    *shared |= texture.usage;
                    texture.usage = *shared;
                }
            }
        }
    }
}
