//! One column's cells, before it is known what they are for.

use indexmap::IndexSet;

use crate::Decimal;
use crate::cell::number::{self, Mark};
use crate::cell::trim;
use crate::rows::unquoted;

/// Nine bytes a cell, and each distinct text once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    /// A number, NaN for an empty cell, or a position in `texts`.
    pub values: Vec<f64>,
    forms: Vec<Form>,
    pub texts: IndexSet<Box<str>>,
    /// The decimal marks that some cell leaves no doubt of.
    pub shown: Marks,
    /// The marks that some cell may use for thousands.
    pub doubtful: Marks,
    /// Whether some number is not written as a program would write it.
    pub has_local_spellings: bool,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Number,
    Doubtful(Decimal),
    Text,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell {
    Empty,
    /// The value, and the mark that may make it a thousand times as much.
    Number(f64, Option<Decimal>),
    /// A position among the column's texts.
    Text(usize),
}

/// A set of decimal marks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Marks([bool; 2]);

impl Marks {
    pub fn has(self, mark: Decimal) -> bool {
        self.0[mark as usize]
    }

    pub fn union(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    /// The mark, if there is exactly one.
    pub fn only(self) -> Option<Decimal> {
        match self.0 {
            [true, false] => Some(Decimal::Point),
            [false, true] => Some(Decimal::Comma),
            _ => None,
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

impl Column {
    #[inline]
    pub fn push(&mut self, cell: &str) {
        match number::parse_plain(cell.as_bytes()) {
            Some(number) => self.push_parsed(number),
            None => self.push_other(trim(unquoted(trim(cell)))),
        }
    }

    pub fn push_number(&mut self, value: f64) {
        if value.is_infinite() { self.push(&value.to_string()) } else { self.store(value + 0.0, Form::Number) }
    }

    fn push_other(&mut self, text: &str) {
        if text.is_empty() {
            return self.store(f64::NAN, Form::Number);
        }
        if let Some(index) = self.texts.get_index_of(text) {
            return self.store(index as f64, Form::Text);
        }
        if let Some(number) = number::parse(text) {
            self.has_local_spellings = true;
            return self.push_parsed(number);
        }
        if let Some((number, _)) = number::parse_quantity(text) {
            self.note(number.mark);
        }
        let index = self.texts.insert_full(text.into()).0;
        self.store(index as f64, Form::Text);
    }

    #[inline]
    pub fn push_parsed(&mut self, number: number::Number) {
        self.note(number.mark);
        self.store(number.value, number.doubt().map_or(Form::Number, Form::Doubtful));
    }

    #[inline]
    fn note(&mut self, mark: Mark) {
        match mark {
            Mark::Nothing => {}
            Mark::Shows(mark) => self.shown.0[mark as usize] = true,
            Mark::Doubtful(mark) => self.doubtful.0[mark as usize] = true,
        }
    }

    #[inline]
    fn store(&mut self, value: f64, form: Form) {
        self.values.push(value);
        self.forms.push(form);
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell {
        let value = self.values[row];
        match self.forms[row] {
            Form::Number if value.is_nan() => Cell::Empty,
            Form::Number => Cell::Number(value, None),
            Form::Doubtful(mark) => Cell::Number(value, Some(mark)),
            Form::Text => Cell::Text(value as usize),
        }
    }

    /// The cell as it was written, or nearly so.
    pub fn text(&self, row: usize) -> String {
        match self.cell(row) {
            Cell::Empty => String::new(),
            Cell::Number(value, None) => number::spell(value),
            Cell::Number(value, Some(Decimal::Point)) => format!("{value:.3}"),
            Cell::Number(value, Some(Decimal::Comma)) => format!("{value:.3}").replace('.', ","),
            Cell::Text(index) => self.texts[index].to_string(),
        }
    }

    /// Drops the cells, and keeps what they showed of the decimal mark.
    pub fn clear(&mut self) {
        self.values.clear();
        self.forms.clear();
        self.texts.clear();
    }
}
