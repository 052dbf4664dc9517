//! The command line.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use glam::{DVec3, IVec3};

use super::report::Failure;
use crate::voxel::{GRAPH, OpenOptions, World};
use crate::{Camera, Diagnostic, Files, Options};

const MAX_SIDE: u32 = 32_768;

/// A render graph that you write in RON and WGSL and edit while it runs.
///
/// Without a command it opens the window.
#[derive(Parser)]
#[command(name = "frameloom", version, args_conflicts_with_subcommands = true)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Render to files, with no window
    Render(Render),
    /// Measure each pass's GPU time
    Profile(Profile),
    /// Report every error in graphs, configs, shaders and scenes, with no GPU
    Check(Check),
    /// Print what the scheduler decides, and why
    Plan(Plan),
    /// Count a scene's voxels, faces and quads in the GPU's own tree, and give that tree's size
    Info(Info),
    /// Write a starter graph and shader, or copy out the voxel renderer or an example
    New(super::new::New),
}

/// What to run, and from where to look.
#[derive(Args, Clone, Default)]
pub(super) struct Run {
    /// A graph or config (.ron), a scene, or one of each. With no graph the voxel renderer runs
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// The point that the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub look: Option<DVec3>,
    /// The vertical field of view [default: 60]
    #[arg(long, value_name = "DEGREES", value_parser = fov)]
    pub fov: Option<f64>,
    #[command(flatten)]
    pub heightmap: Heightmap,
    /// Set a scene down in the world, with its least corner at a voxel
    #[arg(long, value_name = "FILE@X,Y,Z", value_parser = placement)]
    pub place: Vec<(PathBuf, IVec3)>,
    /// Use the adapter's own limits and features, rather than those of core WebGPU
    #[arg(long)]
    pub native_limits: bool,
    /// Give up on a frame that takes longer [default: 20 in the window and with --watch, else 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub frame_limit: Option<Duration>,
}

#[derive(Args, Clone, Default)]
pub(super) struct Heightmap {
    /// For a heightmap: the voxels that white stands for [default: a quarter of its longer side, up to 256]
    #[arg(long, value_name = "VOXELS", value_parser = clap::value_parser!(u32).range(1..))]
    height: Option<u32>,
    /// For a heightmap: a picture to colour it with
    #[arg(long, value_name = "FILE")]
    colors: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Info {
    /// A .vox, .schem or .loom file, or a heightmap
    pub scene: PathBuf,
    #[command(flatten)]
    pub heightmap: Heightmap,
    /// Set a param of the tree, as in `symmetry=false`
    #[arg(long, value_name = "PARAM=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Heightmap {
    pub fn open(&self, scene: &Path) -> Result<World, Diagnostic> {
        World::open(&Files::default(), scene, &OpenOptions { height: self.height, colors: self.colors.clone() })
    }
}

#[derive(Args, Clone, Default)]
pub(super) struct Settings {
    /// A config of the standard library, or a config file
    #[arg(long, value_name = "NAME|FILE")]
    pub config: Option<PathBuf>,
    /// The size of the picture [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Set a param, as in `bloom/levels=4` or `tint=1,0.5,0`
    #[arg(long, value_name = "PARAM=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
    /// Switch a pass off
    #[arg(long, value_name = "PASS")]
    pub off: Vec<String>,
    /// Switch a pass on
    #[arg(long, value_name = "PASS")]
    pub on: Vec<String>,
    /// Count a resource as used, so that the passes that write it are not dropped
    #[arg(long, value_name = "RESOURCE")]
    pub keep: Vec<String>,
    /// Run every pass as written: drop, merge and share nothing, and skip no clear
    #[arg(long)]
    pub naive: bool,
}

#[derive(Args)]
pub(super) struct Render {
    #[command(flatten)]
    pub run: Run,
    /// Save `output` as .png, .exr or .npy. With `#`s in the name every frame is saved, with its number in their place
    #[arg(long, short, value_name = "FILE", required_unless_present = "dump")]
    pub out: Option<PathBuf>,
    /// Save a resource after the last frame, as .npy, .exr or .png
    #[arg(long, value_name = "NAME=FILE", value_parser = pair)]
    pub dump: Vec<(String, String)>,
    /// How many frames to run, each 1/60 s long [default: those of the path, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Move the camera and set params as this file says
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    pub path: Option<PathBuf>,
    /// Stay up: after each save run more frames, replace the files, and print a JSON line
    #[arg(long)]
    pub watch: bool,
}

#[derive(Args)]
pub(super) struct Profile {
    #[command(flatten)]
    pub run: Run,
    /// How many frames to measure [default: those of the path, or as many as fit in about a second, from 5 to 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Move the camera and set params as this file says, while the world streams in
    #[arg(long, value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Print JSON rather than a table
    #[arg(long)]
    pub json: bool,
    /// Write the timed frames as Chrome trace JSON
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Check {
    /// Graphs, configs, shaders, scenes and camera paths
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
    /// Print a JSON list of the errors
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct Plan {
    /// A graph or a config [default: the voxel renderer]
    pub graph: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
    /// Print a Graphviz graph
    #[arg(long)]
    pub dot: bool,
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl Settings {
    pub fn options(&self, graph: Option<&Path>) -> Options {
        let is_name = |config: &Path| config.extension().is_none() && config.components().count() == 1;
        let config = self.config.as_ref().map(|config| {
            if is_name(config) { Path::new("@/configs").join(config).with_extension("ron") } else { config.clone() }
        });
        let mut options = match (graph, config) {
            (Some(graph), Some(config)) => Options::new(graph).config(config),
            (graph, config) => Options::new(graph.map(Path::to_owned).or(config).unwrap_or(GRAPH.into())),
        };
        if let Some([width, height]) = self.size {
            options = options.size(width, height);
        }
        options = self.set.iter().fold(options, |options, (param, value)| options.set(param, value.as_str()));
        options = self.keep.iter().fold(options, |options, resource| options.keep(resource));
        let toggles = self.off.iter().map(|pass| (pass, false)).chain(self.on.iter().map(|pass| (pass, true)));
        toggles.fold(options, |options, (pass, on)| options.toggle(pass, on)).default_graph(GRAPH).naive(self.naive)
    }
}

impl Run {
    /// The graph and the scene among the files.
    pub fn graph_and_scene(&self) -> Result<(Option<&Path>, Option<&Path>), Failure> {
        let (graphs, scenes): (Vec<_>, Vec<_>) =
            self.files.iter().map(PathBuf::as_path).partition(|file| has_extension(file, "ron"));
        if graphs.len() > 1 || scenes.len() > 1 {
            return Err(Failure::Usage("give at most one graph and one scene; a config goes after --config".into()));
        }
        if scenes.is_empty() && (self.heightmap.height.is_some() || self.heightmap.colors.is_some()) {
            return Err(Failure::Usage("--height and --colors are for a heightmap, and none is given".into()));
        }
        if self.eye.is_some() && self.eye == self.look {
            return Err(Failure::Usage("--eye and --look are the same point".into()));
        }
        Ok((graphs.first().copied(), scenes.first().copied()))
    }

    /// The camera that the options ask for, given where it would stand and look without them.
    pub fn camera(&self, eye: DVec3, look: DVec3) -> Camera {
        let camera = Camera::looking(self.eye.unwrap_or(eye), self.look.unwrap_or(look));
        Camera { fov: self.fov.unwrap_or(camera.fov), ..camera }
    }
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|number| number.trim().parse().ok().filter(|number: &f64| number.abs() < i32::MAX.into()))
        .collect();
    numbers
        .and_then(|numbers| <[f64; 3]>::try_from(numbers).ok())
        .map(DVec3::from)
        .ok_or("expected three numbers within 2^31, as in 10,4.5,-20")
}

fn placement(text: &str) -> Result<(PathBuf, IVec3), &'static str> {
    let (file, corner) =
        text.rsplit_once('@').ok_or("expected a file, `@` and a point, as in castle.vox@100,40,-20")?;
    Ok((file.into(), point(corner)?.floor().as_ivec3()))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("expected a width and a height from 1 to {MAX_SIDE}, as in 1280x720"))
}

fn fov(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|degrees| 0.0 < *degrees && *degrees < 180.0)
        .ok_or("expected degrees above 0 and below 180")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.01..=1e6).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or("expected seconds from 0.01 to 1000000")
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.to_owned()))
        .ok_or("expected a name, `=` and a value")
}
