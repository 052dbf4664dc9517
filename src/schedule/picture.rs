//! Picture files as the texels of an `Image`.

use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, imageops};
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
    if reader.format() == Some(ImageFormat::Jpeg) && jpeg_end(bytes).is_none() {
        return Err(std::io::Error::other("it is truncated: the JPEG has no end marker").into());
    }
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

/// The decoder fills what a JPEG lacks with grey and reports nothing. Segments are skipped whole, since one may hold
/// a thumbnail with an end of its own.
fn jpeg_end(bytes: &[u8]) -> Option<usize> {
    const END: u8 = 0xd9;
    let mut at = 0;
    loop {
        at += match *bytes.get(at..)? {
            [0xff, END, ..] => return Some(at),
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => 1,
        };
    }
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

/// `resize` cuts floats off at 0 and 1, so pictures go through it squeezed into that range.
fn halved(mut level: image::Rgba32FImage) -> image::Rgba32FImage {
    let finite = level.iter().copied().filter(|channel| channel.is_finite());
    let (low, high) = finite.fold((0.0f32, 1.0f32), |(low, high), channel| (low.min(channel), high.max(channel)));
    level.iter_mut().for_each(|channel| *channel = (*channel - low) / (high - low));
    let (width, height) = ((level.width() / 2).max(1), (level.height() / 2).max(1));
    let mut half = imageops::resize(&level, width, height, imageops::FilterType::Triangle);
    half.iter_mut().for_each(|channel| *channel = *channel * (high - low) + low);
    half
}
