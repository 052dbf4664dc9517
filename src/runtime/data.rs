//! A resource as numbers on the host, and as a file.

use std::io::{self, Cursor};
use std::path::Path;

use image::{ImageFormat, RgbImage, Rgba32FImage};
use npyz::WriterBuilder;

use crate::schedule::texel::from_srgb;
use crate::shader::{Scalar, Shape};
use crate::source::{Diagnostic, write_atomically};

/// The contents of a resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    /// For a texture: rows, columns and channels, after the layers or slices if there are several. For a buffer that is
    /// an array: its elements, and then the scalars in each if there are several. Any other buffer is flat.
    pub shape: Vec<usize>,
    /// The last axis runs fastest. Padding is left out.
    pub numbers: Numbers,
}

/// Numbers of one type.
#[derive(Clone, Debug, PartialEq)]
pub enum Numbers {
    /// Of floats of any width, normalised formats and depths. Colours are linear.
    F32(Vec<f32>),
    /// Of unsigned integers.
    U32(Vec<u32>),
    /// Of signed integers.
    I32(Vec<i32>),
    /// Of a buffer that mixes types, all of which fit exactly.
    F64(Vec<f64>),
}

macro_rules! with_numbers {
    ($numbers:expr, |$list:ident| $body:expr) => {
        match $numbers {
            Numbers::F32($list) => $body,
            Numbers::U32($list) => $body,
            Numbers::I32($list) => $body,
            Numbers::F64($list) => $body,
        }
    };
}

impl Data {
    pub(super) fn of_buffer(shape: &Shape, elements: u64, bytes: &[u8]) -> Self {
        let (mut numbers, mut kinds) = (Vec::new(), Vec::new());
        shape.visit(0, elements, &mut |offset, scalar| {
            numbers.push(scalar.read(&bytes[offset..]));
            let kind = if scalar == Scalar::F16 { Scalar::F32 } else { scalar };
            kinds.extend((!kinds.contains(&kind)).then_some(kind));
        });
        let each = match (shape, shape.tail()) {
            (_, Some((0, element, _))) => element.scalar_count(0) as usize,
            (Shape::Array { element, .. }, _) => element.scalar_count(0) as usize,
            _ => 1,
        };
        let shape = if each > 1 { vec![numbers.len() / each, each] } else { vec![numbers.len()] };
        let numbers = match kinds[..] {
            [Scalar::F32] => Numbers::F32(numbers.into_iter().map(|number| number as f32).collect()),
            [Scalar::U32] => Numbers::U32(numbers.into_iter().map(|number| number as u32).collect()),
            [Scalar::I32] => Numbers::I32(numbers.into_iter().map(|number| number as i32).collect()),
            _ => Numbers::F64(numbers),
        };
        Self { shape, numbers }
    }

    /// All the numbers. An `f64` holds each exactly.
    pub fn to_f64(&self) -> Vec<f64> {
        fn widen<T: Copy + Into<f64>>(list: &[T]) -> Vec<f64> {
            list.iter().map(|number| (*number).into()).collect()
        }
        with_numbers!(&self.numbers, |list| widen(list))
    }

    /// Width, height and texels. Layers go one below the other, a buffer is one row, and one channel is grey.
    fn texels(&self) -> (u32, u32, impl Iterator<Item = [f32; 4]> + use<>) {
        let (width, channels) = match self.shape[..] {
            [.., width, channels] => (width, channels),
            _ => (self.shape[0], 1),
        };
        let numbers = self.to_f64();
        let count = numbers.len() / channels;
        let texel = move |index: usize| {
            let channel = |channel: usize| {
                if channel < channels { numbers[index * channels + channel] as f32 } else { f32::from(channel == 3) }
            };
            if channels == 1 { [channel(0), channel(0), channel(0), 1.0] } else { std::array::from_fn(channel) }
        };
        (width as u32, (count / width) as u32, (0..count).map(texel))
    }

    /// As a picture to look at: floats are encoded as sRGB, integers are cut off at 255, and alpha is left out.
    pub fn to_picture(&self) -> RgbImage {
        // The least linear value of each code above 0, since searching these is quicker than the curve.
        let steps: Vec<f32> = (0..255).map(|code| from_srgb((code as f32 + 0.5) / 255.0)).collect();
        let whole = matches!(self.numbers, Numbers::U32(_) | Numbers::I32(_));
        let encode =
            |number: f32| if whole { number as u8 } else { steps.partition_point(|step| *step <= number) as u8 };
        let (width, height, texels) = self.texels();
        let bytes = texels.flat_map(|[red, green, blue, _]| [red, green, blue].map(encode)).collect();
        RgbImage::from_raw(width, height, bytes).expect("a texel for each pixel")
    }

    /// Whether [`Self::save`] knows the extension of `path`.
    pub fn check_path(path: &Path) -> Result<&'static str, Diagnostic> {
        let known = ["png", "exr", "npy"]
            .into_iter()
            .find(|known| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known)));
        known.ok_or_else(|| Diagnostic::in_file(path, "the name must end in .png, .exr or .npy"))
    }

    /// Saves it as `.npy`, `.exr` or `.png`. A reader sees the old file or the new one, never a part.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        let path = path.as_ref();
        let mut file = Cursor::new(Vec::new());
        let encoded = match Self::check_path(path)? {
            "npy" => with_numbers!(&self.numbers, |list| write_npy(&mut file, &self.shape, list)),
            "png" => self.to_picture().write_to(&mut file, ImageFormat::Png).map_err(io::Error::other),
            _ => {
                let (width, height, texels) = self.texels();
                let picture =
                    Rgba32FImage::from_raw(width, height, texels.flatten().collect()).expect("a texel for each pixel");
                picture.write_to(&mut file, ImageFormat::OpenExr).map_err(io::Error::other)
            }
        };
        encoded
            .and_then(|()| write_atomically(path, file.get_ref()))
            .map_err(|error| Diagnostic::in_file(path, format!("cannot write `{}`: {error}", path.display())))
    }
}

fn write_npy<T: npyz::AutoSerialize + Copy>(
    file: &mut Cursor<Vec<u8>>,
    shape: &[usize],
    numbers: &[T],
) -> io::Result<()> {
    let shape: Vec<u64> = shape.iter().map(|side| *side as u64).collect();
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(file).begin_nd()?;
    writer.extend(numbers.iter().copied())?;
    writer.finish()
}
