//! Turns the cells of one column into numbers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::cell::{Markers, date, key, number, tidy};
use crate::column::{Cell, Column};
use crate::limits::MAX_MAGNITUDE;
use crate::source::Origin;
use crate::text::quoted;
use crate::{CellProblem, ColumnKind, Cure, DateOrder, Decimal, Error, Notice, Role, Table};

/// Some rows of one column of a table.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    pub table: &'a Table,
    pub index: usize,
    /// Ascending.
    pub rows: &'a [usize],
    pub markers: &'a Markers,
    /// What the column is read for, which decides the cures for a stray cell.
    pub role: Role,
}

/// One number for each row, NaN where there is none.
#[derive(Default)]
pub(crate) struct Converted<'a> {
    pub values: Cow<'a, [f64]>,
    pub unknown: usize,
    pub order: Option<DateOrder>,
    pub notes: Vec<Notice>,
}

impl Converted<'_> {
    pub fn missing(&self) -> usize {
        self.values.iter().filter(|value| value.is_nan()).count() - self.unknown
    }
}

impl<'a> Cells<'a> {
    pub fn column(&self) -> &'a Column {
        &self.table.columns[self.index]
    }

    pub fn convert(&self, kind: &ColumnKind) -> Result<Converted<'a>, Error> {
        match kind {
            ColumnKind::Number => self.numbers(),
            ColumnKind::Category { levels } => Ok(self.codes(levels)),
            ColumnKind::Date => self.dates(),
            ColumnKind::TimeOfDay => {
                let hours: Vec<_> = self.column().texts.iter().map(|text| date::parse_time(text)).collect();
                self.look_up(&hours, CellProblem::NoTimeOfDay)
            }
        }
    }

    /// Refuses numbers whose squares would overflow in training.
    pub fn check_magnitude(&self, values: &[f64]) -> Result<(), Error> {
        match values.iter().position(|value| value.abs() > MAX_MAGNITUDE) {
            Some(at) => Err(self.stray(self.rows[at], CellProblem::TooLarge)),
            None => Ok(()),
        }
    }

    fn stray(&self, row: usize, problem: CellProblem) -> Error {
        let name = &self.table.names[self.index];
        let mut cures = vec![Cure::Missing(self.column().text(row))];
        if self.role == Role::Input {
            cures.extend([Cure::Category(name.clone()), Cure::Ignore(name.clone())]);
        }
        let is_text = self.role == Role::Target && self.value_kind() != Some(ColumnKind::Number);
        self.table.cell_error(row, self.index, if is_text { CellProblem::TextTarget } else { problem }).offering(cures)
    }

    /// Whether `mark` in a number like `1,234` is the decimal mark, if anything tells.
    fn is_decimal(&self, mark: Decimal) -> Option<bool> {
        let (origin, shown) = (self.table.origin, self.column().shown);
        if mark == Decimal::Point && origin == Origin::Columns {
            return Some(true);
        }
        let (in_table, semicolons) = (self.table.shown_marks, origin == Origin::Text { semicolons: true });
        // One "1,5" in another column is too little to make 1.234 a thousand times as much.
        let is_enough = |&shows: &Decimal| shown.is_empty() && (shows == mark || shows == Decimal::Point || semicolons);
        let from_table = in_table.only().filter(is_enough);
        let suggests_commas = (semicolons || in_table.has(Decimal::Comma)) && !in_table.has(Decimal::Point);
        let usual = (mark == Decimal::Point && !suggests_commas).then_some(mark);
        self.table.options.decimal.or(shown.only()).or(from_table).or(usual).map(|decimal| decimal == mark)
    }

    /// The value of a number, or `None` if its mark leaves it in doubt.
    #[inline]
    pub fn settle(&self, value: f64, doubt: Option<Decimal>) -> Option<f64> {
        match doubt {
            Some(mark) => Some(if self.is_decimal(mark)? { value } else { (value * 1000.0).round() }),
            None => Some(value),
        }
    }

    fn doubtful(&self) -> impl Iterator<Item = Decimal> {
        [Decimal::Point, Decimal::Comma].into_iter().filter(|&mark| self.column().doubtful.has(mark))
    }

    /// Whether every doubtful mark is a decimal mark.
    pub fn is_as_stored(&self) -> bool {
        self.doubtful().all(|mark| self.is_decimal(mark) == Some(true))
    }

    fn numbers(&self) -> Result<Converted<'a>, Error> {
        let column = self.column();
        let name = quoted(&self.table.names[self.index]);
        if column.texts.is_empty()
            && self.is_as_stored()
            && self.markers.numbers.is_empty()
            && self.rows.len() == column.values.len()
        {
            return Ok(Converted { values: Cow::Borrowed(&column.values), ..Converted::default() });
        }
        let is_missing: Vec<_> = column.texts.iter().map(|text| self.markers.is_missing_value(text)).collect();
        let quantities: Vec<_> = column.texts.iter().map(|text| number::parse_quantity(text)).collect();
        let has_bare_number = self.rows.iter().any(|&row| self.is_number(column.cell(row)));
        let (mut unit, mut ranges) = (None, Vec::new());
        let mut values = Vec::with_capacity(self.rows.len());
        for &row in self.rows {
            let (value, doubt) = match column.cell(row) {
                Cell::Empty => (f64::NAN, None),
                Cell::Number(value, doubt) => (value, doubt),
                Cell::Text(text) if is_missing[text] => (f64::NAN, None),
                Cell::Text(text) => match quantities[text].filter(|_| !has_bare_number) {
                    Some((number, own)) if own == *unit.get_or_insert(own) => (number.value, number.doubt()),
                    Some((_, own)) => {
                        let (found, expected) = (own.to_owned(), unit.unwrap_or_default().to_owned());
                        return Err(self.stray(row, CellProblem::MixedUnits { found, expected }));
                    }
                    None if number::is_infinite(&column.texts[text]) => {
                        return Err(self.stray(row, CellProblem::TooLarge));
                    }
                    None if self.role != Role::Target && number::is_range(&column.texts[text]) => {
                        ranges.push(row);
                        (f64::NAN, None)
                    }
                    None => return Err(self.stray(row, CellProblem::NoNumber)),
                },
            };
            let value = self.settle(value, doubt).ok_or_else(|| {
                self.table.cell_error(row, self.index, CellProblem::DoubtfulMark).offering([Cure::Decimal])
            })?;
            values.push(if self.markers.numbers.contains(&value) { f64::NAN } else { value });
        }
        let mut notes = Vec::new();
        if let Some(&row) = ranges.first() {
            notes.push(format!("took ranges such as {} in column {name} as missing", quoted(&column.text(row))).into());
        }
        if self.table.options.decimal.is_none() && self.doubtful().any(|mark| self.is_decimal(mark) == Some(false)) {
            notes.push(Notice::new(format!("read column {name} with a separator of thousands"), Cure::Decimal));
        }
        if unit == Some("%") {
            // As a spreadsheet stores them, so that a workbook and its CSV export agree.
            values.iter_mut().for_each(|value| *value = format!("{value}e-2").parse().unwrap_or(f64::NAN));
            notes.push(format!("read the percentages of column {name} as fractions: 5% is 0.05").into());
        } else if let Some(unit) = unit {
            notes.push(format!("read column {name} as numbers in {}", quoted(unit)).into());
        }
        Ok(Converted { values: values.into(), notes, ..Converted::default() })
    }

    /// Whether the cell is a number, and no marker of a missing one.
    pub fn is_number(&self, cell: Cell) -> bool {
        matches!(cell, Cell::Number(value, doubt) if !self.markers.numbers.contains(&self.settle(value, doubt).unwrap_or(value)))
    }

    fn dates(&self) -> Result<Converted<'a>, Error> {
        let column = self.column();
        let dates: Vec<_> = column.texts.iter().map(|text| date::parse_date(text)).collect();
        let shown = dates.iter().flatten().find_map(|date| date.shows());
        let order = self.table.options.dates.or(self.table.earlier_orders[self.index]).or(shown);
        let is_doubtful = |&&row: &&usize| matches!(column.cell(row), Cell::Text(text) if dates[text].is_some_and(|date| date.day_first != date.month_first));
        if let (None, Some(&row)) = (order, self.rows.iter().find(is_doubtful)) {
            let cures = [DateOrder::DayFirst, DateOrder::MonthFirst].map(Cure::Dates);
            return Err(self.table.cell_error(row, self.index, CellProblem::DoubtfulDate).offering(cures));
        }
        let days: Vec<_> =
            dates.iter().map(|date| date.and_then(|date| date.days(order.unwrap_or(DateOrder::DayFirst)))).collect();
        let expected = order.map_or(CellProblem::NoDate, CellProblem::OtherDateOrder);
        Ok(Converted { order, ..self.look_up(&days, expected)? })
    }

    fn look_up(&self, by_text: &[Option<f64>], expected: CellProblem) -> Result<Converted<'a>, Error> {
        let column = self.column();
        let value = |&row: &usize| match column.cell(row) {
            Cell::Text(text) if self.markers.is_missing_value(&column.texts[text]) => Ok(f64::NAN),
            Cell::Text(text) => by_text[text].ok_or_else(|| self.stray(row, expected.clone())),
            cell if self.is_number(cell) => Err(self.stray(row, expected.clone())),
            _ => Ok(f64::NAN),
        };
        Ok(Converted {
            values: self.rows.iter().map(value).collect::<Result<Vec<_>, _>>()?.into(),
            ..Converted::default()
        })
    }

    /// The cell as a category, unless it is missing.
    fn spelling(&self, cell: Cell) -> Option<String> {
        match cell {
            Cell::Number(value, doubt) if self.is_number(cell) => {
                Some(number::spell(self.settle(value, doubt).unwrap_or(value)))
            }
            Cell::Text(text) => {
                let text = &self.column().texts[text];
                // Every program has its own case for these two.
                let truth = ["true", "false"].into_iter().find(|word| word.eq_ignore_ascii_case(text));
                (!self.markers.is_missing_category(text)).then(|| tidy(truth.unwrap_or(text)))
            }
            _ => None,
        }
    }

    /// How often each of the column's texts occurs.
    pub fn text_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.column().texts.len()];
        for &row in self.rows {
            if let Cell::Text(text) = self.column().cell(row) {
                counts[text] += 1;
            }
        }
        counts
    }

    /// The sorted categories, each in its most frequent spelling, and the cells that have one.
    pub fn levels(&self) -> (Vec<String>, usize) {
        let texts = self.text_counts().into_iter().enumerate().map(|(text, count)| (Cell::Text(text), count));
        let numbers = self.rows.iter().map(|&row| (self.column().cell(row), 1)).filter(|pair| self.is_number(pair.0));
        let mut spellings: BTreeMap<(String, String), usize> = BTreeMap::new();
        for (cell, count) in texts.filter(|pair| pair.1 > 0).chain(numbers) {
            if let Some(spelling) = self.spelling(cell) {
                *spellings.entry((key(&spelling), spelling)).or_default() += count;
            }
        }
        let present = spellings.values().sum();
        let mut spellings: Vec<_> = spellings.into_iter().collect();
        spellings.sort_by(|a, b| a.0.0.cmp(&b.0.0).then(b.1.cmp(&a.1)));
        spellings.dedup_by(|a, b| a.0.0 == b.0.0);
        (spellings.into_iter().map(|((_, spelling), _)| spelling).collect(), present)
    }

    fn codes(&self, levels: &[String]) -> Converted<'a> {
        let column = self.column();
        let by_key: BTreeMap<_, _> = levels.iter().enumerate().map(|(code, level)| (key(level), code as f64)).collect();
        // `None` for an unknown category.
        let code = |cell| self.spelling(cell).map_or(Some(f64::NAN), |spelling| by_key.get(&key(&spelling)).copied());
        let by_text: Vec<_> = (0..column.texts.len()).map(|text| code(Cell::Text(text))).collect();
        let mut unknown = 0;
        let value = |&row: &usize| {
            let code = match column.cell(row) {
                Cell::Text(text) => by_text[text],
                other => code(other),
            };
            unknown += usize::from(code.is_none());
            code.unwrap_or(f64::NAN)
        };
        let values = self.rows.iter().map(value).collect();
        Converted { values, unknown, ..Converted::default() }
    }
}
