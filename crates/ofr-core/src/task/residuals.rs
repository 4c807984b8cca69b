//! What the other columns leave unexplained, from which the effects of many categories are estimated.
//!
//! A category's mean target over a few rows is mostly the chance of those rows' other inputs. Its mean residual is not.

use ofr_data::transform::CategoryTransform;
use ofr_nn::{Keep, Length};

use super::{Problem, Task};
use crate::Error;
use crate::seed::sample;

const MAX_ROWS: usize = 100_000;
const ROWS_AT_ONCE: usize = 4096;
/// The pilot's share of the task's steps.
const PILOT: f64 = 0.25;

pub struct Residuals {
    pub rows: Vec<usize>,
    pub values: Vec<f64>,
}

/// Those of a short training without the effects; `None` where no column has effects, or the training fails.
pub fn of_pilot(problem: &Problem, task: &Task, should_stop: &dyn Fn() -> bool) -> Result<Option<Residuals>, Error> {
    let has_effects = problem.n_levels.iter().flatten().any(|&n_levels| CategoryTransform::has_effects(n_levels));
    if !has_effects || matches!(task.blueprint.recipe.length, Length::Epochs(_)) {
        return Ok(None);
    }
    let mut blueprint = task.blueprint.clone().lengthened(PILOT);
    blueprint.recipe.keep = Keep::Last;
    let pilot = Task { max_rows: task.max_rows, sample: task.sample, ..Task::new(blueprint, task.split, task.seed) };
    let rows = sample(&problem.splits[task.split].train, MAX_ROWS, task.sample as u64);
    let nothing = Residuals { values: vec![0.0; rows.len()], rows };
    let Some(ensemble) = problem.train(&pilot, Some(&nothing), should_stop)?.ensemble else { return Ok(None) };

    let (rows, target) = (nothing.rows, &ensemble.branches[0].members[0].target);
    let predicted = rows.chunks(ROWS_AT_ONCE).flat_map(|rows| ensemble.predict(problem.inputs_of(rows).view()));
    let residual = |(&row, predicted)| f64::from(target.forward(problem.target[row]) - target.forward(predicted));
    Ok(Some(Residuals { values: rows.iter().zip(predicted).map(residual).collect(), rows }))
}
