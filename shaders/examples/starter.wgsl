// Writes `output`: drops that melt into each other, ray marched through a distance field. Drag to turn them.

// Fields are filled by name, from the graph's params and from the built-ins.
struct Params {
    time: f32,
    resolution: vec2f,
    // In pixels; z is 1 while the left button is down.
    mouse: vec4f,
    speed: f32,
    melt: f32,
    tint: vec3f,
}

var<uniform> params: Params;

const TAU = 6.2831853;
const DROPS = 5;
const FAR = 12.0;
const FLOOR = -1.3;
const SUN = vec3f(-0.48, 0.8, 0.36);

fn smooth_min(a: f32, b: f32, reach: f32) -> f32 {
    let overlap = max(reach - abs(a - b), 0.0) / reach;
    return min(a, b) - overlap * overlap * reach / 4;
}

// The distance from `point` to the nearest drop. Start here.
fn scene(point: vec3f) -> f32 {
    var nearest = length(point) - 0.62;
    for (var drop = 1; drop <= DROPS; drop++) {
        let phase = f32(drop) * vec3f(1.3, 2.3, 3.7) + params.time * params.speed * vec3f(0.5, 0.8, 0.6);
        let centre = sin(phase) * vec3f(1.2, 0.7, 0.9);
        nearest = smooth_min(nearest, distance(point, centre) - 0.2 - 0.05 * f32(drop), params.melt);
    }
    return nearest;
}

fn normal_at(point: vec3f) -> vec3f {
    const STEP = vec2f(0.001, 0);
    return normalize(vec3f(scene(point + STEP.xyy), scene(point + STEP.yxy), scene(point + STEP.yyx)) - scene(point));
}

struct March {
    // FAR or more if the ray hits nothing.
    travelled: f32,
    // The smallest angle by which it missed, which makes a shadow's edge soft.
    clearance: f32,
}

fn march(origin: vec3f, direction: vec3f) -> March {
    const MAX_STEPS = 96;
    const TOUCHING = 0.001;
    var ray = March(0.02, 1.0);
    for (var i = 0; i < MAX_STEPS && ray.travelled < FAR; i++) {
        let gap = scene(origin + direction * ray.travelled);
        if gap < TOUCHING {
            return March(ray.travelled, 0.0);
        }
        ray = March(ray.travelled + gap, min(ray.clearance, gap / ray.travelled));
    }
    return ray;
}

fn sunlight(point: vec3f) -> f32 {
    const PENUMBRA = 0.15;
    return smoothstep(0.0, PENUMBRA, march(point, SUN).clearance);
}

// The sky, and a chequered floor that fades into it.
fn surroundings(origin: vec3f, direction: vec3f) -> vec3f {
    const HORIZON = vec3f(0.62, 0.68, 0.76);
    const ZENITH = vec3f(0.08, 0.2, 0.5);
    if direction.y >= 0 {
        return mix(HORIZON, ZENITH, sqrt(direction.y)) + 12 * pow(saturate(dot(direction, SUN)), 160.0);
    }
    let reach = (FLOOR - origin.y) / direction.y;
    let point = origin + direction * reach;
    let waves = clamp(sin(point.xz * TAU / 2) * 120 / (reach * reach), vec2f(-1), vec2f(1));
    let lit = (0.36 + 0.07 * waves.x * waves.y) * (ZENITH * 0.5 + 0.2 + vec3f(1, 0.9, 0.75) * sunlight(point));
    return mix(HORIZON, lit, exp(-0.004 * reach * reach));
}

fn shade(origin: vec3f, direction: vec3f) -> vec3f {
    let hit = march(origin, direction).travelled;
    if hit >= FAR {
        return surroundings(origin, direction);
    }
    let point = origin + direction * hit;
    let normal = normal_at(point);
    let diffuse = params.tint * (0.22 + 0.1 * normal.y + 0.8 * saturate(dot(normal, SUN)) * sunlight(point));
    let fresnel = 0.05 + 0.95 * pow(saturate(1 + dot(direction, normal)), 5.0);
    return mix(diffuse, surroundings(point, reflect(direction, normal)), fresnel);
}

// `uv` runs from (0, 0) at the top left to (1, 1). The result is linear, and is shown as sRGB.
@fragment
fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    let screen = (uv - 0.5) * vec2f(params.resolution.x / params.resolution.y, -1);
    let turn = params.mouse.z * (0.5 - params.mouse.x / params.resolution.x) * TAU;
    let eye = vec3f(4.6 * sin(turn), 1.0, 4.6 * cos(turn));
    let forward = normalize(vec3f(0, -0.25, 0) - eye);
    let right = normalize(cross(forward, vec3f(0, 1, 0)));
    let direction = normalize(screen.x * right + screen.y * cross(right, forward) + 1.3 * forward);
    return vec4f(shade(eye, direction), 1);
}
