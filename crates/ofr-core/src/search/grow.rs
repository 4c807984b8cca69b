//! Makes the chosen networks train longer and grow wider, for as long as that pays and the budget lasts.

use super::Span;
use super::race::pooled_rmse;
use crate::Error;
use crate::task::{Blueprint, Outcome, Runner, Task};

const LONGER: f64 = 2.5;
/// A smaller step is not worth a trial, and a smaller gain not worth its cost.
const LEAST_LONGER: f64 = 1.4;
const LEAST_GAIN: f64 = 0.004;
const MAX_WIDTH: usize = 255;
const MAX_TRIALS: usize = 10;

/// A change to every chosen blueprint.
#[derive(Clone, Copy)]
pub struct Growth {
    length: f64,
    widenings: u32,
}

/// One training for each of the first picks, each on its own fold. They measure growth, and then stand for the model.
#[derive(Clone)]
pub struct Probes {
    pub growth: Growth,
    pub tasks: Vec<Task>,
    pub outcomes: Vec<Outcome>,
}

impl Growth {
    pub const NONE: Self = Self { length: 1.0, widenings: 0 };

    pub fn apply(self, blueprint: &Blueprint) -> Blueprint {
        let mut grown = blueprint.clone().lengthened(self.length);
        // One less than a power of two leaves the last lane of a vector to the bias.
        grown.recipe.hidden.iter_mut().for_each(|width| *width = ((*width + 1) << self.widenings) - 1);
        grown
    }
}

/// The best of `start` and of its growths in which a training takes at most `most_work`.
pub fn grow(runner: &mut Runner, start: Probes, most_work: f64, seed: u64, span: Span) -> Result<Probes, Error> {
    let tasks_for = |growth: Growth| -> Vec<Task> {
        let grown = |(at, task): (usize, &Task)| {
            // A pick that comes twice on one fold must not be the same network twice.
            let is_repeat = start.tasks[..at].contains(task);
            let seed = if is_repeat { crate::seed::derive(seed, "probe", at) } else { task.seed };
            Task::new(growth.apply(&task.blueprint), task.split, seed)
        };
        start.tasks.iter().enumerate().map(grown).collect()
    };
    let (problem, n_probes) = (runner.problem, start.tasks.len() as f64);
    let work = |growth| tasks_for(growth).iter().map(|task| problem.work(task)).sum::<f64>() / n_probes;

    let mut best = start.clone();
    // What each of the two moves gained when it was last tried.
    let (mut longer_gain, mut wider_gain) = (f64::INFINITY, f64::MAX);
    for trial in 0..MAX_TRIALS {
        span.enter_step(runner, "refining", trial.min(3), 4);
        let most_work = runner.afford(most_work * n_probes) / n_probes;
        let Growth { length, widenings } = best.growth;
        let longer = Growth { length: length * LONGER.min(most_work / work(best.growth)), widenings };
        let wider = Growth { length, widenings: widenings + 1 };
        let is_narrow = |task: &Task| task.blueprint.recipe.hidden.iter().all(|&width| width <= MAX_WIDTH / 2);
        if longer.length < LEAST_LONGER * length || work(longer) == work(best.growth) {
            longer_gain = 0.0;
        }
        if !best.tasks.iter().all(is_narrow) || work(wider) > most_work {
            wider_gain = 0.0;
        }
        let (growth, gain) =
            if longer_gain >= wider_gain { (longer, &mut longer_gain) } else { (wider, &mut wider_gain) };
        if *gain < LEAST_GAIN {
            break;
        }
        let tasks = tasks_for(growth);
        let outcomes = runner.run_at_least(0, &tasks)?;
        let is_whole = outcomes.iter().all(|outcome| !outcome.was_cut);
        *gain = if is_whole { (1.0 - pooled_rmse(&outcomes) / pooled_rmse(&best.outcomes)).max(0.0) } else { 0.0 };
        if *gain >= LEAST_GAIN {
            best = Probes { growth, tasks, outcomes };
        }
    }
    Ok(best)
}
