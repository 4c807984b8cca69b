//! The kernel family: a population of Gaussian processes, each with multipliers of its own, averaged by their evidence.
//!
//! Rows are in the table's units, with NaN for a missing cell and codes for categories. `n_levels` says which columns
//! are categories. Every target must be a finite number. docs/kernel.md describes the model.
//!
//! ```
//! use ndarray::{Array2, array};
//! use ofr_core::kernel::{Breeding, Population};
//!
//! let rows = Array2::from_shape_fn((16, 2), |(row, column)| [row / 4, row % 4][column] as f64);
//! let target: Vec<f64> = rows.rows().into_iter().map(|row| 10.0 + row[0] * row[1]).collect();
//! let n_levels = [None, None];
//!
//! let population = Population::breed(rows.view(), &n_levels, &target, &Breeding::default(), &|| false);
//! let posterior = population.condition(rows.view(), &n_levels, &target);
//! assert!((posterior.predict(array![[1.5, 2.5]].view())[0].mean - 13.75).abs() < 0.1);
//! ```

mod breed;
mod centres;
mod embedding;
mod encoding;
mod genes;
mod judge;
mod made_up;
mod member;
mod posterior;
mod sample;
mod saved;
mod student;
mod tape;
#[cfg(test)]
mod tests;
mod warp;

pub use breed::{Breeding, Population};
pub use posterior::{Posterior, Prediction};
