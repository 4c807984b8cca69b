//! Guesses, then moves of one column at a time, then the genetic algorithm on the best of those.
//!
//! With a few hundred evaluations a population that starts at random barely gets going, whereas one sweep over the
//! columns finds most of those that matter. The generations then make the moves that take several columns at once.

use ofr_ga::{Ga, Gene};

use crate::Error;
use crate::seed::derive;

/// A gene is the decimal logarithm of a multiplier, except that the lowest drops the column.
const DROPPED: f64 = -2.5;
const HIGHEST: f64 = 2.5;
/// The size of a move in each sweep.
const STEPS: [f64; 4] = [0.5, 0.5, 0.25, 0.25];
/// The share of the evaluations after which the sweeps give way to the generations.
const SWEEPING: f64 = 0.7;
const POPULATION: usize = 8;

pub struct Found {
    pub multipliers: Vec<f64>,
    pub rmse: f64,
    pub baseline_rmse: f64,
    pub evaluations: usize,
}

struct Search<F> {
    ga: Ga,
    score: F,
    /// Every candidate so far, with its RMSE.
    scored: Vec<(Vec<f64>, f64)>,
    budget: usize,
}

/// `standard` is 0 for a column that stays dropped, and else 1. `score` takes multipliers and the share that is done.
pub fn run<E: From<Error>>(
    relevance: &[f64],
    standard: &[f64],
    budget: usize,
    seed: u64,
    score: impl FnMut(Vec<f64>, f64) -> Result<f64, E>,
) -> Result<Found, E> {
    let mut columns = crate::order::largest_first(relevance);
    columns.retain(|&column| standard[column] > 0.0);
    let mutation_rate = (2.0 / columns.len() as f64).min(0.5);
    let gene = |&multiplier: &f64| {
        let high = if multiplier > 0.0 { HIGHEST } else { DROPPED };
        Gene { low: DROPPED, high, mutation_rate, mutation_step: 0.15 }
    };
    let seed = derive(seed, "scaler genes", 0);
    let sizes = ofr_ga::Settings { population: POPULATION, children: POPULATION, overshoot: 0.5, seed };
    let ga = Ga::new(standard.iter().map(gene).collect(), sizes).map_err(Error::from)?;
    let mut search = Search { ga, score, scored: Vec::new(), budget };

    // Standardization comes first, so that it wins every tie.
    let strongest = relevance.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let guess = |power: f64| {
        let gene =
            |(relevance, standard)| libm::log10(standard * libm::pow(f64::max(relevance / strongest, 0.05), power));
        relevance.iter().zip(standard).map(gene).map(|gene| gene.max(DROPPED)).collect()
    };
    search.generation([0.0, 0.5, 1.0].map(guess).into())?;
    for step in STEPS {
        search.sweep(&columns, step)?;
    }
    // Counted, since children that were all seen before use up no evaluations.
    for _ in 0..budget {
        if search.scored.len() < budget {
            search.generation(search.ga.ask())?;
        }
    }
    let best = search.best();
    Ok(Found {
        multipliers: multipliers(&best),
        rmse: search.rmse_of(&best).expect("a survivor was scored"),
        baseline_rmse: search.scored[0].1,
        evaluations: search.scored.len(),
    })
}

impl<E: From<Error>, F: FnMut(Vec<f64>, f64) -> Result<f64, E>> Search<F> {
    /// Moves each column in turn, and then all together, which matters to a kernel or a penalty.
    fn sweep(&mut self, columns: &[usize], step: f64) -> Result<(), E> {
        for &column in columns {
            let gene = self.best()[column];
            if gene == DROPPED {
                self.try_move(|genes| genes[column] = -step)?;
            } else if !self.try_move(|genes| genes[column] += step)? && self.try_move(|genes| genes[column] -= step)? {
                self.try_move(|genes| genes[column] = DROPPED)?;
            }
        }
        for step in [-step, step] {
            while self
                .try_move(|genes| genes.iter_mut().filter(|gene| **gene > DROPPED).for_each(|gene| *gene += step))?
            {
            }
        }
        Ok(())
    }

    /// Whether this change of the best candidate gave a better one.
    fn try_move(&mut self, change: impl FnOnce(&mut [f64])) -> Result<bool, E> {
        if self.scored.len() as f64 >= SWEEPING * self.budget as f64 {
            return Ok(false);
        }
        let (before, mut genes) = (self.best(), self.best());
        change(&mut genes);
        self.generation(vec![genes.iter().map(|gene| gene.clamp(DROPPED, HIGHEST)).collect()])?;
        Ok(self.best() != before)
    }

    /// Scores the candidates that are new, as far as the budget goes.
    fn generation(&mut self, candidates: Vec<Vec<f64>>) -> Result<(), E> {
        let n_before = self.scored.len();
        for genes in candidates {
            if self.scored.len() < self.budget && self.rmse_of(&genes).is_none() {
                let rmse = (self.score)(multipliers(&genes), self.scored.len() as f64 / self.budget as f64)?;
                self.scored.push((genes, rmse));
            }
        }
        let told = self.scored[n_before..].iter().map(|(genes, rmse)| (genes.clone(), coarse(*rmse)));
        self.ga.tell(told).map_err(|_| Error::RegressorNotFinite.into())
    }

    fn best(&self) -> Vec<f64> {
        self.ga.survivors()[0].genes.clone()
    }

    fn rmse_of(&self, genes: &[f64]) -> Option<f64> {
        self.scored.iter().find(|scored| scored.0 == genes).map(|scored| scored.1)
    }
}

fn multipliers(genes: &[f64]) -> Vec<f64> {
    genes.iter().map(|&gene| if gene > DROPPED { libm::exp10(gene) } else { 0.0 }).collect()
}

/// To about seven digits, so that rounding errors move no multiplier of a regressor that ignores scales.
fn coarse(rmse: f64) -> f64 {
    let (fraction, exponent) = libm::frexp(rmse);
    libm::ldexp(f64::from(fraction as f32), exponent)
}
