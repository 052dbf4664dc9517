//! The voxels that a world starts from. They never change; edits lie over them.

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::heights::Heights;
use super::{AIR, MAX_EXTENT, Material, MaterialId, Region, Source, Voxels};

/// The side of the cubes in which dense voxels are kept and sent.
pub(super) const BRICK: i32 = 16;
pub(super) const BRICK_VOXELS: usize = (BRICK * BRICK * BRICK) as usize;

/// 1 GiB of them.
pub(super) const MAX_BRICKS: usize = 131_072;

/// Each waits in memory until it is sent. A heightmap of 8,192 a side may have 32 for each column of bricks.
const MAX_TERRAIN_BLOCKS: usize = 1 << 23;

/// Voxels with their materials. The least corner of their bounding box is at the origin.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(super) materials: Vec<Material>,
    pub(super) size: IVec3,
    pub(super) body: Body,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    /// By least corner, those that are not all air.
    Bricks(FxHashMap<IVec3, Voxels>),
    Heights(Heights),
}

/// A box of the scene, with its material if it has only one.
pub(super) type Block = (Region, Option<MaterialId>);

impl Default for Scene {
    /// No voxels.
    fn default() -> Self {
        Self { materials: vec![Material::default()], size: IVec3::ZERO, body: Body::Bricks(FxHashMap::default()) }
    }
}

impl Scene {
    /// Moves voxels to the origin. Where one comes twice the later wins, and air is left out. The first of `materials`
    /// stands for air. `voxels` is called several times, and must give the same each time.
    pub fn new<I: Iterator<Item = (IVec3, MaterialId)>>(
        materials: Vec<Material>,
        voxels: impl Fn() -> I,
    ) -> Result<Self, String> {
        let solid = || voxels().filter(|(_, material)| *material != AIR);
        let (mut bounds, mut highest) = (Region::default(), AIR);
        solid().for_each(|(voxel, material)| {
            (bounds, highest) = (bounds.join(Region::new(voxel, IVec3::ONE)), highest.max(material))
        });
        let materials = checked_materials(materials, highest)?;
        let size = checked_size(bounds.size())?;
        let corner = |voxel: IVec3| (voxel - bounds.min) & -BRICK;
        // Counted before any is made, so that scattered voxels are refused without taking the memory.
        if Region::new(IVec3::ZERO, (size + BRICK - 1) / BRICK).volume() > MAX_BRICKS as u64 {
            let mut corners = FxHashSet::default();
            if solid().any(|(voxel, _)| corners.insert(corner(voxel)) && corners.len() > MAX_BRICKS) {
                return Err(format!(
                    "its voxels are spread over more than the limit of {MAX_BRICKS} bricks of 16x16x16"
                ));
            }
        }
        let mut bricks = FxHashMap::default();
        solid().for_each(|(voxel, material)| {
            let brick = bricks
                .entry(corner(voxel))
                .or_insert_with_key(|min| Voxels::empty(Region::new(*min, IVec3::splat(BRICK))));
            brick.set(voxel - bounds.min, material);
        });
        Ok(Self { materials, size, body: Body::Bricks(bricks) })
    }

    /// Columns that are solid from y = 0 up to their `heights`, which come in rows of `width` along x. `layers` gives
    /// each material with the y that it starts at, from 0 upwards.
    pub fn terrain(
        materials: Vec<Material>,
        width: usize,
        heights: Vec<u32>,
        layers: Vec<(i32, MaterialId)>,
    ) -> Result<Self, String> {
        Self::of_heights(materials, Heights::new(width, heights, layers, Vec::new())?)
    }

    pub(super) fn of_heights(materials: Vec<Material>, heights: Heights) -> Result<Self, String> {
        let (materials, size) =
            (checked_materials(materials, heights.highest_material())?, checked_size(heights.size())?);
        if heights.has_more_blocks(MAX_TERRAIN_BLOCKS) {
            return Err(format!(
                "it is so steep that it takes more than the limit of {MAX_TERRAIN_BLOCKS} bricks of 16x16x16"
            ));
        }
        Ok(Self { materials, size, body: Body::Heights(heights) })
    }

    /// The box of its voxels.
    pub fn bounds(&self) -> Region {
        Region::new(IVec3::ZERO, self.size)
    }

    /// Blocks that hold all its voxels in `within`. Those without one material are each inside a brick.
    pub(super) fn blocks(&self, within: Region) -> Vec<Block> {
        let within = within.meet(self.bounds());
        let bricks = match &self.body {
            Body::Heights(heights) => return heights.blocks(within).collect(),
            Body::Bricks(bricks) => bricks,
        };
        let mut found = bricks_in(bricks, within);
        // Neighbours together, so that a batch touches few of the tree's upper nodes.
        found.sort_by_key(|brick| [256, 64, 1].map(|width| (brick.region.min / width).to_array()));
        found.into_iter().map(|brick| (brick.region.meet(within), brick.uniform())).collect()
    }

    /// Its voxels in a region.
    pub(super) fn voxels(&self, region: Region) -> Voxels {
        let mut voxels = Voxels::empty(region);
        self.read(&mut voxels, 1);
        voxels
    }

    fn read(&self, voxels: &mut Voxels, width: i32) {
        let within = voxels.region.refined(width).meet(self.bounds());
        match &self.body {
            Body::Heights(heights) if width == 1 => heights.read(voxels),
            Body::Heights(heights) => heights.read_coarse(voxels, width),
            Body::Bricks(bricks) if width == 1 => {
                bricks_in(bricks, within).iter().for_each(|brick| voxels.copy_from(brick))
            }
            Body::Bricks(bricks) => {
                // A coarse voxel looks like the highest of its fine ones.
                let mut found = bricks_in(bricks, within);
                found.sort_by_key(|brick| [brick.region.min.y, brick.region.min.x, brick.region.min.z]);
                for brick in found {
                    for cube in brick.region.meet(within).cubes(width) {
                        brick.top_in(cube).into_iter().for_each(|(_, material)| voxels.set(cube.min / width, material));
                    }
                }
            }
        }
    }
}

impl Source for Scene {
    fn materials(&self) -> Vec<Material> {
        self.materials.clone()
    }

    fn bounds(&self) -> Region {
        self.bounds()
    }

    fn fill(&self, voxels: &mut Voxels, width: i32) -> Result<(), String> {
        self.read(voxels, width);
        Ok(())
    }
}

fn bricks_in(bricks: &FxHashMap<IVec3, Voxels>, within: Region) -> Vec<&Voxels> {
    if within.volume() / (BRICK_VOXELS as u64) < bricks.len() as u64 {
        within.cubes(BRICK).filter_map(|cube| bricks.get(&cube.min)).collect()
    } else {
        bricks.values().filter(|brick| !brick.region.meet(within).is_empty()).collect()
    }
}

impl Voxels {
    pub(super) fn uniform(&self) -> Option<MaterialId> {
        self.materials.first().copied().filter(|first| self.materials.iter().all(|material| material == first))
    }

    /// Takes over the voxels that `other` has too.
    pub(super) fn copy_from(&mut self, other: &Voxels) {
        let both = self.region.meet(other.region);
        let length = both.size().x as usize;
        for start in Region::new(both.min, both.size().with_x(both.size().x.min(1))).voxels() {
            self.materials[self.region.index(start)..][..length]
                .copy_from_slice(&other.materials[other.region.index(start)..][..length]);
        }
    }
}

pub(super) fn checked_materials(materials: Vec<Material>, highest: MaterialId) -> Result<Vec<Material>, String> {
    match materials.len() {
        count if count > 1 << MaterialId::BITS => {
            Err(format!("it has {count} materials, past the limit of 65536 with air"))
        }
        count if highest as usize >= count => {
            Err(format!("a voxel has material {highest}, and there are only {count}"))
        }
        _ => Ok(materials.into_iter().map(Material::sane).collect()),
    }
}

pub(super) fn checked_size(size: IVec3) -> Result<IVec3, String> {
    if size.max_element() <= MAX_EXTENT {
        Ok(size)
    } else {
        Err(format!("it measures {size} voxels, past the limit of {MAX_EXTENT} a side"))
    }
}
