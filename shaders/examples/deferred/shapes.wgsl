// Meshes made from the vertex index alone. Each is a grid of quads that fits a cube from -1 to 1.

#import "scene.wgsl"

// The graph draws 6 vertices for each quad.
const GRID = vec2u(32, 16);
const QUAD = array(vec2u(0, 0), vec2u(1, 0), vec2u(1, 1), vec2u(0, 0), vec2u(1, 1), vec2u(0, 1));

struct Vertex {
    position: vec3f,
    normal: vec3f,
}

// Quads past the sixth collapse to a point, and draw nothing.
fn box_vertex(quad: u32, corner: vec2u) -> Vertex {
    if quad >= 6 {
        return Vertex();
    }
    var normal = vec3f(0);
    normal[quad % 3] = select(1.0, -1.0, quad >= 3);
    let along = vec2f(corner) * 2 - 1;
    return Vertex(normal + along.x * abs(normal.zxy) + along.y * normal.yzx, normal);
}

// A point of an outline, as (distance from the axis, height), swung about the vertical.
fn lathe(point: vec2f, normal: vec2f, angle: f32) -> Vertex {
    let swing = vec3f(sin(angle), 1, cos(angle));
    return Vertex(point.xyx * swing, normal.xyx * swing);
}

// Its three rows are the bottom, the side and the top.
fn column_vertex(row: u32, corner: vec2u, angle: f32) -> Vertex {
    const OUTLINE = array(vec2f(0, -1), vec2f(1, -1), vec2f(1, 1), vec2f(0, 1));
    const NORMALS = array(vec2f(0, -1), vec2f(1, 0), vec2f(0, 1));
    if row >= 3 {
        return Vertex();
    }
    return lathe(OUTLINE[row + corner.y], NORMALS[row], angle);
}

fn shape_vertex(shape: u32, index: u32) -> Vertex {
    const TUBE = 0.18;
    let quad = index / 6;
    let corner = QUAD[index % 6];
    let turns = vec2f(vec2u(quad % GRID.x, quad / GRID.x) + corner) / vec2f(GRID);
    let angle = 2 * PI * turns.x;
    switch shape {
        case BOX: { return box_vertex(quad, corner); }
        case COLUMN: { return column_vertex(quad / GRID.x, corner, angle); }
        case RING: {
            let outward = vec2f(cos(2 * PI * turns.y), sin(2 * PI * turns.y));
            let lying = lathe(vec2f(1 - TUBE, 0) + TUBE * outward, outward, angle);
            return Vertex(lying.position.zxy, lying.normal.zxy);
        }
        default: {
            let outward = vec2f(sin(PI * turns.y), -cos(PI * turns.y));
            return lathe(outward, outward, angle);
        }
    }
}

// In the world.
fn object_vertex(object: Object, index: u32) -> Vertex {
    let vertex = shape_vertex(object.shape, index);
    let turn = mat3x3f(cos(object.turn), 0, -sin(object.turn), 0, 1, 0, sin(object.turn), 0, cos(object.turn));
    return Vertex(object.centre + turn * (vertex.position * object.extent), turn * (vertex.normal / object.extent));
}
