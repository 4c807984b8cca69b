//! From a table's values to a network's rescaled inputs, and the way back into its first layer.

use ndarray::{ArrayView1, ArrayView2, Axis};
use ofr_data::transform::{CategoryTransform, ColumnTransform, NumberStyle, NumberTransform, TargetTransform};
use ofr_nn::{Examples, Init, Mlp};

use super::blueprint::Blueprint;
use super::residuals::Residuals;
use crate::problem::Problem;
use crate::seed::sample;
use ofr_model::Branch;

/// Rows that settle a numeric column's centre, scale and ramps.
const FITTED_ROWS: usize = 50_000;
/// Rows whose means centre the other features.
const CENTRING_ROWS: usize = 1000;
const ROWS_PER_STOP_TEST: usize = 4096;

pub struct Encoding {
    pub columns: Vec<ColumnTransform>,
    /// For each feature its column, and whether it is a ramp.
    owners: Vec<(usize, bool)>,
    /// The network trains on `feature · scale + offset`.
    scales: Vec<f32>,
    offsets: Vec<f32>,
}

impl Encoding {
    /// Looks at the training `rows` alone.
    pub fn fit(problem: &Problem, blueprint: &Blueprint, rows: &[usize], residuals: Option<&Residuals>) -> Self {
        let fitted = sample(rows, FITTED_ROWS, 0);
        let transform = |(column, n_levels): (usize, &Option<usize>)| {
            let values = |rows: &[usize]| problem.column_of(column, rows);
            if let Some(n_levels) = *n_levels {
                return ColumnTransform::Category(
                    match residuals.filter(|_| CategoryTransform::has_effects(n_levels)) {
                        Some(residuals) => {
                            CategoryTransform::fit(&values(&residuals.rows), &residuals.values, n_levels)
                        }
                        None => CategoryTransform::fit(&values(rows), &problem.targets_of(rows), n_levels),
                    },
                );
            }
            let (scaling, log, n_ramps) = (blueprint.scaling, blueprint.log_inputs, blueprint.ramps[column].count);
            ColumnTransform::Number(NumberTransform::fit(&values(&fitted), NumberStyle { scaling, log, n_ramps }))
        };
        let columns: Vec<_> = problem.n_levels().iter().enumerate().map(transform).collect();
        let features = Branch::features(&columns, problem.inputs_of(&sample(rows, CENTRING_ROWS, 0)).view());
        // Weights shrink with the number of inputs, which must not dilute a column that is spread over several.
        let dilution = match blueprint.recipe.init {
            Init::Normal(_) => 1.0,
            Init::FanIn { .. } => (features.ncols() as f64 / columns.len() as f64).sqrt(),
        };

        let (mut owners, mut scales, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for (column, transform) in columns.iter().enumerate() {
            let n_ramps = if let ColumnTransform::Number(number) = transform { Some(number.n_ramps()) } else { None };
            for feature in 0..transform.n_features() {
                let own_ramps = n_ramps.filter(|&n_ramps| (1..=n_ramps).contains(&feature));
                let ramp =
                    |count| blueprint.ramps[column].multiplier * blueprint.ramp_strength * 2.0 / f64::sqrt(count);
                let scale = dilution * own_ramps.map_or(blueprint.multipliers[column], |count| ramp(count as f64));
                let is_centred = n_ramps.is_some() && feature == 0;
                let mean = if is_centred { 0.0 } else { mean(features.column(owners.len()), |value| value) };
                owners.push((column, own_ramps.is_some()));
                scales.push(scale as f32);
                offsets.push((-mean * scale) as f32);
            }
        }
        Self { columns, owners, scales, offsets }
    }

    pub fn n_features(&self) -> usize {
        self.owners.len()
    }

    /// `example(at)` gives a row's values and its target. Once `should_stop`, the remaining rows are left at 0.
    pub fn examples<'a>(
        &self,
        n_rows: usize,
        target: &TargetTransform,
        example: impl Fn(usize) -> (ArrayView1<'a, f64>, f64),
        should_stop: &dyn Fn() -> bool,
    ) -> Examples {
        let mut is_stopped = false;
        Examples::from_fn(n_rows, self.n_features(), |at, features| {
            is_stopped |= (at + 1) % ROWS_PER_STOP_TEST == 0 && should_stop();
            if is_stopped {
                return 0.0;
            }
            let (row, measured) = example(at);
            Branch::write_features(&self.columns, row, features);
            for (feature, (scale, offset)) in features.iter_mut().zip(self.scales.iter().zip(&self.offsets)) {
                *feature = *feature * scale + offset;
            }
            target.forward(measured)
        })
    }

    /// The network that takes the plain features, given one that was trained on the rescaled ones.
    pub fn fold_into(&self, network: &Mlp) -> Result<Mlp, ofr_nn::Error> {
        let widen = |values: &[f32]| values.iter().copied().map(f64::from).collect::<Vec<_>>();
        network.fold_inputs(&widen(&self.scales), &widen(&self.offsets))
    }

    /// For each column, the root mean square of the output's slope times the spread of its features: first of those
    /// that are no ramps, then of the ramps.
    pub fn sensitivities(&self, folded: &Mlp, features: ArrayView2<f32>) -> Vec<[f64; 2]> {
        let slopes = folded.input_gradients(features);
        let mut squares = vec![[0.0; 2]; self.columns.len()];
        let by_feature = features.axis_iter(Axis(1)).zip(slopes.axis_iter(Axis(1)));
        for (&(column, is_ramp), (values, slopes)) in self.owners.iter().zip(by_feature) {
            let center = mean(values, |value| value);
            let variance = mean(values, |value| (value - center) * (value - center));
            squares[column][usize::from(is_ramp)] += variance * mean(slopes, |slope| slope * slope);
        }
        squares.into_iter().map(|pair| pair.map(f64::sqrt)).collect()
    }
}

fn mean(values: ArrayView1<f32>, map: impl Fn(f64) -> f64) -> f64 {
    values.iter().map(|&value| map(value.into())).sum::<f64>() / values.len() as f64
}
