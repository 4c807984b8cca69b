//! Delimited text.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{HEAD_BYTES, Origin, Record, Records, Source, separator};
use crate::cell::number::{self, Mark, Number};
use crate::limits::MAX_ROW_BYTES;
use crate::{Decimal, Separator};

const BUFFER_BYTES: usize = 1 << 16;

pub(super) fn open(head: Vec<u8>, rest: Box<dyn Read + Send>, chosen: Option<Separator>) -> Result<Source, String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head, (head.len() as u64) < HEAD_BYTES);
    let mut decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(detector.guess(None, Utf8Detection::Allow)))
        .bom_override(true)
        .strip_bom(true)
        .build(Cursor::new(head).chain(rest));
    let mut sample = Vec::new();
    decoded.by_ref().take(HEAD_BYTES).read_to_end(&mut sample).map_err(|cause| cause.to_string())?;
    let is_binary = |byte: &&u8| matches!(**byte, 0..=8 | 14..=25);
    if sample.iter().filter(is_binary).count() > 2 + sample.len() / 50 {
        return Err("it is not a text table, a spreadsheet or Parquet; unpack it, or save it as CSV".to_owned());
    }
    let separator = chosen.unwrap_or_else(|| separator::detect(&sample));
    Ok(Source {
        records: Box::new(TextRecords::new(Cursor::new(sample).chain(decoded), separator)),
        origin: Origin::Text { semicolons: separator == Separator::Byte(b';') },
        notes: Vec::new(),
    })
}

pub(super) struct TextRecords<R> {
    reader: csv::Reader<LineByLine<Lines<R>>>,
    delimiter: u8,
    spaces: bool,
    /// The lines that `read_numbers` took, which `csv` has not counted.
    bypassed: usize,
    shows_points: Vec<bool>,
}

impl<R: Read> TextRecords<R> {
    pub fn new(text: R, separator: Separator) -> Self {
        let (delimiter, spaces) = match separator {
            Separator::Byte(byte) => (byte, false),
            Separator::Spaces => (b' ', true),
        };
        let lines = Lines { text: text.chain(&b"\n"[..]), spaces, after_return: false, in_row: 0, ended: false };
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(BUFFER_BYTES);
        let reader = builder.from_reader(LineByLine(BufReader::with_capacity(BUFFER_BYTES, lines)));
        Self { reader, delimiter, spaces, bypassed: 0, shows_points: Vec::new() }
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
        if self.reader.get_ref().0.get_ref().ended {
            return Err(format!("a quote (\") opens on line {} and never closes", after - inner_breaks()));
        }
        record.line = if after == before + 1 { before } else { after - 1 - inner_breaks() };
        if self.spaces {
            record.cells = record.cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        Ok(true)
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
    /// With a last line feed, in case the file has none.
    text: io::Chain<R, &'static [u8]>,
    spaces: bool,
    after_return: bool,
    in_row: usize,
    ended: bool,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.in_row > MAX_ROW_BYTES {
            let limit = MAX_ROW_BYTES >> 20;
            return Err(io::Error::other(format!("the row is over the limit of {limit} MB; is a quote left open?")));
        }
        let count = self.text.read(buffer)?;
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
