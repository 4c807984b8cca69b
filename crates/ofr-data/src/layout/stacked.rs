//! Headers of several rows, in which one heading stands over several names.

use std::collections::HashSet;

use super::{Header, is_remark, looks_like_unit};
use crate::cell::is_value;
use crate::source::Record;

impl Header {
    /// Takes in the rows next to it that it needs to name every column. `head` ends where the data begins.
    pub(super) fn grow(&mut self, head: &[Record]) {
        while let Some(below) = head.get(self.rows.end)
            && let Some(names) = joined(&self.names, &cells(below))
        {
            self.names = names;
            self.rows.end += 1;
        }
        while let Some(above) = self.rows.start.checked_sub(1).map(|at| &head[at])
            && above.line + 1 == head[self.rows.start].line
            && !is_remark(above)
            && above.reach() > 1
            && let Some(names) = joined(&cells(above), &self.names)
        {
            self.names = names;
            self.rows.start -= 1;
        }
    }
}

pub(super) fn cells(row: &Record) -> Vec<String> {
    row.trimmed().map(|cell| crate::cell::unquoted(cell).to_owned()).collect()
}

/// `Inlet Temp` and `Inlet Pressure`, if a heading spans several of the `lower` names and those alone will not do.
fn joined(upper: &[String], lower: &[String]) -> Option<Vec<String>> {
    let width = upper.len().max(lower.len());
    let headings = headings(upper, lower, width);
    let (mut names, mut has_span, mut needs_upper) = (Vec::new(), false, false);
    for (column, &heading) in headings.iter().enumerate() {
        let name = cell(lower, column);
        let is_spanned = !heading.is_empty()
            && [column.wrapping_sub(1), column + 1].iter().any(|&other| headings.get(other) == Some(&heading));
        has_span |= is_spanned && !name.is_empty();
        needs_upper |= !heading.is_empty() && (name.is_empty() || name == heading || is_repeated(lower, name));
        if name.is_empty() || name == heading || (!is_spanned && !heading.is_empty() && looks_like_unit(name)) {
            names.push(heading.to_owned());
        } else {
            names.push(format!("{heading} {name}").trim_start().to_owned());
        }
    }
    let is_words = !upper.iter().any(|cell| is_value(cell));
    let is_better = n_distinct(&names) > n_distinct(upper) && n_distinct(&names) >= n_distinct(lower);
    (has_span && needs_upper && is_words && is_better).then_some(names)
}

/// The heading over each column. A merged cell that was saved as text leaves blanks to its right.
fn headings<'a>(upper: &'a [String], lower: &[String], width: usize) -> Vec<&'a str> {
    let last_heading = upper.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
    let mut headings = Vec::new();
    for column in 0..width {
        let (own, name) = (cell(upper, column), cell(lower, column));
        // Nothing shows where the last heading ends, but a name that stands once needs none.
        let is_past_the_end = column > last_heading + 1 && !is_repeated(lower, name);
        let goes_on = own.is_empty() && column > 0 && !name.is_empty() && !cell(lower, column - 1).is_empty();
        headings.push(if goes_on && !is_past_the_end { headings[column - 1] } else { own });
    }
    headings
}

fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

fn is_repeated(names: &[String], name: &str) -> bool {
    names.iter().filter(|other| *other == name).nth(1).is_some()
}

fn n_distinct(names: &[String]) -> usize {
    names.iter().filter(|name| !name.is_empty()).collect::<HashSet<_>>().len()
}
