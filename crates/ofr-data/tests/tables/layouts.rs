//! Where the table is in its file.

use std::io::Write;

use ofr_data::Cure;

use crate::*;

const ROWS: &str =
    "31.85,34.4,1.27\n13.5,19.45,0.54\n2.05,6.75,0.08\n0.85,36.05,0.03\n40.65,26.25,1.63\n45.6,15.5,1.8\n";

#[track_caller]
fn assert_has_rows(found: &Dataset, names: [&str; 2]) {
    assert_eq!(input_names(found), names);
    assert_eq!(found.target(), [1.27, 0.54, 0.08, 0.03, 1.63, 1.8]);
}

#[test]
fn below_a_loggers_preamble() {
    let preamble = "Logger,\nVersion,2\n***End***,\nChannels,2,,\nUnit_Label,V,N,\nDelta,0.1,0.1,\n***End***,,,\n";
    for separator in ["\t", ","] {
        let found = dataset(format!("{preamble}time,volts,y,Comment\n{ROWS}").replace(',', separator));
        assert_has_rows(&found, ["time", "volts"]);
        assert_eq!(found.lines, [9, 10, 11, 12, 13, 14]);
        assert_noted(&found, ": 1-7");
    }
    for preamble in ["gain,offset,range\n1.0,0.0,10\n", "Model,XR,v2\nRate,10,Hz", "Model,XR,v2\nOperator,Bob,Lab\n"] {
        assert_has_rows(&dataset(format!("{preamble}\na,b,y\n{ROWS}")), ["a", "b"]);
    }
    assert_refused(read_with(format!("Force, N,y,b\n{ROWS}"), &ReadOptions::default()), &["3 cells", "4 columns"]);
}

#[test]
fn names_with_spaces_over_aligned_columns() {
    let rows: String =
        ROWS.lines().map(|row| row.split(',').map(|cell| format!("{cell:>7}")).collect::<String>() + "\n").collect();
    for header in ["  Pos X  Pos Y      y", "  Pos X Pos Y       y"] {
        assert_has_rows(&dataset(format!("Part: bracket\n\n{header}\n{rows}")), ["Pos X", "Pos Y"]);
    }
    let found = dataset("Tool name   y\nEnd mill    1.5\nDrill       2.5\nEnd mill    3.5\nEnd mill    4.5\n");
    assert_eq!(levels(&found), ["Drill", "End mill"]);
}

#[test]
fn under_a_header_of_two_rows() {
    for header in ["Inlet,,y\nTemp,Flow,", "Inlet,Inlet,y\nTemp,Flow,y"] {
        assert_has_rows(&dataset(format!("{header}\n{ROWS}")), ["Inlet Temp", "Inlet Flow"]);
    }
    let found = dataset("In,,Out,,\nT,p,T,p,y\n1,2,3,4,5\n2,4,1,5,6\n");
    assert_eq!(input_names(&found), ["In T", "In p", "Out T", "Out p"]);
}

#[test]
fn beside_a_summary_but_across_a_spacer() {
    let beside = |cells: [&str; 4], is_left: bool| {
        let mut text = String::new();
        for (at, row) in format!("a,b,y\n{ROWS}").lines().enumerate() {
            let side = cells.get(at).unwrap_or(&",");
            text += &if is_left { format!("{side},,{row}\n") } else { format!("{row},,{side}\n") };
        }
        text
    };
    for cells in [["Summary,", "Count,Sum", "6,5.35", "7,2.5"], ["Figure,Value", "Mean,0.89", "SD,0.78", ","]] {
        for is_left in [false, true] {
            assert_has_rows(&dataset(beside(cells, is_left)), ["a", "b"]);
        }
    }
    assert_has_rows(&dataset(format!("a,b,y\n{ROWS}").replace(',', ",,")), ["a", "b"]);
}

#[test]
fn a_last_line_that_is_cut_off_is_skipped() {
    let found = dataset(format!("a,b,y\n{ROWS}0.41"));
    assert_has_rows(&found, ["a", "b"]);
    assert_noted(&found, "line 8");
    let log = format!("a,b,y\n{}", "1.50,2.25,120.50\n2.50,1.00,131.25\n".repeat(6));
    for (last, n_rows) in [("1.00,2.00,12", 12), ("1.00,\"2.", 12), ("1.00,2\0\0\0\0\0\0\0\0", 12), ("1,2,120", 13)] {
        assert_eq!(dataset(format!("{log}{last}")).n_rows(), n_rows, "{last}");
    }
}

#[test]
fn gzip() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(packed, "a,b,y\n{ROWS}").unwrap();
    let packed = packed.finish().unwrap();
    assert_has_rows(&dataset(&packed), ["a", "b"]);
    assert_refused(read_with(&packed[..packed.len() / 2], &ReadOptions::default()), &["cannot read"]);
}

#[test]
fn legacy_encodings() {
    for (name, encoding) in [
        ("roundness [µm]", encoding_rs::WINDOWS_1252),
        ("Температура печи", encoding_rs::WINDOWS_1251),
        ("炉の温度と圧力", encoding_rs::SHIFT_JIS),
    ] {
        assert_has_rows(&dataset(encoding.encode(&format!("{name},b,y\n{ROWS}")).0), [name, "b"]);
    }
    let options = ReadOptions { encoding: Some("klingon".into()), ..Default::default() };
    assert_refused(read_with(RUNS, &options), &["klingon"]);
}

#[test]
fn only_a_cure_that_can_work_is_offered() {
    let cures = |text: &str, target| table(text).dataset(&Roles::target(target)).unwrap_err().cures().to_vec();
    assert_eq!(cures(ROWS, "y"), []);
    assert_eq!(cures(&format!("400,410,420\n{ROWS}"), "420"), [Cure::HeaderLine(1)]);
    let options = ReadOptions { header_line: Some(40), ..Default::default() };
    assert_refused(read_with(RUNS, &options), &["line 40"]);
}
