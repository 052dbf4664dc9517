//! The numbers of a NumPy file, whatever type they were saved as.

use std::io;

use npyz::{DType, NpyFile, Order, TypeChar};

/// Row after row, as the shape in the file has them.
pub(super) fn read(bytes: &[u8]) -> io::Result<Vec<f64>> {
    check_header(bytes)?;
    let mut data = bytes;
    let header = npyz::NpyHeader::from_reader(&mut data)?;
    let unfit = || io::Error::other(format!("its type {} is not a plain number", header.dtype().descr()));
    let DType::Plain(plain) = header.dtype() else { return Err(unfit()) };
    let shape = header.shape().to_vec();
    // Checked first, since reading reserves room for as many as the header claims.
    let claimed = shape.iter().try_fold(plain.size_field(), |bytes, side| bytes.checked_mul(*side));
    if claimed.is_none_or(|claimed| claimed > data.len() as u64) {
        return Err(io::Error::other(format!(
            "it is truncated: the shape {shape:?} needs more than its {} bytes",
            data.len()
        )));
    }
    let file = NpyFile::with_header(header.clone(), data);
    let numbers = match (plain.type_char(), plain.size_field()) {
        (TypeChar::Float, 8) => file.into_vec(),
        (TypeChar::Float, 4) => widen::<f32>(file, f64::from),
        (TypeChar::Float, 2) => widen::<half::f16>(file, f64::from),
        (TypeChar::Int, 8) => widen(file, |number: i64| number as f64),
        (TypeChar::Int, 4) => widen::<i32>(file, f64::from),
        (TypeChar::Int, 2) => widen::<i16>(file, f64::from),
        (TypeChar::Int, 1) => widen::<i8>(file, f64::from),
        (TypeChar::Uint, 8) => widen(file, |number: u64| number as f64),
        (TypeChar::Uint, 4) => widen::<u32>(file, f64::from),
        (TypeChar::Uint, 2) => widen::<u16>(file, f64::from),
        (TypeChar::Uint, 1) => widen::<u8>(file, f64::from),
        (TypeChar::Bool, 1) => widen::<bool>(file, f64::from),
        _ => Err(unfit()),
    }?;
    if header.order() == Order::C {
        return Ok(numbers);
    }
    let place = |index: u64| {
        shape
            .iter()
            .zip(header.strides())
            .rev()
            .fold((index, 0), |(rest, at), (side, stride)| (rest / side, at + rest % side * stride))
            .1
    };
    Ok((0..numbers.len() as u64).map(|index| numbers[place(index) as usize]).collect())
}

/// The header's parser takes time that doubles with each nested bracket, reserves whatever length is claimed for
/// it, and multiplies the sides unchecked.
fn check_header(bytes: &[u8]) -> io::Result<()> {
    let (length, rest) = match bytes.strip_prefix(b"\x93NUMPY") {
        Some(&[1, _, a, b, ref rest @ ..]) => (u32::from_le_bytes([a, b, 0, 0]), rest),
        Some(&[_, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return Err(io::Error::other("it does not start as a .npy file does")),
    };
    let header = rest.get(..length as usize).ok_or_else(|| io::Error::other("it is truncated in its header"))?;
    let header = String::from_utf8_lossy(header);
    if header.matches(['{', '(', '[']).count() > 2 {
        return Err(io::Error::other("its type is not a plain number"));
    }
    let numbers = header.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<f64>().ok());
    match numbers.map(|number| number.max(1.0)).product::<f64>() < i64::MAX as f64 {
        true => Ok(()),
        false => Err(io::Error::other("its shape is larger than any file")),
    }
}

fn widen<T: npyz::Deserialize>(file: NpyFile<&[u8]>, convert: impl Fn(T) -> f64) -> io::Result<Vec<f64>> {
    Ok(file.into_vec()?.into_iter().map(convert).collect())
}
