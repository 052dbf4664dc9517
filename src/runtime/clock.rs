//! The values of the built-ins, frame by frame.

use glam::DMat4;
use web_time::Instant;

use super::Camera;
use crate::lang::Value;
use crate::lang::expr::{BUILT_INS, MATRICES};

/// A pause longer than this, as when a window is hidden, counts as this long, so that simulations do not leap.
const LONGEST_STEP: f64 = 0.25;

const JITTER_PERIOD: u64 = 16;

/// The built-ins of one frame.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub frame: u64,
    /// In the order of [`BUILT_INS`].
    pub values: [Value; BUILT_INS.len()],
    /// In the order of [`MATRICES`].
    pub matrices: [DMat4; MATRICES.len()],
    pub camera: u64,
}

#[derive(Default)]
pub(super) struct Clock {
    pub fixed_step: Option<f64>,
    pub frame: u64,
    time: f64,
    step: f64,
    started: Option<Instant>,
    previous: Option<(Camera, f64)>,
}

impl Clock {
    pub fn new(fixed_step: Option<f64>) -> Self {
        Self { fixed_step, step: fixed_step.unwrap_or(1.0 / 60.0), ..Self::default() }
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn start_frame(&mut self) {
        if let Some(step) = self.fixed_step {
            self.time = self.frame as f64 * step;
        } else if let Some(last) = self.started.replace(Instant::now()) {
            self.step = last.elapsed().as_secs_f64().min(LONGEST_STEP);
            self.time += self.step;
        }
    }

    pub fn end_frame(&mut self, camera: &Camera, size: [u32; 2]) {
        self.frame += 1;
        self.previous = Some((*camera, aspect(size)));
    }

    pub fn moment(&self, camera: &Camera, mouse: [f32; 4], keys: u128, size: [u32; 2]) -> Moment {
        let (before, aspect_before) = self.previous.unwrap_or((*camera, aspect(size)));
        let (now, then) = (camera.matrices(aspect(size)), before.matrices(aspect_before));
        let jitter = [2, 3].map(|base| halton(self.frame % JITTER_PERIOD + 1, base) - 0.5);
        let vector = |vector: glam::DVec3| Value::new(vector.to_array());
        let values = [
            self.time.into(),
            self.step.into(),
            (self.frame as f64).into(),
            Value::new(mouse.map(f64::from)),
            Value::new((0..4).map(|word| f64::from((keys >> (32 * word)) as u32))),
            Value::new(jitter),
            vector(camera.eye()),
            vector(camera.cell.as_dvec3()),
            vector(camera.fraction.as_dvec3()),
            vector(before.eye()),
            vector(before.cell.as_dvec3()),
            vector(before.fraction.as_dvec3()),
        ];
        let matrices =
            std::array::from_fn(|index| if index < now.len() { now[index] } else { then[index - now.len()] });
        Moment { frame: self.frame, values, matrices, camera: camera.hash() }
    }
}

fn aspect([width, height]: [u32; 2]) -> f64 {
    f64::from(width.max(1)) / f64::from(height.max(1))
}

fn halton(index: u64, base: u64) -> f64 {
    if index == 0 { 0.0 } else { ((index % base) as f64 + halton(index / base, base)) / base as f64 }
}
