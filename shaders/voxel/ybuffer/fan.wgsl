// Cuts the picture into lines that each show one bearing, so that every pixel is on exactly one.
//
// For a level camera they are its columns. For any other they meet where upright things do, at the zenith or the
// nadir, and fan out from there in four quarters: down, up, right and left. Lines are a pixel apart at the picture's
// edge, and a pixel is on the nearest.

#import "../camera.wgsl"

struct Line {
    // The quarter goes along y, or else along x. Vectors below have that axis first.
    is_upright: bool,
    sign: f32,
    // Where the lines meet, and where this one is at the edge of the picture.
    apex: vec2f,
    end: vec2f,
    // The rows of pixels that it crosses.
    rows: i32,
    // It goes up the world as it goes away from the apex.
    rises_outwards: bool,
}

fn turned(line: Line, point: vec2f) -> vec2f {
    return select(point, point.yx, line.is_upright);
}

// A quarter has as many lines as the picture's width, twice its height, and four.
fn line_of(quarter: u32, number: u32) -> Line {
    var line = Line((quarter < 2), select(-1.0, 1.0, (quarter & 1) == 0), vec2f(), vec2f(), 0, given.inverse_view[2].y > -1e-6);
    let tilt = select(given.inverse_view[2].y, max(given.inverse_view[2].y, 1e-6), line.rises_outwards);
    let apex = given.resolution / 2 * vec2f(1, 1 + given.inverse_view[1].y / (tilt * given.inverse_projection[1].y));
    let size = turned(line, given.resolution);
    line.apex = turned(line, apex);
    let across = f32(number) - floor(given.resolution.x / 2 + given.resolution.y + 2);
    line.end = vec2f(select(0.5, size.x - 0.5, line.sign > 0), floor(line.apex.y) + across + 0.5);
    let length = (line.end.x - line.apex.x) * line.sign;
    let rows = clamp(floor(length) + 1, 0, size.x);
    let inner = mix(line.end.y, line.apex.y, (rows - 1) / max(length, 1e-9));
    let is_in_picture = abs(across) <= length + 2 && max(inner, line.end.y) >= 0 && min(inner, line.end.y) <= size.y;
    line.rows = select(0, i32(rows), is_in_picture);
    return line;
}

const NO_PIXEL = vec2u(0xffffffffu);

// The line's pixel in a row, counting up the world. Where lines crowd, most rows have none.
fn pixel_on(line: Line, row: i32) -> vec2u {
    let inwards = f32(select(row, line.rows - 1 - row, line.rises_outwards));
    let length = (line.end.x - line.apex.x) * line.sign;
    let scale = max(1 - inwards / max(length, 1e-9), 1e-9);
    let point = vec2f(line.end.x - inwards * line.sign, floor(line.apex.y + (line.end.y - line.apex.y) * scale) + 0.5);
    let offset = (point - line.apex) * vec2f(line.sign, 1);
    let is_in_quarter = select(abs(offset.y) < offset.x, abs(offset.y) <= offset.x, line.is_upright);
    let is_nearest = floor(line.apex.y + offset.y / scale) == floor(line.end.y);
    let is_own = is_in_quarter && is_nearest && point.y > 0 && point.y < turned(line, given.resolution).y;
    return select(NO_PIXEL, vec2u(turned(line, point)), is_own);
}
