//! Judges what a search found, on rows that it never saw.

mod effects;
mod importance;
mod score;

use rayon::prelude::*;

use crate::search::{Found, Plan};
use crate::task::Runner;
use crate::{Data, Error, Milestone, Settings};
use ofr_model::Ensemble;
use ofr_model::{Calibration, Growth, Response, Summary, Test};

pub use effects::Effect;

const ROWS_PER_JOB: usize = 1024;

/// What a report shows beyond the model's own summary.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostics {
    /// The rows that gave the headline's error. Those of a log are in the order of time.
    pub held_out: Vec<Judged>,
    /// The measured and the predicted value of the rows that guided the search.
    pub validation: Vec<(f64, f64)>,
    /// The effects of the most important inputs, most important first.
    pub effects: Vec<Effect>,
    /// The search after each generation. Where a small table is searched several times, the first of them.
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

pub fn assess(
    runner: &mut Runner,
    data: Data,
    plan: &Plan,
    settings: &Settings,
    found: &Found,
) -> Result<(Response, Diagnostics), Error> {
    runner.enter("judging", 1.0, 0.98);
    let (runner, problem) = (&*runner, runner.problem);
    let predict = |ensemble: &Ensemble, rows: &[usize]| -> Vec<f64> {
        let job = |rows| ensemble.predict(problem.inputs_of(rows).view());
        runner.pool.install(|| rows.par_chunks(ROWS_PER_JOB).flat_map_iter(job).collect())
    };
    let rounds = || plan.rounds.iter().zip(&found.audits);
    let rows: Vec<usize> = plan.rounds.iter().flat_map(|round| round.held_out.clone()).collect();
    let measured = problem.targets_of(&rows);
    let own: Vec<f64> = rounds().flat_map(|(round, audit)| predict(&audit.own, &round.held_out)).collect();
    let baseline = rounds().map(|(round, audit)| Some(predict(audit.baseline.as_ref()?, &round.held_out)));
    let baseline = baseline.collect::<Option<Vec<_>>>().map(|rounds| rounds.concat());
    let units: Vec<usize> = rows.iter().map(|&row| plan.unit(row)).collect();
    let (held_out, baseline, verdict) = score::judge(&measured, &own, baseline.as_deref(), &units, settings.seed);

    let judged = rounds().map(|(round, audit)| match &round.held_out[..] {
        [] => (&audit.own, &problem.splits[round.folds[0]].test[..]),
        held_out => (&audit.own, held_out),
    });
    let importance = importance::by_shuffling(runner, &judged.collect::<Vec<_>>(), &found.sensitivities, settings.seed);
    let effects = effects::of_main_inputs(runner, data.table, &found.ensemble, &importance);
    runner.check_interrupt()?;

    let lines: Vec<usize> = [Some(data.table), data.validation, data.test]
        .into_iter()
        .flatten()
        .flat_map(|table| table.lines.clone())
        .collect();
    let judged = |at: usize| Judged { line: lines[rows[at]], time: None, measured: measured[at], predicted: own[at] };
    let pairs: Vec<_> = (0..rows.len()).map(judged).collect();
    let floor = if data.table.target().iter().all(|&value| value >= 0.0) { 0.0 } else { f64::MIN };
    let mut sizes: Vec<f64> = pairs.iter().map(|row| (row.measured - row.predicted).abs()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    if sizes.len() > 999 {
        sizes = (1..1000).map(|rank| sizes[(rank * (sizes.len() + 1)).div_ceil(1000) - 1]).collect();
    }
    let calibration =
        Calibration { n_errors: sizes.len(), below: sizes.clone(), above: sizes, floor, ceiling: f64::MAX };
    let (measured, predicted): (Vec<_>, Vec<_>) = found.validation.iter().copied().unzip();
    let summary = Summary {
        search: settings.search,
        seed: settings.seed,
        rows: data.table.n_rows(),
        multipliers: found.multipliers.clone(),
        importance: importance.into_iter().map(Some).collect(),
        test: Test::RandomRows,
        between_rows: None,
        rivals: None,
        gross: None,
        giveaways: Vec::new(),
        mostly_missing: None,
        validation_rmse: ofr_data::rmse(&measured, &predicted),
        held_out,
        baseline,
        verdict,
    };
    let (validation, history) = (found.validation.clone(), found.history.clone());
    let (mean, spread) = (found.ensemble.clone(), Ensemble::constant(1.0));
    let limits = (f64::MIN, f64::MAX);
    let response =
        Response { summary, mean, spread, growth: Growth::default(), edges: Vec::new(), limits, calibration };
    Ok((response, Diagnostics { held_out: pairs, validation, effects, history }))
}
