//! Everything that a search decides about one network.

use ofr_data::transform::{CategoryTransform, Scaling};
use ofr_nn::{Length, Recipe};
use serde::{Deserialize, Serialize};

use ofr_model::Search;

use crate::settings::Settings;

/// How the columns are encoded and rescaled, and how the network is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blueprint {
    /// The network and its training.
    pub recipe: Recipe,
    /// How numeric columns are centred and scaled.
    pub scaling: Scaling,
    /// Whether positive columns are replaced by their logarithm.
    pub log_inputs: bool,
    /// `None` leaves the target as it is. Otherwise it is bent, from 0 (straight) to 1 (logarithm), and standardized.
    pub bend: Option<f64>,
    /// One for each column.
    pub multipliers: Vec<f64>,
    /// One for each column.
    pub ramps: Vec<Ramps>,
    /// The size of a column's ramps together, beside that of its value.
    pub ramp_strength: f64,
}

/// Features that rise between a column's quantiles, so that the network can bend sharply along it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ramps {
    /// How many at most.
    pub count: usize,
    /// Their own multiplier.
    pub multiplier: f64,
}

impl Blueprint {
    /// The settings' own recipe, with every multiplier at 1.
    pub fn plain(settings: &Settings, n_columns: usize) -> Self {
        Self {
            recipe: settings.recipe.clone(),
            scaling: settings.scaling,
            log_inputs: false,
            bend: (settings.search == Search::Ensemble).then_some(0.0),
            multipliers: vec![1.0; n_columns],
            ramps: vec![Ramps { count: 0, multiplier: 1.0 }; n_columns],
            ramp_strength: 0.0,
        }
    }

    /// The same with every multiplier at 1.
    pub fn without_rescaling(mut self) -> Self {
        self.multipliers.fill(1.0);
        self.ramps.iter_mut().for_each(|ramps| ramps.multiplier = 1.0);
        self
    }

    /// The same with `factor` times the steps. A length in epochs is the user's own, and stays.
    pub(crate) fn lengthened(mut self, factor: f64) -> Self {
        if let Length::Steps { steps, .. } = &mut self.recipe.length {
            *steps = (*steps as f64 * factor).ceil() as usize;
        }
        self
    }

    /// The network's inputs, but for the flags of missing values. Tied values make them fewer.
    pub(crate) fn n_features(&self, n_levels: &[Option<usize>]) -> usize {
        let of_column = |(n_levels, ramps): (&Option<usize>, &Ramps)| {
            n_levels.map_or(1 + ramps.count, CategoryTransform::most_features)
        };
        n_levels.iter().zip(&self.ramps).map(of_column).sum()
    }

    /// An estimate of a training's time, in multiply-adds. Budgets count this and not seconds.
    pub(crate) fn work(&self, n_levels: &[Option<usize>], n_rows: usize, n_validation_rows: usize) -> f64 {
        const PER_ACTIVATION: f64 = 25.0;
        const PER_CELL: f64 = 1500.0;
        let recipe = &self.recipe;
        let padded = |size: usize| size.next_multiple_of(16) as f64;
        let (mut per_row, mut per_step) = (0.0, 0.0);
        for pair in recipe.sizes(self.n_features(n_levels)).windows(2) {
            let (inputs, units) = (padded(pair[0] + 1), pair[1] as f64);
            per_row += (inputs + PER_ACTIVATION) * units;
            per_step += 20.0 * inputs * units;
            for side in [inputs, units].into_iter().filter(|&side| recipe.precondition && side <= 320.0) {
                per_step += side * (2.5 * inputs * units + 0.3 * side * side);
            }
        }
        let (n_steps, steps_per_check) = recipe.length.in_steps(n_rows.div_ceil(recipe.batch_size));
        let rows_per_step =
            2.6 * padded(recipe.batch_size.min(n_rows)) + n_validation_rows as f64 / steps_per_check as f64;
        n_steps as f64 * (per_step + rows_per_step * per_row) + PER_CELL * (n_rows * n_levels.len()) as f64
    }
}
