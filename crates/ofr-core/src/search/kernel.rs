//! The kernel's entry: one population is bred on the rows that a round may see, and scored on its folds.

use super::entry::{Context, Entry, Kind};
use super::found::Learnt;
use crate::error::Error;
use crate::family::KernelTask;
use crate::outcome::{average, joined};
use crate::run::Runner;
use crate::seed::derive;

/// What only judges the kernel gets this share of the effort: a population, and the saved form of a fold.
const JUDGING_EFFORT: f64 = 0.4;
const FOLD_EFFORT: f64 = 0.2;
/// With equal multipliers there are far fewer genes to find, in this share of the work.
const UNSCALED_EFFORT: f64 = 0.5;
/// With this many rows, the few that were held out would hardly change the genes, and an exact process takes longer
/// than its saved form.
const MANY_ROWS: usize = 1000;

/// With multipliers if `rescale`. If it `is_needed`, it starts whatever the time.
pub fn entry(runner: &mut Runner, context: Context, rescale: bool, is_needed: bool) -> Result<Option<Entry>, Error> {
    let Context { plan, round, settings, seed } = context;
    let has_many = runner.problem.splits[round.seen].train.len() >= MANY_ROWS;
    let effort = settings.kernel * JUDGING_EFFORT;
    let task = KernelTask {
        population: None,
        rescale,
        effort: if rescale { effort } else { UNSCALED_EFFORT * effort },
        saves: !has_many,
        split: round.seen,
        seed: derive(seed, "kernel", 0),
    };
    let bred = runner.run_at_least(is_needed.into(), std::slice::from_ref(&task))?;
    let Some(population) = bred[0].population.clone().filter(|_| is_needed || !bred[0].was_cut) else {
        return Ok(None);
    };
    let multipliers = population.multipliers();
    let known = KernelTask { population: Some(population), effort: settings.kernel * FOLD_EFFORT, saves: true, ..task };

    let on_fold = |&split: &usize| KernelTask { split, saves: has_many, ..known.clone() };
    let mut folds = runner.run_at_least(is_needed.into(), &round.folds.iter().map(on_fold).collect::<Vec<_>>())?;
    folds.truncate(folds.iter().take_while(|fold| fold.rmse.is_some() && (is_needed || !fold.was_cut)).count());
    let judges = if has_many { &folds } else { &bred };
    let Some(mean) = average(judges).filter(|_| !folds.is_empty()) else { return Ok(None) };
    let refit = KernelTask {
        population: known.population.clone().filter(|_| has_many),
        effort: settings.kernel,
        split: plan.last,
        seed: derive(settings.seed, "kernel", 0),
        ..known.clone()
    };
    Ok(Some(Entry {
        kind: Kind::Kernel,
        predictions: joined(&folds),
        deviations: folds.iter().flat_map(|fold| &fold.deviations).copied().collect(),
        held_out: Learnt { mean, spread: judges[0].spread.clone() },
        refits: vec![refit.into()],
        stand_ins: vec![known.into()],
        multipliers,
    }))
}
