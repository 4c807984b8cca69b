//! Designs, next runs and suggested settings.

use std::num::NonZeroUsize;

use ofr_data::{ColumnKind, InputColumn, ReadOptions, Roles};
use ofr_decide::{Aim, Bounds, Campaign, Goals, Request, Restriction, Space, Suggestions, Value};
use pyo3::prelude::*;

use crate::error::{Result, worded};
use crate::model::Model;
use crate::table::Columns;

/// Named columns for a data frame.
type Frame = Vec<(String, Cells)>;
type Ends = (Option<Given>, Option<Given>);

#[derive(IntoPyObject)]
pub enum Cells {
    Numbers(Vec<f64>),
    Text(Vec<String>),
}

#[derive(FromPyObject)]
enum Given {
    Number(f64),
    Text(String),
}

/// What `_question.py` makes of the goals' and the space's arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Question {
    minimize: Vec<Option<String>>,
    maximize: Vec<Option<String>>,
    reach: Vec<(Option<String>, Given)>,
    specs: Vec<(String, Ends)>,
    ranges: Vec<(String, Ends)>,
    levels: Vec<(String, Vec<Given>)>,
    fix: Vec<(String, Given)>,
    steps: Vec<(String, Given)>,
    limits: Vec<String>,
}

/// The further arguments of `next_runs`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct NextOptions {
    targets: Vec<String>,
    inputs: Vec<String>,
    ignore: Vec<String>,
    categories: Vec<String>,
    missing: Vec<String>,
    count: usize,
    seed: u64,
    threads: Option<NonZeroUsize>,
}

/// The answer of `next_runs`.
#[derive(IntoPyObject)]
pub struct Proposed {
    runs: Frame,
    candidates: Vec<usize>,
    reasons: Vec<String>,
    notes: Vec<String>,
}

/// The runs, and the notes.
#[pyfunction]
pub fn design(py: Python, question: Question, n_runs: usize, seed: u64) -> Result<(Frame, Vec<String>)> {
    let (_, space) = question.into_parts();
    let design = py.detach(|| ofr_decide::design(&space, n_runs, seed))?;
    Ok((settings(&design.inputs, design.runs.iter()), worded(&design.notes)))
}

#[pyfunction]
pub fn next_runs(
    py: Python,
    runs: Columns,
    candidates: Option<Columns>,
    question: Question,
    options: NextOptions,
) -> Result<Proposed> {
    let NextOptions { targets, inputs, ignore, categories, missing, count, seed, threads } = options;
    let (reading, (goals, space)) =
        (ReadOptions { categories, missing, ..ReadOptions::default() }, question.into_parts());
    let roles = Roles { targets, inputs, ignore, ..Roles::default() };
    let campaign = Campaign { goals, space, roles, count, seed, threads };
    let (runs, candidates) = (runs.into_table(&reading)?, candidates.map(|own| own.into_table(&reading)).transpose()?);
    let next = py.detach(|| ofr_decide::next_runs(&runs, candidates.as_ref(), &campaign))?;
    Ok(Proposed {
        runs: settings(&next.schema.inputs, next.proposals.iter().map(|proposal| &proposal.inputs)),
        candidates: next.proposals.iter().filter_map(|proposal| proposal.candidate).collect(),
        reasons: next.proposals.into_iter().map(|proposal| proposal.reason).collect(),
        notes: worded(&next.notes),
    })
}

/// The choices' settings, their results, and the notes.
#[pyfunction]
pub fn suggest(
    model: &Bound<Model>,
    question: Question,
    count: Option<usize>,
    level: f64,
    chance: f64,
    seed: u64,
) -> Result<(Frame, Frame, Vec<String>)> {
    let (py, model, (goals, space)) = (model.py(), &model.get().0, question.into_parts());
    let found = py.detach(|| ofr_decide::suggest(model, &Request { goals, space, count, level, chance, seed }))?;
    let inputs = settings(&model.schema().inputs, found.choices.iter().map(|choice| &choice.inputs));
    Ok((inputs, results(&model.schema().targets, &found), found.notes))
}

fn settings<'a>(inputs: &[InputColumn], rows: impl Iterator<Item = &'a Vec<f64>> + Clone) -> Frame {
    let mut frame = Frame::new();
    for (at, input) in inputs.iter().enumerate() {
        let values = rows.clone().map(|row| row[at]);
        let cells = match input.kind {
            ColumnKind::Number => Cells::Numbers(values.collect()),
            _ => Cells::Text(values.map(|value| input.spell(value)).collect()),
        };
        frame.push((input.name.clone(), cells));
    }
    frame
}

/// Named as `ofr predict` names its columns. What is unknown is NaN.
fn results(targets: &[String], found: &Suggestions) -> Frame {
    let mut frame = Frame::new();
    for (at, target) in targets.iter().enumerate() {
        let mut columns = [Vec::new(), Vec::new(), Vec::new()];
        for outcome in found.choices.iter().map(|choice| choice.outcomes[at]) {
            let (lower, upper) = outcome.interval.unwrap_or((f64::NAN, f64::NAN));
            columns.iter_mut().zip([outcome.prediction, lower, upper]).for_each(|(column, value)| column.push(value));
        }
        for (name, values) in ["prediction", "lower", "upper"].into_iter().zip(columns) {
            let name = if targets.len() > 1 { format!("{target}_{name}") } else { name.to_owned() };
            frame.push((name, Cells::Numbers(values)));
        }
    }
    if !found.specs.is_empty() {
        let chances = found.choices.iter().map(|choice| choice.chance.unwrap_or(f64::NAN));
        frame.push(("chance".to_owned(), Cells::Numbers(chances.collect())));
    }
    frame
}

impl Question {
    fn into_parts(self) -> (Goals, Space) {
        let (mut aims, mut restrictions) = (Vec::new(), Vec::new());
        aims.extend(self.minimize.into_iter().map(|name| (name, Aim::Minimize)));
        aims.extend(self.maximize.into_iter().map(|name| (name, Aim::Maximize)));
        aims.extend(self.reach.into_iter().map(|(name, value)| (name, Aim::Reach(value.into()))));
        restrictions.extend(self.ranges.into_iter().map(|(name, ends)| (name, Restriction::Range(bounds(ends)))));
        for (name, values) in self.levels {
            restrictions.push((name, Restriction::Levels(values.into_iter().map(Value::from).collect())));
        }
        restrictions.extend(self.fix.into_iter().map(|(name, value)| (name, Restriction::Fixed(value.into()))));
        restrictions.extend(self.steps.into_iter().map(|(name, size)| (name, Restriction::Step(size.into()))));
        let specs = self.specs.into_iter().map(|(name, ends)| (name, bounds(ends))).collect();
        (Goals { aims, specs }, Space { restrictions, limits: self.limits })
    }
}

fn bounds((low, high): Ends) -> Bounds {
    Bounds { low: low.map(Value::from), high: high.map(Value::from) }
}

impl From<Given> for Value {
    fn from(given: Given) -> Self {
        match given {
            Given::Number(number) => Self::Number(number),
            Given::Text(text) => Self::Text(text),
        }
    }
}
