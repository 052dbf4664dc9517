//! A thousand reloads leave nothing behind. This is a binary of its own, because it counts what its process holds.

#![cfg(target_os = "linux")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::time::Duration;

use frameloom::{Gpu, Options, Runner};

const PATIENCE: Duration = Duration::from_secs(120);
const RELOADS: u32 = 1000;

/// The saves repeat their kinds with this period, so that counts taken a multiple of it apart should agree.
const PERIOD: u32 = 20;

/// By then every cache is full.
const WARM_UP: u32 = 10 * PERIOD;

/// A leak of 16 bytes in each reload comes to more.
const HEAP_SLACK: isize = 12 << 10;

static HEAP: AtomicIsize = AtomicIsize::new(0);

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.fetch_add(layout.size() as isize, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.fetch_sub(layout.size() as isize, Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The graph's file of save number `save`, and whether it is good. Names and sizes change, and `state` stays.
fn graph(save: u32) -> (String, bool) {
    let text = format!(
        r#"Graph(
            resources: {{
                "state": Buffer(count: {count}, persistent: true),
                "trail{save}": Texture(format: Rgba8Unorm, size: ({count}, 2), persistent: true),
            }},
            passes: [
                Compute(name: "count", shader: "{shader}.wgsl", groups: 1),
                Clear(name: "seed{save}", target: "trail{save}", value: 1, run: Once),
                Copy(name: "show", from: "trail{save}", to: "output"),
                Readback(name: "report{save}", from: "state"),
            ],
        )"#,
        count = 1 + save % 4,
        shader = save / 5,
    );
    match save % PERIOD {
        3 => (text[..text.len() / 2].to_owned(), false),
        8 => (text.replace(".wgsl", &format!("-missing{save}.wgsl")), false),
        13 => (text.replace("groups: 1", "groups: 100000"), false),
        17 => (text.replace("groups: 1", r#"groups: 1, set: {"divisor": 0}"#), false),
        _ => (text, true),
    }
}

/// Each is a new pipeline, and has its members in another order than the last.
fn shader(number: u32) -> String {
    let members = ["frames: u32, code: u32", "code: u32, frames: u32"][number as usize % 2];
    format!(
        "struct Item {{ {members} }}
        var<storage, read_write> state: array<Item>;
        override divisor = 1u;
        override one = 1u / divisor;
        @compute @workgroup_size(1) fn count() {{ state[0].frames += one; state[0].code = {number}; }}"
    )
}

fn objects(gpu: &Gpu) -> [(&'static str, isize); 12] {
    let hal = gpu.device.get_internal_counters().hal;
    let entries = |folder| std::fs::read_dir(folder).unwrap().count() as isize;
    [
        ("threads", entries("/proc/self/task")),
        ("file descriptors", entries("/proc/self/fd")),
        ("buffers", hal.buffers.read()),
        ("buffer bytes", hal.buffer_memory.read()),
        // Not `textures`, which wgpu's Vulkan backend only counts down.
        ("texture bytes", hal.texture_memory.read()),
        ("views", hal.texture_views.read()),
        ("bind groups", hal.bind_groups.read()),
        ("bind group layouts", hal.bind_group_layouts.read()),
        ("compute pipelines", hal.compute_pipelines.read()),
        ("render pipelines", hal.render_pipelines.read()),
        ("shader modules", hal.shader_modules.read()),
        ("query sets", hal.query_sets.read()),
    ]
}

/// The least of several looks, since the watcher's threads come, go and open files in the background.
fn at_rest(gpu: &Gpu) -> ([(&'static str, isize); 12], isize) {
    let look = || {
        std::thread::sleep(Duration::from_millis(40));
        gpu.wait(None, PATIENCE).unwrap();
        (objects(gpu), HEAP.load(Relaxed))
    };
    (0..10).fold(look(), |(least, heap), _| {
        let now = look();
        (std::array::from_fn(|index| least[index].min(now.0[index])), heap.min(now.1))
    })
}

#[test]
fn a_thousand_reloads_leave_memory_and_objects_flat() {
    let (gpu, folder) = (pollster::block_on(Gpu::new()).unwrap(), tempfile::tempdir().unwrap());
    let save = |name: &str, text: &str| {
        std::fs::write(folder.path().join("unsaved"), text).unwrap();
        std::fs::rename(folder.path().join("unsaved"), folder.path().join(name)).unwrap();
    };
    (0..=RELOADS / 5).for_each(|number| save(&format!("{number}.wgsl"), &shader(number)));
    save("main.ron", &graph(0).0);
    let options = Options::new(folder.path().join("main.ron")).size(4, 4);
    let mut runner = Runner::open(&gpu.device, &gpu.queue, options).unwrap();
    runner.set_timing(true);

    let mut warm = None;
    for number in 1..=RELOADS {
        let (text, good) = graph(number);
        save("main.ron", &text);
        assert!(runner.wait_for_load(PATIENCE), "save {number} was not noticed");
        assert_eq!(runner.errors().is_empty(), good, "save {number}: {}", runner.errors());
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        assert!(runner.record(&mut encoder));
        gpu.wait(Some(gpu.queue.submit([encoder.finish()])), PATIENCE).unwrap();
        drop((runner.take_events(), runner.take_timings()));
        if number == WARM_UP {
            warm = Some(at_rest(&gpu));
        }
    }
    let ((before, heap_before), (after, heap_after)) = (warm.unwrap(), at_rest(&gpu));
    assert_eq!(after, before);
    assert!(before.iter().all(|(_, count)| *count != 0), "something is not being counted: {before:?}");
    assert!(heap_after - heap_before < HEAP_SLACK, "the heap grew from {heap_before} to {heap_after} bytes");
    assert_eq!(runner.read("state").unwrap().to_f64(), [RELOADS, RELOADS / 5].map(f64::from));
}
