//! What the benchmarks share.

mod gpu;
pub mod scenes;

use std::time::Instant;

pub use gpu::{PATIENCE, bind_group, module, pipeline};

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

/// The CPU time that `work` takes on this thread, in milliseconds. Waiting for a core does not count.
pub fn cpu_ms(work: impl FnOnce()) -> f64 {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it writes one `timespec`, through a valid pointer.
        assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
        time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
    };
    let start = now();
    work();
    now() - start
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
