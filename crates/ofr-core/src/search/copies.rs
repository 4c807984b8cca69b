//! Rows that a table holds more than once, target and all. Where there are many, the next rows will repeat some too.
//!
//! Copies never straddle a fold, so the folds alone cannot show that remembering a row pays.

use std::collections::BTreeMap;

/// A smaller share of copies is not worth the room. With a larger one the table is a plan run several times, and the
/// user asks about new settings.
const SHARES: std::ops::Range<f64> = 0.05..0.6;

/// Those of `rows` that have a copy, if they are a share that matters. Rows of one unit have the same inputs.
pub fn copied(rows: &[usize], units: &[usize], targets: &[f64]) -> Vec<usize> {
    let mut counts = BTreeMap::<(usize, u64), usize>::new();
    let key = |at: usize| (units[at], targets[rows[at]].to_bits());
    (0..rows.len()).for_each(|at| *counts.entry(key(at)).or_default() += 1);
    let copied: Vec<usize> = (0..rows.len()).filter(|&at| counts[&key(at)] > 1).map(|at| rows[at]).collect();
    if SHARES.contains(&(copied.len() as f64 / rows.len() as f64)) { copied } else { Vec::new() }
}

#[test]
fn only_whole_copies_count_and_only_in_a_minority() {
    let (rows, targets) = ([0, 1, 2, 3, 4], [1.0, 1.0, 2.0, 3.0, 1.0]);
    assert_eq!(copied(&rows, &[0, 0, 2, 2, 4], &targets), [0, 1]);
    assert!(copied(&rows, &[0, 0, 2, 2, 0], &targets).is_empty());
}
