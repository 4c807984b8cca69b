//! The ensemble search: evolve, choose, grow, compare with unit multipliers, and train on all rows.

use ofr_data::transform::mean_and_deviation;

use super::evolve::evolve;
use super::genome::Genome;
use super::grow::{Growth, Probes, grow};
use super::plan::Round;
use super::race::{Candidate, Race, median_kept_at};
use super::select::select;
use super::{Audit, Found, Milestone, Plan, Span};
use crate::seed::derive;
use crate::task::{Blueprint, Outcome, Runner, Task};
use crate::{Error, Settings};
use ofr_model::Ensemble;

/// The settings' steps and budget are for this many rows, and grow with these powers of the rows.
const TYPICAL_ROWS: f64 = 2000.0;
const STEPS_POWER: f64 = 0.2;
const BUDGET_POWER: f64 = 0.35;
const MIN_PROBES: usize = 3;
/// A network that was at its best before this share of its steps may do better to stop there.
const EARLY: f64 = 0.75;

/// The result of one round.
struct Choice {
    /// For the split that trains on all rows.
    refits: Vec<Task>,
    probes: Probes,
    trust: f64,
    validation: Vec<(f64, f64)>,
    history: Vec<Milestone>,
}

pub fn search(runner: &mut Runner, plan: &Plan, settings: &Settings, span: Span) -> Result<Found, Error> {
    let problem = runner.problem;
    let mean_of = |split: usize| mean_and_deviation(&problem.targets_of(&problem.splits[split].train)).0;
    let n_rounds = plan.rounds.len();
    let (mut choices, mut audits) = (Vec::new(), Vec::new());
    for (at, round) in plan.rounds.iter().enumerate() {
        let span = span.part(0.0, 0.75).part(at as f64 / n_rounds as f64, (at + 1) as f64 / n_rounds as f64);
        let (mean, seed) = (mean_of(round.seen), derive(settings.seed, "round", at));
        let choice = choose(runner, plan, round, settings, mean, seed, span.part(0.0, 0.88))?;
        let Probes { tasks, outcomes, .. } = &choice.probes;
        let is_compared = settings.rescale && !plan.judges_saved;
        span.enter(runner, "comparing");
        let twins = if is_compared { without_rescaling(runner, tasks, outcomes)? } else { Vec::new() };
        let own = average(outcomes, choice.trust, mean).ok_or(ofr_nn::Error::Diverged)?;
        audits.push(Audit { own, baseline: average(&twins, choice.trust, mean) });
        choices.push(choice);
    }

    let is_compared = settings.rescale && plan.judges_saved && !plan.rounds[0].held_out.is_empty();
    span.part(0.0, if is_compared { 0.87 } else { 1.0 }).enter(runner, "training on all rows");
    let (tasks, outcomes) = refit(runner, &choices)?;
    let (trust, mean) = (choices.iter().map(|choice| choice.trust).sum::<f64>() / n_rounds as f64, mean_of(plan.last));
    let ensemble = average(&outcomes, trust, mean).unwrap_or_else(|| audits[0].own.clone());
    if plan.judges_saved {
        span.enter(runner, "comparing");
        let twins = if is_compared { without_rescaling(runner, &tasks, &outcomes)? } else { Vec::new() };
        audits[0] = Audit { own: ensemble.clone(), baseline: average(&twins, trust, mean) };
    }

    let members = if tasks.is_empty() { &choices[0].probes.tasks } else { &tasks };
    let log_sum =
        |column: usize| members.iter().map(|task| libm::log2(task.blueprint.multipliers[column])).sum::<f64>();
    Ok(Found {
        ensemble,
        audits,
        validation: choices.iter().flat_map(|choice| choice.validation.clone()).collect(),
        multipliers: (0..problem.n_levels().len())
            .map(|column| libm::exp2(log_sum(column) / members.len() as f64))
            .collect(),
        sensitivities: choices[0].probes.outcomes[0].sensitivities.clone(),
        leader: members[0].blueprint.clone(),
        evaluations: choices.iter().filter_map(|choice| choice.history.last()).map(|last| last.evaluations).sum(),
        history: choices[0].history.clone(),
    })
}

fn choose(
    runner: &mut Runner,
    plan: &Plan,
    round: &Round,
    settings: &Settings,
    mean: f64,
    seed: u64,
    span: Span,
) -> Result<Choice, Error> {
    let problem = runner.problem;
    let (rows, n_all_rows) = (&problem.splits[round.folds[0]].train, problem.splits[plan.last].train.len());
    let scaled = |n_rows: usize, power| libm::pow(n_rows as f64 / TYPICAL_ROWS, power);
    // Each of several rounds does less, since the model draws on them all.
    let n_rounds = plan.rounds.len() as f64;
    let thrift = n_rounds.sqrt().recip().min(1.5 / n_rounds);
    let plain = Blueprint::plain(settings, problem.n_levels().len());
    let typical_work = plain.work(problem.n_levels(), TYPICAL_ROWS as usize, 0);
    let plain = plain.lengthened(scaled(rows.len().min(settings.search_rows), STEPS_POWER));

    let mut race = Race::new(round, settings, seed);
    let n_later = (settings.generations as f64 * thrift).ceil() as usize;
    let genome = Genome::new(plain, settings, problem, rows);
    let history = evolve(runner, &mut race, &genome, settings, n_later, span.part(0.0, 0.65))?;

    let (finalists, n_folds) = (race.finalists().collect::<Vec<_>>(), race.n_finished_folds());
    let joined = |outcomes: &[Outcome]| outcomes.iter().flat_map(|outcome| outcome.predictions.clone()).collect();
    let predictions: Vec<_> = finalists.iter().map(|candidate| joined(&candidate.outcomes)).collect();
    let tested: Vec<_> = round.folds[..n_folds].iter().flat_map(|&fold| problem.splits[fold].test.clone()).collect();
    let (measured, units) = (problem.targets_of(&tested), tested.iter().map(|&row| plan.unit(row)).collect::<Vec<_>>());
    let selection = select(&predictions, &measured, &units, mean, settings.networks, seed);
    let picks: Vec<_> = selection.picks.iter().map(|&at| finalists[at]).collect();

    let n_probes = n_folds.max(MIN_PROBES.min(settings.networks / 2));
    let probe = |at: usize| {
        let (pick, fold) = (picks[at % picks.len()], at % n_folds);
        (Task { stop_at: early_stop(pick), ..race.task(&pick.blueprint, fold) }, pick.outcomes[fold].clone())
    };
    let (tasks, outcomes) = (0..n_probes).map(probe).unzip();
    // Growth takes the probes about twice, their twins once, and then half of the networks must still fit.
    let budget = settings.budget * typical_work * scaled(n_all_rows, BUDGET_POWER) * thrift;
    let most_work = budget / (3.0 * n_probes as f64 + settings.networks as f64 / 2.0);
    let probes = grow(runner, Probes { growth: Growth::NONE, tasks, outcomes }, most_work, seed, span.part(0.65, 1.0))?;

    let work = probes.tasks.iter().map(|task| problem.work(task)).sum::<f64>() / n_probes as f64;
    let n_affordable = ((budget / work) as usize).saturating_sub(3 * n_probes).max(settings.networks.div_ceil(2));
    let refit = |(at, pick): (usize, &&Candidate)| {
        let blueprint = pick.blueprint.clone().lengthened((n_all_rows as f64 / rows.len() as f64).sqrt());
        let task = Task::new(blueprint, plan.last, derive(seed, "refit", at));
        probes.growth.apply(Task { stop_at: early_stop(pick), sample: at, ..task })
    };
    let refits = picks.iter().enumerate().take(n_affordable).map(refit).collect();
    let validation = measured.into_iter().zip(selection.predictions).collect();
    Ok(Choice { refits, probes, trust: selection.trust, validation, history })
}

/// Where a training of `pick` would stop early, as a share of its steps.
fn early_stop(pick: &Candidate) -> f64 {
    Some(median_kept_at(&pick.outcomes)).filter(|&share| share < EARLY).unwrap_or(1.0)
}

/// Trains the rounds' picks in turn, and returns those that finished.
fn refit(runner: &mut Runner, choices: &[Choice]) -> Result<(Vec<Task>, Vec<Outcome>), Error> {
    let count = choices.iter().map(|choice| choice.refits.len()).sum::<usize>() / choices.len();
    let in_turn = |at: usize| choices[at % choices.len()].refits.get(at / choices.len()).cloned();
    let tasks: Vec<_> = (0..count).filter_map(in_turn).collect();
    let outcomes = runner.run_at_least(0, &tasks)?;
    Ok(tasks.into_iter().zip(outcomes).filter(|(_, outcome)| outcome.is_whole()).unzip())
}

/// The outcomes of `tasks` with every multiplier at 1, or none unless all finish.
fn without_rescaling(runner: &mut Runner, tasks: &[Task], outcomes: &[Outcome]) -> Result<Vec<Outcome>, Error> {
    let twin = |task: &Task| Task { blueprint: task.blueprint.clone().without_rescaling(), ..task.clone() };
    let twins: Vec<_> = tasks.iter().map(twin).collect();
    let is_new = |at: usize| twins[at] != tasks[at] && !twins[..at].contains(&twins[at]);
    let new: Vec<_> = (0..tasks.len()).filter(|&at| is_new(at)).map(|at| twins[at].clone()).collect();
    let trained = runner.run_at_least(0, &new)?;
    let outcome = |(twin, own): (&Task, &Outcome)| {
        new.iter().position(|task| task == twin).map_or(own, |at| &trained[at]).clone()
    };
    Ok(if trained.iter().all(Outcome::is_whole) {
        twins.iter().zip(outcomes).map(outcome).collect()
    } else {
        Vec::new()
    })
}

fn average(outcomes: &[Outcome], trust: f64, mean: f64) -> Option<Ensemble> {
    let parts: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.ensemble.as_ref()).collect();
    let weight = trust / parts.len() as f64;
    (!parts.is_empty()).then(|| Ensemble::blend((1.0 - trust) * mean, parts.into_iter().map(|part| (weight, part))))
}
