//! Each example does what it says.

use frameloom::glam::{DVec3, dvec2, dvec3};
use frameloom::{Camera, Options, Runner};

use super::picture::{Picture, places};
use crate::support::{frames, open};

fn example(name: &str) -> Options {
    Options::new(format!("@/graphs/examples/{name}.ron")).size(64, 36).watch(false)
}

fn next_frame(runner: &mut Runner, resource: &str) -> Picture {
    frames(runner, 1);
    Picture::read(runner, resource)
}

#[test]
fn the_examples_run_at_the_smallest_and_at_odd_sizes() {
    for name in ["starter", "particles", "fluid", "deferred"] {
        let mut runner = open(example(name));
        for [width, height] in [[1, 1], [33, 17], [3, 40]] {
            runner.resize(width, height);
            let picture = next_frame(&mut runner, "output");
            assert_eq!(picture.size, [width, height]);
            assert!(picture.mean().is_finite() && picture.mean().x > 0.0, "{name}: {}", picture.mean());
        }
    }
}

#[test]
fn the_starter_follows_its_params_the_time_and_the_mouse() {
    let mut runner = open(example("starter").set("tint", "0,1,0").set("speed", 0.0));
    let still = next_frame(&mut runner, "output");
    let (drop, sky) = (still.at(32, 16), still.at(0, 0));
    assert!(drop.y > 3.0 * drop.x.max(drop.z) && sky.z > sky.y && sky.y > sky.x, "{drop} {sky}");
    assert!(next_frame(&mut runner, "output") == still);

    runner.mouse = [10.0, 0.0, 1.0, 0.0];
    assert!(next_frame(&mut runner, "output") != still);
    runner.mouse[2] = 0.0;
    assert!(next_frame(&mut runner, "output") == still);
    runner.set("speed", 1.0).unwrap();
    assert!(next_frame(&mut runner, "output") != still);
}

struct Spark {
    position: DVec3,
    velocity: DVec3,
    age: f64,
    lit: bool,
}

fn sparks(runner: &Runner) -> Vec<Spark> {
    let spark = |numbers: &[f64]| Spark {
        position: DVec3::from_slice(numbers),
        velocity: DVec3::from_slice(&numbers[4..]),
        age: numbers[3],
        lit: numbers[3] < numbers[7],
    };
    runner.read("sparks").unwrap().to_f64().chunks(8).map(spark).collect()
}

#[test]
fn the_gpu_lists_and_draws_just_the_sparks_that_are_lit() {
    let [none, some, all] = [0.0, 0.3, 1.0].map(|flow| {
        let options = example("particles").set("capacity", 3001.0).set("flow", flow);
        let mut runner = open(options.keep("list").keep("arguments").keep("hdr"));
        frames(&mut runner, 3);
        let lit = Vec::from_iter(
            (0..).zip(sparks(&runner)).filter(|(_, spark)| spark.lit).map(|(index, _)| f64::from(index)),
        );
        assert_eq!(runner.read("arguments").unwrap().to_f64(), [12.0 * lit.len() as f64, 1.0, 0.0, 0.0]);
        assert_eq!(runner.read("list").unwrap().to_f64()[..lit.len()], lit);
        (lit.len() as f64, Picture::read(&runner, "hdr").mean().x)
    });
    assert_eq!(none.0, 0.0);
    assert!(none.1 < 0.0021, "only the background should show: {none:?}");
    assert!((some.0 / all.0 - 0.3).abs() < 0.05 && all.0 > 1500.0, "{some:?} {all:?}");
    assert!(((some.1 - none.1) / (all.1 - none.1) - 0.3).abs() < 0.15, "{none:?} {some:?} {all:?}");
}

#[test]
fn sparks_fly_as_gravity_and_drag_dictate_and_stay_above_the_floor() {
    let mut runner = open(example("particles").set("capacity", 500.0).set("swirl", 0.0).set("gravity", 5.0));
    frames(&mut runner, 1);
    let before = sparks(&runner);
    frames(&mut runner, 30);
    let after = sparks(&runner);
    assert!(after.iter().all(|spark| spark.position.y >= -1.0));

    // The closed form for linear drag, for those that are too young to land within the half second.
    let (drag, seconds) = (0.25f64, 0.5);
    let terminal = dvec3(0.0, -5.0 / drag, 0.0);
    let young = Vec::from_iter(before.iter().zip(&after).filter(|(before, _)| before.age < 0.7));
    assert!(young.len() > 50);
    for (before, after) in young {
        let flown = terminal * seconds + (before.velocity - terminal) * (1.0 - (-drag * seconds).exp()) / drag;
        assert!(
            after.position.abs_diff_eq(before.position + flown, 0.04),
            "{} {}",
            after.position,
            before.position + flown
        );
    }
}

/// The largest net flow out of a cell, over the largest flow through a face.
fn squeeze(velocity: &Picture) -> f64 {
    let [width, height] = velocity.size.map(|side| side as i32);
    let outflows = places(velocity.size).map(|(x, y)| {
        let right = if x + 1 < width { velocity.at(x + 1, y).x } else { 0.0 };
        let bottom = if y + 1 < height { velocity.at(x, y + 1).y } else { 0.0 };
        (right - velocity.at(x, y).x + bottom - velocity.at(x, y).y).abs()
    });
    outflows.fold(0.0, f64::max) / velocity.texels.iter().map(|flow| flow.abs().max_element()).fold(0.0, f64::max)
}

#[test]
fn the_fluid_is_incompressible_only_thanks_to_its_projection() {
    let [with, without] = [true, false].map(|on| {
        let mut runner = open(example("fluid").set("rows", 31.0).set("sweeps", 40.0).toggle("project", on));
        frames(&mut runner, 10);
        squeeze(&Picture::read(&runner, "velocity"))
    });
    assert!(with < 0.005 && without > 0.3, "{with} {without}");
}

#[test]
fn dragging_adds_ink_that_drifts_on_that_way() {
    let mut runner = open(example("fluid").set("rows", 36.0).set("jets", 0.0));
    assert_eq!(next_frame(&mut runner, "ink").mean().truncate(), DVec3::ZERO);
    for step in 0..8u8 {
        runner.mouse = [f32::from(16 + step), 18.0, 1.0, 0.0];
        frames(&mut runner, 1);
    }
    runner.mouse[2] = 0.0;
    let centre = |ink: Picture| {
        let moments =
            places(ink.size).map(|(x, y)| ((dvec2(x.into(), y.into()) + 0.5) / 4.0).extend(1.0) * ink.at(x, y).x);
        let sum: DVec3 = moments.sum();
        sum.truncate() / sum.z
    };
    let released = centre(next_frame(&mut runner, "ink"));
    frames(&mut runner, 20);
    let later = centre(next_frame(&mut runner, "ink"));
    assert!(released.abs_diff_eq(dvec2(20.0, 18.0), 2.5), "{released}");
    assert!(later.x > released.x + 1.0 && (later.y - 18.0).abs() < 0.5, "{released} {later}");
}

/// The deferred renderer, looking at a point of its floor from `offset` away.
fn deferred_at(runner: &mut Runner, x: f64, z: f64, offset: DVec3, resource: &str) -> frameloom::glam::DVec4 {
    let point = dvec3(x, -1.0, z);
    runner.camera = Camera::looking(point + offset, point);
    next_frame(runner, resource).at(32, 32)
}

#[test]
fn the_g_buffer_holds_the_floors_depth_and_normal() {
    let mut runner = open(example("deferred").size(65, 65).keep("depth").keep("normals"));
    let depth = deferred_at(&mut runner, 0.0, 4.5, DVec3::Y * 2.0, "depth").x;
    assert!((runner.camera.near / depth - 2.0).abs() < 1e-3, "{depth}");
    assert!(Picture::read(&runner, "normals").at(32, 32).truncate().abs_diff_eq(dvec3(0.5, 1.0, 0.5), 0.002));
}

#[test]
fn ssao_darkens_the_foot_of_a_pillar_and_not_the_open_floor() {
    let mut runner = open(example("deferred").size(65, 65).keep("openness").keep("hdr"));
    // The middle pillar's base has its front at z = -3.18, which a sun behind it does not reach.
    let offset = dvec3(0.0, 1.0, 0.6);
    runner.set("sun", "0,1,-1").unwrap();
    runner.set("lamps", 0.0).unwrap();
    assert_eq!(deferred_at(&mut runner, 0.0, 4.5, offset, "openness").x, 1.0);
    let openness = deferred_at(&mut runner, 0.0, -3.13, offset, "openness").x;
    assert!(openness < 0.75, "{openness}");

    let shaded = Picture::read(&runner, "hdr").at(32, 32).z;
    runner.toggle("ssao", false).unwrap();
    let plain = deferred_at(&mut runner, 0.0, -3.13, offset, "hdr").z;
    assert!((shaded / plain - openness).abs() < 0.02, "{shaded} {plain} {openness}");
}

#[test]
fn a_pillar_casts_its_shadow_away_from_the_sun() {
    let mut runner = open(example("deferred").size(65, 65).set("sun", "0,1,1").keep("hdr"));
    let mut brightness = |shadows, x| {
        runner.toggle("shadows", shadows).unwrap();
        deferred_at(&mut runner, x, -4.8, DVec3::Y, "hdr").x
    };
    let [behind, beside] = [0.0, 0.8].map(|x| brightness(true, x) / brightness(false, x));
    assert!(behind < 0.3 && (beside - 1.0).abs() < 0.02, "{behind} {beside}");
}
