//! Each stated limit refuses, and what is just inside one works.

use super::case::{Case, contains};
use crate::support::run;

fn each(range: std::ops::Range<usize>, text: impl Fn(usize) -> String) -> String {
    range.map(text).collect()
}

fn nested(depth: usize, open: &str, core: &str, close: &str) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

const CLEAR: &str = r#"Clear(name: "c", target: "output")"#;

#[test]
fn graphs_past_a_limit_are_refused() {
    let repeats = |depth, count| {
        format!("passes: [{}]", nested(depth, &format!(r#"Repeat(name: "r", count: {count}, passes: ["#), CLEAR, "])"))
    };
    let value = |text: String| format!(r#"params: {{"p": Float(default: "{text}")}}"#);
    let chain =
        |link: &dyn Fn(usize) -> String| format!(r#"params: {{"p0": Int(default: 1), {}}}"#, each(1..3000, link));
    let sizes = |link: &dyn Fn(usize) -> usize| {
        let links = each(1..3000, |n| format!(r#""b{n}": Buffer(count: "b{}"),"#, link(n)));
        format!(
            r#"params: {{"p": Int(default: 1)}}, resources: {{"b0": Buffer(count: "p"), {links} "b3000": Buffer(count: 1)}}"#
        )
    };
    let hoard =
        each(0..9, |n| format!(r#""t{n}": Texture(format: Rgba32Float, size: (8192, 8192), persistent: true),"#));
    for (fields, cause) in [
        (repeats(1, 65537), "past the limit of 65536"),
        (repeats(8, 65536), "past the limit of 100000 passes and resources"),
        (repeats(9, 1), "nested past the limit of 8"),
        (repeats(5000, 1), "nested deeper than the limit"),
        (value("1 + ".repeat(400) + "1"), "past the limit of 400 terms"),
        (value(nested(33, "(", "1", ")")), "32 nested brackets"),
        (value("-".repeat(100_000)), "past the limit of 400 terms"),
        (chain(&|n| format!(r#""p{n}": Int(default: "p{0} + p{0}"),"#, n - 1)), "past the limit of 2000 terms"),
        (chain(&|n| format!(r#""p{n}": Int(default: "p{}"),"#, n - 1)), "past the limit of 2000 terms"),
        (sizes(&|n| n - 1), "past the limit of 2000 terms"),
        (sizes(&|n| n + 1), "past the limit of 128 deep"),
        (
            format!(
                "resources: {{{hoard}}}, passes: [{}]",
                each(0..9, |n| format!(r#"Clear(name: "c{n}", target: "t{n}"),"#))
            ),
            "past the limit of 8.0 GiB",
        ),
        (
            r#"resources: {"b": Buffer(count: 1e30)}, passes: [Clear(name: "c", target: "b")]"#.into(),
            "past the device's limit of 256.0 MiB",
        ),
        (
            r#"resources: {"t": Texture(format: R8Unorm, layers: 257)}, passes: [Clear(name: "c", target: "t")]"#
                .into(),
            "past the device's limit of 256",
        ),
        (" ".repeat(16 << 20), "the limit of 16 MiB"),
    ] {
        contains(&Case::new(&fields, "").errors().to_string(), &[cause, "g.ron"]);
    }
    frameloom::check(&Case::new(&repeats(8, 3), "").options()).unwrap();
}

#[test]
fn subgraphs_are_counted_written_out() {
    let using = |levels: usize, uses: usize, last: &str| {
        let level = |next: usize| {
            format!("passes: [{}]", each(0..uses, |n| format!(r#"Use(name: "u{n}", graph: "{next}.ron"),"#)))
        };
        let top = Case::new(&level(0), "").graph(&format!("{levels}.ron"), last);
        (0..levels).fold(top, |case, n| case.graph(&format!("{n}.ron"), &level(n + 1)))
    };
    let params = format!("params: {{{}}}", each(0..2000, |n| format!(r#""p{n}": Int(default: 1),"#)));
    using(31, 1, "").refused(&["graphs are nested past the limit of 32"]);
    using(20, 10, "").refused(&["past the limit of 100000"]);
    using(3, 10, &params).refused(&["past the limit of 100000"]);
    frameloom::check(&using(30, 1, "").options()).unwrap();
}

const GRAPH: &str =
    r#"resources: {"a": Buffer(count: 1, init: 1)}, passes: [Compute(name: "main", shader: "s.wgsl", groups: 1)]"#;

fn shader(declarations: &str, body: &str) -> String {
    format!(
        "var<storage, read_write> a: array<u32>;\n{declarations}\n@compute @workgroup_size(1) fn main() {{ let x = a[0]; {body} }}"
    )
}

#[test]
fn shaders_past_a_limit_are_refused() {
    let chain = |first: &str, length, link: &str| {
        first.to_owned() + &each(1..length, |n| link.replace('N', &n.to_string()).replace('M', &(n - 1).to_string()))
    };
    let buffers = each(0..8, |n| format!("var<storage> b{n}: u32;"));
    for (wgsl, cause) in [
        (shader("", &format!("a[0] = x{};", " + x".repeat(100_000))), "limit of 5000 chained operators"),
        (shader("", &format!("a[0] = {};", nested(100_000, "(", "x", ")"))), "nested past the limit of 120"),
        (
            shader("", &format!("if x == 0 {{}}{}", " else if x == 1 {}".repeat(100_000))),
            "limit of 5000 chained operators",
        ),
        (shader(&format!("alias T = {};", nested(100_000, "array<", "u32", ", 1>")), ""), "limit"),
        (shader("", &nested(120, "{", "", "}")), "nested past the limit of 120"),
        (shader(&chain("fn f0() {}", 60, "fn fN() { fM(); fM(); }"), "f59();"), "limit of 2000000 tokens"),
        (shader(&chain("struct S0 { a: u32 }", 28, "struct SN { a: SM, b: SM }"), ""), "limit of 2000000 tokens"),
        (shader(&chain("override o0 = 1u;", 60, "override oN = oM + oM;"), ""), "limit of 2000000 tokens"),
        (shader(&chain("fn f0() {}", 600, "fn fN() { fM(); }"), ""), "limit of 500 deep"),
        (shader(&chain("", 20_001, "const cN = 1;"), ""), "limit of 20000 declarations"),
        (shader("", "var big: array<u32, 100000000>; big[x] = 1; a[0] = big[1];"), "limit of 65536 bytes"),
        (shader("var<private> big: array<u32, 20000>;", "a[0] = big[x];"), "limit of 65536 bytes"),
        (shader("var<workgroup> tile: array<u32, 4097>;", "a[0] = tile[x];"), "16400 bytes of workgroup memory"),
        (shader("", "").replace("size(1)", "size(32, 32)"), "past the device's limit of 256 threads"),
        (shader("override side = 512;", "").replace("size(1)", "size(side)"), "past the device's limit of 256 threads"),
    ] {
        contains(&Case::new(GRAPH, &wgsl).errors().to_string(), &[cause, "s.wgsl"]);
    }
    let many = GRAPH.replace(r#""a":"#, &(each(0..8, |n| format!(r#""b{n}": Buffer(),"#)) + r#""a":"#));
    Case::new(&many, &shader(&buffers, &each(0..8, |n| format!("a[0] += b{n};"))))
        .refused(&["9 storage buffers in one stage"]);
    let wide = shader("var<uniform> b0: array<vec4u, 4097>;", "a[0] = b0[x].x;");
    Case::new(&many, &wide).refused(&["a uniform of 65552 bytes"]);
    let importing = (0..70)
        .fold(Case::new(GRAPH, "#import \"0\""), |case, n| case.file(&n.to_string(), format!("#import \"{}\"", n + 1)));
    importing.refused(&["imports are nested past the limit of 64"]);
}

#[test]
fn deep_shaders_inside_the_limits_are_checked_and_run_by_the_program() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("g.ron"), format!("Graph({GRAPH})")).unwrap();
    let calls = each(1..400, |n| format!("fn f{n}(x: u32) -> u32 {{ return f{}(x) + 1; }}", n - 1));
    for (wgsl, expected) in [
        (shader("", &format!("a[0] = x{};", " + x".repeat(3999))), 4000),
        (
            shader(
                "",
                &format!("let v0 = x; {} a[0] = v4000;", each(1..4001, |n| format!("let v{n} = v{} + x;", n - 1))),
            ),
            4001,
        ),
        (shader(&format!("fn f0(x: u32) -> u32 {{ return x; }} {calls}"), "a[0] = f399(x);"), 400),
        (
            shader("", &format!("{} {{ a[0] = 7; }}", each(2..60, |n| format!("if x == {n} {{ a[0] = {n}; }} else ")))),
            7,
        ),
    ] {
        std::fs::write(folder.path().join("s.wgsl"), wgsl).unwrap();
        for args in ["check g.ron", "render g.ron --size 1x1 --dump a=a.npy"] {
            let output = run(folder.path(), args);
            assert!(output.status.success(), "{args} for {expected}: {output:?}");
        }
        let dump = std::fs::read(folder.path().join("a.npy")).unwrap();
        assert_eq!(npyz::NpyFile::new(&dump[..]).unwrap().into_vec::<u32>().unwrap(), [expected]);
    }
}
