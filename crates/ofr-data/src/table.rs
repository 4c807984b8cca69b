//! A table as read, before its columns have roles.

use std::path::Path;

use crate::cell::{key, tidy};
use crate::column::{Column, Marks};
use crate::limits::{MAX_CELLS, MAX_COLUMNS, MAX_ROWS};
use crate::rows::Rows;
use crate::source::{Origin, Record};
use crate::text::quoted;
use crate::{BadCell, CellProblem, Cure, DateOrder, Error, Notice, ReadOptions, Schema, TableProblem, names};

/// Named columns of cells, from a file or from memory.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    pub(crate) options: ReadOptions,
    /// The header as written, or `None` without one.
    pub(crate) header: Option<Vec<String>>,
    pub(crate) names: Vec<String>,
    /// The row under the names, if it holds units.
    pub(crate) units: Record,
    /// The file's first records but the header, any of which might have been it.
    top: Vec<Record>,
    pub(crate) columns: Vec<Column>,
    /// The line of each row.
    pub(crate) lines: Vec<usize>,
    pub(crate) notes: Vec<Notice>,
    /// The decimal marks that some cell leaves no doubt of.
    pub(crate) shown_marks: Marks,
    /// The rows that a stream has already given out.
    pub(crate) rows_before: usize,
    /// The order of day and month that those rows showed, by column.
    pub(crate) earlier_orders: Vec<Option<DateOrder>>,
}

/// The cells of one column in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnData {
    /// Numbers, with NaN for a missing one.
    Numbers(Vec<f64>),
    /// Cells that are read as those of a CSV file are, so an empty one is missing.
    Text(Vec<String>),
    /// Declared categories: labels that differ stay apart, and only an empty one is missing.
    Categories(Vec<String>),
}

impl Table {
    /// Reads delimited text, a workbook or Parquet, told apart by content, or a folder of Parquet parts. `-` is standard input.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let mut rows = Rows::open(path, options, None)?;
        let mut table = Self::with_header_of(&rows, options);
        let (mut record, mut numbers) = (Record::default(), Vec::new());
        loop {
            if let Some(line) = rows.read_numbers(&mut numbers) {
                table.columns.iter_mut().zip(&numbers).for_each(|(column, &number)| column.push_parsed(number));
                table.lines.push(line);
            } else if rows.read(&mut record)? {
                table.push(&record);
            } else {
                break;
            }
            table.check_size()?;
        }
        table.notes.extend(rows.notes());
        table.gather_marks();
        Ok(table)
    }

    /// Takes named columns of equal length, and treats them as it would the same table in a file.
    pub fn from_columns(columns: Vec<(String, ColumnData)>, options: &ReadOptions) -> Result<Self, Error> {
        let (header, data): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let mut table = Self::empty("the table".to_owned(), Origin::Columns, header, true, options);
        if data.len() > MAX_COLUMNS {
            return Err(table.error(TableProblem::TooWide(data.len())));
        }
        for (column, data) in table.columns.iter_mut().zip(data) {
            column.is_declared = matches!(data, ColumnData::Categories(_));
            match data {
                ColumnData::Numbers(values) => values.into_iter().for_each(|value| column.push_number(value)),
                ColumnData::Text(cells) | ColumnData::Categories(cells) => {
                    cells.iter().for_each(|cell| column.push(cell))
                }
            }
        }
        let n_rows = table.columns.first().map_or(0, |column| column.values.len());
        if let Some(odd) = table.columns.iter().position(|column| column.values.len() != n_rows) {
            let (column, found) = (table.names[odd].clone(), table.columns[odd].values.len());
            return Err(table.error(TableProblem::UnequalColumns { column, found, expected: n_rows }));
        }
        table.lines = (1..=n_rows).collect();
        table.gather_marks();
        table.check_size()?;
        Ok(table)
    }

    /// The number of data rows.
    pub fn n_rows(&self) -> usize {
        self.lines.len()
    }

    /// A distinct name for every column.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn with_header_of(rows: &Rows, options: &ReadOptions) -> Self {
        let mut table = Self::empty(rows.name.clone(), rows.origin, rows.header.clone(), rows.has_header, options);
        for (column, &is_declared) in table.columns.iter_mut().zip(&rows.declared) {
            column.is_declared = is_declared;
        }
        Self { units: rows.units.clone(), top: rows.top.clone(), ..table }
    }

    fn empty(name: String, origin: Origin, header: Vec<String>, has_header: bool, options: &ReadOptions) -> Self {
        let names = names::distinct(&header);
        let renamed = header.iter().zip(&names).filter(|(cell, name)| !tidy(cell).is_empty() && tidy(cell) != **name);
        Self {
            name,
            origin,
            options: options.clone(),
            columns: vec![Column::default(); header.len()],
            earlier_orders: vec![None; header.len()],
            notes: renamed
                .map(|(cell, name)| format!("a further column {} is called {}", quoted(cell), quoted(name)).into())
                .collect(),
            header: has_header.then_some(header),
            names,
            units: Record::default(),
            top: Vec::new(),
            lines: Vec::new(),
            rows_before: 0,
            shown_marks: Marks::default(),
        }
    }

    pub(crate) fn push(&mut self, record: &Record) {
        let mut cells = record.cells.iter();
        for column in &mut self.columns {
            column.push(cells.next().unwrap_or(""));
        }
        self.lines.push(record.line);
    }

    fn check_size(&self) -> Result<(), Error> {
        if self.n_rows() > MAX_ROWS || self.n_rows() * self.columns.len() > MAX_CELLS {
            return Err(self.error(TableProblem::TooLarge));
        }
        Ok(())
    }

    /// To be called once the rows are in.
    pub(crate) fn gather_marks(&mut self) {
        self.shown_marks = self.columns.iter().fold(Marks::default(), |marks, column| marks.union(column.shown));
    }

    /// The column that the user means.
    pub(crate) fn find(&self, wanted: &str) -> Result<usize, Error> {
        let index = names::find(&self.names, wanted, "column")
            .map_err(|problem| self.error(problem).offering(self.cures_for_absent(wanted)))?;
        if key(&self.names[index]) == key(wanted) {
            self.check_unique(index, &[])?;
        }
        Ok(index)
    }

    /// The columns that the user means, each once. An entry that is no column's name may list several with commas.
    pub(crate) fn find_all(&self, entries: &[String]) -> Result<Vec<usize>, Error> {
        let mut found = Vec::new();
        for entry in entries {
            let is_one = !entry.contains(',') || self.names.iter().any(|name| key(name) == key(entry));
            for name in if is_one { vec![&entry[..]] } else { entry.split(',').collect() } {
                let index = self.find(name)?;
                if !found.contains(&index) {
                    found.push(index);
                }
            }
        }
        Ok(found)
    }

    /// Refuses a name that stands twice in the header, unless its twin is wanted too.
    fn check_unique(&self, index: usize, wanted: &[&String]) -> Result<(), Error> {
        let name = &self.names[index];
        let renamed = format!("{name} (column_");
        match self.names.iter().position(|other| other.starts_with(&renamed) && !wanted.contains(&other)) {
            Some(twin) => {
                let (first, second) = (index + 1, twin + 1);
                Err(self.error(TableProblem::SameName { name: name.clone(), first, second }))
            }
            None => Ok(()),
        }
    }

    /// The settings under which the file may have a column called `wanted`.
    fn cures_for_absent(&self, wanted: &str) -> Vec<Cure> {
        let (typed, wanted) = (wanted, key(wanted));
        if let Some(row) = self.top.iter().find(|row| row.filled().any(|cell| key(cell) == wanted)) {
            return vec![Cure::HeaderLine(row.line)];
        }
        let names: Vec<String> = self.names.iter().map(|name| key(name)).collect();
        let is_text = matches!(self.origin, Origin::Text(_));
        let mut cures = Vec::new();
        if is_text && names.iter().any(|name| name.split([',', ';', '|', ':']).any(|part| part.trim() == wanted)) {
            cures.push(Cure::Separator);
        }
        if is_text && !typed.is_ascii() && self.names.iter().any(|name| !name.is_ascii() && same_ascii(name, typed)) {
            cures.push(Cure::Encoding);
        }
        cures.extend(self.notes.iter().filter_map(|note| note.cure.clone()).filter(|cure| *cure == Cure::Sheet));
        cures
    }

    /// The columns of a model's inputs, followed by those of its targets if asked for.
    pub(crate) fn locate(&self, schema: &Schema, with_targets: bool) -> Result<Vec<usize>, Error> {
        let wanted: Vec<_> = schema
            .inputs
            .iter()
            .map(|input| &input.name)
            .chain(schema.targets.iter().filter(|_| with_targets))
            .collect();
        let names = match (schema.headerless_width, &self.header) {
            (Some(width), None) => self.names_by_position(schema, width)?,
            _ => self.names.clone(),
        };
        let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
        let is_known = |name: &String| wanted.contains(&name) || schema.targets.contains(name);
        let (mut found, mut absent) = (Vec::new(), Vec::new());
        for &name in &wanted {
            // `d` must not take the column of `D` when the model knows both.
            let index = names::by_name(&names, &keys, name).map_err(|problem| self.error(problem))?;
            match index.filter(|&index| names[index] == *name || !is_known(&names[index])) {
                Some(index) => found.push(index),
                None => absent.push(name.clone()),
            }
        }
        if !absent.is_empty() {
            let cures = self.cures_for_absent(&absent[0]);
            return Err(self.error(TableProblem::MissingInputs { absent, present: names }).offering(cures));
        }
        found.iter().try_for_each(|&index| self.check_unique(index, &wanted))?;
        Ok(found)
    }

    /// A file without a header has the training file's columns, all but the targets, or just the inputs.
    fn names_by_position(&self, schema: &Schema, width: usize) -> Result<Vec<String>, Error> {
        match self.columns.len() {
            found if found == width => Ok(self.names.clone()),
            found if found + schema.targets.len() == width => {
                Ok((0..width).map(names::positional).filter(|name| !schema.targets.contains(name)).collect())
            }
            found if found == schema.inputs.len() => Ok(schema.inputs.iter().map(|input| input.name.clone()).collect()),
            found => Err(self.error(TableProblem::OtherWidth { found, expected: width })),
        }
    }

    pub(crate) fn error(&self, problem: impl Into<TableProblem>) -> Error {
        Error::table(&self.name, problem)
    }

    pub(crate) fn cell_error(&self, row: usize, column: usize, problem: CellProblem) -> Error {
        let (number, line) = (self.rows_before + row + 1, self.lines[row]);
        let place = match self.origin {
            Origin::Text(_) => format!("row {number} (line {line})"),
            Origin::Sheet => format!("row {line} of the sheet"),
            Origin::Columns => format!("row {number}"),
        };
        let (column, text) = (self.names[column].clone(), self.columns[column].text(row));
        let cell = Box::new(BadCell { table: self.name.clone(), row: place, column, text });
        Error::Cell { cell, problem, cures: Vec::new() }
    }
}

/// Whether two names differ only in the letters that depend on the encoding.
fn same_ascii(a: &str, b: &str) -> bool {
    a.replace(|c: char| !c.is_ascii(), "").eq_ignore_ascii_case(&b.replace(|c: char| !c.is_ascii(), ""))
}
