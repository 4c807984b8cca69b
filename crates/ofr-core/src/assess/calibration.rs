//! The intervals: quantiles of the held-out errors over their spreads, steadied by a smooth curve where they are few.

use ofr_data::transform::sorted;
use ofr_model::Calibration;

use super::judge::Trial;

/// Levels in steps of a half percent, or of a tenth where the errors are enough to tell those apart.
const LEVELS: (usize, usize) = (199, 999);
/// The smooth curve counts as much as this many errors.
const CURVE_ERRORS: f64 = 40.0;
/// The two sides are told apart as far as the errors outnumber this.
const ERRORS_FOR_TWO_SIDES: f64 = 200.0;
/// A kernel's own deviation counts as much as this many errors.
const KERNEL_ERRORS: f64 = 12.0;

/// With the floor and the ceiling of `limits`. A drift may go either way, so `is_symmetric` forbids two sides. Where
/// the spreads `are_deviations` already, few errors move them only a little.
pub fn of(trial: &Trial, limits: &Calibration, is_symmetric: bool, are_deviations: bool) -> Calibration {
    let errors = trial.measured.iter().zip(&trial.predicted).map(|(measured, predicted)| measured - predicted);
    let scores =
        sorted(errors.zip(&trial.spreads).map(|(error, spread)| (error / spread).clamp(-1e100, 1e100)).collect());
    let sizes = sorted(scores.iter().map(|score| score.abs()).collect());
    let (n_errors, prior) = (scores.len() as f64, if are_deviations { KERNEL_ERRORS } else { 0.0 });
    let scale = ((scores.iter().map(|score| score * score).sum::<f64>() + prior) / (n_errors + prior)).sqrt();
    let of_curve = CURVE_ERRORS / (CURVE_ERRORS + n_errors * n_errors / CURVE_ERRORS);
    let of_sides = if is_symmetric { 0.0 } else { n_errors / (n_errors + ERRORS_FOR_TWO_SIDES) };

    let n_levels = match scores.len() {
        0 => 0,
        count if count <= LEVELS.0 => LEVELS.0,
        _ => LEVELS.1,
    };
    let mut calibration = Calibration { below: Vec::new(), above: Vec::new(), n_errors: scores.len(), ..*limits };
    for rank in 1..=n_levels {
        let level = rank as f64 / (n_levels + 1) as f64;
        let both = conformal(&sizes, level);
        let above = conformal(&scores, (1.0 + level) / 2.0).max(0.0);
        let below = (-scores[scores.len() - conformal_rank(scores.len(), (1.0 + level) / 2.0)]).max(0.0);
        let curve = scale * smooth_quantile(level, n_errors + prior);
        for (side, own) in [(&mut calibration.below, below), (&mut calibration.above, above)] {
            side.push(of_curve * curve + (1.0 - of_curve) * (of_sides * own + (1.0 - of_sides) * both));
        }
    }
    calibration
}

/// Widens the intervals of a log, whose drift was seen in only `n_periods` periods, as Student's distribution does for
/// so few values. `drift` is the share of the error's deviation that it causes.
pub fn allow_for_drift(calibration: &mut Calibration, drift: f64, n_periods: usize) {
    let n_levels = calibration.below.len();
    for (at, (below, above)) in calibration.below.iter_mut().zip(&mut calibration.above).enumerate() {
        let level = (at + 1) as f64 / (n_levels + 1) as f64;
        let widening = smooth_quantile(level, n_periods as f64) / smooth_quantile(level, f64::INFINITY) - 1.0;
        (*below, *above) = (*below * (1.0 + drift * widening), *above * (1.0 + drift * widening));
    }
}

/// Intervals without width, for a target that had one value in `n_rows` rows.
pub fn exact(n_rows: usize) -> Calibration {
    let widths = vec![0.0; n_rows.min(LEVELS.1)];
    Calibration { below: widths.clone(), above: widths, n_errors: n_rows, floor: f64::MIN, ceiling: f64::MAX }
}

/// The value that a new one stays below with probability `level`, or the highest if they are too few for that.
fn conformal(ascending: &[f64], level: f64) -> f64 {
    ascending[conformal_rank(ascending.len(), level) - 1]
}

fn conformal_rank(count: usize, level: f64) -> usize {
    // Less a hair, or 0.9 · 20 would round up to 19.
    ((level * (count + 1) as f64 - 1e-9).ceil() as usize).clamp(1, count)
}

/// The size that an error of deviation 1 stays below with probability `level`. The logistic distribution has the
/// somewhat heavy tails of real errors, and it is widened as Student's is for a deviation from `n_errors` errors.
fn smooth_quantile(level: f64, n_errors: f64) -> f64 {
    let size = 3_f64.sqrt() / std::f64::consts::PI * libm::log((1.0 + level) / (1.0 - level));
    size * (1.0 + (size * size + 1.0) / (4.0 * n_errors))
}

#[test]
fn many_errors_give_their_own_quantiles_on_each_side_and_few_refuse_a_high_level() {
    let interval = |measured: Vec<f64>| {
        let count = measured.len();
        let trial = Trial { measured, predicted: vec![0.0; count], spreads: vec![2.0; count], rows: Vec::new() };
        of(&trial, &exact(0), false, false).interval(0.9)
    };
    let skewed = interval((-20_000..80_000).map(f64::from).collect()).unwrap().around(0.0, 2.0);
    assert!((skewed.lower + 15_000.0).abs() < 150.0 && (skewed.upper - 75_000.0).abs() < 150.0, "{skewed:?}");
    let few = interval((1..=19).map(f64::from).collect()).unwrap().around(0.0, 2.0);
    assert!((18.0..20.0).contains(&few.upper), "{few:?}");
    assert!(interval(vec![1.0; 8]).is_err() && interval(vec![1.0; 9]).is_ok());
}
