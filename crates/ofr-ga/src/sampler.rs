//! Breeds a population in which genes are as common as they are probable.
//!
//! Several chains first climb the slope by Adam's rule, shaken as in Langevin's dynamics so that they cannot settle on a
//! narrow peak. Any that ends far below the best is replaced by it. Then they wander by Hamiltonian Monte Carlo, one
//! leapfrog step a generation, keeping most of their momentum (Horowitz's method, with Neal's slowly turning threshold
//! for the Metropolis rule). The population is what they pass on the way.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::standard_normal;

/// The deviation of the first genes. Less than the prior's, so that no chain starts somewhere absurd.
const FIRST_DEVIATION: f64 = 0.5;
/// How far a gene moves in the first generation of the climb. It falls to a tenth by the last.
const CLIMBING_RATE: f64 = 0.25;
/// How much of its mean slope, and of its mean squared slope, a climbing chain keeps in each generation.
const CLIMBING_MEMORY: (f64, f64) = (0.7, 0.9);
/// A chain whose log density is this far below the best has found a hill that does not count.
const HOPELESS: f64 = 6.0;
/// A refused step turns a chain around, so few may be refused.
const WANTED_ACCEPTANCE: f64 = 0.85;
/// How far a chain travels before it has forgotten its momentum, in deviations of a gene.
const PERSISTENCE: f64 = 4.0;
/// How far the threshold of the Metropolis rule turns in a generation. Refusals then come together, and cancel.
const THRESHOLD_TURN: f64 = 0.05;
/// The share of the wandering that passes before any member is kept.
const SETTLING: f64 = 0.15;

/// The sizes of a [`Sampler`]'s run, and its seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The size of each generation.
    pub n_chains: usize,
    /// Generations of climbing. Their scores may be noisy, as from samples of the data.
    pub n_climbing: usize,
    /// Generations of wandering, which needs exact scores. With none, the members come from the second half of the climb,
    /// and follow the distribution only roughly.
    pub n_wandering: usize,
    /// The most members that each chain gives.
    pub n_kept: usize,
    /// The seed of every random draw.
    pub seed: u64,
}

/// How well some genes explain the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// Up to a constant.
    pub log_likelihood: f64,
    /// Its derivative by each gene.
    pub gradient: Vec<f64>,
}

/// Samples genes that are standard normal before any data is seen, by ask and tell.
///
/// ```
/// use ofr_ga::{Sampler, Schedule, Score};
///
/// // One measurement of 2, with a variance of 1, moves the gene's mean from 0 to 1.
/// let mut sampler = Sampler::new(1, Schedule { n_chains: 4, n_climbing: 20, n_wandering: 500, n_kept: 100, seed: 0 });
/// while !sampler.is_done() {
///     let errors: Vec<f64> = sampler.ask().map(|genes| 2.0 - genes[0]).collect();
///     sampler.tell(errors.iter().map(|&error| Some(Score { log_likelihood: -0.5 * error * error, gradient: vec![error] })));
/// }
/// let members = sampler.into_members();
/// assert!((members.iter().map(|genes| genes[0]).sum::<f64>() / 400.0 - 1.0).abs() < 0.15);
/// ```
#[derive(Clone, Debug)]
pub struct Sampler {
    schedule: Schedule,
    chains: Vec<Chain>,
    /// The mean squared slope along each gene while wandering, which estimates the curvature.
    curvatures: Vec<f64>,
    members: Vec<Vec<f64>>,
    generation: usize,
    rng: ChaCha8Rng,
}

/// Genes with their log density and its gradient, prior included.
#[derive(Clone, Debug)]
struct Place {
    genes: Vec<f64>,
    height: f64,
    slopes: Vec<f64>,
}

#[derive(Clone, Debug)]
struct Chain {
    place: Place,
    asked: Vec<f64>,
    /// While climbing, the mean slope.
    momenta: Vec<f64>,
    squared_slopes: Vec<f64>,
    step: f64,
    /// From -1 to 1. A step is taken if its probability passes the size of this.
    threshold: f64,
}

impl Sampler {
    /// A sampler that has been told nothing. It has at least one chain, and climbs at least once.
    pub fn new(n_genes: usize, schedule: Schedule) -> Self {
        let schedule =
            Schedule { n_chains: schedule.n_chains.max(1), n_climbing: schedule.n_climbing.max(1), ..schedule };
        let mut rng = ChaCha8Rng::seed_from_u64(schedule.seed);
        let chains = (0..schedule.n_chains).map(|_| Chain::new(n_genes, &mut rng)).collect();
        Self { schedule, chains, curvatures: vec![4.0; n_genes], members: Vec::new(), generation: 0, rng }
    }

    /// Whether the schedule has run out.
    pub fn is_done(&self) -> bool {
        self.generation >= self.schedule.n_climbing + self.schedule.n_wandering
    }

    /// The genes to score, one set for each chain.
    pub fn ask(&self) -> impl Iterator<Item = &[f64]> {
        self.chains.iter().map(|chain| &chain.asked[..])
    }

    /// Ends a generation with the scores of what was asked, in order. `None`, or a score that is not finite, is a failure.
    pub fn tell(&mut self, scores: impl IntoIterator<Item = Option<Score>>) {
        let n_climbing = self.schedule.n_climbing;
        self.generation += 1;
        for (chain, score) in self.chains.iter_mut().zip(scores) {
            let reached = score.and_then(|score| Place::new(&chain.asked, score));
            if self.generation <= n_climbing {
                chain.climb(reached, self.generation, n_climbing, &mut self.rng);
            } else {
                chain.land(reached, &self.curvatures, self.generation - n_climbing);
            }
        }
        if self.schedule.n_wandering == 0 {
            return self.keep(n_climbing / 2, n_climbing.saturating_sub(self.generation));
        }
        if self.generation < n_climbing {
            return;
        }
        if self.generation == n_climbing {
            self.select();
        } else {
            self.observe(self.generation - n_climbing);
        }
        for chain in &mut self.chains {
            chain.leap(&self.curvatures, &mut self.rng);
        }
    }

    /// The population. Before any member was kept, it is where the chains stand.
    pub fn into_members(self) -> Vec<Vec<f64>> {
        if self.members.is_empty() {
            self.chains.into_iter().map(|chain| chain.place.genes).collect()
        } else {
            self.members
        }
    }

    fn select(&mut self) {
        let places = self.chains.iter().map(|chain| &chain.place);
        let best = places.max_by(|a, b| a.height.total_cmp(&b.height)).expect("there is a chain").clone();
        for chain in &mut self.chains {
            if chain.place.height < best.height - HOPELESS {
                chain.place = best.clone();
            }
            chain.momenta.fill_with(|| standard_normal(&mut self.rng));
        }
    }

    /// Learns the curvatures ever more slowly, and keeps members at even intervals.
    fn observe(&mut self, age: usize) {
        let rate = 2.0 / ((age + 4) * self.chains.len()) as f64;
        for chain in &self.chains {
            for (curvature, slope) in self.curvatures.iter_mut().zip(&chain.place.slopes) {
                *curvature += rate * ((slope * slope).min(25.0 * *curvature) - *curvature);
                *curvature = curvature.max(1.0);
            }
        }
        let n_wandering = self.schedule.n_wandering;
        self.keep(((1.0 - SETTLING) * n_wandering as f64) as usize, n_wandering.saturating_sub(age));
    }

    /// Keeps members at even intervals over the last `span` generations, of which `n_left` are still to come.
    fn keep(&mut self, span: usize, n_left: usize) {
        let interval = (span / self.schedule.n_kept.max(1)).max(1);
        if n_left.is_multiple_of(interval) && n_left / interval < self.schedule.n_kept {
            self.members.extend(self.chains.iter().map(|chain| chain.place.genes.clone()));
        }
    }
}

impl Place {
    fn new(genes: &[f64], score: Score) -> Option<Self> {
        let Score { log_likelihood: mut height, gradient: mut slopes } = score;
        for (slope, gene) in slopes.iter_mut().zip(genes) {
            height -= 0.5 * gene * gene;
            *slope -= gene;
        }
        let is_sound =
            height.is_finite() && slopes.len() == genes.len() && slopes.iter().all(|slope| slope.is_finite());
        is_sound.then(|| Self { genes: genes.to_vec(), height, slopes })
    }
}

impl Chain {
    fn new(n_genes: usize, rng: &mut ChaCha8Rng) -> Self {
        let zeros = vec![0.0; n_genes];
        Self {
            place: Place { genes: zeros.clone(), height: f64::NEG_INFINITY, slopes: zeros.clone() },
            asked: (0..n_genes).map(|_| FIRST_DEVIATION * standard_normal(rng)).collect(),
            momenta: zeros.clone(),
            squared_slopes: zeros,
            step: 0.2,
            threshold: rng.random_range(-1.0..1.0),
        }
    }

    fn climb(&mut self, reached: Option<Place>, age: usize, n_climbing: usize, rng: &mut ChaCha8Rng) {
        let Some(place) = reached else {
            // Back, and a little toward the prior's centre.
            self.asked = self.place.genes.iter().map(|gene| 0.95 * gene).collect();
            self.momenta.fill(0.0);
            return;
        };
        let rate = CLIMBING_RATE * (1.0 - 0.9 * age as f64 / n_climbing as f64);
        let gains = [CLIMBING_MEMORY.0, CLIMBING_MEMORY.1].map(|memory| (1.0 - memory).max(1.0 / age as f64));
        for (gene, slope) in place.slopes.iter().enumerate() {
            self.momenta[gene] += gains[0] * (slope - self.momenta[gene]);
            self.squared_slopes[gene] += gains[1] * (slope * slope - self.squared_slopes[gene]);
            // The 1 is the prior's curvature, which keeps a gene that hardly matters from jumping about.
            let stride = rate / (1.0 + self.squared_slopes[gene]).sqrt();
            self.asked[gene] += stride * self.momenta[gene] + (2.0 * stride).sqrt() * standard_normal(rng);
        }
        self.place = place;
    }

    /// Renews some of the momentum, and asks for the place one step on.
    fn leap(&mut self, curvatures: &[f64], rng: &mut ChaCha8Rng) {
        let kept = libm::exp(-self.step / PERSISTENCE);
        let renewed = (1.0 - kept * kept).sqrt();
        for (gene, curvature) in curvatures.iter().enumerate() {
            self.momenta[gene] = kept * self.momenta[gene] + renewed * standard_normal(rng);
            let stride = self.step / curvature.sqrt();
            let halfway = self.momenta[gene] + 0.5 * stride * self.place.slopes[gene];
            self.asked[gene] = self.place.genes[gene] + stride * halfway;
        }
    }

    /// Takes the step or turns around, by the Metropolis rule.
    fn land(&mut self, reached: Option<Place>, curvatures: &[f64], age: usize) {
        let mut momenta = self.momenta.clone();
        let mut probability = 0.0;
        if let Some(place) = &reached {
            let mut gain = place.height - self.place.height;
            for (gene, momentum) in momenta.iter_mut().enumerate() {
                let kick = 0.5 * self.step / curvatures[gene].sqrt() * (self.place.slopes[gene] + place.slopes[gene]);
                gain -= kick * (*momentum + 0.5 * kick);
                *momentum += kick;
            }
            probability = if gain.is_nan() { 0.0 } else { libm::exp(gain) };
        }
        self.threshold = (self.threshold + 1.0 + THRESHOLD_TURN) % 2.0 - 1.0;
        match reached {
            Some(place) if self.threshold.abs() < probability => {
                (self.place, self.momenta) = (place, momenta);
                self.threshold /= probability;
            }
            _ => self.momenta.iter_mut().for_each(|momentum| *momentum = -*momentum),
        }
        self.step *= libm::exp((probability.min(1.0) - WANTED_ACCEPTANCE) / (age as f64).sqrt());
    }
}
