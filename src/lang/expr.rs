//! Expressions whose names are resolved, and their evaluation.

use std::sync::Arc;

use super::Value;
use crate::source::fingerprint;

/// How many `Repeat`s may be around a pass.
pub(crate) const MAX_REPEAT_DEPTH: usize = 8;

/// The index of each `Repeat` around a pass, outermost first.
pub(crate) type Indices = [u32; MAX_REPEAT_DEPTH];

/// The built-ins that are not matrices: name and width. A built-in is known by its place here.
pub(crate) const BUILT_INS: [(&str, u8); 12] = [
    ("time", 1),
    ("delta_time", 1),
    ("frame", 1),
    ("mouse", 4),
    ("keys", 4),
    ("jitter", 2),
    ("eye", 3),
    ("eye_cell", 3),
    ("eye_fraction", 3),
    ("previous_eye", 3),
    ("previous_eye_cell", 3),
    ("previous_eye_fraction", 3),
];

/// The built-in matrices, which only uniforms can take.
pub(crate) const MATRICES: [&str; 12] = [
    "view",
    "projection",
    "view_projection",
    "inverse_view",
    "inverse_projection",
    "inverse_view_projection",
    "previous_view",
    "previous_projection",
    "previous_view_projection",
    "previous_inverse_view",
    "previous_inverse_projection",
    "previous_inverse_view_projection",
];

/// What the leaves of expressions stand for.
#[derive(Clone)]
pub(crate) struct Env {
    /// By param: its value, if a config or the host has set one.
    pub params: Vec<Option<Value>>,
    /// By resource: the elements of a buffer that has no `count`, or those that a queue delivers in this frame.
    pub lengths: Vec<f64>,
    pub output_size: Value,
    pub built_ins: [Value; BUILT_INS.len()],
}

/// How often a value may change. A schedule is made for one output size, so that counts as `Never`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Varies {
    Never,
    WithSettings,
    EachFrame,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Constant(Value),
    /// Its argument gives the value until the param is set.
    Param(usize),
    Index(usize),
    BuiltIn(usize),
    OutputSize,
    Length(usize),
    Swizzle([u8; 4]),
    Join,
    Dot,
    /// Lane by lane, of up to three arguments.
    Map(fn(f64, f64, f64) -> f64),
}

#[derive(Clone, Debug)]
pub(crate) struct Expr(Arc<Node>);

#[derive(Debug)]
pub(crate) struct Node {
    op: Op,
    args: Vec<Expr>,
    pub width: u8,
    pub varies: Varies,
    /// The nodes that one evaluation visits. Sizes and params are written out where they are used, so this can
    /// grow much faster than the text.
    pub weight: u32,
    /// The same for all that compute the same thing in the same way, within one graph.
    id: u64,
    has_index: bool,
}

impl std::ops::Deref for Expr {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

fn truth(condition: bool) -> f64 {
    f64::from(condition)
}

type Function = (&'static str, usize, fn(f64, f64, f64) -> f64);

/// The operators and functions that work lane by lane, with their numbers of arguments.
pub(crate) const FUNCTIONS: &[Function] = &[
    ("+", 2, |a, b, _| a + b),
    ("-", 2, |a, b, _| a - b),
    ("*", 2, |a, b, _| a * b),
    ("/", 2, |a, b, _| a / b),
    ("%", 2, |a, b, _| a % b),
    ("<<", 2, |a, b, _| a.floor() * b.floor().exp2()),
    (">>", 2, |a, b, _| (a / b.floor().exp2()).floor()),
    ("<", 2, |a, b, _| truth(a < b)),
    (">", 2, |a, b, _| truth(a > b)),
    ("<=", 2, |a, b, _| truth(a <= b)),
    (">=", 2, |a, b, _| truth(a >= b)),
    ("==", 2, |a, b, _| truth(a == b)),
    ("!=", 2, |a, b, _| truth(a != b)),
    ("&&", 2, |a, b, _| truth(a != 0.0 && b != 0.0)),
    ("||", 2, |a, b, _| truth(a != 0.0 || b != 0.0)),
    ("!", 1, |a, _, _| truth(a == 0.0)),
    ("neg", 1, |a, _, _| -a),
    ("abs", 1, |a, _, _| a.abs()),
    ("floor", 1, |a, _, _| a.floor()),
    ("ceil", 1, |a, _, _| a.ceil()),
    ("round", 1, |a, _, _| a.round()),
    ("fract", 1, |a, _, _| a - a.floor()),
    ("sqrt", 1, |a, _, _| a.sqrt()),
    ("exp", 1, |a, _, _| a.exp()),
    ("exp2", 1, |a, _, _| a.exp2()),
    ("log", 1, |a, _, _| a.ln()),
    ("log2", 1, |a, _, _| a.log2()),
    ("sin", 1, |a, _, _| a.sin()),
    ("cos", 1, |a, _, _| a.cos()),
    ("tan", 1, |a, _, _| a.tan()),
    ("radians", 1, |a, _, _| a.to_radians()),
    ("pow", 2, |a, b, _| a.powf(b)),
    ("min", 2, |a, b, _| if a > b { b } else { a }),
    ("max", 2, |a, b, _| if a < b { b } else { a }),
    ("clamp", 3, |a, low, high| a.max(low).min(high)),
    ("mix", 3, |a, b, t| a + (b - a) * t),
    ("select", 3, |no, yes, condition| if condition != 0.0 { yes } else { no }),
];

impl Op {
    fn id(&self, width: u8) -> u64 {
        let detail = match *self {
            Self::Constant(value) => fingerprint(value.bits()),
            Self::Param(number) | Self::Index(number) | Self::BuiltIn(number) | Self::Length(number) => number as u64,
            Self::Swizzle(order) => u32::from_le_bytes(order).into(),
            Self::Map(function) => function as usize as u64,
            Self::OutputSize | Self::Join | Self::Dot => 0,
        };
        fingerprint((std::mem::discriminant(self), detail, width))
    }
}

impl Expr {
    /// A node. One that is computed from constants alone becomes a constant.
    pub fn new(op: Op, args: Vec<Expr>, width: u8, varies: Varies) -> Self {
        let varies = args.iter().map(|arg| arg.varies).fold(varies, Ord::max);
        let weight = args.iter().map(|arg| arg.weight).fold(1, u32::saturating_add);
        let foldable = varies == Varies::Never && !args.is_empty() && args.iter().all(|arg| arg.constant().is_some());
        let id = args.iter().fold(op.id(width), |id, arg| fingerprint((id, arg.id)));
        let has_index = matches!(op, Op::Index(_)) || args.iter().any(|arg| arg.has_index);
        let node = Self(Arc::new(Node { op, args, width, varies, weight, id, has_index }));
        if foldable { node.eval(&Env::default(), &Indices::default()).into() } else { node }
    }

    pub fn leaf(op: Op, width: u8, varies: Varies) -> Self {
        Self::new(op, Vec::new(), width, varies)
    }

    /// One of [`FUNCTIONS`], over arguments that have one width or are single numbers.
    pub fn call(name: &str, args: impl Into<Vec<Expr>>) -> Self {
        let args = args.into();
        let (_, _, function) = FUNCTIONS.iter().find(|function| function.0 == name).expect("a known function");
        let width = args.iter().map(|arg| arg.width).fold(1, Ord::max);
        Self::new(Op::Map(*function), args, width, Varies::Never)
    }

    /// `self` and then `other` as the two arguments of one of [`FUNCTIONS`].
    pub fn with(&self, name: &str, other: impl Into<Expr>) -> Self {
        Self::call(name, [self.clone(), other.into()])
    }

    pub fn floor(&self) -> Self {
        Self::call("floor", [self.clone()])
    }

    /// The lanes of all `parts`, which are at most four.
    pub fn join(parts: Vec<Expr>) -> Self {
        let width = parts.iter().map(|part| part.width).sum();
        Self::new(Op::Join, parts, width, Varies::Never)
    }

    pub fn swizzle(&self, lanes: &[u8]) -> Self {
        let order = std::array::from_fn(|index| lanes.get(index).copied().unwrap_or(0));
        Self::new(Op::Swizzle(order), vec![self.clone()], lanes.len() as u8, Varies::Never)
    }

    /// Cut to `width` lanes, or filled up to it with ones.
    pub fn resized(&self, width: u8) -> Self {
        match width.checked_sub(self.width) {
            Some(0) => self.clone(),
            Some(missing) => Self::join(vec![self.clone(), Value::new((0..missing).map(|_| 1.0)).into()]),
            None => self.swizzle(&[0, 1, 2, 3][..width as usize]),
        }
    }

    pub fn constant(&self) -> Option<Value> {
        if let Op::Constant(value) = self.op { Some(value) } else { None }
    }

    /// Expressions of one graph that have the same key have the same value in any `Env`.
    pub fn key(&self, indices: &Indices) -> u64 {
        if self.has_index { fingerprint((self.id, indices)) } else { self.id }
    }

    pub fn eval(&self, env: &Env, indices: &Indices) -> Value {
        let arg = |index: usize| self.args[index].eval(env, indices);
        let lanes = 0..self.width as usize;
        match self.op {
            Op::Constant(value) => value,
            Op::Param(param) => env.params[param].unwrap_or_else(|| arg(0)),
            Op::Index(depth) => f64::from(indices[depth]).into(),
            Op::BuiltIn(built_in) => env.built_ins[built_in],
            Op::OutputSize => env.output_size,
            Op::Length(resource) => env.lengths[resource].into(),
            Op::Swizzle(order) => {
                let value = arg(0);
                Value::new(lanes.map(|lane| value.lane(order[lane] as usize)))
            }
            Op::Join => Value::new(
                (0..self.args.len()).map(arg).flat_map(|part| (0..part.lanes().len()).map(move |lane| part.lane(lane))),
            ),
            Op::Dot => arg(0).lanes().iter().zip(arg(1).lanes()).map(|(a, b)| a * b).sum::<f64>().into(),
            Op::Map(function) => {
                let a = arg(0);
                let [b, c] = [1, 2].map(|index| if index < self.args.len() { arg(index) } else { a });
                Value::new(lanes.map(|lane| function(a.lane(lane), b.lane(lane), c.lane(lane))))
            }
        }
    }
}

impl From<Value> for Expr {
    fn from(value: Value) -> Self {
        Self::leaf(Op::Constant(value), value.lanes().len() as u8, Varies::Never)
    }
}

impl From<f64> for Expr {
    fn from(number: f64) -> Self {
        Value::from(number).into()
    }
}

impl Default for Env {
    fn default() -> Self {
        let built_ins = BUILT_INS.map(|(_, width)| Value::new((0..width).map(|_| 0.0)));
        Self { params: Vec::new(), lengths: Vec::new(), output_size: Value::new([1.0, 1.0]), built_ins }
    }
}
