//! Makes whole responses of what a search has learnt, so that those which are judged are like the one that is saved.

use ofr_model::{Calibration, Ensemble, Growth, Response, Search, Summary, Test};
use rayon::prelude::*;

use super::rarity::Rarity;
use super::spread::{Members, SpreadRule};
use super::{edges, limits};
use crate::problem::Problem;
use crate::search::{Found, Learnt, Plan};
use crate::settings::Settings;

/// Enough to outweigh handing a job to a thread.
const ROWS_PER_JOB: usize = 768;

/// A response, and rows that it never saw.
pub struct Judge<'a> {
    pub response: Response,
    /// The split that it learnt from.
    pub split: usize,
    pub rows: &'a [usize],
}

/// What some judges say of their rows, one judge after the other.
#[derive(Default)]
pub struct Trial {
    pub rows: Vec<usize>,
    pub measured: Vec<f64>,
    pub predicted: Vec<f64>,
    pub spreads: Vec<f64>,
}

pub struct Finisher<'a> {
    problem: &'a Problem<'a>,
    plan: &'a Plan,
    settings: &'a Settings,
    found: &'a Found,
    /// One for each round, from its validation rows alone.
    rules: Vec<SpreadRule>,
}

impl<'a> Finisher<'a> {
    pub fn new(problem: &'a Problem, plan: &'a Plan, settings: &'a Settings, found: &'a Found) -> Self {
        let members = match found.is_kernel_alone {
            // One small network is meant for a controller, and the thesis's is meant to be the whole model.
            _ if settings.search == Search::Thesis || settings.max_parameters.is_some() => Members::None,
            true => Members::KernelAlone,
            false => Members::Any,
        };
        let rule = |round: usize| {
            let rarity = Rarity::among(problem, &problem.splits[plan.rounds[round].seen].train);
            let rule = SpreadRule::fit(problem, &found.rounds[round].validation, &rarity, members, settings.seed);
            if plan.test == Test::LaterRows { rule.for_later_rows() } else { rule }
        };
        Self { problem, plan, settings, found, rules: (0..plan.rounds.len()).into_par_iter().map(rule).collect() }
    }

    /// It has no figures and no intervals yet.
    pub fn saved(&self) -> Response {
        self.finish(&self.found.saved, 0, self.plan.last)
    }

    /// One judge for each round, and one for each period of each round.
    pub fn judges(&self) -> (Vec<Judge<'a>>, Vec<Judge<'a>>) {
        let (mut judges, mut later) = (Vec::new(), Vec::new());
        for (at, (round, found)) in self.plan.rounds.iter().zip(&self.found.rounds).enumerate() {
            judges.push(Judge {
                response: self.finish(&found.own, at, round.seen),
                split: round.seen,
                rows: &round.held_out,
            });
            for (period, learnt) in round.periods.iter().zip(&found.later) {
                later.push(Judge {
                    response: self.finish(learnt, at, period.split),
                    split: period.split,
                    rows: &period.tested,
                });
            }
        }
        (judges, later)
    }

    /// Each of `judges` with its rows, or with its validation rows if none were held out.
    pub fn importance_judges<'j>(&self, judges: &'j [Judge]) -> Vec<(&'j Response, &'j [usize])>
    where
        'a: 'j,
    {
        let validation = &self.found.rounds[0].validation.rows[..];
        judges
            .iter()
            .map(|judge| (&judge.response, if judge.rows.is_empty() { validation } else { judge.rows }))
            .collect()
    }

    /// A response that predicts `mean`, which learnt from `split`.
    pub fn mean_alone(&self, mean: Ensemble, split: usize) -> Response {
        self.finish(&mean.into(), 0, split)
    }

    fn finish(&self, learnt: &Learnt, round: usize, split: usize) -> Response {
        let (rule, rows) = (&self.rules[round], &self.problem.splits[split].train);
        let mut response = bare(learnt.clone(), self.settings.search, self.problem.n_levels().len());
        let rarity = Rarity::among(self.problem, rows).ensemble(self.problem.n_levels().len());
        (response.spread, response.growth) = (rule.ensemble(learnt.spread.as_ref(), rarity.as_ref()), rule.growth);
        let targets = self.problem.targets_of(rows);
        let mut is_straight = false;
        if self.settings.search == Search::Ensemble {
            let survey = edges::Survey {
                problem: self.problem,
                rows,
                multipliers: &self.found.multipliers,
                seed: self.settings.seed,
            };
            (response.edges, is_straight) = survey.edges(&learnt.mean, rule.typical, self.found.is_kernel_alone);
            response.limits = limits::of(&targets, is_straight);
        }
        (response.calibration.floor, response.calibration.ceiling) = limits::of(&targets, is_straight);
        response
    }
}

impl Trial {
    pub fn rmse(&self) -> f64 {
        ofr_data::rmse(&self.measured, &self.predicted)
    }

    pub fn of(problem: &Problem, judges: &[Judge]) -> Self {
        let mut trial = Self::default();
        for Judge { response, rows, .. } in judges {
            let predicted = predict(problem, response, rows);
            let jobs = rows.par_chunks(ROWS_PER_JOB).zip(predicted.par_chunks(ROWS_PER_JOB));
            trial
                .spreads
                .par_extend(jobs.flat_map_iter(|(rows, own)| response.spreads(problem.inputs_of(rows).view(), own)));
            trial.rows.extend_from_slice(rows);
            trial.predicted.extend(predicted);
        }
        Self { measured: problem.targets_of(&trial.rows), ..trial }
    }
}

/// On the current pool's threads.
pub fn predict(problem: &Problem, response: &Response, rows: &[usize]) -> Vec<f64> {
    rows.par_chunks(ROWS_PER_JOB).flat_map_iter(|rows| response.predict(problem.inputs_of(rows).view())).collect()
}

/// A response that has a mean and nothing else.
pub fn bare(learnt: Learnt, search: Search, n_inputs: usize) -> Response {
    Response {
        summary: Summary::untested(search, 0, 0, n_inputs),
        mean: learnt.mean,
        spread: Ensemble::constant(1.0),
        growth: Growth::default(),
        edges: Vec::new(),
        limits: (f64::MIN, f64::MAX),
        calibration: Calibration {
            below: Vec::new(),
            above: Vec::new(),
            n_errors: 0,
            floor: f64::MIN,
            ceiling: f64::MAX,
        },
    }
}
