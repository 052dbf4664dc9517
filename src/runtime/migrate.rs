//! Carries a persistent buffer over to a new layout, member by member by name, on the GPU.

use std::fmt::Write;

use super::ops::{Amount, Dispatch, Op};
use super::pipelines::Pipeline;
use crate::schedule::recipe::{Code, PipelineKey, Recipe, Stages, layout_entry};
use crate::shader::{Scalar, Shape};

const WORKGROUP: u32 = 256;
const GROUPS_A_ROW: u32 = 1024;

pub(super) struct Migration {
    /// `None` if nothing carries over.
    pub pipeline: Option<PipelineKey>,
    /// The members that start from `init`.
    pub lost: Vec<String>,
}

impl Migration {
    /// The shader has a thread for each word of the new buffer, which walks down both types to find its old place.
    pub fn new(old: &Shape, new: &Shape) -> Self {
        let mut lost = Vec::new();
        let pipeline = carry(old, new, "", &mut lost).map(|body| {
            let source = format!(
                "@group(0) @binding(0) var<storage> before: array<u32>;
                @group(0) @binding(1) var<storage, read_write> after: array<u32>;
                @compute @workgroup_size({WORKGROUP}) fn migrate(@builtin(global_invocation_id) id: vec3u) {{
                    let word = id.y * {} + id.x;
                    var inside = word;
                    var source = 0u;
                    if word < arrayLength(&after) {{ {body} }}
                }}",
                WORKGROUP * GROUPS_A_ROW
            );
            let buffer = |read_only| wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only },
                has_dynamic_offset: false,
                min_binding_size: None,
            };
            let layout = [true, false]
                .into_iter()
                .enumerate()
                .map(|(binding, read_only)| layout_entry(binding, wgpu::ShaderStages::COMPUTE, buffer(read_only)));
            PipelineKey::plain(&Recipe::new(
                "migrate",
                Vec::new(),
                Code::Text(source),
                layout.collect(),
                Stages::Compute("migrate".into()),
            ))
        });
        Self { pipeline, lost }
    }
}

pub(super) fn op(device: &wgpu::Device, pipeline: Pipeline, from: &wgpu::Buffer, to: &wgpu::Buffer) -> Option<Op> {
    let entries: Vec<_> = (0..)
        .zip([from, to])
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("migrate"),
        layout: &pipeline.layout,
        entries: &entries,
    });
    let groups = (to.size() / 4).div_ceil(WORKGROUP.into()) as u32;
    let amount = Amount::Fixed([groups.min(GROUPS_A_ROW), groups.div_ceil(GROUPS_A_ROW), 1]);
    Some(Op::Compute {
        label: "migrate".into(),
        dispatches: vec![Dispatch { pipeline: pipeline.compute?, bindings, amount }],
    })
}

/// Code that copies word number `inside` of a `new`, from the `old` that starts at word `source`.
fn carry(old: &Shape, new: &Shape, path: &str, lost: &mut Vec<String>) -> Option<String> {
    let store = |value: String| Some(format!("if source < arrayLength(&before) {{ after[word] = {value}; }}"));
    let name = |scalar: Scalar| format!("{scalar:?}").to_lowercase();
    match (old, new) {
        _ if old == new && new.tail().is_none() && new.size(0).is_multiple_of(4) => store("before[source]".into())
            .map(|store| format!("if inside < {} {{ source += inside; {store} }}", new.size(0) / 4)),
        // Halves share words, so they carry over only inside something that is unchanged.
        (Shape::Scalar(Scalar::F16), _) | (_, Shape::Scalar(Scalar::F16)) => None,
        (Shape::Scalar(from), Shape::Scalar(to)) => {
            store(format!("bitcast<u32>({}(bitcast<{}>(before[source])))", name(*to), name(*from)))
                .map(|store| format!("if inside == 0 {{ {store} }}"))
        }
        (Shape::Array { element: from, count, stride: old_stride }, Shape::Array { element: to, stride, .. })
            if (old_stride | stride) % 4 == 0 =>
        {
            let (inner, old_words, words) = (carry(from, to, path, lost)?, old_stride / 4, stride / 4);
            let within = count.map_or("true".to_owned(), |count| format!("inside / {words} < {count}"));
            Some(format!("if {within} {{ source += inside / {words} * {old_words}; inside %= {words}; {inner} }}"))
        }
        (Shape::Struct { members: old_members, .. }, Shape::Struct { members, .. }) => {
            let mut code = String::new();
            for member in members {
                let path = format!("{path}{}", member.name);
                let before = old_members
                    .iter()
                    .find(|before| before.name == member.name && (before.offset | member.offset) % 4 == 0);
                match before
                    .and_then(|before| Some((before, carry(&before.shape, &member.shape, &format!("{path}."), lost)?)))
                {
                    Some((before, inner)) => {
                        let (start, words) = (
                            member.offset / 4,
                            if member.shape.tail().is_some() { u32::MAX.into() } else { member.shape.size(0) / 4 },
                        );
                        let _ = write!(
                            code,
                            "if inside >= {start} && inside - {start} < {words}u {{ inside -= {start}; source += {}; {inner} return; }}",
                            before.offset / 4
                        );
                    }
                    None => lost.push(path),
                }
            }
            (!code.is_empty()).then_some(code)
        }
        // A number that became a vector is its first lane, and the other way round.
        (Shape::Scalar(_), Shape::Array { element, count: Some(_), .. }) => carry(old, element, path, lost),
        (Shape::Array { element, count: Some(_), .. }, Shape::Scalar(_)) => carry(element, new, path, lost),
        // An array that gained or lost a header.
        (Shape::Array { count: None, .. }, Shape::Struct { members, size }) => {
            let last = members.last().filter(|last| last.shape.tail().is_some())?;
            let wrapped = crate::shader::Member { offset: 0, shape: old.clone(), name: last.name.clone() };
            carry(&Shape::Struct { members: vec![wrapped], size: *size }, new, path, lost)
        }
        (Shape::Struct { members, .. }, Shape::Array { count: None, .. }) => {
            let last = members.last().filter(|last| last.shape.tail().is_some() && last.offset % 4 == 0)?;
            Some(format!("source += {}; {}", last.offset / 4, carry(&last.shape, new, path, lost)?))
        }
        _ => None,
    }
}
