//! What the tests share. A test that cannot get an adapter fails.

use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::Duration;

use frameloom::{Files, Gpu, Options, Runner};

/// How long a test waits for what should come at once. No test asserts on time.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// One device at the limits of core WebGPU, for all tests that do not count its objects or lose it.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| pollster::block_on(Gpu::new()).unwrap());
    &GPU
}

/// Files in memory, by name and text.
pub fn files(texts: &[(&str, &str)]) -> Files {
    let files = Files::default();
    texts.iter().for_each(|(name, text)| files.put(name, text));
    files
}

/// Runs `options` with frames of 1/60 s.
pub fn open(options: Options) -> Runner {
    Runner::open(&gpu().device, &gpu().queue, options.fixed_step(1.0 / 60.0)).unwrap()
}

/// Runs frames to their end, with all settings in force and no errors.
pub fn frames(runner: &mut Runner, count: u32) {
    runner.wait_for_settings();
    for _ in 0..count {
        let mut encoder = gpu().device.create_command_encoder(&Default::default());
        assert!(runner.record(&mut encoder), "{}", runner.errors());
        gpu().wait(Some(gpu().queue.submit([encoder.finish()])), PATIENCE).unwrap();
    }
}

/// The program, to be run in `folder`.
pub fn program(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_frameloom"));
    command.current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// Runs the program in `folder`, with arguments split at spaces.
pub fn run(folder: &Path, args: &str) -> Output {
    program(folder).args(args.split_whitespace()).output().unwrap()
}

/// The standard output of a run that must succeed.
pub fn succeed(folder: &Path, args: &str) -> String {
    let output = run(folder, args);
    assert!(output.status.success(), "frameloom {args}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
