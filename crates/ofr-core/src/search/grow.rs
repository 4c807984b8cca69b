//! Settles how long the chosen networks train and how wide they are, for as long as that pays and the budget lasts.

use ofr_nn::Keep;

use super::Span;
use super::race::pooled_error;
use crate::Error;
use crate::seed::derive;
use crate::task::{Outcome, Runner, Task};

const LONGER: f64 = 2.5;
/// A smaller step is not worth a trial, and a smaller gain not worth its cost.
const LEAST_LONGER: f64 = 1.4;
const LEAST_GAIN: f64 = 0.004;
/// Averaging removes a good part of what single networks overfit, so an early stop has to gain this much on them.
const LEAST_GAIN_OF_STOPPING: f64 = 0.025;
const MAX_WIDTH: usize = 255;
const MAX_TRIALS: usize = 10;

/// A change to every chosen training.
#[derive(Clone, Copy)]
pub struct Growth {
    length: f64,
    widenings: u32,
    stops_early: bool,
}

/// One training for each of the first picks, each on its own fold. They measure growth, and then stand for the model.
#[derive(Clone)]
pub struct Probes {
    pub growth: Growth,
    pub tasks: Vec<Task>,
    pub outcomes: Vec<Outcome>,
}

impl Growth {
    pub const NONE: Self = Self { length: 1.0, widenings: 0, stops_early: false };

    /// `task.stop_at` says where it would stop early. No validation rows choose the weights, as a refit has none.
    pub fn apply(self, task: Task) -> Task {
        let mut blueprint = task.blueprint.lengthened(self.length);
        // One less than a power of two leaves the last lane of a vector to the bias.
        blueprint.recipe.hidden.iter_mut().for_each(|width| *width = ((*width + 1) << self.widenings) - 1);
        blueprint.recipe.keep = Keep::Last;
        Task { blueprint, stop_at: if self.stops_early { task.stop_at } else { 1.0 }, ..task }
    }
}

/// The best growth of `start` in which a training takes at most `most_work`.
pub fn grow(runner: &mut Runner, start: Probes, most_work: f64, seed: u64, span: Span) -> Result<Probes, Error> {
    // The picks were chosen for their luck with the folds' seeds, which no growth would match. So they start afresh.
    let tasks_for = |growth: Growth| -> Vec<Task> {
        let fresh =
            |(at, task): (usize, &Task)| Task { seed: derive(seed, "probe", at), max_rows: usize::MAX, ..task.clone() };
        start.tasks.iter().enumerate().map(fresh).map(|task| growth.apply(task)).collect()
    };
    let attempt = |runner: &mut Runner, growth: Growth| {
        let tasks = tasks_for(growth);
        let outcomes = runner.run_at_least(0, &tasks)?;
        Ok::<_, Error>(outcomes.iter().all(Outcome::is_whole).then_some(Probes { growth, tasks, outcomes }))
    };
    let gain_of = |new: &Option<Probes>, old: &Probes| {
        new.as_ref().map_or(0.0, |new| (1.0 - pooled_error(&new.outcomes) / pooled_error(&old.outcomes)).max(0.0))
    };
    let (problem, n_probes) = (runner.problem, start.tasks.len() as f64);
    let work = |growth| tasks_for(growth).iter().map(|task| problem.work(task)).sum::<f64>() / n_probes;

    span.enter_step(runner, "refining", 0, 5);
    let Some(mut best) = attempt(runner, Growth::NONE)? else { return Ok(start.clone()) };
    // What each of the two moves gained when it was last tried.
    let (mut longer_gain, mut wider_gain) = (f64::INFINITY, f64::MAX);
    if start.tasks.iter().any(|task| task.stop_at < 1.0) {
        let stopped = attempt(runner, Growth { stops_early: true, ..Growth::NONE })?;
        let gain = gain_of(&stopped, &best);
        longer_gain = if gain > 0.0 { 0.0 } else { longer_gain };
        best = stopped.filter(|_| gain >= LEAST_GAIN_OF_STOPPING).unwrap_or(best);
    }
    for trial in 1..=MAX_TRIALS {
        span.enter_step(runner, "refining", trial.min(4), 5);
        let most_work = runner.afford(most_work * n_probes) / n_probes;
        let now = best.growth;
        let longer = Growth { length: now.length * LONGER.min(most_work / work(now)), ..now };
        let wider = Growth { widenings: now.widenings + 1, ..now };
        let is_narrow = |task: &Task| task.blueprint.recipe.hidden.iter().all(|&width| width <= MAX_WIDTH / 2);
        if longer.length < LEAST_LONGER * now.length || work(longer) == work(now) {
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
        let grown = attempt(runner, growth)?;
        *gain = gain_of(&grown, &best);
        best = grown.filter(|_| *gain >= LEAST_GAIN).unwrap_or(best);
    }
    Ok(best)
}
