//! Pages of fits that are too large or too odd to make for real in a test.

use ndarray::Array2;
use ofr_core::{Control, Data, Fit, Judged, Milestone, Overrides, Preset, fit};
use ofr_data::Dataset;
use ofr_model::Model;
use ofr_report::page;

fn fitted(table: &Dataset) -> Fit {
    let tiny = Overrides { population: Some(1), generations: Some(0), epochs: Some(1), ..Overrides::default() };
    let settings = Preset::Thesis3.settings().with(&tiny).with_ron("(recipe: (input_layer: false, hidden: [2]))");
    fit(Data::new(table), &settings.unwrap(), &Control::default()).unwrap()
}

fn judged(measured: f64, predicted: f64) -> Judged {
    Judged { line: 1, time: None, measured, predicted }
}

fn table(n_rows: usize, n_columns: usize) -> Dataset {
    let inputs = Array2::from_shape_fn((n_rows, n_columns), |(row, column)| ((row + 1) * (column + 7) % 101) as f64);
    Dataset::from_arrays(inputs, (0..n_rows).map(|row| row as f64).collect()).unwrap()
}

#[test]
fn the_still_part_stays_under_2_mb_with_everything_large_at_once() {
    let mut table = table(20, 1);
    let mut fit = fitted(&table);
    fit.diagnostics[0].held_out = (0..1_000_000).map(|row| judged(f64::from(row), f64::from(row) * 0.9)).collect();
    fit.diagnostics[0].history = (1..100_000).map(|evaluations| Milestone { evaluations, best_rmse: 1.0 }).collect();
    table.readings[0].name = "\"".repeat(1000);
    table.readings.resize(5000, table.readings[0].clone());
    table.notes = vec!["<".repeat(10_000).into(); 100];
    let html = page(&fit, &table, &"'".repeat(100_000));
    assert!(html.len() < 2_000_000, "{} bytes", html.len());
    assert!(html.contains("a random sample of 1,000,000 held-out rows") && html.contains("And 4800 more"));
}

#[test]
fn a_wide_table_shows_its_main_inputs_and_its_target() {
    let table = table(20, 300);
    let html = page(&fitted(&table), &table, "");
    assert!(html.contains("the first 20 of 300 inputs") && html.contains("<td>target</td>"));
    assert!(!html.contains("To repeat it"));
}

#[test]
fn constant_or_extreme_predictions_still_give_charts() {
    let table = table(20, 1);
    let mut fit = fitted(&table);
    for value in [0.0, 5.0, -1e-300, 1e150, f64::INFINITY] {
        fit.diagnostics[0].held_out.fill(judged(value, value));
        fit.diagnostics[0].history[0].best_rmse = value;
        let html = page(&fit, &table, "");
        assert_eq!(html.matches("<svg width").count(), 5);
        assert!(!html.contains("\nNaN\n") && !html.contains("\"NaN") && !html.contains("\ninf\n"), "{value}");
    }
}

#[test]
fn an_unknown_importance_is_said_to_be_unknown() {
    let table = table(20, 2);
    let mut fit = fitted(&table);
    let mut responses = fit.model.responses().to_vec();
    responses[0].summary.importance = vec![None, Some(1.0)];
    fit.model = Model::new(fit.model.schema().clone(), fit.model.support().clone(), responses).unwrap();
    let html = page(&fit, &table, "");
    assert!(html.contains("x0 (unknown)") && !html.contains("x1 (unknown)"));
}
