//! The page of a check: whether a model's stated error holds on new rows. Its layout is in `templates`.

use askama::Template;
use ofr_core::check::{Check, Measurement, Rows, TargetCheck};
use ofr_data::InputColumn;
use ofr_data::transform::extremes;

use crate::errors::{WORST_POINTS, representatives};
use crate::figures::{self, Figure};
use crate::text::{counted, shortened};
use crate::{Axis, Chart, Ink, Mark, Series};

const SIZE: (u32, u32) = (380, 280);
/// For all targets together, which keeps the page small.
const MOST_POINTS: usize = 3000;
const NAME_WIDTH: usize = 120;
const SENTENCE_WIDTH: usize = 1000;

/// The report of `check`: one HTML document, with no script and no link.
pub fn check_page(check: &Check) -> String {
    let page = Page {
        facts: [counted(check.rows, "new row"), counted(check.targets.len(), "target")],
        verdict: shortened(&check.verdict_text(), SENTENCE_WIDTH),
        tone: match check.holds {
            Some(true) => "good",
            Some(false) => "bad",
            None => "doubtful",
        },
        remarks: sentences(&check.remarks()),
        targets: check.targets.iter().map(|target| section(check, target)).collect(),
        inputs: cells(&check.inputs_table()),
    };
    page.render().expect("writing into a string cannot fail")
}

#[derive(Template)]
#[template(path = "check.html")]
struct Page {
    facts: [String; 2],
    verdict: String,
    tone: &'static str,
    remarks: String,
    targets: Vec<Section>,
    inputs: Rows,
}

struct Section {
    name: String,
    findings: String,
    figures: Rows,
    charts: [Figure; 2],
    periods: Rows,
}

fn section(check: &Check, target: &TargetCheck) -> Section {
    let shown = representatives(&target.measurements, MOST_POINTS / check.targets.len(), Measurement::error);
    Section {
        name: shortened(&target.target, NAME_WIDTH),
        findings: sentences(&target.findings()),
        figures: cells(&target.figures_table()),
        charts: [agreement(&shown, target.measurements.len()), course(&shown, target, check.clock.as_ref())],
        periods: cells(&target.periods_table()),
    }
}

fn sentences(lines: &[String]) -> String {
    lines.iter().map(|line| shortened(line, SENTENCE_WIDTH)).collect::<Vec<_>>().join(" ")
}

fn cells(table: &Rows) -> Rows {
    table.iter().map(|row| row.iter().map(|cell| shortened(cell, NAME_WIDTH)).collect()).collect()
}

/// The rows within their interval and those outside it, each at the place that `point` gives.
fn clouds(rows: &[Measurement], point: impl Fn(&Measurement) -> (f64, f64)) -> [Series; 2] {
    let (outside, within): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.is_covered == Some(false));
    [(Ink::Blue, within), (Ink::Orange, outside)]
        .map(|(ink, rows)| Series::new(Mark::Cloud, ink, rows.into_iter().map(&point)))
}

fn agreement(shown: &[Measurement], n_rows: usize) -> Figure {
    let values: Vec<f64> = shown.iter().flat_map(|row| [row.measured, row.predicted]).collect();
    let [x, y] = ["measured", "predicted"].map(|title| Axis::linear(title, values.iter().copied()));
    let mut series = vec![Series::new(Mark::Dashes, Ink::Grey, [(x.ends.0, x.ends.0), (x.ends.1, x.ends.1)])];
    series.extend(clouds(shown, |row| (row.measured, row.predicted)));

    let mut caption = "Perfect predictions lie on the line.".to_owned();
    if shown[0].is_covered.is_some() {
        caption += " Orange rows lie outside their 90% interval, as one in ten may.";
    }
    if shown.len() < n_rows {
        caption += &format!(" The charts show the {WORST_POINTS} largest errors and a random sample of the others.");
    }
    Figure { title: "Predicted against measured".to_owned(), caption, chart: Chart { size: SIZE, x, y, series } }
}

fn course(shown: &[Measurement], target: &TargetCheck, clock: Option<&InputColumn>) -> Figure {
    let place = |row: &Measurement| row.time.unwrap_or(row.line as f64);
    let places = shown.iter().map(place);
    let x = match clock {
        Some(clock) => figures::axis_of(&clock.kind, extremes(places)),
        None => Axis::linear("line of the table", places),
    };
    let band = target.promised.iter().flat_map(|promised| [-promised.rmse, promised.rmse]);
    let levels: Vec<f64> = band.chain([0.0]).collect();
    let y = Axis::linear("measured − predicted", shown.iter().map(Measurement::error).chain(levels.iter().copied()));

    let mut series = Vec::from(clouds(shown, |row| (place(row), row.error())));
    for &level in &levels {
        series.push(Series::new(Mark::Dashes, Ink::Grey, [(x.ends.0, level), (x.ends.1, level)]));
    }
    let (mut biases, mut start) = (Vec::new(), 0);
    for period in &target.periods {
        biases.push((place(&target.measurements[start + period.errors.rows / 2]), period.errors.bias));
        start += period.errors.rows;
    }
    series.push(Series::new(Mark::Line, Ink::Green, biases));

    let mut caption = "A step or a slope means that the process has changed.".to_owned();
    if target.promised.is_some() {
        caption += " The outer dashes are the stated RMSE.";
    }
    if !target.periods.is_empty() {
        caption += " The green line is each period's bias.";
    }
    let title = if clock.is_some() { "Errors over time" } else { "Errors row by row" }.to_owned();
    Figure { title, caption, chart: Chart { size: SIZE, x, y, series } }
}
