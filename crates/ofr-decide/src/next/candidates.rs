//! The rows of a table of candidates that can still be run.

use std::collections::BTreeSet;

use ofr_data::transform::known;
use ofr_data::{Notice, Schema, Table};

use super::columns::has_column;
use super::runs::{Runs, identity, rows_of};
use crate::Error;
use crate::limit::Limit;
use crate::space::Stated;

/// Different settings that keep to the user's space, and that no run has had.
pub struct Candidates {
    /// The columns that were read from their table.
    pub columns: Schema,
    pub rows: Vec<Vec<f64>>,
    /// The position of each among the table's rows.
    positions: Vec<usize>,
}

impl Candidates {
    pub fn read(
        table: &Table,
        runs: &Runs,
        stated: &[Stated],
        limits: &[Limit],
        notes: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        // An input that cannot vary need not be in their table.
        let (mut columns, mut held) = (Schema { inputs: Vec::new(), ..runs.schema.clone() }, Vec::new());
        for (input, column) in runs.schema.inputs.iter().enumerate() {
            if has_column(table, &column.name) || runs.schema.headerless_width.is_some() {
                columns.inputs.push(column.clone());
                held.push(None);
            } else {
                let value = only_value(runs, input, &stated[input]);
                held.push(Some(value.ok_or_else(|| Error::CandidatesLack(column.name.clone()))?));
            }
        }
        let (cells, read) = table.inputs_like(&columns)?;
        notes.extend(read);

        let mut seen: BTreeSet<Vec<u64>> = runs.all().map(|row| identity(row)).collect();
        let (mut rows, mut positions, mut n_outside) = (Vec::new(), Vec::new(), 0);
        for (position, cells) in rows_of(&cells).into_iter().enumerate() {
            let mut cells = cells.into_iter();
            let row: Vec<f64> = held.iter().filter_map(|held| held.or_else(|| cells.next())).collect();
            let is_allowed = stated.iter().zip(&row).all(|(stated, &value)| stated.allows(value))
                && limits.iter().all(|limit| limit.allows(&row))
                && row.iter().any(|value| !value.is_nan());
            if !is_allowed {
                n_outside += 1;
            } else if seen.insert(identity(&row)) {
                rows.push(row);
                positions.push(position);
            }
        }
        let n_repeats = table.n_rows() - rows.len() - n_outside;
        if rows.is_empty() {
            return Err(Error::NoCandidates { n_outside, n_repeats });
        }
        for (count, why) in [(n_outside, "outside the ranges and limits"), (n_repeats, "repeating a run or each other")]
        {
            notes.extend((count > 0).then(|| format!("candidates left out as {why}: {count}").into()));
        }
        Ok(Self { columns, rows, positions })
    }

    /// The position of one of them among the table's rows.
    pub fn position(&self, row: &[f64]) -> usize {
        let is_same = |own: &Vec<f64>| own.iter().zip(row).all(|(a, b)| a.to_bits() == b.to_bits());
        self.positions[self.rows.iter().position(is_same).expect("it is a candidate")]
    }
}

fn only_value(runs: &Runs, input: usize, stated: &Stated) -> Option<f64> {
    let values = stated.levels.clone().unwrap_or_else(|| known(runs.all().map(|row| &row[input])));
    values.first().copied().filter(|first| stated.range.is_none() && values.iter().all(|value| value == first))
}
