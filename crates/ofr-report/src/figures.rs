//! A chart with the words that say how to read it, and what several charts share.

use chrono::DateTime;
use ofr_core::Milestone;
use ofr_data::ColumnKind;

use crate::text::counted;
use crate::{Axis, Chart, Ink, Mark, Series};

pub const WIDTH: u32 = 380;
const MOST_MILESTONES: usize = 500;
/// A line through this few values also shows where they are.
const FEW_POINTS: usize = 12;

pub struct Figure {
    pub title: String,
    pub caption: String,
    pub chart: Chart,
}

impl Figure {
    pub fn new(title: &str, caption: impl Into<String>, chart: Chart) -> Self {
        Self { title: title.to_owned(), caption: caption.into(), chart }
    }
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

pub fn curve(points: &[(f64, f64)], ink: Ink) -> Vec<Series> {
    let marks = [Some(Mark::Line), (points.len() <= FEW_POINTS).then_some(Mark::Dots)];
    marks.into_iter().flatten().map(|mark| Series::new(mark, ink, points.iter().copied())).collect()
}

pub fn convergence(history: &[Milestone]) -> Option<Figure> {
    let last = history.last()?;
    let shown = history.iter().step_by(history.len().div_ceil(MOST_MILESTONES)).chain([last]);
    let mut points: Vec<_> = shown.map(|milestone| (milestone.evaluations as f64, milestone.best_rmse)).collect();
    points.dedup();
    let whole = |count: f64| (count.fract() == 0.0).then(|| count.to_string());
    let x = Axis::linear("candidates", [0.0, last.evaluations as f64]).labelled(whole);
    let y = Axis::linear("best validation RMSE", points.iter().map(|point| point.1));
    let caption = format!(
        "The best of {} after each generation, scored on rows that the search saw. \
         This is no estimate of the error on new rows.",
        counted(last.evaluations, "network")
    );
    Some(Figure::new("Convergence", caption, Chart { size: (WIDTH, 240), x, y, series: curve(&points, Ink::Blue) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_and_times_are_labelled_as_such() {
        let svg =
            |kind, ends| Chart { size: (280, 190), x: axis_of(&kind, ends), y: Axis::rows([]), series: vec![] }.svg();
        assert!(svg(ColumnKind::Date, (20_000.0, 20_300.0)).contains("2024-10-04"));
        assert!(svg(ColumnKind::TimeOfDay, (6.0, 18.0)).contains("06:00"));
    }
}
