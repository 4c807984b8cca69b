//! What a model remembers of its training table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Notation;

/// The columns that a model takes and gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The inputs, in the table's order.
    pub inputs: Vec<InputColumn>,
    /// The names of the outcomes, in the order in which the user gave them.
    pub targets: Vec<String>,
    /// The user's own markers of a missing value, sorted.
    pub missing: Vec<String>,
    /// The number of columns of a training table without a header, by which later tables are matched.
    pub headerless_width: Option<usize>,
    /// How the inputs, the targets and the time were written, by name. A column that is absent is read by itself.
    pub notations: BTreeMap<String, Notation>,
}

/// One input of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputColumn {
    /// The name in the header, or `column_3` for a third column that has none.
    pub name: String,
    /// How its cells become numbers.
    pub kind: ColumnKind,
}

/// How the cells of a column become numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnKind {
    /// As written.
    Number,
    /// The position among `levels`, from 0.
    Category {
        /// The categories, sorted without regard to case.
        levels: Vec<String>,
    },
    /// Days since 1970-01-01, with the time of day as the fraction.
    Date,
    /// Hours since midnight.
    TimeOfDay,
}

impl std::fmt::Display for ColumnKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number => f.write_str("number"),
            Self::Category { levels } => write!(f, "{} categories", levels.len()),
            Self::Date => f.write_str("date, as days since 1970-01-01"),
            Self::TimeOfDay => f.write_str("time of day, as hours"),
        }
    }
}
