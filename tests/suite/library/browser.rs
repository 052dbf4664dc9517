//! Builds the harness of tests/web for wasm32, serves it on loopback, and runs it in headless Chromium.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, mpsc};
use std::time::Duration;

use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The page compiles shaders for a software GPU, beside other tests.
const PATIENCE: Duration = Duration::from_secs(600);

/// WebGPU in software, and no traffic but ours.
const FLAGS: &str = "--headless --enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader \
    --use-angle=swiftshader --use-webgpu-adapter=swiftshader --disable-gpu-watchdog --disable-dev-shm-usage \
    --no-first-run --no-proxy-server --disable-quic --disable-background-networking --disable-component-update \
    --disable-sync --enable-logging=stderr";

/// The first of these programs that is on PATH, or where tools/setup.sh puts its own.
fn find(names: &[&str]) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = [Path::new(ROOT).join("target/tools/bin")].into_iter().chain(std::env::split_paths(&path));
    let mut candidates = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    candidates.find(|path| path.is_file()).unwrap_or_else(|| panic!("`{}` is missing; run tools/setup.sh", names[0]))
}

/// The folder that holds the page, its script and its wasm.
static SITE: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = "build --example web_harness --target wasm32-unknown-unknown --no-default-features --features voxel";
    let wasm = super::artifact(build, "web_harness");
    let site = Path::new(env!("CARGO_TARGET_TMPDIR")).join("web");
    let mut bindgen = Command::new(find(&["wasm-bindgen"]));
    let output =
        bindgen.args(["--target", "web", "--no-typescript", "--out-dir"]).args([&site, &wasm]).output().unwrap();
    assert!(output.status.success(), "wasm-bindgen: {}", String::from_utf8_lossy(&output.stderr));
    std::fs::copy(Path::new(ROOT).join("tests/web/index.html"), site.join("index.html")).unwrap();
    site
});

/// Serves one request: a file of the site, `/input`, or the page's `POST` of its outcome.
fn serve(mut stream: &TcpStream, input: &str, outcomes: &mpsc::Sender<Vec<u8>>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head = Vec::from_iter(reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut posted = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut posted)?;

    let file = |name| std::fs::read(SITE.join(name));
    let (kind, body) = match head.first().and_then(|line| line.split(' ').nth(1)) {
        Some("/") => ("text/html", file("index.html")?),
        Some("/web_harness.js") => ("text/javascript", file("web_harness.js")?),
        Some("/web_harness_bg.wasm") => ("application/wasm", file("web_harness_bg.wasm")?),
        Some("/input") => ("application/json", input.into()),
        Some("/outcome") => ("text/plain", outcomes.send(posted).map(|()| Vec::new()).map_err(io::Error::other)?),
        _ => return stream.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n"),
    };
    write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    stream.write_all(&body)
}

/// Ends the browser and the processes that it started, however the test ends.
struct Browser(Child);

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = Command::new("sh").args(["-c", &format!("kill -s KILL -- -{}", self.0.id())]).status();
        let _ = self.0.wait();
    }
}

/// Has the page carry out `steps`, and gives what each returned. tests/web/harness.rs lists the steps.
pub fn run(steps: Value) -> Vec<Value> {
    // A browser takes all the cores that there are, so the tests take turns.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    LazyLock::force(&SITE);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let (sender, outcomes) = mpsc::channel();
    let ended = sender.clone();
    std::thread::spawn(move || {
        // Chromium opens connections that it never uses, so each needs a thread.
        for stream in listener.incoming().flatten() {
            let (input, sender) = (steps.to_string(), sender.clone());
            std::thread::spawn(move || serve(&stream, &input, &sender));
        }
    });

    let profile = tempfile::tempdir().unwrap();
    let is_root = profile.path().metadata().unwrap().uid() == 0;
    let mut command = Command::new(find(&["chromium", "chromium-browser", "google-chrome"]));
    command.args(FLAGS.split_whitespace()).args(is_root.then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", profile.path().display())).arg(address);
    let mut browser = Browser(command.process_group(0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let log = BufReader::new(browser.0.stderr.take().unwrap());
    std::thread::spawn(move || {
        // The test runner shows this if the test fails.
        log.lines().map_while(Result::ok).for_each(|line| eprintln!("{line}"));
        ended.send(br#"{"error": "the browser ended"}"#.to_vec())
    });

    let mut outcome: Value = serde_json::from_slice(&outcomes.recv_timeout(PATIENCE).unwrap()).unwrap();
    assert!(outcome["error"].is_null(), "in the browser: {}", outcome["error"].as_str().unwrap_or_default());
    serde_json::from_value(outcome["results"].take()).unwrap()
}
