//! Walks the scene graph of a `.vox` file, to find where its models stand.

use std::collections::HashSet;

use glam::IVec3;

use super::chunks::{Dictionary, File, Model, NodeKind, text};
use crate::voxel::formats::reader::Read;

const MAX_DEPTH: usize = 256;
/// Groups may share children, so a small file can ask for any number of visits and voxels.
const MAX_VISITS: usize = 1 << 20;
const MAX_VOXELS: usize = 1 << 28;
/// With `MAX_DEPTH`, keeps all sums within 32 bits.
const MAX_SHIFT: i32 = 1 << 20;

/// One of the 48 turns and mirrors, and then a shift.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    rows: [IVec3; 3],
    shift: IVec3,
}

impl Placement {
    const NONE: Self = Self { rows: IVec3::AXES, shift: IVec3::ZERO };

    fn new(frame: &Dictionary<'_>) -> Read<Self> {
        let mut placement = Self::NONE;
        if let Some(code) = text(frame, "_r") {
            // Two bits each for the column of the 1 in the first two rows, and then a sign for each row.
            let valid = |bits: &usize| bits & 3 < 3 && bits >> 2 & 3 < 3 && bits & 3 != bits >> 2 & 3;
            let bits = code
                .parse::<u8>()
                .ok()
                .map(usize::from)
                .filter(valid)
                .ok_or_else(|| format!("`{code}` is not a rotation"))?;
            let columns = [bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3)];
            placement.rows =
                std::array::from_fn(|row| IVec3::AXES[columns[row]] * if bits >> (4 + row) & 1 == 1 { -1 } else { 1 });
        }
        if let Some(shift) = text(frame, "_t") {
            let numbers: Option<Vec<i32>> = shift
                .split_whitespace()
                .map(|number| number.parse().ok().filter(|number| (-MAX_SHIFT..=MAX_SHIFT).contains(number)))
                .collect();
            let numbers = numbers.and_then(|numbers| <[i32; 3]>::try_from(numbers).ok());
            placement.shift =
                numbers.ok_or_else(|| format!("`{shift}` is not a translation within {MAX_SHIFT}"))?.into();
        }
        Ok(placement)
    }

    fn turn(&self, vector: IVec3) -> IVec3 {
        self.rows.map(|row| row.dot(vector)).into()
    }

    fn around(&self, inner: &Self) -> Self {
        let rows = self.rows.map(|row| row.x * inner.rows[0] + row.y * inner.rows[1] + row.z * inner.rows[2]);
        Self { rows, shift: self.turn(inner.shift) + self.shift }
    }

    /// A model turns about the corner at half its size, rounded down. It is the voxel's centre that turns, which is
    /// worked out in halves.
    pub fn cell(&self, voxel: IVec3, size: IVec3) -> IVec3 {
        (self.turn(2 * (voxel - size / 2) + 1) >> 1) + self.shift
    }
}

pub(super) fn instances<'f, 'a>(file: &'f File<'a>) -> Read<Vec<(&'f Model<'a>, Placement)>> {
    // Without a graph, further models are the frames of an animation.
    if file.nodes.is_empty() {
        return Ok(file.models.first().map(|model| (model, Placement::NONE)).into_iter().collect());
    }
    let mut walk = Walk {
        file,
        hidden_layers: file.hidden_layers.iter().copied().collect(),
        path: Vec::new(),
        visits: 0,
        voxels: 0,
        found: Vec::new(),
    };
    walk.visit(0, Placement::NONE)?;
    Ok(walk.found)
}

struct Walk<'f, 'a> {
    file: &'f File<'a>,
    hidden_layers: HashSet<i32>,
    path: Vec<i32>,
    visits: usize,
    voxels: usize,
    found: Vec<(&'f Model<'a>, Placement)>,
}

impl Walk<'_, '_> {
    fn visit(&mut self, id: i32, placement: Placement) -> Read<()> {
        let node = self
            .file
            .nodes
            .get(&id)
            .ok_or_else(|| format!("its scene graph names a node {id} that it does not have"))?;
        self.visits += 1;
        if self.path.contains(&id) {
            return Err(format!("its scene graph has a cycle: node {id} is inside itself"));
        }
        if self.path.len() >= MAX_DEPTH || self.visits > MAX_VISITS {
            return Err(format!("its scene graph is past the limit of {MAX_DEPTH} deep or {MAX_VISITS} instances"));
        }
        self.path.push(id);
        match &node.kind {
            _ if node.hidden => {}
            NodeKind::Transform { layer, .. } if self.hidden_layers.contains(layer) => {}
            NodeKind::Transform { child, frame, .. } => {
                self.visit(*child, placement.around(&Placement::new(frame)?))?
            }
            NodeKind::Group(children) => children.iter().try_for_each(|child| self.visit(*child, placement))?,
            NodeKind::Shape(None) => {}
            NodeKind::Shape(Some(model)) => {
                let model = self
                    .file
                    .models
                    .get(*model as usize)
                    .ok_or_else(|| format!("node {id} names a model {model} that it does not have"))?;
                self.voxels += model.voxels.len();
                if self.voxels > MAX_VOXELS {
                    return Err(format!("its instances have more than the limit of {MAX_VOXELS} voxels"));
                }
                self.found.push((model, placement));
            }
        }
        self.path.pop();
        Ok(())
    }
}
