//! The floor and the ceiling that a target keeps to.

use ofr_data::transform::sorted;

/// Rows pile up at an end if it holds this many, and this many times as many as the values next to it do.
const PILE_ROWS: usize = 4;
const TIMES_NEIGHBOURS: usize = 3;
const NEIGHBOURS: usize = 3;
/// A target with no more values than this is a grade or a flag, and its scale ends where they do.
const GRADES: usize = 2;

/// An end at which `targets` pile up is a limit. So is 0 for a target that was never negative, unless the model
/// `is_straight` and so shows no sign of slowing down before it.
pub fn of(targets: &[f64], is_straight: bool) -> (f64, f64) {
    let ascending = sorted(targets.to_vec());
    let mut counts: Vec<usize> = ascending.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
    let (low, high) = (ascending[0], ascending[ascending.len() - 1]);
    let floor = match low >= 0.0 && !is_straight {
        _ if piles_up(&counts) => low,
        true => 0.0,
        false => f64::MIN,
    };
    counts.reverse();
    (floor, if piles_up(&counts) { high } else { f64::MAX })
}

/// `counts` are those of the distinct values, from one end on.
fn piles_up(counts: &[usize]) -> bool {
    let neighbours = &counts[1..counts.len().min(1 + NEIGHBOURS)];
    let is_high = counts[0] * neighbours.len() >= TIMES_NEIGHBOURS * neighbours.iter().sum::<usize>();
    counts[0] >= PILE_ROWS && (is_high || counts.len() <= GRADES)
}

#[test]
fn a_pile_is_a_limit_and_rounding_is_none() {
    let yields: Vec<f64> = (80..110).map(|value| f64::from(value.min(100))).collect();
    assert_eq!([of(&yields, false), of(&yields, true)], [(0.0, 100.0), (f64::MIN, 100.0)]);
    let rounded: Vec<f64> = (0..60).map(|row| f64::from(row / 6 - 3)).collect();
    assert_eq!(of(&rounded, false), (f64::MIN, f64::MAX));
}
