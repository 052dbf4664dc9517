//! Terrain as a height for each column, which takes far less memory than its voxels would.

use glam::IVec3;

use super::scene::{BRICK, Block};
use super::{AIR, MaterialId, Region, Voxels};

#[derive(Clone, Debug)]
pub(super) struct Heights {
    pub width: usize,
    /// In rows along x.
    pub heights: Vec<u32>,
    /// Each material with the y that it starts at, rising from 0.
    pub layers: Vec<(i32, MaterialId)>,
    /// For each column, or for none: the material of as much of it as can be seen from above or the sides.
    pub skins: Vec<MaterialId>,
}

impl Heights {
    pub fn new(
        width: usize,
        heights: Vec<u32>,
        layers: Vec<(i32, MaterialId)>,
        skins: Vec<MaterialId>,
    ) -> Result<Self, String> {
        let rising = layers.first().is_some_and(|layer| layer.0 == 0) && layers.is_sorted_by(|a, b| a.0 < b.0);
        if heights.is_empty()
            || !heights.len().is_multiple_of(width)
            || !(skins.is_empty() || skins.len() == heights.len())
        {
            Err(format!("{} heights do not fill rows of {width}", heights.len()))
        } else if !rising || layers.iter().any(|layer| layer.1 == AIR) || skins.contains(&AIR) {
            Err("its layers must rise from y = 0, and none can be air".to_owned())
        } else {
            Ok(Self { width, heights, layers, skins })
        }
    }

    pub fn size(&self) -> IVec3 {
        let top = self.heights.iter().max().map_or(0, |top| *top as usize);
        IVec3::from([self.width, top, self.heights.len() / self.width].map(|side| side.try_into().unwrap_or(i32::MAX)))
    }

    pub fn highest_material(&self) -> MaterialId {
        self.layers.iter().map(|layer| layer.1).chain(self.skins.iter().copied()).max().unwrap_or(AIR)
    }

    /// Where a column's skin starts, and where it ends.
    fn column(&self, x: i32, z: i32) -> (i32, i32) {
        let height = |x: i32, z: i32| {
            let (x, z) = (x.clamp(0, self.width as i32 - 1), z.clamp(0, (self.heights.len() / self.width) as i32 - 1));
            self.heights[z as usize * self.width + x as usize] as i32
        };
        let top = self.heights[z as usize * self.width + x as usize] as i32;
        if self.skins.is_empty() {
            return (top, top);
        }
        (
            [(1, 0), (-1, 0), (0, 1), (0, -1)]
                .map(|(dx, dz)| height(x + dx, z + dz))
                .into_iter()
                .fold(top - 1, i32::min)
                .max(0),
            top,
        )
    }

    /// For each column of bricks: a box for each layer up to the lowest surface, and bricks from there up.
    pub fn blocks(&self, within: Region) -> impl Iterator<Item = Block> {
        let ground = Region { min: within.min.with_y(0), max: within.max.with_y(within.size().y.min(1)) };
        let tiles = ground.cubes(16 * BRICK).flat_map(move |patch| patch.meet(ground).cubes(BRICK));
        let blocks = tiles.map(move |tile| tile.meet(ground)).flat_map(move |tile| {
            let columns = tile.voxels().map(|at| self.column(at.x, at.z));
            let (low, top) = columns.fold((i32::MAX, 0), |(low, top), column| (low.min(column.0), top.max(column.1)));
            let slab =
                move |from: i32, to: i32| Region { min: tile.min.with_y(from), max: tile.max.with_y(to) }.meet(within);
            let buried = low & -BRICK;
            let ends = self.layers.iter().skip(1).map(|layer| layer.0).chain([i32::MAX]);
            let layers = self.layers.iter().take_while(move |layer| layer.0 < buried).zip(ends);
            layers
                .map(move |((start, material), end)| (slab(*start, end.min(buried)), Some(*material)))
                .chain((buried..top).step_by(BRICK as usize).map(move |y| (slab(y, top.min(y + BRICK)), None)))
        });
        blocks.filter(|(region, _)| !region.is_empty())
    }

    /// Whether it has more blocks than this.
    pub fn has_more_blocks(&self, most: usize) -> bool {
        let bricks = (self.size() + BRICK - 1) / BRICK;
        Region::new(IVec3::ZERO, bricks.with_y(bricks.y.saturating_add(self.layers.len() as i32))).volume()
            > most as u64
            && self.blocks(Region::new(IVec3::ZERO, self.size())).nth(most).is_some()
    }

    pub fn read(&self, voxels: &mut Voxels) {
        let whole =
            Region::new(IVec3::ZERO, IVec3::new(self.width as i32, i32::MAX, (self.heights.len() / self.width) as i32));
        let Region { min, max } = voxels.region.meet(whole);
        let (layers, row): (Vec<_>, _) =
            ((min.y..max.y).map(|y| self.layer(y)).collect(), voxels.region.size().x as usize);
        for foot in (Region { min, max: max.with_y(max.y.min(min.y + 1)) }).voxels() {
            let (skin, top) = self.column(foot.x, foot.z);
            let column = voxels.materials[voxels.region.index(foot)..].iter_mut().step_by(row);
            for ((y, voxel), layer) in (min.y..top).zip(column).zip(&layers) {
                *voxel = if y < skin { *layer } else { self.skin(foot) };
            }
        }
    }

    /// Each coarse column is as high as the fine one in its middle, rounded up, and has that one's top on top.
    pub fn read_coarse(&self, voxels: &mut Voxels, width: i32) {
        let whole =
            Region::new(IVec3::ZERO, IVec3::new(self.width as i32, 1, (self.heights.len() / self.width) as i32));
        let Region { min, max } = voxels.region;
        for foot in (Region { min: min.with_y(0), max: max.with_y(1) }).meet(whole.coarsened(width)).voxels() {
            let middle = (foot * width + width / 2).min(whole.max - 1);
            let (skin, top) = self.column(middle.x, middle.z);
            for y in (min.y.max(0)..max.y).take_while(|y| y * width < top) {
                let fine = ((y + 1) * width).min(top) - 1;
                let material = if fine < skin { self.layer(fine) } else { self.skin(middle) };
                voxels.set(foot.with_y(y), material);
            }
        }
    }

    fn layer(&self, y: i32) -> MaterialId {
        self.layers[self.layers.partition_point(|layer| layer.0 <= y) - 1].1
    }

    fn skin(&self, column: IVec3) -> MaterialId {
        self.skins[column.z as usize * self.width + column.x as usize]
    }
}
