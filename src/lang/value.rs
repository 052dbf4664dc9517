//! The numbers that expressions compute with, and what a host may give as a param's value.

use std::fmt;

/// One to four numbers. A condition is 0 or 1, and a choice is the index of its option.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    lanes: [f64; 4],
    width: u8,
}

impl Value {
    /// The first four of `numbers`, or zero if there are none.
    pub fn new(numbers: impl IntoIterator<Item = f64>) -> Self {
        let mut value = Self { lanes: [0.0; 4], width: 1 };
        for (index, number) in numbers.into_iter().take(4).enumerate() {
            value.lanes[index] = number;
            value.width = index as u8 + 1;
        }
        value
    }

    /// The numbers.
    pub fn lanes(&self) -> &[f64] {
        &self.lanes[..self.width as usize]
    }

    /// The first number.
    pub fn x(&self) -> f64 {
        self.lanes[0]
    }

    /// A single number stands for every lane.
    pub(crate) fn lane(&self, index: usize) -> f64 {
        self.lanes[if self.width == 1 { 0 } else { index }]
    }

    pub(crate) fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self::new(self.lanes().iter().map(|&lane| f(lane)))
    }

    pub(crate) fn bits(&self) -> [u64; 4] {
        self.lanes.map(f64::to_bits)
    }

    /// As a size: rounded down, with 1 for the lanes that it lacks.
    pub(crate) fn extent(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.lanes().get(axis).map_or(1, |&lane| lane as u32))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self { lanes: [number, 0.0, 0.0, 0.0], width: 1 }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lanes().iter().map(f64::to_string).collect::<Vec<_>>().join(", "))
    }
}

/// A value for a param, before it has met the param's type.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// Numbers; 0 or 1 for a `Bool`.
    Numbers(Value),
    /// The option of a `Choice`, or any value as the command line spells it: `true`, `0.5`, `1,0.5,0`.
    Text(String),
}

macro_rules! settings_from {
    ($($type:ty: |$x:ident| $numbers:expr;)*) => {$(
        impl From<$type> for Setting {
            fn from($x: $type) -> Self {
                Self::Numbers(Value::new($numbers.into_iter().map(f64::from)))
            }
        }
    )*};
}

settings_from! {
    f64: |x| [x];
    f32: |x| [x];
    i32: |x| [x];
    u32: |x| [x];
    bool: |x| [x];
    [f32; 2]: |x| x;
    [f32; 3]: |x| x;
    [f32; 4]: |x| x;
    Value: |x| x.lanes().iter().copied();
}

impl From<&str> for Setting {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}
