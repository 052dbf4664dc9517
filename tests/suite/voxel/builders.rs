//! Writes small `.vox` and `.schem` files byte by byte, with none of the product's code.

use std::io::Write;

use frameloom::voxel::{OpenOptions, World};
use frameloom::{Diagnostic, Files};

pub fn open(name: &str, bytes: &[u8]) -> Result<World, Diagnostic> {
    let files = Files::default();
    files.put(name, bytes);
    World::open(&files, name, &OpenOptions::default())
}

fn ints(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub type Keys<'a> = &'a [(&'a str, &'a str)];

fn dictionary(keys: Keys<'_>) -> Vec<u8> {
    let text = |text: &str| [ints(&[text.len() as i32]), text.into()].concat();
    [ints(&[keys.len() as i32])]
        .into_iter()
        .chain(keys.iter().map(|(key, value)| [text(key), text(value)].concat()))
        .flatten()
        .collect()
}

#[derive(Default, Clone)]
pub struct Vox(Vec<u8>);

impl Vox {
    pub fn chunk(mut self, id: &str, parts: &[Vec<u8>]) -> Self {
        self.0.extend([id.into(), ints(&[parts.concat().len() as i32, 0]), parts.concat()].concat());
        self
    }

    pub fn model(self, size: [i32; 3], voxels: &[[u8; 4]]) -> Self {
        self.chunk("SIZE", &[ints(&size)]).chunk("XYZI", &[ints(&[voxels.len() as i32]), voxels.concat()])
    }

    pub fn transform(self, id: i32, keys: Keys<'_>, child: i32, layer: i32, frames: &[Keys<'_>]) -> Self {
        let all = frames.iter().flat_map(|frame| dictionary(frame)).collect();
        self.chunk("nTRN", &[ints(&[id]), dictionary(keys), ints(&[child, -1, layer, frames.len() as i32]), all])
    }

    pub fn group(self, id: i32, children: &[i32]) -> Self {
        self.chunk("nGRP", &[ints(&[id, 0, children.len() as i32]), ints(children)])
    }

    pub fn shape(self, id: i32, models: &[(i32, Keys<'_>)]) -> Self {
        let all = models.iter().flat_map(|(model, keys)| [ints(&[*model]), dictionary(keys)].concat()).collect();
        self.chunk("nSHP", &[ints(&[id, 0, models.len() as i32]), all])
    }

    /// A `LAYR` or a `MATL`.
    pub fn keyed(self, chunk: &str, id: i32, keys: Keys<'_>) -> Self {
        self.chunk(chunk, &[ints(&[id]), dictionary(keys)])
    }

    pub fn bytes(&self) -> Vec<u8> {
        [b"VOX ".to_vec(), ints(&[150]), b"MAIN".to_vec(), ints(&[0, self.0.len() as i32]), self.0.clone()].concat()
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut file = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    file.write_all(bytes).unwrap();
    file.finish().unwrap()
}

pub fn tag(kind: u8, name: &str, payload: &[u8]) -> Vec<u8> {
    [&[kind][..], &(name.len() as u16).to_be_bytes(), name.as_bytes(), payload, if kind == 10 { &[0] } else { &[] }]
        .concat()
}

/// Uncompressed. `blocks` run along x, then z, then y.
pub fn schematic(version: i32, size: [i16; 3], palette: &[(&str, i32)], blocks: &[u32]) -> Vec<u8> {
    let varint =
        |block: &u32| if *block < 128 { vec![*block as u8] } else { vec![*block as u8 | 128, (block >> 7) as u8] };
    let data: Vec<u8> = blocks.iter().flat_map(varint).collect();
    let data = [&(data.len() as i32).to_be_bytes()[..], &data].concat();
    let palette = tag(
        10,
        "Palette",
        &palette.iter().flat_map(|(name, index)| tag(3, name, &index.to_be_bytes())).collect::<Vec<_>>(),
    );
    let sides =
        ["Width", "Height", "Length"].iter().zip(size).flat_map(|(name, side)| tag(2, name, &side.to_be_bytes()));
    let header: Vec<u8> =
        tag(3, "Version", &version.to_be_bytes()).into_iter().chain(sides).chain(tag(9, "Entities", &[0; 5])).collect();
    match version {
        2 => tag(10, "Schematic", &[header, palette, tag(7, "BlockData", &data)].concat()),
        _ => tag(
            10,
            "",
            &tag(10, "Schematic", &[header, tag(10, "Blocks", &[palette, tag(7, "Data", &data)].concat())].concat()),
        ),
    }
}
