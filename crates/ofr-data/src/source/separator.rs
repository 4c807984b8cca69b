//! Chooses the separator that turns a file into a table of numbers.
//!
//! A regular shape is not enough to go by: `1,5;2,25` is as regular under commas as under semicolons.

use super::text::TextRecords;
use super::{Record, Records};
use crate::Separator::{self, Byte, Spaces};
use crate::cell::is_value;

const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 20_000;
const MARKS: [char; 4] = ['\t', ';', ',', '|'];
/// Stands in where a line is one cell.
const NO_SEPARATOR: Separator = Byte(0x1f);

/// The lines before `first_line` do not count.
pub(super) fn detect(sample: &[u8], first_line: usize) -> Separator {
    // Excel's own declaration. The line itself is skipped later, like any title.
    if let [b's', b'e', b'p', b'=', byte, b'\r' | b'\n', ..] = sample {
        return Byte(*byte);
    }
    if is_one_column(&records(sample, NO_SEPARATOR, first_line)) {
        return NO_SEPARATOR;
    }
    let mut best = (0.0, NO_SEPARATOR);
    for separator in MARKS.map(|mark| Byte(mark as u8)).into_iter().chain([Spaces]) {
        let score = score(&records(sample, separator, first_line), separator);
        if score > best.0 {
            best = (score, separator);
        }
    }
    best.1
}

fn records(sample: &[u8], separator: Separator, first_line: usize) -> Vec<Record> {
    let mut reader = TextRecords::new(sample, separator);
    let (mut records, mut record, mut cells) = (Vec::new(), Record::default(), 0);
    while records.len() < SAMPLE_ROWS && cells < SAMPLE_CELLS && reader.read(&mut record) == Ok(true) {
        if record.reach() > 0 && record.line >= first_line {
            cells += record.cells.len();
            records.push(record.clone());
        }
    }
    records
}

/// One name over numbers, which may have decimal commas.
fn is_one_column(lines: &[Record]) -> bool {
    let [first, rest @ ..] = lines else { return false };
    let is_single = |line: &Record| is_value(line.cell(0)) || !line.cell(0).contains(separates);
    let spaced_pairs = first.cell(0).contains(' ') && rest.iter().all(|line| line.cell(0).contains(' '));
    !first.cell(0).contains(MARKS) && !spaced_pairs && rest.iter().all(is_single)
}

/// Above 0 if the separator gives a table. Regular rows and values count for it, and cells that
/// look like several numbers count against it.
fn score(records: &[Record], separator: Separator) -> f64 {
    let mut widths: Vec<_> = records.iter().map(|record| record.cells.len()).filter(|&width| width > 1).collect();
    widths.sort_unstable();
    let Some(usual) = widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()) else { return 0.0 };
    let cells: Vec<_> =
        records.iter().filter(|record| record.cells.len() == usual[0]).flat_map(Record::filled).collect();
    let values = cells.iter().filter(|cell| is_value(cell)).count();
    let is_run = |cell: &str| cell.contains(separates) && !cell.contains(char::is_alphabetic) && !is_value(cell);
    let runs = cells.iter().filter(|cell| is_run(cell)).count();
    let regular = usual.len() as f64 / records.len() as f64;
    let merit = (values.saturating_sub(runs) as f64 / cells.len() as f64 + 0.1) * regular;
    match separator {
        // Spaces also stand inside names and categories.
        Spaces if values == 0 || widths.len() * 2 <= records.len() => 0.0,
        Spaces => merit * 0.6,
        _ => merit,
    }
}

fn separates(c: char) -> bool {
    c == ' ' || MARKS.contains(&c)
}
