//! One column's cells, before it is known what they are for.

use indexmap::IndexSet;

use crate::Decimal;
use crate::cell::number::{self, Mark};
use crate::cell::{trim, unquoted};

/// Ten bytes a cell, and each distinct text once.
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
    /// Whether some number sets off its thousands beyond doubt.
    pub has_groups: bool,
    /// Whether some number is followed by ± and another.
    pub has_tolerances: bool,
    /// Whether the column's type says that it holds categories.
    pub is_declared: bool,
    /// The rows, ascending, whose number does not tell how it was written, and their text.
    spellings: Vec<(usize, Box<str>)>,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    /// With the zeros that end its decimals.
    Number(u8),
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
            Some(number) if number.mark != Mark::Nothing && !self.is_declared => self.push_parsed(number),
            Some(number) => self.push_spelt(number, cell),
            None => self.push_other(trim(unquoted(trim(cell)))),
        }
    }

    pub fn push_number(&mut self, value: f64) {
        if value.is_infinite() { self.push(&value.to_string()) } else { self.store(value + 0.0, Form::Number(0)) }
    }

    fn push_other(&mut self, text: &str) {
        if text.is_empty() {
            return self.store(f64::NAN, Form::Number(0));
        }
        if let Some(index) = self.texts.get_index_of(text) {
            return self.store(index as f64, Form::Text);
        }
        if let Some(number) = number::parse(text) {
            self.has_local_spellings = true;
            self.has_groups |= text.matches(['.', ',']).count() > 1 && number::split_tolerance(text).is_none();
            return self.push_spelt(number, text);
        }
        if let Some((number, _)) = number::parse_quantity(text) {
            self.note(number.mark);
            self.has_tolerances |= number::split_tolerance(text).is_some();
        }
        let index = self.texts.insert_full(text.into()).0;
        self.store(index as f64, Form::Text);
    }

    #[inline]
    fn push_spelt(&mut self, number: number::Number, text: &str) {
        let row = self.values.len();
        self.push_parsed(number);
        let has_tolerance = self.has_local_spellings && number::split_tolerance(text).is_some();
        self.has_tolerances |= has_tolerance;
        if has_tolerance || number::is_code(text.as_bytes()) || self.is_declared && self.label(row) != text {
            self.spellings.push((row, text.into()));
        }
    }

    #[inline]
    pub fn push_parsed(&mut self, number: number::Number) {
        self.note(number.mark);
        self.store(number.value, number.doubt().map_or(Form::Number(number.zeros), Form::Doubtful));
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
            Form::Number(_) if value.is_nan() => Cell::Empty,
            Form::Number(_) => Cell::Number(value, None),
            Form::Doubtful(mark) => Cell::Number(value, Some(mark)),
            Form::Text => Cell::Text(value as usize),
        }
    }

    /// The cell as it was written, or nearly so.
    pub fn text(&self, row: usize) -> String {
        match self.cell(row) {
            Cell::Empty => String::new(),
            Cell::Number(_, None) => self.label(row),
            Cell::Number(value, Some(Decimal::Point)) => format!("{value:.3}"),
            Cell::Number(value, Some(Decimal::Comma)) => format!("{value:.3}").replace('.', ","),
            Cell::Text(index) => self.texts[index].to_string(),
        }
    }

    /// A number as a category: with a decimal point, and otherwise as it was written. `2.0` is `2`.
    pub fn label(&self, row: usize) -> String {
        if let Ok(at) = self.spellings.binary_search_by_key(&row, |spelling| spelling.0) {
            return self.spellings[at].1.to_string();
        }
        let value = self.values[row];
        let text = number::spell(value);
        match self.forms[row] {
            _ if value.fract() == 0.0 || text.contains('e') => text,
            Form::Doubtful(_) => format!("{value:.3}"),
            // A sheet's 1.234 comes with a fourth decimal, to leave no doubt of its point.
            Form::Number(1) if number::parse(&text).is_some_and(|number| number.doubt().is_some()) => text,
            Form::Number(zeros) => text + &"0".repeat(zeros.into()),
            Form::Text => text,
        }
    }

    /// Drops the cells, and keeps what they showed of the decimal mark.
    pub fn clear(&mut self) {
        self.values.clear();
        self.forms.clear();
        self.texts.clear();
        self.spellings.clear();
    }
}
