//! The data rows of a file, one at a time, without what people put around them.

use std::collections::VecDeque;
use std::path::Path;

use crate::cell::{Markers, is_value, key, number};
use crate::layout;
use crate::source::{self, Origin, Record, Records, check_width};
use crate::{Cure, Error, Notice, ReadOptions, Schema, TableProblem};

/// The layout is judged on this many records, or fewer if they are wide.
const HEAD_ROWS: usize = 400;
const HEAD_BYTES: usize = 1 << 20;
const LINES_LISTED: usize = 8;
const SUMMARIES: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "mean",
    "average",
    "avg",
    "median",
    "min",
    "minimum",
    "max",
    "maximum",
    "std",
    "stdev",
    "std dev",
    "sd",
    "standard deviation",
    "count",
];

pub(crate) struct Rows {
    pub name: String,
    pub origin: Origin,
    /// One cell for each column, all empty if the file has no header.
    pub header: Vec<String>,
    pub has_header: bool,
    records: Box<dyn Records>,
    /// Records that were read ahead.
    queue: VecDeque<Record>,
    /// The cells of the header's line, empty ones at its end included.
    full_width: usize,
    value_columns: Vec<usize>,
    markers: Markers,
    /// Labels such as "average" that turned out to be categories.
    categories: Vec<String>,
    notes: Vec<Notice>,
    skipped: Vec<usize>,
    n_skipped: usize,
    n_given: usize,
}

/// An empty row, or a line drawn with dashes.
fn is_blank(record: &Record) -> bool {
    let is_rule = |cell: &str| cell.len() >= 3 && cell.bytes().all(|byte| b"-=_+: ".contains(&byte));
    record.trimmed().all(|cell| cell.is_empty() || is_rule(cell))
}

/// `""` on a line of its own, which is how a table of one column shows a missing value.
fn is_empty_quotes(record: &Record) -> bool {
    record.cells.len() == 1 && record.cells[0].is_empty()
}

impl Rows {
    pub fn open(path: &Path, options: &ReadOptions, model: Option<&Schema>) -> Result<Self, Error> {
        let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        let source = source::open(path, &name, options)?;
        let mut rows = Self {
            name,
            origin: source.origin,
            header: Vec::new(),
            has_header: true,
            records: source.records,
            queue: VecDeque::new(),
            full_width: 0,
            value_columns: Vec::new(),
            markers: Markers::new(options.missing.iter().chain(model.into_iter().flat_map(|schema| &schema.missing))),
            categories: Vec::new(),
            notes: source.notes,
            skipped: Vec::new(),
            n_skipped: 0,
            n_given: 0,
        };
        let mut record = Record::default();
        if rows.origin == Origin::Columns {
            rows.read_record(&mut record)?;
            rows.header = record.cells.iter().map(str::to_owned).collect();
            return Ok(rows);
        }
        let (mut head, mut bytes) = (Vec::new(), 0);
        while head.len() < HEAD_ROWS && (bytes < HEAD_BYTES || head.len() < 8) && rows.read_record(&mut record)? {
            check_width(record.reach()).map_err(|problem| Error::table(&rows.name, problem))?;
            let is_missing_value =
                is_empty_quotes(&record) && head.last().is_some_and(|last: &Record| last.cells.len() == 1);
            if (!is_blank(&record) || is_missing_value) && Some(record.line) >= options.header_line {
                bytes += record.cells.as_slice().len() + 8 * record.cells.len();
                head.push(record.clone());
            }
        }
        if head.is_empty() {
            return Err(Error::table(&rows.name, TableProblem::Empty));
        }
        rows.lay_out(head, options.header_line.map(|_| true).or(options.header), model);
        Ok(rows)
    }

    fn lay_out(&mut self, mut head: Vec<Record>, has_header: Option<bool>, model: Option<&Schema>) {
        let layout = layout::find(&head, has_header, &self.markers, model);
        let data = head.split_off(layout.first_data);
        self.value_columns = layout.value_columns;
        self.has_header = layout.header.is_some();
        let with_values: Vec<_> = data.iter().filter(|row| self.has_values(row)).collect();
        if let Some(index) = layout.header {
            let header = head.remove(index);
            self.header = header.trimmed().map(|cell| unquoted(cell).to_owned()).collect();
            self.align_header(&with_values);
            if header.filled().any(|cell| number::parse(cell).is_some()) {
                self.notes.push(Notice::new(format!("took line {} as the header", header.line), Cure::NoHeader));
            }
        } else {
            let first = with_values.first().copied().or(data.first());
            self.header = vec![String::new(); first.map_or(0, |row| row.cells.len())];
        }
        self.full_width = self.header.len();
        let named = self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        self.header.truncate(data.iter().map(Record::reach).fold(named, usize::max));
        head.iter().for_each(|row| self.skip(row));
        self.queue = data.into();
    }

    /// NumPy puts `#` before the names, and R writes none over its row names.
    fn align_header(&mut self, data: &[&Record]) {
        let all_have = |width: usize| !data.is_empty() && data.iter().all(|row| row.reach() == width);
        let numbers_rows =
            || data.iter().map(|row| row.cell(0).parse::<u32>().ok()).is_sorted_by(|a, b| a.is_some() && a < b);
        if self.header[0] == "#" && all_have(self.header.len() - 1) {
            self.header.remove(0);
        } else if let Some(name) = self.header[0].strip_prefix("# ").filter(|name| !name.starts_with("of ")) {
            self.header[0] = name.to_owned();
        } else if data.len() > 2 && data[0].cell(0) == "1" && all_have(self.header.len() + 1) && numbers_rows() {
            self.header.insert(0, String::new());
        }
    }

    /// Overwrites `record` with the next row of data. False at the end.
    pub fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        if self.origin == Origin::Columns {
            return self.read_record(record);
        }
        while self.read_record(record)? {
            let starts_with_number = matches!(record.cell(0).as_bytes(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
            if starts_with_number && record.cells.len() == self.header.len() && !self.repeats_header(record) {
                self.n_given += 1;
                return Ok(true);
            }
            if is_blank(record) && !(self.header.len() == 1 && is_empty_quotes(record)) {
                continue;
            }
            if self.repeats_header(record) || self.is_note(record) || self.is_closing_summary(record)? {
                self.skip(record);
                continue;
            }
            self.check_length(record)?;
            self.n_given += 1;
            return Ok(true);
        }
        Ok(false)
    }

    /// The line of the next row, if it was quick to read as plain `numbers`. Otherwise use `read`.
    pub fn read_numbers(&mut self, numbers: &mut Vec<number::Number>) -> Option<usize> {
        if !self.queue.is_empty() || self.header.is_empty() || self.value_columns.len() < self.header.len() {
            return None;
        }
        self.records.read_numbers(self.header.len(), numbers).inspect(|_| self.n_given += 1)
    }

    /// What was skipped or assumed so far.
    pub fn notes(&self) -> Vec<Notice> {
        let mut notes = self.notes.clone();
        if self.n_skipped > 0 {
            let lines: Vec<_> = self.skipped.iter().map(usize::to_string).collect();
            let more = self.n_skipped - lines.len();
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            notes.push(format!("lines skipped as titles, units, notes or totals: {}{more}", lines.join(", ")).into());
        }
        notes
    }

    fn read_record(&mut self, record: &mut Record) -> Result<bool, Error> {
        match self.queue.pop_front() {
            Some(queued) => {
                *record = queued;
                Ok(true)
            }
            None => self.records.read(record).map_err(|cause| Error::read(&self.name, cause)),
        }
    }

    fn skip(&mut self, record: &Record) {
        self.n_skipped += 1;
        if self.skipped.len() < LINES_LISTED {
            self.skipped.push(record.line);
        }
    }

    fn has_values(&self, record: &Record) -> bool {
        self.value_columns.iter().any(|&column| is_value(record.cell(column)))
    }

    /// As where files were joined end to end.
    fn repeats_header(&self, record: &Record) -> bool {
        self.has_header
            && self.header.iter().enumerate().all(|(column, name)| record.cell(column) == name)
            && record.filled().any(|cell| !is_value(cell))
    }

    fn is_note(&self, record: &Record) -> bool {
        let first = record.cell(0);
        let stands_alone = self.header.len() > 2 && record.reach() == 1 && self.value_columns.first() == Some(&0);
        let is_footer = self.header.len() == 2 && record.reach() == 1 && first.contains(':');
        let is_misshapen = record.cells.len() < self.header.len() || record.reach() > self.full_width;
        let is_comment = first.starts_with('#') && !self.value_columns.is_empty();
        (stands_alone || is_footer || is_misshapen || is_comment)
            && !self.has_values(record)
            && self.markers.is_word(first)
    }

    fn summary_label(&self, record: &Record) -> Option<String> {
        let first = record.filled().next()?.trim_end_matches([':', '.']);
        let label = SUMMARIES.iter().find(|label| label.eq_ignore_ascii_case(first))?;
        Some(key(label)).filter(|label| !self.categories.contains(label))
    }

    /// A row labelled "Total" or the like is a summary if no data follows it.
    fn is_closing_summary(&mut self, record: &Record) -> Result<bool, Error> {
        let Some(label) = self.summary_label(record) else { return Ok(false) };
        let mut labels = vec![label];
        let (mut ahead, mut next, mut is_data) = (Vec::new(), Record::default(), !self.has_values(record));
        while !is_data && ahead.len() < HEAD_ROWS && self.read_record(&mut next)? {
            match self.summary_label(&next) {
                Some(label) => {
                    is_data = labels.contains(&label);
                    labels.push(label);
                }
                None => is_data = self.has_values(&next),
            }
            ahead.push(next.clone());
        }
        ahead.into_iter().rev().for_each(|record| self.queue.push_front(record));
        // A file of settings may well have just the rows "min" and "max".
        is_data |= self.n_given == 0;
        if is_data {
            self.categories.append(&mut labels);
        }
        Ok(!is_data)
    }

    fn check_length(&mut self, record: &Record) -> Result<(), Error> {
        let (found, expected) = (record.cells.len(), self.header.len());
        let line = record.line;
        let problem =
            if found < expected && (!self.has_header || self.header[found..].iter().any(|name| !name.is_empty())) {
                TableProblem::ShortRow { line, found, expected }
            } else if record.reach() <= expected {
                return Ok(());
            } else if found > self.full_width {
                TableProblem::LongRow { line, found, expected }
            } else {
                let note = "left out cells to the right of the table, under no name".to_owned().into();
                if !self.notes.contains(&note) {
                    self.notes.push(note);
                }
                return Ok(());
            };
        Err(Error::table(&self.name, problem))
    }
}

/// `csv` leaves the quotes on a cell that has a space before them.
pub(crate) fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"')).unwrap_or(cell)
}
