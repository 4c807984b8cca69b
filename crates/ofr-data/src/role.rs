//! What a column is used for.

use std::fmt;

use serde::Serialize;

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
