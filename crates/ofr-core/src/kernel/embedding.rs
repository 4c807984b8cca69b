//! The space in which a saved model measures distances: the population's mean warps and multipliers, made of the
//! features that a model's column transforms can give.

use ndarray::{Array2, ArrayView2};
use ofr_data::transform::{CategoryTransform, ColumnTransform, NumberTransform};
use ofr_model::Branch;

use super::encoding::{Encoding, Kind, Test};
use super::genes::{BEND, CURVE, LINEAR, MULTIPLIER, Traits};
use super::made_up::MARGIN;
use super::warp::Scale;
use crate::seed;

/// The ramps of one column, which follow its warp to a few thousandths, and those of all columns.
const MAX_RAMPS: usize = 20;
const RAMPS_IN_ALL: usize = 400;
/// The most axes, and the most factors of the projection onto them, which keep the file small.
const MAX_AXES: usize = 96;
const MAX_FACTORS: usize = 60_000;
/// The most axes for blends. They come from as many members as fit.
const BLENDED_AXES: usize = 8;

#[derive(Clone, Debug)]
pub struct Embedding {
    pub columns: Vec<ColumnTransform>,
    /// For each feature of the columns, the deviation of its slope before any row is seen.
    pub slope_deviations: Vec<f64>,
    /// For each axis, the features that it sums and their factors.
    axes: Vec<Vec<(usize, f32)>>,
}

/// One of the encoding's features, as a sum of the columns' features.
struct Direction {
    terms: Vec<(usize, f64)>,
    variance: f64,
}

impl Embedding {
    pub fn new(encoding: &Encoding, n_levels: &[Option<usize>], members: &[&Traits]) -> Self {
        let mut embedding = Self { columns: Vec::new(), slope_deviations: Vec::new(), axes: Vec::new() };
        let n_ramps = (RAMPS_IN_ALL / encoding.curves.len().max(1)).min(MAX_RAMPS);
        let mut directions = Vec::new();
        for (column, levels) in n_levels.iter().enumerate() {
            let own = encoding.features[directions.len()..].iter().take_while(|feature| feature.column == column);
            let kinds: Vec<&Kind> = own.map(|feature| &feature.kind).collect();
            let traits: Vec<&[f64]> = members.iter().map(|traits| &traits.columns[column][..]).collect();
            let own = match levels {
                None => embedding.add_number(&kinds, &traits, n_ramps),
                Some(_) => embedding.add_category(&kinds, &traits),
            };
            directions.extend(own.into_iter().map(|direction| (direction, typical(&traits, MULTIPLIER))));
        }
        embedding.add_blends(encoding, &directions, members);
        embedding.add_axes(directions);
        embedding
    }

    /// The length of the projection.
    pub fn n_factors(&self) -> usize {
        self.axes.len() * self.slope_deviations.len().max(1)
    }

    pub fn n_axes(&self) -> usize {
        self.axes.len()
    }

    /// The features of `rows` and their places, each with a column for a row.
    pub fn embed(&self, rows: ArrayView2<f64>) -> (Array2<f64>, Array2<f64>) {
        let features = Branch::features(&self.columns, rows);
        let features =
            Array2::from_shape_fn((features.ncols(), rows.nrows()), |(at, row)| f64::from(features[[row, at]]));
        let mut places = Array2::zeros((self.axes.len(), rows.nrows()));
        for (mut line, terms) in places.rows_mut().into_iter().zip(&self.axes) {
            for &(feature, factor) in terms {
                line.scaled_add(f64::from(factor), &features.row(feature));
            }
        }
        (features, places)
    }

    /// For each axis, a factor for each feature.
    pub fn projection(&self) -> Vec<f32> {
        let n_features = self.slope_deviations.len();
        let mut projection = vec![0.0; self.axes.len() * n_features];
        for (axis, terms) in self.axes.iter().enumerate() {
            for &(feature, factor) in terms {
                projection[axis * n_features + feature] += factor;
            }
        }
        projection
    }

    fn add_number(&mut self, kinds: &[&Kind], traits: &[&[f64]], n_ramps: usize) -> Vec<Direction> {
        let (linear, curve) = (typical(traits, LINEAR), typical(traits, CURVE));
        let mut transform = NumberTransform {
            fill: 0.0,
            log_floor: None,
            center: 0.0,
            scale: 0.0,
            softness: None,
            knots: Vec::new(),
            flags_missing: false,
        };
        let mut directions = Vec::new();
        let first = self.slope_deviations.len();
        self.slope_deviations.push(linear);
        for kind in kinds {
            match kind {
                Kind::Number(scale) => {
                    let knots = knots(scale, n_ramps);
                    let warped = mean_warp(scale, traits, &knots);
                    (transform.fill, transform.center) = (scale.centre(), scale.centre());
                    transform.scale = (warped[knots.len() - 1] - warped[0]) / (knots[knots.len() - 1] - knots[0]);
                    let mut terms = vec![(first, 1.0)];
                    if knots.len() > 2 {
                        terms =
                            warped.windows(2).zip(first + 1..).map(|(pair, ramp)| (ramp, pair[1] - pair[0])).collect();
                        // The ramps also stand in for the column's curve, as the steps of a random walk.
                        let wiggle = 1.5 * curve / (n_ramps as f64).sqrt();
                        self.slope_deviations.extend(terms.iter().map(|(_, rise)| wiggle + 0.5 * linear * rise));
                        transform.knots = knots;
                    }
                    directions.push(Direction { terms, variance: 1.0 });
                }
                Kind::Indicator { share, size, .. } => {
                    transform.flags_missing = true;
                    let terms = vec![(self.slope_deviations.len(), *size)];
                    self.slope_deviations.push(size * linear);
                    directions.push(Direction { terms, variance: size * size * share * (1.0 - share) });
                }
            }
        }
        self.columns.push(ColumnTransform::Number(transform));
        directions
    }

    fn add_category(&mut self, kinds: &[&Kind], traits: &[&[f64]]) -> Vec<Direction> {
        let (first, mut indicated, mut directions) = (self.slope_deviations.len(), Vec::new(), Vec::new());
        for kind in kinds {
            let Kind::Indicator { test, share, size } = kind else { continue };
            let next = self.slope_deviations.len();
            let terms = if let Test::Is(code) = test {
                indicated.push(*code as u32);
                self.slope_deviations.push(size * typical(traits, LINEAR));
                vec![(next, *size)]
            } else {
                // Any other category is the absence of all those before.
                (first..next).map(|feature| (feature, -size)).collect()
            };
            directions.push(Direction { terms, variance: size * size * share * (1.0 - share) });
        }
        if indicated.is_empty() {
            indicated.push(0);
            self.slope_deviations.push(0.0);
        }
        let unknown = vec![0.0; indicated.len()];
        self.columns.push(ColumnTransform::Category(CategoryTransform { indicated, effects: Vec::new(), unknown }));
        directions
    }

    /// `directions` holds one for each feature of the `encoding`.
    fn add_blends(&mut self, encoding: &Encoding, directions: &[(Direction, f64)], members: &[&Traits]) {
        let n_members = (BLENDED_AXES / members[0].n_blends.max(1)).clamp(1, members.len());
        for traits in &members[..n_members] {
            let mut axes = vec![Vec::new(); traits.n_blends];
            for (feature, (direction, _)) in encoding.features.iter().zip(directions) {
                for (axis, factor) in axes.iter_mut().zip(traits.blend_factors(feature.slot)) {
                    axis.extend(direction.scaled(factor / (n_members as f64).sqrt()));
                }
            }
            self.axes.extend(axes);
        }
    }

    /// Each direction comes with its multiplier. If they are too many, those that differ least from row to row share a
    /// third of the axes, with random signs, which keeps distances about as they were.
    fn add_axes(&mut self, mut directions: Vec<(Direction, f64)>) {
        directions.sort_by(|(a, of_a), (b, of_b)| (b.variance * of_b * of_b).total_cmp(&(a.variance * of_a * of_a)));
        let n_storable = (MAX_FACTORS / self.slope_deviations.len().max(1)).saturating_sub(BLENDED_AXES);
        let mut axes = vec![Vec::new(); directions.len().clamp(1, n_storable.clamp(3, MAX_AXES))];
        let n_shared = axes.len().div_ceil(3);
        let n_own = axes.len() - n_shared;
        for (rank, (direction, multiplier)) in directions.iter().enumerate() {
            let axis = if rank < n_own { rank } else { n_own + (rank - n_own) % n_shared };
            let sign = if seed::derive(0, "signs", rank).is_multiple_of(2) { 1.0 } else { -1.0 };
            axes[axis].extend(direction.scaled(sign * multiplier));
        }
        self.axes.extend(axes);
    }
}

impl Direction {
    fn scaled(&self, by: f64) -> impl Iterator<Item = (usize, f32)> {
        self.terms.iter().map(move |&(feature, factor)| (feature, (by * factor) as f32))
    }
}

/// The root mean square of one of a column's traits over the members.
fn typical(traits: &[&[f64]], which: usize) -> f64 {
    (traits.iter().map(|own| own[which] * own[which]).sum::<f64>() / traits.len() as f64).sqrt()
}

/// Evenly spaced on the scale, and so no values of rows, with one more beyond each end.
fn knots(scale: &Scale, n_ramps: usize) -> Vec<f64> {
    if n_ramps < 4 {
        return vec![scale.low, scale.high];
    }
    let margin = MARGIN * (scale.high - scale.low);
    let mut knots = vec![scale.low - margin];
    knots.extend((0..=n_ramps - 2).map(|knot| scale.between(knot as f64 / (n_ramps - 2) as f64)));
    knots.push(scale.high + margin);
    knots.dedup_by(|later, earlier| later <= earlier);
    knots
}

fn mean_warp(scale: &Scale, traits: &[&[f64]], values: &[f64]) -> Vec<f64> {
    let (positions, excesses): (Vec<f64>, Vec<f64>) =
        values.iter().map(|&value| scale.place(value)).map(|place| (place.position, place.excess)).unzip();
    let mut means = vec![0.0; values.len()];
    for own in traits {
        let mut warped = positions.clone();
        scale.warp(own[BEND]).apply(&mut warped, &excesses);
        for (mean, warped) in means.iter_mut().zip(warped) {
            *mean += warped / traits.len() as f64;
        }
    }
    means
}
