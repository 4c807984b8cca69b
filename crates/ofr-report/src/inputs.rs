//! The charts of what the inputs do: their importance, their effects and their interactions.

use ofr_data::transform::extremes;
use ofr_data::{ColumnKind, InputColumn, significant};
use ofr_model::Summary;

use crate::effects::{Effect, Interaction};
use crate::figures::{Figure, WIDTH, axis_of, curve};
use crate::text::{counted, listed, shortened};
use crate::{Axis, Chart, Ink, Mark, Series};

const SMALL: (u32, u32) = (280, 190);
const ROW_HEIGHT: u32 = 20;
/// The height of a chart's margins and of its horizontal axis.
const FRAME_HEIGHT: u32 = 56;
const MOST_INPUTS: usize = 20;
/// The finding names at most so many inputs, and none with less than this share of the greatest importance.
const MOST_NAMED: usize = 4;
const NAMED_SHARE: f64 = 0.1;
const LINE_INKS: [Ink; 3] = [Ink::Blue, Ink::Orange, Ink::Green];

/// A figure with its key apart from its chart, where it covers no line.
pub struct KeyedFigure {
    pub figure: Figure,
    /// Each line's colour and meaning.
    pub key: Vec<(String, String)>,
}

/// Which inputs matter most and which interact, in a sentence or two.
pub fn finding(inputs: &[InputColumn], summary: &Summary, interactions: &[Interaction]) -> String {
    let name = |input: usize| shortened(&inputs[input].name, 40);
    let largest = extremes(summary.importance.iter().flatten().copied()).1;
    let mut main = summary.inputs_by_importance();
    main.retain(|&input| summary.importance[input].is_some_and(|rise| rise > 0.0 && rise >= NAMED_SHARE * largest));
    let names: Vec<String> = main.iter().take(MOST_NAMED).map(|&input| name(input)).collect();
    let mut text = match names.len() {
        0 if summary.importance.contains(&None) => "Which inputs matter was not measured.".to_owned(),
        0 => "No input clearly matters.".to_owned(),
        1 => format!("{} matters most.", names[0]),
        _ => format!("{} matter most.", listed(&names)),
    };
    if let Some(Interaction { inputs: [a, b], .. }) = interactions.first() {
        text += &format!(" {} and {} interact: what one does depends on the other.", name(*a), name(*b));
    }
    text
}

/// `ranges` has the 95% range of each input's importance, where that is known.
pub fn importance(inputs: &[InputColumn], summary: &Summary, ranges: &[Option<(f64, f64)>]) -> Figure {
    let (mut names, mut rises, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    for (input, row) in shown(summary).into_iter().zip((0..).map(f64::from)) {
        let (name, rise) = (&inputs[input].name, summary.importance[input]);
        names.push(if rise.is_some() { shortened(name, 24) } else { format!("{} (unknown)", shortened(name, 14)) });
        rises.extend(rise.map(|rise| (rise, row)));
        ends.extend(ranges.get(input).copied().flatten().into_iter().flat_map(|(low, high)| [(low, row), (high, row)]));
    }
    let mut caption = "How much the error grows when an input's values are shuffled.".to_owned();
    if !ends.is_empty() {
        caption += " The lines are 95% ranges.";
    }
    if inputs.len() > MOST_INPUTS {
        caption += &format!(" These are the first {MOST_INPUTS} of {}.", counted(inputs.len(), "input"));
    }
    let x = Axis::linear("RMSE added", rises.iter().chain(&ends).map(|point| point.0).chain([0.0]));
    let mut chart = bars(x, names, 0.0, Series::new(Mark::Bars(0.0), Ink::Blue, rises));
    chart.series.push(Series::new(Mark::Ranges, Ink::Black, ends));
    Figure::new("Importance", caption, chart)
}

/// With the inputs in the order of [`importance`]. There is none if the search left them all equal.
pub fn multipliers(inputs: &[InputColumn], summary: &Summary) -> Option<Figure> {
    if summary.multipliers.iter().all(|&multiplier| multiplier == summary.multipliers[0]) {
        return None;
    }
    let order = shown(summary);
    let values: Vec<f64> = order.iter().map(|&input| summary.multipliers[input]).collect();
    let names = order.iter().map(|&input| shortened(&inputs[input].name, 24)).collect();
    let x = Axis::logarithmic("multiplier (log scale)", values.iter().copied());
    let series = Series::new(Mark::Bars(1.0), Ink::Orange, values.into_iter().zip((0..).map(f64::from)));
    let caption = "The factor by which the search stretched or shrank each input for the training.";
    Some(Figure::new("Multipliers", caption, bars(x, names, 1.0, series)))
}

fn shown(summary: &Summary) -> Vec<usize> {
    summary.inputs_by_importance().into_iter().take(MOST_INPUTS).collect()
}

fn bars(x: Axis, names: Vec<String>, from: f64, bars: Series) -> Chart {
    let (height, y) = (FRAME_HEIGHT + ROW_HEIGHT * names.len() as u32, Axis::rows(names));
    let origin = Series::new(Mark::Dashes, Ink::Grey, [(from, y.ends.0), (from, y.ends.1)]);
    Chart { size: (WIDTH, height), x, y, series: vec![origin, bars] }
}

/// All on one scale, so that a weak effect looks weak.
pub fn effects(inputs: &[InputColumn], effects: &[Effect]) -> Vec<Figure> {
    let prediction = Axis::linear("prediction", effects.iter().flat_map(|effect| &effect.points).map(|point| point.1));
    let mut figures = Vec::new();
    for Effect { input, points } in effects {
        let InputColumn { name, kind } = &inputs[*input];
        let chart = along(kind, &[points], &prediction, SMALL, "");
        figures.push(Figure::new(&shortened(name, 50), some_categories(kind, points.len()), chart));
    }
    figures
}

pub fn interaction(inputs: &[InputColumn], interaction: &Interaction) -> KeyedFigure {
    let [first, second] = interaction.inputs.map(|input| &inputs[input]);
    let names = [first, second].map(|input| shortened(&input.name, 30));
    let lines: Vec<&[(f64, f64)]> = interaction.lines.iter().map(|(_, points)| &points[..]).collect();
    let prediction = Axis::linear("prediction", lines.iter().copied().flatten().map(|point| point.1));
    let caption = format!(
        "Without an interaction the lines would be parallel. They stray from that by typically {}.",
        significant(interaction.strength, 2)
    );
    let mut key = Vec::new();
    for (ink, (level, _)) in LINE_INKS.into_iter().zip(&interaction.lines) {
        key.push((
            ink.css(),
            format!("{} = {}", names[1], shortened(&spelled(second, *level, &interaction.lines), 30)),
        ));
    }
    let chart = along(&first.kind, &lines, &prediction, (WIDTH, 220), &names[0]);
    KeyedFigure { figure: Figure::new(&format!("{} with {}", names[0], names[1]), caption, chart), key }
}

/// A line's level, with a few more digits than tell it from the others.
fn spelled<T>(input: &InputColumn, level: f64, lines: &[(f64, T)]) -> String {
    let gap = lines.windows(2).map(|pair| pair[1].0 - pair[0].0).fold(f64::INFINITY, f64::min);
    let digits = 3 + libm::log10(level.abs() / gap).clamp(0.0, 14.0) as usize;
    let (exact, rounded) = (input.spell(level), significant(level, digits));
    if input.kind == ColumnKind::Number && rounded.len() < exact.len() { rounded } else { exact }
}

/// Predictions along an input. Categories are rows, so that their names can be read.
fn along(kind: &ColumnKind, lines: &[&[(f64, f64)]], prediction: &Axis, size: (u32, u32), title: &str) -> Chart {
    let (values, mut series) = (lines[0].iter().map(|point| point.0), Vec::new());
    let ColumnKind::Category { levels } = kind else {
        let x = axis_of(kind, extremes(values)).titled(title);
        let series = lines.iter().zip(LINE_INKS).flat_map(|(points, ink)| curve(points, ink)).collect();
        return Chart { size, x, y: prediction.clone(), series };
    };
    for (points, ink) in lines.iter().zip(LINE_INKS) {
        let dots = points.iter().map(|point| point.1).zip((0..).map(f64::from));
        series.extend((lines.len() > 1).then(|| Series::new(Mark::Line, ink, dots.clone())));
        series.push(Series::new(Mark::Dots, ink, dots));
    }
    let height = size.1.max(FRAME_HEIGHT + 15 * values.len() as u32);
    let y = Axis::rows(values.map(|code| shortened(&levels[code as usize], 14)));
    Chart { size: (size.0, height), x: prediction.clone(), y, series }
}

fn some_categories(kind: &ColumnKind, n_shown: usize) -> String {
    match kind {
        ColumnKind::Category { levels } if n_shown < levels.len() => {
            format!("The most frequent {n_shown} of {} categories.", levels.len())
        }
        _ => String::new(),
    }
}
