//! The report's charts, each with the words that say how to read it. None grows with the size of the table.

use chrono::DateTime;
use ofr_core::{Effect, Fit, Milestone, Model};
use ofr_data::transform::extremes;
use ofr_data::{ColumnKind, InputColumn};

use crate::text::{counted, shortened};
use crate::{Axis, Chart, Ink, Mark, Series};

const WIDTH: u32 = 380;
const SMALL: (u32, u32) = (280, 190);
const ROW_HEIGHT: u32 = 20;
/// The height of a chart's margins and of its horizontal axis.
const FRAME_HEIGHT: u32 = 56;
const MOST_POINTS: usize = 1500;
/// A sample alone would hide the errors that matter most.
const WORST_POINTS: usize = 30;
const MOST_INPUTS: usize = 20;
/// A line through this few values also shows where they are.
const FEW_POINTS: usize = 12;

pub struct Figure {
    pub title: String,
    pub caption: String,
    pub chart: Chart,
}

impl Figure {
    fn new(title: &str, caption: impl Into<String>, chart: Chart) -> Self {
        Self { title: title.to_owned(), caption: caption.into(), chart }
    }
}

/// Predicted against measured, and the residuals.
pub fn errors(Fit { diagnostics, .. }: &Fit) -> Vec<Figure> {
    let diagnostics = &diagnostics[0];
    let held_out: Vec<_> = diagnostics.held_out.iter().map(|row| (row.measured, row.predicted)).collect();
    let (pairs, mut rows) = match &held_out[..] {
        [] => (&diagnostics.validation[..], counted(diagnostics.validation.len(), "validation row")),
        held_out => (held_out, counted(held_out.len(), "held-out row")),
    };
    if pairs.len() > MOST_POINTS {
        rows = format!("The {WORST_POINTS} largest errors and an even sample of {rows}");
    }
    let pairs = representatives(pairs);
    let residuals: Vec<_> = pairs.iter().map(|(measured, predicted)| (*predicted, measured - predicted)).collect();
    let chart = |x: Axis, y: Axis, reference: [(f64, f64); 2], points: &[(f64, f64)]| {
        let cloud = Series::new(Mark::Cloud, Ink::Blue, points.iter().copied());
        Chart { size: (WIDTH, 280), x, y, series: vec![Series::new(Mark::Dashes, Ink::Grey, reference), cloud] }
    };

    let both = |title| Axis::linear(title, pairs.iter().flat_map(|&(measured, predicted)| [measured, predicted]));
    let (low, high) = both("").ends;
    let agreement = chart(both("measured"), both("predicted"), [(low, low), (high, high)], &pairs);
    let x = Axis::linear("predicted", residuals.iter().map(|point| point.0));
    let y = Axis::linear("measured − predicted", residuals.iter().map(|point| point.1).chain([0.0]));
    let zero = [(x.ends.0, 0.0), (x.ends.1, 0.0)];
    let about_residuals = "A funnel means that some predictions are surer than others; a curve, that they are biased.";
    vec![
        Figure::new("Predicted against measured", format!("{rows}. Perfect predictions lie on the line."), agreement),
        Figure::new("Residuals", about_residuals, chart(x, y, zero, &residuals)),
    ]
}

fn representatives(pairs: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut pairs = pairs.to_vec();
    if pairs.len() > MOST_POINTS {
        pairs.sort_by(|a, b| (b.0 - b.1).abs().total_cmp(&(a.0 - a.1).abs()));
        let others = pairs.split_off(WORST_POINTS);
        let n_sampled = MOST_POINTS - WORST_POINTS;
        pairs.extend((0..n_sampled).map(|at| others[at * others.len() / n_sampled]));
    }
    pairs
}

/// Importance and multipliers, with the inputs in the same order.
pub fn inputs(model: &Model) -> Vec<Figure> {
    let (inputs, summary) = (&model.schema().inputs, model.summary());
    let mut order = summary.inputs_by_importance();
    order.truncate(MOST_INPUTS);
    let shown = |values: &[f64]| order.iter().map(|&at| values[at]).collect::<Vec<_>>();
    let bars = |x: Axis, from: f64, ink: Ink, values: &[f64]| {
        let y = Axis::rows(order.iter().map(|&at| shortened(&inputs[at].name, 24)));
        let origin = Series::new(Mark::Dashes, Ink::Grey, [(from, y.ends.0), (from, y.ends.1)]);
        let bars = Series::new(Mark::Bars(from), ink, values.iter().copied().zip((0..).map(f64::from)));
        Chart { size: (WIDTH, FRAME_HEIGHT + ROW_HEIGHT * values.len() as u32), x, y, series: vec![origin, bars] }
    };

    let (importance, multipliers) = (
        shown(&summary.importance.iter().map(|rise| rise.unwrap_or(0.0)).collect::<Vec<_>>()),
        shown(&summary.multipliers),
    );
    let largest = extremes(importance.iter().copied()).1;
    let mut about_importance = match largest > 0.0 {
        true => "How much the error grows when an input's values are shuffled.",
        false => "Shuffling any one input does not make the error grow.",
    }
    .to_owned();
    if inputs.len() > MOST_INPUTS {
        about_importance += &format!(" These are the first {MOST_INPUTS} of {}.", counted(inputs.len(), "input"));
    }
    let added = Axis::linear("RMSE added", [0.0, if largest > 0.0 { largest } else { 1.0 }]);
    let factor = Axis::logarithmic("multiplier (log scale)", multipliers.iter().copied());
    let about_multipliers = "The factor by which the search stretched or shrank each input for the training.";
    vec![
        Figure::new("Importance", about_importance, bars(added, 0.0, Ink::Blue, &importance)),
        Figure::new("Multipliers", about_multipliers, bars(factor, 1.0, Ink::Orange, &multipliers)),
    ]
}

/// All on one scale, so that a weak effect looks weak.
pub fn effects(fit: &Fit) -> Vec<Figure> {
    let effects = &fit.diagnostics[0].effects;
    let prediction = Axis::linear("prediction", effects.iter().flat_map(|effect| &effect.points).map(|point| point.1));
    let figure = |Effect { column, points }: &Effect| {
        let InputColumn { name, kind } = &fit.model.schema().inputs[*column];
        let (caption, chart) = match kind {
            ColumnKind::Category { levels } => {
                let some = format!("The most frequent {} of {} categories.", points.len(), levels.len());
                (
                    if points.len() < levels.len() { some } else { String::new() },
                    by_category(levels, points, &prediction),
                )
            }
            _ => {
                let x = axis_of(kind, extremes(points.iter().map(|point| point.0)));
                (String::new(), Chart { size: SMALL, x, y: prediction.clone(), series: curve(points) })
            }
        };
        Figure::new(&shortened(name, 50), caption, chart)
    };
    effects.iter().filter(|effect| !effect.points.is_empty()).map(figure).collect()
}

fn by_category(levels: &[String], points: &[(f64, f64)], prediction: &Axis) -> Chart {
    let y = Axis::rows(points.iter().map(|&(code, _)| shortened(&levels[code as usize], 14)));
    let dots = Series::new(Mark::Dots, Ink::Blue, points.iter().map(|point| point.1).zip((0..).map(f64::from)));
    let height = SMALL.1.max(FRAME_HEIGHT + 15 * points.len() as u32);
    Chart { size: (SMALL.0, height), x: prediction.clone(), y, series: vec![dots] }
}

pub fn axis_of(kind: &ColumnKind, (low, high): (f64, f64)) -> Axis {
    let axis = Axis::linear("", [low, high]);
    let (days_per_unit, format) = match kind {
        ColumnKind::Date if high - low >= 5.0 => (1.0, "%Y-%m-%d"),
        ColumnKind::Date => (1.0, "%m-%d %H:%M"),
        ColumnKind::TimeOfDay if high - low >= 0.1 => (1.0 / 24.0, "%H:%M"),
        ColumnKind::TimeOfDay => (1.0 / 24.0, "%H:%M:%S"),
        _ => return axis,
    };
    axis.labelled(|value| {
        let moment = DateTime::from_timestamp((value * days_per_unit * 86_400.0).round() as i64, 0)?;
        Some(moment.format(format).to_string())
    })
}

fn curve(points: &[(f64, f64)]) -> Vec<Series> {
    let marks = [Some(Mark::Line), (points.len() <= FEW_POINTS).then_some(Mark::Dots)];
    marks.into_iter().flatten().map(|mark| Series::new(mark, Ink::Blue, points.iter().copied())).collect()
}

pub fn convergence(history: &[Milestone]) -> Option<Figure> {
    let last = history.last()?;
    let shown = history.iter().step_by(history.len().div_ceil(MOST_POINTS)).chain([last]);
    let mut points: Vec<_> = shown.map(|milestone| (milestone.evaluations as f64, milestone.best_rmse)).collect();
    points.dedup();
    let whole = |count: f64| (count.fract() == 0.0).then(|| count.to_string());
    let x = Axis::linear("candidates", [0.0, last.evaluations as f64]).labelled(whole);
    let y = Axis::linear("best validation RMSE", points.iter().map(|point| point.1));
    let caption = "The best single candidate after each generation, scored on rows that the search saw. \
                   This is no estimate of the error on new rows.";
    Some(Figure::new("Convergence", caption, Chart { size: (WIDTH, 240), x, y, series: curve(&points) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_keeps_the_worst_error() {
        let mut pairs = vec![(1.0, 1.5); 100_000];
        pairs[54_321] = (1.0, -80.0);
        let shown = representatives(&pairs);
        assert!(shown.len() == MOST_POINTS && shown.contains(&(1.0, -80.0)));
    }

    #[test]
    fn dates_and_times_are_labelled_as_such() {
        let svg = |kind, ends| Chart { size: SMALL, x: axis_of(&kind, ends), y: Axis::rows([]), series: vec![] }.svg();
        assert!(svg(ColumnKind::Date, (20_000.0, 20_300.0)).contains("2024-10-04"));
        assert!(svg(ColumnKind::TimeOfDay, (6.0, 18.0)).contains("06:00"));
    }
}
