//! Parquet, row by row, from one file or from a folder of parts.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;

use super::arrow::{self, Meaning};
use super::{Origin, Record, Records, Source, guarded};
use crate::cell::number;
use crate::text::quoted;

/// What Spark and pyarrow call the folder of the rows that lack its value.
const NULL_FOLDER: &str = "__HIVE_DEFAULT_PARTITION__";

struct ParquetRecords {
    header: Option<Vec<String>>,
    part: Part,
    folder: PathBuf,
    /// The parts still to read, within `folder`.
    later_parts: std::vec::IntoIter<PathBuf>,
    n_read: usize,
}

struct Part {
    names: Vec<String>,
    meanings: Vec<Meaning>,
    rows: RowIter<'static>,
    /// The cells that folders such as `line=3` give to every row.
    shared: Vec<String>,
}

pub(super) fn open(file: File) -> Result<Source, String> {
    Ok(source(Part::new(file)?, Path::new(""), Vec::new().into_iter()))
}

pub(super) fn open_folder(folder: &Path) -> Result<Source, String> {
    let mut parts = Vec::new();
    list_parts(folder, Path::new(""), &mut parts).map_err(|cause| cause.to_string())?;
    let mut parts = parts.into_iter();
    let first = parts.next().ok_or("it is a folder without Parquet files; name a file in it")?;
    Ok(source(Part::in_folder(folder, &first)?, folder, parts))
}

fn source(part: Part, folder: &Path, later_parts: std::vec::IntoIter<PathBuf>) -> Source {
    let declared = part.meanings.iter().map(|&meaning| meaning == Meaning::Categories).collect();
    let header = Some(part.names.clone());
    let records = ParquetRecords { header, part, folder: folder.to_owned(), later_parts, n_read: 0 };
    Source { declared, ..Source::new(records, Origin::Columns) }
}

fn list_parts(folder: &Path, within: &Path, parts: &mut Vec<PathBuf>) -> io::Result<()> {
    let mut entries = std::fs::read_dir(folder.join(within))?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(|entry| counting_order(&entry.file_name().to_string_lossy()));
    for entry in entries {
        let path = within.join(entry.file_name());
        // Writers keep their own books in files such as `_SUCCESS`.
        if entry.file_name().to_string_lossy().starts_with(['_', '.']) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            list_parts(folder, &path, parts)?;
        } else if path.extension().is_none_or(|ending| ending == "parquet" || ending == "parq" || ending == "pq") {
            parts.push(path);
        }
    }
    Ok(())
}

/// Sorts `part.10` after `part.9`.
fn counting_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

fn damaged(cause: ParquetError) -> String {
    format!("it is damaged, or a kind of Parquet that is not supported ({cause}); save it again")
}

impl Part {
    fn new(file: File) -> Result<Self, String> {
        let reader = SerializedFileReader::new(file).map_err(damaged)?;
        let metadata = reader.metadata().file_metadata();
        let names = metadata.schema().get_fields().iter().map(|field| field.name().to_owned()).collect();
        let meanings = arrow::meanings(metadata);
        Ok(Self { names, meanings, rows: RowIter::from_file_into(Box::new(reader)), shared: Vec::new() })
    }

    fn in_folder(folder: &Path, path: &Path) -> Result<Self, String> {
        let opened = File::open(folder.join(path)).map_err(|cause| cause.to_string()).and_then(Self::new);
        let mut part = opened.map_err(|cause| format!("part {}: {cause}", quoted(&path.to_string_lossy())))?;
        for step in path.parent().into_iter().flatten() {
            if let Some((name, value)) = step.to_string_lossy().split_once('=')
                && !part.names.iter().any(|own| own == name)
            {
                let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
                part.names.push(name.to_owned());
                part.shared.push(if value == NULL_FOLDER { String::new() } else { value.into_owned() });
            }
        }
        Ok(part)
    }
}

impl ParquetRecords {
    fn read_row(&mut self, record: &mut Record) -> Result<bool, String> {
        loop {
            if let Some(row) = self.part.rows.next().transpose().map_err(damaged)? {
                self.n_read += 1;
                record.line = self.n_read;
                for ((_, field), &meaning) in row.get_column_iter().zip(&self.part.meanings) {
                    push(&mut record.cells, field, meaning);
                }
                record.cells.extend(&self.part.shared);
                return Ok(true);
            }
            let Some(path) = self.later_parts.next() else { return Ok(false) };
            let next = Part::in_folder(&self.folder, &path)?;
            if next.names != self.part.names {
                let name = quoted(&path.to_string_lossy());
                return Err(format!("part {name} has other columns than the parts before it; move it elsewhere"));
            }
            self.part = next;
        }
    }
}

impl Records for ParquetRecords {
    fn read(&mut self, record: &mut Record) -> Result<bool, String> {
        record.cells.clear();
        if let Some(header) = self.header.take() {
            record.cells.extend(header);
            return Ok(true);
        }
        guarded(|| self.read_row(record))
    }
}

fn push(cells: &mut StringRecord, field: &Field, meaning: Meaning) {
    let buffer = &mut ryu::Buffer::new();
    match (field, meaning) {
        (Field::Null, _) => cells.push_field(""),
        (Field::Double(value), _) => cells.push_field(number::spell_into(buffer, *value)),
        (Field::Float(value), _) => cells.push_field(buffer.format(*value)),
        (Field::Str(text), _) => cells.push_field(text),
        (Field::Bytes(bytes), _) => cells.push_field(&String::from_utf8_lossy(bytes.data())),
        (Field::Long(ticks), Meaning::Duration { ticks_per_second }) => {
            cells.push_field(number::spell_into(buffer, *ticks as f64 / ticks_per_second));
        }
        (Field::Long(time), Meaning::NanosecondsSince1970) => {
            cells.push_field(&Field::TimestampMicros(time / 1000).to_string());
        }
        (Field::Long(time), Meaning::NanosecondsSinceMidnight) => {
            cells.push_field(&Field::TimeMicros(time / 1000).to_string());
        }
        (other, _) => cells.push_field(&other.to_string()),
    }
}
