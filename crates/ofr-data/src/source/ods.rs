//! What calamine does not tell of an OpenDocument workbook: its merged cells, and its size before it is loaded.

use std::collections::BTreeMap;
use std::io::{BufReader, Cursor};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::grid::check_fill;

/// The merged ranges of each sheet. A workbook of another format has none here.
pub(super) type Merges = BTreeMap<String, Vec<Dimensions>>;

#[derive(Default)]
struct Survey {
    merges: Merges,
    sheet: String,
    /// The current row element stands for these rows.
    rows: std::ops::Range<u32>,
    column: u32,
    /// For each sheet, the rows and columns up to its last filled cell.
    extents: Vec<(u32, u32)>,
    n_filled: u64,
}

/// Refuses a workbook that is nearly all blank, since calamine would hold every cell up to the farthest.
pub(super) fn survey(bytes: &[u8]) -> Result<Merges, String> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(Merges::new()) };
    let Ok(content) = archive.by_name("content.xml") else { return Ok(Merges::new()) };
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(content)), Vec::new());
    let mut survey = Survey::default();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(|cause| format!("it is a damaged workbook: {cause}"))? {
            Event::Start(element) | Event::Empty(element) => survey.visit(&element),
            Event::Eof => break,
            _ => {}
        }
    }
    let areas = survey.extents.iter().map(|&(rows, columns)| u64::from(rows) * u64::from(columns));
    check_fill(survey.n_filled, areas.fold(0, u64::saturating_add))?;
    Ok(survey.merges)
}

impl Survey {
    fn visit(&mut self, element: &BytesStart) {
        match element.name().as_ref() {
            "table:table" => {
                self.sheet = attribute(element, "table:name").unwrap_or_default();
                self.rows = 0..0;
                self.extents.push((0, 0));
            }
            "table:table-row" => {
                self.rows = self.rows.end..self.rows.end.saturating_add(count(element, "table:number-rows-repeated"));
                self.column = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => self.visit_cell(element),
            _ => {}
        }
    }

    fn visit_cell(&mut self, cell: &BytesStart) {
        let (start, repeats) = ((self.rows.start, self.column), count(cell, "table:number-columns-repeated"));
        self.column = self.column.saturating_add(repeats);
        let is_filled = ["office:value-type", "office:value", "table:formula"]
            .into_iter()
            .any(|name| attribute(cell, name).is_some());
        let Some(extent) = self.extents.last_mut().filter(|_| is_filled) else { return };
        *extent = (self.rows.end, extent.1.max(self.column));
        self.n_filled = self.n_filled.saturating_add(u64::from(repeats) * self.rows.len() as u64);
        let end = (
            start.0.saturating_add(count(cell, "table:number-rows-spanned") - 1),
            start.1.saturating_add(count(cell, "table:number-columns-spanned") - 1),
        );
        if end != start {
            self.merges.entry(self.sheet.clone()).or_default().push(Dimensions { start, end });
        }
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn count(element: &BytesStart, name: &str) -> u32 {
    attribute(element, name).and_then(|text| text.parse().ok()).unwrap_or(1).max(1)
}
