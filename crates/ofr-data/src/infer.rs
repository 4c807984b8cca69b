//! Decides what a column holds, and whether a model can learn from it.

use std::collections::HashSet;

use crate::cell::{date, number};
use crate::convert::{Cells, Converted};
use crate::limits::MAX_CATEGORIES;
use crate::split::bits;
use crate::{ColumnKind, Cure, Error, Role, TableProblem, names};

/// Up to this many categories are no identifier, as long as one of them repeats.
const FEW_CATEGORIES: usize = 20;
/// A counter may repeat, as when a plan is run again, if it counts at least this far.
const FEWEST_RUNS: usize = 10;

impl<'a> Cells<'a> {
    /// The kind of value that the column is meant to hold, or `None` for text. A column of values
    /// with some words keeps its kind, so that converting it names the first word.
    pub fn value_kind(&self) -> Option<ColumnKind> {
        let column = self.column();
        if column.texts.is_empty() {
            return Some(ColumnKind::Number);
        }
        let bare = || self.rows.iter().filter(|&&row| self.is_number(column.cell(row)));
        let (mut numbers, mut dates, mut times, mut texts, mut distinct_texts) = (bare().count(), 0, 0, 0, 0);
        let (mut quantities, mut spaced, mut units) = (0, 0, HashSet::new());
        let mut placeholders = HashSet::new();
        for (text, count) in column.texts.iter().zip(self.text_counts()).filter(|pair| pair.1 > 0) {
            if self.markers.is_missing_value(text) {
                placeholders.extend((!self.markers.is_missing_category(text)).then_some(text));
            } else if number::is_infinite(text) {
                numbers += count;
            } else {
                texts += count;
                distinct_texts += 1;
                dates += count * usize::from(date::parse_date(text).is_some());
                times += count * usize::from(date::parse_time(text).is_some());
                if let Some((_, unit)) = number::parse_quantity(text) {
                    quantities += count;
                    spaced += count * usize::from(text.contains(' '));
                    units.insert(unit);
                }
            }
        }
        let present = numbers + texts;
        // "1A", "2B" and "1st", "2nd" are labels; "5mm", "7mm" and "5 mm", "1 cm" are measurements.
        let measurements = if units.len() == 1 { quantities } else { spaced };
        let distinct_numbers = || bare().map(|&row| bits(column.values[row])).collect::<HashSet<_>>().len();
        if present == 0 {
            (placeholders.len() < 2).then_some(ColumnKind::Number)
        } else if 2 * dates >= present && dates >= times {
            Some(ColumnKind::Date)
        } else if 2 * times >= present {
            Some(ColumnKind::TimeOfDay)
        } else {
            // Readings that are mostly "<0.01" still have many more distinct numbers than words.
            (2 * (numbers + measurements) >= present || distinct_numbers() > 2 * distinct_texts)
                .then_some(ColumnKind::Number)
        }
    }

    /// Reads a column that the user gave no role, and says whether it is an input.
    pub fn candidate(&self, is_category: bool) -> Result<(Role, Option<ColumnKind>, Converted<'a>), Error> {
        let Some(kind) = (!is_category).then(|| self.value_kind()).flatten() else {
            return self.text_candidate(is_category);
        };
        let converted = match self.convert(&kind) {
            // Labels such as 17, 18, 18b.
            Err(_) if kind == ColumnKind::Number && self.has_counter_name() && self.is_all_distinct() => {
                return Ok((Role::Identifier, None, Converted::default()));
            }
            converted => converted?,
        };
        self.check_magnitude(&converted.values)?;
        let mut present = converted.values.iter().filter(|value| !value.is_nan());
        let role = match present.next() {
            None => return Ok((Role::Empty, None, converted)),
            Some(first) if present.all(|value| value == first) => Role::Constant,
            Some(_) if kind == ColumnKind::Number && self.counts_rows(&converted.values) => Role::RowCounter,
            Some(_) => Role::Input,
        };
        Ok((role, Some(kind), converted))
    }

    fn text_candidate(&self, is_category: bool) -> Result<(Role, Option<ColumnKind>, Converted<'a>), Error> {
        let (levels, present) = self.levels();
        let seldom_repeats = levels.len() == present || (levels.len() > FEW_CATEGORIES && 2 * levels.len() > present);
        let role = match levels.len() {
            0 => Role::Empty,
            // One mark against blanks is a flag; against a single blank it is a gap.
            1 if present + 1 >= self.rows.len() => Role::Constant,
            _ if seldom_repeats && !is_category => return Ok((Role::Identifier, None, Converted::default())),
            count if count > MAX_CATEGORIES => {
                let column = self.table.names[self.index].clone();
                let cures = [Cure::Ignore(column.clone()), Cure::Group(column.clone())];
                return Err(self.table.error(TableProblem::TooManyCategories { column, count }).offering(cures));
            }
            _ => Role::Input,
        };
        let kind = ColumnKind::Category { levels };
        let converted = self.convert(&kind)?;
        Ok((role, Some(kind), converted))
    }

    fn has_counter_name(&self) -> bool {
        names::is_counter_name(&self.table.names[self.index])
    }

    fn is_all_distinct(&self) -> bool {
        let (levels, present) = self.levels();
        levels.len() == present
    }

    /// Only a name, or the lack of one, tells a counter from a setting that was swept in steps of 1.
    fn counts_rows(&self, values: &[f64]) -> bool {
        let is_whole = || values.iter().all(|value| value.fract() == 0.0 && *value >= 0.0);
        match &self.table.header {
            Some(header) if header[self.index].trim().is_empty() => self.index == 0 && is_whole(),
            Some(_) if self.has_counter_name() && is_whole() => {
                let distinct = values.iter().map(|&value| bits(value)).collect::<HashSet<_>>().len();
                let numbers_runs = distinct >= FEWEST_RUNS && values.iter().all(|&value| value <= distinct as f64);
                distinct == values.len() || numbers_runs
            }
            Some(_) => false,
            None => {
                let counts_from =
                    |start: usize| self.rows.iter().zip(values).all(|(row, &value)| value == (row + start) as f64);
                self.index == 0 && self.table.columns.len() > 2 && (counts_from(0) || counts_from(1))
            }
        }
    }
}
