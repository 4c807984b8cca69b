//! Trees, averaged or boosted. They are local where networks and kernels are smooth, so the three blend well.

mod grow;

use ndarray::{Array2, ArrayView2};
use ofr_data::Split;
use ofr_data::transform::{
    CategoryTransform, ColumnTransform, NumberStyle, NumberTransform, Scaling, TargetTransform, mean_and_deviation,
};
use ofr_model::{Branch, Ensemble, Forest, Learner};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::seed::{self, sample};
use grow::{Grower, Shape};

/// An export steps through this many levels for every row, and deeper leaves are rare.
const MAX_DEPTH: usize = 24;
/// A training holds at most this many features in memory.
const MAX_CELLS: usize = 8 << 20;
/// A file names a feature in 16 bits.
pub const MAX_FEATURES: usize = 60_000;
/// Each boosted tree learns from this share of the rows, and from no more than so many.
const BOOSTED_SHARE: f64 = 0.6;
const BOOSTED_ROWS: usize = 12_000;
/// Boosting ends once this share of its trees has brought no better validation error.
const PATIENCE: f64 = 0.15;
/// The time of one row in one level of a tree: for each feature and threshold, and besides. In multiply-adds.
const WORK_PER_COMPARISON: f64 = 8.0;
const WORK_PER_VISIT: f64 = 150.0;

/// The training of a sum of trees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreesTask {
    /// How the trees work together.
    pub combination: Combination,
    /// The most trees.
    pub n_trees: usize,
    /// How far the target is bent, from 0 (straight) to 1 (logarithm).
    pub bend: f64,
    /// Its position in [`Problem::splits`].
    pub split: usize,
    /// The seed of the sample and of the thresholds.
    pub seed: u64,
    /// Trains on a sample of at most this many rows.
    pub max_rows: usize,
}

/// How trees work together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Combination {
    /// Deep trees each learn the target, as extra trees do.
    Averaged {
        /// The fewest rows in a leaf.
        min_leaf: usize,
    },
    /// Shallow trees each learn what those before have left. Validation rows, if there are any, say when to stop.
    Boosted {
        /// The levels of splits.
        depth: usize,
        /// The share of what is left that one tree takes.
        rate: f32,
    },
}

impl TreesTask {
    pub(crate) fn work(&self, problem: &Problem) -> f64 {
        let n_rows = problem.splits[self.split].train.len().min(self.max_rows) as f64;
        let (n_rows, depth) = match self.combination {
            Combination::Averaged { min_leaf } => (n_rows, 1.3 * libm::log2(2.0 + n_rows / min_leaf as f64)),
            Combination::Boosted { depth, .. } => ((BOOSTED_SHARE * n_rows).min(BOOSTED_ROWS as f64), depth as f64),
        };
        let n_comparisons = n_features(problem).next_multiple_of(8) * (1 + self.shape(problem).n_thresholds);
        self.n_trees as f64 * n_rows * depth * (WORK_PER_VISIT + WORK_PER_COMPARISON * n_comparisons as f64)
    }

    pub(super) fn run(&self, problem: &Problem, should_stop: &dyn Fn() -> bool) -> Outcome {
        let Split { train, test: validation } = &problem.splits[self.split];
        let rows = sample(train, self.max_rows.min(MAX_CELLS / n_features(problem)), self.seed);
        let measured = problem.targets_of(&rows);
        let mut target = TargetTransform::standard(&measured, self.bend);
        let columns = plain_columns(problem, &rows, &measured);
        let [train, validation] = [&rows, validation].map(|rows| Examples {
            features: Branch::features(&columns, problem.inputs_of(rows).view()),
            targets: problem.targets_of(rows).into_iter().map(|value| target.forward(value)).collect(),
        });
        let shape = self.shape(problem);
        let forest = match self.combination {
            Combination::Averaged { .. } => averaged(&train, shape, self.n_trees, self.seed, should_stop),
            Combination::Boosted { .. } => boosted(&train, validation, shape, self.n_trees, self.seed, should_stop),
        };
        if self.bend > 0.0 {
            target.remove_bias(&forest.predict(train.features.view()), &measured);
        }
        let kept_at = forest.trees.len() as f64 / self.n_trees as f64;
        let outcome = Outcome::of(problem, self.split, Ensemble::of(columns, target, Learner::Forest(forest)));
        Outcome { kept_at, was_cut: should_stop(), ..outcome }
    }

    fn shape(&self, problem: &Problem) -> Shape {
        match self.combination {
            Combination::Averaged { min_leaf } => deep(min_leaf),
            Combination::Boosted { depth, rate } => {
                // Many features give enough choice with one threshold each.
                let n_thresholds = if n_features(problem) <= 32 { 3 } else { 1 };
                Shape { max_depth: depth, min_leaf: 3, feature_share: 0.5, n_thresholds, prior_rows: 2.0, rate }
            }
        }
    }
}

/// Rows of features, and what the trees are to learn of each.
struct Examples {
    features: Array2<f32>,
    targets: Vec<f32>,
}

/// An upper bound on the features of [`plain_columns`], but for the flags of missing values.
pub fn n_features(problem: &Problem) -> usize {
    problem.n_levels().iter().map(|n_levels| n_levels.map_or(1, CategoryTransform::most_features)).sum()
}

/// Numbers standardized, and categories as indicators. No function is taken that an export could round differently.
pub fn plain_columns(problem: &Problem, rows: &[usize], targets: &[f64]) -> Vec<ColumnTransform> {
    let style = NumberStyle { scaling: Scaling::Standard, log: false, n_ramps: 0 };
    let mut columns = Vec::new();
    for (column, n_levels) in problem.n_levels().iter().enumerate() {
        let values = problem.column_of(column, rows);
        columns.push(match *n_levels {
            Some(n_levels) => ColumnTransform::Category(CategoryTransform::fit(&values, targets, n_levels)),
            None => ColumnTransform::Number(NumberTransform::fit(&values, style)),
        });
    }
    columns
}

/// Averaged trees for any `targets` of rows with these `features`, and the way from their output to those targets.
pub fn of_values(
    features: ArrayView2<f32>,
    targets: &[f64],
    min_leaf: usize,
    n_trees: usize,
    seed: u64,
) -> (Forest, TargetTransform) {
    let (center, spread) = mean_and_deviation(targets);
    let target = TargetTransform { center, spread, low: f64::MIN, high: f64::MAX, log_shift: None };
    let examples = Examples {
        features: features.to_owned(),
        targets: targets.iter().map(|&value| target.forward(value)).collect(),
    };
    (averaged(&examples, Shape { feature_share: 1.0, ..deep(min_leaf) }, n_trees, seed, &|| false), target)
}

fn deep(min_leaf: usize) -> Shape {
    Shape { max_depth: MAX_DEPTH, min_leaf, feature_share: 0.6, n_thresholds: 1, prior_rows: 0.0, rate: 1.0 }
}

fn averaged(train: &Examples, shape: Shape, n_trees: usize, seed: u64, should_stop: &dyn Fn() -> bool) -> Forest {
    let (grower, mut rng) = (Grower::new(train.features.view()), seed::rng(seed, "trees", 0));
    let mut trees = Vec::new();
    while trees.len() < n_trees && (trees.is_empty() || !should_stop()) {
        let mut rows: Vec<u32> = (0..train.targets.len() as u32).collect();
        trees.push(grower.grow(&train.targets, &mut rows, shape, &mut rng));
    }
    let n_trees = trees.len() as f32;
    trees.iter_mut().flatten().filter(|node| node.left == 0).for_each(|leaf| leaf.value /= n_trees);
    Forest { trees }
}

fn boosted(
    train: &Examples,
    mut validation: Examples,
    shape: Shape,
    n_trees: usize,
    seed: u64,
    should_stop: &dyn Fn() -> bool,
) -> Forest {
    let (grower, mut rng) = (Grower::new(train.features.view()), seed::rng(seed, "trees", 0));
    let (mut left_over, mut rows) = (train.targets.clone(), Vec::from_iter(0..train.targets.len() as u32));
    let n_sampled = ((BOOSTED_SHARE * rows.len() as f64).ceil() as usize).min(BOOSTED_ROWS);
    let (mut trees, mut n_best, mut least_error) = (Vec::new(), 1, f64::INFINITY);
    while trees.len() < n_trees && (trees.is_empty() || !should_stop()) {
        let (sampled, _) = rows.partial_shuffle(&mut rng, n_sampled);
        let tree = Forest { trees: vec![grower.grow(&left_over, sampled, shape, &mut rng)] };
        subtract(&mut left_over, &tree.predict(train.features.view()));
        subtract(&mut validation.targets, &tree.predict(validation.features.view()));
        trees.extend(tree.trees);
        let error: f64 = validation.targets.iter().map(|&error| f64::from(error * error)).sum();
        if error <= least_error {
            (n_best, least_error) = (trees.len(), error);
        } else if (trees.len() - n_best) as f64 > PATIENCE * n_trees as f64 {
            break;
        }
    }
    trees.truncate(n_best);
    Forest { trees }
}

fn subtract(values: &mut [f32], amounts: &[f32]) {
    values.iter_mut().zip(amounts).for_each(|(value, amount)| *value -= amount);
}
