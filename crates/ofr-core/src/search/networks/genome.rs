//! The genes of the ensemble search, and the blueprint that they stand for.
//!
//! First come the [`Trait`]s, then each column's multiplier, then each column's ramp multiplier, both as powers of two.
//! All genes at 0 are the settings' own recipe.

use ofr_data::transform::Scaling;
use ofr_ga::Gene;
use ofr_nn::{Activation, Loss};

use crate::family::{Blueprint, Ramps};
use crate::problem::Problem;
use crate::settings::Settings;

/// The genes that apply to all columns.
#[derive(Clone, Copy)]
enum Trait {
    /// Doublings of every multiplier.
    Gain,
    /// 1 keeps positive columns straight, where 0 takes their logarithm.
    StraightInputs,
    /// How far the target is bent toward its logarithm.
    Bend,
    /// 0 for no ramps, and then their strength.
    Ramps,
    /// 1 for the activation that the recipe does not have.
    OtherActivation,
    /// Doublings of the learning rate.
    Rate,
    /// Doublings of the weight decay.
    Decay,
    /// Doublings of the error at which the loss turns linear.
    LossWidth,
    /// Layers added.
    Depth,
    /// 1 leaves outliers as they are.
    Unsoftened,
    /// Doublings of the steps.
    Length,
    /// Doublings of the number of ramps.
    Knots,
}

/// The values of one gene.
#[derive(Clone, Copy)]
struct Range {
    low: f64,
    high: f64,
    /// They are multiples of this.
    grid: f64,
    /// A change that matters.
    step: f64,
}

/// From a thousandth, which silences a column, to 16, past which a network cannot follow it.
const MULTIPLIER: Range = Range { low: -10.0, high: 4.0, grid: 0.125, step: 0.8 };
const SWITCH: Range = Range { low: 0.0, high: 1.0, grid: 1.0, step: 1.0 };

impl Trait {
    /// In the order of their genes.
    const ALL: [Self; 12] = [
        Self::Gain,
        Self::StraightInputs,
        Self::Bend,
        Self::Ramps,
        Self::OtherActivation,
        Self::Rate,
        Self::Decay,
        Self::LossWidth,
        Self::Depth,
        Self::Unsoftened,
        Self::Length,
        Self::Knots,
    ];

    fn range(self) -> Range {
        match self {
            Self::StraightInputs | Self::OtherActivation | Self::Unsoftened => SWITCH,
            // Low gains make a network nearly linear, which weight decay does more cheaply.
            Self::Gain => Range { low: -1.5, high: 3.0, grid: 0.25, step: 1.0 },
            Self::Bend => Range { grid: 0.25, step: 0.6, ..SWITCH },
            Self::Ramps => Range { grid: 0.25, step: 0.45, ..SWITCH },
            // Higher rates begin to diverge.
            Self::Rate => Range { low: -2.0, high: 1.5, grid: 0.5, step: 1.0 },
            // From targets without noise to those that are mostly noise.
            Self::Decay => Range { low: -6.0, high: 5.0, grid: 1.0, step: 2.5 },
            // From nearly the absolute error to nearly the squared one.
            Self::LossWidth => Range { low: -3.0, high: 2.0, grid: 1.0, step: 2.0 },
            Self::Depth => Range { low: -2.0, high: 1.0, grid: 1.0, step: 1.5 },
            // Longer trainings are tried after the search, on its winners alone.
            Self::Length => Range { low: -2.0, high: 0.5, grid: 0.5, step: 1.0 },
            // More ramps would be too many inputs to precondition.
            Self::Knots => Range { low: -2.0, high: 1.0, grid: 0.5, step: 1.0 },
        }
    }
}

/// The first generation changes one trait at a time, those that matter most often first.
const OPENINGS: [(Trait, f64); 14] = [
    (Trait::Gain, 0.0),
    (Trait::Ramps, 0.75),
    (Trait::Bend, 1.0),
    (Trait::Decay, 3.0),
    (Trait::StraightInputs, 1.0),
    (Trait::Gain, 1.0),
    (Trait::Decay, -4.0),
    (Trait::LossWidth, -2.0),
    (Trait::OtherActivation, 1.0),
    (Trait::Unsoftened, 1.0),
    (Trait::Gain, -1.0),
    (Trait::Depth, -2.0),
    (Trait::Rate, -1.0),
    (Trait::Ramps, 0.25),
];

/// The columns share their ramps in proportion to their ramp multipliers.
const RAMPS_PER_COLUMN: usize = 16;
const RAMPS_IN_ALL: usize = 144;
const RAMP_COUNTS: std::ops::RangeInclusive<usize> = 3..=128;

pub struct Genome {
    plain: Blueprint,
    is_numeric: Vec<bool>,
    pub genes: Vec<Gene>,
    grids: Vec<f64>,
}

impl Genome {
    /// For a search that trains on `rows`. Genes that could change nothing are held at 0.
    pub fn new(plain: Blueprint, settings: &Settings, problem: &Problem, rows: &[usize]) -> Self {
        let is_numeric: Vec<bool> = problem.n_levels().iter().map(Option::is_none).collect();
        let n_columns = is_numeric.len();
        let gene = |Range { low, high, grid, step }, mutation_rate| {
            (Gene { low, high, mutation_rate, mutation_step: step }, grid)
        };
        let per_column = gene(MULTIPLIER, (2.0 / n_columns as f64).min(0.25));
        let traits = Trait::ALL.into_iter().map(|name| gene(name.range(), 0.2));
        let (mut genes, grids): (Vec<_>, _) = traits.chain(std::iter::repeat_n(per_column, 2 * n_columns)).unzip();

        let sample = problem.inputs_of(&crate::seed::sample(rows, 1000, 0));
        let is_positive =
            |column: usize| is_numeric[column] && !sample.column(column).iter().any(|&value| value <= 0.0);
        let is_scaled = settings.scaling != Scaling::Raw;
        let free = [
            (Trait::Gain, settings.rescale),
            (Trait::StraightInputs, is_scaled && (0..n_columns).any(is_positive)),
            (Trait::Ramps, is_scaled && is_numeric.contains(&true)),
            (Trait::Decay, settings.recipe.weight_decay > 0.0),
            (Trait::LossWidth, matches!(settings.recipe.loss, Loss::PseudoHuber(_))),
            (Trait::Unsoftened, settings.scaling == Scaling::Robust),
        ];
        let fixed_traits = free.into_iter().filter(|(_, is_free)| !is_free).map(|(name, _)| name as usize);
        for at in fixed_traits.chain((Trait::ALL.len()..genes.len()).filter(|_| !settings.rescale)) {
            (genes[at].low, genes[at].high) = (0.0, 0.0);
        }
        Self { plain, is_numeric, genes, grids }
    }

    /// The settings' recipe, then its most promising single changes. Some may be the same.
    pub fn openings(&self) -> impl Iterator<Item = Vec<f64>> {
        OPENINGS.into_iter().map(|(name, value)| {
            let mut genes = vec![0.0; self.genes.len()];
            genes[name as usize] = value;
            self.snapped(genes)
        })
    }

    /// On the grid and within the bounds, so that near copies are seen as copies.
    pub fn snapped(&self, mut genes: Vec<f64>) -> Vec<f64> {
        for ((value, gene), grid) in genes.iter_mut().zip(&self.genes).zip(&self.grids) {
            *value = ((*value / grid).round() * grid).clamp(gene.low, gene.high);
        }
        genes
    }

    /// `genes` with multipliers that follow `sensitivities` to the power `boldness`, at a mean square of 1.
    pub fn guided(&self, genes: &[f64], sensitivities: &[[f64; 2]], boldness: f64) -> Vec<f64> {
        let as_genes = |sizes: Vec<f64>| {
            let sizes: Vec<f64> = sizes.into_iter().map(|size| libm::pow(size, boldness)).collect();
            let typical = (sizes.iter().map(|size| size * size).sum::<f64>() / sizes.len() as f64).sqrt();
            typical.is_normal().then(|| sizes.iter().map(|size| libm::log2(size / typical)).collect::<Vec<_>>())
        };
        let whole = sensitivities.iter().map(|&[value, ramps]| libm::hypot(value, ramps));
        let Some(of_values) = as_genes(whole.collect()) else { return genes.to_vec() };
        // A column without ramps has shown nothing about them.
        let of_ramps = sensitivities.iter().map(|&[value, ramps]| if ramps > 0.0 { ramps } else { 0.3 * value });
        let of_ramps = as_genes(of_ramps.collect()).unwrap_or_else(|| of_values.clone());
        self.snapped([&genes[..Trait::ALL.len()], &of_values, &of_ramps].concat())
    }

    /// `genes` with a schedule that ends well after the share `kept_at` of the present one, if that is early.
    pub fn shortened(&self, genes: &[f64], kept_at: f64) -> Vec<f64> {
        let mut genes = genes.to_vec();
        genes[Trait::Length as usize] += libm::log2((2.0 * kept_at).min(1.0));
        self.snapped(genes)
    }

    /// A place for `genes` in a space where a distance of 1 is a change that matters: each trait is a group of one
    /// coordinate, and each kind of multiplier one of many.
    pub fn coordinates(&self, genes: &[f64]) -> Vec<Vec<f64>> {
        let (traits, multipliers) = genes.split_at(Trait::ALL.len());
        let scale = 1.0 / (self.is_numeric.len() as f64).sqrt();
        let weights = [scale, if traits[Trait::Ramps as usize] > 0.0 { 0.7 * scale } else { 0.0 }];
        let multipliers = multipliers.chunks(self.is_numeric.len()).zip(weights);
        // Roots, since it hardly matters just how small a small multiplier is.
        let groups =
            multipliers.map(|(genes, weight)| genes.iter().map(|gene| 3.0 * weight * libm::exp2(gene / 2.0)).collect());
        traits.iter().zip(Trait::ALL).map(|(value, name)| vec![value / name.range().step]).chain(groups).collect()
    }

    pub fn blueprint(&self, genes: &[f64]) -> Blueprint {
        let value = |name: Trait| genes[name as usize];
        let factor = |name: Trait| libm::exp2(value(name));
        let (of_values, of_ramps) = genes[Trait::ALL.len()..].split_at(self.is_numeric.len());
        let mut blueprint = self.plain.clone().lengthened(factor(Trait::Length));
        blueprint.multipliers = of_values.iter().map(|gene| libm::exp2(gene + value(Trait::Gain))).collect();
        blueprint.log_inputs = blueprint.scaling != Scaling::Raw && value(Trait::StraightInputs) == 0.0;
        blueprint.bend = Some(value(Trait::Bend));
        if value(Trait::Unsoftened) > 0.0 {
            blueprint.scaling = Scaling::Standard;
        }
        if value(Trait::Ramps) > 0.0 {
            blueprint.ramps = self.ramps(of_ramps, factor(Trait::Knots));
            blueprint.ramp_strength = libm::exp2(4.0 * (value(Trait::Ramps) - 1.0));
        }

        let recipe = &mut blueprint.recipe;
        recipe.rate *= factor(Trait::Rate);
        recipe.weight_decay *= factor(Trait::Decay);
        if let Loss::PseudoHuber(width) = &mut recipe.loss {
            *width *= factor(Trait::LossWidth) as f32;
        }
        if value(Trait::OtherActivation) > 0.0 {
            recipe.activation = if recipe.activation == Activation::Silu { Activation::Relu } else { Activation::Silu };
        }
        if let Some(&width) = recipe.hidden.last() {
            let depth = (recipe.hidden.len() as f64 + value(Trait::Depth)).max(1.0) as usize;
            recipe.hidden.resize(depth.min(ofr_nn::MAX_LAYERS - 1), width);
        }
        blueprint
    }

    fn ramps(&self, genes: &[f64], density: f64) -> Vec<Ramps> {
        let multiplier = |(&gene, &is_numeric): (&f64, &bool)| if is_numeric { libm::exp2(gene) } else { 0.0 };
        let multipliers: Vec<f64> = genes.iter().zip(&self.is_numeric).map(multiplier).collect();
        let n_numeric = self.is_numeric.iter().filter(|&&is_numeric| is_numeric).count();
        let per_unit =
            density * RAMPS_IN_ALL.min(RAMPS_PER_COLUMN * n_numeric) as f64 / multipliers.iter().sum::<f64>();
        let ramps = |multiplier: f64| match ((per_unit * multiplier) as usize).min(*RAMP_COUNTS.end()) {
            count if RAMP_COUNTS.contains(&count) => Ramps { count, multiplier },
            _ => Ramps { count: 0, multiplier: 1.0 },
        };
        multipliers.into_iter().map(ramps).collect()
    }
}
