//! Names and labels with spaces in them, in columns that are lined up with spaces.

use std::ops::Range;

use super::{commonest, is_remark};
use crate::cell::is_value;
use crate::source::Record;

/// Joins the words of `head` that share a column, and gives the number of columns.
pub(crate) fn align(head: &mut [Record]) -> Option<usize> {
    let rows: Vec<Record> = head.iter().filter(|row| row.filled().any(is_value)).cloned().collect();
    let rows = &rows[rows.len() / 2..];
    let mut width = commonest(rows.iter().map(|row| row.cells.len()))?;
    let by_phrases = commonest(rows.iter().map(n_phrases))?;
    let n_fitting_words = head.iter().filter(|row| row.cells.len() == width).count();
    let n_fitting_phrases = head.iter().filter(|row| n_phrases(row) == by_phrases).count();
    if by_phrases > 1 && n_fitting_phrases > n_fitting_words && !rows.iter().any(has_close_values) {
        width = by_phrases;
    }
    for row in head.iter_mut() {
        join_phrases(row, width);
    }
    let first_data = head.iter().position(|row| row.cells.len() == width && !is_remark(row))?;
    if first_data > 0 && !is_words(&head[first_data]) && is_words(&head[first_data - 1]) {
        let (above, below) = head.split_at_mut(first_data);
        join_by_place(&mut above[first_data - 1], &below[0]);
    }
    Some(width)
}

/// Joins the words that stand one space apart, if that leaves a row with too many cells with `width`.
pub(crate) fn join_phrases(row: &mut Record, width: usize) {
    if row.cells.len() > width && n_phrases(row) == width && !has_close_values(row) {
        join(row, &phrase_of_each_word(row));
    }
}

fn is_words(row: &Record) -> bool {
    !is_remark(row)
        && !is_value(row.cell(0))
        && 2 * row.filled().filter(|cell| is_value(cell)).count() < row.cells.len()
}

fn phrase_of_each_word(row: &Record) -> Vec<usize> {
    let mut phrases = vec![0; row.places.len()];
    for word in 1..phrases.len() {
        phrases[word] = phrases[word - 1] + usize::from(row.places[word].start > row.places[word - 1].end + 1);
    }
    phrases
}

fn n_phrases(row: &Record) -> usize {
    phrase_of_each_word(row).last().map_or(0, |last| last + 1)
}

/// Whether two values stand one space apart, which makes one space a separator.
fn has_close_values(row: &Record) -> bool {
    let phrases = phrase_of_each_word(row);
    (1..phrases.len()).any(|at| phrases[at - 1] == phrases[at] && is_value(row.cell(at - 1)) && is_value(row.cell(at)))
}

/// Gives each word of `names` to the cell of `data` that it stands over, if that names every cell.
fn join_by_place(names: &mut Record, data: &Record) {
    let mut columns = Vec::new();
    for word in &names.places {
        let after = data.places.partition_point(|cell| cell.end <= word.start).min(data.places.len() - 1);
        columns.extend((after.saturating_sub(1)..=after).min_by_key(|&column| distance(word, &data.places[column])));
    }
    if columns.is_sorted() && columns.chunk_by(|a, b| a == b).count() == data.places.len() {
        join(names, &columns);
    }
}

/// Negative where they overlap.
fn distance(a: &Range<usize>, b: &Range<usize>) -> isize {
    a.start.max(b.start) as isize - a.end.min(b.end) as isize
}

fn join(row: &mut Record, columns: &[usize]) {
    let mut joined = Record { line: row.line, ..Record::default() };
    let mut first = 0;
    for run in columns.chunk_by(|a, b| a == b) {
        let words: Vec<&str> = (first..first + run.len()).map(|word| &row.cells[word]).collect();
        joined.cells.push_field(&words.join(" "));
        joined.places.push(row.places[first].start..row.places[first + run.len() - 1].end);
        first += run.len();
    }
    *row = joined;
}
