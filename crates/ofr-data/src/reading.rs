//! The account of how a table was read.

use std::fmt;

use serde::Serialize;

use crate::{ColumnKind, Notice};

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

/// What a column is used for, or why it is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// An input of the model.
    Input,
    /// An outcome.
    Target,
    /// It keeps rows together in splits.
    Group,
    /// It orders the rows.
    Time,
    /// The user left it out.
    Ignored,
    /// It has no value.
    Empty,
    /// It has one value.
    Constant,
    /// It numbers the rows.
    RowCounter,
    /// Its text seldom repeats.
    Identifier,
    /// It only names the settings of other inputs.
    Combination,
    /// The model does not take it.
    NotInModel,
}

impl Role {
    /// A role that the user gives, for a message.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Input => "an input",
            Self::Target => "a target",
            Self::Group => "the group",
            Self::Time => "the time",
            _ => "ignored",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Input => "input",
            Self::Target => "target",
            Self::Group => "no input: it groups the rows",
            Self::Time => "no input: it orders the rows",
            Self::Ignored => "left out: ignored on request",
            Self::Empty => "left out: it is empty",
            Self::Constant => "left out: it is constant",
            Self::RowCounter => "left out: it numbers the rows",
            Self::Identifier => "left out: its text seldom repeats, like an identifier",
            Self::Combination => "left out: it only names the settings of other inputs",
            Self::NotInModel => "left out: the model does not take it",
        })
    }
}
