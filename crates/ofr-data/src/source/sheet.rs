//! Workbooks: xlsx, xlsb, xls and ods.

use std::io::Cursor;

use calamine::{Data, Dimensions, ExcelDateTime, Range, Reader, SheetType, SheetVisible, Sheets};

use super::grid::{Filled, Grid, check_fill};
use super::ods::{self, Merges};
use super::{Origin, Source};
use crate::cell::number;
use crate::text::quoted;
use crate::{Cure, Notice, names};

/// A sheet with fewer rows of values may be a cover page.
const ROWS_OF_A_TABLE: usize = 3;
/// A date in the first year of a workbook's calendar is a time that has run past 24:00.
const DAYS_OF_A_CLOCK: f64 = 366.0;

struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    ods_merges: Merges,
}

/// `None` if no sheet is `wanted` and none is visible.
pub(super) fn open(bytes: &[u8], wanted: Option<&str>) -> Result<Option<Source>, String> {
    let ods_merges = ods::survey(bytes)?;
    let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| "it is a damaged or locked workbook, or an archive; unpack it, or save it again".to_owned())?;
    let mut workbook = Workbook { sheets, ods_merges };
    if let Some(wanted) = wanted {
        let all = workbook.sheets.sheet_names();
        let at = names::find(&all, wanted, "sheet").map_err(|error| error.to_string())?;
        return Ok(Some(Source::new(workbook.grid(&all[at])?, Origin::Sheet)));
    }
    let mut shown = Vec::new();
    for sheet in workbook.sheets.sheets_metadata() {
        if sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet {
            shown.push(sheet.name.clone());
        }
    }
    let Some((name, grid)) = workbook.first_table(&shown)? else { return Ok(None) };
    let mut source = Source::new(grid, Origin::Sheet);
    if shown.len() > 1 {
        source.notes.push(Notice::new(format!("read sheet {}, one of {}", quoted(name), shown.len()), Cure::Sheet));
    }
    Ok(Some(source))
}

impl Workbook<'_> {
    fn first_table<'a>(&mut self, names: &'a [String]) -> Result<Option<(&'a str, Grid)>, String> {
        let mut best: Option<(&str, Grid)> = None;
        for name in names {
            let grid = self.grid(name)?;
            if grid.merit() > 2 * ROWS_OF_A_TABLE {
                return Ok(Some((name, grid)));
            }
            if best.as_ref().is_none_or(|best| grid.merit() > best.1.merit()) {
                best = Some((name, grid));
            }
        }
        Ok(best)
    }

    fn grid(&mut self, name: &str) -> Result<Grid, String> {
        let mut cells = Vec::new();
        let merges = self.read(name, &mut cells).map_err(|cause| format!("sheet {}: {cause}", quoted(name)))?;
        Grid::new(cells, &merges)
    }

    /// Adds the sheet's filled cells to `cells`, one by one where calamine can, and gives its merged ranges.
    fn read(&mut self, name: &str, cells: &mut Vec<Filled>) -> Result<Vec<Dimensions>, Box<dyn std::error::Error>> {
        Ok(match &mut self.sheets {
            Sheets::Xlsx(xlsx) => {
                let merges = xlsx.merge_cells_by_sheet_name(name)?;
                let mut reader = xlsx.worksheet_cells_reader(name)?;
                while let Some(cell) = reader.next_cell()? {
                    keep(cells, cell.get_position(), &cell.get_value().clone().into())?;
                }
                merges
            }
            Sheets::Xlsb(xlsb) => {
                let merges = xlsb.merge_cells_by_sheet_name(name)?;
                let mut reader = xlsb.worksheet_cells_reader(name)?;
                while let Some(cell) = reader.next_cell()? {
                    keep(cells, cell.get_position(), &cell.get_value().clone().into())?;
                }
                merges
            }
            Sheets::Xls(xls) => {
                keep_all(cells, &xls.worksheet_range(name)?)?;
                xls.merge_cells_by_sheet_name(name)?
            }
            Sheets::Ods(ods) => {
                keep_all(cells, &ods.worksheet_range(name)?)?;
                self.ods_merges.remove(name).unwrap_or_default()
            }
        })
    }
}

fn keep_all(cells: &mut Vec<Filled>, range: &Range<Data>) -> Result<(), String> {
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, data) in range.used_cells() {
        keep(cells, (top + row as u32, left + column as u32), data)?;
    }
    Ok(())
}

fn keep(cells: &mut Vec<Filled>, (row, column): (u32, u32), data: &Data) -> Result<(), String> {
    let text = text(data);
    if !text.is_empty() {
        cells.push(Filled { row, column, text: text.into_boxed_str() });
    }
    check_fill(cells.len() as u64, 0)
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
        // Whatever the error, and in whatever language.
        Data::Error(_) => "#N/A".to_owned(),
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
    if moment.is_duration() || days < DAYS_OF_A_CLOCK {
        return clock((days * 86_400_000.0).round() as u64);
    }
    let (year, month, day, hours, minutes, seconds, milliseconds) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match ((u64::from(hours) * 60 + u64::from(minutes)) * 60 + u64::from(seconds)) * 1000 + u64::from(milliseconds) {
        0 => date,
        time => format!("{date} {}", clock(time)),
    }
}
