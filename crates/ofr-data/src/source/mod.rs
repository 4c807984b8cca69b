//! Files of every format, as records of text.

mod arrow;
mod decode;
mod grid;
mod ods;
mod parquet;
mod separator;
mod sheet;
mod text;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use csv::StringRecord;
use flate2::read::MultiGzDecoder;

use crate::cell::number::Number;
use crate::cell::trim;
use crate::{Cure, Error, Notice, ReadOptions, Separator, TableProblem};

/// The bytes from which a file's format, encoding and separator are told.
const HEAD_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub cells: StringRecord,
    /// The line of a text file or the row of a sheet, from 1.
    pub line: usize,
    /// Where spaces separate the cells: the characters of the line that each takes up.
    pub places: Vec<Range<usize>>,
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

    /// Drops the cells outside `columns`.
    pub fn keep(&mut self, columns: &Range<usize>) {
        self.cells = self.cells.iter().take(columns.end).skip(columns.start).collect();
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

    /// Whether the file is known to end within `line`, as when a logger is still writing it.
    fn was_cut_at(&self, _line: usize) -> bool {
        false
    }
}

/// Where a table came from, as far as that bears on its numbers and on messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    Text(Separator),
    Sheet,
    /// Parquet or memory: named columns, and nothing but data rows.
    Columns,
}

pub(crate) struct Source {
    pub records: Box<dyn Records>,
    pub origin: Origin,
    /// Whether each column's type says that it holds categories. It may stop short.
    pub declared: Vec<bool>,
    pub notes: Vec<Notice>,
}

impl Source {
    fn new(records: impl Records + 'static, origin: Origin) -> Self {
        Self { records: Box::new(records), origin, declared: Vec::new(), notes: Vec::new() }
    }
}

type Bytes = Box<dyn Read + Send>;

pub(crate) fn open(path: &Path, name: &str, options: &ReadOptions) -> Result<Source, Error> {
    let unreadable = |cause: io::Error| Error::read(name, cause);
    let is_stdin = path == Path::new("-");
    if !is_stdin && path.is_dir() {
        return guarded(|| parquet::open_folder(path)).map_err(|cause| Error::read(name, cause));
    }
    let mut rest: Bytes =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
    let mut head = read_head(&mut rest).map_err(unreadable)?;
    let is_gzip = head.starts_with(b"\x1f\x8b");
    if is_gzip {
        rest = Box::new(MultiGzDecoder::new(Cursor::new(head).chain(rest)));
        head = read_head(&mut rest).map_err(unreadable)?;
    }
    let source = if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0") {
        rest.read_to_end(&mut head).map_err(unreadable)?;
        match guarded(|| sheet::open(&head, options.sheet.as_deref())).transpose() {
            Some(source) => source,
            None => return Err(Error::table(name, TableProblem::NoVisibleSheet).offering([Cure::Sheet])),
        }
    } else if head.starts_with(b"PAR1") && head.contains(&0) {
        // Parquet is read from its end, which a pipe does not allow.
        let is_seekable = !is_stdin && !is_gzip && path.is_file();
        let file = if is_seekable { File::open(path) } else { spooled(Cursor::new(head).chain(rest)) };
        let file = file.map_err(unreadable)?;
        guarded(|| parquet::open(file))
    } else {
        decode::open(head, rest, options)
    };
    source.map_err(|cause| Error::read(name, cause))
}

fn read_head(bytes: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    bytes.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

fn spooled(mut bytes: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut bytes, &mut file)?;
    Ok(file)
}

/// The readers of binary formats panic on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err("the file is damaged; save it again".to_owned()))
}
