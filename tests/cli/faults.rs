//! Bad input gets one clear message, and nothing is lost.

use std::fs::File;

use crate::harness::{Folder, QUICK, csv, table_t};

#[test]
fn a_missing_file_or_column_is_named() {
    let folder = Folder::with_t();
    folder.refuses("fit absent.csv --target y", &["absent.csv"]);
    folder.refuses("fit t.csv --target yy", &["t.csv", "\"yy\"", "\"y\""]);
    folder.refuses("predict absent.ofr t.csv", &["absent.ofr"]);
    folder.refuses("predict t.csv t.csv", &["t.csv", "no model"]);
}

#[test]
fn a_bad_cell_is_named_and_a_blank_target_is_counted() {
    let folder = Folder::new();
    let with_cell = |column: usize, text: &str| {
        let mut rows: Vec<_> = table_t(50).into_iter().map(|row| row.map(|value| value.to_string())).collect();
        rows[6][column] = text.to_owned();
        folder.write("t.csv", csv("a,b,c,y", rows));
    };
    with_cell(1, "inf");
    folder.refuses(QUICK, &["t.csv", "row 7", "column \"b\""]);
    with_cell(1, "broken");
    folder.refuses(QUICK, &["t.csv", "row 7", "column \"b\"", "--missing"]);
    assert_eq!(folder.json(&format!("{QUICK} --missing broken"))["rows"], 50);
    with_cell(3, "");
    assert!(folder.exits(0, QUICK).1.contains("lack of a value in \"y\": 1"));
}

#[test]
fn settings_are_checked_and_flags_override_them() {
    let folder = Folder::with_t();
    let configured = format!("{QUICK} --config c.ron");
    for (settings, word) in [
        ("(generatoins: 1)", "`generatoins`"),
        ("(folds: 0)", "`folds`"),
        ("(recipe: (batch_size: 0))", "`batch_size`"),
        ("(recipe: (hidden: [100000, 100000]))", "limit"),
    ] {
        folder.write("c.ron", settings);
        folder.refuses(&configured, &["c.ron", word]);
    }
    folder.write("c.ron", "\u{feff}(seed: 5, generations: 7, population: 2)\r\n");
    let fit = folder.json(&format!("{configured} --generations 0"));
    assert!(fit["seed"] == 5 && fit["history"][0]["evaluations"] == 2 && fit["history"][1].is_null(), "{fit}");
}

#[test]
fn a_wrong_call_exits_with_2() {
    let folder = Folder::with_t();
    for option in ["--preset fast", "--threads 0", "--time-limit nan", "--population 99999999", "--epochs 0"] {
        folder.exits(2, &format!("fit t.csv --target y {option}"));
    }
    folder.exits(2, "predict m.ofr t.csv --interval 90");
}

#[test]
fn an_output_that_cannot_be_written_or_is_an_input_is_refused() {
    let folder = Folder::with_t();
    folder.ofr(QUICK);
    let before = (folder.read("t.csv"), folder.read("m.ofr"));
    folder.refuses("fit t.csv --target y --out ./t.csv", &["t.csv", "another name"]);
    folder.refuses("fit t.csv --target y --out absent/m.ofr", &["absent/m.ofr", "folder"]);
    folder.refuses("predict m.ofr t.csv --out t.csv", &["another name"]);
    folder.refuses("predict m.ofr t.csv --out m.ofr", &["another name"]);
    folder.refuses("fit t.csv --target absent --out m.ofr", &["absent"]);
    assert!(before == (folder.read("t.csv"), folder.read("m.ofr")));
}

#[test]
fn a_table_behind_a_standard_stream_is_not_written_to() {
    let folder = Folder::with_t();
    folder.ofr(QUICK);
    let (table, before) = (folder.path("t.csv"), folder.read("t.csv"));
    for arguments in ["fit - --target y --out t.csv", "fit - --target y --report t.csv", "predict m.ofr - --out t.csv"]
    {
        let output = folder.command(arguments).stdin(File::open(&table).unwrap()).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains("as standard input"), "{arguments}: {message}");
    }
    let appending = File::options().append(true).open(&table).unwrap();
    assert_eq!(folder.command("predict m.ofr t.csv").stdout(appending).output().unwrap().status.code(), Some(1));
    assert!(folder.read("t.csv") == before);
    let mut elsewhere = folder.command("predict m.ofr - --out p.csv");
    assert!(elsewhere.stdin(File::open(&table).unwrap()).status().unwrap().success());
}

#[test]
fn a_damaged_or_newer_model_is_refused() {
    let folder = Folder::with_t();
    folder.ofr(QUICK);
    let model = folder.read("m.ofr");
    for (bytes, word) in
        [(model[..model.len() / 2].to_owned(), "damaged"), (model.replacen(" 2 ", " 3 ", 1), "upgrade")]
    {
        folder.write("m.ofr", bytes);
        folder.refuses("predict m.ofr t.csv --out p.csv", &["m.ofr", word]);
        folder.refuses("inspect m.ofr", &["m.ofr", word]);
    }
}
