//! What `fit` and `evaluate` share: a table to search, the progress, the time limit and the checkpoint.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use ofr_core::{Checkpoint, Control, Data, Error, Progress, Settings};
use ofr_data::{Dataset, Table, significant};

use crate::options::{Columns, Reading, Searching};
use crate::terminal::{self, INTERRUPT, Meter};

#[derive(Args)]
pub struct Job {
    /// Delimited text, a workbook or Parquet; - for standard input
    pub table: PathBuf,
    /// The column to predict, by name or number; for several, repeat it or list them with commas
    #[arg(long, value_name = "COL", required = true, display_order = 0)]
    pub target: Vec<String>,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    pub searching: Searching,
    #[command(flatten)]
    pub reading: Reading,
}

impl Job {
    pub fn read_table(&self) -> anyhow::Result<Dataset> {
        let table = Table::read(&self.table, &self.reading.options())?.dataset(&self.columns.roles(&self.target))?;
        terminal::notify(crate::cures::worded(&table.notices()));
        Ok(table)
    }

    /// Runs `work`. The checkpoint stays wherever the same command could still make use of it.
    pub fn run<T>(
        &self,
        began: Instant,
        checkpoint: Option<Checkpoint>,
        work: impl FnOnce(&Control) -> Result<T, Error>,
    ) -> anyhow::Result<T> {
        if let Some(checkpoint) = checkpoint.as_ref().filter(|checkpoint| checkpoint.n_resumed() > 0) {
            let (path, count) = (checkpoint.path().display(), checkpoint.n_resumed());
            terminal::notify([format!("going on after {count} trainings, from {path}")]);
        }
        let meter = Meter::new();
        let show = |Progress { phase, done, best_rmse }| {
            let best = best_rmse.map(|rmse| format!(", best validation RMSE {}", significant(rmse, 4)));
            meter.show(Some(done), phase.to_owned() + &best.unwrap_or_default());
        };
        let result = work(&Control {
            threads: self.searching.threads,
            deadline: self.searching.time_limit.map(|limit| began + limit),
            interrupt: Some(&INTERRUPT),
            progress: Some(&show),
            checkpoint: checkpoint.as_ref(),
            executor: None,
        });
        drop(meter);
        if let Some(checkpoint) = checkpoint {
            terminal::notify(checkpoint.failure());
            match result {
                Err(Error::Interrupted | Error::File(_) | Error::Model(ofr_model::Error::File(_))) => {
                    terminal::notify([format!("the same command goes on from {}", checkpoint.path().display())]);
                }
                _ => terminal::notify(checkpoint.remove().err()),
            }
        }
        result.map_err(|error| match error {
            // A split knows no file names.
            Error::Data(_) => anyhow::Error::new(error).context(self.table.display().to_string()),
            _ => error.into(),
        })
    }
}

/// The checkpoint of work that writes no file. An account without a cache does without it.
pub fn cached_checkpoint(name: &str, data: Data, settings: &Settings) -> Option<Checkpoint> {
    let checkpoint = Checkpoint::in_cache(name, data, settings);
    checkpoint.inspect_err(|error| terminal::notify([format!("there is no checkpoint: {error}")])).ok()
}
