//! One table, however it was saved.

use ofr_data::{ColumnData, DateOrder, Decimal, limits};

use crate::*;

#[track_caller]
fn assert_is_runs(found: &Dataset) {
    assert_eq!(found.schema.inputs, dataset(RUNS).schema.inputs);
    assert_eq!(found.target(), [1.5, 2.25, 3.125, 4.0]);
    assert_eq!(
        shown(&found.inputs),
        "[[1200.0, 0.1, 0.0, 19783.0], [900.0, 1.125, 1.0, 19784.0], [2500.0, NaN, 0.0, 19796.0], [1800.0, -2.5, 1.0, 19797.0]]"
    );
    assert_eq!(found.source_rows, [0, 1, 2, 3]);
}

#[test]
fn text_dialects() {
    let european = RUNS.replace(',', ";").replace('.', ",");
    let under_header = |row: &str| RUNS.replacen('\n', &format!("\n{row}\n"), 1);
    for text in [
        RUNS.to_owned(),
        RUNS.replace(',', "\t"),
        RUNS.replace(',', " | "),
        RUNS.replace(",,", ",?,").replace(',', "   "),
        format!("# {}", RUNS.replace(",,", ",nan,").replace(',', " ")),
        RUNS.replace('\n', "\r"),
        RUNS.replace('\n', ",,\r\n") + ",,,,,,\r\n",
        european.replace("1200", "1.200").replace("2024-03-14", "14.03.2024"),
        format!("sep=;\n{european}"),
        format!("Trials, March\nOperator:,7\n\n{RUNS}"),
        format!("Settings,,,,Result\n{RUNS}"),
        format!("{RUNS}Total,-1.275,,,10.875\nMean,-0.425,,,2.72\n\nSource: the lab\n"),
        under_header("1/min,mm,-,,µm"),
        RUNS.replace("2500", "speed,feed,tool,day,y\n2500"),
        RUNS.replace("1200", "\"1,200\"").replace("-2.5", "\u{2212}2.5"),
        RUNS.replace("00,", "00 rpm,"),
    ] {
        assert_is_runs(&dataset(text));
    }
}

#[test]
fn encodings() {
    let utf16: Vec<_> = format!("\u{feff}{RUNS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_is_runs(&dataset(utf16));
    assert_eq!(input_names(&dataset(b"Temperature (\xb0C),y\n1,2\n3,4\n")), ["Temperature (°C)"]);
}

#[test]
fn byte_order_mark_with_decimal_commas() {
    let found = dataset("\u{feff}y;a\r\n1,5;2,25\r\n2,5;3\r\n");
    assert_eq!((found.target()[0], found.inputs[[0, 0]]), (1.5, 2.25));
}

#[test]
fn workbook_parquet_and_memory() {
    let options = ReadOptions::default();
    let text = |cells: [&str; 4]| ColumnData::Text(cells.map(str::to_owned).to_vec());
    let columns = [
        ("speed", ColumnData::Numbers(vec![1200.0, 900.0, 2500.0, 1800.0])),
        ("feed", ColumnData::Numbers(vec![0.1, 1.125, f64::NAN, -2.5])),
        ("tool", text(["new", "worn", "new", "worn"])),
        ("day", text(["2024-03-01", "2024-03-02", "2024-03-14", "2024-03-15"])),
        ("y", ColumnData::Numbers(vec![1.5, 2.25, 3.125, 4.0])),
    ];
    for table in [
        Table::read(&fixture("runs.xlsx"), &options),
        Table::read(&fixture("runs.parquet"), &options),
        Table::from_columns(columns.map(|(name, data)| (name.to_owned(), data)).to_vec(), &options),
    ] {
        assert_is_runs(&table.unwrap().dataset(&Roles::target("y")).unwrap());
    }
}

#[test]
fn sheets_by_name() {
    let sheet = |name: &str| {
        Table::read(&fixture("runs.xlsx"), &ReadOptions { sheet: Some(name.into()), ..Default::default() })
    };
    assert_eq!(sheet(" runs").unwrap().n_rows(), 4);
    assert_refused(sheet("Rnus"), &["did you mean \"Runs\""]);
}

#[test]
fn ambiguity_names_its_option() {
    let numbers = "a\ty\n1,234\t1\n2,345\t2\n";
    assert_refused(read_with(numbers, &ReadOptions::default()), &["\"1,234\"", "[Decimal]"]);
    assert_refused(read_with("a,b,y\n1.234,\"1,2\",1\n2.345,3,2\n", &ReadOptions::default()), &["[Decimal]"]);
    for (decimal, value) in [(Decimal::Comma, 1.234), (Decimal::Point, 1234.0)] {
        let options = ReadOptions { decimal: Some(decimal), ..Default::default() };
        assert_eq!(read_with(numbers, &options).unwrap().inputs[[0, 0]], value);
    }
    let dates = "day,y\n01/02/1970,1\n01/03/1970,2\n";
    assert_refused(read_with(dates, &ReadOptions::default()), &["01/02/1970", "Dates(DayFirst)"]);
    for (order, days) in [(DateOrder::DayFirst, 31.0), (DateOrder::MonthFirst, 1.0)] {
        let options = ReadOptions { dates: Some(order), ..Default::default() };
        assert_eq!(read_with(dates, &options).unwrap().inputs[[0, 0]], days);
    }
}

#[test]
fn names_that_are_numbers_or_absent() {
    assert_eq!(input_names(&dataset("400,410,420,y\n0.1,0.2,0.3,1\n0.2,0.1,0.5,2\n")), ["400", "410", "420"]);
    assert_eq!(input_names(&dataset("\"a\" \"y\"\n\"1\" 5 2\n\"2\" 7 3\n\"3\" 6 1\n")), ["a"]);
    for text in ["1,5;2,25\n3,5;4,75\n", "1,5 2,25\n3,5 4,75\n", "1.5,2.25\n3.5,4.75"] {
        assert_eq!(table(text).dataset(&Roles::target("2")).unwrap().target(), [2.25, 4.75], "{text}");
    }
}

#[test]
fn a_category_called_average_is_no_summary() {
    assert_eq!(dataset("grade,y\ngood,1\naverage,2\ngood,3\naverage,4\n").target(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn broken_rows_name_their_line() {
    let read = |text: &str| read_with(text, &ReadOptions::default());
    assert_refused(read("a,b,y\r\n1,2,3\r\n\r\n4,5,6\r\n7,8\r\n"), &["line 5 has 2 cells"]);
    assert_refused(read("a,b,y\n1,2,3\n4,5,5,6\n7,8,9\n"), &["line 3 has 4 cells", "decimal comma"]);
    assert_refused(read("a,y,note\n1,2,ok\n3,4,\"6 inch\n5,6,ok\n"), &["line 3", "never closes"]);
    assert_refused(read(&"1,".repeat(limits::MAX_COLUMNS + 1)), &["limit"]);
    assert_refused(read(" \n"), &["empty"]);
    assert_refused(read("a,y\n"), &["no rows"]);
}

#[test]
#[ignore = "needs ../shared"]
fn public_files() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/raw");
    for (name, target, rows, mean, n_inputs) in [
        ("AirQualityUCI.csv", "C6H6(GT)", 8991, 10.0831, 14),
        ("AirQuality_blank_tail.csv", "C6H6_GT", 8991, 10.0831, 14),
        ("auto-mpg.data", "1", 398, 23.5146, 7),
        ("yacht_data.txt", "7", 308, 10.4954, 6),
        ("airquality_R.csv", "Ozone", 116, 42.1293, 5),
        ("SeoulBikeData.csv", "Rented Bike Count", 8760, 704.602, 13),
        ("sam-library-cec-inverters.csv", "Pso", 3264, 554.498, 15),
        ("ENB2012_data.xlsx", "Y1", 768, 22.3072, 9),
        ("turning_12l14_data.csv", "Ra", 2448, 1.98432, 11),
    ] {
        let table = Table::read(&folder.join(name), &ReadOptions::default()).unwrap();
        let description = table.describe(&Roles::target(target)).unwrap();
        assert_eq!(description.rows, rows, "{name}");
        assert!((description.targets[0].target_mean / mean - 1.0).abs() < 5e-6, "{name}");
        let dataset = table.dataset(&Roles::target(target)).unwrap();
        assert_eq!(dataset.inputs.ncols(), n_inputs, "{name}");
        let stream = ofr_data::RowStream::open(&folder.join(name), &ReadOptions::default(), &dataset.schema).unwrap();
        assert_eq!(stream.map(|chunk| chunk.unwrap().n_rows()).sum::<usize>(), table.n_rows(), "{name}");
    }
}

#[test]
fn a_long_file_of_numbers_reads_as_it_does_in_quotes() {
    let cell = |i: usize| match i % 701 {
        0 => "NA".to_owned(),
        _ => format!("{:.*}", i % 5, (i * 37 % 4001) as f64 / 7.0 - 200.0),
    };
    let text = |quote: &str| {
        let row = |i: usize| {
            format!(
                "{quote}{}{quote},{quote}{}{quote}\r\n{}",
                cell(2 * i),
                cell(2 * i + 1),
                "\r\n".repeat(usize::from(i == 5000))
            )
        };
        format!("a,y\r\n{}", (0..9000).map(row).collect::<String>())
    };
    let (plain, quoted) = (dataset(text("")), dataset(text("\"")));
    assert_eq!((shown(&plain.inputs), plain.targets), (shown(&quoted.inputs), quoted.targets));
    assert_refused(read_with(text("") + "1,2x\r\n", &ReadOptions::default()), &["row 9001 (line 9003)"]);
}
