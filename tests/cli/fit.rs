//! What a fit finds, and what it says about it.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::harness::{Folder, QUICK, column, csv, number, rng, shared, table_t};

const THESIS: &str = "fit t.csv --target y --preset thesis-3 --population 4 --generations 2 --epochs 30 --out m.ofr";

fn with_table(header: &str, rows: impl IntoIterator<Item: IntoIterator<Item: ToString>>) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", csv(header, rows));
    folder
}

#[test]
fn the_default_fit_reaches_the_noise_and_ranks_the_inputs() {
    let folder = Folder::with_t();
    let fit = folder.json("fit t.csv --target Y");
    assert_eq!((fit["rows"].as_u64(), folder.files()), (Some(200), vec!["t-Y.ofr".into(), "t.csv".into()]));
    assert!((0.03..0.08).contains(&number(&fit["held_out"]["rmse"])) && number(&fit["baseline"]["r2"]) > 0.98, "{fit}");
    let [a, b, c] = ["a", "b", "c"].map(|name| number(&fit["importance"][name]));
    assert!(a > b && b > 0.5 && c < 0.02, "{fit}");
    assert_eq!(folder.json("inspect t-Y.ofr")["multipliers"], fit["multipliers"]);

    folder.write("new.csv", csv("a,b,c,y", table_t(2200).split_off(200)));
    let predicted = folder.ofr("predict t-Y.ofr new.csv --interval 0.9");
    let [y, lower, upper] = ["y", "lower", "upper"].map(|name| column(&predicted, name));
    let n_covered = (0..2000).filter(|&row| (lower[row]..=upper[row]).contains(&y[row])).count();
    assert!((1600..1990).contains(&n_covered), "{n_covered}");
}

#[test]
fn threads_and_instruction_sets_change_no_byte_and_the_seed_does() {
    let folder = Folder::with_t();
    for fit in [QUICK, THESIS] {
        let run = |option: &str| (folder.json(&format!("{fit} {option}"))["history"].clone(), folder.read("m.ofr"));
        let first = run("--threads 1");
        assert!(run("--threads 2") == first && run("--threads 8") == first && run("--seed 1").1 != first.1);
        assert!(folder.command(fit).env("OFR_SIMD", "avx2").output().unwrap().status.success());
        assert!(folder.read("m.ofr") == first.1);
    }
}

/// A change to the method changes this hash, and must do so on purpose. Another machine must not.
#[test]
fn a_small_model_has_the_same_bytes_on_every_machine() {
    let folder = Folder::new();
    folder.write("t.csv", include_str!("../../datasets/grinding.csv").lines().take(151).collect::<Vec<_>>().join("\n"));
    folder.ofr("fit t.csv --target roundness --preset quick --out m.ofr");
    assert_eq!(folder.read("m.ofr").lines().next(), Some("ofr-model 2 95c60aa1d0bf09cb"));
}

#[test]
fn a_thesis_search_counts_its_work_and_saves_the_network_that_it_scored() {
    let folder = Folder::with_t();
    folder.write("v.csv", csv("a,b,c,y", table_t(260).split_off(200)));
    let fit = folder.json(&format!("{THESIS} --validation v.csv"));
    assert_eq!((fit["evaluations"].as_u64(), fit["epochs_trained"].as_u64()), (Some(12), Some(360)));
    assert!(fit["held_out"].is_null());
    let predicted = folder.ofr("predict m.ofr v.csv");
    let rmse = ofr_data::rmse(&column(&predicted, "y"), &column(&predicted, "prediction"));
    assert_eq!([number(&fit["history"][2]["best_rmse"]), number(&fit["validation"]["rmse"])], [rmse; 2]);
    folder.refuses("predict m.ofr v.csv --interval 0.9", &["held-out rows"]);
}

#[test]
fn validation_and_test_files_are_used_and_a_test_file_is_never_learnt_from() {
    let folder = Folder::with_t();
    let shifted =
        |shift| csv("a,b,c,y", table_t(260).split_off(200).into_iter().map(|[a, b, c, y]| [a, b, c, y + shift]));
    folder.write("same.csv", shifted(0.0));
    folder.write("shifted.csv", shifted(100.0));
    for fit in [QUICK, THESIS] {
        let rmse = number(&folder.json(&format!("{fit} --validation shifted.csv"))["validation"]["rmse"]);
        assert!((97.0..103.0).contains(&rmse), "{rmse}");
        let tested = |file| (folder.json(&format!("{fit} --test {file}")), folder.ofr("predict m.ofr t.csv"));
        let (same, shifted) = (tested("same.csv"), tested("shifted.csv"));
        assert!((97.0..103.0).contains(&number(&shifted.0["held_out"]["rmse"])) && same.1 == shifted.1);
    }
}

#[test]
fn on_noise_the_luck_of_the_search_is_not_reported_as_skill() {
    let mut rng = rng();
    let header = (0..20).map(|column| format!("x{column},")).collect::<String>() + "y";
    let folder = with_table(&header, (0..150).map(|_| [(); 21].map(|()| rng.sample::<f64, _>(StandardNormal))));
    let fit = folder.json("fit t.csv --target y");
    assert!(number(&fit["held_out"]["r2"]) < 0.05 && number(&fit["held_out"]["rmse"]) > 0.8, "{fit}");
    assert_eq!(fit["verdict"], "no_skill");
}

#[test]
fn copies_and_lots_do_not_pass_for_skill() {
    let mut rng = rng();
    let lots: Vec<[f64; 3]> = (0..30).map(|_| rng.random()).collect();
    let mut table = |jitter: f64| {
        let row = |row: usize| {
            let [a, b, y] = lots[row % 30];
            [format!("L{}", row % 30), (a + jitter * rng.random::<f64>()).to_string(), b.to_string(), y.to_string()]
        };
        with_table("lot,a,b,y", (0..300).map(row))
    };
    let (copies, near_copies) = (table(0.0), table(1e-3));
    let r2 = |folder: &Folder, option| number(&folder.json(&format!("{QUICK} {option}"))["held_out"]["r2"]);
    assert!(r2(&near_copies, "--ignore lot") > 0.9);
    assert!(r2(&near_copies, "--group lot") < 0.2 && r2(&copies, "--ignore lot") < 0.2);
}

#[test]
fn units_and_offsets_do_not_matter() {
    let r2 = |folder: Folder| number(&folder.json(QUICK)["held_out"]["r2"]);
    assert!(r2(with_table("a,b,c,y", table_t(200).into_iter().map(|[a, b, c, y]| [a * 1e-12, b, c, y * 1e-9]))) > 0.99);
    assert!(
        r2(with_table("a,b,c,y", table_t(200).into_iter().map(|[a, b, c, y]| [a * 1e140, b, c, y * 1e140]))) > 0.99
    );
    assert!(r2(with_table("x,y", (0..100).map(f64::from).map(|i| [1.7e9 + i, 1e8 + i / 100.0]))) > 0.99);
}

#[test]
fn hundreds_of_categories_keep_their_small_effects() {
    // The effects have a deviation of 0.21, and a category's mean target over ten rows is off by 0.35.
    let row = |(row, [a, b, _, y]): (usize, [f64; 4])| {
        [a.to_string(), b.to_string(), format!("p{}", row % 300), (y + 0.3 * ((row % 300) as f64).sin()).to_string()]
    };
    let fit = with_table("a,b,part,y", table_t(3000).into_iter().enumerate().map(row)).json(QUICK);
    assert!(number(&fit["held_out"]["rmse"]) < 0.1, "{}", fit["held_out"]);
}

#[test]
fn a_tiny_table_fits_or_hears_the_minimum() {
    for (n_rows, minimum) in [(1, "minimum is 2 rows that differ"), (2, "minimum is 5"), (4, "minimum is 5")] {
        with_table("a,b,c,y", table_t(n_rows)).refuses(QUICK, &["t.csv", minimum]);
    }
    for (n_rows, fit) in [5, 10].into_iter().flat_map(|n_rows| [(n_rows, QUICK), (n_rows, THESIS)]) {
        assert_eq!(with_table("a,b,c,y", table_t(n_rows)).json(fit)["rows"], n_rows);
    }
}

#[test]
fn a_search_in_which_all_diverge_says_so() {
    let folder = Folder::with_t();
    folder.write("wild.ron", "(recipe: (rate: 1e30))");
    folder.refuses(&format!("{THESIS} --config wild.ron"), &["diverged", "rate"]);
}

#[test]
fn a_time_limit_gives_a_usable_model_and_no_rows_are_in_it() {
    let (small, large) = (Folder::with_t(), with_table("a,b,c,y", table_t(20_000)));
    small.write("endless.ron", "(recipe: (length: Steps(steps: 100000000, checks: 20), schedule: Constant))");
    // Without the limit this would not end.
    let (_, notices) = small.exits(0, "fit t.csv --target y --config endless.ron --time-limit 2 --out m.ofr");
    assert!(notices.contains("time limit") && number(&small.json("inspect m.ofr")["held_out"]["r2"]) > 0.5);
    small.ofr("fit t.csv --target y --time-limit 0.001 --out m.ofr");
    let (_, notices) = small.exits(0, "evaluate t.csv --target y --folds 2 --time-limit 0.001");
    assert!(notices.contains("the time limit cut the work"), "{notices}");
    assert_eq!(column(&small.ofr("predict m.ofr t.csv"), "prediction").len(), 200);

    let size = |folder: &Folder| {
        folder.ofr(THESIS);
        folder.read("m.ofr").len()
    };
    assert!(size(&large) < size(&small) + 50_000);
}

#[test]
fn a_limit_on_parameters_gives_one_small_network_with_its_own_error() {
    let folder = Folder::with_t();
    folder.write("new.csv", csv("a,b,c,y", table_t(400).split_off(200)));
    let fit = folder.json(&format!("{QUICK} --max-parameters 120 --test new.csv"));
    assert!(fit["networks"] == 1 && number(&fit["parameters"]) <= 120.0, "{fit}");
    let predicted = folder.ofr("predict m.ofr new.csv");
    let rmse = ofr_data::rmse(&column(&predicted, "y"), &column(&predicted, "prediction"));
    assert!(number(&fit["held_out"]["rmse"]) == rmse && rmse < 0.08, "{fit}");
    folder.refuses(&format!("{QUICK} --max-parameters 5"), &["at least 6 parameters"]);
}

#[test]
fn evaluate_compares_three_scalings_on_given_splits() {
    let folder = with_table("a,b,c,y", table_t(200).into_iter().map(|[a, b, c, y]| [a * 1e4, b * 1e-4, c, y]));
    folder.write("splits.json", format!("[{:?}]", (0..50).collect::<Vec<_>>()));
    let scores = folder.json("evaluate t.csv --target y --preset quick --splits splits.json");
    let [raw, standardized, rescaled] = ["raw", "standardized", "rescaled"].map(|name| number(&scores[name]["r2"]));
    assert!(raw < 0.9 && standardized > 0.99 && rescaled > 0.99, "{scores}");
    folder.write("splits.json", "[[0, 200]]");
    folder.refuses("evaluate t.csv --target y --splits splits.json", &["split 1", "row 200"]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_thesis_files_fit_without_their_row_numbers() {
    let data = shared("thesis/data");
    let folder = Folder::new();
    ["train", "val", "test"]
        .iter()
        .for_each(|part| folder.write(part, std::fs::read(data.join(format!("{part}_base.csv"))).unwrap()));
    let fit = folder.json("fit train --target t --validation val --test test --preset thesis-3 --population 2 --generations 0 --epochs 50");
    assert_eq!((fit["rows"].as_u64(), fit["multipliers"].as_object().unwrap().len()), (Some(2867), 13));
    assert!(number(&fit["baseline"]["r2"]) > 0.1, "{fit}");
}
