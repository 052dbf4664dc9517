//! The shader that draws one texture into another of any format and size.

use std::sync::Arc;

use wgpu::{TextureDimension, TextureFormat, TextureSampleType, TextureViewDimension};

use super::recipe::{Code, Raster, Recipe, Stages, layout_entry};

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Blit {
    pub from: TextureFormat,
    pub dimension: TextureDimension,
    pub from_samples: u32,
    pub to: TextureFormat,
    pub to_samples: u32,
    /// The result is for the eye: opaque, and sRGB even where the target's format does not encode.
    pub display: bool,
}

/// The slice of a 3D source is drawn as that instance.
const COMMON: &str = "
struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) slice: i32,
}

@vertex
fn corner(@builtin(vertex_index) corner: u32, @builtin(instance_index) slice: u32) -> Corner {
    let uv = vec2f(f32((corner << 1) & 2), f32(corner & 2));
    return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv, i32(slice));
}

fn srgb(color: vec3f) -> vec3f {
    let linear = saturate(color);
    return select(1.055 * pow(linear, vec3f(1 / 2.4)) - 0.055, linear * 12.92, linear <= vec3f(0.0031308));
}
";

/// A centre that lies on the edge between two texels takes the second, however `uv` was rounded.
const NEAREST: &str = "
fn fetch(at: Corner) -> Texel {
    return load(min(vec2i(at.uv * vec2f(size()) + 1.0 / 512), size() - 1), at.slice);
}
";

/// By hand, since not every format can be filtered. Weights are rounded as samplers round them, so that between
/// equal sizes each texel is taken as it is, even one that is infinite.
const BILINEAR: &str = "
fn fetch(at: Corner) -> Texel {
    let point = clamp(round((at.uv * vec2f(size()) - 0.5) * 256) / 256, vec2f(0), vec2f(size() - 1));
    let low = vec2i(point);
    let high = vec2i(ceil(point));
    if all(low == high) {
        return load(low, at.slice);
    }
    let top = mix(load(low, at.slice), load(vec2i(high.x, low.y), at.slice), fract(point.x));
    let bottom = mix(load(vec2i(low.x, high.y), at.slice), load(high, at.slice), fract(point.x));
    return mix(top, bottom, fract(point.y));
}
";

/// The WGSL type of a format's channels, and how to bind it for `textureLoad`.
pub(crate) fn channel_type(format: TextureFormat) -> (&'static str, TextureSampleType) {
    match format.sample_type(None, None) {
        Some(TextureSampleType::Uint) => ("u32", TextureSampleType::Uint),
        Some(TextureSampleType::Sint) => ("i32", TextureSampleType::Sint),
        _ => ("f32", TextureSampleType::Float { filterable: false }),
    }
}

/// The view that shows one layer of a texture, or all of a 3D one.
pub(crate) fn plain_view(dimension: TextureDimension) -> TextureViewDimension {
    match dimension {
        TextureDimension::D1 => TextureViewDimension::D1,
        TextureDimension::D2 => TextureViewDimension::D2,
        TextureDimension::D3 => TextureViewDimension::D3,
    }
}

impl Blit {
    pub fn recipe(&self) -> Arc<Recipe> {
        let sample_type = channel_type(self.from).1;
        let source = wgpu::BindingType::Texture {
            sample_type,
            view_dimension: plain_view(self.dimension),
            multisampled: self.from_samples > 1,
        };
        let to_depth = self.to.has_depth_aspect();
        let raster = Raster {
            vertex: "corner".into(),
            fragment: Some("blit".into()),
            targets: if to_depth { Vec::new() } else { vec![Some(self.to.into())] },
            depth: to_depth.then(|| wgpu::DepthStencilState {
                format: self.to,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            samples: self.to_samples,
        };
        let layout = vec![layout_entry(0, wgpu::ShaderStages::FRAGMENT, source)];
        Recipe::new("copy", Vec::new(), Code::Text(self.source()), layout, Stages::Render(raster))
    }

    fn source(&self) -> String {
        let (from, to) = (channel_type(self.from).0, channel_type(self.to).0);
        // Neither whole numbers nor depths can be averaged.
        let blends = from == "f32" && !self.from.has_depth_aspect();
        let samples = if blends { self.from_samples } else { 1 };
        let (texture, size, point) = match self.dimension {
            TextureDimension::D1 => ("texture_1d", "vec2u(textureDimensions(source), 1)", "point.x"),
            TextureDimension::D2 if self.from_samples > 1 => {
                ("texture_multisampled_2d", "textureDimensions(source)", "point")
            }
            TextureDimension::D2 => ("texture_2d", "textureDimensions(source)", "point"),
            TextureDimension::D3 => ("texture_3d", "textureDimensions(source).xy", "vec3i(point, slice)"),
        };
        let loads: Vec<_> = (0..samples).map(|sample| format!("textureLoad(source, {point}, {sample})")).collect();
        let load = if samples > 1 { format!("({}) / {samples}", loads.join(" + ")) } else { loads.concat() };
        let result = match self.display {
            _ if self.to.has_depth_aspect() => "@builtin(frag_depth) f32 { return f32(fetch(at).x); }".to_owned(),
            true if self.to.is_srgb() || self.to == TextureFormat::Rgba16Float => {
                "@location(0) vec4f { return vec4f(fetch(at).rgb, 1); }".to_owned()
            }
            true => "@location(0) vec4f { return vec4f(srgb(fetch(at).rgb), 1); }".to_owned(),
            false => format!("@location(0) vec4<{to}> {{ return vec4<{to}>(fetch(at)); }}"),
        };
        format!(
            "alias Texel = vec4<{from}>;
            @group(0) @binding(0) var source: {texture}<{from}>;
            fn size() -> vec2i {{ return vec2i({size}); }}
            fn load(point: vec2i, slice: i32) -> Texel {{ return {load}; }}
            {COMMON} {} @fragment fn blit(at: Corner) -> {result}",
            if blends { BILINEAR } else { NEAREST }
        )
    }
}
