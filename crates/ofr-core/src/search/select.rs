//! Chooses an average of candidates by their out-of-fold predictions.

use crate::seed::derive;

/// Adds `count` times the candidate that lowers the error of the average most, and returns their positions. Any leading
/// part is a good average too. Each later pick looks at a random half of the rows' `units`, so that candidates which
/// only chance sets apart share the places.
pub fn select(candidates: &[Vec<f64>], measured: &[f64], units: &[usize], count: usize, seed: u64) -> Vec<usize> {
    let (mut picks, mut sums) = (Vec::new(), vec![0.0; measured.len()]);
    for size in 1..=count {
        let seed = derive(seed, "pick", size);
        let is_heard = |&row: &usize| size == 1 || derive(seed, "unit", units[row]).is_multiple_of(2);
        let rows: Vec<usize> = (0..measured.len()).filter(is_heard).collect();
        let mut best = (f64::INFINITY, picks.first().copied().unwrap_or(0));
        for (at, own) in candidates.iter().enumerate().filter(|_| !rows.is_empty()) {
            let gaps = rows.iter().map(|&row| (sums[row] + own[row]) / size as f64 - measured[row]);
            let error: f64 = gaps.map(|gap| gap * gap).sum();
            if error < best.0 {
                best = (error, at);
            }
        }
        sums.iter_mut().zip(&candidates[best.1]).for_each(|(sum, own)| *sum += own);
        picks.push(best.1);
    }
    picks
}

/// The mean of the `picks` among `candidates`, for each row.
pub fn mean_of(candidates: &[Vec<f64>], picks: &[usize]) -> Vec<f64> {
    let of_row = |row: usize| picks.iter().map(|&pick| candidates[pick][row]).sum::<f64>() / picks.len() as f64;
    (0..candidates[0].len()).map(of_row).collect()
}

#[test]
fn errors_that_cancel_are_picked_together() {
    let (measured, units): (Vec<f64>, Vec<usize>) = (0..40).map(|row| (row as f64, row)).unzip();
    let candidates = [9.0, 0.5, -0.75].map(|error| measured.iter().map(|value| value + error).collect());
    let picks = select(&candidates, &measured, &units, 2, 0);
    assert_eq!((mean_of(&candidates, &picks)[1], picks), (0.875, vec![1, 2]));
}
