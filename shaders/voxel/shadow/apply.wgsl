// Reads the visibility buffer and the shadow maps, and writes `sunlight`, the part of the sun that gets through, and
// `lamplight`, the light of the lamps on each pixel's face.

#import "../seen.wgsl"
#import "reaching.wgsl"

var sunlight: texture_storage_2d<rgba8unorm, write>;
var lamplight: texture_storage_2d<rgba16float, write>;

// With nothing in the way. It fades to nothing at the lamp's reach.
fn lamp_on(ray: Ray, hit: Hit, view: u32) -> vec3f {
    let lamp = shadow_views.views[view];
    let to_lamp = lamp.size / 2 - point_of(ray, hit, view);
    let apart = dot(to_lamp, to_lamp);
    let out = apart / max(lamp.reach * lamp.reach, 1e-9);
    let facing = saturate(dot(vec3f(face_normal(hit.face)), to_lamp) * inverseSqrt(max(apart, 1e-9)));
    return lamp.power * facing * saturate(1 - out * out) / (PI * apart + dot(lamp.size, lamp.size) / 3 + 1e-9);
}

@compute @workgroup_size(8, 8)
fn apply(thread: Thread) {
    let pixel = place_of(thread);
    if !in_picture(pixel) {
        return;
    }
    let ray = seen_ray(pixel);
    let hit = seen_at(pixel, ray);
    var sun = vec3f(0);
    var lamps = vec3f(0);
    for (var light = SUN; light <= LAMPS && hit.face < FACE_INSIDE; light++) {
        let unshaded = select(lamp_on(ray, hit, CASCADES + light - 1), vec3f(1), light == SUN);
        if largest(unshaded) > 0 {
            let arrives = unshaded * light_reaching(ray, hit, light);
            sun = select(sun, arrives, light == SUN);
            lamps += select(arrives, vec3f(0), light == SUN);
        }
    }
    textureStore(sunlight, pixel, vec4f(sun, 1));
    textureStore(lamplight, pixel, vec4f(lamps, 1));
}
