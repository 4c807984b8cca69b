//! Replaces an ensemble by one small network that imitates it.

use ofr_model::{Ensemble, Search};
use ofr_nn::Length;

use super::found::Found;
use super::plan::Plan;
use crate::error::Error;
use crate::family::{Blueprint, NetworkTask};
use crate::problem::Problem;
use crate::run::{Runner, Span};
use crate::seed::derive;
use crate::settings::{Preset, Settings};

/// Steps for each unit of the settings' budget, and the bounds on them.
const STEPS_PER_BUDGET: f64 = 160.0;
const STEPS: (f64, f64) = (4000.0, 60_000.0);
/// The shapes are compared after this share of the steps.
const TRIAL: f64 = 0.25;
/// The shapes to compare: the share of the leader's ramps, and the hidden layers.
const SHAPES: [(f64, usize); 4] = [(0.0, 3), (0.0, 5), (0.4, 3), (1.0, 3)];
/// However short the time, a student gets this share of its steps.
const LEAST_SHARE: f64 = 0.01;
const MAX_WIDTH: usize = 127;

/// Refuses a limit that no network can meet, before the search.
pub fn check_limit(problem: &Problem, plan: &Plan, limit: usize) -> Result<(), Error> {
    let least = NetworkTask::new(plain(problem), plan.last, 0).n_features(problem) + 3;
    if limit < least {
        return Err(Error::TooFewParameters { least, limit });
    }
    Ok(())
}

/// Replaces the saved model, and every model that judges it, by a network of at most `limit` parameters.
pub fn shrink(
    runner: &mut Runner,
    plan: &Plan,
    settings: &Settings,
    limit: usize,
    found: &mut Found,
    span: Span,
) -> Result<(), Error> {
    if settings.search == Search::Thesis && found.saved.mean.n_parameters() <= limit {
        return Ok(());
    }
    let problem = runner.problem;
    let school = School { problem, limit, seed: derive(settings.seed, "student", 0) };
    let leader = found.leader.clone().filter(|_| settings.search == Search::Ensemble).unwrap_or_else(|| plain(problem));
    runner.enter("choosing a small network", span.part(0.0, 0.3));
    let shape = best_shape(runner, &school, plan, settings, &leader, found)?;

    // The saved model, the models of the rounds, then those that only a comparison or a log needs.
    let mut teachers = vec![(&shape, plan.last, &found.saved.mean)];
    let rounds = || plan.rounds.iter().zip(&found.rounds);
    teachers.extend(rounds().filter(|_| !plan.judges_saved).map(|(round, own)| (&shape, round.seen, &own.own.mean)));
    let (n_needed, unscaled) = (teachers.len(), shape.clone().without_rescaling());
    for (round, own) in rounds() {
        teachers.extend(own.baseline.iter().map(|baseline| (&unscaled, round.seen, baseline)));
        teachers
            .extend(round.periods.iter().zip(&own.later).map(|(period, later)| (&shape, period.split, &later.mean)));
    }
    runner.enter("teaching a small network", span);
    let mut students = teach(runner, &school, &teachers, n_needed)?.into_iter();
    let mut next = || students.next().flatten();

    found.saved = next().ok_or(ofr_nn::Error::Diverged)?.into();
    for own in &mut found.rounds {
        own.own = if plan.judges_saved { found.saved.clone() } else { next().ok_or(ofr_nn::Error::Diverged)?.into() };
        own.validation.predictions = problem.predict(&own.own.mean, &own.validation.rows);
    }
    for own in &mut found.rounds {
        own.baseline = own.baseline.take().and_then(|_| next());
        let later: Vec<_> = own.later.iter().map(|_| next()).collect();
        own.later = later.into_iter().map_while(|student| Some(student?.into())).collect();
    }
    (found.is_kernel_alone, found.has_true_deviation) = (false, false);
    Ok(())
}

/// What all students have in common.
struct School<'a> {
    problem: &'a Problem<'a>,
    limit: usize,
    seed: u64,
}

impl School<'_> {
    /// The widest network of `shape` within the limit, if there is one.
    fn student(&self, shape: &Blueprint, split: usize, teacher: &Ensemble) -> Option<NetworkTask> {
        let task = NetworkTask::new(shape.clone(), split, self.seed);
        let blueprint = fitted(shape.clone(), task.n_features(self.problem), self.limit)?;
        Some(NetworkTask { blueprint, teacher: Some(teacher.clone()), ..task })
    }
}

/// Ramps take parameters from the layers, so only a trial tells how many pay.
fn best_shape(
    runner: &mut Runner,
    school: &School,
    plan: &Plan,
    settings: &Settings,
    leader: &Blueprint,
    found: &Found,
) -> Result<Blueprint, Error> {
    let steps = (STEPS_PER_BUDGET * settings.budget).clamp(STEPS.0, STEPS.1) as usize;
    let (mut shapes, mut trials) = (Vec::new(), Vec::new());
    for shape in SHAPES.map(|shape| shaped(leader, shape, steps)) {
        let trial =
            school.student(&shape.clone().lengthened(TRIAL), plan.rounds[0].folds[0], &found.rounds[0].own.mean);
        if !shapes.contains(&shape) && school.student(&shape, plan.last, &found.saved.mean).is_some() && trial.is_some()
        {
            shapes.push(shape);
            trials.extend(trial);
        }
    }
    let outcomes = runner.run(&trials)?;
    let errors = outcomes.iter().enumerate().filter_map(|(at, outcome)| Some((outcome.rmse?, at)));
    let (_, best) = errors.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or(ofr_nn::Error::Diverged)?;
    Ok(shapes.swap_remove(best))
}

/// A student for each shape, split and teacher. The first `n_needed` are taught whatever the time.
fn teach(
    runner: &mut Runner,
    school: &School,
    teachers: &[(&Blueprint, usize, &Ensemble)],
    n_needed: usize,
) -> Result<Vec<Option<Ensemble>>, Error> {
    let tasks = teachers.iter().map(|&(shape, split, teacher)| school.student(shape, split, teacher));
    let mut tasks: Vec<NetworkTask> = tasks.collect::<Option<_>>().ok_or(ofr_nn::Error::Diverged)?;
    let wanted: f64 = tasks.iter().map(|task| task.work(school.problem)).sum();
    let share = (runner.afford(wanted) / wanted).max(LEAST_SHARE);
    tasks.iter_mut().for_each(|task| task.blueprint = task.blueprint.clone().lengthened(share));
    let outcomes = runner.run_at_least(n_needed, &tasks)?.into_iter().enumerate();
    Ok(outcomes.map(|(at, outcome)| outcome.ensemble.filter(|_| at < n_needed || !outcome.was_cut)).collect())
}

fn plain(problem: &Problem) -> Blueprint {
    Blueprint::plain(&Preset::Default.settings(), problem.n_levels().len())
}

/// The leader's features with a share of its ramps, in a recipe for targets without noise.
fn shaped(leader: &Blueprint, (ramp_share, depth): (f64, usize), steps: usize) -> Blueprint {
    let mut shape = leader.clone();
    shape.ramps.iter_mut().for_each(|ramps| ramps.count = (ramps.count as f64 * ramp_share) as usize);
    shape.recipe = Preset::Default.settings().recipe;
    shape.recipe.hidden = vec![MAX_WIDTH; depth];
    shape.recipe.length = Length::Steps { steps, checks: 1 };
    shape.recipe.weight_decay /= 16.0;
    shape
}

/// As wide as `limit` parameters allow, and shallower where it would be a mere thread.
fn fitted(mut shape: Blueprint, n_features: usize, limit: usize) -> Option<Blueprint> {
    while shape.recipe.n_parameters(n_features) > limit {
        let hidden = &mut shape.recipe.hidden;
        match (hidden[0], hidden.len()) {
            (1, 1) => return None,
            (width, depth) if width <= 2 * depth && depth > 1 => *hidden = vec![MAX_WIDTH; depth - 1],
            (width, _) => hidden.fill(width - 1),
        }
    }
    Some(shape)
}
