use ndarray::{ArrayView1, array};
use rand::RngExt;

use super::*;

const SETTINGS: ScalerSettings = ScalerSettings { seed: 0, evaluations: Some(40), max_rows: 100 };

/// The target is the product of the first two columns, so neither explains any of it alone. The last is constant.
fn table(n_rows: usize) -> Dataset {
    let mut rng = crate::seed::rng(0, "test", 0);
    let cell = |(_, column)| if column == 5 { 14.62 } else { rng.random_range(-1.0..1.0) };
    let inputs = Array2::from_shape_fn((n_rows, 6), cell);
    let target = inputs.rows().into_iter().map(|row| row[0] * row[1]).collect();
    Dataset::from_arrays(inputs, target).unwrap()
}

fn nearest_neighbour(trial: Trial) -> Result<Vec<f64>, Error> {
    let predict = |query: ArrayView1<f64>| {
        let distance = |row: ArrayView1<f64>| row.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        let neighbours = trial.inputs.rows().into_iter().map(distance).zip(trial.target);
        *neighbours.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    };
    Ok(trial.queries.rows().into_iter().map(predict).collect())
}

#[test]
fn columns_that_matter_only_together_are_found() {
    let fit = Scaler::search(&table(120), &SETTINGS, nearest_neighbour).unwrap();
    let multipliers = &fit.scaler.multipliers;
    assert!(multipliers[2..].iter().all(|noise| 3.0 * noise < multipliers[0].min(multipliers[1])), "{fit:?}");
    assert!(fit.validation_rmse < 0.5 * fit.baseline_rmse, "{fit:?}");
    assert_eq!((multipliers[5], fit.evaluations), (0.0, 40));
}

#[test]
fn a_regressor_that_ignores_scales_gets_plain_standardization_and_bounded_rows() {
    let mut n_queries = 0;
    let constant = |trial: Trial| {
        assert_eq!((trial.inputs.nrows(), trial.target.len()), (100, 100));
        n_queries += trial.queries.nrows();
        Ok::<_, Error>(vec![1.0 + 1e-13 * trial.inputs[[0, 0]]; trial.queries.nrows()])
    };
    let fit = Scaler::search(&table(5000), &SETTINGS, constant).unwrap();
    assert_eq!(fit.scaler.multipliers, [1.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
    assert_eq!(n_queries, 40 * VALIDATION_ROWS);
}

#[test]
fn unusable_predictions_are_refused() {
    let refusal = |predict: fn(usize) -> Vec<f64>| {
        let regress = |trial: Trial| Ok::<_, Error>(predict(trial.queries.nrows()));
        Scaler::search(&table(20), &SETTINGS, regress).unwrap_err().to_string()
    };
    assert!(refusal(|n_rows| vec![f64::NAN; n_rows]).contains("not finite"));
    assert!(refusal(|n_rows| vec![0.0; 2 * n_rows]).contains("8 values for 4 rows"));
}

#[test]
fn missing_values_are_skipped_and_stay_missing() {
    let scaler = Scaler { multipliers: vec![3.0], ..Scaler::standard(array![[1.0], [f64::NAN], [5.0]].view()) };
    let scaled = scaler.transform(array![[7.0], [f64::NAN]].view()).unwrap();
    assert!(scaled[[0, 0]] == 6.0 && scaled[[1, 0]].is_nan());
}
