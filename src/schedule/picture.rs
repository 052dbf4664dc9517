//! Picture files as the texels of an `Image`.

use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageDecoder, ImageReader, imageops};
use wgpu::TextureFormat;

use super::texel;

pub(crate) struct Picture {
    pub format: TextureFormat,
    pub size: [u32; 2],
    /// The texels of each mip, row after row.
    pub mips: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Decoding {
    pub srgb: bool,
    pub format: Option<TextureFormat>,
    pub mips: bool,
}

/// A picture, turned as its metadata says, if no side is longer than `max_side`.
pub(crate) fn read(bytes: &[u8], max_side: u32) -> image::ImageResult<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let mut limits = image::Limits::no_limits();
    (limits.max_image_width, limits.max_image_height, limits.max_alloc) =
        (Some(max_side), Some(max_side), Some(2 << 30));
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

impl Picture {
    pub(super) fn new(file: DynamicImage, how: Decoding) -> Self {
        let linear_already = matches!(file.color(), ColorType::Rgb32F | ColorType::Rgba32F);
        let bytewise = file.color().bytes_per_pixel() == file.color().channel_count();
        let natural = match (bytewise, how.srgb) {
            (true, true) => TextureFormat::Rgba8UnormSrgb,
            (true, false) => TextureFormat::Rgba8Unorm,
            (false, _) => TextureFormat::Rgba16Float,
        };
        let (format, size) = (how.format.unwrap_or(natural), [file.width(), file.height()]);
        if bytewise && format == natural && !how.mips {
            return Self { format, size, mips: vec![file.into_rgba8().into_raw()] };
        }
        let mut level = file.into_rgba32f();
        if how.srgb && !linear_already {
            level
                .pixels_mut()
                .flat_map(|pixel| &mut pixel.0[..3])
                .for_each(|channel| *channel = texel::from_srgb(*channel));
        }
        let mut mips = Vec::new();
        loop {
            let texels = mips.push_mut(Vec::new());
            level.pixels().for_each(|pixel| texel::encode(format, pixel.0.map(f64::from), texels));
            if !how.mips || level.dimensions() == (1, 1) {
                return Self { format, size, mips };
            }
            level = halved(level);
        }
    }
}

/// `resize` cuts floats off at 1, so brighter pictures go through it dimmed.
fn halved(mut level: image::Rgba32FImage) -> image::Rgba32FImage {
    let brightest = level.iter().copied().filter(|channel| channel.is_finite()).fold(1.0, f32::max);
    level.iter_mut().for_each(|channel| *channel /= brightest);
    let mut half = imageops::resize(
        &level,
        (level.width() / 2).max(1),
        (level.height() / 2).max(1),
        imageops::FilterType::Triangle,
    );
    half.iter_mut().for_each(|channel| *channel *= brightest);
    half
}
