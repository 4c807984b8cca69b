//! Finds the inputs whose shares add up to the same total in every run.

use ofr_data::transform::extremes;

/// The parts of a mixture are sought among so many neighbouring columns, whose subsets are all tried.
const NEIGHBOURS: usize = 16;
/// Only so many columns are looked at.
const MOST_COLUMNS: usize = 64;
/// Sums may differ by this share of the total, as thirds written with two decimals do.
const ROUNDING: f64 = 0.011;
/// Each part must vary this many times as much as the sum does, or it only hides in that rounding.
const LEAST_VARIATION: f64 = 10.0;
/// A total other than 1 or 100 could be chance, unless it holds in so many runs.
const CONVINCING_RUNS: usize = 8;

#[derive(Debug, PartialEq)]
pub struct Mixture {
    pub inputs: Vec<usize>,
    pub total: f64,
}

/// From each input's value in every run, or `None` for an input that cannot be a part. No two share an input.
pub fn find(columns: &[Option<Vec<f64>>]) -> Vec<Mixture> {
    let mut parts: Vec<Part> = columns.iter().enumerate().filter_map(Part::new).take(MOST_COLUMNS).collect();
    let mut mixtures = Vec::new();
    while !parts.is_empty() {
        let (first, n_others) = (parts.remove(0), parts.len().min(NEIGHBOURS - 1));
        let mut best: Option<(f64, Mixture)> = None;
        for subset in 1..1_u32 << n_others {
            let others = (0..n_others).filter(|other| subset >> other & 1 == 1).map(|other| &parts[other]);
            let found = mixture_of(&[&first].into_iter().chain(others).collect::<Vec<_>>());
            if let Some(found) = found.filter(|own| best.as_ref().is_none_or(|best| own.0 + 1e-9 < best.0)) {
                best = Some(found);
            }
        }
        if let Some((_, mixture)) = best {
            parts.retain(|part| !mixture.inputs.contains(&part.input));
            mixtures.push(mixture);
        }
    }
    mixtures
}

/// An input that varies, and is never negative or missing.
struct Part<'a> {
    input: usize,
    values: &'a [f64],
    width: f64,
}

impl<'a> Part<'a> {
    fn new((input, values): (usize, &'a Option<Vec<f64>>)) -> Option<Self> {
        let values = values.as_deref().filter(|values| values.iter().all(|&value| value >= 0.0))?;
        let (low, high) = extremes(values.iter().copied());
        (low < high).then_some(Self { input, values, width: high - low })
    }
}

/// The mixture of `parts` if they are one, after the share of its total by which their sums differ.
fn mixture_of(parts: &[&Part]) -> Option<(f64, Mixture)> {
    let narrowest = parts.iter().map(|part| part.width).fold(f64::MAX, f64::min);
    let (n_runs, mut low, mut high) = (parts[0].values.len(), f64::MAX, f64::MIN);
    for run in 0..n_runs {
        let sum: f64 = parts.iter().map(|part| part.values[run]).sum();
        (low, high) = (low.min(sum), high.max(sum));
        if high - low > (ROUNDING * high).min(narrowest / LEAST_VARIATION) {
            return None;
        }
    }
    let usual = [1.0, 100.0].into_iter().find(|total| (low * (1.0 - 1e-9)..=high * (1.0 + 1e-9)).contains(total));
    // Twelve digits drop what adding has left behind.
    let other = format!("{:.11e}", low.midpoint(high)).parse().ok().filter(|_| n_runs >= CONVINCING_RUNS);
    let total = usual.or(other)?;
    Some(((high - low) / total, Mixture { inputs: parts.iter().map(|part| part.input).collect(), total }))
}

#[test]
fn parts_are_found_among_other_columns_and_chance_sums_are_not() {
    let columns = [[1.0, 0.0, 0.333, 0.5], [1.0, 2.0, 3.0, 2.0], [0.0, 0.2, 0.333, 0.5], [3.0, 2.0, 1.0, 2.0]];
    let mut columns = columns.map(|values| Some(values.to_vec())).to_vec();
    assert_eq!(find(&columns), []);
    columns.extend([Some(vec![0.0, 0.8, 0.333, 0.0]), Some(vec![0.001, 0.0, 0.0, 0.002])]);
    assert_eq!(find(&columns), [Mixture { inputs: vec![0, 2, 4], total: 1.0 }]);
}
