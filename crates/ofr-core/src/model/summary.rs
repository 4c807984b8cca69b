//! What a fit found, as the model remembers it.

use serde::{Deserialize, Serialize};

use crate::{Search, significant};

/// The figures of a fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The search that made the model.
    pub search: Search,
    /// Its seed.
    pub seed: u64,
    /// The table's rows with a target.
    pub rows: usize,
    /// For each input, its multiplier; for an ensemble, the geometric mean over the networks.
    pub multipliers: Vec<f64>,
    /// For each input, how much the RMSE rises when its values are shuffled among the held-out rows.
    pub importance: Vec<f64>,
    /// The error that the search itself saw and minimized, which flatters the model.
    pub validation_rmse: f64,
    /// The error on rows that the search never saw, if there were any.
    pub held_out: Option<Score>,
    /// The error on those rows of the same recipe with every multiplier at 1.
    pub baseline: Option<Score>,
    /// What those two say.
    pub verdict: Verdict,
}

/// An error on held-out rows. The ranges are 95% bootstrap intervals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The number of rows.
    pub rows: usize,
    /// The root mean squared error, in the target's units.
    pub rmse: f64,
    /// Its range.
    pub rmse_range: (f64, f64),
    /// The share of the variance that is explained.
    pub r2: f64,
    /// Its range.
    pub r2_range: (f64, f64),
    /// The mean absolute error, in the target's units.
    pub mae: f64,
}

/// Whether the model has skill, and whether rescaling helped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No rows were held out.
    NotTested,
    /// The held-out rows are too few to tell anything.
    TooFewRows,
    /// The model does not clearly beat the target's mean.
    NoSkill,
    /// The model has skill, and there is no baseline to compare it with.
    NotCompared,
    /// The model has skill, and the baseline is within chance of it.
    NoClearEffect,
    /// The model is clearly better than the baseline.
    Helped,
    /// The model is clearly worse than the baseline.
    Hurt,
}

impl Score {
    /// [`Self::r2`] or an end of its range, with the digits that tell them apart.
    pub fn spell_r2(&self, value: f64) -> String {
        let decimals = if self.r2 > 0.995 { 5 } else { 3 };
        if value > -10.0 { format!("{value:.decimals$}") } else { significant(value, 3) }
    }
}

impl Summary {
    /// The verdict in a plain sentence.
    pub fn verdict_text(&self) -> String {
        let errors = self.held_out.as_ref().zip(self.baseline.as_ref());
        let change = errors.map_or(0.0, |(own, baseline)| 100.0 * (own.rmse / baseline.rmse - 1.0).abs());
        match self.verdict {
            Verdict::NotTested => "No rows were held out, so the error on new rows is unknown.".into(),
            Verdict::TooFewRows => "Too few independent rows were held out to judge the model.".into(),
            Verdict::NoSkill => "No skill shown: the model does not clearly beat predicting the mean.".into(),
            Verdict::NotCompared => "The model has skill. It was not compared with one without rescaling.".into(),
            Verdict::NoClearEffect => "The model has skill. Rescaling made no clear difference.".into(),
            Verdict::Helped => format!("Rescaling helped: the held-out error is {change:.0}% lower than without it."),
            Verdict::Hurt => format!("Rescaling hurt: the held-out error is {change:.0}% higher than without it."),
        }
    }
}
