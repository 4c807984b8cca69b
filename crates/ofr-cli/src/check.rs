//! `ofr check`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use clap::Args;
use ofr_core::Model;
use ofr_data::Table;
use serde_json::{Value, json};

use crate::options::Reading;
use crate::{cures, summary, terminal};

const BROKEN_CODE: u8 = 3;

/// Test on newly measured rows whether a model's stated error still holds; exit with 3 if not
#[derive(Args)]
#[command(after_help = "Example:\n  ofr check model.ofr last-month.csv --time date --report check.html")]
pub struct Check {
    /// A model that `ofr fit` saved
    model: PathBuf,
    /// Rows that it has not learnt from, with its inputs and at least one of its targets; - for standard input
    table: PathBuf,
    /// The date or number that orders the rows, to follow the error over time
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// Rows that agree in this column, such as a lot, share their errors
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Write a page with the verdict and charts, which opens offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    reading: Reading,
}

impl Check {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let model = Model::load(&self.model)?;
        if let Some(report) = &self.report {
            ofr_data::check_output(report, &[&self.model, &self.table])?;
        }
        let table = Table::read(&self.table, &self.reading.options())?;
        let table = table.measured_like(model.schema(), self.time.as_deref(), self.group.as_deref())?;
        terminal::notify(cures::worded(&table.notices()));
        let check = ofr_core::check(&model, &table, self.threads)?;
        if let Some(report) = &self.report {
            ofr_data::save(report, ofr_report::check_page(&check).as_bytes())?;
        }

        let printed = terminal::print(if self.json { format!("{:#}", as_json(&check)) } else { as_text(&check) });
        match check.holds {
            Some(true) => printed.map(|()| ExitCode::SUCCESS),
            // Also where the reader has closed the pipe, which would pass for success.
            Some(false) => Ok(ExitCode::from(BROKEN_CODE)),
            None => {
                bail!("{} states no error to check; fit it with --test, or without --validation", self.model.display())
            }
        }
    }
}

fn as_json(check: &ofr_core::Check) -> Value {
    let mut json = summary::by_target(check.targets.iter().map(|target| json!(target)).collect());
    if !check.unmeasured.is_empty() && check.targets.len() == 1 {
        // The model decides the layout, so that a program can rely on it.
        json = json!({"targets": [json]});
    }
    json["holds"] = json!(check.holds);
    json["verdict_text"] = json!(check.verdict_text());
    json["rows"] = json!(check.rows);
    json["unmeasured"] = json!(check.unmeasured);
    json["inputs"] = json!(check.inputs);
    json
}

fn as_text(check: &ofr_core::Check) -> String {
    check.paragraphs().into_iter().map(terminal::columns).collect::<Vec<_>>().join("\n\n")
}
