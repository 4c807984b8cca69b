//! A rough model that takes milliseconds: a linear fit, and trees on what that leaves.

use ndarray::{Array2, Axis};
use ofr_data::transform::extremes;
use ofr_model::Branch;
use rayon::prelude::*;

use crate::family::trees;
use crate::polynomial::Polynomial;
use crate::problem::Problem;
use crate::seed::{derive, sample};

/// Each row is predicted from the other folds. A small table needs more, to learn from nearly all its rows.
const FOLDS: usize = 4;
const FOLDS_IF_SMALL: usize = 10;
const SMALL_ROWS: usize = 200;
/// A fold learns from at most so many rows and cells.
const MAX_ROWS: usize = 2000;
const MAX_CELLS: usize = 100_000;
/// The trees of a fold: enough to be smooth, and fewer where predicting all rows would take long.
const TREES: (usize, usize) = (2, 12);
const DESCENTS: usize = 1_000_000;
const MIN_LEAF: usize = 3;
/// With fewer rows for each feature, a linear fit is mostly chance.
const ROWS_PER_FEATURE: usize = 3;
const ROWS_AT_ONCE: usize = 4096;

pub struct Pilot<'a> {
    pub problem: &'a Problem<'a>,
    /// Rows that agree here are never predicted from each other.
    pub units: &'a [u32],
    pub seed: u64,
}

impl Pilot<'_> {
    /// The out-of-fold prediction of `targets`, which has a value for every row, for each of the rows `wanted`. It
    /// learns neither from the ascending rows `left_out` nor from the inputs `blanked`.
    pub fn predict(&self, targets: &[f64], wanted: &[usize], left_out: &[usize], blanked: &[usize]) -> Vec<f64> {
        let n_folds = if targets.len() <= SMALL_ROWS { FOLDS_IF_SMALL } else { FOLDS };
        let fold_of = |row: usize| (derive(self.seed, "pilot", self.units[row] as usize) % n_folds as u64) as usize;
        let most_rows = MAX_ROWS.min(MAX_CELLS / trees::n_features(self.problem)).max(SMALL_ROWS);
        let usable: Vec<usize> = (0..targets.len()).filter(|row| left_out.binary_search(row).is_err()).collect();
        let usable = sample(&usable, most_rows * n_folds / (n_folds - 1), self.seed);
        let n_trees = (DESCENTS / wanted.len().max(1)).clamp(TREES.0, TREES.1);

        let mut by_fold = vec![Vec::new(); n_folds];
        wanted.iter().for_each(|&row| by_fold[fold_of(row)].push(row));
        let of_fold = |(fold, tested): (usize, &Vec<usize>)| {
            let train: Vec<usize> = usable.iter().copied().filter(|&row| fold_of(row) != fold).collect();
            // One unit may hold all rows, and then nothing can be out of fold.
            let train = if train.is_empty() { &usable } else { &train };
            self.fit_and_predict(targets, train, tested, blanked, n_trees).into_iter()
        };
        let mut predictions: Vec<_> = by_fold.par_iter().enumerate().map(of_fold).collect();
        wanted.iter().map(|&row| predictions[fold_of(row)].next().expect("each row is in its fold")).collect()
    }

    fn fit_and_predict(
        &self,
        targets: &[f64],
        train: &[usize],
        tested: &[usize],
        blanked: &[usize],
        n_trees: usize,
    ) -> Vec<f64> {
        if tested.is_empty() {
            return Vec::new();
        }
        let mut left_over: Vec<f64> = train.iter().map(|&row| targets[row]).collect();
        let mut inputs = self.problem.inputs_of(train);
        blanked.iter().for_each(|&input| inputs.column_mut(input).fill(0.0));
        let ranges: Vec<_> = inputs.axis_iter(Axis(1)).map(|values| extremes(values.iter().copied())).collect();
        let columns = trees::plain_columns(self.problem, train, &left_over);
        let has_rows = train.len() >= ROWS_PER_FEATURE * trees::n_features(self.problem);
        let linear =
            has_rows.then(|| Polynomial::fit(inputs.view(), self.problem.n_levels(), &left_over, false)).flatten();
        let straight =
            |rows: &Array2<f64>| linear.as_ref().map_or(vec![0.0; rows.nrows()], |fit| fit.predict(rows.view()));
        left_over.iter_mut().zip(straight(&inputs)).for_each(|(value, part)| *value -= part);
        let features = Branch::features(&columns, inputs.view());
        let (forest, target) = trees::of_values(features.view(), &left_over, MIN_LEAF, n_trees, self.seed);

        let mut predictions = Vec::with_capacity(tested.len());
        for rows in tested.chunks(ROWS_AT_ONCE) {
            let mut inputs = self.problem.inputs_of(rows);
            // A mistyped input must not pass for a mistyped target, so the line ends with the training rows.
            for (mut values, &(low, high)) in
                inputs.axis_iter_mut(Axis(1)).zip(&ranges).filter(|(_, range)| range.0 <= range.1)
            {
                values.mapv_inplace(|value| value.clamp(low, high));
            }
            let outputs = forest.predict(Branch::features(&columns, inputs.view()).view());
            predictions
                .extend(straight(&inputs).into_iter().zip(outputs).map(|(part, output)| part + target.inverse(output)));
        }
        predictions
    }
}
