//! What can be wrong with a table, in words for the person who made it.

use crate::limits::{MAX_CATEGORIES, MAX_CELLS, MAX_COLUMNS, MAX_MAGNITUDE, MAX_ROWS};
use crate::text::{listed, quoted};
use crate::{Cure, DateOrder, Role};

/// A reason why a table cannot be read or split. Its text names no setting: see [`Error::cures`].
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
        /// What is wrong.
        problem: Box<TableProblem>,
        /// The settings that would mend it.
        cures: Vec<Cure>,
    },
    /// One cell is unusable.
    #[error("{}, {}, column {}: {} {problem}", cell.table, cell.row, quoted(&cell.column), quoted(&cell.text))]
    Cell {
        /// Where it is, and what it holds.
        cell: Box<BadCell>,
        /// What is wrong.
        problem: CellProblem,
        /// The settings that would mend it.
        cures: Vec<Cure>,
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

/// A cell that cannot be used.
#[derive(Debug)]
pub struct BadCell {
    /// The file's name.
    pub table: String,
    /// The data row and, where the file has them, its line.
    pub row: String,
    /// The column's name.
    pub column: String,
    /// The cell as written.
    pub text: String,
}

/// What is wrong with a table as a whole.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it and its fields are")]
pub enum TableProblem {
    #[error("the file is empty")]
    Empty,
    #[error("it has a header but no rows")]
    NoRows,
    #[error("it has no visible sheet")]
    NoVisibleSheet,
    #[error("line {0} should be the header, but it is empty or past the end")]
    NoSuchLine(usize),
    #[error("it has {0} columns, and the limit is {MAX_COLUMNS}")]
    TooWide(usize),
    #[error("it is over the limit of {MAX_ROWS} rows or {MAX_CELLS} cells; use a sample")]
    TooLarge,
    #[error(
        "line {line} has {found} cells, but the table has {expected} columns; complete the row, with an empty cell or \
         NA for a missing value"
    )]
    ShortRow { line: usize, found: usize, expected: usize },
    #[error(
        "line {line} has {found} cells, but the table has {expected} columns; put quotes around any cell that holds \
         the separator, such as a number with a decimal comma"
    )]
    LongRow { line: usize, found: usize, expected: usize },
    #[error("column {} has {found} rows, but the first has {expected}", quoted(column))]
    UnequalColumns { column: String, found: usize, expected: usize },
    #[error(
        "the rows from line {line} on show that the numbers above them in column {} have another decimal mark than was \
         assumed",
        quoted(column)
    )]
    LateMark { column: String, line: usize },
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("the model needs the missing column {}{}", listed(absent), hint(present, &absent[0], "column"))]
    MissingInputs { absent: Vec<String>, present: Vec<String> },
    #[error("columns {first} and {second} are both called {}; rename one", quoted(name))]
    SameName { name: String, first: usize, second: usize },
    #[error(
        "it has {found} columns and no header; give the training table's {expected} columns, with or without the target"
    )]
    OtherWidth { found: usize, expected: usize },
    #[error("column {} cannot be both {} and {}", quoted(column), first.noun(), second.noun())]
    TwoRoles { column: String, first: Role, second: Role },
    #[error("no row has a value in the target column {}", listed(.0))]
    NoTarget(Vec<String>),
    #[error(
        "no column can be an input: the minimum is 2 rows that differ in one. Rows with a target: {rows}. Columns: {}",
        columns.iter().map(|(name, role)| format!("{} ({role})", quoted(name))).collect::<Vec<_>>().join(", ")
    )]
    NoInput { rows: usize, columns: Vec<(String, Role)> },
    #[error("column {} has {count} categories, and the limit is {MAX_CATEGORIES}", quoted(column))]
    TooManyCategories { column: String, count: usize },
}

/// What is wrong with a cell. The text follows the cell's own.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it and its fields are")]
pub enum CellProblem {
    #[error("is not a number; correct it")]
    NoNumber,
    #[error("is not a number, and the target must be a column of numbers")]
    TextTarget,
    #[error("is not a finite number within the limit of ±{MAX_MAGNITUDE:e}; correct it")]
    TooLarge,
    #[error("is not a date; correct it")]
    NoDate,
    #[error("is not a time of day; correct it")]
    NoTimeOfDay,
    #[error("is no time, and the column that orders the rows needs one in every row with a target")]
    NoTime,
    #[error("may have decimals or thousands; write it so that it can be read in one way only")]
    DoubtfulMark,
    #[error("has another decimal mark than other cells of its column; write them all alike")]
    MixedMarks,
    #[error("may have its day, month and year in several orders; write it like 2024-12-31")]
    DoubtfulDate,
    #[error("is not a date with {0}, as the column's dates are read")]
    OtherDateOrder(DateOrder),
    #[error("is in {}, but the cells above it are in {}; convert it", quoted(found), quoted(expected))]
    MixedUnits { found: String, expected: String },
    #[error("is in {}, but the model learnt this column in {}; convert it", quoted(found), quoted(expected))]
    OtherUnit { found: String, expected: String },
    #[error("has a unit, but the model learnt this column from bare numbers; write it as those were written")]
    NewUnit,
    #[error("has no percent sign, but the model learnt this column from percentages; add the sign")]
    NoPercentSign,
}

/// A name that fits no column, sheet or category, or more than one.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message says what it and its fields are")]
pub enum NameError {
    #[error("there is no {what} {}{}", quoted(wanted), hint(names, wanted, what))]
    Unknown { what: &'static str, wanted: String, names: Vec<String> },
    #[error("{} could be {} or {}; write it exactly", quoted(wanted), quoted(first), quoted(second))]
    Ambiguous { wanted: String, first: String, second: String },
}

/// The nearest name if there is a near one, and what there is to choose from.
fn hint(names: &[String], wanted: &str, what: &str) -> String {
    let short = |name: &str| name.chars().take(100).collect::<String>().to_lowercase();
    let wanted = short(wanted.trim());
    // Nearer than this, a name is likely a slip of the hand.
    let mut nearest = (0.749, None);
    for name in names {
        let own = short(name);
        let edits = strsim::normalized_damerau_levenshtein(&own, &wanted) + 0.25;
        let nearness = strsim::jaro_winkler(&own, &wanted).max(edits);
        if nearness > nearest.0 {
            nearest = (nearness, Some(name));
        }
    }
    let guess = nearest.1.map_or(".".to_owned(), |name| format!("; did you mean {}?", quoted(name)));
    format!("{guess} The {what}s are {}", listed(names))
}

impl Error {
    /// The settings that would mend it, for [`crate::with_cures`].
    pub fn cures(&self) -> &[Cure] {
        match self {
            Self::Table { cures, .. } | Self::Cell { cures, .. } => cures,
            _ => &[],
        }
    }

    pub(crate) fn read(table: &str, cause: impl ToString) -> Self {
        Self::Read { table: table.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn table(table: &str, problem: impl Into<TableProblem>) -> Self {
        Self::Table { table: table.to_owned(), problem: Box::new(problem.into()), cures: Vec::new() }
    }

    pub(crate) fn offering(mut self, more: impl IntoIterator<Item = Cure>) -> Self {
        if let Self::Table { cures, .. } | Self::Cell { cures, .. } = &mut self {
            cures.extend(more);
        }
        self
    }
}
