//! Temporal anti-aliasing, and the motion that it follows.

use frameloom::glam::{DVec2, DVec3, DVec4, dvec2, dvec3};
use frameloom::{Camera, Options, Runner};

use super::graph;
use super::picture::{Picture, SIZES, places};
use crate::support::{files, frames, open};

fn grey(size: [u32; 2], level: impl Fn(i32, i32) -> f64) -> Picture {
    Picture::new(size, |x, y| DVec3::splat(level(x, y)).extend(1.0))
}

fn taa([width, height]: [u32; 2]) -> Runner {
    let input = format!("Input(format: Rgba16Float, size: ({width}, {height}))");
    let passes = r#"[Use(name: "taa", graph: "@/graphs/std/taa.ron")]"#;
    open(
        graph(&format!(r#"Graph(resources: {{"source": {input}, "motion": {input}}}, passes: {passes})"#))
            .size(width, height),
    )
}

fn resolve(runner: &mut Runner, source: &Picture) -> Picture {
    source.write(runner, "source");
    frames(runner, 1);
    Picture::read(runner, "output")
}

/// Any pixel has both black and white beside it, so no history is rejected.
fn chequers(size: [u32; 2], phase: i32) -> Picture {
    grey(size, |x, y| f64::from((x + y + phase) % 2))
}

#[test]
fn the_first_frame_and_a_pass_that_is_off_give_the_source() {
    for size in SIZES {
        let (mut runner, source) = (taa(size), Picture::noise(size, 4.0));
        assert_eq!(resolve(&mut runner, &source), source);
        runner.toggle("taa", false).unwrap();
        assert_eq!(resolve(&mut runner, &chequers(size, 0)), chequers(size, 0));
    }
}

#[test]
fn frames_are_averaged_evenly_and_then_forgotten_at_the_set_rate() {
    let (mut runner, mut mean) = (taa([5, 3]), 0.0);
    runner.set("taa/frames", 4.0).unwrap();
    for (frame, phase) in (1..).zip([1, 0, 0, 1, 1, 1, 0, 1]) {
        mean += (f64::from(phase) - mean) / f64::from(frame.min(4));
        let expected = grey([5, 3], |x, y| if (x + y) % 2 == 0 { mean } else { 1.0 - mean });
        resolve(&mut runner, &chequers([5, 3], phase)).assert_near(&expected, 0.002);
    }
}

#[test]
fn what_has_gone_leaves_no_ghost() {
    let mut runner = taa([7, 7]);
    (0..4).for_each(|_| drop(resolve(&mut runner, &grey([7, 7], |_, _| 8.0))));
    let dim = grey([7, 7], |_, _| 0.25);
    assert_eq!(resolve(&mut runner, &dim), dim);
}

#[test]
fn history_is_fetched_along_the_motion_by_catmull_rom_and_not_from_outside() {
    let (size, shift) = ([16, 8], dvec2(2.25, -1.5));
    let mut runner = taa(size);
    let mut random = fastrand::Rng::with_seed(1);
    let first = Picture::new(size, |_, _| DVec4::splat(f64::from(random.u8(64..192)) / 256.0));
    resolve(&mut runner, &first);
    Picture::new(size, |_, _| (shift / first.extent()).extend(0.0).extend(0.0)).write(&mut runner, "motion");

    let spline = |away: f64| match away.abs() {
        near @ ..1.0 => 1.5 * near.powi(3) - 2.5 * near * near + 1.0,
        far => -0.5 * far.powi(3) + 2.5 * far * far - 4.0 * far + 2.0,
    };
    let second = chequers(size, 0);
    let expected = grey(size, |x, y| {
        let then = dvec2(x.into(), y.into()) + shift;
        let past = places([4, 4]).map(|(right, down)| {
            let tap = then.floor() + dvec2(right.into(), down.into()) - 1.0;
            first.at(tap.x as i32, tap.y as i32).x * spline(tap.x - then.x) * spline(tap.y - then.y)
        });
        let inside = (then + 0.5).cmpge(DVec2::ZERO).all() && (then + 0.5).cmple(first.extent()).all();
        if inside { (past.sum::<f64>() + second.at(x, y).x) / 2.0 } else { second.at(x, y).x }
    });
    resolve(&mut runner, &second).assert_near(&expected, 0.003);
}

#[test]
fn a_jittered_edge_is_sampled_where_stated_and_converges_to_its_coverage() {
    let files = files(&[
        (
            "edge.ron",
            r#"Graph(
                resources: {"source": Texture(format: Rgba16Float), "motion": Texture(format: Rg32Float)},
                passes: [
                    Draw(name: "edge", shader: "edge.wgsl", vertices: 3, target: "source"),
                    Use(name: "taa", graph: "@/graphs/std/taa.ron"),
                ],
            )"#,
        ),
        (
            "edge.wgsl",
            r#"#import "@/shaders/std/screen.wgsl"
            var<uniform> jitter: vec2f;
            struct Corner { @builtin(position) clip: vec4f, @location(0) pixel: vec2f }
            @vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
                let pixel = array(vec2f(-16, -1), vec2f(32, 17), vec2f(-16, 64))[index];
                return Corner(jittered(vec4f(ndc_of(pixel / 16), 0, 1), jitter, vec2f(16)), pixel);
            }
            @fragment fn edge(at: Corner) -> @location(0) vec4f { return vec4f(1, 1, 1, length(at.pixel - at.clip.xy - jitter)); }"#,
        ),
    ]);
    let mut runner = open(Options::new("edge.ron").files(&files).size(16, 16));
    frames(&mut runner, 16);
    let result = Picture::read(&runner, "output");
    let errors = places([16, 16]).map(|(x, y)| {
        let points = places([32, 32]).map(|(right, down)| dvec2(f64::from(x * 32 + right), f64::from(y * 32 + down)));
        let covered = points.map(|point| (point + 0.5) / 32.0).filter(|point| point.y > 5.0 + 0.375 * point.x).count();
        assert!(result.at(x, y).w < 0.01, "({x}, {y}) is sampled {} from its place", result.at(x, y).w);
        (result.at(x, y).x - covered as f64 / 1024.0).abs()
    });
    // With no anti-aliasing the errors along this edge add up to 4.
    let total: f64 = errors.sum();
    assert!(total < 1.2, "{total}");
}

#[test]
fn camera_motion_leads_to_where_each_point_was_seen_even_far_from_the_origin() {
    let size = [13, 9];
    let options = graph(
        r#"Graph(
            params: {"nearness": Float(default: 0)},
            resources: {"depth": Texture(format: Depth32Float), "motion": Texture(format: Rg32Float)},
            passes: [Clear(name: "wall", target: "depth", value: "nearness"), Use(name: "it", graph: "@/graphs/std/camera_motion.ron")],
        )"#,
    );
    let mut runner = open(options.size(size[0], size[1]).keep("motion"));
    for (origin, distance) in [(0.0, 4.0), (1e8, 4.0), (0.0, 1e12)] {
        let before = Camera::looking(dvec3(1.0, 2.0, 3.0) + origin, DVec3::splat(origin));
        let now = Camera::looking(dvec3(1.25, 1.875, 3.5) + origin, dvec3(0.5, 0.0, 0.0) + origin);
        runner.set("nearness", if distance < 1e9 { now.near / distance } else { 0.0 }).unwrap();
        for camera in [before, now] {
            runner.camera = camera;
            frames(&mut runner, 1);
        }
        let screen = dvec2(13.0 / 9.0, -1.0) * 2.0 * 30f64.to_radians().tan();
        let expected = Picture::new(size, |x, y| {
            let uv = (dvec2(x.into(), y.into()) + 0.5) / dvec2(13.0, 9.0);
            let point = now.eye() + now.axes() * ((uv - 0.5) * screen).extend(-1.0) * distance;
            let seen = before.axes().transpose() * (point - before.eye());
            (seen.truncate() / -seen.z / screen + 0.5 - uv).extend(0.0).extend(0.0)
        });
        assert!(expected.mean().length() > 0.02);
        Picture::read(&runner, "motion").assert_near(&expected, 1e-5);
    }
}
