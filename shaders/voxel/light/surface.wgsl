// The light that a surface sends to the eye.

#import "../material.wgsl"
#import "../sky/sky.wgsl"

// The sun's glint, by the GGX distribution (Walter et al., 2007).
fn glint(material: Material, normal: vec3f, direction: vec3f) -> f32 {
    let width = max(material.roughness * material.roughness, 0.02);
    let cosine = dot(normal, normalize(daylight.light_direction - direction));
    let spread = cosine * cosine * (width * width - 1) + 1;
    return min(width * width / (4 * spread * spread), 40);
}

// What a surface sends back along a ray, but for what it mirrors sharply or lets through.
fn surface_light(material: Material, normal: vec3f, direction: vec3f, sun: vec3f, around: vec3f) -> vec3f {
    let mirrored = mirrored_part(material, -dot(direction, normal));
    let scattered = material.color * material.opacity * (1 - material.metalness) * (1 - mirrored);
    return glow(material) + scattered * (sun + around) + mirrored * (sun * glint(material, normal, direction) + around * material.roughness);
}
