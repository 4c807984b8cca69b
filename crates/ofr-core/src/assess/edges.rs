//! How a model goes on beyond its training rows: a straight trend continues, and any other ends.

use ofr_data::transform::{extremes, mean_and_deviation};
use ofr_model::{Edge, Ensemble};
use rayon::prelude::*;

use crate::order::largest_first;
use crate::problem::Problem;
use crate::seed::sample;

/// The members are trusted this share of an input's range beyond it, unless its trend is straight.
const MARGIN: f64 = 0.25;
/// Only the most magnified inputs get an edge, since each takes predictions to survey.
const MAX_INPUTS: usize = 48;
/// The rows along which an input is moved.
const BACKGROUND_ROWS: usize = 16;
/// Where it is moved to, as shares of its range.
const STOPS: [f64; 4] = [0.0, 0.3, 0.7, 1.0];
/// A trend is straight if its slopes differ by at most this share, along the range and between rows.
const STRAIGHT_WITHIN: f64 = 0.15;
/// Inputs that nearly repeat each other can have huge effects that cancel, so that moving one alone tells nothing. Real
/// effects together are at most this many ranges of the target.
const LARGEST_EFFECT: f64 = 1.5;
/// A model is straight if straight trends make up this share of all its effects, and they are this many typical errors.
const MOSTLY_STRAIGHT: (f64, f64) = (0.9, 10.0);
/// An effect of under the first of these typical errors does not go on, and one of over the second does in full. A far
/// value of a weak input is more often a faulty reading than a setting.
const CLEAR: (f64, f64) = (4.0, 10.0);
/// For each range beyond an edge, the spread gains this share of the input's effect, and the scatter of its slopes.
const DOUBT: f64 = 0.15;

/// The training rows of a model.
pub struct Survey<'a> {
    pub problem: &'a Problem<'a>,
    pub rows: &'a [usize],
    pub multipliers: &'a [f64],
    pub seed: u64,
}

/// How the prediction follows one input, in the target's units for its whole range.
struct Trend {
    input: usize,
    ends: (f64, f64),
    /// The mean slope between each two neighbouring stops.
    slopes: [f64; 3],
    /// The root mean square of all slopes about their mean.
    scatter: f64,
}

impl Survey<'_> {
    /// The edges of `mean`, whose error is about `typical`, and whether it is mostly straight. Where it `extrapolates`
    /// well by itself, even a straight trend is left to it within the margin.
    pub fn edges(&self, mean: &Ensemble, typical: f64, extrapolates: bool) -> (Vec<Edge>, bool) {
        let mut inputs = largest_first(self.multipliers);
        inputs.retain(|&input| self.problem.n_levels()[input].is_none());
        inputs.truncate(MAX_INPUTS);
        inputs.sort_unstable();
        let trends: Vec<Trend> = inputs.par_iter().filter_map(|&input| self.trend(mean, input)).collect();
        let (lowest, highest) = extremes(self.problem.targets_of(self.rows));

        let effects = trends.iter().map(|trend| libm::hypot(mean_and_deviation(&trend.slopes).0, trend.scatter));
        if effects.fold(0.0, libm::hypot) > LARGEST_EFFECT * (highest - lowest) {
            return (Vec::new(), false);
        }

        let (mut edges, mut straight_effects, mut all_effects) = (Vec::new(), 0.0, 0.0);
        for Trend { input, ends: (low, high), slopes, scatter } in trends {
            let slope = mean_and_deviation(&slopes).0;
            let effect = libm::hypot(slope, scatter);
            let is_straight = scatter <= STRAIGHT_WITHIN * slope.abs();
            straight_effects += if is_straight { effect } else { 0.0 };
            all_effects += effect;
            let certainty = ((effect / typical - CLEAR.0) / (CLEAR.1 - CLEAR.0)).clamp(0.0, 1.0);
            let margin = if is_straight && certainty == 1.0 && !extrapolates { 0.0 } else { MARGIN };
            // The share of the effect that is a trend, and no more of it than still holds at that end.
            let at_end = |own: f64| match is_straight {
                true => certainty * slope,
                false if own * slope > 0.0 => {
                    certainty * (slope / effect) * (slope / effect) * own.clamp(-slope.abs(), slope.abs())
                }
                false => 0.0,
            };
            let widths = 1.0 + 2.0 * margin;
            edges.push(Edge {
                input,
                low: low - margin * (high - low),
                high: high + margin * (high - low),
                slope_below: widths * at_end(slopes[0]),
                slope_above: widths * at_end(slopes[2]),
                widening: widths * certainty * (DOUBT * effect + scatter),
            });
        }
        (edges, straight_effects >= (MOSTLY_STRAIGHT.0 * all_effects).max(MOSTLY_STRAIGHT.1 * typical))
    }

    fn trend(&self, mean: &Ensemble, input: usize) -> Option<Trend> {
        let (low, high) = extremes(self.problem.column_of(input, self.rows));
        if !(high - low).is_normal() || low > high {
            return None;
        }
        let background = sample(self.rows, BACKGROUND_ROWS, self.seed);
        let mut rows = self.problem.inputs_of(&background.repeat(STOPS.len()));
        for (at, value) in rows.column_mut(input).iter_mut().enumerate() {
            *value = low + STOPS[at / background.len()] * (high - low);
        }
        let predictions = mean.predict(rows.view());
        let slope = |at: usize| {
            let stop = at / background.len();
            (predictions[at + background.len()] - predictions[at]) / (STOPS[stop + 1] - STOPS[stop])
        };
        let all: Vec<f64> = (0..3 * background.len()).map(slope).collect();
        let slopes = [0, 1, 2].map(|part| mean_and_deviation(&all[part * background.len()..][..background.len()]).0);
        Some(Trend { input, ends: (low, high), slopes, scatter: mean_and_deviation(&all).1 })
    }
}
