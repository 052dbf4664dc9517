//! Numbers as the bytes of a texel, and the sRGB curve.

use wgpu::{TextureFormat as Format, TextureSampleType};

pub(crate) fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub(crate) fn from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// Whether [`encode`] knows the format: each channel has whole bytes of its own.
pub(crate) fn is_plain(format: Format) -> bool {
    !format.has_depth_aspect()
        && !matches!(format, Format::Rgb10a2Uint | Format::Rgb10a2Unorm | Format::Rg11b10Ufloat | Format::Rgb9e5Ufloat)
}

/// Appends one texel of a plain format, from linear red, green, blue and alpha.
pub(crate) fn encode(format: Format, mut color: [f64; 4], bytes: &mut Vec<u8>) {
    if format.is_srgb() {
        color[..3].iter_mut().for_each(|channel| *channel = to_srgb(*channel as f32).into());
    }
    if format.remove_srgb_suffix() == Format::Bgra8Unorm {
        color.swap(0, 2);
    }
    let channels = format.components() as usize;
    let width = format.block_copy_size(None).unwrap_or(4) as usize / channels;
    for &channel in &color[..channels] {
        let bits = match (format.sample_type(None, None), width) {
            (Some(TextureSampleType::Uint | TextureSampleType::Sint), _) => channel.floor() as i64 as u32,
            (_, 4) => (channel as f32).to_bits(),
            (_, 2) => half::f16::from_f64(channel.clamp(half::f16::MIN.into(), half::f16::MAX.into())).to_bits().into(),
            _ if matches!(format, Format::R8Snorm | Format::Rg8Snorm | Format::Rgba8Snorm) => {
                (channel.clamp(-1.0, 1.0) * 127.0).round() as i32 as u32
            }
            _ => (channel.clamp(0.0, 1.0) * 255.0).round() as u32,
        };
        bytes.extend_from_slice(&bits.to_le_bytes()[..width]);
    }
}
