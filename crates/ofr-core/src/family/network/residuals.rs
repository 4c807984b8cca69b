//! What the other columns leave unexplained, from which the effects of many categories are estimated.
//!
//! A category's mean target over a few rows is mostly the chance of those rows' other inputs. Its mean residual is not.

use ofr_model::Ensemble;

use crate::problem::Problem;
use crate::seed::sample;

/// A hundred for each of the most categories that a column may have.
const MAX_ROWS: usize = 100_000;

pub struct Residuals {
    pub rows: Vec<usize>,
    pub values: Vec<f64>,
}

impl Residuals {
    /// Those that give every category an effect of 0, for a pilot training.
    pub fn zero(rows: &[usize], seed: u64) -> Self {
        let rows = sample(rows, MAX_ROWS, seed);
        Self { values: vec![0.0; rows.len()], rows }
    }

    /// Those of the same rows under the one network of `pilot`, in the units that it learnt.
    pub fn left_by(self, pilot: &Ensemble, problem: &Problem) -> Self {
        let target = &pilot.branches[0].members[0].target;
        let pairs = problem.targets_of(&self.rows).into_iter().zip(problem.predict(pilot, &self.rows));
        let values = pairs.map(|(measured, predicted)| f64::from(target.forward(measured) - target.forward(predicted)));
        Self { values: values.collect(), ..self }
    }
}
