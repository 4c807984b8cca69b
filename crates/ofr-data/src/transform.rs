//! Column transforms: how one cell becomes a network's inputs, and how its output becomes the target again.
//!
//! They are fitted on the values that the caller passes, which should be the training rows', and work in f64, so a
//! large offset is gone before anything is narrowed.

mod batch;
mod category;
mod number;
mod target;

use serde::{Deserialize, Serialize};

pub use batch::Batch;
pub use category::CategoryTransform;
pub use number::{NumberStyle, NumberTransform, Scaling};
pub use target::TargetTransform;

/// Turns one column's value into one or more features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnTransform {
    /// For numbers, dates and times.
    Number(NumberTransform),
    /// For category codes.
    Category(CategoryTransform),
}

impl ColumnTransform {
    /// How many features it writes.
    pub fn n_features(&self) -> usize {
        match self {
            Self::Number(number) => number.n_features(),
            Self::Category(category) => category.n_features(),
        }
    }

    /// Writes the features of `value` (NaN if missing) to `out`, which has room for exactly [`Self::n_features`].
    /// They are finite whatever the value.
    #[inline]
    pub fn write(&self, value: f64, out: &mut [f32]) {
        match self {
            Self::Number(number) => number.write(value, out),
            Self::Category(category) => category.write(value, out),
        }
    }
}

/// The mean and the population deviation. Equal values give exactly that value and 0.
pub fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let (mean, n_values) = (if values.is_empty() { 0.0 } else { crate::metrics::mean(values) }, values.len() as f64);
    (mean, values.iter().fold(0.0, |sum, value| sum + (value - mean) * (value - mean) / n_values).sqrt())
}

/// The `values` that are not missing.
pub fn known<'a>(values: impl IntoIterator<Item = &'a f64>) -> Vec<f64> {
    values.into_iter().copied().filter(|value| !value.is_nan()).collect()
}

/// `values` in ascending order.
pub fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The one of `ascending` values, of which there must be some, that has about this `share` of the others below it.
pub fn quantile(ascending: &[f64], share: f64) -> f64 {
    ascending[(share * (ascending.len() - 1) as f64).round() as usize]
}

/// The lowest and the highest value that is not NaN.
pub fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn features(transform: &ColumnTransform, value: f64) -> Vec<f32> {
        let mut out = vec![f32::NAN; transform.n_features()];
        transform.write(value, &mut out);
        out
    }

    fn number(values: &[f64], scaling: Scaling, log: bool, n_ramps: usize) -> ColumnTransform {
        ColumnTransform::Number(NumberTransform::fit(values, NumberStyle { scaling, log, n_ramps }))
    }

    #[test]
    fn standardization_uses_the_population_deviation_and_survives_an_offset() {
        let values = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].map(|value| value + 1.7e9);
        assert_eq!(features(&number(&values, Scaling::Standard, false, 0), 1.7e9 + 9.0), [2.0]);
    }

    #[test]
    fn a_column_that_was_constant_never_moves_its_feature() {
        for scaling in [Scaling::Standard, Scaling::Robust] {
            assert_eq!(features(&number(&[14.62; 1000], scaling, true, 8), 99.0), [0.0]);
        }
    }

    #[test]
    fn ramps_rise_between_quantiles_and_a_missing_value_is_flagged() {
        let transform = number(&[0.0, 1.0, 2.0, f64::NAN, 3.0, 4.0], Scaling::Robust, false, 2);
        assert_eq!(features(&transform, 3.0), [(0.5 / (1.0_f64 + 0.25 / 9.0).sqrt()) as f32, 1.0, 0.5, 0.0]);
        assert_eq!(features(&transform, f64::NAN), [0.0, 1.0, 0.0, 1.0]);
    }

    #[test]
    fn an_unknown_category_is_the_mix_of_the_known_ones() {
        let transform = ColumnTransform::Category(CategoryTransform::fit(&[0.0, 0.0, 0.0, 2.0], &[0.0; 4], 3));
        assert_eq!(features(&transform, 2.0), [0.0, 1.0]);
        assert_eq!(features(&transform, f64::NAN), [0.75, 0.25]);
        assert_eq!(features(&transform, 1.0), [0.75, 0.25]);
    }

    #[test]
    fn many_categories_carry_their_effect_only_where_it_is_real() {
        let codes: Vec<f64> = (0..2000).map(|row| f64::from(row % 200)).collect();
        let effect = |target: &[f64]| CategoryTransform::fit(&codes, target, 200).effects[199];
        assert!(effect(&codes) > 1.6);
        assert_eq!(effect(&(0..2000).map(|row| f64::from(row / 200)).collect::<Vec<_>>()), 0.0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn any_value_gives_finite_features_and_the_same_in_a_batch(
            values in prop::collection::vec(prop_oneof![-1e100..1e100, 0.0..1e-310, 1.0..2.0, Just(f64::NAN)], 1..20),
            value: f64,
            log: bool,
            scaling in prop::sample::select(vec![Scaling::Raw, Scaling::Standard, Scaling::Robust]),
        ) {
            let transform = [number(&values, scaling, log, 4)];
            let values = [&values[..], &[value, 0.0, f64::NAN, f64::INFINITY]].concat();
            let singly: Vec<_> = values.iter().flat_map(|&value| features(&transform[0], value)).collect();
            prop_assert!(singly.iter().all(|feature| feature.is_finite()));
            let rows = ndarray::aview1(&values).insert_axis(ndarray::Axis(1));
            prop_assert_eq!(Batch::new(rows).features(&transform).into_raw_vec_and_offset().0, singly);
        }

        #[test]
        fn the_target_comes_back(values in prop::collection::vec(-50.0..50.0, 2..20), bend in 0.0..1.0) {
            let transform = TargetTransform::standard(&values, bend);
            for value in values {
                prop_assert!((transform.inverse(transform.forward(value)) - value).abs() < 1e-3);
            }
        }
    }
}
