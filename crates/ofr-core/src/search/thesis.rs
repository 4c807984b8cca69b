//! The thesis's search: each candidate is one training, and the luckiest network is the model.

use ofr_ga::{Ga, Gene};

use super::found::{Found, HeldOut, Milestone, Validation};
use super::plan::Plan;
use crate::error::Error;
use crate::family::{Blueprint, NetworkTask};
use crate::outcome::Outcome;
use crate::run::{Runner, Span};
use crate::seed::derive;
use crate::settings::Settings;

/// A gene is the decimal logarithm of a multiplier.
const GENE_BOUND: f64 = 3.0;
/// Outcomes hold whole networks, so a huge population runs in batches.
const TASKS_AT_ONCE: usize = 256;

pub fn search(runner: &mut Runner, plan: &Plan, settings: &Settings, span: Span) -> Result<Found, Error> {
    let (split, n_columns) = (plan.last, runner.problem.n_levels().len());
    let plain = Blueprint::plain(settings, n_columns);
    let bound = if settings.rescale { GENE_BOUND } else { 0.0 };
    let (population, n_generations) =
        if settings.rescale { (settings.population, settings.generations + 1) } else { (1, 1) };
    let seed = derive(settings.seed, "genes", 0);
    let sizes = ofr_ga::Settings { population, children: settings.children, seed, ..Default::default() };
    let mut ga = Ga::new(vec![Gene::new(-bound, bound); n_columns], sizes)?;

    // The baseline joins the first generation, where it fills a thread that would wait.
    let has_baseline = settings.rescale && !plan.rounds[0].held_out.is_empty();
    let mut waiting =
        has_baseline.then(|| NetworkTask::new(plain.clone(), split, derive(settings.seed, "baseline", 0)));
    let (mut baseline, mut best, mut history, mut evaluations) = (None, None::<(NetworkTask, Outcome)>, Vec::new(), 0);
    for generation in 0..n_generations {
        runner.enter_step("searching", span, generation, n_generations);
        if generation > 0 && runner.is_late() {
            runner.was_cut = true;
            break;
        }
        let mut scored = Vec::new();
        for batch in ga.ask().chunks(TASKS_AT_ONCE) {
            let task = |(at, genes): (usize, &Vec<f64>)| {
                let multipliers = genes.iter().map(|&gene| libm::exp10(gene)).collect();
                let seed = derive(settings.seed, "training", generation * settings.children.max(population) + at);
                NetworkTask {
                    score_only: true,
                    ..NetworkTask::new(Blueprint { multipliers, ..plain.clone() }, split, seed)
                }
            };
            let tasks: Vec<_> = (scored.len()..).zip(batch).map(task).chain(waiting.take()).collect();
            let mut outcomes = runner.run(&tasks)?;
            if let Some(outcome) = outcomes.drain(batch.len()..).find(|outcome| !outcome.was_cut) {
                baseline = outcome.ensemble;
            }
            for ((genes, task), outcome) in batch.iter().zip(tasks).zip(outcomes) {
                evaluations += usize::from(!outcome.was_cut || outcome.rmse.is_some());
                scored.push((genes.clone(), outcome.rmse.unwrap_or(f64::NAN)));
                if outcome.rmse.is_some() && best.as_ref().is_none_or(|(_, best)| outcome.rmse < best.rmse) {
                    best = Some((task, outcome));
                }
            }
        }
        ga.tell(scored)?;
        let best_rmse = ga.survivors()[0].fitness;
        runner.progress.best_rmse = Some(best_rmse);
        history.push(Milestone { evaluations, best_rmse });
    }

    let (task, mut outcome) = best.ok_or(ofr_nn::Error::Diverged)?;
    if outcome.ensemble.is_none() {
        // It came from a checkpoint, which keeps scores alone. The same task gives the same network.
        let epochs = runner.epochs;
        outcome = runner.run(&[NetworkTask { score_only: false, ..task.clone() }])?.remove(0);
        runner.epochs = epochs;
    }
    let ensemble = outcome.ensemble.ok_or(ofr_nn::Error::Diverged)?;
    let rows = runner.problem.splits[split].test.clone();
    let validation = Validation { rows, predictions: outcome.predictions, deviations: Vec::new() };
    Ok(Found {
        rounds: vec![HeldOut { own: ensemble.clone().into(), baseline, later: Vec::new(), validation }],
        saved: ensemble.into(),
        is_kernel_alone: false,
        has_true_deviation: false,
        multipliers: task.blueprint.multipliers.clone(),
        leader: Some(task.blueprint),
        evaluations,
        history,
    })
}
