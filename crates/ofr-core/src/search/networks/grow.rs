//! Settles how long the chosen networks train and how wide they are, for as long as that pays and the budget lasts.

use ofr_nn::Keep;

use super::race::pooled_error;
use crate::error::Error;
use crate::family::NetworkTask;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::run::{Runner, Span};
use crate::seed::derive;

/// The factor on the steps in one trial. A smaller one is not worth a trial, and a smaller gain not worth its cost.
const LONGER: f64 = 2.5;
const LEAST_LONGER: f64 = 1.4;
const LEAST_GAIN: f64 = 0.004;
/// Averaging removes a good part of what single networks overfit, so an early stop has to gain this much on them.
const LEAST_GAIN_OF_STOPPING: f64 = 0.025;
/// Sixteen wider networks would not fit in a model's file.
const MAX_WIDTH: usize = 127;
/// The budget ends the trials long before; the progress bar expects about five.
const MAX_TRIALS: usize = 10;
const USUAL_TRIALS: usize = 5;

/// A change to every chosen training.
#[derive(Clone, Copy)]
pub struct Growth {
    length: f64,
    widenings: u32,
    stops_early: bool,
}

/// One training for each of the first picks, each on its own fold. They measure growth, and then stand for the model.
#[derive(Clone)]
pub struct Trial {
    pub growth: Growth,
    pub tasks: Vec<NetworkTask>,
    pub outcomes: Vec<Outcome>,
}

impl Growth {
    pub const NONE: Self = Self { length: 1.0, widenings: 0, stops_early: false };

    /// `task.stop_at` says where it would stop early. No validation rows choose the weights, as a refit has none.
    pub fn apply(self, task: NetworkTask) -> NetworkTask {
        let mut blueprint = task.blueprint.lengthened(self.length);
        // One less than a power of two leaves the last lane of a vector to the bias.
        blueprint.recipe.hidden.iter_mut().for_each(|width| *width = ((*width + 1) << self.widenings) - 1);
        blueprint.recipe.keep = Keep::Last;
        NetworkTask { blueprint, stop_at: if self.stops_early { task.stop_at } else { 1.0 }, ..task }
    }
}

impl Trial {
    /// This trial, which has not grown, with `growth`; `None` unless all its trainings finish.
    pub fn grown(&self, runner: &mut Runner, growth: Growth, seed: u64) -> Result<Option<Self>, Error> {
        let mut tasks = Vec::new();
        for (at, task) in self.tasks.iter().enumerate() {
            // The picks were chosen for their luck with the folds' seeds, which no growth would match.
            let seed = derive(seed, "probe", at);
            tasks.push(growth.apply(NetworkTask { seed, max_rows: usize::MAX, ..task.clone() }));
        }
        let outcomes = runner.run_at_least(0, &tasks)?;
        Ok(outcomes.iter().all(Outcome::is_whole).then_some(Self { growth, tasks, outcomes }))
    }

    /// The work of one of its trainings under `growth`.
    fn work(&self, problem: &Problem, growth: Growth) -> f64 {
        let grown = self.tasks.iter().map(|task| growth.apply(NetworkTask { max_rows: usize::MAX, ..task.clone() }));
        grown.map(|task| task.work(problem)).sum::<f64>() / self.tasks.len() as f64
    }

    fn can_widen(&self) -> bool {
        self.tasks.iter().flat_map(|task| &task.blueprint.recipe.hidden).all(|&width| width <= MAX_WIDTH / 2)
    }
}

/// The best growth of `start` in which a training takes at most `most_work`.
pub fn grow(runner: &mut Runner, start: Trial, most_work: f64, seed: u64, span: Span) -> Result<Trial, Error> {
    let (problem, n_tasks) = (runner.problem, start.tasks.len() as f64);
    runner.enter_step("refining", span, 0, USUAL_TRIALS);
    let Some(mut best) = start.grown(runner, Growth::NONE, seed)? else { return Ok(start) };
    // What each of the two moves gained when it was last tried. Untried ones go first, and the longer wins a tie.
    let (mut longer_gain, mut wider_gain) = (f64::INFINITY, f64::INFINITY);
    if start.tasks.iter().any(|task| task.stop_at < 1.0) {
        let stopped = start.grown(runner, Growth { stops_early: true, ..Growth::NONE }, seed)?;
        let gain = gain(stopped.as_ref(), &best);
        longer_gain = if gain > 0.0 { 0.0 } else { longer_gain };
        best = stopped.filter(|_| gain >= LEAST_GAIN_OF_STOPPING).unwrap_or(best);
    }
    for trial in 1..=MAX_TRIALS {
        runner.enter_step("refining", span, trial.min(USUAL_TRIALS - 1), USUAL_TRIALS);
        let most_work = runner.afford(most_work * n_tasks) / n_tasks;
        let (now, work_now) = (best.growth, start.work(problem, best.growth));
        let longer = Growth { length: now.length * LONGER.min(most_work / work_now), ..now };
        let wider = Growth { widenings: now.widenings + 1, ..now };
        if longer.length < LEAST_LONGER * now.length || start.work(problem, longer) == work_now {
            longer_gain = 0.0;
        }
        if !best.can_widen() || start.work(problem, wider) > most_work {
            wider_gain = 0.0;
        }
        let (growth, last_gain) =
            if longer_gain >= wider_gain { (longer, &mut longer_gain) } else { (wider, &mut wider_gain) };
        if *last_gain < LEAST_GAIN {
            break;
        }
        let grown = start.grown(runner, growth, seed)?;
        *last_gain = gain(grown.as_ref(), &best);
        best = grown.filter(|_| *last_gain >= LEAST_GAIN).unwrap_or(best);
    }
    Ok(best)
}

/// The share by which `new` lowers the error of `old`, if it does.
fn gain(new: Option<&Trial>, old: &Trial) -> f64 {
    new.map_or(0.0, |new| (1.0 - pooled_error(&new.outcomes) / pooled_error(&old.outcomes)).max(0.0))
}
