//! `render --watch`, through the program.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use super::project::{COUNTER, Folder, STEP, step};
use crate::support::{PATIENCE, program};

struct Watch {
    child: Child,
    lines: Receiver<String>,
    folder: Folder,
}

impl Watch {
    fn start(folder: Folder, args: &str) -> Self {
        let mut command = program(&folder.path(""));
        command.args("render main.ron --watch --size 1x1 --dump state=state.npy".split(' ').chain(args.split(' ')));
        // A frame that does not end would take a real card down, and the desktop with it.
        command.env("VK_LOADER_DRIVERS_SELECT", "*lvp*");
        let stderr = std::fs::File::create(folder.path("stderr.txt")).unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(stderr).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines, folder }
    }

    fn stderr(&self) -> String {
        std::fs::read_to_string(self.folder.path("stderr.txt")).unwrap()
    }

    fn event(&self) -> Value {
        let line = self.lines.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("{error}: {}", self.stderr()));
        serde_json::from_str(&line).unwrap()
    }

    fn rendered(&self) -> u32 {
        assert_eq!(self.event(), json!({"event": "rendered"}));
        let file = std::fs::read(self.folder.path("state.npy")).unwrap();
        u32::from_le_bytes(*file.last_chunk().unwrap())
    }

    fn error(&self) -> Value {
        let event = self.event();
        assert_eq!(event["event"], "error");
        event["diagnostics"][0].clone()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn each_save_runs_more_frames_on_the_kept_state_or_prints_its_errors() {
    let watch = Watch::start(Folder::new(&COUNTER), "--frames 3 --set gain=2");
    assert_eq!(watch.rendered(), 6);
    watch.folder.write(STEP, step(10));
    assert_eq!(watch.rendered(), 66);
    watch.folder.write(STEP, "\nconst STEP = missing;");
    let error = watch.error();
    assert_eq!([&error["file"], &error["line"], &error["column"]], [&json!(STEP), &json!(2), &json!(14)]);
    assert!(watch.stderr().contains("const STEP = missing;"));
    watch.folder.write(STEP, step(100));
    assert_eq!(watch.rendered(), 666);
    watch.folder.replace("main.ron", "persistent: true", "persistent: false");
    assert_eq!(watch.rendered(), 200);
    assert!(watch.stderr().contains("reset `state`"));
}

#[test]
fn it_stays_up_for_a_file_that_is_missing_at_the_start() {
    let watch = Watch::start(Folder::new(&COUNTER[..2]), "--frames 1");
    assert!(watch.error()["message"].as_str().unwrap().contains("step.wgsl"));
    watch.folder.write(STEP, step(5));
    assert_eq!(watch.rendered(), 5);
}

#[cfg(target_os = "linux")]
#[test]
fn a_frame_that_does_not_end_is_reported_and_left_behind() {
    let folder = Folder::new(&COUNTER);
    let mut watch = Watch::start(folder, "--frames 1 --frame-limit 3");
    assert_eq!(watch.rendered(), 1);
    let spin = "for (var i = 0u; i < 60000; i++) { state = state * 3 + i % (state | 1); }";
    watch.folder.replace(
        "count.wgsl",
        "state += STEP * gain;",
        &format!("if gain == 0 {{ {spin} }} state += STEP * gain;"),
    );
    assert_eq!(watch.rendered(), 2);
    let endless = r#"groups: (60000, 100), set: {"gain": 0}"#;
    watch.folder.replace("main.ron", "groups: 1", endless);
    let error = watch.error();
    assert!(error["message"].as_str().unwrap().contains("did not finish within 3s"), "{error}");
    watch.folder.replace("main.ron", endless, r#"groups: 1, set: {"gain": 7}"#);
    assert_eq!(watch.rendered(), 7);

    // With nobody to read its output, it ends by itself, and does not wait for that frame.
    drop(std::mem::replace(&mut watch.lines, channel().1));
    let start = std::time::Instant::now();
    for value in 2.. {
        if watch.child.try_wait().unwrap().is_some() {
            break;
        }
        assert!(start.elapsed() < PATIENCE, "it did not end: {}", watch.stderr());
        watch.folder.write(STEP, step(value));
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
}

#[test]
fn a_world_past_its_budget_does_not_hold_up_later_saves() {
    let graph = r#"Graph(extends: "@/graphs/voxel/voxel.ron", resources: {"state": Buffer(count: 1, persistent: true)},
        passes: [Compute(name: "mark", shader: "mark.wgsl", groups: 1)])"#;
    let mark = "var<storage, read_write> state: array<u32>; @compute @workgroup_size(1) fn mark() { state[0] = 1; }";
    let watch = Watch::start(Folder::new(&[("main.ron", graph), ("mark.wgsl", mark)]), "--set budget_mib=0.02");
    for value in ["= 2", "= 3"] {
        assert!(watch.error()["message"].as_str().unwrap().contains("budget"), "{}", watch.stderr());
        watch.folder.write("mark.wgsl", mark.replace("= 1", value));
    }
}
