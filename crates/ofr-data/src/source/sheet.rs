//! Workbooks: xlsx, xlsb, xls and ods.

use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets};

use super::{Origin, Record, Records, Source, check_width};
use crate::cell::{is_value, number};
use crate::limits::MAX_CELLS;
use crate::text::quoted;
use crate::{Cure, Notice, names};

/// A sheet with fewer rows of values may be a cover page.
const ROWS_OF_A_TABLE: usize = 3;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn open(bytes: &[u8], wanted: Option<&str>) -> Result<Source, String> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| "it is a damaged or locked workbook, or an archive; unpack it, or save it again".to_owned())?;
    let mut notes = Vec::new();
    let sheet = if let Some(wanted) = wanted {
        let all = workbook.sheet_names();
        Sheet::read(&mut workbook, &all[names::find(&all, wanted, "sheet").map_err(|error| error.to_string())?])?
    } else {
        let shown = workbook.sheets_metadata().iter();
        let shown = shown.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
        let shown: Vec<_> = shown.map(|sheet| sheet.name.clone()).collect();
        let (name, sheet) = first_table(&mut workbook, &shown)?;
        if shown.len() > 1 {
            notes.push(Notice::new(format!("read sheet {}, one of {}", quoted(name), shown.len()), Cure::Sheet));
        }
        sheet
    };
    Ok(Source { records: Box::new(sheet), origin: Origin::Sheet, notes })
}

fn first_table<'a>(workbook: &mut Workbook, names: &'a [String]) -> Result<(&'a str, Sheet), String> {
    let mut best: Option<(usize, &str, Sheet)> = None;
    for name in names {
        let sheet = Sheet::read(workbook, name)?;
        let rows = sheet.cells.chunk_by(|a, b| a.0 == b.0);
        let with_values = rows.map(|row| row.iter().filter(|cell| is_value(&cell.2)).count().min(2));
        let merit = with_values.take(1000).sum::<usize>() + usize::from(!sheet.cells.is_empty());
        if merit > 2 * ROWS_OF_A_TABLE {
            return Ok((name, sheet));
        }
        if best.as_ref().is_none_or(|best| merit > best.0) {
            best = Some((merit, name, sheet));
        }
    }
    best.map(|(_, name, sheet)| (name, sheet)).ok_or_else(|| "it has no visible sheet; name one".to_owned())
}

/// Only the filled cells, so that one in a far corner costs nothing.
struct Sheet {
    /// Row, column and text, in that order.
    cells: Vec<(u32, u32, Box<str>)>,
    columns: std::ops::Range<u32>,
    next: usize,
}

impl Sheet {
    fn read(workbook: &mut Workbook, name: &str) -> Result<Self, String> {
        let damaged = |cause: &dyn std::fmt::Display| format!("sheet {} is damaged: {cause}", quoted(name));
        let mut cells = Vec::new();
        let mut keep = |(row, column): (u32, u32), data: &Data| {
            let text = text(data);
            if !text.is_empty() {
                cells.push((row, column, text.into_boxed_str()));
            }
            if cells.len() > MAX_CELLS / 10 {
                return Err(format!("a sheet has over {} cells, which is the limit; use CSV", MAX_CELLS / 10));
            }
            Ok(())
        };
        if let Sheets::Xlsx(xlsx) = workbook {
            let mut reader = xlsx.worksheet_cells_reader(name).map_err(|cause| damaged(&cause))?;
            while let Some(cell) = reader.next_cell().map_err(|cause| damaged(&cause))? {
                keep(cell.get_position(), &cell.get_value().clone().into())?;
            }
        } else {
            let range = workbook.worksheet_range(name).map_err(|cause| damaged(&cause))?;
            let (top, left) = range.start().unwrap_or_default();
            range
                .used_cells()
                .try_for_each(|(row, column, data)| keep((top + row as u32, left + column as u32), data))?;
        }
        cells.sort_by_key(|cell| (cell.0, cell.1));
        cells.dedup_by_key(|cell| (cell.0, cell.1));
        let columns = cells.iter().map(|cell| cell.1);
        let columns = columns.clone().min().unwrap_or(0)..columns.max().map_or(0, |last| last.saturating_add(1));
        check_width(columns.len()).map_err(|problem| problem.to_string())?;
        Ok(Self { cells, columns, next: 0 })
    }
}

impl Records for Sheet {
    fn read(&mut self, record: &mut Record) -> Result<bool, String> {
        let Some(&(row, ..)) = self.cells.get(self.next) else { return Ok(false) };
        record.line = row as usize + 1;
        record.cells.clear();
        let filled = self.cells[self.next..].iter().take_while(|cell| cell.0 == row);
        self.next += filled.clone().count();
        let mut filled = filled.peekable();
        for column in self.columns.clone() {
            record.cells.push_field(filled.next_if(|cell| cell.1 == column).map_or("", |cell| &cell.2));
        }
        Ok(true)
    }
}

fn text(data: &Data) -> String {
    match data {
        Data::Float(value) => {
            // A stored 1.234 is certain, unlike that text, and a fourth decimal says so.
            let text = number::spell(*value);
            if number::parse(&text).and_then(number::Number::doubt).is_some() { text + "0" } else { text }
        }
        Data::DateTime(moment) => moment_text(moment),
        // OpenDocument writes a time of day as PT18H30M00S.
        Data::DurationIso(text) => text.replace(['P', 'T', 'S'], "").replace(['H', 'M'], ":"),
        other => other.to_string(),
    }
}

fn moment_text(moment: &ExcelDateTime) -> String {
    let clock = |milliseconds: u64| {
        let seconds = milliseconds / 1000;
        let fraction =
            if milliseconds.is_multiple_of(1000) { String::new() } else { format!(".{:03}", milliseconds % 1000) };
        format!("{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    };
    let days = moment.as_f64();
    if days < 0.0 {
        return number::spell(days);
    }
    if moment.is_duration() || days < 1.0 {
        return clock((days * 86_400_000.0).round() as u64);
    }
    let (year, month, day, hours, minutes, seconds, milliseconds) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match ((u64::from(hours) * 60 + u64::from(minutes)) * 60 + u64::from(seconds)) * 1000 + u64::from(milliseconds) {
        0 => date,
        time => format!("{date} {}", clock(time)),
    }
}
