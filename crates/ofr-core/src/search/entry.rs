//! What one kind of member offers to the blend of one round.

use super::found::Learnt;
use super::plan::{Plan, Round};
use crate::family::Task;
use crate::settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Kernel,
    Quadratic,
    AveragedTrees,
    BoostedTrees,
    Networks,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Kernel, Self::Quadratic, Self::AveragedTrees, Self::BoostedTrees, Self::Networks];
}

#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
    /// For the validation rows of the round's folds, or of the first folds if the time ran out.
    pub predictions: Vec<f64>,
    /// What a kernel expects of those errors.
    pub deviations: Vec<f64>,
    /// It never saw the round's held-out rows.
    pub held_out: Learnt,
    /// The trainings whose mean is the saved member.
    pub refits: Vec<Task>,
    /// Cheaper ones that stand for it on the periods of a log.
    pub stand_ins: Vec<Task>,
    /// For each input; none for trees and quadratics, which no multiplier could change.
    pub multipliers: Vec<f64>,
}

/// One round of one search.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub plan: &'a Plan,
    pub round: &'a Round,
    pub settings: &'a Settings,
    pub seed: u64,
}

impl Context<'_> {
    /// Whether the round also searches with equal multipliers.
    pub fn is_compared(&self) -> bool {
        self.settings.rescale && !self.round.held_out.is_empty()
    }
}
