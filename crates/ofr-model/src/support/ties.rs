//! Combinations of two columns that the training rows avoid, whatever the shape of their relation.

use ofr_data::transform::extremes;
use serde::Serialize;

const MAX_TIES: usize = 32;
const MAX_LEVEL_BINS: usize = u32::BITS as usize;
const MAX_QUANTILE_BINS: usize = 16;
/// The rows that a cell of two independent columns should hold, and that empty cells must lack beyond chance.
const ROWS_PER_CELL: usize = 8;
/// An extent goes beyond its outermost values by this many of their mean gaps, as further rows might.
const MARGIN: f64 = 4.0;

/// A grid over two columns, with the cells that hold rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tie {
    /// Their positions in the schema.
    pub inputs: [usize; 2],
    /// For each of the two, the values at which a new bin starts.
    pub(crate) cuts: [Vec<f64>; 2],
    /// For each bin of the first, a bit for each bin of the second.
    pub(crate) occupied: Vec<u32>,
    /// For each of the two and each of its bins, how far the other one goes there. A cell may be nearly empty.
    pub(crate) extents: [Vec<(f64, f64)>; 2],
}

/// One column of the sample, cut into bins.
pub struct Binned<'a> {
    input: usize,
    values: &'a [f64],
    cuts: Vec<f64>,
    bins: Vec<Option<u8>>,
}

impl<'a> Binned<'a> {
    pub fn new(input: usize, values: &'a [f64], sorted: &[f64], spans: &[(f64, f64)]) -> Self {
        let mut cuts: Vec<f64> = if spans.len() <= MAX_LEVEL_BINS && spans.iter().all(|(low, high)| low == high) {
            spans.windows(2).map(|pair| pair[0].1.midpoint(pair[1].0)).collect()
        } else {
            let n_bins = (sorted.len() / ROWS_PER_CELL).isqrt().min(MAX_QUANTILE_BINS);
            (1..n_bins).map(|part| sorted[part * sorted.len() / n_bins]).filter(|&cut| cut > sorted[0]).collect()
        };
        cuts.dedup();
        let bins = values.iter().map(|&value| (!value.is_nan()).then(|| bin(&cuts, value) as u8)).collect();
        Self { input, values, cuts, bins }
    }

    fn extents_of(&self, other: &Self) -> Vec<(f64, f64)> {
        let mut by_bin = vec![Vec::new(); self.cuts.len() + 1];
        for (bin, &value) in self.bins.iter().zip(other.values).filter(|(_, value)| !value.is_nan()) {
            bin.iter().for_each(|&bin| by_bin[usize::from(bin)].push(value));
        }
        let extent = |values: Vec<f64>| {
            let share = MARGIN / values.len().max(1) as f64;
            let (low, high) = if values.is_empty() { (0.0, 0.0) } else { extremes(values) };
            (low - share * (high - low), high + share * (high - low))
        };
        by_bin.into_iter().map(extent).collect()
    }
}

/// The pairs whose empty cells are most clearly no accident.
pub fn strongest(columns: &[Binned]) -> Vec<Tie> {
    let pairs =
        columns.iter().enumerate().flat_map(|(at, first)| columns[..at].iter().map(move |other| (other, first)));
    let mut grids: Vec<_> = pairs.filter_map(|(first, second)| Some((grid(first, second)?, first, second))).collect();
    grids.sort_by(|((a, _), ..), ((b, _), ..)| b.total_cmp(a));
    let tie = |((_, occupied), first, second): (_, &Binned, &Binned)| Tie {
        inputs: [first.input, second.input],
        cuts: [first.cuts.clone(), second.cuts.clone()],
        occupied,
        extents: [first.extents_of(second), second.extents_of(first)],
    };
    grids.into_iter().take(MAX_TIES).map(tie).collect()
}

impl Tie {
    /// Whether training rows combine the two as `row` does.
    pub fn allows(&self, row: &[f64]) -> bool {
        let [first, second] = [0, 1].map(|side| bin(&self.cuts[side], row[self.inputs[side]]));
        let holds = |(low, high): (f64, f64), side: usize| (low..=high).contains(&row[self.inputs[side]]);
        self.occupied[first] >> second & 1 == 1 && holds(self.extents[0][first], 1) && holds(self.extents[1][second], 0)
    }

    pub(crate) fn fits(&self, n_inputs: usize) -> bool {
        self.inputs.iter().all(|&input| input < n_inputs)
            && self.occupied.len() == self.cuts[0].len() + 1
            && self.extents.iter().zip(&self.cuts).all(|(extents, cuts)| extents.len() == cuts.len() + 1)
            && self.cuts[1].len() < MAX_LEVEL_BINS
    }
}

/// The rows that independent columns would have put in the empty cells, and the occupied cells. `None` if chance
/// explains the empty ones.
fn grid(first: &Binned, second: &Binned) -> Option<(f64, Vec<u32>)> {
    let mut occupied = vec![0_u32; first.cuts.len() + 1];
    let mut counts = [[0_u32; MAX_LEVEL_BINS]; 2];
    for (a, b) in first.bins.iter().zip(&second.bins).filter_map(|(a, b)| a.zip(*b)) {
        occupied[usize::from(a)] |= 1 << b;
        counts[0][usize::from(a)] += 1;
        counts[1][usize::from(b)] += 1;
    }
    let n_rows = f64::from(counts[0].iter().sum::<u32>().max(1));
    let (mut lacking, mut by_chance) = (0.0, 0.0);
    for (&cells, &in_line) in occupied.iter().zip(&counts[0]) {
        for (b, &in_column) in counts[1][..=second.cuts.len()].iter().enumerate() {
            let expected = f64::from(in_line) * f64::from(in_column) / n_rows;
            lacking += if cells >> b & 1 == 0 { expected } else { 0.0 };
            by_chance += expected * libm::exp(-expected);
        }
    }
    (lacking > 2.0 * by_chance + ROWS_PER_CELL as f64).then_some((lacking, occupied))
}

fn bin(cuts: &[f64], value: f64) -> usize {
    cuts.partition_point(|&cut| cut <= value)
}
