//! What a voxel is made of.

use crate::schedule::texel::from_srgb;

/// A place in a world's list of materials.
pub type MaterialId = u16;

/// The material of no voxel. It is the first of every list.
pub const AIR: MaterialId = 0;

/// Laid out as `Material` in shaders/voxel/material.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Material {
    /// Linear red, green and blue.
    pub color: [f32; 3],
    /// How many times its colour it gives off. White in sunlight is about 1.
    pub emission: f32,
    /// From 0 for clear to 1 for opaque.
    pub opacity: f32,
    /// From 0 for a mirror's finish to 1 for chalk.
    pub roughness: f32,
    /// 0 or 1, or a blend.
    pub metalness: f32,
    /// The index of refraction.
    pub ior: f32,
}

impl Default for Material {
    /// Plain white.
    fn default() -> Self {
        Self { color: [1.0; 3], emission: 0.0, opacity: 1.0, roughness: 1.0, metalness: 0.0, ior: 1.5 }
    }
}

impl Material {
    /// Plain, of an sRGB colour.
    pub fn srgb(color: [u8; 3]) -> Self {
        Self { color: color.map(|channel| from_srgb(f32::from(channel) / 255.0)), ..Self::default() }
    }

    /// Plain, of a colour written as `0xRRGGBB`.
    pub fn hex(color: u32) -> Self {
        let [_, red, green, blue] = color.to_be_bytes();
        Self::srgb([red, green, blue])
    }

    /// The same, but smooth and clear.
    pub fn glass(self, opacity: f32, ior: f32) -> Self {
        Self { opacity, ior, roughness: 0.0, ..self }
    }

    /// The same, but of metal.
    pub fn metal(self, roughness: f32) -> Self {
        Self { metalness: 1.0, roughness, ..self }
    }

    /// The same, but glowing.
    pub fn glowing(self, emission: f32) -> Self {
        Self { emission, ..self }
    }

    /// With each number in its range, so that no file can put a NaN in the picture.
    pub(super) fn sane(self) -> Self {
        let within = |number: f32, low: f32, high: f32| if number >= low { number.min(high) } else { low };
        let unit = |number| within(number, 0.0, 1.0);
        Self {
            color: self.color.map(unit),
            emission: within(self.emission, 0.0, 10_000.0),
            opacity: unit(self.opacity),
            roughness: unit(self.roughness),
            metalness: unit(self.metalness),
            ior: within(self.ior, 1.0, 4.0),
        }
    }
}
