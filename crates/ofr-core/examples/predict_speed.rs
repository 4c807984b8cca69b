//! Prints how fast a saved model predicts: `predict_speed MODEL [THREADS]`.
//!
//! xtask/peers/onnx_speed.py prints the same for ONNX Runtime.

use std::hint::black_box;
use std::time::Instant;

use ndarray::{Array2, Axis};
use ofr_core::{Model, on_threads, thread_pool};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROWS: usize = 1_000_000;
const SINGLE_ROWS: usize = 500;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let model = Model::load(arguments.next().ok_or("usage: predict_speed MODEL [THREADS]")?.as_ref())?;
    let pool = thread_pool(arguments.next().map(|threads| threads.parse()).transpose()?)?;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let rows = Array2::from_shape_fn((ROWS, model.ranges().len()), |(_, column)| {
        let range = model.ranges()[column];
        let value = rng.random_range(range.low..=range.high);
        if range.whole { value.round() } else { value }
    });

    let singles = || rows.axis_chunks_iter(Axis(0), 1).take(SINGLE_ROWS);
    let single = least_seconds(20, || singles().try_for_each(|row| model.predict(row).map(black_box).map(drop)))?;
    let whole = least_seconds(2, || on_threads(&pool, rows.view(), |rows| model.predict(rows)))?;
    let figures = serde_json::json!({
        "rows_per_second": (ROWS as f64 / whole).round(),
        "microseconds_per_row": 1e6 * single / SINGLE_ROWS as f64,
    });
    println!("{figures}");
    Ok(())
}

fn least_seconds<T, E>(n_tries: usize, work: impl Fn() -> Result<T, E>) -> Result<f64, E> {
    (0..n_tries).try_fold(f64::MAX, |least, _| {
        let start = Instant::now();
        black_box(work()?);
        Ok(least.min(start.elapsed().as_secs_f64()))
    })
}
