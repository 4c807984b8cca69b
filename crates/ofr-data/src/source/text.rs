//! Delimited text.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{HEAD_BYTES, Origin, Record, Records, Source, separator};
use crate::Separator;
use crate::limits::MAX_ROW_BYTES;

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
    reader: csv::Reader<Lines<io::Chain<R, &'static [u8]>>>,
    spaces: bool,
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
        Self { reader: builder.from_reader(lines), spaces }
    }
}

impl<R: Read + Send> Records for TextRecords<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool, String> {
        let before = self.reader.position().line() as usize;
        self.reader.get_mut().in_row = 0;
        if !self.reader.read_record(&mut record.cells).map_err(|cause| format!("line {before}: {cause}"))? {
            return Ok(false);
        }
        let after = self.reader.position().line() as usize;
        let inner_breaks = || record.cells.as_slice().matches('\n').count();
        // Every line ends in a line feed, so only an open quote runs into the end of the file.
        if self.reader.get_ref().ended {
            return Err(format!("a quote (\") opens on line {} and never closes", after - inner_breaks()));
        }
        record.line = if after == before + 1 { before } else { after - 1 - inner_breaks() };
        if self.spaces {
            record.cells = record.cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        Ok(true)
    }
}

/// Ends every line in one line feed, since `csv` counts only those, and bounds a row's length.
struct Lines<R> {
    text: R,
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
        if !self.spaces && !self.after_return && !buffer[..count].contains(&b'\r') {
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
