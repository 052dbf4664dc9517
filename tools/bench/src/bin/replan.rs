//! The time to plan 1,000 and 10,000 passes again, and all that a toggle costs the frame that it lands in.

use frameloom::{Files, Gpu, Options, Planner, Runner};
use frameloom_bench::{PATIENCE, cpu_ms, interleave};

const ROUNDS: usize = 51;
const SHADER: &str = "var<uniform> own: f32;
    var near: texture_2d<f32>;
    var far: texture_2d<f32>;
    var after: texture_storage_2d<rgba16float, write>;
    @compute @workgroup_size(8, 8) fn blend(@builtin(global_invocation_id) id: vec3u) {
        textureStore(after, id.xy, textureLoad(near, id.xy, 0) + textureLoad(far, id.xy, 0) * own);
    }";

/// Each pass has a texture of its own to write, and reads those of the last pass and of the seventh last. So none
/// can be dropped, and every texture has a life to work out and a slot to share.
fn options(passes: usize) -> Options {
    let name = |pass: usize| if pass == passes { "output".to_owned() } else { format!("t{pass}") };
    let texture = |pass| format!(r#""t{pass}": Texture(format: Rgba16Float),"#);
    let pass = |pass: usize| {
        let (near, far, after) = (name(pass - 1), name(pass.saturating_sub(7)), name(pass));
        format!(
            r#"Compute(name: "p{pass}", shader: "main.wgsl", over: "{after}", discard: true, set: {{"own": {pass}}},
                bind: {{"near": "{near}", "far": "{far}", "after": "{after}"}}),"#
        )
    };
    let (resources, passes): (String, String) = ((0..passes).map(texture).collect(), (1..=passes).map(pass).collect());
    let files = Files::embedded();
    files.put("main.ron", format!("Graph(resources: {{{resources}}}, passes: [{passes}])"));
    files.put("main.wgsl", SHADER);
    Options::new("main.ron").files(&files).size(8, 8)
}

/// How much longer a frame takes to record after a toggle: the plan, its wgpu objects and its trial.
fn toggle_ms(gpu: &Gpu, runner: &mut Runner, on: &mut bool) -> f64 {
    *on = !*on;
    runner.toggle("p500", *on).unwrap();
    let [first, steady] = [0, 1].map(|_| {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let time = cpu_ms(|| assert!(runner.record(&mut encoder)));
        gpu.wait(Some(gpu.queue.submit([encoder.finish()])), PATIENCE).unwrap();
        time
    });
    first - steady
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (small, large) = (Planner::load(&options(1_000))?, Planner::load(&options(10_000))?);
    assert_eq!(large.plan()?.passes().iter().filter(|pass| pass.idle.is_none()).count(), 10_000);
    let plan_ms = |planner: &Planner| cpu_ms(|| drop(planner.plan().unwrap()));
    let [thousand, ten_thousand] = interleave(ROUNDS, [&mut || plan_ms(&small), &mut || plan_ms(&large)]);

    let gpu = pollster::block_on(Gpu::new())?;
    let (mut runner, mut on) = (Runner::open(&gpu.device, &gpu.queue, options(1_000))?, true);
    let [toggle] = interleave(ROUNDS, [&mut || toggle_ms(&gpu, &mut runner, &mut on)]);

    println!("{}; medians of {ROUNDS}\n", gpu.name());
    println!("| Work | CPU ms | Ratio to the first | Target |\n| --- | --- | --- | --- |");
    println!("| Replanning 1,000 passes | {thousand:.2} | | 2 ms |");
    println!("| Replanning 10,000 passes | {ten_thousand:.2} | {:.1} | about 10 |", ten_thousand / thousand);
    println!("| A toggle among 1,000, with its wgpu objects | {toggle:.2} | {:.1} | |", toggle / thousand);
    Ok(())
}
