//! Optimal Feature Rescaling: from a table to a small model with an honest figure for its error.
//!
//! [`fit`] searches a multiplier for each input column, assesses the result on rows that the search never saw, and
//! returns a [`Model`] that predicts, saves and exports. The same data, settings and seed give the same bytes.
//!
//! ```
//! use ndarray::{Array2, array};
//! use ofr_core::{Control, Data, Preset, fit};
//! use ofr_data::Dataset;
//!
//! let inputs = Array2::from_shape_fn((300, 2), |(row, column)| ((row * [7, 13][column]) % 293) as f64 / 293.0);
//! let target = inputs.rows().into_iter().map(|row| 3.0 * row[0] + row[1] * row[1]).collect();
//! let table = Dataset::from_arrays(inputs, target)?;
//!
//! let model = fit(Data::new(&table), &Preset::Quick.settings(), &Control::default())?.model;
//! assert!(model.summary().held_out.as_ref().is_some_and(|score| score.r2 > 0.99));
//! assert!((model.predict(array![[0.5, 0.5]].view())?[0] - 1.75).abs() < 0.02);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assess;
pub mod check;
mod data;
mod error;
mod evaluate;
pub mod family;
mod fit;
pub mod kernel;
mod order;
mod outcome;
mod overlay;
mod polynomial;
mod problem;
mod run;
mod scaler;
mod screen;
mod search;
pub mod seed;
mod settings;

pub use assess::{Diagnostics, Judged};
pub use check::{Check, check};
pub use data::Data;
pub use error::Error;
pub use evaluate::{Evaluation, FoldScore, Folds, Variant, evaluate};
pub use fit::{Fit, fit};
pub use ofr_model::{Model, Search};
pub use outcome::Outcome;
pub use polynomial::{Factor, Polynomial, Term};
pub use problem::Problem;
pub use run::{BUILD, Checkpoint, Control, Executor, Progress, Runner, Worker, on_threads, thread_pool};
pub use scaler::{Scaler, ScalerFit, ScalerSettings, Trial};
pub use search::Milestone;
pub use settings::{Order, Overrides, Preset, Settings};
