//! Decides what a column holds, and whether a model can learn from it.

use std::collections::{BTreeMap, HashSet};

use crate::cell::{date, is_none, number};
use crate::convert::{Cells, Converted};
use crate::limits::MAX_CATEGORIES;
use crate::split::bits;
use crate::text::quoted;
use crate::{ColumnKind, Cure, Error, Role, TableProblem, names};

/// Up to this many categories are no identifier, as long as one of them repeats.
const FEW_CATEGORIES: usize = 20;
/// A counter may repeat, as when a plan is run again, if it counts at least this far.
const FEWEST_RUNS: usize = 10;

/// What the user said of a column without a role.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    pub is_category: bool,
    pub is_input: bool,
}

/// A column's use, its kind, and its cells as numbers.
pub(crate) type Candidate<'a> = (Role, Option<ColumnKind>, Converted<'a>);

impl<'a> Cells<'a> {
    /// The kind of value that the column is meant to hold, or `None` for text. A column of values
    /// with some words keeps its kind, so that converting it names the first word.
    pub fn value_kind(&self) -> Option<ColumnKind> {
        let column = self.column();
        if column.texts.is_empty() {
            return Some(ColumnKind::Number);
        }
        let (mut numbers, mut dates, mut times, mut texts, mut distinct_texts) = (self.bare().count(), 0, 0, 0, 0);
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
        if present == 0 {
            (placeholders.len() < 2).then_some(ColumnKind::Number)
        } else if column.texts.iter().any(|text| text.starts_with('+'))
            && quantities == 0
            && self.bare().all(|value| value == 0.0)
        {
            // The levels of a design: `+`, `0`, `+-`, `00`.
            None
        } else if 2 * dates >= present && dates >= times {
            Some(ColumnKind::Date)
        } else if 2 * times >= present {
            Some(ColumnKind::TimeOfDay)
        } else {
            // Readings that are mostly "<0.01" still have many more distinct numbers than words.
            (2 * (numbers + measurements) >= present || n_distinct(self.bare()) > 2 * distinct_texts)
                .then_some(ColumnKind::Number)
        }
    }

    /// The numbers that have no unit.
    fn bare(&self) -> impl Iterator<Item = f64> {
        let column = self.column();
        self.rows.iter().filter(|&&row| self.is_number(column.cell(row))).map(|&row| column.values[row])
    }

    /// Reads a column that the user gave no role, and says whether it is an input.
    pub fn candidate(&self, wish: Wish) -> Result<Candidate<'a>, Error> {
        let is_category = wish.is_category || self.column().is_declared;
        let Some(kind) = (!is_category).then(|| self.value_kind()).flatten() else {
            return self.text_candidate(is_category || wish.is_input);
        };
        if kind == ColumnKind::Number
            && let Some(word) = self.word_among_levels()
        {
            let mut candidate = self.text_candidate(true)?;
            let text = format!(
                "read column {} as categories, as {} recurs among its few numbers",
                quoted(self.name()),
                quoted(word)
            );
            candidate.2.notes.push(crate::Notice::new(text, Cure::Missing(word.to_owned())));
            return Ok(candidate);
        }
        let converted = match self.convert(&kind) {
            Ok(converted) => converted,
            Err(error) => return Ok((self.use_of_unreadable(&kind, wish).ok_or(error)?, None, Converted::default())),
        };
        self.check_magnitude(&converted.values)?;
        let mut present = converted.values.iter().filter(|value| !value.is_nan());
        let role = match present.next() {
            None => return Ok((Role::Empty, None, converted)),
            Some(first) if present.all(|value| value == first) => Role::Constant,
            Some(_) if kind == ColumnKind::Number && !wish.is_input && self.counts_rows(&converted.values) => {
                Role::RowCounter
            }
            Some(_) => Role::Input,
        };
        Ok((role, Some(kind), converted))
    }

    /// Why a column that cannot be read is not needed, if it is not: one date throughout, or labels like 17, 18, 18b.
    fn use_of_unreadable(&self, kind: &ColumnKind, wish: Wish) -> Option<Role> {
        let (levels, codes) = self.categories();
        let is_identifier = levels.len() + codes.missing() == self.rows.len() && names::is_counter_name(self.name());
        match kind {
            ColumnKind::Date if levels.len() == 1 => Some(Role::Constant),
            ColumnKind::Number if is_identifier && !wish.is_input => Some(Role::Identifier),
            _ => None,
        }
    }

    /// A word that is one more level of a setting, such as `316L` beside 304 and 420, or `None` beside 5 and 10. It
    /// recurs as they do, which a slip or a logger's complaint does not.
    fn word_among_levels(&self) -> Option<&'a str> {
        let column = self.column();
        if column.texts.is_empty() {
            return None;
        }
        let mut levels: BTreeMap<u64, usize> = BTreeMap::new();
        for value in self.bare() {
            *levels.entry(bits(value)).or_default() += 1;
            if levels.len() > FEW_CATEGORIES {
                return None;
            }
        }
        let has_bare_numbers = !levels.is_empty();
        let mut commonest = None;
        for (text, count) in column.texts.iter().zip(self.text_counts()).filter(|pair| pair.1 > 0) {
            let is_code = text.chars().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase() || c == '.');
            match number::parse_quantity(text) {
                _ if self.markers.is_users(text) || self.markers.is_missing_value(text) && !is_none(text) => {}
                Some((number, _)) if !has_bare_numbers => *levels.entry(bits(number.value)).or_default() += count,
                Some(_) if is_code => commonest = commonest.max(Some((count, &**text))),
                None if text.starts_with(char::is_alphanumeric)
                    && !number::is_range(text)
                    && !number::is_infinite(text) =>
                {
                    commonest = commonest.max(Some((count, &**text)));
                }
                _ => return None,
            }
        }
        let ((count, word), rarest) = commonest.zip(levels.values().min())?;
        let are_few = levels.len() <= FEW_CATEGORIES && levels.values().sum::<usize>() >= 2 * levels.len();
        (are_few && count >= 2 && 4 * count >= *rarest).then_some(word)
    }

    fn text_candidate(&self, is_wanted: bool) -> Result<Candidate<'a>, Error> {
        let (levels, converted) = self.categories();
        let present = self.rows.len() - converted.missing();
        let seldom_repeats = levels.len() == present || (levels.len() > FEW_CATEGORIES && 2 * levels.len() > present);
        let role = match levels.len() {
            0 => Role::Empty,
            // One mark against blanks is a flag; against a single blank it is a gap.
            1 if present + 1 >= self.rows.len() => Role::Constant,
            _ if seldom_repeats && !is_wanted => return Ok((Role::Identifier, None, Converted::default())),
            count if count > MAX_CATEGORIES => {
                let column = self.name().to_owned();
                let cures = [Cure::Ignore(column.clone()), Cure::Group(column.clone())];
                return Err(self.table.error(TableProblem::TooManyCategories { column, count }).offering(cures));
            }
            _ => Role::Input,
        };
        Ok((role, Some(ColumnKind::Category { levels }), converted))
    }

    /// Only a name, or the lack of one, tells a counter from a setting that was swept in steps of 1.
    fn counts_rows(&self, values: &[f64]) -> bool {
        let is_whole = values.iter().all(|value| value.fract() == 0.0 && *value >= 0.0);
        match &self.table.header {
            Some(header) if header[self.index].trim().is_empty() => self.index == 0 && is_whole,
            Some(_) => is_whole && names::is_counter_name(self.name()) && self.numbers_runs(values),
            None => {
                let from_zero =
                    self.rows.iter().zip(values).all(|(&row, &value)| value - values[0] == (row - self.rows[0]) as f64);
                self.index == 0
                    && self.table.columns.len() > 2
                    && is_whole
                    && from_zero
                    && values[0] <= self.rows[0] as f64 + 1.0
            }
        }
    }

    /// A name is not enough, since `ID` is also an inner diameter and `NO` a gas. Those repeat in no order.
    fn numbers_runs(&self, values: &[f64]) -> bool {
        let distinct = n_distinct(values.iter().copied());
        let largest = values.iter().copied().fold(0.0, f64::max);
        if distinct == values.len() {
            let is_abbreviation = self.name().len() == 2 && self.name().bytes().all(|byte| byte.is_ascii_uppercase());
            let span = largest - values.iter().copied().fold(largest, f64::min);
            // A few measurements may well differ. Serial numbers ascend, leave few gaps, or are long.
            return !is_abbreviation || values.is_sorted() || span < 2.0 * distinct as f64 || largest >= 1e4;
        }
        let n_steps_of_one = values.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
        let n_stretches = values.chunk_by(|a, b| a == b).count();
        // The readings of a run follow each other, or else the plan starts over.
        let is_orderly =
            2 * n_stretches <= values.len() || 2 * n_steps_of_one >= n_stretches || is_replayed(values, distinct);
        distinct >= FEWEST_RUNS && largest <= distinct as f64 && is_orderly
    }
}

/// Whether every number comes once in each round, in any order.
fn is_replayed(values: &[f64], distinct: usize) -> bool {
    values.chunks(distinct).all(|round| n_distinct(round.iter().copied()) == round.len())
}

fn n_distinct(values: impl Iterator<Item = f64>) -> usize {
    values.map(bits).collect::<HashSet<_>>().len()
}
