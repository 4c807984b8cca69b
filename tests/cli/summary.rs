//! What the summary of a fit says, as text and as JSON.

use serde_json::json;

use crate::harness::{Folder, QUICK, csv, table_t};

#[test]
fn the_error_leads_and_what_needs_a_look_follows() {
    let mut rows: Vec<_> = table_t(150).into_iter().map(|row| row.map(|value| value.to_string())).collect();
    rows[20][3] = "2500".to_owned();
    rows[30] = ["", "", "0.5", "1.5"].map(String::from);
    let folder = Folder::new();
    folder.write("t.csv", csv("a,b,c,y", rows));

    let (fit, text) = (folder.json(QUICK), folder.ofr("inspect m.ofr"));
    assert_eq!(text.lines().next(), fit["headline"].as_str());
    let parts =
        ["Predictions of y are typically off by 0.", "linear fit", "line 22", "line 32", "\ninput ", "parameters"];
    let places = parts.map(|part| text.find(part).unwrap_or_else(|| panic!("no {part:?} in\n{text}")));
    assert!(places.is_sorted() && !text.contains("skill"), "{text}");
    assert!(fit["test"] == "random_rows" && fit["between_rows"].is_null() && fit["rivals"]["mean"].is_f64(), "{fit}");
    assert_eq!([&fit["gross"]["lines"]["first"], &fit["mostly_missing"]["first"]], [&json!([22]), &json!([32])]);
}

#[test]
fn an_input_that_gives_the_target_away_is_named_with_its_cure() {
    let folder = Folder::new();
    folder.write("t.csv", csv("a,b,y in inches,y", table_t(60).into_iter().map(|[a, b, _, y]| [a, b, y / 25.4, y])));
    assert_eq!(folder.json(QUICK)["giveaways"], json!(["y in inches"]));
    assert!(folder.ofr("inspect m.ofr").contains("Give --ignore \"y in inches\""));
}

#[test]
fn an_importance_that_was_not_measured_is_unknown() {
    let folder = Folder::with_t();
    assert!(folder.json(&format!("{QUICK} --time-limit 0.001"))["importance"]["a"].is_null());
    assert_eq!(folder.ofr("inspect m.ofr").matches("   unknown   ").count(), 3);
}
