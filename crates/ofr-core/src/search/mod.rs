//! The two searches. Each turns a [`Plan`] into the members to save, and the models to judge them by.

mod blend;
mod copies;
mod distil;
mod ensemble;
mod entry;
mod found;
mod kernel;
mod networks;
mod plan;
mod quadratic;
mod select;
mod thesis;
mod trees;

use ofr_model::Search;

use crate::error::Error;
use crate::run::{Runner, Span};
use crate::settings::Settings;

pub use found::{Found, Learnt, Milestone, Validation};
pub use plan::Plan;

/// The share of a fit that trains. The rest judges and saves the model.
const TRAINING_SHARE: f64 = 0.9;
/// The share of that which the search takes, where a small network is taught after it.
const SHARE_BEFORE_DISTILLING: f64 = 0.7;

pub fn run(runner: &mut Runner, plan: &Plan, settings: &Settings) -> Result<Found, Error> {
    let training = Span(0.0, TRAINING_SHARE);
    let Some(limit) = settings.max_parameters else { return search(runner, plan, settings, training) };
    distil::check_limit(runner.problem, plan, limit)?;
    let mut found = search(runner, plan, settings, training.part(0.0, SHARE_BEFORE_DISTILLING))?;
    distil::shrink(runner, plan, settings, limit, &mut found, training.part(SHARE_BEFORE_DISTILLING, 1.0))?;
    Ok(found)
}

fn search(runner: &mut Runner, plan: &Plan, settings: &Settings, span: Span) -> Result<Found, Error> {
    match settings.search {
        Search::Ensemble => ensemble::search(runner, plan, settings, span),
        Search::Thesis => {
            networks::check_time(runner, settings)?;
            thesis::search(runner, plan, settings, span)
        }
    }
}
