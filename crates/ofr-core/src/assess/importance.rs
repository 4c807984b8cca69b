//! How much the model needs each input.

use ofr_data::transform::mean_and_deviation;
use ofr_model::Response;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::order::largest_first;
use crate::problem::Problem;
use crate::run::Runner;
use crate::seed::{self, sample};

/// Rows to predict over all columns, and the bounds on those for one column.
const PREDICTIONS: usize = 10_000;
const ROWS: (usize, usize) = (100, 2000);
/// Few rows are taken up to this often, each time with other values.
const MAX_REPEATS: usize = 10;
/// Each shuffle predicts from all columns, so a wide table shuffles only the most magnified.
const MAX_SHUFFLED: usize = 200;

/// The rise of the RMSE when one input is shuffled. A rise below 0 is chance, and counts as 0.
#[derive(Clone, Copy)]
pub struct Rise {
    pub value: f64,
    /// With 95% confidence.
    pub range: (f64, f64),
}

/// For each input that was shuffled in time, its rise on the rows that each response never saw.
pub fn by_shuffling(
    runner: &Runner,
    judges: &[(&Response, &[usize])],
    multipliers: &[f64],
    seed: u64,
) -> Vec<Option<Rise>> {
    let (problem, n_inputs) = (runner.problem, multipliers.len());
    let n_rows = (PREDICTIONS / n_inputs).clamp(ROWS.0, ROWS.1).div_ceil(judges.len());
    let samples: Vec<_> = judges.iter().map(|&(response, rows)| (response, sample(rows, n_rows, seed))).collect();
    let n_repeats = (n_rows / samples[0].1.len()).clamp(1, MAX_REPEATS);
    let all_rows: Vec<usize> = samples.iter().flat_map(|(_, rows)| rows).copied().collect();
    let scale =
        Some(mean_and_deviation(&problem.targets_of(&all_rows)).1).filter(|scale| scale.is_normal()).unwrap_or(1.0);
    let shuffler = Shuffler { problem, samples, all_rows, scale, seed };

    let unshuffled = shuffler.squared_errors(None, 1);
    let mut strongest = largest_first(multipliers);
    strongest.truncate(MAX_SHUFFLED);
    let of_input = |input: usize| {
        let is_measured = strongest.contains(&input) && !runner.must_stop();
        is_measured.then(|| rise(&unshuffled, &shuffler.squared_errors(Some(input), n_repeats), scale))
    };
    (0..n_inputs).into_par_iter().map(of_input).collect()
}

struct Shuffler<'a> {
    problem: &'a Problem<'a>,
    samples: Vec<(&'a Response, Vec<usize>)>,
    all_rows: Vec<usize>,
    /// Errors are in these units, so that their fourth powers stay finite.
    scale: f64,
    seed: u64,
}

impl Shuffler<'_> {
    /// For each row, the mean over `n_repeats` shuffles of `input` among the rows of all samples.
    fn squared_errors(&self, input: Option<usize>, n_repeats: usize) -> Vec<f64> {
        let mut values =
            input.map_or(Vec::new(), |input| self.problem.column_of(input, &self.all_rows).repeat(n_repeats));
        values.shuffle(&mut seed::rng(self.seed, "importance", input.unwrap_or(0)));
        let (mut values, mut errors) = (values.into_iter(), Vec::new());
        for (response, rows) in &self.samples {
            let mut inputs = self.problem.inputs_of(&rows.repeat(n_repeats));
            if let Some(input) = input {
                inputs.column_mut(input).iter_mut().zip(&mut values).for_each(|(cell, value)| *cell = value);
            }
            let predictions = response.predict(inputs.view());
            for (at, measured) in self.problem.targets_of(rows).into_iter().enumerate() {
                let own =
                    predictions[at..].iter().step_by(rows.len()).map(|predicted| (predicted - measured) / self.scale);
                errors.push(own.map(|error| (error * error).min(1e100)).sum::<f64>() / n_repeats as f64);
            }
        }
        errors
    }
}

fn rise(before: &[f64], after: &[f64], scale: f64) -> Rise {
    let changes: Vec<f64> = after.iter().zip(before).map(|(after, before)| after - before).collect();
    let (usual, (change, deviation)) = (mean_and_deviation(before).0, mean_and_deviation(&changes));
    let margin = 1.96 * deviation / (changes.len() as f64).sqrt();
    let in_units = |change: f64| scale * ((usual + change.max(0.0)).sqrt() - usual.sqrt());
    Rise { value: in_units(change), range: (in_units(change - margin), in_units(change + margin)) }
}
