//! What can be wrong with a table, in words for the person who made it.

/// A reason why a table cannot be read or split.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be opened or read.
    #[error("cannot read {table}: {cause}")]
    Read {
        /// The file's name.
        table: String,
        /// What the system or the format's library said.
        cause: String,
    },
    /// The table as a whole is unusable, or lacks a column.
    #[error("{table}: {problem}")]
    Table {
        /// The file's name.
        table: String,
        /// What is wrong, and the cure.
        problem: String,
    },
    /// One cell is unusable.
    #[error("{table}, {place}, column \"{column}\": {problem}")]
    Cell {
        /// The file's name.
        table: String,
        /// The data row and, where the file has them, its line.
        place: String,
        /// The column's name.
        column: String,
        /// What is wrong, and the cure.
        problem: String,
    },
    /// The rows cannot be divided as asked.
    #[error("too few {units} to split: there are {found}, and the minimum is {minimum}")]
    TooFewUnits {
        /// What is kept together, in the plural.
        units: &'static str,
        /// How many there are.
        found: usize,
        /// How many the split needs.
        minimum: usize,
    },
    /// A setting is outside its range.
    #[error("{0}")]
    Setting(String),
}

impl Error {
    pub(crate) fn read(table: &str, cause: impl ToString) -> Self {
        Self::Read { table: table.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn table(table: &str, problem: impl Into<String>) -> Self {
        Self::Table { table: table.to_owned(), problem: problem.into() }
    }
}

/// Users' text in quotes, short and free of control characters, for a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let rest = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("\"{shown}{rest}\"")
}
