//! A model's figures, for people and for programs.

use std::path::Path;

use ofr_core::{Fit, Model};
use ofr_data::significant;
use ofr_model::Score;
use serde_json::{Map, Value, json};

use crate::terminal::{columns, printable};

/// A wide table's other inputs are in the JSON.
const MOST_INPUTS: usize = 40;

pub fn as_text(model: &Model) -> String {
    let (schema, summary) = (model.schema(), model.summary());
    let order = summary.inputs_by_importance();
    let input = |&at: &usize| {
        [
            schema.inputs[at].name.clone(),
            significant(summary.multipliers[at], 3),
            summary.importance[at].map_or("unknown".to_owned(), |rise| significant(rise, 3)),
        ]
    };
    let header = ["input", "multiplier", "importance (RMSE added when shuffled)"].map(String::from);
    let mut inputs = columns([header].into_iter().chain(order.iter().take(MOST_INPUTS).map(input)));
    if order.len() > MOST_INPUTS {
        inputs += &format!("\nand {} more, which --json lists", order.len() - MOST_INPUTS);
    }

    let errors = match &summary.held_out {
        None => format!("Validation RMSE, which flatters the model: {}", significant(summary.validation_rmse, 4)),
        Some(own) => {
            let header = [format!("on {} held-out rows", own.rows), "RMSE (95% range)".into(), "R² (95% range)".into()];
            let baseline = summary.baseline.as_ref().map(|score| score_row("without rescaling", score));
            columns([header, score_row("this model", own)].into_iter().chain(baseline))
        }
    };
    let (target, rows, verdict) = (printable(&schema.targets[0]), summary.rows, summary.verdict_text());
    let networks = match model.n_networks() {
        1 => "1 network".to_owned(),
        count => format!("{count} networks"),
    };
    let size = format!("{networks}, {} parameters", model.n_parameters());
    format!("A model of {target} from {rows} rows: {size}\n\n{inputs}\n\n{errors}\n\n{verdict}")
}

fn score_row(name: &str, score: &Score) -> [String; 3] {
    let ranged = |value, (low, high), spell: &dyn Fn(f64) -> String| {
        format!("{} ({} to {})", spell(value), spell(low), spell(high))
    };
    let rmse = ranged(score.rmse, score.rmse_range, &|value| significant(value, 3));
    [name.to_owned(), rmse, ranged(score.r2, score.r2_range, &|value| score.spell_r2(value))]
}

pub fn as_json(model: &Model) -> Value {
    let (schema, summary) = (model.schema(), model.summary());
    let by_input = |values: Vec<Option<f64>>| -> Map<_, _> {
        schema.inputs.iter().zip(values).map(|(input, value)| (input.name.clone(), value.into())).collect()
    };
    let input = |(input, range): (&ofr_data::InputColumn, &ofr_model::ColumnRange)| json!({"name": input.name, "kind": input.kind, "low": range.low, "high": range.high});
    json!({
        "target": schema.targets[0],
        "rows": summary.rows,
        "seed": summary.seed,
        "networks": model.n_networks(),
        "parameters": model.n_parameters(),
        "inputs": schema.inputs.iter().zip(model.ranges()).map(input).collect::<Vec<_>>(),
        "multipliers": by_input(summary.multipliers.iter().copied().map(Some).collect()),
        "importance": by_input(summary.importance.clone()),
        "validation": {"rmse": summary.validation_rmse},
        "held_out": summary.held_out,
        "baseline": summary.baseline,
        "verdict": summary.verdict,
        "verdict_text": summary.verdict_text(),
    })
}

pub fn fit_as_json(fit: &Fit, saved_at: &Path, seconds: f64) -> Value {
    let mut json = as_json(&fit.model);
    json["model"] = saved_at.to_string_lossy().into();
    json["evaluations"] = fit.evaluations.into();
    json["epochs_trained"] = (fit.epochs_trained.round() as u64).into();
    json["history"] = json!(fit.diagnostics[0].history);
    json["seconds"] = seconds.into();
    json
}
