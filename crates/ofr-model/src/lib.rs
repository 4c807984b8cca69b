//! A fitted model: its plain data, its predictions and intervals, its file and its exports.
//!
//! It neither trains nor reads tables, and starts no threads, so it is all that a program needs to predict.
//!
//! ```
//! use ndarray::array;
//! use ofr_model::Model;
//!
//! let model = Model::load("tests/fixtures/version-1.ofr".as_ref())?;
//! let rows = array![[0.1, 200.0, 0.0]];
//! assert!((model.predict(rows.view())?[0] - 0.694).abs() < 1e-3);
//! let estimate = model.estimate(rows.view(), 0.9)?[0];
//! assert!(estimate.lower < 0.694 && 0.694 < estimate.upper);
//! # Ok::<(), ofr_model::Error>(())
//! ```

mod edge;
mod ensemble;
mod error;
mod export;
mod file;
mod findings;
mod forest;
mod interval;
mod model;
mod response;
mod summary;
mod support;
mod weights;
mod wording;

pub use edge::Edge;
pub use ensemble::{Branch, Ensemble, Learner, Member};
pub use error::Error;
pub use export::Format;
pub use forest::{Forest, Node};
pub use interval::{Calibration, Estimate, Growth, Interval};
pub use model::Model;
pub use ofr_kernel::Centres;
pub use response::Response;
pub use summary::{Gross, Lines, Rivals, Score, Search, Summary, Test, Verdict};
pub use support::{Chain, ColumnRange, Factors, Support, Tie, Walk, is_mostly_missing};
