//! Random graphs under random toggles give the same bytes scheduled, naive, and in a model of the language.
//!
//! `FRAMELOOM_SEEDS=1000..1200` tries other seeds.

mod graph;
mod model;

use frameloom::Runner;

use super::case::{Case, read};
use crate::support::{PATIENCE, frames, open};
use graph::Generator;
use model::Model;

const FRAMES: u32 = 8;

#[test]
fn random_graphs_match_a_naive_run_and_a_model() {
    let seeds = std::env::var("FRAMELOOM_SEEDS").unwrap_or("0..60".into());
    let (first, end) =
        seeds.split_once("..").map(|(first, end)| (first.parse().unwrap(), end.parse().unwrap())).unwrap();
    // Each graph is a save of the same file, so that the pipelines are compiled once.
    let case = Case::new("", include_str!("../../../graphs/random.wgsl"));
    let mut runners = [false, true].map(|naive| open(case.options().watch(true).naive(naive)));
    let mut plans = String::new();
    for seed in first..end {
        try_seed(seed, &case, &mut runners, &mut plans);
    }
    for decision in [
        "dropped",
        "shares memory",
        "not cleared",
        "clears as it starts",
        "are neighbours",
        "have the same targets",
        "up to date",
        "(fallback for",
    ] {
        assert!(plans.contains(decision), "no plan had `{decision}`, so that went untested");
    }
}

fn try_seed(seed: u64, case: &Case, runners: &mut [Runner; 2], plans: &mut String) {
    let mut generator = Generator::new(seed);
    let graph = generator.top();
    let (mut random, files) = (generator.random, generator.files);
    files.iter().for_each(|(name, text)| case.0.put(name, text));
    let mut model = Model::default();
    let (toggles, kept) = (graph.paths(""), graph.resources.iter().filter(|_| random.u8(..3) > 0).collect::<Vec<_>>());
    let mut story =
        format!("seed {seed}\n{}", files.iter().map(|(name, text)| format!("// {name}\n{text}\n")).collect::<String>());
    for runner in runners.iter_mut() {
        assert!(runner.wait_for_load(PATIENCE) && runner.errors().is_empty(), "{story}{}", runner.errors());
        kept.iter().for_each(|resource| runner.keep(&resource.name).unwrap());
    }
    for _ in 0..FRAMES {
        for path in toggles.iter().filter(|_| random.u8(..10) == 0) {
            let on = model.off.remove(path) || !model.off.insert(path.clone());
            runners.iter_mut().for_each(|runner| runner.toggle(path, on).unwrap());
            story += &format!("{path} on: {on}\n");
        }
        model.knob += u32::from(random.u8(..4) == 0);
        model.epoch += u32::from(random.u8(..6) == 0);
        model.run(&graph, runners[0].frames());
        story += &format!("frame {}, knob {}, epoch {}\n", runners[0].frames(), model.knob, model.epoch);
        for (runner, mode) in runners.iter_mut().zip(["scheduled", "naive"]) {
            runner.set("knob", model.knob).unwrap();
            runner.set("epoch", model.epoch).unwrap();
            frames(runner, 1);
            let plan = runner.plan().unwrap().to_string();
            for resource in &kept {
                for (mip, expected) in model.state[&resource.name].iter().enumerate() {
                    let name = if mip == 0 { resource.name.clone() } else { format!("{}.mip({mip})", resource.name) };
                    let found: Vec<_> = read(runner, &name).into_iter().map(|number| number as u32).collect();
                    assert_eq!(found, *expected, "{mode} `{name}` in {story}{plan}");
                }
            }
            *plans += &plan;
        }
    }
}
