//! The stack against compositing along each ray in f64.

use frameloom::Options;
use frameloom::glam::{DVec3, IVec3, dvec3};
use frameloom::voxel::{Edit, GRAPH, Material, Scene, Shape, World};

use super::{agreement, random_way};
use crate::support::gpu;
use crate::voxel::model::{Model, random_edit, region};
use crate::voxel::rays::pixel_directions;
use crate::voxel::rig::Rig;

const SIZE: [u32; 2] = [64, 48];

/// They mirror nothing, and there is no light but their own. The first is opaque.
fn materials() -> Vec<Material> {
    let matter = |color, opacity, emission| Material { color, opacity, emission, ior: 1.0, ..Material::default() };
    vec![
        Material::default(),
        matter([0.9, 0.6, 0.3], 1.0, 2.0),
        matter([0.99, 0.96, 0.98], 0.004, 0.02),
        matter([0.5, 0.7, 0.95], 0.2, 0.3),
    ]
}

/// Voxel by voxel. Gives the light, and how many times the ray came into a clear material.
fn composited(model: &Model, eye: DVec3, way: DVec3) -> (DVec3, u32) {
    let (materials, mut cell, mut part, mut light) = (materials(), eye.floor().as_ivec3(), DVec3::ONE, DVec3::ZERO);
    let (mut medium, mut entered, mut layers) = (model.get(cell), 0.0, 0);
    let color = |id: u16| DVec3::from(materials[usize::from(id)].color.map(f64::from));
    for _ in 0..1200 {
        let planes = cell.as_dvec3() + DVec3::select(way.cmpgt(DVec3::ZERO), DVec3::ONE, DVec3::ZERO);
        let distances = (planes - eye) / way;
        let axis = distances.min_position();
        cell += IVec3::AXES[axis] * way[axis].signum() as i32;
        let next = model.get(cell);
        if next != medium {
            if medium != 0 {
                part *= (1.0 - f64::from(materials[usize::from(medium)].opacity))
                    * color(medium).powf(0.35 + 0.045 * (distances[axis] - entered));
            }
            light += part * color(next) * f64::from(materials[usize::from(next)].emission);
            (medium, entered, layers) = (next, distances[axis], layers + u32::from(next > 1));
            if next == 1 {
                break;
            }
        }
    }
    (light, layers)
}

fn stacked(edits: Vec<Edit>, model: &mut Model) -> Rig {
    let mut world = World::new(Scene::new(materials(), std::iter::empty).unwrap());
    edits.iter().for_each(|edit| model.apply(edit));
    world.edit_all(edits).unwrap();
    let options = Options::new("@/configs/mobile.ron").default_graph(GRAPH).size(SIZE[0], SIZE[1]);
    let options = ["hdr", "visibility", "distance"].into_iter().fold(options, Options::keep);
    Rig::on(
        gpu(),
        options,
        world,
        &[("sun_color", 0.0), ("sky_color", 0.0), ("clouds", 0.0), ("hour", 12.0), ("shadows/maps/lamps", 0.0)],
    )
}

/// Returns the most layers of any pixel, and how many stacks overflowed.
fn assert_composited(rig: &mut Rig, model: &Model, eye: DVec3, look: DVec3) -> (u32, f64) {
    rig.aim(eye, look);
    let counters = rig.counted_frame();
    let (hdr, mut most, mut wrong) = (rig.runner.read("hdr").unwrap().to_f64(), 0, Vec::new());
    for (way, texel) in pixel_directions(eye, look, rig.runner.camera.fov, SIZE).zip(hdr.chunks(4)) {
        let (expected, layers) = composited(model, eye, way);
        most = most.max(layers);
        if !(DVec3::from_slice(texel) - expected).abs().cmple(expected * 0.004 + 2e-4).all() {
            wrong.push((way, expected, DVec3::from_slice(texel)));
        }
    }
    // A ray that grazes an edge may go by either side of it.
    assert!(wrong.len() <= 3, "from {eye}, {} are wrong: {:?}", wrong.len(), wrong[0]);
    (most, counters["stacks_overflowed"])
}

#[test]
fn any_jumble_of_glass_is_blended_right_with_any_room_in_the_stack_or_the_pool() {
    let (mut model, rng) = (Model::new(region([-36; 3], [72; 3])), &mut fastrand::Rng::with_seed(75));
    let edits = (0..70).map(|_| random_edit(rng, model.region, 3)).collect();
    let mut rig = stacked(edits, &mut model);
    let in_glass = model.region.voxels().find(|at| at.length_squared() < 400 && model.get(*at) > 1).unwrap();
    let mut eyes: Vec<_> = (0..3).map(|_| random_way(rng) * 75.0).collect();
    eyes.push(in_glass.as_dvec3() + dvec3(0.3, 0.6, 0.45));
    for (layers, quad_mib, overflows) in [(64, 20.0, false), (2, 20.0, true), (4, 0.001, false)] {
        rig.runner.set("oit/most_layers", layers).unwrap();
        rig.runner.set("quad_mib", quad_mib).unwrap();
        for eye in &eyes {
            let (most, overflowed) = assert_composited(&mut rig, &model, *eye, DVec3::splat(0.2));
            assert!(most > 3 && (overflowed > 20.0) == overflows, "{most} layers, and {overflowed} stacks overflowed");
            assert!(agreement(&rig.hits(), &rig.by_rays()) >= 0.999, "the first hit is the first voxel");
        }
    }
}

#[test]
fn it_is_right_through_a_hundred_and_twenty_panes() {
    let mut model = Model::new(region([-30, -30, -250], [60, 60, 250]));
    let pane = |z, material| Edit::place(Shape::Box(region([-30, -30, z], [60, 60, 1]), material));
    let mut rig = stacked((0..120).map(|number| pane(-1 - 2 * number, 2)).chain([pane(-250, 1)]).collect(), &mut model);
    rig.runner.camera.fov = 20.0;
    assert_eq!(assert_composited(&mut rig, &model, dvec3(0.3, 0.4, 9.0), dvec3(1.0, 2.0, -250.0)).0, 120);
}
