//! The rows whose form is unlike that of the others.

use std::collections::BTreeMap;

use super::EDGE_ROWS;
use crate::Table;
use crate::cell::Markers;
use crate::column::{Cell, Column};
use crate::convert::Context;

/// A sum, a mean and two deviations may close a table without any label.
pub(super) const PLAIN_ROWS: usize = 4;
/// In a table small enough to be made by hand, any row may be a subtotal without a label.
const HAND_MADE_ROWS: usize = 2000;

#[derive(Clone, Copy)]
pub(super) struct Suspect {
    pub row: usize,
    pub form: Form,
    pub family: Family,
}

/// From the least odd to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Form {
    /// It looks like any other.
    Plain,
    /// It lacks cells that most rows have.
    Gappy,
    /// Its label never stands on two rows in succession.
    Labelled,
    /// Its label stands once, among labels that repeat.
    Rare,
    /// It begins with a word where the others have numbers, dates or codes such as `P17`.
    Foreign,
}

/// Suspects that are likely to be summaries together or not at all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Alone,
    Rare { column: usize },
    Label { column: usize, text: usize },
    Shape { column: usize, shape: Shape },
}

/// The runs of letters, digits and marks in a text, so that `P7` and `P12` are alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    /// Two bits for each of the last runs.
    runs: u32,
    has_digits: bool,
}

impl Shape {
    const EMPTY: Self = Self { runs: 0, has_digits: false };
    const NUMBER: Self = Self { runs: 1, has_digits: true };

    fn of(text: &str) -> Self {
        let mut shape = Self::EMPTY;
        for c in text.chars() {
            let class = if c.is_ascii_digit() { 1 } else { 3 - u32::from(c.is_alphabetic()) };
            shape.has_digits |= class == 1;
            if shape.runs & 3 != class {
                shape.runs = shape.runs << 2 | class;
            }
        }
        shape
    }
}

/// In the order of their rows.
pub(super) fn find(table: &Table, context: &Context) -> Vec<Suspect> {
    let n_rows = table.n_rows();
    let mut found = Vec::new();
    let at_each_end = if n_rows <= HAND_MADE_ROWS { n_rows } else { PLAIN_ROWS };
    for row in (0..at_each_end).chain(n_rows - at_each_end..n_rows) {
        found.push(Suspect { row, form: Form::Plain, family: Family::Alone });
    }
    found.extend(gappy_rows(table).into_iter().map(|row| Suspect { row, form: Form::Gappy, family: Family::Alone }));
    for (index, column) in table.columns.iter().enumerate() {
        if !column.texts.is_empty() {
            found.extend(labelled_rows(table, index, context.markers(index)));
        }
    }
    found.sort_by_key(|suspect| (suspect.row, std::cmp::Reverse(suspect.form as u8)));
    found.dedup_by_key(|suspect| suspect.row);
    found
}

/// The rows that lack the first of the usual cells, or a third of them.
fn gappy_rows(table: &Table) -> Vec<usize> {
    let (mut gaps, mut n_usual) = (Vec::new(), 0);
    for column in &table.columns {
        let n_empty = column.values.iter().filter(|value| value.is_nan()).count();
        if 2 * n_empty >= table.n_rows() {
            continue;
        }
        if n_empty > 0 {
            gaps.resize(table.n_rows(), 0);
            let weight = if n_usual == 0 { table.columns.len() } else { 1 };
            for (gaps, value) in gaps.iter_mut().zip(&column.values) {
                *gaps += weight * usize::from(value.is_nan());
            }
        }
        n_usual += 1;
    }
    (0..gaps.len()).filter(|&row| 3 * gaps[row] >= n_usual).collect()
}

fn labelled_rows(table: &Table, index: usize, markers: &Markers) -> Vec<Suspect> {
    let (column, n_rows) = (&table.columns[index], table.n_rows());
    let shapes: Vec<Shape> = column.texts.iter().map(|text| Shape::of(text)).collect();
    let (mut counts, mut has_run) = (vec![0; shapes.len()], vec![false; shapes.len()]);
    for row in 0..n_rows {
        if let Cell::Text(text) = column.cell(row) {
            counts[text] += 1;
            has_run[text] |= row > 0 && matches!(column.cell(row - 1), Cell::Text(above) if above == text);
        }
    }
    let usual = usual_shape(column, &shapes, &counts).filter(|&shape| shape.has_digits || shape == Shape::EMPTY);
    let mut is_label = Vec::new();
    for (text, shape) in column.texts.iter().zip(&shapes) {
        is_label.push(Some(*shape) != usual && text.contains(char::is_alphabetic) && markers.is_word(text));
    }
    let labels_repeat = 2 * counts.iter().filter(|&&count| count > 1).sum::<usize>() > n_rows;
    let mut found = Vec::new();
    for row in 0..n_rows {
        let Cell::Text(text) = column.cell(row) else { continue };
        if !is_label[text] || has_run[text] {
            continue;
        }
        let leads = table.columns[..index].iter().all(|left| match left.cell(row) {
            Cell::Empty => true,
            Cell::Text(_) => usual != Some(Shape::EMPTY),
            Cell::Number(..) => false,
        });
        let (form, family) = match counts[text] {
            _ if usual.is_some() && leads => (Form::Foreign, Family::Shape { column: index, shape: shapes[text] }),
            1 if labels_repeat => (Form::Rare, Family::Rare { column: index }),
            1 => (Form::Labelled, Family::Alone),
            _ => (Form::Labelled, Family::Label { column: index, text }),
        };
        found.push(Suspect { row, form, family });
    }
    // Where most rows have a name of their own, a name says nothing.
    if 2 * found.len() > n_rows && n_rows > 8 * EDGE_ROWS {
        found.retain(|suspect| suspect.row < EDGE_ROWS || suspect.row + EDGE_ROWS >= n_rows);
    }
    found
}

/// The shape of at least half of the cells.
fn usual_shape(column: &Column, shapes: &[Shape], counts: &[usize]) -> Option<Shape> {
    let n_rows = column.values.len();
    let n_empty = column.values.iter().filter(|value| value.is_nan()).count();
    let n_numbers = n_rows - n_empty - counts.iter().sum::<usize>();
    let mut tally = BTreeMap::from([(Shape::EMPTY, n_empty), (Shape::NUMBER, n_numbers)]);
    for (&shape, count) in shapes.iter().zip(counts) {
        *tally.entry(shape).or_default() += count;
    }
    tally.into_iter().find(|&(_, count)| 2 * count >= n_rows).map(|(shape, _)| shape)
}

/// For a row labelled like `Mean A`: whether each row lies outside the category `A` of the same column.
pub(super) fn outside_named_category(table: &Table, suspect: &Suspect) -> Option<Vec<bool>> {
    let (Family::Rare { column } | Family::Shape { column, .. }) = suspect.family else { return None };
    let column = &table.columns[column];
    let label = column.text(suspect.row);
    let mut words = label.split([' ', ':', '(', ')']).filter(|word| *word != label);
    let category = words.find_map(|word| column.texts.get_index_of(word))?;
    Some((0..table.n_rows()).map(|row| !matches!(column.cell(row), Cell::Text(text) if text == category)).collect())
}
