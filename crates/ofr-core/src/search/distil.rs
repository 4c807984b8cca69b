//! Replaces an ensemble by one small network that imitates it.

use ofr_nn::Length;

use super::{Audit, Found, Plan, Span};
use crate::seed::derive;
use crate::task::{Blueprint, Problem, Runner, Task};
use crate::{Error, Preset, Search, Settings};
use ofr_model::Ensemble;

/// Steps for each unit of the settings' budget, and the bounds on them.
const STEPS_PER_BUDGET: f64 = 120.0;
const STEPS: (f64, f64) = (4000.0, 60_000.0);
/// The shapes are compared after this share of the steps.
const TRIAL: f64 = 0.25;
const MAX_WIDTH: usize = 127;

/// Refuses a limit that no network can meet, before the search.
pub fn check_limit(problem: &Problem, plan: &Plan, limit: usize) -> Result<(), Error> {
    let least = problem.n_features(&plain(problem), plan.last) + 3;
    if limit < least {
        return Err(Error::Invalid(format!(
            "a network for these columns needs at least {least} parameters, not {limit}"
        )));
    }
    Ok(())
}

pub fn shrink(
    runner: &mut Runner,
    plan: &Plan,
    settings: &Settings,
    limit: usize,
    found: &mut Found,
    span: Span,
) -> Result<(), Error> {
    if found.ensemble.members().count() == 1 && found.ensemble.n_parameters() <= limit {
        return Ok(());
    }
    let problem = runner.problem;
    let leader = if settings.search == Search::Ensemble { found.leader.clone() } else { plain(problem) };
    let student = |shape: &Blueprint, split: usize, teacher: &Ensemble| {
        let blueprint = fitted(shape.clone(), problem.n_features(shape, split), limit)?;
        Some(Task {
            teacher: Some(teacher.clone()),
            ..Task::new(blueprint, split, derive(settings.seed, "student", 0))
        })
    };

    // Ramps take parameters from the layers, so only a trial tells how many pay.
    span.part(0.0, 0.3).enter(runner, "choosing a small network");
    let steps = (STEPS_PER_BUDGET * settings.budget).clamp(STEPS.0, STEPS.1) as usize;
    let mut shapes: Vec<_> = [(0.0, 3), (0.0, 5), (0.4, 3), (1.0, 3)].map(|shape| shaped(&leader, shape, steps)).into();
    shapes.dedup();
    let fold = plan.rounds[0].folds[0];
    let trial = |shape: &Blueprint| {
        student(shape, plan.last, &found.ensemble)?;
        student(&shape.clone().lengthened(TRIAL), fold, &found.audits[0].own)
    };
    let (shapes, trials): (Vec<_>, Vec<_>) = shapes.iter().filter_map(|shape| Some((shape, trial(shape)?))).unzip();
    let outcomes = runner.run(&trials)?;
    let errors = outcomes.iter().enumerate().filter_map(|(at, outcome)| Some((outcome.rmse?, at)));
    let (_, best) = errors.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or(ofr_nn::Error::Diverged)?;

    span.enter(runner, "teaching a small network");
    let mut tasks: Vec<_> = student(shapes[best], plan.last, &found.ensemble).into_iter().collect();
    let rounds = || plan.rounds.iter().zip(&found.audits);
    if !plan.judges_saved {
        tasks.extend(rounds().filter_map(|(round, audit)| student(shapes[best], round.seen, &audit.own)));
    }
    let (n_needed, twin) = (tasks.len(), shapes[best].clone().without_rescaling());
    let twins: Option<Vec<_>> =
        rounds().map(|(round, audit)| student(&twin, round.seen, audit.baseline.as_ref()?)).collect();
    tasks.extend(twins.into_iter().flatten());
    let wanted: f64 = tasks.iter().map(|task| problem.work(task)).sum();
    let share = (runner.afford(wanted) / wanted).max(0.01);
    tasks.iter_mut().for_each(|task| task.blueprint = task.blueprint.clone().lengthened(share));

    let mut taught = runner.run_at_least(n_needed, &tasks)?;
    let mut twins = taught.split_off(n_needed).into_iter().map(|twin| twin.ensemble.filter(|_| !twin.was_cut));
    let own: Option<Vec<_>> = taught.into_iter().map(|outcome| outcome.ensemble).collect();
    let own = own.filter(|own| own.len() >= plan.rounds.len()).ok_or(ofr_nn::Error::Diverged)?;
    let audit = |own: &Ensemble| Audit { own: own.clone(), baseline: twins.next().flatten() };
    found.audits = own[own.len() - plan.rounds.len()..].iter().map(audit).collect();
    (found.ensemble, found.multipliers) = (own[0].clone(), leader.multipliers);
    Ok(())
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
