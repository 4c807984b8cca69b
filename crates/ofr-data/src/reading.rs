//! The account of how a table was read.

use serde::Serialize;

use crate::{ColumnKind, Notice, Role};

/// What `ofr inspect` shows of a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Description {
    /// The rows with a target, or all rows if no target is named.
    pub rows: usize,
    /// The rows left out for lack of a target.
    pub rows_without_target: usize,
    /// The targets.
    pub targets: Vec<TargetReading>,
    /// Every column of the table.
    pub columns: Vec<ColumnReading>,
    /// What was skipped or assumed in reading the file.
    pub notes: Vec<Notice>,
}

/// What a table holds of one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TargetReading {
    /// Its name.
    pub target: String,
    /// The rows that have it.
    pub rows: usize,
    /// Its mean.
    pub target_mean: f64,
}

/// How one column was read, and what became of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnReading {
    /// The column's name.
    pub name: String,
    /// How its cells became numbers, if they did.
    pub kind: Option<ColumnKind>,
    /// Its missing cells, among the rows with a target.
    pub missing: usize,
    /// Its cells with a category that the training table did not have.
    pub unknown: usize,
    /// Its role, or why it has none.
    pub role: Role,
}
