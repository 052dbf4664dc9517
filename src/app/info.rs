//! `info`: what the GPU's tree of a scene holds.

use std::collections::HashMap;

use serde_json::json;

use super::args::{Info, Run, Settings};
use super::opening::Opened;
use super::report::{self, Failure};
use super::session::Session;
use crate::Diagnostic;
use crate::schedule::desc::Bytes;
use crate::voxel::{SURVEY_GRAPH, Survey};

pub(super) fn run(args: &Info) -> Result<(), Failure> {
    if super::args::has_extension(&args.scene, "ron") {
        return Err(Diagnostic::in_file(&args.scene, "this is a graph, and `info` takes a scene")
            .help("`plan` describes a graph")
            .into());
    }
    let settings = Settings { set: args.set.clone(), size: Some([1, 1]), ..Settings::default() };
    let run = Run {
        files: vec![SURVEY_GRAPH.into(), args.scene.clone()],
        settings,
        heightmap: args.heightmap.clone(),
        ..Run::default()
    };
    let opened = Opened::by(&run)?;
    if opened.as_ref().is_some_and(|opened| opened.world.is_endless()) {
        return Err(Diagnostic::in_file(&args.scene, "this world has no end, so its voxels cannot be counted").into());
    }
    let session = &mut Session::batch(&run, opened, |options| options)?;
    session.load_world()?;
    session.frame()?;
    session.finish()?;
    session.check()?;
    let (Some(survey), Some(world)) = (Survey::take(&mut session.runner), &session.world) else {
        return Err(Diagnostic::in_file(SURVEY_GRAPH, "the graph reported no survey").into());
    };
    let counters: HashMap<_, _> = session.runner.take_counters().into_iter().collect();
    let quads =
        counters.get("quads_made").filter(|_| counters.get("chunks_ran_out") == Some(&0.0)).map(|quads| *quads as u64);
    let (usage, size, centroid) = (world.usage(), survey.bounds.size(), survey.centroid);
    if args.json {
        return report::result(json!({
            "voxels": survey.voxels,
            "size": size.to_array(),
            "centroid": centroid.to_array(),
            "exposed_faces": survey.exposed_faces,
            "quads": quads,
            "tree_bytes": usage.tree_bytes(),
            "geometry_nodes": usage.geometry_nodes,
            "geometry_bytes": usage.geometry_bytes,
            "material_nodes": usage.material_nodes,
            "material_bytes": usage.material_bytes,
            "root_bytes": usage.root_bytes,
            "table_bytes": usage.table_bytes,
            "slack_bytes": usage.slack_bytes,
        }));
    }
    let bytes = |bytes: u32| Bytes(bytes.into());
    let lines = [
        ("voxels", survey.voxels.to_string()),
        ("size", format!("{} x {} x {}", size.x, size.y, size.z)),
        ("centroid", format!("{:.4}, {:.4}, {:.4}", centroid.x, centroid.y, centroid.z)),
        ("exposed faces", survey.exposed_faces.to_string()),
        ("quads", quads.map_or("in too many chunks to mesh".to_owned(), |quads| quads.to_string())),
        ("tree", Bytes(usage.tree_bytes()).to_string()),
        ("  geometry", format!("{} in {} nodes", bytes(usage.geometry_bytes), usage.geometry_nodes)),
        ("  materials", format!("{} in {} nodes", bytes(usage.material_bytes), usage.material_nodes)),
        ("  roots", bytes(usage.root_bytes).to_string()),
        ("tables", bytes(usage.table_bytes).to_string()),
        ("free", bytes(usage.slack_bytes).to_string()),
    ];
    report::result(lines.map(|(name, value)| format!("{name:15}{value}\n")).concat())
}
