//! Where the voxels of a world come from.

use super::{Material, Region, Voxels};

/// Voxels that are made or read as they are needed. [`World::streamed`](super::World::streamed) asks for those near the
/// camera at their full detail, and for coarser ones further away. It asks on worker threads, so a source may be slow.
///
/// ```
/// use frameloom::glam::IVec3;
/// use frameloom::voxel::{Material, Region, Source, Voxels};
///
/// /// Rolling hills with no end.
/// struct Hills;
///
/// impl Source for Hills {
///     fn materials(&self) -> Vec<Material> {
///         vec![Material::default(), Material::hex(0x6a9e3c)]
///     }
///
///     fn bounds(&self) -> Region {
///         Region::EVERYWHERE
///     }
///
///     fn fill(&self, voxels: &mut Voxels, width: i32) -> Result<(), String> {
///         let is_ground = |voxel: IVec3| {
///             let corner = voxel.as_dvec3() * f64::from(width);
///             corner.y < 40.0 * (corner.x / 100.0).sin() * (corner.z / 140.0).cos()
///         };
///         *voxels = Voxels::from_fn(voxels.region, |voxel| is_ground(voxel).into());
///         Ok(())
///     }
/// }
/// ```
pub trait Source: Send + Sync + 'static {
    /// Its materials, by id. The first stands for air.
    fn materials(&self) -> Vec<Material>;

    /// A box outside which it has only air.
    fn bounds(&self) -> Region;

    /// Fills in a box that starts as air. Each voxel of it is `width` wide, a power of two, so voxel `v` starts at
    /// `v * width`. The same call must give the same voxels each time.
    ///
    /// Finer voxels are asked for only where coarse ones show a surface. So fill a coarse voxel if there is anything in
    /// it that stands alone, however small.
    fn fill(&self, voxels: &mut Voxels, width: i32) -> Result<(), String>;
}

/// What a source gives for a region, if that is what was asked for and is of its `materials`.
pub(super) fn fill(source: &dyn Source, materials: usize, region: Region, width: i32) -> Result<Voxels, String> {
    let mut voxels = Voxels::empty(region);
    let failed = |cause: String| {
        format!("the world's source failed on the voxels of width {width} from {}: {cause}", region.refined(width).min)
    };
    crate::runtime::catch(|| source.fill(&mut voxels, width)).flatten().map_err(failed)?;
    if voxels.region != region || voxels.materials.len() as u64 != region.volume() {
        return Err(failed("it changed their box".to_owned()));
    }
    match voxels.materials.iter().max().filter(|highest| usize::from(**highest) >= materials) {
        Some(highest) => Err(failed(format!("a voxel has material {highest}, and there are only {materials}"))),
        None => Ok(voxels),
    }
}
