use ndarray::{Array2, ArrayView2, array};
use ofr_ga::standard_normal;
use rand::RngExt;

use super::{Breeding, Population, Posterior};
use crate::seed;

const QUICK: Breeding = Breeding { effort: 0.3, rescale: true, seed: 0 };

fn fit(rows: ArrayView2<f64>, n_levels: &[Option<usize>], target: &[f64]) -> Posterior {
    Population::breed(rows, n_levels, target, &QUICK, &|| false).condition(rows, n_levels, target)
}

/// Four numbers from 1 to 3, the last with blanks, and a category. The target has noise of deviation 0.1.
pub fn table(n_rows: usize, seed: u64) -> (Array2<f64>, [Option<usize>; 5], Vec<f64>) {
    let mut rng = seed::rng(seed, "table", 0);
    let rows = Array2::from_shape_fn((n_rows, 5), |(row, column)| match column {
        3 if row % 7 == 0 => f64::NAN,
        4 => (row % 3) as f64,
        _ => rng.random_range(1.0..3.0),
    });
    let target = rows.rows().into_iter().map(|row| {
        5.0 + libm::sin(2.0 * row[0] * row[1] / 1.5) + f64::from(row[4] == 1.0) + 0.1 * standard_normal(&mut rng)
    });
    let target = target.collect();
    (rows, [None, None, None, None, Some(3)], target)
}

fn rmse(predicted: impl IntoIterator<Item = f64>, target: &[f64]) -> f64 {
    ofr_data::rmse(&predicted.into_iter().collect::<Vec<_>>(), target)
}

#[test]
fn multipliers_find_the_columns_that_matter_and_the_deviations_hold() {
    let ((rows, n_levels, target), (new, _, measured)) = (table(70, 0), table(400, 1));
    let population = Population::breed(rows.view(), &n_levels, &target, &QUICK, &|| false);
    let multipliers = population.multipliers();
    assert!(multipliers[0].min(multipliers[1]) > 4.0 * multipliers[2].max(multipliers[3]), "{multipliers:?}");
    assert_eq!(population, Population::breed(rows.view(), &n_levels, &target, &QUICK, &|| false));

    let predicted = population.condition(rows.view(), &n_levels, &target).predict(new.view());
    let error = rmse(predicted.iter().map(|row| row.mean), &measured);
    let n_covered = predicted.iter().zip(&measured).filter(|(row, y)| (row.mean - *y).abs() < 1.645 * row.deviation);
    assert!(error < 0.17, "{error}");
    assert!((330..390).contains(&n_covered.count()));

    let equal = Population::breed(rows.view(), &n_levels, &target, &Breeding { rescale: false, ..QUICK }, &|| false);
    assert!(equal.multipliers().iter().all(|&multiplier| multiplier == equal.multipliers()[0]));
    let predicted = equal.condition(rows.view(), &n_levels, &target).predict(new.view());
    assert!(rmse(predicted.iter().map(|row| row.mean), &measured) > 1.5 * error);
}

#[test]
fn a_repeat_cannot_predict_its_twin_once_their_unit_is_left_out() {
    let (rows, n_levels, target) = table(20, 2);
    let (twice, target) = (ndarray::concatenate![ndarray::Axis(0), rows, rows], target.repeat(2));
    let posterior = fit(twice.view(), &n_levels, &target);
    let [alone, together] = [40, 20].map(|n_units| {
        let units: Vec<usize> = (0..40).map(|row| row % n_units).collect();
        rmse(posterior.leave_out(&units).iter().map(|row| row.mean), &target)
    });
    assert!(alone < 0.02 && together > 0.2, "{alone} {together}");
}

#[test]
fn draws_have_the_predicted_mean_and_deviation_and_move_together() {
    let (rows, n_levels, target) = table(30, 3);
    let posterior = fit(rows.view(), &n_levels, &target);
    let new = array![[2.0, 2.0, 2.0, 2.0, 0.0], [2.0, 2.0, 2.0, 2.0, 0.0], [1.0, 3.5, 1.0, f64::NAN, 1.0]];
    let draws = posterior.draws(new.view(), 4000, 0);
    for (column, row) in draws.columns().into_iter().zip(posterior.predict(new.view())) {
        assert!((column.mean().unwrap() - row.mean).abs() < 0.1 * row.response_deviation);
        assert!((column.std(0.0) / row.response_deviation - 1.0).abs() < 0.1);
    }
    assert!(draws.rows().into_iter().all(|draw| (draw[0] - draw[1]).abs() < 1e-3));
}

#[test]
fn odd_tables_give_finite_predictions() {
    let wide = Array2::from_shape_fn((6, 1000), |(row, column)| ((row * column) % 7) as f64);
    let extreme = array![[1e-300, 1.7e9, f64::NAN], [1e100, 1.7e9 + 1.0, f64::NAN], [1.0, 1.7e9, f64::NAN]];
    for rows in [array![[1.0], [2.0], [4.0]], Array2::ones((4, 2)), Array2::ones((1, 1)), wide, extreme] {
        let rising: Vec<f64> = (0..rows.nrows()).map(|row| row as f64).collect();
        for target in [rising, vec![7.0; rows.nrows()]] {
            let posterior = fit(rows.view(), &vec![None; rows.ncols()], &target);
            let mut predicted = posterior.predict(rows.view());
            predicted.extend(posterior.leave_out(&(0..rows.nrows()).collect::<Vec<_>>()));
            assert!(predicted.iter().all(|row| (-9.0..15.0).contains(&row.mean) && row.deviation.is_normal()));
            let (mean, spread) = posterior.to_ensembles(0.05, 0, &|| false);
            assert!(mean.predict(rows.view()).iter().all(|mean| (-9.0..15.0).contains(mean)));
            assert!(spread.predict(rows.view()).iter().all(|spread| spread.is_normal() && *spread > 0.0));
            assert!(mean.n_parameters() + spread.n_parameters() < 270_000);
            assert!(target[0] == 0.0 || predicted.iter().all(|row| row.mean == 7.0));
        }
    }
}

#[test]
fn the_saved_form_follows_the_posterior_also_past_the_rows() {
    let (rows, n_levels, target) = table(50, 4);
    let posterior = fit(rows.view(), &n_levels, &target);
    let (mean, spread) = posterior.to_ensembles(1.0, 0, &|| false);
    let (within, mut beyond) = (table(200, 5).0, table(200, 6).0);
    beyond.column_mut(0).fill(3.4);
    let mut typical = Vec::new();
    for new in [within, beyond] {
        let exact = posterior.predict(new.view());
        let gaps =
            mean.predict(new.view()).into_iter().zip(&exact).map(|(mean, row)| (mean - row.mean) / row.deviation);
        let ratios = spread.predict(new.view()).into_iter().zip(&exact).map(|(spread, row)| spread / row.deviation);
        let (gap, ratio_error) = (rmse(gaps, &[0.0; 200]), rmse(ratios, &[1.0; 200]));
        assert!(gap < 0.25 && ratio_error < 0.25, "{gap} {ratio_error}");
        typical.push(rmse(spread.predict(new.view()), &[0.0; 200]));
    }
    assert!(typical[1] > 1.5 * typical[0], "{typical:?}");
}

#[test]
fn a_large_table_is_bred_on_blocks_and_saved_from_all_its_rows() {
    let ((rows, n_levels, target), (new, _, measured)) = (table(2500, 7), table(400, 8));
    let population = Population::breed(rows.view(), &n_levels, &target, &Breeding { effort: 0.03, ..QUICK }, &|| false);
    let posterior = population.condition(rows.view(), &n_levels, &target);
    let (mean, spread) = posterior.to_ensembles(0.05, 0, &|| false);
    assert!(rmse(mean.predict(new.view()), &measured) < 0.112);
    assert!(rmse(spread.predict(new.view()), &[0.1; 400]) < 0.03);
    let left_out = posterior.leave_out(&(0..2500).collect::<Vec<_>>());
    assert!((0.095..0.115).contains(&rmse(left_out.iter().map(|row| row.mean), &target)));
}

#[test]
fn a_target_that_is_mostly_zero_keeps_its_mean() {
    let mut rng = seed::rng(0, "zeros", 0);
    for n_rows in [60, 400] {
        let rows = Array2::from_shape_simple_fn((n_rows, 2), || rng.random_range(0.0..10.0));
        let target: Vec<f64> = (0..n_rows)
            .map(|row| if row % 5 == 0 { rows[[row, 0]] * rng.random_range(1.0..3.0) } else { 0.0 })
            .collect();
        let mean = fit(rows.view(), &[None, None], &target).to_ensembles(0.3, 0, &|| false).0;
        let ratio = mean.predict(rows.view()).iter().sum::<f64>() / target.iter().sum::<f64>();
        assert!((ratio - 1.0).abs() < 0.07, "{n_rows}: {ratio}");
    }
}
