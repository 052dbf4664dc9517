//! wgpu's enums under wgpu's Rust names. Its own serde spelling is the web's, which RON cannot write bare.

use serde::Deserialize;

macro_rules! mirror {
    ($($name:ident: $($variant:ident)*;)*) => {$(
        #[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
        #[allow(clippy::enum_variant_names, reason = "the names are wgpu's")]
        pub(crate) enum $name { $($variant),* }

        impl From<$name> for wgpu::$name {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant),* }
            }
        }
    )*};
}

mirror! {
    TextureFormat:
        R8Unorm R8Snorm R8Uint R8Sint Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint
        Rgba8Unorm Rgba8UnormSrgb Rgba8Snorm Rgba8Uint Rgba8Sint Bgra8Unorm Bgra8UnormSrgb
        R16Uint R16Sint R16Float Rg16Uint Rg16Sint Rg16Float Rgba16Uint Rgba16Sint Rgba16Float
        R32Uint R32Sint R32Float Rg32Uint Rg32Sint Rg32Float Rgba32Uint Rgba32Sint Rgba32Float
        Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat Rgb9e5Ufloat Depth16Unorm Depth24Plus Depth32Float;
    FilterMode: Nearest Linear;
    AddressMode: ClampToEdge Repeat MirrorRepeat;
    CompareFunction: Never Less Equal LessEqual Greater NotEqual GreaterEqual Always;
    PrimitiveTopology: PointList LineList LineStrip TriangleList TriangleStrip;
    Face: Front Back;
    FrontFace: Ccw Cw;
    BlendOperation: Add Subtract ReverseSubtract Min Max;
    BlendFactor: Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha Dst OneMinusDst DstAlpha OneMinusDstAlpha SrcAlphaSaturated;
}

/// How a fragment meets what is in its target.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Blend {
    Replace,
    Alpha,
    Premultiplied,
    Add,
    Multiply,
    Min,
    Max,
    /// Each part is the source's factor, the operation, and the target's factor.
    Custom {
        color: Equation,
        alpha: Equation,
    },
}

type Equation = (BlendFactor, BlendOperation, BlendFactor);

impl Blend {
    pub fn state(self) -> Option<wgpu::BlendState> {
        use {BlendFactor as Factor, BlendOperation as Operation};
        let component = |(source, operation, target): Equation| wgpu::BlendComponent {
            src_factor: source.into(),
            operation: operation.into(),
            dst_factor: target.into(),
        };
        let both = |equation| wgpu::BlendState { color: component(equation), alpha: component(equation) };
        Some(match self {
            Self::Replace => return None,
            Self::Alpha => wgpu::BlendState::ALPHA_BLENDING,
            Self::Premultiplied => wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING,
            Self::Add => both((Factor::One, Operation::Add, Factor::One)),
            Self::Multiply => both((Factor::Dst, Operation::Add, Factor::Zero)),
            Self::Min => both((Factor::One, Operation::Min, Factor::One)),
            Self::Max => both((Factor::One, Operation::Max, Factor::One)),
            Self::Custom { color, alpha } => wgpu::BlendState { color: component(color), alpha: component(alpha) },
        })
    }
}
