//! What a report shows beyond the model's own summary.

use super::judge::Trial;
use crate::polynomial::Term;
use crate::search::{Milestone, Plan};

/// What a report shows of one target beyond the model's own summary.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostics {
    /// The rows that gave the headline's error. Those of a log are in the order of time.
    pub held_out: Vec<Judged>,
    /// The measured and the predicted value of the rows that guided the search.
    pub validation: Vec<(f64, f64)>,
    /// For each input, the 95% range of its importance.
    pub importance_ranges: Vec<Option<(f64, f64)>>,
    /// The terms of a quadratic in the table's units, where it fits as well as the model.
    pub equation: Option<Vec<Term>>,
    /// The search of networks after each generation. Where a small table is searched several times, the first of them.
    pub history: Vec<Milestone>,
}

/// One row that judged a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judged {
    /// Its line in its file.
    pub line: usize,
    /// In a log, its clock's value, or else its line.
    pub time: Option<f64>,
    /// Its target.
    pub measured: f64,
    /// The prediction of a model that never saw it.
    pub predicted: f64,
}

pub fn judged(trial: &Trial, lines: &[usize], plan: &Plan) -> Vec<Judged> {
    let mut judged = Vec::new();
    for ((&row, &measured), &predicted) in trial.rows.iter().zip(&trial.measured).zip(&trial.predicted) {
        judged.push(Judged { line: lines[row], time: plan.time(row), measured, predicted });
    }
    judged.sort_by(|a, b| a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0)).then(a.line.cmp(&b.line)));
    judged
}
