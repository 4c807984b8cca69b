//! Made-up tables of any shape.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
    /// Those of one further column, if not 0.
    pub categories: usize,
}

impl Shape {
    /// Uniform inputs, and as `y` Friedman's function of the first five, plus a category's effect and noise.
    pub fn write(self, path: &Path, seed: u64) -> anyhow::Result<()> {
        let (mut rng, mut out) = (ChaCha8Rng::seed_from_u64(seed), BufWriter::new(File::create(path)?));
        (0..self.columns).try_for_each(|column| write!(out, "x{column},"))?;
        writeln!(out, "{}y", if self.categories > 0 { "part," } else { "" })?;
        for _ in 0..self.rows {
            let x: Vec<f64> = (0..self.columns).map(|_| rng.random()).collect();
            x.iter().try_for_each(|value| write!(out, "{value:.5},"))?;
            let [a, b, c, d, e] = std::array::from_fn(|at| x[at % x.len()]);
            let mut y = 10.0 * (std::f64::consts::PI * a * b).sin() + 20.0 * (c - 0.5).powi(2) + 10.0 * d + 5.0 * e;
            if self.categories > 0 {
                let part = rng.random_range(0..self.categories);
                write!(out, "p{part},")?;
                y += 2.0 * (part as f64).sin();
            }
            writeln!(out, "{:.5}", y + rng.random_range(-1.0..1.0))?;
        }
        Ok(out.flush()?)
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} × {}", self.rows, self.columns)?;
        if self.categories > 0 { write!(formatter, ", and {} categories", self.categories) } else { Ok(()) }
    }
}
