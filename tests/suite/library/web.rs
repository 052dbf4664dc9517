//! The library as wasm in Chromium, whose WGSL compiler is stricter than naga.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use frameloom::glam::ivec3;
use frameloom::voxel::{Edit, GRAPH, Material, Scene, Shape, World};
use frameloom::{Camera, Files, Options};
use serde_json::{Value, json};

use super::picture::places;
use super::{browser, run_world, shipped};
use crate::support::{files, frames, open};

const LOADED: &str = "loaded the graph";

const LIFE_GRAPH: &str = r#"Graph(
    resources: {"board": Texture(format: R32Uint, size: (16, 16), persistent: true)},
    passes: [
        Compute(name: "place", shader: "life.wgsl", over: 5, bind: {"written": "board"}, run: Once),
        Compute(name: "breed", shader: "life.wgsl", over: "board", bind: {"written": "next(board)"}),
        Fullscreen(name: "paint", shader: "life.wgsl", target: "output"),
    ],
)"#;

const LIFE_SHADER: &str = "
var board: texture_2d<u32>;
var written: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(5)
fn place(@builtin(local_invocation_index) index: u32) {
    let glider = array(vec2u(4, 2), vec2u(2, 3), vec2u(4, 3), vec2u(3, 4), vec2u(4, 4));
    textureStore(written, glider[index], vec4u(1));
}

@compute @workgroup_size(4, 4)
fn breed(@builtin(global_invocation_id) id: vec3u) {
    let own = textureLoad(board, id.xy, 0).x;
    var neighbours = 0u - own;
    for (var y = 15u; y <= 17; y++) {
        for (var x = 15u; x <= 17; x++) {
            neighbours += textureLoad(board, (id.xy + vec2u(x, y)) % 16, 0).x;
        }
    }
    textureStore(written, id.xy, vec4u(u32((neighbours | own) == 3)));
}

@fragment
fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(1, 0, 0, 1) * f32(textureLoad(board, vec2u(at.xy), 0).x);
}";

/// A glider moves a cell right and down in four generations. This is the picture after so many moves.
fn glider(moves: i32, color: [f64; 4]) -> Value {
    let alive = |(x, y)| [(4, 2), (2, 3), (4, 3), (3, 4), (4, 4)].contains(&(x - moves, y - moves));
    places([16, 16]).flat_map(|place| if alive(place) { color } else { [0.0; 4] }).collect()
}

#[test]
fn life_runs_reloads_with_its_state_and_outlives_a_save_that_only_chromium_refuses() {
    let green = LIFE_SHADER.replace("vec4f(1, 0, 0, 1)", "vec4f(0, 1, 0, 1)");
    let divergent =
        LIFE_SHADER.replace("    var neighbours", "    if own == 1 { workgroupBarrier(); }\n    var neighbours");
    let natively = Options::new("life.ron").files(&files(&[("life.ron", LIFE_GRAPH), ("life.wgsl", &divergent)]));
    frameloom::check(&natively).expect("naga should accept what the browser is to refuse");

    let mut steps = vec![json!({"put": ["life.ron", LIFE_GRAPH]}), json!({"put": ["life.wgsl", LIFE_SHADER]})];
    for load in [
        json!({"open": {"graph": "life.ron", "size": [16, 16], "keep": []}}),
        json!({"save": ["life.wgsl", green]}),
        json!({"save": ["life.wgsl", divergent]}),
        json!({"save": ["life.ron", "Graph(passes: ["]}),
    ] {
        steps.extend([load, json!({"frames": 8}), json!({"read": "output"})]);
    }
    let results = browser::run(steps.into());
    let [first, edited, refused, broken] = results[2..].as_chunks::<3>().0 else { panic!("{results:?}") };

    assert_eq!(first, &[json!([LOADED]), Value::Null, glider(2, [1.0, 0.0, 0.0, 1.0])]);
    assert_eq!(edited, &[json!([LOADED]), Value::Null, glider(4, [0.0, 1.0, 0.0, 1.0])]);
    for ([events, _, picture], words, moves) in
        [(refused, ["uniform control flow", "life.wgsl"], 6), (broken, ["error", "life.ron:1"], 8)]
    {
        assert!(words.iter().all(|word| events.to_string().contains(word)), "{events}");
        assert_eq!(picture, &glider(moves, [0.0, 1.0, 0.0, 1.0]));
    }
}

/// A shader after its imports, with its bindings numbered. Unlike the library, this leaves nothing out.
fn join(path: &Path, seen: &mut BTreeSet<PathBuf>, text: &mut String) {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(path.strip_prefix("@").unwrap_or(path)).canonicalize().unwrap();
    if !seen.insert(path.clone()) {
        return;
    }
    for line in std::fs::read_to_string(&path).unwrap().lines() {
        if let Some(name) = line.strip_prefix("#import").and_then(|rest| rest.split('"').nth(1)) {
            join(&if name.starts_with('@') { name.into() } else { path.with_file_name(name) }, seen, text);
            continue;
        }
        if ["var ", "var<uniform", "var<storage"].iter().any(|start| line.starts_with(start)) {
            *text += &format!("@group(0) @binding({}) ", text.matches("@binding").count());
        }
        text.extend([line, "\n"]);
    }
}

/// With more, lavapipe 22.3 writes out of bounds as it compiles, and crashes only now and then.
#[test]
fn no_shipped_entry_point_uses_more_than_three_uniforms() {
    let mut most = 0;
    for path in shipped("@/shaders/") {
        let mut source = String::new();
        join(Path::new(&path), &mut BTreeSet::new(), &mut source);
        let module = naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{path}: {error}"));
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::empty(), naga::valid::Capabilities::all());
        let info = validator.validate(&module).unwrap();
        for (index, entry) in module.entry_points.iter().enumerate() {
            let uniforms =
                module.global_variables.iter().filter(|(_, variable)| variable.space == naga::AddressSpace::Uniform);
            let used = uniforms.filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty()).count();
            assert!(used <= 3, "`{}` of {path} uses {used}", entry.name);
            most = most.max(used);
        }
    }
    assert_eq!(most, 3);
}

#[test]
fn chromium_compiles_every_entry_point_of_every_shipped_shader() {
    let (mut names, mut steps, mut covered) = (Vec::new(), Vec::new(), BTreeSet::new());
    for path in shipped("@/shaders/") {
        let own = Files::default().read(&path).unwrap();
        if !["@compute", "@vertex", "@fragment"].iter().any(|stage| String::from_utf8_lossy(&own).contains(stage)) {
            continue;
        }
        let (mut seen, mut source) = (BTreeSet::new(), String::new());
        join(Path::new(&path), &mut seen, &mut source);
        let module = naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{path}: {error}"));
        let unset = module.overrides.iter().filter(|(_, constant)| constant.init.is_none());
        let unset = Vec::from_iter(unset.map(|(_, constant)| &constant.name));
        let kernels = module.entry_points.iter().filter(|entry| entry.stage == naga::ShaderStage::Compute);
        let kernels: Value = kernels.map(|entry| (&entry.name, json!(unset))).collect();
        steps.push(json!({"compile": {"source": source, "kernels": kernels}}));
        names.push(path);
        covered.extend(seen);
    }
    assert_eq!(covered.len(), shipped("@/shaders/").len(), "a file has no entry point, and nothing imports it");

    let divergent = "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { if i == 0 { workgroupBarrier(); } }";
    steps.push(json!({"compile": {"source": divergent, "kernels": {}}}));
    let mut errors = browser::run(steps.into());
    assert!(errors.pop().unwrap().is_string(), "errors should be noticed");
    let errors = names.iter().zip(&errors).filter_map(|(name, error)| Some(format!("{name}: {}\n", error.as_str()?)));
    let errors = String::from_iter(errors);
    assert!(errors.is_empty(), "{errors}");
}

/// The mean distance between the numbers, over the mean size of those that are `expected`.
fn relative_error(numbers: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(numbers.len(), expected.len());
    let errors = numbers.iter().zip(expected).map(|(number, expected)| (number - expected).abs());
    errors.sum::<f64>() / expected.iter().map(|number| number.abs()).sum::<f64>()
}

#[test]
fn the_examples_look_in_chromium_as_they_do_natively() {
    let graphs = ["starter", "particles", "fluid", "deferred"].map(|name| format!("@/graphs/examples/{name}.ron"));
    let steps = graphs.iter().flat_map(|graph| {
        [
            json!({"open": {"graph": graph, "size": [96, 54], "keep": []}}),
            json!({"frames": 3}),
            json!({"read": "output"}),
        ]
    });
    for (graph, [events, _, picture]) in graphs.iter().zip(browser::run(steps.collect()).as_chunks().0) {
        assert_eq!(events, &json!([LOADED]), "{graph}");
        let mut runner = open(Options::new(graph).size(96, 54));
        frames(&mut runner, 3);
        let colours = |numbers: Vec<f64>| Vec::from_iter(numbers.chunks(4).flat_map(|texel| texel[..3].to_vec()));
        let (theirs, ours) =
            (serde_json::from_value(picture.clone()).unwrap(), runner.read("output").unwrap().to_f64());
        let error = relative_error(&colours(theirs), &colours(ours));
        assert!(error < 0.05, "{graph}: {error}");
    }
}

/// Rolling ground with a crater, and a glass ball above it.
fn small_world() -> World {
    let heights =
        places([40, 40]).map(|(x, z)| (7.0 + 5.0 * (f64::from(x) / 5.0).sin() * (f64::from(z) / 4.0).cos()) as u32);
    let materials = vec![Material::hex(0), Material::hex(0x55aa33), Material::hex(0xaaccff).glass(0.2, 1.5)];
    let mut world = World::new(Scene::terrain(materials, 40, heights.collect(), vec![(0, 1)]).unwrap());
    world.edit(Edit::erase(Shape::Sphere { centre: ivec3(28, 8, 28), radius: 6.0, material: 1 })).unwrap();
    world.edit(Edit::place(Shape::Sphere { centre: ivec3(16, 17, 20), radius: 5.0, material: 2 })).unwrap();
    world
}

#[test]
fn the_endless_world_grows_the_native_ground() {
    let (mut world, folder) = (World::endless(), tempfile::tempdir().unwrap());
    let scene = folder.path().join("endless.loom");
    world.save(&scene).unwrap();
    let (eye, look) = ([148.3, 172.6, 868.2], [128.0, 150.0, 818.0]);
    let graph =
        r#"Graph(extends: "@/graphs/voxel/voxel.ron", passes: [Clear(name: "dark", target: "hdr", replace: "shade")])"#;
    let mut runner = open(super::graph(graph).size(48, 32).keep("distance"));
    runner.camera = Camera::looking(eye.into(), look.into());
    run_world(&mut world, &mut runner);
    let native = runner.read("distance").unwrap().to_f64();

    let results = browser::run(json!([
        {"put": ["test.ron", graph]},
        {"open": {"graph": "test.ron", "size": [48, 32], "keep": ["distance"]}},
        {"show": {"name": "endless.loom", "bytes": std::fs::read(scene).unwrap(), "eye": eye, "look": look}},
        {"read": "distance"},
    ]));
    let web: Vec<f64> = serde_json::from_value(results[3].clone()).unwrap();
    let agreeing =
        web.iter().zip(&native).filter(|(web, native)| **web > 0.0 && (*web / *native - 1.0).abs() <= 1e-4).count();
    assert!(agreeing + 3 >= native.iter().filter(|distance| **distance > 0.0).count().max(1000), "{agreeing} agree");
}

#[test]
fn the_voxel_graph_finds_the_native_distances_and_keeps_its_tree_over_a_reload() {
    let (mut world, folder) = (small_world(), tempfile::tempdir().unwrap());
    let scene = folder.path().join("small.loom");
    world.save(&scene).unwrap();
    let (eye, look) = ([44.3, 30.7, 51.1], [20.0, 8.0, 20.0]);
    let mut runner = open(Options::new(GRAPH).size(48, 32).keep("distance"));
    runner.camera = Camera::looking(eye.into(), look.into());
    run_world(&mut world, &mut runner);
    let native = runner.read("distance").unwrap().to_f64();
    assert!((300..1200).contains(&native.iter().filter(|distance| **distance > 0.0).count()), "both ground and sky");

    let shader = "@/shaders/std/tone_map.wgsl";
    let text = String::from_utf8(Files::default().read(shader).unwrap().to_vec()).unwrap();
    let results = browser::run(json!([
        {"open": {"graph": GRAPH, "size": [48, 32], "keep": ["distance"]}},
        {"show": {"name": "small.loom", "bytes": std::fs::read(scene).unwrap(), "eye": eye, "look": look}},
        {"read": "distance"},
        {"save": [shader, text.replace("vec4f(color, 1)", "vec4f(0, 1, 0, 1)")]},
        {"frames": 1},
        {"read": "distance"},
        {"read": "output"},
    ]));
    let [opened, _, before, saved, _, after, picture] = &results[..] else { panic!("{results:?}") };
    assert_eq!([opened, saved], [&json!([LOADED]); 2], "nothing should be reset");
    assert_eq!(after, before);
    assert_eq!(picture, &json!([0.0, 1.0, 0.0, 1.0].repeat(48 * 32)));

    // A ray that grazes an edge may round to either side of it.
    let web: Vec<f64> = serde_json::from_value(before.clone()).unwrap();
    let agreeing = web.iter().zip(&native).filter(|(web, native)| (*web - *native).abs() <= *native * 1e-4).count();
    assert!(agreeing >= native.len() - 3, "{agreeing} of {} agree", native.len());
}
