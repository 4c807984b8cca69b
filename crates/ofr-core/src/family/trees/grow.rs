//! Grows one regression tree on random thresholds, which is faster than seeking the best and averages out smoother.

use std::ops::Range;

use ndarray::ArrayView2;
use ofr_model::Node;
use rand::{Rng, RngExt};
use rand_chacha::ChaCha8Rng;

/// Features that are compared together. Each has its own sum, so the result does not depend on the CPU.
const LANES: usize = 8;
/// A node whose thresholds all leave too few rows on one side draws again, this many times in all.
const ATTEMPTS: usize = 3;

type Block = [f32; LANES];

/// How a tree grows.
#[derive(Clone, Copy)]
pub struct Shape {
    pub max_depth: usize,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// The chance that a node prefers a feature. It takes another only if none of those splits it.
    pub feature_share: f64,
    /// Thresholds that a node tries for each feature.
    pub n_thresholds: usize,
    /// A leaf's value is its targets' sum over this many more than its rows, which draws small leaves toward 0.
    pub prior_rows: f32,
    /// The factor on every leaf's value.
    pub rate: f32,
}

/// Rows of features, padded to whole blocks.
pub struct Grower {
    blocks: Vec<Block>,
    width: usize,
    n_features: usize,
}

#[derive(Clone, Copy)]
struct Cut {
    gain: f32,
    feature: usize,
    threshold: f32,
}

impl Grower {
    pub fn new(features: ArrayView2<f32>) -> Self {
        let (n_features, width) = (features.ncols(), features.ncols().div_ceil(LANES));
        let mut blocks = vec![[0.0; LANES]; features.nrows() * width];
        for (blocks, row) in blocks.chunks_exact_mut(width).zip(features.rows()) {
            blocks.as_flattened_mut().iter_mut().zip(row).for_each(|(cell, &value)| *cell = value);
        }
        Self { blocks, width, n_features }
    }

    /// A tree for the `targets` of `rows`, which it reorders.
    pub fn grow(&self, targets: &[f32], rows: &mut [u32], shape: Shape, rng: &mut ChaCha8Rng) -> Vec<Node> {
        // The rows and the depth of each node, level by level.
        let mut queue: Vec<(Range<usize>, usize)> = vec![(0..rows.len(), 0)];
        let mut nodes = Vec::new();
        while let Some((range, depth)) = queue.get(nodes.len()).cloned() {
            let rows = &mut rows[range.clone()];
            let sum: f32 = rows.iter().map(|&row| targets[row as usize]).sum();
            let is_pure = rows.iter().all(|&row| targets[row as usize] == targets[rows[0] as usize]);
            let n_attempts =
                if depth < shape.max_depth && rows.len() >= 2 * shape.min_leaf && !is_pure { ATTEMPTS } else { 0 };
            match (0..n_attempts).find_map(|_| self.best_cut(targets, rows, sum, shape, rng)) {
                None => {
                    let value = shape.rate * sum / (rows.len() as f32 + shape.prior_rows);
                    nodes.push(Node { feature: 0, value, left: 0 });
                }
                Some(cut) => {
                    let middle = range.start + self.partition(rows, cut);
                    nodes.push(Node { feature: cut.feature as u32, value: cut.threshold, left: queue.len() as u32 });
                    queue.extend([(range.start..middle, depth + 1), (middle..range.end, depth + 1)]);
                }
            }
        }
        nodes
    }

    fn best_cut(&self, targets: &[f32], rows: &[u32], sum: f32, shape: Shape, rng: &mut ChaCha8Rng) -> Option<Cut> {
        let (n_rows, min_leaf) = (rows.len() as f32, shape.min_leaf as f32);
        let (mut preferred, mut other): (Option<Cut>, Option<Cut>) = (None, None);
        for block in 0..self.width {
            let (lowest, highest) = self.extremes(rows, block);
            if lowest == highest {
                continue;
            }
            let is_preferred = rng.next_u64().to_le_bytes().map(|byte| f64::from(byte) < 256.0 * shape.feature_share);
            for _ in 0..shape.n_thresholds {
                let thresholds = self.thresholds(rows, block, (lowest, highest), rng);
                let (sums, counts) = self.left_of(targets, rows, block, thresholds);
                for lane in 0..LANES.min(self.n_features - block * LANES) {
                    let (left, n_left) = (sums[lane], counts[lane]);
                    if n_left < min_leaf || n_rows - n_left < min_leaf {
                        continue;
                    }
                    let gain = left * left / (n_left + shape.prior_rows)
                        + (sum - left) * (sum - left) / (n_rows - n_left + shape.prior_rows);
                    let best = if is_preferred[lane] { &mut preferred } else { &mut other };
                    if best.is_none_or(|best| gain > best.gain) {
                        *best = Some(Cut { gain, feature: block * LANES + lane, threshold: thresholds[lane] });
                    }
                }
            }
        }
        preferred.or(other)
    }

    /// Between two random rows, so that they follow a skewed column; or anywhere, where those two agree.
    fn thresholds(&self, rows: &[u32], block: usize, ends: (Block, Block), rng: &mut ChaCha8Rng) -> Block {
        let [a, b] = [(); 2].map(|()| self.block(rows[rng.random_range(0..rows.len() as u32) as usize], block));
        let shares = rng.next_u64().to_le_bytes().map(|byte| (f32::from(byte) + 0.5) / 256.0);
        std::array::from_fn(|lane| {
            let (from, to) = if a[lane] == b[lane] { (ends.0[lane], ends.1[lane]) } else { (a[lane], b[lane]) };
            from + shares[lane] * (to - from)
        })
    }

    fn extremes(&self, rows: &[u32], block: usize) -> (Block, Block) {
        let (mut lowest, mut highest) = ([f32::MAX; LANES], [f32::MIN; LANES]);
        for &row in rows {
            let values = self.block(row, block);
            for lane in 0..LANES {
                lowest[lane] = if values[lane] < lowest[lane] { values[lane] } else { lowest[lane] };
                highest[lane] = if values[lane] > highest[lane] { values[lane] } else { highest[lane] };
            }
        }
        (lowest, highest)
    }

    /// The sum of the targets and the number of the rows at or below each threshold.
    fn left_of(&self, targets: &[f32], rows: &[u32], block: usize, thresholds: Block) -> (Block, Block) {
        let (mut sums, mut counts) = ([0.0; LANES], [0.0; LANES]);
        for &row in rows {
            let (values, target) = (self.block(row, block), targets[row as usize]);
            for lane in 0..LANES {
                let is_left = if values[lane] <= thresholds[lane] { 1.0 } else { 0.0 };
                sums[lane] += is_left * target;
                counts[lane] += is_left;
            }
        }
        (sums, counts)
    }

    /// Moves the rows of the left side to the front, and counts them.
    fn partition(&self, rows: &mut [u32], cut: Cut) -> usize {
        let mut n_left = 0;
        for at in 0..rows.len() {
            let is_left = self.block(rows[at], cut.feature / LANES)[cut.feature % LANES] <= cut.threshold;
            rows.swap(at, n_left);
            n_left += usize::from(is_left);
        }
        n_left
    }

    #[inline(always)]
    fn block(&self, row: u32, block: usize) -> &Block {
        &self.blocks[row as usize * self.width + block]
    }
}

#[test]
fn a_tree_finds_a_step_and_keeps_its_leaves_large_enough() {
    let features =
        ndarray::Array2::from_shape_fn((40, 9), |(row, column)| if column == 8 { (row / 10) as f32 } else { 0.0 });
    let targets: Vec<f32> = (0..40).map(|row| if row < 30 { 1.0 } else { 5.0 }).collect();
    let grown = |min_leaf| {
        let shape = Shape { max_depth: 9, min_leaf, feature_share: 0.5, n_thresholds: 8, prior_rows: 0.0, rate: 1.0 };
        let mut rows: Vec<u32> = (0..40).collect();
        let tree = Grower::new(features.view()).grow(&targets, &mut rows, shape, &mut crate::seed::rng(0, "", 0));
        ofr_model::Forest { trees: vec![tree] }.predict(features.view())
    };
    assert_eq!(grown(10), targets);
    assert_eq!(grown(11), [[1.0; 20], [3.0; 20]].concat());
}
