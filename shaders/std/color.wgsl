// Colour helpers. All colours are linear, with the primaries of sRGB.

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Clamps a colour from 0 to what a 16-bit float holds, with NaN as 0, so that a filter cannot spread one bad pixel.
fn finite(color: vec3f) -> vec3f {
    const BRIGHTEST = 65000.0;
    const INFINITY_BITS = 0x7f800000u;
    // By its bits, since a compiler may assume that no float is NaN. Those of negative numbers are larger too.
    let usable = bitcast<vec3u>(color) <= vec3u(INFINITY_BITS);
    return min(select(vec3f(0), color, usable), vec3f(BRIGHTEST));
}
