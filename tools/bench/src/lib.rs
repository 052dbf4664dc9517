//! What the benchmarks share.

pub mod scenes;

use std::time::Instant;

/// The middle one of `samples`.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// How long `work` takes, in milliseconds.
pub fn ms(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// Runs the contestants in turn, `rounds` times, so that a change in the machine's load hits all alike.
/// Each returns its own measurement, and the result is the median of each.
pub fn interleave<const N: usize>(rounds: usize, mut contestants: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let mut samples: [Vec<f64>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..rounds {
        samples.iter_mut().zip(&mut contestants).for_each(|(samples, contestant)| samples.push(contestant()));
    }
    samples.map(median)
}
