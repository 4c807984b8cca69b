//! `ofr suggest`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{ArgGroup, Args};
use ofr_core::Model;
use ofr_data::significant;
use ofr_data::{ColumnKind, InputColumn, Schema};
use ofr_decide::{Choice, Constraint, Goal, Request, Suggestions};
use serde_json::{Map, Value, json};

use crate::options::WrongCall;
use crate::{predict, terminal};

const USUAL_LEVEL: f64 = 0.9;

/// Find the settings for which a model predicts the best result
#[derive(Args)]
#[command(group = ArgGroup::new("goal").required(true))]
#[command(after_help = "Example:\n  ofr suggest model.ofr --minimize --fix diameter=20 --range feed=0.01..0.02")]
pub struct Suggest {
    /// A model that `ofr fit` saved
    model: PathBuf,
    /// Make the target low
    #[arg(long, group = "goal")]
    minimize: bool,
    /// Make the target high
    #[arg(long, group = "goal")]
    maximize: bool,
    /// Bring the target to this value
    #[arg(long, group = "goal", value_name = "VALUE", allow_hyphen_values = true, value_parser = finite)]
    reach: Option<f64>,
    /// Hold an input at a value
    #[arg(long, value_name = "COL=VALUE")]
    fix: Vec<String>,
    /// Keep an input within bounds; one of the two may be left out
    #[arg(long, value_name = "COL=LOW..HIGH")]
    range: Vec<String>,
    /// The most choices to show
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Request::MAX_COUNT as u64))]
    count: usize,
    /// The probability that the bounds hold the measured value
    #[arg(long, value_name = "LEVEL", value_parser = predict::level, default_value_t = USUAL_LEVEL)]
    interval: f64,
    /// The seed of the search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Suggest {
    pub fn run(self) -> anyhow::Result<()> {
        let model = Model::load(&self.model)?;
        let schema = model.schema();
        let fixed = self.fix.iter().map(|argument| fixed(schema, argument));
        let constraints = fixed.chain(self.range.iter().map(|argument| bounded(schema, argument)));
        let goal = self.reach.map_or(if self.minimize { Goal::Minimize } else { Goal::Maximize }, Goal::Reach);
        let request =
            Request { goal, constraints: constraints.collect::<Result<_, _>>()?, count: self.count, seed: self.seed };
        let mut found = ofr_decide::suggest(&model, &request)?;
        let interval = model.check_level(self.interval).map(|()| &model);
        let interval = interval.inspect_err(|why| found.notes.push(format!("no interval is shown: {why}"))).ok();
        terminal::notify(found.notes.iter().map(|note| terminal::printable(note)));
        terminal::print(if self.json {
            format!("{:#}", self.as_json(schema, &found, interval))
        } else {
            self.as_text(schema, &request, &found.choices, interval)
        })
    }

    fn bounds(&self, model: &Model, row: &[f64]) -> (f64, f64) {
        let estimate = model
            .estimate(ndarray::aview1(row).insert_axis(ndarray::Axis(0)), self.interval)
            .expect("the level was checked")[0];
        (estimate.lower, estimate.upper)
    }

    fn as_json(&self, schema: &Schema, found: &Suggestions, interval: Option<&Model>) -> Value {
        let cell = |(input, &value): (&InputColumn, &f64)| {
            (
                input.name.clone(),
                if input.kind == ColumnKind::Number { json!(value) } else { json!(input.spell(value)) },
            )
        };
        let choice = |Choice { inputs, prediction }: &Choice| {
            let (lower, upper) = interval.map(|model| self.bounds(model, inputs)).unzip();
            let inputs: Map<_, _> = schema.inputs.iter().zip(inputs).map(cell).collect();
            json!({"inputs": inputs, "prediction": prediction, "lower": lower, "upper": upper})
        };
        json!({
            "target": schema.targets[0],
            "level": interval.map(|_| self.interval),
            "reached": found.reached,
            "choices": found.choices.iter().map(choice).collect::<Vec<_>>(),
            "notes": found.notes,
        })
    }

    /// A column for each choice: the results, the free inputs, then the fixed ones.
    fn as_text(&self, schema: &Schema, request: &Request, choices: &[Choice], interval: Option<&Model>) -> String {
        let line = |name: String, cell: &dyn Fn(&Choice) -> String| -> Vec<String> {
            [name].into_iter().chain(choices.iter().map(cell)).collect()
        };
        let header = [String::new()].into_iter().chain((1..=choices.len()).map(|number| format!("choice {number}")));
        let predicted = line(format!("predicted {}", schema.targets[0]), &|choice| significant(choice.prediction, 4));
        let mut lines = vec![header.collect(), predicted];
        if let Some(interval) = interval {
            lines.push(line(format!("{}% interval", (100.0 * self.interval) as f32), &|choice| {
                let (lower, upper) = self.bounds(interval, &choice.inputs);
                format!("{} to {}", significant(lower, 4), significant(upper, 4))
            }));
        }
        lines.push(vec![String::new()]);
        let mut fixed_lines = Vec::new();
        for (at, input) in schema.inputs.iter().enumerate() {
            let cell = |choice: &Choice| input.spell(choice.inputs[at]);
            match request.constraints.iter().find(|(own, _)| *own == at) {
                Some((_, Constraint::Fixed(_))) => fixed_lines.push(line(format!("{} (fixed)", input.name), &cell)),
                _ => lines.push(line(input.name.clone(), &cell)),
            }
        }
        terminal::columns(lines.into_iter().chain(fixed_lines))
    }
}

fn fixed(schema: &Schema, argument: &str) -> anyhow::Result<(usize, Constraint)> {
    let (input, text) = assignment(schema, argument, "--fix needs COL=VALUE, such as diameter=20")?;
    Ok((input, Constraint::Fixed(schema.parse_input(input, text).map_err(anyhow::Error::msg)?)))
}

fn bounded(schema: &Schema, argument: &str) -> anyhow::Result<(usize, Constraint)> {
    const USAGE: &str = "--range needs COL=LOW..HIGH, such as feed=0.01..0.02";
    let (input, text) = assignment(schema, argument, USAGE)?;
    // In 1...5, nobody can tell whether the end is 5 or .5.
    let ends = text.split_once("..").filter(|_| !text.contains("..."));
    let (low, high) = ends.ok_or_else(|| WrongCall(format!("{USAGE}, not {argument:?}")))?;
    let end = |text: &str, open: f64| match text.trim() {
        "" => Ok(open),
        text => schema.parse_input(input, text).map_err(anyhow::Error::msg),
    };
    Ok((input, Constraint::Range(end(low, f64::NEG_INFINITY)?, end(high, f64::INFINITY)?)))
}

/// Splits at the last `=` that follows an input's name, since names and categories may hold one too.
fn assignment<'a>(schema: &Schema, argument: &'a str, usage: &str) -> anyhow::Result<(usize, &'a str)> {
    let split = |(at, _)| schema.find_input(&argument[..at]).map(|input| (input, &argument[at + 1..]));
    let found = argument.rmatch_indices('=').map(split).reduce(Result::or);
    found.ok_or_else(|| WrongCall(format!("{usage}, not {argument:?}")))?.map_err(anyhow::Error::msg)
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("give a number, such as 2.5")
}
