//! Tables as people really save them.

use std::fs::File;

use crate::harness::{Folder, QUICK, column, csv, number, shared, table_t};

#[test]
fn every_way_of_saving_a_table_gives_the_same_predictions() {
    let folder = Folder::new();
    let clean = csv("a,b,c,y", table_t(60).into_iter().map(|row| row.map(|value| format!("{value:.4}"))));
    folder.write("clean.csv", &clean);
    let predictions = |bytes: &[u8]| {
        folder.write("t.csv", bytes);
        folder.ofr(QUICK);
        folder.ofr("predict m.ofr clean.csv --interval 0.8")
    };
    let expected = predictions(clean.as_bytes());
    let piped =
        folder.command("fit - --target y --preset quick").stdin(File::open(folder.path("t.csv")).unwrap()).output();
    assert!(piped.unwrap().status.success() && folder.read("model-y.ofr") == folder.read("m.ofr"));

    let european = format!("\u{feff}{}", clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n"));
    let titled = format!("Trial 7\n\n{},,,\n\n", clean.replacen('\n', "\nmm,mm,s,µm\n", 1));
    let utf16: Vec<u8> =
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [european.into_bytes(), titled.into_bytes(), utf16, clean.replace(',', "   ").into_bytes()] {
        assert!(predictions(&bytes) == expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn inspect_says_how_each_column_was_read() {
    let folder = Folder::new();
    folder.write("t.csv", "\u{feff}y;a;day;k\r\n1,5;2,25;13.01.2024;7\r\n2,5;3;14.01.2024;7\r\n");
    let table = folder.json("inspect t.csv --target y");
    assert!(table["rows"] == 2 && table["target_mean"] == 2.0 && table["columns"][1]["kind"] == "Number", "{table}");
    let text = folder.ofr("inspect t.csv");
    assert!(text.contains("date, as days") && text.contains("it is constant"), "{text}");
}

#[test]
fn the_flag_that_an_error_offers_mends_it() {
    let folder = Folder::new();
    for (bytes, target, offer, flag) in [
        (&b"Operator,Shift\nx,y\n1,2\n3,5\n"[..], "y", "--header-line 2", "--header-line 2"),
        (b"a,\xb3ad\n1,2\n3,5\n", "ład", "--encoding", "--encoding windows-1250"),
        (b"day,y\n24/07/01,2\n24/07/02,5\n", "y", "--dates year-first", "--dates year-first"),
    ] {
        folder.write("t.csv", bytes);
        folder.refuses(&format!("inspect t.csv --target {target}"), &[offer]);
        assert_eq!(folder.json(&format!("inspect t.csv --target {target} {flag}"))["target_mean"], 3.5);
    }
}

#[test]
fn a_saved_model_remembers_how_its_table_was_written() {
    let folder = Folder::new();
    let row = |[a, b, _, y]: [f64; 4]| format!("{:.1} mm\t{:.3}\t{y:.2}\n", 50.0 * a, 1.0 + 8.0 * b);
    let rows: String = table_t(40).into_iter().map(row).collect();
    // Decimal commas in the depth and the target, and a point that sets off the load's thousands.
    let german =
        rows.lines().map(|line| line.replace('.', ",").replacen(',', "_", 1).replacen(',', ".", 1).replace('_', ","));
    folder.write("t.csv", format!("depth\tload\ty\n{}\n", german.collect::<Vec<_>>().join("\n")));
    folder.ofr(&format!("{QUICK} --decimal comma"));
    folder.write("new.csv", "depth\tload\n20 mm\t5.000\n\t\n20\t5000\n");
    let predictions = column(&folder.ofr("predict m.ofr new.csv"), "prediction");
    assert!(predictions.len() == 3 && predictions[0] == predictions[2], "{predictions:?}");
    folder.write("new.csv", "depth,load\n2 cm,5000\n");
    folder.refuses("predict m.ofr new.csv", &["line 2", "\"cm\"", "\"mm\""]);
}

#[test]
#[ignore = "needs ../shared"]
fn public_files_give_their_rows_and_mean_and_fit() {
    let raw = shared("raw");
    let folder = Folder::new();
    for (file, target, rows, mean) in [
        ("AirQualityUCI.csv", "C6H6(GT)", 8991, 10.0831),
        ("AirQuality_blank_tail.csv", "C6H6_GT", 8991, 10.0831),
        ("auto-mpg.data", "1", 398, 23.5146),
        ("yacht_data.txt", "7", 308, 10.4954),
        ("airquality_R.csv", "Ozone", 116, 42.1293),
        ("SeoulBikeData.csv", "Rented Bike Count", 8760, 704.602),
        ("sam-library-cec-inverters.csv", "Pso", 3264, 554.498),
        ("ENB2012_data.xlsx", "Y1", 768, 22.3072),
        ("turning_12l14_data.csv", "Ra", 2448, 1.98432),
    ] {
        let json = |command: &str| -> serde_json::Value {
            let output =
                folder.command(command).arg(raw.join(file)).args(["--target", target, "--json"]).output().unwrap();
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{file}: {output:?}"))
        };
        let (table, fit) = (json("inspect"), json("fit --preset quick --population 1 --generations 0 --epochs 5"));
        assert!(table["rows"] == rows && (number(&table["target_mean"]) / mean - 1.0).abs() < 1e-5, "{file}");
        assert_eq!(fit["rows"], rows);
    }
}
