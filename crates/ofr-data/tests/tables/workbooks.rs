//! Workbooks and Parquet, whose cells have types.

use std::io::{Cursor, Write};

use crate::*;

fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file(*name, stored).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Rows of cells between commas. One that starts with `@` is a number shown as a time, and with `#` an error.
fn xlsx(rows: &str, further_cells: &str, merges: &[&str]) -> Vec<u8> {
    let mut cells = String::new();
    for (line, row) in (1..).zip(rows.lines()) {
        for (column, cell) in ('A'..).zip(row.split(',')).filter(|(_, cell)| !cell.is_empty()) {
            let content = match cell.strip_prefix('@') {
                Some(days) => format!("s='1'><v>{days}</v>"),
                None if cell.starts_with('#') => format!("t='e'><v>{cell}</v>"),
                None if cell.parse::<f64>().is_ok() => format!("><v>{cell}</v>"),
                None => format!("t='str'><v>{cell}</v>"),
            };
            cells += &format!("<c r='{column}{line}' {content}</c>");
        }
    }
    let merges: String = merges.iter().map(|range| format!("<mergeCell ref='{range}'/>")).collect();
    let sheet = format!(
        "<worksheet><sheetData>{cells}{further_cells}</sheetData><mergeCells>{merges}</mergeCells></worksheet>"
    );
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!("<Relationships><Relationship Id='a' Type='{kind}' Target='{target}'/></Relationships>")
    };
    archive(&[
        ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", "<workbook><sheets><sheet name='S' r:id='a'/></sheets></workbook>"),
        ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/s.xml")),
        ("xl/styles.xml", "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='20'/></cellXfs></styleSheet>"),
        ("xl/worksheets/s.xml", &sheet),
    ])
}

/// `_` stands for the start of a cell with a number, and `|` ends a row.
fn ods(rows: &str) -> Vec<u8> {
    let rows = rows.replace('_', "<table:table-cell office:value-type='float' office:value=");
    let rows = rows.replace('|', "</table:table-row><table:table-row>");
    let content = format!("<d><table:table table:name='S'><table:table-row>{rows}</table:table-row></table:table></d>");
    archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ])
}

#[test]
fn merged_cells_fill_their_range() {
    let rows = "Trial 7\nSet,Inlet,,y\n,Temp,Flow,\n209,1,5,1\n,2,3,4\n222,4,4,2\n,3,9,8";
    let found = dataset(xlsx(rows, "", &["A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "A6:A7"]));
    assert_eq!(input_names(&found), ["Set", "Inlet Temp", "Inlet Flow"]);
    assert_eq!((found.inputs.column(0).to_vec(), found.lines), (vec![209.0, 209.0, 222.0, 222.0], vec![4, 5, 6, 7]));

    let book = file(ods("_'7' table:number-rows-spanned='2'/>_'1'/>|<table:covered-table-cell/>_'4'/>|_'9'/>_'2'/>"));
    let found = Table::read(book.path(), &ReadOptions::default()).unwrap().dataset(&Roles::target("2")).unwrap();
    assert_eq!(shown(&found.inputs), "[[7.0], [7.0], [9.0]]");
}

#[test]
fn errors_are_missing_and_times_run_past_midnight() {
    let found = dataset(xlsx("t,a,y\n@0.75,1,1\n@1.25,#SPILL!,4\n@2.5,3,2", "", &[]));
    assert_eq!(shown(&found.inputs), "[[18.0, 1.0], [30.0, NaN], [60.0, 3.0]]");
}

#[test]
fn a_far_cell_is_passed_over_or_refused() {
    let found = dataset(xlsx("a,y\n1,2\n3,5\n4,4", "<c r='XFD3' t='str'><v>check</v></c>", &[]));
    assert_eq!((input_names(&found), found.n_rows()), (vec!["a"], 3));
    let gap = "</table:table-row><table:table-row table:number-rows-repeated='1000000'><table:table-cell/>|";
    let book = ods(&format!("_'1'/>_'2'/>{gap}<table:table-cell table:number-columns-repeated='90'/>_'1'/>"));
    assert_refused(read_with(book, &ReadOptions::default()), &["3 filled cells", "far from the table"]);
}

/// pyarrow wrote the fixture with Brotli: durations in ns and ms, a dictionary, and a time of day in ns.
#[test]
fn parquet_keeps_its_types_in_a_folder_of_parts() {
    let folder = tempfile::tempdir().unwrap();
    for line in ["line=10", "line=9"] {
        std::fs::create_dir(folder.path().join(line)).unwrap();
        std::fs::copy(fixture("typed.parquet"), folder.path().join(line).join("part-0.parquet")).unwrap();
    }
    std::fs::write(folder.path().join("_SUCCESS"), "").unwrap();
    let read = || Table::read(folder.path(), &ReadOptions::default())?.dataset(&Roles::target("y"));
    let found = read().unwrap();
    assert_eq!(levels(&found), ["1.1", "1.10"]);
    assert_eq!(found.inputs.row(1).to_vec(), [1.0, 71.5, 0.25, 18.5, 9.0]);
    assert_eq!((found.n_rows(), found.inputs[[3, 4]]), (4, 10.0));
    std::fs::copy(fixture("runs.parquet"), folder.path().join("other.parquet")).unwrap();
    assert_refused(read(), &["other.parquet", "other columns"]);
}
