//! What the runs so far say of one response: the kernel population, and doubt about what no run has varied.

use std::collections::BTreeMap;

use ndarray::Array2;
use ofr_core::kernel::{Breeding, Population, Posterior, Prediction};
use ofr_core::seed;
use ofr_data::transform::{extremes, mean_and_deviation};
use ofr_data::{ColumnKind, InputColumn};
use ofr_ga::standard_normal;

use crate::domain::distinct;

pub struct Belief {
    posterior: Posterior,
    /// The deviation of the measured values, or 1 if they are all the same.
    pub deviation: f64,
    unknowns: Vec<Unknown>,
    /// The deviation of the effect of each of those.
    unknown_effect: f64,
}

/// An effect that the runs cannot show. The kernel gives it none, or the same for all new categories, and so would see
/// no reason to try it.
struct Unknown {
    input: usize,
    shape: Shape,
}

enum Shape {
    /// A straight line from the value of all runs, over this width.
    Slope { from: f64, width: f64 },
    /// A step for each category that is not among these, which are sorted.
    NewCategories(Vec<f64>),
}

impl Belief {
    /// From the `rows` at which `values` were measured. `widths` say how far each input can move in the next runs.
    /// Breeding takes at most `work` multiply-adds.
    pub fn new(
        inputs: &[InputColumn],
        widths: &[f64],
        rows: &[&Vec<f64>],
        values: &[f64],
        work: f64,
        seed: u64,
    ) -> Self {
        let matrix = Array2::from_shape_fn((rows.len(), inputs.len()), |(row, input)| rows[row][input]);
        let (mut n_levels, mut unknowns) = (Vec::new(), Vec::new());
        for (input, column) in inputs.iter().enumerate() {
            let seen = distinct(matrix.column(input).to_vec());
            if let ColumnKind::Category { levels } = &column.kind {
                n_levels.push(Some(levels.len()));
                unknowns.push(Unknown { input, shape: Shape::NewCategories(seen) });
            } else {
                n_levels.push(None);
                if let [from] = seen[..]
                    && widths[input] > 0.0
                {
                    unknowns.push(Unknown { input, shape: Shape::Slope { from, width: widths[input] } });
                }
            }
        }
        let usual = Breeding { seed, ..Breeding::default() };
        let breeding = Breeding { effort: (work / usual.work(rows.len(), &n_levels)).min(1.0), ..usual };
        let population = Population::breed(matrix.view(), &n_levels, values, &breeding, &|| false);
        let (low, high) = extremes(values.iter().copied());
        let deviation = if low < high { mean_and_deviation(values).1 } else { 1.0 };
        let n_free = widths.iter().filter(|&&width| width > 0.0).count().max(1);
        Self {
            posterior: population.condition(matrix.view(), &n_levels, values),
            deviation,
            unknowns,
            // An input that has not been tried is expected to explain as much as the average one.
            unknown_effect: deviation / (n_free as f64).sqrt(),
        }
    }

    pub fn predict(&self, rows: &[Vec<f64>]) -> Vec<Prediction> {
        let mut predictions = self.posterior.predict(matrix(rows).view());
        for (prediction, row) in predictions.iter_mut().zip(rows) {
            for (_, size) in self.unknown_terms(row) {
                prediction.deviation = libm::hypot(prediction.deviation, size);
                prediction.response_deviation = libm::hypot(prediction.response_deviation, size);
            }
        }
        predictions
    }

    /// For each of `rows`, its response without noise in each of `count` joint draws.
    pub fn draws(&self, rows: &[Vec<f64>], count: usize, seed: u64) -> Vec<Vec<f64>> {
        let by_draw = self.posterior.draws(matrix(rows).view(), count, seed);
        let mut draws: Vec<Vec<f64>> = by_draw.columns().into_iter().map(|own| own.to_vec()).collect();
        let (mut effects, mut rng) = (BTreeMap::new(), seed::rng(seed, "unknown effects", 0));
        for (draws, row) in draws.iter_mut().zip(rows) {
            for (term, size) in self.unknown_terms(row) {
                let normals: &Vec<f64> =
                    effects.entry(term).or_insert_with(|| (0..count).map(|_| standard_normal(&mut rng)).collect());
                draws.iter_mut().zip(normals).for_each(|(draw, normal)| *draw += size * normal);
            }
        }
        draws
    }

    /// The unknown effects that act on `row`, each named by its input and category, with their deviations.
    fn unknown_terms(&self, row: &[f64]) -> Vec<((usize, usize), f64)> {
        let mut terms = Vec::new();
        for Unknown { input, shape } in self.unknowns.iter().filter(|own| !row[own.input].is_nan()) {
            let value = row[*input];
            match shape {
                // A uniform input has a deviation of about a third of its width.
                Shape::Slope { from, width } => {
                    terms.push(((*input, 0), 3.0 * self.unknown_effect * (value - from) / width))
                }
                Shape::NewCategories(seen) if seen.binary_search_by(|own| own.total_cmp(&value)).is_err() => {
                    terms.push(((*input, value as usize), self.unknown_effect));
                }
                Shape::NewCategories(_) => {}
            }
        }
        terms
    }
}

fn matrix(rows: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), rows.first().map_or(0, Vec::len)), |(row, input)| rows[row][input])
}
