//! Turns the cells of one column into numbers.

mod dates;
mod labels;
mod marks;
mod numbers;

use std::borrow::Cow;

use crate::cell::{Markers, date};
use crate::column::{Cell, Column};
use crate::limits::{MAX_CATEGORIES, MAX_MAGNITUDE};
use crate::{CellProblem, ColumnKind, Cure, Error, Notation, Notice, Role, Schema, Table};

/// A column with more distinct words than this is not mended by taking one as missing.
const MOST_MARKERS: usize = 5;

/// What is known of each column beyond its cells.
pub(crate) struct Context {
    markers: Vec<Markers>,
    /// How a model's training table wrote the column.
    learnt: Vec<Option<Notation>>,
}

impl Context {
    /// For a table to learn from.
    pub fn new(table: &Table) -> Self {
        let width = table.columns.len();
        Self { markers: vec![Markers::new(&table.options.missing); width], learnt: vec![None; width] }
    }

    /// For a later table, in which the model's inputs, and then any of its targets, are the `located` columns.
    pub fn like(table: &Table, schema: &Schema, located: &[usize]) -> Self {
        let mut names: Vec<&String> = table.names.iter().collect();
        for (name, &index) in schema.inputs.iter().map(|input| &input.name).chain(&schema.targets).zip(located) {
            names[index] = name;
        }
        let markers = Markers::new(table.options.missing.iter().chain(&schema.missing));
        let mut context = Self { markers: vec![markers; names.len()], learnt: Vec::new() };
        for (name, markers) in names.into_iter().zip(&mut context.markers) {
            let learnt = schema.notations.get(name);
            markers.far.extend(learnt.filter(|_| markers.allows_far).into_iter().flat_map(|own| &own.missing));
            context.learnt.push(learnt.cloned());
        }
        context
    }

    pub fn markers(&self, index: usize) -> &Markers {
        &self.markers[index]
    }

    pub fn take_as_missing(&mut self, index: usize, far: f64) {
        self.markers[index].far.push(far);
    }
}

impl Table {
    pub(crate) fn cells<'a>(&'a self, index: usize, rows: &'a [usize], context: &'a Context) -> Cells<'a> {
        let (markers, learnt) = (&context.markers[index], context.learnt[index].as_ref());
        Cells { table: self, index, rows, markers, learnt, role: Role::NotInModel }
    }
}

/// Some rows of one column of a table.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    pub table: &'a Table,
    pub index: usize,
    /// Ascending.
    pub rows: &'a [usize],
    pub markers: &'a Markers,
    learnt: Option<&'a Notation>,
    /// What the column is read for, which decides the cures for a stray cell.
    role: Role,
}

/// One number for each row, NaN where there is none.
#[derive(Default)]
pub(crate) struct Converted<'a> {
    pub values: Cow<'a, [f64]>,
    pub unknown: usize,
    pub notation: Notation,
    pub notes: Vec<Notice>,
}

impl Converted<'_> {
    pub fn missing(&self) -> usize {
        self.values.iter().filter(|value| value.is_nan()).count() - self.unknown
    }
}

impl<'a> Cells<'a> {
    pub fn used_as(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn column(&self) -> &'a Column {
        &self.table.columns[self.index]
    }

    pub fn name(&self) -> &'a str {
        &self.table.names[self.index]
    }

    pub fn convert(&self, kind: &ColumnKind) -> Result<Converted<'a>, Error> {
        match kind {
            ColumnKind::Number => self.numbers(),
            ColumnKind::Category { levels } => Ok(self.known_categories(levels)),
            ColumnKind::Date => self.dates(),
            ColumnKind::TimeOfDay => {
                let hours: Vec<_> = self.column().texts.iter().map(|text| date::parse_time(text)).collect();
                self.look_up(&hours, &CellProblem::NoTimeOfDay)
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

    /// Whether the cell is a number, and no marker of a missing one.
    pub fn is_number(&self, cell: Cell) -> bool {
        matches!(cell, Cell::Number(value, doubt) if !self.markers.has(self.settle(value, doubt).unwrap_or(value)))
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

    fn look_up(&self, by_text: &[Option<f64>], otherwise: &CellProblem) -> Result<Converted<'a>, Error> {
        let column = self.column();
        let mut values = Vec::with_capacity(self.rows.len());
        for &row in self.rows {
            let value = match column.cell(row) {
                Cell::Text(text) if !self.markers.is_missing_value(&column.texts[text]) => by_text[text],
                cell if self.is_number(cell) => None,
                _ => Some(f64::NAN),
            };
            values.push(value.ok_or_else(|| self.stray(row, otherwise.clone()))?);
        }
        Ok(Converted { values: values.into(), ..Converted::default() })
    }

    fn error(&self, row: usize, problem: CellProblem) -> Error {
        self.table.cell_error(row, self.index, problem)
    }

    /// A cell that is unlike the others of its column.
    fn stray(&self, row: usize, problem: CellProblem) -> Error {
        if self.role == Role::Target && self.value_kind() != Some(ColumnKind::Number) {
            return self.error(row, CellProblem::TextTarget);
        }
        let n_words =
            self.column().texts.iter().filter(|text| self.markers.is_word(text)).take(MOST_MARKERS + 1).count();
        let mut cures = Vec::from_iter((n_words <= MOST_MARKERS).then(|| Cure::Missing(self.column().text(row))));
        if self.role == Role::Input {
            cures.extend((self.categories().0.len() <= MAX_CATEGORIES).then(|| Cure::Category(self.name().to_owned())));
            cures.push(Cure::Ignore(self.name().to_owned()));
        }
        self.error(row, problem).offering(cures)
    }
}
