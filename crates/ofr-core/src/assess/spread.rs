//! How large an error each row should expect, learnt from the out-of-fold errors of the search.

use ofr_data::transform::mean_and_deviation;
use ofr_model::{Branch, Ensemble, Forest, Growth, Learner};

use super::rarity::Rarity;
use crate::family::trees;
use crate::problem::Problem;
use crate::search::Validation;
use crate::seed::derive;

/// With fewer errors, a pattern in their size is mostly chance.
const ERRORS_FOR_A_PATTERN: usize = 100;
/// The trees that learn the errors' sizes are themselves scored on folds.
const FOLDS: usize = 4;
const TREES_PER_FOLD: usize = 12;
/// A leaf's errors: this share of all, within these bounds.
const ERRORS_PER_LEAF: (usize, usize, usize) = (50, 10, 40);
/// The weights of the parts are multiples of one in this many.
const STEPS: usize = 10;
/// The kernel always has this share, since it alone knows how far a row is from the training rows. More would blur the
/// local noise of a large table, where its deviation is nearly even.
const LEAST_KERNEL: f64 = 0.03;
/// Beside other members, its deviation counts up to this many times its mean. Further out it speaks only of itself.
const WIDEST_DEVIATION: f64 = 6.0;
/// No spread is below this share of the typical one, even where all errors so far were 0.
const LEAST_SPREAD: f64 = 0.01;
/// Drift adds to every row alike, so later rows get only this share of the pattern.
const PATTERN_LATER: f64 = 0.5;
/// The weights that rarity may get, in typical errors. Even a well-fitted category's mean is off by about the first.
const RARITY_WEIGHTS: [f64; 5] = [1.0, 2.0, 4.0, 8.0, 16.0];

/// What a spread may be made of.
#[derive(Clone, Copy)]
pub enum Members {
    None,
    KernelAlone,
    Any,
}

/// A spread is `growth` times the sum of `local` and of shares of the kernel's deviation and of the row's rarity.
pub struct SpreadRule {
    pub growth: Growth,
    /// The mean size of an error.
    pub typical: f64,
    local: Ensemble,
    kernel_weight: f64,
    /// What the kernel's part is on average.
    kernel_part: f64,
    rarity_weight: f64,
    /// The bound on the kernel's deviation.
    widest_deviation: f64,
}

/// The out-of-fold errors of a search.
struct Errors<'a> {
    problem: &'a Problem<'a>,
    validation: &'a Validation,
    sizes: Vec<f64>,
    rarities: Vec<f64>,
    seed: u64,
}

impl SpreadRule {
    /// `rarity` counts the rows that the search saw.
    pub fn fit(problem: &Problem, validation: &Validation, rarity: &Rarity, members: Members, seed: u64) -> Self {
        let pairs = problem.targets_of(&validation.rows).into_iter().zip(&validation.predictions);
        let sizes: Vec<f64> = pairs.map(|(measured, predicted)| (measured - predicted).abs()).collect();
        let typical = Some(mean_and_deviation(&sizes).0).filter(|size| size.is_normal()).unwrap_or(f64::MIN_POSITIVE);
        let (growth, local) = (Growth::default(), Ensemble::constant(typical));
        let even = Self {
            growth,
            typical,
            local,
            kernel_weight: 0.0,
            kernel_part: 0.0,
            rarity_weight: 0.0,
            widest_deviation: f64::MAX,
        };
        let has_pattern = sizes.len() >= ERRORS_FOR_A_PATTERN && typical > f64::MIN_POSITIVE;
        let growth = if has_pattern { growth_of(&validation.predictions, &sizes) } else { growth };
        match members {
            Members::None => Self { growth, ..even },
            Members::Any if has_pattern => {
                let rarities = validation.rows.iter().map(|&row| rarity.of_own(problem, row)).collect();
                let errors = Errors { problem, validation, sizes, rarities, seed };
                let [flat, growing] = [Growth::default(), growth].map(|growth| errors.best_rule(growth));
                Self { typical, ..if growing.0 < flat.0 { growing.1 } else { flat.1 } }
            }
            _ if validation.deviations.is_empty() => Self { rarity_weight: RARITY_WEIGHTS[0] * typical, ..even },
            _ => Self {
                local: Ensemble::constant(LEAST_SPREAD * typical),
                kernel_weight: 1.0,
                kernel_part: typical,
                ..even
            },
        }
    }

    pub fn for_later_rows(self) -> Self {
        let local = Ensemble::blend((1.0 - PATTERN_LATER) * self.typical, [(PATTERN_LATER, &self.local)]);
        Self {
            local,
            kernel_weight: PATTERN_LATER * self.kernel_weight,
            kernel_part: PATTERN_LATER * self.kernel_part,
            ..self
        }
    }

    /// The spread of a model whose kernel member, if it has one, expects the deviation `kernel`.
    pub fn ensemble(&self, kernel: Option<&Ensemble>, rarity: Option<&Ensemble>) -> Ensemble {
        let mut kernel = kernel.cloned();
        for member in kernel.iter_mut().flat_map(|own| &mut own.branches).flat_map(|branch| &mut branch.members) {
            member.target.high = member.target.high.min(self.widest_deviation).max(member.target.low);
        }
        let parts = [(1.0, Some(&self.local)), (self.kernel_weight, kernel.as_ref()), (self.rarity_weight, rarity)];
        let parts = parts.into_iter().filter_map(|(weight, part)| Some((weight, part.filter(|_| weight > 0.0)?)));
        Ensemble::blend(if kernel.is_none() { self.kernel_part } else { 0.0 }, parts)
    }
}

impl Errors<'_> {
    /// The best mix of a constant, the kernel's deviation, trees and rarity under `growth`, after its loss.
    fn best_rule(&self, growth: Growth) -> (f64, SpreadRule) {
        let Validation { rows, predictions, deviations } = self.validation;
        let factors: Vec<f64> = predictions.iter().map(|&prediction| growth.at(prediction)).collect();
        let relative: Vec<f64> = self.sizes.iter().zip(&factors).map(|(size, factor)| size / factor).collect();
        let typical = mean_and_deviation(&relative).0;
        let (forest, by_trees) = learn_sizes(self.problem, rows, &relative, self.seed);
        let kernel_scale = Some(typical / mean_and_deviation(deviations).0).filter(|scale| scale.is_normal());
        let has_categories = self.rarities.iter().any(|&rarity| rarity > 0.0);

        let mut best = (f64::INFINITY, [1.0, 0.0, 0.0, 0.0]);
        for [of_kernel, of_trees] in shares(kernel_scale.is_some()) {
            for &of_rarity in if has_categories { &RARITY_WEIGHTS[..] } else { &[0.0] } {
                let constant = (1.0 - of_kernel - of_trees).max(LEAST_SPREAD) * typical;
                let weights = [constant, of_kernel * kernel_scale.unwrap_or(0.0), of_trees, of_rarity * typical];
                let spread = |row: usize| {
                    let parts = [1.0, deviations.get(row).copied().unwrap_or(0.0), by_trees[row], self.rarities[row]];
                    factors[row] * weights.iter().zip(parts).map(|(weight, part)| weight * part).sum::<f64>()
                };
                let loss = loss(&self.sizes, (0..rows.len()).map(spread));
                if loss < best.0 {
                    best = (loss, weights);
                }
            }
        }
        let (loss, [constant, kernel_weight, of_trees, rarity_weight]) = best;
        let local = Ensemble::blend(constant, (of_trees > 0.0).then_some((of_trees, &forest)));
        let kernel_part = kernel_scale.map_or(0.0, |scale| kernel_weight / scale * typical);
        let widest_deviation = kernel_scale.map_or(f64::MAX, |scale| WIDEST_DEVIATION * typical / scale);
        (loss, SpreadRule { growth, typical, local, kernel_weight, kernel_part, rarity_weight, widest_deviation })
    }
}

/// The shares that the kernel and the trees may have together.
fn shares(has_kernel: bool) -> Vec<[f64; 2]> {
    let mut shares = Vec::new();
    for kernel_steps in 0..=if has_kernel { STEPS } else { 0 } {
        let of_kernel = (kernel_steps as f64 / STEPS as f64).max(if has_kernel { LEAST_KERNEL } else { 0.0 });
        shares.extend((0..=STEPS - kernel_steps).map(|tree_steps| [of_kernel, tree_steps as f64 / STEPS as f64]));
    }
    shares
}

/// The least-squares line through the errors' sizes.
fn growth_of(predictions: &[f64], sizes: &[f64]) -> Growth {
    let (center, deviation) = mean_and_deviation(predictions);
    let weighted: f64 =
        sizes.iter().zip(predictions).map(|(size, predicted)| size * ((predicted - center) / deviation)).sum();
    let slope = weighted / sizes.iter().sum::<f64>() / deviation;
    if slope.is_finite() { Growth { center, slope } } else { Growth::default() }
}

/// The negative log likelihood of errors of these `sizes` under Laplace distributions, at the best common scale.
fn loss(sizes: &[f64], spreads: impl Iterator<Item = f64>) -> f64 {
    let (mut ratios, mut logs) = (0.0, 0.0);
    for (size, spread) in sizes.iter().zip(spreads) {
        (ratios, logs) = (ratios + size / spread, logs + libm::log(spread));
    }
    libm::log(ratios) + logs / sizes.len() as f64
}

/// Trees that predict `sizes`, and for each row the prediction of those that did not learn from it.
fn learn_sizes(problem: &Problem, rows: &[usize], sizes: &[f64], seed: u64) -> (Ensemble, Vec<f64>) {
    let columns = trees::plain_columns(problem, rows, sizes);
    let features = Branch::features(&columns, problem.inputs_of(rows).view());
    let min_leaf = (rows.len() / ERRORS_PER_LEAF.0).clamp(ERRORS_PER_LEAF.1, ERRORS_PER_LEAF.2);
    let (mut parts, mut predictions) = (Vec::new(), vec![0.0; rows.len()]);
    for fold in 0..FOLDS {
        let is_tested = |&at: &usize| derive(seed, "spread", at) % FOLDS as u64 == fold as u64;
        let (tested, train): (Vec<usize>, Vec<usize>) = (0..rows.len()).partition(is_tested);
        let [own_features, tested_features] = [&train, &tested].map(|places| features.select(ndarray::Axis(0), places));
        let own_sizes: Vec<f64> = train.iter().map(|&at| sizes[at]).collect();
        let (forest, mut target): (Forest, _) = trees::of_values(
            own_features.view(),
            &own_sizes,
            min_leaf,
            TREES_PER_FOLD,
            derive(seed, "spread trees", fold),
        );
        target.low = 0.0;
        for (at, output) in tested.into_iter().zip(forest.predict(tested_features.view())) {
            predictions[at] = target.inverse(output);
        }
        parts.push(Ensemble::of(columns.clone(), target, Learner::Forest(forest)));
    }
    (Ensemble::blend(0.0, parts.iter().map(|part| (1.0 / FOLDS as f64, part))), predictions)
}
