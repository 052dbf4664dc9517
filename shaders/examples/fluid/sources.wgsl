// What pushes the fluid and adds ink to it: three jets, and the mouse. `follow_mouse` writes `spoon`.

struct Stirring {
    time: f32,
    delta_time: f32,
    // The mouse in uv, and 1 while its left button is down.
    pointer: vec3f,
    jets: f32,
}

var<uniform> stirring: Stirring;
var<storage> spoon: Spoon;
var<storage, read_write> moved_spoon: Spoon;

struct Spoon {
    uv: vec2f,
    // In uv a second.
    speed: vec2f,
    // 1 while it is in the fluid.
    dipped: f32,
}

struct Source {
    // The flow that it wants, in heights of the tank a second.
    flow: vec2f,
    ink: vec3f,
    // From 0 to 1: how much of what is there it replaces in this frame.
    share: f32,
}

// A slow frame is slow motion, since a long step would carry the jets' ink past whole eddies.
fn time_step() -> f32 {
    return min(stirring.delta_time, 1.0 / 30);
}

fn share_at(offset: vec2f, radius: f32) -> f32 {
    const RATE = 60.0;
    return 1 - exp(-RATE * time_step() * exp(-dot(offset, offset) / (radius * radius)));
}

// `proportions` is the tank's size over its height.
fn jet(index: u32, uv: vec2f, proportions: vec2f) -> Source {
    const PLACES = array(vec2f(0.08, 0.35), vec2f(0.92, 0.35), vec2f(0.5, 0.92));
    const INKS = array(vec3f(2.6, 0.5, 0.06), vec3f(0.03, 0.9, 2.4), vec3f(1.5, 0.06, 0.8));
    const SPEED = 1.3;
    let inward = (0.5 - PLACES[index]) * proportions;
    let heading = atan2(inward.y, inward.x) + 0.55 * sin(stirring.time * (1.3 + 0.4 * f32(index)) + 2 * f32(index));
    let share = share_at((uv - PLACES[index]) * proportions, 0.018) * min(stirring.jets, 1);
    return Source(SPEED * stirring.jets * vec2f(cos(heading), sin(heading)), INKS[index], share);
}

fn stir(uv: vec2f, proportions: vec2f) -> Source {
    const TOP_SPEED = 3.0;
    let drag = spoon.speed * proportions;
    let ink = 1.2 + 1.2 * cos(stirring.time + vec3f(0, 2.1, 4.2));
    let share = spoon.dipped * share_at((uv - spoon.uv) * proportions, 0.03);
    return Source(drag * TOP_SPEED / max(length(drag), TOP_SPEED), ink, share);
}

fn strongest_source(uv: vec2f, size: vec2f) -> Source {
    var strongest = stir(uv, size / size.y);
    for (var index = 0u; index < 3; index++) {
        let other = jet(index, uv, size / size.y);
        if other.share > strongest.share {
            strongest = other;
        }
    }
    return strongest;
}

@compute @workgroup_size(1)
fn follow_mouse() {
    let speed = (stirring.pointer.xy - moved_spoon.uv) / max(time_step(), 1e-4);
    moved_spoon = Spoon(stirring.pointer.xy, speed * moved_spoon.dipped, stirring.pointer.z);
}
