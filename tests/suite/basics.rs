//! The smallest runs, through the library and through the program.

use frameloom::Options;

use crate::support::{files, frames, open, succeed};

const RAMP: [(&str, &str); 2] = [
    (
        "ramp.ron",
        r#"Graph(params: {"gain": Float(default: 1)}, passes: [Fullscreen(name: "ramp", shader: "ramp.wgsl", target: "output")])"#,
    ),
    (
        "ramp.wgsl",
        "var<uniform> gain: f32; @fragment fn ramp(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv * gain, 0, 1); }",
    ),
];

#[test]
fn a_param_reaches_the_shader() {
    let mut runner = open(Options::new("ramp.ron").files(&files(&RAMP)).size(2, 1).set("gain", 2.0));
    frames(&mut runner, 1);
    assert_eq!(runner.read("output").unwrap().to_f64(), [0.5, 1.0, 0.0, 1.0, 1.5, 1.0, 0.0, 1.0]);
}

#[test]
fn a_picture_is_saved_as_srgb() {
    let folder = tempfile::tempdir().unwrap();
    RAMP.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    succeed(folder.path(), "render ramp.ron --size 2x1 --out ramp.png");
    assert_eq!(image::open(folder.path().join("ramp.png")).unwrap().into_rgb8().into_raw(), [137, 188, 0, 225, 188, 0]);
}
