//! How a training column was written, and what that means for later cells.

use serde::{Deserialize, Serialize};

use crate::{DateOrder, Decimal};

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
