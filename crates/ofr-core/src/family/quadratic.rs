//! The least-squares quadratic as a member, for a design whose response is one and nothing else.
//!
//! A kernel hedges where a design has hardly more settings than the quadratic has terms.

use ndarray::{Array1, Array2};
use ofr_data::transform::{TargetTransform, mean_and_deviation};
use ofr_model::{Branch, Ensemble, Learner};
use ofr_nn::{Activation, Layer, Mlp};
use serde::{Deserialize, Serialize};

use super::trees::plain_columns;
use crate::outcome::Outcome;
use crate::polynomial::{Polynomial, Term};
use crate::problem::Problem;

/// For a small `e`, silu(e·x) + silu(-e·x) is (e·x)² / 2, and their difference is e·x. With this one, the square is right
/// to a ten-thousandth at two deviations, and rounding to 32 bits costs as little.
const SMALL: f64 = 0.02;

/// The fit of a quadratic. It learns nothing if the rows are too few for its terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuadraticTask {
    /// Its position in [`Problem::splits`].
    pub split: usize,
}

impl QuadraticTask {
    pub(super) fn run(&self, problem: &Problem) -> Outcome {
        let learnt = learn(problem, &problem.splits[self.split].train);
        learnt.map_or_else(Outcome::default, |ensemble| Outcome::of(problem, self.split, ensemble))
    }
}

/// The quadratic of `rows` as a network, so that a model and its exports need no further kind of member.
pub fn learn(problem: &Problem, rows: &[usize]) -> Option<Ensemble> {
    let measured = problem.targets_of(rows);
    let (center, spread) = mean_and_deviation(&measured);
    let target = TargetTransform { log_shift: None, center, spread, low: f64::MIN, high: f64::MAX };
    let outputs: Vec<f64> = measured.iter().map(|&value| target.forward(value).into()).collect();
    let columns = plain_columns(problem, rows, &measured);
    let features = Branch::features(&columns, problem.inputs_of(rows).view()).mapv(f64::from);
    let fitted = Polynomial::fit(features.view(), &vec![None; features.ncols()], &outputs, true)?;
    let network = as_network(&fitted.equation(), features.ncols())?;
    Some(Ensemble::of(columns, target, Learner::Network(network)))
}

fn as_network(terms: &[Term], n_features: usize) -> Option<Mlp> {
    // Each is a direction, with the weights of its value and of its square. A product is a difference of two squares.
    let (mut parts, mut constant) = (Vec::new(), 0.0);
    for Term { coefficient, factors } in terms {
        match factors[..] {
            [] => constant = *coefficient,
            [a] => parts.push((vec![(a.input, 1.0)], *coefficient, 0.0)),
            [a, b, ..] => parts
                .extend([1.0, -1.0].map(|sign| (vec![(a.input, 0.5), (b.input, 0.5 * sign)], 0.0, sign * coefficient))),
        }
    }
    let (mut first, mut second) = (Array2::zeros((n_features, 2 * parts.len())), Array2::zeros((2 * parts.len(), 1)));
    for (at, (direction, of_value, of_square)) in parts.into_iter().enumerate() {
        for (unit, sign) in [(2 * at, 1.0), (2 * at + 1, -1.0)] {
            direction.iter().for_each(|&(feature, share)| first[[feature, unit]] += (sign * SMALL * share) as f32);
            second[[unit, 0]] = (sign * of_value / SMALL + 2.0 * of_square / (SMALL * SMALL)) as f32;
        }
    }
    let hidden = Layer { biases: Array1::zeros(first.ncols()), weights: first };
    Mlp::new(&[hidden, Layer { weights: second, biases: Array1::from_elem(1, constant as f32) }], Activation::Silu).ok()
}

#[test]
fn a_quadratic_is_learnt_to_a_thousandth_of_its_deviation() {
    let inputs = Array2::from_shape_fn((25, 2), |(row, column)| [100 + row % 5, row / 5][column] as f64);
    let formula = |[a, b]: [f64; 2]| 3.0 + b - (a - 101.0) * (a - 101.0) + 0.5 * (a - 100.0) * b;
    let target = inputs.rows().into_iter().map(|row| formula([row[0], row[1]])).collect();
    let table = ofr_data::Dataset::from_arrays(inputs, target).unwrap();
    let learnt = learn(&Problem::new(&table, &[]), &Vec::from_iter(0..25)).unwrap();
    let predicted = learnt.predict(ndarray::array![[100.5, 3.5], [104.0, 0.0]].view());
    assert!(ofr_data::rmse(&predicted, &[formula([100.5, 3.5]), formula([104.0, 0.0])]) < 3e-3, "{predicted:?}");
}
