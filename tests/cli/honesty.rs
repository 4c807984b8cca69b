//! What a fit says is true of the model that it saves, however awkward the table.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use crate::harness::{Folder, QUICK, column, csv, number, rng, table_t};

/// A fit of t.csv, and its predictions for new.csv.
struct Trial {
    fit: Value,
    predicted: String,
}

impl Trial {
    /// Of the first `n_rows` of `rows`; the others are new.
    fn of<R: IntoIterator<Item: ToString>>(header: &str, mut rows: Vec<R>, n_rows: usize, options: &str) -> Self {
        let folder = Folder::new();
        folder.write("new.csv", csv(header, rows.split_off(n_rows)));
        folder.write("t.csv", csv(header, rows));
        let fit = folder.json(&format!("{QUICK} {options}"));
        Self { fit, predicted: folder.ofr("predict m.ofr new.csv --interval 0.9") }
    }

    fn reported(&self) -> f64 {
        number(&self.fit["held_out"]["rmse"])
    }

    fn column(&self, name: &str) -> Vec<f64> {
        column(&self.predicted, name)
    }

    fn rmse(&self) -> f64 {
        ofr_data::rmse(&self.column("y"), &self.column("prediction"))
    }

    /// Among the new rows at whose position `is_counted` holds.
    fn coverage(&self, is_counted: impl Fn(usize) -> bool) -> f64 {
        let [y, lower, upper] = ["y", "lower", "upper"].map(|name| self.column(name));
        let rows = (0..y.len()).filter(|&row| is_counted(row));
        mean(&rows.map(|row| f64::from((lower[row]..=upper[row]).contains(&y[row]))).collect::<Vec<_>>())
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn normal(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// `count` rows of `row`, which gets its position and two uniform settings.
fn rows<R>(count: usize, mut row: impl FnMut(usize, [f64; 2], &mut ChaCha8Rng) -> R) -> Vec<R> {
    let mut rng = rng();
    (0..count).map(|at| row(at, rng.random(), &mut rng)).collect()
}

fn date(day: usize) -> String {
    format!("{}-{:02}-{:02}", 2020 + day / 336, 1 + day / 28 % 12, 1 + day % 28)
}

/// Rows of a date, a setting and a target that drifts.
fn drifting(count: usize) -> Vec<[String; 3]> {
    let mut level = 0.0;
    rows(count, |at, [a, _], rng| {
        level = 0.97 * level + 0.3 * normal(rng);
        [date(at), a.to_string(), (10.0 * a + level + 0.1 * normal(rng)).to_string()]
    })
}

#[test]
fn no_sample_falls_in_step_with_spindles_that_take_turns() {
    let row = |at: usize, [a, _]: [f64; 2], rng: &mut _| {
        [(at % 2) as f64, a, a + 10.0 * (at % 2) as f64 + 0.05 * normal(rng)]
    };
    let trial = Trial::of("spindle,a,y", rows(101_000, row), 100_000, "");
    assert!(trial.reported() < 0.055 && trial.rmse() < 0.055 && trial.fit["test"] == "random_rows", "{}", trial.fit);
}

#[test]
fn mistyped_targets_are_named_and_steer_nothing() {
    let mut table: Vec<_> = table_t(900).into_iter().map(|[a, b, c, y]| [a, b, c, y + 20.0]).collect();
    table[3][3] *= 1000.0;
    table[200][3] /= 10.0;
    let trial = Trial::of("a,b,c,y", table, 400, "");
    assert_eq!(trial.fit["gross"]["lines"], json!({"count": 2, "first": [5, 202]}));
    assert!(trial.reported() < 0.07 && trial.rmse() < 0.07 && number(&trial.fit["gross"]["rmse_with"]) > 900.0);
}

#[test]
fn a_heavy_tail_a_rare_event_a_real_corner_and_a_gap_are_no_mistakes() {
    let tail = rows(100, |_, [a, b], rng| [a, b, (3.0 * a + 1.2 * normal(rng)).exp()]);
    let event = rows(100, |at, [a, b], _| [a, b, if at == 7 { 12.0 } else { 0.0 }]);
    let mut corner = rows(100, |_, [a, b], rng| [0.8 * a, b, a + 0.05 * normal(rng)]);
    (corner[10], corner[50]) = ([0.99, 0.5, 40.0], [0.98, 0.51, 43.0]);
    let mut gap = rows(100, |_, [a, b], rng| [a, b, a + 0.01 * normal(rng)]);
    gap[30] = [f64::NAN, 0.5, 0.99];
    for table in [tail, event, corner, gap] {
        let folder = Folder::new();
        folder.write("t.csv", csv("a,b,y", table));
        assert_eq!(folder.json(QUICK)["gross"], Value::Null);
    }
}

#[test]
fn a_much_repeated_recipe_counts_in_the_error_and_the_intervals() {
    let row = |at: usize, [a, b]: [f64; 2], rng: &mut _| match at % 5 {
        0 | 3 => [0.5, 0.5, 7.5 + 3.0 * normal(rng)],
        _ => [a, b, 10.0 * a + 5.0 * b + 0.5 * normal(rng)],
    };
    let trial = Trial::of("a,b,y", rows(4000, row), 1000, "");
    assert!((trial.reported() / trial.rmse() - 1.0).abs() < 0.2, "{} and {}", trial.reported(), trial.rmse());
    assert!(trial.coverage(|row| row % 5 == 0) > 0.8 && trial.coverage(|_| true) > 0.85);
}

#[test]
fn a_prediction_is_the_mean_where_most_targets_are_zero() {
    let table = rows(5000, |_, [a, b], rng| [a, b, if rng.random_bool(0.2) { 20.0 + 20.0 * a } else { 0.0 }]);
    let learnt = mean(&table[..2000].iter().map(|row| row[2]).collect::<Vec<_>>());
    for options in ["", "--raw-inputs"] {
        let predicted = mean(&Trial::of("a,b,y", table.clone(), 2000, options).column("prediction"));
        assert!((predicted / learnt - 1.0).abs() < 0.05, "{predicted} against {learnt}");
    }
}

#[test]
fn a_ceiling_at_which_rows_pile_up_is_kept() {
    let table = rows(600, |at, [a, b], rng| {
        let a = if at < 80 { a } else { 2.0 * a };
        [a, b, (70.0 + 45.0 * a + 2.0 * normal(rng)).min(100.0)]
    });
    let trial = Trial::of("a,b,y", table, 80, "");
    assert_eq!(["prediction", "upper"].map(|name| trial.column(name).into_iter().fold(0.0, f64::max)), [100.0; 2]);
}

#[test]
fn a_log_is_judged_on_later_rows_and_its_clock_is_no_input() {
    let trial = Trial::of("date,a,y", drifting(700), 600, "");
    assert!(trial.fit["test"] == "later_rows" && trial.fit["multipliers"].get("date").is_none(), "{}", trial.fit);
    assert!(
        trial.fit["between_rows"].is_object()
            && trial.rmse() < 1.5 * trial.reported()
            && trial.coverage(|_| true) > 0.8
    );

    let unordered = Trial::of("date,a,y", drifting(700), 600, "--unordered").fit;
    assert!(number(&unordered["held_out"]["rmse"]) < 0.7 * trial.reported(), "{unordered}");
    assert!(unordered["test"] == "random_rows" && unordered["multipliers"]["date"].is_number(), "{unordered}");
    let undated = drifting(301).into_iter().map(|[_, a, y]| [a, y]).collect();
    assert_eq!(Trial::of("a,y", undated, 300, "").fit["test"], "later_rows");
}

#[test]
fn a_log_is_known_in_any_order_and_a_sorted_table_is_none() {
    let test = |header, table: Vec<[String; 3]>, options| Trial::of(header, table, 90, options).fit["test"].clone();
    let mut shuffled = drifting(300);
    shuffled.sort_by(|a, b| a[1].cmp(&b[1]));
    assert_eq!(test("date,a,y", shuffled, ""), "later_rows");

    let two_settings = drifting(300).into_iter().zip([0, 1].repeat(150));
    let two_settings = two_settings.map(|([date, a, y], tool)| {
        [date, tool.to_string(), (y.parse::<f64>().unwrap() - 10.0 * a.parse::<f64>().unwrap()).to_string()]
    });
    assert_eq!(test("date,tool,y", two_settings.collect(), ""), "later_rows");

    let swept = rows(91, |at, [b, _], rng| {
        [at as f64, b, (at as f64 / 5.0).sin() + 0.01 * normal(rng)].map(|cell| cell.to_string())
    });
    assert_eq!(
        [test("feed,b,y", swept.clone(), ""), test("feed,b,y", swept, "--ordered")],
        ["random_rows", "later_rows"]
    );
    let steady = rows(91, |at, [a, _], rng| [date(at), a.to_string(), (a + 0.1 * normal(rng)).to_string()]);
    assert_eq!(test("date,a,y", steady, ""), "random_rows");
}

#[test]
fn unrelated_random_walks_are_no_better_than_the_mean() {
    let mut walks = [0.0; 5];
    let table = rows(401, |_, _, rng| {
        walks = walks.map(|value| value + normal(rng));
        walks
    });
    let fit = Trial::of("a,b,c,d,y", table, 400, "").fit;
    assert!(fit["verdict"] == "no_skill" && number(&fit["between_rows"]["r2"]) > 0.7, "{fit}");
}

#[test]
fn rescaling_is_not_said_to_matter_where_all_inputs_matter_alike() {
    let (folder, mut rng) = (Folder::new(), rng());
    let mut n_claims = 0;
    for seed in 0..20 {
        let row = |_| {
            let [a, b, c, d, noise] = [(); 5].map(|()| normal(&mut rng));
            [a, b, c, d, a + b + c + d + noise]
        };
        folder.write("t.csv", csv("a,b,c,d,y", (0..60).map(row)));
        n_claims += usize::from(folder.json(&format!("{QUICK} --seed {seed}"))["verdict"] != "no_clear_effect");
    }
    assert!(n_claims <= 1, "{n_claims}");
}

#[test]
fn a_small_network_gives_its_own_validation_error() {
    let folder = Folder::with_t();
    folder.write("v.csv", csv("a,b,c,y", table_t(300).split_off(200)));
    let fit = folder.json(&format!("{QUICK} --validation v.csv --max-parameters 8"));
    let predicted = folder.ofr("predict m.ofr v.csv");
    let rmse = ofr_data::rmse(&column(&predicted, "y"), &column(&predicted, "prediction"));
    assert!(rmse > 0.2 && (number(&fit["validation"]["rmse"]) / rmse - 1.0).abs() < 0.01, "{fit}");
}

#[test]
fn an_importance_that_was_not_measured_is_unknown() {
    let folder = Folder::with_t();
    assert_eq!(
        folder.json(&format!("{QUICK} --time-limit 0.001"))["importance"],
        json!({"a": null, "b": null, "c": null})
    );
    let header = (0..203).map(|column| format!("x{column},")).collect::<String>() + "y";
    folder.write("t.csv", csv(&header, rows(12, |_, _, rng| [(); 204].map(|()| normal(rng)))));
    let fit = folder.json(QUICK);
    assert_eq!(fit["importance"].as_object().unwrap().values().filter(|rise| rise.is_null()).count(), 3);
}

#[test]
fn a_network_too_large_for_the_time_limit_is_never_started() {
    let folder = Folder::with_t();
    folder.write("wide.ron", "(recipe: (hidden: [4400, 4400]))");
    let limited = "fit t.csv --target y --config wide.ron --time-limit 1 --out m.ofr";
    folder.refuses(&format!("{limited} --preset thesis-3"), &["parameters", "time limit"]);
    assert!(folder.exits(0, limited).1.contains("the time limit cut the work"));
    assert_eq!(folder.json("inspect m.ofr")["networks"], 0);
}

#[test]
fn a_row_without_most_inputs_is_flagged_though_each_had_gaps() {
    let mut table = table_t(40);
    (0..3).for_each(|column| table[column][column] = f64::NAN);
    table.extend([[0.5, 0.5, f64::NAN, 0.0], [0.5, f64::NAN, f64::NAN, 0.0]]);
    let predicted = Trial::of("a,b,c,y", table, 40, "").predicted;
    assert!(predicted.lines().map(|line| line.contains("true")).eq([false, false, true]), "{predicted}");
}

#[test]
fn intervals_follow_the_local_noise() {
    let trial =
        Trial::of("a,b,y", rows(7000, |_, [a, b], rng| [a, b, 20.0 * a + (0.1 + 3.0 * b) * normal(rng)]), 2000, "");
    let b = trial.column("b");
    for fifth in 0..5 {
        let coverage = trial.coverage(|row| (5.0 * b[row]) as usize == fifth);
        assert!((0.84..0.96).contains(&coverage), "{coverage} in fifth {fifth}");
    }
}

#[test]
fn intervals_widen_for_rare_categories() {
    let table = rows(3000, |at, [a, _], rng| {
        let lot = if at % 20 == 0 || at >= 1000 { 1 + rng.random_range(0..20) } else { 0 };
        [
            a.to_string(),
            format!("m{lot}"),
            (10.0 * a + 3.0 * f64::from(lot * lot).sin() + 0.5 * normal(rng)).to_string(),
        ]
    });
    let coverage = Trial::of("a,lot,y", table, 1000, "").coverage(|_| true);
    assert!(coverage > 0.8, "{coverage}");
}

#[test]
fn a_straight_trend_goes_on_inside_a_wide_interval() {
    for n_rows in [30, 200] {
        let mut table = rows(n_rows, |_, [a, _], rng| [10.0 * a, 30.0 * a + 5.0 + 0.3 * normal(rng)]);
        table.extend([[5.0, 20.0], [20.0, 65.0], [-10.0, -25.0]]);
        let trial = Trial::of("x,y", table, n_rows, "");
        let [lower, upper] = ["lower", "upper"].map(|name| trial.column(name));
        assert!(trial.rmse() < 2.0 && trial.coverage(|_| true) == 1.0, "{}", trial.predicted);
        assert!(upper[1] - lower[1] > 5.0 * (upper[0] - lower[0]), "{}", trial.predicted);
    }
}

#[test]
fn a_clean_central_composite_design_is_learnt() {
    let corners = (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
    let stars = (0..6).map(|star| [0, 1, 2].map(|axis| if star / 2 == axis { [-1.682, 1.682][star % 2] } else { 0.0 }));
    let mut rng = rng();
    let run = |[a, b, c]: [f64; 3]| {
        [a, b, c, 60.0 + 3.0 * a - 2.0 * c - 3.0 * a * a - 2.0 * b * b + 1.5 * a * b + 0.3 * normal(&mut rng)]
    };
    let folder = Folder::new();
    folder.write("t.csv", csv("a,b,c,y", corners.chain(stars).chain([[0.0; 3]; 6]).map(run)));
    let fit = folder.json("fit t.csv --target y --out m.ofr");
    assert!(number(&fit["held_out"]["r2"]) > 0.9, "{fit}");
}
