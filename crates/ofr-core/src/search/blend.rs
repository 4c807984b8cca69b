//! The weights with which the kinds of member make one model.

use ofr_data::transform::mean_and_deviation;
use ofr_model::Ensemble;

use super::entry::{Context, Entry, Kind};
use super::found::{Learnt, Validation};
use super::select::select;
use crate::problem::Problem;
use crate::seed::sample;

/// The weights that give the lowest error are multiples of one in this many.
const PICKS: usize = 40;
/// On this many rows they count half. The rest goes by the inverse error to this power: a tenth more error, a third
/// of the weight.
const ROWS_OF_LUCK: f64 = 1000.0;
const SHARPNESS: f64 = 11.0;
/// A member with less weight is not worth its time and its bytes.
const LEAST_WEIGHT: f64 = 0.06;

/// A weighted sum of members, and of the target's mean where they are too bold.
#[derive(Clone)]
pub struct Blend {
    pub weights: Vec<(Kind, f64)>,
    /// The target's mean, which has the rest of the weight.
    pub mean: f64,
}

impl Blend {
    /// By the out-of-fold predictions of `entries`, of which there is at least one.
    pub fn of(problem: &Problem, context: Context, entries: &[Entry]) -> (Self, Validation) {
        let n_rows = entries.iter().map(|entry| entry.predictions.len()).min().unwrap_or(0);
        let rows = context.round.validation_rows(problem)[..n_rows].to_vec();
        // Rows that the members have learnt stand for the new rows that will repeat one, at their share.
        let (copied, n_seen) = (&context.round.copied, problem.splits[context.round.seen].train.len());
        let copied = sample(copied, n_rows * copied.len() / (n_seen - copied.len()), context.seed);
        let predict =
            |entry: &Entry| [&entry.predictions[..n_rows], &problem.predict(&entry.held_out.mean, &copied)].concat();
        let (candidates, heard): (Vec<_>, _) = (entries.iter().map(predict).collect(), [&rows[..], &copied].concat());
        let mut weights = weights(&candidates, &problem.targets_of(&heard), &context.plan.units(&heard), context.seed);
        let total: f64 = weights.iter().sum();
        let weighted =
            |row: usize| weights.iter().zip(&candidates).map(|(weight, own)| weight / total * own[row]).sum();
        let predictions: Vec<f64> = (0..n_rows).map(weighted).collect();

        let mean = mean_and_deviation(&problem.targets_of(&problem.splits[context.round.seen].train)).0;
        // A kernel has already drawn itself toward the mean, and a quadratic enters only if it is very good.
        let is_kernel = entries.iter().all(|entry| matches!(entry.kind, Kind::Kernel | Kind::Quadratic));
        let shrinkage = if is_kernel { 1.0 } else { shrinkage(&predictions, &problem.targets_of(&rows), mean) };
        weights.iter_mut().for_each(|weight| *weight *= shrinkage / total);
        // A kernel that cannot predict the target cannot tell its errors either.
        let mut used = entries.iter().zip(&weights).filter(|(_, weight)| **weight > 0.0);
        let deviations = used.find_map(|(entry, _)| entry.deviations.get(..n_rows)).unwrap_or_default().to_vec();
        let predictions = predictions.iter().map(|value| mean + shrinkage * (value - mean)).collect();
        let weights = entries.iter().map(|entry| entry.kind).zip(weights).filter(|(_, weight)| *weight > 0.0).collect();
        (Self { weights, mean }, Validation { rows, predictions, deviations })
    }

    /// The mean weights of several rounds.
    pub fn across(blends: &[Self], mean: f64) -> Self {
        let mut weights = Vec::new();
        for kind in Kind::ALL {
            let weight = blends.iter().map(|blend| blend.weight(kind)).sum::<f64>() / blends.len() as f64;
            weights.extend((weight > 0.0).then_some((kind, weight)));
        }
        Self { weights, mean }
    }

    pub fn weight(&self, kind: Kind) -> f64 {
        self.weights.iter().find(|(own, _)| *own == kind).map_or(0.0, |(_, weight)| *weight)
    }

    /// The model of these members, which must include every kind that has a weight.
    pub fn join(&self, members: &[(Kind, Learnt)]) -> Learnt {
        let rest = 1.0 - self.weights.iter().map(|(_, weight)| weight).sum::<f64>();
        let parts = members.iter().map(|(kind, member)| (self.weight(*kind), &member.mean)).filter(|part| part.0 > 0.0);
        let spread = members.iter().find_map(|(_, member)| member.spread.clone());
        Learnt { mean: Ensemble::blend(rest * self.mean, parts), spread }
    }
}

/// Partly those that give the lowest error, which is mostly luck on few rows, and partly by each one's own error.
fn weights(candidates: &[Vec<f64>], measured: &[f64], units: &[usize], seed: u64) -> Vec<f64> {
    let picks = select(candidates, measured, units, PICKS, seed);
    let errors: Vec<f64> = candidates.iter().map(|own| ofr_data::rmse(measured, own)).collect();
    let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
    let merits: Vec<f64> =
        errors.iter().map(|&error| if error > least { libm::pow(least / error, SHARPNESS) } else { 1.0 }).collect();
    let by_merit = ROWS_OF_LUCK / (ROWS_OF_LUCK + measured.len() as f64);
    let mut weights = Vec::new();
    for (at, merit) in merits.iter().enumerate() {
        let picked = picks.iter().filter(|&&pick| pick == at).count() as f64 / PICKS as f64;
        let weight = by_merit * merit / merits.iter().sum::<f64>() + (1.0 - by_merit) * picked;
        weights.push(if weight < LEAST_WEIGHT { 0.0 } else { weight });
    }
    weights
}

/// The slope of the measured on the predicted values, where it is clearly below 1.
fn shrinkage(predicted: &[f64], measured: &[f64], mean: f64) -> f64 {
    let pairs = || predicted.iter().zip(measured).map(|(predicted, measured)| (predicted - mean, measured - mean));
    let squares: f64 = pairs().map(|(predicted, _)| predicted * predicted).sum();
    let slope = pairs().map(|(predicted, measured)| predicted * measured).sum::<f64>() / squares;
    let standard_error = ofr_data::rmse(measured, predicted) / squares.sqrt();
    if slope + standard_error < 1.0 { slope.max(0.0) } else { 1.0 }
}

#[test]
fn predictions_that_are_twice_too_bold_are_halved() {
    let measured: Vec<f64> = (-50..=50).map(f64::from).collect();
    assert_eq!(shrinkage(&measured.iter().map(|value| 2.0 * value).collect::<Vec<_>>(), &measured, 0.0), 0.5);
    assert_eq!(shrinkage(&measured, &measured, 0.0), 1.0);
}
