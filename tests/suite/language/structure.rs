//! How graphs are put together: `Use`, `Repeat`, `extends`, toggles and fallbacks.

use super::case::{COUNTING, Case, append, contains, read, step};
use crate::support::{frames, open};

const A: &str = r#"resources: {"a": Buffer(count: 1)}"#;

/// A subgraph that appends its param `n` and then 0.
fn with_subgraph(case: Case) -> Case {
    let passes = [append("first", "n", ""), append("second", "0", "")].join(",");
    case.graph("sub.ron", &format!(r#"ports: ["a"], params: {{"n": Int(default: 1)}}, passes: [{passes}]"#))
}

/// `a` with the passes `off` switched off.
fn digits(case: &Case, off: &[&str]) -> f64 {
    step(&mut open(off.iter().fold(case.options().keep("a"), |options, pass| options.toggle(pass, false))), "a")
}

#[test]
fn a_subgraph_takes_ports_by_name_and_inherits_no_params() {
    let passes = r#"Use(name: "x", graph: "sub.ron"), Use(name: "y", graph: "sub.ron", set: {"n": "n + 1"})"#;
    let case =
        with_subgraph(Case::new(&format!(r#"params: {{"n": Int(default: 5)}}, {A}, passes: [{passes}]"#), COUNTING));
    assert_eq!([&[][..], &["x"], &["y/second"]].map(|off| digits(&case, off)), [1060.0, 60.0, 106.0]);
    assert_eq!(step(&mut open(case.options().keep("a").set("x/n", 2).set("n", 6)), "a"), 2070.0);
}

#[test]
fn an_atomic_subgraph_toggles_only_as_a_whole() {
    let case = with_subgraph(Case::new(
        &format!(r#"{A}, passes: [Use(name: "x", graph: "sub.ron", atomic: true)]"#),
        COUNTING,
    ));
    assert_eq!([digits(&case, &[]), digits(&case, &["x"])], [10.0, 0.0]);
    let refusal = frameloom::check(&case.options().toggle("x/first", false)).unwrap_err();
    contains(&refusal.to_string(), &["`x/first` is part of `x`, which toggles only as a whole"]);
}

#[test]
fn rounds_are_counted_by_expressions_and_toggled_by_index() {
    let inner = format!(r#"Repeat(name: "y", count: "i", index: "j", passes: [{}])"#, append("x", "j + 1", ""));
    let case =
        Case::new(&format!(r#"{A}, passes: [Repeat(name: "r", count: 4.9, index: "i", passes: [{inner}])]"#), COUNTING);
    let offs: [&[&str]; 5] = [&[], &["r[2]"], &["r/y[0]/x"], &["r[3]/y[1]/x"], &["r/y/x"]];
    assert_eq!(offs.map(|off| digits(&case, off)), [112123.0, 1123.0, 223.0, 11213.0, 0.0]);
}

#[test]
fn each_round_has_its_own_resources() {
    let case = Case::new(r#"passes: [Repeat(name: "r", count: 2, index: "i", passes: [Use(name: "u", graph: "own.ron", set: {"n": "i + 1"})])]"#, COUNTING)
        .graph("own.ron", &format!(r#"params: {{"n": Int(default: 0)}}, resources: {{"a": Buffer(count: "n", persistent: true)}}, passes: [{}]"#, append("x", "n", "")));
    assert_eq!(case.results(["r[0]/u/a", "r[1]/u/a"]), [vec![11.0], vec![22.0, 0.0]]);
}

#[test]
fn a_path_names_a_resource_of_a_subgraph_above() {
    let case = Case::new(
        r#"resources: {"a": Buffer(count: 3)}, passes: [
            Use(name: "inner", graph: "own.ron"),
            Compute(name: "take", shader: "s.wgsl", over: "inner/list", bind: {"b": "inner/list"}),
            Compute(name: "add", shader: "s.wgsl", over: "inner/list.count / 2", bind: {"b": "inner/list"}),
        ]"#,
        COUNTING,
    );
    assert_eq!(case.graph("own.ron", r#"resources: {"list": Buffer(count: 2, init: 4)}"#).result("a"), [9.0, 5.0, 0.0]);
}

#[test]
fn choices_are_passed_to_subgraphs_by_name() {
    let passes = r#"Use(name: "x", graph: "pick.ron", set: {"way": "way"}), Use(name: "y", graph: "pick.ron", set: {"way": "'up'"})"#;
    let case = Case::new(
        &format!(r#"params: {{"way": Choice(default: "down", options: ["down", "up"])}}, {A}, passes: [{passes}]"#),
        COUNTING,
    );
    let pick = format!(
        r#"ports: ["a"], params: {{"way": Choice(default: "none", options: ["none", "up", "down"])}}, passes: [{}]"#,
        append("x", "way", "")
    );
    assert_eq!(case.graph("pick.ron", &pick).result("a"), [21.0]);
}

#[test]
fn extends_puts_passes_last_or_before_after_or_in_place_of_others() {
    let extended = |passes: &[String]| {
        let base = format!(
            r#"params: {{"k": Int(default: 7)}}, {A}, passes: [{}, Use(name: "u", graph: "sub.ron", set: {{"n": 3}})]"#,
            append("x", "2", "")
        );
        let case =
            with_subgraph(Case::new(&format!(r#"extends: "base.ron", passes: [{}]"#, passes.join(",")), COUNTING));
        case.graph("base.ron", &base).result("a")[0]
    };
    assert_eq!(extended(&[append("new", "k", "")]), 2307.0);
    assert_eq!(
        extended(&[
            append("p", "8", r#"before: "x""#),
            append("q", "9", r#"after: "x""#),
            append("r", "7", r#"after: "x""#)
        ]),
        829730.0
    );
    assert_eq!(extended(&[append("u", "9", r#"replace: "u""#), append("q", "8", r#"before: "u""#)]), 289.0);
    // A pass inside a subgraph sees the names of both graphs.
    assert_eq!(
        extended(&[append("p", "k + n - 1", r#"after: "u/first""#), append("q", "5", r#"replace: "u/second""#)]),
        2395.0
    );
}

#[test]
fn extends_chains_and_reaches_into_repeats_and_keeps_the_paths_of_each_file() {
    let repeat = format!(
        r#"{A}, passes: [Repeat(name: "r", count: 2, index: "i", passes: [{}])]"#,
        append("x", "1", "").replace("s.wgsl", "../s.wgsl")
    );
    let case =
        Case::new(&format!(r#"extends: "middle.ron", passes: [{}]"#, append("z", "9", r#"before: "r/y""#)), COUNTING)
            .graph(
                "middle.ron",
                &format!(r#"extends: "deep/base.ron", passes: [{}]"#, append("y", "i + 2", r#"after: "r/x""#)),
            )
            .graph("deep/base.ron", &repeat);
    assert_eq!([digits(&case, &[]), digits(&case, &["r[0]/y"])], [192193.0, 19193.0]);
}

#[test]
fn a_fallback_is_converted_and_scaled_and_holds_when_its_group_is_off() {
    let case = Case::new(
        r#"resources: {"small": Texture(format: Rgba8Unorm, size: (1, 1), init: (1, 0, 1)), "middle": Texture(format: Rgba32Float, size: (3, 3))},
        passes: [Use(name: "outer", graph: "outer.ron", bind: {"output": "middle"}), Use(name: "last", graph: "effect.ron", bind: {"source": "middle"})]"#,
        "var source: texture_2d<f32>; @fragment fn double() -> @location(0) vec4f { return 2 * textureLoad(source, vec2u(), 0); }",
    )
    .graph("outer.ron", r#"ports: ["small"], passes: [Use(name: "inner", graph: "effect.ron", bind: {"source": "small"})]"#)
    .graph("effect.ron", r#"ports: ["source"], passes: [Fullscreen(name: "double", shader: "s.wgsl", target: "output", fallback: {"output": "source"})]"#);
    let mut runner = case.open(&[]);
    for (pass, on, gain) in [
        ("outer", true, 4.0),
        ("outer/inner/double", false, 2.0),
        ("last", false, 1.0),
        ("outer", false, 1.0),
        ("last", true, 2.0),
    ] {
        runner.toggle(pass, on).unwrap();
        frames(&mut runner, 1);
        assert_eq!(read(&runner, "output"), [gain, 0.0, gain, gain].repeat(4), "{pass}");
    }
}

#[test]
fn a_fallback_serves_a_pass_below_that_only_changes_its_target() {
    let case = with_subgraph(Case::new(
        &format!(
            r#"resources: {{"a": Buffer(count: 1), "b": Buffer(count: 1, init: 3)}}, passes: [
                Compute(name: "take", shader: "s.wgsl", over: 1, fallback: {{"a": "b"}}),
                Use(name: "u", graph: "sub.ron", bind: {{"a": "next(a)"}}), {},
            ]"#,
            append("x", "2", "")
        ),
        COUNTING,
    ));
    assert_eq!([&[][..], &["take"], &["take", "u"]].map(|off| digits(&case, off)), [4102.0, 3102.0, 32.0]);
}

#[test]
fn a_file_is_imported_once_from_beside_its_importer_or_from_the_library() {
    let case = Case::new(
        r#"resources: {"seen": Buffer()}, passes: [Compute(name: "sum", shader: "s.wgsl", groups: 1)]"#,
        "#import \"lib/left.wgsl\"\n#import \"lib/../lib/base.wgsl\"\n#import \"@/shaders/std/color.wgsl\"\n// #import \"none.wgsl\"
        @compute @workgroup_size(1) fn sum() { seen = LEFT + BASE + luminance(vec3f(1)); }",
    );
    let case = case.file("lib/left.wgsl", "#import \"base.wgsl\"\nconst LEFT = BASE * 10;");
    super::case::near(
        &case.file("lib/base.wgsl", "const BASE = 2.0; var<storage, read_write> seen: f32;").result("seen"),
        &[23.0],
        1e-4,
    );
}
