//! Pools of settings from within a region: random ones, promising ones, and the neighbours of a batch.

use std::collections::BTreeSet;

use ofr_core::seed;
use ofr_data::InputColumn;
use ofr_ga::standard_normal;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::outlook::{Judged, Outlook, favourites};
use super::runs::identity;
use crate::column::is_category;
use crate::region::Region;

/// The random settings that the search for promising ones starts from.
const N_RANDOM: usize = 1000;
/// It also starts from so many neighbours of the best runs.
const N_NEAR_RECORDS: usize = 300;
/// Each attitude climbs for so many rounds,
const N_ROUNDS: usize = 12;
/// and tries so many steps in each.
const N_STEPS: usize = 10;
/// A step's deviation lies between these shares of an input's width, evenly on a logarithmic scale.
const STEP_SIZES: (f64, f64) = (0.005, 0.4);
/// Two runs of a batch that differ by less than this share of every input's width are as good as the same.
const SAME_WITHIN: f64 = 0.01;

pub struct Explorer<'a> {
    region: &'a Region,
    inputs: &'a [InputColumn],
    /// The settings of the runs so far, which are not proposed again.
    known: BTreeSet<Vec<u64>>,
    rng: ChaCha8Rng,
}

impl<'a> Explorer<'a> {
    pub fn new(region: &'a Region, outlook: &Outlook<'a>, seed: u64) -> Self {
        let known = outlook.runs.all().map(|row| identity(row)).collect();
        Self { region, inputs: &outlook.runs.schema.inputs, known, rng: seed::rng(seed, "explorer", 0) }
    }

    /// At most `count` new settings, spread over the region.
    pub fn random(&mut self, count: usize) -> Vec<Vec<f64>> {
        let mut rows = vec![self.region.row(&self.region.feasible)];
        // More than are asked for, since some may repeat or pass a limit.
        for _ in 0..4 * count {
            let genes: Vec<f64> = self.region.free().iter().map(|_| self.rng.random()).collect();
            rows.push(self.region.row(&genes));
        }
        rows.reverse();
        self.usable(rows).into_iter().take(count).collect()
    }

    /// About `count` new settings that look good by themselves: the peaks that the attitudes climb to from different
    /// starts, and the best of those starts, which are far more varied.
    pub fn promising(&mut self, outlook: &Outlook, records: &[Vec<f64>], count: usize) -> Vec<Vec<f64>> {
        let mut starts = self.random(N_RANDOM.max(count));
        starts.extend(self.neighbours(records, N_NEAR_RECORDS));
        let starts = outlook.judge(self.usable(starts));
        let best: Vec<&Judged> = favourites(&starts, count).into_iter().map(|at| &starts[at]).collect();
        let mut climbers: Vec<Judged> = best.iter().take(outlook.attitudes.len()).map(|&own| own.clone()).collect();
        for _ in 0..N_ROUNDS {
            self.climb(outlook, &mut climbers);
        }
        self.usable(climbers.iter().chain(best).map(|own| own.row.clone()).collect())
    }

    /// Each climber, whose attitude is its position, takes the best of some random steps. Where several went up, it also
    /// tries them all at once, which gains most among many inputs.
    fn climb(&mut self, outlook: &Outlook, climbers: &mut [Judged]) {
        let steps: Vec<_> =
            climbers.iter().map(|own| self.neighbours(std::slice::from_ref(&own.row), N_STEPS)).collect();
        let (mut judged, mut joint_steps) = (outlook.judge(steps.concat()).into_iter(), Vec::new());
        for (attitude, (climber, steps)) in climbers.iter_mut().zip(&steps).enumerate() {
            let mut upward: Vec<Judged> = judged.by_ref().take(steps.len()).collect();
            upward.retain(|step| step.merits[attitude] > climber.merits[attitude]);
            upward.sort_by(|a, b| b.merits[attitude].total_cmp(&a.merits[attitude]));
            joint_steps.push(self.joint_step(&climber.row, &upward));
            if let Some(best) = upward.into_iter().next() {
                *climber = best;
            }
        }
        for (attitude, (climber, step)) in climbers.iter_mut().zip(outlook.judge(joint_steps)).enumerate() {
            if step.merits[attitude] > climber.merits[attitude] && self.is_usable(&step.row) {
                *climber = step;
            }
        }
    }

    /// Each input as in the first of `steps` that moved it away from `from`.
    fn joint_step(&self, from: &[f64], steps: &[Judged]) -> Vec<f64> {
        let mut row = self.region.fixed_row();
        for &input in self.region.free() {
            let value = steps.iter().map(|step| step.row[input]).find(|&own| own != from[input]).unwrap_or(from[input]);
            row[input] = self.region.domains[input].nearest(value, self.region.window(input, &row));
        }
        row
    }

    /// At most `count` new settings, each a random step away from one of `rows`.
    pub fn neighbours(&mut self, rows: &[Vec<f64>], count: usize) -> Vec<Vec<f64>> {
        let neighbours = rows.iter().cycle().take(count).map(|row| self.step(row)).collect();
        self.usable(neighbours)
    }

    /// Those of `rows` that keep the limits, and repeat neither a run nor each other.
    pub fn usable(&self, mut rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        let mut seen = BTreeSet::new();
        rows.retain(|row| self.is_usable(row) && seen.insert(identity(row)));
        rows
    }

    fn is_usable(&self, row: &[f64]) -> bool {
        self.region.excess(row) == 0.0 && !self.known.contains(&identity(row))
    }

    pub fn are_alike(&self, a: &[f64], b: &[f64]) -> bool {
        self.region.free().iter().all(|&input| {
            let tolerance = if is_category(&self.inputs[input]) { 0.0 } else { self.region.domains[input].width() };
            (a[input] - b[input]).abs() <= SAME_WITHIN * tolerance
        })
    }

    /// Moves a few inputs of `from`, or all, and brings the result into the region.
    fn step(&mut self, from: &[f64]) -> Vec<f64> {
        let (free, mut row) = (self.region.free(), self.region.fixed_row());
        let size = STEP_SIZES.0 * libm::pow(STEP_SIZES.1 / STEP_SIZES.0, self.rng.random());
        let (surely_moved, share_moved) = (free[self.rng.random_range(0..free.len())], self.rng.random::<f64>());
        for &input in free {
            let (domain, window) = (&self.region.domains[input], self.region.window(input, &row));
            let mut value = from[input];
            // Among a few values, a small step would never arrive.
            let jumps = is_category(&self.inputs[input]) || domain.n_values() * size < 1.0;
            if value.is_nan() || (jumps && input == surely_moved) {
                value = domain.at(self.rng.random(), window).unwrap_or(domain.low());
            } else if !jumps && (input == surely_moved || self.rng.random_bool(share_moved * share_moved)) {
                value += size * domain.width() * standard_normal(&mut self.rng);
            }
            row[input] = domain.nearest(value, window);
        }
        row
    }
}
