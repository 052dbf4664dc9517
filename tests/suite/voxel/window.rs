//! The real window, under Xvfb, driven by xdotool. Set `FRAMELOOM_SHOTS` to a folder to keep the screenshots.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use frameloom::Files;
use frameloom::glam::IVec3;
use frameloom::voxel::{Edit, Material, Scene, Shape, World};
use image::RgbImage;

use super::model::region;
use crate::support::{PATIENCE, program};

const SIZE: [u32; 2] = [900, 640];

/// A display of its own with the program's window filling it.
struct Desktop {
    app: Child,
    server: Child,
    display: String,
    folder: PathBuf,
}

impl Drop for Desktop {
    fn drop(&mut self) {
        let _ = (self.app.kill(), self.app.wait());
        // Asked to end, so that it removes its socket.
        let _ = (Command::new("kill").arg(self.server.id().to_string()).status(), self.server.wait());
    }
}

impl Desktop {
    fn start(folder: &Path, args: &str) -> Self {
        let screen = format!("{}x{}", SIZE[0], SIZE[1]);
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", &format!("{screen}x24")]);
        let mut server =
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb, which tools/setup.sh installs");
        let display = format!(":{}", BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let mut app = program(folder);
        app.args(args.split(' ')).args(["--size", &screen]).env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1");
        let app = app.stderr(std::fs::File::create(folder.join("stderr")).unwrap()).spawn().unwrap();
        Self { app, server, display, folder: folder.to_owned() }
    }

    fn act(&self, actions: &str) {
        assert!(
            Command::new("xdotool").args(actions.split(' ')).env("DISPLAY", &self.display).status().unwrap().success(),
            "{actions}"
        );
    }

    /// Without a window manager nothing else gives the window the keyboard.
    fn keys(&self, keys: &str) {
        self.act(&format!("search --name Frameloom windowfocus --sync key --window 0 {keys}"));
    }

    fn click(&self, x: u32, y: u32) {
        self.act(&format!("mousemove {x} {y} click 1"));
    }

    fn said(&self) -> String {
        std::fs::read_to_string(self.folder.join("stderr")).unwrap()
    }

    /// The end of an XWD file is its pixels, as blue, green, red and a spare byte.
    fn screenshot(&self) -> RgbImage {
        let dump = Command::new("xwd").args(["-root", "-silent", "-display", &self.display]).output().unwrap().stdout;
        let pixels = dump[dump.len() - (SIZE[0] * SIZE[1] * 4) as usize..]
            .chunks(4)
            .flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]);
        RgbImage::from_raw(SIZE[0], SIZE[1], pixels.collect()).unwrap()
    }

    /// Waits until the screen shows what `name` says.
    #[track_caller]
    fn see(&self, name: &str, shows: impl Fn(&RgbImage) -> bool) -> RgbImage {
        let start = Instant::now();
        loop {
            let (shot, late) = (self.screenshot(), start.elapsed() > PATIENCE);
            if shows(&shot) || late {
                std::env::var_os("FRAMELOOM_SHOTS")
                    .iter()
                    .for_each(|folder| shot.save(Path::new(folder).join(name).with_extension("png")).unwrap());
                assert!(shows(&shot), "never saw {name}; the program said: {}", self.said());
                return shot;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    fn see_color(&self, name: &str, color: [u8; 3]) {
        self.see(name, |shot| shot.get_pixel(700, 200).0.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 1));
    }

    /// There is no window manager to give it a close button.
    fn press_close(&self) {
        self.keys("ctrl+q");
    }

    fn ended_well(&mut self) -> bool {
        self.see("the end", |shot| shot.pixels().all(|pixel| pixel.0 == [0; 3]));
        self.app.wait().unwrap().success()
    }
}

fn count(shot: &RgbImage, is: impl Fn([i32; 3]) -> bool) -> usize {
    shot.enumerate_pixels().filter(|(x, y, pixel)| *x > 320 && *y > 260 && is(pixel.0.map(i32::from))).count()
}

fn has_errors(shot: &RgbImage) -> bool {
    count(shot, |pixel| pixel == [56, 16, 20]) > 25_000
}

const GRAPH: &str = r#"Graph(
    params: {"level": Float(default: 1, range: (0, 1))},
    resources: {"picture": Texture(format: Rgba16Float)},
    passes: [
        Fullscreen(name: "paint", shader: "paint.wgsl", target: "picture"),
        Fullscreen(name: "invert", shader: "invert.wgsl", target: "output", fallback: {"output": "picture"}),
    ],
)"#;

const INVERT: &str = "var picture: texture_2d<f32>;
    @fragment fn invert(@builtin(position) at: vec4f) -> @location(0) vec4f { return 1 - textureLoad(picture, vec2u(at.xy), 0); }";

fn paint(folder: &Path, color: &str) {
    let text = format!(
        "var<uniform> level: f32;\nvar<uniform> time: f32;\n@fragment fn paint() -> @location(0) vec4f {{\n    {color}\n}}\n"
    );
    std::fs::write(folder.join("paint.wgsl"), text).unwrap();
}

fn painted_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.ron"), GRAPH).unwrap();
    std::fs::write(folder.path().join("invert.wgsl"), INVERT).unwrap();
    paint(folder.path(), "return vec4f(level, 0, 0, 1);");
    folder
}

#[test]
fn a_toggle_a_save_and_a_slider_change_the_picture_and_a_bad_save_does_not() {
    let folder = painted_folder();
    let mut desktop = Desktop::start(folder.path(), "a.ron");
    desktop.see_color("graph 1 inverted red", [0, 255, 255]);
    desktop.click(70, 59);
    desktop.see_color("graph 2 toggled", [255, 0, 0]);
    paint(folder.path(), "return vec4f(0, level, 0, 1);");
    desktop.see_color("graph 3 saved", [0, 255, 0]);

    paint(folder.path(), "return vec4f(0, 0, levl, 1);");
    desktop.see("graph 4 the error over the last good graph", |shot| {
        has_errors(shot) && shot.get_pixel(700, 200).0 == [0, 255, 0]
    });
    assert!(
        desktop.said().contains("paint.wgsl:4:24") && desktop.said().contains("return vec4f(0, 0, levl, 1);"),
        "{}",
        desktop.said()
    );
    paint(folder.path(), "return vec4f(0, 0, level, 1);");
    desktop.see("graph 5 mended", |shot| !has_errors(shot) && shot.get_pixel(700, 200).0 == [0, 0, 255]);

    desktop.act("mousemove 100 163 mousedown 1");
    desktop.see("graph 6 slid", |shot| (100..230).contains(&shot.get_pixel(700, 200).0[2]));
    desktop.act("mouseup 1");
    desktop.press_close();
    assert!(desktop.ended_well());
}

#[test]
fn after_a_frame_that_does_not_end_the_window_comes_back_with_the_last_good_graph() {
    let folder = painted_folder();
    let desktop = Desktop::start(folder.path(), "a.ron --frame-limit 6");
    desktop.see_color("hang 1 before", [0, 255, 255]);
    paint(folder.path(), "var x = time; loop { x = sin(x) + cos(x * level); if x > 9 { break; } } return vec4f(x);");
    desktop.see("hang 2 recovered", |shot| has_errors(shot) && shot.get_pixel(700, 200).0 == [0, 255, 255]);
    assert!(desktop.said().contains("did not finish"), "{}", desktop.said());
    paint(folder.path(), "return vec4f(0, level, 0, 1);");
    desktop.see_color("hang 3 mended", [255, 0, 255]);
}

#[test]
fn the_brush_edits_a_scene_and_closing_asks_before_edits_are_lost() {
    let folder = tempfile::tempdir().unwrap();
    let (path, slab) = (folder.path().join("slab.loom"), region([0; 3], [64, 12, 64]));
    World::new(Scene::new(vec![Material::hex(0x30a030); 2], || slab.voxels().map(|at| (at, 1))).unwrap())
        .save(&path)
        .unwrap();
    let saved = || World::open(&Files::default(), &path, &Default::default()).unwrap();
    let mut desktop = Desktop::start(folder.path(), "slab.loom --eye 32,60,80 --look 32,12,32 --config mobile");
    let (green, red) =
        (|shot: &RgbImage| count(shot, |[r, g, _]| g > r + 50), |shot: &RgbImage| count(shot, |[r, g, _]| r > g + 40));
    let first = desktop.see("brush 1 the scene", |shot| green(shot) > 40_000);

    desktop.keys("2");
    desktop.click(450, 320);
    desktop.see("brush 2 placed", |shot| red(shot) > 1000);
    desktop.keys("ctrl+z");
    desktop.see("brush 3 undone", |shot| red(shot) == 0);
    desktop.keys("ctrl+y");
    desktop.see("brush 4 redone", |shot| red(shot) > 1000);
    desktop.keys("1");
    desktop.act("mousemove 500 300 mousedown 1");
    desktop.see("brush 5 orbited", |shot| {
        desktop.act("mousemove_relative 3 1");
        green(shot).abs_diff(green(&first)) > 8000
    });
    desktop.act("mouseup 1");

    desktop.press_close();
    desktop.see("brush 6 asked", |shot| shot.get_pixel(330, 60).0[2] < first.get_pixel(330, 60).0[2] / 4 * 3);
    assert_eq!(saved().history(), (0, 0));
    desktop.keys("ctrl+s");
    assert!(desktop.ended_well());
    assert!(!folder.path().join("slab-unsaved.loom").exists());
    // The middle of the window looks at (32, 12, 32), a corner of four voxels.
    let around = saved().read(region([31, 14, 31], [2, 1, 2])).materials;
    assert!(saved().history() == (1, 0) && around == [2; 4] && saved().read(slab).get(IVec3::new(5, 11, 5)) == 1);
}

#[test]
fn with_no_file_the_endless_world_comes_up_and_takes_edits_that_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut desktop = Desktop::start(folder.path(), "--config mobile");
    let red = |shot: &RgbImage| count(shot, |[r, g, b]| r > g + 70 && g < b + 40);
    let is_loading = |shot: &RgbImage| shot.get_pixel(310, 17).0[0] < 30;
    desktop.see("endless 1 loading", |shot| is_loading(shot) && count(shot, |[r, g, b]| g > r + 15 && g > b) > 40_000);
    let before = red(&desktop.see("endless 2 loaded", |shot| !is_loading(shot)));
    desktop.keys("2");
    desktop.click(600, 600);
    desktop.see("endless 3 placed", |shot| red(shot) > before + 150);
    desktop.keys("ctrl+s");
    desktop.see("endless 4 saved", |_| folder.path().join("world.loom").exists());
    desktop.press_close();
    assert!(desktop.ended_well() && !desktop.said().contains("reset"), "{}", desktop.said());
    let saved = World::open(&Files::default(), folder.path().join("world.loom"), &Default::default()).unwrap();
    assert!(saved.is_endless() && saved.history() == (1, 0));
}

#[test]
fn a_scene_that_cannot_be_read_ends_the_window_with_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let mut desktop = Desktop::start(folder.path(), "castle.vox");
    assert!(desktop.app.wait().unwrap().code() == Some(1) && desktop.said().contains("castle.vox"));
}

#[test]
fn edits_of_an_emptied_world_outlive_a_signal_and_a_crash_a_stroke_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let slab = region([0; 3], [64, 1, 64]);
    let mut world = World::new(Scene::new(vec![Material::default(); 2], || slab.voxels().map(|at| (at, 1))).unwrap());
    world.edit(Edit::erase(Shape::Box(slab, 0))).unwrap();
    world.save(folder.path().join("a.loom")).unwrap();
    let red = |shot: &RgbImage| count(shot, |[r, g, _]| r > g + 40);

    for (signal, name) in [("-TERM", "a-unsaved.loom"), ("-KILL", "a-unsaved-2.loom")] {
        let steps = || {
            World::open(&Files::default(), folder.path().join(name), &Default::default())
                .map(|world| world.history().0)
                .ok()
        };
        let mut desktop = Desktop::start(folder.path(), "a.loom --eye 32,60,80 --look 32,0,32 --config mobile");
        desktop.see("rescue 1 empty", |shot| shot.get_pixel(450, 320).0.iter().all(|channel| *channel > 40));
        desktop.keys("2");
        desktop.act("mousemove 450 320 mousedown 1");
        let one = red(&desktop.see("rescue 2 a dab", |shot| red(shot) > 500));
        if signal == "-TERM" {
            desktop.act("mousemove 600 400");
            desktop.see("rescue 3 a stroke", |shot| red(shot) > one * 3 / 2);
            desktop.act("mouseup 1");
            desktop.keys("F1");
            desktop.see("rescue 4 no panel", |shot| shot.get_pixel(2, 620).0.iter().all(|channel| *channel > 40));
        } else {
            desktop.see("rescue 5 copied", |_| steps().is_some());
        }
        Command::new("kill").args([signal, &desktop.app.id().to_string()]).status().unwrap();
        assert!(!desktop.ended_well());
        assert_eq!(steps(), Some(2), "{}", desktop.said());
        assert_eq!(desktop.said().contains(name), signal == "-TERM");
    }
}
