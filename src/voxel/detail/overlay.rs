//! What the host lays over a chunk: its source's voxels and the edits, at the chunk's own width of voxel.

use std::sync::Arc;

use glam::IVec3;

use super::changes::{Numbered, since_last_cover};
use super::key::{Key, SIDE};
use crate::voxel::wire::action::{PAINT, PLACE};
use crate::voxel::{AIR, Action, Edit, MaterialId, Region, Shape, Source, Voxels, source};

/// Leaves the terrain as it is.
const KEEP: u32 = 3;
const COLUMNS: usize = (SIDE * SIDE) as usize;

#[derive(Clone)]
pub(super) struct Overlay {
    /// As `Chunk` and `Run` in shaders/voxel/update/wire.wgsl have them.
    pub runs: Arc<[u32]>,
    /// The octants that a surface of the source goes through or along.
    pub surface: u8,
}

/// A source, and for each of its materials whether that is clear.
#[derive(Clone)]
pub(super) struct Supply {
    pub source: Arc<dyn Source>,
    pub clear: Arc<[bool]>,
}

/// A coarse voxel is what the fine one in its middle is. But it is filled if an edit has placed anything in it, or
/// thin things would vanish: `witness` is one such fine voxel, which later edits may erase or paint.
#[derive(Clone, Copy)]
struct Cell {
    action: u32,
    material: MaterialId,
    witness: Option<(IVec3, MaterialId)>,
    /// A witness has been erased, and another may be left.
    in_doubt: bool,
}

/// A placed voxel in an aligned cube that no later edit has erased, as in the wall of a box that was hollowed out. The
/// search gives up when it has used its `tries`.
fn survivor(edits: &[&Numbered], cube: Region, tries: &mut u32) -> Option<IVec3> {
    *tries = tries.checked_sub(1)?;
    let counts = |edit: &&Numbered| edit.edit.action != Action::Paint && edit.edit.shape.voxel_in(cube).is_some();
    let edits: Vec<_> =
        edits.iter().copied().filter(counts).skip_while(|edit| edit.edit.action == Action::Erase).collect();
    let Edit { action, shape } = &edits.last()?.edit;
    match action {
        Action::Place => shape.voxel_in(cube).map(|(voxel, _)| voxel),
        _ if cube.volume() == 1 || shape.covers(cube) => None,
        _ => cube.cubes(cube.size().x / 2).find_map(|part| survivor(&edits, part, tries)),
    }
}

impl Cell {
    const UNTOUCHED: Self = Self { action: KEEP, material: AIR, witness: None, in_doubt: false };

    fn apply(&mut self, edit: &Numbered, cube: Region) {
        let (action, shape, at) = (edit.edit.action, &edit.edit.shape, |voxel| edit.at(voxel));
        match (action, at(cube.min + cube.size() / 2)) {
            (_, None) => {}
            (Action::Erase, _) => (self.action, self.material) = (PLACE, AIR),
            (Action::Place, Some(material)) => (self.action, self.material) = (PLACE, material),
            (Action::Paint, Some(material)) if self.action != PLACE => (self.action, self.material) = (PAINT, material),
            (Action::Paint, Some(material)) => self.material = if self.material == AIR { AIR } else { material },
        }
        if let Some((voxel, material)) = self.witness.and_then(|(voxel, _)| Some((voxel, at(voxel)?))) {
            self.witness = (action != Action::Erase).then_some((voxel, material));
            self.in_doubt |= action == Action::Erase;
        }
        if action == Action::Place && cube.size().x > 1 {
            self.witness = self.witness.into_iter().chain(shape.voxel_in(cube)).max_by_key(|(voxel, _)| voxel.y);
        }
    }

    fn find_witness(&mut self, edits: &[&Numbered], cube: Region) {
        const TRIES: u32 = 200;
        let last_material = |voxel| edits.iter().rev().find_map(|edit| edit.at(voxel));
        self.witness = survivor(edits, cube, &mut { TRIES }).and_then(|voxel| Some((voxel, last_material(voxel)?)));
    }

    fn bits(&self) -> u32 {
        let (action, material) = self.witness.map_or((self.action, self.material), |(_, material)| (PLACE, material));
        action << 16 | u32::from(material)
    }
}

/// About how many voxels [`make`] has to look at for some edits.
pub(super) fn cost(key: Key, edits: &[Arc<Numbered>]) -> u64 {
    let each = |edit: &Arc<Numbered>| {
        let is_dense = matches!(edit.edit.shape, Shape::Dense(_));
        8 + edit.bounds.meet(key.region()).coarsened(if is_dense { 1 } else { key.voxel_width() }).volume()
    };
    edits.iter().map(each).fold(SIDE.pow(3) as u64, u64::saturating_add)
}

pub(super) fn make(key: Key, supply: Option<&Supply>, edits: &[Arc<Numbered>]) -> Result<Overlay, String> {
    let (region, width) = (key.region(), key.voxel_width());
    let coarse = region.coarsened(width);
    let place = |voxel: IVec3| (voxel - coarse.min).dot(IVec3::new(SIDE, 1, SIDE * SIDE)) as usize;
    let mut cells = vec![Cell::UNTOUCHED; coarse.volume() as usize];
    let mut surface = 0;
    if let Some(Supply { source, clear }) = supply {
        // One more all round shows the surfaces that lie on the chunk's own faces.
        let voxels = source::fill(&**source, clear.len(), coarse.grown(1), width)?;
        coarse
            .voxels()
            .for_each(|at| cells[place(at)] = Cell { action: PLACE, material: voxels.get(at), ..Cell::UNTOUCHED });
        surface = if key.grain > 0 { octants_with_surface(key, &voxels, clear) } else { 0 };
    }
    let edits: Vec<_> = since_last_cover(edits, region).iter().map(Arc::as_ref).collect();
    for edit in &edits {
        edit.bounds.meet(region).cubes(width).for_each(|cube| cells[place(cube.min >> key.grain)].apply(edit, cube));
    }
    for at in coarse.voxels() {
        let cell = &mut cells[place(at)];
        if cell.in_doubt && cell.witness.is_none() {
            cell.find_witness(&edits, Region::new(at, IVec3::ONE).refined(width));
        }
    }

    let mut runs = vec![0; COLUMNS];
    for (index, column) in cells.chunks(SIDE as usize).enumerate() {
        runs[index] = runs.len() as u32;
        let mut end = 0;
        for run in column.chunk_by(|a, b| a.bits() == b.bits()) {
            end += run.len() as u32;
            runs.push(end << 24 | run[0].bits());
        }
    }
    Ok(Overlay { runs: runs.into(), surface })
}

fn octants_with_surface(key: Key, voxels: &Voxels, clear: &[bool]) -> u8 {
    let kind = |voxel: IVec3| Some(voxels.get(voxel)).filter(|id| *id != AIR).map(|id| clear[usize::from(id)]);
    let has_surface = |octant: &u8| {
        let around = key.child(*octant).region().coarsened(key.voxel_width()).grown(1);
        let first = kind(around.min);
        around.voxels().any(|voxel| kind(voxel) != first)
    };
    (0..8).filter(has_surface).map(|octant| 1 << octant).sum()
}
