//! Expressions, params, built-ins and configs, and the way that they reach uniforms.

use frameloom::Camera;
use frameloom::glam::{DMat4, DVec3, DVec4};

use super::case::{COUNTING, Case, append, contains, near, read, step};
use crate::support::{frames, open};

/// A graph that copies a uniform with these members to the buffer `seen`.
fn mirror(fields: &str, set: &str, members: &str) -> Case {
    Case::new(
        &format!(
            r#"{fields} resources: {{"seen": Buffer()}}, passes: [Compute(name: "show", shader: "s.wgsl", over: 1, set: {{{set}}})]"#
        ),
        &format!(
            "struct Values {{ {members} }} var<uniform> values: Values; var<storage, read_write> seen: Values;
            @compute @workgroup_size(1) fn show() {{ seen = values; }}"
        ),
    )
}

#[test]
fn expressions_have_their_usual_values() {
    let table = [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("(1 + 2) * -3", -9.0),
        ("10 - 3 - 2", 5.0),
        ("-7 % 4", -3.0),
        ("1 << 2 + 1", 8.0),
        ("37 >> 2", 9.0),
        ("1 << 3 < 9", 1.0),
        ("2 <= 2 && 3 > 4 || !false", 1.0),
        ("2 >= 3 == 1 != 1", 1.0),
        ("1e3 + 2.5e-1 + .5 + 0x10 + 1_000", 2016.75),
        ("abs(-2) + floor(-0.5) + ceil(0.1) + round(2.5)", 5.0),
        ("fract(-0.25)", 0.75),
        ("sqrt(16) + exp2(3) + log2(1024) + pow(2, -1)", 22.5),
        ("log(exp(2))", 2.0),
        ("sin(pi / 2) + cos(radians(180)) + tan(pi / 4)", 1.0),
        ("min(1, 2) + max(10, 20) + clamp(500, 0, 100)", 121.0),
        ("mix(10, 20, 0.25)", 12.5),
        ("select(1, 2, true)", 2.0),
        ("dot((1, 2), vec2(3, 4))", 11.0),
        ("length(vec3(2, (3, 6)))", 7.0),
        ("normalize((3, 4)).y", 0.8),
        ("(vec4(2) * (1, 2, 3, 4)).wzb.x", 8.0),
        ("pow(2, 53) - (pow(2, 53) - 1)", 1.0),
        ("output.size.x + output.width + output.height + output.depth", 7.0),
        ("output.mips + output.layers + seen.count", 3.0),
        ("way == 'left'", 0.0),
        ("'right' == way && way != 'left'", 1.0),
    ];
    let set: String = table.iter().enumerate().map(|(at, (text, _))| format!(r#""v{at}": "{text}","#)).collect();
    let members: String = (0..table.len()).map(|at| format!("v{at}: f32,")).collect();
    let case = mirror(r#"params: {"way": Choice(default: "right", options: ["left", "right"])},"#, &set, &members);
    near(&case.result("seen"), &table.map(|(_, value)| value), 1e-6);
}

#[test]
fn whole_numbers_round_down_and_one_number_fills_a_vector() {
    let case = mirror(
        "",
        r#""u": 2.9, "i": -2.1, "v": 3, "big": 0xffffffff, "t": [1, "1 + 1"]"#,
        "u: u32, i: i32, v: vec2f, big: u32, t: vec2i",
    );
    assert_eq!(case.result("seen"), [2.0, -3.0, 3.0, 3.0, 4294967295.0, 1.0, 2.0]);
}

const PARAMS: &str = r#"params: {
    "f": Float(default: 1, range: (0, 10), doc: "A float"), "i": Int(default: -3), "b": Bool(default: true),
    "v2": Vec2(default: (1, 2)), "v3": Vec3(default: 5), "v4": Vec4(default: (1, 2, 3, 4)),
    "rgb": Color(default: (0.5, 0.25, 0)), "rgba": Color(default: 0.5), "c": Choice(default: "two", options: ["one", "two", "three"]),
    "twice": Float(default: "f * 2"),
},"#;
const MEMBERS: &str =
    "f: f32, i: i32, b: u32, v2: vec2f, v3: vec3f, v4: vec4f, rgb: vec3f, rgba: vec4f, c: u32, twice: f32";

#[test]
fn every_type_of_param_has_a_default_and_can_be_set() {
    let case = mirror(PARAMS, "", MEMBERS);
    let defaults = [1., -3., 1., 1., 2., 5., 5., 5., 1., 2., 3., 4., 0.5, 0.25, 0., 0.5, 0.5, 0.5, 1., 1., 2.];
    assert_eq!(case.result("seen"), defaults);
    let mut runner = case.open(&["seen"]);
    let texts = "f=2.5 i=7 b=off v2=3,4 v3=(1,2,3) v4=0 rgb=1,0,1 rgba=1,2,3,0.5 c=three";
    texts.split(' ').filter_map(|text| text.split_once('=')).for_each(|(param, text)| runner.set(param, text).unwrap());
    frames(&mut runner, 1);
    assert_eq!(
        read(&runner, "seen"),
        [2.5, 7., 0., 3., 4., 1., 2., 3., 0., 0., 0., 0., 1., 0., 1., 1., 2., 3., 0.5, 2., 5.]
    );
    assert_eq!((runner.params()[0].range, runner.params()[0].doc.as_str()), (Some((0.0, 10.0)), "A float"));
    assert_eq!(
        runner.params().iter().filter(|param| param.driven).map(|param| &param.path).collect::<Vec<_>>(),
        ["twice"]
    );
}

#[test]
fn a_value_that_does_not_fit_its_param_is_refused() {
    let case = mirror(PARAMS, "", MEMBERS);
    for (param, text, cause) in [
        ("f", "11", "outside the range"),
        ("f", "nan", "finite"),
        ("f", "", "not a number"),
        ("i", "1.5", "whole"),
        ("b", "2", "outside the range"),
        ("v2", "1,2,3", "takes 2 numbers"),
        ("c", "thre", "did you mean `three`"),
        ("twise", "1", "did you mean `twice`"),
    ] {
        contains(&frameloom::check(&case.options().set(param, text)).unwrap_err().to_string(), &["g.ron", cause]);
    }
}

#[test]
fn set_comes_before_indices_and_those_before_params_and_those_before_built_ins() {
    let case = Case::new(
        r#"params: {"a": Int(default: 3), "b": Int(default: 3), "time": Int(default: 3)}, resources: {"seen": Buffer()},
        passes: [Repeat(name: "x", count: 3, index: "a", passes: [Repeat(name: "y", count: 3, index: "b", set: {"sum": "a + b"}, passes: [
            Compute(name: "show", shader: "s.wgsl", over: 1, set: {"a": "a - 1"}),
        ])])]"#,
        "struct Inner { time: u32, sum: u32, unused: f32 } struct Values { a: u32, b: u32, @align(16) inner: Inner }
        var<uniform> values: Values; var<storage, read_write> seen: vec4u; var nobody: texture_2d<f32>;
        @compute @workgroup_size(1) fn show() { seen = vec4u(values.a, values.b, values.inner.time, values.inner.sum); }",
    );
    assert_eq!(case.result("seen"), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn time_frame_mouse_keys_and_jitter_are_built_in() {
    let mut runner = mirror("", "", "time: f32, delta_time: f32, frame: u32, mouse: vec4f, keys: vec4u, jitter: vec2f")
        .open(&["seen"]);
    frames(&mut runner, 1);
    near(&read(&runner, "seen")[..3], &[0.0, 1.0 / 60.0, 0.0], 1e-7);
    (runner.mouse, runner.keys) = ([3.0, 4.0, 1.0, 0.0], 1 << 31 | 1 << 65);
    frames(&mut runner, 2);
    // The third point of the Halton sequence is (3/4, 1/9).
    let expected =
        [2.0 / 60.0, 1.0 / 60.0, 2.0, 3.0, 4.0, 1.0, 0.0, 2147483648.0, 0.0, 2.0, 0.0, 0.25, 1.0 / 9.0 - 0.5];
    near(&read(&runner, "seen"), &expected, 1e-7);
}

#[test]
fn the_camera_is_built_in_for_this_frame_and_the_last() {
    let names =
        ["view", "projection", "view_projection", "inverse_view", "inverse_projection", "inverse_view_projection"];
    let members = |prefix: &str| {
        let matrices: String = names.iter().map(|name| format!("{prefix}{name}: mat4x4f,")).collect();
        format!("{matrices} {prefix}eye: vec3f, {prefix}eye_cell: vec3i, {prefix}eye_fraction: vec3f,")
    };
    let case = mirror("", r#""turn": "view""#, &format!("{} {} turn: mat3x3f", members(""), members("previous_")));
    let mut runner = open(case.options().size(4, 2).keep("seen"));
    let eyes = [DVec3::new(1.0, 2.0, 3.0), DVec3::new(-1.25, 0.5, 7.0)];
    for eye in eyes {
        runner.camera = Camera { fov: 90.0, near: 0.5, ..Camera::looking(eye, eye + DVec3::X) };
        frames(&mut runner, 1);
    }
    let seen = read(&runner, "seen");
    for (numbers, eye) in seen.chunks(105).zip([eyes[1], eyes[0]]) {
        let matrix = |at: usize| DMat4::from_cols_slice(&numbers[at * 16..]);
        // Two ahead, one up and two to the right.
        let point = (eye + DVec3::new(2.0, 1.0, 2.0)).extend(1.0);
        near(&(matrix(0) * point).to_array(), &[2.0, 1.0, -2.0, 1.0], 1e-5);
        near(&(matrix(1) * DVec4::new(2.0, 1.0, -2.0, 1.0)).to_array(), &[1.0, 1.0, 0.5, 2.0], 1e-5);
        near(&(matrix(2) * point).to_array(), &[1.0, 1.0, 0.5, 2.0], 1e-5);
        (0..3).for_each(|at| {
            near(&(matrix(at) * matrix(at + 3)).to_cols_array(), &DMat4::IDENTITY.to_cols_array(), 1e-5)
        });
        near(&numbers[96..], &[eye, eye.floor(), eye - eye.floor()].map(|part| part.to_array()).concat(), 0.0);
    }
    near(&seen[210..], &[0.0, 0.0, -1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0], 1e-6);
}

#[test]
fn resolution_is_the_size_of_the_target() {
    let case = Case::new(
        r#"resources: {"t": Texture(format: Rgba32Float, size: (8, 4), mips: 2)},
        passes: [Fullscreen(name: "show", shader: "s.wgsl", target: "t.mip(1)", set: {"texel": "1 / resolution"})]"#,
        "struct Sizes { resolution: vec2f, texel: vec2f } var<uniform> sizes: Sizes;
        @fragment fn show() -> @location(0) vec4f { return vec4f(sizes.resolution, sizes.texel); }",
    );
    assert_eq!(case.result("t.mip(1)"), [4.0, 2.0, 0.25, 0.5].repeat(8));
}

#[test]
fn a_config_sets_params_and_toggles_and_the_host_overrides_it() {
    let passes = [
        append("x", "f", ""),
        append("y", "c + v2.y", ""),
        append("z", "9", "enabled: false"),
        append("w", "rgb.a + b", ""),
    ];
    let case = Case::new(&format!(r#"{PARAMS} resources: {{"a": Buffer(count: 1)}}, passes: [{}]"#, passes.join(",")), COUNTING).file(
        "sub/c.ron",
        r#"Config(graph: "../g.ron", set: {"f": 4, "c": "three", "v2": (0, 3), "b": false, "rgb": [1, 1, 1, 6]}, off: ["x"], on: ["z"])"#,
    );
    let config = || frameloom::Options::new("sub/c.ron").files(&case.0).size(1, 1).keep("a");
    assert_eq!(step(&mut open(config()), "a"), 596.0);
    assert_eq!(step(&mut open(case.options().config("sub/c.ron").keep("a")), "a"), 596.0);
    assert_eq!(step(&mut open(config().toggle("x", true).toggle("z", false).set("c", "one")), "a"), 436.0);
}
