//! The chunks of a `.vox` file. A chunk that is damaged is an error, since dropping it would shift the ids of others.

use std::collections::HashMap;

use glam::IVec3;

use crate::voxel::formats::reader::{Read, Reader};

pub(super) type Dictionary<'a> = HashMap<&'a [u8], &'a [u8]>;

#[derive(Default)]
pub(super) struct File<'a> {
    pub models: Vec<Model<'a>>,
    pub nodes: HashMap<i32, Node<'a>>,
    pub hidden_layers: Vec<i32>,
    /// The colour of index 1 first.
    pub palette: Option<[[u8; 4]; 256]>,
    /// By colour index.
    pub materials: HashMap<i32, Dictionary<'a>>,
    /// From files older than `MATL`: a type and a weight.
    pub old_materials: HashMap<i32, (u32, f32)>,
}

pub(super) struct Model<'a> {
    pub size: IVec3,
    /// x, y, z and a colour index.
    pub voxels: &'a [[u8; 4]],
}

pub(super) struct Node<'a> {
    pub hidden: bool,
    pub kind: NodeKind<'a>,
}

pub(super) enum NodeKind<'a> {
    Transform { child: i32, layer: i32, frame: Dictionary<'a> },
    Group(Vec<i32>),
    Shape(Option<u32>),
}

pub(super) fn text<'a>(dictionary: &Dictionary<'a>, key: &str) -> Option<&'a str> {
    Some(std::str::from_utf8(dictionary.get(key.as_bytes())?).ok()?.trim())
}

fn dictionary<'a>(input: &mut Reader<'a>) -> Read<Dictionary<'a>> {
    let string = |input: &mut Reader<'a>| input.count().and_then(|length| input.bytes(length));
    (0..input.count()?).map(|_| Ok((string(input)?, string(input)?))).collect()
}

/// The keyframe that holds in frame 0: the earliest.
fn first_frame<'a, T>(
    input: &mut Reader<'a>,
    mut value: impl FnMut(&mut Reader<'a>) -> Read<T>,
) -> Read<Option<(T, Dictionary<'a>)>> {
    let number =
        |frame: &(T, Dictionary<'a>)| text(&frame.1, "_f").and_then(|number| number.parse::<i64>().ok()).unwrap_or(0);
    (0..input.count()?).try_fold(None, |first, _| {
        Ok(first.into_iter().chain([(value(input)?, dictionary(input)?)]).min_by_key(number))
    })
}

/// A chunk's id, its own bytes, and those of its children.
fn chunk<'a>(input: &mut Reader<'a>) -> Read<([u8; 4], &'a [u8], &'a [u8])> {
    let (id, own, children) = (input.value()?, input.count()?, input.count()?);
    Ok((id, input.bytes(own)?, input.bytes(children)?))
}

impl<'a> File<'a> {
    pub fn read(bytes: &'a [u8]) -> Read<Self> {
        let input = &mut Reader(bytes);
        if input.value::<[[u8; 4]; 2]>()?[0] != *b"VOX " {
            return Err("it is not a MagicaVoxel file: it does not start with `VOX `".to_owned());
        }
        let ([b'M', b'A', b'I', b'N'], _, children) = chunk(input)? else {
            return Err("it has no MAIN chunk".to_owned());
        };
        let (mut file, mut size, input) = (Self::default(), None, &mut Reader(children));
        while !input.0.is_empty() {
            let (id, own, _) = chunk(input)?;
            file.add(&id, &mut Reader(own), &mut size)
                .map_err(|cause| format!("a {} chunk is damaged: {cause}", id.escape_ascii()))?;
        }
        Ok(file)
    }

    fn add(&mut self, id: &[u8; 4], input: &mut Reader<'a>, size: &mut Option<IVec3>) -> Read<()> {
        match id {
            b"SIZE" => {
                *size = Some(
                    Some(input.value::<IVec3>()?)
                        .filter(|size| size.min_element() >= 0 && size.max_element() <= 1 << 16)
                        .ok_or("its size is absurd")?,
                )
            }
            b"XYZI" => {
                let (size, count) = (size.take().ok_or("no SIZE comes before it")?, input.count()?);
                self.models.push(Model { size, voxels: input.bytes(count.saturating_mul(4))?.as_chunks().0 });
            }
            b"RGBA" => self.palette = Some(input.value()?),
            b"MATL" => drop(self.materials.insert(input.value()?, dictionary(input)?)),
            b"MATT" => _ = self.old_materials.insert(input.value()?, (input.value()?, input.value()?)),
            b"LAYR" => {
                let layer: i32 = input.value()?;
                self.hidden_layers.extend((text(&dictionary(input)?, "_hidden") == Some("1")).then_some(layer));
            }
            b"nTRN" | b"nGRP" | b"nSHP" => {
                let (node, hidden) = (input.value()?, text(&dictionary(input)?, "_hidden") == Some("1"));
                let kind = match id {
                    b"nTRN" => {
                        let [child, _, layer] = input.value()?;
                        NodeKind::Transform {
                            child,
                            layer,
                            frame: first_frame(input, |_| Ok(()))?.unwrap_or_default().1,
                        }
                    }
                    b"nGRP" => NodeKind::Group(input.values()?),
                    _ => NodeKind::Shape(first_frame(input, Reader::value)?.map(|(model, _)| model)),
                };
                self.nodes
                    .insert(node, Node { hidden, kind })
                    .map_or(Ok(()), |_| Err(format!("there are two nodes {node}")))?;
            }
            // Cameras, render settings, notes, and IMAP, which only orders the editor's palette.
            _ => {}
        }
        Ok(())
    }
}
