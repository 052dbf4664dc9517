//! Equal nodes are stored once, and garbage is collected: the GPU's counts against ones taken from a dense array.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use frameloom::glam::IVec3;
use frameloom::voxel::{Edit, Region, Shape, Voxels, World};

use super::model::{Model, random_point, region};
use super::rig::{Rig, empty_world};
use super::tree::{ARENA, churn};

/// Each of the 48 turns and mirrors, as where a voxel of a cube of `width` goes.
fn turned(turn: usize, at: IVec3, width: i32) -> IVec3 {
    let axes = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]][turn / 8];
    IVec3::from([0, 1, 2].map(|axis| if turn >> axis & 1 == 1 { width - 1 - at[axes[axis]] } else { at[axes[axis]] }))
}

/// Numbers nodes by their contents. It knows nothing of transforms in references: each node gets a number for each
/// of the 48 ways round, and two are the same if their least numbers are.
struct Census<'a> {
    model: &'a Model,
    turns: usize,
    numbers: HashMap<(i32, Vec<usize>), usize>,
    shapes: HashSet<usize>,
    colourings: HashMap<(i32, Vec<usize>), usize>,
    unshared: (u32, u32),
}

const EMPTY: usize = 0;
const SOLID: usize = 1;
const FIRST_MIXED: usize = 1 << 16;

impl Census<'_> {
    /// The geometry's number for each turn, and the materials' number.
    fn node(&mut self, corner: IVec3, width: i32) -> (Vec<usize>, usize) {
        if width == 1 || Region::new(corner, IVec3::splat(width)).meet(self.model.region).is_empty() {
            let material = if width == 1 { self.model.get(corner) } else { 0 };
            return (vec![usize::from(material != 0); self.turns], material.into());
        }
        let cells = region([0; 3], [4; 3]);
        let children: Vec<_> = cells.voxels().map(|cell| self.node(corner + cell * (width / 4), width / 4)).collect();
        let colours: Vec<_> = children.iter().map(|child| child.1).filter(|colour| *colour != 0).collect();
        let mut materials = colours.first().copied().unwrap_or(0);
        if materials >= FIRST_MIXED || colours.iter().any(|colour| *colour != materials) {
            let next = FIRST_MIXED + self.colourings.len();
            materials = *self.colourings.entry((width, colours)).or_insert(next);
            self.unshared.1 += 1;
        }
        if let Some(plain) = [EMPTY, SOLID].into_iter().find(|plain| children.iter().all(|child| child.0[0] == *plain))
        {
            return (vec![plain; self.turns], materials);
        }
        let mut number = |turn: usize| {
            let next = 2 + self.numbers.len();
            *self
                .numbers
                .entry((
                    width,
                    cells.voxels().map(|cell| children[cells.index(turned(turn, cell, 4))].0[turn]).collect(),
                ))
                .or_insert(next)
        };
        let numbers: Vec<_> = (0..children[0].0.len()).map(&mut number).collect();
        self.shapes.extend(numbers.iter().min());
        self.unshared.0 += 1;
        (numbers, materials)
    }
}

/// The nodes of geometry and of materials that the model needs.
fn distinct_nodes(model: &Model, sharing: bool, symmetry: bool) -> (u32, u32) {
    let turns = if symmetry { 48 } else { 1 };
    let mut census = Census {
        model,
        turns,
        numbers: HashMap::new(),
        shapes: HashSet::new(),
        colourings: HashMap::new(),
        unshared: (0, 0),
    };
    region([-1; 3], [2; 3]).voxels().for_each(|root| drop(census.node(root * 256, 256)));
    if sharing { (census.shapes.len() as u32, census.colourings.len() as u32) } else { census.unshared }
}

fn live_nodes(rig: &mut Rig) -> (u32, u32) {
    rig.until(World::is_tidy);
    (rig.world.usage().geometry_nodes, rig.world.usage().material_nodes)
}

/// Shapes with many symmetries, whose children have many too: the hard case for telling that two nodes are equal.
fn place_symmetric_shapes(rig: &mut Rig, model: &mut Model) {
    let patterns: [fn(IVec3) -> bool; 4] = [
        |at| at.element_sum() & 1 == 0,
        |at| at.x & 3 == 1,
        |at| (at.x ^ at.z) & 2 == 0,
        |at| (at + 1) & 2 == IVec3::splat(2),
    ];
    for (index, pattern) in (0..).zip(patterns) {
        for (copy, turn) in (0..).zip([0, 13, 26, 47]) {
            let block = region([-32 + 16 * index, -16, -16 + 16 * (copy % 3)], [16, 16 + copy / 3 * 16, 16]);
            let voxels = Voxels::from_fn(block, |at| u16::from(pattern(turned(turn, at & 15, 16))));
            for edit in [Edit::erase(Shape::Box(block, 0)), Edit::place(Shape::Dense(Arc::new(voxels)))] {
                model.apply(&edit);
                rig.world.edit(edit).unwrap();
            }
        }
    }
}

fn assert_counts_match(settings: &[(&str, f64)], arena: Region, bursts: u32, seed: u64) -> Rig {
    let (mut rig, mut model, rng) =
        (Rig::tree(empty_world(3), settings), Model::new(arena), &mut fastrand::Rng::with_seed(seed));
    let [sharing, symmetry] = ["sharing", "symmetry"].map(|param| rig.runner.param(param).unwrap().x() == 1.0);
    for round in 0..3 {
        if round == 1 && arena == ARENA {
            place_symmetric_shapes(&mut rig, &mut model);
        }
        churn(&mut rig, &mut model, rng, bursts);
        rig.assert_holds(&model);
        assert_eq!(live_nodes(&mut rig), distinct_nodes(&model, sharing, symmetry), "round {round}");
    }
    rig
}

#[test]
fn live_nodes_are_the_distinct_ones() {
    assert_counts_match(&[], ARENA, 8, 10);
}

#[test]
fn without_symmetry_only_equal_nodes_are_shared() {
    assert_counts_match(&[("symmetry", 0.0)], ARENA, 4, 11);
}

#[test]
fn without_sharing_each_node_is_its_own() {
    assert_counts_match(&[("sharing", 0.0), ("pool_kib", 16.0)], ARENA, 4, 12);
}

#[test]
fn a_constant_hash_changes_nothing() {
    assert_counts_match(&[("tree_update/hash_bits", 0.0)], region([-10, -6, -9], [24, 20, 22]), 3, 13);
}

#[test]
fn tiny_pools_grow_into_the_second_binding_while_edits_and_collection_interleave() {
    let tiny = [("pool_kib", 4.0), ("binding_kib", 16.0), ("tree_update/slice", 64.0), ("tree_update/work", 256.0)];
    let rig = assert_counts_match(&tiny, ARENA, 12, 14);
    assert!(rig.world.usage().tree_bytes() > 16 << 10 && rig.runner.param("overflows").unwrap().x() == 1.0);
}

#[test]
fn turned_copies_in_other_colours_add_only_their_parents() {
    let (mut rig, rng) = (Rig::tree(empty_world(48), &[]), &mut fastrand::Rng::with_seed(15));
    let shape = Voxels::from_fn(region([0; 3], [16; 3]), |_| u16::from(rng.f32() < 0.4));
    let mut model = Model::new(region([0; 3], [64; 3]));
    let mut counts = Vec::new();
    for (turn, cell) in region([0; 3], [4, 4, 3]).voxels().enumerate() {
        let copy = Voxels::from_fn(Region::new(cell * 16, IVec3::splat(16)), |at| {
            shape.get(turned(turn, at & 15, 16)) * (turn as u16 + 1)
        });
        let edit = Edit::place(Shape::Dense(Arc::new(copy)));
        model.apply(&edit);
        rig.world.edit(edit).unwrap();
        if turn == 0 || turn == 47 {
            counts.push(live_nodes(&mut rig));
        }
    }
    // 64 leaves, their parent, and the two nodes above that. Only those two have more than one colour.
    assert_eq!(counts, [(67, 0), (67, 2)]);
    rig.assert_holds(&model);
}

#[test]
fn memory_returns_to_its_start_and_is_used_again() {
    let (mut rig, mut model, rng) = (
        Rig::tree(empty_world(5), &[("pool_kib", 256.0), ("budget_mib", 0.25)]),
        Model::new(ARENA),
        &mut fastrand::Rng::with_seed(16),
    );
    rig.until(World::is_tidy);
    let start = rig.world.usage();
    let mut made = 0;
    // In all it makes several times what the pool holds.
    while made < 3 * (256 << 10) {
        churn(&mut rig, &mut model, rng, 10);
        rig.assert_holds(&model);
        made += rig.world.usage().tree_bytes();
        let clear = Edit::erase(Shape::Box(ARENA, 0));
        model.apply(&clear);
        rig.world.edit(clear).unwrap();
        rig.until(World::is_tidy);
        assert_eq!(frameloom::voxel::Usage { root_bytes: start.root_bytes, ..rig.world.usage() }, start);
    }
    assert!(rig.world.take_refusals().is_empty());
}

#[test]
fn small_symmetric_shapes_that_are_built_side_by_side_each_keep_their_own_turn() {
    let (area, rng) = (region([0; 3], [96; 3]), &mut fastrand::Rng::with_seed(17));
    let mut rig = Rig::tree(empty_world(2), &[]);
    for _ in 0..20 {
        let mut model = Model::new(area);
        let edits = (0..rng.u32(2..150)).map(|_| {
            // Near the corners of nodes, which cut it into parts that are mirrors of each other.
            let centre = random_point(rng, region([1; 3], [5; 3])) * 16
                + random_point(rng, region([-2; 3], [4; 3])) * [1, 1, 4][rng.usize(..3)];
            Edit::place(Shape::Sphere { centre, radius: rng.f64() * 2.5, material: rng.u16(1..3) })
        });
        rig.world.edit_all(edits.inspect(|edit| model.apply(edit)).collect()).unwrap();
        rig.assert_holds(&model);
        rig.world.undo();
    }
}
