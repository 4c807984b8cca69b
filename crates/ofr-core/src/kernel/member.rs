//! One member of the population: its traits applied to encoded rows, its evidence, and that evidence's gradient.

use ndarray::{Array1, Array2, ArrayView1};
use ofr_kernel::{NotPositive, Points, Process, exp_in_place};

use super::encoding::{Encoded, Encoding, Kind, Target};
use super::genes::{BEND, CURVE, LINEAR, LOG_NOISE, MULTIPLIER, NOISE_SLOPE, QUADRATIC, TARGET_BEND, Traits};
use super::warp::Warp;

/// The deviation of the constant term, in deviations of the target.
const CONSTANT: f64 = 1.7;
/// The least variance of the noise, which keeps the covariance of exact data positive definite.
pub const NOISE_FLOOR: f64 = 1e-9;
/// The overall scale of the covariance is integrated out. Its prior of 1 weighs as much as this many rows.
const PRIOR_ROWS: f64 = 2.0;

/// A member's view of some rows.
pub struct View {
    pub points: Points,
    /// The variance of each row's noise, without the floor.
    pub noise: Vec<f64>,
    /// The features after their warps and before their multipliers.
    warped: Array2<f64>,
    warps: Vec<Option<Warp>>,
}

impl View {
    pub fn new(encoding: &Encoding, traits: &Traits, rows: &Encoded) -> Self {
        let (n_features, n_rows) = rows.positions.dim();
        let mut warped = rows.positions.clone();
        let mut warps = vec![None; n_features];
        let mut noise = vec![traits.process[LOG_NOISE]; n_rows];
        let mut linear = Vec::with_capacity((n_features + rows.waves.nrows() + 1) * n_rows);
        let [mut quadratic, mut radial] = [(); 2].map(|_| Vec::with_capacity(n_features * n_rows));
        let mut blends = vec![0.0; traits.n_blends * n_rows];
        for (index, feature) in encoding.features.iter().enumerate() {
            let own = &traits.columns[feature.column];
            let values = warped.row_mut(index).into_slice().expect("rows are contiguous");
            if let Kind::Number(scale) = &feature.kind {
                for (noise, position) in noise.iter_mut().zip(&*values) {
                    *noise += own[NOISE_SLOPE] * position;
                }
                warps[index].insert(scale.warp(own[BEND])).apply(values, line(&rows.excesses, index));
            }
            extend_scaled(&mut linear, own[LINEAR], values);
            extend_scaled(&mut quadratic, own[QUADRATIC], values);
            extend_scaled(&mut radial, own[MULTIPLIER], values);
            for (blend, factor) in blends.chunks_mut(n_rows.max(1)).zip(traits.blend_factors(feature.slot)) {
                for (sum, value) in blend.iter_mut().zip(&*values) {
                    *sum += factor * value;
                }
            }
        }
        radial.extend(blends);
        for (wave, column) in wave_columns(encoding).enumerate() {
            extend_scaled(&mut linear, traits.columns[column][CURVE], line(&rows.waves, wave));
        }
        linear.extend(std::iter::repeat_n(CONSTANT, n_rows));
        exp_in_place(&mut noise);
        let shaped = |n_lines, values| Array2::from_shape_vec((n_lines, n_rows), values).expect("every line is whole");
        let points = Points {
            linear: shaped(n_features + rows.waves.nrows() + 1, linear),
            quadratic: shaped(n_features, quadratic),
            radial: shaped(n_features + traits.n_blends, radial),
        };
        Self { points, noise, warped, warps }
    }
}

/// A member that has seen some rows.
#[derive(Clone, Debug)]
pub struct Member {
    pub traits: Traits,
    pub process: Process,
    pub warp: Warp,
    /// The warped target.
    pub values: Vec<f64>,
    /// What is added to the variance of the noise.
    pub floor: f64,
}

impl Member {
    pub fn new(traits: Traits, view: &View, target: &Target, floor: f64) -> Result<Self, NotPositive> {
        let warp = target.scale.warp(traits.process[TARGET_BEND]);
        let mut values = target.positions.clone();
        warp.apply(&mut values, &vec![0.0; target.positions.len()]);
        let noise: Vec<f64> = view.noise.iter().map(|noise| noise + floor).collect();
        let process = Process::new(&view.points, traits.profile(), &noise, &values)?;
        Ok(Self { traits, process, warp, values, floor })
    }

    /// The factor on all variances that the rows suggest.
    pub fn scale(&self) -> f64 {
        (self.process.misfit() + PRIOR_ROWS) / (self.values.len() as f64 + PRIOR_ROWS)
    }

    /// The logarithm of the evidence, less a constant, and its derivatives by the traits.
    pub fn evidence(&self, encoding: &Encoding, rows: &Encoded, view: &View, target: &Target) -> (f64, Traits) {
        let scale = self.scale();
        let (log_jacobian, jacobian_slope) = self.warp.log_jacobian(&target.positions);
        // Integrating the scale out equals, up to a constant, setting it to this value under its prior.
        let log_prior = -0.5 * PRIOR_ROWS * (libm::log(scale) + 1.0 / scale);
        let log_evidence = self.process.log_evidence(scale) + log_prior + log_jacobian;

        let gradient = self.process.gradient(scale);
        let by_log_noise: Vec<f64> =
            gradient.noise.iter().zip(&view.noise).map(|(slope, noise)| slope * noise).collect();
        let mut slopes = self.traits.map(|_| 0.0);
        slopes.process[..4].copy_from_slice(&gradient.profile.0);
        slopes.process[LOG_NOISE] = by_log_noise.iter().sum();
        slopes.process[TARGET_BEND] =
            jacobian_slope + self.warp.gene_slope(&target.positions, &self.values, &gradient.values);

        let Points { linear, quadratic, radial } = &gradient.points;
        let (n_features, n_blends) = (encoding.features.len(), self.traits.n_blends);
        let mut by_warped = Array1::zeros(rows.n_rows());
        for (index, feature) in encoding.features.iter().enumerate() {
            let (own, own_slopes) = (&self.traits.columns[feature.column], &mut slopes.columns[feature.column]);
            let warped = view.warped.row(index);
            by_warped.fill(0.0);
            for (term, by_points) in [(LINEAR, linear), (QUADRATIC, quadratic), (MULTIPLIER, radial)] {
                own_slopes[term] += by_points.row(index).dot(&warped);
                by_warped.scaled_add(own[term], &by_points.row(index));
            }
            if let Some(slot) = feature.slot {
                for (blend, at) in (slot * n_blends..(slot + 1) * n_blends).enumerate() {
                    slopes.blends[at] = radial.row(n_features + blend).dot(&warped);
                    by_warped.scaled_add(self.traits.blends[at], &radial.row(n_features + blend));
                }
            }
            if let Some(warp) = &view.warps[index] {
                let by_warped = by_warped.as_slice().expect("it is contiguous");
                own_slopes[BEND] = warp.gene_slope(line(&rows.positions, index), line(&view.warped, index), by_warped);
                own_slopes[NOISE_SLOPE] = rows.positions.row(index).dot(&ArrayView1::from(&by_log_noise));
            }
        }
        for (wave, column) in wave_columns(encoding).enumerate() {
            slopes.columns[column][CURVE] += linear.row(encoding.features.len() + wave).dot(&rows.waves.row(wave));
        }
        (log_evidence, slopes)
    }
}

fn wave_columns(encoding: &Encoding) -> impl Iterator<Item = usize> {
    encoding.curves.iter().flat_map(|curve| std::iter::repeat_n(curve.column, curve.n_waves))
}

fn line(array: &Array2<f64>, index: usize) -> &[f64] {
    array.row(index).to_slice().expect("rows are contiguous")
}

fn extend_scaled(out: &mut Vec<f64>, factor: f64, values: &[f64]) {
    out.extend(values.iter().map(|value| factor * value));
}
