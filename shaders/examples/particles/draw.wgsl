// Reads the `sparks` in `list`, and adds each to the target as a streak along its motion.

#import "spark.wgsl"

struct View {
    view_projection: mat4x4f,
    resolution: vec2f,
}

var<uniform> camera: View;
var<storage> sparks: array<Spark>;
var<storage> list: array<u32>;

// A streak shows this many seconds of flight.
const SHUTTER = 0.03;
const RADIUS = 0.005;
const CORNERS = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1));

struct Corner {
    @builtin(position) clip: vec4f,
    // From -1 to 1, along the streak and across it.
    @location(0) place: vec2f,
    @location(1) light: vec3f,
}

// From yellow-white to dull red: blue fades first, then green.
fn glow(spark: Spark, index: u32) -> vec3f {
    const RARE = 23u;
    let heat = 1 - spark.age / spark.life;
    let brightness = select(0.22, 4.0, index % RARE == 0);
    return brightness * vec3f(1, 0.45, 0.2) * pow(vec3f(heat), vec3f(0.7, 1.5, 3.5));
}

@vertex
fn streak(@builtin(vertex_index) vertex: u32) -> Corner {
    let index = list[vertex / VERTICES_PER_SPARK];
    var spark = sparks[index];
    var light = glow(spark, index);
    var radius = RADIUS;
    if vertex % VERTICES_PER_SPARK >= 6 {
        // A rough floor blurs and dims a reflection more the higher the spark is.
        let height = spark.position.y - FLOOR;
        radius *= 1.5 + 5 * height;
        light *= 0.16 * exp(-1.5 * height) * RADIUS / radius;
        spark.position.y = FLOOR - height;
        spark.velocity.y *= -1;
    }
    let head = camera.view_projection * vec4f(spark.position, 1);
    let tail = camera.view_projection * vec4f(spark.position - spark.velocity * SHUTTER, 1);
    if min(head.w, tail.w) <= 0 {
        return Corner();
    }

    // In pixels. What is thinner than one would flicker, so it is drawn wider and dimmer.
    let to_pixels = camera.resolution / 2;
    let flight = (head.xy / head.w - tail.xy / tail.w) * to_pixels;
    let along = select(vec2f(1, 0), normalize(flight), length(flight) > 0.01);
    let true_width = radius * camera.resolution.y / head.w;
    let width = max(true_width, 1);

    let corner = CORNERS[vertex % 6];
    let end = select(tail, head, corner.x > 0);
    let offset = (along * corner.x + vec2f(-along.y, along.x) * corner.y) * width / to_pixels;
    return Corner(end + vec4f(offset * end.w, 0, 0), corner, light * true_width / width);
}

@fragment
fn shine(corner: Corner) -> @location(0) vec4f {
    let falloff = 1 - corner.place * corner.place;
    return vec4f(corner.light * falloff.x * falloff.y, 0);
}
