//! Where the centres of a saved model lie: among the rows, but never on them.

use std::cmp::Ordering;

use ndarray::Array2;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::sample;

/// The rows among which neighbours are sought. In a larger table the centres are as sparse as these.
const MAX_CANDIDATES: usize = 2000;
/// A centre moves by `N_PULLS` of its row's `N_NEIGHBOURS` nearest.
const N_NEIGHBOURS: usize = 8;
const N_PULLS: usize = 3;
/// The longest pull as a share of the way to the neighbour, for one centre a row and for many. Many scatter further, so
/// that they form no cluster around their row.
const SCATTER: f64 = 0.45;
const WIDEST_SCATTER: f64 = 0.7;

/// Each centre is a row's place, pulled a random part of the way to or from some of its neighbours. The parts differ from
/// axis to axis, so that no equation leads back to the rows. Like `places`, the result has a column for a point.
pub fn scatter(places: &Array2<f64>, count: usize, rng: &mut ChaCha8Rng) -> Array2<f64> {
    let mut distinct: Vec<usize> = (0..places.ncols()).collect();
    distinct.sort_by(|&a, &b| places.column(a).iter().partial_cmp(places.column(b)).unwrap_or(Ordering::Equal));
    distinct.dedup_by(|a, b| places.column(*a) == places.column(*b));
    distinct.shuffle(rng);
    let candidates = sample::columns(places, &distinct[..distinct.len().min(MAX_CANDIDATES)]);
    let scatter = (SCATTER * (count as f64 / distinct.len() as f64).sqrt().sqrt()).clamp(SCATTER, WIDEST_SCATTER);

    let ones = vec![1.0; places.nrows()];
    let mut centres = Array2::zeros((places.nrows(), count));
    for (mut centre, &row) in centres.columns_mut().into_iter().zip(distinct.iter().cycle()) {
        let own = places.column(row);
        let mut neighbours = sample::nearest(&candidates, &ones, own, N_NEIGHBOURS + 1);
        neighbours.retain(|&neighbour| distinct[neighbour] != row);
        centre.assign(&own);
        for &neighbour in neighbours.partial_shuffle(rng, N_PULLS).0.iter() {
            let pull = if rng.random() { scatter } else { -scatter };
            for (axis, place) in centre.iter_mut().enumerate() {
                *place += pull * rng.random_range(0.5..1.0) * (candidates[[axis, neighbour]] - own[axis]);
            }
        }
    }
    // As they will be stored.
    centres.mapv(|place| f64::from(place as f32))
}

#[test]
fn centres_keep_their_distance_from_the_rows_even_where_rows_repeat() {
    let mut rng = crate::seed::rng(0, "rows", 0);
    let distinct = Array2::from_shape_simple_fn((8, 40), || rng.random::<f64>());
    let places = sample::columns(&distinct, &(0..400).map(|row| row % 40).collect::<Vec<_>>());
    let distance_to_rows = |point: ndarray::ArrayView1<f64>, rank: usize| {
        let row = sample::nearest(&distinct, &[1.0; 8], point, 2)[rank];
        (&point - &distinct.column(row)).pow2().sum().sqrt()
    };
    let spacing = distinct.columns().into_iter().map(|row| distance_to_rows(row, 1)).sum::<f64>() / 40.0;
    for count in [20, 400] {
        let centres = scatter(&places, count, &mut rng);
        assert!(centres.columns().into_iter().all(|centre| distance_to_rows(centre, 0) > 0.25 * spacing));
    }
}
