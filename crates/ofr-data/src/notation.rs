//! How a training column was written, and what that means for later cells.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{CellProblem, DateOrder, Decimal};

/// How one column of a training table was written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notation {
    /// The unit in its cells, or in the row under its name.
    pub unit: Option<String>,
    /// Whether its cells had percent signs. The model takes fractions.
    pub percent: bool,
    /// Its decimal mark, unless the numbers were typed or written as programs write them.
    pub decimal: Option<Decimal>,
    /// Whether the other mark set off thousands.
    pub thousands: bool,
    /// The order of its dates, unless they can be read in one way only.
    pub dates: Option<DateOrder>,
    /// A power of two above the size of its numbers, which tells fractions from percentages.
    pub bound: f64,
    /// The far numbers that were found to stand for a missing value.
    pub missing: Vec<f64>,
}

impl Notation {
    /// Whether a later number in `unit` means what the training table's did. `size` is that of the number, or of its
    /// column's largest percentage.
    pub(crate) fn check_unit(&self, name: &str, unit: Option<&str>, size: f64) -> Result<(), CellProblem> {
        let Some(unit) = unit else {
            // A spreadsheet and a data frame hold a percentage as a fraction.
            return if self.percent && size > self.bound { Err(CellProblem::NoPercentSign) } else { Ok(()) };
        };
        let found = bare_unit(unit);
        match if self.percent { Some("%") } else { self.unit.as_deref().filter(|&own| own != "%") } {
            Some(expected) if expected == found => Ok(()),
            Some(expected) => Err(CellProblem::OtherUnit { found, expected: expected.to_owned() }),
            None if found == "%" && self.is_small() && (size > self.bound || size == 0.0) => Ok(()),
            None if found != "%"
                && bare_unit(name).split([' ', '_', ',', '(', '[', ')', ']']).skip(1).any(|word| word == found) =>
            {
                Ok(())
            }
            None => Err(CellProblem::NewUnit),
        }
    }

    /// Whether its numbers may be fractions, or 0 and 1.
    pub(crate) fn is_small(&self) -> bool {
        self.bound <= 2.0
    }
}

/// One spelling of a unit: without brackets, and with one of the two letters µ.
pub(crate) fn bare_unit(unit: &str) -> String {
    let inner = unit.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']']));
    inner.unwrap_or(unit).trim().nfkc().map(|c| if c == '\u{3bc}' { 'µ' } else { c }).collect()
}

/// A power of two well above every value's size. Unlike the largest value, it tells nothing of any row.
pub(crate) fn bound_above(values: &[f64]) -> f64 {
    let mut largest = 0.0;
    for value in values {
        if value.abs() > largest {
            largest = value.abs();
        }
    }
    if largest == 0.0 { 1.0 } else { libm::exp2(libm::log2(1.5 * largest).ceil()).min(f64::MAX) }
}
