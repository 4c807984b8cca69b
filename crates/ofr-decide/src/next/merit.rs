//! One figure for how good a run is, by all goals and specs.

use ofr_data::transform::{extremes, known, mean_and_deviation};
use rand::{Rng, RngExt};

use super::runs::Runs;
use crate::column::Column;
use crate::goals::{Goal, Spec, concerns};

/// The goal that lags most decides a run's merit, and all together add this share, so that no gain is worth nothing.
const SHARE_OF_ALL: f64 = 0.05;
/// The merit of meeting the specs with the worst value of a goal so far, where its best has 1 more.
const FLOOR: f64 = 0.1;

/// A run that meets the specs has a merit above 0, which grows as it serves the goals or, without any, as its margin
/// widens. One that misses them has less than 0, by how far it does.
pub struct Merit {
    pub goals: Vec<Goal>,
    pub specs: Vec<Spec>,
    /// For each goal, its highest cost so far, and how far below that its lowest lies.
    costs: Vec<(f64, f64)>,
    /// For each spec, the deviation of its response.
    deviations: Vec<f64>,
}

impl Merit {
    /// `widths` are those of the inputs.
    pub fn new(goals: Vec<Goal>, specs: Vec<Spec>, runs: &Runs, widths: &[f64]) -> Self {
        let mut costs = Vec::new();
        for goal in &goals {
            let (values, width) = match goal.column {
                Column::Input(input) => (known(runs.measured.iter().map(|row| &row[input])), widths[input]),
                Column::Response(response) => (known(&runs.responses[response]), 0.0),
            };
            let (best, worst) = extremes(values.into_iter().map(|value| goal.aim.cost(value)));
            costs.push((worst, positive_or_one((worst - best).max(width))));
        }
        let deviations = specs.iter().map(|spec| mean_and_deviation(&known(&runs.responses[spec.response])).1);
        Self { deviations: deviations.map(positive_or_one).collect(), goals, specs, costs }
    }

    /// Whether the response has a goal or a spec.
    pub fn needs(&self, response: usize) -> bool {
        concerns(&self.goals, &self.specs, response)
    }

    pub fn is_empty(&self) -> bool {
        self.goals.is_empty() && self.specs.is_empty()
    }

    /// A random weight for each goal. Gains under all such weights add up to the growth of the trade-off's front.
    pub fn weights(&self, rng: &mut impl Rng) -> Vec<f64> {
        let weights: Vec<f64> =
            self.goals.iter().map(|_| -libm::log(rng.random_range(f64::MIN_POSITIVE..1.0))).collect();
        let length = weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
        weights.into_iter().map(|weight| weight / length).collect()
    }

    /// The merit of the settings `row`, where `response` gives each response's value.
    pub fn of(&self, weights: &[f64], row: &[f64], response: impl Fn(usize) -> f64) -> f64 {
        self.hoped_for(weights, row, (0.0, 0.0), |at| (response(at), 0.0))
    }

    /// The same if each response turns out better than its mean by some of its deviations: `hope.0` for a goal, and
    /// `hope.1` for a spec.
    pub fn hoped_for(
        &self,
        weights: &[f64],
        row: &[f64],
        hope: (f64, f64),
        response: impl Fn(usize) -> (f64, f64),
    ) -> f64 {
        let (mut miss, mut least_margin) = (0.0, f64::INFINITY);
        for (spec, unit) in self.specs.iter().zip(&self.deviations) {
            let (mean, deviation) = response(spec.response);
            let margin = ((mean - spec.low).min(spec.high - mean) + hope.1 * deviation) / unit;
            (miss, least_margin) = (miss + (-margin).max(0.0), least_margin.min(margin));
        }
        if miss > 0.0 {
            return -miss;
        }
        if self.goals.is_empty() {
            return 1.0 + least_margin;
        }
        let (mut lagging, mut all) = (f64::INFINITY, 0.0);
        for ((goal, (worst, width)), weight) in self.goals.iter().zip(&self.costs).zip(weights) {
            let (mean, deviation) = match goal.column {
                Column::Input(input) => (row[input], 0.0),
                Column::Response(at) => response(at),
            };
            // An input that is missing counts as the worst.
            let progress = (FLOOR + (worst - goal.aim.cost(mean) + hope.0 * deviation) / width).max(0.0);
            (lagging, all) = (lagging.min(progress / weight), all + progress);
        }
        lagging + SHARE_OF_ALL * all
    }
}

fn positive_or_one(size: f64) -> f64 {
    if size.is_normal() { size } else { 1.0 }
}
