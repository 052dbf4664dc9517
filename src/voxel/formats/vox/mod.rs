//! MagicaVoxel's `.vox`. Its Z is up, so its (x, y, z) is our (x, z, -y).

mod chunks;
mod graph;
mod palette;
mod write;

use glam::IVec3;
pub(super) use write::write;

use super::reader::Read;
use crate::voxel::{AIR, Scene};

/// The first frame of all that is not hidden. Where instances overlap the later wins.
pub(super) fn read(bytes: &[u8]) -> Read<Scene> {
    let file = chunks::File::read(bytes)?;
    let instances = graph::instances(&file)?;
    // Smaller ids take fewer bits in the tree, so the commonest colours get those.
    let mut counts = [0usize; 256];
    file.models.iter().flat_map(|model| model.voxels).for_each(|[.., color]| counts[*color as usize] += 1);
    let mut colors: Vec<usize> = (0..256).collect();
    colors[1..].sort_by_key(|color| std::cmp::Reverse(counts[*color]));
    let mut ids = [AIR; 256];
    (0..).zip(&colors).for_each(|(id, color)| ids[*color] = id);
    let voxels = || {
        instances.iter().flat_map(|(model, placement)| {
            model.voxels.iter().map(move |&[x, y, z, color]| {
                let cell = placement.cell(IVec3::new(x.into(), y.into(), z.into()), model.size);
                (IVec3::new(cell.x, cell.z, -cell.y), ids[color as usize])
            })
        })
    };
    let materials = palette::materials(&file);
    Scene::new(colors.iter().map(|color| materials[*color]).collect(), voxels)
}
