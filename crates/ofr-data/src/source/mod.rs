//! Files of every format, as records of text.

mod parquet;
mod separator;
mod sheet;
mod text;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use csv::StringRecord;

use crate::cell::number::Number;
use crate::cell::trim;
use crate::limits::MAX_COLUMNS;
use crate::{Error, Notice, ReadOptions, TableProblem};

/// The bytes from which a file's format, encoding and separator are told.
const HEAD_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub cells: StringRecord,
    /// The line of a text file or the row of a sheet, from 1.
    pub line: usize,
}

impl Record {
    /// The trimmed cell, which is empty past the record's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", trim)
    }

    pub fn trimmed(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(trim)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.trimmed().filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last one that holds something.
    pub fn reach(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }
}

pub(crate) trait Records: Send {
    /// Overwrites `record` with the next one. False at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, String>;

    /// A short cut past the splitting of cells: if the next record is at hand and is exactly
    /// `width` plain numbers, puts them in `numbers` and gives its line. Otherwise reads nothing.
    fn read_numbers(&mut self, _width: usize, _numbers: &mut Vec<Number>) -> Option<usize> {
        None
    }
}

/// Where a table came from, as far as that bears on its numbers and on messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    Text {
        semicolons: bool,
    },
    Sheet,
    /// Parquet or memory: named columns, and nothing but data rows.
    Columns,
}

pub(crate) struct Source {
    pub records: Box<dyn Records>,
    pub origin: Origin,
    pub notes: Vec<Notice>,
}

pub(crate) fn open(path: &Path, name: &str, options: &ReadOptions) -> Result<Source, Error> {
    let unreadable = |cause: io::Error| Error::read(name, cause);
    let is_stdin = path == Path::new("-");
    let mut rest: Box<dyn Read + Send> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
    let mut head = Vec::new();
    rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
    let is_workbook = head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0");
    let source = if is_workbook {
        rest.read_to_end(&mut head).map_err(unreadable)?;
        guarded(|| sheet::open(&head, options.sheet.as_deref()))
    } else {
        open_single_table(path, head, rest, options)
    };
    source.map_err(|cause| Error::read(name, cause))
}

fn open_single_table(
    path: &Path,
    head: Vec<u8>,
    rest: Box<dyn Read + Send>,
    options: &ReadOptions,
) -> Result<Source, String> {
    if !(head.starts_with(b"PAR1") && head.contains(&0)) {
        return text::open(head, rest, options.separator);
    }
    // Parquet is read from its end, which a pipe does not allow.
    let file = if path != Path::new("-") && path.is_file() {
        File::open(path)
    } else {
        tempfile::tempfile().and_then(|mut file| io::copy(&mut Cursor::new(head).chain(rest), &mut file).map(|_| file))
    };
    guarded(|| parquet::open(file.map_err(|cause| cause.to_string())?))
}

/// The readers of binary formats panic on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err("the file is damaged; save it again".to_owned()))
}

pub(crate) fn check_width(width: usize) -> Result<(), TableProblem> {
    if width > MAX_COLUMNS {
        return Err(TableProblem::TooWide(width));
    }
    Ok(())
}
