//! Delimited text.

use std::io::{self, BufRead, BufReader, Read};

use super::{Record, Records};
use crate::cell::number::{self, Mark, Number};
use crate::limits::MAX_ROW_BYTES;
use crate::{Decimal, Separator};

const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct TextRecords<R> {
    reader: csv::Reader<LineByLine<Lines<R>>>,
    delimiter: u8,
    spaces: bool,
    /// The lines that `read_numbers` took, which `csv` has not counted.
    bypassed: usize,
    shows_points: Vec<bool>,
    /// The first line of the record that the file ends in, if no line break ends it.
    cut_line: Option<usize>,
}

impl<R: Read> TextRecords<R> {
    pub fn new(text: R, separator: Separator) -> Self {
        let (delimiter, spaces) = match separator {
            Separator::Byte(byte) => (byte, false),
            Separator::Spaces => (b' ', true),
        };
        let lines = Lines {
            text,
            spaces,
            after_return: false,
            in_row: 0,
            ended: false,
            last_byte: b'\n',
            lacks_last_break: false,
        };
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(BUFFER_BYTES);
        let reader = builder.from_reader(LineByLine(BufReader::with_capacity(BUFFER_BYTES, lines)));
        Self { reader, delimiter, spaces, bypassed: 0, shows_points: Vec::new(), cut_line: None }
    }

    fn line(&self) -> usize {
        self.reader.position().line() as usize + self.bypassed
    }
}

impl<R: Read + Send> Records for TextRecords<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool, String> {
        let before = self.line();
        self.reader.get_mut().0.get_mut().in_row = 0;
        if !self.reader.read_record(&mut record.cells).map_err(|cause| format!("line {before}: {cause}"))? {
            return Ok(false);
        }
        let after = self.line();
        let inner_breaks = || record.cells.as_slice().matches('\n').count();
        // Every line ends in a line feed, so only an open quote runs into the end of the file.
        let lines = self.reader.get_ref().0.get_ref();
        let is_cut_in_quotes = lines.lacks_last_break && inner_breaks() == 1 && before > 1;
        if lines.ended && !is_cut_in_quotes {
            return Err(format!("a quote (\") opens on line {} and never closes", after - inner_breaks()));
        }
        record.line = if after == before + 1 { before } else { after - usize::from(!lines.ended) - inner_breaks() };
        if self.spaces {
            drop_spaces(record);
        }
        let text = &self.reader.get_ref().0;
        if text.get_ref().lacks_last_break && text.buffer().is_empty() {
            self.cut_line = Some(record.line);
        }
        Ok(true)
    }

    fn was_cut_at(&self, line: usize) -> bool {
        self.cut_line == Some(line)
    }

    fn read_numbers(&mut self, width: usize, numbers: &mut Vec<Number>) -> Option<usize> {
        if b"+-.".contains(&self.delimiter) {
            return None;
        }
        let line = self.line();
        let text = &mut self.reader.get_mut().0;
        let (bytes, mut at) = (text.buffer(), 0);
        numbers.clear();
        self.shows_points.resize(width, false);
        for (column, &shows_points) in self.shows_points.iter().enumerate() {
            let (number, length) = number::parse_start(&bytes[at..], shows_points)?;
            let end = if column + 1 == width { b'\n' } else { self.delimiter };
            bytes.get(at + length).filter(|&&byte| byte == end)?;
            at += length + 1;
            numbers.push(number);
        }
        for (shows_points, number) in self.shows_points.iter_mut().zip(numbers) {
            *shows_points |= number.mark == Mark::Shows(Decimal::Point);
        }
        text.consume(at);
        self.bypassed += 1;
        Some(line)
    }
}

/// `csv` gives an empty cell for each further space.
fn drop_spaces(record: &mut Record) {
    record.places.clear();
    let mut start = 0;
    for cell in &record.cells {
        let end = start + cell.chars().count();
        record.places.extend((end > start).then_some(start..end));
        start = end + 1;
    }
    record.cells = record.cells.iter().filter(|cell| !cell.is_empty()).collect();
}

/// Gives out at most one line at a time, so that `csv` never holds text beyond its record.
struct LineByLine<R>(BufReader<R>);

impl<R: Read> Read for LineByLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.fill_buf()?;
        let count = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1).min(buffer.len());
        buffer[..count].copy_from_slice(&bytes[..count]);
        self.0.consume(count);
        Ok(count)
    }
}

/// Ends every line in one line feed, since `csv` counts only those, and bounds a row's length.
struct Lines<R> {
    text: R,
    spaces: bool,
    after_return: bool,
    in_row: usize,
    ended: bool,
    last_byte: u8,
    /// Set once the line feed that the file lacks has been made up.
    lacks_last_break: bool,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.in_row > MAX_ROW_BYTES {
            let limit = MAX_ROW_BYTES >> 20;
            return Err(io::Error::other(format!("the row is over the limit of {limit} MB; is a quote left open?")));
        }
        let mut count = self.text.read(buffer)?;
        if count == 0 && !b"\r\n".contains(&self.last_byte) {
            (buffer[0], count, self.lacks_last_break) = (b'\n', 1, true);
        }
        self.last_byte = buffer[..count].last().copied().unwrap_or(b'\n');
        self.ended = count == 0;
        self.in_row += count;
        if !self.spaces && !self.after_return && memchr::memchr(b'\r', &buffer[..count]).is_none() {
            return Ok(count);
        }
        let mut kept = 0;
        for at in 0..count {
            let byte = buffer[at];
            buffer[kept] = match byte {
                b'\r' => b'\n',
                b'\t' if self.spaces => b' ',
                other => other,
            };
            kept += usize::from(!(self.after_return && byte == b'\n'));
            self.after_return = byte == b'\r';
        }
        if kept == 0 && count > 0 { self.read(buffer) } else { Ok(kept) }
    }
}
