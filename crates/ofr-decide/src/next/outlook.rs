//! The beliefs about all responses, and what they say of the merit of settings.

use ofr_core::kernel::Prediction;
use ofr_core::seed;
use rayon::prelude::*;

use super::belief::Belief;
use super::merit::Merit;
use super::runs::Runs;

/// The most runs that an exact process takes. Of more, it sees the best and a random sample of the others.
const MOST_RUNS: usize = 2000;
/// How many of those are the best.
const BEST_RUNS: usize = 600;
/// The most multiply-adds of breeding for all responses together, which take a second or so.
const BREEDING_WORK: f64 = 5e10;
/// So many attitudes look for promising settings.
const N_ATTITUDES: usize = 16;
/// The boldest hopes for a response that is so many deviations better than its mean. The greatest expected improvement
/// lies where some hope up to this is highest.
const BOLDEST: f64 = 3.0;

pub struct Outlook<'a> {
    pub runs: &'a Runs,
    pub merit: &'a Merit,
    /// For each response, unless nothing depends on it.
    pub beliefs: Vec<Option<Belief>>,
    pub attitudes: Vec<Attitude>,
}

/// One way to judge settings by themselves, which is far cheaper than judging them as part of a batch.
pub struct Attitude {
    weights: Vec<f64>,
    hope: (f64, f64),
}

/// Settings, and their merit by each attitude.
#[derive(Clone)]
pub struct Judged {
    pub row: Vec<f64>,
    pub merits: Vec<f64>,
}

impl<'a> Outlook<'a> {
    /// `widths` say how far each input can move in the next runs.
    pub fn new(runs: &'a Runs, merit: &'a Merit, widths: &[f64], seed: u64) -> Self {
        let is_believed = |response: usize| merit.is_empty() || merit.needs(response);
        let n_believed = (0..runs.responses.len()).filter(|&response| is_believed(response)).count();
        let work = BREEDING_WORK / n_believed.max(1) as f64;
        let believe = |(response, values): (usize, &Vec<f64>)| {
            let mut taught: Vec<usize> = (0..values.len()).filter(|&run| !values[run].is_nan()).collect();
            if taught.len() > MOST_RUNS {
                taught = best_and_random(runs, merit, taught, seed);
            }
            let (rows, values): (Vec<_>, Vec<_>) = taught.iter().map(|&run| (&runs.measured[run], values[run])).unzip();
            let seed = seed::derive(seed, "belief", response);
            is_believed(response).then(|| Belief::new(&runs.schema.inputs, widths, &rows, &values, work, seed))
        };
        let beliefs = runs.responses.par_iter().enumerate().map(believe).collect();

        let (mut rng, mut attitudes) = (seed::rng(seed, "attitudes", 0), Vec::new());
        for attitude in 0..N_ATTITUDES {
            let boldness = BOLDEST * attitude as f64 / (N_ATTITUDES - 1) as f64;
            let for_specs = if merit.goals.is_empty() { boldness - 1.0 } else { [-1.0, 0.0, 1.0, -0.5][attitude % 4] };
            attitudes.push(Attitude { weights: merit.weights(&mut rng), hope: (boldness, for_specs) });
        }
        Self { runs, merit, beliefs, attitudes }
    }

    /// For each response that is believed in, a prediction for each row.
    pub fn predict(&self, rows: &[Vec<f64>]) -> Vec<Vec<Prediction>> {
        self.beliefs.par_iter().map(|belief| belief.as_ref().map_or(Vec::new(), |own| own.predict(rows))).collect()
    }

    /// For each response that is believed in, and each row, its value in `count` joint draws.
    pub fn draws(&self, rows: &[Vec<f64>], count: usize, seed: u64) -> Vec<Vec<Vec<f64>>> {
        let draw = |(response, belief): (usize, &Option<Belief>)| {
            belief.as_ref().map_or(Vec::new(), |own| own.draws(rows, count, seed::derive(seed, "response", response)))
        };
        self.beliefs.par_iter().enumerate().map(draw).collect()
    }

    pub fn judge(&self, rows: Vec<Vec<f64>>) -> Vec<Judged> {
        let (predictions, mut judged) = (self.predict(&rows), Vec::new());
        for (at, row) in rows.into_iter().enumerate() {
            let response = |own: usize| (predictions[own][at].mean, predictions[own][at].response_deviation);
            let merits = self.attitudes.iter().map(|own| self.merit.hoped_for(&own.weights, &row, own.hope, response));
            judged.push(Judged { merits: merits.collect(), row });
        }
        judged
    }
}

/// The positions of at most `count` of `judged`. The attitudes take turns to add their favourite among the rest.
pub fn favourites(judged: &[Judged], count: usize) -> Vec<usize> {
    let mut rankings = Vec::new();
    for attitude in 0..N_ATTITUDES {
        let mut ranking: Vec<usize> = (0..judged.len()).collect();
        ranking.sort_by(|&a, &b| judged[b].merits[attitude].total_cmp(&judged[a].merits[attitude]));
        rankings.push(ranking.into_iter());
    }
    let (mut is_taken, mut favourites) = (vec![false; judged.len()], Vec::new());
    for turn in 0..count.min(judged.len()) {
        let favourite = rankings[turn % N_ATTITUDES].find(|&at| !is_taken[at]).expect("some are left");
        is_taken[favourite] = true;
        favourites.push(favourite);
    }
    favourites
}

/// [`MOST_RUNS`] of `taught`.
fn best_and_random(runs: &Runs, merit: &Merit, taught: Vec<usize>, seed: u64) -> Vec<usize> {
    let (mut best, others) = best_runs(runs, merit, taught, BEST_RUNS);
    best.extend(seed::sample(&others, MOST_RUNS - best.len(), seed));
    best
}

/// At most `count` of the measured runs `among`, those with the best measured values, and then the others.
pub fn best_runs(runs: &Runs, merit: &Merit, mut among: Vec<usize>, count: usize) -> (Vec<usize>, Vec<usize>) {
    let weights = vec![1.0; merit.goals.len()];
    let mut merits = Vec::new();
    for (run, row) in runs.measured.iter().enumerate() {
        merits.push(merit.of(&weights, row, |response| runs.responses[response][run]));
    }
    among.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
    let others = among.split_off(if merit.is_empty() { 0 } else { count.min(among.len()) });
    (among, others)
}
