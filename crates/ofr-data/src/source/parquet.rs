//! Parquet, row by row.

use std::fs::File;

use parquet::basic::{LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;

use super::{Origin, Record, Records, Source, check_width, guarded};
use crate::cell::number;

struct ParquetRecords {
    header: Option<Vec<String>>,
    /// The row reader gives these columns as plain integers.
    in_nanoseconds: Vec<bool>,
    rows: RowIter<'static>,
    n_read: usize,
}

fn damaged(cause: ParquetError) -> String {
    format!("it is damaged, or a kind of Parquet that is not supported ({cause}); save it again")
}

pub(super) fn open(file: File) -> Result<Source, String> {
    let reader = SerializedFileReader::new(file).map_err(damaged)?;
    let fields = reader.metadata().file_metadata().schema().get_fields();
    check_width(fields.len()).map_err(|problem| problem.to_string())?;
    let header = Some(fields.iter().map(|field| field.name().to_owned()).collect());
    let in_nanoseconds = (fields.iter().map(|field| field.get_basic_info().logical_type_ref()))
        .map(|kind| matches!(kind, Some(LogicalType::Timestamp(stamp)) if stamp.unit == TimeUnit::NANOS))
        .collect();
    let records = ParquetRecords { header, in_nanoseconds, rows: RowIter::from_file_into(Box::new(reader)), n_read: 0 };
    Ok(Source { records: Box::new(records), origin: Origin::Columns, notes: Vec::new() })
}

impl Records for ParquetRecords {
    fn read(&mut self, record: &mut Record) -> Result<bool, String> {
        record.cells.clear();
        if let Some(header) = self.header.take() {
            record.cells.extend(header);
            return Ok(true);
        }
        guarded(|| {
            let Some(row) = self.rows.next().transpose().map_err(damaged)? else { return Ok(false) };
            self.n_read += 1;
            record.line = self.n_read;
            let mut buffer = ryu::Buffer::new();
            for ((_, field), &in_nanoseconds) in row.get_column_iter().zip(&self.in_nanoseconds) {
                let cells = &mut record.cells;
                match field {
                    Field::Null => cells.push_field(""),
                    Field::Double(value) => cells.push_field(number::spell_into(&mut buffer, *value)),
                    Field::Float(value) => cells.push_field(buffer.format(*value)),
                    Field::Str(text) => cells.push_field(text),
                    Field::Bytes(bytes) => cells.push_field(&String::from_utf8_lossy(bytes.data())),
                    Field::Long(time) if in_nanoseconds => {
                        cells.push_field(&Field::TimestampMicros(time / 1000).to_string())
                    }
                    other => cells.push_field(&other.to_string()),
                }
            }
            Ok(true)
        })
    }
}
