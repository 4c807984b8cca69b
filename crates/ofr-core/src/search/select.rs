//! Chooses an ensemble by its out-of-fold predictions.

use crate::seed::derive;

/// Which candidates to average, and how far to trust the average.
pub struct Selection {
    /// Positions among the candidates, with repeats. Any leading part is a good ensemble too.
    pub picks: Vec<usize>,
    /// The weight of the average, beside that of the target's mean.
    pub trust: f64,
    /// The out-of-fold predictions of it all.
    pub predictions: Vec<f64>,
}

/// Adds `count` times the candidate that lowers the error of the average most. Each later pick looks at a random half
/// of the rows' `units`, so that candidates which only chance sets apart share the places.
pub fn select(
    candidates: &[Vec<f64>],
    measured: &[f64],
    units: &[usize],
    mean: f64,
    count: usize,
    seed: u64,
) -> Selection {
    let (mut picks, mut average) = (Vec::new(), vec![0.0; measured.len()]);
    for size in 1..=count {
        let joined = |at: usize| -> Vec<f64> {
            average.iter().zip(&candidates[at]).map(|(average, own)| average + (own - average) / size as f64).collect()
        };
        let seed = derive(seed, "pick", size);
        let is_heard = |&row: &usize| size == 1 || derive(seed, "unit", units[row]).is_multiple_of(2);
        let rows: Vec<usize> = (0..measured.len()).filter(is_heard).collect();
        let error =
            |joined: Vec<f64>| rows.iter().map(|&row| joined[row] - measured[row]).map(|gap| gap * gap).sum::<f64>();
        let errors = (0..candidates.len()).map(|at| (error(joined(at)), at));
        let (_, best) = errors.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate");
        average = joined(best);
        picks.push(best);
    }
    let trust = trust(&average, measured, mean);
    Selection { picks, trust, predictions: average.iter().map(|value| trust * value + (1.0 - trust) * mean).collect() }
}

/// The slope of the measured on the predicted values, where it is clearly below 1.
fn trust(predicted: &[f64], measured: &[f64], mean: f64) -> f64 {
    let pairs = || predicted.iter().zip(measured).map(|(predicted, measured)| (predicted - mean, measured - mean));
    let squares: f64 = pairs().map(|(predicted, _)| predicted * predicted).sum();
    let slope = pairs().map(|(predicted, measured)| predicted * measured).sum::<f64>() / squares;
    let standard_error = ofr_data::rmse(measured, predicted) / squares.sqrt();
    if slope + standard_error < 1.0 { slope.max(0.0) } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_that_cancel_are_picked_together() {
        let (measured, units): (Vec<f64>, Vec<usize>) = (0..40).map(|row| (row as f64, row)).unzip();
        let candidates = [9.0, 0.5, -0.6].map(|error| measured.iter().map(|value| value + error).collect());
        assert_eq!(select(&candidates, &measured, &units, 19.5, 2, 0).picks, [1, 2]);
    }

    #[test]
    fn predictions_that_are_twice_too_bold_are_halved() {
        let measured: Vec<f64> = (-50..=50).map(f64::from).collect();
        let selection = select(&[measured.iter().map(|value| 2.0 * value).collect()], &measured, &[0; 101], 0.0, 1, 0);
        assert_eq!((selection.trust, selection.predictions), (0.5, measured));
    }
}
