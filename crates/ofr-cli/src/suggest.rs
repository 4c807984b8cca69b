//! `ofr suggest`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use ofr_core::Model;
use ofr_data::{ColumnKind, Schema, significant};
use ofr_decide::{Choice, Column, Outcome, Request, Suggestions, percent};
use serde_json::{Map, Value, json};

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
        let found = ofr_decide::suggest(&model, &request).map_err(explain)?;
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

/// A column for each choice: the responses, the free inputs, then the fixed ones.
fn as_text(schema: &Schema, found: &Suggestions) -> String {
    let numbers = (1..=found.choices.len()).map(|number| format!("choice {number}"));
    let mut lines = vec![[String::new()].into_iter().chain(numbers).collect()];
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
