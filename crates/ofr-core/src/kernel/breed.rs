//! Breeding: genes that are as common as the evidence makes them probable.

use ndarray::{ArrayView2, Axis};
use ofr_ga::{Sampler, Schedule};
use serde::{Deserialize, Serialize};

use super::genes::{Genome, Traits};
use super::judge::{Judge, MAX_EXACT_ROWS};
use super::sample;
use crate::seed;

/// Breeding looks at no more rows and cells than these.
const MAX_ROWS: usize = 20_000;
const MAX_CELLS: usize = 2_000_000;
/// A table of up to 100 rows is bred several times in a fit, each time for this many multiply-adds a row.
const WORK_PER_ROW: f64 = 6e7;
/// A larger one gets this many times the root of its rows: 1 s at 500 rows, and 4.5 s from 10,000 on.
const WORK_PER_ROOT: f64 = 1.8e9;
/// A second chain, which may find another hill, pays once each has this many scores.
const SCORES_PER_CHAIN: usize = 160;
const MAX_CHAINS: usize = 4;
/// No chain takes fewer steps, however little the effort.
const LEAST_STEPS: usize = 20;
/// Steps between two members, which would otherwise be too alike to be worth their time.
const STEPS_PER_MEMBER: usize = 12;
/// The members of the smallest tables, and the fewest that any would have. Between these, they fall with the rows.
const MAX_MEMBERS: usize = 48;
const LEAST_MEMBERS: usize = 8;
const MEMBERS_TIMES_ROWS: usize = 3600;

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
        (schedule.n_chains * (schedule.n_climbing + schedule.n_wandering)) as f64 * Judge::work(n_rows, n_levels)
    }

    fn schedule(&self, n_rows: usize, n_levels: &[Option<usize>]) -> Schedule {
        let rows = n_rows as f64;
        let usual = if n_rows <= 100 { WORK_PER_ROW * rows } else { WORK_PER_ROOT * rows.min(1e4).sqrt() };
        let n_scores = (self.effort * usual / Judge::work(n_rows, n_levels)) as usize;
        // The scores of blocks are noisy, and allow only climbing. Exact ones need it for longer, the sharper the peak.
        let (n_chains, climbing_share) = match n_rows {
            ..=MAX_EXACT_ROWS => ((n_scores / SCORES_PER_CHAIN).clamp(1, MAX_CHAINS), (rows / 400.0).clamp(0.1, 0.4)),
            _ => (1, 1.0),
        };
        let n_steps = (n_scores / n_chains).max(LEAST_STEPS);
        let n_climbing = ((climbing_share * n_steps as f64) as usize).max(LEAST_STEPS);
        let n_members = (MEMBERS_TIMES_ROWS / n_rows.max(1)).clamp(LEAST_MEMBERS, MAX_MEMBERS);
        let n_kept = (n_members / n_chains).min(n_steps / STEPS_PER_MEMBER);
        let seed = seed::derive(self.seed, "breeding", 0);
        Schedule { n_chains, n_climbing, n_wandering: n_steps - n_climbing, n_kept, seed }
    }
}

/// The genes of some Gaussian processes. It holds no rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Population {
    pub(super) genome: Genome,
    /// Generation by generation, one from each chain.
    members: Vec<Vec<f64>>,
    n_chains: usize,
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
        let (seed, schedule) = (breeding.seed, breeding.schedule(rows.nrows(), n_levels));
        let genome = Genome::new(rows.nrows(), n_levels, breeding.rescale);
        let n_seen = (MAX_CELLS / rows.ncols().max(1)).clamp(MAX_EXACT_ROWS, MAX_ROWS);
        let seen = sample::random(rows.nrows(), n_seen, seed);
        let mut sampler = Sampler::new(genome.n_genes(), schedule);
        if let Some(judge) =
            Judge::new(&genome, rows.select(Axis(0), &seen).view(), n_levels, &sample::pick(target, &seen))
        {
            let mut rng = seed::rng(seed, "blocks", 0);
            while !sampler.is_done() && !should_stop() {
                let scores: Vec<_> = sampler.ask().map(|genes| judge.score(genes, &mut rng)).collect();
                sampler.tell(scores);
            }
        }
        Self { genome, members: sampler.into_members(), n_chains: schedule.n_chains, seed }
    }

    /// How strongly each column moves the distance between rows, after its warp: the geometric mean over the members.
    pub fn multipliers(&self) -> Vec<f64> {
        let members = self.traits(usize::MAX);
        let mut logs = vec![0.0; members[0].columns.len()];
        for traits in &members {
            for (log, multiplier) in logs.iter_mut().zip(self.genome.multipliers(traits)) {
                *log += libm::log(multiplier) / members.len() as f64;
            }
        }
        logs.into_iter().map(libm::exp).collect()
    }

    /// Those of the last members, which come from all chains.
    pub(super) fn traits(&self, at_most: usize) -> Vec<Traits> {
        self.members.iter().rev().take(at_most).map(|genes| self.genome.express(genes).traits()).collect()
    }

    /// Those of one chain's mean genes. Two chains may find the same blends with other signs, which would cancel.
    pub(super) fn central_traits(&self) -> Traits {
        let chain = self.members.iter().step_by(self.n_chains);
        let mut means = vec![0.0; self.genome.n_genes()];
        for genes in chain.clone() {
            for (mean, gene) in means.iter_mut().zip(genes) {
                *mean += gene / chain.len() as f64;
            }
        }
        self.genome.express(&means).traits()
    }
}
