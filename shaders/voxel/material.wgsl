// What voxels are made of. A pass that imports this needs `materials`, which the host fills.

struct Material {
    color: vec3f,
    // How many times its colour it gives off.
    emission: f32,
    opacity: f32,
    roughness: f32,
    metalness: f32,
    ior: f32,
}

// The first stands for air.
var<storage> materials: array<Material>;

fn is_clear(material: Material) -> bool {
    return material.opacity < 1;
}

fn glow(material: Material) -> vec3f {
    return material.color * material.emission;
}

// The part of the light that gets into a clear material and through so many voxels of it. One voxel tints it well,
// as a pane should, and more deepen that slowly, as water should.
fn light_through(material: Material, length: f32) -> vec3f {
    return (1 - material.opacity) * pow(max(material.color, vec3f(0.01)), vec3f(0.35 + 0.045 * length));
}

// How many voxels of a clear material leave less than a part of the light.
fn length_leaving(material: Material, part: f32) -> f32 {
    let clearest = clamp(max(material.color.r, max(material.color.g, material.color.b)), 0.01, 0.9999);
    return log(part) / (0.045 * log(clearest));
}

// The part that is mirrored, by Schlick's approximation (1994). Rough surfaces do not brighten at grazing angles.
fn mirrored_part(material: Material, cosine: f32) -> vec3f {
    let ratio = (material.ior - 1) / (material.ior + 1);
    let smoothness = 1 - material.roughness;
    let head_on = mix(vec3f(ratio * ratio * smoothness), material.color, material.metalness);
    let grazing = max(head_on, vec3f(smoothness * saturate(50 * ratio + material.metalness)));
    return mix(head_on, grazing, pow(1 - saturate(cosine) * 0.999, 5));
}
