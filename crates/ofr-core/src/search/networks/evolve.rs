//! The generations of the ensemble search.

use ofr_ga::Ga;

use super::genome::Genome;
use super::race::{Race, median_kept_at};
use super::surrogate;
use crate::error::Error;
use crate::order::smallest_first;
use crate::run::{Runner, Span};
use crate::search::found::Milestone;
use crate::seed::derive;
use crate::settings::Settings;

/// The GA breeds this many children, of which only the most promising are trained.
const PROPOSALS: usize = 400;
/// A smaller gain of the leader is what the luck of more candidates gives anyway.
const LEAST_GAIN: f64 = 0.012;

/// Adds a first generation to `race`, which starts with the genes of `openings`, and then up to `n_later` more.
pub fn evolve(
    runner: &mut Runner,
    race: &mut Race,
    genome: &Genome,
    settings: &Settings,
    openings: Vec<Vec<f64>>,
    n_later: usize,
    span: Span,
) -> Result<Vec<Milestone>, Error> {
    let (population, seed) = (settings.population, derive(race.seed, "genes", 0));
    let sizes = ofr_ga::Settings { population, children: PROPOSALS, overshoot: 0.3, seed };
    let mut ga = Ga::new(genome.genes.clone(), sizes)?;
    let (mut history, mut errors) = (Vec::new(), Vec::new());
    for generation in 0..=n_later {
        // The first generation counts twice, as it is about twice as large.
        runner.enter_step("searching", span, generation + 1, n_later + 2);
        if generation > 0 && runner.is_late() {
            runner.was_cut = true;
            break;
        }
        let mut entrants = Entrants { race, genome, chosen: Vec::new() };
        let bred = ga.ask().into_iter().map(|genes| genome.snapped(genes));
        if generation == 0 {
            // Candidates that the race already has take the place of random ones.
            let n_random = if race.candidates.is_empty() { population } else { 0 };
            entrants.fill(population, openings.iter().cloned().chain(bred.take(n_random)));
        } else {
            let n_guided = if generation == 1 { settings.children } else { settings.children.div_ceil(3) };
            entrants.fill(n_guided, guided(race, genome, generation));
            entrants.fill_with_promising(settings.children, bred);
        }
        let entrants = entrants.chosen.into_iter().map(|genes| (genes.clone(), genome.blueprint(&genes))).collect();
        let first = if generation == 0 { 0 } else { race.candidates.len() };
        race.enter(runner, entrants)?;
        if race.leader().is_none() {
            break;
        }
        ga.tell(race.candidates.iter().map(|candidate| candidate.genes.clone()).zip(race.fitness()).skip(first))?;

        let best_rmse = race.best_rmse();
        runner.progress.best_rmse = Some(best_rmse);
        history.push(Milestone { evaluations: race.candidates.len(), best_rmse });
        errors.extend(race.leader().map(|leader| leader.error(leader.outcomes.len())));
        if has_stalled(&errors, settings.patience) || (generation > 0 && best_rmse > race.hopeless_rmse) {
            break;
        }
    }
    Ok(history)
}

/// Whether the last `patience` generations have hardly lowered the leader's error.
fn has_stalled(errors: &[f64], patience: usize) -> bool {
    let Some(before) = errors.len().checked_sub(patience.saturating_add(1)) else { return false };
    errors[errors.len() - 1] > (1.0 - LEAST_GAIN) * errors[before]
}

/// Children whose multipliers follow the leader's sensitivities.
fn guided(race: &Race, genome: &Genome, generation: usize) -> Vec<Vec<f64>> {
    let Some(leader) = race.leader() else { return Vec::new() };
    let follow = |genes: &[f64], boldness| genome.guided(genes, &leader.sensitivities(), boldness);
    if generation > 1 {
        let shortened = genome.shortened(&leader.genes, median_kept_at(&leader.outcomes));
        return vec![follow(&leader.genes, [1.0, 1.4, 0.6][(generation - 2) % 3]), shortened];
    }
    // Every single change that beat the plain recipe, the best of them last where two touch one gene.
    let (fitness, mut combined) = (race.fitness(), race.candidates[0].genes.clone());
    for at in smallest_first(&fitness).into_iter().rev().filter(|&at| fitness[at] < fitness[0]) {
        combined
            .iter_mut()
            .zip(&race.candidates[at].genes)
            .filter(|(_, own)| **own != 0.0)
            .for_each(|(to, own)| *to = *own);
    }
    vec![follow(&combined, 1.0), follow(&combined, 0.5), combined]
}

/// The genes of a generation, none of which repeats an earlier blueprint.
struct Entrants<'a> {
    race: &'a Race<'a>,
    genome: &'a Genome,
    chosen: Vec<Vec<f64>>,
}

impl Entrants<'_> {
    fn is_new(&self, genes: &[f64]) -> bool {
        let blueprint = self.genome.blueprint(genes);
        self.race.candidates.iter().all(|candidate| candidate.blueprint != blueprint)
            && self.chosen.iter().all(|other| self.genome.blueprint(other) != blueprint)
    }

    fn fill(&mut self, size: usize, offers: impl IntoIterator<Item = Vec<f64>>) {
        for genes in offers {
            if self.chosen.len() < size && self.is_new(&genes) {
                self.chosen.push(genes);
            }
        }
    }

    fn fill_with_promising(&mut self, size: usize, offers: impl Iterator<Item = Vec<f64>>) {
        let offers: Vec<_> = offers.filter(|genes| self.is_new(genes)).collect();
        let place = |genes: &Vec<f64>| self.genome.coordinates(genes);
        let known: Vec<_> =
            smallest_first(&self.race.fitness()).into_iter().map(|at| place(&self.race.candidates[at].genes)).collect();
        // Twice as many, since some offers are copies of each other.
        let promising = surrogate::most_promising(&known, &offers.iter().map(place).collect::<Vec<_>>(), 2 * size);
        self.fill(size, promising.into_iter().map(|at| offers[at].clone()));
    }
}
