//! Reads a table of any length in pieces, as inputs for a model.

use std::path::Path;

use csv::StringRecord;
use ndarray::Array2;

use crate::assemble::matrix;
use crate::cell::{number, trim};
use crate::column::Cell;
use crate::dataset::unknown_notice;
use crate::rows::Rows;
use crate::source::Record;
use crate::{ColumnKind, Error, Notice, ReadOptions, Schema, Table};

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
    unknown: Vec<usize>,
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
        let unknown = vec![0; located.len()];
        Ok(Self { rows, table, schema: schema.clone(), located, unknown, notes: Vec::new(), failed: false })
    }

    /// The header as written, or `column_1`, `column_2` and so on if the file has none.
    pub fn header(&self) -> &[String] {
        self.table.header.as_ref().unwrap_or(&self.table.names)
    }

    /// What the user should know of the rows so far, one line each.
    pub fn notices(&self) -> Vec<Notice> {
        let unknown = self.schema.inputs.iter().zip(&self.unknown);
        let unknown = unknown.filter_map(|(input, &count)| unknown_notice(&input.name, count));
        self.rows.notes().into_iter().chain(self.notes.clone()).chain(unknown).collect()
    }

    fn read_chunk(&mut self) -> Result<Option<Chunk>, Error> {
        let table = &mut self.table;
        table.rows_before += table.n_rows();
        table.lines.clear();
        table.columns.iter_mut().for_each(|column| column.clear());
        let width = table.columns.len();
        let (mut cells, mut record) = (StringRecord::new(), Record::default());
        while cells.len() < CHUNK_CELLS && cells.as_slice().len() < CHUNK_BYTES && self.rows.read(&mut record)? {
            table.push(&record);
            cells.extend(record.cells.iter().chain(std::iter::repeat("")).take(width));
        }
        if table.n_rows() == 0 {
            return Ok(None);
        }
        table.gather_marks();
        let (rows, markers) = (table.all_rows(), table.markers_for(&self.schema));
        let converted = table.convert_like(&self.schema, &self.located, &rows, &markers)?;
        let inputs = matrix(&converted, rows.len());
        let orders: Vec<_> = converted.iter().map(|column| column.order).collect();
        for (column, unknown) in converted.into_iter().zip(&mut self.unknown) {
            *unknown += column.unknown;
            let new_notes: Vec<_> = column.notes.into_iter().filter(|note| !self.notes.contains(note)).collect();
            self.notes.extend(new_notes);
        }
        for (&index, order) in self.located.iter().zip(orders) {
            table.earlier_orders[index] = order;
        }
        let mut respelt = vec![f64::NAN; cells.len()];
        for index in 0..width {
            let column = table.cells(index, &rows, &markers);
            let is_plain = !column.column().has_local_spellings && column.is_as_stored();
            if is_plain || (!self.located.contains(&index) && column.value_kind() != Some(ColumnKind::Number)) {
                continue;
            }
            for &row in &rows {
                let at = row * width + index;
                if let Cell::Number(value, doubt) = column.column().cell(row) {
                    let is_plain =
                        |settled| settled == value && number::parse_plain(trim(&cells[at]).as_bytes()).is_some();
                    respelt[at] = column.settle(value, doubt).filter(|&settled| !is_plain(settled)).unwrap_or(f64::NAN);
                }
            }
        }
        Ok(Some(Chunk { inputs, lines: table.lines.clone(), cells, respelt, width }))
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
