//! The kernel's entry: one population is bred on the rows that a round may see, and scored on its folds.

use super::entry::{Context, Entry, Kind};
use super::found::Learnt;
use crate::error::Error;
use crate::family::KernelTask;
use crate::outcome::{Outcome, joined};
use crate::run::Runner;
use crate::seed::derive;

/// A population that only judges, beside others that do the same, gets this share of the effort.
const JUDGING_EFFORT: f64 = 0.5;
/// So does one with equal multipliers, which has far fewer genes to find.
const BASELINE_EFFORT: f64 = 0.5;
/// With this many rows, the few that were held out would hardly change the genes.
const ROWS_THAT_SETTLE_GENES: usize = 1000;

/// Its entry, then that with equal multipliers. The first starts whatever the time if it `is_needed`.
pub fn entries(runner: &mut Runner, context: Context, is_needed: bool) -> Result<[Option<Entry>; 2], Error> {
    let Context { plan, round, settings, seed } = context;
    let whole = KernelTask {
        population: None,
        rescale: settings.rescale,
        effort: settings.kernel,
        saves: true,
        split: plan.last,
        seed: derive(settings.seed, "kernel", 0),
    };
    let effort = settings.kernel * if plan.rounds.len() > 1 { JUDGING_EFFORT } else { 1.0 };
    let mut tasks = vec![KernelTask { effort, split: round.seen, seed: derive(seed, "kernel", 0), ..whole.clone() }];
    if context.is_compared() {
        tasks.push(KernelTask { rescale: false, effort: settings.kernel * BASELINE_EFFORT, ..tasks[0].clone() });
    }
    let bred = runner.run_at_least(is_needed.into(), &tasks)?;
    let mut entries = [None, None];
    for (at, (task, outcome)) in tasks.into_iter().zip(bred).enumerate() {
        let is_needed = is_needed && at == 0;
        let Outcome { ensemble: Some(mean), population: Some(population), spread, was_cut, .. } = outcome else {
            continue;
        };
        let multipliers = population.multipliers();
        let known = KernelTask { population: Some(population), ..task };
        let on_fold = |&split: &usize| KernelTask { split, saves: false, ..known.clone() };
        let mut folds = runner.run_at_least(is_needed.into(), &round.folds.iter().map(on_fold).collect::<Vec<_>>())?;
        folds.truncate(folds.iter().take_while(|fold| fold.rmse.is_some()).count());
        if folds.is_empty() || (was_cut && !is_needed) {
            continue;
        }
        let is_settled = runner.problem.splits[round.seen].train.len() >= ROWS_THAT_SETTLE_GENES;
        let refit = KernelTask {
            population: known.population.clone().filter(|_| is_settled),
            rescale: known.rescale,
            ..whole.clone()
        };
        entries[at] = Some(Entry {
            kind: Kind::Kernel,
            predictions: joined(&folds),
            deviations: folds.iter().flat_map(|fold| &fold.deviations).copied().collect(),
            held_out: Learnt { mean, spread },
            refits: vec![refit.into()],
            stand_ins: vec![known.into()],
            multipliers,
        });
    }
    Ok(entries)
}
