// The sun and the sky. Together they make a white surface in the sun about 1.

struct Sky {
    sun_direction: vec3f,
    sun_color: vec3f,
    sky_color: vec3f,
}

var<uniform> sky: Sky;

const SUN_STRENGTH = 1.15;

// On a surface that faces it. It reddens and fades towards the horizon.
fn sunlight_color() -> vec3f {
    let air = 1 / max(sky.sun_direction.y, 0.02) - 1;
    return sky.sun_color * SUN_STRENGTH * exp(-air * vec3f(0.012, 0.04, 0.1)) * smoothstep(-0.03, 0.03, sky.sun_direction.y);
}

// What is seen in a direction, but for the sun's disc. Below the horizon is haze.
fn sky_radiance(direction: vec3f) -> vec3f {
    let day = mix(0.03, 1, smoothstep(-0.2, 0.3, sky.sun_direction.y));
    let haze = mix(sky.sky_color, vec3f(0.74, 0.76, 0.76), 0.75);
    let away = mix(sky.sky_color, vec3f(0.3), select(0.45, 0.0, direction.y > 0));
    let toward_sun = saturate(dot(direction, sky.sun_direction));
    return mix(away, haze, exp(-4 * abs(direction.y))) * day + sunlight_color() * 0.22 * pow(toward_sun, 10);
}

fn sun_disc(direction: vec3f) -> vec3f {
    return sunlight_color() * 30 * smoothstep(0.99985, 0.99995, dot(direction, sky.sun_direction));
}

// About what the open sky gives a surface.
fn open_sky(normal: vec3f) -> vec3f {
    return sky_radiance(normalize(normal + vec3f(0, 0.5, 0))) * (0.6 + 0.25 * normal.y);
}
