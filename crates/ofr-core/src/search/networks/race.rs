//! Scores candidates on shared folds, and drops the weak ones after the first few.

use super::genome::Genome;
use crate::error::Error;
use crate::family::{Blueprint, NetworkTask};
use crate::outcome::Outcome;
use crate::run::Runner;
use crate::search::plan::Round;
use crate::seed::derive;
use crate::settings::Settings;

/// No candidate is dropped on the evidence of fewer independent validation rows.
const SCREENING_UNITS: usize = 600;
/// However many rows screen them, candidates this near the lead go on.
const NEAR_THE_LEAD: f64 = 0.02;

/// A blueprint with its trainings on the leading folds.
#[derive(Clone)]
pub struct Candidate {
    pub genes: Vec<f64>,
    pub blueprint: Blueprint,
    pub outcomes: Vec<Outcome>,
}

/// All candidates of one round.
pub struct Race<'a> {
    pub round: &'a Round,
    pub candidates: Vec<Candidate>,
    pub seed: u64,
    search_rows: usize,
    /// Another family is so much better than this that no more generations are bred. It is infinite if there is none,
    /// and the first training then starts whatever the time.
    pub hopeless_rmse: f64,
}

/// The RMSE and the mean absolute error over the validation rows of all `outcomes`; infinite if one failed.
fn pooled(outcomes: &[Outcome]) -> (f64, f64) {
    let (mut squares, mut sizes, mut n_rows) = (0.0, 0.0, 0.0);
    for outcome in outcomes {
        let Some(rmse) = outcome.rmse else { return (f64::INFINITY, f64::INFINITY) };
        let count = outcome.predictions.len() as f64;
        (squares, sizes, n_rows) = (squares + rmse * rmse * count, sizes + outcome.mae * count, n_rows + count);
    }
    ((squares / n_rows).sqrt(), sizes / n_rows)
}

/// What ranks trainings: the geometric mean of those two, since a few outliers can decide the RMSE by chance.
pub fn pooled_error(outcomes: &[Outcome]) -> f64 {
    let (rmse, mae) = pooled(outcomes);
    rmse.sqrt() * mae.sqrt()
}

/// The share of its steps after which the typical one of `outcomes` was at its best.
pub fn median_kept_at(outcomes: &[Outcome]) -> f64 {
    let mut shares: Vec<f64> = outcomes.iter().map(|outcome| outcome.kept_at).collect();
    shares.sort_unstable_by(f64::total_cmp);
    shares[shares.len() / 2]
}

impl Candidate {
    /// On the first `n_folds` folds; infinite if it did not finish them.
    pub fn error(&self, n_folds: usize) -> f64 {
        self.outcomes.get(..n_folds.max(1)).map_or(f64::INFINITY, pooled_error)
    }

    /// The root mean square over its trainings.
    pub fn sensitivities(&self) -> Vec<[f64; 2]> {
        let squares = |column: usize, kind: usize| {
            self.outcomes.iter().map(|outcome| outcome.sensitivities[column][kind]).map(|size| size * size).sum::<f64>()
        };
        let of_column = |column| [0, 1].map(|kind| (squares(column, kind) / self.outcomes.len() as f64).sqrt());
        (0..self.blueprint.multipliers.len()).map(of_column).collect()
    }
}

impl<'a> Race<'a> {
    pub fn new(round: &'a Round, settings: &Settings, seed: u64, hopeless_rmse: f64) -> Self {
        Self { round, candidates: Vec::new(), seed, search_rows: settings.search_rows, hopeless_rmse }
    }

    /// A race of those of its candidates whose genes `genome` allows.
    pub fn within(&self, genome: &Genome) -> Self {
        let is_allowed = |candidate: &&Candidate| candidate.genes == genome.snapped(candidate.genes.clone());
        Self {
            candidates: self.candidates.iter().filter(is_allowed).cloned().collect(),
            hopeless_rmse: f64::MAX,
            ..*self
        }
    }

    /// Candidates share each fold's seed and sample, so that they differ by their genes and not by their luck.
    pub fn task(&self, blueprint: &Blueprint, fold: usize) -> NetworkTask {
        let task = NetworkTask::new(blueprint.clone(), self.round.folds[fold], derive(self.seed, "fold", fold));
        NetworkTask { max_rows: self.search_rows, ..task }
    }

    /// The most folds that any candidate has finished. Only a time limit or divergence makes them fewer than all.
    pub fn n_finished_folds(&self) -> usize {
        self.candidates.iter().map(|candidate| candidate.outcomes.len()).max().unwrap_or(0)
    }

    /// Trains the entrants on the first folds, and those near the lead on the rest.
    pub fn enter(&mut self, runner: &mut Runner, entrants: Vec<(Vec<f64>, Blueprint)>) -> Result<(), Error> {
        let first = self.candidates.len();
        let new = |(genes, blueprint)| Candidate { genes, blueprint, outcomes: Vec::new() };
        self.candidates.extend(entrants.into_iter().map(new));
        let mut running: Vec<usize> = (first..self.candidates.len()).collect();
        let n_screening = SCREENING_UNITS.div_ceil(self.round.units_per_fold).min(self.round.folds.len());
        self.train(runner, &running, 0..n_screening)?;

        let screened = |at: usize| self.candidates[at].error(n_screening);
        let lead = (0..self.candidates.len()).map(screened).fold(f64::INFINITY, f64::min);
        let within_chance =
            lead * (1.0 + ((n_screening * self.round.units_per_fold) as f64).sqrt().recip().max(NEAR_THE_LEAD));
        running.sort_by(|&a, &b| screened(a).total_cmp(&screened(b)));
        running.truncate(running.len().div_ceil(2));
        running.retain(|&at| screened(at).is_finite() && screened(at) <= within_chance);
        self.train(runner, &running, n_screening..self.round.folds.len())
    }

    /// Each candidate's error over all folds. For one that was dropped, it is estimated from the folds that it ran.
    pub fn fitness(&self) -> Vec<f64> {
        let n_folds = self.n_finished_folds();
        let Some(leader) = self.leader() else { return vec![f64::INFINITY; self.candidates.len()] };
        let fitness = |candidate: &Candidate| match candidate.outcomes.len() {
            n_run if n_run == n_folds || n_run == 0 => candidate.error(n_folds),
            n_run => leader.error(n_folds) * (candidate.error(n_run) / leader.error(n_run)).max(1.01),
        };
        self.candidates.iter().map(fitness).collect()
    }

    /// The best of those that ran all folds.
    pub fn leader(&self) -> Option<&Candidate> {
        self.finalists().min_by(|a, b| a.error(a.outcomes.len()).total_cmp(&b.error(b.outcomes.len())))
    }

    /// The lowest RMSE of those that ran all folds.
    pub fn best_rmse(&self) -> f64 {
        self.finalists().map(|candidate| pooled(&candidate.outcomes).0).fold(f64::INFINITY, f64::min)
    }

    /// Those that ran all folds.
    pub fn finalists(&self) -> impl Iterator<Item = &Candidate> {
        let n_folds = self.n_finished_folds().max(1);
        self.candidates.iter().filter(move |candidate| candidate.outcomes.len() == n_folds)
    }

    fn train(&mut self, runner: &mut Runner, who: &[usize], folds: std::ops::Range<usize>) -> Result<(), Error> {
        let jobs: Vec<_> = who.iter().flat_map(|&at| folds.clone().map(move |fold| (at, fold))).collect();
        let tasks: Vec<_> = jobs.iter().map(|&(at, fold)| self.task(&self.candidates[at].blueprint, fold)).collect();
        let is_first = self.hopeless_rmse == f64::INFINITY && self.n_finished_folds() == 0;
        for (job, ((at, fold), outcome)) in
            jobs.into_iter().zip(runner.run_at_least(is_first.into(), &tasks)?).enumerate()
        {
            // A training that was cut short would pass for a bad one, so it counts only where there may be no other.
            let counts = outcome.rmse.is_some() && (!outcome.was_cut || (is_first && job == 0));
            if counts && self.candidates[at].outcomes.len() == fold {
                self.candidates[at].outcomes.push(outcome);
            }
        }
        Ok(())
    }
}

#[test]
fn a_candidate_that_diverges_fails_alone() {
    let inputs = ndarray::Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
    let table = ofr_data::Dataset::from_arrays(inputs, (0..100).map(f64::from).collect()).unwrap();
    let (settings, mut problem) = (crate::Preset::Quick.settings(), crate::Problem::new(&table, &[]));
    let plan =
        crate::search::Plan::new(&mut problem, crate::Data::new(&table), &Default::default(), &settings).unwrap();
    let mut runner = Runner::new(&problem, &crate::Control::default()).unwrap();
    let mut race = Race::new(&plan.rounds[0], &settings, 0, f64::INFINITY);
    let with_rate = |rate: f64| {
        let plain = Blueprint::plain(&settings, 1);
        (vec![rate], Blueprint { recipe: ofr_nn::Recipe { rate, ..plain.recipe.clone() }, ..plain })
    };
    race.enter(&mut runner, vec![with_rate(1e6), with_rate(0.1)]).unwrap();
    assert_eq!((race.fitness()[0], &race.leader().unwrap().genes[..]), (f64::INFINITY, &[0.1][..]));
}
