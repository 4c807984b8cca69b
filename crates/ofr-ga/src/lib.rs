//! A seeded genetic algorithm that minimizes any function of bounded real genes.
//!
//! It never calls the function: the caller asks for a generation, scores it in any way and on any threads, and tells
//! the scores. Random pairs of survivors blend into two children each, genes mutate by a normal step, and the best of
//! parents and children survive. The state serializes, and the same seed and scores give the same genes.
//!
//! ```
//! use ofr_ga::{Ga, Gene, Settings};
//!
//! let mut ga = Ga::new(vec![Gene::new(-3.0, 3.0); 2], Settings::default())?;
//! for _ in 0..40 {
//!     let generation = ga.ask();
//!     ga.tell(generation.into_iter().map(|genes| {
//!         let distance = (genes[0] - 1.0).hypot(genes[1] + 2.0);
//!         (genes, distance)
//!     }))?;
//! }
//! assert!(ga.survivors()[0].fitness < 0.01);
//! # Ok::<(), ofr_ga::Error>(())
//! ```
//!
//! Where the score is a likelihood with a gradient, [`Sampler`] breeds a population to average in place of one winner.

mod sampler;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

pub use sampler::{Sampler, Schedule, Score};

/// The range of one gene and how it mutates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gene {
    /// The lowest value.
    pub low: f64,
    /// The highest value; it may equal `low`.
    pub high: f64,
    /// The chance that a child's gene mutates.
    pub mutation_rate: f64,
    /// The deviation of a mutation.
    pub mutation_step: f64,
}

impl Gene {
    /// A gene that mutates one time in five, by a sixtieth of its range.
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high, mutation_rate: 0.2, mutation_step: (high - low) / 60.0 }
    }
}

/// The sizes of the search and its seed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The size of the first generation, and the number that survive each one.
    pub population: usize,
    /// The size of each later generation.
    pub children: usize,
    /// How far a child's gene may lie beyond its parents', as a share of their distance.
    pub overshoot: f64,
    /// The seed of every random draw.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { population: 20, children: 20, overshoot: 0.1, seed: 0 }
    }
}

/// Genes with their score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Individual {
    /// One value for each [`Gene`].
    pub genes: Vec<f64>,
    /// Lower is better.
    pub fitness: f64,
    /// How many individuals were told before this one.
    pub position: usize,
}

/// A mistake in the settings or in what was told.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A size or the overshoot is out of range.
    #[error("the population and the children must number at least 1, and the overshoot must be 0 or more")]
    Settings,
    /// A gene's description is out of range.
    #[error("gene {0} needs finite bounds in order, a mutation rate from 0 to 1 and a step of 0 or more")]
    Gene(usize),
    /// Told genes do not fit the descriptions.
    #[error("an individual has the wrong number of genes, or one outside its bounds")]
    OutOfBounds,
    /// Nothing told so far had a finite fitness.
    #[error("none of the {0} individuals so far has a finite fitness")]
    AllFailed(usize),
}

/// The state of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ga {
    genes: Vec<Gene>,
    settings: Settings,
    survivors: Vec<Individual>,
    n_generations: u64,
    n_told: usize,
    n_failed: usize,
}

impl Ga {
    /// A search that has been told nothing.
    pub fn new(genes: Vec<Gene>, settings: Settings) -> Result<Self, Error> {
        let non_negative = |value: f64| (0.0..f64::INFINITY).contains(&value);
        if settings.population == 0 || settings.children == 0 || !non_negative(settings.overshoot) {
            return Err(Error::Settings);
        }
        let is_sound = |gene: &Gene| {
            non_negative(gene.high - gene.low)
                && (0.0..=1.0).contains(&gene.mutation_rate)
                && non_negative(gene.mutation_step)
        };
        match genes.iter().position(|gene| !is_sound(gene)) {
            Some(index) => Err(Error::Gene(index)),
            None => Ok(Self { genes, settings, survivors: Vec::new(), n_generations: 0, n_told: 0, n_failed: 0 }),
        }
    }

    /// The next generation: uniform within the bounds at first, then children of the survivors. It stays the same
    /// until [`Self::tell`].
    pub fn ask(&self) -> Vec<Vec<f64>> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.settings.seed);
        rng.set_stream(self.n_generations);
        if self.survivors.is_empty() {
            let mut draw = |gene: &Gene| rng.random_range(gene.low..=gene.high);
            return (0..self.settings.population).map(|_| self.genes.iter().map(&mut draw).collect()).collect();
        }
        let n_pairs = self.settings.children.div_ceil(2);
        (0..n_pairs).flat_map(|_| self.breed(&mut rng)).take(self.settings.children).collect()
    }

    /// Ends a generation with these genes and their fitness. They need not be those asked for, so a caller can start
    /// from its own guesses or improve a child. A fitness that is not finite counts as a failure.
    pub fn tell(&mut self, scored: impl IntoIterator<Item = (Vec<f64>, f64)>) -> Result<(), Error> {
        let scored: Vec<_> = scored.into_iter().collect();
        let within = |(value, gene): (&f64, &Gene)| (gene.low..=gene.high).contains(value);
        let fits = |genes: &[f64]| genes.len() == self.genes.len() && genes.iter().zip(&self.genes).all(within);
        if !scored.iter().all(|(genes, _)| fits(genes)) {
            return Err(Error::OutOfBounds);
        }
        for (genes, fitness) in scored {
            if fitness.is_finite() {
                self.survivors.push(Individual { genes, fitness, position: self.n_told });
            } else {
                self.n_failed += 1;
            }
            self.n_told += 1;
        }
        // A stable sort, so the older of two equals stays ahead.
        self.survivors.sort_by(|a, b| a.fitness.total_cmp(&b.fitness));
        self.survivors.truncate(self.settings.population);
        self.n_generations += 1;
        if self.survivors.is_empty() { Err(Error::AllFailed(self.n_told)) } else { Ok(()) }
    }

    /// The best individuals so far, best first.
    pub fn survivors(&self) -> &[Individual] {
        &self.survivors
    }

    /// How many individuals were told with a fitness that is not finite.
    pub fn n_failed(&self) -> usize {
        self.n_failed
    }

    fn breed(&self, rng: &mut ChaCha8Rng) -> [Vec<f64>; 2] {
        let n_survivors = self.survivors.len();
        let first = rng.random_range(0..n_survivors);
        let second = (first + rng.random_range(1..n_survivors.max(2))) % n_survivors;
        let parents = self.survivors[first].genes.iter().zip(&self.survivors[second].genes);
        let mut children = [Vec::new(), Vec::new()];
        for (gene, (&p, &q)) in self.genes.iter().zip(parents) {
            let alpha = rng.random_range(-self.settings.overshoot..=1.0 + self.settings.overshoot);
            for (child, mut value) in children.iter_mut().zip([q + alpha * (p - q), p + alpha * (q - p)]) {
                if rng.random_bool(gene.mutation_rate) {
                    value += gene.mutation_step * standard_normal(rng);
                }
                child.push(value.clamp(gene.low, gene.high));
            }
        }
        children
    }
}

/// A standard normal number, narrowed so that the last bit of the platform's `exp` and `ln` cannot matter.
pub fn standard_normal(rng: &mut ChaCha8Rng) -> f64 {
    let normal: f64 = StandardNormal.sample(rng);
    f64::from(normal as f32)
}
