// Writes `objects`: the scene, and after it the lamps.

#import "../random.wgsl"
#import "scene.wgsl"

struct Params {
    time: f32,
    lamps: u32,
}

var<uniform> params: Params;
var<storage, read_write> objects: array<Object>;

const STONE = Material(vec3f(0.62, 0.58, 0.52), 0.8, PLASTIC);
const SLATE = Material(vec3f(0.27, 0.29, 0.31), 0.55, PLASTIC);
const GOLD = Material(vec3f(1, 0.7, 0.28), 0.3, METAL);
const LACQUER = Material(vec3f(0.6, 0.03, 0.02), 0.2, PLASTIC);

const STEPS = 3u;
const STEP_HEIGHT = 0.14;
const PILLARS = 7u;

fn on_circle(angle: f32, radius: f32, height: f32) -> vec3f {
    return vec3f(radius * sin(angle), FLOOR + height, -radius * cos(angle));
}

fn stair(level: f32) -> Object {
    let half_width = 1.2 - 0.25 * level;
    let extent = vec3f(half_width, STEP_HEIGHT / 2, half_width);
    return Object(on_circle(0, 0, (level + 0.5) * STEP_HEIGHT), BOX, extent, 0.6, STONE);
}

// Three parts each: the base, the shaft and the capital.
fn pillar(part: u32) -> Object {
    const RADIUS = 3.5;
    const HEIGHT = 2.5;
    let angle = (f32(part / 3) - f32(PILLARS / 2)) * 0.5;
    let centre = on_circle(angle, RADIUS, 0.1 + f32(part % 3) * HEIGHT / 2);
    if part % 3 == 1 {
        return Object(centre, COLUMN, vec3f(0.22, HEIGHT / 2, 0.22), 0, STONE);
    }
    return Object(centre, BOX, vec3f(0.32, 0.1, 0.32), -angle, STONE);
}

fn toy(index: u32) -> Object {
    const GOLDEN_ANGLE = 2.39996;
    let luck = random4(index);
    let size = mix(0.14, 0.3, luck.x);
    let centre = on_circle(f32(index) * GOLDEN_ANGLE, mix(2.0, 2.6, luck.y), size);
    let color = 0.38 + 0.34 * cos(f32(index) * 1.1 + vec3f(0, 2, 4));
    let material = Material(color, mix(0.2, 0.6, luck.z), PLASTIC);
    return Object(centre, select(SPHERE, BOX, index % 3 == 0), vec3f(size), luck.w * TAU, material);
}

fn lamp(index: u32) -> Object {
    let share = f32(index) / f32(params.lamps) * TAU;
    let angle = share + 0.4 * params.time;
    let color = 0.52 + 0.48 * cos(share + vec3f(0, 2.1, 4.2));
    let centre = on_circle(angle, 1.6, 0.55 + 0.15 * sin(3 * angle));
    return Object(centre, SPHERE, vec3f(0.045), 0, Material(color, 1, LAMP));
}

fn object(index: u32) -> Object {
    const FIRST_STEP = 3u;
    const FIRST_PILLAR = FIRST_STEP + STEPS;
    const FIRST_TOY = FIRST_PILLAR + 3 * PILLARS;
    let first_lamp = arrayLength(&objects) - params.lamps;
    let centrepiece = on_circle(0, 0, f32(STEPS) * STEP_HEIGHT + 0.85);
    switch index {
        case 0: { return Object(on_circle(0, 0, -0.5), COLUMN, vec3f(30, 0.5, 30), 0, SLATE); }
        case 1: { return Object(centrepiece, RING, vec3f(0.85), 0.5 + 0.5 * params.time, GOLD); }
        case 2: { return Object(centrepiece, SPHERE, vec3f(0.4), 0, LACQUER); }
        default: {}
    }
    if index < FIRST_PILLAR {
        return stair(f32(index - FIRST_STEP));
    } else if index < FIRST_TOY {
        return pillar(index - FIRST_PILLAR);
    } else if index < first_lamp {
        return toy(index - FIRST_TOY);
    }
    return lamp(index - first_lamp);
}

@compute @workgroup_size(64)
fn arrange(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&objects) {
        objects[id.x] = object(id.x);
    }
}
