//! The rows of a file's table, one at a time, without what people put around them.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;

use crate::cell::{Markers, is_value, number};
use crate::layout::{self, Header};
use crate::limits::MAX_COLUMNS;
use crate::source::{self, Origin, Record, Records};
use crate::text::Lines;
use crate::{Cure, Error, Notice, ReadOptions, Schema, Separator, TableProblem};

/// The layout is judged on this many records, or fewer if they are wide.
const HEAD_ROWS: usize = 1000;
const HEAD_BYTES: usize = 1 << 20;
/// A header that was missed is looked for this far into the data.
const ROWS_KEPT_FOR_ADVICE: usize = 30;
/// Fewer rows may have the same decimals by chance.
const FEWEST_LOGGED_ROWS: usize = 10;
/// A longer gap in a sheet is no run of rows that someone left blank.
const MOST_BLANK_ROWS: usize = 1000;

pub(crate) struct Rows {
    pub name: String,
    pub origin: Origin,
    /// One cell for each column, all empty if the file has no header.
    pub header: Vec<String>,
    pub has_header: bool,
    /// The row under the names, if it holds units.
    pub units: Record,
    /// Whether each column's type says that it holds categories.
    pub declared: Vec<bool>,
    /// The file's first records but the header, any of which might have been it.
    pub top: Vec<Record>,
    records: Box<dyn Records>,
    /// Records that were read ahead.
    queue: VecDeque<Record>,
    /// The table's part of each record, if something stands beside it.
    columns: Option<Range<usize>>,
    /// The number of columns, if they are lined up with spaces.
    aligned_width: Option<usize>,
    /// A row has at least the first number of cells, and at most the second, empty ones at its end included.
    widths: (usize, usize),
    value_columns: Vec<usize>,
    /// The decimals of each cell, if a program wrote every row with the same ones.
    decimals: Option<Vec<usize>>,
    markers: Markers,
    /// In a table to predict, the lines of the blank rows that no row of data has followed yet.
    blank_rows: Option<VecDeque<usize>>,
    last_line: usize,
    notes: Vec<Notice>,
    skipped: Lines,
}

/// An empty row, or a line drawn with dashes.
fn is_blank(record: &Record) -> bool {
    record.trimmed().all(|cell| cell.is_empty() || is_rule(cell))
}

fn is_rule(cell: &str) -> bool {
    cell.len() >= 3 && cell.bytes().all(|byte| b"-=_+: ".contains(&byte))
}

/// `""` on a line of its own, which is how a table of one column shows a missing value.
fn is_empty_quotes(record: &Record) -> bool {
    record.cells.len() == 1 && record.cells[0].is_empty()
}

impl Rows {
    /// With a `model`, the rows are to be predicted, so a blank one among them is given out too.
    pub fn open(path: &Path, options: &ReadOptions, model: Option<&Schema>) -> Result<Self, Error> {
        let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        let source = source::open(path, &name, options)?;
        let mut rows = Self {
            name,
            origin: source.origin,
            header: Vec::new(),
            has_header: true,
            units: Record::default(),
            declared: source.declared,
            top: Vec::new(),
            records: source.records,
            queue: VecDeque::new(),
            columns: None,
            aligned_width: None,
            widths: (0, 0),
            decimals: None,
            value_columns: Vec::new(),
            markers: Markers::new(options.missing.iter().chain(model.into_iter().flat_map(|schema| &schema.missing))),
            blank_rows: (model.is_some() && source.origin != Origin::Columns).then(VecDeque::new),
            last_line: 0,
            notes: source.notes,
            skipped: Lines::default(),
        };
        if rows.origin == Origin::Columns {
            let mut record = Record::default();
            rows.read_record(&mut record)?;
            rows.check_width(record.cells.len())?;
            rows.header = record.cells.iter().map(str::to_owned).collect();
        } else {
            let head = rows.read_head(options.header_line)?;
            rows.lay_out(head, options, model);
        }
        Ok(rows)
    }

    fn check_width(&self, width: usize) -> Result<(), Error> {
        if width > MAX_COLUMNS { Err(Error::table(&self.name, TableProblem::TooWide(width))) } else { Ok(()) }
    }

    /// The first records that are not blank, from `header_line` on.
    fn read_head(&mut self, header_line: Option<usize>) -> Result<Vec<Record>, Error> {
        let (mut head, mut record, mut bytes) = (Vec::<Record>::new(), Record::default(), 0);
        while head.len() < HEAD_ROWS && (bytes < HEAD_BYTES || head.len() < 8) && self.read_record(&mut record)? {
            self.check_width(record.reach())?;
            let is_missing_value = is_empty_quotes(&record) && head.last().is_some_and(|last| last.cells.len() == 1);
            if is_blank(&record) && !is_missing_value {
                self.pass_blank(&record);
            } else if Some(record.line) < header_line {
                self.skipped.push(record.line);
            } else {
                bytes += record.cells.as_slice().len() + 8 * record.cells.len();
                head.push(record.clone());
            }
        }
        match (head.first().map(|first| first.line), header_line) {
            (first, Some(line)) if first != Some(line) => Err(Error::table(&self.name, TableProblem::NoSuchLine(line))),
            (None, _) => Err(Error::table(&self.name, TableProblem::Empty)),
            _ => Ok(head),
        }
    }

    /// Finds the table's columns in `head`, and leaves it with those alone.
    fn narrow(&mut self, head: &mut Vec<Record>, has_header: Option<bool>) {
        if self.origin == Origin::Text(Separator::Spaces) {
            self.aligned_width = layout::align(head);
        }
        self.columns = layout::table_columns(head, has_header, &self.markers);
        let Some(columns) = self.columns.clone() else { return };
        self.note("left out the cells that stand beside the table, beyond an empty column".to_owned());
        for record in head.iter_mut() {
            record.keep(&columns);
        }
        head.retain(|record| record.reach() > 0);
    }

    fn lay_out(&mut self, mut head: Vec<Record>, options: &ReadOptions, model: Option<&Schema>) {
        self.narrow(&mut head, options.header);
        let layout = match options.header_line {
            Some(_) => layout::under_first_row(&head, &self.markers),
            None => layout::find(&head, options.header, &self.markers, model),
        };
        let header_rows = layout.header.as_ref().map_or(0..0, |header| header.rows.clone());
        for (at, record) in head.iter().enumerate().take(layout.first_data + ROWS_KEPT_FOR_ADVICE) {
            if at < layout.first_data && !header_rows.contains(&at) {
                self.skipped.push(record.line);
            }
            if header_rows != (at..at + 1) {
                self.top.push(record.clone());
            }
        }
        let data = head.split_off(layout.first_data);
        if let Some(blank_rows) = &mut self.blank_rows {
            blank_rows.retain(|&line| head.last().is_none_or(|above| line > above.line));
        }
        self.value_columns = layout.value_columns;
        self.has_header = layout.header.is_some();
        let with_values: Vec<_> = data.iter().filter(|row| self.has_values(row)).collect();
        if let Some(Header { rows, names }) = layout.header {
            if options.header_line.is_none() && names.iter().any(|name| number::parse(name).is_some()) {
                let text = format!("took line {} as the header", head[rows.start].line);
                self.notes.push(Notice::new(text, Cure::NoHeader));
            }
            self.header = names;
            self.align_header(&with_values);
            self.units =
                head.get(rows.end).filter(|row| row.cells.len() == self.header.len()).cloned().unwrap_or_default();
        } else {
            let first = with_values.first().copied().or(data.first());
            self.header = vec![String::new(); first.map_or(0, |row| row.cells.len())];
        }
        let named = self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let full_width = self.header.len();
        self.header.truncate(data.iter().map(Record::reach).fold(named, usize::max));
        self.widths = (self.fewest_cells(named, &with_values), full_width);
        self.decimals = fixed_decimals(&data).filter(|_| model.is_none());
        self.queue = data.into();
    }

    /// NumPy puts `#` before the names, and R writes none over its row names.
    fn align_header(&mut self, data: &[&Record]) {
        let width = data.first().map(|row| row.reach()).filter(|&width| data.iter().all(|row| row.reach() == width));
        let numbers = data.iter().map(|row| row.cell(0).parse::<u32>().ok());
        let numbers_rows =
            data.len() > 2 && data[0].cell(0) == "1" && numbers.is_sorted_by(|a, b| a.is_some() && a < b);
        if self.header[0] == "#" && width == Some(self.header.len() - 1) {
            self.header.remove(0);
        } else if let Some(name) = self.header[0].strip_prefix("# ").filter(|name| !name.starts_with("of ")) {
            self.header[0] = name.to_owned();
        } else if numbers_rows && width == Some(self.header.len() + 1) {
            self.header.insert(0, String::new());
        }
    }

    /// Loggers name a last column, such as `Comment`, that most rows stop short of. But a header that is too long may
    /// also hold the separator in a name, as in `Force, N`.
    fn fewest_cells(&self, named: usize, data: &[&Record]) -> usize {
        if !self.has_header {
            return self.header.len();
        }
        let is_name_split = match self.origin {
            Origin::Text(Separator::Byte(b'\t')) => false,
            Origin::Text(Separator::Byte(_)) => self.skipped.is_empty(),
            _ => true,
        };
        let is_one_short = layout::commonest(data.iter().map(|row| row.cells.len() + 1)) == Some(named);
        named - usize::from(is_one_short && !is_name_split && !self.header.iter().any(|name| is_half_a_name(name)))
    }

    /// Overwrites `record` with the next row of data. False at the end.
    pub fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        if self.origin == Origin::Columns {
            return self.read_record(record);
        }
        while self.read_record(record)? {
            if self.is_data(record)? {
                if let Some(line) =
                    self.blank_rows.as_mut().and_then(|lines| lines.pop_front_if(|line| *line < record.line))
                {
                    self.queue.push_front(std::mem::replace(record, Record { line, ..Record::default() }));
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The line of the next row, if it was quick to read as plain `numbers`. Otherwise use `read`.
    pub fn read_numbers(&mut self, numbers: &mut Vec<number::Number>) -> Option<usize> {
        let is_plain =
            self.columns.is_none() && !self.header.is_empty() && self.value_columns.len() >= self.header.len();
        if is_plain && self.queue.is_empty() { self.records.read_numbers(self.header.len(), numbers) } else { None }
    }

    /// What was skipped or assumed so far.
    pub fn notes(&self) -> Vec<Notice> {
        let mut notes = self.notes.clone();
        if !self.skipped.is_empty() {
            notes.push(format!("lines skipped as titles, units or notes: {}", self.skipped).into());
        }
        if let Some(line) = self.blank_rows.as_ref().and_then(VecDeque::front) {
            notes.push(format!("skipped the blank rows at the end, from line {line}").into());
        }
        notes
    }

    fn note(&mut self, text: String) {
        if self.notes.iter().all(|note| note.text != text) {
            self.notes.push(text.into());
        }
    }

    fn read_record(&mut self, record: &mut Record) -> Result<bool, Error> {
        if let Some(queued) = self.queue.pop_front() {
            *record = queued;
            return Ok(true);
        }
        if !self.records.read(record).map_err(|cause| Error::read(&self.name, cause))? {
            return Ok(false);
        }
        if let Some(width) = self.aligned_width {
            layout::join_phrases(record, width);
        }
        if let Some(columns) = &self.columns {
            record.keep(columns);
        }
        // A sheet does not store its empty rows.
        let gap = self.last_line + 1..record.line;
        if let (Origin::Sheet, Some(blank_rows)) = (self.origin, &mut self.blank_rows)
            && self.last_line > 0
            && gap.len() <= MOST_BLANK_ROWS
        {
            blank_rows.extend(gap);
        }
        self.last_line = record.line;
        Ok(true)
    }

    /// Separators make a row of a blank line.
    fn pass_blank(&mut self, record: &Record) {
        if let Some(blank_rows) = &mut self.blank_rows
            && record.cells.len() > 1
            && record.reach() == 0
        {
            blank_rows.push_back(record.line);
        }
    }

    /// Keeps an account of the records that are not.
    fn is_data(&mut self, record: &Record) -> Result<bool, Error> {
        if self.records.was_cut_at(record.line) && self.looks_cut(record) {
            self.note(format!("skipped line {}, where the file is cut off", record.line));
            return Ok(false);
        }
        let starts_with_number = matches!(record.cell(0).as_bytes(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
        if starts_with_number && record.cells.len() == self.header.len() && !self.repeats_header(record) {
            return Ok(true);
        }
        if is_blank(record) && !(self.header.len() == 1 && is_empty_quotes(record)) {
            self.pass_blank(record);
            return Ok(false);
        }
        if self.repeats_header(record) || self.is_note(record) {
            self.skipped.push(record.line);
            return Ok(false);
        }
        let (line, found, expected) = (record.line, record.cells.len(), self.header.len());
        if found < self.widths.0 {
            return Err(self.misshapen(TableProblem::ShortRow { line, found, expected }));
        }
        if record.reach() > expected {
            if found > self.widths.1 {
                return Err(self.misshapen(TableProblem::LongRow { line, found, expected }));
            }
            self.note("left out cells to the right of the table, under no name".to_owned());
        }
        Ok(true)
    }

    /// Whether a last line stops short of its cells, in a quote, or within its last number.
    fn looks_cut(&self, record: &Record) -> bool {
        let own = decimals(record);
        let lacks_digits = match (self.decimals.as_deref(), &own[..]) {
            (Some([usual @ .., usual_last]), [own @ .., last]) => own == usual && last < usual_last,
            _ => false,
        };
        let is_short = record.cells.len() < self.widths.0 && !is_blank(record) && !self.is_note(record);
        is_short
            || lacks_digits
            || record.cells.as_slice().ends_with('\n') && record.cells.as_slice().matches('\n').count() == 1
    }

    /// Another separator or header can help only if the rows that follow do not fit either.
    fn misshapen(&self, problem: TableProblem) -> Error {
        let fits = |row: &Record| row.cells.len() >= self.widths.0 && row.reach() <= self.widths.1;
        let error = Error::table(&self.name, problem);
        if 2 * self.queue.iter().filter(|row| fits(row)).count() >= self.queue.len() {
            return error;
        }
        let usual = layout::commonest(self.queue.iter().map(|row| row.cells.len()));
        let names = self.top.iter().rfind(|row| Some(row.cells.len()) == usual && !row.filled().any(is_value));
        error.offering([names.map_or(Cure::Separator, |row| Cure::HeaderLine(row.line))])
    }

    fn has_values(&self, record: &Record) -> bool {
        self.value_columns.iter().any(|&column| is_value(record.cell(column)))
    }

    /// As where files were joined end to end, with the header and the units of each.
    fn repeats_header(&self, record: &Record) -> bool {
        let repeats_names = self.header.iter().enumerate().all(|(column, name)| record.cell(column) == name);
        let repeats_units = !self.units.cells.is_empty() && record.trimmed().eq(self.units.trimmed());
        self.has_header && (repeats_names || repeats_units) && record.filled().any(|cell| !is_value(cell))
    }

    fn is_note(&self, record: &Record) -> bool {
        let first = record.cell(0);
        let stands_alone = self.header.len() > 2 && record.reach() == 1 && self.value_columns.first() == Some(&0);
        let is_footer = self.header.len() == 2 && record.reach() == 1 && first.contains(':');
        let is_misshapen = record.cells.len() < self.header.len() || record.reach() > self.widths.1;
        let is_comment = first.starts_with('#') && !self.value_columns.is_empty();
        (stands_alone || is_footer || is_misshapen || is_comment)
            && !self.has_values(record)
            && self.markers.is_word(first)
    }
}

fn decimals(record: &Record) -> Vec<usize> {
    let after_mark = record.trimmed().map(|cell| cell.rsplit_once(['.', ',']).map_or("", |(_, after)| after));
    after_mark.map(|after| if after.bytes().all(|byte| byte.is_ascii_digit()) { after.len() } else { 0 }).collect()
}

/// Judged on all rows but the last, and on several columns, so that a row typed in by hand differs in more than its end.
fn fixed_decimals(data: &[Record]) -> Option<Vec<usize>> {
    let (_, rows) = data.split_last().filter(|(_, rows)| rows.len() >= FEWEST_LOGGED_ROWS)?;
    let first = decimals(&rows[0]);
    (first.iter().filter(|&&count| count > 0).count() > 1 && rows.iter().all(|row| decimals(row) == first))
        .then_some(first)
}

fn is_half_a_name(name: &str) -> bool {
    name.matches(['(', '[']).count() != name.matches([')', ']']).count()
        || layout::looks_like_unit(name) && name.len() > 2
}
