//! Checks that NBT is whole and not too deep, before a reader that recurses and trusts lengths is let at it.

use crate::voxel::formats::reader::{Read, Reader};

const MAX_DEPTH: usize = 64;

const END: u8 = 0;
const STRING: u8 = 8;
const LIST: u8 = 9;
const COMPOUND: u8 = 10;

pub(super) fn check(nbt: &[u8]) -> Read<()> {
    let input = &mut Reader(nbt);
    if input.value::<u8>()? != COMPOUND {
        return Err("it is not NBT".to_owned());
    }
    skip(input, STRING, 0)?;
    skip(input, COMPOUND, 0)
}

fn skip(input: &mut Reader<'_>, tag: u8, depth: usize) -> Read<()> {
    if depth > MAX_DEPTH {
        return Err(format!("its tags are nested past the limit of {MAX_DEPTH}"));
    }
    let length = |input: &mut Reader<'_>| input.value().map(|bytes| u32::from_be_bytes(bytes) as usize);
    let bytes = match tag {
        1..=6 => [1, 2, 4, 8, 4, 8][tag as usize - 1],
        7 => length(input)?,
        11 => length(input)?.saturating_mul(4),
        12 => length(input)?.saturating_mul(8),
        STRING => u16::from_be_bytes(input.value()?).into(),
        LIST => {
            let item = input.value()?;
            return (0..length(input)?).try_for_each(|_| skip(input, item, depth + 1));
        }
        COMPOUND => loop {
            match input.value()? {
                END => return Ok(()),
                member => skip(input, STRING, depth).and_then(|()| skip(input, member, depth + 1))?,
            }
        },
        _ => return Err(format!("{tag} is not an NBT tag that has a value")),
    };
    input.bytes(bytes).map(drop)
}
