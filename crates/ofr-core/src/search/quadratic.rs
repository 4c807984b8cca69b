//! The quadratic's entry, which a small table gets only where it is far better than the kernel.

use super::entry::{Context, Entry, Kind};
use crate::family::{QuadraticTask, Task, quadratic};
use crate::problem::Problem;

/// Its error must be below this share of the kernel's, which learnt from fewer rows in its folds.
const FAR_BETTER: f64 = 0.55;
/// With more terms, a small table seldom has the rows for it, and the fits would take long.
const MAX_INPUTS: usize = 7;

/// Each validation row is predicted with only its own unit left out, since the terms leave no room for folds.
pub fn entry(problem: &Problem, context: Context, kernel: &Entry) -> Option<Entry> {
    let seen = &problem.splits[context.round.seen].train;
    let held_out = (problem.n_levels().len() <= MAX_INPUTS).then(|| quadratic::learn(problem, seen))??;
    let rows = &context.round.validation_rows(problem)[..kernel.predictions.len()];
    let (measured, units) = (problem.targets_of(rows), context.plan.units(seen));
    let mut allowed = rows.len() as f64 * square(FAR_BETTER * ofr_data::rmse(&measured, &kernel.predictions));
    let mut predictions = Vec::new();
    for ((&row, unit), measured) in rows.iter().zip(context.plan.units(rows)).zip(measured) {
        let others: Vec<usize> =
            seen.iter().zip(&units).filter(|(_, own)| **own != unit).map(|(&row, _)| row).collect();
        let predicted = problem.predict(&quadratic::learn(problem, &others)?, &[row])[0];
        allowed -= square(predicted - measured);
        if allowed <= 0.0 || allowed.is_nan() {
            return None;
        }
        predictions.push(predicted);
    }
    let refits = vec![Task::Quadratic(QuadraticTask { split: context.plan.last })];
    Some(Entry {
        kind: Kind::Quadratic,
        predictions,
        deviations: Vec::new(),
        held_out: held_out.into(),
        stand_ins: refits.clone(),
        refits,
        multipliers: Vec::new(),
    })
}

fn square(value: f64) -> f64 {
    value * value
}
