// Reads and writes `sparks`: moves each, and launches it again every PERIOD.

#import "../random.wgsl"
#import "spark.wgsl"

struct Params {
    time: f32,
    delta_time: f32,
    flow: f32,
    gravity: f32,
    swirl: f32,
    bounce: f32,
}

var<uniform> params: Params;
var<storage, read_write> sparks: array<Spark>;

const PERIOD = 3.5;
const JETS = 5u;
const DRAG = 0.25;

fn launch(index: u32, time: f32) -> Spark {
    const SPIN = 1.1;
    const SPEED = 5.0;
    let seed = hash(index) + u32(time + PERIOD);
    let luck = random4(seed);
    let jet = f32(index % JETS) / f32(JETS) * TAU;
    let heading = jet + SPIN * time;
    let lean = 0.24 + 0.1 * sin(2 * jet + 1.7 * time);
    // Most stay near their jet, and a few stray far.
    let spray = (luck.xyz - 0.5) * (0.03 + 0.45 * pow(luck.w, 6.0));
    let direction = vec3f(lean * cos(heading), 1, lean * sin(heading)) + spray;
    let fate = random4(~seed);
    let life = select(0, PERIOD * mix(0.45, 1.0, fate.x), fate.y < params.flow);
    return Spark(vec3f(0, FLOOR, 0), 0, direction * SPEED, life);
}

// Semi-implicit Euler.
fn advance(index: u32, before: Spark, seconds: f32) -> Spark {
    var spark = before;
    let around = vec3f(-spark.position.z, 0, spark.position.x);
    let force = params.swirl * around / (1 + dot(around, around)) - DRAG * spark.velocity - vec3f(0, params.gravity, 0);
    spark.velocity += force * seconds;
    spark.position += spark.velocity * seconds;
    spark.age += seconds;
    if spark.position.y < FLOOR {
        // The floor is rough, so sparks scatter.
        let luck = random4(~index).xyz;
        let rebound = -spark.velocity.y * params.bounce;
        spark.position.y = FLOOR;
        spark.velocity = vec3f(spark.velocity.x, 0, spark.velocity.z) + rebound * (luck - vec3f(0.5, 0, 0.5));
    }
    return spark;
}

// Starts the fountain as if it had been running for a while.
@compute @workgroup_size(64)
fn warm_up(@builtin(global_invocation_id) id: vec3u) {
    const STEPS = 64;
    if id.x >= arrayLength(&sparks) {
        return;
    }
    let age = random4(id.x).x * PERIOD;
    var spark = launch(id.x, params.time - age);
    for (var i = 0; i < STEPS; i++) {
        spark = advance(id.x, spark, age / STEPS);
    }
    sparks[id.x] = spark;
}

@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&sparks) {
        return;
    }
    var spark = advance(id.x, sparks[id.x], params.delta_time);
    if spark.age >= PERIOD {
        // It left partway through the frame. Otherwise sparks would come out in puffs.
        let late = spark.age - PERIOD;
        spark = advance(id.x, launch(id.x, params.time - late), late);
    }
    sparks[id.x] = spark;
}
