//! What a search hands to the assessment.

use ofr_model::Ensemble;
use serde::Serialize;

use crate::family::Blueprint;

/// What a search found.
pub struct Found {
    /// What learnt from the plan's `last` split.
    pub saved: Learnt,
    /// One for each round of the plan.
    pub rounds: Vec<HeldOut>,
    /// Whether the table is so small that kernels are its only members.
    pub is_kernel_alone: bool,
    /// Whether the saved spread is the deviation of the saved mean's errors, as that of a kernel by itself is.
    pub has_true_deviation: bool,
    pub multipliers: Vec<f64>,
    /// The best single network, if there are any.
    pub leader: Option<Blueprint>,
    pub evaluations: usize,
    pub history: Vec<Milestone>,
}

/// A mean, and the deviation that a kernel member expects around it.
#[derive(Clone)]
pub struct Learnt {
    pub mean: Ensemble,
    pub spread: Option<Ensemble>,
}

/// Models that never saw a round's held-out rows.
pub struct HeldOut {
    /// Made as the saved one is.
    pub own: Learnt,
    /// What a search with equal multipliers gave.
    pub baseline: Option<Ensemble>,
    /// One for each of the round's periods, unless the time ran out.
    pub later: Vec<Learnt>,
    pub validation: Validation,
}

/// The rows that guided a search, with their out-of-fold predictions.
pub struct Validation {
    pub rows: Vec<usize>,
    pub predictions: Vec<f64>,
    /// Those that a kernel member expects, or none.
    pub deviations: Vec<f64>,
}

/// The state of a search after one generation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Milestone {
    /// The candidates scored so far.
    pub evaluations: usize,
    /// The lowest validation RMSE among them.
    pub best_rmse: f64,
}

impl From<Ensemble> for Learnt {
    fn from(mean: Ensemble) -> Self {
        Self { mean, spread: None }
    }
}
