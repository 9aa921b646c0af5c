//! Timing for the Rust benchmarks.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// The least time of `call` in seconds, over many batches. Dropping its result counts too.
pub fn least_time<T>(mut call: impl FnMut() -> T) -> f64 {
    let (started, mut best, mut batches) = (Instant::now(), f64::MAX, 0);
    while batches < 5 || started.elapsed() < Duration::from_millis(300) {
        let count = (0.001 / best).clamp(1.0, 1000.0) as u32;
        let start = Instant::now();
        (0..count).for_each(|_| drop(black_box(call())));
        best = best.min(start.elapsed().as_secs_f64() / f64::from(count));
        batches += 1;
    }
    best
}
