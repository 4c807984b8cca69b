//! How far figures stray by chance.

use ofr_data::transform::mean_and_deviation;

/// Bounds the work on a long log. Slower changes count as drift.
const MOST_LAGS: usize = 1000;

/// The number of deviations that a normal variable exceeds with probability `chance`, which is at most a half.
pub fn normal_limit(chance: f64) -> f64 {
    let (mut low, mut high) = (0.0, 10.0);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        if libm::erfc(middle / std::f64::consts::SQRT_2) / 2.0 > chance { low = middle } else { high = middle }
    }
    low
}

/// The ratio that two estimates of one variance exceed as seldom as a normal variable exceeds `z`.
///
/// Each comes as its own variance over its square, which is 2 / n for n normal errors. This is the quantile of
/// Fisher's F in Paulson's approximation, in which the cube root of either estimate is normal.
pub fn variance_ratio_limit(numerator: f64, denominator: f64, z: f64) -> f64 {
    // Beyond this the normal denominator reaches 0, and there is no limit.
    let (a, b) = (numerator / 9.0, (denominator / 9.0).min(0.5 / (z * z + 1.0)));
    let (square, linear, constant) =
        ((1.0 - b) * (1.0 - b) - z * z * b, (1.0 - a) * (1.0 - b), (1.0 - a) * (1.0 - a) - z * z * a);
    let root = (linear + (linear * linear - square * constant).sqrt()) / square;
    root * root * root
}

/// The share that lies `z` deviations above `expected`, or below it for a negative `z`.
///
/// `inverse_rows` is the sum of 1 / n over the samples behind both. The arcsine makes a share's variance constant.
pub fn share_limit(expected: f64, inverse_rows: f64, z: f64) -> f64 {
    let angle = libm::asin(expected.sqrt()) + z * inverse_rows.sqrt() / 2.0;
    let sine = libm::sin(angle.clamp(0.0, std::f64::consts::FRAC_PI_2));
    sine * sine
}

/// How far dependence between rows may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Each row depends on the one before it at most. A lasting step is then a change, and no dependence.
    Short,
    /// As far as the values show.
    Long,
}

/// How many independent values the mean of these consecutive ones is worth: from 1 to their number.
pub fn effective_count(values: &[f64], memory: Memory) -> f64 {
    let (count, (mean, deviation)) = (values.len() as f64, mean_and_deviation(values));
    if !deviation.is_normal() {
        return count;
    }
    let standard: Vec<f64> = values.iter().map(|value| (value - mean) / deviation).collect();
    let mut inflation = inflation(correlation(&standard, 1));
    if memory == Memory::Long {
        // Geyer's initial positive sequence: sums of two neighbouring correlations count until one is not positive.
        let mut sum = 0.0;
        for lag in (0..MOST_LAGS.min(values.len() / 4)).step_by(2) {
            let pair = correlation(&standard, lag) + correlation(&standard, lag + 1);
            if pair <= 0.0 {
                break;
            }
            sum += pair;
        }
        inflation = inflation.max(2.0 * sum - 1.0);
    }
    (count / inflation).max(1.0)
}

/// The factor on a mean's variance if each value has this correlation with the one before, and no other dependence.
pub fn inflation(correlation: f64) -> f64 {
    (1.0 + correlation.max(0.0)) / (1.0 - correlation.max(0.0))
}

fn correlation(standard: &[f64], lag: usize) -> f64 {
    standard.iter().zip(&standard[lag..]).map(|(a, b)| a * b).sum::<f64>() / standard.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_match_the_printed_tables() {
        let z = normal_limit(0.01);
        assert!((z - 2.3263).abs() < 1e-4);
        for (numerator, denominator, quantile) in [(10.0, 20.0, 3.37), (120.0, 30.0, 2.11), (1.0, 120.0, 6.85)] {
            let limit = variance_ratio_limit(2.0 / numerator, 2.0 / denominator, z);
            assert!((limit / quantile - 1.0).abs() < 0.02, "{limit} for {quantile}");
        }
        assert!(variance_ratio_limit(2.0, 100.0, 5.0).is_finite());
    }

    #[test]
    fn a_value_held_for_ten_rows_counts_about_once() {
        use rand::RngExt;
        let mut rng = crate::seed::rng(0, "test", 0);
        let values: Vec<f64> = (0..500).map(|_| rng.random()).collect();
        let held: Vec<f64> = values.iter().flat_map(|&value| [value; 10]).collect();
        assert!((400.0..=500.0).contains(&effective_count(&values, Memory::Long)));
        assert!((200.0..=600.0).contains(&effective_count(&held, Memory::Long)));
    }
}
