//! Errors of predictions, summed in order so that they repeat to the bit.
//!
//! Each is NaN for no rows or a NaN prediction, and panics if the lengths differ.

/// The root of the mean squared error.
pub fn rmse(measured: &[f64], predicted: &[f64]) -> f64 {
    root_mean_square(errors(measured, predicted))
}

/// The mean absolute error.
pub fn mae(measured: &[f64], predicted: &[f64]) -> f64 {
    errors(measured, predicted).map(f64::abs).sum::<f64>() / measured.len() as f64
}

/// The share of the variance that is explained. For a constant target it is 1 if the
/// predictions are exact, and otherwise 0.
pub fn r2(measured: &[f64], predicted: &[f64]) -> f64 {
    let error = rmse(measured, predicted);
    let centre = mean(measured);
    let spread = root_mean_square(measured.iter().map(|value| value - centre));
    if spread == 0.0 && error.is_finite() {
        return if error == 0.0 { 1.0 } else { 0.0 };
    }
    1.0 - (error / spread) * (error / spread)
}

/// Summed about the first value, which makes the mean of a constant exact.
pub(crate) fn mean(values: &[f64]) -> f64 {
    let first = values.first().copied().unwrap_or(f64::NAN);
    first + values.iter().map(|value| value - first).sum::<f64>() / values.len() as f64
}

fn errors<'a>(measured: &'a [f64], predicted: &'a [f64]) -> impl ExactSizeIterator<Item = f64> + Clone + 'a {
    assert_eq!(measured.len(), predicted.len(), "one prediction for each measurement");
    measured.iter().zip(predicted).map(|(m, p)| m - p)
}

fn root_mean_square(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let count = values.len() as f64;
    let largest = values.clone().fold(0.0, |largest, value| value.abs().max(largest));
    // A power of two keeps the squares in range and changes no bit of the result.
    let scale = libm::scalbn(1.0, libm::ilogb(largest).clamp(-1000, 1000));
    (values.map(|value| (value / scale) * (value / scale)).sum::<f64>() / count).sqrt() * scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_answers_at_any_scale() {
        for scale in [1.0, 1e-200, 1e150] {
            let measured = [3.0, -0.5, 2.0, 7.0].map(|v| v * scale);
            let predicted = [2.5, 0.0, 2.0, 8.0].map(|v| v * scale);
            assert!((rmse(&measured, &predicted) / scale - 0.375_f64.sqrt()).abs() < 1e-14);
            assert!((mae(&measured, &predicted) / scale - 0.5).abs() < 1e-14);
            assert!((r2(&measured, &predicted) - (1.0 - 1.5 / 29.1875)).abs() < 1e-14);
        }
    }

    #[test]
    fn a_constant_target_has_a_finite_r2() {
        assert_eq!(r2(&[14.62; 1000], &[14.62; 1000]), 1.0);
        assert_eq!(r2(&[14.62; 1000], &[14.0; 1000]), 0.0);
    }

    #[test]
    fn a_failed_prediction_is_not_hidden() {
        assert!(rmse(&[1.0, 2.0], &[1.0, f64::NAN]).is_nan());
        assert!(r2(&[1.0, 1.0], &[1.0, f64::NAN]).is_nan());
        assert_eq!(rmse(&[1.0], &[f64::INFINITY]), f64::INFINITY);
    }
}
