//! A model's figures, for people and for programs.

use std::path::Path;

use ofr_core::{Fit, Model};
use ofr_data::significant;
use ofr_model::Summary;
use serde_json::{Map, Value, json};

use crate::cures::worded;
use crate::terminal::{columns, printable};

/// A wide table's other inputs are in the JSON.
const MOST_INPUTS: usize = 40;

/// Each target's error, inputs and size, one target after the other.
pub fn as_text(model: &Model) -> String {
    let targets: Vec<_> = (0..model.responses().len()).map(|target| target_as_text(model, target)).collect();
    targets.join("\n\n\n")
}

fn target_as_text(model: &Model, target: usize) -> String {
    let findings = worded(&model.findings(target));
    let inputs = inputs_as_text(model, &model.responses()[target].summary);
    format!("{}\n\n{inputs}\n\n{}", lines(&findings), lines(&model.particulars(target)))
}

fn lines(sentences: &[String]) -> String {
    sentences.iter().map(|sentence| printable(sentence)).collect::<Vec<_>>().join("\n")
}

fn inputs_as_text(model: &Model, summary: &Summary) -> String {
    let order = summary.inputs_by_importance();
    let mut rows = vec![["input", "importance (RMSE added when shuffled)", "multiplier"].map(String::from)];
    for &input in order.iter().take(MOST_INPUTS) {
        rows.push([
            model.schema().inputs[input].name.clone(),
            summary.importance[input].map_or("unknown".to_owned(), |rise| significant(rise, 3)),
            significant(summary.multipliers[input], 3),
        ]);
    }
    match order.len().saturating_sub(MOST_INPUTS) {
        0 => columns(rows),
        n_more => format!("{}\nand {n_more} more, which --json lists", columns(rows)),
    }
}

pub fn as_json(model: &Model) -> Value {
    by_target((0..model.responses().len()).map(|target| target_as_json(model, target)).collect())
}

pub fn fit_as_json(fit: &Fit, saved_at: &Path, seconds: f64) -> Value {
    let mut targets = Vec::new();
    for (target, diagnostics) in fit.diagnostics.iter().enumerate() {
        let mut json = target_as_json(&fit.model, target);
        json["history"] = json!(diagnostics.history);
        targets.push(json);
    }
    let mut json = by_target(targets);
    json["model"] = saved_at.to_string_lossy().into();
    json["evaluations"] = fit.evaluations.into();
    json["epochs_trained"] = (fit.epochs_trained.round() as u64).into();
    json["seconds"] = seconds.into();
    json
}

/// The object of an only target as it is, or else all of them under `targets`.
pub fn by_target(mut targets: Vec<Value>) -> Value {
    if targets.len() == 1 { targets.remove(0) } else { json!({"targets": targets}) }
}

fn target_as_json(model: &Model, target: usize) -> Value {
    let (schema, response) = (model.schema(), &model.responses()[target]);
    let summary = &response.summary;
    let (mut inputs, mut multipliers, mut importance) = (Vec::new(), Map::new(), Map::new());
    for (at, (input, range)) in schema.inputs.iter().zip(model.ranges()).enumerate() {
        inputs.push(json!({"name": input.name, "kind": input.kind, "low": range.low, "high": range.high}));
        multipliers.insert(input.name.clone(), summary.multipliers[at].into());
        importance.insert(input.name.clone(), summary.importance[at].into());
    }
    json!({
        "target": schema.targets[target],
        "headline": summary.headline(&schema.targets[target]),
        "rows": summary.rows,
        "seed": summary.seed,
        "networks": response.mean.n_networks(),
        "parameters": response.mean.n_parameters(),
        "inputs": inputs,
        "multipliers": multipliers,
        "importance": importance,
        "validation": {"rmse": summary.validation_rmse},
        "test": summary.test,
        "held_out": summary.held_out,
        "between_rows": summary.between_rows,
        "rivals": summary.rivals,
        "baseline": summary.baseline,
        "gross": summary.gross,
        "giveaways": summary.giveaways.iter().map(|&input| &schema.inputs[input].name).collect::<Vec<_>>(),
        "mostly_missing": summary.mostly_missing,
        "verdict": summary.verdict,
        "verdict_text": summary.verdict_text(),
    })
}
