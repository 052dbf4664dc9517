//! What an error says, and where it points.

use super::case::{COUNTING, Case, append, contains};

fn places(case: &Case) -> Vec<String> {
    let place = |error: &frameloom::Diagnostic| {
        let (line, column) = error.position().unwrap();
        format!("{}:{line}:{column}", error.file().unwrap().display())
    };
    let mut places: Vec<_> = case.errors().iter().map(place).collect();
    places.sort();
    places
}

#[test]
fn all_errors_come_at_once_from_every_file() {
    let case = Case::new(
        r#"
params: {"gain": Flot(default: 1), "bias": Float(default: "1 +")},
resources: {"t": Texture(format: Rgba8), "u": Texture(format: R8Unorm, size: "wdth")},
passes: [
Compute(name: "a", shader: "s.wgsl", ovr: 1),
Compute(name: "b", shader: "s.wgsl", over: "t"),
Clear(name: "c", target: "nothing", enabled: "gain > bias"),
Use(name: "d", graph: "sub.ron"),
]"#,
        "fn one() -> f32 { return nope; }\nfn two() -> u32 { return 1.5f; }\nfn three() -> f32 { return one(); }",
    );
    let case = case.graph("sub.ron", "passes: [\n  Clear(name: \"x\", target: \"outpt\")]");
    let expected = [
        "g.ron:2:18",
        "g.ron:2:63",
        "g.ron:3:34",
        "g.ron:3:79",
        "g.ron:5:38",
        "g.ron:7:27",
        "s.wgsl:1:26",
        "s.wgsl:2:26",
        "sub.ron:2:29",
    ];
    assert_eq!(places(&case), expected, "{}", case.errors());
}

#[test]
fn errors_in_sizes_and_dispatches_come_together_too() {
    let passes = [
        append("x", "1", "").replace("over: 1", "over: 70000"),
        append("y", "1", "").replace("over: 1", "groups: (1, 65536)"),
    ]
    .join(",");
    let case = Case::new(
        &format!(
            r#"resources: {{"a": Buffer(count: 1), "t": Texture(format: R8Unorm, size: (9000, 1))}}, passes: [{passes}, Clear(name: "z", target: "t")]"#
        ),
        COUNTING,
    );
    let expected = [
        "`x` dispatches (70000, 1, 1) workgroups, past the device's limit of 65535",
        "`y` dispatches (1, 65536)",
        "`t` has the size (9000, 1)",
    ];
    contains(&case.errors().to_string(), &expected);
}

#[test]
fn an_error_prints_as_rustc_prints_them() {
    let case = Case::new("passes: [\n    Clear(name: \"wipe\", target: \"outptu\"),\n]", "");
    let expected = "\
error: unknown resource `outptu`
 --> g.ron:2:34
  |
2 |     Clear(name: \"wipe\", target: \"outptu\"),
  |                                  ^^^^^^
  |
  = help: did you mean `output`?";
    assert_eq!(case.errors().to_string(), expected);
}

#[test]
fn an_error_in_an_import_points_at_its_own_line_and_counts_characters() {
    let import = "\u{feff}// ü\r\n@group(1) @binding(2) var<storage> x: u32;\r\n/* éé */ var<storage> y: Missing;\r\n";
    let case = Case::new(
        r#"passes: [Compute(name: "x", shader: "s.wgsl", groups: 1)]"#,
        "\n\n#import \"lib/a.wgsl\"\nfn fine() {}",
    );
    assert_eq!(places(&case.file("lib/a.wgsl", import)), ["lib/a.wgsl:3:26"]);
}

/// One pass `p` over the declarations `wgsl`, whose entry point runs `body`.
fn compute(resources: &str, fields: &str, wgsl: &str, body: &str) -> Case {
    Case::new(
        &format!(
            "resources: {{{resources}}},\npasses: [Compute(name: \"p\", shader: \"s.wgsl\", groups: 1, {fields})]"
        ),
        &format!("{wgsl}\n@compute @workgroup_size(1) fn p() {{ {body} }}"),
    )
}

#[test]
fn a_mismatch_between_ron_and_wgsl_shows_both_places() {
    let (load, store) = ("_ = textureLoad(t, vec2u(), 0);", "textureStore(t, vec2u(), vec4f());");
    for (declared, fields, wgsl, body, cause) in [
        ("Buffer(count: 1)", "", "var t: texture_2d<f32>;", load, "is a buffer"),
        ("Texture(format: R32Uint)", "", "var t: texture_2d<f32>;", load, "is R32Uint and so holds u32"),
        ("Texture(format: R8Unorm, size: (1, 1, 1))", "", "var t: texture_2d<f32>;", load, "is 3D"),
        ("Texture(format: R8Unorm, samples: 4)", "", "var t: texture_2d<f32>;", load, "has 4 samples"),
        ("Texture(format: R8Unorm, layers: 2)", "", "var t: texture_2d<f32>;", load, "chosen with `.layer(n)`"),
        (
            "Texture(format: R8Unorm, size: 4, layers: 2)",
            "",
            "var t: texture_1d<f32>;",
            "_ = textureLoad(t, 0, 0);",
            "cannot be 1D",
        ),
        (
            "Texture(format: Rgba8Unorm)",
            "",
            "var t: texture_storage_2d<r32float, write>;",
            store,
            "is Rgba8Unorm, not R32Float",
        ),
        (
            "Texture(format: Rgba8Unorm)",
            "",
            "var t: texture_storage_2d<rgba8unorm, read_write>;",
            store,
            "only R32 formats",
        ),
        ("Buffer()", "", "var<storage> t: array<u32>;", "_ = t[0];", "needs a `count`"),
        ("Buffer(count: 4)", "", "var<storage> t: u32;", "_ = t;", "no runtime-sized array"),
        ("Input(count: 4)", "", "var<storage, read_write> t: array<u32>;", "t[0] = 1;", "the host fills it"),
        ("Buffer()", "", "var<storage> tt: u32;", "_ = tt;", "did you mean `t`"),
        ("Buffer()", "", "struct U { gain: f32 } var<uniform> u: U;", "_ = u.gain;", "nothing fills `gain`"),
        ("Buffer()", "", "override gain: f32;", "_ = gain;", "nothing fills `gain`"),
        ("Buffer()", r#"set: {"u": (1, 2)}"#, "var<uniform> u: vec3f;", "_ = u;", "does not fit its value"),
        (
            "Buffer()",
            r#"bind: {"u": "t"}"#,
            "var<storage, read_write> t: u32; var<storage> u: u32;",
            "t = u;",
            "read `t` and write `next(t)`",
        ),
        (
            r#"Texture(format: R32Float), "s": Sampler()"#,
            "",
            "var t: texture_2d<f32>; var s: sampler;",
            "_ = textureSampleLevel(t, s, vec2f(), 0);",
            "cannot be filtered",
        ),
        (
            r#"Texture(format: R32Float), "s": Sampler()"#,
            "",
            "var t: texture_2d<f32>; var s: sampler; fn at(a: texture_2d<f32>, b: sampler) { _ = textureSampleLevel(a, b, vec2f(), 0); }",
            "at(t, s);",
            "cannot be filtered",
        ),
    ] {
        compute(&format!(r#""t": {declared}"#), fields, wgsl, body).refused(&[cause, "g.ron:", "s.wgsl:1:"]);
    }
}

#[test]
fn a_target_that_does_not_fit_its_shader_shows_both_places() {
    let case = Case::new(
        r#"resources: {"t": Texture(format: R32Uint)}, passes: [Fullscreen(name: "p", shader: "s.wgsl", target: "t")]"#,
        "@fragment fn p() -> @location(0) f32 { return 1; }",
    );
    case.refused(&["must return at least 1 of u32", "g.ron:", "s.wgsl:1:14"]);
}

#[test]
fn a_misspelt_name_suggests_the_near_one() {
    let good = r#"params: {"level": Int(default: 1), "way": Choice(default: "left", options: ["left", "right"])},
        resources: {"counts": Buffer(count: "floor(level)", persistent: true, reset_on: [camera]), "shade": Texture(format: Rgba16Float, size: "output.size")},
        passes: [
            Compute(name: "first", shader: "s.wgsl", entry: "append", over: 1, bind: {"a": "counts"}, set: {"digit": 1}, enabled: "way == 'right'"),
            Use(name: "inner", graph: "sub.ron", bind: {"source": "shade"}, set: {"amount": 1}, after: "first"),
        ]"#;
    let case = |fields: &str| {
        Case::new(fields, COUNTING).graph("sub.ron", r#"ports: ["source"], params: {"amount": Int(default: 0)}"#)
    };
    frameloom::check(&case(good).options()).unwrap();
    for name in [
        "level",
        "right",
        "counts",
        "floor",
        "persistent",
        "camera",
        "Texture",
        "Rgba16Float",
        "size",
        "Compute",
        "append",
        "digit",
        "enabled",
        "source",
        "amount",
        "first",
        "passes",
    ] {
        let last = good.rfind(name).unwrap() + name.len() - 1;
        let misspelt = format!("{}x{}", &good[..last], &good[last..]);
        contains(&case(&misspelt).errors().to_string(), &[&format!("did you mean `{name}`?")]);
    }
    compute("", "", "const SPEED = 1;", "_ = SPED;").refused(&["did you mean `SPEED`?"]);
    Case::new(r#"extends: "@/graphs/std/blom.ron""#, "").refused(&["did you mean `bloom.ron`?"]);
}

#[test]
fn cycles_and_duplicates_are_named_for_what_they_are() {
    let importing = compute("", "", "#import \"a.wgsl\"", "").file("a.wgsl", "#import \"b.wgsl\"");
    importing.file("b.wgsl", "#import \"a.wgsl\"").refused(&["import cycle: a.wgsl -> b.wgsl -> a.wgsl", "b.wgsl:1:9"]);
    let using = Case::new(r#"passes: [Use(name: "u", graph: "a.ron")]"#, "");
    using.graph("a.ron", r#"extends: "g.ron""#).refused(&["recursive graph: g.ron -> a.ron -> g.ron", "a.ron:1:16"]);
    compute("", "", "#import \"a.wgsl\"\nfn twin() {}", "").file("a.wgsl", "fn twin() {}").refused(&[
        "redefinition of `twin`",
        "a.wgsl:1:4",
        "s.wgsl:2:4",
    ]);
    for (fields, cause) in [
        (r#"resources: {"x": Sampler(), "x": Sampler()}"#, "duplicate name `x`"),
        (r#"resources: {"x": Sampler()}, params: {"x": Int(default: 1)}"#, "duplicate name `x`"),
        (r#"resources: {"output": Sampler()}"#, "every graph has `output` already"),
        (r#"params: {"x": Choice(default: "a", options: ["a", "a"])}"#, "duplicate option `a`"),
        (
            r#"passes: [Clear(name: "x", target: "output"), Clear(name: "x", target: "output")]"#,
            "duplicate pass name `x`",
        ),
        (r#"passes: [Clear(name: "x", target: "output", target: "output")]"#, "duplicate field"),
        (r#"resources: {"x": Buffer(count: "y"), "y": Buffer(count: "x")}"#, "the size of `x` depends on itself"),
    ] {
        Case::new(fields, "").refused(&[cause, "g.ron:1:"]);
    }
}

#[test]
fn what_the_language_forbids_is_refused_with_its_cause() {
    let resources = r#""t": Texture(format: R32Float, mips: 2), "d": Texture(format: Depth32Float, size: (3, 3)), "b": Buffer(count: 2), "row": Texture(format: R32Float, size: 2)"#;
    let wgsl = "var row: texture_1d<f32>; @fragment fn f() -> @location(0) vec4f { return vec4f(); } @compute @workgroup_size(1) fn c() { _ = textureLoad(row, 0, 0); }";
    for (passes, cause) in [
        (r#"Copy(name: "p", from: "previous(t)", to: "output")"#, "`previous` needs a persistent resource"),
        (r#"Copy(name: "p", from: "t", to: "b")"#, "from a texture to a texture"),
        (r#"Copy(name: "p", from: "t.mip(2)", to: "output")"#, "`t` has no mip 2"),
        (r#"Copy(name: "p", from: "t", to: "t.mip(1)")"#, "as writable and in another way"),
        (r#"Clear(name: "p", target: "t", run: Once), Copy(name: "q", from: "t", to: "output")"#, "must be persistent"),
        (r#"Clear(name: "p", target: "output", run: OnChange)"#, "must be persistent"),
        (r#"Clear(name: "p", target: "output", enabled: "output.size")"#, "expected one number"),
        (r#"Clear(name: "p", target: "output", value: min(1, 2))"#, "needs quotes"),
        (r#"Clear(name: "a/b", target: "output")"#, "the name of a pass"),
        (r#"Clear(target: "output")"#, "needs the field `name`"),
        (r#"Compute(name: "p", shader: "s.wgsl")"#, "exactly one of `over`, `groups` and `indirect`"),
        (r#"Compute(name: "p", shader: "s.wgsl", indirect: "b")"#, "needs bytes 0 to 12 of `b`, which has 8"),
        (
            r#"Compute(name: "p", shader: "s.wgsl", groups: 1), Fullscreen(name: "q", shader: "s.wgsl", target: "row")"#,
            "used as 2D here",
        ),
        (r#"Fullscreen(name: "p", shader: "s.wgsl", target: "t", blend: Add)"#, "cannot be blended"),
        (r#"Fullscreen(name: "p", shader: "s.wgsl", target: "t", depth: "d")"#, "must have one size"),
        (r#"Fullscreen(name: "p", shader: "s.wgsl", target: "d")"#, "goes in `depth`"),
        (r#"Fullscreen(name: "p", shader: "s.wgsl", target: "t", resolve: "output")"#, "cannot be resolved into"),
        (r#"Draw(name: "p", shader: "s.wgsl", target: "t", vertices: 3)"#, "no @vertex entry point"),
        (r#"Use(name: "p", graph: "sub.ron")"#, "nothing is bound to the port `open`"),
    ] {
        Case::new(&format!("resources: {{{resources}}}, passes: [{passes}]"), wgsl)
            .graph("sub.ron", r#"ports: ["open"]"#)
            .refused(&[cause, "g.ron:1:"]);
    }
    Case::new(r#"resources: {"b": Buffer(count: "frame")}"#, "")
        .refused(&["may not depend on what changes each frame"]);
    compute("", r#"set: {"n": "time"}"#, "override n: f32;", "_ = n;").refused(&["`override n`", "each frame"]);
}

#[test]
fn slips_in_ron_get_advice() {
    for (fields, advice) in [
        ("resources: {a: Buffer()}", "put it in double quotes"),
        (r#"resources: {"a": Texture(format: "R8Unorm")}"#, "write it without quotes"),
        (r#"resources: {"a": Texture(format: R8Unorm, size: output.size / 2)}"#, "an expression needs quotes"),
        (r#"resources: {"a": Texture(format: R8Unorm, samples: 4.5)}"#, "expected a whole number"),
        ("resources: [Buffer()]", "this is a map"),
        (r#"params: {"a": 1.0}"#, "`Float(default: 1)`"),
        (r#"extends: "graphs\base.ron""#, "write paths with `/`"),
        (r#"params: {"a": Float(default: "b"), "b": Float(default: 1)}"#, "`b` must be declared above"),
        (r#"params: {"a": Choice(default: "up", options: ["up"]), "b": Bool(default: "a == up")}"#, "`'up'`"),
        (r#"params: {"a": Bool(default: "1 and 0")}"#, "the operators are || &&"),
    ] {
        Case::new(fields, "").refused(&[advice, "g.ron:1:"]);
    }
}

#[test]
fn shader_errors_have_a_place_and_spell_types_as_wgsl_does() {
    for (wgsl, body, cause) in [
        ("", "var a = vec2f(); var b = vec3f(); _ = a + b;", "can't work with `vec2<f32>` and `vec3<f32>`"),
        ("fn f(a: f32) {}", "var a = 1u; f(a);", "This call is invalid: Argument 0 value doesn't match the type `f32`"),
        ("fn f() -> u32 {}", "", "The `return` statement does not match the declared return type `u32`"),
        ("", "discard;", "forbidden at this stage"),
        ("enable f16;", "", "f16"),
    ] {
        compute("", "", wgsl, body).refused(&[cause, " --> s.wgsl:"]);
    }
}
