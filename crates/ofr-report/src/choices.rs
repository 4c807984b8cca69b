//! The page of suggested settings. Its layout is in `templates`.

use askama::Template;
use ofr_model::Model;

use crate::figures::{Figure, WIDTH};
use crate::live::{Live, Opening};
use crate::text::{NAME_WIDTH, shortened, shown_command};
use crate::{Axis, Chart, Ink, Mark, Series};

/// Suggested settings, as a page shows them.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// At least one, the best first. Each is a row for the model.
    pub settings: Vec<Vec<f64>>,
    /// The lines of the table that describes them: a label and a cell for each choice, or none for a gap.
    pub lines: Vec<Vec<String>>,
    /// For each of the model's targets, the limits of its spec, which may be infinite.
    pub specs: Vec<(f64, f64)>,
    /// The target whose contours are shown first.
    pub target: usize,
    /// The two inputs that they are shown over, if not those that matter most to it.
    pub pair: Option<[usize; 2]>,
    /// The goals that pull apart, each with its name and its value at every choice.
    pub trade_off: Vec<(String, Vec<f64>)>,
    /// The level of the intervals, if there are any.
    pub level: Option<f64>,
    /// What the reader should know before trusting them.
    pub notes: Vec<String>,
}

/// One HTML document with the `choices`, in which the model opens at the first of them. It fetches nothing.
///
/// `command` is shown as the way to repeat the search, unless it is empty.
pub fn choices_page(model: &Model, choices: &Choices, command: &str) -> String {
    let Choices { settings, target, pair, .. } = choices;
    let (specs, levels) = (choices.specs.clone(), choices.level.as_slice());
    let opening =
        Opening { start: &settings[0], choices: settings, ends: None, specs, target: *target, pair: *pair, levels };
    let cells = |line: &Vec<String>| line.iter().map(|cell| shortened(cell, NAME_WIDTH)).collect();
    let page = Page {
        n_choices: settings.len(),
        lines: choices.lines.iter().map(cells).collect(),
        notes: choices.notes.iter().map(|note| shortened(note, 1000)).collect(),
        trade_off: trade_off(&choices.trade_off),
        live: Live::new(model, &opening),
        command: shown_command(command),
    };
    page.render().expect("writing into a string cannot fail")
}

#[derive(Template)]
#[template(path = "choices.html")]
struct Page<'a> {
    n_choices: usize,
    lines: Vec<Vec<String>>,
    notes: Vec<String>,
    trade_off: Vec<Figure>,
    live: Live,
    command: &'a str,
}

/// Each further goal against the first.
fn trade_off(goals: &[(String, Vec<f64>)]) -> Vec<Figure> {
    let mut figures = Vec::new();
    for other in goals.iter().skip(1) {
        let [(x_name, xs), (y_name, ys)] = [&goals[0], other].map(|(name, values)| (shortened(name, 30), values));
        let points = || xs.iter().copied().zip(ys.iter().copied());
        let mut series = Vec::from_iter((goals.len() == 2).then(|| Series::new(Mark::Line, Ink::Blue, points())));
        series.push(Series::new(Mark::Numbers, Ink::Blue, points()));
        let (x, y) = (Axis::linear(&x_name, xs.iter().copied()), Axis::linear(&y_name, ys.iter().copied()));
        let caption = "The goals pull apart: no choice is best in both.";
        figures.push(Figure::new(
            &format!("{y_name} against {x_name}"),
            caption,
            Chart { size: (WIDTH, 280), x, y, series },
        ));
    }
    figures
}
