//! A column of numbers, with or without units.

use std::borrow::Cow;

use super::{Cells, Converted};
use crate::cell::number::{self, Number};
use crate::cell::truth;
use crate::column::Cell;
use crate::notation::{bare_unit, bound_above};
use crate::text::quoted;
use crate::{CellProblem, Cure, Error, Notice, Role};

/// What a text means in a column of numbers.
#[derive(Clone, Copy)]
enum Meaning<'a> {
    Missing,
    Quantity(Number, &'a str),
    Truth(bool),
    Range,
    Infinite,
    Word,
}

impl<'a> Cells<'a> {
    /// The column's own numbers, if they are all wanted and need no work.
    pub fn as_stored(&self) -> Option<&'a [f64]> {
        let column = self.column();
        let is_plain = column.texts.is_empty() && self.has_plain_marks() && !self.markers.has_numbers();
        (is_plain && self.rows.len() == column.values.len()).then_some(&column.values)
    }

    pub(super) fn numbers(&self) -> Result<Converted<'a>, Error> {
        let column = self.column();
        let mut converted = Converted { notation: self.marks_notation(), ..Converted::default() };
        match self.as_stored().filter(|_| !self.learnt.is_some_and(|learnt| learnt.percent)) {
            Some(values) => converted.values = Cow::Borrowed(values),
            None => self.read_each(&mut converted)?,
        }
        self.read_heading(&mut converted)?;
        converted.notation.bound = bound_above(&converted.values);
        let name = quoted(self.name());
        if self.table.options.decimal.is_none() && !self.has_plain_marks() {
            converted
                .notes
                .push(Notice::new(format!("read column {name} with a separator of thousands"), Cure::Decimal));
        }
        if column.has_tolerances {
            converted.notes.push(format!("read column {name} without what follows ±").into());
        }
        Ok(converted)
    }

    fn read_each(&self, converted: &mut Converted) -> Result<(), Error> {
        let column = self.column();
        let meanings: Vec<_> = column.texts.iter().map(|text| self.meaning(text)).collect();
        let has_bare_number = self.rows.iter().any(|&row| self.is_number(column.cell(row)));
        let largest_percentage = largest_percentage(&meanings);
        let (mut values, mut unit, mut range) = (Vec::with_capacity(self.rows.len()), None, None);
        for &row in self.rows {
            let (value, own_unit) = match column.cell(row) {
                Cell::Empty => (f64::NAN, None),
                Cell::Number(value, doubt) => (self.settled(row, value, doubt)?, None),
                Cell::Text(text) => match meanings[text] {
                    Meaning::Missing => (f64::NAN, None),
                    Meaning::Truth(is_true) => (f64::from(is_true), None),
                    Meaning::Quantity(number, own) if self.learnt.is_some() || !has_bare_number => {
                        (self.settled(row, number.value, number.doubt())?, Some(own))
                    }
                    Meaning::Range if self.role != Role::Target => {
                        range.get_or_insert(row);
                        (f64::NAN, None)
                    }
                    Meaning::Infinite => return Err(self.stray(row, CellProblem::TooLarge)),
                    _ => return Err(self.stray(row, CellProblem::NoNumber)),
                },
            };
            if value.is_nan() || self.markers.has(value) {
                values.push(f64::NAN);
                continue;
            }
            unit = unit.or(own_unit);
            let size = if own_unit.is_some() { largest_percentage } else { value.abs() };
            self.check_unit(own_unit, unit, size).map_err(|problem| self.error(row, problem))?;
            values.push(if own_unit == Some("%") { number::from_percent(value) } else { value });
        }
        converted.values = values.into();
        let name = quoted(self.name());
        if let Some(row) = range {
            let example = quoted(&column.text(row));
            converted.notes.push(format!("took ranges such as {example} in column {name} as missing").into());
        }
        if unit == Some("%") {
            converted.notation.percent = true;
            converted.notes.push(format!("read the percentages of column {name} as fractions: 5% is 0.05").into());
        } else if let Some(unit) = unit {
            converted.notation.unit = Some(bare_unit(unit));
            converted.notes.push(format!("read column {name} as numbers in {}", quoted(unit)).into());
        }
        Ok(())
    }

    fn meaning(&self, text: &'a str) -> Meaning<'a> {
        if self.markers.is_missing_value(text) {
            Meaning::Missing
        } else if let Some((number, unit)) = number::parse_quantity(text) {
            Meaning::Quantity(number, unit)
        } else if let Some(is_true) = truth(text).filter(|_| self.learnt.is_some_and(|learnt| learnt.is_small())) {
            Meaning::Truth(is_true)
        } else if number::is_infinite(text) {
            Meaning::Infinite
        } else if number::is_range(text) {
            Meaning::Range
        } else {
            Meaning::Word
        }
    }

    fn settled(&self, row: usize, value: f64, doubt: Option<crate::Decimal>) -> Result<f64, Error> {
        let Some(settled) = self.settle(value, doubt) else {
            return Err(self.error(row, CellProblem::DoubtfulMark).offering([Cure::Decimal]));
        };
        if settled != value && doubt.is_some_and(|mark| self.column().shown.has(mark)) {
            return Err(self.error(row, CellProblem::MixedMarks));
        }
        Ok(settled)
    }

    /// A cell's unit must be the model's, or else the `first` of its column.
    fn check_unit(&self, own: Option<&str>, first: Option<&str>, size: f64) -> Result<(), CellProblem> {
        match (self.learnt, own.zip(first)) {
            (Some(learnt), _) => learnt.check_unit(self.name(), own, size),
            (None, Some((own, first))) if own != first && bare_unit(own) != bare_unit(first) => {
                Err(CellProblem::MixedUnits { found: own.to_owned(), expected: first.to_owned() })
            }
            _ => Ok(()),
        }
    }

    /// The unit in the row under the column's name stands for that of its cells.
    fn read_heading(&self, converted: &mut Converted) -> Result<(), Error> {
        let heading = self.table.units.cell(self.index);
        if !self.markers.is_word(heading) || converted.notation.unit.is_some() || converted.notation.percent {
            return Ok(());
        }
        let found = converted.notation.unit.insert(bare_unit(heading));
        match (self.learnt.and_then(|learnt| learnt.unit.as_ref()), self.rows.first()) {
            (Some(expected), Some(&row)) if expected != found => {
                Err(self.error(row, CellProblem::OtherUnit { found: found.clone(), expected: expected.clone() }))
            }
            _ => Ok(()),
        }
    }
}

fn largest_percentage(meanings: &[Meaning]) -> f64 {
    let mut largest: f64 = 0.0;
    for meaning in meanings {
        if let Meaning::Quantity(number, "%") = meaning {
            largest = largest.max(number.value.abs());
        }
    }
    largest
}
