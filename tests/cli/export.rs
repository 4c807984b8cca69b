//! A C compiler must reproduce `ofr predict`. ONNX Runtime's turn is in tests/onnx.

use std::process::Command;

use ofr_core::Model;
use ofr_data::ColumnKind;
use ofr_data::transform::mean_and_deviation;
use rand::RngExt;

use crate::harness::{Folder, csv, rng};

const HEADER: &str = "feed */ µm,clock ??/,\"温度\\\n#error\",tool /*,lot\\,y";
const TOOLS: [&str; 3] = ["*/ new", "worn\u{202e} ??/", "ölig\\"];
const THESIS: &str = "--population 2 --generations 0 --epochs 20";
const STRICT: &str = "-std=c99 -O2 -Wall -Wextra -Werror -pedantic -Wshadow -Wconversion -Wmissing-prototypes";
const MAIN: &str = r#"
#include <stdio.h>
#include "m.c"
int main(void) {
    double row[OFR_N_INPUTS];
    FILE *file = fopen("rows.bin", "rb");
    while (fread(row, sizeof row, 1, file)) printf("%.17g\n", ofr_predict(row));
    return 0;
}
"#;

/// A skewed target of a step, a power and two categories, with blanks.
fn table(offset: f64) -> Vec<[String; 6]> {
    let mut rng = rng();
    let row = |row: usize| {
        let [feed, clock, heat]: [f64; 3] = rng.random();
        let (tool, lot) = (rng.random_range(0..3), rng.random_range(0..55));
        let y = (2.0 * feed + clock + f64::from(heat > 0.6) + 0.3 * tool as f64 + f64::from(lot) / 30.0).exp();
        let heat = if row.is_multiple_of(17) { String::new() } else { (heat - 0.5).to_string() };
        let [feed, clock, y] = [(4.0 * feed).exp(), clock + offset, y].map(|number| number.to_string());
        [feed, clock, heat, TOOLS[tool].to_owned(), format!("L{lot}"), y]
    };
    (0..400).map(row).collect()
}

fn fitted(offset: f64, options: &str) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", csv(HEADER, table(offset)));
    folder.ofr(&format!("fit t.csv --target y --out m.ofr {options}"));
    folder.write("new.csv", csv(HEADER, strained(table(offset))));
    folder
}

/// The same rows, some with blanks, unknown categories and values far outside the range.
fn strained(mut rows: Vec<[String; 6]>) -> Vec<[String; 6]> {
    let strains = [(0, ""), (1, ""), (3, ""), (4, ""), (3, "unseen"), (4, "unseen"), (0, "-3"), (0, "300"), (2, "-2")];
    for (row, (column, cell)) in rows.iter_mut().step_by(3).zip(strains.iter().cycle()) {
        row[*column] = (*cell).to_owned();
    }
    rows
}

/// Compares the two on new.csv, whose columns are the model's inputs in order and then the target.
fn assert_c_reproduces(folder: &Folder) {
    if Command::new("cc").arg("--version").output().is_err() {
        return eprintln!("skipped: there is no C compiler named cc");
    }
    let model = Model::load(&folder.path("m.ofr")).unwrap();
    let inputs = &model.schema().inputs;
    let (mut bytes, mut targets, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    let mut others = [f64::NAN, -1.0, 0.5, 55.0, 1e18, f64::INFINITY].into_iter().cycle();
    for record in csv::Reader::from_reader(folder.ofr("predict m.ofr new.csv").as_bytes()).records() {
        let record = record.unwrap();
        for (input, cell) in inputs.iter().zip(&record) {
            let value = match &input.kind {
                ColumnKind::Category { levels } => {
                    levels.iter().position(|level| level == cell).map(|code| code as f64).or_else(|| others.next())
                }
                _ => cell.parse().ok(),
            };
            bytes.extend(value.unwrap_or(f64::NAN).to_ne_bytes());
        }
        targets.push(record[inputs.len()].parse::<f64>().unwrap());
        expected.push(record[inputs.len() + 1].parse::<f64>().unwrap());
    }
    folder.write("rows.bin", bytes);
    folder.write("main.c", MAIN);
    folder.ofr("export m.ofr --format c --out m.c");

    let run = |command: &mut Command| {
        let output = command.current_dir(folder.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run(Command::new("cc").args(STRICT.split(' ')).args(["main.c", "-lm", "-o", "main"]));
    let predicted: Vec<f64> =
        run(&mut Command::new(folder.path("main"))).lines().map(|line| line.parse().unwrap()).collect();
    let allowed = 1e-4 * mean_and_deviation(&targets).1;
    assert!(mean_and_deviation(&expected).1 > 100.0 * allowed, "a flat model would prove nothing");
    assert_eq!(predicted.len(), expected.len());
    for (row, (predicted, expected)) in predicted.iter().zip(expected).enumerate() {
        assert!((predicted - expected).abs() <= allowed, "row {row}: {predicted} against {expected}");
    }
}

#[test]
fn c_reproduces_an_ensemble_and_documents_its_columns() {
    let folder = fitted(1.7e9, "--preset quick");
    assert_c_reproduces(&folder);
    let source = folder.ofr("export m.ofr --format c --out -");
    assert!(source.contains("[3] \"tool /\\u002a\": category\n *         0 = \"*\\u002f new\""), "{source:.2000}");
    assert_eq!(source.lines().filter(|line| line.starts_with("#include")).collect::<Vec<_>>(), ["#include <math.h>"]);
}

/// A search may pass over any transform. This model has logarithms, ramps, effects, a bent target and an offset.
#[test]
fn c_reproduces_every_transform() {
    let folder = Folder::new();
    folder.write("m.ofr", include_bytes!("../../crates/ofr-model/tests/fixtures/every-transform.ofr"));
    folder.write("new.csv", csv("feed,clock,heat,tool,lot,y", strained(table(1.7e9))));
    assert_c_reproduces(&folder);
}

#[test]
fn c_reproduces_the_thesis_networks() {
    assert_c_reproduces(&fitted(1e6, &format!("--preset thesis-3 {THESIS}")));
    assert_c_reproduces(&fitted(100.0, &format!("--preset thesis-1 --raw-inputs {THESIS}")));
}

#[test]
fn an_export_never_replaces_its_model_and_needs_a_real_one() {
    let folder = Folder::with_t();
    folder.write("m.ofr", include_bytes!("../../crates/ofr-model/tests/fixtures/version-1.ofr"));
    folder.refuses("export m.ofr --format c --out ./m.ofr", &["choose another name"]);
    folder.refuses("export m.ofr --format onnx --out absent/m.onnx", &["folder does not exist"]);
    folder.refuses("export t.csv --format onnx --out m.onnx", &["t.csv", "no model"]);
    assert!(folder.exits(2, "export m.ofr --format java --out m.java").1.contains("onnx, c"));
}
