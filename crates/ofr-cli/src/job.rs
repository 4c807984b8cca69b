//! Long work: its progress, its time limit, and the checkpoint from which it goes on.

use std::path::Path;
use std::time::Instant;

use ofr_core::{Checkpoint, Control, Error, Progress, significant};

use crate::options::Searching;
use crate::terminal::{self, INTERRUPT, Meter};

/// Runs `work` on `table`. The checkpoint stays wherever the same command could still make use of it.
pub fn run<T>(
    table: &Path,
    searching: &Searching,
    began: Instant,
    checkpoint: Checkpoint,
    work: impl FnOnce(&Control) -> Result<T, Error>,
) -> anyhow::Result<T> {
    if checkpoint.n_resumed() > 0 {
        let (path, count) = (checkpoint.path().display(), checkpoint.n_resumed());
        terminal::notify([format!("going on after {count} trainings, from {path}")]);
    }
    let meter = Meter::new();
    let show = |Progress { phase, done, best_rmse }| {
        let best = best_rmse.map(|rmse| format!(", best validation RMSE {}", significant(rmse, 4)));
        meter.show(Some(done), phase.to_owned() + &best.unwrap_or_default());
    };
    let result = work(&Control {
        threads: searching.threads,
        deadline: searching.time_limit.map(|limit| began + limit),
        interrupt: Some(&INTERRUPT),
        progress: Some(&show),
        checkpoint: Some(&checkpoint),
        executor: None,
    });
    drop(meter);
    terminal::notify(checkpoint.failure().map(|cause| format!("the checkpoint could not be kept up: {cause}")));
    match result {
        Err(Error::Interrupted | Error::File { .. }) => {
            terminal::notify([format!("the same command goes on from {}", checkpoint.path().display())]);
        }
        _ => terminal::notify(checkpoint.remove().err()),
    }
    result.map_err(|error| match error {
        // A split knows no file names.
        Error::Data(_) => anyhow::Error::new(error).context(table.display().to_string()),
        _ => error.into(),
    })
}
