//! The ensemble search: each round scores every kind of member and blends them; then that blend learns from all rows.

use ofr_data::transform::mean_and_deviation;

use ofr_model::Ensemble;

use super::blend::Blend;
use super::entry::{Context, Entry, Kind};
use super::found::{Found, HeldOut, Learnt, Milestone};
use super::plan::Plan;
use super::{kernel, networks, quadratic, trees};
use crate::error::Error;
use crate::family::{self, Blueprint, Task};
use crate::outcome::{Outcome, average};
use crate::problem::Problem;
use crate::run::{Runner, Span};
use crate::seed::derive;
use crate::settings::Settings;

/// The share of the work that the rounds take. The rest trains on all rows.
const ROUNDS_SHARE: f64 = 0.75;
/// The members of one response. With its other parts, it then stays under 5 MB.
const MAX_BYTES: usize = 4_400_000;

/// The families that a table gets.
#[derive(Clone, Copy)]
struct Families {
    kernel: bool,
    trees: bool,
    networks: bool,
}

/// The result of one round.
struct Searched {
    entries: Vec<Entry>,
    blend: Blend,
    held_out: HeldOut,
    leader: Option<Blueprint>,
    history: Vec<Milestone>,
}

pub fn search(runner: &mut Runner, plan: &Plan, settings: &Settings, span: Span) -> Result<Found, Error> {
    let families = Families::of(runner, plan, settings)?;
    let mut rounds = Vec::new();
    for (at, round) in plan.rounds.iter().enumerate() {
        let context = Context { plan, round, settings, seed: derive(settings.seed, "round", at) };
        rounds.push(search_round(runner, context, families, span.part(0.0, ROUNDS_SHARE).step(at, plan.rounds.len()))?);
    }

    runner.enter("training on all rows", span);
    let blends: Vec<_> = rounds.iter().map(|round| round.blend.clone()).collect();
    let blend = Blend::across(&blends, mean_target(runner.problem, plan.last));
    let entries: Vec<&Entry> = rounds.iter().flat_map(|round| &round.entries).collect();
    let saved = train(runner, &blend, &refits(&blend, &entries))?.unwrap_or_else(|| rounds[0].held_out.own.clone());
    let multipliers = multipliers(&blend, &entries, runner.problem.n_levels().len());
    let n_bred = entries.iter().filter(|entry| entry.kind != Kind::Networks).count();
    if plan.judges_saved {
        rounds[0].held_out.own = saved.clone();
    }
    Ok(Found {
        saved,
        has_true_deviation: plan.is_kernel_alone && blend.weight(Kind::Quadratic) == 0.0,
        is_kernel_alone: plan.is_kernel_alone,
        multipliers,
        leader: rounds[0].leader.clone(),
        evaluations: n_bred + rounds.iter().filter_map(|round| Some(round.history.last()?.evaluations)).sum::<usize>(),
        history: rounds[0].history.clone(),
        rounds: rounds.into_iter().map(|round| round.held_out).collect(),
    })
}

impl Families {
    fn of(runner: &mut Runner, plan: &Plan, settings: &Settings) -> Result<Self, Error> {
        if plan.is_kernel_alone {
            return Ok(Self { kernel: true, trees: false, networks: false });
        }
        let kernel = settings.has_kernel();
        let trees = settings.has_trees() && family::trees::n_features(runner.problem) <= family::trees::MAX_FEATURES;
        match networks::check_time(runner, settings) {
            Err(error) if !(kernel || trees) => Err(error),
            timely => {
                runner.was_cut |= timely.is_err();
                Ok(Self { kernel, trees, networks: timely.is_ok() })
            }
        }
    }
}

fn search_round(runner: &mut Runner, context: Context, families: Families, span: Span) -> Result<Searched, Error> {
    // Where the work of the trees, of the kernel and of the networks ends.
    let ends = if families.networks { [0.1, 0.3, 0.85] } else { [0.1, 0.6, 0.6] };
    let mut entries = Vec::new();
    if families.trees {
        runner.enter("growing trees", span.part(0.0, ends[0]));
        entries = trees::entries(runner, context)?;
    }
    if families.kernel {
        runner.enter("breeding kernels", span.part(0.0, ends[1]));
        entries.extend(kernel::entry(runner, context, context.settings.rescale, entries.is_empty())?);
    }
    // A log's first periods may have too few rows for the quadratic's terms.
    if let Some(kernel) = entries.first().filter(|_| context.plan.is_kernel_alone && context.round.periods.is_empty()) {
        entries.extend(quadratic::entry(runner.problem, context, kernel));
    }
    let mut networks = networks::Searched::default();
    if families.networks {
        networks = networks::search(runner, context, &entries, span.part(ends[1], ends[2]))?;
        entries.extend(networks.own);
    }
    if entries.is_empty() {
        return Err(ofr_nn::Error::Diverged.into());
    }

    let problem = runner.problem;
    let (blend, validation) = Blend::of(problem, context, &entries);
    runner.enter("testing", span);
    let later = later_models(runner, context, &blend, &entries)?;
    let baseline =
        if context.is_compared() { baseline(runner, context, &blend, &entries, networks.baseline)? } else { None };
    let held_out = HeldOut { own: held_out_model(&blend, &entries), baseline, later, validation };
    Ok(Searched { entries, blend, held_out, leader: networks.leader, history: networks.history })
}

/// The kinds that `blend` uses with equal multipliers, blended afresh and from the same rows as the model itself.
fn baseline(
    runner: &mut Runner,
    context: Context,
    blend: &Blend,
    entries: &[Entry],
    mut networks: Option<Entry>,
) -> Result<Option<Ensemble>, Error> {
    let mut unscaled = Vec::new();
    for entry in entries {
        let own = match entry.kind {
            // Multipliers only help a kernel, so one that is of no use with them is none without.
            Kind::Kernel if blend.weight(Kind::Kernel) == 0.0 && entries.len() > 1 => continue,
            Kind::Kernel => kernel::entry(runner, context, false, false)?,
            Kind::Networks => networks.take(),
            Kind::Quadratic | Kind::AveragedTrees | Kind::BoostedTrees => Some(entry.clone()),
        };
        let Some(own) = own else { return Ok(None) };
        unscaled.push(own);
    }
    let (blend, _) = Blend::of(runner.problem, context, &unscaled);
    if !context.plan.judges_saved {
        return Ok(Some(held_out_model(&blend, &unscaled).mean));
    }
    Ok(train(runner, &blend, &refits(&blend, &Vec::from_iter(&unscaled)))?.map(|learnt| learnt.mean))
}

fn held_out_model(blend: &Blend, entries: &[Entry]) -> Learnt {
    blend.join(&entries.iter().map(|entry| (entry.kind, entry.held_out.clone())).collect::<Vec<_>>())
}

/// The blend as it learns from the rows before each of the round's periods.
fn later_models(runner: &mut Runner, context: Context, blend: &Blend, entries: &[Entry]) -> Result<Vec<Learnt>, Error> {
    let mut models = Vec::new();
    for period in &context.round.periods {
        let mut tasks = Vec::new();
        for entry in entries.iter().filter(|entry| blend.weight(entry.kind) > 0.0) {
            tasks.extend(entry.stand_ins.iter().map(|task| (entry.kind, task.on(period.split))));
        }
        let blend = Blend { mean: mean_target(runner.problem, period.split), ..blend.clone() };
        let Some(model) = train(runner, &blend, &tasks)? else { break };
        models.push(model);
    }
    Ok(models)
}

/// For each kind, as many of the rounds' trainings as one round has, taken in turn.
fn refits(blend: &Blend, entries: &[&Entry]) -> Vec<(Kind, Task)> {
    let mut tasks = Vec::new();
    for kind in Kind::ALL.into_iter().filter(|&kind| blend.weight(kind) > 0.0) {
        let rounds: Vec<_> = entries.iter().filter(|entry| entry.kind == kind).map(|entry| &entry.refits).collect();
        let count = rounds.iter().map(|refits| refits.len()).sum::<usize>() / rounds.len().max(1);
        let in_turn = (0..count).filter_map(|at| rounds[at % rounds.len()].get(at / rounds.len()));
        tasks.extend(in_turn.map(|task| (kind, task.clone())));
    }
    tasks
}

/// The blend of what `tasks` learn, unless no training of some kind finishes.
fn train(runner: &mut Runner, blend: &Blend, tasks: &[(Kind, Task)]) -> Result<Option<Learnt>, Error> {
    let outcomes = runner.run_at_least(0, &tasks.iter().map(|(_, task)| task.clone()).collect::<Vec<_>>())?;
    let (mut members, mut n_bytes) = (Vec::new(), 0);
    for kind in Kind::ALL.into_iter().filter(|kind| tasks.iter().any(|(own, _)| own == kind)) {
        let own = tasks.iter().zip(&outcomes).filter(|((own, _), outcome)| *own == kind && outcome.is_whole());
        let mut own: Vec<Outcome> = own.map(|(_, outcome)| outcome.clone()).collect();
        // Networks come last, and have the room that the others leave.
        let mut n_fitting = 0;
        for outcome in &own {
            n_bytes += outcome.ensemble.iter().chain(&outcome.spread).map(Ensemble::n_bytes).sum::<usize>();
            n_fitting += usize::from(n_bytes <= MAX_BYTES);
        }
        own.truncate(n_fitting.max(1));
        let Some(mean) = average(&own) else { return Ok(None) };
        members.push((kind, Learnt { mean, spread: own[0].spread.clone() }));
    }
    Ok(Some(blend.join(&members)))
}

/// The geometric mean over the members that have any, by their weights.
fn multipliers(blend: &Blend, entries: &[&Entry], n_inputs: usize) -> Vec<f64> {
    let (mut logs, mut total) = (vec![0.0; n_inputs], 0.0);
    for entry in entries.iter().filter(|entry| !entry.multipliers.is_empty()) {
        let weight = blend.weight(entry.kind);
        let own = entry.multipliers.iter().map(|multiplier| libm::log2(multiplier.max(f64::MIN_POSITIVE)));
        logs.iter_mut().zip(own).for_each(|(sum, log)| *sum += weight * log);
        total += weight;
    }
    logs.into_iter().map(|sum| if total > 0.0 { libm::exp2(sum / total) } else { 1.0 }).collect()
}

fn mean_target(problem: &Problem, split: usize) -> f64 {
    mean_and_deviation(&problem.targets_of(&problem.splits[split].train)).0
}
