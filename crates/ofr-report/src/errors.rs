//! The charts and the table of a target's errors. None grows with the size of the table.

use ofr_core::seed::sample;
use ofr_core::{Diagnostics, Judged};
use ofr_data::transform::extremes;
use ofr_data::{ColumnKind, significant};

use crate::figures::{Figure, WIDTH, axis_of};
use crate::text::counted;
use crate::{Axis, Chart, Ink, Mark, Series};

/// The points in one kind of chart, for all targets together.
const MOST_POINTS: usize = 1500;
/// A sample alone would hide the errors that matter most.
pub const WORST_POINTS: usize = 30;
const WORST_ROWS: usize = 7;
/// The size of the charts where two share a line with the table. A log has three, which pair up with it.
const NARROW: (u32, u32) = (280, 250);
/// The bias over time is the mean error in each of so many stretches.
const STRETCHES: usize = 20;

/// Predicted against measured, the residuals, and for a log the errors over time. A log without a `clock` runs by line.
pub fn figures(diagnostics: &Diagnostics, clock: Option<&ColumnKind>, n_targets: usize) -> Vec<Figure> {
    let unjudged = |&(measured, predicted): &(f64, f64)| Judged { line: 0, time: None, measured, predicted };
    let validation: Vec<Judged> = diagnostics.validation.iter().map(unjudged).collect();
    let (all, mut rows) = match &diagnostics.held_out[..] {
        [] => (&validation[..], counted(validation.len(), "validation row")),
        held_out => (held_out, counted(held_out.len(), "held-out row")),
    };
    if all.is_empty() {
        return Vec::new();
    }
    let shown = representatives(all, MOST_POINTS / n_targets, error);
    if shown.len() < all.len() {
        rows = format!("The {WORST_POINTS} largest errors and a random sample of {rows}");
    }

    let both = |title| Axis::linear(title, shown.iter().flat_map(|row| [row.measured, row.predicted]));
    let (low, high) = both("").ends;
    let pairs: Vec<_> = shown.iter().map(|row| (row.measured, row.predicted)).collect();
    let agreement = cloud(both("measured"), both("predicted"), [(low, low), (high, high)], &pairs);
    let residuals: Vec<_> = shown.iter().map(|row| (row.predicted, error(row))).collect();
    let residuals = around_zero(Axis::linear("predicted", residuals.iter().map(|point| point.0)), &residuals);
    let about_residuals = "A funnel means that some predictions are surer than others; a curve, that they are biased.";
    let mut figures = vec![
        Figure::new("Predicted against measured", format!("{rows}. Perfect predictions lie on the line."), agreement),
        Figure::new("Residuals", about_residuals, residuals),
    ];
    match over_time(all, &shown, clock) {
        Some(figure) => figures.push(figure),
        None => figures.iter_mut().for_each(|figure| figure.chart.size = NARROW),
    }
    figures
}

/// The line, the measured value, the prediction and the error of the rows that are predicted worst.
pub fn worst_rows(held_out: &[Judged]) -> Vec<[String; 4]> {
    let (mut worst, mut rows) = (worst_first(held_out, error), Vec::new());
    worst.truncate(WORST_ROWS.min(held_out.len().div_ceil(3)));
    let largest = worst.first().map_or(0.0, |row| error(row).abs());
    for row in &worst {
        let [measured, predicted, error] =
            [row.measured, row.predicted, error(row)].map(|value| beside(value, largest));
        rows.push([row.line.to_string(), measured, predicted, error]);
    }
    rows
}

/// With as many decimals as three digits of the `largest` error have.
fn beside(value: f64, largest: f64) -> String {
    let decades = libm::log10(value.abs()).floor() - libm::log10(largest).floor();
    significant(value, if decades.is_finite() { (3.0 + decades).clamp(1.0, 16.0) as usize } else { 3 })
}

/// `all` are in the order of time.
fn over_time(all: &[Judged], shown: &[Judged], clock: Option<&ColumnKind>) -> Option<Figure> {
    let points: Vec<_> = shown.iter().map(|row| Some((row.time?, error(row)))).collect::<Option<_>>()?;
    let ends = extremes(all.iter().filter_map(|row| row.time));
    let clock = clock.filter(|_| all.iter().any(|row| row.time != Some(row.line as f64)));
    let x = clock.map_or_else(|| Axis::linear("line", [ends.0, ends.1]), |kind| axis_of(kind, ends));
    let mut means = Vec::new();
    for stretch in all.chunks(all.len().div_ceil(STRETCHES).max(5)) {
        let mean = stretch.iter().map(error).sum::<f64>() / stretch.len() as f64;
        means.push((stretch[stretch.len() / 2].time?, mean));
    }
    let mut chart = around_zero(x, &points);
    chart.series.push(Series::new(Mark::Line, Ink::Orange, means));
    let caption =
        "The line is their running mean. Where it leaves 0, the process has drifted from what the model learnt.";
    Some(Figure::new("Errors over time", caption, chart))
}

fn around_zero(x: Axis, errors: &[(f64, f64)]) -> Chart {
    let y = Axis::linear("measured − predicted", errors.iter().map(|point| point.1).chain([0.0]));
    let zero = [(x.ends.0, 0.0), (x.ends.1, 0.0)];
    cloud(x, y, zero, errors)
}

fn cloud(x: Axis, y: Axis, reference: [(f64, f64); 2], points: &[(f64, f64)]) -> Chart {
    let cloud = Series::new(Mark::Cloud, Ink::Blue, points.iter().copied());
    Chart { size: (WIDTH, 280), x, y, series: vec![Series::new(Mark::Dashes, Ink::Grey, reference), cloud] }
}

pub fn representatives<T: Copy>(rows: &[T], most: usize, error: fn(&T) -> f64) -> Vec<T> {
    let most = most.max(2 * WORST_POINTS);
    if rows.len() <= most {
        return rows.to_vec();
    }
    let mut rows = worst_first(rows, error);
    let others = rows.split_off(WORST_POINTS);
    rows.extend(sample(&others, most - WORST_POINTS, 0));
    rows
}

fn worst_first<T: Copy>(rows: &[T], error: fn(&T) -> f64) -> Vec<T> {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| error(b).abs().total_cmp(&error(a).abs()));
    rows
}

fn error(row: &Judged) -> f64 {
    row.measured - row.predicted
}

#[test]
fn a_sample_keeps_the_worst_error_and_the_table_names_its_line() {
    let mut rows = vec![Judged { line: 2, time: None, measured: 1.0, predicted: 1.5 }; 100_000];
    rows[54_321] = Judged { line: 7, time: None, measured: 3000.25, predicted: 3080.0 };
    let shown = representatives(&rows, MOST_POINTS, error);
    assert!(shown.len() == MOST_POINTS && shown.contains(&rows[54_321]));
    assert_eq!(worst_rows(&rows)[0], ["7", "3000.2", "3080.0", "-79.8"]);
}
