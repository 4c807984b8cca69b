//! Writes a table's rows again, with results beside them.

use std::io::{self, Write};

use crate::Chunk;
use crate::cell::{key, number};

/// One cell of a result column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// The shortest text that reads back as this number, or an empty cell for NaN.
    Number(f64),
    /// `true` or `false`.
    Flag(bool),
    /// Text, which never becomes a formula.
    Text(&'a str),
}

/// Writes plain CSV, with commas, decimal points and UTF-8, whatever the dialect that was read.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
pub struct ResultWriter<W: Write> {
    csv: csv::Writer<W>,
}

impl<W: Write> ResultWriter<W> {
    /// Writes the header. A column of the table with the name of a result gets `input_` in front.
    pub fn new(out: W, header: &[String], results: &[&str]) -> io::Result<Self> {
        let mut writer = Self { csv: csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out) };
        for name in header {
            let mut name = name.clone();
            if results.iter().any(|result| key(result) == key(&name)) {
                name.insert_str(0, "input_");
                while header.contains(&name) {
                    name.insert_str(0, "input_");
                }
            }
            writer.write(Value::Text(&name))?;
        }
        writer.end_row(results.iter().map(|name| Value::Text(name)))?;
        Ok(writer)
    }

    /// Writes one row of a chunk, then one value for each result column, unless it is a row of totals.
    pub fn write_row(&mut self, chunk: &Chunk, row: usize, results: &[Value]) -> io::Result<()> {
        for (text, &number) in chunk.cells(row).zip(chunk.respelt(row)) {
            self.write(if number.is_nan() { Value::Text(text) } else { Value::Number(number) })?;
        }
        self.end_row(results.iter().map(|&result| if chunk.is_data[row] { result } else { Value::Text("") }))
    }

    /// Writes a row that comes from no table, after a header with results alone.
    pub fn write_values(&mut self, values: &[Value]) -> io::Result<()> {
        self.end_row(values.iter().copied())
    }

    /// Flushes the rows, and gives the destination back.
    pub fn finish(self) -> io::Result<W> {
        self.csv.into_inner().map_err(|error| error.into_error())
    }

    fn end_row<'a>(&mut self, mut values: impl Iterator<Item = Value<'a>>) -> io::Result<()> {
        values.try_for_each(|value| self.write(value))?;
        self.csv.write_record(None::<&[u8]>).map_err(io_error)
    }

    fn write(&mut self, value: Value) -> io::Result<()> {
        match value {
            Value::Number(number) if number.is_nan() => self.csv.write_field(""),
            Value::Number(number) => self.csv.write_field(number::spell_into(&mut ryu::Buffer::new(), number)),
            Value::Flag(flag) => self.csv.write_field(if flag { "true" } else { "false" }),
            Value::Text(text) if is_formula(text) => self.csv.write_field(format!("'{text}")),
            Value::Text(text) => self.csv.write_field(text),
        }
        .map_err(io_error)
    }
}

fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    let is_sign_or_number = || text.len() == 1 || number::parse_plain(text.trim_end().as_bytes()).is_some();
    text.starts_with(['=', '@']) || (text.starts_with(['+', '-']) && !is_sign_or_number())
}

/// Keeps the kind of the system's error, by which a caller knows a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}
