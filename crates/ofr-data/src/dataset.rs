//! A table as numbers, ready to learn from.

use std::borrow::Cow;

use ndarray::{Array2, Axis};

use crate::text::quoted;
use crate::{ColumnKind, ColumnReading, Error, InputColumn, Notice, Role, Schema, limits::MAX_MAGNITUDE};

/// The rows of a table that have at least one of its targets, as numbers.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// What the columns of `inputs` are.
    pub schema: Schema,
    /// Rows by `schema.inputs`, in standard layout. A missing value or unknown category is NaN.
    pub inputs: Array2<f64>,
    /// For each of `schema.targets`, each row's value. It is NaN only where a row has another target.
    pub targets: Vec<Vec<f64>>,
    /// Each row's group, if a group column is named.
    pub groups: Option<Vec<u32>>,
    /// Each row's time, always finite, if a time column is named.
    pub times: Option<Vec<f64>>,
    /// Each row's position among the table's data rows, from 0.
    pub source_rows: Vec<usize>,
    /// Each row's line in a text file, or its row in a sheet or in memory, from 1.
    pub lines: Vec<usize>,
    /// How every column of the table was read.
    pub readings: Vec<ColumnReading>,
    /// The rows left out for lack of a target.
    pub rows_without_target: usize,
    /// What was skipped or assumed in reading the file.
    pub notes: Vec<Notice>,
}

impl Dataset {
    /// Takes every column as a numeric input, named `x0`, `x1` and so on, with the target `y`.
    /// NaN is a missing value, and rows without a target are left out.
    pub fn from_arrays(inputs: Array2<f64>, target: Vec<f64>) -> Result<Self, Error> {
        let refuse = |problem: String| Err(Error::read("the arrays", problem));
        if inputs.nrows() != target.len() {
            return refuse(format!("{} rows of inputs, but {} targets", inputs.nrows(), target.len()));
        }
        let cells = inputs.indexed_iter().map(|((row, column), &value)| (row, Some(column), value));
        let targets = target.iter().enumerate().map(|(row, &value)| (row, None, value));
        if let Some((row, column, value)) = cells.chain(targets).find(|cell| cell.2.abs() > MAX_MAGNITUDE) {
            let name = column.map_or("y".to_owned(), |column| format!("x{column}"));
            return refuse(format!("row {} of {name} is {value:e}, beyond ±{MAX_MAGNITUDE:e}", row + 1));
        }
        let kept: Vec<usize> = (0..target.len()).filter(|&row| !target[row].is_nan()).collect();
        if kept.is_empty() || inputs.ncols() == 0 {
            return refuse("at least one input column and one row with a target are needed".to_owned());
        }
        let inputs = select_rows(&inputs, &kept);
        let reading =
            |name, missing, role| ColumnReading { name, kind: Some(ColumnKind::Number), missing, unknown: 0, role };
        let mut readings: Vec<_> = (inputs.axis_iter(Axis(1)).enumerate())
            .map(|(index, values)| {
                reading(format!("x{index}"), values.iter().filter(|v| v.is_nan()).count(), Role::Input)
            })
            .collect();
        let columns = readings.iter().map(|r| InputColumn { name: r.name.clone(), kind: ColumnKind::Number }).collect();
        readings.push(reading("y".to_owned(), 0, Role::Target));
        Ok(Self {
            schema: Schema { inputs: columns, targets: vec!["y".to_owned()], ..Schema::default() },
            inputs,
            rows_without_target: target.len() - kept.len(),
            targets: vec![pick(&target, &kept)],
            groups: None,
            times: None,
            lines: kept.iter().map(|row| row + 1).collect(),
            source_rows: kept,
            readings,
            notes: Vec::new(),
        })
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.inputs.nrows()
    }

    /// The values of its only target, or of the first of several.
    pub fn target(&self) -> &[f64] {
        &self.targets[0]
    }

    /// The rows that have target number `target`, with that one alone.
    pub fn response(&self, target: usize) -> Cow<'_, Self> {
        if self.targets.len() == 1 {
            return Cow::Borrowed(self);
        }
        let rows: Vec<usize> = (0..self.n_rows()).filter(|&row| !self.targets[target][row].is_nan()).collect();
        let mut response = self.select(&rows);
        response.targets = vec![response.targets.swap_remove(target)];
        response.schema.targets = vec![self.schema.targets[target].clone()];
        response.rows_without_target += self.n_rows() - rows.len();
        Cow::Owned(response)
    }

    /// These rows, in this order. The readings still describe the whole table.
    ///
    /// # Panics
    /// If a row does not exist.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            schema: self.schema.clone(),
            inputs: select_rows(&self.inputs, rows),
            targets: self.targets.iter().map(|values| pick(values, rows)).collect(),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
            times: self.times.as_ref().map(|times| pick(times, rows)),
            source_rows: pick(&self.source_rows, rows),
            lines: pick(&self.lines, rows),
            readings: self.readings.clone(),
            rows_without_target: self.rows_without_target,
            notes: self.notes.clone(),
        }
    }

    /// What the user did not ask for and should know, one line each.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.notes.clone();
        if self.rows_without_target > 0 {
            let targets = self.schema.targets.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(" or ");
            notices
                .push(format!("rows left out for lack of a value in {targets}: {}", self.rows_without_target).into());
        }
        for reading in &self.readings {
            let name = quoted(&reading.name);
            match reading.role {
                Role::Empty | Role::Constant | Role::RowCounter | Role::Identifier | Role::Combination => {
                    notices.push(format!("column {name} is {}", reading.role).into());
                }
                Role::Input | Role::Target if reading.missing > 0 => {
                    notices.push(format!("missing values in column {name}: {}", reading.missing).into());
                }
                _ => {}
            }
            notices.extend(unknown_notice(&reading.name, reading.unknown));
        }
        notices
    }
}

pub(crate) fn unknown_notice(column: &str, count: usize) -> Option<Notice> {
    (count > 0).then(|| format!("unknown categories in column {}, taken as missing: {count}", quoted(column)).into())
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

fn select_rows(matrix: &Array2<f64>, rows: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), matrix.ncols()), |(row, column)| matrix[[rows[row], column]])
}
