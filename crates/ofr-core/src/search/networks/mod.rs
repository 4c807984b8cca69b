//! The networks' entry: evolve recipes and multipliers, choose an average of them, and let it grow.

mod evolve;
mod genome;
mod grow;
mod race;
mod surrogate;

use super::entry::{Context, Entry, Kind};
use super::found::Milestone;
use super::plan::Round;
use super::select::{mean_of, select};
use crate::error::Error;
use crate::family::{Blueprint, NetworkTask, Task};
use crate::order::smallest_first;
use crate::outcome::{average, joined};
use crate::problem::Problem;
use crate::run::{Runner, Span};
use crate::seed::derive;
use crate::settings::Settings;
use evolve::evolve;
use genome::Genome;
use grow::{Growth, Trial, grow};
use race::{Candidate, Race, median_kept_at};

/// The settings' steps and budget are for this many rows, and grow with these powers of the rows.
const TYPICAL_ROWS: f64 = 2000.0;
const STEPS_POWER: f64 = 0.2;
const BUDGET_POWER: f64 = 0.35;
/// Beyond this many rows even small gains are real, so the generations and their patience grow with the root of the
/// rows, up to this factor.
const AMPLE_ROWS: f64 = 5000.0;
const MOST_PERSISTENCE: f64 = 2.0;
/// Several rounds together do at most this many times the work of one, since the model draws on them all.
const WORK_OF_ALL_ROUNDS: f64 = 1.2;
/// The fewest networks that stand for the model on the held-out rows, unless it has under twice as many.
const MIN_TRIAL_NETWORKS: usize = 3;
/// Their share of the out-of-fold predictions, beside the picks.
const TRIAL_SHARES: [f64; 3] = [0.5, 0.75, 1.0];
/// Growth trains those about twice, and the baseline once.
const TRAININGS_OF_A_TRIAL: usize = 3;
/// A network that was at its best before this share of its steps may do better to stop there.
const EARLY: f64 = 0.75;
/// The search with equal multipliers starts from the winners' recipes, and so needs only this share of the generations.
const BASELINE_SHARE: f64 = 0.25;
const BASELINE_WINNERS: usize = 3;
/// Networks whose error is this many times another family's get no further generations.
const HOPELESS: f64 = 1.15;
/// Starting, scoring and saving a network takes about this long for each parameter, however few its steps.
const SECONDS_PER_PARAMETER: f64 = 4e-7;
/// That may take this share of a time limit, or this many seconds.
const SHARE_OF_LIMIT: (f64, f64) = (0.25, 0.5);

/// What the search of networks gave. There are no entries if the time ran out or every training diverged.
#[derive(Default)]
pub struct Searched {
    pub own: Option<Entry>,
    /// That of a search with equal multipliers.
    pub baseline: Option<Entry>,
    pub leader: Option<Blueprint>,
    pub history: Vec<Milestone>,
}

/// The candidates to average, with repeats, and that average's out-of-fold predictions.
struct Choice<'a> {
    race: &'a Race<'a>,
    picks: Vec<&'a Candidate>,
    predictions: Vec<f64>,
}

/// Refuses a network so large that even its shortest training would pass the time limit.
pub fn check_time(runner: &Runner, settings: &Settings) -> Result<(), Error> {
    let n_parameters = settings.recipe.n_parameters(runner.problem.n_levels().len());
    let is_too_short =
        |limit: f64| n_parameters as f64 * SECONDS_PER_PARAMETER > (SHARE_OF_LIMIT.0 * limit).max(SHARE_OF_LIMIT.1);
    match runner.allowed_time().filter(|limit| is_too_short(limit.as_secs_f64())) {
        Some(_) => Err(Error::TooSlow { n_parameters }),
        None => Ok(()),
    }
}

/// `rivals` are the other kinds' entries. Without any, one training starts whatever the time.
pub fn search(runner: &mut Runner, context: Context, rivals: &[Entry], span: Span) -> Result<Searched, Error> {
    let (problem, Context { plan, round, settings, seed }) = (runner.problem, context);
    let rows = &problem.splits[round.folds[0]].train;
    let share = (WORK_OF_ALL_ROUNDS / plan.rounds.len() as f64).min(1.0);
    let plain = Blueprint::plain(settings, problem.n_levels().len());
    let budget = share * settings.budget * plain.work(problem.n_levels(), TYPICAL_ROWS as usize, 0);
    let budget = budget * scaled(problem.splits[plan.last].train.len(), BUDGET_POWER);
    let plain = plain.lengthened(scaled(rows.len().min(settings.search_rows), STEPS_POWER));

    let measured = problem.targets_of(&round.validation_rows(problem));
    let errors = rivals.iter().map(|rival| ofr_data::rmse(&measured[..rival.predictions.len()], &rival.predictions));
    let mut race = Race::new(round, settings, seed, HOPELESS * errors.fold(f64::INFINITY, f64::min));
    let persistence = (rows.len() as f64 / AMPLE_ROWS).sqrt().clamp(1.0, MOST_PERSISTENCE);
    let n_later = (settings.generations as f64 * share * persistence).ceil() as usize;
    let settings =
        &Settings { patience: (settings.patience as f64 * persistence).round() as usize, ..settings.clone() };
    let genome = Genome::new(plain.clone(), settings, problem, rows);
    let history =
        evolve(runner, &mut race, &genome, settings, genome.openings().collect(), n_later, span.part(0.0, 0.55))?;
    let Some(choice) = Choice::of(problem, context, &race) else { return Ok(Searched::default()) };

    let start = choice.trial(settings);
    let n_trained = TRAININGS_OF_A_TRIAL * start.tasks.len();
    // Half of the networks must still fit.
    let most_work = budget / (n_trained as f64 + settings.networks as f64 / 2.0);
    let trial = grow(runner, start, most_work, seed, span.part(0.55, 0.8))?;
    let work = trial.tasks.iter().map(|task| task.work(problem)).sum::<f64>() / trial.tasks.len() as f64;
    let n_networks = ((budget / work) as usize).saturating_sub(n_trained).max(settings.networks.div_ceil(2));
    let own = choice.entry(problem, context, &trial, n_networks);

    let mut baseline = None;
    if context.is_compared() {
        let settings = &Settings { rescale: false, ..settings.clone() };
        let genome = Genome::new(plain, settings, problem, rows);
        let mut unscaled = race.within(&genome);
        let winners =
            choice.picks.iter().take(BASELINE_WINNERS).map(|pick| genome.snapped(pick.genes.clone())).collect();
        let n_later = (BASELINE_SHARE * history.len() as f64) as usize;
        evolve(runner, &mut unscaled, &genome, settings, winners, n_later, span.part(0.8, 0.95))?;
        runner.enter("comparing", span);
        if let Some(choice) = Choice::of(problem, context, &unscaled)
            && let Some(trial) = choice.trial(settings).grown(runner, trial.growth, seed)?
        {
            baseline = choice.entry(problem, context, &trial, n_networks);
        }
    }
    Ok(Searched { own, baseline, leader: Some(choice.picks[0].blueprint.clone()), history })
}

impl<'a> Choice<'a> {
    fn of(problem: &Problem, context: Context, race: &'a Race) -> Option<Self> {
        let finalists: Vec<_> = race.finalists().collect();
        let candidates: Vec<_> = finalists.iter().map(|candidate| joined(&candidate.outcomes)).collect();
        let rows = &context.round.validation_rows(problem)[..candidates.first()?.len()];
        let (measured, units) = (problem.targets_of(rows), context.plan.units(rows));
        let picks = select(&candidates, &measured, &units, context.settings.networks, context.seed);
        let predictions = mean_of(&candidates, &picks);
        Some(Self { race, picks: picks.into_iter().map(|at| finalists[at]).collect(), predictions })
    }

    /// The first picks as the race trained them, each on its own fold.
    fn trial(&self, settings: &Settings) -> Trial {
        let n_folds = self.race.n_finished_folds();
        let mut trial = Trial { growth: Growth::NONE, tasks: Vec::new(), outcomes: Vec::new() };
        for at in 0..n_folds.max(MIN_TRIAL_NETWORKS.min(settings.networks / 2)) {
            let (pick, fold) = (self.picks[at % self.picks.len()], at % n_folds);
            trial.tasks.push(NetworkTask { stop_at: early_stop(pick), ..self.race.task(&pick.blueprint, fold) });
            trial.outcomes.push(pick.outcomes[fold].clone());
        }
        trial
    }

    /// What stands for the saved networks in the blend. The picks' own predictions are lucky and not yet grown, and
    /// the trial's are those of few networks, so it is a mix of the two that leans on the trial.
    fn out_of_fold(&self, problem: &Problem, round: &Round, trial: &Trial) -> Vec<f64> {
        let (n_folds, mut grown) = (self.race.n_finished_folds(), Vec::new());
        for fold in 0..n_folds {
            let own: Vec<_> =
                trial.outcomes[fold..].iter().step_by(n_folds).map(|own| own.predictions.clone()).collect();
            grown.extend(mean_of(&own, &Vec::from_iter(0..own.len())));
        }
        let measured = problem.targets_of(&round.validation_rows(problem)[..grown.len()]);
        let mixes = TRIAL_SHARES.map(|share| -> Vec<f64> {
            self.predictions.iter().zip(&grown).map(|(picked, grown)| picked + share * (grown - picked)).collect()
        });
        let errors = mixes.each_ref().map(|mix| ofr_data::rmse(&measured, mix));
        mixes[smallest_first(&errors)[0]].clone()
    }

    fn entry(&self, problem: &Problem, context: Context, trial: &Trial, n_networks: usize) -> Option<Entry> {
        let Context { plan, round, seed, .. } = context;
        let more_rows =
            problem.splits[plan.last].train.len() as f64 / problem.splits[round.folds[0]].train.len() as f64;
        let mut refits: Vec<Task> = Vec::new();
        for (at, pick) in self.picks.iter().enumerate().take(n_networks) {
            let blueprint = pick.blueprint.clone().lengthened(more_rows.sqrt());
            let task = NetworkTask::new(blueprint, plan.last, derive(seed, "refit", at));
            refits.push(trial.growth.apply(NetworkTask { stop_at: early_stop(pick), ..task }).into());
        }
        let mean_log = |input: usize| {
            self.picks.iter().map(|pick| libm::log2(pick.blueprint.multipliers[input])).sum::<f64>()
                / self.picks.len() as f64
        };
        Some(Entry {
            kind: Kind::Networks,
            predictions: self.out_of_fold(problem, round, trial),
            deviations: Vec::new(),
            held_out: average(&trial.outcomes)?.into(),
            stand_ins: refits.iter().take(MIN_TRIAL_NETWORKS.div_ceil(plan.rounds.len() + 1)).cloned().collect(),
            refits,
            multipliers: (0..problem.n_levels().len()).map(mean_log).map(libm::exp2).collect(),
        })
    }
}

fn scaled(n_rows: usize, power: f64) -> f64 {
    libm::pow(n_rows as f64 / TYPICAL_ROWS, power)
}

/// Where a training of `pick` would stop early, as a share of its steps.
fn early_stop(pick: &Candidate) -> f64 {
    Some(median_kept_at(&pick.outcomes)).filter(|&share| share < EARLY).unwrap_or(1.0)
}
