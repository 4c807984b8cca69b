//! Predictions for later tables.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::harness::{Folder, QUICK, column, csv, table_t};

fn fitted(table: String) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", table);
    folder.ofr(QUICK);
    folder
}

fn predict(folder: &Folder, table: &str) -> Vec<f64> {
    folder.write("new.csv", table);
    column(&folder.ofr("predict m.ofr new.csv"), "prediction")
}

#[test]
fn columns_match_by_name_and_rows_do_not_depend_on_each_other() {
    let (folder, rows) = (fitted(csv("a,b,c,y", table_t(200))), table_t(9));
    let together = predict(&folder, &csv("a,b,c,y", rows.clone()));
    assert!(together.iter().zip(&rows).all(|(prediction, row)| (prediction - row[3]).abs() < 0.25));
    assert_eq!(predict(&folder, &csv("C, a ,extra,b", rows.iter().map(|&[a, b, c, _]| [c, a, 7.0, b]))), together);
    assert_eq!(predict(&folder, &csv("a;b;c;y", rows.clone()).replace(',', ";").replace('.', ",")), together);
    assert!(predict(&folder, &csv("a,b,c,y", rows.iter().rev().copied())).iter().rev().eq(&together));
    assert!(rows.iter().map(|&row| predict(&folder, &csv("a,b,c,y", [row]))[0]).eq(together));
    folder.write("new.csv", "a,c\n1,2\n");
    folder.refuses("predict m.ofr new.csv --out p.csv", &["new.csv", "missing column \"b\""]);
}

#[test]
fn a_constant_column_is_left_out_and_never_moves_a_prediction() {
    let folder = fitted(csv("a,b,k,y", table_t(1000).into_iter().map(|[a, b, _, y]| [a, b, 14.62, y])));
    assert!(folder.exits(0, QUICK).1.contains("\"k\" is left out: it is constant"));
    let predictions = predict(&folder, "a,b,k\n0.5,0.5,14.62\n0.5,0.5,99\n");
    assert_eq!(predictions[0], predictions[1]);
}

#[test]
fn far_inputs_give_finite_predictions_and_a_flag() {
    let folder = fitted(csv("x,y", (0..=100).map(f64::from).map(|x| [x / 100.0, x / 50.0])));
    folder.write("new.csv", "x\n0.5\n2\n1e9\n-1e308\n");
    let (output, notices) = folder.exits(0, "predict m.ofr new.csv --interval 0.9");
    let flags: Vec<_> = output.lines().map(|line| line.split(',').nth(2).unwrap()).collect();
    assert_eq!(flags, ["outside_range", "false", "true", "true", "true"]);
    assert!(["prediction", "lower", "upper"].iter().flat_map(|name| column(&output, name)).all(f64::is_finite));
    assert!(notices.contains("outside the training range: 3"), "{notices}");
}

#[test]
fn an_unknown_category_counts_as_missing_and_text_stays_text() {
    let row = |[a, b, ..]: [f64; 4]| {
        [a.to_string(), if b < 0.5 { "A" } else { "B" }.into(), (a + 2.0 * b.round()).to_string()]
    };
    let folder = fitted(csv("a,tool,y", table_t(200).into_iter().map(row)));
    folder.write("new.csv", "a,tool,note\n0.5,A,=1+1\n0.5, a ,x\n0.5,C,x\n0.5,,x\n0.5,B,x\n");
    let (output, notices) = folder.exits(0, "predict m.ofr new.csv");
    let [a, spaced, unknown, blank, b] = column(&output, "prediction")[..] else { panic!("{output}") };
    assert!((a - 0.5).abs() < 0.05 && (b - 2.5).abs() < 0.05 && a == spaced && unknown == blank, "{output}");
    assert!(a < unknown && unknown < b && output.contains("'=1+1") && notices.contains("taken as missing: 1"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = fitted(csv("a,b,c,y", table_t(200)));
    folder.write("new.csv", csv("a,b,c,y", table_t(5000)));
    let mut child = folder.command("predict m.ofr new.csv").stdout(Stdio::piped()).spawn().unwrap();
    let header = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(header == "a,b,c,y,prediction,outside_range" && child.wait().unwrap().success());
}
