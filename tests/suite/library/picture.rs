//! Pictures on the CPU, for oracles to work on.

use frameloom::Runner;
use frameloom::glam::{DVec2, DVec4};
use half::f16;

/// Even, odd, thin and smallest.
pub const SIZES: [[u32; 2]; 5] = [[32, 16], [37, 23], [1, 9], [11, 1], [1, 1]];

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub size: [u32; 2],
    pub texels: Vec<DVec4>,
}

/// Every place in a picture, row by row.
pub fn places([width, height]: [u32; 2]) -> impl Iterator<Item = (i32, i32)> {
    (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| (x, y)))
}

impl Picture {
    pub fn new(size: [u32; 2], mut texel: impl FnMut(i32, i32) -> DVec4) -> Self {
        Self { size, texels: places(size).map(|(x, y)| texel(x, y)).collect() }
    }

    /// Numbers from 0 up to `most` that a 16-bit float holds exactly.
    pub fn noise(size: [u32; 2], most: f64) -> Self {
        let mut random = fastrand::Rng::with_seed(7);
        Self::new(size, |_, _| DVec4::from([(); 4].map(|()| f16::from_f64(random.f64() * most).to_f64())))
    }

    /// Channels that the resource lacks are 0.
    pub fn read(runner: &Runner, resource: &str) -> Self {
        let data = runner.read(resource).unwrap();
        let [height, width, channels] = data.shape[..] else { panic!("`{resource}` has the shape {:?}", data.shape) };
        let texel = |numbers: &[f64]| DVec4::from(std::array::from_fn(|lane| *numbers.get(lane).unwrap_or(&0.0)));
        Self { size: [width as u32, height as u32], texels: data.to_f64().chunks(channels).map(texel).collect() }
    }

    /// Fills an `Input` that is `Rgba16Float`.
    pub fn write(&self, runner: &mut Runner, input: &str) {
        let bits = self.texels.iter().map(|texel| texel.to_array().map(|number| f16::from_f64(number).to_bits()));
        runner.write(input, &Vec::from_iter(bits)).unwrap();
    }

    pub fn extent(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from))
    }

    /// Past the edges it repeats the last texel.
    pub fn at(&self, x: i32, y: i32) -> DVec4 {
        let [width, height] = self.size.map(|side| side as i32);
        self.texels[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]
    }

    /// `point` is in texels, whose centres are at halves.
    pub fn bilinear(&self, point: DVec2) -> DVec4 {
        let (corner, share) = ((point - 0.5).floor().as_ivec2(), (point - 0.5).fract_gl());
        let row = |y| self.at(corner.x, y).lerp(self.at(corner.x + 1, y), share.x);
        row(corner.y).lerp(row(corner.y + 1), share.y)
    }

    pub fn mean(&self) -> DVec4 {
        self.texels.iter().sum::<DVec4>() / self.texels.len() as f64
    }

    #[track_caller]
    pub fn assert_near(&self, expected: &Self, tolerance: f64) {
        assert_eq!(self.size, expected.size);
        for (x, y) in places(self.size) {
            let (ours, theirs) = (self.at(x, y), expected.at(x, y));
            assert!(ours.abs_diff_eq(theirs, tolerance), "({x}, {y}) of {:?} is {ours}, not {theirs}", self.size);
        }
    }
}
