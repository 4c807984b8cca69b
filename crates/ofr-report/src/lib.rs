//! A fit as one HTML page that opens offline, in which the model can be tried, and the charts that it is made of.
//!
//! [`page`] is the report of a fit, and [`choices_page`] that of suggested settings. [`Chart`] draws any other plot in
//! the same style, as SVG. None touches a file.
//!
//! ```
//! use ndarray::Array2;
//! use ofr_core::{Control, Data, Preset, fit};
//! use ofr_data::Dataset;
//!
//! let inputs = Array2::from_shape_fn((300, 2), |(row, column)| ((row * [7, 13][column]) % 293) as f64 / 293.0);
//! let target = inputs.rows().into_iter().map(|row| 3.0 * row[0] + row[1] * row[1]).collect();
//! let table = Dataset::from_arrays(inputs, target)?;
//! let fit = fit(Data::new(&table), &Preset::Quick.settings(), &Control::default())?;
//!
//! let html = ofr_report::page(&fit, &table, "cargo run --release");
//! assert!(html.contains(&fit.model.summary().headline("y")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axis;
mod chart;
mod check;
mod choices;
mod effects;
mod equation;
mod errors;
mod figures;
mod inputs;
mod live;
mod page;
mod rows;
mod target;
mod text;
mod typical;

pub use axis::Axis;
pub use chart::{Chart, Ink, Mark, Series};
pub use check::check_page;
pub use choices::{Choices, choices_page};
pub use page::page;
