//! `ofr suggest`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use ofr_core::Model;
use ofr_data::{ColumnKind, Schema, significant};
use ofr_decide::{Choice, Column, Outcome, Request, Suggestions, percent};
use serde_json::{Map, Value, json};

use crate::fit::this_command;
use crate::question::{GoalOptions, SpaceOptions, explain};
use crate::{predict, terminal};

/// Find the settings that serve your goals and meet your specs, according to a model
#[derive(Args)]
#[command(after_help = "Examples:
  ofr suggest model.ofr --minimize --fix diameter=20 --range feed=0.01..0.02
  ofr suggest model.ofr --maximize feed --spec roundness=..2 --spec tool_life=300..")]
pub struct Suggest {
    /// A model that `ofr fit` saved
    model: PathBuf,
    /// The most choices to show [default: 3, and 5 for a trade-off]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Request::MAX_COUNT as u64))]
    count: Option<usize>,
    /// The chance of meeting all specs that the goals must leave
    #[arg(long, value_name = "P", value_parser = predict::level, default_value_t = Request::USUAL_PROBABILITY)]
    chance: f64,
    /// The probability that the bounds hold the measured value
    #[arg(long, value_name = "LEVEL", value_parser = predict::level, default_value_t = Request::USUAL_PROBABILITY)]
    interval: f64,
    /// The seed of the search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write a page with the choices, in which to try the model
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    goals: GoalOptions,
    #[command(flatten)]
    space: SpaceOptions,
}

impl Suggest {
    pub fn run(self) -> anyhow::Result<()> {
        let model = Model::load(&self.model)?;
        let (schema, names) = (model.schema(), Column::names(model.schema()));
        let request = Request {
            goals: self.goals.goals(&names)?,
            space: self.space.space(&names)?,
            count: self.count,
            level: self.interval,
            chance: self.chance,
            seed: self.seed,
        };
        if let Some(report) = &self.report {
            ofr_data::check_output(report, &[&self.model])?;
        }
        let found = ofr_decide::suggest(&model, &request).map_err(explain)?;
        if let Some(report) = &self.report {
            let page = ofr_report::choices_page(&model, &as_choices(&model, &found), &this_command());
            ofr_data::save(report, page.as_bytes())?;
        }
        terminal::notify(found.notes.iter().map(|note| terminal::printable(note)));
        terminal::print(if self.json { format!("{:#}", as_json(schema, &found)) } else { as_text(schema, &found) })
    }
}

fn as_json(schema: &Schema, found: &Suggestions) -> Value {
    let binding = found.binding.iter().map(|&spec| &schema.targets[found.specs[spec].response]);
    let trade_off = found.trade_off.iter().map(|&goal| found.goals[goal].column.name(schema));
    let mut json = json!({
        "targets": schema.targets,
        "level": found.level,
        "reached": found.reached,
        "specs_met": (!found.specs.is_empty()).then_some(found.binding.is_empty()),
        "binding": binding.collect::<Vec<_>>(),
        "trade_off": trade_off.collect::<Vec<_>>(),
        "choices": found.choices.iter().map(|choice| choice_as_json(schema, choice)).collect::<Vec<_>>(),
        "notes": found.notes,
    });
    if let [only] = &schema.targets[..] {
        json["target"] = json!(only);
    }
    json
}

fn choice_as_json(schema: &Schema, choice: &Choice) -> Value {
    let (mut inputs, mut responses) = (Map::new(), Map::new());
    for (input, &value) in schema.inputs.iter().zip(&choice.inputs) {
        let cell = if input.kind == ColumnKind::Number { json!(value) } else { json!(input.spell(value)) };
        inputs.insert(input.name.clone(), cell);
    }
    for (name, outcome) in schema.targets.iter().zip(&choice.outcomes) {
        responses.insert(name.clone(), outcome_as_json(outcome));
    }
    let mut json = if let [only] = &choice.outcomes[..] { outcome_as_json(only) } else { json!({}) };
    json["chance"] = json!(choice.chance);
    json["inputs"] = inputs.into();
    json["responses"] = responses.into();
    json
}

fn outcome_as_json(outcome: &Outcome) -> Value {
    let (lower, upper) = outcome.interval.unzip();
    json!({"prediction": outcome.prediction, "lower": lower, "upper": upper, "chance": outcome.chance})
}

/// The contours are first those of a goal or else of a spec, over the two free inputs that matter most to it.
fn as_choices(model: &Model, found: &Suggestions) -> ofr_report::Choices {
    let schema = model.schema();
    let mut specs = vec![(f64::NEG_INFINITY, f64::INFINITY); schema.targets.len()];
    for spec in &found.specs {
        specs[spec.response] = (spec.low, spec.high);
    }
    let of_goal = found.goals.iter().find_map(|goal| match goal.column {
        Column::Response(target) => Some(target),
        Column::Input(_) => None,
    });
    let target = of_goal.or(found.specs.first().map(|spec| spec.response)).unwrap_or(0);
    let mut inputs = model.responses()[target].summary.inputs_by_importance();
    inputs.sort_by_key(|&input| found.fixed[input]);
    let mut trade_off = Vec::new();
    for column in found.trade_off.iter().map(|&goal| found.goals[goal].column) {
        let values = found.choices.iter().map(|choice| choice.value(column)).collect();
        trade_off.push((column.name(schema).to_owned(), values));
    }
    ofr_report::Choices {
        settings: found.choices.iter().map(|choice| choice.inputs.clone()).collect(),
        lines: lines(schema, found),
        specs,
        target,
        pair: inputs.first_chunk().copied(),
        trade_off,
        level: found.level,
        notes: found.notes.clone(),
    }
}

/// A column for each choice: the responses, the free inputs, then the fixed ones.
fn lines(schema: &Schema, found: &Suggestions) -> Vec<Vec<String>> {
    let mut lines = Vec::new();
    lines.extend(line(found, "chance of meeting all specs".to_owned(), |choice| choice.chance.map(percent)));
    for (at, name) in schema.targets.iter().enumerate() {
        let level = (100.0 * found.level.unwrap_or_default()) as f32;
        lines.extend(line(found, format!("predicted {name}"), |own| Some(significant(own.outcomes[at].prediction, 4))));
        lines.extend(line(found, format!("  {level}% interval"), |choice| {
            let (lower, upper) = choice.outcomes[at].interval?;
            Some(format!("{} to {}", significant(lower, 4), significant(upper, 4)))
        }));
        if let Some(spec) = found.specs.iter().find(|spec| spec.response == at) {
            let label = format!("  chance of {}", spec.bounds_text());
            lines.extend(line(found, label, |choice| choice.outcomes[at].chance.map(percent)));
        }
    }
    lines.push(vec![String::new()]);
    for (is_fixed, mark) in [(false, ""), (true, " (fixed)")] {
        for (at, input) in schema.inputs.iter().enumerate().filter(|&(at, _)| found.fixed[at] == is_fixed) {
            lines.extend(line(found, format!("{}{mark}", input.name), |choice| Some(input.spell(choice.inputs[at]))));
        }
    }
    lines
}

fn as_text(schema: &Schema, found: &Suggestions) -> String {
    let numbers = (1..=found.choices.len()).map(|number| format!("choice {number}"));
    let mut lines = lines(schema, found);
    lines.insert(0, [String::new()].into_iter().chain(numbers).collect());
    let traded: Vec<&str> = found.trade_off.iter().map(|&goal| found.goals[goal].column.name(schema)).collect();
    match traded.split_first() {
        Some((first, others)) => {
            let heading = format!("The goals pull apart: each choice gives up {first} for {}.", others.join(" or "));
            format!("{}\n\n{}", terminal::printable(&heading), terminal::columns(lines))
        }
        None => terminal::columns(lines),
    }
}

/// The label and a cell for each choice, if they have one.
fn line(found: &Suggestions, label: String, cell: impl Fn(&Choice) -> Option<String>) -> Option<Vec<String>> {
    [Some(label)].into_iter().chain(found.choices.iter().map(cell)).collect()
}
