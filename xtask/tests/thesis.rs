//! The reproduction at its tiny budget, through the real binary.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn reproduce(out: &Path, options: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(["reproduce-thesis", "--tiny", "--out"]).arg(out).args(options).output().unwrap()
}

/// The Markdown that it wrote, all of which it must have printed too.
fn markdown(out: &Path, options: &[&str]) -> String {
    let output = reproduce(out, options);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    let written = fs::read_to_string(out.join("tables.md")).unwrap();
    assert!(written.lines().all(|line| printed.contains(line)));
    assert!(printed.find("Table 4").unwrap() < printed.find("Table 2").unwrap(), "test 3 runs first");
    written
}

/// The other cells of the first row named `name` after `heading`.
fn row<'a>(markdown: &'a str, heading: &str, name: &str) -> Vec<&'a str> {
    let lines = markdown.split_once(heading).unwrap().1.lines();
    let mut rows = lines.map(|line| line.trim_matches('|').split('|').map(str::trim).collect::<Vec<_>>());
    rows.find(|cells| cells[0] == name).unwrap_or_else(|| panic!("no {name} in {heading}"))[1..].to_vec()
}

fn figures(markdown: &str, heading: &str, name: &str) -> Vec<f64> {
    row(markdown, heading, name).iter().map(|cell| cell.trim_end_matches('%').parse().unwrap()).collect()
}

fn check_tables(text: &str) {
    for (table, test) in [("Table 2", "t1"), ("Table 3", "t2"), ("Table 4", "t3")] {
        for variant in ["Base1", "Base2", "OFR1", "OFR2"] {
            let [train, _, mean, _, deviation, _] = figures(text, table, variant)[..] else { panic!("{table}") };
            assert!(train <= 1.0 && mean <= 1.0 && deviation > 0.0, "{table}, {variant}");
        }
        assert_eq!(row(text, "Table 5", &format!("{test} OFR2"))[2], row(text, table, "OFR2")[2]);
        let gain: f64 = row(text, "claims", &format!("{test}: OFR2 beats Base2"))[0][..6].parse().unwrap();
        assert!((figures(text, table, "OFR2")[2] - figures(text, table, "Base2")[2] - gain).abs() < 0.002);
    }
    assert_ne!(row(text, "Table 4", "Random")[2], row(text, "Table 4", "OFR2")[2]);
    assert_ne!(row(text, "Table 2", "Base1")[2], row(text, "Table 3", "Base1")[2], "early stopping must act");
    assert_eq!(figures(text, "Table 4", "OFR2")[3], 0.595);
    assert_eq!(row(text, "Table 2", "over Base2")[1], "+51.8%");
    assert_eq!(text.matches("12 evaluations (4 + 2 × 4)").count(), 3);

    let (inside, outside) = (figures(text, "Table 6", "Inside"), figures(text, "Table 6", "Outside"));
    assert!(inside.iter().zip(&outside).all(|(inside, outside)| (inside - outside).abs() < 1e-4), "{text}");
    assert_eq!(row(text, "claims", "rescaling inside equals rescaling outside")[1], "confirmed");
}

#[test]
fn the_tables_are_consistent_and_a_stopped_run_ends_with_the_same_ones() {
    let folder = tempfile::tempdir().unwrap();
    let whole = markdown(folder.path(), &["--keep-checkpoint"]);
    assert!(whole.starts_with("**Simulated rows**"));
    check_tables(&whole);
    assert!(fs::read_to_string(folder.path().join("convergence.svg")).unwrap().contains("OFR2, best so far"));

    let checkpoint = folder.path().join("trainings.checkpoint");
    let journal = fs::read(&checkpoint).unwrap();
    fs::write(&checkpoint, &journal[..journal.len() * 3 / 4]).unwrap();
    let resumed = markdown(folder.path(), &["--threads", "1"]);
    assert!(resumed.contains("trainings that came from the checkpoint") && !checkpoint.exists());
    let rows = |text: &str| text.lines().filter(|line| line.starts_with('|')).collect::<Vec<_>>().join("\n");
    assert_eq!(rows(&resumed), rows(&whole));
}

#[test]
#[ignore = "needs ../shared"]
fn the_authors_files_give_the_same_kind_of_tables() {
    let data = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/thesis/data");
    let text = markdown(tempfile::tempdir().unwrap().path(), &["--data", data]);
    assert!(text.starts_with("The author's rows: 287 for training, 62 for validation and 62 for the test."));
    check_tables(&text);
}

#[test]
fn a_missing_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let output = reproduce(folder.path(), &["--data", folder.path().to_str().unwrap()]);
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("train_base.csv"));
}
