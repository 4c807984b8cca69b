//! `ofr check` on newly measured rows. How often it errs is tested in ofr-core.

use serde_json::Value;

use crate::harness::{Folder, QUICK, column, csv, number, table_t};

/// With m.ofr, and 200 rows that it has not seen.
fn fitted() -> (Folder, Vec<[f64; 4]>) {
    let folder = Folder::with_t();
    folder.ofr(QUICK);
    (folder, table_t(400).split_off(200))
}

fn json(folder: &Folder, code: i32, options: &str) -> Value {
    serde_json::from_str(&folder.exits(code, &format!("check m.ofr new.csv --json {options}")).0).unwrap()
}

#[test]
fn the_figures_are_those_of_predict_and_the_exit_code_is_the_verdict() {
    let (folder, rows) = fitted();
    folder.write("new.csv", csv("a,b,c,y", rows.clone()));
    let (check, predicted) = (json(&folder, 0, ""), folder.ofr("predict m.ofr new.csv --interval 0.9"));
    let [y, prediction, lower, upper] = ["y", "prediction", "lower", "upper"].map(|name| column(&predicted, name));
    let n_covered = (0..200).filter(|&row| (lower[row]..=upper[row]).contains(&y[row])).count();
    assert_eq!(number(&check["rmse"]), ofr_data::rmse(&y, &prediction));
    assert_eq!(number(&check["coverage"]), n_covered as f64 / 200.0);
    assert!(check["holds"] == true && check["promised"] == folder.json("inspect m.ofr")["held_out"], "{check}");
    assert!(folder.ofr("check m.ofr new.csv").contains("No input has clearly drifted"));

    folder.write("new.csv", csv("a,b,c,y", rows.iter().map(|&[a, b, c, y]| [a, b, c, y - 0.2])));
    let (text, _) = folder.exits(3, "check m.ofr new.csv");
    assert!(text.starts_with("The model's stated error no longer holds.") && text.contains("below the pred"), "{text}");
    assert!((number(&json(&folder, 3, "")["bias"]) + 0.2).abs() < 0.03);

    let mut mistyped = rows;
    mistyped[5][3] *= 1000.0;
    folder.write("new.csv", csv("a,b,c,y", mistyped));
    assert!(folder.exits(3, "check m.ofr new.csv").0.contains("Most of the error comes from line 7:"));

    folder.write("new.csv", "a,b,c\n0.5,0.5,0.5\n");
    folder.refuses("check m.ofr new.csv --report r.html", &["new.csv", "missing column \"y\""]);
    folder.refuses("check m.ofr t.csv --report t.csv", &["another name"]);
}

#[test]
fn a_late_change_is_dated_and_changed_inputs_are_named() {
    let (folder, rows) = fitted();
    let mut dated = Vec::new();
    // The newest row comes first, and the last twenty are off.
    for (at, [a, b, _, y]) in rows.into_iter().enumerate().rev() {
        let (day, y) = (format!("2024-{:02}-{:02}", at / 20 + 1, at % 20 + 1), if at < 180 { y } else { y + 0.15 });
        dated.push([day, a.to_string(), b.to_string(), "0.5".to_owned(), y.to_string()]);
    }
    folder.write("new.csv", csv("<day>,a,b,c,y", dated));
    let (text, _) = folder.exits(3, "check m.ofr new.csv --time <day> --report r.html");
    assert!(text.contains("From about 2024-10-01 on") && text.contains("stuck at one value"), "{text}");
    let page = folder.read("r.html");
    assert!(page.contains("From about 2024-10-01 on") && page.matches("<circle").count() == 400);

    let moved = table_t(400).split_off(200).into_iter().enumerate().map(|(at, [a, b, c, y])| {
        [
            (a / 4.0).to_string(),
            if at < 9 { String::new() } else { b.to_string() },
            (c + 0.5).to_string(),
            y.to_string(),
        ]
    });
    folder.write("new.csv", csv("a,b,c,y", moved));
    let inputs = &json(&folder, 3, "")["inputs"];
    assert_eq!([0, 1, 2].map(|at| inputs[at]["change"].as_str()), ["shifted", "missing", "outside_range"].map(Some));
    assert!(inputs[1]["missing"] == 9 && (number(&inputs[0]["shift"]) + 1.3).abs() < 0.2, "{inputs}");
}

#[test]
fn only_the_measured_targets_are_checked_and_their_names_stay_text() {
    let (folder, rows) = (Folder::new(), table_t(200).into_iter().map(|[a, b, c, y]| [a, b, y, a + c]));
    let rows: Vec<_> = rows.collect();
    folder.write("t.csv", csv("a,b,y,<z>", rows[..100].to_vec()));
    folder.ofr(&format!("{QUICK} --target <z>"));

    folder.write("new.csv", csv("a,b,y,<z>", rows[100..].iter().map(|&[a, b, y, z]| [a, b, y, z + 1.0])));
    let check = json(&folder, 3, "--report r.html");
    assert!(check["targets"][0]["holds"] == true && check["targets"][1]["holds"] == false, "{check}");
    assert!(check["verdict_text"].as_str().unwrap().ends_with("for <z>.") && !folder.read("r.html").contains("<z>"));

    folder.write("new.csv", csv("a,b,y", rows[100..].iter().map(|&[a, b, y, _]| [a, b, y])));
    let check = json(&folder, 0, "");
    assert!(check["targets"][0]["rows"] == 100 && check["unmeasured"][0] == "<z>", "{check}");
}

#[test]
fn a_model_that_states_no_error_never_passes() {
    let folder = Folder::with_t();
    folder.write("new.csv", csv("a,b,c,y", table_t(250).split_off(200)));
    folder.ofr(&format!("{QUICK} --validation new.csv"));
    let check = json(&folder, 1, "");
    assert!(check["holds"].is_null() && number(&check["rmse"]) < 0.2, "{check}");
}
