//! Opens a text file: its encoding, then its separator.

use std::io::{Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::text::TextRecords;
use super::{Bytes, HEAD_BYTES, Origin, Source, read_head, separator};
use crate::text::quoted;
use crate::{Cure, Notice, ReadOptions};

pub(super) fn open(head: Vec<u8>, rest: Bytes, options: &ReadOptions) -> Result<Source, String> {
    let encoding = match &options.encoding {
        Some(name) => Encoding::for_label_no_replacement(name.as_bytes())
            .ok_or_else(|| format!("{} is no known encoding; name one such as utf-8 or windows-1250", quoted(name)))?,
        None => guess_encoding(&head),
    };
    let is_guess = options.encoding.is_none() && encoding != UTF_8 && Encoding::for_bom(&head).is_none();
    let mut decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .strip_bom(true)
        .build(Cursor::new(head).chain(rest));
    let sample = read_head(&mut decoded).map_err(|cause| cause.to_string())?;
    // A logger that loses power leaves zeros at the end of its file.
    let written = &sample[..sample.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    if written.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25)).count() > 2 + sample.len() / 50 {
        return Err("it is not a text table, a spreadsheet or Parquet; unpack it, or save it as CSV".to_owned());
    }
    let separator = options.separator.unwrap_or_else(|| separator::detect(&sample, options.header_line.unwrap_or(1)));
    let records = TextRecords::new(Cursor::new(sample).chain(decoded), separator);
    let mut source = Source::new(records, Origin::Text(separator));
    if is_guess {
        source.notes.push(Notice::new(format!("read the text as {}", encoding.name()), Cure::Encoding));
    }
    Ok(source)
}

/// A table has little text to go by, and without a Western domain as a hint `µm` passes for one Chinese character.
fn guess_encoding(head: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(head, (head.len() as u64) < HEAD_BYTES);
    detector.guess(Some(b"fr"), Utf8Detection::Allow)
}
