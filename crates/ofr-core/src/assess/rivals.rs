//! The errors of the mean, of a linear fit and of a quadratic one, on the very rows that judge the model.

use ofr_data::transform::mean_and_deviation;
use ofr_model::Rivals;
use rayon::prelude::*;

use super::judge::Judge;
use crate::polynomial::Polynomial;
use crate::problem::Problem;
use crate::seed::sample;

/// More rows would not change a fit of a few hundred terms.
const MAX_ROWS: usize = 5000;

pub fn of(problem: &Problem, judges: &[Judge], seed: u64) -> Option<Rivals> {
    let rows: Vec<usize> = judges.iter().flat_map(|judge| judge.rows).copied().collect();
    let measured = problem.targets_of(&rows);
    let mut means = Vec::new();
    for judge in judges {
        let mean = mean_and_deviation(&problem.targets_of(&problem.splits[judge.split].train)).0;
        means.resize(means.len() + judge.rows.len(), mean);
    }
    let error = |is_quadratic: bool| {
        let predict = |judge: &Judge| {
            let fitted = fit(problem, &problem.splits[judge.split].train, is_quadratic, seed)?;
            Some(fitted.predict(problem.inputs_of(judge.rows).view()))
        };
        let predicted: Vec<Vec<f64>> = judges.par_iter().map(predict).collect::<Option<_>>()?;
        Some(ofr_data::rmse(&measured, &predicted.concat())).filter(|rmse| rmse.is_finite())
    };
    (!rows.is_empty()).then(|| Rivals {
        mean: ofr_data::rmse(&measured, &means),
        linear: error(false),
        quadratic: error(true),
    })
}

pub fn fit(problem: &Problem, rows: &[usize], is_quadratic: bool, seed: u64) -> Option<Polynomial> {
    let rows = sample(rows, MAX_ROWS, seed);
    Polynomial::fit(problem.inputs_of(&rows).view(), problem.n_levels(), &problem.targets_of(&rows), is_quadratic)
}
