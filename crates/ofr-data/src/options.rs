//! What the user may say about a table.

use serde::{Deserialize, Serialize};

/// How to read a file. The default finds everything out, or says what it cannot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// A workbook's sheet, by name or 1-based number.
    pub sheet: Option<String>,
    /// Further markers of a missing value. A number matches however it is written. An empty one keeps far
    /// numbers such as -200 from being taken for markers.
    pub missing: Vec<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// What stands between the cells of a text file.
    pub separator: Option<Separator>,
    /// The order of a date such as 01/02/2024.
    pub dates: Option<DateOrder>,
    /// Columns that hold categories, whatever their cells look like.
    pub categories: Vec<String>,
    /// Whether the table starts with names.
    pub header: Option<bool>,
    /// The line of a text file, or the row of a sheet, that holds the names, from 1.
    pub header_line: Option<usize>,
    /// The encoding of a text file, by a name such as `windows-1250` or `shift_jis`.
    pub encoding: Option<String>,
}

/// What the columns are for. Each is a name, whatever its case, or a 1-based number. In a list, an entry that names no
/// column may name several with commas.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roles {
    /// The outcomes.
    pub targets: Vec<String>,
    /// The only columns that may be inputs. If there are none, all may.
    pub inputs: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Rows that agree in this column stay on one side of every split.
    pub group: Option<String>,
    /// The number or date that orders the rows, so that tests are on later ones.
    pub time: Option<String>,
}

impl Roles {
    /// Predict `target` from all other columns.
    pub fn target(target: impl Into<String>) -> Self {
        Self { targets: vec![target.into()], ..Self::default() }
    }
}

/// The decimal mark. Parses from `point` or `comma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    pub(crate) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// The order of day, month and year. Parses from `day-first`, `month-first` or `year-first`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    /// 31/12/2024
    DayFirst,
    /// 12/31/2024
    MonthFirst,
    /// 24/12/31
    YearFirst,
}

impl DateOrder {
    /// Every order.
    pub const ALL: [Self; 3] = [Self::DayFirst, Self::MonthFirst, Self::YearFirst];

    /// The word that it parses from.
    pub fn name(self) -> &'static str {
        ["day-first", "month-first", "year-first"][self as usize]
    }
}

impl std::fmt::Display for DateOrder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {}", self.name().replace('-', " "))
    }
}

/// What separates cells. Parses from `comma`, `semicolon`, `tab`, `space` or one character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
}
