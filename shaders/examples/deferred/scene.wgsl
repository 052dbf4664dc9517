// What the scene is made of, and how the sun sees it.

const BOX = 0u;
const SPHERE = 1u;
const COLUMN = 2u;
const RING = 3u;

const PLASTIC = 0u;
const METAL = 1u;
const LAMP = 2u;

const FLOOR = -1.0;
const PI = 3.14159265;

struct Material {
    color: vec3f,
    roughness: f32,
    kind: u32,
}

struct Object {
    centre: vec3f,
    shape: u32,
    // Half its size.
    extent: vec3f,
    // Radians about the vertical.
    turn: f32,
    material: Material,
}

// The shadow map looks along the sunlight at a box around the origin. As everywhere, nearer is greater.
fn sun_clip(point: vec3f, sun: vec3f) -> vec4f {
    const HALF_SIZE = vec3f(7, 7, 40);
    let back = towards(sun);
    let right = normalize(cross(select(vec3f(0, 1, 0), vec3f(1, 0, 0), abs(back.y) > 0.99), back));
    return vec4f(point * mat3x3f(right, cross(back, right), back) / HALF_SIZE + vec3f(0, 0, 0.5), 1);
}

// The sliders can make `sun` zero, and then it is overhead.
fn towards(sun: vec3f) -> vec3f {
    return normalize(sun + vec3f(0, 1e-4, 0));
}
