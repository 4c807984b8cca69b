//! The prior: how standard normal genes become the traits of one process.
//!
//! Variances are in units of the warped target's. The figures were set by cross-validation on small experiments, whose
//! error hardly depends on any one of them.

use ofr_kernel::Profile;
use serde::{Deserialize, Serialize};

use super::encoding::n_slots;
use super::tape::{Node, Tape};

// Places among a column's traits, and among its genes.
/// The multiplier in the distance between rows.
pub const MULTIPLIER: usize = 0;
/// The deviation of the column's slope.
pub const LINEAR: usize = 1;
/// Its multiplier in the squares and products.
pub const QUADRATIC: usize = 2;
/// The deviation of a curve of this column alone.
pub const CURVE: usize = 3;
/// The gene of its warp.
pub const BEND: usize = 4;
/// How the logarithm of the noise's variance grows along it.
pub const NOISE_SLOPE: usize = 5;
const PER_COLUMN: usize = 6;

// Places among the traits of the whole process, after the four coefficients of its profile.
/// The logarithm of the noise's variance at the centre.
pub const LOG_NOISE: usize = 4;
/// The gene of the target's warp.
pub const TARGET_BEND: usize = 5;
const PER_PROCESS: usize = 6;
/// The genes that belong to no column.
const N_SHARED: usize = 14;

/// The mean and the deviation of a logarithm.
type LogNormal = (f64, f64);

/// The length of the vector of multipliers. Two typical rows then lie one unit of the profile apart.
const REACH: LogNormal = (-0.4, 0.7);
/// The deviation of the multipliers' logarithms: how much the columns differ in relevance.
const INEQUALITY: LogNormal = (-0.35, 0.4);
/// For each term beside the distance: its trait, the length of the vector of those, and the deviation of a trait's
/// logarithm around the multiplier's. A column that matters in one term thus tends to matter in all.
const TERMS: [(usize, LogNormal, f64); 3] =
    [(LINEAR, (-0.5, 1.0), 0.6), (QUADRATIC, (-0.8, 0.5), 0.4), (CURVE, (-1.65, 1.0), 0.6)];
/// The variances of the radial terms. Most responses are smooth.
const PROFILES: [(Profile, LogNormal); 4] = [
    (Profile::MATERN_1_2, (-3.3, 2.0)),
    (Profile::MATERN_3_2, (-3.0, 2.0)),
    (Profile::MATERN_5_2, (-1.6, 2.0)),
    (Profile::MATERN_7_2, (-2.5, 2.0)),
];
/// Many designed responses are a quadratic and nothing else. One gene stands for that, so that the evidence need not pay
/// for each other term's being small: its exponential, times this, lowers the logarithms of their variances.
const SIMPLICITY: f64 = 1.2;
const SIMPLICITY_DEVIATION: f64 = 1.7;
/// What one unit of that gene adds to the logarithm of the quadratic term's length.
const QUADRATIC_BY_SIMPLICITY: f64 = 0.7;
/// The variance of the noise.
const NOISE: LogNormal = (-3.5, 2.5);
/// The length of the vector of the noise's slopes.
const NOISE_SLOPES: LogNormal = (-1.9, 0.8);
/// A column's factor in the first blend, beside the geometric mean of its own and the typical multiplier.
const BLEND: LogNormal = (-0.5, 1.0);
/// Blend `k` is `1 + k` times this weaker than the first, so that the data need not fill them all.
const BLEND_DECAY: f64 = 0.3;

/// Up to this many rows, the genes bend the target and make one blend. With more, they make several. The evidence then
/// chooses bends that favour the small values, at the cost of the squared error.
const FEW_ROWS: usize = 100;
const MORE_BLENDS: usize = 4;
/// For the same reason, the noise is even beyond this many rows.
const MAX_ROWS_OF_UNEVEN_NOISE: usize = 1000;

/// Which genes a table has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Genome {
    /// Whether the columns' multipliers may differ.
    rescales: bool,
    pub bends_target: bool,
    varies_noise: bool,
    /// Further axes of the distance, each a weighted sum of all columns.
    n_blends: usize,
    /// For each column, how many weights it has in a blend.
    n_slots: Vec<usize>,
}

/// What a process is made of, or the derivatives of its evidence by the same.
#[derive(Clone, Debug)]
pub struct Traits<T = f64> {
    pub process: [T; PER_PROCESS],
    pub columns: Vec<[T; PER_COLUMN]>,
    /// For each slot, its factor in each blend.
    pub blends: Vec<T>,
    pub n_blends: usize,
}

/// The traits of some genes, and the way back.
pub struct Expression {
    tape: Tape,
    nodes: Traits<Node>,
}

impl Genome {
    pub fn new(n_rows: usize, n_levels: &[Option<usize>], rescales: bool) -> Self {
        let n_blends = if n_rows <= FEW_ROWS { 1 } else { MORE_BLENDS };
        Self {
            rescales,
            bends_target: n_rows <= FEW_ROWS,
            varies_noise: n_rows <= MAX_ROWS_OF_UNEVEN_NOISE,
            n_blends: if rescales { n_blends } else { 0 },
            n_slots: n_levels.iter().map(|&levels| n_slots(levels)).collect(),
        }
    }

    pub fn n_genes(&self) -> usize {
        N_SHARED + PER_COLUMN * self.n_slots.len() + self.n_blends * self.n_slots.iter().sum::<usize>()
    }

    /// How far a step of one deviation in each column moves a row, along its own axis and the blends together.
    pub fn multipliers(&self, traits: &Traits) -> Vec<f64> {
        let mut factors = traits.blends.iter();
        let mut multipliers = Vec::new();
        for (own, &n_slots) in traits.columns.iter().zip(&self.n_slots) {
            let blended: f64 = factors.by_ref().take(n_slots * self.n_blends).map(|factor| factor * factor).sum();
            multipliers.push((own[MULTIPLIER] * own[MULTIPLIER] + blended / n_slots.max(1) as f64).sqrt());
        }
        multipliers
    }

    pub fn express(&self, genes: &[f64]) -> Expression {
        let mut tape = Tape::new(genes);
        let [reach, inequality, noise_slopes, blend, noise, target_bend, simplicity, shared @ ..] =
            std::array::from_fn::<_, N_SHARED, _>(|gene| tape.input(gene));
        let (of_terms, of_profiles) = shared.split_at(TERMS.len());
        let freedom = f64::from(self.rescales);
        let log_share = -0.5 * libm::log(self.n_slots.len().max(1) as f64);

        let log_typical = tape.affine(REACH.0 + log_share, REACH.1, reach);
        let inequality = log_normal(&mut tape, INEQUALITY, inequality);
        let noise_slopes = log_normal(&mut tape, (NOISE_SLOPES.0 + log_share, NOISE_SLOPES.1), noise_slopes);
        let noise_slopes = tape.affine(0.0, f64::from(self.varies_noise), noise_slopes);
        // Each column's traits start as its genes, and are replaced one by one.
        let (mut columns, mut logs) = (Vec::new(), Vec::new());
        for column in 0..self.n_slots.len() {
            let mut own: [Node; PER_COLUMN] = std::array::from_fn(|at| tape.input(N_SHARED + column * PER_COLUMN + at));
            let relevance = tape.multiply(inequality, own[MULTIPLIER]);
            logs.push(tape.add(log_typical, freedom, relevance));
            own[MULTIPLIER] = tape.exp(logs[column]);
            own[NOISE_SLOPE] = tape.multiply(noise_slopes, own[NOISE_SLOPE]);
            columns.push(own);
        }
        let fading = log_normal(&mut tape, (libm::log(SIMPLICITY), SIMPLICITY_DEVIATION), simplicity);
        for ((term, length, scatter), &gene) in TERMS.into_iter().zip(of_terms) {
            let log_length = tape.affine(length.0, length.1, gene);
            let log_length = match term {
                QUADRATIC => tape.add(log_length, QUADRATIC_BY_SIMPLICITY, simplicity),
                CURVE => tape.add(log_length, -0.5, fading),
                _ => log_length,
            };
            let length = tape.exp(log_length);
            let scattered: Vec<Node> =
                logs.iter().zip(&columns).map(|(&log, own)| tape.add(log, freedom * scatter, own[term])).collect();
            for (own, share) in columns.iter_mut().zip(tape.shares(&scattered, length)) {
                own[term] = share;
            }
        }

        let mut process = [tape.affine(0.0, 0.0, reach); PER_PROCESS];
        for ((profile, variance), &gene) in PROFILES.into_iter().zip(of_profiles) {
            let log_variance = tape.affine(variance.0, variance.1, gene);
            let log_variance = tape.add(log_variance, -1.0, fading);
            let variance = tape.exp(log_variance);
            for (sum, coefficient) in process.iter_mut().zip(profile.0) {
                *sum = tape.add(*sum, coefficient, variance);
            }
        }
        process[LOG_NOISE] = tape.affine(NOISE.0, NOISE.1, noise);
        process[TARGET_BEND] = target_bend;

        let log_blend = tape.affine(BLEND.0, BLEND.1, blend);
        let log_blend = tape.add(log_blend, 0.5, log_typical);
        let blends = self.blends(&mut tape, log_blend, &logs);
        Expression { tape, nodes: Traits { process, columns, blends, n_blends: self.n_blends } }
    }

    fn blends(&self, tape: &mut Tape, log_size: Node, log_multipliers: &[Node]) -> Vec<Node> {
        let first_gene = N_SHARED + PER_COLUMN * self.n_slots.len();
        let mut factors = Vec::new();
        for (&log_multiplier, &n_slots) in log_multipliers.iter().zip(&self.n_slots) {
            let log_size = tape.add(log_size, 0.5, log_multiplier);
            let size = tape.exp(log_size);
            for at in 0..n_slots * self.n_blends {
                let strength = 1.0 / (1.0 + BLEND_DECAY * (at % self.n_blends) as f64);
                let gene = tape.affine(0.0, strength, tape.input(first_gene + factors.len()));
                factors.push(tape.multiply(size, gene));
            }
        }
        factors
    }
}

fn log_normal(tape: &mut Tape, (mean, deviation): LogNormal, gene: Node) -> Node {
    let log = tape.affine(mean, deviation, gene);
    tape.exp(log)
}

impl Expression {
    pub fn traits(&self) -> Traits {
        self.nodes.map(|node| self.tape.value(node))
    }

    /// The derivatives by the genes, from those by the traits.
    pub fn gradient(&self, slopes: &Traits) -> Vec<f64> {
        self.tape.gradient(self.nodes.all().zip(slopes.all()))
    }
}

impl Traits {
    pub fn profile(&self) -> Profile {
        Profile(std::array::from_fn(|power| self.process[power]))
    }

    /// A slot's factor in each blend. A feature without a slot has none.
    pub fn blend_factors(&self, slot: Option<usize>) -> &[f64] {
        slot.map_or(&[], |slot| &self.blends[slot * self.n_blends..][..self.n_blends])
    }
}

impl<T: Copy> Traits<T> {
    pub fn map(&self, value: impl Fn(T) -> f64) -> Traits {
        Traits {
            process: self.process.map(&value),
            columns: self.columns.iter().map(|own| own.map(&value)).collect(),
            blends: self.blends.iter().map(|&factor| value(factor)).collect(),
            n_blends: self.n_blends,
        }
    }

    fn all(&self) -> impl Iterator<Item = T> {
        self.process.iter().chain(self.columns.as_flattened()).chain(&self.blends).copied()
    }
}
