//! The live part of a page: the model as `ofr export --format js` writes it, and the scripts that draw it.

use askama::Template;
use ofr_data::{ColumnKind, InputColumn};
use ofr_model::{ColumnRange, Format, Model, Response};
use serde_json::{Value, json};

use crate::text::{NAME_WIDTH, shortened};

/// A page with a larger model could not be mailed, and would take long to open.
const MOST_MODEL_BYTES: usize = 20_000_000;
/// A column of whole numbers with more values than this counts something. With fewer they are a design's levels.
const MOST_DESIGN_LEVELS: f64 = 5.0;
/// A prediction is shown to about this share of the model's error.
const SHARE_OF_ERROR: f64 = 0.05;

const LIBRARIES: &str = concat!(
    "/*\n",
    include_str!("../vendor/LICENSE"),
    "*/\n",
    include_str!("../vendor/d3-array.min.js"),
    include_str!("../vendor/d3-contour.min.js"),
);
/// Each comes after those that it imports, since they become one module.
const SCRIPTS: [&str; 10] = [
    include_str!("../scripts/state.js"),
    include_str!("../scripts/dom.js"),
    include_str!("../scripts/axes.js"),
    include_str!("../scripts/support.js"),
    include_str!("../scripts/controls.js"),
    include_str!("../scripts/readout.js"),
    include_str!("../scripts/profiler.js"),
    include_str!("../scripts/surface.js"),
    include_str!("../scripts/contour.js"),
    include_str!("../scripts/main.js"),
];

/// How the live part opens.
pub struct Opening<'a> {
    /// The settings.
    pub start: &'a [f64],
    /// Further settings, which a button with `data-settings` of 1 or more goes to.
    pub choices: &'a [Vec<f64>],
    /// For each input, the ends of its slider, if they are not those of the stretches that hold training values.
    pub ends: Option<Vec<(f64, f64)>>,
    /// For each target, the limits of its spec, which may be infinite.
    pub specs: Vec<(f64, f64)>,
    /// The contour plot's target.
    pub target: usize,
    /// Its inputs, if not the two numbers that matter most to that target.
    pub pair: Option<[usize; 2]>,
    /// The levels of interval to show. The first that every target has is taken.
    pub levels: &'a [f64],
}

#[derive(Template)]
#[template(path = "live.html")]
pub struct Live {
    /// As a percentage.
    level: Option<f32>,
    /// None if the model is too large.
    module: Option<String>,
    setup: String,
    libraries: &'static str,
    script: String,
}

impl Live {
    pub fn new(model: &Model, opening: &Opening) -> Self {
        let level = opening.levels.iter().copied().find(|&level| model.check_level(level).is_ok());
        let module = model.export(Format::Js, level).expect("the level was checked");
        let module = String::from_utf8(module).expect("a module is text");
        let lines = SCRIPTS.iter().flat_map(|script| script.lines()).filter(|line| !line.starts_with("import "));
        Self {
            level: level.map(|level| (100.0 * level) as f32),
            module: (module.len() <= MOST_MODEL_BYTES).then_some(module),
            // Only a string can hold this sign, and with it a name could end the script element.
            setup: setup(model, opening).to_string().replace('<', "\\u003c"),
            libraries: LIBRARIES,
            script: lines.collect::<Vec<_>>().join("\n"),
        }
    }
}

/// A number that is not finite becomes `null`.
fn setup(model: &Model, opening: &Opening) -> Value {
    let (schema, support) = (model.schema(), model.support());
    let mut inputs = Vec::new();
    for (at, column) in schema.inputs.iter().enumerate() {
        let (range, spans) = (&support.ranges[at], &support.spans[at]);
        let of_spans =
            spans.first().zip(spans.last()).map_or((range.low, range.high), |(first, last)| (first.0, last.1));
        inputs.push(input(column, range, spans, opening.ends.as_ref().map_or(of_spans, |ends| ends[at])));
    }
    let mut targets = Vec::new();
    for (name, response) in schema.targets.iter().zip(model.responses()) {
        targets.push(json!({ "name": shortened(name, NAME_WIDTH), "resolution": resolution(response) }));
    }
    let mut main = model.responses()[opening.target].summary.inputs_by_importance();
    // Contours read best over numbers.
    main.sort_by_key(|&input| matches!(schema.inputs[input].kind, ColumnKind::Category { .. }));
    main.truncate(2);
    json!({
        "inputs": inputs,
        "order": by_importance(model),
        "targets": targets,
        "ties": support.ties,
        "chain": support.factors.to_json(),
        "start": opening.start,
        "choices": opening.choices,
        "specs": opening.specs,
        "target": opening.target,
        "pair": opening.pair.map_or(main, Vec::from),
    })
}

fn input(
    InputColumn { name, kind }: &InputColumn,
    range: &ColumnRange,
    spans: &[(f64, f64)],
    ends: (f64, f64),
) -> Value {
    let (word, levels) = match kind {
        ColumnKind::Number => ("number", None),
        ColumnKind::Date => ("date", None),
        ColumnKind::TimeOfDay => ("time", None),
        ColumnKind::Category { levels } => {
            ("category", Some(levels.iter().map(|level| shortened(level, NAME_WIDTH)).collect::<Vec<_>>()))
        }
    };
    let n_values: f64 = spans.iter().map(|(low, high)| high - low + 1.0).sum();
    let is_switch = (range.low, range.high) == (0.0, 1.0);
    let is_count = *kind == ColumnKind::Number && (n_values > MOST_DESIGN_LEVELS || is_switch);
    // A number moves freely between its levels, but not through wide gaps between clusters.
    let has_levels = levels.is_none() && spans.iter().all(|(low, high)| low == high);
    json!({
        "name": shortened(name, NAME_WIDTH), "kind": word, "levels": levels,
        "low": range.low, "high": range.high, "hasMissing": range.has_missing, "ends": ends,
        "isWhole": range.whole && (is_count || *kind == ColumnKind::Date),
        "spans": if has_levels { &[] } else { spans },
    })
}

/// The smallest difference between predictions that is worth showing.
fn resolution(Response { summary, mean, .. }: &Response) -> f64 {
    let error = summary.held_out.as_ref().map_or(summary.validation_rmse, |score| score.rmse);
    let without_error = if mean.offset == 0.0 { 1.0 } else { 1e-4 * mean.offset.abs() };
    if error.is_normal() { SHARE_OF_ERROR * error } else { without_error }
}

/// Every target's most important input, then every target's second, and so on.
fn by_importance(model: &Model) -> Vec<usize> {
    let mut best_ranks = vec![usize::MAX; model.schema().inputs.len()];
    for response in model.responses() {
        for (rank, input) in response.summary.inputs_by_importance().into_iter().enumerate() {
            best_ranks[input] = best_ranks[input].min(rank);
        }
    }
    let mut order: Vec<usize> = (0..best_ranks.len()).collect();
    order.sort_by_key(|&input| best_ranks[input]);
    order
}
