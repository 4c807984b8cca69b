//! One figure, measured on each fold or each fresh training.

use std::fmt;

use ofr_data::transform::mean_and_deviation;

use super::protocol::{N_FOLDS, N_FRESH_TRAININGS};

/// The 97.5% quantile of Student's t with 9 degrees of freedom.
const STUDENT: f64 = 2.262;
const _: () = assert!(N_FOLDS == 10 && N_FRESH_TRAININGS == 10, "the quantile is that for ten values");

/// NaN stands for a training that diverged, and spoils the mean on purpose.
pub struct Sample(pub Vec<f64>);

/// A mean difference, and half the width of its 95% interval.
#[derive(Clone, Copy)]
pub struct Difference {
    pub mean: f64,
    pub margin: f64,
}

impl Sample {
    pub fn mean(&self) -> f64 {
        mean_and_deviation(&self.0).0
    }

    pub fn deviation(&self) -> f64 {
        mean_and_deviation(&self.0).1
    }

    /// Paired, since both sides share their folds and their seeds.
    pub fn minus(&self, other: &Self) -> Difference {
        let differences = Self(self.0.iter().zip(&other.0).map(|(own, other)| own - other).collect());
        let standard_error = differences.deviation() / (differences.0.len() as f64 - 1.0).sqrt();
        Difference { mean: differences.mean(), margin: STUDENT * standard_error }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} ± {:.3}", self.mean(), self.deviation())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:+.3} ± {:.3}", self.mean, self.margin)
    }
}

#[test]
fn a_difference_has_the_interval_of_a_paired_t_test() {
    // Student's own sleep data, whose interval is 0.700 to 2.460.
    let first = Sample(vec![0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]);
    let second = Sample(vec![1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]);
    assert_eq!(second.minus(&first).to_string(), "+1.580 ± 0.880");
}
