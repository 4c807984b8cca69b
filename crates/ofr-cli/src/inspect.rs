//! `ofr inspect`.

use std::path::PathBuf;

use clap::Args;
use ofr_core::Model;
use ofr_data::{ColumnReading, Description, Table, TargetReading, significant};
use serde_json::json;

use crate::options::{Columns, Reading};
use crate::{summary, terminal};

/// Show how a table is read, or what a model's fit found
#[derive(Args)]
#[command(after_help = "Examples:\n  ofr inspect runs.csv --target roundness\n  ofr inspect model.ofr --json")]
pub struct Inspect {
    /// A table or a model
    file: PathBuf,
    /// The table's columns to predict
    #[arg(long, value_name = "COL")]
    target: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    reading: Reading,
}

impl Inspect {
    pub fn run(self) -> anyhow::Result<()> {
        if Model::is_saved_at(&self.file) || self.file.extension().is_some_and(|extension| extension == "ofr") {
            let model = Model::load(&self.file)?;
            return terminal::print(if self.json {
                format!("{:#}", summary::as_json(&model))
            } else {
                summary::as_text(&model)
            });
        }
        let roles = self.columns.roles(&self.target);
        let description = Table::read(&self.file, &self.reading.options())?.describe(&roles)?;
        terminal::notify(crate::cures::worded(&description.notes));
        terminal::print(if self.json { format!("{:#}", as_json(&description)) } else { as_text(&description) })
    }
}

fn as_json(description: &Description) -> serde_json::Value {
    let mut json = json!(description);
    if description.targets.len() <= 1 {
        let only = description.targets.first();
        json["target"] = json!(only.map(|only| &only.target));
        json["target_mean"] = json!(only.map(|only| only.target_mean));
    }
    json
}

fn as_text(description: &Description) -> String {
    let mut heading = Vec::new();
    for TargetReading { target, rows, target_mean } in &description.targets {
        let (target, mean) = (terminal::printable(target), significant(*target_mean, 6));
        heading.push(format!("{rows} rows with a value of {target}, whose mean is {mean}"));
    }
    let mut heading = if heading.is_empty() { format!("{} rows", description.rows) } else { heading.join("\n") };
    if description.rows_without_target > 0 {
        let joint = if description.targets.len() == 1 { "; " } else { "\n" };
        heading += &format!("{joint}{} more rows have none", description.rows_without_target);
    }
    let row = |ColumnReading { name, kind, missing, role, .. }: &ColumnReading| {
        [
            name.clone(),
            kind.as_ref().map(ToString::to_string).unwrap_or_default(),
            missing.to_string(),
            role.to_string(),
        ]
    };
    let header = ["column", "read as", "missing", "use"].map(String::from);
    format!("{heading}\n\n{}", terminal::columns([header].into_iter().chain(description.columns.iter().map(row))))
}
