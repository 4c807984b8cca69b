//! What one training gives, whatever its family.

use ofr_model::Ensemble;
use serde::{Deserialize, Serialize};

use crate::kernel::Population;
use crate::problem::Problem;

/// What a task gave. The default is that of a training that diverged or never ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The RMSE on the validation rows, if the training succeeded and there are any.
    pub rmse: Option<f64>,
    /// The mean absolute error there.
    pub mae: f64,
    /// Its predictions for the validation rows.
    pub predictions: Vec<f64>,
    /// What was learnt, ready to predict from a table's own values.
    pub ensemble: Option<Ensemble>,
    /// Whether the time limit cut it short or skipped it.
    pub was_cut: bool,
    /// The share of its steps or trees after which it was at its best.
    pub kept_at: f64,
    /// Networks: the passes made over the training rows.
    pub epochs: f64,
    /// Networks: for each column, how strongly the output follows its value, and how strongly its ramps.
    pub sensitivities: Vec<[f64; 2]>,
    /// Kernels: the genes, if the task bred them.
    pub population: Option<Population>,
    /// Kernels: the deviation that it expects of each validation row.
    pub deviations: Vec<f64>,
    /// Kernels: the same for any row.
    pub spread: Option<Ensemble>,
}

impl Outcome {
    /// Of `ensemble`, scored on the validation rows of `split`.
    pub(crate) fn of(problem: &Problem, split: usize, ensemble: Ensemble) -> Self {
        let rows = &problem.splits[split].test;
        let scored = Self::scored(&problem.targets_of(rows), problem.predict(&ensemble, rows));
        Self { ensemble: Some(ensemble), ..scored }
    }

    pub(crate) fn scored(measured: &[f64], predictions: Vec<f64>) -> Self {
        let rmse = Some(ofr_data::rmse(measured, &predictions)).filter(|rmse| rmse.is_finite());
        Self { rmse, mae: ofr_data::mae(measured, &predictions), predictions, ..Self::default() }
    }

    /// Whether it ran to its end and learnt something.
    pub(crate) fn is_whole(&self) -> bool {
        self.ensemble.is_some() && !self.was_cut
    }
}

/// The mean of what `outcomes` have learnt, if any has.
pub(crate) fn average(outcomes: &[Outcome]) -> Option<Ensemble> {
    let parts: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.ensemble.as_ref()).collect();
    let weight = (parts.len() as f64).recip();
    (!parts.is_empty()).then(|| Ensemble::blend(0.0, parts.into_iter().map(|part| (weight, part))))
}

/// The predictions of `outcomes`, one after the other.
pub(crate) fn joined(outcomes: &[Outcome]) -> Vec<f64> {
    outcomes.iter().flat_map(|outcome| &outcome.predictions).copied().collect()
}
