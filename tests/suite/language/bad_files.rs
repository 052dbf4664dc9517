//! Missing, empty, truncated and malformed files of every kind that a graph reads.

use image::{ImageFormat, Rgb, Rgb32FImage, RgbImage};

use super::case::{Case, contains};
use super::files::{encode, npy};
use crate::support::run;

const GRAPH: &str = r#"Graph(
    params: {"tint": Color(default: (1, 0.5, 0), doc: "Teinte é"), "way": Choice(default: "a", options: ["a", "b"])},
    resources: {
        "png": Image(file: "p.png"), "jpeg": Image(file: "p.jpg"), "hdr": Image(file: "p.hdr"), "exr": Image(file: "p.exr"),
        "table": Buffer(file: "t.npy"), "half": Texture(format: Rgba16Float, size: "output.size / 2", mips: 2),
    },
    passes: [
        Repeat(name: "r", count: 2, index: "i", passes: [
            Fullscreen(name: "paint", shader: "s.wgsl", target: "half.mip(i)", blend: Add, enabled: "way == 'a' && i < 2"),
        ]),
        Use(name: "u", graph: "sub.ron", bind: {"source": "half"}),
    ],
)"#;

/// A config, and all that it leads to.
fn project() -> Vec<(&'static str, Vec<u8>)> {
    let bytes = RgbImage::from_fn(8, 8, |x, y| Rgb([x as u8 * 30, y as u8 * 30, 0]));
    let floats = Rgb32FImage::from_fn(2, 2, |x, y| Rgb([x as f32, y as f32, 2.0]));
    let shader = "#import \"i.wgsl\"\n/* é */ @fragment fn paint() -> @location(0) vec4f { return tint * table[0]; }";
    vec![
        ("c.ron", br#"Config(graph: "g.ron", set: {"tint": (1, 1, 1), "way": "a"}, off: ["r[1]/paint"])"#.into()),
        ("g.ron", GRAPH.into()),
        ("sub.ron", br#"Graph(ports: ["source"], passes: [Copy(name: "c", from: "source", to: "output")])"#.into()),
        ("s.wgsl", shader.into()),
        ("i.wgsl", b"var<uniform> tint: vec4f; @group(0) @binding(1) var<storage> table: array<f32>;".into()),
        ("p.png", encode(bytes.clone(), ImageFormat::Png)),
        ("p.jpg", encode(bytes, ImageFormat::Jpeg)),
        ("p.hdr", encode(floats.clone(), ImageFormat::Hdr)),
        ("p.exr", encode(floats, ImageFormat::OpenExr)),
        ("t.npy", npy(&[2, 2], npyz::Order::C, &[1.0f32; 4])),
    ]
}

/// The errors of the project with one file replaced, as they print. A panic shows as one.
fn errors_with(project: &[(&str, Vec<u8>)], name: &str, contents: &[u8]) -> Option<String> {
    let case =
        project.iter().fold(Case::new("", ""), |case, (name, contents)| case.file(name, contents)).file(name, contents);
    let errors = frameloom::check(&frameloom::Options::new("c.ron").files(&case.0).size(4, 4)).err()?.to_string();
    assert!(!errors.contains("crashed"), "{errors}\nfor {:?}", String::from_utf8_lossy(contents));
    Some(errors)
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_refused_by_name() {
    let project = project();
    assert_eq!(errors_with(&project, "other", b""), None);
    for (name, contents) in &project {
        // The last 12 bytes of a PNG hold nothing of the picture.
        for length in (0..contents.len() - if *name == "p.png" { 12 } else { 0 }).step_by(3) {
            let errors = errors_with(&project, name, &contents[..length])
                .unwrap_or_else(|| panic!("{length} bytes of {name} pass"));
            // An import that ends between declarations is valid, and what it lacks is missed in the importer.
            contains(
                &errors,
                &[if *name == "i.wgsl" && errors.contains("no definition in scope") { "s.wgsl" } else { name }],
            );
        }
    }
}

/// `FRAMELOOM_MUTATIONS` sets how many are tried of each file.
#[test]
fn random_damage_never_panics() {
    let rounds = std::env::var("FRAMELOOM_MUTATIONS").map_or(100, |rounds| rounds.parse().unwrap());
    let (project, mut random) = (project(), fastrand::Rng::with_seed(1));
    let pieces: Vec<_> = "( ) [ ] { } < > \" ' , : ; / // /* # @ - . \\ \r \n \t \0 é 画 \u{202e} 0 -1 1e999 NaN 99999999999 next( r\" None".split(' ').collect();
    for (name, contents) in &project {
        let mut refused = 0;
        for _ in 0..rounds {
            let mut damaged = contents.clone();
            for _ in 0..random.u8(1..4) {
                let (at, from) = (random.usize(..damaged.len()), random.usize(..contents.len()));
                let new = match random.u8(..3) {
                    0 => vec![random.u8(..)],
                    1 => random.choice(&pieces).unwrap().as_bytes().to_vec(),
                    _ => contents[from..contents.len().min(from + random.usize(1..12))].to_vec(),
                };
                let replaced = if random.bool() { new.len() } else { random.usize(..4) };
                damaged.splice(at..damaged.len().min(at + replaced), new);
            }
            refused += usize::from(errors_with(&project, name, &damaged).is_some());
        }
        assert!(refused > rounds / 4, "only {refused} damaged copies of {name} were refused");
    }
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    let header = |shape: &str| {
        let text = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n");
        [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
    };
    let project = project();
    let deep = format!("{}1{}", "(".repeat(40), ",)".repeat(40));
    for file in [
        header("(99999999999,)"),
        header("(99999999999, 99999999999, 0)"),
        header("(0,)"),
        header(&deep),
        b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(),
    ] {
        contains(&errors_with(&project, "t.npy", &file).unwrap(), &["t.npy"]);
    }
    let vast = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 900000 +X 900000\n";
    contains(&errors_with(&project, "p.hdr", vast).unwrap(), &["p.hdr", "8192"]);
}

#[test]
fn the_program_names_a_bad_file_and_the_cause_and_exits_with_1() {
    let (folder, project) = (tempfile::tempdir().unwrap(), project());
    project.iter().for_each(|(name, contents)| std::fs::write(folder.path().join(name), contents).unwrap());
    let refused = |command: &str, parts: &[&str]| {
        let output = run(folder.path(), command);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && output.stdout.is_empty() && !message.contains("panic"),
            "{command}: {message}"
        );
        contains(&message, parts);
    };
    for (name, contents) in &project {
        let path = folder.path().join(name);
        std::fs::remove_file(&path).unwrap();
        refused("render c.ron --out x.png", &[name, "cannot read"]);
        std::fs::create_dir(&path).unwrap();
        refused("plan c.ron", &[name, "not a plain file"]);
        std::fs::remove_dir(&path).unwrap();
        std::fs::write(&path, b"").unwrap();
        refused("check c.ron i.wgsl", &[name, "empty"]);
        std::fs::write(&path, b"\xff\xfe\x00 not this").unwrap();
        refused(
            "profile c.ron",
            &[name, if name.contains(".ron") || name.contains(".wgsl") { "not UTF-8" } else { "cannot read" }],
        );
        std::fs::write(&path, contents).unwrap();
    }
    assert!(!folder.path().join("x.png").exists());
    assert!(run(folder.path(), "render c.ron --size 4x4 --out x.png").status.success());
}
