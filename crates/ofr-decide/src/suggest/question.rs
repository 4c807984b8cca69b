//! The goals and specs on one model, and what any settings give for them.

use ndarray::{Array2, ArrayView2};
use ofr_model::{Model, Response};

use super::support::{Importance, Point};
use crate::column::Column;
use crate::goals::{Goal, Spec, concerns};

/// Of many settings, the search picks those where the model errs in its favour. With spreads this much wider, the
/// stated chances hold with a little to spare on made-up processes, as docs/suggest.md shows.
const SELECTION_WIDENING: f64 = 1.15;
/// Preparing one input for a prediction takes about as long as so many multiply-adds.
const WORK_PER_INPUT: usize = 3000;

pub struct Question<'a> {
    pub model: &'a Model,
    pub goals: Vec<Goal>,
    pub specs: Vec<Spec>,
}

/// Settings, with all that the search compares them by.
#[derive(Clone)]
pub struct Candidate {
    pub genes: Vec<f64>,
    pub point: Point,
    /// For each goal, its column's value.
    pub goal_values: Vec<f64>,
    /// For each spec, its response's prediction.
    pub spec_values: Vec<f64>,
    /// The chance of meeting all specs.
    pub chance: f64,
}

impl Question<'_> {
    /// The responses that have a goal or a spec.
    pub fn responses(&self) -> Vec<usize> {
        (0..self.model.responses().len()).filter(|&response| concerns(&self.goals, &self.specs, response)).collect()
    }

    /// The multiply-adds of one candidate.
    pub fn work(&self) -> usize {
        let preparing = WORK_PER_INPUT * self.model.schema().inputs.len();
        let responses = self.model.responses();
        let means: usize = self.responses().iter().map(|&at| responses[at].mean.n_parameters() + preparing).sum();
        let spreads: usize = self.specs.iter().map(|spec| responses[spec.response].spread.n_parameters()).sum();
        (means + spreads).max(preparing)
    }

    /// An input matters as much as it does to the response to which it matters most, and fully if it has a goal.
    pub fn importance(&self) -> Importance {
        let n_inputs = self.model.schema().inputs.len();
        let (mut weights, mut places) = (vec![0.0_f64; n_inputs], vec![n_inputs; n_inputs]);
        for response in self.responses() {
            let summary = &self.model.responses()[response].summary;
            let greatest = summary.importance.iter().flatten().fold(f64::MIN_POSITIVE, |a, &b| a.max(b));
            for (place, input) in summary.inputs_by_importance().into_iter().enumerate() {
                weights[input] = weights[input].max(summary.importance[input].map_or(1.0, |own| own / greatest));
                places[input] = places[input].min(place);
            }
        }
        for goal in &self.goals {
            if let Column::Input(input) = goal.column {
                (weights[input], places[input]) = (1.0, 0);
            }
        }
        let mut ranked: Vec<usize> = (0..n_inputs).collect();
        ranked.sort_by_key(|&input| places[input]);
        Importance { weights, ranked }
    }

    /// `widening` is that of [`widening`].
    pub fn candidates(&self, points: Vec<(Vec<f64>, Point)>, widening: f64) -> Vec<Candidate> {
        let n_inputs = self.model.schema().inputs.len();
        let rows = Array2::from_shape_fn((points.len(), n_inputs), |(at, input)| points[at].1.row[input]);
        let mut predictions = vec![Vec::new(); self.model.responses().len()];
        for response in self.responses() {
            predictions[response] = self.model.responses()[response].predict(rows.view());
        }
        let mut chances = vec![1.0; points.len()];
        for spec in &self.specs {
            let own = self.chances(spec, rows.view(), &predictions[spec.response], widening);
            chances.iter_mut().zip(own).for_each(|(chance, own)| *chance *= own);
        }
        let mut candidates = Vec::new();
        for (at, (genes, point)) in points.into_iter().enumerate() {
            let goal_values = self.goals.iter().map(|goal| match goal.column {
                Column::Input(input) => point.row[input],
                Column::Response(response) => predictions[response][at],
            });
            let goal_values = goal_values.collect();
            let spec_values = self.specs.iter().map(|spec| predictions[spec.response][at]).collect();
            candidates.push(Candidate { genes, point, goal_values, spec_values, chance: chances[at] });
        }
        candidates
    }

    fn chances(&self, spec: &Spec, rows: ArrayView2<f64>, predictions: &[f64], widening: f64) -> Vec<f64> {
        let response = &self.model.responses()[spec.response];
        let mut chances = Vec::new();
        for (&prediction, spread) in predictions.iter().zip(response.spreads(rows, predictions)) {
            let chance = response.calibration.chance(prediction, widening * spread, spec.low, spec.high);
            chances.push(chance.unwrap_or_else(|| untested_chance(response, spec, prediction)));
        }
        chances
    }
}

/// The factor on the model's spreads. Where no input is free, nothing was picked.
pub fn widening(n_free: usize) -> f64 {
    if n_free == 0 { 1.0 } else { SELECTION_WIDENING }
}

/// A model without held-out errors states no chance, but the search still needs a margin to prefer. This takes the
/// errors as normal, and as large as on the rows that guided the fit.
fn untested_chance(response: &Response, spec: &Spec, prediction: f64) -> f64 {
    let scale = std::f64::consts::SQRT_2 * response.summary.validation_rmse.max(f64::MIN_POSITIVE);
    (libm::erf((spec.high - prediction) / scale) - libm::erf((spec.low - prediction) / scale)) / 2.0
}
