//! Seeded splits that never test on a copy of a training row, its group, or the past.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Dataset, Error};

/// Groups that share a row of identical inputs count as one, as long as this many remain.
const MIN_LINKED_GROUPS: usize = 10;
/// A recipe dominates a table if it has so many times the typical recipe's rows, and one in so many of all: a design's
/// centre point, or a plant's usual recipe.
const DOMINANT: [(usize, usize); 2] = [(3, 8), (10, 50)];

/// Rows of a dataset to learn from and to test on. Both are ascending and not empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

/// Divides any subset of a dataset's rows, keeping each *unit* of related rows on one side.
///
/// Its methods panic on a row that the dataset does not have.
#[derive(Clone, Debug)]
pub struct Splitter {
    units: Vec<u32>,
    times: Option<Vec<f64>>,
    units_are: &'static str,
}

impl Splitter {
    /// Keeps together the rows of a group, and rows with identical inputs unless their recipe dominates the table.
    ///
    /// With times, tests are on later rows. Groups and equal times then stay together, but a
    /// later run at earlier settings is a fair test. The rows of a training group that reach
    /// into the tested period are on neither side.
    pub fn new(dataset: &Dataset) -> Self {
        let n_rows = dataset.n_rows();
        let mut links = Links((0..n_rows as u32).collect());
        if let Some(groups) = &dataset.groups {
            links.join_equal(|a, b| groups[a].cmp(&groups[b]));
        }
        match (&dataset.times, &dataset.groups) {
            (Some(_), Some(_)) => {}
            (Some(times), None) => links.join_equal(|a, b| bits(times[a]).cmp(&bits(times[b]))),
            (None, _) => {
                let inputs = dataset.inputs.as_standard_layout();
                let cells = inputs.as_slice().expect("the layout is standard");
                let width = inputs.ncols();
                let key = |row: usize| cells[row * width..][..width].iter().map(|&value| bits(value));
                let mut joined = links.clone();
                joined.join_equal(|a, b| key(a).cmp(key(b)));
                // Lots that all repeat one plan would merge into one, and the user has asked about new lots.
                if dataset.groups.is_none()
                    || joined.n_sets() >= links.n_sets().min(MIN_LINKED_GROUPS)
                        && joined.largest() <= links.largest().max(n_rows / 2)
                {
                    links = joined;
                }
                if dataset.groups.is_none() {
                    links.free_dominant(dataset.target());
                }
            }
        }
        let units_are = match (&dataset.times, &dataset.groups) {
            (Some(_), Some(_)) => "groups that start at different times",
            (Some(_), None) => "distinct times",
            (None, Some(_)) => "groups",
            (None, None) => "rows with distinct inputs",
        };
        Self { units: (0..n_rows as u32).map(|row| links.root(row)).collect(), times: dataset.times.clone(), units_are }
    }

    /// Plain shuffles: every row is a unit.
    pub fn ungrouped(n_rows: usize) -> Self {
        Self { units: (0..n_rows as u32).collect(), times: None, units_are: "rows" }
    }

    /// The unit of a row, named by its first row in the dataset.
    pub fn unit(&self, row: usize) -> u32 {
        self.units[row]
    }

    /// Whether splits go forward in time, so that `k` folds need `k + 1` units and leave the
    /// earliest rows untested.
    pub fn is_forward(&self) -> bool {
        self.times.is_some()
    }

    /// Into how many parts these rows can be divided at most.
    pub fn n_units(&self, rows: &[usize]) -> usize {
        self.blocks(rows).ends.len()
    }

    /// Refuses rows that cannot be divided into `minimum` parts.
    pub fn require(&self, minimum: usize, rows: &[usize]) -> Result<(), Error> {
        self.at_least(minimum, rows).map(drop)
    }

    /// Tests on about `share` of the rows: random ones, or with times the latest.
    pub fn hold_out(&self, rows: &[usize], share: f64, seed: u64) -> Result<Split, Error> {
        if !(share > 0.0 && share < 1.0) {
            return Err(Error::Setting(format!("the share to hold out must be between 0 and 1, not {share}")));
        }
        let blocks = self.at_least(2, rows)?;
        let goal = share * rows.len() as f64;
        if let Some(times) = &self.times {
            let cut = blocks.nearest_end(rows.len() as f64 - goal, 0, blocks.ends.len() - 2);
            return Ok(blocks.forward(times, blocks.ends[cut], rows.len()));
        }
        let units = blocks.shuffled(seed);
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for unit in &units {
            let brings_closer = test.len() as f64 + unit.len() as f64 / 2.0 <= goal;
            let leaves_some = test.len() + unit.len() < rows.len();
            if brings_closer && leaves_some { &mut test } else { &mut train }.extend_from_slice(unit);
        }
        if test.is_empty() {
            let smallest = units.iter().min_by_key(|unit| unit.len()).expect("there are two units");
            train.retain(|&row| self.units[row] != self.units[smallest[0]]);
            test = smallest.to_vec();
        }
        Ok(Split::sorted(train, test))
    }

    /// `k` folds of about equally many rows. With times, the rows are cut into `k + 1` periods,
    /// and each but the first is tested after training on those before it.
    pub fn folds(&self, rows: &[usize], k: usize, seed: u64) -> Result<Vec<Split>, Error> {
        if k < 2 {
            return Err(Error::Setting(format!("the minimum number of folds is 2, not {k}")));
        }
        if let Some(times) = &self.times {
            return Ok(self.at_least(k.saturating_add(1), rows)?.forward_folds(times, k));
        }
        let blocks = self.at_least(k, rows)?;
        let mut units = blocks.shuffled(seed);
        // The largest go first, so that the small ones can even out the folds.
        units.sort_by_key(|unit| Reverse(unit.len()));
        let mut lightest: BinaryHeap<_> = (0..k).map(|fold| Reverse((0, fold))).collect();
        let mut assigned = Vec::with_capacity(rows.len());
        for unit in units {
            let Reverse((size, fold)) = &mut *lightest.peek_mut().expect("there are folds");
            *size += unit.len();
            assigned.extend(unit.iter().map(|&row| (row, *fold)));
        }
        assigned.sort_unstable();
        let side =
            |fold, tested| assigned.iter().filter(|pair| (pair.1 == fold) == tested).map(|pair| pair.0).collect();
        Ok((0..k).map(|fold| Split { train: side(fold, false), test: side(fold, true) }).collect())
    }

    /// At most `at_most` of the rows, drawn evenly and ascending. Splits of them keep units whole.
    pub fn sample(&self, rows: &[usize], at_most: usize, seed: u64) -> Vec<usize> {
        let mut sample = rows.to_vec();
        if at_most < rows.len() {
            sample.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
            sample.truncate(at_most);
        }
        sample.sort_unstable();
        sample
    }

    fn at_least(&self, minimum: usize, rows: &[usize]) -> Result<Blocks, Error> {
        let blocks = self.blocks(rows);
        match blocks.ends.len() {
            found if found < minimum => Err(Error::TooFewUnits { units: self.units_are, found, minimum }),
            _ => Ok(blocks),
        }
    }

    fn blocks(&self, rows: &[usize]) -> Blocks {
        let mut keyed: Vec<(f64, usize)> = rows.iter().map(|&row| (f64::from(self.units[row]), row)).collect();
        let sort = |keyed: &mut [(f64, usize)]| keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        sort(&mut keyed);
        if let Some(times) = &self.times {
            for unit in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
                let start = unit.iter().map(|pair| times[pair.1]).fold(f64::INFINITY, f64::min);
                unit.iter_mut().for_each(|pair| pair.0 = start);
            }
            sort(&mut keyed);
        }
        let is_end = |&end: &usize| keyed.get(end).is_none_or(|next| next.0 != keyed[end - 1].0);
        Blocks { ends: (1..=keyed.len()).filter(is_end).collect(), rows: keyed.iter().map(|pair| pair.1).collect() }
    }
}

impl Split {
    fn sorted(mut train: Vec<usize>, mut test: Vec<usize>) -> Self {
        train.sort_unstable();
        test.sort_unstable();
        Self { train, test }
    }
}

/// Rows in runs that cannot be divided. With times, the runs are in the order of their start.
struct Blocks {
    rows: Vec<usize>,
    ends: Vec<usize>,
}

impl Blocks {
    fn shuffled(&self, seed: u64) -> Vec<&[usize]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let mut runs: Vec<_> = starts.zip(&self.ends).map(|(&start, &end)| &self.rows[start..end]).collect();
        runs.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        runs
    }

    /// The run among `first..=last` that ends nearest to `position`.
    fn nearest_end(&self, position: f64, first: usize, last: usize) -> usize {
        let after = self.ends.partition_point(|&end| (end as f64) < position).clamp(first, last);
        let before = after.saturating_sub(1).max(first);
        let distance = |run: usize| (self.ends[run] as f64 - position).abs();
        if distance(before) < distance(after) { before } else { after }
    }

    fn forward(&self, times: &[f64], start: usize, end: usize) -> Split {
        let test = self.rows[start..end].to_vec();
        let first_tested = test.iter().map(|&row| times[row]).fold(f64::INFINITY, f64::min);
        let train = self.rows[..start].iter().copied().filter(|&row| times[row] < first_tested);
        Split::sorted(train.collect(), test)
    }

    fn forward_folds(&self, times: &[f64], k: usize) -> Vec<Split> {
        let mut cuts = Vec::with_capacity(k + 1);
        let mut first_free = 0;
        for fold in 0..k {
            let position = self.rows.len() as f64 * (fold + 1) as f64 / (k + 1) as f64;
            let run = self.nearest_end(position, first_free, self.ends.len() - 1 - (k - fold));
            cuts.push(self.ends[run]);
            first_free = run + 1;
        }
        cuts.push(self.rows.len());
        cuts.windows(2).map(|cut| self.forward(times, cut[0], cut[1])).collect()
    }
}

/// Disjoint sets of rows, each named by its first row.
#[derive(Clone)]
struct Links(Vec<u32>);

impl Links {
    fn n_sets(&self) -> usize {
        self.0.iter().enumerate().filter(|&(row, &parent)| row == parent as usize).count()
    }

    fn largest(&mut self) -> usize {
        let mut sizes = vec![0; self.0.len()];
        (0..self.0.len() as u32).for_each(|row| sizes[self.root(row) as usize] += 1);
        sizes.into_iter().max().unwrap_or(0)
    }

    /// Breaks up each set that is far larger than the typical one, and whose targets differ. Held together, it would
    /// be missing from most tests, or from the training of one, though the saved model knows it and new rows will run it.
    fn free_dominant(&mut self, target: &[f64]) {
        let roots: Vec<usize> = (0..self.0.len() as u32).map(|row| self.root(row) as usize).collect();
        let (mut sizes, mut varies) = (vec![0; roots.len()], vec![false; roots.len()]);
        for (row, &root) in roots.iter().enumerate() {
            sizes[root] += 1;
            varies[root] |= bits(target[row]) != bits(target[root]);
        }
        let mut ascending: Vec<usize> = sizes.iter().copied().filter(|&size| size > 0).collect();
        ascending.sort_unstable();
        let Some(typical) = ascending.get(ascending.len().saturating_sub(1) / 2) else { return };
        let [centre, usual] = DOMINANT.map(|(times, one_in)| (times * typical).max(roots.len().div_ceil(one_in)));
        let least = centre.min(usual);
        for (row, &root) in roots.iter().enumerate() {
            self.0[row] = if sizes[root] >= least && varies[root] { row } else { root } as u32;
        }
    }

    fn root(&mut self, mut row: u32) -> u32 {
        while self.0[row as usize] != row {
            let grandparent = self.0[self.0[row as usize] as usize];
            self.0[row as usize] = grandparent;
            row = grandparent;
        }
        row
    }

    fn join_equal(&mut self, compare: impl Fn(usize, usize) -> std::cmp::Ordering) {
        let mut order: Vec<usize> = (0..self.0.len()).collect();
        order.sort_unstable_by(|&a, &b| compare(a, b));
        for pair in order.windows(2).filter(|pair| compare(pair[0], pair[1]).is_eq()) {
            let (a, b) = (self.root(pair[0] as u32), self.root(pair[1] as u32));
            self.0[a.max(b) as usize] = a.min(b);
        }
    }
}

/// Equal for equal numbers, both zeros included, and for all missing values.
pub(crate) fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}
