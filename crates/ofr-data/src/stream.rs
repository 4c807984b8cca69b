//! Reads a table of any length in pieces, as inputs for a model.

use std::path::Path;

use csv::StringRecord;
use ndarray::Array2;

use crate::assemble::matrix;
use crate::cell::{number, trim};
use crate::column::Cell;
use crate::convert::Context;
use crate::dataset::unknown_notice;
use crate::rows::Rows;
use crate::source::Record;
use crate::{ColumnKind, Cure, Decimal, Error, Notice, ReadOptions, Schema, Table, TableProblem, summary};

const CHUNK_CELLS: usize = 1 << 17;
const CHUNK_BYTES: usize = 8 << 20;

/// An iterator over [`Chunk`]s of a table's data rows. It ends after the first error.
///
/// Its memory does not grow with a text or Parquet file; a workbook is read whole.
pub struct RowStream {
    rows: Rows,
    /// The rows of the current chunk.
    table: Table,
    schema: Schema,
    located: Vec<usize>,
    context: Context,
    unknown: Vec<usize>,
    n_without_inputs: usize,
    notes: Vec<Notice>,
    failed: bool,
}

/// Consecutive data rows of a table.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// Rows by the schema's inputs. A missing value or an unknown category is NaN.
    pub inputs: Array2<f64>,
    /// Each row's line in a text file, or its row in a sheet or Parquet file, from 1.
    pub lines: Vec<usize>,
    /// All cells, row after row.
    cells: StringRecord,
    /// For each cell the number that it holds in a local spelling, and otherwise NaN.
    respelt: Vec<f64>,
    /// False for a row of totals that the model cannot take.
    pub(crate) is_data: Vec<bool>,
    width: usize,
}

impl Chunk {
    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.lines.len()
    }

    /// The cells of one row as the file has them, one for each name in the header.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        (row * self.width..(row + 1) * self.width).map(|at| &self.cells[at])
    }

    pub(crate) fn respelt(&self, row: usize) -> &[f64] {
        &self.respelt[row * self.width..][..self.width]
    }
}

impl RowStream {
    /// Opens a file, or standard input for `-`, and finds the schema's inputs among its columns.
    pub fn open(path: &Path, options: &ReadOptions, schema: &Schema) -> Result<Self, Error> {
        let rows = Rows::open(path, options, Some(schema))?;
        let table = Table::with_header_of(&rows, options);
        let located = table.locate(schema, false)?;
        let (context, unknown) = (Context::like(&table, schema, &located), vec![0; located.len()]);
        Ok(Self {
            rows,
            table,
            schema: schema.clone(),
            located,
            context,
            unknown,
            n_without_inputs: 0,
            notes: Vec::new(),
            failed: false,
        })
    }

    /// The header as written, or `column_1`, `column_2` and so on if the file has none.
    pub fn header(&self) -> &[String] {
        self.table.header.as_ref().unwrap_or(&self.table.names)
    }

    /// What the user should know of the rows so far, one line each.
    pub fn notices(&self) -> Vec<Notice> {
        let unknown = self.schema.inputs.iter().zip(&self.unknown);
        let unknown = unknown.filter_map(|(input, &count)| unknown_notice(&input.name, count));
        let mut notices: Vec<_> = self.rows.notes().into_iter().chain(self.notes.clone()).chain(unknown).collect();
        if self.n_without_inputs > 0 {
            notices.push(format!("rows in which every input is missing: {}", self.n_without_inputs).into());
        }
        notices
    }

    fn read_chunk(&mut self) -> Result<Option<Chunk>, Error> {
        let marks_so_far = self.marks();
        let cells = self.read_cells()?;
        let Some(&first_line) = self.table.lines.first() else { return Ok(None) };
        let marks = self.marks();
        if let Some(&(index, ..)) = marks_so_far.iter().find(|mark| !marks.contains(mark)) {
            let problem = TableProblem::LateMark { column: self.table.names[index].clone(), line: first_line };
            return Err(self.table.error(problem).offering([Cure::Decimal]));
        }
        let mut rows = self.table.all_rows();
        let inputs = self.convert(&rows).or_else(|error| {
            // Perhaps a word such as `Total` stands in a column of numbers.
            let notes;
            (rows, notes) = summary::data_rows(&self.table, &self.context);
            self.notes.extend(notes);
            if rows.len() < self.table.n_rows() { self.convert(&rows) } else { Err(error) }
        })?;
        let mut is_data = vec![false; self.table.n_rows()];
        for row in rows {
            is_data[row] = true;
            self.n_without_inputs += usize::from(inputs.row(row).iter().all(|value| value.is_nan()));
        }
        let (lines, respelt) = (self.table.lines.clone(), self.respelt(&cells));
        Ok(Some(Chunk { inputs, lines, cells, respelt, is_data, width: self.table.columns.len() }))
    }

    /// Refills the table, and gives its cells as written.
    fn read_cells(&mut self) -> Result<StringRecord, Error> {
        let table = &mut self.table;
        table.rows_before += table.n_rows();
        table.lines.clear();
        table.columns.iter_mut().for_each(|column| column.clear());
        let (mut cells, mut record) = (StringRecord::new(), Record::default());
        while cells.len() < CHUNK_CELLS && cells.as_slice().len() < CHUNK_BYTES && self.rows.read(&mut record)? {
            table.push(&record);
            cells.extend(record.cells.iter().chain(std::iter::repeat("")).take(table.columns.len()));
        }
        table.gather_marks();
        Ok(cells)
    }

    /// How each input's doubtful marks are read, going by the rows so far.
    fn marks(&self) -> Vec<(usize, Decimal, Option<bool>)> {
        let mut marks = Vec::new();
        for &index in &self.located {
            let cells = self.table.cells(index, &[], &self.context);
            marks.extend(
                cells.doubts().filter(|doubt| doubt.1.is_some()).map(|(mark, is_decimal)| (index, mark, is_decimal)),
            );
        }
        marks
    }

    /// The inputs of the chunk, which are NaN outside `rows`.
    fn convert(&mut self, rows: &[usize]) -> Result<Array2<f64>, Error> {
        let converted = self.table.convert_like(&self.schema, &self.located, rows, &self.context)?;
        let mut inputs = matrix(&converted, rows.len());
        if rows.len() < self.table.n_rows() {
            let dense =
                std::mem::replace(&mut inputs, Array2::from_elem((self.table.n_rows(), converted.len()), f64::NAN));
            for (&row, values) in rows.iter().zip(dense.outer_iter()) {
                inputs.row_mut(row).assign(&values);
            }
        }
        let mut orders = Vec::new();
        for (column, unknown) in converted.into_iter().zip(&mut self.unknown) {
            *unknown += column.unknown;
            orders.push(column.notation.dates);
            for note in column.notes {
                if !self.notes.contains(&note) {
                    self.notes.push(note);
                }
            }
        }
        for (&index, order) in self.located.iter().zip(orders) {
            self.table.earlier_orders[index] = order;
        }
        Ok(inputs)
    }

    fn respelt(&self, cells: &StringRecord) -> Vec<f64> {
        let (rows, width) = (self.table.all_rows(), self.table.columns.len());
        let mut respelt = vec![f64::NAN; cells.len()];
        for index in 0..width {
            let column = self.table.cells(index, &rows, &self.context);
            let is_plain = !column.column().has_local_spellings && column.has_plain_marks();
            if is_plain || (!self.located.contains(&index) && column.value_kind() != Some(ColumnKind::Number)) {
                continue;
            }
            for &row in &rows {
                let text = trim(&cells[row * width + index]);
                if let Cell::Number(value, doubt) = column.column().cell(row)
                    && let Some(settled) = column.settle(value, doubt)
                    && (settled != value || number::parse_plain(text.as_bytes()).is_none())
                    && number::split_tolerance(text).is_none()
                {
                    respelt[row * width + index] = settled;
                }
            }
        }
        respelt
    }
}

impl Iterator for RowStream {
    type Item = Result<Chunk, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let chunk = self.read_chunk();
        self.failed = chunk.is_err();
        chunk.transpose()
    }
}
