//! Judges what a search found on rows that it never saw, and makes the response that is saved.

mod calibration;
mod diagnostics;
mod edges;
mod importance;
mod judge;
mod limits;
mod rarity;
mod rivals;
mod score;
mod spread;

use ofr_data::Dataset;
use ofr_model::{Gross, Lines, Response, Search, Summary, Test, Verdict};

use crate::error::Error;
use crate::polynomial::Polynomial;
use crate::problem::Problem;
use crate::run::{Runner, Span};
use crate::screen::{Screening, giveaways};
use crate::search::{Found, Plan};
use crate::settings::Settings;
use judge::{Finisher, Judge, Trial};

pub use diagnostics::{Diagnostics, Judged};

/// The saved model has learnt from the held-out rows, so it should be nearer to them than the models that had not.
/// Past this factor on their error, its training has gone wrong.
const WORSE_THAN_JUDGED: f64 = 1.25;
/// A target within this many of its row's deviations is no mistake.
const EXPLAINED_WITHIN: f64 = 4.0;
/// A quadratic fits as well as the model if its error is within this factor.
const AS_GOOD: f64 = 1.1;

/// One target's rows, and all that was decided about them before the search.
pub struct Case<'a> {
    pub table: &'a Dataset,
    /// The line of each of the problem's rows.
    pub lines: Vec<usize>,
    pub screening: &'a Screening,
    pub plan: &'a Plan,
    pub settings: &'a Settings,
}

/// A response, and what else its fit found.
pub struct Assessed {
    pub response: Response,
    pub diagnostics: Diagnostics,
    pub notices: Vec<String>,
    /// Those of the screening's gross rows that the response cannot explain either.
    pub gross: Vec<usize>,
}

pub fn assess(runner: &mut Runner, case: &Case, found: &Found) -> Result<Assessed, Error> {
    runner.enter("judging", Span(0.0, 0.98));
    let assessed = runner.pool.install(|| assess_on_threads(runner, case, found));
    runner.check_interrupt()?;
    Ok(assessed)
}

fn assess_on_threads(runner: &Runner, case: &Case, found: &Found) -> Assessed {
    let (problem, Case { plan, settings, .. }) = (runner.problem, case);
    let finisher = Finisher::new(problem, plan, settings, found);
    let (judges, later_judges) = finisher.judges();
    let between = Trial::of(problem, &judges);
    let later = Trial::of(problem, &later_judges);
    // Where the time did not suffice to test a log on later rows, its error there is unknown.
    let headline = if plan.tests_periods() { &later } else { &between };

    let mut notices = Vec::new();
    let mut response = finisher.saved();
    if !plan.judges_saved && has_gone_wrong(problem, &response, &between) {
        notices.push("the training on all rows went wrong, so the model is the one that was tested".to_owned());
        response = judges[0].response.clone();
    }
    response.calibration =
        calibration::of(headline, &response.calibration, plan.test == Test::LaterRows, found.has_true_deviation);

    if plan.tests_periods() {
        let steady = (between.rmse() / later.rmse()).min(1.0);
        calibration::allow_for_drift(&mut response.calibration, (1.0 - steady * steady).sqrt(), Plan::N_PERIODS);
    }

    let rivals = rivals::of(problem, if plan.tests_periods() { &later_judges } else { &judges }, settings.seed);
    let units = plan.units(&between.rows);
    let between_score = score::of(&between.measured, &between.predicted, &units, settings.seed);
    let headline_units =
        if plan.test == Test::LaterRows { score::stretches(&headline.rows, plan) } else { units.clone() };
    let held_out = score::of(&headline.measured, &headline.predicted, &headline_units, settings.seed);
    let baseline = baseline_predictions(problem, &judges, found, &finisher);
    let verdict = match score::standing(held_out.as_ref(), &headline_units, rivals) {
        Verdict::NotCompared if let Some(baseline) = &baseline => {
            score::compare(&between, baseline, &units, settings.seed)
        }
        standing => standing,
    };
    let rises =
        importance::by_shuffling(runner, &finisher.importance_judges(&judges), &found.multipliers, settings.seed);

    let validation: Vec<(f64, f64)> = (found.rounds.iter().map(|round| &round.validation))
        .flat_map(|own| problem.targets_of(&own.rows).into_iter().zip(own.predictions.clone()))
        .collect();
    let (measured, predicted): (Vec<_>, Vec<_>) = validation.iter().copied().unzip();
    response.summary = Summary {
        multipliers: found.multipliers.clone(),
        importance: rises.iter().map(|rise| rise.map(|rise| rise.value)).collect(),
        validation_rmse: ofr_data::rmse(&measured, &predicted),
        test: if held_out.is_some() { plan.test } else { Test::Unknown },
        between_rows: between_score.filter(|_| plan.tests_periods()),
        rivals,
        baseline: baseline.and_then(|baseline| score::of(&between.measured, &baseline, &units, settings.seed)),
        verdict,
        gross: gross(problem, case, &response, held_out.as_ref().map(|score| score.rmse)),
        held_out,
        giveaways: giveaways(problem, &problem.splits[plan.last].train, settings.seed),
        mostly_missing: mostly_missing(case.table),
        ..Summary::untested(settings.search, settings.seed, case.table.n_rows(), problem.n_levels().len())
    };
    let diagnostics = Diagnostics {
        held_out: diagnostics::judged(headline, &case.lines, plan),
        validation,
        importance_ranges: rises.iter().map(|rise| rise.map(|rise| rise.range)).collect(),
        equation: equation(problem, plan, &response.summary, settings.seed).map(|fitted| fitted.equation()),
        history: found.history.clone(),
    };
    let gross = still_gross(problem, &case.screening.gross, &response, &between);
    Assessed { response, diagnostics, notices, gross }
}

/// The response of a target that never varies.
pub fn constant(table: &Dataset, settings: &Settings) -> Assessed {
    let (value, n_inputs) = (table.target()[0], table.inputs.ncols());
    let mut response = judge::bare(ofr_model::Ensemble::constant(value).into(), settings.search, n_inputs);
    response.calibration = calibration::exact(table.n_rows());
    response.summary = Summary {
        verdict: Verdict::ConstantTarget,
        importance: vec![Some(0.0); n_inputs],
        ..Summary::untested(settings.search, settings.seed, table.n_rows(), n_inputs)
    };
    let diagnostics = Diagnostics { importance_ranges: vec![None; n_inputs], ..Diagnostics::default() };
    Assessed { response, diagnostics, notices: Vec::new(), gross: Vec::new() }
}

fn has_gone_wrong(problem: &Problem, saved: &Response, judged: &Trial) -> bool {
    let predicted = judge::predict(problem, saved, &judged.rows);
    let error = ofr_data::rmse(&judged.measured, &predicted);
    error.is_nan() || error > WORSE_THAN_JUDGED * judged.rmse()
}

/// For the rows of `judges`, if every round has a baseline.
fn baseline_predictions(problem: &Problem, judges: &[Judge], found: &Found, finisher: &Finisher) -> Option<Vec<f64>> {
    let mut predictions = Vec::new();
    for (judge, round) in judges.iter().zip(&found.rounds) {
        let baseline = finisher.mean_alone(round.baseline.clone()?, judge.split);
        predictions.extend(judge::predict(problem, &baseline, judge.rows));
    }
    Some(predictions)
}

fn gross(problem: &Problem, case: &Case, saved: &Response, rmse: Option<f64>) -> Option<Gross> {
    let rows = &case.screening.gross;
    let lines = Lines::of(rows.iter().map(|&row| case.lines[row]))?;
    let own = ofr_data::rmse(&problem.targets_of(rows), &judge::predict(problem, saved, rows));
    let share = rows.len() as f64 / case.table.n_rows() as f64;
    Some(Gross { lines, rmse_with: rmse.map(|rmse| libm::hypot(share.sqrt() * own, (1.0 - share).sqrt() * rmse)) })
}

fn still_gross(problem: &Problem, rows: &[usize], saved: &Response, judged: &Trial) -> Vec<usize> {
    let predicted = judge::predict(problem, saved, rows);
    let spreads = saved.spreads(problem.inputs_of(rows).view(), &predicted);
    let usual = judged.measured.iter().zip(&judged.predicted).zip(&judged.spreads);
    let usual: Vec<f64> = usual.map(|((measured, predicted), spread)| (measured - predicted) / spread).collect();
    let scale = ofr_data::rmse(&usual, &vec![0.0; usual.len()]);
    let is_explained =
        |at: usize| (problem.targets()[rows[at]] - predicted[at]).abs() <= EXPLAINED_WITHIN * scale * spreads[at];
    (0..rows.len()).filter(|&at| !is_explained(at)).map(|at| rows[at]).collect()
}

fn mostly_missing(table: &Dataset) -> Option<Lines> {
    let rows = table.inputs.rows().into_iter().zip(&table.lines);
    Lines::of(rows.filter(|(row, _)| ofr_model::is_mostly_missing(row.view())).map(|(_, &line)| line))
}

/// The quadratic of all training rows, where it does as well as a model that is worth having.
fn equation(problem: &Problem, plan: &Plan, summary: &Summary, seed: u64) -> Option<Polynomial> {
    let is_as_good = summary.rivals?.quadratic? <= AS_GOOD * summary.held_out.as_ref()?.rmse;
    let is_useful =
        summary.search == Search::Ensemble && !matches!(summary.verdict, Verdict::NoSkill | Verdict::TooFewRows);
    (is_as_good && is_useful).then(|| rivals::fit(problem, &problem.splits[plan.last].train, true, seed))?
}
