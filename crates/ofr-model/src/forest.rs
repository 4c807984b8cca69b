//! A sum of regression trees.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

/// Rows that descend a tree side by side, so that their memory reads overlap.
const ROWS_ABREAST: usize = 8;

/// The output is the sum, in f32 and in order, of the leaf that a row reaches in each tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    /// The nodes of each tree, level by level from its root.
    pub trees: Vec<Vec<Node>>,
}

/// A split or a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The feature that a split looks at; 0 in a leaf.
    pub feature: u32,
    /// A split's threshold, or a leaf's output.
    pub value: f32,
    /// 0 in a leaf. A feature of at most `value` leads to this node, and a higher one to the node after it.
    pub left: u32,
}

impl Node {
    /// As files hold it: 0 for a leaf, and else one more than the feature.
    pub(crate) fn split(self) -> u16 {
        if self.left == 0 { 0 } else { self.feature as u16 + 1 }
    }
}

impl Forest {
    /// The nodes of all trees.
    pub fn n_nodes(&self) -> usize {
        self.trees.iter().map(Vec::len).sum()
    }

    /// One output for each row of `features`.
    pub fn predict(&self, features: ArrayView2<f32>) -> Vec<f32> {
        let (width, features) = (features.ncols(), features.as_standard_layout());
        let cells = features.as_slice().expect("the layout is standard");
        let mut outputs = vec![0.0; features.nrows()];
        for tree in &self.trees {
            for (outputs, rows) in outputs.chunks_mut(ROWS_ABREAST).zip(cells.chunks(ROWS_ABREAST * width)) {
                for (output, leaf) in outputs.iter_mut().zip(leaves(tree, rows, width)) {
                    *output += tree[leaf as usize].value;
                }
            }
        }
        outputs
    }

    /// Whether every path ends in a leaf, and looks only at the first `n_features` features.
    pub(crate) fn fits(&self, n_features: usize) -> bool {
        self.trees.iter().all(|tree| {
            let is_sound = |(at, node): (usize, &Node)| {
                (node.feature as usize) < n_features
                    && node.value.is_finite()
                    && (node.left == 0 || (at + 1..tree.len() - 1).contains(&(node.left as usize)))
            };
            !tree.is_empty() && tree.iter().enumerate().all(is_sound)
        })
    }
}

/// The leaf of each of `rows`. No branch depends on a single row, since it could not be foreseen.
fn leaves(tree: &[Node], rows: &[f32], width: usize) -> [u32; ROWS_ABREAST] {
    let mut places = [0; ROWS_ABREAST];
    loop {
        let mut any_left = 0;
        for (place, row) in places.iter_mut().zip(rows.chunks_exact(width)) {
            let node = tree[*place as usize];
            let child = node.left + u32::from(row[node.feature as usize] > node.value);
            *place = std::hint::select_unpredictable(node.left == 0, *place, child);
            any_left |= node.left;
        }
        if any_left == 0 {
            return places;
        }
    }
}

#[test]
fn a_row_sums_the_leaves_that_it_reaches() {
    let leaf = |value| Node { feature: 0, value, left: 0 };
    let split = |feature, value, left| Node { feature, value, left };
    let deep = vec![split(0, 0.5, 1), leaf(1.0), split(1, 0.0, 3), leaf(2.0), leaf(4.0)];
    let forest = Forest { trees: vec![deep, vec![leaf(10.0)]] };
    assert_eq!(forest.predict(ndarray::array![[0.5, 9.0], [0.6, 0.0], [0.6, 0.1]].view()), [11.0, 12.0, 14.0]);
    assert!(forest.fits(2) && !forest.fits(1) && !Forest { trees: vec![vec![split(0, 0.0, 1)]] }.fits(1));
}
