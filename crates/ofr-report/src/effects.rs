//! How a prediction follows one input, and two together, on average over the table's rows.
//!
//! Only the page needs these, so a fit without a report does not pay for them.

use ndarray::{Array2, Axis};
use ofr_core::seed::sample;
use ofr_data::transform::mean_and_deviation;
use ofr_data::{ColumnKind, InputColumn};
use ofr_model::{Learner, Model, Response};

use crate::rows::sorted;

const MAIN_INPUTS: usize = 6;
const POINTS: usize = 24;
const MOST_CATEGORIES: usize = 12;
/// Interactions are sought among so many inputs, the most important ones.
const PAIRED_INPUTS: usize = 8;
const MOST_INTERACTIONS: usize = 3;
/// An interaction's plot has so many lines, with so many points each.
const LINES: usize = 3;
const LINE_POINTS: usize = 12;
/// An interaction is shown if it reaches these shares of the predictions' deviation and of the model's error.
const SHARE_OF_DEVIATION: f64 = 0.08;
const SHARE_OF_ERROR: f64 = 0.2;
/// The rows that are averaged over: as many as [`WORK`] allows, between these.
const BACKGROUND_ROWS: (usize, usize) = (8, 48);
/// The multiply-adds for all targets, which take about a tenth of a second.
const WORK: usize = 2_000_000_000;
/// About how often each of those rows is predicted.
const PREDICTIONS_PER_ROW: usize = 350;
/// A row's way down one tree takes as long as this many multiply-adds.
const WORK_PER_TREE: usize = 1000;
/// And a centre's root and exponential as this many. Its other sums are in f64, and cost four each.
const WORK_PER_CENTRE: usize = 50;

/// What one target's model does with its main inputs.
pub struct Effects {
    /// The most important input first.
    pub main: Vec<Effect>,
    /// The strongest first.
    pub interactions: Vec<Interaction>,
}

/// The partial dependence of the prediction on one input.
pub struct Effect {
    pub input: usize,
    /// Ascending values of the input (for categories, the codes of the most frequent), each with the mean prediction.
    pub points: Vec<(f64, f64)>,
}

/// The effect of one input at several values of another.
pub struct Interaction {
    /// The input along the lines, and the one that sets them apart.
    pub inputs: [usize; 2],
    /// Each value of the second, with the points of an [`Effect`].
    pub lines: Vec<(f64, Vec<(f64, f64)>)>,
    /// The root mean square of what the two do beyond the sum of their own effects, in the target's units.
    pub strength: f64,
}

impl Effects {
    /// Over a sample of the table's `rows`.
    pub fn of(model: &Model, target: usize, rows: &Array2<f64>) -> Self {
        let response = &model.responses()[target];
        let affordable = WORK / (model.responses().len() * PREDICTIONS_PER_ROW * work_per_row(response).max(1));
        let all: Vec<usize> = (0..rows.nrows()).collect();
        let background = rows.select(Axis(0), &sample(&all, affordable.clamp(BACKGROUND_ROWS.0, BACKGROUND_ROWS.1), 0));
        let survey = Survey { response, inputs: &model.schema().inputs, rows, background };

        let ranked = response.summary.inputs_by_importance();
        let mut main = Vec::new();
        for &input in ranked.iter().take(MAIN_INPUTS) {
            let points = survey.curve(input, &survey.grid(input, POINTS), None);
            main.extend((!points.is_empty()).then_some(Effect { input, points }));
        }
        Self { main, interactions: survey.interactions(&ranked[..ranked.len().min(PAIRED_INPUTS)]) }
    }
}

fn work_per_row(response: &Response) -> usize {
    let mut work = 0;
    for member in response.mean.members() {
        work += match &member.learner {
            Learner::Forest(forest) => WORK_PER_TREE * forest.trees.len(),
            Learner::Centres(centres) => WORK_PER_CENTRE * centres.weights.len() + 4 * centres.n_parameters(),
            Learner::Network(network) => network.n_parameters(),
        };
    }
    work
}

struct Survey<'a> {
    response: &'a Response,
    inputs: &'a [InputColumn],
    rows: &'a Array2<f64>,
    background: Array2<f64>,
}

impl Survey<'_> {
    fn interactions(&self, inputs: &[usize]) -> Vec<Interaction> {
        let deviation = mean_and_deviation(&self.response.predict(self.background.view())).1;
        // A log's error on later rows holds its drift, which says nothing of how well the table shows an interaction.
        let summary = &self.response.summary;
        let error = summary.between_rows.as_ref().or(summary.held_out.as_ref()).map_or(0.0, |score| score.rmse);
        let least = f64::max(SHARE_OF_DEVIATION * deviation, SHARE_OF_ERROR * error);
        let mut found = Vec::new();
        // One more than is shown, since the screening is rough.
        for pair in self.screened_pairs(inputs).into_iter().take(MOST_INTERACTIONS + 1) {
            found.extend(self.interaction(pair).filter(|interaction| interaction.strength > least));
        }
        found.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        found.truncate(MOST_INTERACTIONS);
        found
    }

    /// All pairs, first those for which changing both inputs differs most from the sum of changing each.
    fn screened_pairs(&self, inputs: &[usize]) -> Vec<[usize; 2]> {
        let unchanged = self.predict_shuffled(&[]);
        let singles: Vec<_> = inputs.iter().map(|&input| self.predict_shuffled(&[input])).collect();
        let mut pairs = Vec::new();
        for b in 0..inputs.len() {
            for a in 0..b {
                let both = self.predict_shuffled(&[inputs[a], inputs[b]]);
                let mut sum = 0.0;
                for row in 0..both.len() {
                    let excess = both[row] - singles[a][row] - singles[b][row] + unchanged[row];
                    sum += excess * excess;
                }
                pairs.push((sum, [inputs[a], inputs[b]]));
            }
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.into_iter().map(|(_, pair)| pair).collect()
    }

    /// Predicts each background row twice, with `inputs` taken from random rows: the same ones in every call.
    fn predict_shuffled(&self, inputs: &[usize]) -> Vec<f64> {
        let n_rows = self.background.nrows();
        let mut rows = self.background.select(Axis(0), &(0..2 * n_rows).map(|row| row % n_rows).collect::<Vec<_>>());
        for &input in inputs {
            for (at, value) in rows.column_mut(input).iter_mut().enumerate() {
                let draw = ofr_core::seed::derive(input as u64, "interaction", at) % self.rows.nrows() as u64;
                *value = self.rows[[draw as usize, input]];
            }
        }
        self.response.predict(rows.view())
    }

    fn interaction(&self, [first, second]: [usize; 2]) -> Option<Interaction> {
        // A number reads better along the lines than a category does.
        let [along, across] = if self.is_category(first) { [second, first] } else { [first, second] };
        let (values, mut lines) = (self.grid(along, LINE_POINTS), Vec::new());
        for level in self.grid(across, LINES) {
            lines.push((level, self.curve(along, &values, Some((across, level)))));
        }
        if values.len() < 2 || lines.len() < 2 {
            return None;
        }
        let mut excesses: Vec<Vec<f64>> = Vec::new();
        for (_, points) in &lines {
            let mean = points.iter().map(|point| point.1).sum::<f64>() / points.len() as f64;
            excesses.push(points.iter().map(|point| point.1 - mean).collect());
        }
        let mut variance = 0.0;
        for point in 0..values.len() {
            let deviation = mean_and_deviation(&excesses.iter().map(|line| line[point]).collect::<Vec<_>>()).1;
            variance += deviation * deviation / values.len() as f64;
        }
        Some(Interaction { inputs: [along, across], lines, strength: variance.sqrt() })
    }

    /// The mean prediction at each of the `values` of `input`, with another input `fixed` if there is one.
    fn curve(&self, input: usize, values: &[f64], fixed: Option<(usize, f64)>) -> Vec<(f64, f64)> {
        let (mut rows, mut points) = (self.background.clone(), Vec::new());
        if let Some((other, value)) = fixed {
            rows.column_mut(other).fill(value);
        }
        for &value in values {
            rows.column_mut(input).fill(value);
            points.push((value, mean_and_deviation(&self.response.predict(rows.view())).0));
        }
        points
    }

    /// At most `n_points` ascending values that the rows really have.
    fn grid(&self, input: usize, n_points: usize) -> Vec<f64> {
        let values = sorted(self.rows, input);
        let mut runs: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
        if self.is_category(input) {
            runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
            runs.truncate(n_points.min(MOST_CATEGORIES));
            runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        }
        if runs.len() <= n_points {
            return runs.iter().map(|run| run[0]).collect();
        }
        // Each end leaves out a quarter of a point's share of the rows, where the model knows least.
        let (margin, mut grid) = (0.25 / n_points as f64, Vec::new());
        for point in 0..n_points {
            let share = margin + (1.0 - 2.0 * margin) * point as f64 / (n_points - 1) as f64;
            grid.push(values[(share * values.len() as f64) as usize]);
        }
        grid.dedup();
        grid
    }

    fn is_category(&self, input: usize) -> bool {
        matches!(self.inputs[input].kind, ColumnKind::Category { .. })
    }
}
