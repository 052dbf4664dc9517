//! `Fullscreen` and `Draw`: targets, blending, depth, samples and the ways to say what is drawn.

use super::case::{Case, near};

/// On a target of 4x1, vertex n is a point on pixel n, and instance n adds `10^n` there.
const POINTS: &str = "
struct Point { @builtin(position) at: vec4f, @location(0) weight: f32 }
@vertex fn point(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Point {
    return Point(vec4f((f32(vertex) + 0.5) / 2 - 1, 0, 0, 1), array(1.0, 10.0, 100.0)[instance]);
}
@fragment fn weigh(point: Point) -> @location(0) vec4f { return vec4f(point.weight); }
struct Mesh { draws: array<array<u32, 5>, 2>, order: array<vec2u> }
var<storage, read_write> mesh: Mesh;
@compute @workgroup_size(1) fn build() {
    mesh.draws = array(array(2u, 3, 1, 0, 0), array(2u, 2, 1, 0, 0));
    mesh.order[0] = vec2u(3, 0);
    mesh.order[1] = vec2u(2, 3);
}";

fn points(fields: &str) -> Vec<f64> {
    let fields = format!(
        r#"resources: {{"row": Texture(format: R16Float, size: (4, 1)), "mesh": Buffer(count: 2), "order": Buffer(count: 3, init: (1, 3, 3))}},
        passes: [
            Compute(name: "build", shader: "s.wgsl", groups: 1),
            Draw(name: "draw", shader: "s.wgsl", target: "row", topology: PointList, blend: Add, {fields}),
        ]"#
    );
    Case::new(&fields, POINTS).result("row")
}

#[test]
fn a_direct_draw_counts_vertices_and_instances() {
    assert_eq!(points("vertices: 3, instances: 2"), [11.0, 11.0, 11.0, 0.0]);
    assert_eq!(points(r#"vertices: "frame + 1", vertex: "point", fragment: "weigh""#), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(points("vertices: 3, instances: 0"), [0.0; 4]);
}

#[test]
fn an_indexed_draw_takes_all_its_indices_or_the_first() {
    assert_eq!(points(r#"indices: "order""#), [0.0, 1.0, 0.0, 2.0]);
    assert_eq!(points(r#"indices: "order", vertices: 2, instances: 2"#), [0.0, 11.0, 0.0, 11.0]);
    assert_eq!(points(r#"indices: "mesh.order""#), [1.0, 0.0, 1.0, 2.0]);
}

#[test]
fn an_indirect_draw_reads_a_part_of_a_buffer() {
    assert_eq!(points(r#"indirect: "mesh.draws[0]""#), [0.0, 111.0, 111.0, 0.0]);
    assert_eq!(points(r#"indirect: "mesh.draws[1]", indices: "order""#), [0.0, 0.0, 0.0, 22.0]);
}

/// An anticlockwise triangle at the depth `z`. It covers the target, or with `reach: 1` its lower left half.
const SHEET: &str = "
struct Sheet { z: f32, shade: f32, reach: f32 }
var<uniform> sheet: Sheet;
@vertex fn corner(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(array(vec2f(-1), vec2f(sheet.reach, -1), vec2f(-1, sheet.reach), vec2f(sheet.reach))[corner], sheet.z, 1);
}
@fragment fn shade() -> @location(0) vec4f { return vec4f(sheet.shade); }";

fn sheet(name: &str, z: f64, shade: f64, fields: &str) -> String {
    format!(
        r#"Draw(name: "{name}", shader: "s.wgsl", vertices: 3, set: {{"z": {z}, "shade": {shade}, "reach": 3}}, {fields}),"#
    )
}

fn color_and_depth(passes: &[String]) -> [f64; 2] {
    let resources = r#""color": Texture(format: R16Float), "depth": Texture(format: Depth32Float)"#;
    let case = Case::new(&format!("resources: {{{resources}}}, passes: [{}]", passes.concat()), SHEET);
    case.results(["color", "depth"]).map(|texels| texels[0])
}

#[test]
fn greater_depth_is_nearer_unless_the_pass_says_otherwise() {
    let both = r#"target: "color", depth: "depth""#;
    let after_first =
        |z, fields| color_and_depth(&[sheet("a", 0.5, 1.0, both), sheet("b", z, 2.0, &format!("{both}, {fields}"))]);
    assert_eq!(after_first(0.25, ""), [1.0, 0.5]);
    assert_eq!(after_first(0.75, ""), [2.0, 0.75]);
    assert_eq!(after_first(0.25, "depth_test: Less"), [2.0, 0.25]);
    assert_eq!(after_first(0.75, "depth_write: false"), [2.0, 0.5]);
    assert_eq!(after_first(0.5, "depth_bias: (-1000, 0)"), [1.0, 0.5]);
}

#[test]
fn a_fullscreen_pass_is_at_the_far_plane_and_a_depth_pass_needs_no_fragment_shader() {
    let sky = r#"Fullscreen(name: "sky", shader: "s.wgsl", target: "color", depth: "depth", set: {"shade": 7})"#;
    assert_eq!(color_and_depth(&[sky.into()]), [7.0, 0.0]);
    assert_eq!(color_and_depth(&[sheet("a", 0.5, 1.0, r#"depth: "depth""#), sky.into()]), [0.0, 0.5]);
}

#[test]
fn faces_are_culled_by_their_winding() {
    for (fields, shade) in [("cull: Back", 1.0), ("cull: Front", 0.0), ("cull: Back, front: Cw", 0.0)] {
        assert_eq!(
            color_and_depth(&[sheet("a", 0.5, 1.0, &format!(r#"target: "color", {fields}"#))])[0],
            shade,
            "{fields}"
        );
    }
}

#[test]
fn a_strip_shares_its_vertices() {
    let case = Case::new(
        r#"passes: [Draw(name: "quad", shader: "s.wgsl", target: "output", vertices: 4, topology: TriangleStrip, set: {"z": 0, "shade": 1, "reach": 1})]"#,
        SHEET,
    );
    assert_eq!(case.result("output"), [1.0; 16]);
}

#[test]
fn samples_are_averaged_by_a_resolve_by_a_copy_and_by_a_dump() {
    let case = Case::new(
        r#"resources: {
            "rough": Texture(format: R16Float, size: (1, 1), samples: 4, init: 2), "depth": Texture(format: Depth32Float, size: (1, 1), samples: 4),
            "resolved": Texture(format: R16Float, size: (1, 1)), "copied": Texture(format: R32Float, size: (2, 1)),
        },
        passes: [
            Draw(name: "half", shader: "s.wgsl", target: "rough", depth: "depth", resolve: "resolved", vertices: 3, set: {"z": 0.5, "shade": 4, "reach": 1}),
            Copy(name: "copy", from: "rough", to: "copied"),
        ]"#,
        SHEET,
    );
    assert_eq!(case.results(["resolved", "copied", "rough"]).concat(), [3.0; 4]);
}

#[test]
fn each_target_has_its_own_format_and_blend() {
    let case = Case::new(
        r#"resources: {"id": Texture(format: R32Sint, size: (1, 1)), "sum": Texture(format: Rg16Float, size: (1, 1), init: 1)},
        passes: [Fullscreen(name: "both", shader: "s.wgsl", targets: ["id", "sum"], blend: [Replace, Add])]"#,
        "struct Both { @location(0) id: i32, @location(1) sum: vec2f } @fragment fn both() -> Both { return Both(-4, vec2f(2, 3)); }",
    );
    assert_eq!(case.results(["id", "sum"]).concat(), [-4.0, 3.0, 4.0]);
}

#[test]
fn every_blend_has_its_equation() {
    let blends = [
        ("Replace", [2.0, 0.25]),
        ("Alpha", [3.5, 0.625]),
        ("Premultiplied", [5.0, 0.625]),
        ("Add", [6.0, 0.75]),
        ("Multiply", [8.0, 0.125]),
        ("Min", [2.0, 0.25]),
        ("Max", [4.0, 0.5]),
        ("Custom(color: (One, ReverseSubtract, One), alpha: (Zero, Add, OneMinusSrcAlpha))", [2.0, 0.375]),
    ];
    for (blend, [color, alpha]) in blends {
        let case = Case::new(
            &format!(
                r#"passes: [Clear(name: "under", target: "output", value: (4, 4, 4, 0.5)), Fullscreen(name: "over", shader: "s.wgsl", target: "output", blend: {blend})]"#
            ),
            "@fragment fn over() -> @location(0) vec4f { return vec4f(2, 2, 2, 0.25); }",
        );
        near(&case.result("output")[..4], &[color, color, color, alpha], 0.0);
    }
}

#[test]
fn a_fragment_shader_can_write_to_storage() {
    let case = Case::new(
        r#"resources: {"pixels": Buffer()}, passes: [Repeat(name: "twice", count: 2, passes: [Fullscreen(name: "count", shader: "s.wgsl", target: "output")])]"#,
        "var<storage, read_write> pixels: atomic<u32>; @fragment fn count() -> @location(0) vec4f { atomicAdd(&pixels, 1); return vec4f(); }",
    );
    assert_eq!(case.result("pixels"), [8.0]);
}
