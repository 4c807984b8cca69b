//! The runs to do next: towards the goal, within the space, and from tables as people keep them.

use crate::harness::{Folder, column, csv};

const SQUARE: &str = "--range a=0..1 --range b=0..1";

/// Appends the runs of `sheet`, which has the columns a and b, with what `measure` gives for them.
fn add_runs(table: &mut String, sheet: &str, measure: impl Fn(f64, f64) -> String) {
    for (a, b) in column(sheet, "a").into_iter().zip(column(sheet, "b")) {
        *table += &format!("{a},{b},{}\n", measure(a, b));
    }
}

/// Eight designed runs of a bowl that is lowest at a = 0.3 and b = 0.7, as runs.csv.
fn bowl() -> (Folder, String) {
    let (folder, mut table) = (Folder::new(), "a,b,y\n".to_owned());
    let sheet = folder.ofr(&format!("design {SQUARE} --runs 8"));
    add_runs(&mut table, &sheet, |a, b| ((a - 0.3).powi(2) + (b - 0.7).powi(2)).to_string());
    folder.write("runs.csv", &table);
    (folder, table)
}

#[test]
fn a_campaign_finds_the_optimum_that_a_spec_leaves() {
    // a + b is highest on the circle of radius 0.8 where both are 0.566.
    let (folder, mut table) = (Folder::new(), "a,b,y,load\n".to_owned());
    let mut sheet = folder.ofr(&format!("design {SQUARE} --runs 4"));
    for round in 0..4 {
        add_runs(&mut table, &sheet, |a, b| format!("{},{}", a + b, a.hypot(b)));
        folder.write("runs.csv", &table);
        if round < 3 {
            sheet = folder.ofr(&format!("next runs.csv --maximize y --spec load=..0.8 {SQUARE}"));
        }
    }
    let within = column(&table, "y").into_iter().zip(column(&table, "load")).filter(|run| run.1 <= 0.8);
    assert!(within.map(|run| run.0).fold(0.0, f64::max) > 1.11, "{table}");
}

#[test]
fn runs_under_way_are_not_proposed_again_and_threads_change_nothing() {
    let (folder, table) = bowl();
    let (first, reasons) = folder.exits(0, "next runs.csv --minimize y --count 2");
    assert!(reasons.contains("run 2: ") && reasons.contains("chance of beating the best run"), "{reasons}");
    let proposed: Vec<_> = column(&first, "a").into_iter().zip(column(&first, "b")).collect();
    assert!(proposed.iter().any(|(a, b)| (a - 0.3).hypot(b - 0.7) < 0.2), "{first}");
    assert_eq!(folder.ofr("next runs.csv --minimize y --count 2 --threads 1"), first);

    folder.write("runs.csv", table + first.strip_prefix("a,b,y\n").unwrap());
    let (second, notes) = folder.exits(0, "next runs.csv --minimize y --count 1");
    assert!(notes.contains("under way, since they have no response yet: 2"), "{notes}");
    let [a, b] = ["a", "b"].map(|name| column(&second, name)[0]);
    assert!(proposed.iter().all(|(x, y)| (x - a).hypot(y - b) > 0.02), "{second}");
}

#[test]
fn without_a_goal_the_runs_go_where_there_are_none() {
    let folder = Folder::new();
    let rows = (0..12).map(|run| [f64::from(run % 4) / 10.0, f64::from(run / 4) / 2.0]);
    folder.write("runs.csv", csv("a,b,y", rows.map(|[a, b]| [a, b, (9.0 * a).sin() + b])));
    let (sheet, reasons) = folder.exits(0, &format!("next runs.csv --target y {SQUARE} --count 3"));
    assert!(column(&sheet, "a").iter().all(|&a| a > 0.4) && reasons.contains("teaches most"), "{sheet}");
}

#[test]
fn a_lab_sheet_keeps_its_layout_its_mixture_and_what_has_not_varied_yet() {
    let folder = Folder::new();
    folder.write(
        "runs.csv",
        "Run;Day;Oil;Wax;Water;Oven;Mixer;Size;Gloss;Cost\n1;2024-05-02;20;30,5;49,5;80;slow;5;61;3,1\n\
         2;2024-05-02;40;10;50;80;slow;5;72;4,2\n3;2024-05-03;30;40;30;80;slow;5;55;3,9\n4;2024-05-04;25;20;55;80;slow;5;68;3\n\
         5;2024-05-04;25;20;55;80;slow;5;67;3,2\n;;30;20;50;80;slow;5;;\n",
    );
    let (sheet, notes) = folder.exits(
        0,
        "next runs.csv --maximize gloss --range oven=60..100 --levels mixer=slow,fast --step oil=5 --count 6",
    );
    assert!(
        sheet.starts_with("Run,Day,Oil,Wax,Water,Oven,Mixer,Size,Gloss,Cost\n,,") && sheet.contains("fast"),
        "{sheet}"
    );
    let [oil, wax, water, oven] = ["Oil", "Wax", "Water", "Oven"].map(|name| column(&sheet, name));
    assert!(
        (0..6).all(|run| (oil[run] + wax[run] + water[run] - 100.0).abs() < 1e-9 && oil[run] % 5.0 == 0.0),
        "{sheet}"
    );
    assert!(oven.iter().any(|&oven| oven < 70.0) && oven.iter().any(|&oven| oven > 90.0), "{sheet}");
    assert!(column(&sheet, "Size") == [5.0; 6] && notes.contains("\"Cost\" is left out"), "{notes}");
}

#[test]
fn candidates_come_back_whole_and_only_if_they_can_be_run() {
    let (folder, table) = bowl();
    let done = table.lines().nth(1).unwrap().rsplit_once(',').unwrap().0;
    let far: String = (0..300).map(|row| format!("x{row},1,{}\n", f64::from(row) / 3000.0)).collect();
    folder.write("offered.csv", format!("code,a,b\n{far}007,0.30,0.72\n008,0.3,0.72\n009,0.3,0.65\n010,{done}\n"));
    let (sheet, notes) =
        folder.exits(0, "next runs.csv --minimize y --candidates offered.csv --limit b>=0.7 --count 2");
    assert!(sheet == "code,a,b\n007,0.30,0.72\n" && notes.contains("only 1 settings"), "{sheet}{notes}");
    let sheet = folder.ofr("next runs.csv --minimize y --candidates offered.csv");
    assert!(sheet.lines().count() == 5 && sheet.lines().nth(1).unwrap().starts_with("00"), "{sheet}");

    folder.write("narrow.csv", "a\n0.1\n0.3\n0.9\n");
    assert_eq!(folder.ofr("next runs.csv --minimize y --candidates narrow.csv --fix b=0.7 --count 1"), "a\n0.3\n");
    folder.refuses("next runs.csv --minimize y --candidates narrow.csv", &["lack the input \"b\""]);
    folder.refuses("next runs.csv --minimize y --candidates runs.csv", &["no candidate is left"]);
}

#[test]
fn three_equal_results_are_enough_and_bad_questions_are_refused() {
    let (folder, _) = bowl();
    folder.write("flat.csv", "a,y\n0,5\n0.1,5\n0.2,5\n");
    assert!(column(&folder.ofr("next flat.csv --maximize y --range a=0..1"), "a")[0] > 0.9);
    folder.write("two.csv", "a,y\n0,5\n0.1,6\n0.2,\n");
    for (arguments, words) in [
        ("two.csv --maximize y", "only 2 runs"),
        ("flat.csv --maximize y --levels a=0,0.1", "has been run"),
        ("runs.csv --minimize z", "no column \"z\""),
        ("runs.csv --minimize y --range c=0..1", "no column \"c\""),
        ("runs.csv --spec y=..1 --fix y=1", "is a response"),
        ("runs.csv --minimize y --range a=2..", "both ends"),
        ("runs.csv --minimize y --limit a+b>=3", "no settings"),
        ("runs.csv --minimize y --out runs.csv", "runs.csv"),
    ] {
        folder.refuses(&format!("next {arguments}"), &[words]);
    }
    folder.exits(2, "next runs.csv");
}

#[test]
fn chemical_names_that_start_with_a_number_are_categories() {
    let (folder, halides) = (Folder::new(), ["2-bromopyridine", "3-iodopyridine", "3-chloropyridine"]);
    let rows = (0..9_u8).map(|run| [halides[usize::from(run % 3)].to_owned(), (run * run % 7).to_string()]);
    folder.write("runs.csv", csv("halide,yield", rows));
    let sheet = folder.ofr("next runs.csv --maximize yield --levels halide=3-iodopyridine,4-iodopyridine --count 1");
    assert_eq!(sheet, "halide,yield\n4-iodopyridine,\n");
}
