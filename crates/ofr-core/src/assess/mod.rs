//! Judges what a search found, on rows that it never saw.

mod effects;
mod importance;
mod score;

use rayon::prelude::*;

use crate::model::Calibration;
use crate::search::{Found, Plan};
use crate::task::{Ensemble, Runner};
use crate::{Data, Error, Milestone, Settings, Summary};

pub use effects::Effect;

const ROWS_PER_JOB: usize = 1024;

/// What a report shows beyond the model's own summary.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostics {
    /// The measured and the predicted value of each held-out row.
    pub held_out: Vec<(f64, f64)>,
    /// The same for the rows that guided the search.
    pub validation: Vec<(f64, f64)>,
    /// The effects of the most important inputs, most important first.
    pub effects: Vec<Effect>,
    /// The search after each generation. Where a small table is searched several times, the first of them.
    pub history: Vec<Milestone>,
}

pub fn assess(
    runner: &mut Runner,
    data: Data,
    plan: &Plan,
    settings: &Settings,
    found: &Found,
) -> Result<(Summary, Calibration, Diagnostics), Error> {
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

    let pairs: Vec<_> = measured.into_iter().zip(own).collect();
    let never_negative = data.table.target.iter().all(|&value| value >= 0.0);
    let calibration = Calibration::new(&found.validation, &pairs, never_negative);
    let (measured, predicted): (Vec<_>, Vec<_>) = found.validation.iter().copied().unzip();
    let summary = Summary {
        search: settings.search,
        seed: settings.seed,
        rows: data.table.n_rows(),
        multipliers: found.multipliers.clone(),
        importance,
        validation_rmse: ofr_data::rmse(&measured, &predicted),
        held_out,
        baseline,
        verdict,
    };
    let (validation, history) = (found.validation.clone(), found.history.clone());
    Ok((summary, calibration, Diagnostics { held_out: pairs, validation, effects, history }))
}
