//! Breeding: genes that are as common as the evidence makes them probable.

use ndarray::{ArrayView2, Axis};
use ofr_ga::{Sampler, Schedule, Score};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::encoding::{Encoded, Encoding, Target};
use super::genes::{Expression, MULTIPLIER, Traits, n_genes};
use super::member::{Member, NOISE_FLOOR, View};
use super::sample;
use crate::seed;

/// Breeding looks at no more rows than this, nor at more cells than the second.
const MAX_ROWS: usize = 20_000;
const MAX_CELLS: usize = 2_000_000;
/// Up to this many rows, every score is the evidence of all. Beyond, it is that of a block of them.
const MAX_EXACT: f64 = 320.0;
const BLOCK: f64 = 256.0;
const N_CHAINS: f64 = 4.0;
const N_MEMBERS: f64 = 32.0;
const N_CLIMBING: f64 = 40.0;
const LOCAL_SHARE: f64 = 0.5;
const WEIGHT: f64 = 1.0;

/// How to breed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breeding {
    /// In proportion to the work. 1 is the usual for the table's size, and a quarter loses little.
    pub effort: f64,
    /// Whether the columns' multipliers may differ.
    pub rescale: bool,
    /// The seed of every random draw.
    pub seed: u64,
}

impl Default for Breeding {
    fn default() -> Self {
        Self { effort: 1.0, rescale: true, seed: 0 }
    }
}

impl Breeding {
    /// About how many multiply-adds [`Population::breed`] takes, at some 4·10¹⁰ a second.
    pub fn work(&self, n_rows: usize, n_levels: &[Option<usize>]) -> f64 {
        let schedule = self.schedule(n_rows, n_levels);
        (schedule.n_chains * (schedule.n_climbing + schedule.n_wandering)) as f64 * score_work(n_rows, n_levels)
    }

    fn schedule(&self, n_rows: usize, n_levels: &[Option<usize>]) -> Schedule {
        let rows = n_rows as f64;
        let usual =
            if n_rows <= 100 { 6e7 * rows } else { (6e9 * (rows / 100.0).min(6.0)).max(1.8e9 * rows.min(1e4).sqrt()) };
        let n_scores = (self.effort * usual / score_work(n_rows, n_levels)) as usize;
        let seed = seed::derive(self.seed, "breeding", 0);
        if n_rows > MAX_EXACT as usize {
            let n_chains = (n_scores / 300).clamp(1, N_CHAINS as usize);
            return Schedule {
                n_chains,
                n_climbing: (n_scores / n_chains).max(N_CLIMBING as usize),
                n_wandering: 0,
                n_kept: 1,
                seed,
            };
        }
        let n_chains = (n_scores / (4 * N_CLIMBING as usize)).clamp(1, N_CHAINS as usize);
        let n_wandering = (n_scores / n_chains).saturating_sub(N_CLIMBING as usize);
        let n_kept = (N_MEMBERS as usize / n_chains).min(n_wandering / 12).max(1);
        Schedule { n_chains, n_climbing: N_CLIMBING as usize, n_wandering, n_kept, seed }
    }
}

/// The multiply-adds of one score, or what else takes as long.
fn score_work(n_rows: usize, n_levels: &[Option<usize>]) -> f64 {
    let rows = if n_rows > MAX_EXACT as usize { BLOCK } else { n_rows.next_multiple_of(8) as f64 };
    let width: f64 = n_levels.iter().map(|levels| levels.map_or(2.0, |count| count.min(48) as f64 + 1.0)).sum();
    rows * rows * (0.5 * rows + 100.0 + 6.0 * width) + (200.0 * rows + 5e3) * width + 5e4
}

/// The genes of some Gaussian processes. It holds no rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Population {
    members: Vec<Vec<f64>>,
    rescale: bool,
    pub(super) seed: u64,
}

impl Population {
    /// A pure function of its arguments, on one thread. Once `should_stop`, it returns what it has.
    pub fn breed(
        rows: ArrayView2<f64>,
        n_levels: &[Option<usize>],
        target: &[f64],
        breeding: &Breeding,
        should_stop: &dyn Fn() -> bool,
    ) -> Self {
        assert_eq!(rows.nrows(), target.len(), "each row needs a target");
        let Breeding { rescale, seed, .. } = *breeding;
        let mut rng = seed::rng(seed, "blocks", 0);
        let n_seen = (MAX_CELLS / rows.ncols().max(1)).clamp(MAX_EXACT as usize, MAX_ROWS);
        let seen = sample::random(rows.nrows(), n_seen, seed);
        let Some(target) = Target::new(&seen.iter().map(|&row| target[row]).collect::<Vec<_>>()) else {
            return Self { members: vec![vec![0.0; n_genes(rows.ncols())]], rescale, seed };
        };
        let mut sampler = Sampler::new(n_genes(rows.ncols()), breeding.schedule(rows.nrows(), n_levels));
        let rows = rows.select(Axis(0), &seen);
        let encoding = Encoding::new(rows.view(), n_levels);
        let judge = Judge { rows: encoding.encode(rows.view()), encoding, target, rescale };
        while !sampler.is_done() && !should_stop() {
            let scores: Vec<_> = sampler.ask().map(|genes| judge.score(genes, &mut rng)).collect();
            sampler.tell(scores);
        }
        Self { members: sampler.into_members(), rescale, seed }
    }

    /// Each column's multiplier in the distance between rows, after its warp: the geometric mean over the members.
    pub fn multipliers(&self) -> Vec<f64> {
        let members = self.traits(usize::MAX);
        let mut multipliers = Vec::new();
        for column in 0..members[0].columns.len() {
            let sum: f64 = members.iter().map(|traits| libm::log(traits.columns[column][MULTIPLIER])).sum();
            multipliers.push(libm::exp(sum / members.len() as f64));
        }
        multipliers
    }

    /// Those of the last members, which come from all chains.
    pub(super) fn traits(&self, at_most: usize) -> Vec<Traits> {
        self.members.iter().rev().take(at_most).map(|genes| Expression::new(genes, self.rescale).traits()).collect()
    }
}

/// The rows that score genes.
struct Judge {
    encoding: Encoding,
    rows: Encoded,
    target: Target,
    rescale: bool,
}

impl Judge {
    fn score(&self, genes: &[f64], rng: &mut ChaCha8Rng) -> Option<Score> {
        let expression = Expression::new(genes, self.rescale);
        let n_rows = self.rows.n_rows();
        if n_rows <= MAX_EXACT as usize {
            return self.evidence(&expression, &self.rows, &self.target, 1.0);
        }
        let block = self.block(&expression.traits(), rng);
        let weight = WEIGHT * n_rows as f64 / block.len() as f64;
        self.evidence(&expression, &self.rows.select(&block), &self.target.select(&block), weight)
    }

    /// Neighbours show the fine detail, and rows from all over the trends.
    fn block(&self, traits: &Traits, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let n_rows = self.rows.n_rows();
        let scales: Vec<f64> =
            self.encoding.features.iter().map(|feature| traits.columns[feature.column][MULTIPLIER]).collect();
        let all: Vec<usize> = (0..n_rows).collect();
        let mut block = sample::nearest(
            &self.rows.positions,
            &scales,
            rng.random_range(0..n_rows),
            &all,
            (LOCAL_SHARE * BLOCK) as usize,
        );
        while block.len() < BLOCK as usize {
            let row = rng.random_range(0..n_rows);
            if !block.contains(&row) {
                block.push(row);
            }
        }
        block
    }

    fn evidence(&self, expression: &Expression, rows: &Encoded, target: &Target, weight: f64) -> Option<Score> {
        let traits = expression.traits();
        let view = View::new(&self.encoding, &traits, rows);
        let member = Member::new(traits, &view, target, NOISE_FLOOR).ok()?;
        let (log_evidence, slopes) = member.evidence(&self.encoding, rows, &view, target);
        let gradient = expression.gradient(&slopes).iter().map(|slope| weight * slope).collect();
        Some(Score { log_likelihood: weight * log_evidence, gradient })
    }
}

#[test]
fn the_gradient_is_the_slope_of_the_evidence_by_every_gene() {
    let (rows, n_levels, target) = super::tests::table(21, 0);
    let encoding = Encoding::new(rows.view(), &n_levels);
    let judge =
        Judge { rows: encoding.encode(rows.view()), encoding, target: Target::new(&target).unwrap(), rescale: true };
    let mut rng = seed::rng(0, "genes", 0);
    let genes: Vec<f64> = (0..n_genes(5)).map(|_| ofr_ga::standard_normal(&mut rng)).collect();
    for (gene, slope) in judge.score(&genes, &mut rng).unwrap().gradient.into_iter().enumerate() {
        let [below, above] = [-1e-4, 1e-4].map(|step| {
            let mut moved = genes.clone();
            moved[gene] += step;
            judge.score(&moved, &mut rng).unwrap().log_likelihood
        });
        let expected = (above - below) / 2e-4;
        assert!((slope - expected).abs() < 1e-4 * (1.0 + expected.abs()), "gene {gene}: {slope} is not {expected}");
    }
}
