//! A C compiler and Node.js must reproduce `ofr predict`. ONNX Runtime's turn is in tests/onnx.

use std::process::{Command, Output};

use ofr_core::Model;
use ofr_data::ColumnKind;
use ofr_data::transform::mean_and_deviation;
use rand::RngExt;

use crate::harness::{Folder, csv, rng};

#[expect(dead_code, reason = "its main function is for tests/onnx")]
#[path = "../../crates/ofr-model/examples/every_part.rs"]
mod every_part;

const VERSION_1: &[u8] = include_bytes!("../../crates/ofr-model/tests/fixtures/version-1.ofr");
const HEADER: &str = "feed */ µm,clock ??/,\"温度\\\n#error\",tool /*,lot\\,y";
const TOOLS: [&str; 3] = ["*/ new", "worn\u{202e} ??/", "ölig\\"];
const THESIS: &str = "--population 2 --generations 0 --epochs 20";
const STRICT: &str = "-std=c99 -O2 -Wall -Wextra -Werror -pedantic -Wshadow -Wconversion -Wmissing-prototypes";
/// Both programs print the number of wrong test answers, and then what [`Expected::outputs`] holds.
const MAIN_C: &str = r#"
#include <stdio.h>
#include "m.c"
static void print(const double *values) {
    for (int target = 0; target < OFR_N_TARGETS; target++) printf("%.17g\n", values[target]);
}
int main(void) {
    double row[OFR_N_INPUTS], outputs[3][OFR_N_TARGETS];
    FILE *file = fopen("rows.bin", "rb");
    printf("%d\n", ofr_predict_test());
    while (fread(row, sizeof row, 1, file)) {
#if OFR_HAS_INTERVAL
        const int is_outside = ofr_predict_interval(row, outputs[0], outputs[1], outputs[2]);
        for (int output = 0; output < 3; output++) print(outputs[output]);
        printf("%d\n", is_outside);
#elif OFR_N_TARGETS == 1
        outputs[0][0] = ofr_predict(row);
        print(outputs[0]);
#else
        ofr_predict_all(row, outputs[0]);
        print(outputs[0]);
#endif
    }
    return 0;
}
"#;
const MAIN_JS: &str = r#"
import { readFileSync } from "node:fs";
import { columns, estimate, level, predict, test } from "./m.mjs";
const cells = new Float64Array(new Uint8Array(readFileSync("rows.bin")).buffer);
const outputs = [test()];
for (let at = 0; at < cells.length; at += columns.length) {
  const row = cells.subarray(at, at + columns.length);
  outputs.push(level === null ? predict(row) : Object.values(estimate(row)));
}
console.log(outputs.flat(2).map(Number).join("\n"));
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

/// What `ofr predict` gives for new.csv, whose first columns are the model's inputs in order.
struct Expected {
    /// The inputs, as an export takes them.
    rows: Vec<u8>,
    /// Row after row, the predictions, and with an interval the lower bounds, the upper bounds and the flag. Each
    /// comes with how far an export may be off.
    outputs: Vec<(f64, f64)>,
}

impl Expected {
    fn new(folder: &Folder, options: &str) -> Self {
        let model = Model::load(&folder.path("m.ofr")).unwrap();
        let predicted = folder.ofr(&format!("predict m.ofr new.csv {options}"));
        let mut reader = csv::Reader::from_reader(predicted.as_bytes());
        let header = reader.headers().unwrap().clone();
        let records: Vec<_> = reader.records().map(Result::unwrap).collect();

        let mut columns = Vec::new();
        let names = ["prediction", "lower", "upper", "outside_range"];
        for name in &names[..if options.is_empty() { 1 } else { 4 }] {
            for (at, _) in header.iter().enumerate().filter(|(_, own)| own.ends_with(name)) {
                let cells = records.iter().map(|record| &record[at]);
                let values: Vec<f64> = cells.map(|cell| cell.parse().unwrap_or(f64::from(cell == "true"))).collect();
                let deviation = mean_and_deviation(&values).1;
                assert!(deviation > 1e-2, "a flat {name} would prove nothing");
                columns.push((values, 1e-4 * deviation.max(1.0)));
            }
        }
        let (mut rows, mut outputs) = (Vec::new(), Vec::new());
        // The range flag tells a missing category from a wrong code, which no table can hold.
        let others = [f64::NAN, -1.0, 0.5, 55.0, 1e18, f64::INFINITY];
        let mut others = others[..if options.is_empty() { others.len() } else { 1 }].iter().copied().cycle();
        for (row, record) in records.iter().enumerate() {
            for (input, cell) in model.schema().inputs.iter().zip(record) {
                let value = match &input.kind {
                    ColumnKind::Category { levels } => {
                        levels.iter().position(|level| level == cell).map(|code| code as f64).or_else(|| others.next())
                    }
                    _ => cell.parse().ok(),
                };
                rows.extend(value.unwrap_or(f64::NAN).to_ne_bytes());
            }
            outputs.extend(columns.iter().map(|(values, allowed)| (values[row], *allowed)));
        }
        Self { rows, outputs }
    }

    fn assert_printed(&self, format: &str, printed: &str) {
        let printed: Vec<f64> = printed.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!((printed[0], printed.len() - 1), (0.0, self.outputs.len()), "{format}");
        for (at, (found, (right, allowed))) in printed[1..].iter().zip(&self.outputs).enumerate() {
            assert!((found - right).abs() <= *allowed, "{format}, output {at}: {found} against {right}");
        }
    }
}

/// Runs a command in the folder. A program that is not installed fails the test.
fn attempt(folder: &Folder, line: &str) -> Output {
    let mut words = line.split(' ');
    let name = words.next().unwrap();
    let mut command = if name.starts_with("./") { Command::new(folder.path(name)) } else { Command::new(name) };
    let output = command.args(words).current_dir(folder.path("")).output();
    output.unwrap_or_else(|error| panic!("the exports' tests need {name}: {error}"))
}

fn run(folder: &Folder, line: &str) -> String {
    let output = attempt(folder, line);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn assert_reproduced(folder: &Folder, options: &str) {
    let expected = Expected::new(folder, options);
    folder.write("rows.bin", &expected.rows);
    folder.write("main.c", MAIN_C);
    folder.ofr(&format!("export m.ofr --format c --out m.c {options}"));
    run(folder, &format!("cc {STRICT} main.c -lm -o main"));
    expected.assert_printed("C", &run(folder, "./main"));
    folder.write("main.mjs", MAIN_JS);
    folder.ofr(&format!("export m.ofr --format js --out m.mjs {options}"));
    expected.assert_printed("JavaScript", &run(folder, "node main.mjs"));
}

fn with_every_part() -> Folder {
    let folder = Folder::new();
    folder.write("m.ofr", every_part::model().unwrap().to_bytes());
    folder.write("new.csv", csv("feed,clock,heat,tool,lot,y", strained(table(1.7e9))));
    folder
}

#[test]
fn a_fitted_ensemble_is_reproduced_and_documents_its_columns() {
    let folder = fitted(1.7e9, "--preset quick");
    assert_reproduced(&folder, "--interval 0.8");
    let source = folder.ofr("export m.ofr --format c --out -");
    assert!(source.contains("[3] \"tool /\\u002a\": category\n *         0 = \"*\\u002f new\""), "{source:.2000}");
    assert_eq!(source.lines().filter(|line| line.starts_with("#include")).collect::<Vec<_>>(), ["#include <math.h>"]);
    let (_, notes) = folder.exits(0, "export m.ofr --format onnx --out m.onnx");
    assert!(notes.contains("clock") && notes.contains("steps of 128") && !notes.contains("feed"), "{notes}");
}

#[test]
fn every_part_of_a_model_is_reproduced_for_several_targets() {
    let folder = with_every_part();
    assert_reproduced(&folder, "");
    assert_reproduced(&folder, "--interval 0.9");
    assert!(!folder.read("m.mjs").contains("</script"));
}

#[test]
fn the_thesis_networks_are_reproduced() {
    assert_reproduced(&fitted(1e6, &format!("--preset thesis-3 {THESIS}")), "");
    assert_reproduced(&fitted(100.0, &format!("--preset thesis-1 --raw-inputs {THESIS}")), "");
}

#[test]
fn two_models_link_from_cpp_whichever_language_compiles_them() {
    let folder = with_every_part();
    folder.write("one.ofr", VERSION_1);
    folder.ofr("export one.ofr --format c --out one.c");
    folder.ofr("export m.ofr --format c --interval 0.9 --out m.cpp");
    let main = r#"
        #include <cstdio>
        extern "C" { double one(const double *); int one_test(); int ofr_predict_test(); }
        int main() {
            const double row[] = {0.1, 200, 0};
            std::printf("%.3f %d %d", one(row), one_test(), ofr_predict_test());
        }"#;
    folder.write("main.cpp", main);
    run(&folder, "cc -c -Dofr_predict=one one.c");
    run(&folder, "c++ -Wall -Wextra -Werror -pedantic main.cpp m.cpp one.o -o main");
    assert_eq!(run(&folder, "./main"), "0.694 0 0");
}

#[test]
fn c_refuses_to_compile_where_it_would_be_wrong() {
    let folder = Folder::new();
    folder.write("m.ofr", VERSION_1);
    folder.ofr("export m.ofr --format c --out m.c");
    folder.write("short.c", "#include <math.h>\n#define double float\n#include \"m.c\"\n");
    for (arguments, reason) in [
        ("-ffast-math m.c", "-fno-fast-math"),
        ("-ffinite-math-only m.c", "-fno-fast-math"),
        ("short.c", "ofr_double_must_have_64_bits"),
    ] {
        let output = attempt(&folder, &format!("cc -fsyntax-only {arguments}"));
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(reason), "{arguments}");
    }
}

#[test]
fn an_exports_own_test_finds_a_wrong_exponential() {
    let folder = with_every_part();
    folder.ofr("export m.ofr --format c --out m.c");
    let main = "#include <math.h>\n#define expf(x) expf(1.2f * (x))\n#include \"m.c\"\n\
                int main(void) { return ofr_predict_test() == 0; }";
    folder.write("main.c", main);
    run(&folder, "cc main.c -lm -o main");
    run(&folder, "./main");
    folder.ofr("export m.ofr --format js --out m.mjs");
    let main =
        "import { test } from './m.mjs'; const { exp } = Math; Math.exp = (x) => exp(1.2 * x); console.log(test() > 0)";
    folder.write("main.mjs", main);
    assert_eq!(run(&folder, "node main.mjs"), "true\n");
}

#[test]
fn javascript_takes_null_as_missing_and_refuses_text_and_a_wrong_width() {
    let folder = Folder::new();
    folder.write("m.ofr", VERSION_1);
    folder.ofr("export m.ofr --format js --out m.mjs");
    let main = r#"
        import { strict as assert } from "node:assert";
        import { estimate, predict } from "./m.mjs";
        assert.throws(() => predict([0.1, 200]), /array of 3 numbers/);
        assert.throws(() => predict([0.1, 200, "0"]), /give a category as its code/);
        assert.throws(() => estimate([0.1, 200, 0]), /without an interval/);
        console.log(predict([0.25, null, 1]).toFixed(4));"#;
    folder.write("main.mjs", main);
    assert_eq!(run(&folder, "node main.mjs"), "2.0927\n");
}

#[test]
fn an_export_never_replaces_its_model_and_needs_a_real_one() {
    let folder = Folder::with_t();
    folder.write("m.ofr", VERSION_1);
    folder.refuses("export m.ofr --format c --interval 0.99999 --out m.c", &["too few for a level of 0.99999"]);
    folder.refuses("export m.ofr --format c --out ./m.ofr", &["choose another name"]);
    folder.refuses("export m.ofr --format onnx --out absent/m.onnx", &["folder does not exist"]);
    folder.refuses("export t.csv --format onnx --out m.onnx", &["t.csv", "no model"]);
    assert!(folder.exits(2, "export m.ofr --format java --out m.java").1.contains("onnx, c, js"));
}
