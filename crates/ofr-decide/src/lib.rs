//! What to run: the settings that serve a goal.

mod error;
mod suggest;

pub use error::Error;
pub use suggest::{Choice, Constraint, Goal, Request, Suggestions, suggest};
