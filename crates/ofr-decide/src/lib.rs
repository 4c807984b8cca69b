//! What to run: the first runs of an experiment, the runs to do next, and the settings that serve a goal.
//!
//! All three keep to one [`Space`], and the last two serve the same [`Goals`]. The same question and seed give the same
//! answer.
//!
//! ```
//! use ofr_decide::{Bounds, Restriction, Space, design};
//!
//! let share = || Restriction::Range(Bounds::between(0.0, 100.0));
//! let space = Space {
//!     restrictions: ["sand", "cement", "water"].map(|name| (name.to_owned(), share())).into(),
//!     limits: vec!["sand + cement + water = 100".to_owned()],
//! };
//! let sheet = design(&space, 12, 0)?;
//! assert!(sheet.runs.iter().all(|run| (run.iter().sum::<f64>() - 100.0).abs() < 1e-9));
//! # Ok::<(), ofr_decide::Error>(())
//! ```

mod column;
mod design;
mod domain;
mod error;
mod goals;
mod limit;
mod next;
mod region;
mod space;
mod suggest;
mod value;

pub use column::Column;
pub use design::{Design, MAX_RUNS, design};
pub use error::Error;
pub use goals::{Aim, Goal, Goals, Spec, percent};
pub use next::{Campaign, NextRuns, Proposal, next_runs};
pub use space::{Restriction, Space};
pub use suggest::{Choice, Outcome, Request, Suggestions, suggest};
pub use value::{Bounds, Value};
