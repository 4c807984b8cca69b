//! How rare a row's categories are. The effect of a category with few rows is uncertain, which widens its interval.

use ndarray::{Array1, Array2, array};
use ofr_data::transform::{CategoryTransform, ColumnTransform, NumberStyle, NumberTransform, Scaling, TargetTransform};
use ofr_model::{Branch, Ensemble, Learner};
use ofr_nn::{Activation, Layer, Mlp};

use crate::problem::Problem;

/// For a row's categories, the sum of one over one more than their rows.
pub struct Rarity {
    /// For each column of categories, its position and the rows of each code. The last count is of the blanks.
    counts: Vec<(usize, Vec<usize>)>,
}

impl Rarity {
    pub fn among(problem: &Problem, rows: &[usize]) -> Self {
        let mut counts = Vec::new();
        for (input, n_levels) in problem.n_levels().iter().enumerate() {
            let Some(n_levels) = *n_levels else { continue };
            let mut own = vec![0; n_levels + 1];
            problem.column_of(input, rows).into_iter().for_each(|code| own[slot(code, n_levels)] += 1);
            counts.push((input, own));
        }
        Self { counts }
    }

    /// Of one of the counted rows, as if it had not been counted.
    pub fn of_own(&self, problem: &Problem, row: usize) -> f64 {
        let count =
            |(input, counts): &(usize, Vec<usize>)| counts[slot(problem.inputs()[[row, *input]], counts.len() - 1)];
        self.counts.iter().map(|column| (count(column).max(1) as f64).recip()).sum()
    }

    /// Of any new row: each category's share as its effect, and a network of one unit that adds those up.
    pub fn ensemble(&self, n_inputs: usize) -> Option<Ensemble> {
        self.counts.first()?;
        let unused = NumberTransform::fit(&[0.0], NumberStyle { scaling: Scaling::Standard, log: false, n_ramps: 0 });
        let mut columns = vec![ColumnTransform::Number(unused); n_inputs];
        for (input, counts) in &self.counts {
            let mut effects: Vec<f32> = counts.iter().map(|&count| (count as f32 + 1.0).recip()).collect();
            let unknown = vec![0.0, effects.pop()?];
            columns[*input] = ColumnTransform::Category(CategoryTransform { indicated: vec![0], effects, unknown });
        }
        let mut weights = Array2::zeros((Branch::n_features(&columns), 1));
        for (n_earlier, (input, _)) in self.counts.iter().enumerate() {
            // A category's effect follows its one indicator.
            weights[[input + n_earlier + 1, 0]] = 1.0;
        }
        let layers = [weights, array![[1.0]]].map(|weights| Layer { weights, biases: Array1::zeros(1) });
        Some(Ensemble::of(columns, TargetTransform::RAW, Learner::Network(Mlp::new(&layers, Activation::Relu).ok()?)))
    }
}

fn slot(code: f64, n_levels: usize) -> usize {
    if code.is_nan() { n_levels } else { code as usize }
}
