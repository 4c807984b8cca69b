//! One model of several responses.

use crate::harness::{Folder, column, csv, number, table_t};

const FIT: &str = "fit t.csv --preset quick";

/// With y = 3a + sin(6b) and z = 100 + 10c. Every fourth row lacks z, and the first ten lack y.
fn two_responses() -> Folder {
    let mut rows = Vec::new();
    for (at, [a, b, c, y]) in table_t(120).into_iter().enumerate() {
        let mut row = [a, b, c, y, 100.0 + 10.0 * c].map(|value| value.to_string());
        if at < 10 {
            row[3].clear();
        }
        if at % 4 == 0 {
            row[4].clear();
        }
        rows.push(row);
    }
    let folder = Folder::new();
    folder.write("t.csv", csv("a,b,c,y,z", rows));
    folder
}

#[test]
fn each_response_is_predicted_as_by_a_fit_of_its_own() {
    let folder = two_responses();
    let joint = folder.json(&format!("{FIT} --target y,z"));
    let predicted = folder.ofr("predict t-y_z.ofr t.csv --interval 0.9");
    let header = "a,b,c,y,z,y_prediction,y_lower,y_upper,z_prediction,z_lower,z_upper,outside_range";
    assert_eq!(predicted.lines().next(), Some(header));
    assert!(folder.ofr("predict t-y_z.ofr t.csv").starts_with("a,b,c,y,z,y_prediction,z_prediction,outside_range\n"));

    for (at, (name, n_rows)) in [("y", 110), ("z", 90)].into_iter().enumerate() {
        let alone = folder.json(&format!("{FIT} --target {name} --inputs a,b,c --out alone.ofr"));
        let own = joint["targets"][at].as_object().unwrap();
        assert!(own["target"] == name && own["rows"] == n_rows && number(&own["held_out"]["r2"]) > 0.95, "{joint}");
        // The ranges of the inputs are those of all rows.
        assert!(own.iter().all(|(key, value)| key == "inputs" || alone[key] == *value), "{joint}\n{alone}");
        let predicted_alone = folder.ofr("predict alone.ofr t.csv --interval 0.9");
        for result in ["prediction", "lower", "upper"] {
            assert_eq!(column(&predicted, &format!("{name}_{result}")), column(&predicted_alone, result));
        }
    }

    assert_eq!(folder.json("inspect t-y_z.ofr")["targets"][1]["held_out"], joint["targets"][1]["held_out"]);
    let summary = folder.ofr("inspect t-y_z.ofr");
    assert!(summary.starts_with("Predictions of y are typically off by 0.") && summary.contains("Predictions of z"));
}

#[test]
fn inspect_counts_the_rows_of_each_target() {
    let folder = two_responses();
    let table = folder.json("inspect t.csv --target y --target z");
    assert!(table["rows"] == 117 && table["targets"][0]["rows"] == 110 && table["targets"][1]["rows"] == 90);
    assert!(folder.ofr("inspect t.csv --target y,z").contains("\n90 rows with a value of z, whose mean is 10"));
}

#[test]
fn evaluate_scores_each_target_on_the_rows_that_have_it() {
    let folder = two_responses();
    folder.write("splits.json", format!("[{:?}]", (0..30).collect::<Vec<_>>()));
    let evaluate = "evaluate t.csv --preset quick --population 2 --generations 0 --splits splits.json";
    let joint = folder.json(&format!("{evaluate} --target y,z"));
    for (at, name) in ["y", "z"].into_iter().enumerate() {
        let own = &joint["targets"][at];
        assert!(own["target"] == name && number(&own["rescaled"]["r2"]) > 0.95, "{joint}");
    }
    assert_eq!(folder.json(&format!("{evaluate} --target z --ignore y"))["rescaled"], joint["targets"][1]["rescaled"]);
}
