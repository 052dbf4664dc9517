// Random numbers that depend only on their seed.

const TAU = 6.2831853;

// The PCG hash, from Jarzynski and Olano, "Hash Functions for GPU Rendering" (2020).
fn hash(seed: u32) -> u32 {
    let state = seed * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

// Four numbers, each from 0 up to 1.
fn random4(seed: u32) -> vec4f {
    let first = hash(seed);
    let bits = vec4u(first, hash(first), hash(first + 1), hash(first + 2));
    return vec4f(bits >> vec4u(8)) / 0x1p24;
}
