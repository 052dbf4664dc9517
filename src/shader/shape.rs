//! The layout of a WGSL type in a buffer.

use naga::{ArraySize, Handle, ScalarKind, TypeInner};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    F32,
    F16,
    U32,
    I32,
}

impl Scalar {
    pub fn new(scalar: naga::Scalar) -> Self {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 2) => Self::F16,
            (ScalarKind::Float, 4) => Self::F32,
            (ScalarKind::Sint, 4) => Self::I32,
            _ => Self::U32,
        }
    }

    /// Stores `number` at the start of `bytes`. Whole numbers round down, and negative ones wrap as in WGSL.
    pub fn write(self, number: f64, bytes: &mut [u8]) {
        match self {
            Self::F32 => bytes[..4].copy_from_slice(&(number as f32).to_le_bytes()),
            Self::F16 => bytes[..2].copy_from_slice(&half::f16::from_f64(number).to_le_bytes()),
            Self::U32 | Self::I32 => bytes[..4].copy_from_slice(&(number.floor() as i64 as u32).to_le_bytes()),
        }
    }

    pub fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::F32 => bytemuck::pod_read_unaligned::<f32>(&bytes[..4]).into(),
            Self::F16 => half::f16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => bytemuck::pod_read_unaligned::<u32>(&bytes[..4]).into(),
            Self::I32 => bytemuck::pod_read_unaligned::<i32>(&bytes[..4]).into(),
        }
    }

    pub fn size(self) -> u32 {
        if self == Self::F16 { 2 } else { 4 }
    }
}

/// Vectors and matrices are arrays here, and atomics are their scalars.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Scalar(Scalar),
    /// `count` is `None` for the runtime-sized array, which can only come last.
    Array {
        element: Box<Shape>,
        count: Option<u32>,
        stride: u32,
    },
    Struct {
        members: Vec<Member>,
        size: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Member {
    pub name: String,
    pub offset: u32,
    pub shape: Shape,
}

impl Shape {
    pub fn new(module: &naga::Module, ty: Handle<naga::Type>) -> Self {
        let scalar = |scalar: naga::Scalar| match scalar.width {
            8 => Self::array(Self::Scalar(Scalar::U32), Some(2), 4),
            _ => Self::Scalar(Scalar::new(scalar)),
        };
        let vector =
            |of: naga::Scalar, size: naga::VectorSize| Self::array(scalar(of), Some(size as u32), of.width.into());
        match module.types[ty].inner {
            TypeInner::Scalar(of) | TypeInner::Atomic(of) => scalar(of),
            TypeInner::Vector { size, scalar } => vector(scalar, size),
            TypeInner::Matrix { columns, rows, scalar } => Self::array(
                vector(scalar, rows),
                Some(columns as u32),
                (rows as u32).next_power_of_two() * u32::from(scalar.width),
            ),
            TypeInner::Array { base, size, stride } => Self::array(
                Self::new(module, base),
                if let ArraySize::Constant(count) = size { Some(count.get()) } else { None },
                stride,
            ),
            TypeInner::Struct { ref members, span } => {
                let member = |member: &naga::StructMember| Member {
                    name: member.name.clone().unwrap_or_default(),
                    offset: member.offset,
                    shape: Self::new(module, member.ty),
                };
                Self::Struct { members: members.iter().map(member).collect(), size: span }
            }
            _ => Self::words(),
        }
    }

    fn array(element: Shape, count: Option<u32>, stride: u32) -> Self {
        Self::Array { element: element.into(), count, stride }
    }

    /// `array<u32>`, which a buffer is taken for if no shader gives it a type.
    pub fn words() -> Self {
        Self::array(Self::Scalar(Scalar::U32), None, 4)
    }

    /// The runtime-sized array, if there is one: its offset, its element and its stride.
    pub fn tail(&self) -> Option<(u32, &Shape, u32)> {
        match self {
            Self::Array { element, count: None, stride } => Some((0, element, *stride)),
            Self::Struct { members, .. } => {
                let last = members.last()?;
                last.shape.tail().map(|(offset, element, stride)| (last.offset + offset, element, stride))
            }
            _ => None,
        }
    }

    /// The bytes that it takes with `elements` in the runtime-sized array.
    pub fn size(&self, elements: u64) -> u64 {
        match (self, self.tail()) {
            (_, Some((offset, _, stride))) => elements.saturating_mul(stride.into()).saturating_add(offset.into()),
            (Self::Scalar(scalar), _) => scalar.size().into(),
            (Self::Array { count, stride, .. }, _) => u64::from(count.unwrap_or(0)) * u64::from(*stride),
            (Self::Struct { size, .. }, _) => (*size).into(),
        }
    }

    /// How many scalars it holds with `elements` in the runtime-sized array.
    pub fn scalar_count(&self, elements: u64) -> u64 {
        match self {
            Self::Scalar(_) => 1,
            Self::Array { element, count, .. } => count.map_or(elements, u64::from) * element.scalar_count(0),
            Self::Struct { members, .. } => members.iter().map(|member| member.shape.scalar_count(elements)).sum(),
        }
    }

    /// Visits each scalar in order with its offset, counted from `base`. Padding is left out.
    pub fn visit(&self, base: usize, elements: u64, visit: &mut dyn FnMut(usize, Scalar)) {
        match self {
            Self::Scalar(scalar) => visit(base, *scalar),
            Self::Array { element, count, stride } => {
                let count = count.map_or(elements, u64::from) as usize;
                (0..count).for_each(|index| element.visit(base + index * *stride as usize, 0, visit));
            }
            Self::Struct { members, .. } => {
                members.iter().for_each(|member| member.shape.visit(base + member.offset as usize, elements, visit));
            }
        }
    }

    /// How many members are named, at any depth. Of two views of a buffer, the one with more says more.
    pub fn names(&self) -> usize {
        match self {
            Self::Scalar(_) => 0,
            Self::Array { element, .. } => element.names(),
            Self::Struct { members, .. } => members.iter().map(|member| 1 + member.shape.names()).sum(),
        }
    }
}
