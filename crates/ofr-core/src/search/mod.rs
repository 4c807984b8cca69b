//! The two searches. Each turns a [`Plan`] into the networks to save and the networks to judge them by.

mod distil;
mod ensemble;
mod evolve;
mod genome;
mod grow;
mod plan;
mod race;
mod select;
mod surrogate;
mod thesis;

use serde::Serialize;

use crate::task::{Blueprint, Runner};
use crate::{Error, Search, Settings};
use ofr_model::Ensemble;

pub use plan::Plan;

/// The state of a search after one generation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Milestone {
    /// The candidates scored so far.
    pub evaluations: usize,
    /// The lowest validation RMSE among them.
    pub best_rmse: f64,
}

/// What a search found.
pub struct Found {
    pub ensemble: Ensemble,
    /// One for each round of the plan.
    pub audits: Vec<Audit>,
    /// Measured and predicted values of the rows that guided the search.
    pub validation: Vec<(f64, f64)>,
    pub multipliers: Vec<f64>,
    /// For each column, how strongly the output of one of the networks follows it.
    pub sensitivities: Vec<[f64; 2]>,
    /// The best single candidate.
    pub leader: Blueprint,
    pub evaluations: usize,
    pub history: Vec<Milestone>,
}

/// Networks that never saw a round's held-out rows.
pub struct Audit {
    /// Made as the saved ones are.
    pub own: Ensemble,
    /// The same with every multiplier at 1.
    pub baseline: Option<Ensemble>,
}

/// A stretch of the whole fit, as shares of its work and of its allowed time.
#[derive(Clone, Copy)]
struct Span(f64, f64);

impl Span {
    fn at(self, share: f64) -> f64 {
        self.0 + share * (self.1 - self.0)
    }

    fn part(self, from: f64, to: f64) -> Self {
        Self(self.at(from), self.at(to))
    }

    fn enter(self, runner: &mut Runner, phase: &'static str) {
        self.enter_step(runner, phase, 0, 1);
    }

    /// Step `step` of `n_steps`, any of which may use up the span's time.
    fn enter_step(self, runner: &mut Runner, phase: &'static str, step: usize, n_steps: usize) {
        runner.enter(phase, self.at((step + 1) as f64 / n_steps as f64), self.1);
    }
}

pub fn run(runner: &mut Runner, plan: &Plan, settings: &Settings) -> Result<Found, Error> {
    // The rest is for judging and saving the model.
    let training = Span(0.0, 0.9);
    let searching = training.part(0.0, if settings.max_parameters.is_some() { 0.7 } else { 1.0 });
    if let Some(limit) = settings.max_parameters {
        distil::check_limit(runner.problem, plan, limit)?;
    }
    let mut found = match settings.search {
        Search::Ensemble => ensemble::search(runner, plan, settings, searching)?,
        Search::Thesis => thesis::search(runner, plan, settings, searching)?,
    };
    if let Some(limit) = settings.max_parameters {
        distil::shrink(runner, plan, settings, limit, &mut found, Span(searching.1, training.1))?;
    }
    Ok(found)
}
