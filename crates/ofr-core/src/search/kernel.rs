//! The kernel's entry: one population is bred on the rows that a round may see, and scored on its folds.

use super::entry::{Context, Entry, Kind};
use super::found::Learnt;
use crate::error::Error;
use crate::family::KernelTask;
use crate::outcome::{average, joined};
use crate::run::Runner;
use crate::seed::derive;

/// A saved form that only judges gets this share of the effort. So does a population beside others that do the same,
/// and one with equal multipliers, which has far fewer genes to find.
const LESSER_EFFORT: f64 = 0.4;
/// With this many rows, the few that were held out would hardly change the genes, and an exact process takes longer
/// than its saved form.
const MANY_ROWS: usize = 1000;

/// Its entry, then that with equal multipliers. The first starts whatever the time if it `is_needed`.
pub fn entries(runner: &mut Runner, context: Context, is_needed: bool) -> Result<[Option<Entry>; 2], Error> {
    let Context { plan, round, settings, seed } = context;
    let has_many = runner.problem.splits[round.seen].train.len() >= MANY_ROWS;
    let lesser = LESSER_EFFORT * settings.kernel;
    let own = KernelTask {
        population: None,
        rescale: settings.rescale,
        effort: if has_many { settings.kernel } else { lesser },
        saves: !has_many,
        split: round.seen,
        seed: derive(seed, "kernel", 0),
    };
    let unscaled = context.is_compared().then(|| KernelTask { rescale: false, effort: lesser / 2.0, ..own.clone() });
    let tasks: Vec<_> = [own].into_iter().chain(unscaled).collect();
    let outcomes = runner.run_at_least(is_needed.into(), &tasks)?;
    let mut entries = [None, None];
    for (at, (task, bred)) in tasks.into_iter().zip(outcomes).enumerate() {
        let is_needed = is_needed && at == 0;
        let Some(population) = bred.population.clone().filter(|_| is_needed || !bred.was_cut) else { continue };
        let multipliers = population.multipliers();
        let known = KernelTask { population: Some(population), effort: lesser, saves: true, ..task };
        let on_fold = |&split: &usize| KernelTask { split, saves: has_many, ..known.clone() };
        let mut folds = runner.run_at_least(is_needed.into(), &round.folds.iter().map(on_fold).collect::<Vec<_>>())?;
        folds.truncate(folds.iter().take_while(|fold| fold.rmse.is_some() && (is_needed || !fold.was_cut)).count());
        let judges = if has_many { &folds[..] } else { &[bred] };
        let Some(mean) = average(judges).filter(|_| !folds.is_empty()) else { continue };
        let refit = KernelTask {
            population: known.population.clone().filter(|_| has_many),
            effort: settings.kernel,
            split: plan.last,
            seed: derive(settings.seed, "kernel", 0),
            ..known.clone()
        };
        entries[at] = Some(Entry {
            kind: Kind::Kernel,
            predictions: joined(&folds),
            deviations: folds.iter().flat_map(|fold| &fold.deviations).copied().collect(),
            held_out: Learnt { mean, spread: judges[0].spread.clone() },
            refits: vec![refit.into()],
            stand_ins: vec![known.into()],
            multipliers,
        });
    }
    Ok(entries)
}
