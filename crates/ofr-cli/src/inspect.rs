//! `ofr inspect`.

use std::path::PathBuf;

use clap::Args;
use ofr_core::Model;
use ofr_data::significant;
use ofr_data::{ColumnReading, Description, Table, TargetReading};
use serde_json::json;

use crate::options::{Columns, Reading};
use crate::{summary, terminal};

/// Show how a table is read, or what a model's fit found
#[derive(Args)]
#[command(after_help = "Examples:\n  ofr inspect runs.csv --target roundness\n  ofr inspect model.ofr --json")]
pub struct Inspect {
    /// A table or a model
    file: PathBuf,
    /// The table's column to predict
    #[arg(long, value_name = "COL")]
    target: Option<String>,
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
        let roles = self.columns.roles(self.target.as_slice());
        let description = Table::read(&self.file, &self.reading.options())?.describe(&roles)?;
        terminal::notify(&description.notes);
        terminal::print(if self.json { format!("{:#}", as_json(&description)) } else { as_text(&description) })
    }
}

fn as_json(description: &Description) -> serde_json::Value {
    let (mut json, first) = (json!(description), description.targets.first());
    json["target"] = json!(first.map(|first| &first.target));
    json["target_mean"] = json!(first.map(|first| first.target_mean));
    json
}

fn as_text(description: &Description) -> String {
    let mut heading = format!("{} rows", description.rows);
    if let Some(TargetReading { target, target_mean: mean, .. }) = description.targets.first() {
        heading +=
            &format!(" with a value of {}, whose mean is {}", terminal::printable(target), significant(*mean, 6));
    }
    if description.rows_without_target > 0 {
        heading += &format!("; {} more rows have none", description.rows_without_target);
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
