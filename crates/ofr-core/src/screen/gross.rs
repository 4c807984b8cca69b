//! Finds the few targets that are mistakes, such as a slipped decimal point or a wrong unit.
//!
//! A mistake stands apart from all other errors, where a real heavy tail thins out gradually.

use std::collections::BTreeSet;

use ndarray::ArrayView1;
use ofr_data::transform::{extremes, known, quantile, sorted};

use super::pilot::Pilot;
use crate::order::largest_first;
use crate::seed::sample;

/// Fewer rows cannot outvote one.
const MIN_ROWS: usize = 10;
/// More than this share of the rows, or than this many in a small table, are no slips but a part of the process.
const MAX_SHARE: f64 = 0.02;
const FEW: usize = 3;
/// A mistake's error is this many times the largest real one, and this many times the median one.
const GAP: f64 = 4.0;
const TIMES_TYPICAL: f64 = 12.0;
/// A smaller one than this share of the width of most targets could not steer a model.
const SHARE_OF_BULK: f64 = 0.5;
/// Of a positive target it is also this many median errors on a logarithmic scale: over 5 deviations of a normal.
const TIMES_TYPICAL_IN_LOGS: f64 = 8.0;
/// The rows whose errors are looked at again once the suspects are out: those, and enough others to show a gap.
const RIVALS: usize = 200;
/// The gross rows whose nearest neighbours are sought.
const WITNESSES: usize = 9;
/// An input is far from the others beyond this share of their range.
const FAR: f64 = 1.0;

/// The rows with gross targets, ascending, and every row's residual under a pilot that they hardly steer.
pub fn find(pilot: &Pilot) -> (Vec<usize>, Vec<f64>) {
    let (targets, rows) = (pilot.problem.targets(), Vec::from_iter(0..pilot.units.len()));
    let (low, high) = bulk(targets);
    let fenced: Vec<f64> = targets.iter().map(|value| value.clamp(2.0 * low - high, 2.0 * high - low)).collect();
    let predictions = pilot.predict(&fenced, &rows, &[], &[]);
    let residuals: Vec<f64> =
        targets.iter().zip(predictions).map(|(measured, predicted)| measured - predicted).collect();
    let sizes: Vec<f64> = residuals.iter().map(|residual| residual.abs()).collect();
    let most = ((MAX_SHARE * rows.len() as f64) as usize).max(FEW.min(rows.len() / MIN_ROWS));
    let mut worst = largest_first(&sizes);
    if most == 0 || sizes[worst[0]] <= TIMES_TYPICAL / GAP * sizes[worst[worst.len() / 2]] {
        return (Vec::new(), residuals);
    }

    // A mistake also spoils the predictions of its neighbours, so all are predicted again without the suspects.
    let mut suspects = worst[..most].to_vec();
    suspects.sort_unstable();
    worst.truncate(most + RIVALS);
    let rows = [worst, sample(&rows, RIVALS, pilot.seed)];
    let [errors, usual] = errors_of(pilot, targets, &rows, &suspects);
    let (order, typical) = (largest_first(&errors), quantile(&sorted(usual), 0.5));
    let least = (TIMES_TYPICAL * typical).max(SHARE_OF_BULK * (high - low));
    let stands_apart = |&count: &usize| errors[order[count - 1]] > least.max(GAP * errors[order[count]]);
    let count = (1..=most).rev().find(stands_apart).unwrap_or(0);
    let mut gross: Vec<usize> = order[..count].iter().map(|&at| rows[0][at]).collect();
    gross.sort_unstable();

    let ends = extremes((0..targets.len()).filter(|row| gross.binary_search(row).is_err()).map(|row| targets[row]));
    if gross.is_empty() || is_an_event(targets, &gross, ends) {
        return (Vec::new(), residuals);
    }
    if ends.0 > 0.0 {
        let logs: Vec<f64> = targets.iter().map(|&value| libm::log(value.max(f64::MIN_POSITIVE))).collect();
        let [errors, usual] = errors_of(pilot, &logs, &[gross.clone(), rows[1].clone()], &gross);
        let (mut errors, least) = (errors.into_iter(), TIMES_TYPICAL_IN_LOGS * quantile(&sorted(usual), 0.5));
        gross.retain(|_| errors.next().is_some_and(|error| error > least));
    }
    let has_gap = |row: usize| pilot.problem.inputs().row(row).iter().any(|value| value.is_nan());
    gross.retain(|&row| !(has_gap(row) && (ends.0..=ends.1).contains(&targets[row])));
    if are_alike(pilot, &gross) {
        return (Vec::new(), residuals);
    }
    (without_odd_inputs(pilot, &gross), residuals)
}

/// The ends of the middle four fifths of `targets`, or of all if those are equal.
fn bulk(targets: &[f64]) -> (f64, f64) {
    let ascending = sorted(targets.to_vec());
    let (low, high) = (quantile(&ascending, 0.1), quantile(&ascending, 0.9));
    if low < high { (low, high) } else { extremes(ascending) }
}

/// The sizes of the errors on two lists of rows, under a pilot that does not learn from `left_out`.
fn errors_of(pilot: &Pilot, targets: &[f64], lists: &[Vec<usize>; 2], left_out: &[usize]) -> [Vec<f64>; 2] {
    let rows = lists.concat();
    let predictions = pilot.predict(targets, &rows, left_out, &[]);
    let mut errors: Vec<f64> =
        rows.iter().zip(predictions).map(|(&row, predicted)| (targets[row] - predicted).abs()).collect();
    let second = errors.split_off(lists[0].len());
    [errors, second]
}

/// Where most rows have one value, such as no scrap, the rare others are what the user wants to know about.
fn is_an_event(targets: &[f64], gross: &[usize], (low, high): (f64, f64)) -> bool {
    let share_at =
        |end: f64| targets.iter().filter(|&&value| value == end).count() as f64 / (targets.len() - gross.len()) as f64;
    share_at(low).max(share_at(high)) > 1.0 - 2.0 * MAX_SHARE
}

/// Whether most `gross` rows have another for their nearest neighbour. They then show a real corner of the process.
fn are_alike(pilot: &Pilot, gross: &[usize]) -> bool {
    let inputs = pilot.problem.inputs();
    let width = |values: ArrayView1<f64>| extremes(values.iter().copied());
    let widths: Vec<f64> = inputs.columns().into_iter().map(width).map(|(low, high)| high - low).collect();
    let (asked, mut n_confirmed) = (sample(gross, WITNESSES, pilot.seed), 0);
    for &row in &asked {
        let mut nearest = (f64::INFINITY, row);
        // Rows next to it in the file are no witnesses, since a wrong unit is often typed several times running.
        for other in (0..inputs.nrows()).filter(|other| other.abs_diff(row) > gross.len()) {
            let gaps =
                inputs.row(row).into_iter().zip(inputs.row(other)).zip(&widths).map(|((a, b), width)| (a - b) / width);
            let distance: f64 = gaps.filter(|gap| gap.is_finite()).map(|gap| gap * gap).sum();
            if distance < nearest.0 {
                nearest = (distance, other);
            }
        }
        n_confirmed += usize::from(nearest.1 != row && gross.binary_search(&nearest.1).is_ok());
    }
    2 * n_confirmed > asked.len()
}

/// `gross` without the rows that an input could explain: one far from those of all sound rows, or a category that none has.
fn without_odd_inputs(pilot: &Pilot, gross: &[usize]) -> Vec<usize> {
    let sound: Vec<usize> = (0..pilot.units.len()).filter(|row| gross.binary_search(row).is_err()).collect();
    let mut unexplained = gross.to_vec();
    for (input, n_levels) in pilot.problem.n_levels().iter().enumerate().filter(|_| !gross.is_empty()) {
        let usual = known(&pilot.problem.column_of(input, &sound));
        let value = |row: usize| pilot.problem.inputs()[[row, input]];
        if n_levels.is_some() {
            let usual: BTreeSet<u32> = usual.into_iter().map(|code| code as u32).collect();
            unexplained.retain(|&row| value(row).is_nan() || usual.contains(&(value(row) as u32)));
        } else {
            let (low, high) = extremes(usual);
            let reach = FAR * (high - low);
            unexplained.retain(|&row| !(value(row) < low - reach || value(row) > high + reach));
        }
    }
    unexplained
}
