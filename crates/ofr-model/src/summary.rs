//! What a fit found, as the model remembers it.

use serde::{Deserialize, Serialize};

/// The figures of one target's fit. What was not measured is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The search that made the model.
    pub search: Search,
    /// Its seed.
    pub seed: u64,
    /// The table's rows with this target.
    pub rows: usize,
    /// For each input, its multiplier; for an ensemble, the geometric mean over the members.
    pub multipliers: Vec<f64>,
    /// For each input, how much the RMSE rises when its values are shuffled among the held-out rows.
    pub importance: Vec<Option<f64>>,
    /// The error on the rows that guided the search, which flatters the model.
    pub validation_rmse: f64,
    /// Which rows `held_out` comes from.
    pub test: Test,
    /// The error to expect: that on rows which no choice has seen, without any gross values.
    pub held_out: Option<Score>,
    /// For a log, the error on rows between the training rows, which is lower than on later ones.
    pub between_rows: Option<Score>,
    /// The errors of simple fits on the rows of `held_out`.
    pub rivals: Option<Rivals>,
    /// The error of a search with equal multipliers, on the rows of `between_rows` if there are any, else of `held_out`.
    pub baseline: Option<Score>,
    /// What those figures say.
    pub verdict: Verdict,
    /// The targets that were set aside as mistakes.
    pub gross: Option<Gross>,
    /// The inputs that each give the target away by themselves.
    pub giveaways: Vec<usize>,
    /// The rows in which most inputs are missing.
    pub mostly_missing: Option<Lines>,
}

/// The two searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Search {
    /// Members are scored out of fold, and an ensemble of the best learns from all rows.
    Ensemble,
    /// Multipliers alone are scored by one training each, and the winning network is the model.
    Thesis,
}

/// The rows that judged a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// There were none, or the model's file does not say.
    Unknown,
    /// Random rows of the table.
    RandomRows,
    /// Whole groups of the table's rows.
    NewGroups,
    /// Rows that came after those learnt from.
    LaterRows,
    /// A table that the user gave for this.
    GivenRows,
}

/// An error on held-out rows. The ranges are 95% bootstrap intervals.
#[derive(Clone, Debug, PartialEq, Serialize)]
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

/// The RMSE of simple fits that learnt from the same rows as the model, and were tested on the same.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rivals {
    /// Always the training rows' mean.
    pub mean: f64,
    /// Least squares on the inputs, if the rows are enough for it.
    pub linear: Option<f64>,
    /// Least squares on the inputs, their squares and their products, if the rows are enough for it.
    pub quadratic: Option<f64>,
}

/// Targets so far from what all other rows say that the model did not learn from them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gross {
    /// Where they are.
    pub lines: Lines,
    /// The RMSE if they count as real, at their share of the table.
    pub rmse_with: Option<f64>,
}

/// Some rows of a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lines {
    /// How many.
    pub count: usize,
    /// The lines of the first ones in their file.
    pub first: Vec<usize>,
}

/// Whether the model beats the target's mean, and whether rescaling helped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No rows were held out.
    NotTested,
    /// The held-out rows are too few to tell anything.
    TooFewRows,
    /// The target has one value in every row.
    ConstantTarget,
    /// The model does not clearly beat the target's mean.
    NoSkill,
    /// It beats the mean, and there is no baseline to compare it with.
    NotCompared,
    /// It beats the mean, and the baseline is within chance of it.
    NoClearEffect,
    /// It is clearly better than the baseline.
    Helped,
    /// It is clearly worse than the baseline.
    Hurt,
}

impl Summary {
    /// Of a fit of `n_inputs` inputs that has measured nothing.
    pub fn untested(search: Search, seed: u64, rows: usize, n_inputs: usize) -> Self {
        Self {
            search,
            seed,
            rows,
            multipliers: vec![1.0; n_inputs],
            importance: vec![None; n_inputs],
            validation_rmse: 0.0,
            test: Test::Unknown,
            held_out: None,
            between_rows: None,
            rivals: None,
            baseline: None,
            verdict: Verdict::NotTested,
            gross: None,
            giveaways: Vec::new(),
            mostly_missing: None,
        }
    }

    /// The inputs' positions, the most important first. Those of unknown importance come last, the most magnified first.
    pub fn inputs_by_importance(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.importance.len()).collect();
        order.sort_by(|&a, &b| match (self.importance[a], self.importance[b]) {
            (Some(a), Some(b)) => b.total_cmp(&a),
            (None, None) => self.multipliers[b].total_cmp(&self.multipliers[a]),
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
        order
    }
}

impl Lines {
    /// A longer list would not be read.
    const MOST_NAMED: usize = 20;

    /// Of these lines, if there are any.
    pub fn of(lines: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mut first: Vec<usize> = lines.into_iter().collect();
        let count = first.len();
        first.sort_unstable();
        first.truncate(Self::MOST_NAMED);
        (count > 0).then_some(Self { count, first })
    }
}
